//! The builtins whose common case is short enough to stand in place of their call.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::I64;

use super::ir::Word;
use super::numbers::{Operator, within};
use super::operands::Kind;
use super::profile::{BIGNUM, DOUBLE, FIXNUM, SINGLE, WORD};
use super::runtime;
use super::translate::Translator;
use crate::value::bytecode::Accessor;
use crate::value::space::LARGEST_SMALL;
use crate::value::{ClassKind, ElementType, Header, NIL, Shape, T, Tag, UNBOUND, Value, sym};

/// The builtins that may be done in place. No other is, and a test tries each against its builtin.
#[rustfmt::skip]
pub const INTRINSICS: &[&str] = &[
    "%make-structure", "%make-instance", "%structurep", "aref", "bit", "sbit", "(setf aref)",
    "(setf bit)", "(setf sbit)", "(setf schar)", "vector-push", "vector-push-extend", "vector-pop",
    "array-in-bounds-p", "vector", "list*", "rplaca", "rplacd", "member", "assoc", "identity",
    "char-code", "logbitp", "logtest", "float", "sqrt", "expt", "lognot", "logcount",
    "integer-length", "ldb",
];

impl Translator<'_, '_> {
    /// Does the call of the builtin `name` and goes on; or else, having done nothing, declines.
    pub fn intrinsic(&mut self, name: &str, dst: usize, arguments: &[usize]) -> Option<()> {
        if self.site.is_general || !INTRINSICS.contains(&name) {
            return None;
        }
        let [first, second] = self.site.operands;
        match (name, arguments) {
            ("%make-structure" | "%make-instance", &[class, ref slots @ ..]) => {
                self.new_instance(dst, class, slots)?
            }
            ("%structurep", &[object, class]) => return self.is_structure(dst, object, class),
            ("aref" | "bit" | "sbit", &[array, ref subscripts @ ..]) => {
                let only = (name != "aref").then_some(ElementType::Bit);
                let element = self.element(Accessor::Aref, only, array, first, subscripts)?;
                self.read_element(dst, element);
            }
            (
                "(setf aref)" | "(setf bit)" | "(setf sbit)" | "(setf schar)",
                &[value, array, ref subscripts @ ..],
            ) => {
                let only = [("bit", ElementType::Bit), ("char", ElementType::Character)]
                    .into_iter()
                    .find(|it| name.contains(it.0));
                let element =
                    self.element(Accessor::Aref, only.map(|it| it.1), array, second, subscripts)?;
                self.write_element(value, element);
                self.copy(dst, value);
            }
            ("vector-push" | "vector-push-extend", &[item, vector]) => {
                self.push_or_pop(dst, vector, second, Some(item))?
            }
            ("vector-pop", &[vector]) => self.push_or_pop(dst, vector, first, None)?,
            ("array-in-bounds-p", &[array, ref subscripts @ ..]) => {
                let header = self
                    .array_header(array, first)
                    .filter(|it| it.is(Shape::Array) && it.count() == subscripts.len())?;
                let address = self.object(array, header, header.is_fixed_array());
                let indices: Vec<_> =
                    subscripts.iter().map(|&subscript| self.fixnum(subscript)).collect();
                for (axis, index) in indices.into_iter().enumerate() {
                    let (index, size) =
                        (self.untagged(index, None), self.ir.load(address, 8 * (4 + axis)));
                    let is_outside =
                        self.ir.ins().icmp(IntCC::UnsignedGreaterThanOrEqual, index, size);
                    self.answer_where(is_outside, dst, false);
                }
                self.answer(dst, true);
                return Some(());
            }
            ("vector", items) if items.len() < LARGEST_SMALL => {
                let words: Vec<_> = items.iter().map(|&item| self.tagged(item)).collect();
                let vector = self.new_object(
                    Header::new(Shape::Vector, 0, words.len()),
                    Tag::Object,
                    &words,
                );
                self.put(dst, Kind::Object(Header::new(Shape::Vector, 0, 0)), vector);
            }
            ("list*", &[ref items @ .., tail]) if !items.is_empty() => {
                self.new_list(dst, items, Some(tail))
            }
            ("rplaca" | "rplacd", &[cons, value]) => {
                let address = self.cons_address(cons);
                self.write(value, address, if name == "rplaca" { 0 } else { 8 });
                self.copy(dst, cons);
            }
            ("member" | "assoc", &[item, list, keyword, test]) => {
                let test = self.vm.builtin_symbol(self.known(test)?)?;
                (self.heap.keyword_name(self.known(keyword)?)? == "TEST"
                    && matches!(test, sym::EQ | sym::EQL))
                .then_some(())?;
                // These decline an item for which the two tests differ.
                let helper = if name == "member" {
                    runtime::member as *const ()
                } else {
                    runtime::assoc as *const ()
                };
                let found = self.try_helper(helper, &[item, list], None);
                self.put(dst, Kind::List, found);
            }
            ("identity", &[object]) => self.copy(dst, object),
            ("char-code", &[character]) => {
                let word = self.tagged(character);
                self.guard_tag(word, Tag::Character);
                let code = self.ir.ins().ushr_imm_u(word, 31);
                self.put(dst, Kind::Fixnum, code);
            }
            ("logbitp" | "logtest", &[a, b]) => {
                return self.test_bits(name == "logbitp", dst, a, b);
            }
            _ => self.numeric_intrinsic(name, dst, arguments)?,
        }
        self.state.has_one_value = true;
        self.next();
        Some(())
    }

