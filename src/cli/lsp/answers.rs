//! The editor's requests, put to `tools::editor`, and its answers in the protocol's terms.

use lsp_server::ErrorCode;
use lsp_types::request::{self as method, Request};
use lsp_types::{
    CompletionItem, CompletionItemKind, CompletionParams, CompletionResponse, DocumentSymbol,
    DocumentSymbolParams, DocumentSymbolResponse, Documentation, GotoDefinitionParams,
    GotoDefinitionResponse, Hover, HoverContents, HoverParams, Location, MarkupContent, MarkupKind,
    ParameterInformation, ParameterLabel, PrepareRenameResponse, ReferenceParams, SignatureHelp,
    SignatureHelpParams, SignatureInformation, SymbolInformation, SymbolKind,
    TextDocumentPositionParams, TextEdit, Uri,
};
use serde_json::{Value, json};

use super::findings::View;
use super::text::Text;
use super::{Rejection, Server};
use tools::editor::definitions::{Defined, definitions};
use tools::editor::programs::Reach;
use tools::editor::{Analysis, Cursor, Description, Edit, Signature, reindent};
use tools::layout::Refusal;
use tools::names::NameKind;
use tools::{Outline, Part};

type Answer<V> = Result<Option<V>, Rejection>;

impl Server {
    pub fn answer(&mut self, name: &str, parameters: Value) -> Result<Value, Rejection> {
        macro_rules! dispatch {
            ($($request:ident => $answer:expr,)*) => {
                match name {
                    $(method::$request::METHOD => self.typed::<method::$request>(parameters, $answer),)*
                    _ => Err(Rejection(ErrorCode::MethodNotFound, format!("`{name}` is not supported."))),
                }
            };
        }
        dispatch! {
            CodeActionRequest => Server::code_actions,
            Completion => Server::completion,
            ResolveCompletionItem => Server::completion_details,
            HoverRequest => Server::hover,
            SignatureHelpRequest => Server::signature,
            GotoDefinition => Server::definition,
            References => Server::references,
            PrepareRenameRequest => Server::prepare_rename,
            Rename => Server::rename,
            DocumentSymbolRequest => Server::symbols,
            Formatting => |server, it| {
                let others = server.workspace.reader_macros_around(&it.text_document.uri);
                server.reindent(&it.text_document.uri, |text| reindent::whole(&text.content, &others))
            },
            RangeFormatting => |server, it| {
                let others = server.workspace.reader_macros_around(&it.text_document.uri);
                server.reindent(&it.text_document.uri, |text| {
                    reindent::lines(&text.content, text.offsets(it.range), &others)
                })
            },
            OnTypeFormatting => |server, it| {
                let at = it.text_document_position;
                server.reindent(&at.text_document.uri, |text| {
                    Ok(Vec::from_iter(reindent::new_line(&text.content, text.offset(at.position))))
                })
            },
        }
    }

    fn typed<R: Request>(
        &mut self,
        parameters: Value,
        answer: impl FnOnce(&mut Server, R::Params) -> Result<R::Result, Rejection>,
    ) -> Result<Value, Rejection> {
        let parameters = serde_json::from_value(parameters).map_err(|error| {
            Rejection(ErrorCode::InvalidParams, format!("The parameters are malformed: {error}."))
        })?;
        Ok(json!(answer(self, parameters)?))
    }

    fn text(&self, uri: &Uri) -> Result<&Text, Rejection> {
        let closed =
            || Rejection(ErrorCode::InvalidParams, format!("{} is not open.", uri.as_str()));
        self.workspace.documents.get(uri).map(|document| &document.text).ok_or_else(closed)
    }

