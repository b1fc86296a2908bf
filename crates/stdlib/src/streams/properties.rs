//! Asking about a stream, moving in it, and closing it.

use super::file::{Element, FileStream};
use super::gray::{ask, ask_for, is_gray};
use super::input::text_input;
use super::output::unwritten;
use super::stream::{Kind, Stream, expect_open, expect_stream, io_error};
use crate::environment::system;
use runtime::builtins;
use runtime::syntax::TextInput;
use runtime::system::Side;
use runtime::value::{Error, Heap, NIL, Owned, Result, T, Value, nested};
use runtime::vm::Vm;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Direction {
    Input,
    Output,
}

fn is_text_input(heap: &Heap, stream: Value) -> bool {
    heap.native::<TextInput>(stream).is_some()
}

pub(super) fn goes(vm: &mut Vm, stream: Value, direction: Direction) -> Result<bool> {
    let is_input = direction == Direction::Input;
    if is_text_input(&vm.heap, stream) {
        return Ok(is_input);
    }
    if is_gray(&vm.heap, stream) {
        let question = if is_input { "INPUT-STREAM-P" } else { "OUTPUT-STREAM-P" };
        return Ok(ask_for(vm, question, stream)?.is_some());
    }
    Ok(match &expect_stream(&mut vm.heap, stream)?.kind {
        Kind::Keyboard | Kind::SpentString | Kind::Concatenated(_) => is_input,
        Kind::TwoWay { .. } | Kind::Echo { .. } => true,
        Kind::File(file) if is_input => file.is_input,
        Kind::File(file) => file.is_output,
        &Kind::Synonym(variable) => {
            nested(vm, |vm| goes(vm, vm.heap.special(variable), direction))?
        }
        _ => !is_input,
    })
}

/// The stream that answers for a composite one.
fn innermost(vm: &mut Vm, stream: Value) -> Result {
    if is_text_input(&vm.heap, stream) || is_gray(&vm.heap, stream) {
        return Ok(stream);
    }
    let part = match &expect_stream(&mut vm.heap, stream)?.kind {
        Kind::Broadcast(parts) => parts.last().copied(),
        Kind::Concatenated(parts) => parts.first().copied(),
        Kind::TwoWay { input, .. } | Kind::Echo { input, .. } => Some(*input),
        &Kind::Synonym(variable) => Some(vm.heap.special(variable)),
        _ => None,
    };
    part.map_or(Ok(stream), |part| nested(vm, |vm| innermost(vm, part)))
}

fn kind(heap: &Heap, stream: Value) -> Option<&Kind> {
    heap.native::<Stream>(stream).map(|stream| &stream.kind)
}

pub(super) fn is_interactive(vm: &mut Vm, stream: Value) -> Result<bool> {
    let stream = innermost(vm, stream)?;
    Ok(matches!(kind(&vm.heap, stream), Some(Kind::Keyboard))
        && system(vm).is_terminal(Side::Keyboard))
}

pub(super) fn type_text(element: Element) -> String {
    match element {
        Element::Character => "character".into(),
        Element::Integer { bytes, is_signed: true } => format!("(signed-byte {})", bytes * 8),
        Element::Integer { bytes, is_signed: false } => format!("(unsigned-byte {})", bytes * 8),
    }
}

pub(crate) fn close(heap: &mut Heap, stream: Value, abort: bool) -> Result<()> {
    if is_text_input(heap, stream)
        && let Some(Owned::Native(text)) = heap.owned_mut(stream)
    {
        *text = Box::new(Stream { kind: Kind::SpentString, is_open: false, column: 0 });
    }
    let closing = expect_stream(heap, stream)?;
    // The console stays open, since errors must be reported somewhere.
    closing.is_open = matches!(closing.kind, Kind::Keyboard | Kind::Screen | Kind::Errors);
    let Kind::File(file) = &mut closing.kind else { return Ok(()) };
    let closed = file.channel.close(abort).map_err(|error| unwritten(stream, file, error));
    let mut files = super::open_files(heap);
    files.retain(|&file| file != stream);
    super::set_open_files(heap, &files);
    closed
}

fn position(heap: &mut Heap, stream: Value) -> Result {
    if let Some(text) = heap.native_mut::<TextInput>(stream) {
        return Ok(text.character_position().into());
    }
    match &mut expect_open(heap, stream)?.kind {
        Kind::File(file) => Ok(file.position().map_or(NIL, |at| heap.integer(at))),
        Kind::StringOutput { text, counted: (bytes, characters) } => {
            *characters += text[*bytes..].chars().count();
            *bytes = text.len();
            Ok((*characters).into())
        }
        Kind::Broadcast(_) => Ok(Value::fixnum(0)),
        _ => Ok(NIL),
    }
}

/// Moves to an element, or to the end if none is given, and says whether that was possible.
fn set_position(heap: &mut Heap, stream: Value, position: Option<usize>) -> Result<bool> {
    if let Some(here) = heap.native_mut::<TextInput>(stream).map(TextInput::character_position)
        && let ahead = position.unwrap_or(usize::MAX).saturating_sub(here)
        && let Some(input) = text_input(heap, stream, ahead)
    {
        let end = || here + input.rest().chars().count();
        return Ok(input.move_to_character(position.unwrap_or_else(end)));
    }
    let move_in = |file: &mut FileStream| file.set_position(position.map(|n| n as u64)).is_ok();
    Ok(match &mut expect_open(heap, stream)?.kind {
        Kind::File(file) => move_in(file),
        _ => false,
    })
}

