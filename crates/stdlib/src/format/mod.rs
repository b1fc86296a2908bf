//! `format`. A control string is parsed whole, so a malformed one prints nothing, and is then run
//! into a buffer, which is written in one piece.

mod control;
mod decimal;
mod demand;
mod directive;
mod fields;
mod floats;
mod flow;
mod layout;
mod numerals;
mod output;
mod parse;
mod pretty;
mod recent;
mod run;
#[cfg(test)]
mod tests;

use self::control::Control;
pub use self::demand::demand;
use self::run::{Arguments, Formatter};
use super::streams::{extension_stream, is_stream};
use runtime::builtins;
use runtime::value::{Error, NIL, Result, T, Value};
use runtime::vm::Vm;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
}

pub(crate) fn format_to_string(vm: &mut Vm, control: Value, arguments: &[Value]) -> Result<String> {
    let mark = vm.heap.root_count();
    vm.heap.root(control);
    vm.heap.root_all(arguments);
    let mut formatter = Formatter::new(vm, None)?;
    let result = formatter.run_control(control, &mut Arguments::new(arguments));
    formatter.vm.heap.release_roots(mark);
    result.map(|()| formatter.output.into_text())
}

fn bad_destination(destination: Value) -> Error {
    Error::wrong_type(destination, "(or boolean stream (and string (not simple-array)))")
        .saying("FORMAT's first argument is where to write, which cannot be ~S.", &[destination])
        .with_help("put t first to print the text, or nil to return it: (format t \"...\")")
}

builtins! {
    /// Writes the text of CONTROL, with each directive, such as ~A or ~%, carried out on ARGUMENTS.
    /// DESTINATION is T for standard output, NIL to return a string, a stream, or a string with a
    /// fill pointer.
    "format" (destination &optional control &rest arguments) |vm| {
        let is_string = vm.heap.is_string(destination)
            && vm.heap.array(destination).is_some_and(|array| array.fill_pointer.is_some());
        if !(matches!(destination, NIL | T) || is_string || is_stream(&vm.heap, destination)) {
            return Err(bad_destination(destination));
        }
        let control = control.ok_or_else(|| {
            Error::program("FORMAT needs a destination and a control string.", &[])
        })?;
        if destination.is_nil() {
            let text = format_to_string(vm, control, arguments)?;
            return Ok(vm.heap.new_string(&text));
        }
        let stream = match destination {
            T => NIL,
            _ if is_string => extension_stream(&mut vm.heap, destination).map(|it| vm.heap.root(it))?,
            stream => stream,
        };
        Formatter::new(vm, Some(stream))?.run_and_flush(control, &mut Arguments::new(arguments))?;
        Ok(NIL)
    }

    /// Like FORMAT to a stream designator, but returns the arguments that were not used.
    "%format" (stream control arguments) |vm| {
        let items = vm.heap.to_vec(arguments)?;
        vm.heap.root_all(&items);
        let mut arguments = Arguments::new(&items);
        Formatter::new(vm, Some(stream))?.run_and_flush(control, &mut arguments)?;
        Ok(vm.heap.list(arguments.remaining()))
    }

    /// Runs CONTROL, the body of a logical block, on the elements of LIST.
    "%format-block-body" (stream control list) |vm| {
        let (items, ending) = pretty::block_arguments(vm, list)?;
        let mut arguments = Arguments { ending: ending.as_deref(), ..Arguments::new(&items) };
        let mut formatter = Formatter { is_in_block: true, ..Formatter::new(vm, Some(stream))? };
        formatter.run_and_flush(control, &mut arguments).map(|()| NIL)
    }

    /// Signals an error if the string CONTROL is malformed.
    "%check-format" (control) |heap| {
        parse::parse(&Control::new(heap.expect_text(control)?)).map(|_| control)
    }
}
