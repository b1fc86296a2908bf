//! Hash tables whose test and hash are the program's own functions. Those may signal, collect or
//! change the very table, so no position is kept across a call of either.

use foldhash::HashSet;
use smallvec::SmallVec;

use runtime::value::{Cause, Equality, Error, Named, Result, Value};
use runtime::vm::Vm;

pub(super) fn new_table(vm: &mut Vm, own_test: Value) -> Result {
    let table = vm.heap.new_table(Equality::Eq);
    vm.heap.table_mut(table)?.own_test = own_test;
    vm.heap.note_own_hash_test();
    Ok(table)
}

pub(super) fn get(vm: &mut Vm, table: Value, key: Value) -> Result<Option<Value>> {
    let (_, position) = locate(vm, table, key)?;
    let table = vm.heap.table(table)?;
    Ok(position.and_then(|position| table.entry_from(position)).map(|(.., value)| value))
}

pub(super) fn put(vm: &mut Vm, table: Value, key: Value, value: Value) -> Result<()> {
    vm.heap.root_all(&[key, value]);
    let place = locate(vm, table, key)?;
    vm.heap.table_store(table, place, key, value)
}

fn remove(vm: &mut Vm, table: Value, key: Value) -> Result<bool> {
    let (_, position) = locate(vm, table, key)?;
    if let Some(position) = position {
        vm.heap.table_mut(table)?.remove_at(position);
    }
    Ok(position.is_some())
}

/// Makes a call that the builtin `function` has given up, since it cannot call Lisp code.
/// This keeps those builtins as cheap as they can be for other tables.
pub(super) fn call_again(vm: &mut Vm, function: Value, arguments: &[Value]) -> Result {
    let is_own = |table| vm.heap.table(table).is_ok_and(|table| table.own_test.is_true());
    match (vm.builtin(function).map(|builtin| builtin.name), arguments) {
        (Some("equalp"), _) => vm.call_named(Named::EqualpByParts, arguments),
        (Some("remhash"), &[key, table]) if is_own(table) => {
            remove(vm, table, key).map(Value::from)
        }
        (Some("(setf gethash)"), &[value, key, table, ..]) if is_own(table) => {
            put(vm, table, key, value).map(|()| value)
        }
        _ => Err(Error::own_hash_test().caused_by(Cause::Other)),
    }
}

/// The hash of `key`, and the position of its entry if it has one.
fn locate(vm: &mut Vm, table: Value, key: Value) -> Result<(u64, Option<usize>)> {
    let functions = vm.heap.cdr(vm.heap.table(table)?.own_test)?;
    let (test, hasher) = (vm.heap.car(functions)?, vm.heap.car(vm.heap.cdr(functions)?)?);
    let hash = hash(vm, hasher, key)?;
    let mut tried = HashSet::default();
    // It goes round again only for keys that the test itself has added.
    loop {
        let mut untried = SmallVec::<[Value; 4]>::new();
        vm.heap.table(table)?.find(hash, |other| {
            untried.extend(Some(other).filter(|other| !tried.contains(other)));
            false
        });
        if untried.is_empty() {
            return Ok((hash, None));
        }
        vm.heap.root_all(&untried);
        for other in untried {
            if (other == key || vm.call(test, &[key, other])?.is_true())
                && let Some(position) = vm.heap.table(table)?.find(hash, |stored| stored == other)
            {
                return Ok((hash, Some(position)));
            }
            tried.insert(other);
        }
    }
}

/// What `hasher` makes of `key`, mixed, since a program's hashes are often small numbers.
fn hash(vm: &mut Vm, hasher: Value, key: Value) -> Result<u64> {
    let code = vm.call(hasher, &[key])?;
    if !code.is_fixnum() && vm.heap.bignum(code).is_none() {
        let control = "The hash function ~S must return an integer, but gave ~S for ~S.";
        let expected = vm.heap.system_symbol("INTEGER");
        let error = Error::new("TYPE-ERROR", control, &[hasher, code, key]);
        return Err(error.with_slot("DATUM", code).with_slot("EXPECTED-TYPE", expected));
    }
    Ok(vm.heap.hash(Equality::Eql, code))
}
