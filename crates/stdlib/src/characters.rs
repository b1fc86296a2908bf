//! The characters chapter.

use std::cmp::Ordering;

use runtime::builtins;
use runtime::syntax::{character_name, named_character};
use runtime::value::{Error, NIL, Result, Value, downcase, sole_character, upcase};
use runtime::vm::Vm;

const CODE_LIMIT: usize = char::MAX as usize + 1;

pub(super) fn install(vm: &mut Vm) {
    vm.define_builtins(BUILTINS);
    vm.define_constant("char-code-limit", CODE_LIMIT.into());
}

pub fn is_alphanumeric(c: char) -> bool {
    c.is_alphabetic() || c.is_ascii_digit()
}

pub(crate) fn is_graphic(c: char) -> bool {
    !c.is_control()
}

/// A radix argument, which defaults to ten.
pub(crate) fn expect_radix(radix: Option<Value>) -> Result<u32> {
    let Some(radix) = radix else { return Ok(10) };
    match radix.as_fixnum() {
        Some(n @ 2..=36) => Ok(n as u32),
        _ => Err(Error::wrong_type(radix, "(integer 2 36)")),
    }
}

/// Whether a comparison tells upper case from lower.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Case {
    Exact,
    Ignored,
}

impl Case {
    /// What a character is compared by.
    #[inline(always)]
    pub fn key(self, c: char) -> char {
        match self {
            Case::Exact => c,
            Case::Ignored => downcase(c),
        }
    }

    #[inline(always)]
    fn is_chain(self, first: Value, rest: &[Value], holds: fn(Ordering) -> bool) -> Result {
        let (mut previous, mut all_hold) = (self.key(first.expect_char()?), true);
        for next in rest {
            let next = self.key(next.expect_char()?);
            all_hold &= holds(previous.cmp(&next));
            previous = next;
        }
        Ok(all_hold.into())
    }

    fn all_differ(self, first: Value, rest: &[Value]) -> Result {
        if let [_] = rest {
            return self.is_chain(first, rest, Ordering::is_ne);
        }
        let keys = rest.iter().chain([&first]).map(|c| Ok(self.key(c.expect_char()?)));
        let mut keys = keys.collect::<Result<Vec<_>>>()?;
        keys.sort_unstable();
        Ok(keys.is_sorted_by(|a, b| a < b).into())
    }
}

fn test(character: Value, predicate: impl Fn(char) -> bool) -> Result {
    Ok(predicate(character.expect_char()?).into())
}

fn code(character: Value) -> Result {
    Ok((character.expect_char()? as usize).into())
}

