//! The dynamic stack: special bindings, catchers, and the unwinding of both.

use super::Vm;
use super::frame::Position;
use crate::value::bytecode::Register;
use crate::value::{Error, ErrorKind, Halt, NIL, Result, Value};

pub(super) enum Entry {
    /// The symbol's cell has the current value, and this the one that it hides.
    Binding {
        symbol: Value,
        hidden: Value,
    },
    Catch {
        tag: Value,
        landing: Position,
        dst: Register,
    },
}

impl Entry {
    pub fn held(&self) -> [Value; 2] {
        match *self {
            Entry::Binding { symbol, hidden } => [symbol, hidden],
            Entry::Catch { tag, .. } => [tag, NIL],
        }
    }
}

impl Vm {
    #[inline]
    pub(super) fn bind(&mut self, symbol: Value, value: Value) {
        let hidden = std::mem::replace(&mut self.heap.symbol_mut(symbol).value, value);
        self.dynamic.push(Entry::Binding { symbol, hidden });
    }

    #[inline]
    pub(super) fn unwind_to(&mut self, height: usize) {
        while self.dynamic.len() > height {
            if let Some(Entry::Binding { symbol, hidden }) = self.dynamic.pop() {
                self.heap.symbol_mut(symbol).value = hidden;
            }
        }
    }

    /// Runs `body` with special variables bound.
    pub fn with_bindings<V>(
        &mut self,
        bindings: &[(Value, Value)],
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> Result<V> {
        let height = self.dynamic.len();
        bindings.iter().for_each(|&(symbol, value)| self.bind(symbol, value));
        let result = body(self);
        self.unwind_to(height);
        result
    }

    /// The transfer to the innermost catcher of `tag`, if there is one.
    pub fn throw(&self, tag: Value, values: Value) -> Option<Error> {
        let is_catcher =
            |entry: &Entry| matches!(*entry, Entry::Catch { tag: own, .. } if own == tag);
        let target = self.dynamic.iter().rposition(is_catcher)?;
        Some(ErrorKind::Transfer { target, values: self.heap.elements(values).collect() }.into())
    }

    /// Goes on from the catcher at `target`.
    pub(super) fn land(&mut self, target: usize, values: &[Value]) {
        if let Some(&Entry::Catch { landing, dst, .. }) = self.dynamic.get(target) {
            self.unwind_to(target);
            self.position = landing;
            let first = self.values(values).unwrap_or(NIL);
            self.set_register(dst, first);
        }
    }

    /// Calls `protected`, and then `cleanup` however that ended.
    pub fn unwind_protect(&mut self, protected: Value, cleanup: Value) -> Result {
        let outcome = self.call_for_values(protected, &[]).map(|first| self.take_values(first));
        let outcome = outcome.map_err(|error| self.raise(error));
        match outcome.as_ref().map_err(Error::kind) {
            Ok(values) | Err(ErrorKind::Transfer { values, .. }) => self.heap.root_all(values),
            // Nothing may outlast the time limit.
            Err(ErrorKind::Halt(Halt::Timeout)) => return Err(Halt::Timeout.into()),
            // The program is ending for the first reason, whatever the cleanup does.
            Err(&ErrorKind::Halt(halt)) => {
                let report = self.report.take();
                let cleaned = self.with_spare_room(|vm| vm.call(cleanup, &[]));
                if let Err(ErrorKind::Halt(later @ (Halt::Timeout | Halt::Exit(_)))) =
                    cleaned.map_err(Error::into_kind)
                {
                    self.report = self.report.take().or(report);
                    return Err(later.into());
                }
                self.report = report;
                return Err(halt.into());
            }
            Err(_) => {}
        }
        self.with_spare_room(|vm| vm.call(cleanup, &[]))?;
        self.values(&outcome?)
    }
}
