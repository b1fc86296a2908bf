//! What the user is told about an error, gathered while its frames still exist.

use super::Vm;
use crate::syntax::{brief, princ};
use crate::value::{Fault, Halt, Result, Span, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Severity {
    Error,
    Warning,
    /// An interrupt or the time limit.
    Stop,
}

/// It holds no Lisp value, so it outlasts any collection.
#[derive(Clone, Debug)]
pub(crate) struct Report {
    pub severity: Severity,
    /// The name of the condition's class.
    pub class: String,
    pub message: String,
    pub span: Option<Span>,
    pub help: Option<String>,
    /// The user's calls, the innermost first.
    pub calls: Vec<Call>,
}

#[derive(Clone, Debug)]
pub(crate) struct Call {
    /// The function and its arguments, as a form.
    pub text: String,
    /// What it was evaluating.
    pub span: Option<Span>,
}

const MOST_CALLS: usize = 10;

impl Vm {
    /// Ends the program because nothing handled `condition`.
    pub fn halt_unhandled(&mut self, condition: Value) -> Result {
        let fault = self.signals.last.as_ref().filter(|last| last.condition == condition);
        let (span, help) =
            fault.map_or((None, None), |last| (last.fault.span, last.fault.help.clone()));
        let class = self.instance(condition).and_then(|(class, _)| self.class(class));
        let class = class.map_or("ERROR", |class| self.name(class.name)).to_string();
        let message = princ(self, condition)?;
        self.report =
            Some(Report { class, help, ..self.report_here(Severity::Error, message, span) });
        Err(Halt::Unhandled.into())
    }

    pub(super) fn report_warning(&mut self, fault: &Fault) -> Result<Report> {
        let condition = self.condition_for(fault)?;
        let message = princ(self, condition)?;
        Ok(Report {
            severity: Severity::Warning,
            message,
            calls: Vec::new(),
            ..self.report_fault(fault)
        })
    }

    /// For when no Lisp code can be run to word the message.
    pub(super) fn report_fault(&self, fault: &Fault) -> Report {
        let mut words = vec![fault.control.replace("~~", "~")];
        words.extend(fault.values().map(|value| brief(self, value)));
        let report = self.report_here(Severity::Error, words.join(" "), fault.span);
        Report { class: fault.class.into(), help: fault.help.clone(), ..report }
    }

    pub(super) fn report_stop(&self, halt: Halt) -> Report {
        let message = if halt == Halt::Timeout {
            "The time limit ran out (--timeout)."
        } else {
            "Interrupted."
        };
        self.report_here(Severity::Stop, message.into(), None)
    }

    fn report_here(&self, severity: Severity, message: String, span: Option<Span>) -> Report {
        let is_users = |span: &Span| !self.is_library_span(*span);
        let site =
            |frame: &super::frame::Frame| frame.code.site(frame.pc).and_then(|site| site.span);
        let users = || self.frames().filter(|frame| frame.code.span.as_ref().is_some_and(is_users));
        let calls =
            users().filter(|frame| frame.code.name.is_true()).take(MOST_CALLS).map(|frame| {
                let arguments = frame.arguments.iter().filter_map(|argument| argument.bound());
                let parts: Vec<_> = [frame.code.name]
                    .into_iter()
                    .chain(arguments)
                    .map(|v| brief(self, v))
                    .collect();
                Call { text: format!("({})", parts.join(" ")), span: site(&frame) }
            });
        let span = span.filter(is_users).or_else(|| users().find_map(|frame| site(&frame)));
        Report { severity, class: String::new(), message, span, help: None, calls: calls.collect() }
    }
}
