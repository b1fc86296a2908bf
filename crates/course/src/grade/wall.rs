//! Keeping an instructor's tests from the submission that they share an interpreter with.
//!
//! The tests are loaded after the submission, as library code, so they call the standard's own
//! functions and macros. Each name that they define is replaced, as a form is read, by a symbol that
//! is in no package. The submission cannot spell that symbol, so it can neither reach what the tests
//! define nor have its own definitions replaced by theirs.
//!
//! A quoted name may be data that the two exchange, so it stays the shared symbol. If the tests call
//! it, as in `(mapcar 'helper ...)`, a hook finds their own function.

use foldhash::{HashMap, HashSet};

use super::bridge::is_user_package;
use super::exam::Text;
use super::forms::{Form, Role, walk};
use super::inventory::{
    Inventory, Own, has_earmuffs, is_defined, is_generic, is_operator, users_symbols,
};
use super::subject::{Subject, Trouble};
use super::suite::{self, TestSpec};
use runtime::syntax::TextInput;
use runtime::value::{
    Error, Heap, Namespace, Package, Result, UNBOUND, Value, VariableKind, Visibility, sym,
};
use runtime::vm::Vm;

/// The forms whose quoted lists are code.
const MACRO_DEFINERS: [&str; 3] = ["DEFMACRO", "DEFINE-COMPILER-MACRO", "DEFINE-SETF-EXPANDER"];

#[derive(Default)]
struct Wall {
    /// The number of the tests' text, once they are being loaded.
    source: Option<u32>,
    /// The symbols that hold the tests' definitions.
    private: HashSet<Value>,
    /// The one for each shared symbol that the tests quote.
    quoted: HashMap<Value, Value>,
    /// The standard symbols that are no standard types, and that a program has named a class by.
    class_names: HashSet<Value>,
    /// A function that nothing defines has been asked for.
    has_missed_function: bool,
    /// The names in `*features*` before the submission was loaded.
    features: Vec<String>,
}

/// From now on, nothing that the tests rely on can be changed in `vm`.
pub(super) fn raise(vm: &mut Vm) {
    (vm.hooks.designated, vm.hooks.may_define) = (designated, may_define);
    let features = vm.heap.elements(vm.heap.special(sym::FEATURES));
    let features = features.filter_map(|feature| Some(vm.heap.keyword_name(feature)?.into()));
    vm.state::<Wall>().features = features.collect();
}

/// A submission must not decide which of the tests' forms `#+` leaves out.
fn restore_features(vm: &mut Vm) {
    let names = vm.state::<Wall>().features.clone();
    let features: Vec<_> = names.iter().map(|name| vm.heap.keyword(name)).collect();
    vm.heap.symbol_mut(sym::FEATURES).value = vm.heap.list(&features);
}

/// Whether a function that nothing defines has been asked for since this was last called.
pub(super) fn take_missed_function(vm: &mut Vm) -> bool {
    std::mem::take(&mut vm.state::<Wall>().has_missed_function)
}

/// Whether the running code is the tests', or the library's on their behalf. With no tests loaded
/// behind the wall, all code counts as theirs.
pub(super) fn are_tests_running(vm: &mut Vm) -> bool {
    let Some(tests) = vm.state::<Wall>().source else { return true };
    let mut spans = vm.frames().filter_map(|frame| frame.code.span);
    let innermost = spans.find(|&span| span.source == tests || !vm.heap.is_library_span(span));
    innermost.is_none_or(|span| span.source == tests)
}

/// The symbol whose function is meant, when `symbol` is called through its name.
fn designated(vm: &mut Vm, symbol: Value) -> Value {
    let cells = vm.heap.symbol(symbol);
    let (is_redefined, is_undefined) = (cells.is_redefined, cells.function() == UNBOUND);
    let is_missing = is_undefined
        && !vm.is_waiting(symbol, Namespace::Function)
        && vm.heap.info(symbol, sym::ORIGINAL_OF).is_nil();
    let wall = vm.state::<Wall>();
    match (wall.quoted.get(&symbol).copied(), wall.source.is_some()) {
        // The tests may have handed the name to the submission, for it to call.
        (Some(private), _) if is_undefined || are_tests_running(vm) => private,
        (None, true) if is_redefined && are_tests_running(vm) => vm.heap.original(symbol),
        _ => {
            vm.state::<Wall>().has_missed_function |= is_missing;
            symbol
        }
    }
}

