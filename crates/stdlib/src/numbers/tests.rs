//! Seeded comparisons of our arithmetic with that of another library.

use dashu_int::IBig;
use num_bigint::{BigInt, Sign};
use num_integer::Integer;
use num_rational::BigRational;
use num_traits::{Signed, ToPrimitive, Zero};
use proptest::prelude::*;

use super::{Precision, Real};
use crate::{prin1, standard_vm};
use runtime::value::Value;
use runtime::vm::{Dialect, Settings, Vm};

/// Integers that are small, at the edge of a fixnum or a word, or several words long.
fn integers() -> impl Strategy<Value = BigInt> {
    let edges =
        (61..65_u32, -2..3_i32).prop_map(|(bits, offset)| (BigInt::from(1) << bits) + offset);
    let words = prop::collection::vec(any::<u32>(), 1..12);
    let magnitudes = prop_oneof![
        (0..20).prop_map(BigInt::from),
        edges,
        words.prop_map(|words| BigInt::new(Sign::Plus, words)),
    ];
    (magnitudes, any::<bool>()).prop_map(|(n, is_negative)| if is_negative { -n } else { n })
}

fn rationals() -> impl Strategy<Value = BigRational> {
    let ratios = (integers(), integers().prop_filter("a denominator", |n| !n.is_zero()));
    prop_oneof![integers().prop_map(BigRational::from), ratios.prop_map(BigRational::from)]
}

fn to_value(vm: &mut Vm, number: &BigRational) -> Value {
    let [top, bottom] = [number.numer(), number.denom()]
        .map(|part| vm.heap.integer(IBig::from_le_bytes(&part.to_signed_bytes_le())));
    vm.heap.ratio(top, bottom)
}

fn call(vm: &mut Vm, name: &str, operands: &[&BigRational]) -> Value {
    let operands: Vec<_> = operands.iter().map(|operand| to_value(vm, operand)).collect();
    let function = vm.heap.system_symbol(name);
    vm.call(function, &operands).unwrap()
}

/// Compares with `eql`, so a result must also be in lowest terms and of the smallest type.
fn assert_gives(vm: &mut Vm, name: &str, operands: &[&BigRational], expected: BigRational) {
    let result = call(vm, name, operands);
    assert_eq!(prin1(vm, result).unwrap(), expected.to_string(), "{name} of {operands:?}");
    let expected = to_value(vm, &expected);
    assert!(vm.heap.eql(result, expected), "{name} of {operands:?}");
}

/// The expected texts are what CLISP 2.49 prints.
#[test]
fn the_clisp_dialect_keeps_exact_results_exact() {
    let vm = &mut standard_vm(Settings { dialect: Some(Dialect::Clisp), ..Settings::default() });
    for (forms, expected) in [
        ("(sqrt 9) (sqrt 1/4) (sqrt -4) (sqrt 2) (sqrt 9.0)", "(3 1/2 #C(0 2) 1.4142135 3.0)"),
        ("(* 0 1.5) (* 1.5 0) (/ 0 1.5) (* 0.0 2) (imagpart 1.5)", "(0 0 0 0.0 0)"),
        ("(expt 8 2/3) (expt 27 -1/3) (expt 2.0 0) (expt 4 0.5)", "(4 1/3 1 2.0)"),
        ("(log 1000 10) (log 2 4) (log 1/8 2) (log 1) (log 8.0 2)", "(3 1/2 -3 0 3.0)"),
        ("(exp 0) (sin 0) (cos 0) (acos 1) (atan 0 1) (abs #c(3 4))", "(1 0 1 0 0 5)"),
        ("(format nil \"~5D|~5F\" 1.5 nil)", "(\"  1.5|  NIL\")"),
    ] {
        let text = vm.heap.new_string(&format!("(list {forms})"));
        let function = vm.heap.system_symbol("READ-FROM-STRING");
        let form = vm.call(function, &[text]).unwrap();
        let results = vm.eval(form).unwrap();
        assert_eq!(prin1(vm, results).unwrap(), expected);
    }
}

proptest! {
    #![proptest_config(seeded::config())]

    #[test]
    fn rational_arithmetic_is_exact(a in rationals(), b in rationals()) {
        let vm = &mut standard_vm(Settings::default());
        assert_gives(vm, "+", &[&a, &b], &a + &b);
        assert_gives(vm, "-", &[&a, &b], &a - &b);
        assert_gives(vm, "*", &[&a, &b], &a * &b);
        assert_eq!(call(vm, "<", &[&a, &b]).is_true(), a < b);
        if !b.is_zero() {
            let quotient = &a / &b;
            assert_gives(vm, "FLOOR", &[&a, &b], quotient.floor());
            assert_gives(vm, "CEILING", &[&a, &b], quotient.ceil());
            assert_gives(vm, "MOD", &[&a, &b], &a - quotient.floor() * &b);
            assert_gives(vm, "REM", &[&a, &b], &a - quotient.trunc() * &b);
            assert_gives(vm, "/", &[&a, &b], quotient);
            assert_gives(vm, "/", &[&b], b.recip());
        }
    }

    #[test]
    fn functions_of_integers_are_exact(a in integers(), b in integers(), common in integers()) {
        let vm = &mut standard_vm(Settings::default());
        let (m, n) = (a * &common, b * common);
        let (a, b) = (&m.clone().into(), &n.clone().into());
        assert_gives(vm, "GCD", &[a, b], m.gcd(&n).into());
        assert_gives(vm, "LOGAND", &[a, b], (&m & &n).into());
        assert_gives(vm, "LOGIOR", &[a, b], (&m | &n).into());
        assert_gives(vm, "LOGXOR", &[a, b], (&m ^ &n).into());
        assert_gives(vm, "ISQRT", &[&a.abs()], m.abs().sqrt().into());
        assert_gives(vm, "ASH", &[a, &BigInt::from(-130).into()], (m >> 130_u8).into());
    }

    #[test]
    fn a_rational_becomes_the_nearest_double(a in rationals(), scale in -1100..600_i32) {
        let vm = &mut standard_vm(Settings::default());
        let a = a * BigRational::from_integer(2.into()).pow(scale);
        let value = to_value(vm, &a);
        let nearest = Real::of(&vm.heap, value).unwrap().to_float(Precision::Double);
        assert_eq!(Some(nearest), a.to_f64());
    }

    #[test]
    fn a_ratio_near_a_tie_becomes_the_nearest_single(x in 1e-30..1e30_f32, side in -1..2_i32) {
        let vm = &mut standard_vm(Settings::default());
        let exact = |x: f32| BigRational::from_float(x).unwrap();
        let tie = (exact(x) + exact(x.next_up())) / BigInt::from(2);
        let ratio = tie + BigRational::new(side.into(), BigInt::from(3) << 200);
        let goes_up = side.is_positive() || side == 0 && x.to_bits().is_odd();
        let nearest = if goes_up { x.next_up() } else { x };
        assert_eq!(call(vm, "FLOAT", &[&ratio]).as_single(), Some(nearest));
    }

    #[test]
    fn a_rationalized_float_converts_back(x in prop::num::f32::NORMAL | prop::num::f32::SUBNORMAL) {
        let vm = &mut standard_vm(Settings::default());
        let function = vm.heap.system_symbol("RATIONALIZE");
        let rational = vm.call(function, &[x.into()]).unwrap();
        let function = vm.heap.system_symbol("FLOAT");
        assert_eq!(vm.call(function, &[rational]).unwrap().as_single(), Some(x));
    }
}
