//! Reading a file of tests form by form, and walking the symbols in a form.

use foldhash::HashSet;

use super::subject::{Subject, Trouble};
use runtime::compile::{self, Context};
use runtime::syntax::Reader;
use runtime::value::{Heap, NIL, Span, Value, sym};

/// The forms whose clauses begin with keys, which are data.
const CASES: [&str; 3] = ["CASE", "ECASE", "CCASE"];

/// A top-level form. It is rooted.
#[derive(Clone, Copy)]
pub(super) struct Form {
    pub value: Value,
    pub span: Option<Span>,
}

/// How a symbol stands in a form.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// At the head of a list that is not quoted.
    Operator,
    Operand,
    /// Quoted, or a key of `case`.
    Data,
}

impl Form {
    pub fn read(subject: &mut Subject, input: Value) -> Result<Option<Form>, Box<Trouble>> {
        let read =
            subject.attempt(subject.limits.time, |vm| Reader::new(vm, input).read_with_span())?;
        Ok(read.map(|(value, span)| Form { value: subject.vm.heap.root(value), span }))
    }

    /// Evaluates the form, with `bindings` of special variables around it.
    pub fn evaluate(
        self,
        subject: &mut Subject,
        bindings: &[(Value, Value)],
    ) -> Result<(), Box<Trouble>> {
        subject.restart_clock();
        let outcome = subject.attempt(subject.limits.time, |vm| {
            let context = Context::global(&vm.heap, self.span);
            vm.with_bindings(bindings, |vm| compile::eval(vm, self.value, context))
        });
        subject.restart_clock();
        outcome.map(drop).map_err(|mut trouble| {
            trouble.place = trouble.place.or_else(|| Some(subject.vm.heap.place(self.span?)));
            trouble
        })
    }

    /// Its offset in the file.
    pub fn start(self) -> u32 {
        self.span.map_or(0, |span| span.start)
    }

    pub fn operator(self, heap: &Heap) -> &str {
        operator(heap, self.value)
    }

    pub fn defines_variable(self, heap: &Heap) -> bool {
        matches!(self.operator(heap), "DEFVAR" | "DEFPARAMETER" | "DEFCONSTANT")
    }
}

fn operator(heap: &Heap, form: Value) -> &str {
    let first = heap.uncons(form).map(|(first, _)| first).filter(|first| first.is_symbol());
    first.map_or("", |first| heap.name(first))
}

/// What a list is, to the one that holds it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ListKind {
    Code,
    Clause,
    Data,
}

/// Replaces each atom in `form` by what `visit` makes of it. The lists stay the same objects, so
/// they keep their places in the file.
pub(super) fn walk(
    heap: &mut Heap,
    form: Value,
    mut visit: impl FnMut(&mut Heap, Value, Role) -> Value,
) {
    // `#1=` can make a form circular.
    let (mut seen, mut waiting) = (HashSet::default(), vec![(form, ListKind::Code)]);
    while let Some((list, kind)) = waiting.pop() {
        let is_quote = heap.uncons(list).is_some_and(|(first, _)| first == sym::QUOTE);
        let is_case = CASES.contains(&operator(heap, list));
        let (mut rest, mut position) = (list, 0);
        while let Some((item, next)) = heap.uncons(rest).filter(|_| seen.insert(rest)) {
            let inner = match (kind, position) {
                (ListKind::Data, _) | (ListKind::Clause, 0) => ListKind::Data,
                (ListKind::Code, 1..) if is_quote => ListKind::Data,
                (ListKind::Code, 2..) if is_case => ListKind::Clause,
                _ => ListKind::Code,
            };
            let role = match inner {
                ListKind::Data => Role::Data,
                _ if position == 0 => Role::Operator,
                _ => Role::Operand,
            };
            if item.is_cons() {
                waiting.push((item, inner));
            } else {
                let new = visit(heap, item, role);
                _ = heap.set_car(rest, new);
            }
            if !next.is_cons() && next != NIL {
                let new = visit(heap, next, if role == Role::Data { role } else { Role::Operand });
                _ = heap.set_cdr(rest, new);
            }
            (rest, position) = (next, position + 1);
        }
    }
}

/// The atoms in `form`, each with its role.
pub(super) fn atoms(heap: &mut Heap, form: Value) -> Vec<(Value, Role)> {
    let mut atoms = Vec::new();
    walk(heap, form, |_, atom, role| {
        atoms.push((atom, role));
        atom
    });
    atoms
}
