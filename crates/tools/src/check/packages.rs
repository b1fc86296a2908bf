//! Making a program's packages although the libraries that they draw on are not loaded.
//!
//! Otherwise `in-package` would fail too, and a file of tests that uses both the program and a test
//! library would be read with symbols of its own for the program's names.

use super::forms::standard_operator;
use super::reading::{Checking, Survey, attempt};
use crate::names;
use runtime::compile::{self, Context};
use runtime::syntax::mentioned_package;
use runtime::value::{Result, Value};
use runtime::vm::Vm;

/// Whether `form` is a `defpackage`, or UIOP's, which works one out only as it runs.
pub(super) fn defines_package(vm: &Vm, form: Value) -> bool {
    let operator = vm.heap.uncons(form).map(|(operator, _)| operator);
    standard_operator(&vm.heap, form) == Some("DEFPACKAGE")
        || operator.is_some() && operator == names::find(vm, "uiop:define-package")
}

impl Survey {
    /// `form` is rooted.
    pub(super) fn define_package(
        &mut self,
        vm: &mut Vm,
        form: Value,
        context: Context,
    ) -> Checking {
        if attempt(vm, |vm| compile::eval(vm, form, context))?.is_some() {
            return Ok(());
        }
        self.lacks_a_library = true;
        attempt(vm, |vm| {
            let mut kept = Vec::new();
            for part in vm.heap.to_vec(form)? {
                kept.extend(without_missing(vm, part)?);
            }
            let form = vm.heap.list(&kept);
            vm.heap.root(form);
            compile::eval(vm, form, context)
        })
        .map(drop)
    }
}

/// What is left of a clause without the packages that do not exist. It is rooted.
fn without_missing(vm: &mut Vm, clause: Value) -> Result<Option<Value>> {
    let Some((key, operands)) = vm.heap.uncons(clause).filter(|(key, _)| key.is_symbol()) else {
        return Ok(Some(clause));
    };
    let (option, mut kept) = (vm.heap.name(key).to_string(), vec![key]);
    for operand in vm.heap.to_vec(operands)? {
        let package = match option.as_str() {
            "IMPORT-FROM" | "SHADOWING-IMPORT-FROM" => {
                return Ok(if exists(vm, operand)? { Some(clause) } else { None });
            }
            "USE" | "MIX" | "REEXPORT" | "USE-REEXPORT" | "MIX-REEXPORT" => operand,
            "LOCAL-NICKNAMES" => vm.heap.elements(operand).nth(1).into(),
            _ => return Ok(Some(clause)),
        };
        if exists(vm, package)? {
            kept.push(operand);
        }
    }
    let clause = vm.heap.list(&kept);
    Ok(Some(vm.heap.root(clause)))
}

fn exists(vm: &mut Vm, package: Value) -> Result<bool> {
    let name = vm.heap.designated_text(package)?;
    Ok(mentioned_package(vm, &name)?.is_some())
}
