//! Carries out the steps of a compiled file.

use std::ops::Range;

use super::format::{CompiledFile, FormatError, Id, Origin, Step};
use super::phases::{Phase, process};
use crate::packages;
use runtime::compile::{self, Context, Expansions};
use runtime::value::{Error, NIL, Result, Span, Value};
use runtime::vm::Vm;

/// The objects that the steps have made so far. They are rooted, for the caller to release.
struct Loader<'a> {
    file: &'a CompiledFile,
    /// The number of the file's text among the heap's sources.
    source: u32,
    phase: Phase,
    objects: Vec<Value>,
}

pub(super) fn run_steps(vm: &mut Vm, file: &CompiledFile, source: u32, phase: Phase) -> Result<()> {
    let mut loader = Loader { file, source, phase, objects: Vec::new() };
    for step in &file.steps {
        if let Some(object) = loader.step(vm, step)? {
            loader.objects.push(vm.heap.root(object));
        }
    }
    Ok(())
}

impl Loader<'_> {
    /// Returns the object that `step` makes, if it makes just one.
    fn step(&mut self, vm: &mut Vm, step: &Step) -> Result<Option<Value>> {
        match step {
            Step::Symbol(package, name) => return self.symbol(vm, package, name).map(Some),
            Step::Uninterned(name) => return Ok(Some(vm.heap.new_symbol(name))),
            Step::Fixnum(integer) => return Ok(Some(vm.heap.small_integer((*integer).into()))),
            Step::Single(bits) => return Ok(Some(f32::from_bits(*bits).into())),
            Step::Double(bits) => return Ok(Some(vm.heap.double(f64::from_bits(*bits)))),
            Step::String(text) => return Ok(Some(vm.heap.new_string(text))),
            Step::Make(form) => return self.evaluate(vm, *form).map(Some),
            Step::Initialize(form) => _ = self.evaluate(vm, *form)?,
            Step::Conses(count) => self.conses(vm, *count)?,
            Step::Fill { first, items, tail } => self.fill(vm, *first, items, *tail)?,
            Step::Origin(list, origin) => {
                let span = match origin {
                    Origin::Text(start, end) => self.span(*start..*end)?,
                    Origin::Backquote => Span::BACKQUOTE,
                    Origin::Library => Span::LIBRARY_TEMPLATE,
                };
                vm.heap.set_origin(self.object(*list)?, span);
            }
            Step::Run { form, place, expansions } => {
                let span = place.clone().map(|place| self.span(place)).transpose()?;
                self.run(vm, *form, span, expansions)?;
            }
        }
        Ok(None)
    }

    fn damaged(&self) -> Error {
        let message = format!("Cannot load {}: {}.", self.file.source, FormatError::Damaged);
        Error::plain("SIMPLE-ERROR", message).with_help("compile its source again")
    }

    fn object(&self, id: Id) -> Result {
        self.objects.get(id).copied().ok_or_else(|| self.damaged())
    }

    fn span(&self, range: Range<usize>) -> Result<Span> {
        self.file.text.get(range.clone()).ok_or_else(|| self.damaged())?;
        Ok(Span::new(self.source, range))
    }

    fn symbol(&self, vm: &mut Vm, package: &str, name: &str) -> Result {
        let package = packages::named(vm, package)?;
        Ok(vm.heap.intern(package, name))
    }

    fn conses(&mut self, vm: &mut Vm, count: usize) -> Result<()> {
        if count > vm.heap.limit() / size_of::<[Value; 2]>() {
            return Err(self.damaged());
        }
        let first = self.objects.len();
        let mut list = NIL;
        for _ in 0..count {
            list = vm.heap.cons(NIL, list);
            self.objects.push(vm.heap.root(list));
        }
        self.objects[first..].reverse();
        Ok(())
    }

    fn fill(&self, vm: &mut Vm, first: Id, items: &[Id], tail: Id) -> Result<()> {
        let mut cons = self.object(first)?;
        for (offset, &item) in items.iter().enumerate() {
            cons = self.object(first + offset)?;
            vm.heap.set_car(cons, self.object(item)?)?;
        }
        vm.heap.set_cdr(cons, self.object(tail)?)
    }

    fn evaluate(&self, vm: &mut Vm, form: Id) -> Result {
        let context = Context::global(&vm.heap, None);
        let first = compile::eval_without_frames(vm, self.object(form)?, context)?;
        vm.take_values(first);
        Ok(first)
    }

    fn run(&self, vm: &mut Vm, form: Id, span: Option<Span>, recorded: &[(Id, Id)]) -> Result<()> {
        let mut entries = Vec::new();
        for &(call, expansion) in recorded {
            entries.push(vm.heap.list(&[self.object(call)?, self.object(expansion)?]));
        }
        let entries = vm.heap.list(&entries);
        let head = vm.heap.cons(NIL, entries);
        let expansions = Expansions::Replayed(vm.heap.root(head));
        let context = Context { expansions, ..Context::global(&vm.heap, span) };
        process(vm, self.object(form)?, context, self.phase)
    }
}
