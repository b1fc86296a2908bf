//! From a fault that Rust code found to a condition that Lisp code can handle.

use std::ops::Range;

use super::{Report, Vm};
use crate::syntax::{TextInput, read};
use crate::value::{
    Cause, Error, ErrorKind, Fault, Halt, NIL, Named, Package, Request, Result, Value, sym,
};

/// The slot of a fault that stands for a condition, which was first signalled in a macro.
const MADE_ALREADY: &str = "MADE-ALREADY";

#[derive(Default)]
pub(super) struct Signals {
    /// The last fault that became a condition.
    pub last: Option<Signalled>,
    /// The condition that the latest report is about.
    pub unhandled: Option<Value>,
    failed_call: Option<FailedCall>,
    is_out_of_room: bool,
    is_making_condition: bool,
}

pub(super) struct Signalled {
    pub condition: Value,
    pub fault: Fault,
    pub call: Option<FailedCall>,
}

/// The builtin that found a fault, with its arguments.
#[derive(Clone)]
pub(super) struct FailedCall {
    pub function: Value,
    pub arguments: Vec<Value>,
    /// The forms that gave the arguments, if the user wrote the call.
    pub operands: Vec<Value>,
}

impl Signals {
    pub fn held(&self) -> impl Iterator<Item = Value> {
        let calls = self.last.iter().flat_map(|last| &last.call).chain(&self.failed_call);
        (self.last.iter().flat_map(|last| last.fault.values().chain([last.condition])))
            .chain(calls.flat_map(|call| call.arguments.iter().chain(&call.operands).copied()))
            .chain(self.unhandled)
    }
}

impl Vm {
    /// Runs `body` as a whole program or one input of the REPL. If it halts, `report` says why.
    pub fn toplevel<V>(
        &mut self,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> std::result::Result<V, Halt> {
        let roots = self.heap.root_count();
        self.report = None;
        let result = body(self).map_err(|error| self.raise(error));
        self.heap.release_roots(roots);
        (self.signals.last, self.signals.unhandled) = (None, None);
        self.reset_stack();
        result.map_err(|error| match error.into_kind() {
            ErrorKind::Halt(halt) => halt,
            _ => Halt::Unhandled,
        })
    }

    #[cold]
    pub fn note_failed_call(&mut self, error: &Error, function: Value, arguments: Range<usize>) {
        if error.as_fault().is_some()
            && self.builtin(function).is_some_and(|it| it.accepts(arguments.len()))
        {
            let arguments = self.stack[arguments].to_vec();
            let site = self.frames().next().and_then(|frame| frame.code.site(frame.pc));
            let site =
                site.filter(|site| site.span.is_some_and(|at| !self.heap.is_library_span(at)));
            let operands = site.map(|site| site.operands.to_vec()).unwrap_or_default();
            self.signals.failed_call = Some(FailedCall { function, arguments, operands });
        }
    }

    /// Signals a fault of the call `form`, which has been made without being compiled.
    #[cold]
    pub fn raise_in(&mut self, form: Value, error: Error) -> Error {
        let span = self.heap.origin(form).filter(|&span| !self.heap.is_library_span(span));
        if let Some(call) = &mut self.signals.failed_call {
            call.operands = self.heap.elements(form).skip(1).collect();
        }
        self.raise(error.at(span))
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
                self.report = Some(self.report_stop(halt));
                halt.into()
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
        let is_busy = self.is_loading_prelude()
            || self.signals.is_making_condition
            || self.isolations > self.alarm_isolations;
        if !is_busy && self.heap.attention.take(Request::Alarm) {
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
        let (roots, call) = (self.heap.root_count(), self.signals.failed_call.take());
        let arguments = call.iter().flat_map(|call| call.arguments.iter().copied());
        fault.values().chain(arguments).for_each(|value| _ = self.heap.root(value));
        let outcome = match self.condition_for(fault) {
            Ok(condition) => {
                self.signals.last = Some(Signalled { condition, fault: fault.clone(), call });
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
        (self.report, self.signals.unhandled) = (Some(self.report_fault(fault)), None);
        Halt::Unhandled.into()
    }

    /// The values of `fault` must be rooted.
    pub(super) fn condition_for(&mut self, fault: &Fault) -> Result {
        let was_making = std::mem::replace(&mut self.signals.is_making_condition, true);
        let condition = self.with_spare_room(|vm| vm.make_condition(fault));
        self.signals.is_making_condition = was_making;
        condition
    }

    fn make_condition(&mut self, fault: &Fault) -> Result {
        if let Some(condition) = fault.slot(MADE_ALREADY) {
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
    pub(super) fn reading_our_own<V>(
        &mut self,
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> Result<V> {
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

    /// Calls a function where the program's handlers cannot see it. An error comes back as a fault.
    pub(super) fn call_in_isolation(&mut self, function: Value, arguments: &[Value]) -> Result {
        let definition = self.heap.closure(function).map(|closure| closure.code.span);
        let is_users =
            definition.is_some_and(|at| !at.is_some_and(|at| self.heap.is_library_span(at)));
        let unhandled = [(sym::DEBUGGER_HOOK, NIL)];
        let result = self.with_bindings(&unhandled, |vm| {
            vm.push_handler(NIL, NIL);
            vm.isolations += 1;
            let result = vm.call(function, arguments);
            vm.isolations -= 1;
            result
        });
        result.map_err(|error| match (error.kind(), self.report.take()) {
            (ErrorKind::Halt(Halt::Unhandled), Some(Report { class, message, help, span, .. })) => {
                let class = if class == "STORAGE-CONDITION" {
                    "STORAGE-CONDITION"
                } else {
                    "PROGRAM-ERROR"
                };
                // A place outside the call is not the fault's: the caller knows a better one.
                let span = span.filter(|&span| Some(span) != self.users_place());
                let cause = self.signals.last.as_ref().map(|last| last.fault.cause);
                let cause = cause.filter(|cause| matches!(cause, Cause::Token(_)));
                let error =
                    Error::plain(class, message).at(span).caused_by(cause.unwrap_or_default());
                // Whatever goes wrong in a macro of ours means that its call is malformed.
                let is_users = is_users || span.is_some();
                let condition = self.signals.unhandled.take().filter(|_| is_users);
                let error = condition
                    .into_iter()
                    .fold(error, |error, condition| error.with_slot(MADE_ALREADY, condition));
                help.into_iter().fold(error, Error::with_help)
            }
            (_, report) => {
                self.report = report;
                error
            }
        })
    }
}
