//! The kinds of stream, and the functions that make them.

use std::io;

use super::file::FileStream;
use super::new_stream;
use super::properties::{Direction, goes};
use runtime::builtins;
use runtime::syntax::TextInput;
use runtime::value::{Error, Heap, NativeObject, Result, Value};
use runtime::vm::Vm;

/// Any stream but an open string input stream, which is a [`TextInput`].
pub(super) struct Stream {
    pub kind: Kind,
    pub is_open: bool,
    /// Kept by the streams that hold their own output.
    pub column: usize,
}

pub(super) enum Kind {
    Keyboard,
    Screen,
    Errors,
    /// What a [`TextInput`] becomes when it is closed.
    SpentString,
    StringOutput {
        text: String,
        /// How many bytes and characters it had when its position was last asked for.
        counted: (usize, usize),
    },
    /// Adds to a string that has a fill pointer.
    StringExtension(Value),
    File(Box<FileStream>),
    Broadcast(Vec<Value>),
    Concatenated(Vec<Value>),
    TwoWay {
        input: Value,
        output: Value,
    },
    /// A character that is read again after `unread-char` has been echoed already.
    Echo {
        input: Value,
        output: Value,
        is_rereading: bool,
    },
    Synonym(Value),
}

impl NativeObject for Stream {
    fn type_name(&self) -> &'static str {
        match self.kind {
            Kind::Keyboard | Kind::Screen | Kind::Errors => "STREAM",
            Kind::SpentString | Kind::StringOutput { .. } | Kind::StringExtension(_) => {
                "STRING-STREAM"
            }
            Kind::File(_) => "FILE-STREAM",
            Kind::Broadcast(_) => "BROADCAST-STREAM",
            Kind::Concatenated(_) => "CONCATENATED-STREAM",
            Kind::TwoWay { .. } => "TWO-WAY-STREAM",
            Kind::Echo { .. } => "ECHO-STREAM",
            Kind::Synonym(_) => "SYNONYM-STREAM",
        }
    }

    fn trace(&self, held: &mut Vec<Value>) {
        held.extend(self.kind.parts());
    }

    fn owned_bytes(&self) -> usize {
        match &self.kind {
            Kind::StringOutput { text, .. } => text.capacity(),
            Kind::File(file) => file.owned_bytes(),
            Kind::Broadcast(parts) | Kind::Concatenated(parts) => {
                parts.capacity() * size_of::<Value>()
            }
            _ => 0,
        }
    }

    fn printed(&self, _heap: &Heap, _escape: bool) -> Option<String> {
        let name = match &self.kind {
            Kind::Keyboard => "standard input".into(),
            Kind::Screen => "standard output".into(),
            Kind::Errors => "standard error".into(),
            Kind::File(file) => format!("{:?}", file.name),
            _ => return None,
        };
        Some(format!("#<{} {name}>", self.type_name()))
    }
}

impl Kind {
    /// The Lisp values that the stream is made of.
    fn parts(&self) -> Vec<Value> {
        match self {
            Kind::StringExtension(part) | Kind::Synonym(part) => vec![*part],
            Kind::File(file) => vec![file.pathname],
            Kind::Broadcast(parts) | Kind::Concatenated(parts) => parts.clone(),
            Kind::TwoWay { input, output } | Kind::Echo { input, output, .. } => {
                vec![*input, *output]
            }
            _ => Vec::new(),
        }
    }
}

/// The stream that `value` is, open or closed.
pub(super) fn expect_stream(heap: &mut Heap, value: Value) -> Result<&mut Stream> {
    heap.native_mut(value).ok_or_else(|| Error::wrong_type(value, "stream"))
}

pub(super) fn expect_open(heap: &mut Heap, value: Value) -> Result<&mut Stream> {
    let stream = expect_stream(heap, value)?;
    if stream.is_open {
        return Ok(stream);
    }
    let error = Error::new("STREAM-ERROR", "The stream ~S is closed.", &[value]);
    Err(error.with_slot("STREAM", value).with_help(
        "`with-open-file` closes its stream as it returns, so use the stream inside its body",
    ))
}

/// An error for a stream that is not `what`, such as "a character input".
pub(super) fn unsuited(stream: Value, what: &str) -> Error {
    Error::wrong_type(stream, "nil").saying(format!("~S is not {what} stream."), &[stream])
}

pub(super) fn io_error(stream: Value, action: &str, error: &io::Error) -> Error {
    let cause = crate::files::cause(error);
    Error::plain("STREAM-ERROR", format!("Could not {action}: {cause}."))
        .with_slot("STREAM", stream)
}

/// The column that writing `text` at `column` leads to.
pub fn column_after(column: usize, text: &str) -> usize {
    text.chars().fold(column, |column, c| if c == '\n' { 0 } else { column + 1 })
}

