//! From a fault that Rust code found to a condition that Lisp code can handle.

use std::any::Any;
use std::ops::Range;

use super::frame::Frame;
use super::{Event, Vm};
use crate::syntax::{TextInput, read};
use crate::value::{
    Cause, Error, ErrorKind, Fault, Halt, NIL, Named, Package, Request, Result, UNBOUND, Value, sym,
};

/// What is known of the conditions that are being signalled, and of the program's last halt.
#[derive(Default)]
pub struct Signals {
    /// The last fault that became a condition, and that condition.
    pub(super) last: Option<(Fault, Value)>,
    /// The condition that the latest report is about.
    pub(super) unhandled: Option<Value>,
    /// What `notify` has made of the last halt.
    pub(super) report: Option<Box<dyn Any>>,
    /// The reports of halts that wait for cleanup forms.
    pub(super) waiting_reports: Vec<Option<Box<dyn Any>>>,
    /// How many macro expanders are running. Their errors are for the compiler to report.
    isolations: usize,
    /// How many there were when the alarm was set. It waits for any others to end.
    alarm_isolations: usize,
    is_out_of_room: bool,
    is_making_condition: bool,
}

impl Signals {
    pub(super) fn held(&self) -> impl Iterator<Item = Value> {
        let last = self.last.iter().flat_map(|(fault, it)| fault.values().chain([*it]));
        last.chain(self.unhandled)
    }

    pub fn last_fault(&self) -> Option<&Fault> {
        self.last.as_ref().map(|(fault, _)| fault)
    }

    /// The fault that became `condition`, if one did. Any other is forgotten.
    pub fn fault_of(&mut self, condition: Value) -> Option<&Fault> {
        self.last.take_if(|(_, last)| *last != condition);
        self.last_fault()
    }

    pub fn set_unhandled(&mut self, condition: Value) {
        self.unhandled = Some(condition);
    }

    pub fn take_unhandled(&mut self) -> Option<Value> {
        self.unhandled.take()
    }

    pub fn set_report(&mut self, report: impl Any) {
        self.report = Some(Box::new(report));
    }

    pub fn report<Report: Any>(&self) -> Option<&Report> {
        self.report.as_ref()?.downcast_ref()
    }

    pub fn take_report<Report: Any>(&mut self) -> Option<Report> {
        self.report.take()?.downcast().ok().map(|report| *report)
    }

    pub fn is_isolated(&self) -> bool {
        self.isolations > 0
    }

    pub fn note_alarm_set(&mut self) {
        self.alarm_isolations = self.isolations;
    }
}

/// The arguments of `frame` in the order of the `forms` that gave them. Those that cannot be told
/// are `UNBOUND`.
fn as_given(frame: &Frame, forms: &[Value]) -> Vec<Value> {
    let signature = &frame.code.signature;
    let positional = signature.required + signature.optional;
    let keywords = signature.keywords.as_deref().unwrap_or_default();
    let keyword_values = &frame.arguments[positional + usize::from(signature.has_rest)..];
    let mut given = frame.arguments[..positional].to_vec();
    for form in forms.iter().skip(positional).step_by(2) {
        let index = keywords.iter().position(|keyword| keyword == form);
        given.extend([UNBOUND, index.map_or(UNBOUND, |index| keyword_values[index])]);
    }
    given
}

impl Vm {
    /// Runs `body`, whose errors are not the program's: no debugger stops for them.
    pub fn isolated<V>(&mut self, body: impl FnOnce(&mut Vm) -> V) -> V {
        self.signals.isolations += 1;
        let result = body(self);
        self.signals.isolations -= 1;
        result
    }

    /// Notes which of the user's forms gave the argument that `builtin` rejects: to the builtin
    /// itself, or to the function of the prelude that passed it on.
    #[cold]
    pub(crate) fn blame_operand(
        &self,
        error: Error,
        builtin: Value,
        arguments: Range<usize>,
    ) -> Error {
        let mut callee: Option<Frame> = None;
        for frame in self.frames() {
            if frame.code.span.is_some_and(|at| self.heap.source(at.source).is_prelude()) {
                callee = Some(frame);
                continue;
            }
            let site = frame.code.site(frame.pc);
            let site = site.filter(|it| it.span.is_some_and(|at| !self.heap.is_library_span(at)));
            let forms = site.map_or(&[][..], |site| &site.operands);
            return match callee {
                Some(callee) => error.given_by(callee.code.name, forms, &as_given(&callee, forms)),
                None => {
                    error.given_by(self.heap.builtin_name(builtin), forms, &self.stack[arguments])
                }
            };
        }
        error
    }