    fn numeric_intrinsic(&mut self, name: &str, dst: usize, arguments: &[usize]) -> Option<()> {
        let (&number, sorts) = arguments.first().map(|first| (first, self.sorts(*first, 0)))?;
        let is_real = within(sorts, FIXNUM | SINGLE | DOUBLE);
        let own_format = match sorts {
            DOUBLE => Some(Kind::Double),
            _ => within(sorts, FIXNUM | SINGLE).then_some(Kind::Single),
        };
        match (name, &arguments[1..]) {
            ("float", prototype @ ([] | [_])) if is_real => {
                let kind = match prototype {
                    [] => own_format?,
                    _ => Some(self.kind(prototype[0]).loosened(self.heap))
                        .filter(|it| matches!(it, Kind::Single | Kind::Double))?,
                };
                (kind == Kind::Double || sorts & DOUBLE == 0).then_some(())?;
                let x = self.float(number, sorts, kind);
                self.put(dst, kind, x);
            }
            ("sqrt", []) if sorts & FIXNUM == 0 || !self.vm.heap.follows_clisp() => {
                let kind = own_format?;
                // An integer's root is taken in double precision, and then rounded.
                let precision = if sorts & FIXNUM == 0 { kind } else { Kind::Double };
                let x = self.float(number, sorts, precision);
                let root = self.ir.ins().sqrt(x);
                let root = self.converted(root, kind.machine_type());
                let is_real = self.ir.ins().fcmp(FloatCC::Ordered, root, root);
                self.guard(is_real);
                self.put(dst, kind, root);
            }
            ("expt", &[power]) if self.known(power) == Some(Value::fixnum(2)) && is_real => {
                self.site.operands[1] = self.site.operands[0];
                self.arithmetic(Operator::Multiply, dst, number, number)?;
            }
            ("lognot", []) if sorts == FIXNUM => {
                let n = self.fixnum(number);
                let result = self.ir.ins().bxor_imm_s(n, -2);
                self.put(dst, Kind::Fixnum, result);
            }
            ("lognot", []) if self.has_low_bits(number, 0) && self.may_drop_bits() => {
                let bits = self.low_bits(number);
                let result = self.ir.ins().bnot(bits);
                self.put_low_bits(dst, result);
            }
            ("logcount" | "integer-length", []) if within(sorts, FIXNUM | WORD) => {
                let n = self.unsigned(number);
                let count = if name == "logcount" {
                    self.ir.ins().popcnt(n)
                } else {
                    let (all, zeros) = (self.ir.int(64), self.ir.ins().clz(n));
                    self.ir.ins().isub(all, zeros)
                };
                self.put_unsigned(dst, count, 64);
            }
            ("ldb", &[integer]) if self.has_low_bits(integer, 1) => {
                let (size, position) = self.heap.uncons(self.known(number)?)?;
                let (size, position) =
                    (size.as_index().filter(|&size| size > 0)?, position.as_index()?);
                let spare = 64_usize.checked_sub(size.checked_add(position)?)?;
                let (bits, mask) = (self.low_bits(integer), u64::MAX >> spare >> position);
                let shifted = self.ir.ins().ushr_imm_u(bits, position as i64);
                let field = self.ir.ins().band_imm_s(shifted, mask as i64);
                self.put_unsigned(dst, field, mask);
            }
            _ => return None,
        }
        Some(())
    }

