//! Finding the shortcut for a function: a builtin by its name, and a closure by its instructions.
//!
//! So `:key #'node-state` and `(lambda (a b) (< (node-f a) (node-f b)))` are as quick as `#'car`
//! and `#'<`. An instruction that is not listed here only means that the function gets called.

use std::cell::Cell;

use super::shortcut::{Comparison, Path, Relation, Term};
use runtime::value::bytecode::{FRAME_HEADER, Op, Payload, Register};
use runtime::value::{Equality, Tag, Value, sym};
use runtime::vm::Vm;

/// A function with more instructions or registers than this is not looked into.
const SMALL: usize = 16;
/// How many levels of calls to other small functions are followed.
const CALL_DEPTH: u8 = 2;

#[derive(Clone, Copy)]
enum Meaning {
    Term(Term),
    Comparison(Comparison),
}

/// The part of its argument that a function returns.
#[inline]
pub(super) fn as_path(vm: &Vm, function: Value) -> Option<Path> {
    match meaning(vm, function, &Term::ARGUMENTS[1..], CALL_DEPTH)? {
        Meaning::Term(Term::Last(path)) => Some(path),
        _ => None,
    }
}

/// The comparison that a function of one or two arguments makes.
#[inline]
pub(super) fn as_comparison(vm: &Vm, function: Value, arity: usize) -> Option<Comparison> {
    match meaning(vm, function, &Term::ARGUMENTS[2 - arity..], CALL_DEPTH)? {
        Meaning::Comparison(comparison) => Some(comparison),
        Meaning::Term(_) => None,
    }
}

#[inline]
fn meaning(vm: &Vm, function: Value, arguments: &[Term], depth: u8) -> Option<Meaning> {
    match (vm.builtin_symbol(function), arguments) {
        (Some(name), &[argument]) => argument.then(builtin_path(name)?).map(Meaning::Term),
        (Some(sym::EQUALP), _) if vm.heap.has_own_hash_tests() => None,
        (Some(name), &[a, b]) => builtin_comparison(name, a, b).map(Meaning::Comparison),
        _ => closure_meaning(vm, function, arguments, depth),
    }
}

#[inline]
fn builtin_path(name: Value) -> Option<Path> {
    Some(match name {
        sym::IDENTITY => Path::WHOLE,
        sym::CDR | sym::REST => Path::along_list(1, false),
        sym::CAR | sym::FIRST => Path::along_list(0, true),
        sym::CADR | sym::SECOND => Path::along_list(1, true),
        sym::CADDR | sym::THIRD => Path::along_list(2, true),
        sym::CADDDR | sym::FOURTH => Path::along_list(3, true),
        _ => return None,
    })
}

#[inline]
fn builtin_comparison(name: Value, a: Term, b: Term) -> Option<Comparison> {
    let relation = match name {
        sym::EQ => Relation::Same(Equality::Eq),
        sym::EQL => Relation::Same(Equality::Eql),
        sym::EQUAL => Relation::Same(Equality::Equal),
        sym::EQUALP => Relation::Same(Equality::Equalp),
        sym::NUMBER_EQUAL => Relation::NumberEqual,
        sym::LESS | sym::GREATER => Relation::Less,
        sym::LESS_OR_EQUAL | sym::GREATER_OR_EQUAL => Relation::LessOrEqual,
        sym::CHAR_EQUAL => Relation::CharEqual,
        sym::STRING_EQUAL => Relation::StringEqual,
        _ => return None,
    };
    let swaps = matches!(name, sym::GREATER | sym::GREATER_OR_EQUAL);
    Some(Comparison::new(relation, if swaps { [b, a] } else { [a, b] }))
}

/// What the registers of a frame hold, in terms of the arguments.
struct Registers([Option<Term>; SMALL]);

impl Registers {
    fn get(&self, register: Register) -> Option<Term> {
        *self.0.get(usize::from(register))?
    }

    /// The meaning of a call to a global function.
    fn call(
        &self,
        vm: &Vm,
        (window, count, symbol): (Register, u8, Payload),
        depth: u8,
    ) -> Option<Meaning> {
        let function = vm.heap.symbol(Value::tagged(Tag::Symbol, symbol)).function();
        let argument = |index| self.get(window + FRAME_HEADER as Register + index);
        match count {
            1 => meaning(vm, function, &[argument(0)?], depth.checked_sub(1)?),
            2 => meaning(vm, function, &[argument(0)?, argument(1)?], depth.checked_sub(1)?),
            _ => None,
        }
    }

    /// The comparison made by a test whose two branches, in `later`, return T and NIL.
    fn comparison(&self, test: Op, later: &[Cell<Op>]) -> Option<Comparison> {
        let integer = |n: i16| Some(Term::Known(Value::fixnum(n.into())));
        let (name, a, b, when, to) = match test {
            Op::Eq { a, b, when, to } => (sym::EQ, a, self.get(b), when, to),
            Op::Eql { a, b, when, to } => (sym::EQL, a, self.get(b), when, to),
            Op::Equal { a, b, when, to } => (sym::EQUAL, a, self.get(b), when, to),
            Op::CharEqual { a, b, when, to } => (sym::CHAR_EQUAL, a, self.get(b), when, to),
            Op::NumberEqual { a, b, when, to } => (sym::NUMBER_EQUAL, a, self.get(b), when, to),
            Op::Less { a, b, when, to } => (sym::LESS, a, self.get(b), when, to),
            Op::LessOrEqual { a, b, when, to } => (sym::LESS_OR_EQUAL, a, self.get(b), when, to),
            Op::EqInteger { a, b, when, to } => (sym::EQ, a, integer(b), when, to),
            Op::NumberEqualInteger { a, b, when, to } => {
                (sym::NUMBER_EQUAL, a, integer(b), when, to)
            }
            Op::LessInteger { a, b, when, to } => (sym::LESS, a, integer(b), when, to),
            Op::GreaterInteger { a, b, when, to } => (sym::GREATER, a, integer(b), when, to),
            _ => return None,
        };
        let comparison = builtin_comparison(name, self.get(a)?, b?)?;
        let if_taken = returned_truth(later.get(usize::try_from(to).ok()?..)?)?;
        (returned_truth(later)? != if_taken)
            .then_some(Comparison { is_negated: if_taken != when, ..comparison })
    }
}

