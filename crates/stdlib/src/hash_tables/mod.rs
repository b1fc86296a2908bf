//! The hash tables chapter.

mod own_tests;

use std::hash::BuildHasher;

use runtime::builtins;
use runtime::value::{Equality, Error, Heap, NIL, Named, Result, T, Table, Value, Weakness, sym};
use runtime::vm::Vm;

const TESTS: [(Value, Equality); 4] = [
    (sym::EQ, Equality::Eq),
    (sym::EQL, Equality::Eql),
    (sym::EQUAL, Equality::Equal),
    (sym::EQUALP, Equality::Equalp),
];

const WEAKNESSES: [(&str, Weakness); 4] = [
    ("KEY", Weakness::Key),
    ("VALUE", Weakness::Value),
    ("KEY-AND-VALUE", Weakness::KeyAndValue),
    ("KEY-OR-VALUE", Weakness::KeyOrValue),
];

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
    vm.hooks.call_with_own_hash_test = own_tests::call_again;
}

builtins! {
    /// A new hash table, whose `test` is `eq`, `eql`, `equal` or `equalp`; or any other, given a
    /// `hash-function` or `ext:define-hash-table-test`. It grows by itself, and keeps its entries
    /// in the order they were added. As on CLISP, `initial-contents` is an association list.
    /// `weakness` is `:key`, `:value`, `:key-and-value` or `:key-or-value`.
    "make-hash-table" (
        &key test _size _rehash_size _rehash_threshold initial_contents hash_function
        _synchronized weakness weak _warn_if_needs_rehash_after_gc _key_type _value_type
    ) |vm| {
        let table = new_table(vm, test.unwrap_or(sym::EQL), hash_function.into())?;
        vm.heap.table_mut(table)?.weakness = named_weakness(&vm.heap, weakness.or(weak).into())?;
        let pairs = vm.heap.to_vec(initial_contents.into())?;
        vm.heap.root(table);
        vm.heap.root_all(&pairs);
        for pair in pairs {
            let (key, value) = (vm.heap.car(pair)?, vm.heap.cdr(pair)?);
            put(vm, table, key, value)?;
        }
        Ok(table)
    }

    /// A new hash table for the states of a search. It compares lists, strings, arrays, structures
    /// and hash tables by their contents, and tells upper case from lower.
    "rlisp:make-state-table" () |heap| { Ok(heap.new_table(Equality::Content)) }

    /// True if `object` is a hash table.
    "hash-table-p" (object) |heap| { Ok(heap.as_table(object).is_some().into()) }

    /// The value of `key` in `table`, or `default`. The second value says whether it was there.
    "gethash" (key table &optional default) |vm| {
        let found = match vm.heap.table(table)?.own_test {
            NIL => vm.heap.look_up(table, key)?,
            _ => own_tests::get(vm, table, key)?,
        };
        match found {
            Some(value) => vm.values(&[value, T]),
            None => vm.values(&[default.into(), NIL]),
        }
    }

    /// Sets the value of `key` in `table`.
    "(setf gethash)" (value key table &optional _default) |heap| {
        heap.table_put(table, key, value).map(|()| value)
    }

    /// Removes `key` from `table`, and says whether it was there.
    "remhash" (key table) |heap| { Ok(heap.table_remove(table, key)?.into()) }

    /// Removes every entry of `table`.
    "clrhash" (table) |heap| {
        heap.table_mut(table)?.clear();
        Ok(table)
    }

    /// The number of entries in `table`.
    "hash-table-count" (table) |heap| { Ok(heap.table(table)?.count().into()) }

    /// The number of entries that `table` has room for.
    "hash-table-size" (table) |heap| { Ok(heap.table(table)?.capacity().into()) }

    /// The factor by which `table` grows.
    "hash-table-rehash-size" (table) |heap| { heap.table(table).map(|_| 2.0.into()) }

    /// How full `table` is when it grows.
    "hash-table-rehash-threshold" (table) |heap| { heap.table(table).map(|_| 1.0.into()) }

    /// The name of the function that compares the keys of `table`.
    "hash-table-test" (table) |heap| {
        let &Table { test, own_test, .. } = heap.table(table)?;
        if own_test.is_true() {
            return heap.car(own_test);
        }
        Ok(TESTS.iter().find(|&&(_, known)| known >= test).map(|&(name, _)| name).into())
    }

    /// The `:weakness` that `table` was made with, or NIL.
    "ext:hash-table-weakness" (table) |heap| {
        let weakness = heap.table(table)?.weakness;
        let name = WEAKNESSES.iter().find(|&&(_, known)| Some(known) == weakness);
        Ok(name.map(|(name, _)| heap.keyword(name)).into())
    }

    /// The position of the first entry of `table` after `position`, which starts as -1; or NIL.
    "%next-entry" (table position) |heap| {
        let from = position.as_index().map_or(0, |last| last + 1);
        Ok(heap.table(table)?.entry_from(from).map(|(found, ..)| Value::from(found)).into())
    }

    /// The key at a position that `%next-entry` has just given.
    "%entry-key" (table position) |heap| {
        Ok(heap.table(table)?.entry_from(position.expect_index()?).map(|(_, key, _)| key).into())
    }

    /// The value at a position that `%next-entry` has just given.
    "%entry-value" (table position) |heap| {
        Ok(heap.table(table)?.entry_from(position.expect_index()?).map(|(.., value)| value).into())
    }

    /// A hash code, which is the same for objects that are `equal`.
    "sxhash" (object) |heap| {
        let hash = match object.is_symbol() {
            true => foldhash::fast::FixedState::default().hash_one(heap.name(object)),
            false => heap.hash(Equality::Equal, object),
        };
        Ok(Value::fixnum((hash >> 2) as i64))
    }
}

fn put(vm: &mut Vm, table: Value, key: Value, value: Value) -> Result<()> {
    match vm.heap.table(table)?.own_test {
        NIL => vm.heap.table_put(table, key, value),
        _ => own_tests::put(vm, table, key, value),
    }
}

fn named_weakness(heap: &Heap, name: Value) -> Result<Option<Weakness>> {
    match WEAKNESSES.iter().find(|&&(known, _)| heap.keyword_name(name) == Some(known)) {
        Some(&(_, weakness)) => Ok(Some(weakness)),
        None if name == NIL => Ok(None),
        // CLISP's other spelling.
        None if name == T => Ok(Some(Weakness::Key)),
        None => {
            Err(Error::wrong_type(name, "(member nil :key :value :key-and-value :key-or-value)"))
        }
    }
}

fn standard_test(vm: &Vm, test: Value) -> Option<Equality> {
    let name = vm.builtin_symbol(test).unwrap_or(test);
    TESTS.iter().find(|&&(known, _)| known == name).map(|&(_, test)| test)
}

fn new_table(vm: &mut Vm, test: Value, hash_function: Value) -> Result {
    if let (Some(test), NIL) = (standard_test(vm, test), hash_function) {
        return Ok(vm.heap.new_table(test));
    }
    match vm.call_named(Named::HashTest, &[test, hash_function])? {
        own_test if own_test.is_cons() => own_tests::new_table(vm, own_test),
        name => standard_test(vm, name).map(|test| vm.heap.new_table(test)).ok_or_else(|| {
            Error::simple("~S cannot be the test of a hash table.", &[test])
                .with_help("use `eq`, `eql`, `equal` (lists and strings) or `equalp` (arrays too)")
        }),
    }
}
