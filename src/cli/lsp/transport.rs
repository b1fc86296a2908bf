//! Messages on standard input and output.

use std::collections::VecDeque;
use std::io::{BufRead, Read, Write};
use std::sync::mpsc::{Receiver, channel};

use lsp_server::{ErrorCode, Message, Notification, RequestId};
use lsp_types::notification::{self, Cancel, Notification as _};
use serde_json::{Value, json};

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
            while let Some(body) = next_body(input) {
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

/// Unlike `Message::read`, this finds the next message after a bad header, and believes a length
/// only as far as the bytes arrive.
fn next_body(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut length = None;
    loop {
        let mut line = Vec::new();
        input.read_until(b'\n', &mut line).ok().filter(|&count| count > 0)?;
        let line = String::from_utf8_lossy(&line).to_lowercase();
        if let Some((_, number)) = line.rsplit_once("content-length:") {
            length = number.trim().parse::<u64>().ok();
        } else if let Some(length) = length.filter(|_| line.trim().is_empty()) {
            let mut body = Vec::new();
            let count = input.take(length).read_to_end(&mut body).ok()?;
            return (count as u64 == length).then_some(body);
        }
    }
}

/// What is not a message is answered with an error.
fn parse(body: &[u8]) -> Option<Message> {
    let (id, code, reason) = match serde_json::from_slice::<Value>(body) {
        Err(error) => (Value::Null, ErrorCode::ParseError, format!("This is not JSON: {error}.")),
        Ok(value) => {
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
    let body = json!({"jsonrpc": "2.0", "id": id, "error": error}).to_string();
    let mut out = std::io::stdout().lock();
    _ = write!(out, "Content-Length: {}\r\n\r\n{body}", body.len()).and_then(|()| out.flush());
    None
}

/// If the editor has gone, the input ends too, and that ends the server.
pub(super) fn send(message: impl Into<Message>) {
    _ = message.into().write(&mut std::io::stdout().lock());
}

pub(super) fn notify<N: notification::Notification>(parameters: N::Params) {
    send(Notification::new(N::METHOD.into(), parameters));
}
