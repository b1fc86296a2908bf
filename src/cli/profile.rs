//! The profiler's clock.

use std::sync::mpsc::{RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::Duration;

use runtime::value::Request;
use runtime::vm::Vm;
use tools::profiler;

const TICK: Duration = Duration::from_millis(1);

pub(super) struct Profiling {
    /// The clock runs until this is dropped.
    running: Sender<()>,
    clock: JoinHandle<()>,
}

impl Profiling {
    pub fn start(vm: &mut Vm) -> Profiling {
        let ((running, ended), interrupts) = (channel(), vm.heap.interrupts().clone());
        let clock = std::thread::spawn(move || {
            while ended.recv_timeout(TICK) == Err(RecvTimeoutError::Timeout) {
                interrupts.request(Request::Sample);
            }
        });
        profiler::start(vm);
        Profiling { running, clock }
    }

    /// The table of where the time went.
    pub fn finish(self, vm: &mut Vm) -> String {
        drop(self.running);
        _ = self.clock.join();
        profiler::finish(vm)
    }
}
