//! What a host allows an interpreter.

use std::time::Duration;

use runtime::vm::Settings;

/// The choices for [`Interpreter::with_options`](super::Interpreter::with_options). By default there is
/// no time limit and no sandbox, and output goes to the process's standard streams.
#[derive(Clone, Debug, Default)]
pub struct Options {
    pub(super) settings: Settings,
    pub(super) time_limit: Option<Duration>,
    pub(super) captures_output: bool,
}

impl Options {
    /// Limits live data, as `--max-heap` does. More is a `storage-condition` in Lisp.
    pub fn max_heap_mib(mut self, mebibytes: usize) -> Options {
        self.settings.max_heap_mib = mebibytes.max(1);
        self
    }

    /// Limits the wall time of each call into the interpreter. No Lisp handler can prolong it.
    pub fn time_limit(mut self, limit: Duration) -> Options {
        self.time_limit = Some(limit);
        self
    }

    /// Forbids changing files, and reading any outside the working folder, as `--sandbox` does.
    pub fn sandbox(mut self) -> Options {
        self.settings.sandbox = true;
        self
    }

    /// Keeps what Lisp prints for [`take_output`](super::Interpreter::take_output).
    pub fn capture_output(mut self) -> Options {
        self.captures_output = true;
        self
    }
}
