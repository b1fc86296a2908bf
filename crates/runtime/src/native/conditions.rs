//! The instructions that test, and jump.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;

use super::exits::Reason;
use super::ir::Word;
use super::numbers::within;
use super::operands::Kind;
use super::profile::{FIXNUM, OTHER, SINGLE, WORD};
use super::runtime;
use super::translate::Translator;
use crate::value::bytecode::{self, Op};
use crate::value::{NIL, Tag, Value, sym};
use crate::vm::fast;

/// In the order of their numbers.
pub(super) const KINDS: [bytecode::Kind; 6] = {
    use bytecode::Kind::*;
    [List, Fixnum, Integer, Real, Number, Function]
};

#[rustfmt::skip]
pub(super) fn as_comparison(op: Op) -> Option<(IntCC, Value, bool)> {
    Some(match op {
        Op::NumberEqual { when, .. } | Op::NumberEqualInteger { when, .. } => (IntCC::Equal, sym::NUMBER_EQUAL, when),
        Op::Less { when, .. } | Op::LessInteger { when, .. } => (IntCC::SignedLessThan, sym::LESS, when),
        Op::LessOrEqual { when, .. } | Op::LessOrEqualInteger { when, .. } => {
            (IntCC::SignedLessThanOrEqual, sym::LESS_OR_EQUAL, when)
        }
        Op::GreaterInteger { when, .. } => (IntCC::SignedGreaterThan, sym::GREATER, when),
        Op::GreaterOrEqualInteger { when, .. } => (IntCC::SignedGreaterThanOrEqual, sym::GREATER_OR_EQUAL, when),
        _ => return None,
    })
}

impl Translator<'_, '_> {
    pub fn test_truth(&mut self, value: Word, when: bool, lesson: Option<(usize, Kind)>) {
        let is_true = self.ir.ins().icmp_imm_s(IntCC::NotEqual, value, NIL.bits());
        self.test(is_true, when, lesson);
    }

    pub fn condition(&mut self, op: Op, reads: &[usize]) -> Option<()> {
        let (a, b, kind) = (reads[0], reads[reads.len() - 1], self.kind(reads[0]));
        if let Some((order, _, when)) = as_comparison(op) {
            let holds = self.comparison(order, a, b)?;
            self.test(holds, when, None);
            return Some(());
        }
        match op {
            Op::JumpIfNil { .. } | Op::JumpIfTrue { .. } | Op::Endp { .. } => {
                let when = !matches!(op, Op::JumpIfNil { .. } | Op::Endp { when: true, .. });
                if let Op::Endp { .. } = op {
                    self.test_end(a, when);
                    return Some(());
                }
                if !matches!(kind, Kind::Any | Kind::List | Kind::Boolean) {
                    self.decide(kind != Kind::Constant(NIL), when);
                    return Some(());
                }
                let value = self.tagged(a);
                self.test_truth(value, when, (kind == Kind::List).then_some((a, Kind::Cons)));
            }
            Op::EqSymbol { b, when, .. } | Op::EqCharacter { b, when, .. } => {
                let tag = if let Op::EqSymbol { .. } = op { Tag::Symbol } else { Tag::Character };
                let other = self.immediate(0);
                self.put_constant(other, Value::tagged(tag, b.into()));
                self.sameness(op, a, other, when);
            }
            Op::Eq { when, .. }
            | Op::Eql { when, .. }
            | Op::Equal { when, .. }
            | Op::EqInteger { when, .. } => self.sameness(op, a, b, when),
            Op::CharEqual { when, .. } => {
                let [x, y] = [a, b].map(|register| {
                    let word = self.tagged(register);
                    if !self.known(register).is_some_and(Value::is_char) {
                        self.guard_tag(word, Tag::Character);
                    }
                    word
                });
                let is_same = self.ir.ins().icmp(IntCC::Equal, x, y);
                self.test(is_same, when, None);
            }
            Op::HasTag { tag, when, .. } => match kind {
                Kind::Constant(value) => self.decide(value.has_tag(tag), when),
                Kind::Any | Kind::List | Kind::Boolean => {
                    let word = self.tagged(a);
                    let has_tag = self.has_tag(word, tag);
                    self.test(has_tag, when, (tag == Tag::Cons).then_some((a, Kind::Cons)));
                }
                _ => self.decide(kind == Kind::Cons && tag == Tag::Cons, when),
            },
            Op::Is { kind: wanted, when, .. } => self.test_kind(a, wanted, when),
            Op::Evenp { when, .. } => {
                let sorts = self.sorts(a, 0);
                let is_wide = sorts & WORD != 0 && within(sorts, FIXNUM | WORD);
                self.has_slow_path |= !is_wide && sorts != FIXNUM;
                let (n, bit) = if is_wide { (self.low_bits(a), 1) } else { (self.fixnum(a), 2) };
                let is_odd = self.ir.ins().band_imm_u(n, bit);
                self.test(is_odd, !when, None);
            }
            _ => return None,
        }
        Some(())
    }

