//! Writing characters, bytes and the printed forms of objects.

use super::console::{self, Console};
use super::failure::Failure;
use super::file::{Element, FileStream};
use super::gray::{ask, ask_for, is_gray};
use super::input::terminal;
use super::stream::{Kind, Stream, column_after, expect_open, substring, unsuited};
use crate::arrays::grow_to;
use crate::numbers::expect_integer;
use runtime::builtins;
use runtime::syntax::{self, TextInput};
use runtime::value::{CodePoint, Error, Heap, Items, NIL, Named, Result, T, Value, nested, sym};
use runtime::vm::Vm;

pub(crate) fn output_stream(heap: &mut Heap, designator: Value) -> Result {
    let stream = match designator {
        NIL => heap.special(sym::STANDARD_OUTPUT),
        T => terminal(heap),
        stream => stream,
    };
    if heap.native::<Stream>(stream).is_some() || is_gray(heap, stream) {
        return Ok(stream);
    }
    if heap.native::<TextInput>(stream).is_some() {
        return Err(unsuited(stream, "an output"));
    }
    Err(Error::wrong_type(stream, "stream").with_help(
        "the argument after the object is a stream; to print several things, use \
         (format t \"~a ~a~%\" x y)",
    ))
}

/// Writes to the stream that an output stream designator stands for. Only a Gray stream runs Lisp.
pub fn write_str(vm: &mut Vm, designator: Value, text: &str) -> Result<()> {
    let stream = output_stream(&mut vm.heap, designator)?;
    write_text(vm, stream, text)
}

/// Does `action` to each stream that `stream` passes its output on to.
fn forward(
    vm: &mut Vm,
    stream: Value,
    what: &str,
    mut action: impl FnMut(&mut Vm, Value) -> Result<()>,
) -> Result<()> {
    let targets = match &expect_open(&mut vm.heap, stream)?.kind {
        Kind::Broadcast(parts) => parts.clone(),
        Kind::TwoWay { output, .. } | Kind::Echo { output, .. } => vec![*output],
        &Kind::Synonym(variable) => vec![vm.heap.special(variable)],
        _ => return Err(unsuited(stream, what)),
    };
    targets.into_iter().try_for_each(|target| nested(vm, |vm| action(vm, target)))
}

pub(super) fn write_text(vm: &mut Vm, stream: Value, text: &str) -> Result<()> {
    if is_gray(&vm.heap, stream) {
        let string = vm.heap.new_string(text);
        return ask(vm, "WRITE-STRING", stream, &[string, NIL, NIL]).map(drop);
    }
    let open = expect_open(&mut vm.heap, stream)?;
    open.column = column_after(open.column, text);
    match &mut open.kind {
        Kind::Screen => console::write_screen(vm, text),
        Kind::Errors => console::write_errors(vm, text),
        Kind::StringOutput { text: collected, .. } => {
            collected.push_str(text);
            let length = collected.len();
            vm.heap.charge(text.len());
            // It is of no use unless it can become a string.
            vm.heap.reserve(length * size_of::<char>() / size_of::<Value>())
        }
        &mut Kind::StringExtension(string) => extend_string(&mut vm.heap, string, text),
        Kind::File(file) if file.is_output && file.element == Element::Character => {
            let written = file.text.write(&mut file.channel, text);
            written.map_err(|failure| unwritten(stream, file, failure))
        }
        _ => forward(vm, stream, "a character output", |vm, part| write_text(vm, part, text)),
    }
}

pub(super) fn unwritten(stream: Value, file: &FileStream, failure: impl Into<Failure>) -> Error {
    failure.into().into_error(stream, "write to", &file.name)
}

fn extend_string(heap: &mut Heap, string: Value, text: &str) -> Result<()> {
    let start = heap.vector_items(string).map_or(0, Items::len);
    let end = start + text.chars().count();
    if end > heap.array_items(string).map_or(0, Items::len) {
        if heap.array(string).is_some_and(|array| array.displacement.is_some()) {
            return Err(Error::simple("The displaced string ~S is full.", &[string]));
        }
        grow_to(heap, string, end, ' '.into())?;
    }
    heap.set_fill_pointer(string, end);
    let places = heap.text_mut(string).and_then(|all| all.get_mut(start..)).unwrap_or_default();
    places.iter_mut().zip(text.chars()).for_each(|(place, c)| *place = CodePoint(c.into()));
    Ok(())
}

pub(super) fn write_byte(vm: &mut Vm, stream: Value, byte: Value) -> Result<()> {
    let integer = expect_integer(&vm.heap, byte)?;
    if is_gray(&vm.heap, stream) {
        return ask(vm, "WRITE-BYTE", stream, &[byte]).map(drop);
    }
    match &mut expect_open(&mut vm.heap, stream)?.kind {
        Kind::File(file) if file.is_output && file.element != Element::Character => {
            let expected = || Error::wrong_type(byte, super::properties::type_text(file.element));
            let bytes = file.encode(&integer).ok_or_else(expected)?;
            file.channel.write(&bytes).map_err(|error| unwritten(stream, file, error))
        }
        _ => forward(vm, stream, "a binary output", |vm, part| write_byte(vm, part, byte)),
    }
}

