//! A warning as a program replaces one of the standard's operators, which SBCL would refuse.
//!
//! `check` reports every definition of a standard name. A run reports only those that change what
//! other code means, and each of them once.

use foldhash::HashSet;

use runtime::value::{Package, Result, Value, sym};
use runtime::vm::Vm;

use crate::{Outline, Report, Severity, show_warning};

const DEFINERS: [&str; 3] = ["defun", "defmacro", "defstruct"];
/// A program that has these words sees to SBCL's locks itself, perhaps behind `#+sbcl`.
const UNLOCKING: [&str; 2] = ["unlock-package", "package-lock"];

#[derive(Default)]
struct Redefinitions {
    is_silent: bool,
    seen: HashSet<Value>,
}

pub(crate) fn install(vm: &mut Vm) {
    vm.hooks.may_define = warn_of_standard_operator;
}

/// Turns the warning off, for a tool that has one of its own.
pub(crate) fn silence(vm: &mut Vm) {
    vm.state::<Redefinitions>().is_silent = true;
}

fn warn_of_standard_operator(vm: &mut Vm, symbol: Value, kind: Value) -> Result<()> {
    let is_standard =
        kind == sym::FUNCTION && vm.heap.symbol(symbol).package == Package::COMMON_LISP;
    if !is_standard || vm.is_autoloading() || !vm.is_operator(symbol) {
        return Ok(());
    }
    let Some(span) = vm.users_place() else { return Ok(()) };
    let form = Outline::new(&vm.heap.source(span.source).text[span.range()]);
    let Some(definer) = form.parts().next().and_then(|form| form.operator()) else { return Ok(()) };
    let Redefinitions { is_silent, seen } = vm.state();
    if *is_silent || !DEFINERS.contains(&&*definer) || !seen.insert(symbol) || unlocks_packages(vm)
    {
        return Ok(());
    }
    let (message, help) = standard_name_words(vm.heap.name(symbol), definer == "defstruct");
    let name = vm.heap.atoms(span).iter().skip(1).find(|atom| atom.value == symbol);
    let span = Some(name.map_or(span, |atom| atom.span));
    let report = Report {
        severity: Severity::Warning,
        message,
        span,
        help: Some(help),
        ..Report::default()
    };
    show_warning(vm, &report);
    Ok(())
}

fn unlocks_packages(vm: &Vm) -> bool {
    let sources = vm.heap.sources().filter(|source| !source.is_library);
    let mut texts = sources.map(|source| source.text.to_lowercase());
    texts.any(|text| UNLOCKING.iter().any(|word| text.contains(word)))
}

/// The message and the help for a definition of the standard's `name`.
pub(crate) fn standard_name_words(name: &str, is_structure: bool) -> (String, String) {
    let lower = name.to_lowercase();
    let help = if is_structure {
        "choose another name for the structure".into()
    } else if lower.len() > 3 && lower.starts_with('*') {
        format!("to change its value, write `(setf {lower} ...)`")
    } else {
        format!("choose another name, such as `my-{lower}`")
    };
    (format!("{name} is a name from the standard, so SBCL refuses this definition."), help)
}
