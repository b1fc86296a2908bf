//! Reading characters, lines and bytes.

use super::console::{self, Console};
use super::failure::Failure;
use super::file::{Element, FileStream, read_patiently};
use super::gray::{ask, ask_for, is_gray};
use super::output::{write_byte, write_text};
use super::stream::{Kind, Stream, expect_open, unsuited};
use super::text::Extent;
use runtime::builtins;
use runtime::syntax::{Readtable, Syntax, TextInput};
use runtime::value::{Error, Heap, NIL, Result, T, Value, nested, sym};
use runtime::vm::Vm;

/// How many characters are read between looks at Ctrl-C and the heap limit.
pub(super) const BLOCK_LENGTH: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Unit {
    Character(Extent),
    Byte,
}

const CHARACTER: Unit = Unit::Character(Extent::Characters);

/// The stream that an optional input stream designator stands for.
pub(crate) fn input_stream(heap: &mut Heap, designator: Option<Value>) -> Result {
    let stream = match designator.unwrap_or(NIL) {
        NIL => heap.special(sym::STANDARD_INPUT),
        T => terminal(heap),
        stream => stream,
    };
    if super::is_stream(heap, stream) { Ok(stream) } else { Err(not_a_stream(heap, stream)) }
}

pub(super) fn terminal(heap: &mut Heap) -> Value {
    let variable = heap.system_symbol("*TERMINAL-IO*");
    heap.special(variable)
}

fn not_a_stream(heap: &Heap, value: Value) -> Error {
    let error = Error::wrong_type(value, "stream");
    if heap.is_string(value) {
        return error.with_help("open a file by its name first, with `with-open-file`");
    }
    error
}

/// `stream`, if it is a string input stream. It has the next `wanted` characters at hand, unless it
/// ends before them.
#[inline]
pub(super) fn text_input(heap: &mut Heap, stream: Value, wanted: usize) -> Option<&mut TextInput> {
    let input = heap.native::<TextInput>(stream)?;
    if input.uncopied.is_some() && input.rest().len() / size_of::<char>() < wanted {
        let mut longer = input.clone();
        longer.copy_more(heap, wanted);
        *heap.native_mut(stream)? = longer;
    }
    heap.native_mut(stream)
}

/// Takes the next element. A character that is `peeked` will be put back, so it is not echoed.
fn next(vm: &mut Vm, stream: Value, unit: Unit, peeked: bool) -> Result<Option<Value>> {
    let unsuited = || match unit {
        Unit::Character(_) => unsuited(stream, "a character input"),
        Unit::Byte => unsuited(stream, "a binary input"),
    };
    if let Some(text) = text_input(&mut vm.heap, stream, 1) {
        let is_text = unit != Unit::Byte;
        return if is_text { Ok(text.read_char().map(Value::from)) } else { Err(unsuited()) };
    }
    if is_gray(&vm.heap, stream) {
        return ask_for(vm, if unit == Unit::Byte { "READ-BYTE" } else { "READ-CHAR" }, stream);
    }
    let inner = |vm: &mut Vm, part| nested(vm, |vm| next(vm, part, unit, peeked));
    match &mut expect_open(&mut vm.heap, stream)?.kind {
        Kind::Keyboard if unit != Unit::Byte => Ok(console::read_char(vm)?.map(Value::from)),
        Kind::File(file) if file.is_input => match (unit, file.element) {
            (Unit::Character(extent), Element::Character) => {
                Ok(read_patiently(vm, stream, |file| file.read_char(extent))?.map(Value::from))
            }
            (Unit::Byte, Element::OCTET) => {
                let octet = read_patiently(vm, stream, FileStream::read_octet)?;
                Ok(octet.map(|octet| Value::fixnum(octet.into())))
            }
            (Unit::Byte, Element::Integer { .. }) => {
                let integer = read_patiently(vm, stream, FileStream::read_integer)?;
                Ok(integer.map(|integer| vm.heap.integer(integer)))
            }
            _ => Err(unsuited()),
        },
        &mut Kind::TwoWay { input, .. } => inner(vm, input),
        &mut Kind::Synonym(variable) => inner(vm, vm.heap.special(variable)),
        Kind::Echo { input, output, is_rereading } => {
            let (input, output) = (*input, *output);
            let is_silent = peeked || std::mem::take(is_rereading);
            let element = inner(vm, input)?;
            match element.filter(|_| !is_silent).map(|element| (element, element.as_char())) {
                Some((_, Some(character))) => write_text(vm, output, &character.to_string())?,
                Some((byte, None)) => write_byte(vm, output, byte)?,
                None => {}
            }
            Ok(element)
        }
        Kind::Concatenated(_) => {
            while let Kind::Concatenated(parts) = &expect_open(&mut vm.heap, stream)?.kind
                && let Some(&part) = parts.first()
            {
                if let Some(element) = inner(vm, part)? {
                    return Ok(Some(element));
                }
                if let Kind::Concatenated(parts) = &mut expect_open(&mut vm.heap, stream)?.kind {
                    parts.drain(..parts.len().min(1));
                }
            }
            Ok(None)
        }
        _ => Err(unsuited()),
    }
}

