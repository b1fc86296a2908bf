//! Reports, as the page gets them.

use std::path::Path;

use annotate_snippets::Renderer;
use serde_json::{Value as Json, json};

use super::disk::HOME;
use super::page;
use runtime::value::{Source, Span};
use runtime::vm::Vm;
use stdlib::streams;
use tools::debugger::Stop;
use tools::{Fix, Places, Report, Severity, rendering};

const MOST_FRAMES: usize = 20;

/// A page has no command line. Each phrase that needs one, and what takes its place.
const REWORDINGS: [(&str, &str); 4] = [
    (
        "run it in a terminal, or pipe in all that it reads",
        "there is none after End input, or in a search or a check",
    ),
    (
        "if the program is meant to hold this much, raise the limit with --max-heap",
        "look for a list that grows without end, such as the frontier of a search that forgets the \
         states it has entered",
    ),
    (" (--max-heap)", ""),
    (" (--timeout)", ""),
];

pub(super) fn reworded(text: &str) -> String {
    REWORDINGS.iter().fold(text.into(), |text, (old, new)| text.replace(old, new))
}

/// The name on the tab of the file that `source` was read from, or else its own, such as `<repl>`.
pub(super) fn file_name(vm: &Vm, source: &Source) -> String {
    let entry = vm.settings.system.inspect(Path::new(&source.name));
    let path = entry.ok().and_then(|entry| entry.real_path).filter(|_| !source.is_library);
    let name = path.as_ref().and_then(|path| path.strip_prefix(HOME).ok()?.to_str());
    name.unwrap_or(&source.name).into()
}

/// FNV-1a over UTF-16 units, as in `web/src/edits.ts`.
fn fingerprint(text: &str) -> u32 {
    const OFFSET_BASIS: u32 = 0x811c_9dc5;
    const PRIME: u32 = 0x0100_0193;
    let mix = |hash: u32, unit: u16| (hash ^ u32::from(unit)).wrapping_mul(PRIME);
    text.encode_utf16().fold(OFFSET_BASIS, mix)
}

pub(super) fn place(vm: &Vm, span: Span) -> Json {
    let source = vm.heap.source(span.source);
    let units = |offset: u32| {
        source.text[..source.text.floor_char_boundary(offset as usize)].encode_utf16().count()
    };
    let (line, column) = source.line_and_column(span.start as usize);
    json!({
        "file": file_name(vm, source),
        "fingerprint": fingerprint(&source.text),
        "from": units(span.start),
        "to": units(span.end),
        "line": line,
        "column": column,
    })
}

pub(super) fn message(vm: &Vm, report: &Report, stop: Option<&Stop>) -> Json {
    let place = |span| place(vm, span);
    let frames = stop.iter().flat_map(|stop| stop.frames()).take(MOST_FRAMES).map(|frame| {
        json!({ "text": frame.text, "place": frame.span.map(place), "locals": frame.locals(vm) })
    });
    let fix = report.fix.as_ref().map(|Fix { title, span, replacement }| {
        json!({ "title": title, "place": place(*span), "replacement": replacement })
    });
    let text = rendering::rendered(&vm.heap, &mut Places::new(&vm.heap), report, Renderer::plain());
    json!({
        "severity": match report.severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Stop => "stop",
        },
        "message": reworded(&report.message),
        "help": report.help.as_deref().map(reworded),
        "text": reworded(&text),
        "place": report.span.map(place),
        "fix": fix,
        "frames": frames.collect::<Vec<_>>(),
    })
}

/// Ends the program's line of output, so that what follows comes after it.
pub(super) fn end_output(vm: &mut Vm) {
    // The page's console cannot fail.
    _ = streams::end_console_line(vm).and_then(|()| streams::flush(vm));
}

/// Sends a report, with the frames of `stop` if there is one.
pub(super) fn show(vm: &mut Vm, report: &Report, stop: Option<&Stop>) {
    end_output(vm);
    page::send(&json!({ "kind": "message", "message": message(vm, report, stop) }));
}
