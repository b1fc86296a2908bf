//! Where a program's time goes. Whoever starts it asks for samples, with [`Request::Sample`].
//!
//! Everything is interpreted meanwhile, so that a sample falls on the instruction that took the time.

use std::time::Duration;

use indexmap::IndexMap;

use runtime::syntax::brief;
use runtime::system::Clock;
use runtime::value::bytecode::Op;
use runtime::value::{Request, Result, Span, Tag, Value};
use runtime::vm::{Frame, Vm};
use stdlib::environment::system;

/// A sample looks no deeper than this into a recursion.
const MOST_FRAMES: usize = 1000;
const MOST_ROWS: usize = 20;
/// A library function with less of the time than this has no line of its own.
const LEAST_SHARE: f64 = 0.03;

#[derive(Default)]
struct Row {
    name: String,
    /// With the standard functions that it calls, which are also in `callees`.
    own: Duration,
    total: Duration,
    callees: IndexMap<String, Duration>,
    last_sample: usize,
}

#[derive(Default)]
struct Profile {
    /// By the place of the function. Without one, the time was spent outside any.
    rows: IndexMap<Option<Span>, Row>,
    samples: usize,
    last: Duration,
    elapsed: Duration,
}

fn now(vm: &mut Vm) -> Duration {
    system(vm).time(Clock::Processor).unwrap_or_default()
}

pub fn start(vm: &mut Vm) {
    *vm.state() = Profile { last: now(vm), ..Profile::default() };
    vm.hooks.observer = Some(observe);
}

fn observe(vm: &mut Vm) -> Result<()> {
    // A tick that is waiting came while the builtin ran that has just opened this frame.
    sample(vm, 1);
    while !vm.is_at_exit() && vm.hooks.observer.is_some() {
        vm.run_until_interrupt()?;
        if !vm.is_at_exit() {
            sample(vm, 0);
        }
    }
    Ok(())
}

fn sample(vm: &mut Vm, skipped: usize) {
    if !vm.heap.interrupts().take(Request::Sample) {
        return;
    }
    let (time, mut profile) = (now(vm), std::mem::take(vm.state::<Profile>()));
    let spent = time.saturating_sub(std::mem::replace(&mut profile.last, time));
    profile.add(vm, skipped, spent);
    *vm.state() = profile;
}

impl Profile {
    fn add(&mut self, vm: &Vm, skipped: usize, spent: Duration) {
        (self.samples, self.elapsed) = (self.samples + 1, self.elapsed + spent);
        let frames = || vm.frames().skip(skipped).take(MOST_FRAMES);
        let is_shown = |frame: &Frame| frame.code.name.is_true() && is_users(vm, frame.code.span);
        let mut is_innermost = true;
        for frame in frames().filter(is_shown) {
            let name = || brief(&vm.heap, frame.code.name);
            let row = self.rows.entry(frame.code.span);
            let row = row.or_insert_with(|| Row { name: name(), ..Row::default() });
            if std::mem::replace(&mut row.last_sample, self.samples) != self.samples {
                row.total += spent;
            }
            if std::mem::take(&mut is_innermost) {
                row.charge(spent, library_callee(vm, &frame));
            }
        }
        if is_innermost {
            let callee = frames().find(|it| is_users(vm, it.code.span));
            let row = self.rows.entry(None);
            let row = row.or_insert_with(|| Row { name: "top level".into(), ..Row::default() });
            row.charge(spent, callee.and_then(|frame| library_callee(vm, &frame)));
            row.total += spent;
        }
    }
}

impl Row {
    fn charge(&mut self, spent: Duration, callee: Option<String>) {
        self.own += spent;
        callee.into_iter().for_each(|name| *self.callees.entry(name).or_default() += spent);
    }
}

/// The bundled searches count as the user's, unlike the prelude.
fn is_users(vm: &Vm, span: Option<Span>) -> bool {
    span.is_some_and(|span| !vm.heap.source(span.source).is_prelude())
}

/// The standard function that a frame is in, or has just left.
fn library_callee(vm: &Vm, frame: &Frame) -> Option<String> {
    let name = match frame.code.op(frame.pc) {
        Op::CallGlobal { symbol, .. } | Op::TailCallGlobal { symbol, .. } => {
            let symbol = Value::tagged(Tag::Symbol, symbol);
            let closure = vm.heap.closure(vm.heap.symbol(symbol).function());
            let is_standard = closure.is_none_or(|closure| !is_users(vm, closure.code.span));
            let name = brief(&vm.heap, vm.heap.function_name(symbol));
            let is_private = name.contains("RLISP.SYSTEM::");
            return is_standard
                .then(|| if is_private { "a standard macro's code".into() } else { name });
        }
        Op::Member { .. } => "MEMBER",
        Op::Assoc { .. } => "ASSOC",
        Op::Gethash { .. } => "GETHASH",
        Op::Equal { .. } => "EQUAL",
        Op::Length { .. } => "LENGTH",
        Op::Nth { .. } => "NTH",
        _ => return None,
    };
    Some(name.into())
}

/// Ends the profile, and gives it as a table.
pub fn finish(vm: &mut Vm) -> String {
    vm.hooks.observer = None;
    vm.heap.interrupts().take(Request::Sample);
    let Profile { mut rows, samples, elapsed, .. } = std::mem::take(vm.state());
    if elapsed.is_zero() {
        return "The run was too short to profile.\n".into();
    }
    let share = |time: Duration| time.div_duration_f64(elapsed);
    let percent = |time| format!("{:5.1}%", 100.0 * share(time));
    rows.sort_by(|_, a, _, b| (b.own, b.total).cmp(&(a.own, a.total)));
    let seconds = elapsed.as_secs_f64();
    let mut table = format!("{seconds:.3} s in {samples} samples\n   own   total  function\n");
    for (span, row) in rows.iter_mut().take(MOST_ROWS) {
        let place = span.map(|span| format!("  at {}", vm.heap.place(span))).unwrap_or_default();
        table += &format!("{}  {}  {}{place}\n", percent(row.own), percent(row.total), row.name);
        row.callees.sort_by(|_, a, _, b| b.cmp(a));
        for (name, &time) in row.callees.iter().filter(|&(_, &time)| share(time) >= LEAST_SHARE) {
            table += &format!("{:16}  {} in {name}\n", "", percent(time).trim_start());
        }
    }
    if let Some(more @ 1..) = rows.len().checked_sub(MOST_ROWS) {
        table += &format!("... and {more} more\n");
    }
    table
}
