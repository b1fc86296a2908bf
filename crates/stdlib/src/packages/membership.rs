//! Which symbols a package has, exports and inherits.

use super::{living, mentioned, one_or_many, package_error, refuse_if_built_in, users};
use runtime::builtins;
use runtime::value::{Error, Heap, NIL, Package, Result, T, Value, Visibility};

fn status(heap: &mut Heap, visibility: Visibility) -> Value {
    heap.keyword(match visibility {
        Visibility::Internal => "INTERNAL",
        Visibility::External => "EXTERNAL",
        Visibility::Inherited => "INHERITED",
    })
}

fn symbol_list(heap: &Heap, designator: Value) -> Result<Vec<Value>> {
    one_or_many(heap, designator)?.into_iter().map(Value::expect_symbol).collect()
}

fn externals(heap: &Heap, package: Value) -> Vec<Value> {
    let exported =
        heap.package(package).symbols().filter(|&(_, seen)| seen == Visibility::External);
    exported.map(|(symbol, _)| symbol).collect()
}

/// The other symbol that has the name of `symbol` in `package`.
fn rival(heap: &Heap, package: Value, symbol: Value) -> Option<Value> {
    heap.find_symbol(package, heap.name(symbol)).map(|(found, _)| found).filter(|&f| f != symbol)
}

fn conflict(package: Value, symbol: Value, rival: Value) -> Error {
    package_error(package, "~S and ~S would have the same name in ~A.", &[symbol, rival, package])
        .with_help("choose one with `shadowing-import`, or remove the other with `unintern`")
}

/// Checks that `package` can inherit `symbol`. An unchanged bare `quit` or the like gives way.
fn make_way(heap: &mut Heap, package: Value, symbol: Value) -> Result<()> {
    let Some(rival) = rival(heap, package, symbol) else { return Ok(()) };
    if heap.package(package).shadowing.contains(&rival) {
        return Ok(());
    }
    if !crate::environment::is_borrowed_name(heap, rival) {
        return Err(conflict(package, symbol, rival));
    }
    remove(heap, package, rival);
    Ok(())
}

fn make_present(heap: &mut Heap, package: Value, symbol: Value, visibility: Visibility) {
    let cells = heap.symbol_mut(symbol);
    cells.package = cells.package.non_nil().unwrap_or(package);
    let name = cells.name.clone();
    if heap.package_mut(package).present.insert(name, (symbol, visibility)).is_none() {
        heap.charge_lasting(Package::ENTRY_BYTES);
    }
}

fn present(heap: &Heap, package: Value, name: &str) -> Option<Value> {
    heap.package(package).present.get(name).map(|&(symbol, _)| symbol)
}

fn remove(heap: &mut Heap, package: Value, symbol: Value) {
    let cells = heap.symbol_mut(symbol);
    if cells.package == package {
        cells.package = NIL;
    }
    let name = cells.name.clone();
    heap.package_mut(package).present.remove(&name);
    heap.package_mut(package).shadowing.retain(|&shadowing| shadowing != symbol);
}

fn add_shadowing(heap: &mut Heap, package: Value, symbol: Value) {
    let shadowing = &mut heap.package_mut(package).shadowing;
    if !shadowing.contains(&symbol) {
        shadowing.push(symbol);
    }
}

/// How `symbol` is accessible in `package`, as it has to be.
fn accessible(heap: &Heap, package: Value, symbol: Value) -> Result<Visibility> {
    match heap.find_symbol(package, heap.name(symbol)) {
        Some((found, visibility)) if found == symbol => Ok(visibility),
        _ => Err(package_error(package, "~S is not accessible in ~A.", &[symbol, package])),
    }
}

pub(super) fn use_packages(heap: &mut Heap, designators: Value, package: Value) -> Result<()> {
    for designator in one_or_many(heap, designators)? {
        let used = living(heap, Some(designator))?;
        if used == Package::KEYWORD || package == Package::KEYWORD {
            return Err(package_error(package, "KEYWORD can neither use nor be used.", &[]));
        }
        let contents = heap.package(package);
        if used == package || contents.uses.contains(&used) {
            continue;
        }
        if !(contents.uses.is_empty() && contents.present.is_empty()) {
            externals(heap, used)
                .into_iter()
                .try_for_each(|symbol| make_way(heap, package, symbol))?;
        }
        heap.package_mut(package).uses.push(used);
        heap.charge_lasting(size_of::<Value>());
    }
    Ok(())
}

