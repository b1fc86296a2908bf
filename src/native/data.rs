//! The instructions that stand for Lisp functions, and those that reach variables.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};

use super::exits::Reason;
use super::ir::{MEMORY, Word};
use super::numbers::{Operator, within};
use super::operands::{Held, Kind};
use super::profile::{FIXNUM, OTHER, SINGLE, WORD};
use super::runtime;
use super::translate::Translator;
use crate::value::bytecode::{self, Accessor, Capture, Op};
use crate::value::space::LARGEST_SMALL;
use crate::value::{Header, NIL, Shape, Slot, Symbol, Tag, UNBOUND, Value, VariableKind, sym};
use crate::vm::{fast, offsets};

/// In the order of their numbers.
pub(super) const KINDS: [bytecode::Kind; 6] = {
    use bytecode::Kind::*;
    [List, Fixnum, Integer, Real, Number, Function]
};

/// An instruction as a call of a function of two numbers.
#[rustfmt::skip]
fn as_arithmetic(op: Op) -> Option<(Operator, Value)> {
    Some(match op {
        Op::Add { .. } | Op::AddInteger { .. } => (Operator::Add, sym::PLUS),
        Op::Subtract { .. } => (Operator::Subtract, sym::MINUS),
        Op::Multiply { .. } => (Operator::Multiply, sym::TIMES),
        Op::Divide { .. } => (Operator::Divide, sym::DIVIDE),
        Op::Floor { .. } | Op::FloorInteger { .. } => (Operator::Floor, sym::FLOOR),
        Op::Mod { .. } | Op::ModInteger { .. } => (Operator::Mod, sym::MOD),
        Op::Truncate { .. } => (Operator::Truncate, sym::TRUNCATE),
        Op::Rem { .. } => (Operator::Rem, sym::REM),
        Op::Min { .. } => (Operator::Min, sym::MIN),
        Op::Max { .. } => (Operator::Max, sym::MAX),
        Op::Ash { .. } => (Operator::Ash, sym::ASH),
        Op::Logand { .. } => (Operator::And, sym::LOGAND),
        Op::Logior { .. } => (Operator::Ior, sym::LOGIOR),
        Op::Logxor { .. } => (Operator::Xor, sym::LOGXOR),
        _ => return None,
    })
}

