//! A cheap route for `eval`, which rule engines and genetic programs call for each small expression.
//!
//! A form that is made only of calls, variables, constants and the simplest control forms is run
//! without being compiled. Anything else, and anything that is malformed or undefined, is left to
//! the compiler before any of it has run.

use smallvec::SmallVec;

use crate::value::{Error, Heap, NIL, Result, UNBOUND, Value, VariableKind, nested, sym};
use crate::vm::Vm;

/// These limits also end the walk over a circular form.
const MOST_STEPS: usize = 20_000;
const DEEPEST: usize = 100;

#[derive(Clone, Copy)]
enum Action {
    Constant(Value),
    Global(Value),
    /// These two have the number of a lexical variable.
    Local(usize),
    Bind(usize),
    /// The function's name, and the form of the call.
    Call(Value, Value),
    If,
    And,
    Or,
    Progn,
}

/// A form as it was when `eval` was called. The parts of each step follow it, up to its end.
#[derive(Default)]
struct Plan {
    steps: SmallVec<[(Action, usize); 16]>,
    /// The name and number of each variable that is in scope.
    scope: SmallVec<[(Value, usize); 4]>,
    locals: SmallVec<[Value; 4]>,
    depth: usize,
}

type Forms = SmallVec<[Value; 4]>;

fn forms_of(heap: &Heap, mut list: Value) -> Option<Forms> {
    let mut forms = Forms::new();
    while let Some((form, rest)) = heap.uncons(list).filter(|_| forms.len() < DEEPEST) {
        forms.push(form);
        list = rest;
    }
    list.is_nil().then_some(forms)
}

impl Plan {
    fn leaf(&mut self, action: Action) -> Option<()> {
        self.steps.push((action, self.steps.len() + 1));
        (self.steps.len() < MOST_STEPS).then_some(())
    }

    fn node(&mut self, action: Action, parts: impl FnOnce(&mut Plan) -> Option<()>) -> Option<()> {
        let index = self.steps.len();
        self.depth += 1;
        self.leaf(action).filter(|()| self.depth < DEEPEST)?;
        parts(self)?;
        self.depth -= 1;
        self.steps[index].1 = self.steps.len();
        Some(())
    }

    fn all(&mut self, heap: &Heap, action: Action, forms: &[Value]) -> Option<()> {
        self.node(action, |plan| forms.iter().try_for_each(|&form| plan.add(heap, form)))
    }

    fn add(&mut self, heap: &Heap, form: Value) -> Option<()> {
        let Some((operator, operands)) = heap.uncons(form) else {
            return if form.is_symbol() {
                self.variable(heap, form)
            } else {
                self.leaf(Action::Constant(form))
            };
        };
        if !operator.is_symbol() || heap.symbol(operator).is_redefined {
            return None;
        }
        match (operator, &forms_of(heap, operands)?[..]) {
            (sym::QUOTE, &[constant]) => self.leaf(Action::Constant(constant)),
            (sym::IF, &[test, then]) => self.all(heap, Action::If, &[test, then, NIL]),
            (sym::IF, forms @ [_, _, _]) => self.all(heap, Action::If, forms),
            (sym::AND, forms @ [_, ..]) => self.all(heap, Action::And, forms),
            (sym::OR, forms) => self.all(heap, Action::Or, forms),
            (sym::PROGN, forms) => self.all(heap, Action::Progn, forms),
            (sym::WHEN | sym::UNLESS, [test, body @ ..]) => self.node(Action::If, |plan| {
                let (then, otherwise) =
                    if operator == sym::WHEN { (body, &[][..]) } else { (&[][..], body) };
                plan.add(heap, *test)?;
                plan.all(heap, Action::Progn, then)?;
                plan.all(heap, Action::Progn, otherwise)
            }),
            (sym::COND, clauses) => self.clauses(heap, clauses),
            (sym::LET | sym::LET_STAR, [bindings, body @ ..]) => self
                .node(Action::Progn, |plan| plan.bind(heap, *bindings, body, operator == sym::LET)),
            (_, forms) => {
                // A program's compiler macro may do what its function does not.
                let cells = heap.symbol(operator);
                let is_plain =
                    cells.is_standard || heap.info(operator, sym::COMPILER_MACRO_FUNCTION).is_nil();
                (is_plain && cells.function() != UNBOUND).then_some(())?;
                self.all(heap, Action::Call(operator, form), forms)
            }
        }
    }

