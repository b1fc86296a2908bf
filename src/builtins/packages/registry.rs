//! Making, naming and deleting packages.

use super::membership::use_packages;
use super::{existing, find, living, package_error, refuse_if_built_in, users};
use crate::value::{NIL, Package, Result, T, Value};
use crate::vm::{Vm, builtins};

/// A name and nicknames that no package but `owner` has.
fn free_names(
    vm: &Vm,
    name: Value,
    nicknames: Option<Value>,
    owner: Option<Value>,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in [name].into_iter().chain(vm.heap.to_vec(nicknames.into())?) {
        if let Some(other) = find(vm, name)?.filter(|&other| Some(other) != owner) {
            return Err(package_error(other, "There is a package named ~A already.", &[name]));
        }
        let own_name = || vm.heap.package(name).names.first().cloned().unwrap_or_default();
        let text = if name.is_package() { own_name() } else { vm.heap.designated_text(name)? };
        if !names.contains(&text) {
            names.push(text);
        }
    }
    Ok(names)
}

fn strings(vm: &mut Vm, texts: &[String]) -> Value {
    let strings: Vec<_> = texts.iter().map(|text| vm.heap.new_string(text)).collect();
    vm.heap.list(&strings)
}

builtins! {
    /// Whether `object` is a package.
    "packagep" (object) |_| { Ok(object.is_package().into()) }

    /// The package with the name or nickname `name`, or NIL.
    "find-package" (name) |vm| { find(vm, name).map(Value::from) }

    /// The package that `designator` stands for. It is an error if there is none.
    "%package" (designator) |vm| { living(vm, Some(designator)) }

    /// A list of all the packages.
    "list-all-packages" () |vm| {
        let packages: Vec<_> = vm.heap.all_packages().collect();
        Ok(vm.heap.list(&packages))
    }

    /// A new package. Unless `use` says otherwise, it uses COMMON-LISP.
    "make-package" (name &key nicknames r#use) |vm| {
        let names = free_names(vm, name, nicknames, None)?;
        let package = vm.heap.new_package(names);
        let used = use_packages(vm, r#use.unwrap_or(Package::COMMON_LISP), package);
        if used.is_err() {
            *vm.heap.package_mut(package) = Package::default();
        }
        used.map(|()| package)
    }

    /// Replaces the name and nicknames of `package`.
    "rename-package" (package new_name &optional new_nicknames) |vm| {
        let package = living(vm, Some(package))?;
        let names = free_names(vm, new_name, new_nicknames, Some(package))?;
        if vm.heap.package(package).names.first() != names.first() {
            refuse_if_built_in(package)?;
        }
        vm.heap.package_mut(package).names = names;
        Ok(package)
    }

    /// Deletes `package`, which no other package may be using. NIL if it was deleted before.
    "%delete-package" (package) |vm| {
        let package = existing(vm, package)?;
        refuse_if_built_in(package)?;
        let contents = std::mem::take(vm.heap.package_mut(package));
        for (symbol, _) in contents.symbols() {
            if vm.heap.symbol(symbol).package == package {
                vm.heap.symbol_mut(symbol).package = NIL;
            }
        }
        Ok(if contents.names.is_empty() { NIL } else { T })
    }

    /// The name of `package`, or NIL if it has been deleted.
    "package-name" (package) |vm| {
        let name = vm.heap.package(existing(vm, package)?).names.first().cloned();
        Ok(name.map(|name| vm.heap.new_string(&name)).into())
    }

    /// The other names of `package`.
    "package-nicknames" (package) |vm| {
        let names = vm.heap.package(existing(vm, package)?).names.clone();
        Ok(strings(vm, names.get(1..).unwrap_or_default()))
    }

    /// The packages whose external symbols `package` inherits.
    "package-use-list" (package) |vm| {
        let used = vm.heap.package(existing(vm, package)?).uses.clone();
        Ok(vm.heap.list(&used))
    }

    /// The packages that use `package`.
    "package-used-by-list" (package) |vm| {
        let users = users(vm, existing(vm, package)?);
        Ok(vm.heap.list(&users))
    }

    /// The symbols of `package` that hide any inherited symbol of the same name.
    "package-shadowing-symbols" (package) |vm| {
        let symbols = vm.heap.package(existing(vm, package)?).shadowing.clone();
        Ok(vm.heap.list(&symbols))
    }

    /// The documentation string of `package`, or NIL.
    "%package-documentation" (package) |vm| {
        let text = vm.heap.package(existing(vm, package)?).documentation.clone();
        Ok(text.map(|text| vm.heap.new_string(&text)).into())
    }

    /// Sets the documentation string of `package`.
    "(setf %package-documentation)" (text package) |vm| {
        let package = existing(vm, package)?;
        vm.heap.package_mut(package).documentation = vm.heap.text(text);
        Ok(text)
    }

    /// Does nothing: rlisp has no package locks.
    "ext:unlock-package" (package) |vm| { existing(vm, package).map(|_| T) }
}
