//! Making, naming and deleting packages.

use super::membership::use_packages;
use super::{existing, find, living, mentioned, package_error, refuse_if_built_in, users};
use runtime::builtins;
use runtime::value::{Heap, NIL, Package, Result, T, Value};

/// A name and nicknames that no package but `owner` has.
fn free_names(
    heap: &mut Heap,
    name: Value,
    nicknames: Option<Value>,
    owner: Option<Value>,
) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for name in [name].into_iter().chain(heap.to_vec(nicknames.into())?) {
        // SBCL leaves CLISP's names for this package free, so a program may take them.
        if let Ok(text @ ("MOP" | "CLOS")) = heap.designated_text(name).as_deref() {
            heap.package_mut(Package::MOP).names.retain(|nickname| nickname != text);
        }
        let own_name = || heap.package(name).names.first().cloned().unwrap_or_default();
        let text = if name.is_package() { own_name() } else { heap.designated_text(name)? };
        if let Some(other) = heap.find_global_package(&text).filter(|&other| Some(other) != owner) {
            return Err(package_error(other, "There is a package named ~A already.", &[name]));
        }
        if !names.contains(&text) {
            names.push(text);
        }
    }
    Ok(names)
}

fn strings(heap: &mut Heap, texts: &[String]) -> Value {
    let strings: Vec<_> = texts.iter().map(|text| heap.new_string(text)).collect();
    heap.list(&strings)
}

builtins! {
    /// Whether `object` is a package.
    "packagep" (object) |_| { Ok(object.is_package().into()) }

    /// The package with the name or nickname `name`, or NIL.
    "find-package" (name) |heap| { find(heap, name).map(Value::from) }

    /// Like `find-package`, but local nicknames do not count.
    "%find-global-package" (name) |heap| {
        Ok(heap.find_global_package(&heap.designated_text(name)?).into())
    }

    /// The package that `designator` stands for. It is an error if there is none.
    "%package" (designator) |vm| { mentioned(vm, Some(designator)) }

    /// A list of all the packages.
    "list-all-packages" () |heap| {
        let packages: Vec<_> = heap.all_packages().collect();
        Ok(heap.list(&packages))
    }

    /// A new package. Unless `use` says otherwise, it uses COMMON-LISP.
    "make-package" (name &key nicknames r#use) |heap| {
        let names = free_names(heap, name, nicknames, None)?;
        let package = heap.new_package(names);
        let used = use_packages(heap, r#use.unwrap_or(Package::COMMON_LISP), package);
        if used.is_err() {
            *heap.package_mut(package) = Package::default();
        }
        used.map(|()| package)
    }

    /// Replaces the name and nicknames of `package`.
    "rename-package" (package new_name &optional new_nicknames) |heap| {
        let package = living(heap, Some(package))?;
        let names = free_names(heap, new_name, new_nicknames, Some(package))?;
        if heap.package(package).names.first() != names.first() {
            refuse_if_built_in(package)?;
        }
        heap.charge_lasting(names.iter().map(String::len).sum());
        heap.package_mut(package).names = names;
        Ok(package)
    }

    /// Deletes `package`, which no other package may be using. NIL if it was deleted before.
    "%delete-package" (package) |heap| {
        let package = existing(heap, package)?;
        refuse_if_built_in(package)?;
        super::nicknames::forget(heap, package);
        let contents = std::mem::take(heap.package_mut(package));
        for (symbol, _) in contents.symbols() {
            if heap.symbol(symbol).package == package {
                heap.symbol_mut(symbol).package = NIL;
            }
        }
        Ok(if contents.names.is_empty() { NIL } else { T })
    }

    /// The name of `package`, or NIL if it has been deleted.
    "package-name" (package) |heap| {
        let name = heap.package(existing(heap, package)?).names.first().cloned();
        Ok(name.map(|name| heap.new_string(&name)).into())
    }

    /// The other names of `package`.
    "package-nicknames" (package) |heap| {
        let names = heap.package(existing(heap, package)?).names.clone();
        Ok(strings(heap, names.get(1..).unwrap_or_default()))
    }

    /// The packages whose external symbols `package` inherits.
    "package-use-list" (package) |heap| {
        let used = heap.package(existing(heap, package)?).uses.clone();
        Ok(heap.list(&used))
    }

    /// The packages that use `package`.
    "package-used-by-list" (package) |heap| {
        let users = users(heap, existing(heap, package)?);
        Ok(heap.list(&users))
    }

    /// The symbols of `package` that hide any inherited symbol of the same name.
    "package-shadowing-symbols" (package) |heap| {
        let symbols = heap.package(existing(heap, package)?).shadowing.clone();
        Ok(heap.list(&symbols))
    }

    /// The documentation string of `package`, or NIL.
    "%package-documentation" (package) |heap| {
        let text = heap.package(existing(heap, package)?).documentation.clone();
        Ok(text.map(|text| heap.new_string(&text)).into())
    }

    /// Sets the documentation string of `package`.
    "(setf %package-documentation)" (text package) |heap| {
        let package = existing(heap, package)?;
        let documentation = heap.text(text);
        heap.charge_lasting(documentation.as_ref().map_or(0, String::len));
        heap.package_mut(package).documentation = documentation;
        Ok(text)
    }

    /// Does nothing: rlisp has no package locks.
    "ext:unlock-package" (package) |heap| { existing(heap, package).map(|_| T) }
}
