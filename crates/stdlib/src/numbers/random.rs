//! Random numbers. The generator, its first seed and the way its bits are used are SBCL's, so a
//! program that leaves `*random-state*` alone draws the same numbers on both.

use dashu_int::UBig;
use dashu_int::ops::BitTest;
use rand_mt::Mt;

use super::real::{Precision, Real, expect_natural};
use crate::environment::random_seed;
use runtime::builtins;
use runtime::value::{Error, Heap, NIL, NativeObject, Result, T, Value, sym};
use runtime::vm::Vm;

#[derive(Clone)]
struct RandomState {
    generator: Mt,
    /// The seed and the count of words drawn since are a short way to print the state readably.
    seed: Option<UBig>,
    drawn: u64,
}

impl NativeObject for RandomState {
    fn type_name(&self) -> &'static str {
        "RANDOM-STATE"
    }

    fn owned_bytes(&self) -> usize {
        self.seed.as_ref().map_or(0, |seed| seed.bit_len() / 8)
    }

    fn printed(&self, _heap: &Heap, _escape: bool) -> Option<String> {
        let seed = self.seed.as_ref().map_or("NIL".to_string(), |seed| format!("{seed}."));
        Some(format!("#.(RLISP.SYSTEM::%RANDOM-STATE {seed} {}.)", self.drawn))
    }
}

impl RandomState {
    fn new(seed: Option<UBig>) -> RandomState {
        let words = |seed: &UBig| -> Vec<u32> {
            let chunks = seed.to_chunks(u32::BITS as usize);
            chunks.iter().filter_map(|chunk| chunk.try_into().ok()).collect()
        };
        let generator = match seed.as_ref().map(words).as_deref() {
            None => Mt::new_unseeded(),
            Some([]) => Mt::new(0),
            Some(&[word]) => Mt::new(word),
            Some(words) => Mt::new_with_key(words.iter().copied()),
        };
        RandomState { generator, seed, drawn: 0 }
    }

    #[inline(always)]
    fn word(&mut self) -> u32 {
        self.drawn += 1;
        self.generator.next_u32()
    }

    fn double_word(&mut self) -> u64 {
        u64::from(self.word()) << 32 | u64::from(self.word())
    }

    /// Draws as many bits as the greatest result has, until they make a number in range.
    fn fixnum_below(&mut self, limit: u64) -> u64 {
        let mask = limit.next_power_of_two() - 1;
        loop {
            let bits = match mask {
                0 => 0,
                1..=0xFFFF_FFFF => self.word().into(),
                _ => self.double_word(),
            };
            if bits & mask < limit {
                return bits & mask;
            }
        }
    }

    /// A number of `count` bits, drawn in 64-bit digits from the least significant up. A last
    /// digit of 32 bits or fewer takes only one word.
    fn bits(&mut self, count: usize) -> UBig {
        let mut words = Vec::new();
        for _ in 0..count.div_ceil(32) / 2 {
            let high = self.word();
            words.extend([self.word(), high]);
        }
        if count.div_ceil(32) % 2 == 1 {
            words.push(self.word());
        }
        let bytes: Vec<_> = words.into_iter().flat_map(u32::to_le_bytes).collect();
        UBig::from_le_bytes(&bytes) & UBig::ones(count)
    }

    /// Draws the top 32 bits first, so that most numbers that are too large cost only one word.
    fn bignum_below(&mut self, limit: &UBig) -> UBig {
        if limit.count_ones() == 1 {
            return self.bits(limit.bit_len() - 1);
        }
        let low_bits = limit.bit_len() - 32;
        loop {
            let top = UBig::from(self.word()) << low_bits;
            if top > *limit {
                continue;
            }
            let candidate = top | self.bits(low_bits);
            if candidate < *limit {
                return candidate;
            }
        }
    }

    fn float_below(&mut self, limit: f64, precision: Precision) -> f64 {
        loop {
            let fraction = match precision {
                Precision::Single => f64::from(self.word() << 1 >> 9) * f64::from(f32::EPSILON),
                Precision::Double => {
                    let high = u64::from(self.word() << 1 >> 12) << 32;
                    (high | u64::from(self.word())) as f64 * f64::EPSILON
                }
            };
            let candidate = precision.round(fraction * limit);
            if candidate < limit {
                return candidate;
            }
        }
    }
}

pub(super) fn define_state(vm: &mut Vm) {
    let state = vm.heap.new_native(RandomState::new(None));
    vm.define_variable("*random-state*", state);
}

/// The given state, or the current one.
#[inline(always)]
fn state_of(heap: &mut Heap, state: Option<Value>) -> Result<&mut RandomState> {
    let state = state.unwrap_or_else(|| heap.special(sym::RANDOM_STATE));
    heap.native_mut(state).ok_or_else(|| Error::wrong_type(state, "random-state"))
}

fn make_state(vm: &mut Vm, source: Value) -> Result {
    let state = match source {
        NIL => state_of(&mut vm.heap, None)?.clone(),
        T => RandomState::new(Some(random_seed(vm)?.into())),
        _ => vm
            .heap
            .native::<RandomState>(source)
            .cloned()
            .ok_or_else(|| Error::wrong_type(source, "(or random-state (member nil t))"))?,
    };
    Ok(vm.heap.new_native(state))
}

builtins! {
    /// A random number from zero up to, but not including, LIMIT, and of the same type.
    /// Every run draws the same numbers, until (setf *random-state* (make-random-state t)).
    "random" (limit &optional state) |heap| {
        match Real::of(heap, limit) {
            Some(Real::Fixnum(n @ 1..)) => {
                Ok(Value::fixnum(state_of(heap, state)?.fixnum_below(n as u64) as i64))
            }
            Some(Real::Bignum(n)) if !n.is_negative => {
                let limit = n.to_big().into_parts().1;
                let result = state_of(heap, state)?.bignum_below(&limit);
                Ok(heap.integer(result))
            }
            Some(Real::Float(x, precision)) if x > 0.0 && x.is_finite() => {
                let result = state_of(heap, state)?.float_below(x, precision);
                Ok(precision.value(heap, result))
            }
            _ => Err(Error::wrong_type(limit, "(or (integer 1) (float (0.0)))")
                .saying("RANDOM's limit must be a positive integer or float, not ~S.", &[limit])),
        }
    }

    /// A copy of STATE, or of the current state. Given T, a state that differs on every run.
    "make-random-state" (&optional state) |vm| { make_state(vm, state.unwrap_or(NIL)) }

    /// Like MAKE-RANDOM-STATE, but SEED may also be a natural number, which fixes the sequence.
    "ext:seed-random-state" (&optional seed) |vm| {
        let seed = seed.unwrap_or(NIL);
        if !vm.heap.is_number(seed) {
            return make_state(vm, seed);
        }
        let seed = expect_natural(&vm.heap, seed)?;
        Ok(vm.heap.new_native(RandomState::new(Some(seed))))
    }

    /// Whether OBJECT is a random state.
    "random-state-p" (object) |heap| { Ok(heap.native::<RandomState>(object).is_some().into()) }

    /// The state that SEED, or the first seed if it is NIL, reaches after DRAWN words.
    "%random-state" (seed drawn) |heap| {
        let seed = seed.non_nil().map(|seed| expect_natural(heap, seed)).transpose()?;
        let mut state = RandomState::new(seed);
        for _ in 0..drawn.expect_index()? {
            heap.poll()?;
            state.word();
        }
        Ok(heap.new_native(state))
    }
}
