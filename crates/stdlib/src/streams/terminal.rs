//! What the library's drawings need to know about a terminal, and their sign of progress.

use std::time::Duration;

use super::stream::{Kind, Stream};
use crate::environment::{system, uptime};
use runtime::builtins;
use runtime::system::{Progress, Side};
use runtime::value::{NIL, Value};

/// Work that is over sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(250);
/// For a terminal that does not tell its size.
const USUAL_COLUMNS: u16 = 80;

/// When the work that is in hand began.
#[derive(Default)]
struct Began(Option<Duration>);

builtins! {
    /// The width of the terminal that STREAM writes to, or NIL if it is not one.
    "%terminal-columns" (stream) |vm| {
        let kind = vm.heap.native::<Stream>(stream).map(|stream| &stream.kind);
        if !matches!(kind, Some(Kind::Screen)) || !system(vm).is_terminal(Side::Screen) {
            return Ok(NIL);
        }
        Ok(Value::fixnum(system(vm).terminal_columns().unwrap_or(USUAL_COLUMNS).into()))
    }

    /// Shows MESSAGE beside a spinner, if standard error is a terminal. NIL ends the work.
    "%show-progress" (message) |vm| {
        let Some(message) = vm.heap.text(message) else {
            vm.state::<Began>().0 = None;
            system(vm).show_progress(None);
            return Ok(NIL);
        };
        let now = uptime(vm).unwrap_or_default();
        if now - *vm.state::<Began>().0.get_or_insert(now) >= PATIENCE {
            system(vm).show_progress(Some(Progress::Message(&message)));
        }
        Ok(NIL)
    }
}