/// Whether the constant is true, if all that the instructions do is return one.
fn returned_truth(ops: &[Cell<Op>]) -> Option<bool> {
    match (ops.first()?.get(), ops.get(1)?.get()) {
        (Op::Load { dst, tag, payload }, Op::Return { src }) if dst == src => {
            Some(Value::tagged(tag, payload).is_true())
        }
        _ => None,
    }
}

fn closure_meaning(vm: &Vm, function: Value, arguments: &[Term], depth: u8) -> Option<Meaning> {
    let closure = vm.heap.closure(function)?;
    if vm.heap.entry(function).fixed_count as usize != arguments.len()
        || closure.code.ops.len() > SMALL
    {
        return None;
    }
    let mut ops = &closure.code.ops[..];
    let mut registers = Registers([None; SMALL]);
    for (register, &argument) in registers.0[FRAME_HEADER..].iter_mut().zip(arguments) {
        *register = Some(argument);
    }
    loop {
        let part =
            |src, cdrs, takes_car| registers.get(src)?.then(Path::along_list(cdrs, takes_car));
        let (dst, term) = match ops.split_off_first()?.get() {
            Op::Heat { .. } => continue,
            Op::Move { dst, src } => (dst, registers.get(src)?),
            Op::Load { dst, tag, payload } => (dst, Term::Known(Value::tagged(tag, payload))),
            Op::LoadInteger { dst, value } => (dst, Term::Known(Value::fixnum(value.into()))),
            Op::GetCaptured { dst, index } => {
                (dst, Term::Known(*closure.captured.get(usize::from(index))?))
            }
            Op::Car { dst, src } => (dst, part(src, 0, true)?),
            Op::Cdr { dst, src } => (dst, part(src, 1, false)?),
            Op::Cadr { dst, src } => (dst, part(src, 1, true)?),
            Op::Cddr { dst, src } => (dst, part(src, 2, false)?),
            Op::Caddr { dst, src } => (dst, part(src, 2, true)?),
            Op::Nth { dst, a, b } => {
                let Term::Known(n) = registers.get(a)? else { return None };
                (dst, part(b, u8::try_from(n.as_index()?).ok().filter(|&n| n < 12)?, true)?)
            }
            Op::Slot { dst, object, index } => {
                let Op::Operand { payload } = ops.split_off_first()?.get() else { return None };
                (dst, registers.get(object)?.then(Path::slot(payload, index))?)
            }
            Op::CallGlobal { window, count, symbol } => {
                let Meaning::Term(term) = registers.call(vm, (window, count, symbol), depth)?
                else {
                    return None;
                };
                (window, term)
            }
            Op::TailCallGlobal { window, count, symbol } => {
                return registers.call(vm, (window, count, symbol), depth);
            }
            Op::Return { src } => return registers.get(src).map(Meaning::Term),
            test => return registers.comparison(test, ops).map(Meaning::Comparison),
        };
        *registers.0.get_mut(usize::from(dst))? = Some(term);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::standard_vm;
    use runtime::value::Source;
    use runtime::vm::Settings;

    /// Whether the function is known as a path, and as a comparison of `arity` arguments.
    fn recognised(function: &str, arity: usize) -> (bool, bool) {
        let mut vm = standard_vm(Settings::default());
        let text = format!(
            "(defstruct node state f) (defun cost (node) (third node))
             (setq rlisp.system::probe (funcall (lambda (goal) {function}) (list 1 2)))"
        );
        let source = Source { name: "probe".into(), text: text.into(), is_library: false };
        vm.load_source(source).unwrap();
        let probe = vm.heap.system_symbol("PROBE");
        let function = vm.heap.special(probe);
        (as_path(&vm, function).is_some(), as_comparison(&vm, function, arity).is_some())
    }

    /// A change to the compiler could otherwise lose the shortcuts unnoticed.
    #[test]
    fn the_usual_keys_and_tests_have_shortcuts() {
        for key in ["#'node-f", "#'cost", "(lambda (n) (nth 5 (node-state n)))"] {
            assert_eq!(recognised(key, 1), (true, false), "{key}");
        }
        for (test, arity) in [
            ("(lambda (a b) (> (node-f a) (node-f b)))", 2),
            ("(lambda (a b) (<= (cost a) (cost b)))", 2),
            ("(lambda (a b) (equalp a (node-state b)))", 2),
            ("(lambda (n) (not (equal goal (first n))))", 1),
            ("(lambda (n) (< n 0))", 1),
        ] {
            assert_eq!(recognised(test, arity), (false, true), "{test}");
        }
    }

    #[test]
    fn a_function_with_an_effect_has_none() {
        for function in ["(lambda (n) (print n) (car n))", "(lambda (n) (eq (pop goal) n))"] {
            assert_eq!(recognised(function, 1), (false, false), "{function}");
        }
    }
}
