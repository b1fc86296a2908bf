//! Turns top-level forms into the steps that make them again.

use foldhash::HashMap;

use super::format::{Id, Origin, Step};
use runtime::compile::Scope;
use runtime::value::{Error, NIL, Named, Package, Result, Span, Value, nested};
use runtime::vm::Vm;

/// What has been dumped for one file. It roots each object, for the caller to release.
pub(super) struct Dumper {
    /// The number of the file's text among the heap's sources.
    source: u32,
    ids: HashMap<Value, Id>,
    /// The objects whose creation forms are being dumped.
    being_made: Vec<Value>,
    /// The scope of the macro call whose expansion is being dumped.
    expanded_in: Option<Scope>,
    steps: Vec<Step>,
    pub lacks_expansions: bool,
}

impl Dumper {
    pub fn new(source: u32) -> Dumper {
        Dumper {
            source,
            ids: HashMap::default(),
            being_made: Vec::new(),
            expanded_in: None,
            steps: Vec::new(),
            lacks_expansions: false,
        }
    }

    /// The steps that run `form`. An expansion that cannot be stored is made again at load time.
    pub fn top_level_form(
        &mut self,
        vm: &mut Vm,
        form: Value,
        span: Option<Span>,
        recorded: &[Value],
    ) -> Result<Vec<Step>> {
        let form = self.object(vm, form)?;
        let mut expansions = Vec::new();
        for &entry in recorded {
            let [call, expansion, scope] = vm.heap.to_vec(entry)?[..] else { continue };
            self.expanded_in = Some(Scope(scope));
            let (id_count, step_count) = (self.ids.len(), self.steps.len());
            match self.object(vm, call).and_then(|call| Ok((call, self.object(vm, expansion)?))) {
                Ok(entry) => expansions.push(entry),
                Err(error) if error.as_fault().is_some() => {
                    self.ids.retain(|_, id| *id < id_count);
                    self.steps.truncate(step_count);
                    self.being_made.clear();
                    self.lacks_expansions = true;
                }
                Err(error) => return Err(error),
            }
        }
        self.expanded_in = None;
        self.steps.push(Step::Run { form, place: span.map(Span::range), expansions });
        Ok(std::mem::take(&mut self.steps))
    }

    fn number(&mut self, vm: &mut Vm, value: Value) -> Id {
        let id = self.ids.len();
        self.ids.insert(vm.heap.root(value), id);
        id
    }

    fn object(&mut self, vm: &mut Vm, value: Value) -> Result<Id> {
        if let Some(&id) = self.ids.get(&value) {
            return Ok(id);
        }
        let step = if value.is_cons() {
            return nested(vm, |vm| self.list(vm, value));
        } else if value.is_symbol() {
            self.symbol(vm, value)?
        } else if let Some(integer) = value.as_fixnum() {
            Step::Fixnum(integer)
        } else if let Some(float) = value.as_single() {
            Step::Single(float.to_bits())
        } else if let Some(float) = vm.heap.as_double(value) {
            Step::Double(float.to_bits())
        } else if let Some(text) = vm.heap.text(value) {
            Step::String(text)
        } else {
            return nested(vm, |vm| self.by_load_form(vm, value));
        };
        self.steps.push(step);
        Ok(self.number(vm, value))
    }

    fn symbol(&self, vm: &Vm, symbol: Value) -> Result<Step> {
        let (name, package) = (vm.heap.name(symbol).to_string(), vm.heap.symbol(symbol).package);
        // An expansion may not use our private names. Nor may it use a gensym that one of our macros
        // has bound around it, since that macro will make another when the file loads.
        let is_ours = |scope: Scope| {
            package == Package::SYSTEM || (package == NIL && scope.mentions(&vm.heap, symbol))
        };
        if self.expanded_in.is_some_and(is_ours) {
            return Err(cannot_store(symbol));
        }
        Ok(match package.non_nil().and_then(|it| vm.heap.package(it).names.first()) {
            Some(package) => Step::Symbol(package.to_string(), name),
            None => Step::Uninterned(name),
        })
    }

    /// Dumps the conses from `list` on that are new, and what they hold.
    fn list(&mut self, vm: &mut Vm, list: Value) -> Result<Id> {
        let (first, mut rest) = (self.ids.len(), list);
        let (mut cars, mut origins) = (Vec::new(), Vec::new());
        while let Some((car, cdr)) = vm.heap.uncons(rest).filter(|_| !self.ids.contains_key(&rest))
        {
            let id = self.number(vm, rest);
            origins.extend(self.origin(vm, rest).map(|origin| Step::Origin(id, origin)));
            cars.push(vm.heap.root(car));
            rest = cdr;
        }
        vm.heap.root(rest);
        self.steps.push(Step::Conses(cars.len()));
        self.steps.append(&mut origins);
        let items = cars.into_iter().map(|car| self.object(vm, car)).collect::<Result<_>>()?;
        let tail = self.object(vm, rest)?;
        self.steps.push(Step::Fill { first, items, tail });
        Ok(first)
    }

    fn origin(&self, vm: &Vm, list: Value) -> Option<Origin> {
        match vm.heap.origin(list)? {
            Span::BACKQUOTE => Some(Origin::Backquote),
            span if span.source == self.source => {
                Some(Origin::Text(span.range().start, span.range().end))
            }
            span => vm.heap.is_library_span(span).then_some(Origin::Library),
        }
    }

    fn by_load_form(&mut self, vm: &mut Vm, value: Value) -> Result<Id> {
        if self.being_made.contains(&value) {
            return Err(Error::simple(
                "The form that makes ~S needs that object itself.",
                &[value],
            ));
        }
        let forms = vm.call_named(Named::LoadForms, &[value])?;
        let Some((creation, initialization)) = vm.heap.uncons(forms) else {
            return Err(cannot_store(value));
        };
        vm.heap.root(forms);
        self.being_made.push(value);
        let creation = self.object(vm, creation)?;
        self.being_made.pop();
        self.steps.push(Step::Make(creation));
        let id = self.number(vm, value);
        if initialization != NIL {
            let initialization = self.object(vm, initialization)?;
            self.steps.push(Step::Initialize(initialization));
        }
        Ok(id)
    }
}

fn cannot_store(value: Value) -> Error {
    Error::simple("~S cannot be stored in a compiled file.", &[value])
        .with_help("make it with `load-time-value`, or give its class a `make-load-form` method")
}
