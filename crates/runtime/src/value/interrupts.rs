//! The one flag that running code checks, on calls, backward jumps and inside long builtins.

use std::sync::Arc;
use std::sync::atomic::{AtomicU8, Ordering::Relaxed};

/// A reason for the running program to pause.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Request {
    Collect = 1,
    Interrupt = 2,
    Timeout = 4,
    /// Ctrl-C, when there is a debugger to stop in. Only a safe point answers it.
    Pause = 8,
    /// The profiler's clock has ticked.
    Sample = 16,
    /// The program's own `with-timeout` may be due. Only code that can call Lisp answers it.
    Alarm = 32,
}

/// The pending requests. Clones share them, so another thread can stop a program.
#[derive(Clone, Debug, Default)]
pub struct Interrupts(Arc<AtomicU8>);

impl Interrupts {
    #[inline(always)]
    pub(crate) fn are_pending(&self) -> bool {
        #[cfg(target_family = "wasm")]
        crate::system::heartbeat::beat();
        self.0.load(Relaxed) != 0
    }

    pub fn as_ptr(&self) -> *const u8 {
        self.0.as_ptr()
    }

    pub fn has(&self, request: Request) -> bool {
        self.0.load(Relaxed) & request as u8 != 0
    }

    #[cfg(feature = "native")]
    pub(crate) fn has_only(&self, request: Request) -> bool {
        self.0.load(Relaxed) == request as u8
    }

    pub fn request(&self, request: Request) {
        self.0.fetch_or(request as u8, Relaxed);
    }

    /// Withdraws the request, and says whether it was pending.
    pub fn take(&self, request: Request) -> bool {
        self.has(request) && self.0.fetch_and(!(request as u8), Relaxed) & request as u8 != 0
    }
}
