//! From a fault that Rust code found to a condition that Lisp code can handle.

use std::ops::Range;

use super::{Event, Vm};
use crate::syntax::{TextInput, read};
use crate::value::{
    Cause, Error, ErrorKind, Fault, Halt, NIL, Named, Package, Request, Result, Value, sym,
};

#[derive(Default)]
pub struct Signals {
    /// The last fault that became a condition, and that condition.
    pub last: Option<(Fault, Value)>,
    /// The condition that the latest report is about.
    pub unhandled: Option<Value>,
    is_out_of_room: bool,
    is_making_condition: bool,
}

impl Signals {
    pub fn held(&self) -> impl Iterator<Item = Value> {
        let last = self.last.iter().flat_map(|(fault, it)| fault.values().chain([*it]));
        last.chain(self.unhandled)
    }
}

impl Vm {
    /// Notes which form gave `builtin` the argument that it rejects, if the user wrote the call.
    #[cold]
    pub(crate) fn blame_operand(
        &self,
        error: Error,
        builtin: Value,
        arguments: Range<usize>,
    ) -> Error {
        let site = self.frames().next().and_then(|frame| frame.code.site(frame.pc));
        let site = site.filter(|site| site.span.is_some_and(|at| !self.heap.is_library_span(at)));
        let forms = site.map_or(&[][..], |site| &site.operands);
        error.given_by(self.heap.builtin_name(builtin), forms, &self.stack[arguments])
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
        let is_busy = self.autoloads > 0
            || self.signals.is_making_condition
            || self.isolations > self.alarm_isolations;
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
