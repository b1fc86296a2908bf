//! The user's frames and their variables, and evaluating a form among them.

use std::rc::Rc;

use indexmap::IndexSet;

use crate::backtrace::call_text;
use runtime::syntax::brief;
use runtime::value::bytecode::{Code, Location, Op};
use runtime::value::{
    Error, Heap, Local, NIL, Named, Package, Result, Span, Tag, Value, VariableKind, sym,
};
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
struct Binding {
    name: Value,
    is_function: bool,
    home: Home,
}

/// A call that has not returned, as the user sees it.
#[derive(Clone)]
pub struct Activation {
    /// The call, as a form.
    pub text: String,
    pub span: Option<Span>,
    pub(crate) base: usize,
    variables: Vec<Binding>,
    /// The global variables that its function names.
    globals: Rc<[Value]>,
    /// Its function's name, or NIL.
    name: Value,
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
        for &Binding { name, home, .. } in self.all.iter().flat_map(|frame| &frame.variables) {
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
        for frame in &all {
            cells = vm.heap.list_with_tail(&frame.globals, cells);
            cells = vm.heap.cons(frame.name, cells);
        }
        vm.heap.set_info(sym::BREAK, sym::BREAK, cells);
        Frames { all, has_more: self.has_more }
    }
}

pub(super) fn release(heap: &mut Heap) {
    heap.set_info(sym::BREAK, sym::BREAK, NIL);
}

fn globals_of(code: &Code) -> Rc<[Value]> {
    let names = code.ops.iter().filter_map(|op| match op.get() {
        Op::GetGlobal { symbol, .. } | Op::SetGlobal { symbol, .. } | Op::Bind { symbol, .. } => {
            Some(Value::tagged(Tag::Symbol, symbol))
        }
        _ => None,
    });
    names.collect::<IndexSet<_>>().into_iter().collect()
}

impl Activation {
    pub(super) fn of(vm: &Vm, frame: &Frame) -> Activation {
        let mut locals: Vec<_> =
            frame.code.locals.iter().filter(|local| local.pcs.contains(&frame.pc)).collect();
        locals.sort_by_key(|local| local.variable);
        let mut variables = Vec::<Binding>::new();
        for &Local { name, is_function, location, .. } in locals {
            variables.retain(|outer| (outer.name, outer.is_function) != (name, is_function));
            let home = Home::of(vm, frame, location);
            variables.extend(home.map(|home| Binding { name, is_function, home }));
        }
        let text = if frame.code.name.is_nil() { "top level".into() } else { call_text(vm, frame) };
        let (span, globals) = (frame.span().or(frame.code.span), globals_of(frame.code));
        Activation { text, span, base: frame.base, variables, globals, name: frame.code.name }
    }

    /// The name and value of each variable, cut short, the outermost first.
    pub fn locals(&self, vm: &Vm) -> Vec<(String, String)> {
        let texts = |(name, value)| (brief(&vm.heap, name), brief(&vm.heap, value));
        self.local_values(vm).into_iter().map(texts).collect()
    }

    /// The name and value of each variable. They last until the stop ends.
    pub fn local_values(&self, vm: &Vm) -> Vec<(Value, Value)> {
        let variables = self.variables.iter().filter(|variable| !variable.is_function);
        variables.map(|variable| (variable.name, variable.home.value(vm))).collect()
    }

    /// Their values are those of now, whatever the frames further in have bound them to.
    pub(super) fn global_values(&self, heap: &Heap) -> Vec<(Value, Value)> {
        let is_shown = |name: &&Value| heap.symbol(**name).package != Package::SYSTEM;
        self.globals.iter().filter(is_shown).map(|&name| (name, heap.symbol(name).value)).collect()
    }

    /// The package in which the names of its source mean what they do there. That is the current
    /// one, unless the function or a variable has a name that the current one cannot see.
    pub(super) fn package(&self, heap: &Heap) -> Value {
        let current = heap.current_package();
        let variables = self.variables.iter().map(|variable| variable.name);
        let names = variables.chain([self.name]).filter(|name| name.is_symbol());
        for name in names {
            let symbol = heap.symbol(name);
            let is_visible = heap.find_symbol(current, &symbol.name).is_some_and(|it| it.0 == name);
            if !is_visible && ![NIL, Package::SYSTEM].contains(&symbol.package) {
                return symbol.package;
            }
        }
        current
    }

    /// The values of `form`, which are rooted.
    pub(super) fn evaluate(&self, vm: &mut Vm, form: Value) -> Result<Vec<Value>> {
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
        for (Binding { name, home, .. }, copy) in copies {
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
