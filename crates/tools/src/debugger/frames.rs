//! The user's frames and their variables, and evaluating a form among them.

use crate::backtrace::call_text;
use runtime::syntax::brief;
use runtime::value::bytecode::Location;
use runtime::value::{Error, Heap, Local, NIL, Named, Result, Span, Value, VariableKind, sym};
use runtime::vm::{Frame, Vm};

/// A runaway recursion has millions of frames, of which only the innermost are kept.
const MOST_FRAMES: usize = 500;

/// Where a variable's value is.
#[derive(Clone, Copy)]
enum Home {
    Stack(usize),
    /// In the car of this cons.
    Cell(Value),
    /// It has been copied into the code or into a closure.
    Fixed(Value),
}

#[derive(Clone, Copy)]
struct Variable {
    name: Value,
    is_function: bool,
    home: Home,
}

#[derive(Clone)]
pub struct Activation {
    /// The call, as a form.
    pub text: String,
    pub span: Option<Span>,
    pub(crate) base: usize,
    variables: Vec<Variable>,
}

/// The innermost comes first.
pub(super) struct Frames {
    pub all: Vec<Activation>,
    pub has_more: bool,
}

impl Home {
    fn of(vm: &Vm, frame: &Frame, location: Location) -> Option<Home> {
        let register = |register| frame.base + usize::from(register);
        let captured = |index| vm.heap.captured(vm.stack_word(frame.base)?, index);
        // A collection may have dropped a cell that the program no longer needs.
        let cell = |cell: Value| if cell.is_cons() { Home::Cell(cell) } else { Home::Fixed(cell) };
        Some(match location {
            Location::Register(at) => Home::Stack(register(at)),
            Location::Cell(at) => cell(vm.stack_word(register(at))?),
            Location::Captured(index) => Home::Fixed(captured(index)?),
            Location::CapturedCell(index) => cell(captured(index)?),
            Location::Constant(value) => Home::Fixed(value),
        })
    }

    fn value(self, vm: &Vm) -> Value {
        match self {
            Home::Stack(place) => vm.stack_word(place).and_then(|value| value.bound()).into(),
            Home::Cell(cell) => vm.heap.car(cell).unwrap_or(NIL),
            Home::Fixed(value) => value,
        }
    }
}

impl Frames {
    pub fn of(vm: &Vm) -> Frames {
        let mut frames = vm.users_frames();
        let all = frames.by_ref().take(MOST_FRAMES).map(|frame| Activation::of(vm, &frame));
        Frames { all: all.collect(), has_more: frames.next().is_some() }
    }

    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn root(&self, vm: &mut Vm) {
        for &Variable { name, home, .. } in self.all.iter().flat_map(|frame| &frame.variables) {
            let held = if let Home::Cell(cell) = home { cell } else { home.value(vm) };
            vm.heap.root_all(&[name, held]);
        }
    }

    /// A copy that outlasts the frames, until the next is made or [`release`] is called.
    pub fn preserved(&self, vm: &mut Vm) -> Frames {
        let (mut all, mut cells) = (self.all.clone(), NIL);
        for variable in all.iter_mut().flat_map(|frame| &mut frame.variables) {
            let value = variable.home.value(vm);
            let cell = vm.heap.cons(value, variable.name);
            (variable.home, cells) = (Home::Cell(cell), vm.heap.cons(cell, cells));
        }
        vm.heap.set_info(sym::BREAK, sym::BREAK, cells);
        Frames { all, has_more: self.has_more }
    }
}

pub(super) fn release(heap: &mut Heap) {
    heap.set_info(sym::BREAK, sym::BREAK, NIL);
}

impl Activation {
    fn of(vm: &Vm, frame: &Frame) -> Activation {
        let mut locals: Vec<_> =
            frame.code.locals.iter().filter(|local| local.pcs.contains(&frame.pc)).collect();
        locals.sort_by_key(|local| local.variable);
        let mut variables = Vec::<Variable>::new();
        for &Local { name, is_function, location, .. } in locals {
            variables.retain(|outer| (outer.name, outer.is_function) != (name, is_function));
            let home = Home::of(vm, frame, location);
            variables.extend(home.map(|home| Variable { name, is_function, home }));
        }
        let text = if frame.code.name.is_nil() { "top level".into() } else { call_text(vm, frame) };
        Activation { text, span: frame.span().or(frame.code.span), base: frame.base, variables }
    }

    /// The name and value of each variable, cut short, the outermost first.
    pub fn locals(&self, vm: &Vm) -> Vec<(String, String)> {
        let variables = self.variables.iter().filter(|variable| !variable.is_function);
        variables.map(|it| (brief(&vm.heap, it.name), brief(&vm.heap, it.home.value(vm)))).collect()
    }

    /// The values of `form`, which are rooted.
    pub fn evaluate(&self, vm: &mut Vm, form: Value) -> Result<Vec<Value>> {
        let (mut variables, mut functions, mut copies) = (NIL, NIL, Vec::new());
        for &variable in &self.variables {
            let (value, heap) = (variable.home.value(vm), &mut vm.heap);
            if variable.is_function {
                let pair = heap.cons(variable.name, value);
                functions = heap.cons(pair, functions);
            } else if heap.symbol(variable.name).kind == VariableKind::Undeclared {
                let cell = if let Home::Cell(cell) = variable.home {
                    cell
                } else {
                    let copy = heap.cons(value, value);
                    copies.push((variable, heap.root(copy)));
                    copy
                };
                let pair = heap.cons(variable.name, cell);
                variables = heap.cons(pair, variables);
            }
        }
        let outcome = vm.call_named(Named::EvaluateInFrame, &[form, variables, functions]);
        // The form may have set a variable and then left by a restart.
        let mut refused = None;
        for (Variable { name, home, .. }, copy) in copies {
            match (vm.heap.uncons(copy).filter(|(new, old)| new != old), home) {
                (None, _) => {}
                (Some((new, _)), Home::Stack(place)) => {
                    vm.heap.root(new);
                    vm.set_variable_at(place, new);
                }
                _ => refused = Some(name),
            }
        }
        let values = vm.heap.root(outcome?);
        let refusal = refused.map(|name| {
            Error::simple("~S was compiled as a constant here, so it has not been set.", &[name])
                .with_help("start rlisp with --debug to set any variable")
        });
        refusal.map_or_else(|| vm.heap.to_vec(values), Err)
    }
}
