//! What a file of tests defines and mentions, as found by loading it with no submission.
//!
//! Definitions are found by looking at the symbols after each form, so it does not matter which
//! macro made them.

use std::collections::BTreeSet;
use std::ops::Range;

use foldhash::HashSet;
use indexmap::IndexSet;
use serde::{Deserialize, Serialize};

use super::bridge::is_user_package;
use super::exam::Text;
use super::forms::{Form, Role, atoms};
use super::subject::{Subject, Trouble};
use super::suite;
use runtime::value::{Heap, Package, UNBOUND, Value, VariableKind, sym};

/// A name that the tests define.
#[derive(Clone, Serialize, Deserialize)]
pub(super) struct Own {
    pub package: String,
    pub name: String,
    pub is_operator: bool,
    /// When quoted it may be a plain symbol, as `'maze` is beside a function `maze`. The name of a
    /// type, a slot, a macro or a variable such as `*cases*` may not.
    pub may_be_data: bool,
    /// Only methods on particular classes define it, so it may be a generic function of the
    /// submission's.
    pub may_extend: bool,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub(super) struct Inventory {
    pub own: Vec<Own>,
    /// The names that mean the standard's symbol, or the test library's, wherever they stand.
    pub standard: BTreeSet<String>,
    /// The other names, which are the submission's or those of local variables.
    pub free: BTreeSet<String>,
    /// Those of them that stand where a function would.
    pub called: BTreeSet<String>,
    /// The offsets of the forms that define names which they do not spell out, as `defstruct` does.
    pub generators: BTreeSet<u32>,
    pub strings: BTreeSet<String>,
    /// Only a hand-out is made from these, so a worker has none.
    #[serde(skip)]
    pub forms: Vec<FormSummary>,
}

/// What one top-level form defines and mentions.
#[derive(Clone)]
pub(super) struct FormSummary {
    pub range: Range<usize>,
    pub operator: String,
    /// The indices of the tests that it defines.
    pub tests: Range<usize>,
    pub defines: BTreeSet<String>,
    /// The first of those that it spells out.
    pub name: Option<String>,
    /// The names in it that are not the standard's.
    pub mentions: BTreeSet<String>,
    /// Those of them that are quoted.
    pub quotes: BTreeSet<String>,
    pub strings: BTreeSet<String>,
}

pub(super) fn has_earmuffs(name: &str) -> bool {
    name.len() > 2 && ['*', '+'].iter().any(|&mark| name.starts_with(mark) && name.ends_with(mark))
}

pub(super) fn is_operator(heap: &Heap, symbol: Value) -> bool {
    heap.symbol(symbol).function() != UNBOUND || heap.info(symbol, sym::MACRO_FUNCTION).is_true()
}

pub(super) fn is_generic(heap: &mut Heap, symbol: Value) -> bool {
    let function = heap.symbol(symbol).function();
    heap.class_key(function) == sym::STANDARD_GENERIC_FUNCTION
}

fn is_type(heap: &Heap, symbol: Value) -> bool {
    heap.info(symbol, sym::CLASS).is_true() || heap.info(symbol, sym::DEFTYPE).is_true()
}

/// Whether a program has given `symbol` a meaning.
pub(super) fn is_defined(heap: &Heap, symbol: Value) -> bool {
    let cells = heap.symbol(symbol);
    let setter = heap.info(symbol, sym::SETF).non_nil();
    if !is_user_package(cells.package) {
        // A method for a standard generic function leaves it the same function.
        let meaning = |it| (heap.symbol(it).function(), heap.info(it, sym::MACRO_FUNCTION));
        let original = heap.info(symbol, sym::ORIGINAL).non_nil();
        return original.is_some_and(|original| meaning(original) != meaning(symbol));
    }
    is_operator(heap, symbol)
        || cells.value != UNBOUND
        || is_type(heap, symbol)
        || heap.info(symbol, sym::SYMBOL_MACRO).is_true()
        || setter.is_some_and(|setter| is_operator(heap, setter))
}

/// The symbols of `CL-USER`, and of the packages that programs have made.
pub(super) fn users_symbols(heap: &Heap) -> impl Iterator<Item = Value> {
    let packages = heap.all_packages().filter(|&package| is_user_package(package));
    packages.flat_map(|package| heap.package(package).symbols()).map(|(symbol, _)| symbol)
}

fn package_name(heap: &Heap, symbol: Value) -> String {
    let package = heap.symbol(symbol).package.non_nil();
    package.and_then(|package| heap.package(package).names.first().cloned()).unwrap_or_default()
}

/// Whether `form` is a method that is specialized on more than the standard's classes.
fn is_particular_method(heap: &Heap, form: Form) -> bool {
    let parameters = heap.elements(form.value).skip(2).find(|part| part.is_cons());
    let mut specializers = parameters.into_iter().flat_map(|list| heap.elements(list));
    let is_particular = |specializer: Value| {
        !specializer.is_symbol() || heap.symbol(specializer).package != Package::COMMON_LISP
    };
    form.operator(heap) == "DEFMETHOD"
        && specializers.any(|parameter| heap.elements(parameter).nth(1).is_some_and(is_particular))
}

/// The symbols met so far. All are rooted, by their forms or their packages.
#[derive(Default)]
struct Taker {
    defined: HashSet<Value>,
    own: IndexSet<Value>,
    extensions: HashSet<Value>,
    mentioned: HashSet<(Value, bool)>,
    inventory: Inventory,
}

impl Inventory {
    /// Loads `file` into `subject`, which must be new.
    pub fn take(subject: &mut Subject, file: &Text) -> Result<Inventory, Box<Trouble>> {
        let mut taker = Taker::default();
        let heap = &subject.vm.heap;
        taker.defined = users_symbols(heap).filter(|&it| is_defined(heap, it)).collect();
        let input = subject.vm.open_source(file.source(false));
        while let Some(form) = Form::read(subject, input)? {
            let earlier_tests = suite::count(&mut subject.vm);
            // A variable's value may need the submission.
            let outcome = form.evaluate(subject, &[]);
            if !form.defines_variable(&subject.vm.heap) {
                outcome?;
            }
            let tests = earlier_tests..suite::count(&mut subject.vm);
            let heap = &mut subject.vm.heap;
            let defined = taker.note(heap, form);
            taker.inventory.forms.push(FormSummary::of(heap, form, &defined, tests));
        }
        Ok(taker.finish(&subject.vm.heap))
    }
}

impl FormSummary {
    fn of(heap: &mut Heap, form: Form, defined: &[Value], tests: Range<usize>) -> FormSummary {
        let atoms = atoms(heap, form.value);
        let heap = &*heap;
        let name = |symbol: Value| heap.name(symbol).to_string();
        let is_users = |atom: Value| atom.is_symbol() && is_user_package(heap.symbol(atom).package);
        let symbols = atoms.iter().filter(|&&(atom, _)| is_users(atom) || defined.contains(&atom));
        let quoted = symbols.clone().filter(|(_, role)| *role == Role::Data);
        FormSummary {
            range: form.span.map_or(0..0, |span| span.range()),
            operator: form.operator(heap).into(),
            tests,
            defines: defined.iter().copied().map(name).collect(),
            name: atoms.iter().find(|(atom, _)| defined.contains(atom)).map(|it| name(it.0)),
            mentions: symbols.map(|&(symbol, _)| name(symbol)).collect(),
            quotes: quoted.map(|&(symbol, _)| name(symbol)).collect(),
            strings: atoms.iter().filter_map(|&(atom, _)| heap.text(atom)).collect(),
        }
    }
}

impl Taker {
    /// Returns the names that `form`, which has been evaluated, has defined for the tests.
    fn note(&mut self, heap: &mut Heap, form: Form) -> Vec<Value> {
        let atoms = atoms(heap, form.value);
        let heap = &*heap;
        self.inventory.strings.extend(atoms.iter().filter_map(|&(atom, _)| heap.text(atom)));
        let symbols = atoms.iter().filter(|(atom, _)| atom.is_symbol() && !heap.is_keyword(*atom));
        self.mentioned
            .extend(symbols.clone().map(|&(symbol, role)| (symbol, role == Role::Operator)));
        let spelt: HashSet<_> = symbols.map(|&(symbol, _)| symbol).collect();

        let candidates = users_symbols(heap).chain(spelt.iter().copied());
        let mut new: Vec<_> = candidates.filter(|&it| is_defined(heap, it)).collect();
        // `(defvar *limit*)` only declares a variable, which may be the submission's.
        if let [_, name, _, ..] = heap.elements(form.value).take(3).collect::<Vec<_>>()[..]
            && form.defines_variable(heap)
            && name.is_symbol()
            && is_user_package(heap.symbol(name).package)
        {
            new.push(name);
        }
        new.retain(|&symbol| self.defined.insert(symbol));
        // What the tests load is a library, which the submission may use too.
        if matches!(form.operator(heap), "LOAD" | "REQUIRE") {
            return Vec::new();
        }
        if new.iter().any(|symbol| !spelt.contains(symbol)) {
            self.inventory.generators.insert(form.start());
        }
        if is_particular_method(heap, form) {
            self.extensions.extend(&new);
        }
        self.own.extend(&new);
        new
    }