builtins! {
    /// Whether the characters are all the same.
    "char=" (character &rest more) |_| { Case::Exact.is_chain(character, more, Ordering::is_eq) }

    /// Whether no two of the characters are the same.
    "char/=" (character &rest more) |_| { Case::Exact.all_differ(character, more) }

    /// Whether each character comes before the next.
    "char<" (character &rest more) |_| { Case::Exact.is_chain(character, more, Ordering::is_lt) }

    /// Whether each character comes after the next.
    "char>" (character &rest more) |_| { Case::Exact.is_chain(character, more, Ordering::is_gt) }

    /// Whether no character comes after the next.
    "char<=" (character &rest more) |_| { Case::Exact.is_chain(character, more, Ordering::is_le) }

    /// Whether no character comes before the next.
    "char>=" (character &rest more) |_| { Case::Exact.is_chain(character, more, Ordering::is_ge) }

    /// Like CHAR=, but ignores case.
    "char-equal" (character &rest more) |_| {
        Case::Ignored.is_chain(character, more, Ordering::is_eq)
    }

    /// Like CHAR/=, but ignores case.
    "char-not-equal" (character &rest more) |_| { Case::Ignored.all_differ(character, more) }

    /// Like CHAR<, but ignores case.
    "char-lessp" (character &rest more) |_| {
        Case::Ignored.is_chain(character, more, Ordering::is_lt)
    }

    /// Like CHAR>, but ignores case.
    "char-greaterp" (character &rest more) |_| {
        Case::Ignored.is_chain(character, more, Ordering::is_gt)
    }

    /// Like CHAR<=, but ignores case.
    "char-not-greaterp" (character &rest more) |_| {
        Case::Ignored.is_chain(character, more, Ordering::is_le)
    }

    /// Like CHAR>=, but ignores case.
    "char-not-lessp" (character &rest more) |_| {
        Case::Ignored.is_chain(character, more, Ordering::is_ge)
    }

    /// Whether OBJECT is a character.
    "characterp" (object) |_| { Ok(object.is_char().into()) }

    /// The character that DESIGNATOR stands for: itself, or the one in a string or symbol's name.
    "character" (designator) |heap| {
        let character =
            heap.designated_text(designator).ok().and_then(|text| sole_character(text.chars()));
        character.map(Value::from).ok_or_else(|| {
            Error::wrong_type(designator, "(or character (string 1))")
                .saying("~S does not stand for exactly one character.", &[designator])
        })
    }

    /// Whether CHARACTER is a letter.
    "alpha-char-p" (character) |_| { test(character, char::is_alphabetic) }

    /// Whether CHARACTER is a letter or a digit.
    "alphanumericp" (character) |_| { test(character, is_alphanumeric) }

    /// Whether CHARACTER prints as a glyph or is the space.
    "graphic-char-p" (character) |_| { test(character, is_graphic) }

    /// Whether CHARACTER is the newline or one of the 95 printing characters of ASCII.
    "standard-char-p" (character) |_| { test(character, |c| matches!(c, ' '..='~' | '\n')) }

    /// Whether CHARACTER is an upper-case letter.
    "upper-case-p" (character) |_| { test(character, |c| downcase(c) != c) }

    /// Whether CHARACTER is a lower-case letter.
    "lower-case-p" (character) |_| { test(character, |c| upcase(c) != c) }

    /// Whether CHARACTER is a letter that has a partner in the other case.
    "both-case-p" (character) |_| { test(character, |c| upcase(c) != downcase(c)) }

    /// CHARACTER in upper case.
    "char-upcase" (character) |_| { Ok(upcase(character.expect_char()?).into()) }

    /// CHARACTER in lower case.
    "char-downcase" (character) |_| { Ok(downcase(character.expect_char()?).into()) }

    /// The value of CHARACTER as a digit in RADIX, or NIL if it is not one.
    "digit-char-p" (character &optional radix) |_| {
        let weight = character.expect_char()?.to_digit(expect_radix(radix)?);
        Ok(weight.map(|weight| weight as usize).into())
    }

    /// The digit whose value is WEIGHT in RADIX, or NIL if there is none.
    "digit-char" (weight &optional radix) |heap| {
        let radix = expect_radix(radix)?;
        let weight = super::numbers::expect_natural(heap, weight)?;
        let digit = u32::try_from(weight).ok().and_then(|n| char::from_digit(n, radix));
        Ok(digit.map(upcase).into())
    }

    /// The Unicode code point of CHARACTER.
    "char-code" (character) |_| { code(character) }

    /// The same as CHAR-CODE.
    "char-int" (character) |_| { code(character) }

    /// The character with the Unicode code point CODE; NIL for a surrogate.
    "code-char" (code) |_| {
        match code.as_index() {
            Some(code @ 0..CODE_LIMIT) => Ok(char::from_u32(code as u32).into()),
            _ => Err(Error::wrong_type(code, format!("(mod {CODE_LIMIT})"))),
        }
    }

    /// The name of CHARACTER, such as "Space", or NIL if it has none.
    "char-name" (character) |heap| {
        Ok(character_name(character.expect_char()?).map_or(NIL, |name| heap.new_string(&name)))
    }

    /// The character called NAME in any case, or NIL.
    "name-char" (name) |heap| { Ok(named_character(&heap.designated_text(name)?).into()) }
}
