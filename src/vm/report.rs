//! What the user is told about an error, gathered while its frames still exist.

use std::rc::Rc;

use super::signal::Signalled;
use super::{Frame, Vm};
use crate::syntax::{brief, princ};
use crate::value::{Cause, Fault, Halt, Heap, Mention, NIL, Result, Span, Value, sym};

/// The characters of a message that are kept.
const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Severity {
    #[default]
    Error,
    Warning,
    /// An interrupt or the time limit.
    Stop,
}

/// Why a program has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Occasion {
    Error(Value),
    Break(Value),
    Interrupt,
    Step,
}

/// It holds no Lisp value, so it outlasts any collection.
#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    pub severity: Severity,
    /// The name of the condition's class.
    pub class: String,
    pub message: String,
    pub span: Option<Span>,
    /// A few words to put under places in the source, which may include `span`.
    pub labels: Vec<(Span, String)>,
    /// What to write instead.
    pub help: Option<String>,
    pub fix: Option<Fix>,
    /// The user's calls, the innermost first.
    pub calls: Vec<Call>,
}

/// An edit that a tool can offer: `replacement` takes the place of `span`, which may be empty.
#[derive(Clone, Debug)]
pub(crate) struct Fix {
    pub title: String,
    pub span: Span,
    pub replacement: String,
}

/// A line of a backtrace.
#[derive(Clone, Debug)]
pub(crate) enum Call {
    /// A function and its arguments as a form, and what it was evaluating.
    Function {
        text: String,
        span: Option<Span>,
    },
    Toplevel(Span),
    /// A run of calls that are left out, and the first few of their functions.
    Folded {
        count: usize,
        names: Vec<String>,
    },
}

impl Signalled {
    /// The argument that a builtin rejected, if the user's own code called it.
    fn faulty_operand(&self, heap: &Heap) -> Option<Cause> {
        let (call, value) = (self.call.as_ref()?, self.fault.slot("DATUM")?);
        // The first argument of a setter is the new value, which is seldom the wrong one.
        let is_setter = heap.builtin_name(call.function).is_cons();
        let mut matches = call.operands.iter().zip(&call.arguments).filter(|&(_, &a)| a == value);
        let (&form, _) = if is_setter { matches.next_back() } else { matches.next() }?;
        Some(Cause::Operand { form, value })
    }
}

impl Frame<'_> {
    pub fn span(&self) -> Option<Span> {
        self.code.site(self.pc)?.span
    }
}

impl Vm {
    pub fn users_frames(&self) -> impl Iterator<Item = Frame<'_>> {
        self.frames()
            .filter(|frame| frame.code.span.is_some_and(|at| !self.heap.is_library_span(at)))
    }

    /// The innermost of the user's expressions that is being evaluated.
    pub(super) fn users_place(&self) -> Option<Span> {
        self.users_frames().find_map(|frame| frame.span())
    }

    /// Ends the program because nothing handled `condition`, unless a debugger has it go on.
    pub fn halt_unhandled(&mut self, condition: Value, is_break: bool) -> Result {
        self.signals.last.take_if(|last| last.condition != condition);
        let last = self.signals.last.as_ref();
        let fault = last.map(|last| last.fault.clone()).unwrap_or_default();
        let cause = last.and_then(|last| last.faulty_operand(&self.heap)).unwrap_or(fault.cause);
        let class = self.heap.instance(condition).and_then(|(class, _)| self.heap.class(class));
        let class = class.map_or("ERROR", |class| self.heap.name(class.name)).to_string();
        self.heap.root_all(&cause.values());
        let mut report =
            Report { class, message: self.message(condition)?, ..self.report_here(&fault) };
        let mentions = self.users_frames().next().map(|frame| frame.code.mentions.clone());
        (self.advise)(self, &mut report, cause, &mentions.unwrap_or_default());
        let occasion = if is_break { Occasion::Break } else { Occasion::Error };
        if (self.debugger)(self, occasion(condition), &report)? {
            return Ok(NIL);
        }
        (self.report, self.signals.unhandled) = (Some(report), Some(condition));
        Err(Halt::Unhandled.into())
    }

    /// The report of a fault that was found without running the faulty code.
    pub fn report_warning(&mut self, fault: &Fault, mentions: &Rc<[Mention]>) -> Result<Report> {
        let roots = self.heap.root_count();
        fault.values().for_each(|value| _ = self.heap.root(value));
        let message = self.condition_for(fault).and_then(|condition| self.message(condition));
        self.heap.release_roots(roots);
        let mut report = Report { severity: Severity::Warning, message: message?, ..fault.into() };
        (self.advise)(self, &mut report, fault.cause, mentions);
        Ok(report)
    }

    /// For when no Lisp code can be run to word the message.
    pub(super) fn report_fault(&self, fault: &Fault) -> Report {
        let mut words = vec![fault.control.replace("~~", "~")];
        words.extend(fault.values().map(|value| brief(&self.heap, value)));
        words.dedup();
        Report { message: words.join(" "), ..self.report_here(fault) }
    }

    pub(super) fn report_stop(&self, halt: Halt) -> Report {
        let message = if halt == Halt::Timeout {
            "The time limit ran out (--timeout)."
        } else {
            "Interrupted."
        };
        let report = self.report_here(&Fault::default());
        Report { severity: Severity::Stop, message: message.into(), ..report }
    }

    /// An error inside our own library is blamed on the user's call of it.
    fn report_here(&self, fault: &Fault) -> Report {
        let span = fault.span.filter(|&span| !self.heap.is_library_span(span));
        Report {
            span: span.or_else(|| self.users_place()),
            calls: (self.backtrace)(self),
            ..fault.into()
        }
    }

    /// What a condition says for itself, with big values cut short.
    fn message(&mut self, condition: Value) -> Result<String> {
        let style = [
            (sym::PRINT_LENGTH, Value::fixnum(20)),
            (sym::PRINT_LEVEL, Value::fixnum(5)),
            (sym::PRINT_PRETTY, NIL),
        ];
        self.heap.root(condition);
        let text = self.with_bindings(&style, |vm| princ(vm, condition))?;
        Ok(match text.char_indices().nth(LONGEST_MESSAGE) {
            Some((cut, _)) => format!("{}...", &text[..cut]),
            None => text.trim_matches('\n').into(),
        })
    }
}

impl From<&Fault> for Report {
    /// All but the message, which takes Lisp code to word.
    fn from(fault: &Fault) -> Report {
        Report {
            class: fault.class.into(),
            span: fault.span,
            labels: fault.label.iter().map(|&(span, words)| (span, words.into())).collect(),
            help: fault.help.clone(),
            ..Report::default()
        }
    }
}
