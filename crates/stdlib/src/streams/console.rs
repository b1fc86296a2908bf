//! The system's own input, output and error streams.

use std::collections::VecDeque;
use std::io;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::stream::{column_after, io_error};
use crate::environment::system;
use runtime::system::{Output, Side, System, locked, text};
use runtime::value::{Halt, Heap, Result, Value, sym};
use runtime::vm::Vm;

const BUFFER_BYTES: usize = 16 << 10;
/// How long a wait for input goes without looking for Ctrl-C or the time limit.
pub(super) const WAIT: Duration = Duration::from_millis(50);

/// What standard output has buffered. A clone shares it, so a thread that has to end the process
/// can write it out first.
#[derive(Clone, Default)]
pub struct PendingOutput(Arc<Mutex<String>>);

impl PendingOutput {
    pub fn flush(&self, system: &dyn System) -> io::Result<()> {
        let mut text = locked(&self.0);
        if text.is_empty() {
            return Ok(());
        }
        let written = system.print(Output::Standard, &text);
        text.clear();
        text.shrink_to(2 * BUFFER_BYTES);
        written
    }
}

#[derive(Default)]
pub(super) struct Console {
    pub screen_column: usize,
    pub error_column: usize,
    pub unwritten: PendingOutput,
    screen_is_terminal: bool,
    /// The start of a line that stops at what may be half of a character, or of a CRLF.
    partial_line: Vec<u8>,
    pub typed: VecDeque<char>,
    /// If there is one, output goes here and not to the system.
    captured: Option<Captured>,
}

#[derive(Default)]
pub struct Captured {
    pub standard: String,
    pub errors: String,
}

pub fn capture_console(vm: &mut Vm) {
    vm.state::<Console>().captured = Some(Captured::default());
}

pub fn take_captured(vm: &mut Vm) -> Captured {
    vm.state::<Console>().captured.as_mut().map(std::mem::take).unwrap_or_default()
}

/// Refuses to capture more than the heap could hold.
fn check_captured(heap: &Heap, bytes: usize) -> Result<()> {
    heap.reserve(bytes / size_of::<Value>())
}

pub(super) fn attach(vm: &mut Vm) {
    vm.state::<Console>().screen_is_terminal = system(vm).is_terminal(Side::Screen);
}

impl Console {
    /// Takes what standard input has, and says whether there may be more.
    fn receive(&mut self, system: &dyn System) -> io::Result<bool> {
        let bytes = match system.input() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            bytes => bytes?,
        };
        let (count, before) = (bytes.len(), self.partial_line.len());
        self.partial_line.extend_from_slice(&bytes);
        let newline = memchr::memrchr(b'\n', &bytes);
        let may_be_cut = bytes.last().is_some_and(|&last| !last.is_ascii() || last == b'\r');
        let whole =
            if may_be_cut { newline.map_or(0, |at| before + at + 1) } else { before + count };
        let lines = text::decode(self.partial_line.drain(..whole).as_slice(), None).text;
        self.typed.extend(lines.replace("\r\n", "\n").chars());
        if newline.is_some() && self.screen_is_terminal && system.is_terminal(Side::Keyboard) {
            // The terminal has echoed the user's Enter.
            self.screen_column = 0;
        }
        Ok(count > 0)
    }
}

pub(super) fn write_screen(vm: &mut Vm, text: &str) -> Result<()> {
    let console = vm.state::<Console>();
    console.screen_column = column_after(console.screen_column, text);
    if let Some(Captured { standard, .. }) = &mut console.captured {
        standard.push_str(text);
        let bytes = standard.len();
        return check_captured(&vm.heap, bytes);
    }
    let is_full = {
        let mut unwritten = locked(&console.unwritten.0);
        unwritten.push_str(text);
        unwritten.len() >= BUFFER_BYTES
    };
    let ends_a_line = console.screen_is_terminal && text.contains('\n');
    if ends_a_line || is_full { flush(vm) } else { Ok(()) }
}

pub(super) fn write_errors(vm: &mut Vm, text: &str) -> Result<()> {
    flush(vm)?;
    let console = vm.state::<Console>();
    console.error_column = column_after(console.error_column, text);
    if let Some(Captured { errors, .. }) = &mut console.captured {
        errors.push_str(text);
        let bytes = errors.len();
        return check_captured(&vm.heap, bytes);
    }
    // There is nowhere left to report that standard error has failed.
    _ = system(vm).print(Output::Errors, text);
    Ok(())
}

pub(super) fn flush(vm: &mut Vm) -> Result<()> {
    let system = system(vm);
    vm.state::<Console>().unwritten.flush(&*system).map_err(|error| match error.kind() {
        // The reader, such as `head`, has all that it wants.
        io::ErrorKind::BrokenPipe => Halt::Exit(0).into(),
        _ => io_error(vm.heap.special(sym::STANDARD_OUTPUT), "write to standard output", &error),
    })
}

/// The next character of standard input, after showing any prompt.
pub(super) fn read_char(vm: &mut Vm) -> Result<Option<char>> {
    while vm.state::<Console>().typed.is_empty() {
        flush(vm)?;
        vm.heap.poll()?;
        vm.answer_alarm()?;
        if system(vm).has_input(WAIT) && !receive(vm)? {
            break;
        }
    }
    Ok(vm.state::<Console>().typed.pop_front())
}

/// Whether `read_char` would return at once, with a character or at the end of the input.
pub(super) fn is_ready(vm: &mut Vm) -> bool {
    !vm.state::<Console>().typed.is_empty() || system(vm).has_input(Duration::ZERO)
}

fn receive(vm: &mut Vm) -> Result<bool> {
    let waiting = vm.state::<Console>().partial_line.len();
    vm.heap.reserve(waiting)?;
    let system = system(vm);
    let received = vm.state::<Console>().receive(&*system);
    received.map_err(|error| {
        io_error(vm.heap.special(sym::STANDARD_INPUT), "read standard input", &error)
    })
}
