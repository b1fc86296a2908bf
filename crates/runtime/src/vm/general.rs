//! Every case of an instruction that the dispatch loop does not handle itself.

use super::Vm;
use crate::value::bytecode::{FRAME_HEADER, Family, Offset, Op, Register};
use crate::value::{Error, ErrorKind, Result, Tag, Value, sym};

impl Vm {
    #[inline(never)]
    pub(super) fn run_general_case(&mut self, op: Op) -> Result<()> {
        let symbol = |payload| Value::tagged(Tag::Symbol, payload);
        let is_tail = matches!(op, Op::TailCall { .. } | Op::TailCallGlobal { .. });
        self.protect_frame();
        let (dst, value) = match op {
            Op::GetGlobal { dst, symbol: name } => {
                (dst, self.symbol_value(symbol(name)).or_else(|error| self.ask_for_value(error))?)
            }
            Op::GetFunction { dst, symbol: name } => (dst, self.callee(symbol(name))?),
            Op::ListValues { dst } => (dst, self.list_values(self.register(dst))),

            Op::CallGlobal { window, count, symbol: name }
            | Op::TailCallGlobal { window, count, symbol: name } => {
                self.set_register(window, symbol(name));
                return self.call_from_frame(window, count.into(), is_tail);
            }
            Op::Call { window, count } | Op::TailCall { window, count } => {
                return self.call_from_frame(window, count.into(), is_tail);
            }
            Op::Apply { window, count, is_tail } => {
                let count = self.spread_last_argument(window, count.into())?;
                return self.call_from_frame(window, count, is_tail);
            }

            Op::BindAll { a, b } => return self.bind_all(self.register(a), self.register(b)),
            Op::Fail { index } => {
                let fault = self.running_code().map(|code| code.faults[index as usize].clone());
                return Err(ErrorKind::Fault(fault.unwrap_or_default()).into());
            }
            _ => return self.run_through_builtin(op),
        };
        self.set_register(dst, value);
        Ok(())
    }

    /// Calls the builtin that an open-coded instruction stands for.
    fn run_through_builtin(&mut self, op: Op) -> Result<()> {
        use Family::*;
        let cursor = self.cursor();
        let r = |register: Register| cursor.get(register);
        let integer = |n: i16| Value::fixnum(n.into());
        let column = || cursor.get(cursor.operand() as usize);
        let class = || Value::tagged(Tag::Owned, cursor.operand());
        match op {
            Op::AddInteger { dst, a, b } if b < 0 => {
                self.compute(dst, sym::MINUS, &[r(a), integer(-b)])
            }
            _ if let Some((name, fields)) = op.parts() => match fields {
                Unary { dst, src } => self.compute(dst, name, &[r(src)]),
                Binary { dst, a, b } => self.compute(dst, name, &[r(a), r(b)]),
                WithInteger { dst, a, b } => self.compute(dst, name, &[r(a), integer(b)]),
                Predicate { src, when, to } => self.test(name, &[r(src)], when, to),
                Comparison { a, b, when, to } => self.test(name, &[r(a), r(b)], when, to),
                IntegerComparison { a, b, when, to } => {
                    self.test(name, &[r(a), integer(b)], when, to)
                }
            },
            Op::Uncons { car, src, .. } => self.compute(car, sym::CAR, &[r(src)]),
            Op::Gethash { dst, key, table, both } => {
                let call = if both { Vm::call_for_values } else { Vm::call };
                let (arguments, gethash) = ([r(key), r(table)], self.original(sym::GETHASH));
                call(self, gethash, &arguments).map(|value| self.set_register(dst, value))
            }
            Op::SetCar { cons, src } => self.store(sym::CAR, &[r(src), r(cons)]),
            Op::SetCdr { cons, src } => self.store(sym::CDR, &[r(src), r(cons)]),
            Op::Element { dst, vector, index, accessor } => {
                self.compute(dst, accessor.function(), &[r(vector), r(index)])
            }
            Op::SetElement { src, vector, index, accessor } => {
                self.store(accessor.function(), &[r(src), r(vector), r(index)])
            }
            Op::Cell { dst, array, row } => {
                self.compute(dst, sym::AREF, &[r(array), r(row), column()])
            }
            Op::SetCell { src, array, row } => {
                self.store(sym::AREF, &[r(src), r(array), r(row), column()])
            }
            Op::Slot { dst, object, index } => {
                let arguments = [r(object), class(), usize::from(index).into()];
                self.compute(dst, sym::STRUCTURE_REF, &arguments)
            }
            Op::SetSlot { src, object, index } => {
                let arguments = [r(object), class(), usize::from(index).into(), r(src)];
                self.call_original(sym::STRUCTURE_SET, &arguments).map(drop)
            }
            Op::NamedSlot { dst, object, name } => {
                self.compute(dst, sym::SLOT_VALUE, &[r(object), r(name)])
            }
            Op::SetNamedSlot { src, object, name } => {
                self.store(sym::SLOT_VALUE, &[r(src), r(object), r(name)])
            }
            // The instruction before it has used it.
            Op::Operand { .. } => Ok(()),
            _ => Err(Error::plain("PROGRAM-ERROR", format!("rlisp could not run {op:?}."))),
        }
    }

    fn register(&self, register: Register) -> Value {
        self.stack[self.position.base + usize::from(register)]
    }

    pub(super) fn set_register(&mut self, register: Register, value: Value) {
        self.stack[self.position.base + usize::from(register)] = value;
    }

    fn compute(&mut self, dst: Register, name: Value, arguments: &[Value]) -> Result<()> {
        self.call_original(name, arguments).map(|value| self.set_register(dst, value))
    }

    fn store(&mut self, accessor: Value, arguments: &[Value]) -> Result<()> {
        let setter = self.heap.setf_symbol(accessor);
        self.call_original(setter, arguments).map(drop)
    }

    fn test(&mut self, name: Value, arguments: &[Value], when: bool, to: Offset) -> Result<()> {
        if self.call_original(name, arguments)?.is_true() == when {
            self.safe_point()?;
            self.position = self.position.jumped(to);
        }
        Ok(())
    }

    /// Replaces the last of `count` arguments by its elements, and returns the new count.
    pub(crate) fn spread_last_argument(&mut self, window: Register, count: usize) -> Result<usize> {
        let last = self.position.base + usize::from(window) + FRAME_HEADER + count - 1;
        let list = self.stack[last];
        let length = self.heap.list_length(list)?;
        self.make_room(last + length)?;
        for (place, item) in self.stack[last..].iter_mut().zip(self.heap.elements(list)) {
            *place = item;
        }
        (self.calls.first, self.calls.top) = (last, last + length);
        Ok(count - 1 + length)
    }
}
