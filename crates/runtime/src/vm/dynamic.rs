//! The dynamic stack: special bindings, catchers, handlers and cleanups, and unwinding through it.

use super::Vm;
use super::frame::Position;
use crate::value::bytecode::Register;
use crate::value::{Error, ErrorKind, Halt, NIL, Result, RootStack, UNBOUND, Value};

#[derive(Default)]
pub(crate) struct DynamicStack {
    pub entries: RootStack<Entry>,
    /// How many entries belong to the Rust code under the running dispatch loop.
    pub(super) floor: usize,
    /// The places of the handlers among the entries.
    handlers: Vec<usize>,
    /// The values that wait for cleanup forms to end.
    pub(super) saved: RootStack<Value>,
    pub tags_made: i64,
}

/// Machine code makes the first three kinds itself, as `entry_layout` describes them.
#[derive(Clone, Copy)]
#[repr(u8)]
#[rustfmt::skip]
pub(crate) enum Entry {
    /// The symbol's cell has the current value, and this the one that it hides.
    Binding { symbol: Value, hidden: Value },
    Catch { is_block: bool, dst: Register, tag: Value, landing: Position },
    Cleanup { landing: Position },
    /// It stands for the `count` bindings under it.
    Group { count: usize },
    /// `outer` is the place of the next handler to try.
    Handler { key: Value, function: Value, outer: Option<u32> },
    /// Values wait in `saved` from `start`, and perhaps a transfer does, for a cleanup to end.
    Saved { start: usize, then: Option<Destination> },
}

/// The words of an [`Entry`]. Under `repr(u8)` each variant is a C structure that begins with the tag.
#[cfg(feature = "native")]
pub(crate) mod entry_layout {
    use super::{Entry, Register};

    pub const BYTES: usize = size_of::<Entry>();
    /// The first word of a binding, which its symbol and the hidden value follow.
    pub const BINDING: i64 = 0;
    pub const HIDDEN_VALUE: usize = 16;
    /// The first word of a cleanup, which the base and the instruction of its landing follow.
    pub const CLEANUP: i64 = 2;

