//! The process's own input, output and error streams.

use std::collections::VecDeque;
use std::io::{self, BufRead, IsTerminal, Write};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use super::stream::{column_after, io_error};
use crate::builtins::files::decode;
use crate::value::{Halt, Result, sym};
use crate::vm::Vm;

const BUFFER_BYTES: usize = 16 << 10;
/// How long a wait for input goes without looking for Ctrl-C or the time limit.
const WAIT_MILLISECONDS: u8 = 50;

/// What standard output has buffered. A clone shares it, so a thread that has to end the process
/// can write it out first.
#[derive(Clone, Default)]
pub(crate) struct PendingOutput(Arc<Mutex<String>>);

impl PendingOutput {
    fn text(&self) -> MutexGuard<'_, String> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn flush(&self) -> io::Result<()> {
        let mut text = self.text();
        if text.is_empty() {
            return Ok(());
        }
        let mut screen = io::stdout().lock();
        let written = screen.write_all(text.as_bytes()).and_then(|()| screen.flush());
        text.clear();
        written
    }
}

pub(super) struct Console {
    pub screen_column: usize,
    pub error_column: usize,
    pub unwritten: PendingOutput,
    screen_is_terminal: bool,
    /// Bytes that do not yet make a whole line, and so cannot be decoded.
    partial_line: Vec<u8>,
    pub typed: VecDeque<char>,
}

impl Default for Console {
    fn default() -> Console {
        Console {
            screen_column: 0,
            error_column: 0,
            unwritten: PendingOutput::default(),
            screen_is_terminal: io::stdout().is_terminal(),
            partial_line: Vec::new(),
            typed: VecDeque::new(),
        }
    }
}

impl Console {
    /// Takes what standard input has, and says whether there may be more.
    fn receive(&mut self) -> io::Result<bool> {
        let mut keyboard = io::stdin().lock();
        let bytes = match keyboard.fill_buf() {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return Ok(true),
            bytes => bytes?,
        };
        let (count, before) = (bytes.len(), self.partial_line.len());
        self.partial_line.extend_from_slice(bytes);
        let whole = match memchr::memrchr(b'\n', bytes) {
            Some(newline) => before + newline + 1,
            None if count == 0 => before,
            None => 0,
        };
        keyboard.consume(count);
        self.typed.extend(decode(self.partial_line.drain(..whole).as_slice()).chars());
        if whole > 0 && self.screen_is_terminal && keyboard.is_terminal() {
            // The terminal has echoed the user's Enter.
            self.screen_column = 0;
        }
        Ok(count > 0)
    }
}

pub(super) fn write_screen(vm: &mut Vm, text: &str) -> Result<()> {
    let console = vm.state::<Console>();
    console.screen_column = column_after(console.screen_column, text);
    let is_full = {
        let mut unwritten = console.unwritten.text();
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
    // There is nowhere left to report that standard error has failed.
    let _ = io::stderr().write_all(text.as_bytes());
    Ok(())
}

pub(super) fn flush(vm: &mut Vm) -> Result<()> {
    vm.state::<Console>().unwritten.flush().map_err(|error| match error.kind() {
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
        if input_arrives(WAIT_MILLISECONDS) && !receive(vm)? {
            break;
        }
    }
    Ok(vm.state::<Console>().typed.pop_front())
}

/// Whether `read_char` would return at once, with a character or at the end of the input.
pub(super) fn is_ready(vm: &mut Vm) -> bool {
    !vm.state::<Console>().typed.is_empty() || input_arrives(0)
}

fn receive(vm: &mut Vm) -> Result<bool> {
    let waiting = vm.state::<Console>().partial_line.len();
    vm.heap.reserve(waiting)?;
    let received = vm.state::<Console>().receive();
    received.map_err(|error| {
        io_error(vm.heap.special(sym::STANDARD_INPUT), "read standard input", &error)
    })
}

#[cfg(unix)]
fn input_arrives(within_milliseconds: u8) -> bool {
    use nix::poll::{PollFd, PollFlags, poll};
    use std::os::fd::AsFd;

    let keyboard = io::stdin();
    let mut wanted = [PollFd::new(keyboard.as_fd(), PollFlags::POLLIN)];
    !matches!(poll(&mut wanted, within_milliseconds), Ok(0) | Err(nix::errno::Errno::EINTR))
}

/// Without a way to wait, the read itself blocks, and Ctrl-C is noticed after it.
#[cfg(not(unix))]
fn input_arrives(within_milliseconds: u8) -> bool {
    within_milliseconds > 0 || !io::stdin().is_terminal()
}
