//! Which instructions belong to a line of source.
//!
//! A breakpoint stands for the forms that begin on its line, and stops before the first thing that
//! they do. That is usually an *operation*: a call or a primitive, whose place the compiler has
//! recorded. A variable or a constant has no recorded place, so the instructions that read one are
//! matched with the atoms of the text. Both come in the same order.

use std::ops::Range;

use foldhash::HashSet;

use crate::editor::definitions::{Defined, definitions};
use crate::places::Lines;
use crate::{Outline, Part, PartKind};
use runtime::value::bytecode::{Code, Location, Op, Register};
use runtime::value::{Heap, Span, Tag, Value};

/// The part of a text that a breakpoint stands for.
pub(super) struct Region {
    /// From the first form on the line to the end of the line.
    pub line: Range<usize>,
    /// Where the last of those forms ends.
    pub end: usize,
    /// The forms that only define something, such as a `defun`. Loading one is not a stop.
    pub definitions: Vec<Range<usize>>,
}

/// The line, counted from 1, at which a breakpoint on `line` stops: the first from there on which
/// some code begins.
pub fn stopping_line(text: &str, line: usize) -> Option<usize> {
    let region = Region::of(text, line)?;
    Some(Lines::of(text).holding(region.line.start).0 + 1)
}

impl Region {
    pub fn of(text: &str, line: usize) -> Option<Region> {
        let (lines, outline) = (Lines::of(text), Outline::new(text));
        let asked = lines.start(line.checked_sub(1)?)?;
        let mut later = outline.parts().filter(|&it| it.range().start >= asked && is_code(it));
        let first = later.next()?.range();
        let line_end = lines.start(lines.holding(first.start).0 + 1).unwrap_or(text.len());
        let others = later.map(Part::range).take_while(|other| other.start < line_end);
        let end = others.map(|other| other.end).fold(first.end, usize::max);
        let definitions = definitions(&outline)
            .filter(|it| !matches!(it.kind, Defined::Variable | Defined::Constant))
            .map(|it| it.form.range());
        Some(Region { line: first.start..line_end, end, definitions: definitions.collect() })
    }

    /// Whether an instruction of `code` at `span` is one of those that the region's forms run. One
    /// in a function that begins on a later line is not, since that is called at another time.
    pub fn covers(&self, code: &Code, span: Span) -> bool {
        let start = span.range().start;
        if code.name.is_nil() && self.definitions.iter().any(|form| form.contains(&start)) {
            return false;
        }
        let begins_later = code.span.is_some_and(|whole| whole.range().start >= self.line.end);
        let is_inside = (self.line.start..self.end).contains(&start);
        self.line.contains(&start) || (is_inside && (code.name.is_nil() || !begins_later))
    }
}

/// False for a declaration and a documentation string.
fn is_code(part: Part) -> bool {
    let is_documentation = part.kind() == PartKind::String
        && part.next().is_some()
        && part.parent().is_some_and(|form| form.is_form_of(&["defun", "defmethod"]));
    !is_documentation && !part.and_ancestors().any(|form| form.is_form_of(&["declare"]))
}

/// The form that the instruction at `pc` carries out, if it is more than looking up a name.
pub(super) fn operation(code: &Code, pc: usize) -> Option<Span> {
    let own_site = |pc: usize| code.site(pc).filter(|site| site.pc as usize == pc)?.span;
    if matches!(code.op(pc), Op::GetGlobal { .. } | Op::GetFunction { .. } | Op::Heat { .. }) {
        return None;
    }
    let span = own_site(pc)?;
    // After a loop's `Heat`, which has the loop's last site, the site before the loop is repeated.
    if pc >= 2
        && matches!(code.op(pc - 1), Op::Heat { .. })
        && code
            .site(pc - 2)
            .is_some_and(|site| site.pc as usize <= pc - 2 && site.span == Some(span))
        && !own_site(pc - 1).is_some_and(|last| span.holds(last))
    {
        return None;
    }
    Some(span)
}

/// Each instruction that has a place in the text, with that place.
pub(super) fn instructions(heap: &Heap, code: &Code) -> Vec<(usize, Span)> {
    let mut found: Vec<_> =
        (0..code.ops.len()).filter_map(|pc| Some((pc, operation(code, pc)?))).collect();
    // A top-level form loads the values of operands that have been evaluated already.
    if let Some(whole) = code.span.filter(|_| code.name.is_true()) {
        found.extend(atom_reads(heap, code, whole, &found));
        found.sort_by_key(|&(pc, _)| pc);
    }
    found
}

