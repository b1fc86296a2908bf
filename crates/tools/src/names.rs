//! The global names of an interpreter: which there are, and what each means.

use serde::{Deserialize, Serialize};

use super::{Outline, Part, PartKind};
use runtime::compile;
use runtime::syntax::brief;
use runtime::value::{Named, Namespace, Package, Result, UNBOUND, Value, VariableKind, Visibility};
use runtime::vm::Vm;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum NameKind {
    Function,
    /// A special operator too.
    Macro,
    Variable,
    Other,
}

#[derive(Clone, Debug, Serialize)]
pub struct Completion {
    pub name: String,
    pub kind: NameKind,
    /// The lambda list, in parentheses.
    pub detail: Option<String>,
    pub documentation: Option<String>,
}

/// The names that begin with `prefix`, in order. Describing one may load a part of the prelude.
pub fn completions(vm: &mut Vm, prefix: &str) -> Vec<Completion> {
    let names = beginning_with(vm, prefix);
    let completion = |name: String| {
        let symbol = find(vm, &name);
        let kind = symbol.map_or(NameKind::Other, |symbol| kind(vm, symbol));
        let (parameters, documentation) =
            symbol.map(|it| describe(vm, it, kind)).unwrap_or_default();
        let detail = parameters.map(|parameters| format!("({})", parameters.join(" ")));
        Completion { name, kind, detail, documentation }
    };
    names.into_iter().map(completion).collect()
}

/// The names that begin with `typed`, which may have a package prefix, in the case it was typed in.
pub fn beginning_with(vm: &Vm, typed: &str) -> Vec<String> {
    let (prefix, start) = typed.split_at(typed.rfind(':').map_or(0, |colon| colon + 1));
    let Some(package) = package_of(vm, prefix) else { return Vec::new() };
    let exported = |package| {
        vm.heap
            .package(package)
            .symbols()
            .filter(|&(_, visibility)| visibility == Visibility::External)
    };
    let mut symbols: Vec<_> = exported(package).collect();
    if prefix.is_empty() || prefix.ends_with("::") {
        // Every typo is interned too, so a name of the user's must have some meaning.
        symbols.extend(
            vm.heap.package(package).symbols().filter(|&(symbol, _)| has_meaning(vm, symbol)),
        );
        symbols.extend(vm.heap.package(package).uses.iter().copied().flat_map(exported));
    }
    let mut names: Vec<_> =
        symbols.iter().map(|&(symbol, _)| vm.heap.name(symbol).to_lowercase()).collect();
    if prefix.is_empty() {
        names.push("rlisp:".into());
    }
    let lower = start.to_lowercase();
    names.retain(|name| name.starts_with(&lower));
    names.sort();
    names.dedup();
    names.into_iter().map(|name| format!("{prefix}{}", cased_like(start, name))).collect()
}

/// `name`, which is in lower case, as one who has typed `start` would write it.
pub fn cased_like(start: &str, name: String) -> String {
    if start.chars().any(char::is_uppercase) { name.to_uppercase() } else { name }
}

/// `prefix` is empty, or ends with its colons.
fn package_of(vm: &Vm, prefix: &str) -> Option<Value> {
    match prefix.trim_end_matches(':') {
        _ if prefix.is_empty() => Some(vm.heap.current_package()),
        "" => Some(Package::KEYWORD),
        name => vm.heap.find_package(&name.to_uppercase()),
    }
}

/// The symbol that `typed` would be read as, if there is one already.
pub fn find(vm: &Vm, typed: &str) -> Option<Value> {
    let (prefix, name) = typed.split_at(typed.rfind(':').map_or(0, |colon| colon + 1));
    Some(vm.heap.find_symbol(package_of(vm, prefix)?, &name.to_uppercase())?.0)
}

fn has_meaning(vm: &Vm, symbol: Value) -> bool {
    let cells = vm.heap.symbol(symbol);
    kind(vm, symbol) != NameKind::Other || cells.plist.is_true() || cells.info.is_true()
}

/// Whether it is a name of Common Lisp's or of rlisp's, even one that the program has redefined.
pub fn is_standard(vm: &Vm, symbol: Value) -> bool {
    let ours = [
        Package::COMMON_LISP,
        Package::KEYWORD,
        Package::RLISP,
        Package::SYSTEM,
        Package::EXT,
        Package::MOP,
    ];
    ours.contains(&vm.heap.symbol(symbol).package)
}

pub fn is_variable(vm: &Vm, symbol: Value) -> bool {
    let cells = vm.heap.symbol(symbol);
    cells.value != UNBOUND
        || cells.kind != VariableKind::Undeclared
        || vm.is_waiting(symbol, Namespace::Variable)
}

/// A name that is both an operator and a variable counts as the operator.
pub fn kind(vm: &Vm, symbol: Value) -> NameKind {
    if vm.is_macro_or_special(symbol) {
        NameKind::Macro
    } else if vm.is_operator(symbol) {
        NameKind::Function
    } else if is_variable(vm, symbol) && !vm.heap.is_keyword(symbol) {
        NameKind::Variable
    } else {
        NameKind::Other
    }
}

