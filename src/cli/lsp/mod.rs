//! `rlisp lsp`: the language server. This file has its life, and keeps up with the editor's buffers.

mod answers;
mod checker;
mod client;
mod findings;
mod rename;
mod text;
mod transport;
mod uris;
mod workspace;

use std::process::ExitCode;

use checker::{Checked, Checker, Failure};
use client::Client;
use lsp_server::{ErrorCode, Message, Notification, Request, Response};
use lsp_types::notification::{self as notice, Notification as _};
use lsp_types::request::{Initialize, RegisterCapability, Request as _, Shutdown};
use lsp_types::{
    DidChangeTextDocumentParams, DidChangeWatchedFilesParams, DidCloseTextDocumentParams,
    DidOpenTextDocumentParams, LogMessageParams, MessageType, PublishDiagnosticsParams, Uri,
};
use serde_json::{Value, from_value, json};
use text::Text;
use transport::{Inbox, notify, send};
use workspace::{Document, Workspace};

use super::neighbours::real_path;
use tools::editor::programs::Reach;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    Starting,
    Serving,
    ShutDown,
}

struct Server {
    inbox: Inbox,
    stage: Stage,
    client: Client,
    workspace: Workspace,
    checker: Checker,
    /// The program that was last asked about.
    checked: Option<Checked>,
}

/// Why a request has no result.
struct Rejection(ErrorCode, String);

impl<E: std::error::Error> From<E> for Rejection {
    fn from(error: E) -> Rejection {
        Rejection(ErrorCode::RequestFailed, error.to_string())
    }
}

pub(super) fn run() -> ExitCode {
    let mut server = Server {
        inbox: Inbox::of_standard_input(),
        stage: Stage::Starting,
        client: Client::default(),
        workspace: Workspace::default(),
        checker: Checker::default(),
        checked: None,
    };
    loop {
        // A run of edits is checked once, after the last.
        while server.stage == Stage::Serving && server.inbox.is_empty() && server.publish_next() {}
        match server.inbox.take() {
            None => break,
            Some(Message::Notification(it)) if it.method == notice::Exit::METHOD => break,
            Some(Message::Notification(notification)) => server.notice(notification),
            Some(Message::Request(request)) => server.respond(request),
            Some(Message::Response(_)) => {}
        }
    }
    if server.stage == Stage::ShutDown { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

impl Server {
    fn respond(&mut self, Request { id, method, params }: Request) {
        let reject = |code, reason: &str| Err(Rejection(code, reason.into()));
        let outcome = match (self.stage, method.as_str()) {
            (Stage::Starting, Initialize::METHOD) => Ok(self.initialize(&params)),
            (Stage::Starting, _) => {
                reject(ErrorCode::ServerNotInitialized, "The first request must be `initialize`.")
            }
            (Stage::ShutDown, _) => reject(ErrorCode::InvalidRequest, "The server has shut down."),
            (_, Initialize::METHOD) => {
                reject(ErrorCode::InvalidRequest, "The server is already initialized.")
            }
            (_, Shutdown::METHOD) => {
                self.stage = Stage::ShutDown;
                Ok(Value::Null)
            }
            _ if self.inbox.is_cancelled(&id) => {
                reject(ErrorCode::RequestCanceled, "The request was cancelled.")
            }
            _ => self.answer(&method, params),
        };
        send(match outcome {
            Ok(result) => Response::new_ok(id, result),
            Err(Rejection(code, reason)) => Response::new_err(id, code as i32, reason),
        });
    }

    fn initialize(&mut self, parameters: &Value) -> Value {
        let folders = parameters["workspaceFolders"].as_array().into_iter().flatten();
        let folders = folders.map(|folder| &folder["uri"]).chain([&parameters["rootUri"]]);
        self.workspace.folders =
            folders.filter_map(|uri| uris::path_of(&uri.as_str()?.parse().ok()?)).collect();
        self.stage = Stage::Serving;
        self.client = Client::of(&parameters["capabilities"]);
        json!({
            "serverInfo": {"name": "rlisp", "version": env!("CARGO_PKG_VERSION")},
            "capabilities": self.client.server_capabilities(),
        })
    }

    fn notice(&mut self, Notification { method, params }: Notification) {
        let outcome = match method.as_str() {
            _ if self.stage != Stage::Serving => Ok(()),
            notice::Initialized::METHOD if self.client.watches_files => {
                let method = RegisterCapability::METHOD;
                send(Request::new(0.into(), method.into(), client::watch_registration()));
                Ok(())
            }
            notice::DidOpenTextDocument::METHOD => from_value(params).map(|it| self.open(it)),
            notice::DidChangeTextDocument::METHOD => from_value(params).map(|it| self.change(it)),
            notice::DidCloseTextDocument::METHOD => from_value(params).map(|it| self.close(it)),
            notice::DidChangeWatchedFiles::METHOD => {
                from_value(params).map(|_: DidChangeWatchedFilesParams| self.outdate_all())
            }
            // Other files may have changed on disk too, and not every editor says so.
            notice::DidSaveTextDocument::METHOD => {
                self.outdate_all();
                Ok(())
            }
            _ => Ok(()),
        };
        if let Err(error) = outcome {
            let message = format!("A malformed `{method}` was ignored: {error}.");
            notify::<notice::LogMessage>(LogMessageParams { typ: MessageType::ERROR, message });
        }
    }

    fn outdate_all(&mut self) {
        self.checked = None;
        self.workspace.documents.values_mut().for_each(|document| document.is_stale = true);
    }

    fn open(&mut self, DidOpenTextDocumentParams { text_document: it }: DidOpenTextDocumentParams) {
        let file = uris::path_of(&it.uri).map(|path| real_path(&path));
        let (is_file, path) = (file.is_some(), file.unwrap_or_else(|| it.uri.as_str().into()));
        let (version, text) = (it.version, Text::new(&it.text, self.client.encoding));
        self.workspace.outdate(&path);
        let document =
            Document { path, is_file, version, text, is_stale: true, depends_on: Vec::new() };
        self.workspace.documents.insert(it.uri, document);
    }

    fn change(&mut self, parameters: DidChangeTextDocumentParams) {
        let changed = parameters.text_document;
        let Some(document) = self.workspace.documents.get_mut(&changed.uri) else { return };
        for change in parameters.content_changes {
            match change.range {
                Some(range) => document.text.replace(range, &change.text),
                None => document.text = Text::new(&change.text, self.client.encoding),
            }
        }
        document.version = changed.version;
        let path = document.path.clone();
        self.workspace.outdate(&path);
    }

    fn close(&mut self, DidCloseTextDocumentParams { text_document }: DidCloseTextDocumentParams) {
        let Some(document) = self.workspace.documents.remove(&text_document.uri) else { return };
        self.workspace.outdate(&document.path);
        let none = PublishDiagnosticsParams::new(text_document.uri, Vec::new(), None);
        notify::<notice::PublishDiagnostics>(none);
    }

    /// Makes `checked` the program that an open document is part of. A request will take a
    /// provisional check, but published findings need a full one.
    fn check(&mut self, uri: &Uri, reach: Reach, is_for_request: bool) -> Result<(), Failure> {
        let program = self.workspace.program_of(uri, reach).ok_or(Failure::Failed)?;
        let is_current =
            |it: &Checked| it.program == program && (is_for_request || !it.is_provisional);
        if !self.checked.as_ref().is_some_and(is_current) {
            self.checked = Some(match is_for_request {
                true => self.checker.quickly(&program)?,
                false => self.checker.fully(&program, &mut || !self.inbox.is_empty())?,
            });
        }
        Ok(())
    }
}