/// Gives each instruction that reads an atom the next such atom of the text, if there is one
/// between the `operations` before and after it.
///
/// The compiler replaces a jump to a return by a copy of the return, which is then out of order.
/// So a return that may be a copy is matched last, with an atom that nothing else has read.
fn atom_reads(
    heap: &Heap,
    code: &Code,
    whole: Span,
    operations: &[(usize, Span)],
) -> Vec<(usize, Span)> {
    let text = &heap.source(whole.source).text;
    let targets: HashSet<_> = (0..code.ops.len()).filter_map(|pc| code.target(pc)).collect();
    let mut later = operations.iter().filter(|(_, span)| whole.holds(*span)).peekable();
    let (mut reads, mut taken, mut copies) = (Vec::new(), HashSet::default(), Vec::new());
    // Where the next atom may begin, and the form that the last instruction carried out.
    let (mut start, mut previous) = (whole.start, None::<Span>);
    for pc in 0..code.ops.len() {
        if let Some(&(_, done)) = later.next_if(|&&(at, _)| at == pc) {
            // A macro such as `dolist` has operations of its own before those of its body.
            let goes_on = later.peek().is_some_and(|&&(_, next)| done.holds(next));
            start = start.max(if goes_on { done.start } else { done.end });
            previous = Some(done);
            continue;
        }
        let past = previous.take().map_or(start, |form| form.end.max(start));
        let Some(read) = read_by(code, pc) else { continue };
        let is_return = matches!(code.op(pc), Op::Return { .. });
        let begins_branch = targets.contains(&pc)
            || pc > 0 && code.op(pc - 1).jumps_when().is_some() && past == start;
        if is_return && !begins_branch {
            copies.push((pc, read, past));
            // If its atom comes before the next operation, it is in order after all.
            let end = later.peek().map_or(whole.start, |(_, next)| next.start);
            let own = uses(heap, code, whole, read).find(|it| (past..end).contains(&it.start));
            start = own.map_or(start, |atom| atom.end);
            continue;
        }
        let end = later.peek().map_or(whole.end, |(_, next)| next.end);
        let mut uses = uses(heap, code, whole, read).filter(|it| (start..end).contains(&it.start));
        let Some(atom) = uses.find(|&it| !is_return || may_be_result(text, it, operations)) else {
            continue;
        };
        start = atom.end;
        if !is_return {
            taken.insert(atom);
        }
        // An operand is left to its operation, if that is on the same line.
        let line_start = text[..atom.range().start].rfind('\n').map_or(0, |at| at + 1);
        let is_operand =
            later.clone().any(|(_, form)| form.holds(atom) && form.range().start >= line_start);
        if !is_operand || code.op(pc).jumps_when().is_some() {
            reads.push((pc, atom));
        }
    }
    for (pc, read, start) in copies {
        let mut free = uses(heap, code, whole, read).filter(|atom| !taken.contains(atom));
        let atom = free.find(|&it| it.start >= start && may_be_result(text, it, operations));
        reads.extend(atom.map(|atom| (pc, atom)));
    }
    reads
}

/// The places of an atom in a function's text, but for the one at which a variable is bound.
fn uses(heap: &Heap, code: &Code, whole: Span, value: Value) -> impl Iterator<Item = Span> {
    let is_local = code.locals.iter().any(|local| local.name == value);
    let mentions = heap.atoms(whole).iter().filter(move |atom| atom.value == value);
    mentions.skip(usize::from(is_local)).map(|atom| atom.span)
}

/// Whether an atom ends its line, or ends a list that is not an operation.
fn may_be_result(text: &str, atom: Span, operations: &[(usize, Span)]) -> bool {
    let rest = text[atom.range().end..].trim_start_matches([' ', '\t']);
    let list_end = text.len() - rest.len() + 1;
    if rest.starts_with(')') {
        return operations.iter().all(|(_, form)| form.range().end != list_end);
    }
    rest.starts_with(['\r', '\n', ';'])
}

/// The constant, or the name of the variable, that the instruction at `pc` reads.
fn read_by(code: &Code, pc: usize) -> Option<Value> {
    match code.op(pc) {
        Op::Load { tag, payload, .. } => Some(Value::tagged(tag, payload)),
        Op::LoadInteger { value, .. } => Some(Value::fixnum(value.into())),
        Op::LoadConstant { index, .. } => code.constants.get(index as usize).copied(),
        Op::GetGlobal { symbol, .. } => Some(Value::tagged(Tag::Symbol, symbol)),
        Op::Move { src, .. }
        | Op::MovePair { a: src, .. }
        | Op::Return { src }
        | Op::JumpIfNil { src, .. }
        | Op::JumpIfTrue { src, .. } => variable_in(code, pc, src),
        _ => None,
    }
}

fn variable_in(code: &Code, pc: usize, register: Register) -> Option<Value> {
    let mut in_scope = code.locals.iter().filter(|local| local.pcs.contains(&pc));
    let is_there = |location| matches!(location, Location::Register(at) if at == register);
    in_scope.rfind(|local| is_there(local.location)).map(|local| local.name)
}
