//! `format`. A control string is parsed whole, so a malformed one prints nothing, and is then run
//! into a buffer, which is written in one piece.

mod control;
mod decimal;
mod directive;
mod fields;
mod floats;
mod flow;
mod layout;
mod numerals;
mod output;
mod parse;
mod run;
#[cfg(test)]
mod tests;

use self::control::Control;
use self::output::Output;
use self::run::{Arguments, Formatter};
use super::streams;
use crate::value::{Error, NIL, Result, T, Value};
use crate::vm::{Vm, builtins};

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
}

/// Runs a control, and gives its text even if it ends in an error. The result is how many
/// arguments it used.
fn render(vm: &mut Vm, column: usize, control: Value, items: &[Value]) -> (String, Result<usize>) {
    let mut formatter = Formatter { vm, output: Output::starting_at(column) };
    let mut arguments = Arguments::new(items);
    let result = formatter.run_control(control, &mut arguments);
    (formatter.output.into_text(), result.map(|()| items.len() - arguments.remaining().len()))
}

pub(crate) fn format_to_string(vm: &mut Vm, control: Value, arguments: &[Value]) -> Result<String> {
    let mark = vm.root_count();
    vm.root(control);
    vm.root_all(arguments);
    let (text, result) = render(vm, 0, control, arguments);
    vm.release_roots(mark);
    result.map(|_| text)
}

/// Returns how many arguments the control used.
fn format_to_stream(vm: &mut Vm, stream: Value, control: Value, items: &[Value]) -> Result<usize> {
    let column = streams::column(vm, stream)?;
    let (text, result) = render(vm, column, control, items);
    let written = streams::write_str(vm, stream, &text);
    result.and_then(|used| written.map(|()| used))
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
        let is_string = vm.is_string(destination);
        if is_string && vm.array(destination).is_none_or(|array| array.fill_pointer.is_none()) {
            return Err(bad_destination(destination));
        }
        let control = control.ok_or_else(|| {
            Error::program("FORMAT needs a destination and a control string.", &[])
        })?;
        if destination.is_nil() {
            let text = format_to_string(vm, control, arguments)?;
            return Ok(vm.new_string(&text));
        }
        if is_string || control.is_function() {
            let arguments = vm.list(arguments);
            return vm.call_named("%FORMAT-THROUGH-STREAM", &[destination, control, arguments]);
        }
        let stream = if destination == T { NIL } else { destination };
        format_to_stream(vm, stream, control, arguments).map(|_| NIL)
    }

    /// Like FORMAT to a stream designator, but returns the arguments that were not used.
    "%format" (stream control arguments) |vm| {
        let items = vm.to_vec(arguments)?;
        vm.root_all(&items);
        let used = format_to_stream(vm, stream, control, &items)?;
        Ok(vm.list(&items[used..]))
    }

    /// Signals an error if the string CONTROL is malformed.
    "%check-format" (control) |vm| {
        parse::parse(&Control::new(vm.expect_text(control)?)).map(|_| control)
    }
}
