//! Integers as strings of bits in two's complement, and bytes within them.

use std::ops::{BitAnd, BitOr, BitXor, Not};

use dashu_int::ops::BitTest;
use dashu_int::{IBig, UBig};
use num_traits::{Signed, ToPrimitive, Zero};

use super::arithmetic::ZERO;
use super::exact;
use super::real::{expect_integer, expect_natural};
use runtime::builtins;
use runtime::value::{Error, Heap, Result, Value};
use runtime::vm::Vm;

const ALL_ONES: Value = Value::fixnum(-1);

/// A function of two bits. They are in the order of SBCL's `boole` constants.
#[derive(Clone, Copy)]
enum Boole {
    Clear,
    Set,
    First,
    Second,
    NotFirst,
    NotSecond,
    And,
    Or,
    Xor,
    Equivalence,
    Nand,
    Nor,
    AndNotFirst,
    AndNotSecond,
    OrNotFirst,
    OrNotSecond,
}

const BOOLE_CONSTANTS: [(&str, Boole); 16] = [
    ("boole-clr", Boole::Clear),
    ("boole-set", Boole::Set),
    ("boole-1", Boole::First),
    ("boole-2", Boole::Second),
    ("boole-c1", Boole::NotFirst),
    ("boole-c2", Boole::NotSecond),
    ("boole-and", Boole::And),
    ("boole-ior", Boole::Or),
    ("boole-xor", Boole::Xor),
    ("boole-eqv", Boole::Equivalence),
    ("boole-nand", Boole::Nand),
    ("boole-nor", Boole::Nor),
    ("boole-andc1", Boole::AndNotFirst),
    ("boole-andc2", Boole::AndNotSecond),
    ("boole-orc1", Boole::OrNotFirst),
    ("boole-orc2", Boole::OrNotSecond),
];

pub(super) fn define_constants(vm: &mut Vm) {
    for (code, (name, _)) in BOOLE_CONSTANTS.iter().enumerate() {
        vm.define_constant(name, code.into());
    }
}

impl Boole {
    #[inline(always)]
    fn combine<N>(self, a: N, b: N) -> N
    where
        N: Zero + Not<Output = N> + BitAnd<Output = N> + BitOr<Output = N> + BitXor<Output = N>,
    {
        match self {
            Boole::Clear => N::zero(),
            Boole::Set => !N::zero(),
            Boole::First => a,
            Boole::Second => b,
            Boole::NotFirst => !a,
            Boole::NotSecond => !b,
            Boole::And => a & b,
            Boole::Or => a | b,
            Boole::Xor => a ^ b,
            Boole::Equivalence => !(a ^ b),
            Boole::Nand => !(a & b),
            Boole::Nor => !(a | b),
            Boole::AndNotFirst => !a & b,
            Boole::AndNotSecond => a & !b,
            Boole::OrNotFirst => !a | b,
            Boole::OrNotSecond => a | !b,
        }
    }

    #[inline(always)]
    fn apply(self, heap: &mut Heap, a: Value, b: Value) -> Result {
        match (a.as_fixnum(), b.as_fixnum()) {
            (Some(m), Some(n)) => Ok(Value::fixnum(self.combine(m, n))),
            _ => self.on_bignums(heap, a, b),
        }
    }

    fn on_bignums(self, heap: &mut Heap, a: Value, b: Value) -> Result {
        if let (Some(m), Some(n)) = (heap.as_i128(a), heap.as_i128(b)) {
            return Ok(heap.small_integer(self.combine(m, n)));
        }
        let (m, n) = (expect_integer(heap, a)?, expect_integer(heap, b)?);
        exact::integer(heap, self.combine(m, n))
    }

    #[inline(always)]
    fn fold(self, heap: &mut Heap, identity: Value, integers: &[Value]) -> Result {
        integers.iter().try_fold(identity, |result, &next| self.apply(heap, result, next))
    }
}

/// A count of bits. One too big for a word is beyond the end of any integer anyway.
fn bit_count(heap: &Heap, natural: Value) -> Result<u64> {
    match natural.as_index() {
        Some(count) => Ok(count as u64),
        None => Ok(expect_natural(heap, natural)?.to_u64().unwrap_or(u64::MAX)),
    }
}

