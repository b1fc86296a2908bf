//! Copies values between Lisp and the host.

use super::Handle;
use runtime::syntax::{self, Reader, TextInput};
use runtime::value::{self, NIL, Object, T, nested};
use runtime::vm::Vm;
use stdlib::prin1;

/// A copy of a Lisp value.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Value {
    /// `NIL`: false, and the empty list.
    Nil,
    /// `T`.
    True,
    /// An integer that fits.
    Integer(i64),
    /// A single or double float. It goes into Lisp as a double.
    Float(f64),
    /// A character.
    Character(char),
    /// A string.
    String(String),
    /// Any other symbol, as it prints: `NORTH` or `:COST`. Going into Lisp, the text is never run or
    /// taken for a number. If it is not one symbol, it becomes the name of one as it stands.
    Symbol(String),
    /// A proper list that is not empty.
    List(Vec<Value>),
    /// Anything else, as it prints. It can go back into Lisp if that text can be read.
    Other(String),
    /// The very object that a handle holds. Lisp never gives this out by itself.
    Held(Handle),
}

/// A `Value` is dropped, compared and printed by recursion, so deeper lists are given as text.
const DEEPEST_LIST: usize = 200;

pub(super) fn export(vm: &mut Vm, value: value::Value) -> value::Result<Value> {
    export_at(vm, value, 0)
}

fn export_at(vm: &mut Vm, value: value::Value, depth: usize) -> value::Result<Value> {
    let integer = match vm.heap.object(value) {
        Some(Object::Bignum(n)) => i64::try_from(n.to_big()).ok(),
        _ => value.as_fixnum(),
    };
    let atom = (integer.map(Value::Integer))
        .or(vm.heap.as_float(value).map(Value::Float))
        .or(value.as_char().map(Value::Character))
        .or_else(|| vm.heap.text(value).map(Value::String));
    vm.heap.root(value);
    Ok(match (value, atom, vm.heap.to_vec(value)) {
        (NIL, ..) => Value::Nil,
        (T, ..) => Value::True,
        (_, Some(atom), _) => atom,
        (.., Ok(items)) if depth < DEEPEST_LIST => {
            let items =
                items.into_iter().map(|item| nested(vm, |vm| export_at(vm, item, depth + 1)));
            Value::List(items.collect::<value::Result<_>>()?)
        }
        _ if value.is_symbol() => Value::Symbol(prin1(vm, value)?),
        _ => Value::Other(prin1(vm, value)?),
    })
}

/// The result is rooted.
pub(super) fn import(vm: &mut Vm, value: &Value) -> value::Result {
    let imported = match value {
        Value::Nil => NIL,
        Value::True => T,
        Value::Integer(n) => vm.heap.integer(*n),
        Value::Float(x) => vm.heap.double(*x),
        Value::Character(character) => (*character).into(),
        Value::String(text) => vm.heap.new_string(text),
        Value::Symbol(text) => symbol(vm, text)?,
        Value::Other(text) => read(vm, text)?,
        Value::Held(handle) => handle.object(vm)?,
        Value::List(items) => {
            let items = items.iter().map(|item| nested(vm, |vm| import(vm, item)));
            let items = items.collect::<value::Result<Vec<_>>>()?;
            vm.heap.list(&items)
        }
    };
    Ok(vm.heap.root(imported))
}

fn symbol(vm: &mut Vm, text: &str) -> value::Result {
    let input = open(vm, text);
    let symbol = Reader::new(vm, input).read_lone_symbol()?;
    Ok(symbol.unwrap_or_else(|| vm.heap.intern(vm.heap.current_package(), text)))
}

fn open(vm: &mut Vm, text: &str) -> value::Value {
    let input = vm.heap.new_native(TextInput::new(text.into()));
    vm.heap.root(input)
}

pub(super) fn read(vm: &mut Vm, text: &str) -> value::Result {
    let input = open(vm, text);
    syntax::read(vm, input)?.ok_or_else(|| value::Error::plain("END-OF-FILE", "The text is empty."))
}
