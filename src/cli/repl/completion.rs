//! What the line editor offers: names to complete, and lambda lists as hints.

use crate::compile;
use crate::syntax::brief;
use crate::tools::{Outline, Shape};
use crate::value::{Named, Namespace, Package, Result, UNBOUND, Value, VariableKind, Visibility};
use crate::vm::Vm;

use super::commands::COMMANDS;

/// The names that begin with `typed`, which may have a package prefix, in the case it was typed in.
pub(super) fn names(vm: &Vm, typed: &str, is_whole_input: bool) -> Vec<String> {
    let (prefix, start) = typed.split_at(typed.rfind(':').map_or(0, |colon| colon + 1));
    let package = match prefix.trim_end_matches(':') {
        _ if prefix.is_empty() => Some(vm.heap.current_package()),
        "" => Some(Package::KEYWORD),
        name => vm.heap.find_package(&name.to_uppercase()),
    };
    let Some(package) = package else { return Vec::new() };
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
    } else if prefix == ":" && is_whole_input {
        names = COMMANDS.iter().map(|(name, _)| name[1..].into()).collect();
    }
    names.retain(|name| name.starts_with(&start.to_lowercase()));
    names.sort();
    names.dedup();
    let is_upper = start.chars().any(char::is_uppercase);
    let cased = names.into_iter().map(|name| if is_upper { name.to_uppercase() } else { name });
    cased.map(|name| format!("{prefix}{name}")).collect()
}

fn has_meaning(vm: &Vm, symbol: Value) -> bool {
    let cells = vm.heap.symbol(symbol);
    vm.is_operator(symbol)
        || cells.value != UNBOUND
        || cells.kind != VariableKind::Undeclared
        || cells.plist.is_true()
        || cells.info.is_true()
        || vm.is_waiting(symbol, Namespace::Variable)
}

/// Where the token that ends at the end of `text` begins; `None` inside a string.
pub(super) fn token_start(text: &str) -> Option<usize> {
    let outline = Outline::new(text);
    match outline.parts().next_back().filter(|last| last.range().end == text.len()) {
        Some(last) if last.shape() == Shape::Token => Some(last.body()),
        Some(last) if last.shape() == Shape::String && !last.is_closed() => None,
        _ => Some(text.len()),
    }
}

/// How to call the operator of the innermost list that is open at `position` and has one.
pub(super) fn usage(vm: &mut Vm, text: &str, position: usize) -> Result<Option<String>> {
    let outline = Outline::new(text);
    let lists = outline.list_around(position).into_iter().flat_map(|list| list.and_ancestors());
    let operators = lists.filter(|list| !list.is_data()).filter_map(|list| list.child(0));
    for operator in operators.filter(|operator| operator.range().end < position) {
        let typed = operator.text().to_uppercase();
        let (package, name) = match typed.split_once(':') {
            Some((package, name)) => (vm.heap.find_package(package), name.trim_start_matches(':')),
            None => (Some(vm.heap.current_package()), &*typed),
        };
        if let Some((symbol, _)) = package.and_then(|package| vm.heap.find_symbol(package, name))
            && let Some(parameters) = parameters(vm, symbol)?
        {
            return Ok(Some(
                format!("({})", format!("{typed} {parameters}").trim_end()).to_lowercase(),
            ));
        }
    }
    Ok(None)
}

fn parameters(vm: &mut Vm, symbol: Value) -> Result<Option<String>> {
    if let Some(usage) = compile::special_usage(symbol) {
        return Ok(Some(usage.into()));
    }
    let expander = compile::macro_function(vm, symbol, compile::Scope::GLOBAL, false)?;
    let Some(function) = expander.or(vm.global_function(symbol)?) else { return Ok(None) };
    let list = vm.call_named(Named::FunctionLambdaList, &[function])?;
    let mut words =
        vm.heap.elements(list).map(|item| brief(&vm.heap, item).replace("RLISP.SYSTEM::", ""));
    let mut shown = Vec::new();
    while let Some(word) = words.next() {
        // A macro's caller does not supply these.
        if matches!(word.as_str(), "&WHOLE" | "&ENVIRONMENT") {
            words.next();
        } else {
            shown.push(word);
        }
    }
    Ok(Some(shown.join(" ")))
}