#[rustfmt::skip]
fn as_comparison(op: Op) -> Option<(IntCC, Value, bool)> {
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
    /// The registers that the instruction reads, its own integer last, and the one that it writes.
    #[rustfmt::skip]
    fn operands(&mut self, op: Op) -> (Vec<usize>, usize) {
        let (frame, base) = (self.frame(), self.frame().base);
        let effects = frame.code.effects(self.heap, frame.pc);
        let mut reads: Vec<_> = effects.reads.into_iter().flatten().map(|r| base + r).collect();
        if let Op::AddInteger { b, .. } | Op::FloorInteger { b, .. } | Op::ModInteger { b, .. }
            | Op::NumberEqualInteger { b, .. } | Op::LessInteger { b, .. } | Op::EqInteger { b, .. }
            | Op::LessOrEqualInteger { b, .. } | Op::GreaterInteger { b, .. }
            | Op::GreaterOrEqualInteger { b, .. } = op
        {
            reads.push(self.immediate(b));
        }
        (reads, base + effects.writes[0].start)
    }

    pub fn operation(&mut self, op: Op) {
        let (reads, dst) = self.operands(op);
        let frame = self.frame();
        let outcome = match frame.code.target(frame.pc) {
            Some(_) => self.condition(op, &reads),
            None => self.access(op, &reads, dst).map(|()| self.next()),
        };
        if outcome.is_none() {
            self.has_slow_path = false;
            self.general_case(op);
        }
    }

    /// Calls the builtin that the instruction stands for, or else has the interpreter run it.
    pub fn general_case(&mut self, op: Op) {
        if let Op::CallGlobal { .. }
        | Op::TailCallGlobal { .. }
        | Op::Call { .. }
        | Op::TailCall { .. } = op
        {
            return self.general_call(op);
        }
        let ((reads, dst), comparison) = (self.operands(op), as_comparison(op));
        let name = match op {
            Op::Abs { .. } => Some(sym::ABS),
            Op::Evenp { .. } => Some(sym::EVENP),
            Op::Length { .. } => Some(sym::LENGTH),
            Op::Member { .. } => Some(sym::MEMBER),
            Op::Assoc { .. } => Some(sym::ASSOC),
            Op::Element { accessor: Accessor::Elt, .. } => Some(sym::ELT),
            Op::Element { accessor: Accessor::Aref, .. } | Op::Cell { .. } => Some(sym::AREF),
            _ => as_arithmetic(op).map(|(_, name)| name).or(comparison.map(|(_, name, _)| name)),
        };
        let builtin = name
            .map(|name| self.heap.symbol(name))
            .filter(|cells| !cells.is_redefined)
            .map(Symbol::function);
        let Some(builtin) =
            builtin.filter(|&it| self.vm.builtin(it).is_some_and(|it| !it.may_collect))
        else {
            return self.step();
        };
        let first = self.frame().base + self.frame().code.frame_size + 1;
        (first..).zip(&reads).for_each(|(place, &register)| self.copy(place, register));
        let result = self.call_leaf(builtin, first, reads.len(), Reason::Choice);
        let when =
            if let Op::Evenp { when, .. } = op { Some(when) } else { comparison.map(|it| it.2) };
        let Some(when) = when else {
            self.put(dst, Kind::Any, result);
            return self.next();
        };
        self.test_truth(result, when, None);
    }

    fn test_truth(&mut self, value: Word, when: bool, lesson: Option<(usize, Kind)>) {
        let is_true = self.ir.ins().icmp_imm_s(IntCC::NotEqual, value, NIL.bits());
        self.test(is_true, when, lesson);
    }

    /// Calls a helper that cannot collect, and that may decline.
    pub fn try_helper(
        &mut self,
        helper: *const (),
        registers: &[usize],
        more: Option<i64>,
    ) -> Word {
        let mut arguments: Vec<_> =
            registers.iter().map(|&register| self.tagged(register)).collect();
        arguments.extend(more.map(|n| self.ir.int(n)));
        let (result, failure) = (self.ir.call_helper(helper, &arguments), self.failure());
        self.unless_left(result, failure);
        result
    }

    fn condition(&mut self, op: Op, reads: &[usize]) -> Option<()> {
        let (a, b, kind) = (reads[0], reads[reads.len() - 1], self.kind(reads[0]));
        if let Some((order, _, when)) = as_comparison(op) {
            let holds = self.comparison(order, a, b)?;
            return Some(self.test(holds, when, None));
        }
        match op {
            Op::JumpIfNil { .. } | Op::JumpIfTrue { .. } | Op::Endp { .. } => {
                let when = !matches!(op, Op::JumpIfNil { .. } | Op::Endp { when: true, .. });
                if let Op::Endp { .. } = op {
                    return Some(self.test_end(a, when));
                }
                if !matches!(kind, Kind::Any | Kind::List) {
                    return Some(self.decide(kind != Kind::Constant(NIL), when));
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
                Kind::Any | Kind::List => {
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
        // Two copies of a bare number may get two boxes.
        let is_eq = !matches!(op, Op::Eql { .. } | Op::Equal { .. }) && !self.kind(a).is_bare();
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
        self.unless_left(result, exit);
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

    /// Follows `cdrs` cdrs from a list, and then perhaps a car.
    pub fn part_of_list(&mut self, dst: usize, list: usize, cdrs: usize, takes_car: bool) {
        let mut from = list;
        for step in 0..cdrs + usize::from(takes_car) {
            let address = self.list(from);
            let part = self.ir.load(address, if step < cdrs { 8 } else { 0 });
            from = self.immediate(0);
            self.put(from, Kind::Any, part);
        }
        self.copy(dst, from);
    }

    pub fn cons_address(&mut self, register: usize) -> Word {
        let word = self.tagged(register);
        if self.kind(register) != Kind::Cons {
            self.guard_tag(word, Tag::Cons);
            self.state.learn(register, Kind::Cons);
        }
        self.address_of(word)
    }

    /// A list of the registers, which ends with `tail`.
    pub fn new_list(&mut self, dst: usize, items: &[usize], tail: Option<usize>) {
        let mut rest = match tail {
            Some(tail) => self.tagged(tail),
            None if items.is_empty() => return self.put_constant(dst, NIL),
            None => self.ir.int(NIL.bits()),
        };
        for chunk in items.rchunks(LARGEST_SMALL / 2) {
            let cars: Vec<_> = chunk.iter().map(|&item| self.tagged(item)).collect();
            let (place, address) = self.allocate(2 * chunk.len(), chunk.len() == 1);
            let first = self.with_tag(place, Tag::Cons);
            for (index, car) in cars.into_iter().enumerate() {
                let is_last = index + 1 == chunk.len();
                let cdr = if is_last {
                    rest
                } else {
                    self.ir.ins().iadd_imm_s(first, (index as i64 + 1) << 33)
                };
                self.ir.store(car, address, 16 * index);
                self.ir.store(cdr, address, 16 * index + 8);
            }
            rest = first;
        }
        self.put(dst, Kind::Cons, rest);
    }

    /// Puts one of the running closure's captured values in `dst`.
    fn captured(&mut self, dst: usize, index: u16) {
        let closure = self.frame().base;
        if let Some(value) = self.known(closure).and_then(|it| self.heap.captured(it, index)) {
            return self.put_constant(dst, value);
        }
        let word = self.tagged(closure);
        let address = self.address_of(word);
        let value = self.ir.load(address, 8 + 8 * usize::from(index));
        self.put(dst, Kind::Any, value);
    }

    fn captured_cell(&mut self, index: u16) -> Word {
        let scratch = self.immediate(0);
        self.captured(scratch, index);
        let cell = self.tagged(scratch);
        self.address_of(cell)
    }

    /// The address of the symbols, and the offset of one of them.
    pub fn symbol_cells(&mut self, symbol: u32) -> (Word, usize) {
        let (start, offset) =
            (self.ir.load_from_vm(offsets::SYMBOLS), symbol as usize * size_of::<Slot<Symbol>>());
        if offset < 1 << 30 {
            (start, offset)
        } else {
            (self.ir.ins().iadd_imm_s(start, offset as i64), 0)
        }
    }

    pub fn put_bound(&mut self, dst: usize, value: Word) {
        let is_unbound = self.is(value, UNBOUND);
        self.guard_not(is_unbound);
        self.put(dst, Kind::Any, value);
    }

    fn set_global(&mut self, symbol: u32, src: usize) {
        let (value, (cells, offset)) = (self.tagged(src), self.symbol_cells(symbol));
        self.ir.store(value, cells, offset + offset_of!(Slot<Symbol>, item.value));
        if self.may_be_freed(src) {
            let age = self.ir.ins().uload8(
                I64,
                MEMORY,
                cells,
                (offset + offset_of!(Slot<Symbol>, age)) as i32,
            );
            let (settled, next) = (self.ir.block(true), self.block());
            self.ir.branch(age, next, settled);
            self.ir.enter(settled);
            let number = self.ir.int(symbol.into());
            self.call_aside(runtime::change_symbol as *const (), number);
            self.ir.jump(next, &[]);
            self.ir.enter(next);
        }
    }

    fn make_closure(&mut self, dst: usize, template: u32) -> Option<()> {
        let routine = self.heap.closure_header(Value::tagged(Tag::Closure, template))?.extra();
        let captures = &self.heap.routines[routine].code().captures;
        (captures.len() < LARGEST_SMALL).then_some(())?;
        let words = captures.iter().map(|capture| match *capture {
            Capture::Register(register) => self.tagged(self.r(register)),
            Capture::Captured(index) => {
                let scratch = self.immediate(0);
                self.captured(scratch, index);
                self.tagged(scratch)
            }
        });
        let words: Vec<_> = words.collect();
        let closure = self.new_object(
            Header::new(Shape::Closure, words.len(), routine),
            Tag::Closure,
            &words,
        );
        Some(self.put(dst, Kind::Closure(routine), closure))
    }

    fn length(&mut self, dst: usize, sequence: usize) {
        let is_vector =
            |header: &Header| !header.is(Shape::Array) && header.plain_elements().is_some();
        let length = match self.array_header(sequence, self.site.operands[0]).filter(is_vector) {
            Some(header) if !self.site.is_general => {
                let vector = self.object(sequence, header, true);
                self.vector_length(vector)
            }
            _ => self.try_helper(runtime::length as *const (), &[sequence], None),
        };
        self.put(dst, Kind::Fixnum, length);
    }

    fn access(&mut self, op: Op, reads: &[usize], dst: usize) -> Option<()> {
        if let Some((operator, _)) = as_arithmetic(op) {
            return self.arithmetic(operator, dst, reads[0], reads[1]);
        }
        let mut by_helper = |helper: *const ()| {
            let result = self.try_helper(helper, reads, None);
            self.put(dst, Kind::Any, result);
        };
        match op {
            Op::Member { .. } => by_helper(runtime::member as *const ()),
            Op::Assoc { .. } => by_helper(runtime::assoc as *const ()),
            Op::Get { .. } => by_helper(runtime::get as *const ()),
            _ => return self.other_access(op, reads, dst),
        }
        Some(())
    }

    fn other_access(&mut self, op: Op, reads: &[usize], dst: usize) -> Option<()> {
        let [first, second] = self.site.operands;
        match op {
            Op::GetCaptured { index, .. } => self.captured(dst, index),
            Op::GetCapturedCell { index, .. } => {
                let cell = self.captured_cell(index);
                let value = self.ir.load(cell, 0);
                self.put(dst, Kind::Any, value);
            }
            Op::SetCapturedCell { index, .. } => {
                let cell = self.captured_cell(index);
                self.write(reads[0], cell, 0);
            }
            Op::GetGlobal { symbol, .. } => {
                let name = Value::tagged(Tag::Symbol, symbol);
                let Symbol { kind, value, .. } = *self.heap.symbol(name);
                let (cells, offset) = self.symbol_cells(symbol);
                let word = self.ir.load(cells, offset + offset_of!(Slot<Symbol>, item.value));
                if kind != VariableKind::Constant || value == UNBOUND || self.site.is_general {
                    return Some(self.put_bound(dst, word));
                }
                self.guard_is(word, value);
                self.put_constant(dst, value);
            }
            Op::SetGlobal { symbol, .. } => self.set_global(symbol, reads[0]),
            Op::GetFunction { symbol, .. } => self.global_function(dst, symbol),
            Op::MakeClosure { template, .. } => self.make_closure(dst, template)?,
            Op::Abs { .. } => self.absolute(dst, reads[0]),
            Op::Cons { .. } => self.new_list(dst, &reads[..1], Some(reads[1])),
            Op::List { .. } => self.new_list(dst, reads, None),
            Op::Car { .. } => self.part_of_list(dst, reads[0], 0, true),
            Op::Cdr { .. } => self.part_of_list(dst, reads[0], 1, false),
            Op::Cadr { .. } => self.part_of_list(dst, reads[0], 1, true),
            Op::Cddr { .. } => self.part_of_list(dst, reads[0], 2, false),
            Op::Caddr { .. } => self.part_of_list(dst, reads[0], 2, true),
            Op::Uncons { cdr, .. } => {
                let address = self.list(reads[0]);
                let parts =
                    [0, 8].map(|offset| Held::new(Kind::Any, self.ir.load(address, offset)));
                self.state.set(dst, parts[0]);
                self.state.set(self.r(cdr), parts[1]);
            }
            Op::Nth { .. } => match self.known(reads[0]).and_then(Value::as_index) {
                Some(index @ ..6) => self.part_of_list(dst, reads[1], index, true),
                _ => {
                    let element = self.try_helper(runtime::nth as *const (), reads, None);
                    self.put(dst, Kind::Any, element);
                }
            },
            Op::SetCar { .. } | Op::SetCdr { .. } => {
                let cons = self.cons_address(reads[1]);
                self.write(reads[0], cons, if let Op::SetCar { .. } = op { 0 } else { 8 });
            }
            Op::Length { .. } => self.length(dst, reads[0]),
            Op::Dimension { .. } => {
                let axis = self.known(reads[1]).and_then(Value::as_index);
                let size = match (self.array_header(reads[0], first), axis) {
                    (Some(header), Some(axis))
                        if header.is(Shape::Array) && axis < header.count() =>
                    {
                        let array = self.object(reads[0], header, header.is_fixed_array());
                        let size = self.ir.load(array, 8 * (4 + axis));
                        self.ir.ins().ishl_imm_u(size, 1)
                    }
                    _ => self.try_helper(runtime::dimension as *const (), reads, None),
                };
                self.put(dst, Kind::Fixnum, size);
            }
            Op::Gethash { both, .. } => {
                let arguments =
                    [self.tagged(reads[0]), self.tagged(reads[1]), self.ir.int(both.into())];
                let value = self.ir.call_helper(runtime::gethash as *const (), &arguments);
                let exit = self.exit(Reason::Choice);
                self.unless_left(value, exit);
                self.put(dst, Kind::Any, value);
            }
            Op::Element { .. } | Op::Cell { .. } => {
                let accessor =
                    if let Op::Element { accessor, .. } = op { accessor } else { Accessor::Aref };
                let element = self.element(accessor, None, reads[0], first, &reads[1..])?;
                self.read_element(dst, element);
            }
            Op::SetElement { .. } | Op::SetCell { .. } => {
                let accessor = if let Op::SetElement { accessor, .. } = op {
                    accessor
                } else {
                    Accessor::Aref
                };
                let element = self.element(accessor, None, reads[1], second, &reads[2..])?;
                self.write_element(reads[0], element);
            }
            Op::Slot { index, .. } => {
                let structure = self.structure(reads[0], first, index.into())?;
                let value = self.ir.load(structure, 8 + 8 * usize::from(index));
                self.put_bound(dst, value);
            }
            Op::SetSlot { index, .. } => {
                let structure = self.structure(reads[1], second, index.into())?;
                self.write(reads[0], structure, 8 + 8 * usize::from(index));
            }
            Op::NamedSlot { .. } => {
                let value = match self.named_slot(reads[0], first, reads[1]) {
                    Some(slot) => self.ir.load(slot, 0),
                    None => self.try_helper(runtime::named_slot as *const (), reads, None),
                };
                self.put_bound(dst, value);
            }
            Op::SetNamedSlot { .. } => match self.named_slot(reads[1], second, reads[2]) {
                Some(slot) => self.write(reads[0], slot, 0),
                None => _ = self.try_helper(runtime::set_named_slot as *const (), reads, None),
            },
            _ => return None,
        }
        Some(())
    }
}
