//! Allocation, the write barrier, and the elements of arrays.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};
use cranelift_codegen::ir::{InstBuilder, Type};
use cranelift_codegen::isa::CallConv;

use super::ir::{MEMORY, Word};
use super::offsets;
use super::operands::Kind;
use super::profile::Seen;
use super::runtime;
use super::translate::Translator;
use crate::value::array::{ADJUSTABLE, DISPLACED, ELEMENT_TYPE};
use crate::value::bytecode::Accessor;
use crate::value::{ElementType, Encoding, Header, NIL, Shape, T, Tag};

/// An element that has been found: the simple vector that has it, and its index as a fixnum.
pub(super) struct Element {
    r#type: ElementType,
    vector: Word,
    index: Word,
}

impl Translator<'_, '_> {
    pub fn with_tag(&mut self, payload: Word, tag: Tag) -> Word {
        let high = self.ir.ins().ishl_imm_u(payload, 32);
        self.ir.ins().iadd_imm_s(high, tag as i64)
    }

    /// Calls a helper of one argument, on a path that is seldom taken.
    pub fn call_aside(&mut self, helper: *const (), argument: Word) {
        let (aside, helper) = (self.ir.int(self.aside as i64), self.ir.address(helper));
        self.ir.call(CallConv::PreserveAll, aside, &[helper, argument], 0);
    }

