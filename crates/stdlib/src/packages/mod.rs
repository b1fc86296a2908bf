//! The packages chapter.

mod membership;
mod nicknames;
mod registry;

use runtime::syntax::mentioned_package;
use runtime::value::{Error, Heap, Package, Result, Value};
use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(membership::BUILTINS);
    vm.define_builtins(nicknames::BUILTINS);
    vm.define_builtins(registry::BUILTINS);
}

fn package_error(package: Value, control: &'static str, arguments: &[Value]) -> Error {
    Error::new("PACKAGE-ERROR", control, arguments).with_slot("PACKAGE", package)
}

fn find(heap: &Heap, designator: Value) -> Result<Option<Value>> {
    if designator.is_package() {
        return Ok(Some(designator));
    }
    Ok(heap.find_package(&heap.designated_text(designator)?))
}

/// The package that a designator stands for, which may have been deleted.
fn existing(heap: &Heap, designator: Value) -> Result {
    find(heap, designator)?.ok_or_else(|| {
        package_error(designator, "There is no package named ~A.", &[designator])
            .with_help("load the file with its `defpackage` first")
    })
}

/// The package that a designator stands for; with none, the current one.
fn living(heap: &Heap, designator: Option<Value>) -> Result {
    let package = designator.map_or(Ok(heap.current_package()), |given| existing(heap, given))?;
    if heap.package(package).names.is_empty() {
        return Err(package_error(package, "The package has been deleted.", &[]));
    }
    Ok(package)
}

/// Like `living`, for a package that may be one of those that are loaded on demand.
fn mentioned(vm: &mut Vm, designator: Option<Value>) -> Result {
    if let Some(name) = designator.filter(|given| !given.is_package()) {
        let name = vm.heap.designated_text(name)?;
        if let Some(package) = mentioned_package(vm, &name)? {
            return Ok(package);
        }
    }
    living(&vm.heap, designator)
}

/// The package whose own name is `name`, whatever local nicknames are in force.
pub(super) fn named(vm: &mut Vm, name: &str) -> Result {
    if let Some(package) = vm.heap.find_global_package(name) {
        return Ok(package);
    }
    let name = vm.heap.new_string(name);
    vm.heap.root(name);
    mentioned(vm, Some(name))
}

/// The elements of a list, or a single object that stands for a list of itself.
fn one_or_many(heap: &Heap, designator: Value) -> Result<Vec<Value>> {
    if designator.is_list() { heap.to_vec(designator) } else { Ok(vec![designator]) }
}

fn users(heap: &Heap, package: Value) -> Vec<Value> {
    heap.all_packages().filter(|&user| heap.package(user).uses.contains(&package)).collect()
}

/// The prelude is read as it is needed, so its packages must keep their names and symbols.
fn refuse_if_built_in(package: Value) -> Result<()> {
    if package.slot() < Package::USER.slot() {
        return Err(package_error(package, "~A is part of rlisp, and has to stay.", &[package]));
    }
    Ok(())
}