    fn variable(&mut self, heap: &Heap, name: Value) -> Option<()> {
        if let Some(&(_, number)) = self.scope.iter().rfind(|&&(known, _)| known == name) {
            return self.leaf(Action::Local(number));
        }
        let is_bound = heap.symbol(name).value != UNBOUND;
        (is_bound && heap.info(name, sym::SYMBOL_MACRO).is_nil()).then_some(())?;
        self.leaf(Action::Global(name))
    }

    fn clauses(&mut self, heap: &Heap, clauses: &[Value]) -> Option<()> {
        let Some((&clause, later)) = clauses.split_first() else {
            return self.leaf(Action::Constant(NIL));
        };
        let [test, body @ ..] = &forms_of(heap, clause).filter(|forms| forms.len() > 1)?[..] else {
            return None;
        };
        self.node(Action::If, |plan| {
            plan.add(heap, *test)?;
            plan.all(heap, Action::Progn, body)?;
            plan.clauses(heap, later)
        })
    }

    fn bind(
        &mut self,
        heap: &Heap,
        bindings: Value,
        body: &[Value],
        is_parallel: bool,
    ) -> Option<()> {
        let (outer, mut new) = (self.scope.len(), SmallVec::<[(Value, usize); 4]>::new());
        for binding in forms_of(heap, bindings)? {
            let &[name, form] = &forms_of(heap, binding)?[..] else { return None };
            let is_lexical = name.is_symbol() && heap.symbol(name).kind == VariableKind::Undeclared;
            (is_lexical && new.iter().all(|&(other, _)| other != name)).then_some(())?;
            let variable = (name, self.locals.len());
            self.locals.push(NIL);
            self.all(heap, Action::Bind(variable.1), &[form])?;
            if is_parallel { new.push(variable) } else { self.scope.push(variable) }
        }
        self.scope.extend(new);
        self.all(heap, Action::Progn, body)?;
        self.scope.truncate(outer);
        Some(())
    }

    /// Runs the step at `index`. Only the last to run leaves all its values.
    fn run(&mut self, vm: &mut Vm, index: usize, is_last: bool) -> Result {
        let ((action, end), mut part) = (self.steps[index], index + 1);
        match action {
            Action::Constant(value) => Ok(value),
            Action::Global(name) => vm.symbol_value(name),
            Action::Local(number) => Ok(self.locals[number]),
            Action::Bind(number) => {
                self.locals[number] = self.run(vm, part, false)?;
                Ok(vm.heap.root(self.locals[number]))
            }
            Action::If => {
                let then = self.steps[part].1;
                let chosen =
                    if self.run(vm, part, false)?.is_true() { then } else { self.steps[then].1 };
                self.run(vm, chosen, is_last)
            }
            Action::Call(name, form) => {
                let mut arguments = Forms::new();
                while part < end {
                    arguments.push(self.run(vm, part, false).map(|it| vm.heap.root(it))?);
                    part = self.steps[part].1;
                }
                let function = vm.heap.symbol(name).function().bound().unwrap_or(name);
                let call = if is_last { Vm::call_for_values } else { Vm::call };
                call(vm, function, &arguments)
                    .map_err(|error| raise_in(vm, error, form, function, &arguments))
            }
            Action::And | Action::Or | Action::Progn => {
                let mut value = NIL;
                while part < end {
                    value = self.run(vm, part, is_last && self.steps[part].1 == end)?;
                    part = match action {
                        Action::And if value.is_nil() => end,
                        Action::Or if value.is_true() => end,
                        _ => self.steps[part].1,
                    };
                }
                Ok(value)
            }
        }
    }
}

/// Signals a fault of the call `form`, which has been made without being compiled.
#[cold]
fn raise_in(vm: &mut Vm, error: Error, form: Value, function: Value, arguments: &[Value]) -> Error {
    let span = vm.heap.origin(form).filter(|&span| !vm.heap.is_library_span(span));
    let forms: Vec<_> = vm.heap.elements(form).skip(1).collect();
    let name = vm.builtin(function).map(|_| vm.heap.builtin_name(function));
    vm.raise(error.given_by(name.into(), &forms, arguments).at(span))
}

/// Evaluates a form, and leaves all its values.
pub(super) fn eval(vm: &mut Vm, form: Value) -> Result {
    let mut plan = Plan::default();
    if plan.add(&vm.heap, form).is_none() {
        return vm.eval(form);
    }
    for &(action, _) in &plan.steps {
        match action {
            Action::Constant(value) | Action::Global(value) => _ = vm.heap.root(value),
            Action::Call(name, form) => vm.heap.root_all(&[name, form]),
            _ => {}
        }
    }
    nested(vm, |vm| plan.run(vm, 0, true))
}
