//! What the page tells a program that is running.
//!
//! A worker gets messages only between tasks. So the program is suspended now and then, with
//! WebAssembly's stack switching, and whenever it has to wait for the user.

use std::cell::RefCell;
use std::collections::VecDeque;
use std::time::Duration;

use serde::Deserialize;
use serde_json::json;

use super::debugging::{Breakpoints, Command};
use super::page;
use runtime::value::{Interrupts, Request};

#[derive(Deserialize)]
#[serde(tag = "kind", rename_all = "camelCase")]
enum Mail {
    /// For standard input. An empty text is its end.
    Input {
        text: String,
    },
    Interrupt,
    Pause,
    Locate,
    Breakpoints {
        breakpoints: Breakpoints,
    },
    Debug {
        command: Command,
    },
}

/// What the debugger is to do when the program next pauses.
#[derive(Default)]
pub(super) struct Errands {
    pub must_stop: bool,
    pub must_locate: bool,
    pub breakpoints: Option<Breakpoints>,
}

#[derive(Default)]
struct Mailbox {
    interrupts: Interrupts,
    input: VecDeque<String>,
    /// Whether the page knows that the program waits for input.
    has_asked: bool,
    errands: Errands,
    commands: VecDeque<Command>,
}

thread_local! {
    /// There is one while a program that takes mail is running.
    static MAILBOX: RefCell<Option<Mailbox>> = RefCell::default();
}

impl Mailbox {
    fn receive(&mut self, mail: Mail) {
        match mail {
            Mail::Input { text } => return self.input.push_back(text),
            Mail::Debug { command } => return self.commands.push_back(command),
            Mail::Interrupt => return self.interrupts.request(Request::Interrupt),
            Mail::Pause => self.errands.must_stop = true,
            Mail::Locate => self.errands.must_locate = true,
            Mail::Breakpoints { breakpoints } => self.errands.breakpoints = Some(breakpoints),
        }
        self.interrupts.request(Request::Pause);
    }
}

fn with_mailbox<V>(body: impl FnOnce(&mut Mailbox) -> V) -> Option<V> {
    MAILBOX.with_borrow_mut(|mailbox| mailbox.as_mut().map(body))
}

/// Takes mail from now on, for the program that `interrupts` reaches.
pub(super) fn open(interrupts: &Interrupts) {
    if page::can_wait() {
        MAILBOX.set(Some(Mailbox { interrupts: interrupts.clone(), ..Mailbox::default() }));
    }
}

/// Mail that came too late for this program is not meant for the next.
pub(super) fn close() {
    if let Some(Mailbox { interrupts, .. }) = MAILBOX.take() {
        interrupts.take(Request::Interrupt);
        interrupts.take(Request::Pause);
    }
}

pub(super) fn is_open() -> bool {
    MAILBOX.with_borrow(Option::is_some)
}

/// Takes the next piece of mail, if one comes within `patience`.
pub(super) fn collect(patience: Duration) {
    if is_open()
        && let Some(written) = page::wait_for_mail(patience)
        && let Ok(mail) = serde_json::from_slice(&written)
    {
        with_mailbox(|mailbox| mailbox.receive(mail));
    }
}

/// Whether [`take_input`] has something to give. With no mailbox, that is the end of the input.
pub(super) fn has_input(patience: Duration) -> bool {
    let is_empty = || with_mailbox(|mailbox| mailbox.input.is_empty()) == Some(true);
    if is_empty() {
        let had_asked = with_mailbox(|mailbox| std::mem::replace(&mut mailbox.has_asked, true));
        if had_asked == Some(false) {
            page::send(&json!({ "kind": "waiting" }));
        }
        collect(patience);
    }
    !is_empty()
}

pub(super) fn take_input() -> String {
    let take = |mailbox: &mut Mailbox| {
        mailbox.has_asked = false;
        mailbox.input.pop_front()
    };
    with_mailbox(take).flatten().unwrap_or_default()
}

pub(super) fn take_errands() -> Errands {
    let take = |mailbox: &mut Mailbox| {
        mailbox.interrupts.take(Request::Pause);
        std::mem::take(&mut mailbox.errands)
    };
    with_mailbox(take).unwrap_or_default()
}

pub(super) fn take_command() -> Option<Command> {
    with_mailbox(|mailbox| mailbox.commands.pop_front()).flatten()
}
