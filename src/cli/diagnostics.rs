//! Errors, warnings and notes, on standard error.

use std::io::{IsTerminal, Write};

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};
use indicatif::HumanCount;

use crate::builtins::streams;
use crate::value::{Heap, Span};
use crate::vm::{Call, Report, Severity, Vm};

/// A longer backtrace shows only its two ends.
const INNERMOST_CALLS: usize = 9;
const OUTERMOST_CALLS: usize = 3;
/// A form with more lines than this has only its first one underlined.
const MOST_UNDERLINED_LINES: usize = 4;
/// Places line up after calls that are no longer than this.
const WIDEST_CALL: usize = 50;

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
    let renderer =
        if has_colour(&std::io::stderr()) { Renderer::styled() } else { Renderer::plain() };
    let mut text = renderer.render(&[excerpt(&vm.heap, report)]) + "\n";
    if report.span.is_none() && report.labels.is_empty() {
        // With no excerpt, the margin's bar would stand alone on a line.
        let is_bar = |line: &&str| line.contains('|') && !line.contains(char::is_whitespace);
        text = text.split_inclusive('\n').filter(|line| !is_bar(&line.trim())).collect();
    }
    if report.calls.iter().any(|call| !matches!(call, Call::Toplevel(_))) {
        text += &backtrace(&vm.heap, &shortened(&report.calls));
    }
    after_output(vm, &text);
}

pub(super) fn has_colour(stream: &impl IsTerminal) -> bool {
    let variable = |name| std::env::var_os(name).unwrap_or_default();
    stream.is_terminal() && variable("NO_COLOR").is_empty() && variable("TERM") != "dumb"
}

fn excerpt<'a>(heap: &'a Heap, report: &'a Report) -> Group<'a> {
    let level = match report.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Stop => Level::ERROR.with_name("stopped"),
    };
    let labelled = report.labels.iter().map(|&(span, _)| span);
    let mut spans: Vec<_> = report.span.into_iter().collect();
    spans.extend(labelled.filter(|&span| Some(span) != report.span));
    let mut sources: Vec<_> = spans.iter().map(|span| span.source).collect();
    sources.dedup();
    let snippets = sources.into_iter().map(|number| {
        let (source, here) = (heap.source(number), spans.iter().filter(|s| s.source == number));
        let annotations = here.map(|&span| annotation(&source.text, span, report));
        Snippet::source(&*source.text).path(&source.name).annotations(annotations)
    });
    (level.primary_title(&report.message).elements(snippets))
        .elements(report.help.iter().map(|help| Level::HELP.message(help)))
}

fn annotation<'a>(text: &str, span: Span, report: &'a Report) -> Annotation<'a> {
    let is_primary = report.span == Some(span);
    let start = text.floor_char_boundary(span.start as usize);
    let marked = text[start..text.ceil_char_boundary(span.end as usize)].trim_end();
    let is_long = marked.lines().count() > if is_primary { MOST_UNDERLINED_LINES } else { 1 };
    let marked = marked.lines().next().filter(|_| is_long).unwrap_or(marked);
    let label =
        report.labels.iter().find(|(labelled, words)| *labelled == span && !words.is_empty());
    let kind = if is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
    kind.span(start..start + marked.len()).label(label.map(|(_, words)| words.as_str()))
}

fn shortened(calls: &[Call]) -> Vec<Call> {
    let mut calls = calls.to_vec();
    if calls.len() > INNERMOST_CALLS + OUTERMOST_CALLS + 1 {
        let middle = calls.drain(INNERMOST_CALLS..calls.len() - OUTERMOST_CALLS);
        let sizes =
            middle.map(|call| if let Call::Folded { count, .. } = call { count } else { 1 });
        let fold = Call::Folded { count: sizes.sum(), names: Vec::new() };
        calls.insert(INNERMOST_CALLS, fold);
    }
    calls
}

pub(super) fn backtrace(heap: &Heap, calls: &[Call]) -> String {
    let lines = calls.iter().map(|call| match call {
        Call::Function { text, span } => (text.replace(char::is_control, " "), *span),
        Call::Toplevel(span) => ("top level".into(), Some(*span)),
        Call::Folded { count, names } => {
            let calls = if *count == 1 { "call" } else { "calls" };
            let of = if names.is_empty() { "" } else { " of " };
            (
                format!("... {} more {calls}{of}{}", HumanCount(*count as u64), names.join(", ")),
                None,
            )
        }
    });
    let lines: Vec<_> = lines.collect();
    let widths =
        lines.iter().filter(|(_, span)| span.is_some()).map(|(text, _)| text.chars().count());
    let width = widths.filter(|&width| width <= WIDEST_CALL).max().unwrap_or(0);
    let lines = lines.into_iter().map(|(text, span)| match span {
        Some(span) => format!("  {text:width$}  at {}\n", heap.place(span)),
        None => format!("  {text}\n"),
    });
    format!("backtrace, innermost call first:\n{}", lines.collect::<String>())
}