pub(super) fn read_char(vm: &mut Vm, stream: Value) -> Result<Option<char>> {
    Ok(next(vm, stream, CHARACTER, false)?.and_then(Value::as_char))
}

/// Whether `stream` itself reads a file of `element`s, which can then be taken a block at a time.
pub(super) fn reads_file_of(heap: &Heap, stream: Value, element: Element) -> bool {
    let kind = heap.native::<Stream>(stream).map(|stream| &stream.kind);
    matches!(kind, Some(Kind::File(file)) if file.is_input && file.element == element)
}

/// Adds from one to `most` characters to `text`, or none at the end of the input, and counts them.
pub(super) fn read_some(
    vm: &mut Vm,
    stream: Value,
    extent: Extent,
    most: usize,
    text: &mut String,
) -> Result<usize> {
    if reads_file_of(&vm.heap, stream, Element::Character) {
        let read = |file: &mut FileStream| file.text.read(&mut file.channel, extent, most, text);
        return read_patiently(vm, stream, read);
    }
    let character = next(vm, stream, Unit::Character(extent), false)?.and_then(Value::as_char);
    text.extend(character);
    Ok(character.is_some().into())
}

/// A line, and whether the input ended in place of a newline.
fn read_line(vm: &mut Vm, stream: Value) -> Result<(String, bool)> {
    if is_gray(&vm.heap, stream) {
        let answer = ask(vm, "READ-LINE", stream, &[])?;
        return Ok((vm.heap.expect_text(vm.heap.car(answer)?)?, vm.heap.cdr(answer)?.is_true()));
    }
    let mut line = String::new();
    while read_some(vm, stream, Extent::Line, BLOCK_LENGTH, &mut line)? > 0 {
        if line.ends_with('\n') {
            line.pop();
            return Ok((line, false));
        }
        // A device's line may never end.
        vm.heap.poll()?;
        vm.heap.reserve(line.len() * size_of::<char>() / size_of::<Value>())?;
    }
    Ok((line, true))
}

pub(super) fn unread_char(vm: &mut Vm, stream: Value, character: char, peeked: bool) -> Result<()> {
    if let Some(text) = vm.heap.native_mut::<TextInput>(stream) {
        text.unread_char();
        return Ok(());
    }
    if is_gray(&vm.heap, stream) {
        return ask(vm, "UNREAD-CHAR", stream, &[character.into()]).map(drop);
    }
    let source = match &mut expect_open(&mut vm.heap, stream)?.kind {
        Kind::Keyboard => {
            let typed = &mut vm.state::<Console>().typed;
            typed.push_front(character);
            let waiting = typed.len();
            return vm.heap.reserve(waiting);
        }
        Kind::File(file) if file.is_input && file.element == Element::Character => {
            let unread = file.text.unread_char(&mut file.channel, character);
            return unread.map_err(|it| Failure::from(it).into_error(stream, "read", &file.name));
        }
        Kind::Echo { input, is_rereading, .. } => {
            *is_rereading |= !peeked;
            *input
        }
        Kind::TwoWay { input, .. } => *input,
        Kind::Concatenated(parts) if !parts.is_empty() => parts[0],
        &mut Kind::Synonym(variable) => vm.heap.special(variable),
        _ => return Err(unsuited(stream, "a character input")),
    };
    nested(vm, |vm| unread_char(vm, source, character, peeked))
}