/// The range of a sequence of `length` elements that `:start` and `:end` select.
pub(super) fn bounds(
    length: usize,
    start: Option<Value>,
    end: Option<Value>,
) -> Result<std::ops::Range<usize>> {
    let within = |index: Value, limit: usize| {
        let error = || Error::wrong_type(index, format!("(integer 0 {limit})"));
        index.as_index().filter(|&index| index <= limit).ok_or_else(error)
    };
    let end = end.and_then(Value::non_nil).map_or(Ok(length), |end| within(end, length))?;
    Ok(start.map_or(Ok(0), |start| within(start, end))?..end)
}

pub(super) fn substring(
    heap: &Heap,
    string: Value,
    start: Option<Value>,
    end: Option<Value>,
) -> Result<String> {
    let items = heap.string_items(string).ok_or_else(|| Error::wrong_type(string, "string"))?;
    Ok(items[bounds(items.len(), start, end)?].iter().map(|item| item.to_char()).collect())
}

fn check_all(vm: &mut Vm, streams: &[Value], direction: Direction) -> Result<()> {
    for &stream in streams {
        if !goes(vm, stream, direction)? {
            let test = match direction {
                Direction::Input => "(satisfies input-stream-p)",
                Direction::Output => "(satisfies output-stream-p)",
            };
            return Err(Error::wrong_type(stream, test));
        }
    }
    Ok(())
}

/// A stream that adds its output to a string with a fill pointer.
pub(crate) fn extension_stream(heap: &mut Heap, string: Value) -> Result {
    if !heap.is_string(string) || heap.array(string).is_none_or(|it| it.fill_pointer.is_none()) {
        return Err(Error::wrong_type(string, "(and string (satisfies array-has-fill-pointer-p))"));
    }
    Ok(new_stream(heap, Kind::StringExtension(string)))
}

/// What a string output stream holds.
pub(crate) fn collected_text(heap: &Heap, stream: Value) -> Result<&str> {
    match heap.native::<Stream>(stream).map(|it| &it.kind) {
        Some(Kind::StringOutput { text, .. }) => Ok(text),
        _ => Err(unsuited(stream, "a string output")),
    }
}

fn take_output(heap: &mut Heap, stream: Value) -> Result {
    let Kind::StringOutput { text, counted } = &mut expect_stream(heap, stream)?.kind else {
        return Err(unsuited(stream, "a string output"));
    };
    *counted = (0, 0);
    let text = std::mem::take(text);
    heap.reserve(text.len())?;
    Ok(heap.new_string(&text))
}

builtins! {
    /// A stream that reads the characters of `string`.
    "make-string-input-stream" (string &optional start end) |heap| {
        let items = heap.string_items(string).ok_or_else(|| Error::wrong_type(string, "string"))?;
        let input = TextInput::over(heap, string, bounds(items.len(), start, end)?);
        Ok(heap.new_native(input))
    }

    /// A stream that collects its output, for `get-output-stream-string`.
    "make-string-output-stream" (&key _element_type) |heap| {
        Ok(new_stream(heap, Kind::StringOutput { text: String::new(), counted: (0, 0) }))
    }

    /// A stream that adds its output to `string`, which has a fill pointer.
    "%make-string-extension-stream" (string) |heap| { extension_stream(heap, string) }

    /// What has been written to a string output stream since the last call.
    "get-output-stream-string" (stream) |heap| {
        let text = take_output(heap, stream)?;
        expect_stream(heap, stream)?.column = 0;
        Ok(text)
    }

    /// A stream whose output goes to each of `streams`. With none, it discards its output.
    "make-broadcast-stream" (&rest streams) |vm| {
        check_all(vm, streams, Direction::Output)?;
        Ok(new_stream(&mut vm.heap, Kind::Broadcast(streams.to_vec())))
    }

    /// A stream that reads each of `streams` to its end, in turn.
    "make-concatenated-stream" (&rest streams) |vm| {
        check_all(vm, streams, Direction::Input)?;
        Ok(new_stream(&mut vm.heap, Kind::Concatenated(streams.to_vec())))
    }

    /// A stream that reads from `input` and writes to `output`.
    "make-two-way-stream" (input output) |vm| {
        check_all(vm, &[input], Direction::Input)?;
        check_all(vm, &[output], Direction::Output)?;
        Ok(new_stream(&mut vm.heap, Kind::TwoWay { input, output }))
    }

    /// A two-way stream that also writes to `output` whatever it reads from `input`.
    "make-echo-stream" (input output) |vm| {
        check_all(vm, &[input], Direction::Input)?;
        check_all(vm, &[output], Direction::Output)?;
        Ok(new_stream(&mut vm.heap, Kind::Echo { input, output, is_rereading: false }))
    }

    /// A stream that stands for whichever stream is the value of the variable `symbol`.
    "make-synonym-stream" (symbol) |heap| {
        Ok(new_stream(heap, Kind::Synonym(symbol.expect_symbol()?)))
    }

    /// A list of what `stream`, whose class must be the one named `class`, was made from.
    "%stream-parts" (stream class) |heap| {
        let class = heap.name(class.expect_symbol()?);
        let found = heap.native::<Stream>(stream).filter(|found| found.type_name() == class);
        let parts = found.ok_or_else(|| Error::wrong_type(stream, class.to_string()))?.kind.parts();
        Ok(heap.list(&parts))
    }
}