/// How many characters are on the current line of an output stream designator.
pub fn column(vm: &mut Vm, designator: Value) -> Result<usize> {
    let stream = output_stream(&mut vm.heap, designator)?;
    if is_gray(&vm.heap, stream) {
        return ask_for(vm, "COLUMN", stream)?.map_or(Ok(0), Value::expect_index);
    }
    let open = expect_open(&mut vm.heap, stream)?;
    match open.kind {
        Kind::Screen => Ok(vm.state::<Console>().screen_column),
        Kind::Errors => Ok(vm.state::<Console>().error_column),
        Kind::StringOutput { .. } | Kind::File(_) => Ok(open.column),
        Kind::StringExtension(string) => {
            let text = vm.heap.string_items(string).unwrap_or_default();
            Ok(text.iter().rev().take_while(|item| item.to_char() != '\n').count())
        }
        _ => {
            let mut last = 0;
            forward(vm, stream, "an output", |vm, part| column(vm, part).map(|at| last = at))?;
            Ok(last)
        }
    }
}

pub(super) fn finish_output(vm: &mut Vm, stream: Value) -> Result<()> {
    if is_gray(&vm.heap, stream) {
        return ask(vm, "FINISH-OUTPUT", stream, &[]).map(drop);
    }
    match &mut expect_open(&mut vm.heap, stream)?.kind {
        Kind::Screen => console::flush(vm),
        Kind::Errors | Kind::StringOutput { .. } | Kind::StringExtension(_) => Ok(()),
        Kind::File(file) => file.channel.flush().map_err(|error| unwritten(stream, file, error)),
        _ => forward(vm, stream, "an output", finish_output),
    }
}

fn flush_designator(vm: &mut Vm, designator: Option<Value>) -> Result {
    let stream = output_stream(&mut vm.heap, designator.into())?;
    finish_output(vm, stream).map(|()| NIL)
}

/// What a Gray stream's own method for `operation` gives, or `None` for any other stream.
fn by_method(vm: &mut Vm, operation: &str, designator: Option<Value>) -> Result<Option<Value>> {
    let stream = output_stream(&mut vm.heap, designator.into())?;
    is_gray(&vm.heap, stream).then(|| ask(vm, operation, stream, &[])).transpose()
}

/// Whether the pretty printer is on, and could print `object` otherwise than the plain one does.
pub(crate) fn needs_layout(heap: &Heap, object: Value) -> bool {
    let has_entries = |table| heap.table(table).is_ok_and(|table| table.count() > 0);
    let is_atom = !object.is_cons() && !object.is_object();
    heap.special(sym::PRINT_PRETTY).is_true()
        && (!(is_atom || heap.is_string(object) || heap.is_number(object))
            || has_entries(heap.special(sym::PRINT_PPRINT_DISPATCH)))
}

/// Prints `object` as the printer variables say.
fn write_object(vm: &mut Vm, object: Value, stream: Value) -> Result {
    if needs_layout(&vm.heap, object) {
        vm.call_named(Named::WritePrettily, &[object, stream])?;
    } else {
        let text = syntax::write(vm, object)?;
        write_text(vm, stream, &text)?;
    }
    Ok(object)
}

fn write_with(
    vm: &mut Vm,
    bindings: &[(Value, Value)],
    object: Value,
    designator: Option<Value>,
) -> Result {
    let stream = output_stream(&mut vm.heap, designator.into())?;
    vm.heap.root(stream);
    vm.with_bindings(bindings, |vm| write_object(vm, object, stream))
}

/// The bindings that `prin1` makes.
pub(crate) const ESCAPED: &[(Value, Value)] = &[(sym::PRINT_ESCAPE, T)];
/// The bindings that `princ` makes.
pub(crate) const PLAIN: &[(Value, Value)] = &[(sym::PRINT_ESCAPE, NIL), (sym::PRINT_READABLY, NIL)];

/// The text of `object` as the printer variables and `bindings` say, for a place at `column`.
pub fn printed(
    vm: &mut Vm,
    bindings: &[(Value, Value)],
    object: Value,
    column: usize,
) -> Result<String> {
    vm.with_bindings(bindings, |vm| {
        if !needs_layout(&vm.heap, object) {
            return syntax::write(vm, object);
        }
        let text = vm.call_named(Named::PrettyText, &[object, column.into()])?;
        vm.heap.expect_text(text)
    })
}

