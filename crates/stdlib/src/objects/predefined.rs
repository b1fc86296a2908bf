//! The classes that need no `defclass`. Each is made when it is first used.

use std::sync::LazyLock;

use foldhash::HashMap;

use runtime::value::{Class, ClassKind, Heap, NIL, Owned, T, Value, sym};

/// The name of each built-in class, then its superclasses other than T.
const BUILT_IN: &[&str] = &[
    "T",
    "NUMBER",
    "COMPLEX NUMBER",
    "REAL NUMBER",
    "FLOAT REAL NUMBER",
    "SINGLE-FLOAT FLOAT REAL NUMBER",
    "DOUBLE-FLOAT FLOAT REAL NUMBER",
    "RATIONAL REAL NUMBER",
    "RATIO RATIONAL REAL NUMBER",
    "INTEGER RATIONAL REAL NUMBER",
    "FIXNUM INTEGER RATIONAL REAL NUMBER",
    "BIGNUM INTEGER RATIONAL REAL NUMBER",
    "CHARACTER",
    "SYMBOL",
    "SEQUENCE",
    "LIST SEQUENCE",
    "CONS LIST SEQUENCE",
    "NULL SYMBOL LIST SEQUENCE",
    "ARRAY",
    "SIMPLE-ARRAY ARRAY",
    "VECTOR ARRAY SEQUENCE",
    "SIMPLE-VECTOR VECTOR SIMPLE-ARRAY ARRAY SEQUENCE",
    "SIMPLE-NUMBER-VECTOR VECTOR SIMPLE-ARRAY ARRAY SEQUENCE",
    "STRING VECTOR ARRAY SEQUENCE",
    "SIMPLE-STRING STRING VECTOR SIMPLE-ARRAY ARRAY SEQUENCE",
    "BIT-VECTOR VECTOR ARRAY SEQUENCE",
    "SIMPLE-BIT-VECTOR BIT-VECTOR VECTOR SIMPLE-ARRAY ARRAY SEQUENCE",
    "FUNCTION",
    "GENERIC-FUNCTION FUNCTION",
    "STANDARD-GENERIC-FUNCTION GENERIC-FUNCTION FUNCTION",
    "HASH-TABLE",
    "PACKAGE",
    "PATHNAME",
    "LOGICAL-PATHNAME PATHNAME",
    "RANDOM-STATE",
    "READTABLE",
    "STREAM",
    "BROADCAST-STREAM STREAM",
    "CONCATENATED-STREAM STREAM",
    "ECHO-STREAM STREAM",
    "FILE-STREAM STREAM",
    "STRING-STREAM STREAM",
    "SYNONYM-STREAM STREAM",
    "TWO-WAY-STREAM STREAM",
    "METHOD-COMBINATION",
];

const STANDARD: &[&str] = &[
    "STANDARD-OBJECT",
    "CLASS STANDARD-OBJECT",
    "BUILT-IN-CLASS CLASS STANDARD-OBJECT",
    "STANDARD-CLASS CLASS STANDARD-OBJECT",
    "STRUCTURE-CLASS CLASS STANDARD-OBJECT",
    "CONDITION-CLASS CLASS STANDARD-OBJECT",
];

const STRUCTURE: &[&str] = &["STRUCTURE-OBJECT"];

/// Makes the predefined class called `name`, if there is one.
pub(super) fn define(heap: &mut Heap, name: Value) -> Option<Value> {
    // A test for a type that is no class, such as `unsigned-byte`, comes here each time.
    static ROWS: LazyLock<HashMap<&str, (ClassKind, &str)>> = LazyLock::new(|| {
        let tables = [
            (ClassKind::BuiltIn, BUILT_IN),
            (ClassKind::Standard, STANDARD),
            (ClassKind::Structure, STRUCTURE),
        ];
        let rows =
            tables.into_iter().flat_map(|(kind, rows)| rows.iter().map(move |&row| (kind, row)));
        rows.map(|(kind, row)| (row.split(' ').next().unwrap_or(row), (kind, row))).collect()
    });
    let &(kind, row) = ROWS.get(heap.name(name))?;
    let mut names = row.split(' ').map(|name| heap.system_symbol(name));
    let is_ours = names.next() == Some(name);
    let ancestors: Vec<_> = names.collect();
    is_ours.then(|| install(heap, name, kind, &ancestors))
}

/// The class of the values that Rust code knows as `name`.
#[inline]
pub fn class_named(heap: &mut Heap, name: Value) -> Value {
    (heap.info(name, sym::CLASS).non_nil())
        .or_else(|| define(heap, name))
        .unwrap_or_else(|| install(heap, name, ClassKind::BuiltIn, &[]))
}

fn install(heap: &mut Heap, name: Value, kind: ClassKind, ancestors: &[Value]) -> Value {
    let ancestors = ancestors.iter().copied().chain((name != T).then_some(T));
    let ancestors: Vec<_> = ancestors.map(|ancestor| class_named(heap, ancestor)).collect();
    let class = new_class(heap, name, kind, &ancestors);
    heap.set_info(name, sym::CLASS, class);
    class
}

pub(super) fn new_class(
    heap: &mut Heap,
    name: Value,
    kind: ClassKind,
    ancestors: &[Value],
) -> Value {
    let empty = Class { name, kind, precedence: vec![], slot_names: vec![], properties: NIL };
    let class = heap.new_owned(Owned::Class(empty));
    if let Some(Owned::Class(contents)) = heap.owned_mut(class) {
        contents.precedence = [&[class], ancestors].concat();
    }
    class
}
