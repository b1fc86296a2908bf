//! Messages on standard input and output.

use std::collections::VecDeque;
use std::sync::mpsc::{Receiver, channel};
use std::sync::{LazyLock, Mutex};

use lsp_server::{ErrorCode, Message, Notification, RequestId};
use lsp_types::notification::{self, Cancel, Notification as _};
use serde_json::{Value, json};

use super::uris::Spellings;
use crate::cli::{diagnostics, framing};
use runtime::system::locked;

static SPELLINGS: LazyLock<Mutex<Spellings>> = LazyLock::new(Mutex::default);

/// The messages that have arrived, so that later ones can make earlier work needless.
pub(super) struct Inbox {
    arrivals: Receiver<Message>,
    waiting: VecDeque<Message>,
}

impl Inbox {
    pub fn of_standard_input() -> Inbox {
        let (sender, arrivals) = channel();
        std::thread::spawn(move || {
            let input = &mut std::io::stdin().lock();
            let report = |error: framing::Error| diagnostics::fail(&error.to_string());
            while let Ok(Some(body)) = framing::read(input).map_err(report) {
                if parse(&body).is_some_and(|message| sender.send(message).is_err()) {
                    break;
                }
            }
        });
        Inbox { arrivals, waiting: VecDeque::new() }
    }

    pub fn is_empty(&mut self) -> bool {
        self.waiting.extend(self.arrivals.try_iter());
        self.waiting.is_empty()
    }

    /// Waits for a message; `None` at the end of the input.
    pub fn take(&mut self) -> Option<Message> {
        self.waiting.pop_front().or_else(|| self.arrivals.recv().ok())
    }

    pub fn is_cancelled(&mut self, id: &RequestId) -> bool {
        let cancels = |message: &Message| {
            matches!(message, Message::Notification(Notification { method, params })
                if method == Cancel::METHOD && params["id"] == json!(id))
        };
        !self.is_empty() && self.waiting.iter().any(cancels)
    }
}

/// What is not a message is answered with an error.
fn parse(body: &[u8]) -> Option<Message> {
    let (id, code, reason) = match serde_json::from_slice::<Value>(body) {
        Err(error) => (Value::Null, ErrorCode::ParseError, format!("This is not JSON: {error}.")),
        Ok(mut value) => {
            locked(&SPELLINGS).escape(&mut value);
            let id = value.get("id").cloned().unwrap_or_default();
            match serde_json::from_value(value) {
                Ok(Message::Notification(_)) if !id.is_null() => {}
                Ok(message) => return Some(message),
                Err(_) => {}
            }
            (id, ErrorCode::InvalidRequest, "This is not a request or a notification.".into())
        }
    };
    // A `Response` cannot have a null id.
    let error = json!({"code": code as i32, "message": reason});
    framing::write(&json!({"jsonrpc": "2.0", "id": id, "error": error}));
    None
}

pub(super) fn send(message: impl Into<Message>) {
    let mut message = json!(message.into());
    message["jsonrpc"] = "2.0".into();
    locked(&SPELLINGS).restore(&mut message);
    framing::write(&message);
}

pub(super) fn notify<N: notification::Notification>(parameters: N::Params) {
    send(Notification::new(N::METHOD.into(), parameters));
}