    /// Puts a question about a position to the program that its document is part of.
    fn ask<V: Send + 'static>(
        &mut self,
        at: TextDocumentPositionParams,
        question: impl FnOnce(&mut Analysis, Cursor) -> V + Send + 'static,
    ) -> Result<(V, View<'_>), Rejection> {
        self.ask_within(Reach::Near, at, question)
    }

    pub fn ask_within<V: Send + 'static>(
        &mut self,
        reach: Reach,
        at: TextDocumentPositionParams,
        question: impl FnOnce(&mut Analysis, Cursor) -> V + Send + 'static,
    ) -> Result<(V, View<'_>), Rejection> {
        let offset = self.text(&at.text_document.uri)?.offset(at.position);
        let view = self.view(&at.text_document.uri, reach, true)?;
        let cursor = Cursor { source: view.source, offset };
        Ok((view.checked.ask(move |analysis| question(analysis, cursor))?, view))
    }

    fn completion(&mut self, parameters: CompletionParams) -> Answer<CompletionResponse> {
        let ((typed, found), view) =
            self.ask(parameters.text_document_position, Analysis::completions)?;
        let items = found.into_iter().enumerate().map(|(rank, found)| CompletionItem {
            kind: Some(match found.kind {
                NameKind::Function => CompletionItemKind::FUNCTION,
                NameKind::Macro => CompletionItemKind::KEYWORD,
                NameKind::Variable => CompletionItemKind::VARIABLE,
                NameKind::Other => CompletionItemKind::VALUE,
            }),
            sort_text: Some(format!("{rank:05}")),
            text_edit: Some(view.text.edit(typed.clone(), &found.name).into()),
            data: Some(json!(found.kind)),
            label: found.name,
            ..CompletionItem::default()
        });
        Ok(Some(items.collect::<Vec<_>>().into()))
    }

    fn completion_details(&mut self, item: CompletionItem) -> Result<CompletionItem, Rejection> {
        let kind = item.data.clone().and_then(|data| serde_json::from_value(data).ok());
        let (Some(checked), Some(kind), name) = (&self.checked, kind, item.label.clone()) else {
            return Ok(item);
        };
        let Some(found) = checked.ask(move |analysis| analysis.describe(&name, kind))? else {
            return Ok(item);
        };
        let detail = found.parameters.is_some().then(|| found.heading());
        Ok(CompletionItem {
            detail,
            documentation: found.documentation.map(Documentation::String),
            ..item
        })
    }

    fn hover(&mut self, parameters: HoverParams) -> Answer<Hover> {
        let has_markdown = self.client.has_markdown;
        let (found, view) = self.ask(parameters.text_document_position_params, Analysis::hover)?;
        Ok(found.map(|(span, description)| Hover {
            contents: HoverContents::Markup(markup(&description, has_markdown)),
            range: Some(view.text.range(span.range())),
        }))
    }

    fn signature(&mut self, parameters: SignatureHelpParams) -> Answer<SignatureHelp> {
        let (found, _) = self.ask(parameters.text_document_position_params, Analysis::signature)?;
        let Some(Signature { operator, active }) = found else { return Ok(None) };
        // The offsets in a label are in UTF-16, whatever is agreed for positions.
        let width = |text: &str| text.encode_utf16().count() as u32;
        let mut end = 1 + width(&operator.name);
        let parameters = operator.parameters.iter().flatten().map(|parameter| {
            let start = end + 1;
            end = start + width(parameter);
            let label = match self.client.has_label_offsets {
                true => ParameterLabel::LabelOffsets([start, end]),
                false => ParameterLabel::Simple(parameter.clone()),
            };
            ParameterInformation { label, documentation: None }
        });
        let parameters: Vec<_> = parameters.collect();
        // Without an index, the first would be shown as active.
        let active_parameter = Some(active.unwrap_or(parameters.len()) as u32);
        let signature = SignatureInformation {
            label: operator.heading(),
            documentation: operator.documentation.map(Documentation::String),
            parameters: Some(parameters),
            active_parameter: None,
        };
        Ok(Some(SignatureHelp {
            signatures: vec![signature],
            active_signature: Some(0),
            active_parameter,
        }))
    }

    fn definition(&mut self, parameters: GotoDefinitionParams) -> Answer<GotoDefinitionResponse> {
        let (found, view) =
            self.ask(parameters.text_document_position_params, Analysis::definition)?;
        let locations = found.into_iter().filter_map(|span| view.files.location(span));
        Ok(Some(locations.collect::<Vec<_>>().into()))
    }

    fn references(&mut self, parameters: ReferenceParams) -> Answer<Vec<Location>> {
        let with_definitions = parameters.context.include_declaration;
        let (found, view) = self.ask_within(
            Reach::Far,
            parameters.text_document_position,
            move |analysis, cursor| analysis.references(cursor, with_definitions),
        )?;
        Ok(Some(found.into_iter().filter_map(|span| view.files.location(span)).collect()))
    }

    fn prepare_rename(&mut self, at: TextDocumentPositionParams) -> Answer<PrepareRenameResponse> {
        let (found, view) = self.ask(at, Analysis::renamable)?;
        Ok(Some(PrepareRenameResponse::Range(view.text.range(found?.range()))))
    }

    #[allow(deprecated, reason = "the structures cannot be made without their old fields")]
    fn symbols(&mut self, parameters: DocumentSymbolParams) -> Answer<DocumentSymbolResponse> {
        let uri = parameters.text_document.uri;
        let text = self.text(&uri)?;
        let code = text.code();
        let symbol = |name: Part, kind| DocumentSymbol {
            name: name.text().into(),
            detail: None,
            kind,
            tags: None,
            deprecated: None,
            range: text.range(name.range()),
            selection_range: text.range(name.range()),
            children: None,
        };
        let outline = Outline::new(&code);
        let symbols = definitions(&outline).map(|it| DocumentSymbol {
            detail: it.lambda_list().filter(|list| list.is_closed()).map(|list| list.text().into()),
            range: text.range(it.form.range().start..it.end()),
            children: Some(
                it.slots().into_iter().map(|it| symbol(it, SymbolKind::FIELD)).collect(),
            ),
            ..symbol(it.name, self.client.known_kind(symbol_kind(it.kind)))
        });
        if self.client.has_nested_symbols {
            return Ok(Some(DocumentSymbolResponse::Nested(symbols.collect())));
        }
        let flat = symbols.map(|DocumentSymbol { name, kind, range, .. }| SymbolInformation {
            name,
            kind,
            tags: None,
            deprecated: None,
            location: Location::new(uri.clone(), range),
            container_name: None,
        });
        Ok(Some(DocumentSymbolResponse::Flat(flat.collect())))
    }

    fn reindent(
        &self,
        uri: &Uri,
        edits: impl FnOnce(&Text) -> Result<Vec<Edit>, Refusal>,
    ) -> Answer<Vec<TextEdit>> {
        let text = self.text(uri)?;
        let edits = edits(text).map_err(|refusal| {
            Rejection(ErrorCode::RequestFailed, format!("This cannot be formatted: {refusal}."))
        })?;
        Ok(Some(edits.into_iter().map(|edit| text.edit(edit.range, &edit.text)).collect()))
    }
}

