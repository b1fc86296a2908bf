//! The instructions that stand for Lisp functions, and those that reach variables.

use std::mem::offset_of;

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::types::I64;

use super::conditions::as_comparison;
use super::exits::Reason;
use super::ir::{MEMORY, Word};
use super::numbers::Operator;
use super::offsets;
use super::operands::{Held, Kind};
use super::runtime;
use super::translate::Translator;
use crate::value::bytecode::{Accessor, Capture, Op};
use crate::value::space::LARGEST_SMALL;
use crate::value::{Header, NIL, Shape, Slot, Symbol, Tag, UNBOUND, Value, VariableKind, sym};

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
        let Some(builtin) = builtin
            .filter(|&it| self.vm.builtin(it).is_some_and(|it| it.reach != crate::vm::Reach::Vm))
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
        self.unless_deoptimised(result, failure);
        result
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
            let (unchanged, next) = (self.ir.block(true), self.block());
            self.ir.branch(age, next, unchanged);
            self.ir.enter(unchanged);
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
        self.put(dst, Kind::Closure(routine), closure);
        Some(())
    }

    fn length(&mut self, dst: usize, sequence: usize) {
        let header = self.array_header(sequence, self.site.operands[0]);
        let length =
            match header.filter(|it| it.plain_elements().is_some() && !self.site.is_general) {
                Some(header) if !header.is(Shape::Array) => {
                    let vector = self.object(sequence, header, header.is_fixed_array());
                    self.vector_length(vector)
                }
                Some(header) if header.count() == 1 => {
                    let (_, fill_pointer, size) = self.extent_of(sequence, header);
                    let has_none = self.is(fill_pointer, NIL);
                    self.ir.ins().select(has_none, size, fill_pointer)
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
                    self.put_bound(dst, word);
                    return Some(());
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
                self.unless_deoptimised(value, exit);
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