fn shift_left(heap: &mut Heap, integer: Value, count: u64) -> Result {
    match heap.as_i128(integer) {
        Some(0) => Ok(ZERO),
        Some(n) if count < n.unsigned_abs().leading_zeros().into() => {
            Ok(heap.small_integer(n << count))
        }
        _ => {
            let n = expect_integer(heap, integer)?;
            exact::check_size(count.saturating_add(n.bit_len() as u64))?;
            exact::integer(heap, n << count as usize)
        }
    }
}

fn shift_right(heap: &mut Heap, integer: Value, count: u64) -> Result {
    if let Some(n) = heap.as_i128(integer) {
        return Ok(heap.small_integer(n >> count.min(127)));
    }
    let n = expect_integer(heap, integer)?;
    Ok(heap.integer(&n >> count.min(n.bit_len() as u64 + 1) as usize))
}

/// The lowest `size` bits of an integer.
fn low_bits(heap: &mut Heap, integer: Value, size: u64) -> Result {
    if let Some(n) = heap.as_i128(integer).filter(|_| size < 127) {
        return Ok(heap.small_integer(n & ((1 << size) - 1)));
    }
    let n = expect_integer(heap, integer)?;
    if !n.is_negative() && n.bit_len() as u64 <= size {
        return Ok(integer);
    }
    exact::check_size(size)?;
    Ok(heap.integer(n & IBig::from(UBig::ones(size as usize))))
}

/// The size and position that a byte specifier gives.
#[derive(Clone, Copy)]
struct Byte {
    size: u64,
    position: u64,
}

impl Byte {
    fn parts(heap: &Heap, specifier: Value) -> Result<(Value, Value)> {
        let is_count = |part| bit_count(heap, part).is_ok();
        let parts = heap.uncons(specifier).filter(|&(size, at)| is_count(size) && is_count(at));
        parts.ok_or_else(|| {
            Error::wrong_type(specifier, "(cons unsigned-byte unsigned-byte)")
                .saying("~S is not a byte specifier, as (byte size position) makes.", &[specifier])
        })
    }

    fn of(heap: &Heap, specifier: Value) -> Result<Byte> {
        let (size, position) = Byte::parts(heap, specifier)?;
        Ok(Byte { size: bit_count(heap, size)?, position: bit_count(heap, position)? })
    }

    fn load(self, heap: &mut Heap, integer: Value) -> Result {
        let shifted = shift_right(heap, integer, self.position)?;
        low_bits(heap, shifted, self.size)
    }

    fn mask(self, heap: &mut Heap, integer: Value) -> Result {
        let byte = self.load(heap, integer)?;
        shift_left(heap, byte, self.position)
    }

    /// `integer`, with this byte taken from the same place in `source`.
    fn deposit(self, heap: &mut Heap, source: Value, integer: Value) -> Result {
        let differences = Boole::Xor.apply(heap, source, integer)?;
        let changes = self.mask(heap, differences)?;
        Boole::Xor.apply(heap, integer, changes)
    }
}

/// The integer or its complement, whichever is not negative.
fn without_sign(heap: &Heap, integer: Value) -> Result<UBig> {
    let n = expect_integer(heap, integer)?;
    Ok(if n.is_negative() { !n } else { n }.into_parts().1)
}