/// The parameters and the documentation of `symbol` as a `kind`.
pub fn describe(
    vm: &mut Vm,
    symbol: Value,
    kind: NameKind,
) -> (Option<Vec<String>>, Option<String>) {
    let described = vm.toplevel(|vm| {
        vm.heap.root(symbol);
        let (parameters, namespace) = match kind {
            NameKind::Function | NameKind::Macro => (parameters(vm, symbol)?, "FUNCTION"),
            NameKind::Variable => (None, "VARIABLE"),
            NameKind::Other => (None, "TYPE"),
        };
        let namespace = vm.heap.system_symbol(namespace);
        let documentation = vm.call_named(Named::Documentation, &[symbol, namespace])?;
        Ok((parameters, vm.heap.text(documentation)))
    });
    described.unwrap_or_default()
}

/// Where the token that ends at the end of `text` begins; `None` inside a string.
pub fn token_start(text: &str) -> Option<usize> {
    let outline = Outline::new(text);
    match outline.parts().next_back().filter(|last| last.range().end == text.len()) {
        Some(last) if last.kind() == PartKind::Token => Some(last.body()),
        Some(last) if last.kind() == PartKind::String && !last.is_closed() => None,
        _ => Some(text.len()),
    }
}

/// The operators of the lists that are open at `position`, the innermost first.
pub(crate) fn operators_around<'a>(
    outline: &'a Outline,
    position: usize,
) -> impl Iterator<Item = Part<'a>> {
    let lists = outline.list_around(position).into_iter().flat_map(|list| list.and_ancestors());
    let operators = lists.filter(|list| !list.is_data()).filter_map(|list| list.child(0));
    operators.filter(move |operator| operator.range().end < position)
}

/// How to call the operator of the innermost list that is open at `position` and has one.
pub fn usage(vm: &mut Vm, text: &str, position: usize) -> Result<Option<String>> {
    for operator in operators_around(&Outline::new(text), position) {
        if let Some(symbol) = find(vm, operator.text())
            && let Some(parameters) = parameters(vm, symbol)?
        {
            return Ok(Some(call_form(operator.text(), &parameters)));
        }
    }
    Ok(None)
}

pub(crate) fn call_form(name: &str, parameters: &[String]) -> String {
    format!("({})", format!("{} {}", name.to_lowercase(), parameters.join(" ")).trim_end())
}

/// The items of a lambda list, as it is written.
pub fn items(lambda_list: Part) -> Vec<String> {
    let on_one_line = |item: Part| item.text().split_whitespace().collect::<Vec<_>>().join(" ");
    lambda_list.children().map(|item| on_one_line(item).to_lowercase()).collect()
}

fn parameters(vm: &mut Vm, symbol: Value) -> Result<Option<Vec<String>>> {
    if let Some(usage) = compile::special_usage(symbol) {
        return Ok(Outline::new(&format!("({usage})")).part_at(0).map(items));
    }
    let expander = compile::macro_function(vm, symbol, compile::Scope::GLOBAL, false)?;
    let Some(function) = expander.or(vm.global_function(symbol)?) else { return Ok(None) };
    let list = stdlib::lambda_list_of(vm, function)?;
    let mut words =
        vm.heap.elements(list).map(|item| brief(&vm.heap, item).replace("RLISP.SYSTEM::", ""));
    let mut shown = Vec::new();
    while let Some(word) = words.next() {
        // A macro's caller does not supply these.
        if matches!(word.as_str(), "&WHOLE" | "&ENVIRONMENT") {
            words.next();
        } else {
            shown.push(word.to_lowercase());
        }
    }
    Ok(Some(shown))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::check::{Options, check};
    use runtime::value::Source;
    use runtime::vm::Settings;
    use stdlib::standard_vm;

    #[test]
    fn a_checked_programs_own_names_are_completed() {
        let vm = &mut standard_vm(Settings::default());
        let text = r#"(defun mapcat (f &key (by 1)) "Joins." (list f by mapcatt))
                      (defmacro mapcab () 1) (defvar mapcav (random 2) "A coin.")"#;
        let source = Source { name: "a".into(), text: text.into(), is_library: false };
        check(vm, vec![source], Options::default()).unwrap();
        let found = completions(vm, "mapca");
        let names: Vec<_> = found.iter().map(|it| it.name.as_str()).collect();
        assert_eq!(names, ["mapcab", "mapcan", "mapcar", "mapcat", "mapcav"]);
        let own = [0, 3, 4].map(|at| serde_json::to_string(&found[at]).unwrap());
        let expected = [
            r#"{"name":"mapcab","kind":"macro","detail":"()","documentation":null}"#,
            r#"{"name":"mapcat","kind":"function","detail":"(f &key (by 1))","documentation":"Joins."}"#,
            r#"{"name":"mapcav","kind":"variable","detail":null,"documentation":"A coin."}"#,
        ];
        assert_eq!(own, expected);
    }
}
