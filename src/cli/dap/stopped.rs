//! The debugger's face: the editor's requests about a stopped program, put to `tools::debugger`.
//!
//! A frame's id is its number plus one. The references from 1 on are the two scopes of each frame,
//! and those after them are the debugger's handles.

use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::{Value, json};

use super::program::{rendered, show};
use super::protocol::{Answer, Client, Launch, Refusal, Request, event, output};
use super::{Link, Shared, Stage, THREAD_ID};
use runtime::value::{Request as Interrupt, Result, Span};
use runtime::vm::Vm;
use stdlib::streams;
use tools::debugger::{self, Motion, Reason, Reply, Resumption, Stop, Variable};
use tools::{Outline, PartKind, Report, Severity};

/// The requests that need a stopped program.
#[rustfmt::skip]
pub(super) const COMMANDS: [&str; 11] = [
    "continue", "next", "stepIn", "stepOut", "evaluate", "setVariable",
    "stackTrace", "scopes", "variables", "exceptionInfo", "source",
];

const SCOPES_PER_FRAME: usize = 2;

/// What lasts from one stop to the next.
#[derive(Clone, Default)]
struct Connection {
    link: Arc<Link>,
    /// The working folder as the editor names it, which may be through a link.
    folder: PathBuf,
    is_at_entry: bool,
}

pub(super) fn connect(vm: &mut Vm, link: Arc<Link>, launch: &Launch) {
    let folder = launch.cwd.clone().unwrap_or_default();
    *vm.state() = Connection { link, folder, is_at_entry: launch.stop_on_entry };
}

impl Shared {
    pub fn deliver_breakpoints(&mut self, vm: &mut Vm) {
        for (file, breakpoints) in self.breakpoints.drain(..) {
            debugger::set_breakpoints(vm, &file, breakpoints);
        }
    }
}

pub(super) fn converse(vm: &mut Vm, stop: &mut Stop) -> Result<Resumption> {
    let Connection { link, folder, is_at_entry } = vm.state::<Connection>().clone();
    let client = {
        let mut shared = link.lock();
        // Whatever the program has stopped for, a pause that is on its way is no longer needed.
        vm.heap.interrupts().take(Interrupt::Pause);
        shared.deliver_breakpoints(vm);
        if stop.reason() == Reason::Pause && !shared.wants_pause {
            return Ok(Resumption::AsBefore);
        }
        // The cleanups of a program that is being ended do not stop. The interrupt that ends it
        // may instead have made a breakpoint's condition fail.
        if shared.wants_end && stop.reason() != Reason::Error {
            let has_failed = stop.report.help.is_some();
            return Ok(if has_failed { Resumption::Abort } else { Resumption::Continue });
        }
        if stop.reason() == Reason::Error && shared.passes_errors {
            show(vm, &stop.report);
            return Ok(Resumption::Abort);
        }
        (shared.stage, shared.wants_pause, shared.awaits_input) = (Stage::Stopped, false, false);
        shared.client
    };
    vm.state::<Connection>().is_at_entry = false;
    let mut face = Face { vm, stop, link: &link, client, folder };
    face.announce(is_at_entry);
    let resumption = face.serve();

    let mut shared = link.lock();
    shared.stage = Stage::Running;
    shared.deliver_breakpoints(vm);
    for late in shared.requests.drain(..) {
        late.respond(Err(Refusal::NotStopped));
    }
    resumption
}

struct Face<'a> {
    vm: &'a mut Vm,
    stop: &'a mut Stop,
    link: &'a Link,
    client: Client,
    folder: PathBuf,
}

/// The arguments of all these requests. Each uses a few.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Arguments {
    frame_id: Option<usize>,
    start_frame: usize,
    levels: usize,
    variables_reference: usize,
    source_reference: usize,
    expression: String,
    context: String,
    name: String,
    value: String,
}