    /// The place and the address of `size` new words, which is even and small.
    pub fn allocate(&mut self, size: usize, is_cons: bool) -> (Word, Word) {
        let (run, refill) = match is_cons {
            true => (offsets::CONSES, runtime::more_conses as *const ()),
            false => (offsets::OBJECTS, runtime::more_objects as *const ()),
        };
        let (vm, full, end) = (self.ir.vm(), self.ir.block(true), self.block());
        let (place, limit) = (self.ir.load(vm, run[0]), self.ir.load(vm, run[1]));
        let after = self.ir.ins().iadd_imm_s(place, size as i64);
        let is_full = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, after, limit);
        self.ir.ins().brif(is_full, full, &[], end, &[place.into()]);
        self.ir.enter(full);
        let wanted = self.ir.int(size as i64);
        self.call_aside(refill, wanted);
        // The run is still too short if the helper has panicked.
        let (place, limit) = (self.ir.load_from_vm(run[0]), self.ir.load_from_vm(run[1]));
        let after = self.ir.ins().iadd_imm_s(place, size as i64);
        let is_full = self.ir.ins().icmp(IntCC::UnsignedGreaterThan, after, limit);
        let give_up = *self.deoptimising[0].get_or_insert_with(|| self.ir.block(true));
        self.ir.ins().brif(is_full, give_up, &[], end, &[place.into()]);
        self.ir.enter(end);
        let place = self.ir.parameter(end, I64);
        let after = self.ir.ins().iadd_imm_s(place, size as i64);
        self.ir.store_in_vm(after, run[0]);
        let offset = self.ir.ins().ishl_imm_u(place, 3);
        (place, self.address_at(offset))
    }

    pub fn new_object(&mut self, header: Header, tag: Tag, body: &[Word]) -> Word {
        let (place, address) = self.allocate(header.size(), false);
        let first = self.ir.int(header.0.bits());
        let padding = (body.len() + 1 < header.size()).then(|| self.ir.int(0));
        for (index, word) in
            [first].into_iter().chain(body.iter().copied()).chain(padding).enumerate()
        {
            self.ir.store(word, address, 8 * index);
        }
        self.with_tag(place, tag)
    }

    /// Whether the register may hold something that a collection could free.
    pub fn may_be_freed(&self, register: usize) -> bool {
        match self.kind(register) {
            Kind::Constant(value) => value.may_be_freed() && value != T,
            kind => !matches!(kind, Kind::Fixnum | Kind::Single | Kind::Boolean),
        }
    }

    /// Writes a register into an object that may be old.
    pub fn write(&mut self, src: usize, address: Word, offset: usize) {
        let word = self.tagged(src);
        self.before_store();
        self.ir.store(word, address, offset);
        if !self.may_be_freed(src) {
            return;
        }
        let start = self.heap.space.words.start().addr();
        let place = self.ir.ins().iadd_imm_s(address, offset as i64 - start as i64);
        let (granule, index) =
            (self.ir.ins().ushr_imm_u(place, 4), self.ir.ins().ushr_imm_u(place, 10));
        let (marks, scaled) =
            (self.ir.address(self.heap.space.old.0.start()), self.ir.ins().ishl_imm_u(index, 3));
        let at = self.ir.ins().iadd(marks, scaled);
        let bits = self.ir.load(at, 0);
        let shifted = self.ir.ins().ushr(bits, granule);
        let (is_old, note, next) =
            (self.ir.ins().band_imm_u(shifted, 1), self.ir.block(true), self.block());
        self.ir.branch(is_old, note, next);
        self.ir.enter(note);
        self.call_aside(runtime::note_change as *const (), place);
        self.ir.jump(next, &[]);
        self.ir.enter(next);
    }

    /// The address of an object that has `header`, whatever its length if it is a simple vector.
    pub fn object(&mut self, register: usize, header: Header, is_lasting: bool) -> Word {
        let word = self.tagged(register);
        let address = self.address_of(word);
        if self.kind(register) != Kind::Object(header) {
            self.guard_tag(word, Tag::Object);
            let is_vector = header.vector_element().is_some();
            let own = self.ir.ins().load(if is_vector { I32 } else { I64 }, MEMORY, address, 0);
            self.guard_is(own, header.0);
            if is_lasting {
                self.state.learn(register, Kind::Object(header));
            }
        }
        address
    }

    /// The header of the arrays that a register is known, or has been seen, to hold.
    pub fn array_header(&mut self, register: usize, seen: Seen) -> Option<Header> {
        if let Kind::Object(header) = self.kind(register) {
            return Some(header);
        }
        self.has_slow_path |= seen.identities[1].is_some();
        seen.identities[0].filter(|word| word.is_fixnum()).map(Header)
    }

    /// A simple vector's length, as a fixnum.
    pub fn vector_length(&mut self, vector: Word) -> Word {
        let length = self.ir.ins().uload32(MEMORY, vector, 4);
        self.ir.ins().ishl_imm_u(length, 1)
    }

    fn subscript(&mut self, register: usize, limit: Word) -> Word {
        let index = self.fixnum(register);
        let is_valid = self.ir.ins().icmp(IntCC::UnsignedLessThan, index, limit);
        self.guard(is_valid);
        index
    }

    /// Finds an element of `array`, which is the operand `seen`. `only` limits the vectors taken.
    pub fn element(
        &mut self,
        accessor: Accessor,
        only: Option<ElementType>,
        array: usize,
        seen: Seen,
        subscripts: &[usize],
    ) -> Option<Element> {
        let only = only.or(match accessor {
            Accessor::Svref => Some(ElementType::Any),
            Accessor::Char => Some(ElementType::Character),
            _ => None,
        });
        let guess = (!self.site.was_run && subscripts.len() == 1)
            .then(|| only.unwrap_or(ElementType::Any).header(0));
        let header = self.array_header(array, seen).or(guess)?;
        let r#type = header.plain_elements()?;
        if only.is_some_and(|only| only != self.heap.widest(r#type)) {
            return None;
        }
        if !header.is(Shape::Array) {
            let &[subscript] = subscripts else { return None };
            let vector = self.object(array, header, header.is_fixed_array());
            let length = self.vector_length(vector);
            return Some(Element { r#type, vector, index: self.subscript(subscript, length) });
        }
        let is_flat = accessor == Accessor::RowMajor;
        let is_served = match accessor {
            Accessor::Svref => header.extra() & ADJUSTABLE == 0,
            _ => accessor != Accessor::Elt,
        };
        if !is_flat && (!is_served || header.count() != subscripts.len()) {
            return None;
        }
        let address = self.object(array, header, header.is_fixed_array());
        let sizes: Vec<_> =
            (0..header.count()).map(|axis| self.ir.load(address, 8 * (4 + axis))).collect();
        let sizes = if is_flat {
            vec![sizes.into_iter().reduce(|a, b| self.ir.ins().imul(a, b))?]
        } else {
            sizes
        };
        let mut index = None;
        for (&subscript, size) in subscripts.iter().zip(sizes) {
            let limit = self.ir.ins().ishl_imm_u(size, 1);
            let own = self.subscript(subscript, limit);
            index = Some(index.map_or(own, |outer| {
                let rows = self.ir.ins().imul(outer, size);
                self.ir.ins().iadd(rows, own)
            }));
        }
        let storage = self.ir.load(address, 8);
        let index = self.within_span(index?);
        Some(Element { r#type, vector: self.address_of(storage), index })
    }

    /// No array is longer than this allows. It keeps even a freed array's index inside the region.
    fn within_span(&mut self, index: Word) -> Word {
        self.ir.ins().band_imm_u(index, 2 * i64::from(u32::MAX))
    }

    /// The address of a vector that is not simple, its fill pointer or NIL, and its size.
    pub fn extent_of(&mut self, vector: usize, header: Header) -> (Word, Word, Word) {
        let address = self.object(vector, header, false);
        let (fill_pointer, size) = (self.ir.load(address, 16), self.ir.load(address, 32));
        (address, fill_pointer, self.ir.ins().ishl_imm_u(size, 1))
    }

    /// Adds the register `item` at a vector's fill pointer, or with none takes the last element.
    pub fn push_or_pop(
        &mut self,
        dst: usize,
        vector: usize,
        seen: Seen,
        item: Option<usize>,
    ) -> Option<()> {
        let header =
            self.array_header(vector, seen).filter(|it| it.is(Shape::Array) && it.count() == 1)?;
        let r#type = header.plain_elements()?;
        // A vector that grows is full now and then.
        self.has_slow_path = true;
        let (address, old, size) = self.extent_of(vector, header);
        let has_none = self.is(old, NIL);
        self.guard_not(has_none);
        let new = self.ir.ins().iadd_imm_s(old, if item.is_some() { 2 } else { -2 });
        let fits = self.ir.ins().icmp(IntCC::UnsignedLessThanOrEqual, new, size);
        self.guard(fits);
        let storage = self.ir.load(address, 8);
        let vector = self.address_of(storage);
        let index = self.within_span(if item.is_some() { old } else { new });
        match item {
            Some(item) => {
                self.write_element(item, Element { r#type, vector, index });
                self.put(dst, Kind::Fixnum, old);
            }
            None => self.read_element(dst, Element { r#type, vector, index }),
        }
        self.before_store();
        self.ir.store(new, address, 16);
        Some(())
    }

    /// The address, less 8, of the bytes that have an element.
    fn unit_of(&mut self, Element { r#type, vector, index }: &Element) -> Word {
        let offset = match r#type.encoding().bits() {
            1 => {
                let word = self.ir.ins().ushr_imm_u(*index, 7);
                self.ir.ins().ishl_imm_u(word, 3)
            }
            8 => self.ir.ins().ushr_imm_u(*index, 1),
            bits => self.ir.ins().ishl_imm_u(*index, i64::from((bits / 16).ilog2())),
        };
        self.ir.ins().iadd(*vector, offset)
    }

    pub fn read_element(&mut self, dst: usize, element: Element) {
        let (address, encoding) = (self.unit_of(&element), element.r#type.encoding());
        let (kind, value) = match encoding {
            Encoding::Value => (Kind::Any, self.ir.load(address, 8)),
            Encoding::Character => {
                let code = self.ir.ins().uload32(MEMORY, address, 8);
                (Kind::Any, self.with_tag(code, Tag::Character))
            }
            Encoding::Bit => {
                let (bits, index) = (self.ir.load(address, 8), self.untagged(element.index, None));
                let shifted = self.ir.ins().ushr(bits, index);
                let bit = self.ir.ins().band_imm_u(shifted, 1);
                (Kind::Fixnum, self.ir.ins().ishl_imm_u(bit, 1))
            }
            Encoding::Single => (Kind::Single, self.ir.ins().load(F32, MEMORY, address, 8)),
            Encoding::Double => (Kind::Double, self.ir.ins().load(F64, MEMORY, address, 8)),
            Encoding::Unsigned { .. } | Encoding::Signed { .. } => {
                let stored = self.ir.ins().load(integer_type(encoding), MEMORY, address, 8);
                let n = match encoding {
                    _ if encoding.bits() == 64 => stored,
                    Encoding::Signed { .. } => self.ir.ins().sextend(I64, stored),
                    _ => self.ir.ins().uextend(I64, stored),
                };
                match element.r#type {
                    ElementType::Unsigned63 | ElementType::Unsigned64 => (Kind::Unsigned, n),
                    ElementType::Signed64 => {
                        let (fixnum, overflows) = self.ir.ins().sadd_overflow(n, n);
                        self.guard_not(overflows);
                        (Kind::Fixnum, fixnum)
                    }
                    _ => (Kind::Fixnum, self.ir.ins().ishl_imm_u(n, 1)),
                }
            }
        };
        self.put(dst, kind, value);
    }

    pub fn write_element(&mut self, src: usize, element: Element) {
        let (address, encoding) = (self.unit_of(&element), element.r#type.encoding());
        let stored = match encoding {
            Encoding::Value => return self.write(src, address, 8),
            Encoding::Character => {
                let value = self.tagged(src);
                self.guard_tag(value, Tag::Character);
                let code = self.ir.ins().ushr_imm_u(value, 32);
                self.ir.ins().ireduce(I32, code)
            }
            Encoding::Bit => {
                let bit = self.integer_element(src, element.r#type);
                let index = self.untagged(element.index, None);
                let (old, one) = (self.ir.load(address, 8), self.ir.int(1));
                let [mask, bit] = [one, bit].map(|bit| self.ir.ins().ishl(bit, index));
                let others = self.ir.ins().bnot(mask);
                let kept = self.ir.ins().band(old, others);
                self.ir.ins().bor(kept, bit)
            }
            Encoding::Single => self.single(src),
            Encoding::Double => self.double(src),
            Encoding::Unsigned { .. } | Encoding::Signed { .. } => {
                let n = self.integer_element(src, element.r#type);
                if encoding.bits() == 64 {
                    n
                } else {
                    self.ir.ins().ireduce(integer_type(encoding), n)
                }
            }
        };
        self.before_store();
        self.ir.store(stored, address, 8);
    }

    /// The register as an unboxed integer, checked to be one that the type admits.
    fn integer_element(&mut self, src: usize, r#type: ElementType) -> Word {
        if self.kind(src) == Kind::Low {
            self.give_up_low_bits();
        }
        let (is_signed, bits) = r#type.integer_width().unwrap_or_default();
        let n = if !is_signed && bits > 62 {
            self.unsigned(src)
        } else {
            let fixnum = self.fixnum(src);
            self.untagged(fixnum, None)
        };
        if bits < 64 {
            let biased = self.ir.ins().iadd_imm_s(n, i64::from(is_signed) << (bits - 1));
            let excess = self.ir.ins().ushr_imm_u(biased, i64::from(bits));
            self.guard_not(excess);
        }
        n
    }
}

fn integer_type(encoding: Encoding) -> Type {
    Type::int(encoding.bits() as u16).unwrap_or(I64)
}

impl Header {
    /// The element type of an array with this header, if machine code can reach its elements.
    pub(crate) fn plain_elements(self) -> Option<ElementType> {
        let element = match self.shape() {
            Shape::Array if self.extra() & DISPLACED == 0 => {
                ElementType::numbered(self.extra() & ELEMENT_TYPE)
            }
            _ => self.vector_element()?,
        };
        (!matches!(element, ElementType::ComplexSingle | ElementType::ComplexDouble))
            .then_some(element)
    }

    /// Whether it is that of an array which will always have it: one that can neither be
    /// adjusted nor widen.
    pub(crate) fn is_fixed_array(self) -> bool {
        let is_adjustable = self.is(Shape::Array) && self.extra() & ADJUSTABLE != 0;
        !is_adjustable && self.plain_elements().is_some_and(|element| element.widest() == element)
    }
}
