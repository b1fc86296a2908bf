//! Collections, as the VM starts them: what its stacks hold, and which of that is live.

use super::Vm;
use super::frame::SCANNED;
use crate::value::{Collection, Request, Roots, Value, sym};

/// With more live data than this, a full collection keeps no argument just for a backtrace.
const PLENTY: usize = 32 << 20;
/// A deep stack's values are marked this many at a time, so that they are not all copied.
const WAITING: usize = 1024;

impl Vm {
    /// Collects now. A builtin that calls this must have rooted what it holds.
    pub fn collect_garbage(&mut self) {
        self.collect(Collection::Full, Roots::default());
    }

    /// Makes every instance of `class` one of `replacement`. Only a collection can find them.
    pub fn move_instances(&mut self, class: Value, replacement: Value) {
        let roots = Roots { reclassing: (class, replacement), ..Roots::default() };
        self.collect(Collection::Full, roots);
    }

    pub(super) fn collect(&mut self, kind: Collection, mut roots: Roots) {
        self.heap.interrupts.take(Request::Collect);
        roots.stack_bytes = self.calls.top * size_of::<Value>();
        let is_large = self.heap.live_bytes() > PLENTY.min(self.heap.usage.limit / 4);
        let is_sparing = is_large && kind == Collection::Full;
        self.heap.begin_collection(kind, &mut roots);
        let dead_arguments = self.scan_frames(kind, is_sparing, &mut roots);
        for suspension in self.calls.suspensions.unscanned(kind) {
            roots.values.extend(&self.stack[suspension.first..suspension.top]);
        }
        roots.values.extend(&self.stack[self.calls.first..self.calls.top]);
        roots
            .values
            .extend(self.dynamic.entries.unscanned(kind).iter().flat_map(|entry| entry.held()));
        roots.values.extend(self.dynamic.saved.unscanned(kind).iter().chain(&self.values.all));
        roots.values.extend(self.signals.held());
        self.heap.collect(kind, roots);
        for place in dead_arguments {
            if self.heap.is_unmarked(self.stack[place]) {
                self.stack[place] = sym::KEY_DROPPED;
                // Machine code may have its own copy of the argument.
                self.leave_machine_code();
            }
        }
        self.keep_stress();
    }

    /// Roots the live registers of each frame that may have run since the last collection.
    /// Returns the places of the dead arguments that it has not rooted.
    fn scan_frames(&mut self, kind: Collection, is_sparing: bool, roots: &mut Roots) -> Vec<usize> {
        let (mut suspensions, mut dead_arguments) = (&self.calls.suspensions[..], Vec::new());
        let (mut position, mut end) = (self.position, usize::MAX);
        // A deep recursion has one place many times over.
        let (mut place, mut live, mut dead) = (std::ptr::null(), Vec::new(), Vec::new());
        while !position.next.is_null() {
            let base = position.base;
            if std::mem::replace(&mut place, position.next) != position.next {
                let Some(frame) = self.frame_at(position) else { break };
                roots.routines.push(self.stack[base + 2].payload());
                let registers = frame.code.live_registers(&self.heap, frame.pc);
                live.clear();
                live.extend([0].into_iter().chain(registers.ones()));
                dead.clear();
                let shown = frame.code.shown_registers(&self.heap, frame.pc);
                let unused = shown.filter(|&it| !registers.contains(it));
                if is_sparing { dead.extend(unused) } else { live.extend(unused) }
            }
            // A callee's frame lies over the registers from which it got its arguments.
            let window = &self.stack[base..end.min(self.stack.len())];
            let values = live.iter().filter_map(|&register| window.get(register).copied());
            roots.values.extend(values.filter(|&value| self.heap.is_unmarked(value)));
            let places = dead.iter().map(|register| base + register).filter(|&place| place < end);
            dead_arguments.extend(places.filter(|&place| self.heap.is_unmarked(self.stack[place])));
            if roots.values.len() > WAITING {
                self.heap.mark(roots);
            }
            let link = self.stack[base + 2].bits() as u64;
            self.stack[base + 2] = bytemuck::cast(link | SCANNED);
            match self.caller(position, &mut suspensions) {
                Some(caller) if kind == Collection::Full || link & SCANNED == 0 => {
                    (position, end) = (caller, base);
                }
                _ => break,
            }
        }
        dead_arguments
    }

    pub(super) fn keep_stress(&self) {
        if self.settings.stress_collector {
            self.heap.interrupts.request(Request::Collect);
        }
    }
}