fn peek_char(vm: &mut Vm, stream: Value) -> Result<Option<char>> {
    if is_gray(&vm.heap, stream) {
        return ask_for(vm, "PEEK-CHAR", stream)?.map(Value::expect_char).transpose();
    }
    let character = next(vm, stream, CHARACTER, true)?.and_then(Value::as_char);
    character.map_or(Ok(()), |character| unread_char(vm, stream, character, true))?;
    Ok(character)
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Readiness {
    Ready,
    WouldWait,
    Ended,
}

fn readiness(vm: &mut Vm, stream: Value) -> Result<Readiness> {
    let unless_ended = |is_ended| if is_ended { Readiness::Ended } else { Readiness::Ready };
    if let Some(text) = text_input(&mut vm.heap, stream, 1) {
        return Ok(unless_ended(text.rest().is_empty()));
    }
    if is_gray(&vm.heap, stream) {
        let is_ready = ask_for(vm, "LISTEN", stream)?.is_some();
        return Ok(if is_ready { Readiness::Ready } else { Readiness::WouldWait });
    }
    let sources = match &mut expect_open(&mut vm.heap, stream)?.kind {
        Kind::Keyboard => {
            if !console::is_ready(vm) {
                return Ok(Readiness::WouldWait);
            }
            return Ok(unless_ended(peek_char(vm, stream)?.is_none()));
        }
        Kind::File(file) if file.is_input => {
            return match file.is_at_end() {
                Ok(is_ended) => Ok(unless_ended(is_ended)),
                Err(Failure::WouldWait) => Ok(Readiness::WouldWait),
                Err(failure) => Err(failure.into_error(stream, "read", &file.name)),
            };
        }
        Kind::TwoWay { input, .. } | Kind::Echo { input, .. } => vec![*input],
        Kind::Concatenated(parts) => parts.clone(),
        &mut Kind::Synonym(variable) => vec![vm.heap.special(variable)],
        _ => return Err(unsuited(stream, "an input")),
    };
    for source in sources {
        match nested(vm, |vm| readiness(vm, source))? {
            Readiness::Ended => {}
            found => return Ok(found),
        }
    }
    Ok(Readiness::Ended)
}

/// For a stream that has ended: the error to give if it stands for standard input.
pub(crate) fn expect_no_keyboard(heap: &mut Heap, stream: Value) -> Result<()> {
    // Synonyms may form a ring.
    const MOST_LINKS: usize = 16;
    let mut source = stream;
    for _ in 0..MOST_LINKS {
        source = match heap.native::<Stream>(source).map(|stream| &stream.kind) {
            Some(Kind::TwoWay { input, .. } | Kind::Echo { input, .. }) => *input,
            Some(&Kind::Synonym(variable)) => heap.special(variable),
            Some(Kind::Keyboard) => {
                let message = "The program asked a question, but its input had ended.";
                return Err(Error::plain("END-OF-FILE", message).with_slot("STREAM", stream).with_help(
                    "it reads standard input: run it in a terminal, or pipe in all that it reads",
                ));
            }
            _ => break,
        };
    }
    Ok(())
}

/// What a reading function gives at the end of `stream`.
fn at_end(heap: &mut Heap, stream: Value, is_error: Option<Value>, value: Option<Value>) -> Result {
    if is_error == Some(NIL) {
        return Ok(value.into());
    }
    expect_no_keyboard(heap, stream)?;
    Err(Error::new("END-OF-FILE", "There is nothing left to read in ~S.", &[stream])
        .with_slot("STREAM", stream)
        .with_help("to get NIL at the end instead, pass NIL after the stream: (read-line in nil)"))
}

fn is_whitespace(heap: &Heap, character: char) -> bool {
    match Readtable::current(heap) {
        Some(table) => table.syntax(character) == Syntax::Whitespace,
        None => character.is_ascii_whitespace(),
    }
}

/// The next line of `*terminal-io*`; `None` at its end.
pub fn read_console_line(vm: &mut Vm) -> Result<Option<String>> {
    let stream = input_stream(&mut vm.heap, Some(T))?;
    let (line, is_unfinished) = read_line(vm, stream)?;
    Ok(if line.is_empty() && is_unfinished { None } else { Some(line) })
}

builtins! {
    /// The next character of `stream`.
    "read-char" (&optional stream eof_error_p eof_value _recursive_p) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        let character = next(vm, stream, CHARACTER, false)?;
        character.map_or_else(|| at_end(&mut vm.heap, stream, eof_error_p, eof_value), Ok)
    }

    /// The next character of `stream`, or NIL if none has been typed yet.
    "read-char-no-hang" (&optional stream eof_error_p eof_value _recursive_p) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        if is_gray(&vm.heap, stream) {
            let answer = ask(vm, "READ-CHAR-NO-HANG", stream, &[])?;
            if vm.heap.keyword_name(answer) != Some("EOF") {
                return Ok(answer);
            }
            return at_end(&mut vm.heap, stream, eof_error_p, eof_value);
        }
        match readiness(vm, stream)? {
            Readiness::Ready => Ok(read_char(vm, stream)?.into()),
            Readiness::WouldWait => Ok(NIL),
            Readiness::Ended => at_end(&mut vm.heap, stream, eof_error_p, eof_value),
        }
    }

    /// Puts back `character`, which was the last one read from `stream`.
    "unread-char" (character &optional stream) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        unread_char(vm, stream, character.expect_char()?, false).map(|()| NIL)
    }

    /// The next character of `stream`, which is left there. If `peek-type` is T, whitespace is
    /// skipped first; if it is a character, everything before that character is.
    "peek-char" (&optional peek_type stream eof_error_p eof_value _recursive_p) |vm| {
        let (stream, peek_type) = (input_stream(&mut vm.heap, stream)?, peek_type.unwrap_or(NIL));
        if !matches!(peek_type, NIL | T) && !peek_type.is_char() {
            return Err(Error::wrong_type(peek_type, "(or boolean character)")
                .with_help("the stream comes second: (peek-char nil stream)"));
        }
        while let Some(character) = peek_char(vm, stream)? {
            let is_wanted = match peek_type {
                NIL => true,
                T => !is_whitespace(&vm.heap, character),
                wanted => wanted == character.into(),
            };
            if is_wanted {
                return Ok(character.into());
            }
            read_char(vm, stream)?;
        }
        at_end(&mut vm.heap, stream, eof_error_p, eof_value)
    }

    /// The next line of `stream`, without its line end, and whether the input ended there instead.
    "read-line" (&optional stream eof_error_p eof_value _recursive_p) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        let (line, is_unfinished) = read_line(vm, stream)?;
        vm.heap.reserve(line.len() * size_of::<char>() / size_of::<Value>())?;
        let line = match line.as_str() {
            "" if is_unfinished => at_end(&mut vm.heap, stream, eof_error_p, eof_value)?,
            line => vm.heap.new_string(line),
        };
        vm.values(&[line, is_unfinished.into()])
    }

    /// The next integer of a binary stream.
    "read-byte" (stream &optional eof_error_p eof_value) |vm| {
        let byte = next(vm, stream, Unit::Byte, false)?;
        byte.map_or_else(|| at_end(&mut vm.heap, stream, eof_error_p, eof_value), Ok)
    }

    /// Whether `stream` has input that can be read without waiting.
    "listen" (&optional stream) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        Ok((readiness(vm, stream)? == Readiness::Ready).into())
    }

    /// Discards what has been typed at a terminal but not read. Piped input is kept.
    "clear-input" (&optional stream) |vm| {
        let stream = input_stream(&mut vm.heap, stream)?;
        if is_gray(&vm.heap, stream) {
            ask(vm, "CLEAR-INPUT", stream, &[])?;
        } else if super::properties::is_interactive(vm, stream)? {
            vm.state::<Console>().typed.clear();
        }
        Ok(NIL)
    }
}
