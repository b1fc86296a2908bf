//! Package-local nicknames: names that a package has for others, which count while it is current.

use super::{living, mentioned, package_error};
use runtime::builtins;
use runtime::value::{Heap, Value};

/// Removes every local nickname of `package`, which is being deleted.
pub(super) fn forget(heap: &mut Heap, package: Value) {
    for user in nicknaming(heap, package) {
        heap.package_mut(user).local_nicknames.retain(|&(_, named)| named != package);
    }
}

/// The packages that have a local nickname for `package`.
fn nicknaming(heap: &Heap, package: Value) -> Vec<Value> {
    let has_one =
        |&user: &Value| heap.package(user).local_nicknames.iter().any(|it| it.1 == package);
    heap.all_packages().filter(has_one).collect()
}

builtins! {
    /// Makes `nickname` stand for `actual-package` while `package` is the current one.
    "ext:add-package-local-nickname" (nickname actual_package &optional package) |vm| {
        let actual = mentioned(vm, Some(actual_package))?;
        let heap = &mut vm.heap;
        let (name, package) = (heap.designated_text(nickname)?, living(heap, package)?);
        let refuse = |control| Err(package_error(package, control, &[nickname, package]));
        if matches!(&*name, "CL" | "COMMON-LISP" | "KEYWORD") {
            return refuse("~A cannot be a local nickname in ~A: it is a standard name.");
        }
        if heap.package(package).names.contains(&name) {
            return refuse("~A cannot be a local nickname in ~A, which has that name itself.");
        }
        match heap.package(package).local_nicknames.iter().find(|it| it.0 == name) {
            Some(&(_, named)) if named == actual => {}
            Some(_) => return refuse("~A is a local nickname of another package in ~A already."),
            None => {
                heap.charge_lasting(size_of::<(String, Value)>() + name.len());
                heap.package_mut(package).local_nicknames.push((name, actual));
            }
        }
        Ok(package)
    }

    /// Takes the local nickname `nickname` from `package`, and says whether it had it.
    "ext:remove-package-local-nickname" (nickname &optional package) |heap| {
        let (name, package) = (heap.designated_text(nickname)?, living(heap, package)?);
        let nicknames = &mut heap.package_mut(package).local_nicknames;
        let place = nicknames.iter().position(|it| it.0 == name);
        Ok(place.map(|place| nicknames.remove(place)).is_some().into())
    }

    /// A list with a pair (nickname . actual-package) for each local nickname that `package` has.
    "ext:package-local-nicknames" (package) |heap| {
        let nicknames = heap.package(living(heap, Some(package))?).local_nicknames.clone();
        let pairs = nicknames.into_iter().map(|(name, actual)| {
            let name = heap.new_string(&name);
            heap.cons(name, actual)
        });
        let pairs: Vec<_> = pairs.collect();
        Ok(heap.list(&pairs))
    }

    /// The packages that have a local nickname for `package`.
    "ext:package-locally-nicknamed-by-list" (package) |heap| {
        let users = nicknaming(heap, living(heap, Some(package))?);
        Ok(heap.list(&users))
    }
}