fn symbol_kind(defined: Defined) -> SymbolKind {
    match defined {
        Defined::Function | Defined::Macro => SymbolKind::FUNCTION,
        Defined::Method => SymbolKind::METHOD,
        Defined::Variable => SymbolKind::VARIABLE,
        Defined::Constant => SymbolKind::CONSTANT,
        Defined::Structure => SymbolKind::STRUCT,
        Defined::Class => SymbolKind::CLASS,
        Defined::Package => SymbolKind::PACKAGE,
        Defined::Other => SymbolKind::OBJECT,
    }
}

/// A docstring is not Markdown: `*name*` must keep its stars, so it too goes in a block.
fn markup(description: &Description, has_markdown: bool) -> MarkupContent {
    let remark = match description.kind {
        NameKind::Macro => " ; macro",
        NameKind::Variable => " ; variable",
        NameKind::Function | NameKind::Other => "",
    };
    let heading = description.heading() + remark;
    let parts = [("lisp", &heading)]
        .into_iter()
        .chain(description.documentation.iter().map(|it| ("text", it)));
    let blocks = parts.map(|(language, text)| {
        let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest.max(2) + 1);
        if has_markdown { format!("{fence}{language}\n{text}\n{fence}") } else { text.clone() }
    });
    let kind = if has_markdown { MarkupKind::Markdown } else { MarkupKind::PlainText };
    MarkupContent { kind, value: blocks.collect::<Vec<_>>().join("\n") }
}
