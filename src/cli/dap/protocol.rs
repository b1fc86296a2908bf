//! The protocol's messages.

use std::path::PathBuf;
use std::sync::Mutex;

use serde::Deserialize;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};

use crate::cli::framing;
use runtime::system::locked;

#[derive(Deserialize)]
pub(super) struct Request {
    seq: i64,
    pub command: String,
    #[serde(default)]
    pub arguments: Value,
}

/// Why a request has failed.
#[derive(Debug, thiserror::Error)]
pub(super) enum Refusal {
    #[error("The arguments are malformed: {0}.")]
    Malformed(#[from] serde_json::Error),
    #[error("rlisp does not support `{0}`.")]
    Unsupported(String),
    #[error("The program is not stopped.")]
    NotStopped,
    #[error("A program has been launched already.")]
    Launched,
    #[error("Cannot read {}: {cause}.", path.display())]
    Unreadable { path: PathBuf, cause: String },
    #[error("There is no such {0}.")]
    Unknown(&'static str),
    #[error("Only a variable is evaluated on hover.")]
    NotAVariable,
    /// In the debugger's own words.
    #[error("{0}")]
    Debugger(String),
}

/// The body of a response.
pub(super) type Answer = Result<Value, Refusal>;

/// How the editor counts, and what it can show.
#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Client {
    lines_start_at1: Option<bool>,
    columns_start_at1: Option<bool>,
    #[serde(default)]
    pub supports_variable_type: bool,
    #[serde(default)]
    pub supports_invalidated_event: bool,
}

impl Client {
    pub fn first_line(self) -> usize {
        self.lines_start_at1.unwrap_or(true).into()
    }

    pub fn first_column(self) -> usize {
        self.columns_start_at1.unwrap_or(true).into()
    }
}

#[derive(Clone, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Launch {
    pub program: PathBuf,
    pub cwd: Option<PathBuf>,
    #[serde(default)]
    pub args: Vec<String>,
    /// Forms to evaluate after loading, as `-e` does.
    #[serde(default)]
    pub eval: Vec<String>,
    #[serde(default)]
    pub stop_on_entry: bool,
    #[serde(default)]
    pub no_debug: bool,
}

impl Request {
    pub fn parse<Arguments: DeserializeOwned>(&self) -> Result<Arguments, Refusal> {
        let none = json!({});
        Ok(Arguments::deserialize(if self.arguments.is_null() { &none } else { &self.arguments })?)
    }

    pub fn respond(&self, answer: Answer) {
        let mut response = match answer {
            Ok(body) => json!({"success": true, "body": body}),
            Err(refusal) => {
                let text = refusal.to_string();
                let is_not_stopped = matches!(refusal, Refusal::NotStopped);
                // Braces in a format stand for variables, and Lisp prints some.
                let error = json!({"id": 1, "format": "{text}", "variables": {"text": text}});
                let message = if is_not_stopped { "notStopped" } else { &text };
                json!({"success": false, "message": message, "body": {"error": error}})
            }
        };
        response["type"] = "response".into();
        response["request_seq"] = self.seq.into();
        response["command"] = self.command.as_str().into();
        send(response);
    }
}

pub(super) fn event(name: &str, body: Value) {
    send(json!({"type": "event", "event": name, "body": body}));
}

/// `category` is `stdout`, `stderr`, or `console` for the debugger's own remarks.
pub(super) fn output(category: &str, text: &str) {
    if !text.is_empty() {
        event("output", json!({"category": category, "output": text}));
    }
}

fn send(mut message: Value) {
    static SENT: Mutex<i64> = Mutex::new(0);
    // The lock is held while writing, so that the numbers go out in order.
    let mut sent = locked(&SENT);
    *sent += 1;
    message["seq"] = (*sent).into();
    framing::write(&message);
}