/// Starts a new line, unless the stream is at the start of one. True if it did.
pub fn fresh_line(vm: &mut Vm, stream: Option<Value>) -> Result {
    if let Some(answer) = by_method(vm, "FRESH-LINE", stream)? {
        return Ok(answer);
    }
    let is_needed = column(vm, stream.into())? > 0;
    write_str(vm, stream.into(), if is_needed { "\n" } else { "" })?;
    Ok(is_needed.into())
}

builtins! {
    /// Writes `character` to `stream`.
    "write-char" (character &optional stream) |vm| {
        let letter = character.expect_char()?;
        let stream = output_stream(&mut vm.heap, stream.into())?;
        if is_gray(&vm.heap, stream) {
            return ask(vm, "WRITE-CHAR", stream, &[character]).map(|_| character);
        }
        write_text(vm, stream, letter.encode_utf8(&mut [0; 4]))?;
        Ok(character)
    }

    /// Writes the characters of `string` to `stream`.
    "write-string" (string &optional stream &key start end) |vm| {
        let text = substring(&vm.heap, string, start, end)?;
        let stream = output_stream(&mut vm.heap, stream.into())?;
        if is_gray(&vm.heap, stream) {
            let arguments = [string, start.into(), end.into()];
            return ask(vm, "WRITE-STRING", stream, &arguments).map(|_| string);
        }
        write_text(vm, stream, &text).map(|()| string)
    }

    /// Writes the characters of `string` to `stream`, and then a newline.
    "write-line" (string &optional stream &key start end) |vm| {
        let text = substring(&vm.heap, string, start, end)? + "\n";
        write_str(vm, stream.into(), &text).map(|()| string)
    }

    /// Writes the integer `byte` to a binary stream.
    "write-byte" (byte stream) |vm| { write_byte(vm, stream, byte).map(|()| byte) }

    /// Writes a newline.
    "terpri" (&optional stream) |vm| {
        if by_method(vm, "TERPRI", stream)?.is_none() {
            write_str(vm, stream.into(), "\n")?;
        }
        Ok(NIL)
    }

    /// Writes a newline unless `stream` is at the start of a line, and says whether it did.
    "fresh-line" (&optional stream) |vm| { fresh_line(vm, stream) }

    /// How many characters are on the current line of `stream`.
    "%column" (stream) |vm| { column(vm, stream).map(Value::from) }

    /// The stream that an output stream designator stands for.
    "%output-stream" (designator) |heap| { output_stream(heap, designator) }

    /// Sends on whatever `stream` has buffered.
    "finish-output" (&optional stream) |vm| { flush_designator(vm, stream) }

    /// Sends on whatever `stream` has buffered.
    "force-output" (&optional stream) |vm| {
        match by_method(vm, "FORCE-OUTPUT", stream)? {
            Some(_) => Ok(NIL),
            None => flush_designator(vm, stream),
        }
    }

    /// Does nothing, except to a Gray stream: output that has been written is never taken back.
    "clear-output" (&optional stream) |vm| { by_method(vm, "CLEAR-OUTPUT", stream).map(|_| NIL) }

    /// Prints `object` so that `read` could read it back: strings get their quotes.
    "prin1" (object &optional stream) |vm| { write_with(vm, ESCAPED, object, stream) }

    /// Prints `object` for people to read: strings get no quotes.
    "princ" (object &optional stream) |vm| { write_with(vm, PLAIN, object, stream) }

    /// Prints a newline, then `object` as `prin1` does, then a space.
    "print" (object &optional stream) |vm| {
        write_str(vm, stream.into(), "\n")?;
        write_with(vm, ESCAPED, object, stream)?;
        write_str(vm, stream.into(), " ").map(|()| object)
    }

    /// Prints `object`. Each keyword but `stream` binds the printer variable of that name.
    "write" (object &key stream array base case circle escape gensym length level lines
             miser_width pprint_dispatch pretty radix readably right_margin) |vm| {
        let settings = [
            ("*PRINT-ARRAY*", array),
            ("*PRINT-BASE*", base),
            ("*PRINT-CASE*", case),
            ("*PRINT-CIRCLE*", circle),
            ("*PRINT-ESCAPE*", escape),
            ("*PRINT-GENSYM*", gensym),
            ("*PRINT-LENGTH*", length),
            ("*PRINT-LEVEL*", level),
            ("*PRINT-LINES*", lines),
            ("*PRINT-MISER-WIDTH*", miser_width),
            ("*PRINT-PPRINT-DISPATCH*", pprint_dispatch),
            ("*PRINT-PRETTY*", pretty),
            ("*PRINT-RADIX*", radix),
            ("*PRINT-READABLY*", readably),
            ("*PRINT-RIGHT-MARGIN*", right_margin),
        ];
        let bindings: Vec<_> = (settings.into_iter())
            .filter_map(|(name, value)| value.map(|value| (vm.heap.system_symbol(name), value)))
            .collect();
        write_with(vm, &bindings, object, stream)
    }
}