builtins! {
    /// The bits that are set in all the integers.
    "logand" (&rest integers) |heap| { Boole::And.fold(heap, ALL_ONES, integers) }

    /// The bits that are set in any of the integers.
    "logior" (&rest integers) |heap| { Boole::Or.fold(heap, ZERO, integers) }

    /// The bits that are set in an odd number of the integers.
    "logxor" (&rest integers) |heap| { Boole::Xor.fold(heap, ZERO, integers) }

    /// The bits that are clear in an even number of the integers.
    "logeqv" (&rest integers) |heap| { Boole::Equivalence.fold(heap, ALL_ONES, integers) }

    /// The bits that are clear in A or in B.
    "lognand" (a b) |heap| { Boole::Nand.apply(heap, a, b) }

    /// The bits that are clear in both A and B.
    "lognor" (a b) |heap| { Boole::Nor.apply(heap, a, b) }

    /// The bits that are clear in A and set in B.
    "logandc1" (a b) |heap| { Boole::AndNotFirst.apply(heap, a, b) }

    /// The bits that are set in A and clear in B.
    "logandc2" (a b) |heap| { Boole::AndNotSecond.apply(heap, a, b) }

    /// The bits that are clear in A or set in B.
    "logorc1" (a b) |heap| { Boole::OrNotFirst.apply(heap, a, b) }

    /// The bits that are set in A or clear in B.
    "logorc2" (a b) |heap| { Boole::OrNotSecond.apply(heap, a, b) }

    /// INTEGER with every bit flipped.
    "lognot" (integer) |heap| { Boole::NotFirst.apply(heap, integer, ZERO) }

    /// Combines the bits of A and B by OPERATION, a constant such as BOOLE-AND.
    "boole" (operation a b) |heap| {
        let constant = operation.as_index().and_then(|code| BOOLE_CONSTANTS.get(code));
        constant.ok_or_else(|| Error::wrong_type(operation, "(integer 0 15)"))?.1.apply(heap, a, b)
    }

    /// Whether some bit is set in both A and B.
    "logtest" (a b) |heap| { Ok((Boole::And.apply(heap, a, b)? != ZERO).into()) }

    /// Whether the bit of INTEGER at INDEX, counting from the lowest, is set.
    "logbitp" (index integer) |heap| {
        let index = bit_count(heap, index)?;
        Ok(Value::from(match (heap.as_i128(integer), heap.bignum(integer)) {
            (Some(n), _) => n >> index.min(127) & 1 == 1,
            (_, Some(n)) if !n.is_negative => {
                let digit = usize::try_from(index / 64).ok().and_then(|at| n.digits.get(at));
                digit.is_some_and(|digit| digit >> (index % 64) & 1 == 1)
            }
            _ => expect_integer(heap, integer)?.bit(index.min(2 * exact::MAXIMUM_BITS) as usize),
        }))
    }

    /// How many bits of INTEGER are set; of a negative one, how many are clear.
    "logcount" (integer) |heap| {
        Ok(Value::from(match heap.as_i128(integer) {
            Some(n) => (n ^ (n >> 127)).count_ones() as usize,
            None => without_sign(heap, integer)?.count_ones(),
        }))
    }

    /// How many bits INTEGER needs, besides its sign.
    "integer-length" (integer) |heap| {
        Ok(Value::from(match heap.as_i128(integer) {
            Some(n) => (i128::BITS - (n ^ (n >> 127)).leading_zeros()) as usize,
            None => without_sign(heap, integer)?.bit_len(),
        }))
    }

    /// INTEGER shifted left by COUNT bits, or right if COUNT is negative.
    "ash" (integer count) |heap| {
        let count = match count.as_fixnum() {
            Some(count) => count,
            None if expect_integer(heap, count)?.is_negative() => i64::MIN,
            None => i64::MAX,
        };
        let shift = if count < 0 { shift_right } else { shift_left };
        shift(heap, integer, count.unsigned_abs())
    }

    /// A specifier of SIZE bits, the lowest of them at POSITION.
    "byte" (size position) |heap| {
        bit_count(heap, size)?;
        bit_count(heap, position)?;
        Ok(heap.cons(size, position))
    }

    /// How many bits BYTESPEC covers.
    "byte-size" (bytespec) |heap| { Ok(Byte::parts(heap, bytespec)?.0) }

    /// The lowest bit that BYTESPEC covers.
    "byte-position" (bytespec) |heap| { Ok(Byte::parts(heap, bytespec)?.1) }

    /// The bits of INTEGER that BYTESPEC covers, moved down to the lowest places.
    "ldb" (bytespec integer) |heap| { Byte::of(heap, bytespec)?.load(heap, integer) }

    /// Whether any bit of INTEGER that BYTESPEC covers is set.
    "ldb-test" (bytespec integer) |heap| {
        Ok((Byte::of(heap, bytespec)?.load(heap, integer)? != ZERO).into())
    }

    /// The bits of INTEGER that BYTESPEC covers, left in their places.
    "mask-field" (bytespec integer) |heap| { Byte::of(heap, bytespec)?.mask(heap, integer) }

    /// INTEGER, with the bits that BYTESPEC covers replaced by the lowest bits of NEWBYTE.
    "dpb" (newbyte bytespec integer) |heap| {
        let byte = Byte::of(heap, bytespec)?;
        let source = shift_left(heap, newbyte, byte.position)?;
        byte.deposit(heap, source, integer)
    }

    /// INTEGER, with the bits that BYTESPEC covers replaced by the same bits of NEWBYTE.
    "deposit-field" (newbyte bytespec integer) |heap| {
        Byte::of(heap, bytespec)?.deposit(heap, newbyte, integer)
    }
}
