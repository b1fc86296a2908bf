//! What the editor has said that it understands, and what the server offers it in return.

use lsp_types::{SymbolKind, TextDocumentSyncKind};
use serde_json::{Value, json};

use super::text::Encoding;

/// The files whose changes on disk may change a finding.
const WATCHED_FILES: &str = "**/*.{lisp,lsp,cl,asd}";

#[derive(Clone, Copy, Default)]
pub(super) struct Client {
    pub encoding: Encoding,
    pub has_markdown: bool,
    pub has_nested_symbols: bool,
    pub has_versioned_edits: bool,
    pub has_versioned_diagnostics: bool,
    pub has_related_information: bool,
    pub has_unnecessary_tag: bool,
    pub has_preferred_actions: bool,
    pub has_label_offsets: bool,
    pub watches_files: bool,
    has_later_symbol_kinds: bool,
    has_literal_actions: bool,
    prepares_renames: bool,
}

impl Client {
    /// Only what matters is looked at, so that no odd capability keeps an editor out.
    pub fn of(capabilities: &Value) -> Client {
        let at = |path: &str| capabilities.pointer(path).unwrap_or(&Value::Null);
        let has = |path| *at(path) == true;
        let lists = |path, item: Value| at(path).as_array().is_some_and(|it| it.contains(&item));
        let is_utf8 = lists("/general/positionEncodings", "utf-8".into());
        Client {
            encoding: if is_utf8 { Encoding::Utf8 } else { Encoding::Utf16 },
            has_markdown: lists("/textDocument/hover/contentFormat", "markdown".into()),
            has_nested_symbols: has(
                "/textDocument/documentSymbol/hierarchicalDocumentSymbolSupport",
            ),
            has_versioned_edits: has("/workspace/workspaceEdit/documentChanges"),
            has_versioned_diagnostics: has("/textDocument/publishDiagnostics/versionSupport"),
            has_related_information: has("/textDocument/publishDiagnostics/relatedInformation"),
            has_unnecessary_tag: lists(
                "/textDocument/publishDiagnostics/tagSupport/valueSet",
                json!(lsp_types::DiagnosticTag::UNNECESSARY),
            ),
            has_preferred_actions: has("/textDocument/codeAction/isPreferredSupport"),
            has_label_offsets: has(
                "/textDocument/signatureHelp/signatureInformation/parameterInformation/labelOffsetSupport",
            ),
            watches_files: has("/workspace/didChangeWatchedFiles/dynamicRegistration"),
            has_later_symbol_kinds: at("/textDocument/documentSymbol/symbolKind/valueSet")
                .is_array(),
            has_literal_actions: at("/textDocument/codeAction/codeActionLiteralSupport")
                .is_object(),
            prepares_renames: has("/textDocument/rename/prepareSupport"),
        }
    }

    pub fn server_capabilities(self) -> Value {
        // An editor without literal actions could only be offered commands, and there are none.
        let actions = match self.has_literal_actions {
            true => json!({"codeActionKinds": ["quickfix"]}),
            false => json!(false),
        };
        json!({
            "positionEncoding": if matches!(self.encoding, Encoding::Utf8) { "utf-8" } else { "utf-16" },
            "textDocumentSync": {
                "openClose": true,
                "change": TextDocumentSyncKind::INCREMENTAL,
                "save": true,
            },
            "codeActionProvider": actions,
            "completionProvider": {"resolveProvider": true, "triggerCharacters": [":"]},
            "hoverProvider": true,
            "signatureHelpProvider": {"triggerCharacters": [" "]},
            "definitionProvider": true,
            "referencesProvider": true,
            "renameProvider": if self.prepares_renames { json!({"prepareProvider": true}) } else { json!(true) },
            "documentSymbolProvider": true,
            "documentFormattingProvider": true,
            "documentRangeFormattingProvider": true,
            "documentOnTypeFormattingProvider": {"firstTriggerCharacter": "\n"},
        })
    }

    /// An editor that lists no kinds of symbol knows only those of the protocol's first version.
    pub fn known_kind(self, kind: SymbolKind) -> SymbolKind {
        match kind {
            SymbolKind::STRUCT if !self.has_later_symbol_kinds => SymbolKind::CLASS,
            SymbolKind::OBJECT if !self.has_later_symbol_kinds => SymbolKind::VARIABLE,
            _ => kind,
        }
    }
}

/// The parameters of the request that the editor watch Lisp files.
pub(super) fn watch_registration() -> Value {
    json!({"registrations": [{
        "id": "lisp-files",
        "method": "workspace/didChangeWatchedFiles",
        "registerOptions": {"watchers": [{"globPattern": WATCHED_FILES}]},
    }]})
}
