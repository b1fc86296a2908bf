//! Errors, warnings and notes, on standard error.

use std::io::{IsTerminal, Write};

use annotate_snippets::Renderer;

use runtime::value::Heap;
use runtime::vm::Vm;
use stdlib::streams;
use tools::{Places, Report, rendering};

pub(super) fn write(text: &str) {
    // There is nowhere left to report that standard error has failed.
    _ = std::io::stderr().write_all(text.as_bytes());
}

pub(super) fn note(message: &str) {
    write(&format!("note: {message}\n"));
}

/// An error that has no place in a source text.
pub(super) fn fail(message: &str) {
    write(&format!("error: {message}\n"));
}

/// A message must not begin in the middle of the program's last line.
pub(super) fn after_output(vm: &mut Vm, text: &str) {
    if std::io::stdout().is_terminal() {
        _ = streams::end_console_line(vm);
    }
    _ = streams::flush(vm);
    write(text);
}

pub(super) fn show(vm: &mut Vm, report: &Report) {
    let text = rendered(&vm.heap, &mut Places::new(&vm.heap), report);
    after_output(vm, &text);
}

/// A warning goes to `*error-output*`, where a program that compiles code may want to catch it.
pub(super) fn show_warning(vm: &mut Vm, report: &Report) {
    let Some(stream) = streams::redirected_errors(&mut vm.heap) else { return show(vm, report) };
    let text = rendering::rendered(&vm.heap, &mut Places::new(&vm.heap), report, Renderer::plain());
    if streams::write_str(vm, stream, &text).is_err() {
        show(vm, report);
    }
}

pub(super) fn rendered(heap: &Heap, places: &mut Places, report: &Report) -> String {
    let renderer =
        if has_colour(&std::io::stderr()) { Renderer::styled() } else { Renderer::plain() };
    rendering::rendered(heap, places, report, renderer)
}

pub(super) fn has_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal()
        && takes_colour()
        && variable("NO_COLOR").is_empty()
        && variable("TERM") != "dumb"
}

/// Windows' console shows escape codes as they are until it is told not to, which this does.
fn takes_colour() -> bool {
    #[cfg(windows)]
    return crossterm::ansi_support::supports_ansi();
    #[cfg(not(windows))]
    true
}
