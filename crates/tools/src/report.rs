//! What the user is told about an error, gathered while its frames still exist.

use std::rc::Rc;

use super::advice::{self, WhereToFind};
use super::backtrace::backtrace;
use super::debugger;
use runtime::syntax::brief;
use runtime::value::{Cause, Fault, Halt, Mention, NIL, Result, Span, Value, sym};
use runtime::vm::{Event, Vm};
use stdlib::expanders::{self, Explanation};
use stdlib::princ;

/// The characters of a message that are kept.
const LONGEST_MESSAGE: usize = 2000;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Severity {
    #[default]
    Error,
    Warning,
    /// An interrupt or the time limit.
    Stop,
}

/// Why a program has stopped.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Occasion {
    Error(Value),
    Break(Value),
    Breakpoint,
    Interrupt,
    Step,
}

/// It holds no Lisp value, so it outlasts any collection.
#[derive(Clone, Debug, Default)]
pub struct Report {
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
pub struct Fix {
    pub title: String,
    pub span: Span,
    pub replacement: String,
}

/// A line of a backtrace.
#[derive(Clone, Debug)]
pub enum Call {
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

/// What the owner of an interpreter adds to its reports.
pub struct Reporter {
    /// Shows a warning about a malformed form.
    pub show_warning: fn(&mut Vm, &Report),
    pub where_to_find: WhereToFind,
}

impl Default for Reporter {
    fn default() -> Reporter {
        Reporter { show_warning: |_, _| {}, where_to_find: |_| None }
    }
}

pub(super) fn install(vm: &mut Vm) {
    vm.hooks.notify = notify;
    vm.hooks.call_macro = call_macro;
}

fn notify(vm: &mut Vm, event: Event) -> Result<bool> {
    let report = match event {
        Event::Warning(fault) => {
            let report = report_warning(vm, fault, &Rc::default())?;
            show_warning(vm, &report);
            return Ok(true);
        }
        Event::Pause => {
            return debugger::offer(vm, Occasion::Interrupt, &report_stop(vm, Halt::Interrupt));
        }
        Event::Unhandled(condition) | Event::Break(condition) => {
            let report = report_condition(vm, condition)?;
            let is_break = matches!(event, Event::Break(_));
            let occasion = if is_break { Occasion::Break } else { Occasion::Error };
            if debugger::offer(vm, occasion(condition), &report)? {
                return Ok(true);
            }
            report
        }
        Event::Stopping(halt) => report_stop(vm, halt),
        Event::GivingUp(fault) => report_fault(vm, fault),
    };
    vm.signals.set_report(report);
    Ok(false)
}

/// Why the program last halted.
pub fn last_report(vm: &Vm) -> Option<&Report> {
    vm.signals.report()
}

pub fn take_report(vm: &mut Vm) -> Option<Report> {
    vm.signals.take_report()
}

pub fn show_warning(vm: &mut Vm, report: &Report) {
    (vm.state::<Reporter>().show_warning)(vm, report);
}

fn advise(vm: &mut Vm, report: &mut Report, cause: Cause, mentions: &Rc<[Mention]>) {
    let where_to_find = vm.state::<Reporter>().where_to_find;
    advice::advise(vm, report, cause, mentions, where_to_find);
}

fn report_condition(vm: &mut Vm, condition: Value) -> Result<Report> {
    let fault = vm.signals.fault_of(condition).cloned().unwrap_or_default();
    let operand = fault.operand.zip(fault.slot("DATUM"));
    let cause = operand.map_or(fault.cause, |(form, value)| Cause::Operand { form, value });
    let class = vm.heap.instance(condition).and_then(|(class, _)| vm.heap.class(class));
    let class = class.map_or("ERROR", |class| vm.heap.name(class.name)).to_string();
    vm.heap.root_all(&cause.values());
    vm.heap.root(fault.slot("DATUM").into());
    let mut report = Report { class, message: message(vm, condition)?, ..report_here(vm, &fault) };
    if let (Cause::NotCallable, Some(called)) = (fault.cause, fault.slot("DATUM")) {
        report.help = report.help.or(advice::unevaluated_function(&vm.heap, called));
    }
    let mentions = vm.users_frames().next().map(|frame| frame.code.mentions.clone());
    advise(vm, &mut report, cause, &mentions.unwrap_or_default());
    Ok(report)
}

fn call_macro(vm: &mut Vm, expander: Value, arguments: &[Value]) -> Result {
    let result = expanders::call(vm, expander, arguments, explain_by_report);
    debugger::renew_deferred_pause(vm);
    result
}

/// The report of an error in a macro was made while its frames existed, so it has a place and advice.
fn explain_by_report(vm: &mut Vm, _: Option<Value>) -> Option<Explanation> {
    let Report { class, message, help, span, .. } = take_report(vm)?;
    Some(Explanation { class, message, help, span })
}

/// The report of a fault that was found without running the faulty code.
pub(crate) fn report_warning(
    vm: &mut Vm,
    fault: &Fault,
    mentions: &Rc<[Mention]>,
) -> Result<Report> {
    let roots = vm.heap.root_count();
    let message = vm.condition_for(fault).and_then(|condition| message(vm, condition));
    vm.heap.release_roots(roots);
    let mut report = Report { severity: Severity::Warning, message: message?, ..fault.into() };
    advise(vm, &mut report, fault.cause, mentions);
    Ok(report)
}

/// For when no Lisp code can be run to word the message.
fn report_fault(vm: &Vm, fault: &Fault) -> Report {
    let mut words = vec![fault.control.replace("~~", "~")];
    words.extend(fault.values().map(|value| brief(&vm.heap, value)));
    words.dedup();
    Report { message: words.join(" "), ..report_here(vm, fault) }
}

fn report_stop(vm: &Vm, halt: Halt) -> Report {
    let message =
        if halt == Halt::Timeout { "The time limit ran out (--timeout)." } else { "Interrupted." };
    let report = report_here(vm, &Fault::default());
    Report { severity: Severity::Stop, message: message.into(), ..report }
}

/// An error inside our own library is blamed on the user's call of it.
fn report_here(vm: &Vm, fault: &Fault) -> Report {
    let span = fault.span.filter(|&span| !vm.heap.is_library_span(span));
    Report { span: span.or_else(|| vm.users_place()), calls: backtrace(vm), ..fault.into() }
}

/// What a condition says for itself, with big values cut short.
fn message(vm: &mut Vm, condition: Value) -> Result<String> {
    let style = [
        (sym::PRINT_LENGTH, Value::fixnum(20)),
        (sym::PRINT_LEVEL, Value::fixnum(5)),
        (sym::PRINT_PRETTY, NIL),
    ];
    vm.heap.root(condition);
    let text = vm.with_bindings(&style, |vm| princ(vm, condition))?;
    Ok(match text.char_indices().nth(LONGEST_MESSAGE) {
        Some((cut, _)) => format!("{}...", &text[..cut]),
        None => text.trim_matches('\n').into(),
    })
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
