//! What is known about each register as the translation goes, and how a value is got from one.

use cranelift_codegen::ir::InstBuilder;
use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{F32, F64, I32, I64};

use super::ir::Word;
use super::profile::{self, BIGNUM, DOUBLE, FIXNUM, OTHER, SINGLE, Sorts, WORD};
use super::translate::Translator;
use crate::value::{Header, Heap, NIL, T, Tag, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    Any,
    Constant(Value),
    Fixnum,
    /// T or NIL.
    Boolean,
    Cons,
    List,
    /// Its header is this, apart from a vector's length, and cannot change.
    Object(Header),
    /// A closure of the routine with this number.
    Closure(usize),
    /// The word of one of these is the unboxed number, though the frame has it as any other value.
    Single,
    Double,
    /// An integer from 0 up that fits in 64 bits.
    Unsigned,
    /// The low 64 bits of an integer, which is all that will be wanted of it.
    Low,
}

impl Kind {
    pub(crate) fn is_unboxed(self) -> bool {
        matches!(self, Kind::Single | Kind::Double | Kind::Unsigned | Kind::Low)
    }

    pub(crate) fn machine_type(self) -> Type {
        match self {
            Kind::Single => F32,
            Kind::Double => F64,
            _ => I64,
        }
    }

    /// The kind that a constant has in common with others like it.
    pub(crate) fn loosened(self, heap: &Heap) -> Kind {
        let Kind::Constant(value) = self else { return self };
        match profile::sort_of(heap, value) {
            FIXNUM => Kind::Fixnum,
            SINGLE => Kind::Single,
            DOUBLE => Kind::Double,
            WORD => Kind::Unsigned,
            _ if value.is_cons() => Kind::Cons,
            _ if value.is_nil() => Kind::List,
            _ => Kind::Any,
        }
    }

    pub fn join(self, other: Kind, heap: &Heap) -> Kind {
        let is_boolean = |kind| matches!(kind, Kind::Boolean | Kind::Constant(T | NIL));
        let is_natural = |kind| matches!(kind, Kind::Constant(value) if value.as_index().is_some());
        match (self.loosened(heap), other.loosened(heap)) {
            _ if self == other => self,
            _ if is_boolean(self) && is_boolean(other) => Kind::Boolean,
            (a, b) if a == b => a,
            (Kind::Cons | Kind::List, Kind::Cons | Kind::List) => Kind::List,
            (Kind::Unsigned, _) | (_, Kind::Unsigned) if is_natural(self) || is_natural(other) => {
                Kind::Unsigned
            }
            _ => Kind::Any,
        }
    }
}

/// A register's value is in a word, in the frame, or both. A constant needs neither.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Held {
    pub kind: Kind,
    pub word: Option<Word>,
    pub is_stored: bool,
}

impl Held {
    pub const STORED: Held = Held { kind: Kind::Any, word: None, is_stored: true };

    pub fn new(kind: Kind, word: Word) -> Held {
        Held { kind, word: Some(word), is_stored: false }
    }

    pub fn constant(value: Value) -> Held {
        Held { kind: Kind::Constant(value), word: None, is_stored: false }
    }
}

#[derive(Clone, Default)]
pub(super) struct State {
    /// Counted from the unit's own frame. Those of inlined calls lie where their frames would.
    pub registers: Vec<Held>,
    /// The last form had one value, but the VM has not been told.
    pub has_one_value: bool,
    pub is_cold: bool,
}

impl State {
    pub fn get(&self, register: usize) -> Held {
        self.registers.get(register).copied().unwrap_or(Held::STORED)
    }

    pub fn set(&mut self, register: usize, held: Held) {
        if register >= self.registers.len() {
            self.registers.resize(register + 1, Held::STORED);
        }
        self.registers[register] = held;
    }

    /// Notes what a test has shown of a register, and of its copies.
    pub fn learn(&mut self, register: usize, kind: Kind) {
        let Held { word, kind: old, .. } = self.get(register);
        if !old.is_unboxed() && !matches!(old, Kind::Constant(_)) {
            let copies =
                self.registers.iter_mut().filter(|held| word.is_some() && held.word == word);
            copies.for_each(|held| held.kind = kind);
        }
    }
}

impl Translator<'_, '_> {
    pub fn kind(&self, register: usize) -> Kind {
        self.state.get(register).kind
    }

    pub fn known(&self, register: usize) -> Option<Value> {
        if let Kind::Constant(value) = self.kind(register) { Some(value) } else { None }
    }

    pub fn put(&mut self, register: usize, kind: Kind, word: Word) {
        self.state.set(register, Held::new(kind, word));
    }

    pub fn put_constant(&mut self, register: usize, value: Value) {
        self.keep(value);
        self.state.set(register, Held::constant(value));
    }

    /// A register beyond the frame that holds an instruction's own integer.
    pub fn immediate(&mut self, n: impl Into<i64>) -> usize {
        let register = self.frame().base + self.frame().code.frame_size;
        self.put_constant(register, Value::fixnum(n.into()));
        register
    }