/// Refuses a new meaning that would reach the tests. `kind` is the symbol that names what kind it is.
fn may_define(vm: &mut Vm, symbol: Value, kind: Value) -> Result<()> {
    if vm.is_autoloading() {
        return Ok(());
    }
    let home = vm.heap.symbol(symbol).package;
    let is_ours = [Package::COMMON_LISP, Package::RLISP, Package::SYSTEM].contains(&home);
    let is_refused = if vm.state::<Wall>().private.contains(&symbol) {
        !are_tests_running(vm)
    } else if !is_ours {
        vm.heap.info(symbol, sym::ORIGINAL_OF).is_true()
    } else if kind == sym::SPECIAL {
        vm.heap.symbol(symbol).kind == VariableKind::Constant || home == Package::SYSTEM
    } else if kind == sym::CLASS {
        vm.autoload(symbol, Namespace::Type)?;
        let is_new = vm.heap.info(symbol, sym::CLASS).is_nil();
        let names = &mut vm.state::<Wall>().class_names;
        names.extend(is_new.then_some(symbol));
        !names.contains(&symbol)
    } else {
        let is_place = kind.is_symbol() && vm.heap.name(kind) == "SETF-EXPANDER";
        is_place && vm.heap.symbol(symbol).is_standard
            || [sym::ORIGINAL, sym::ORIGINAL_OF].contains(&kind)
    };
    let control = "~S keeps its meaning while a program is being tested.";
    if is_refused { Err(Error::program(control, &[symbol])) } else { Ok(()) }
}

/// The tests' side of the wall, while their file is being loaded.
struct Names<'a> {
    inventory: &'a Inventory,
    /// Each name that the tests define, with the symbol that stands for it.
    own: HashMap<&'a str, Vec<(&'a Own, Value)>>,
    /// What the submission has defined in packages of its own.
    packaged: HashMap<String, Value>,
}

fn home_of(heap: &Heap, own: &Own) -> Option<Value> {
    heap.find_global_package(&own.package)
}

fn shared_symbol(heap: &Heap, own: &Own) -> Option<Value> {
    heap.find_symbol(home_of(heap, own)?, &own.name).map(|(symbol, _)| symbol)
}

