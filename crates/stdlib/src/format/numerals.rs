//! Integers in English words and in Roman numerals.

use dashu_int::IBig;
use dashu_int::ops::BitTest;
use num_traits::{Signed, ToPrimitive};

const SMALL: &str = "zero one two three four five six seven eight nine ten eleven twelve thirteen \
    fourteen fifteen sixteen seventeen eighteen nineteen";
const TENS: &str = "twenty thirty forty fifty sixty seventy eighty ninety";
const PERIODS: &str = "thousand million billion trillion quadrillion quintillion sextillion \
    septillion octillion nonillion decillion undecillion duodecillion tredecillion \
    quattuordecillion quindecillion sexdecillion septendecillion octodecillion novemdecillion \
    vigintillion";
/// No number that has a name is longer than this.
const NAMED_BITS: usize = 256;

fn word(words: &str, index: usize) -> Option<&str> {
    words.split(' ').nth(index)
}

fn below_thousand(n: usize) -> Option<String> {
    let (head, joint, rest) = match n {
        0..20 => return word(SMALL, n).map(String::from),
        20..100 => (word(TENS, n / 10 - 2)?.to_string(), '-', n % 10),
        _ => (format!("{} hundred", word(SMALL, n / 100)?), ' ', n % 100),
    };
    Some(if rest == 0 { head } else { format!("{head}{joint}{}", below_thousand(rest)?) })
}

pub(super) fn cardinal(n: &IBig) -> Option<String> {
    let digits = (n.bit_len() <= NAMED_BITS).then(|| n.abs().to_string().into_bytes())?;
    let mut words = Vec::from_iter(n.is_negative().then(|| "negative".to_string()));
    for (period, group) in digits.rchunks(3).enumerate().rev() {
        let count = group.iter().fold(0, |sum, &digit| sum * 10 + usize::from(digit - b'0'));
        if count > 0 || digits.len() == 1 {
            words.push(below_thousand(count)?);
            if period > 0 {
                words.push(word(PERIODS, period - 1)?.to_string());
            }
        }
    }
    Some(words.join(" "))
}

pub(super) fn ordinal(n: &IBig) -> Option<String> {
    const ENDINGS: [(&str, &str); 9] = [
        ("one", "first"),
        ("two", "second"),
        ("three", "third"),
        ("five", "fifth"),
        ("eight", "eighth"),
        ("nine", "ninth"),
        ("twelve", "twelfth"),
        ("ty", "tieth"),
        ("", "th"),
    ];
    let name = cardinal(n)?;
    ENDINGS.iter().find_map(|(old, new)| Some([name.strip_suffix(old)?, new].concat()))
}

/// Roman numerals without subtraction: 4 is IIII.
pub(super) fn old_roman(n: &IBig) -> Option<String> {
    let mut rest = n.to_usize().filter(|n| (1..5000).contains(n))?;
    let mut numeral = String::new();
    for (letter, worth) in "MDCLXVI".chars().zip([1000, 500, 100, 50, 10, 5, 1]) {
        numeral.extend(std::iter::repeat_n(letter, rest / worth));
        rest %= worth;
    }
    Some(numeral)
}

pub(super) fn roman(n: &IBig) -> Option<String> {
    const SHORTER: [(&str, &str); 6] = [
        ("DCCCC", "CM"),
        ("CCCC", "CD"),
        ("LXXXX", "XC"),
        ("XXXX", "XL"),
        ("VIIII", "IX"),
        ("IIII", "IV"),
    ];
    let old = old_roman(n).filter(|old| !old.starts_with("MMMM"))?;
    Some(SHORTER.iter().fold(old, |numeral, (long, short)| numeral.replace(long, short)))
}
