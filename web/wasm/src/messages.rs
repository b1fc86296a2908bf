//! Reports, as the page gets them.

use annotate_snippets::Renderer;
use serde_json::{Value as Json, json};

use super::disk::HOME;
use runtime::value::{Heap, Span};
use runtime::vm::Vm;
use tools::debugger::Stop;
use tools::{Fix, Places, Report, Severity, rendering};

const MOST_FRAMES: usize = 20;

fn place(heap: &Heap, span: Span) -> Json {
    let source = heap.source(span.source);
    let units = |offset: u32| {
        source.text[..source.text.floor_char_boundary(offset as usize)].encode_utf16().count()
    };
    let file =
        source.name.strip_prefix(HOME).map_or(&*source.name, |it| it.trim_start_matches('/'));
    let (line, column) = source.line_and_column(span.start as usize);
    let (from, to) = (units(span.start), units(span.end));
    json!({ "file": file, "from": from, "to": to, "line": line, "column": column })
}

pub(super) fn message(vm: &Vm, report: &Report, stop: Option<&Stop>) -> Json {
    let place = |span| place(&vm.heap, span);
    let frames = stop.iter().flat_map(|stop| stop.frames()).take(MOST_FRAMES).map(|frame| {
        json!({ "text": frame.text, "place": frame.span.map(place), "locals": frame.locals(vm) })
    });
    let fix = report.fix.as_ref().map(|Fix { title, span, replacement }| {
        json!({ "title": title, "place": place(*span), "replacement": replacement })
    });
    json!({
        "severity": match report.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Stop => "stop",
        },
        "message": report.message,
        "help": report.help,
        "text": rendering::rendered(&vm.heap, &mut Places::new(&vm.heap), report, Renderer::plain()),
        "place": report.span.map(place),
        "fix": fix,
        "frames": frames.collect::<Vec<_>>(),
    })
}