builtins! {
    /// Whether `object` is a stream.
    "streamp" (object) |heap| { Ok(super::is_stream(heap, object).into()) }

    /// Whether `object` is a Gray stream.
    "%gray-stream-p" (object) |heap| { Ok(is_gray(heap, object).into()) }

    /// Whether `stream` can be read from.
    "input-stream-p" (stream) |vm| { goes(vm, stream, Direction::Input).map(Value::from) }

    /// Whether `stream` can be written to.
    "output-stream-p" (stream) |vm| { goes(vm, stream, Direction::Output).map(Value::from) }

    /// Whether `stream` reads from a terminal.
    "interactive-stream-p" (stream) |vm| { is_interactive(vm, stream).map(Value::from) }

    /// Whether `stream` has not been closed.
    "open-stream-p" (stream) |vm| {
        if is_gray(&vm.heap, stream) {
            return ask(vm, "OPEN-STREAM-P", stream, &[]);
        }
        let heap = &mut vm.heap;
        Ok((is_text_input(heap, stream) || expect_stream(heap, stream)?.is_open).into())
    }

    /// The type of what `stream` reads or writes.
    "stream-element-type" (stream) |vm| {
        let stream = innermost(vm, stream)?;
        match kind(&vm.heap, stream) {
            None if is_gray(&vm.heap, stream) => ask(vm, "STREAM-ELEMENT-TYPE", stream, &[]),
            Some(Kind::Broadcast(_)) => Ok(T),
            Some(Kind::File(file)) if let Element::Integer { bytes, is_signed } = file.element => {
                let name =
                    vm.heap.system_symbol(if is_signed { "SIGNED-BYTE" } else { "UNSIGNED-BYTE" });
                Ok(vm.heap.list(&[name, (bytes * 8).into()]))
            }
            _ => Ok(vm.heap.system_symbol("CHARACTER")),
        }
    }

    /// The encoding of `stream`. If none was named, it is UTF-8 until what is read shows otherwise.
    "stream-external-format" (stream) |vm| {
        let stream = innermost(vm, stream)?;
        let name = match kind(&vm.heap, stream) {
            Some(Kind::Broadcast(_)) => "DEFAULT".into(),
            Some(Kind::File(file)) => file.text.format.encoding.to_string(),
            _ => "UTF-8".into(),
        };
        Ok(vm.heap.keyword(&name))
    }

    /// Closes `stream`. With `abort`, a file that it was creating or superseding is left as it was.
    "close" (stream &key abort) |vm| {
        if is_gray(&vm.heap, stream) {
            return ask(vm, "CLOSE", stream, &[abort.into()]);
        }
        close(&mut vm.heap, stream, abort.is_some_and(Value::is_true)).map(|()| T)
    }

    /// The position in `stream`. Given a `new-position` (an index, :start or :end), moves there
    /// and says whether it could.
    "file-position" (stream &optional new_position) |vm| {
        let stream = innermost(vm, stream)?;
        if is_gray(&vm.heap, stream) {
            return ask(vm, "FILE-POSITION", stream, &[new_position.into()]);
        }
        let Some(place) = new_position.and_then(Value::non_nil) else {
            return position(&mut vm.heap, stream);
        };
        let index = match (vm.heap.keyword_name(place), place.as_index()) {
            (Some("START"), _) => Some(0),
            (Some("END"), _) => None,
            (_, Some(index)) => Some(index),
            _ => return Err(Error::wrong_type(place, "(or (integer 0) (member :start :end))")),
        };
        set_position(&mut vm.heap, stream, index).map(Value::from)
    }

    /// The length of the file that `stream` has open. Text counts by its bytes.
    "file-length" (stream) |vm| {
        let not_a_file = || Error::wrong_type(stream, "(or file-stream broadcast-stream)");
        let outer = kind(&vm.heap, stream);
        if !matches!(outer, Some(Kind::File(_) | Kind::Broadcast(_) | Kind::Synonym(_))) {
            return Err(not_a_file());
        }
        let inner = innermost(vm, stream)?;
        match &mut expect_open(&mut vm.heap, inner)?.kind {
            Kind::File(file) => match file.length() {
                Ok(length) => Ok(vm.heap.integer(length)),
                Err(error) => Err(io_error(stream, &format!("measure {}", file.name), &error)),
            },
            Kind::Broadcast(_) => Ok(Value::fixnum(0)),
            _ => Err(not_a_file()),
        }
    }

    /// How far writing `object`, a character or a string, would move the position in `stream`.
    /// NIL if the stream's encoding lacks one of its characters.
    "file-string-length" (stream object) |vm| {
        let stream = innermost(vm, stream)?;
        let text = vm.heap.designated_text(object)?;
        Ok(match kind(&vm.heap, stream) {
            Some(Kind::Broadcast(_)) => 1,
            Some(Kind::File(file)) => return Ok(file.text.length_of(&text).map_or(NIL, Value::from)),
            _ => text.len(),
        }.into())
    }
}