    /// The first word of a catcher, which its tag and then its landing follow.
    pub fn catcher(is_block: bool, dst: Register) -> i64 {
        1 | i64::from(is_block) << 8 | i64::from(dst) << 16
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Destination {
    /// The place of a catcher on the dynamic stack. It is narrow so that this fits a register.
    Catcher(u32),
    Halt(Halt),
}

impl Entry {
    pub fn held(&self) -> [Value; 2] {
        match *self {
            Entry::Binding { symbol, hidden } => [symbol, hidden],
            Entry::Catch { tag, .. } => [tag, NIL],
            Entry::Handler { key, function, .. } => [key, function],
            _ => [NIL; 2],
        }
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn bind(&mut self, symbol: Value, value: Value) {
        self.dynamic
            .entries
            .push(Entry::Binding { symbol, hidden: self.heap.symbol(symbol).value });
        self.heap.symbol_mut(symbol).value = value;
    }

    /// Ends the innermost bindings that need no barrier, and returns how many of `count` are left.
    #[inline(always)]
    fn unbind_in_place(&mut self, mut count: usize) -> usize {
        while count > 0
            && let Some(&Entry::Binding { symbol, hidden }) = self.dynamic.entries.last()
            && self.heap.symbols.needs_no_barrier(symbol.slot())
        {
            self.heap.symbol_mut(symbol).value = hidden;
            self.dynamic.entries.pop();
            count -= 1;
        }
        count
    }

    /// What `progv` does. Symbols that have no value become unbound.
    pub(super) fn bind_all(&mut self, symbols: Value, values: Value) -> Result<()> {
        let (symbols, values) = (self.heap.to_vec(symbols)?, self.heap.to_vec(values)?);
        for (index, &symbol) in symbols.iter().enumerate() {
            self.heap.check_assignable(symbol)?;
            self.autoload(symbol, crate::value::Namespace::Variable)?;
            self.bind(symbol, values.get(index).copied().unwrap_or(UNBOUND));
        }
        self.dynamic.entries.push(Entry::Group { count: symbols.len() });
        Ok(())
    }

    /// Runs `body` with special variables bound.
    pub fn with_bindings<V>(
        &mut self,
        bindings: &[(Value, Value)],
        body: impl FnOnce(&mut Vm) -> Result<V>,
    ) -> Result<V> {
        let height = self.dynamic.entries.len();
        bindings.iter().for_each(|&(symbol, value)| self.bind(symbol, value));
        let result = body(self);
        while self.dynamic.entries.len() > height {
            self.pop_entry();
        }
        result
    }

    #[inline(always)]
    fn pop_entry(&mut self) -> Option<Entry> {
        let entry = self.dynamic.entries.pop()?;
        match entry {
            Entry::Binding { symbol, hidden } => self.heap.symbol_mut(symbol).value = hidden,
            Entry::Saved { start, .. } => self.dynamic.saved.truncate(start),
            Entry::Handler { .. } => {
                self.dynamic.handlers.truncate(self.dynamic.handlers.len() - 1)
            }
            _ => {}
        }
        Some(entry)
    }

    #[inline(always)]
    pub(crate) fn unwind(&mut self, count: usize) {
        let mut count = self.unbind_in_place(count);
        while count > 0 {
            count -= 1;
            if let Some(Entry::Group { count: more }) = self.pop_entry() {
                count += more;
            }
        }
    }

    /// With the key `(nil)` or NIL it only hides handlers: `function` gives the place of the next.
    #[inline]
    pub fn push_handler(&mut self, key: Value, function: Value) {
        let hides = key.is_nil() || self.heap.uncons(key) == Some((NIL, NIL));
        let outer = if hides { function.as_index() } else { self.innermost_handler() };
        let outer = outer.and_then(|place| u32::try_from(place).ok());
        self.dynamic.handlers.push(self.dynamic.entries.len());
        self.dynamic.entries.push(Entry::Handler { key, function, outer });
    }

    pub fn innermost_handler(&self) -> Option<usize> {
        self.dynamic.handlers.last().copied()
    }

    /// The key and function of the handler at `place`, and the place of the next.
    #[inline]
    pub fn handler(&self, place: usize) -> Option<(Value, Value, Option<usize>)> {
        let &Entry::Handler { key, function, outer } = self.dynamic.entries.get(place)? else {
            return None;
        };
        Some((key, function, outer.map(|outer| outer as usize).filter(|&outer| outer < place)))
    }

    #[inline]
    pub(crate) fn new_tag(&mut self) -> Value {
        self.dynamic.tags_made += 1;
        Value::fixnum(self.dynamic.tags_made)
    }

    #[inline]
    pub(crate) fn push_catcher(
        &mut self,
        tag: Value,
        landing: Position,
        dst: Register,
        is_block: bool,
    ) {
        self.dynamic.entries.push(Entry::Catch { tag, landing, dst, is_block });
    }

    #[inline]
    pub(crate) fn push_cleanup(&mut self, landing: Position) {
        self.dynamic.entries.push(Entry::Cleanup { landing });
    }

    /// Saves the last form's values, which begin with `first`.
    #[inline]
    pub(crate) fn save_values(&mut self, first: Value) {
        self.save_for(first, None);
    }

    #[inline]
    fn save_for(&mut self, first: Value, then: Option<Destination>) {
        self.dynamic.entries.push(Entry::Saved { start: self.dynamic.saved.len(), then });
        if self.values.count == 1 {
            self.dynamic.saved.push(first)
        } else {
            self.dynamic.saved.push_all(&self.values.all)
        }
    }

    /// Takes back the saved values, and returns the first; or goes on with a transfer.
    #[inline(always)]
    pub(crate) fn restore_values(&mut self) -> Result<Option<Value>> {
        let Some(&Entry::Saved { start, then }) = self.dynamic.entries.last() else {
            return Ok(Some(NIL));
        };
        let first = self.dynamic.saved.get(start).copied().into();
        self.values.count = self.dynamic.saved.len() - start;
        if self.values.count != 1 {
            self.values.all.clear();
            self.values.all.extend_from_slice(&self.dynamic.saved[start..]);
        }
        match then {
            Some(destination) => self.transfer(destination, first).map(|()| None),
            None => Ok(self.pop_entry().and(Some(first))),
        }
    }

    /// Throws the last form's values, which begin with `first`.
    #[inline]
    pub(crate) fn throw(&mut self, tag: Value, first: Value, is_block: bool) -> Result<()> {
        let is_catcher = |entry: &Entry| match *entry {
            Entry::Catch { tag: own, is_block: kind, .. } => own == tag && kind == is_block,
            _ => false,
        };
        match self.dynamic.entries.iter().rposition(is_catcher) {
            Some(place) => self.transfer(Destination::Catcher(place as u32), first),
            None if is_block => {
                let message = "The block or tagbody that this leaves has already ended.";
                Err(Error::plain("CONTROL-ERROR", message))
            }
            None => Err(Error::new("CONTROL-ERROR", "There is no CATCH for the tag ~S.", &[tag])),
        }
    }

    /// Unwinds as far as the destination or a cleanup, which is where the VM then is. It fails
    /// if that lies beyond the Rust code that started this dispatch loop.
    #[inline(always)]
    pub(super) fn transfer(&mut self, mut destination: Destination, first: Value) -> Result<()> {
        while self.dynamic.entries.len() > self.dynamic.floor {
            match self.pop_entry() {
                Some(Entry::Catch { landing, dst, .. })
                    if destination == Destination::Catcher(self.dynamic.entries.len() as u32) =>
                {
                    self.position = landing;
                    self.set_register(dst, first);
                    self.limits.is_cleaning_up = false;
                    return Ok(());
                }
                // Nothing may outlast the time limit.
                Some(Entry::Cleanup { landing })
                    if destination != Destination::Halt(Halt::Timeout) =>
                {
                    if let Destination::Halt(_) = destination {
                        self.signals.waiting_reports.push(self.signals.report.take());
                    }
                    self.save_for(first, Some(destination));
                    (self.position, self.limits.is_cleaning_up) = (landing, true);
                    return Ok(());
                }
                // The program is ending for the first reason, whatever the cleanup does.
                Some(Entry::Saved { then: Some(earlier @ Destination::Halt(_)), .. }) => {
                    let report = self.signals.waiting_reports.pop().flatten();
                    if matches!(destination, Destination::Halt(Halt::Timeout | Halt::Exit(_))) {
                        self.signals.report = self.signals.report.take().or(report);
                    } else {
                        (destination, self.signals.report) = (earlier, report);
                    }
                }
                _ => {}
            }
        }
        Err(self.leaving_for(destination, first))
    }

    #[cold]
    fn leaving_for(&mut self, destination: Destination, first: Value) -> Error {
        match destination {
            Destination::Halt(halt) => halt.into(),
            Destination::Catcher(target) => {
                ErrorKind::Transfer { target: target as usize, values: self.take_values(first) }
                    .into()
            }
        }
    }
}