impl Face<'_> {
    fn announce(&mut self, is_at_entry: bool) {
        let (vm, stop) = (&mut *self.vm, &*self.stop);
        _ = streams::flush(vm);
        if !stop.results.is_empty() {
            _ = streams::end_console_line(vm).and_then(|()| streams::flush(vm));
            output("console", &(stop.results.join("\n") + "\n"));
        }
        let has_message = matches!(stop.reason(), Reason::Error | Reason::Break);
        if has_message || stop.report.help.is_some() {
            show(vm, &stop.report);
        }
        if stop.reason() == Reason::Error {
            output("console", &stop.restarts(vm).unwrap_or_default());
        }
        let reason = match stop.reason() {
            Reason::Step if is_at_entry => "entry",
            Reason::Step => "step",
            Reason::Breakpoint | Reason::Break => "breakpoint",
            Reason::Pause => "pause",
            Reason::Error | Reason::Over => "exception",
        };
        let mut body = json!({"reason": reason, "threadId": THREAD_ID, "allThreadsStopped": true});
        if has_message {
            body["text"] = stop.report.message.as_str().into();
        }
        event("stopped", body);
    }

    fn serve(&mut self) -> Result<Resumption> {
        loop {
            let mut shared = self.link.wait_until(|it| it.wants_end || !it.requests.is_empty());
            let Some(request) = shared.requests.pop_front().filter(|_| !shared.wants_end) else {
                return Ok(Resumption::Abort);
            };
            drop(shared);
            match request.parse() {
                Ok(arguments) => {
                    if let Some(resumption) = self.handle(&request, &arguments)? {
                        return Ok(resumption);
                    }
                }
                Err(refusal) => request.respond(Err(refusal)),
            }
        }
    }

    /// Responds to a request, and says how to resume if it is one to go on.
    fn handle(&mut self, request: &Request, arguments: &Arguments) -> Result<Option<Resumption>> {
        let answer = match request.command.as_str() {
            "continue" => return self.go_on(request).map(Some),
            "next" => return self.step(request, Motion::Next),
            "stepIn" => return self.step(request, Motion::Step),
            "stepOut" => return self.step(request, Motion::Out),
            "evaluate" | "setVariable" => return self.evaluate(request, arguments),
            "stackTrace" => Ok(self.stack_trace(arguments)),
            "scopes" => self.scopes(arguments),
            "variables" => Ok(self.variables(arguments.variables_reference)),
            "exceptionInfo" => Ok(self.exception_info()),
            "source" => self.source_text(arguments.source_reference),
            other => Err(Refusal::Unsupported(other.into())),
        };
        request.respond(answer);
        Ok(None)
    }

    /// After an error that has no `continue` restart, going on ends the program.
    fn go_on(&mut self, request: &Request) -> Result<Resumption> {
        self.respond_running(request, json!({"allThreadsContinued": true}));
        match self.stop.go(self.vm, Motion::Continue)? {
            Reply::Resume(resumption) => Ok(resumption),
            _ => Ok(Resumption::Abort),
        }
    }

    fn step(&mut self, request: &Request, motion: Motion) -> Result<Option<Resumption>> {
        self.stop.select(0);
        match self.stop.go(self.vm, motion)? {
            Reply::Resume(resumption) => {
                self.respond_running(request, json!({}));
                Ok(Some(resumption))
            }
            refusal => {
                request.respond(Err(Refusal::Debugger(self.text_of(refusal))));
                Ok(None)
            }
        }
    }

    /// What the editor asks once it has this response is asked of a running program.
    fn respond_running(&self, request: &Request, body: Value) {
        let mut shared = self.link.lock();
        shared.stage = Stage::Running;
        request.respond(Ok(body));
    }

    fn evaluate(&mut self, request: &Request, arguments: &Arguments) -> Result<Option<Resumption>> {
        self.link.lock().is_evaluating = true;
        let reply = self.reply_to(request, arguments);
        let mut shared = self.link.lock();
        (shared.is_evaluating, shared.awaits_input) = (false, false);
        drop(shared);
        // An interrupt that came too late for the evaluation is not meant for the program.
        self.vm.heap.interrupts().take(Interrupt::Interrupt);
        _ = streams::flush(self.vm);

        let resumption = match reply {
            Ok(Ok(Reply::Resume(resumption))) => Ok(Some(resumption)),
            // A restart is unwinding.
            Err(error) => Err(error),
            Ok(reply) => {
                request.respond(reply.and_then(|reply| self.result(reply, request, arguments)));
                if self.client.supports_invalidated_event && arguments.context == "repl" {
                    event("invalidated", json!({"areas": ["variables"]}));
                }
                return Ok(None);
            }
        };
        self.respond_running(request, json!({"result": "", "variablesReference": 0}));
        event("continued", json!({"threadId": THREAD_ID, "allThreadsContinued": true}));
        resumption
    }

    fn reply_to(
        &mut self,
        request: &Request,
        arguments: &Arguments,
    ) -> Result<std::result::Result<Reply, Refusal>> {
        let Arguments { expression, name, value, .. } = arguments;
        if request.command == "setVariable" {
            let Some((frame, _)) = self.scope(arguments.variables_reference) else {
                return Ok(Err(Refusal::Unknown("variable")));
            };
            return self.stop.assign(self.vm, frame, name, value).map(Ok);
        }
        // With no frame, forms are evaluated globally.
        let frame = match self.frame(arguments) {
            _ if arguments.frame_id.is_none() => self.stop.frames().len(),
            Ok(frame) => frame,
            Err(refusal) => return Ok(Err(refusal)),
        };
        match arguments.context.as_str() {
            "repl" if self.stop.select(frame) || expression.trim_start().starts_with(':') => {
                self.stop.respond(self.vm, expression).map(Ok)
            }
            "hover" if !is_one_name(expression) => Ok(Err(Refusal::NotAVariable)),
            _ => self.stop.evaluate(self.vm, frame, expression).map(Ok),
        }
    }

    /// The first value of a form is the one that opens.
    fn result(&self, reply: Reply, request: &Request, arguments: &Arguments) -> Answer {
        let mut body = json!({"variablesReference": 0});
        match &reply {
            Reply::Report(Report { severity: Severity::Error, message, .. })
                if arguments.context != "repl" =>
            {
                return Err(Refusal::Debugger(message.clone()));
            }
            Reply::Report(Report { severity: Severity::Error, .. }) => {
                return Err(Refusal::Debugger(self.text_of(reply)));
            }
            Reply::Values(values) if let Some(first) = values.first() => {
                body["variablesReference"] = self.reference(first).into();
            }
            _ => {}
        }
        let field = if request.command == "setVariable" { "value" } else { "result" };
        body[field] = self.text_of(reply).into();
        Ok(body)
    }

    fn text_of(&self, reply: Reply) -> String {
        match reply {
            Reply::Text(text) => text.trim_end().into(),
            Reply::Report(report) => rendered(self.vm, &report).trim_end().into(),
            Reply::Values(values) => {
                values.into_iter().map(|it| it.value).collect::<Vec<_>>().join(", ")
            }
            Reply::Resume(_) => String::new(),
        }
    }

    fn stack_trace(&self, &Arguments { start_frame, levels, .. }: &Arguments) -> Value {
        let all = self.stop.frames();
        let wanted = all.iter().enumerate().skip(start_frame);
        let wanted = wanted.take(if levels == 0 { all.len() } else { levels });
        let frames = wanted.map(|(number, frame)| {
            let mut entry = json!({"id": number + 1, "name": frame.text, "line": 0, "column": 0});
            if let Some(span) = frame.span {
                entry["source"] = self.source(span);
                [entry["line"], entry["column"]] = self.position(span.source, span.start);
                [entry["endLine"], entry["endColumn"]] = self.position(span.source, span.end);
            }
            entry
        });
        json!({"stackFrames": frames.collect::<Vec<_>>(), "totalFrames": all.len()})
    }

    /// The editor asks for the text of one that is not a file, such as a form from the console.
    fn source(&self, span: Span) -> Value {
        let name = &self.vm.heap.source(span.source).name;
        let path = self.folder.join(name);
        if !path.is_file() {
            return json!({"name": name, "sourceReference": span.source});
        }
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        json!({"name": name, "path": path.to_string_lossy()})
    }

    fn source_text(&self, reference: usize) -> Answer {
        let source = self.vm.heap.sources().nth(reference).filter(|source| !source.is_library);
        Ok(json!({"content": source.ok_or(Refusal::Unknown("source"))?.text}))
    }

    /// The line, and the column in UTF-16 units.
    fn position(&self, source: u32, offset: u32) -> [Value; 2] {
        let text = &self.vm.heap.source(source).text;
        let before = &text[..text.floor_char_boundary(offset as usize)];
        let line = before.matches('\n').count();
        let column = before.rsplit('\n').next().unwrap_or_default().encode_utf16().count();
        [line + self.client.first_line(), column + self.client.first_column()].map(Value::from)
    }

    fn frame(&self, arguments: &Arguments) -> std::result::Result<usize, Refusal> {
        let number = arguments.frame_id.and_then(|id| id.checked_sub(1));
        number.filter(|&number| number < self.stop.frames().len()).ok_or(Refusal::Unknown("frame"))
    }

    fn scopes(&self, arguments: &Arguments) -> Answer {
        let locals = 1 + SCOPES_PER_FRAME * self.frame(arguments)?;
        Ok(json!({"scopes": [
            {"name": "Locals", "presentationHint": "locals", "variablesReference": locals, "expensive": false},
            {"name": "Globals", "variablesReference": locals + 1, "expensive": false},
        ]}))
    }

    fn first_handle(&self) -> usize {
        1 + SCOPES_PER_FRAME * self.stop.frames().len()
    }

    /// The frame whose scope `reference` is, and whether that is its locals.
    fn scope(&self, reference: usize) -> Option<(usize, bool)> {
        let index = reference.checked_sub(1).filter(|_| reference < self.first_handle())?;
        Some((index / SCOPES_PER_FRAME, index % SCOPES_PER_FRAME == 0))
    }

    fn reference(&self, variable: &Variable) -> usize {
        variable.parts.map_or(0, |handle| self.first_handle() + handle)
    }

    fn variables(&mut self, reference: usize) -> Value {
        let scope = self.scope(reference);
        let found = match (scope, reference.checked_sub(self.first_handle())) {
            (Some((frame, true)), _) => self.stop.locals(self.vm, frame),
            (Some((frame, false)), _) => self.stop.globals(self.vm, frame),
            (None, Some(handle)) => self.stop.parts(self.vm, handle),
            (None, None) => Vec::new(),
        };
        let entries = found.iter().map(|variable| {
            let mut entry = json!({"name": variable.name, "value": variable.value});
            entry["variablesReference"] = self.reference(variable).into();
            if self.client.supports_variable_type {
                entry["type"] = variable.type_name.as_str().into();
            }
            match scope {
                Some(_) => entry["evaluateName"] = variable.name.as_str().into(),
                None => entry["presentationHint"] = json!({"attributes": ["readOnly"]}),
            }
            entry
        });
        json!({"variables": entries.collect::<Vec<_>>()})
    }

    fn exception_info(&self) -> Value {
        let Report { class, message, help, .. } = &self.stop.report;
        let help = help.as_ref().map(|help| format!("\nhelp: {help}")).unwrap_or_default();
        let description = format!("{message}{help}");
        json!({"exceptionId": class, "description": description, "breakMode": "unhandled"})
    }
}

/// Evaluating one has no effects, so it is safe to do wherever the mouse rests.
fn is_one_name(text: &str) -> bool {
    let outline = Outline::new(text);
    let parts: Vec<_> = outline.parts().collect();
    matches!(parts[..], [only] if only.kind() == PartKind::Token && only.prefix().is_empty())
}
