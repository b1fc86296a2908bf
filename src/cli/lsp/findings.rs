//! The findings of `check` as diagnostics, and their fixes as code actions.

use std::collections::HashMap;

use lsp_types::notification::PublishDiagnostics;
use lsp_types::{
    CodeAction, CodeActionKind, CodeActionParams, CodeActionResponse, Diagnostic,
    DiagnosticRelatedInformation, DiagnosticSeverity, DiagnosticTag, DocumentChanges, Location,
    NumberOrString, OneOf, OptionalVersionedTextDocumentIdentifier, PublishDiagnosticsParams,
    TextDocumentEdit, Uri, WorkspaceEdit,
};

use super::checker::{Checked, Failure};
use super::client::Client;
use super::text::Text;
use super::transport::notify;
use super::{Rejection, Server, uris};
use runtime::value::Span;
use tools::Severity;
use tools::check::{Code, Finding};
use tools::editor::programs::Reach;

/// The files of a checked program, as the editor knows them.
pub(super) struct Files {
    /// One that is open has a version.
    sources: HashMap<u32, (Uri, Option<i32>, Text)>,
    client: Client,
}

impl Files {
    /// `None` in a bundled file.
    pub fn location(&self, span: Span) -> Option<Location> {
        let (uri, _, text) = self.sources.get(&span.source)?;
        Some(Location::new(uri.clone(), text.range(span.range())))
    }

    /// With versions, an editor can refuse an edit of a text that has changed since.
    pub fn edit(&self, replacements: &[(Span, String)]) -> Option<WorkspaceEdit> {
        let mut files = Vec::new();
        for group in replacements.chunk_by(|a, b| a.0.source == b.0.source) {
            let (uri, version, text) = self.sources.get(&group[0].0.source)?;
            let edits = group.iter().map(|(span, new)| text.edit(span.range(), new));
            files.push((uri.clone(), *version, edits));
        }
        if !self.client.has_versioned_edits {
            let changes = files.into_iter().map(|(uri, _, edits)| (uri, edits.collect()));
            return Some(WorkspaceEdit::new(changes.collect()));
        }
        let changes = files.into_iter().map(|(uri, version, edits)| TextDocumentEdit {
            text_document: OptionalVersionedTextDocumentIdentifier { uri, version },
            edits: edits.map(OneOf::Left).collect(),
        });
        let document_changes = Some(DocumentChanges::Edits(changes.collect()));
        Some(WorkspaceEdit { document_changes, ..WorkspaceEdit::default() })
    }

    fn diagnostic(&self, Finding { code, report }: &Finding) -> Diagnostic {
        let related = report.labels.iter().filter(|(span, _)| Some(*span) != report.span);
        let related = related.filter_map(|(span, label)| {
            Some(DiagnosticRelatedInformation {
                location: self.location(*span)?,
                message: label.clone(),
            })
        });
        let help = report.help.as_ref().map(|help| format!("\nhelp: {help}"));
        let is_error = report.severity == Severity::Error;
        Diagnostic {
            range: report
                .span
                .and_then(|it| self.location(it))
                .map(|it| it.range)
                .unwrap_or_default(),
            severity: Some(if is_error {
                DiagnosticSeverity::ERROR
            } else {
                DiagnosticSeverity::WARNING
            }),
            code: serde_json::json!(code).as_str().map(|it| NumberOrString::String(it.into())),
            source: Some("rlisp".into()),
            message: report.message.clone() + &help.unwrap_or_default(),
            related_information: Some(related.collect::<Vec<_>>())
                .filter(|it| self.client.has_related_information && !it.is_empty()),
            tags: (*code == Code::UnusedVariable && self.client.has_unnecessary_tag)
                .then(|| vec![DiagnosticTag::UNNECESSARY]),
            ..Diagnostic::default()
        }
    }
}

/// An open document in its checked program.
pub(super) struct View<'a> {
    pub checked: &'a Checked,
    pub files: Files,
    pub source: u32,
    pub text: &'a Text,
}

