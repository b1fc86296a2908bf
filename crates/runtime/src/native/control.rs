//! The instructions of control: moves, returns, multiple values and the dynamic stack.

use cranelift_codegen::ir::InstBuilder;

use super::exits::Reason;
use super::ir::Word;
use super::operands::{Held, Kind, State};
use super::runtime;
use super::translate::{Frame, Translator};
use crate::value::bytecode::{Op, Register};
use crate::value::{NIL, Tag, Value};

impl Translator<'_, '_> {
    pub fn common_case(&mut self, op: Op) {
        let symbol = |payload| Value::tagged(Tag::Symbol, payload);
        match op {
            Op::Move { dst, src } => self.copy(self.r(dst), self.r(src)),
            Op::MovePair { dst, a, b } => {
                self.copy(self.r(dst), self.r(a));
                self.copy(self.r(dst) + 1, self.r(b));
            }
            Op::Load { dst, tag, payload } => {
                self.put_constant(self.r(dst), Value::tagged(tag, payload))
            }
            Op::LoadInteger { dst, value } => {
                self.put_constant(self.r(dst), Value::fixnum(value.into()))
            }
            Op::LoadConstant { dst, index } => {
                self.put_constant(self.r(dst), self.frame().code.constants[index as usize])
            }
            Op::Jump { .. } => return self.decide(true, true),
            Op::Heat { .. } => self.poll(),
            Op::Return { src } | Op::ReturnValues { src } => {
                self.state.has_one_value |= matches!(op, Op::Return { .. });
                return self.return_value(self.r(src));
            }
            Op::Fail { .. } | Op::Exit | Op::Operand { .. } => {
                return self.hand_over(Reason::Choice);
            }
            Op::BindAll { .. } => return self.step(),
            Op::OneValue => self.state.has_one_value = true,
            Op::SetValues { first, count } => {
                let registers = self.r(first)..self.r(first) + usize::from(count);
                registers.clone().for_each(|register| self.store_register(register));
                let arguments = [self.frame_address(registers.start), self.ir.int(count.into())];
                self.ir.call_helper(runtime::set_values as *const (), &arguments);
            }
            Op::SpreadValues { first, count } => {
                for index in 1..usize::from(count) {
                    if self.state.has_one_value {
                        self.put_constant(self.r(first) + index, NIL);
                    } else {
                        let number = self.ir.int(index as i64);
                        let value =
                            self.ir.call_helper(runtime::other_value as *const (), &[number]);
                        self.put(self.r(first) + index, Kind::Any, value);
                    }
                }
            }
            Op::ListValues { dst } | Op::Save { src: dst } => {
                self.tell_value_count();
                let (is_list, first) =
                    (matches!(op, Op::ListValues { .. }), self.tagged(self.r(dst)));
                if is_list {
                    let list = self.ir.call_helper(runtime::list_values as *const (), &[first]);
                    self.put(self.r(dst), Kind::List, list);
                } else {
                    self.ir.call_helper(runtime::save as *const (), &[first]);
                }
            }
            Op::Restore { dst } => {
                let first = self.call_out(runtime::restore as *const (), 1, &[]);
                self.put(self.r(dst), Kind::Any, first);
            }
            Op::Bind { src, symbol: name } => {
                self.push_entry(runtime::bind as *const (), symbol(name), src)
            }
            Op::Handle { src, key } => {
                self.push_entry(runtime::handle as *const (), Value::tagged(Tag::Cons, key), src)
            }
            Op::Unwind { count } => {
                let count = self.ir.int(count.into());
                self.ir.call_helper(runtime::unwind as *const (), &[count]);
            }
            Op::NewTag { dst } => {
                let tag = self.ir.call_helper(runtime::new_tag as *const (), &[]);
                self.put(self.r(dst), Kind::Fixnum, tag);
            }
            Op::Catch { tag, dst, is_block, .. } => {
                let arguments = [
                    self.tagged(self.r(tag)),
                    self.ir.int(dst.into()),
                    self.ir.int(is_block.into()),
                ];
                self.push_guard(runtime::catch as *const (), &arguments);
            }
            Op::Protect { .. } => self.push_guard(runtime::protect as *const (), &[]),
            Op::Throw { tag, src, is_block } => {
                let arguments = [
                    self.tagged(self.r(tag)),
                    self.tagged(self.r(src)),
                    self.ir.int(is_block.into()),
                ];
                self.call_out(runtime::throw as *const (), 1, &arguments);
                let deoptimising = self.after_deoptimising();
                return self.ir.jump(deoptimising, &[]);
            }
            Op::Dispatch { cache } => return self.dispatch(self.r(cache)),
            Op::CallGlobal { .. }
            | Op::TailCallGlobal { .. }
            | Op::Call { .. }
            | Op::TailCall { .. }
            | Op::Apply { .. } => return self.call(op),
            _ => return self.operation(op),
        }
        self.next();
    }

    fn push_entry(&mut self, helper: *const (), constant: Value, src: Register) {
        let arguments = [self.ir.int(constant.bits()), self.tagged(self.r(src))];
        self.ir.call_helper(helper, &arguments);
    }

    /// Pushes a catcher or a cleanup. All that its landing needs will be in the frame by then.
    fn push_guard(&mut self, helper: *const (), arguments: &[Word]) {
        let Frame { code, pc, .. } = self.frame();
        let target = code.target(*pc).unwrap_or(0);
        let landing = code.ops[target].as_ptr().cast_const();
        let place = [self.frame_word, self.ir.address(landing)];
        self.ir.call_helper(helper, &[&place, arguments].concat());
        let (here, block) = (self.ir.here(), self.block());
        let mut landed = State { is_cold: self.state.is_cold, ..State::default() };
        landed.set(0, Held { kind: self.kind(0), ..Held::STORED });
        let state = std::mem::replace(&mut self.state, landed);
        self.landings.push((landing, block));
        self.ir.enter(block);
        self.go_to(target);
        self.ir.enter(here);
        self.state = state;
    }

    /// The safe point of a loop. That of a function is in the unit's prologue.
    fn poll(&mut self) {
        let Frame { pc, headers, .. } = self.frame();
        if *pc > 0 || headers.contains_key(pc) {
            let (is_wanted, slow, next) =
                (self.wants_attention(), self.ir.block(true), self.block());
            self.ir.branch(is_wanted, slow, next);
            self.ir.enter(slow);
            let (state, makes_calls) = (self.state.clone(), self.makes_calls);
            self.state.is_cold = true;
            let no_room = self.ir.int(0);
            self.call_out(runtime::handle_interrupts as *const (), 1, &[no_room]);
            self.next();
            self.ir.enter(next);
            (self.state, self.makes_calls) = (state, makes_calls);
        }
    }

    pub fn return_value(&mut self, src: usize) {
        if self.frames.len() == 1 {
            self.tell_value_count();
            let result = self.tagged(src);
            self.ir.ins().return_(&[result]);
            return;
        }
        self.copy(self.frame().base, src);
        self.state.registers.truncate(self.frame().base + 1);
        let callee = self.frames.pop();
        self.next();
        self.frames.extend(callee);
    }
}

/// Whether the values of the form before the instruction may still be wanted after it begins.
#[rustfmt::skip]
pub(super) fn keeps_values(op: Op) -> bool {
    matches!(op, Op::Move { .. } | Op::MovePair { .. } | Op::Jump { .. } | Op::Unwind { .. }
        | Op::Heat { .. } | Op::ReturnValues { .. } | Op::SpreadValues { .. }
        | Op::ListValues { .. } | Op::Save { .. } | Op::Throw { .. })
}
