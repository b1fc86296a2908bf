//! Errors, warnings and notes, on standard error.

use std::io::Write;

use crate::builtins::streams;
use crate::vm::{Report, Severity, Vm};

pub(super) fn note(message: &str) {
    _ = writeln!(std::io::stderr(), "note: {message}");
}

/// An error that has no place in a source text.
pub(super) fn fail(message: &str) {
    _ = writeln!(std::io::stderr(), "error: {message}");
}

pub(super) fn show(vm: &mut Vm, report: &Report) {
    _ = streams::flush(vm);
    let place = |span: Option<crate::value::Span>| {
        span.map_or(String::new(), |span| {
            let source = vm.source(span.source);
            let (line, column) = source.line_and_column(span.start as usize);
            format!("{}:{line}:{column}", source.name)
        })
    };
    let severity = if report.severity == Severity::Warning { "warning" } else { "error" };
    let mut text = format!("{severity}: {}\n --> {}\n", report.message, place(report.span));
    text.extend(report.help.iter().map(|help| format!("help: {help}\n")));
    text.extend(
        report.calls.iter().map(|call| format!("  in {} {}\n", call.text, place(call.span))),
    );
    _ = std::io::stderr().write_all(text.as_bytes());
}
