//! Expects a fixnum to be small and not negative, where it always has been.
//!
//! That takes one test of bits, as a check for a fixnum does. But it gives the value a range, so sums
//! and products of it need no check for overflow. A counter that it bounds gets a range too.

use crate::native::profile::Profile;
use crate::native::ssa::{Condition, Graph, Node, Opcode, Reason, Sorts};
use crate::value::Heap;
use crate::value::bytecode::{Family, Op};

const FIXNUM: Condition = Condition::Is(Sorts::FIXNUM);

pub(super) fn run(graph: &mut Graph, heap: &Heap) {
    for block in 0..graph.blocks.len() {
        for node in graph.blocks[block].nodes.clone() {
            if is_worth_narrowing(graph, heap, node) {
                graph[node].opcode = Opcode::Guard(Condition::Small, true);
            }
        }
    }
}

/// A narrower guard can fail where the wider would not. So it is made only where it may save
/// something: for arithmetic, and before a loop.
fn is_worth_narrowing(graph: &Graph, heap: &Heap, node: Node) -> bool {
    let guard = &graph[node];
    let is_needed_check = guard.opcode == Opcode::Guard(FIXNUM, true)
        && guard.operands.len() == 1
        && graph.decide(FIXNUM, &guard.operands).is_none();
    let Some(resume) = guard.resume.filter(|_| is_needed_check) else { return false };
    let op = heap.routines[resume.cause.routine].code().op(resume.cause.pc);
    (resume.reason == Reason::MovedGuard || is_arithmetic(op))
        && Profile::at(heap, resume.cause).is_some_and(has_only_small_fixnums)
}

fn is_arithmetic(op: Op) -> bool {
    matches!(op.parts(), Some((_, Family::Binary { .. } | Family::WithInteger { .. })))
}

fn has_only_small_fixnums(profile: &Profile) -> bool {
    profile.was_run
        && !profile.is_general
        && !profile.is_pinned
        && !profile.operands.iter().any(|seen| seen.has_wide_fixnum)
}
