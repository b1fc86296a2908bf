//! What stands in for a second thread in a browser: running code calls a function now and then.

use std::cell::Cell;

const BEATS_BETWEEN_CALLS: u32 = 5000;

thread_local! {
    static BEATS_LEFT: Cell<u32> = const { Cell::new(0) };
    pub static LISTENER: Cell<fn()> = const { Cell::new(|| {}) };
}

#[inline(always)]
pub(crate) fn beat() {
    match BEATS_LEFT.get().checked_sub(1) {
        Some(left) => BEATS_LEFT.set(left),
        None => call_listener(),
    }
}

#[cold]
#[inline(never)]
fn call_listener() {
    BEATS_LEFT.set(BEATS_BETWEEN_CALLS);
    LISTENER.get()();
}