impl View<'_> {
    fn findings(&self) -> impl Iterator<Item = &Finding> {
        let is_here = |it: &&Finding| it.report.span.is_none_or(|span| span.source == self.source);
        self.checked.findings.iter().filter(is_here)
    }
}

impl Server {
    pub fn view(
        &mut self,
        uri: &Uri,
        reach: Reach,
        is_for_request: bool,
    ) -> Result<View<'_>, Failure> {
        self.check(uri, reach, is_for_request)?;
        let (Some(checked), Some(document)) = (&self.checked, self.workspace.documents.get(uri))
        else {
            return Err(Failure::Failed);
        };
        let files = checked.sources.iter().filter_map(|(number, path, content)| {
            let own = (*path == document.path).then_some((uri, document));
            let file = match own.or_else(|| self.workspace.open_at(path)) {
                Some((uri, open)) => (uri.clone(), Some(open.version), open.text.clone()),
                None => {
                    let uri = uris::uri_of(&checked.program.name_of(path))?;
                    (uri, None, Text::new(content, self.client.encoding))
                }
            };
            Some((*number, file))
        });
        let own = checked.sources.iter().find(|(_, path, _)| *path == document.path);
        let (source, ..) = *own.ok_or(Failure::Failed)?;
        let files = Files { sources: files.collect(), client: self.client };
        Ok(View { checked, files, source, text: &document.text })
    }

    /// Brings the findings of one document up to date. It gives false if all of them were.
    pub fn publish_next(&mut self) -> bool {
        let mut stale = self.workspace.documents.iter().filter(|(_, document)| document.is_stale);
        let Some(uri) = stale.next().map(|(uri, _)| uri.clone()) else { return false };
        let (diagnostics, read) = match self.view(&uri, Reach::Near, false) {
            Ok(view) => (
                view.findings().map(|finding| view.files.diagnostic(finding)).collect(),
                view.checked.sources.iter().map(|(_, path, _)| path.clone()).collect(),
            ),
            Err(Failure::Overtaken) => return true,
            Err(failure) => {
                (vec![Diagnostic::new_simple(Default::default(), failure.to_string())], Vec::new())
            }
        };
        let Some(document) = self.workspace.documents.get_mut(&uri) else { return false };
        let (version, old) =
            (document.version, std::mem::replace(&mut document.depends_on, read.clone()));
        document.is_stale = false;
        // A file that has just joined the program has other findings now.
        for (_, other) in self.workspace.documents.iter_mut().filter(|(other, _)| **other != uri) {
            other.is_stale |= read.contains(&other.path)
                && !old.contains(&other.path)
                && other.depends_on != read;
        }
        notify::<PublishDiagnostics>(PublishDiagnosticsParams::new(
            uri,
            diagnostics,
            self.client.has_versioned_diagnostics.then_some(version),
        ));
        true
    }

    pub fn code_actions(
        &mut self,
        parameters: CodeActionParams,
    ) -> Result<Option<CodeActionResponse>, Rejection> {
        let kind = CodeActionKind::QUICKFIX;
        if parameters.context.only.is_some_and(|wanted| !wanted.contains(&kind)) {
            return Ok(None);
        }
        let view = self.view(&parameters.text_document.uri, Reach::Near, true)?;
        let asked = view.text.offsets(parameters.range);
        let is_asked =
            |span: Span| span.range().start <= asked.end && asked.start <= span.range().end;
        let actions = view.findings().filter_map(|finding| {
            let fix = finding.report.fix.as_ref()?;
            finding.report.span.into_iter().chain([fix.span]).find(|&span| is_asked(span))?;
            let action = CodeAction {
                title: fix.title.clone(),
                kind: Some(kind.clone()),
                diagnostics: Some(vec![view.files.diagnostic(finding)]),
                edit: Some(view.files.edit(&[(fix.span, fix.replacement.clone())])?),
                is_preferred: view.files.client.has_preferred_actions.then_some(true),
                ..CodeAction::default()
            };
            Some(action.into())
        });
        Ok(Some(actions.collect()))
    }
}