    /// Signals a fault where it happened. What comes back is a transfer or a halt.
    #[cold]
    pub fn raise(&mut self, error: Error) -> Error {
        match error.into_kind() {
            ErrorKind::Fault(fault) if fault.class != "STORAGE-CONDITION" => self.fail(fault),
            ErrorKind::Fault(fault) if self.signals.is_out_of_room => self.give_up(&fault),
            ErrorKind::Fault(fault) => {
                self.signals.is_out_of_room = true;
                let error = self.with_spare_room(|vm| vm.fail(fault));
                self.signals.is_out_of_room = false;
                self.collect_after_refusal();
                error
            }
            ErrorKind::Stopping(halt) => {
                self.notify(Event::Stopping(halt)).err().unwrap_or(halt.into())
            }
            other => other.into(),
        }
    }

    /// Signals that a name has no value or function, with a restart that gives it one.
    #[cold]
    pub(super) fn ask_for_value(&mut self, error: Error) -> Result {
        match error.as_fault().map(|fault| (fault.cause, fault)) {
            Some((Cause::UnboundVariable(_) | Cause::UndefinedFunction(_), fault)) => {
                self.signal(fault, Named::ErrorWithUseValue)
            }
            _ => Err(error),
        }
    }

    /// Signals a timeout that is due, unless that would be taken for a fault of the work at hand.
    pub fn answer_alarm(&mut self) -> Result<()> {
        let is_busy = self.is_autoloading()
            || self.signals.is_making_condition
            || self.signals.isolations > self.signals.alarm_isolations;
        if !is_busy && self.heap.interrupts.take(Request::Alarm) {
            self.call_named(Named::AnswerAlarm, &[])?;
        }
        Ok(())
    }

    fn fail(&mut self, fault: Fault) -> Error {
        self.signal(&fault, Named::Error).err().unwrap_or_else(|| self.give_up(&fault))
    }

    fn signal(&mut self, fault: &Fault, signaller: Named) -> Result {
        if self.signals.is_making_condition {
            return Err(self.give_up(fault));
        }
        let roots = self.heap.root_count();
        let outcome = match self.condition_for(fault) {
            Ok(condition) => {
                self.signals.last = Some((fault.clone(), condition));
                self.call_named(signaller, &[condition]).map_err(|error| self.raise(error))
            }
            Err(error) if error.as_fault().is_some() => Err(self.give_up(fault)),
            Err(error) => Err(self.raise(error)),
        };
        self.heap.release_roots(roots);
        outcome
    }

    /// Halts without running any more Lisp code.
    fn give_up(&mut self, fault: &Fault) -> Error {
        self.signals.unhandled = None;
        self.notify(Event::GivingUp(fault)).err().unwrap_or(Halt::Unhandled.into())
    }

    /// This roots the values of `fault`, for the caller to release.
    pub fn condition_for(&mut self, fault: &Fault) -> Result {
        fault.values().for_each(|value| _ = self.heap.root(value));
        let was_making = std::mem::replace(&mut self.signals.is_making_condition, true);
        let condition = self.with_spare_room(|vm| vm.make_condition(fault));
        self.signals.is_making_condition = was_making;
        condition
    }

    fn make_condition(&mut self, fault: &Fault) -> Result {
        if let Some(condition) = fault.slot(Fault::CONDITION) {
            return Ok(condition);
        }
        let mut slots = fault.slots.clone();
        if let Some(expected) = &fault.expected_type {
            let text = self.heap.new_native(TextInput::new(expected.to_string()));
            self.heap.root(text);
            slots.push(("EXPECTED-TYPE", self.reading_our_own(|vm| read(vm, text))?.into()));
        }
        let initargs: Vec<_> =
            slots.iter().flat_map(|&(name, value)| [self.heap.keyword(name), value]).collect();
        let control =
            if fault.control.is_empty() { NIL } else { self.heap.new_string(&fault.control) };
        let arguments = [
            self.heap.system_symbol(fault.class),
            control,
            self.heap.list(&fault.arguments),
            self.heap.list(&initargs),
        ];
        self.call_named(Named::MakeFault, &arguments)
    }

    /// Runs `body` with the reader's variables as our own sources expect them.
    pub fn reading_our_own<V>(&mut self, body: impl FnOnce(&mut Vm) -> Result<V>) -> Result<V> {
        let standard = [
            (sym::PACKAGE_VAR, Package::SYSTEM),
            (sym::READTABLE, NIL),
            (sym::READ_BASE, Value::fixnum(10)),
            (sym::READ_SUPPRESS, NIL),
            (sym::READ_EVAL, true.into()),
            (sym::READ_DEFAULT_FLOAT_FORMAT, sym::SINGLE_FLOAT),
        ];
        self.with_bindings(&standard, body)
    }
}
