//! The user's calls that have not returned, with recursion folded.

use std::rc::Rc;

use foldhash::HashMap;

use crate::Call;
use runtime::syntax::brief;
use runtime::value::{Span, Value};
use runtime::vm::{Frame, Vm};

/// A function with more calls than this shows only its innermost few and its outermost.
const MOST_UNFOLDED: usize = 5;
const INNERMOST_SHOWN: usize = 3;
const MOST_LINES: usize = 200;
const MOST_ARGUMENTS: usize = 8;
const MOST_NAMES: usize = 4;

#[derive(Default)]
struct Tally {
    total: usize,
    seen: usize,
    /// The line of the last fold that named the function.
    named_in: Option<usize>,
}

/// The innermost call comes first.
pub fn backtrace(vm: &Vm) -> Vec<Call> {
    let mut tallies = HashMap::<_, Tally>::default();
    for frame in vm.users_frames() {
        tallies.entry(Rc::as_ptr(frame.code)).or_default().total += 1;
    }
    let mut calls = Vec::new();
    // A frame with no name is a top-level form, or a part of the function around it.
    let mut inner: Option<Span> = None;
    for frame in vm.users_frames() {
        if let Some(span) = inner.take_if(|span| !frame.span().is_some_and(|s| s.holds(*span)))
            && !matches!(calls.last(), Some(Call::Folded { .. }))
            && calls.len() < MOST_LINES
        {
            calls.push(Call::Toplevel(span));
        }
        if frame.code.name.is_nil() {
            inner = inner.or(frame.span());
            continue;
        }
        let (span, tally) = (inner.take(), tallies.entry(Rc::as_ptr(frame.code)).or_default());
        tally.seen += 1;
        let is_repeat =
            tally.total > MOST_UNFOLDED && (INNERMOST_SHOWN + 1..tally.total).contains(&tally.seen);
        if is_repeat || calls.len() >= MOST_LINES {
            fold(vm, &mut calls, frame.code.name, tally);
        } else {
            let text = call_text(vm, &frame);
            calls.push(Call::Function { text, span: span.or(frame.span()) });
        }
    }
    calls.extend(inner.map(Call::Toplevel));
    calls
}

fn fold(vm: &Vm, calls: &mut Vec<Call>, name: Value, tally: &mut Tally) {
    if !matches!(calls.last(), Some(Call::Folded { .. })) {
        calls.push(Call::Folded { count: 0, names: Vec::new() });
    }
    let line = calls.len();
    if let Some(Call::Folded { count, names }) = calls.last_mut() {
        *count += 1;
        if tally.named_in.replace(line) != Some(line) && names.len() < MOST_NAMES {
            names.push(brief(&vm.heap, name));
        }
    }
}

pub(super) fn call_text(vm: &Vm, frame: &Frame) -> String {
    let signature = &frame.code.signature;
    // A parameter that a closure shares is kept in a cons, with the running function.
    let is_running = |tail| vm.heap.closure(tail).is_some_and(|c| Rc::ptr_eq(c.code, frame.code));
    let unshared = |&register| match vm.heap.uncons(register) {
        Some((value, tail)) if is_running(tail) => value,
        _ => register,
    };
    let registers: Vec<_> = frame.arguments.iter().map(unshared).collect();
    let (positional, others) = registers.split_at(signature.required + signature.optional);
    let mut arguments: Vec<_> = positional.iter().filter_map(|value| value.bound()).collect();
    if signature.has_rest {
        arguments.extend(vm.heap.elements(others[0]).take(MOST_ARGUMENTS + 1));
    } else {
        let pairs = signature.keywords.iter().flatten().zip(others);
        let given = pairs.filter_map(|(&keyword, value)| Some([keyword, value.bound()?]));
        arguments.extend(given.flatten());
    }
    let shown = arguments.iter().take(MOST_ARGUMENTS);
    let words: String = shown.map(|&value| format!(" {}", brief(&vm.heap, value))).collect();
    let more = if arguments.len() > MOST_ARGUMENTS { " ..." } else { "" };
    format!("({}{words}{more})", brief(&vm.heap, frame.code.name))
}