    fn finish(mut self, heap: &Heap) -> Inventory {
        let classes = self.own.iter().filter_map(|&name| heap.class(heap.info(name, sym::CLASS)));
        let slots: HashSet<_> =
            classes.flat_map(|class| class.slot_names.iter().copied()).collect();
        let own = |&symbol: &Value| {
            let is_variable = heap.symbol(symbol).kind != VariableKind::Undeclared;
            let is_only_a_name = is_variable && has_earmuffs(heap.name(symbol))
                || heap.info(symbol, sym::MACRO_FUNCTION).is_true()
                || is_type(heap, symbol) && is_user_package(heap.symbol(symbol).package)
                || slots.contains(&symbol);
            Own {
                package: package_name(heap, symbol),
                name: heap.name(symbol).into(),
                is_operator: is_operator(heap, symbol),
                may_be_data: !is_only_a_name,
                may_extend: self.extensions.contains(&symbol),
            }
        };
        self.inventory.own = self.own.iter().map(own).collect();
        let Inventory { standard, free, called, .. } = &mut self.inventory;
        let mut others = BTreeSet::new();
        for &(symbol, is_called) in &self.mentioned {
            let (name, package) = (heap.name(symbol).to_string(), heap.symbol(symbol).package);
            if [Package::COMMON_LISP, Package::RLISP].contains(&package) {
                standard.insert(name);
            } else if is_user_package(package) {
                if !self.defined.contains(&symbol) {
                    free.insert(name.clone());
                    called.extend(is_called.then(|| name.clone()));
                }
                others.insert(name);
            }
        }
        standard.retain(|name| !others.contains(name));
        self.inventory
    }
}
