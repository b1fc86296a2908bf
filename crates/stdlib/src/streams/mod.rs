//! The streams chapter, and the functions that print to a stream.

mod blocks;
mod channel;
mod console;
mod encoding;
mod failure;
mod file;
mod format;
mod gray;
mod input;
mod output;
mod properties;
mod stream;
mod terminal;
mod text;

pub use console::PendingOutput;
pub use console::{Captured, capture_console, take_captured};
pub use file::Element;
pub(crate) use file::FileStream;
pub(crate) use format::ExternalFormat;
pub use input::read_console_line;
pub(crate) use input::{expect_no_keyboard, input_stream};
pub(crate) use output::{ESCAPED, PLAIN, needs_layout, output_stream};
pub use output::{column, fresh_line, printed, write_str};
pub(crate) use properties::close;
pub use stream::column_after;
pub(crate) use stream::{collected_text, extension_stream};

use console::Console;
use runtime::value::{Heap, NIL, Result, Value, sym};
use runtime::vm::Vm;
use stream::{Kind, Stream};

/// Lists the files that are open for output, so that none loses its last lines at exit.
const OPEN_FILES: &str = "*OPEN-FILES*";

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(blocks::BUILTINS);
    vm.define_builtins(input::BUILTINS);
    vm.define_builtins(output::BUILTINS);
    vm.define_builtins(properties::BUILTINS);
    vm.define_builtins(stream::BUILTINS);
    vm.define_builtins(terminal::BUILTINS);

    vm.hooks.read_char = input::read_char;
    vm.hooks.unread_char = |vm, stream, character| input::unread_char(vm, stream, character, false);
    console::attach(vm);
    let [input, output, errors] =
        [Kind::Keyboard, Kind::Screen, Kind::Errors].map(|kind| new_stream(&mut vm.heap, kind));
    vm.define_variable("*standard-input*", input);
    vm.define_variable("*standard-output*", output);
    vm.define_variable("*trace-output*", output);
    vm.define_variable("*error-output*", errors);
    let terminal = new_stream(&mut vm.heap, Kind::TwoWay { input, output });
    let terminal_variable = vm.define_variable("*terminal-io*", terminal);
    let synonym = new_stream(&mut vm.heap, Kind::Synonym(terminal_variable));
    vm.define_variable("*query-io*", synonym);
    vm.define_variable("*debug-io*", synonym);
    vm.define_variable(OPEN_FILES, NIL);
}

fn new_stream(heap: &mut Heap, kind: Kind) -> Value {
    heap.new_native(Stream { kind, is_open: true, column: 0 })
}

/// A stream that has no input, and discards its output.
pub fn null_stream(heap: &mut Heap) -> Value {
    let input = new_stream(heap, Kind::Concatenated(Vec::new()));
    let output = new_stream(heap, Kind::Broadcast(Vec::new()));
    new_stream(heap, Kind::TwoWay { input, output })
}

/// What `write` writes to the stream that it is given.
pub fn output_to_string(
    vm: &mut Vm,
    write: impl FnOnce(&mut Vm, Value) -> Result<()>,
) -> Result<String> {
    let kind = Kind::StringOutput { text: String::new(), counted: (0, 0) };
    let stream = new_stream(&mut vm.heap, kind);
    vm.heap.root(stream);
    write(vm, stream)?;
    collected_text(&vm.heap, stream).map(String::from)
}

pub(crate) fn new_file_stream(heap: &mut Heap, file: FileStream) -> Value {
    let is_output = file.is_output;
    let stream = new_stream(heap, Kind::File(Box::new(file)));
    if is_output {
        let mut files = open_files(heap);
        files.push(stream);
        set_open_files(heap, &files);
    }
    stream
}

/// The pathname that a file stream, or a synonym for one, was opened with.
pub(crate) fn stream_pathname(heap: &Heap, stream: Value) -> Option<Value> {
    match &heap.native::<Stream>(stream)?.kind {
        Kind::File(file) => Some(file.pathname),
        Kind::Synonym(variable) => match &heap.native::<Stream>(heap.special(*variable))?.kind {
            Kind::File(file) => Some(file.pathname),
            _ => None,
        },
        _ => None,
    }
}

pub(crate) fn is_stream(heap: &Heap, value: Value) -> bool {
    heap.native::<Stream>(value).is_some()
        || heap.native::<runtime::syntax::TextInput>(value).is_some()
        || gray::is_gray(heap, value)
}

/// The value of `*error-output*`, if the program has made it something other than standard error.
pub fn redirected_errors(heap: &mut Heap) -> Option<Value> {
    let variable = heap.system_symbol("*ERROR-OUTPUT*");
    let stream = heap.special(variable);
    let is_usual = heap.native::<Stream>(stream).is_some_and(|it| matches!(it.kind, Kind::Errors));
    (!is_usual).then_some(stream)
}

fn open_files(heap: &mut Heap) -> Vec<Value> {
    let variable = heap.system_symbol(OPEN_FILES);
    heap.elements(heap.special(variable)).collect()
}

fn set_open_files(heap: &mut Heap, files: &[Value]) {
    let (variable, files) = (heap.system_symbol(OPEN_FILES), heap.list(files));
    heap.symbol_mut(variable).value = files;
}

/// Runs `body` with `input` in the place of standard input.
pub fn with_console_input(
    vm: &mut Vm,
    input: Value,
    body: impl FnOnce(&mut Vm) -> Result<()>,
) -> Result<()> {
    let output = vm.heap.special(sym::STANDARD_OUTPUT);
    let terminal = new_stream(&mut vm.heap, Kind::TwoWay { input, output });
    let bindings =
        [(sym::STANDARD_INPUT, input), (vm.heap.system_symbol("*TERMINAL-IO*"), terminal)];
    vm.with_bindings(&bindings, body)
}

pub fn pending_output(vm: &mut Vm) -> PendingOutput {
    vm.state::<Console>().unwritten.clone()
}

/// Writes out everything that the console and the open files have buffered.
pub fn flush(vm: &mut Vm) -> Result<()> {
    let flushed = console::flush(vm);
    open_files(&mut vm.heap).into_iter().try_for_each(|file| output::finish_output(vm, file))?;
    flushed
}

/// Flushes the console, and closes the files that the program left open. CLISP ends its last line.
pub fn finish(vm: &mut Vm) -> Result<()> {
    let ended = if vm.heap.follows_clisp() { end_console_line(vm) } else { Ok(()) };
    let flushed = ended.and_then(|()| console::flush(vm));
    open_files(&mut vm.heap)
        .into_iter()
        .try_for_each(|file| properties::close(&mut vm.heap, file, false))?;
    flushed
}

/// Adds a line that the REPL has shown to the file of `dribble`, if that is recording.
pub fn add_to_transcript(vm: &mut Vm, line: &str) -> Result<()> {
    let variable = vm.heap.system_symbol("*DRIBBLE*");
    let Some((file, _)) = vm.heap.uncons(vm.heap.special(variable)) else { return Ok(()) };
    let line_break = if column(vm, file)? == 0 { "" } else { "\n" };
    write_str(vm, file, &format!("{line_break}{line}\n"))
}

/// Ends the line that standard output is on, if it has any text.
pub fn end_console_line(vm: &mut Vm) -> Result<()> {
    if vm.state::<Console>().screen_column > 0 { console::write_screen(vm, "\n") } else { Ok(()) }
}