impl<'a> Names<'a> {
    fn new(vm: &mut Vm, inventory: &'a Inventory) -> Names<'a> {
        let heap = &mut vm.heap;
        let mut names = Names { inventory, own: HashMap::default(), packaged: HashMap::default() };
        for symbol in users_symbols(heap).collect::<Vec<_>>() {
            let (name, home) = (heap.name(symbol).to_string(), heap.symbol(symbol).package);
            let is_packaged = is_user_package(home)
                && home != Package::USER
                && !heap.package(home).names.iter().any(|name| name.starts_with("RLISP/"));
            // A local variable of the tests' is not the submission's global of the same name.
            let cells = heap.symbol_mut(symbol);
            cells.is_users_variable |= cells.kind != VariableKind::Undeclared
                && is_user_package(home)
                && !has_earmuffs(&name);
            if is_packaged && is_defined(heap, symbol) {
                names.packaged.entry(name).or_insert(heap.root(symbol));
            }
        }
        for own in &inventory.own {
            let submitted = shared_symbol(heap, own).filter(|&symbol| is_defined(heap, symbol));
            let submitted = submitted.or(names.packaged.get(&own.name).copied());
            if own.may_extend && submitted.is_some_and(|symbol| is_generic(heap, symbol)) {
                continue;
            }
            // The submission may have made the tests' package itself, out of its own symbols.
            if let Some(home) =
                home_of(heap, own).filter(|&it| is_user_package(it) && it != Package::USER)
            {
                heap.add_symbol(home, &own.name);
            }
            let private = heap.new_symbol(&own.name);
            heap.root(private);
            // A variable or a type of the tests' may have the name of the submission's function.
            if let Some(submitted) =
                submitted.filter(|&it| !own.is_operator && is_operator(heap, it))
            {
                heap.set_function_cell(private, heap.symbol(submitted).function());
                heap.set_info(
                    private,
                    sym::MACRO_FUNCTION,
                    heap.info(submitted, sym::MACRO_FUNCTION),
                );
            }
            names.own.entry(&own.name).or_default().push((own, private));
        }
        let private = names.own.values().flatten().map(|&(_, private)| private);
        vm.state::<Wall>().private = private.collect();
        names
    }

    /// What `symbol` is to the tests, whatever the submission has done to their packages.
    fn shared(&self, heap: &Heap, symbol: Value) -> Value {
        let name = heap.name(symbol);
        if !is_user_package(heap.symbol(symbol).package) {
            symbol
        } else if self.inventory.standard.contains(name) {
            heap.find_symbol(Package::RLISP, name).map_or(symbol, |(standard, _)| standard)
        } else {
            self.packaged.get(name).copied().filter(|_| !is_defined(heap, symbol)).unwrap_or(symbol)
        }
    }

    /// Puts the tests' own symbols in `form`.
    fn separate(&self, vm: &mut Vm, form: Form) {
        let is_template = MACRO_DEFINERS.contains(&form.operator(&vm.heap));
        let mut quoted = Vec::new();
        walk(&mut vm.heap, form.value, |heap, atom, role| {
            if !atom.is_symbol() {
                return atom;
            }
            let mut namesakes = self.own.get(heap.name(atom)).into_iter().flatten();
            let is_it = |&&(own, private): &&(&Own, Value)| {
                atom == private || shared_symbol(heap, own) == Some(atom)
            };
            match namesakes.find(is_it) {
                Some(&(own, private)) if role == Role::Data && own.may_be_data && !is_template => {
                    let shared =
                        home_of(heap, own).map_or(atom, |home| heap.intern(home, &own.name));
                    quoted.extend(own.is_operator.then_some((shared, private)));
                    shared
                }
                Some(&(_, private)) => private,
                None => self.shared(heap, atom),
            }
        });
        vm.state::<Wall>().quoted.extend(quoted);
    }

    /// Runs `body` with the tests' own symbols in their packages: `all` of them, or those that are
    /// never data.
    fn exposing<V>(
        &self,
        subject: &mut Subject,
        all: bool,
        body: impl FnOnce(&mut Subject) -> V,
    ) -> V {
        let (heap, mut hidden) = (&mut subject.vm.heap, Vec::new());
        for &(own, private) in
            self.own.values().flatten().filter(|(own, _)| all || !own.may_be_data)
        {
            let Some(home) = home_of(heap, own).filter(|&it| is_user_package(it)) else { continue };
            let name = heap.symbol(private).name.clone();
            let present = &mut heap.package_mut(home).present;
            let visibility = present.get(&name).map_or(Visibility::Internal, |&(_, it)| it);
            let old = present.insert(name.clone(), (private, visibility));
            old.iter().for_each(|&(symbol, _)| _ = heap.root(symbol));
            hidden.push((home, name, old));
        }
        let outcome = body(subject);
        for (home, name, old) in hidden {
            let present = &mut subject.vm.heap.package_mut(home).present;
            present.remove(&name);
            present.extend(old.map(|entry| (name, entry)));
        }
        outcome
    }

    fn evaluate(&self, subject: &mut Subject, form: Form) -> std::result::Result<(), Box<Trouble>> {
        let heap = &mut subject.vm.heap;
        if let [_, name] = heap.elements(form.value).take(3).collect::<Vec<_>>()[..]
            && form.defines_variable(heap)
            && name.is_symbol()
            && is_user_package(heap.symbol(name).package)
        {
            heap.symbol_mut(name).is_users_variable = false;
        }
        // A definition may run the submission's macros or functions, which must not change how the
        // rest of the file is read.
        let is_definition = form.operator(heap).starts_with("DEF");
        let bindings = if is_definition { subject.reader_bindings() } else { Vec::new() };
        if self.inventory.generators.contains(&form.start()) {
            // The names that its macro makes up must be the tests' own too.
            return self.exposing(subject, true, |subject| form.evaluate(subject, &bindings));
        }
        form.evaluate(subject, &bindings)
    }
}

/// Loads the tests in `file` after a submission, leaving out all but `only` if that is given. A form
/// that fails costs only the tests that need it. Returns why each did.
pub(super) fn load(
    subject: &mut Subject,
    file: &Text,
    inventory: &Inventory,
    only: Option<&TestSpec>,
) -> Vec<Trouble> {
    suite::start_marking(&mut subject.vm);
    subject.restore_settings();
    restore_features(&mut subject.vm);
    let input = subject.vm.open_source(file.source(true));
    let source = subject.vm.heap.native::<TextInput>(input).and_then(|input| input.number);
    subject.vm.state::<Wall>().source = source;
    let names = Names::new(&mut subject.vm, inventory);
    let (mut troubles, evaluates_as_it_reads) = (Vec::new(), file.text.contains("#."));
    subject.restart_clock();
    loop {
        // The reader itself looks names up, for `#S` and `#.`.
        let form = match names.exposing(subject, evaluates_as_it_reads, |it| Form::read(it, input))
        {
            Ok(Some(form)) => form,
            Ok(None) => return troubles,
            Err(trouble) => return troubles.into_iter().chain([*trouble]).collect(),
        };
        names.separate(&mut subject.vm, form);
        let heap = &subject.vm.heap;
        let is_another = |test: &TestSpec| form.span.is_some_and(|at| heap.place(at) != test.place);
        if !(form.operator(heap) == "DEFTEST" && only.is_some_and(is_another)) {
            troubles.extend(names.evaluate(subject, form).err().map(|trouble| *trouble));
        }
    }
}
