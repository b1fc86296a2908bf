//! A report as text, with an excerpt of the source and a backtrace.

use std::ops::Range;

use annotate_snippets::{Annotation, AnnotationKind, Group, Level, Renderer, Snippet};

use super::Places;
use crate::{Call, Report, Severity};
use runtime::value::{Heap, Span};

/// A longer backtrace shows only its two ends.
const INNERMOST_CALLS: usize = 9;
const OUTERMOST_CALLS: usize = 3;
/// A form with more lines than this has only its first one underlined.
const MOST_UNDERLINED_LINES: usize = 4;
/// Places that are more bytes apart than this get an excerpt each.
const FARTHEST_IN_EXCERPT: u32 = 4000;
/// Places line up after calls that are no longer than this.
const WIDEST_CALL: usize = 50;

pub fn rendered(heap: &Heap, places: &mut Places, report: &Report, renderer: Renderer) -> String {
    let mut text = renderer.render(&[excerpt(heap, places, report)]) + "\n";
    if report.span.is_none() && report.labels.is_empty() {
        // With no excerpt, the margin's bar would stand alone on a line.
        let is_bar = |line: &&str| line.contains('|') && !line.contains(char::is_whitespace);
        text = text.split_inclusive('\n').filter(|line| !is_bar(&line.trim())).collect();
    }
    if report.calls.iter().any(|call| !matches!(call, Call::Toplevel(_))) {
        text += &backtrace(heap, &shortened(&report.calls));
    }
    text
}

fn excerpt<'a>(heap: &'a Heap, places: &mut Places, report: &'a Report) -> Group<'a> {
    let level = match report.severity {
        Severity::Error => Level::ERROR,
        Severity::Warning => Level::WARNING,
        Severity::Stop => Level::ERROR.with_name("stopped"),
    };
    let labelled = report.labels.iter().map(|&(span, _)| span);
    let mut spans: Vec<_> = report.span.into_iter().collect();
    spans.extend(labelled.filter(|&span| Some(span) != report.span));
    let mut groups: Vec<Vec<Span>> = Vec::new();
    for span in spans {
        let is_near = |first: Span| {
            first.source == span.source && first.start.abs_diff(span.start) <= FARTHEST_IN_EXCERPT
        };
        match groups.iter_mut().find(|group| is_near(group[0])) {
            Some(group) => group.push(span),
            None => groups.push(vec![span]),
        }
    }
    // The renderer takes time for every line that it is given, so it gets only those that it needs.
    let snippets = groups.into_iter().map(|group| {
        let source = heap.source(group[0].source);
        let marks: Vec<_> = group.iter().map(|&span| marked(&source.text, span, report)).collect();
        let first = marks.iter().map(|mark| mark.start).min().unwrap_or(0);
        let last = marks.iter().map(|mark| mark.end).max().unwrap_or(0);
        let (line, start) = places.line(group[0].source, first as u32);
        let end = source.text[last..].find('\n').map_or(source.text.len(), |rest| last + rest + 1);
        let annotations = group
            .iter()
            .zip(marks)
            .map(|(&span, mark)| annotation(mark.start - start..mark.end - start, span, report));
        Snippet::source(&source.text[start..end])
            .line_start(line)
            .path(&source.name)
            .annotations(annotations)
    });
    (level.primary_title(&report.message).elements(snippets))
        .elements(report.help.iter().map(|help| Level::HELP.message(help)))
}

/// The part of `span` to underline.
fn marked(text: &str, span: Span, report: &Report) -> Range<usize> {
    let start = text.floor_char_boundary(span.start as usize);
    let marked = text[start..text.ceil_char_boundary(span.end as usize)].trim_end();
    let most_lines = if report.span == Some(span) { MOST_UNDERLINED_LINES } else { 1 };
    let is_long = marked.lines().nth(most_lines).is_some();
    start..start + marked.lines().next().filter(|_| is_long).unwrap_or(marked).len()
}

fn annotation(mark: Range<usize>, span: Span, report: &Report) -> Annotation<'_> {
    let is_primary = report.span == Some(span);
    let label =
        report.labels.iter().find(|(labelled, words)| *labelled == span && !words.is_empty());
    let kind = if is_primary { AnnotationKind::Primary } else { AnnotationKind::Context };
    kind.span(mark).label(label.map(|(_, words)| words.as_str()))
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

pub fn backtrace(heap: &Heap, calls: &[Call]) -> String {
    let lines = calls.iter().map(|call| match call {
        Call::Function { text, span } => (text.replace(char::is_control, " "), *span),
        Call::Toplevel(span) => ("top level".into(), Some(*span)),
        Call::Folded { count, names } => {
            let calls = if *count == 1 { "call" } else { "calls" };
            let of = if names.is_empty() { "" } else { " of " };
            (format!("... {} more {calls}{of}{}", grouped(*count), names.join(", ")), None)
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

/// With a comma between each three digits.
fn grouped(number: usize) -> String {
    match number / 1000 {
        0 => number.to_string(),
        thousands => format!("{},{:03}", grouped(thousands), number % 1000),
    }
}