    fn test_bits(&mut self, has_index: bool, dst: usize, a: usize, b: usize) -> Option<()> {
        let sorts = self.sorts(a, 0) | self.sorts(b, 1);
        (sorts & BIGNUM == 0 && within(sorts, FIXNUM | WORD)).then_some(())?;
        let common = if has_index {
            let (index, bits) = (self.fixnum(a), self.low_bits(b));
            let is_small = self.ir.ins().icmp_imm_u(IntCC::UnsignedLessThan, index, 2 * 64);
            self.guard(is_small);
            let index = self.untagged(index, None);
            let shifted = self.ir.ins().ushr(bits, index);
            self.ir.ins().band_imm_u(shifted, 1)
        } else {
            let [x, y] =
                [a, b].map(|r| if sorts == FIXNUM { self.fixnum(r) } else { self.unsigned(r) });
            self.ir.ins().band(x, y)
        };
        self.answer_where(common, dst, true);
        self.answer(dst, false);
        Some(())
    }

    fn answer(&mut self, dst: usize, is_true: bool) {
        self.put_constant(dst, if is_true { T } else { NIL });
        self.state.has_one_value = true;
        self.next();
    }

    /// Ends the call on the paths where `condition` holds, and goes on with the others.
    fn answer_where(&mut self, condition: Word, dst: usize, is_true: bool) {
        let (decided, rest, state) = (self.block(), self.block(), self.state.clone());
        self.ir.branch(condition, decided, rest);
        self.ir.enter(decided);
        self.answer(dst, is_true);
        self.ir.enter(rest);
        self.state = state;
    }

    /// The class that a constant is, or names, and the header of its instances.
    fn designated_class(&mut self, register: usize) -> Option<(Value, Header)> {
        let designator = self.known(register)?;
        let class = if designator.is_symbol() {
            self.heap.info(designator, sym::CLASS)
        } else {
            designator
        };
        let name = self.heap.class(class)?.name;
        (self.heap.info(name, sym::CLASS) == class).then_some(())?;
        self.assume(name).and(self.assume(designator))?;
        Some((class, self.header_of(class)?))
    }

    fn is_structure(&mut self, dst: usize, object: usize, class: usize) -> Option<()> {
        let ((class, header), word) = (self.designated_class(class)?, self.tagged(object));
        let is_object = self.has_tag(word, Tag::Object);
        let is_other = self.ir.ins().icmp_imm_u(IntCC::Equal, is_object, 0);
        self.answer_where(is_other, dst, false);
        let address = self.address_of(word);
        let own = self.ir.load(address, 0);
        let is_exactly = self.is(own, header.0);
        self.answer_where(is_exactly, dst, true);
        let class = self.ir.int(class.bits());
        let result = self.ir.call_helper(runtime::is_instance_of as *const (), &[word, class]);
        let is_not = self.is(result, NIL);
        self.answer_where(is_not, dst, false);
        self.answer(dst, true);
        Some(())
    }

    fn new_instance(&mut self, dst: usize, class: usize, slots: &[usize]) -> Option<()> {
        let (class, header) = self.designated_class(class)?;
        (header.count() == slots.len() && slots.len() < LARGEST_SMALL).then_some(())?;
        let is_structure = self.heap.class(class)?.kind == ClassKind::Structure;
        let words = slots.iter().map(|&slot| {
            let word = self.tagged(slot);
            if is_structure || !self.may_be_freed(slot) {
                return word;
            }
            let (is_mark, unbound) =
                (self.is(word, sym::UNBOUND_SLOT_MARK), self.ir.ins().iconst(I64, UNBOUND.bits()));
            self.ir.ins().select(is_mark, unbound, word)
        });
        let words: Vec<_> = words.collect();
        let instance = self.new_object(header, Tag::Object, &words);
        self.put(dst, if is_structure { Kind::Object(header) } else { Kind::Any }, instance);
        Some(())
    }
}
