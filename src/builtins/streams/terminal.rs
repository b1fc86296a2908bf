//! What the library's drawings need to know about a terminal, and their sign of progress.

use std::io::IsTerminal;
use std::time::{Duration, Instant};

use indicatif::ProgressBar;

use super::stream::{Kind, Stream};
use crate::value::{NIL, Value};
use crate::vm::builtins;

/// Work that is over sooner than this shows no progress.
const PATIENCE: Duration = Duration::from_millis(250);
/// For a terminal that does not tell its size.
const USUAL_COLUMNS: u16 = 80;

#[derive(Default)]
struct Progress {
    started: Option<Instant>,
    spinner: Option<ProgressBar>,
}

builtins! {
    /// The width of the terminal that STREAM writes to, or NIL if it is not one.
    "%terminal-columns" (stream) |heap| {
        let is_screen = heap.native::<Stream>(stream).is_some_and(|s| matches!(s.kind, Kind::Screen));
        if !is_screen || !std::io::stdout().is_terminal() {
            return Ok(NIL);
        }
        let columns = crossterm::terminal::size().ok().map(|(columns, _)| columns);
        Ok(Value::fixnum(columns.filter(|&columns| columns > 0).unwrap_or(USUAL_COLUMNS).into()))
    }

    /// Shows MESSAGE beside a spinner, if standard error is a terminal. NIL ends the work.
    "%show-progress" (message) |vm| {
        let (message, progress) = (vm.heap.text(message), vm.state::<Progress>());
        match message {
            // Dropping a spinner clears it.
            None => *progress = Progress::default(),
            Some(_) if progress.started.get_or_insert_with(Instant::now).elapsed() < PATIENCE => {}
            Some(message) => {
                let spinner = progress.spinner.get_or_insert_with(ProgressBar::new_spinner);
                spinner.set_message(message);
                spinner.tick();
            }
        }
        Ok(NIL)
    }
}