    /// What a register may be: by its kind, or else by the profile of the operand at `index`.
    pub fn sorts(&self, register: usize, index: usize) -> Sorts {
        match self.kind(register) {
            Kind::Constant(value) => profile::sort_of(self.heap, value),
            Kind::Any => self.site.operands[index].sorts.max(FIXNUM),
            Kind::Fixnum => FIXNUM,
            Kind::Single => SINGLE,
            Kind::Double => DOUBLE,
            Kind::Unsigned => FIXNUM | WORD,
            Kind::Low => BIGNUM,
            _ => OTHER,
        }
    }

    /// The register as it could be put in another.
    pub fn copy_of(&mut self, register: usize) -> Held {
        let held = self.state.get(register);
        match held.kind {
            Kind::Constant(value) => Held::constant(value),
            kind => Held::new(kind, self.word_as(register, kind)),
        }
    }

    pub fn copy(&mut self, dst: usize, src: usize) {
        let held = self.copy_of(src);
        self.state.set(dst, held);
    }

    /// The register's word as one of `kind` would have it, checked if need be.
    pub fn word_as(&mut self, register: usize, kind: Kind) -> Word {
        match (kind, self.state.get(register)) {
            (_, Held { kind: own, word: Some(word), .. }) if own == kind => word,
            (Kind::Fixnum, _) => self.fixnum(register),
            (Kind::Single, _) => self.single(register),
            (Kind::Double, _) => self.double(register),
            (Kind::Unsigned, _) => self.unsigned(register),
            (Kind::Object(header), _) => {
                self.object(register, header, true);
                self.tagged(register)
            }
            _ => self.tagged(register),
        }
    }

    /// The register as a Lisp value.
    pub fn tagged(&mut self, register: usize) -> Word {
        let held = self.state.get(register);
        match (held.kind, held.word) {
            (Kind::Constant(value), _) => self.ir.int(value.bits()),
            (Kind::Low, Some(word)) => {
                self.give_up_low_bits();
                word
            }
            (kind, Some(word)) if !kind.is_unboxed() => word,
            // A second box would not be rooted by the first.
            (kind, Some(word)) if !held.is_stored => self.boxed(kind, word),
            (kind, _) => {
                let word = self.ir.load(self.frame_word, 8 * register);
                if !kind.is_unboxed() {
                    self.state.set(register, Held { word: Some(word), ..held });
                }
                word
            }
        }
    }

    pub fn store_register(&mut self, register: usize) {
        if !self.state.get(register).is_stored {
            let word = self.tagged(register);
            self.ir.store(word, self.frame_word, 8 * register);
            self.state.registers[register].is_stored = true;
        }
    }

    /// Makes `word` the register's own, in the unboxed form of `kind`.
    pub fn unboxed(&mut self, register: usize, kind: Kind, word: Word) -> Word {
        let held = self.state.get(register);
        if !matches!(held.kind, Kind::Constant(_)) {
            self.state.set(register, Held { kind, word: Some(word), ..held });
        }
        word
    }

    pub fn fixnum(&mut self, register: usize) -> Word {
        match self.kind(register).loosened(self.heap) {
            Kind::Fixnum => self.tagged(register),
            Kind::Unsigned => {
                let n = self.unsigned(register);
                let excess = self.ir.ins().ushr_imm_u(n, 62);
                self.guard_not(excess);
                self.ir.ins().ishl_imm_u(n, 1)
            }
            _ => {
                let word = self.tagged(register);
                let is_odd = self.ir.ins().band_imm_u(word, 1);
                self.guard_not(is_odd);
                self.state.learn(register, Kind::Fixnum);
                word
            }
        }
    }

    pub fn has_tag(&mut self, word: Word, tag: Tag) -> Word {
        let low = self.ir.ins().ireduce(I32, word);
        self.ir.ins().icmp_imm_u(IntCC::Equal, low, tag as i64)
    }

    pub fn is(&mut self, word: Word, value: Value) -> Word {
        self.ir.ins().icmp_imm_s(IntCC::Equal, word, value.bits())
    }

    pub fn guard_tag(&mut self, word: Word, tag: Tag) {
        let has_tag = self.has_tag(word, tag);
        self.guard(has_tag);
    }

    pub fn guard_is(&mut self, word: Word, value: Value) {
        let is_same = self.is(word, value);
        self.guard(is_same);
    }

    /// The address of a list's first cons. NIL's payload leads to a cons of two NILs.
    pub fn list(&mut self, register: usize) -> Word {
        let word = self.tagged(register);
        if !matches!(self.kind(register).loosened(self.heap), Kind::Cons | Kind::List) {
            let (is_cons, other, next) =
                (self.has_tag(word, Tag::Cons), self.ir.block(true), self.block());
            self.ir.branch(is_cons, next, other);
            self.ir.enter(other);
            let (is_nil, failure) = (self.is(word, NIL), self.failure());
            self.ir.branch(is_nil, next, failure);
            self.ir.enter(next);
            self.state.learn(register, Kind::List);
        }
        self.address_of(word)
    }

    /// Where a value that lies in the heap's region is.
    pub fn address_of(&mut self, word: Word) -> Word {
        let offset = self.ir.ins().ushr_imm_u(word, 29);
        self.address_at(offset)
    }

    pub fn address_at(&mut self, offset: Word) -> Word {
        let start = self.ir.address(self.heap.space.words.start());
        self.ir.ins().iadd(start, offset)
    }
}