    /// `endp`, as a test of whether there is more.
    fn test_end(&mut self, list: usize, when: bool) {
        let word = self.tagged(list);
        let is_cons = self.has_tag(word, Tag::Cons);
        self.decide_where(is_cons, true, when, Some((list, Kind::Cons)));
        self.guard_is(word, NIL);
        self.decide_if_seen(false, when);
    }

    fn sameness(&mut self, op: Op, a: usize, b: usize, when: bool) {
        if let (Some(x), Some(y)) = (self.known(a), self.known(b))
            && (x == y || !x.may_be_freed() || x.is_symbol())
        {
            return self.decide(x == y, when);
        }
        let is_unsigned = |r| {
            self.kind(r) == Kind::Unsigned || self.known(r).is_some_and(|n| n.as_index().is_some())
        };
        let are_unsigned = is_unsigned(a) && is_unsigned(b);
        let [x, y] = [a, b].map(|r| if are_unsigned { self.unsigned(r) } else { self.tagged(r) });
        let is_same = self.ir.ins().icmp(IntCC::Equal, x, y);
        let is_equal = matches!(op, Op::Equal { .. });
        let is_plain = |r| {
            !self.may_be_freed(r)
                || (!is_equal && matches!(self.kind(r), Kind::Cons | Kind::List | Kind::Object(_)))
        };
        // Two copies of an unboxed number may get two boxes.
        let is_eq = !matches!(op, Op::Eql { .. } | Op::Equal { .. }) && !self.kind(a).is_unboxed();
        if is_eq || are_unsigned || is_plain(a) || is_plain(b) {
            return self.test(is_same, when, None);
        }
        self.decide_where(is_same, true, when, None);
        // Only a value with a tag from `first` to `last` can be the same as another.
        let (first, last) =
            if is_equal { (Tag::Cons, Tag::Owned) } else { (Tag::Object, Tag::Object) };
        let low = self.ir.ins().ireduce(I32, x);
        let shifted = self.ir.ins().iadd_imm_s(low, -(first as i64));
        let rank = self.ir.ins().rotr_imm_u(shifted, 2);
        let is_simple = self.ir.ins().icmp_imm_u(
            IntCC::UnsignedGreaterThan,
            rank,
            (last as i64 - first as i64) / 4,
        );
        self.decide_where(is_simple, false, when, None);
        if !is_equal {
            self.ir.make_cold();
            self.state.is_cold = true;
        }
        let helper = if is_equal { runtime::equal as *const () } else { runtime::eql as *const () };
        let (result, exit) = (self.ir.call_helper(helper, &[x, y]), self.exit(Reason::Choice));
        self.unless_deoptimised(result, exit);
        self.test_truth(result, when, None);
    }

    fn test_kind(&mut self, register: usize, wanted: bytecode::Kind, when: bool) {
        use bytecode::Kind::{Fixnum, Function, Integer, List};
        let example = match self.kind(register) {
            Kind::Constant(value) => Some(value),
            Kind::Fixnum => Some(Value::fixnum(0)),
            Kind::Cons | Kind::List => Some(NIL),
            Kind::Single | Kind::Double => Some(Value::from(0.0)),
            _ => None,
        };
        if let Some(example) = example {
            return self.decide(fast::is(self.heap, example, wanted), when);
        }
        let word = self.tagged(register);
        let (first, second) = match wanted {
            List => (self.has_tag(word, Tag::Cons), self.is(word, NIL)),
            Function => (self.has_tag(word, Tag::Closure), self.has_tag(word, Tag::Builtin)),
            _ => {
                let low = self.ir.ins().band_imm_u(word, 1);
                let is_fixnum = self.ir.ins().icmp_imm_u(IntCC::Equal, low, 0);
                if wanted == Fixnum {
                    return self.test(is_fixnum, when, Some((register, Kind::Fixnum)));
                }
                self.decide_where(is_fixnum, true, when, Some((register, Kind::Fixnum)));
                for (tag, sort) in [(Tag::Cons, OTHER), (Tag::Symbol, OTHER), (Tag::Single, SINGLE)]
                {
                    if self.site.operands[0].sorts & sort != 0 {
                        let has_tag = self.has_tag(word, tag);
                        self.decide_where(has_tag, sort == SINGLE && wanted != Integer, when, None);
                    }
                }
                let number = self.ir.int(wanted as i64);
                let result = self.ir.call_helper(runtime::is as *const (), &[word, number]);
                return self.test_truth(result, when, None);
            }
        };
        let either = self.ir.ins().bor(first, second);
        self.test(either, when, (wanted == List).then_some((register, Kind::List)));
    }
}
