//! The thread that reads the editor's requests, and answers those that need no interpreter.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::{Value, json};

use super::protocol::{Answer, Launch, Refusal, Request, event, output};
use super::{Link, Shared, Stage, THREAD_ID, stopped};
use crate::cli::{diagnostics, framing};
use runtime::value::Request as Interrupt;
use stdlib::files;
use tools::debugger::{Breakpoint, stopping_line};

const ERROR_FILTER: &str = "uncaught";

pub(super) fn serve(link: &Link) -> ! {
    let input = &mut std::io::stdin().lock();
    let status = loop {
        let body = match framing::read(input) {
            Ok(Some(body)) => body,
            Ok(None) => break 0,
            Err(error) => {
                diagnostics::fail(&error.to_string());
                break 1;
            }
        };
        match serde_json::from_slice::<Request>(&body) {
            Ok(request) if request.command == "disconnect" => {
                request.respond(Ok(json!({})));
                break 0;
            }
            Ok(request) => link.lock().handle(request),
            Err(error) => {
                output("console", &format!("A malformed request was ignored: {error}.\n"))
            }
        }
        link.changed.notify_all();
    };
    let stopper = link.lock().stopper.take();
    if let Some(stopper) = stopper {
        stopper.tidy_up();
    }
    std::process::exit(status)
}

impl Shared {
    /// The response is sent while the lock is held, so it comes before the events that it causes.
    fn handle(&mut self, request: Request) {
        let answer = match request.command.as_str() {
            "initialize" => return self.initialize(&request),
            "launch" => request.parse().and_then(|launch| self.launch(launch)),
            "setBreakpoints" => request.parse().map(|file| self.set_breakpoints(file)),
            "setExceptionBreakpoints" => request.parse().map(|it| self.set_filters(&it)),
            "configurationDone" => {
                self.is_configured = true;
                Ok(json!({}))
            }
            "threads" => Ok(json!({"threads": [{"id": THREAD_ID, "name": "main"}]})),
            "pause" => Ok(self.pause()),
            "terminate" => Ok(self.terminate()),
            "evaluate" if self.takes_input() && request.arguments["context"] == "repl" => {
                self.input += request.arguments["expression"].as_str().unwrap_or_default();
                self.input.push('\n');
                Ok(json!({"result": "", "variablesReference": 0}))
            }
            command if !stopped::COMMANDS.contains(&command) => {
                Err(Refusal::Unsupported(command.into()))
            }
            _ if self.stage == Stage::Stopped => return self.requests.push_back(request),
            _ => Err(Refusal::NotStopped),
        };
        request.respond(answer);
    }

    fn takes_input(&self) -> bool {
        self.stage == Stage::Running || self.awaits_input
    }

    fn initialize(&mut self, request: &Request) {
        if request.arguments["pathFormat"] == "uri" {
            return request.respond(Err(Refusal::Unsupported("pathFormat: uri".into())));
        }
        match request.parse() {
            Ok(client) => self.client = client,
            Err(refusal) => return request.respond(Err(refusal)),
        }
        request.respond(Ok(json!({
            "supportsConfigurationDoneRequest": true,
            "supportsConditionalBreakpoints": true,
            "supportsEvaluateForHovers": true,
            "supportsExceptionInfoRequest": true,
            "supportsSetVariable": true,
            "supportsTerminateRequest": true,
            "exceptionBreakpointFilters": [
                {"filter": ERROR_FILTER, "label": "Unhandled Errors", "default": true},
            ],
        })));
        event("initialized", json!({}));
    }

    /// The program starts once the editor has also sent its breakpoints.
    fn launch(&mut self, mut launch: Launch) -> Answer {
        if self.launch.is_some() {
            return Err(Refusal::Launched);
        }
        let absolute = |path: &Path| std::path::absolute(path).map_err(|it| unreadable(path, &it));
        let cwd = launch.cwd.as_deref().map(absolute).transpose()?;
        launch.program = absolute(&cwd.clone().unwrap_or_default().join(&launch.program))?;
        read_text(&launch.program)?;
        let cwd = cwd.unwrap_or_else(|| launch.program.with_file_name(""));
        std::env::set_current_dir(&cwd).map_err(|error| unreadable(&cwd, &error))?;
        self.launch = Some(Launch { cwd: Some(cwd), ..launch });
        Ok(json!({}))
    }

    fn set_breakpoints(
        &mut self,
        FileBreakpoints { source, breakpoints }: FileBreakpoints,
    ) -> Value {
        let path = source.path.unwrap_or_default();
        let (text, first_line) = (read_text(&path), self.client.first_line());
        let (mut accepted, mut verdicts) = (Vec::new(), Vec::new());
        for asked in breakpoints {
            let line = asked.line.saturating_add(1 - first_line);
            verdicts.push(match text.as_ref().map(|text| stopping_line(text, line)) {
                Ok(Some(line)) => {
                    accepted.push(Breakpoint { line, ..asked });
                    json!({"verified": true, "line": line - 1 + first_line})
                }
                Ok(None) => json!({"verified": false, "message": "No code follows this line."}),
                Err(refusal) => json!({"verified": false, "message": refusal.to_string()}),
            });
        }
        // One pause delivers all that are waiting.
        if self.stage == Stage::Running && self.breakpoints.is_empty() && !self.wants_pause {
            self.request_pause();
        }
        self.breakpoints.push((path, accepted));
        json!({"breakpoints": verdicts})
    }

    fn set_filters(&mut self, Filters { filters }: &Filters) -> Value {
        self.passes_errors = !filters.iter().any(|filter| filter == ERROR_FILTER);
        json!({})
    }

    /// At a stop, this ends an evaluation that is taking too long.
    fn pause(&mut self) -> Value {
        if self.is_evaluating {
            self.interrupts.request(Interrupt::Interrupt);
        } else if matches!(self.stage, Stage::Configuring | Stage::Running) {
            self.wants_pause = true;
            self.request_pause();
        }
        json!({})
    }

    /// Without a debugger to stop in, a pause would end the program.
    fn request_pause(&self) {
        if self.launch.as_ref().is_some_and(|launch| !launch.no_debug) {
            self.interrupts.request(Interrupt::Pause);
        }
    }

    /// The program's cleanup forms run, as they do after Ctrl-C.
    fn terminate(&mut self) -> Value {
        self.wants_end = true;
        if self.stage == Stage::Running || self.is_evaluating {
            self.interrupts.request(Interrupt::Interrupt);
        }
        json!({})
    }
}

#[derive(Deserialize)]
struct FileBreakpoints {
    source: Source,
    #[serde(default)]
    breakpoints: Vec<Breakpoint>,
}

#[derive(Deserialize)]
struct Source {
    path: Option<PathBuf>,
}

#[derive(Deserialize)]
struct Filters {
    filters: Vec<String>,
}

fn unreadable(path: &Path, error: &std::io::Error) -> Refusal {
    Refusal::Unreadable { path: path.into(), cause: files::cause(error) }
}

fn read_text(path: &Path) -> Result<String, Refusal> {
    let read = || match path.metadata()?.is_file() {
        true => std::fs::read(path),
        // Reading a pipe might wait for good.
        false => Err(std::io::Error::other("it is not a plain file")),
    };
    read().map(|bytes| files::decode(&bytes)).map_err(|error| unreadable(path, &error))
}
