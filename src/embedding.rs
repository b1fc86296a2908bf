//! The public interface for running Lisp inside another program.

use std::rc::Rc;

use crate::builtins::{foreign, prin1, streams};
use crate::course::new_vm;
use crate::syntax::{self, TextInput};
use crate::value::{self, Halt, NIL, Object, Source, T, nested};
use crate::vm::{Settings, Vm};

/// A Common Lisp interpreter. Each has its own heap and definitions, and stays on one thread.
pub struct Interpreter {
    vm: Vm,
}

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
    /// Any other symbol, as it prints: `NORTH` or `:COST`.
    Symbol(String),
    /// A proper list that is not empty.
    List(Vec<Value>),
    /// Anything else, as it prints. It can go back into Lisp if that text can be read.
    Other(String),
}

/// Why an evaluation did not return.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// No handler took a Lisp error. The interpreter keeps its definitions, and can go on.
    #[error("{message}")]
    #[non_exhaustive]
    Unhandled {
        /// The condition's report.
        message: String,
        /// The line of the faulty expression in the text that it was read from, counted from 1.
        line: Option<usize>,
    },
    /// The program called `quit` or `exit` with this status.
    #[error("the program exited with status {0}")]
    Exit(i32),
}

/// A `Value` is dropped, compared and printed by recursion, so deeper lists are given as text.
const DEEPEST_LIST: usize = 200;

impl Interpreter {
    /// An interpreter with the standard library, on the process's standard streams.
    pub fn new() -> Interpreter {
        Interpreter { vm: new_vm(Settings::default()) }
    }

    /// Evaluates each form of `text`, and returns the first value of the last.
    pub fn eval(&mut self, text: &str) -> Result<Value, Error> {
        self.run(|vm| {
            let (name, text) = ("<eval>".into(), text.to_string().into());
            let input = vm.open_source(Source { name, text, is_library: false });
            let mut last = NIL;
            while let Some(values) = vm.eval_next(input)? {
                last = vm.heap.root(values.first().copied().into());
            }
            export(vm, last, 0)
        })
    }

    /// Makes `function` the Lisp function `name`, which is read as Lisp reads a symbol.
    /// If it returns `Err`, Lisp signals an error with that message.
    pub fn register(
        &mut self,
        name: &str,
        function: impl Fn(&[Value]) -> Result<Value, String> + 'static,
    ) -> Result<(), Error> {
        let body = move |vm: &mut Vm, arguments: &[value::Value]| {
            let arguments = arguments.iter().map(|&argument| export(vm, argument, 0));
            let result = function(&arguments.collect::<value::Result<Vec<_>>>()?);
            import(vm, &result.map_err(|message| value::Error::plain("SIMPLE-ERROR", message))?)
        };
        self.run(|vm| {
            let name = read(vm, name)?;
            foreign::define(vm, name, Rc::new(body))
        })
    }

    fn run<V>(&mut self, body: impl FnOnce(&mut Vm) -> value::Result<V>) -> Result<V, Error> {
        let outcome = self.vm.toplevel(|vm| {
            let result = body(vm);
            let flushed = streams::flush(vm);
            result.and_then(|value| flushed.map(|()| value))
        });
        outcome.map_err(|halt| match (halt, self.vm.take_report()) {
            (Halt::Exit(status), _) => Error::Exit(status),
            (_, report) => Error::Unhandled {
                line: report.as_ref().and_then(|report| report.span).map(|span| {
                    self.vm.heap.source(span.source).line_and_column(span.start as usize).0
                }),
                message: report.map(|report| report.message).unwrap_or_default(),
            },
        })
    }
}

impl Default for Interpreter {
    fn default() -> Interpreter {
        Interpreter::new()
    }
}

fn export(vm: &mut Vm, value: value::Value, depth: usize) -> value::Result<Value> {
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
            let items = items.into_iter().map(|item| nested(vm, |vm| export(vm, item, depth + 1)));
            Value::List(items.collect::<value::Result<_>>()?)
        }
        _ if value.is_symbol() => Value::Symbol(prin1(vm, value)?),
        _ => Value::Other(prin1(vm, value)?),
    })
}

/// The result is rooted.
fn import(vm: &mut Vm, value: &Value) -> value::Result {
    let imported = match value {
        Value::Nil => NIL,
        Value::True => T,
        Value::Integer(n) => vm.heap.integer(*n),
        Value::Float(x) => vm.heap.double(*x),
        Value::Character(character) => (*character).into(),
        Value::String(text) => vm.heap.new_string(text),
        Value::Symbol(text) | Value::Other(text) => read(vm, text)?,
        Value::List(items) => {
            let items = items.iter().map(|item| nested(vm, |vm| import(vm, item)));
            let items = items.collect::<value::Result<Vec<_>>>()?;
            vm.heap.list(&items)
        }
    };
    Ok(vm.heap.root(imported))
}

fn read(vm: &mut Vm, text: &str) -> value::Result {
    let input = vm.heap.new_native(TextInput::new(text.into()));
    vm.heap.root(input);
    syntax::read(vm, input)?.ok_or_else(|| value::Error::plain("END-OF-FILE", "The text is empty."))
}