builtins! {
    /// The symbol called `string` in `package`, made if need be, and how it was accessible before.
    "intern" (string &optional package) |vm| {
        let (name, package) = (vm.heap.expect_text(string)?, mentioned(vm, package)?);
        let found = match vm.heap.find_symbol(package, &name) {
            Some((symbol, visibility)) => [symbol, status(&mut vm.heap, visibility)],
            None => [vm.heap.add_symbol(package, &name), NIL],
        };
        vm.values(&found)
    }

    /// The symbol called `string` in `package`, and :internal, :external or :inherited; or NIL.
    "find-symbol" (string &optional package) |vm| {
        let package = mentioned(vm, package)?;
        let found = vm.heap.find_symbol(package, &vm.heap.expect_text(string)?);
        let found = found.map_or([NIL, NIL], |(symbol, seen)| [symbol, status(&mut vm.heap, seen)]);
        vm.values(&found)
    }

    /// Removes `symbol` from `package`, and says whether it was there.
    "unintern" (symbol &optional package) |heap| {
        let (package, name) = (living(heap, package)?, heap.name(symbol.expect_symbol()?));
        if present(heap, package, name) != Some(symbol) {
            return Ok(NIL);
        }
        refuse_if_built_in(package)?;
        let offered = |&used: &Value| heap.package(used).present.get(name).copied();
        let mut uncovered = (heap.package(package).uses.iter().filter_map(offered))
            .filter_map(|(found, seen)| (seen == Visibility::External).then_some(found));
        if let Some(first) = uncovered.next()
            && let Some(other) = uncovered.find(|&other| other != first)
        {
            return Err(conflict(package, first, other));
        }
        remove(heap, package, symbol);
        Ok(T)
    }

    /// Makes `symbols` external in `package`, so that the packages that use it inherit them.
    "export" (symbols &optional package) |heap| {
        let package = living(heap, package)?;
        for symbol in symbol_list(heap, symbols)? {
            accessible(heap, package, symbol)?;
            users(heap, package).into_iter().try_for_each(|user| make_way(heap, user, symbol))?;
            make_present(heap, package, symbol, Visibility::External);
        }
        Ok(T)
    }

    /// Makes `symbols` internal in `package` again.
    "unexport" (symbols &optional package) |heap| {
        let package = living(heap, package)?;
        for symbol in symbol_list(heap, symbols)? {
            if accessible(heap, package, symbol)? == Visibility::External {
                refuse_if_built_in(package)?;
                make_present(heap, package, symbol, Visibility::Internal);
            }
        }
        Ok(T)
    }

    /// Makes `symbols` present in `package`, so that they need no prefix there.
    "import" (symbols &optional package) |heap| {
        let package = living(heap, package)?;
        for symbol in symbol_list(heap, symbols)? {
            make_way(heap, package, symbol)?;
            if let Some(rival) = rival(heap, package, symbol) {
                return Err(conflict(package, symbol, rival));
            }
            if present(heap, package, heap.name(symbol)).is_none() {
                let is_keyword = package == Package::KEYWORD;
                let visibility =
                    if is_keyword { Visibility::External } else { Visibility::Internal };
                make_present(heap, package, symbol, visibility);
            }
        }
        Ok(T)
    }

    /// Imports `symbols` into `package`, in place of any others with their names.
    "shadowing-import" (symbols &optional package) |heap| {
        let package = living(heap, package)?;
        for symbol in symbol_list(heap, symbols)? {
            let old = present(heap, package, heap.name(symbol));
            if old != Some(symbol) {
                refuse_if_built_in(package)?;
                old.into_iter().for_each(|old| remove(heap, package, old));
                make_present(heap, package, symbol, Visibility::Internal);
            }
            add_shadowing(heap, package, symbol);
        }
        Ok(T)
    }

    /// Gives `package` its own symbol for each of `names`, which hides any that it would inherit.
    "shadow" (names &optional package) |heap| {
        let package = living(heap, package)?;
        for name in one_or_many(heap, names)? {
            let name = heap.designated_text(name)?;
            if present(heap, package, &name).is_none() && heap.find_symbol(package, &name).is_some() {
                refuse_if_built_in(package)?;
            }
            let symbol =
                present(heap, package, &name).unwrap_or_else(|| heap.add_symbol(package, &name));
            add_shadowing(heap, package, symbol);
        }
        Ok(T)
    }

    /// Makes `package` inherit the external symbols of `packages-to-use`.
    "use-package" (packages_to_use &optional package) |vm| {
        for used in one_or_many(&vm.heap, packages_to_use)? {
            mentioned(vm, Some(used))?;
        }
        let package = living(&vm.heap, package)?;
        use_packages(&mut vm.heap, packages_to_use, package).map(|()| T)
    }

    /// Undoes `use-package`.
    "unuse-package" (packages_to_unuse &optional package) |heap| {
        let package = living(heap, package)?;
        refuse_if_built_in(package)?;
        for designator in one_or_many(heap, packages_to_unuse)? {
            let unused = living(heap, Some(designator))?;
            heap.package_mut(package).uses.retain(|&used| used != unused);
        }
        Ok(T)
    }

    /// The symbols, in order of name, whose status in `package` is among the keywords `statuses`.
    "%package-symbols" (package statuses) |heap| {
        let (package, statuses) = (living(heap, Some(package))?, heap.to_vec(statuses)?);
        let mut found: Vec<_> = heap.package(package).symbols().map(|(symbol, _)| symbol).collect();
        found.extend(heap.package(package).uses.iter().flat_map(|&used| externals(heap, used)));
        found.retain(|&symbol| {
            accessible(heap, package, symbol).is_ok_and(|seen| statuses.contains(&status(heap, seen)))
        });
        found.sort_by_key(|&symbol| heap.name(symbol));
        found.dedup();
        Ok(heap.list(&found))
    }
}
