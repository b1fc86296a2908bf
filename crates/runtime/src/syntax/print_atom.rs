//! The printed forms of symbols, numbers, characters and the objects that cannot be read back.

use std::fmt::LowerExp;

use dashu_int::IBig;

use super::number::{Numeral, doubles_are_default};
use super::print_style::{LetterCase, Style};
use super::{Case, Readtable, Syntax, character_name};
use crate::value::{Equality, Heap, Object, Package, Value, Visibility, downcase, sym, upcase};

pub(super) fn symbol(out: &mut String, heap: &Heap, style: &Style, symbol: Value) {
    let (name, home) = (heap.name(symbol), heap.symbol(symbol).package);
    let is_in = |package| heap.find_symbol(package, name).filter(|&(found, _)| found == symbol);
    if !style.escape {
    } else if home == Package::KEYWORD {
        out.push(':');
    } else if is_in(heap.current_package()).is_some() && home.is_package() {
    } else if let Some(prefix) = home.non_nil().and_then(|home| heap.package(home).names.first()) {
        let mut local = heap.package(heap.current_package()).local_nicknames.iter();
        symbol_name(out, heap, style, local.find(|it| it.1 == home).map_or(prefix, |it| &it.0));
        out.push_str(if let Some((_, Visibility::External)) = is_in(home) { ":" } else { "::" });
    } else if style.gensym {
        out.push_str("#:");
    }
    symbol_name(out, heap, style, name);
}

fn symbol_name(out: &mut String, heap: &Heap, style: &Style, name: &str) {
    // What is printed readably must be read back by the standard readtable.
    let table = Readtable::current(heap).filter(|_| !style.readably);
    let read_case = table.map_or(Case::Upcase, |table| table.case);
    if style.escape && needs_bars(name, read_case, style.base) {
        return delimited(out, '|', name.chars());
    }
    let is_mixed =
        || name.chars().any(|c| c != upcase(c)) && name.chars().any(|c| c != downcase(c));
    match (read_case, style.case) {
        (Case::Upcase, LetterCase::Upper) | (Case::Preserve, _) => out.push_str(name),
        (Case::Invert, _) if is_mixed() => out.push_str(name),
        (Case::Invert, _) => {
            out.extend(name.chars().map(|c| if c == upcase(c) { downcase(c) } else { upcase(c) }));
        }
        (_, case) => {
            let mut starts_word = true;
            for letter in name.chars() {
                let as_read =
                    if read_case == Case::Upcase { upcase(letter) } else { downcase(letter) };
                out.push(match case {
                    _ if letter != as_read => letter,
                    LetterCase::Upper => upcase(letter),
                    LetterCase::Capitalized if starts_word => upcase(letter),
                    _ => downcase(letter),
                });
                starts_word = !letter.is_alphanumeric();
            }
        }
    }
}

fn needs_bars(name: &str, read_case: Case, base: u32) -> bool {
    let is_altered = |letter: char| match read_case {
        Case::Upcase => letter != upcase(letter),
        Case::Downcase => letter != downcase(letter),
        _ => false,
    };
    let is_plain = |c| matches!(c, '#') || (c != ':' && Syntax::standard(c) == Syntax::Constituent);
    name.bytes().all(|byte| byte == b'.')
        || name.starts_with('#')
        || name.chars().any(|letter| is_altered(letter) || !is_plain(letter) || letter.is_control())
        || Numeral::parse(name, base).is_some()
}

pub(super) fn delimited(out: &mut String, delimiter: char, text: impl Iterator<Item = char>) {
    out.push(delimiter);
    for character in text {
        if character == delimiter || character == '\\' {
            out.push('\\');
        }
        out.push(character);
    }
    out.push(delimiter);
}

pub(super) fn character(out: &mut String, style: &Style, character: char) {
    if style.escape {
        out.push_str("#\\");
    }
    // SBCL writes a space as itself, except where it must be read back.
    let is_named = style.escape && (character != ' ' || style.readably);
    match character_name(character).filter(|_| is_named) {
        Some(name) => out.push_str(&name),
        None => out.push(character),
    }
}

pub(super) fn rational(out: &mut String, style: &Style, top: &IBig, bottom: Option<&IBig>) {
    let is_decimal_integer = style.base == 10 && bottom.is_none();
    match style.base {
        _ if !style.radix || is_decimal_integer => {}
        2 => out.push_str("#b"),
        8 => out.push_str("#o"),
        16 => out.push_str("#x"),
        base => out.push_str(&format!("#{base}r")),
    }
    let digits = |n: &IBig| n.in_radix(style.base as u8).to_string().to_ascii_uppercase();
    out.push_str(&digits(top));
    if let Some(bottom) = bottom {
        out.push('/');
        out.push_str(&digits(bottom));
    }
    if style.radix && is_decimal_integer {
        out.push('.');
    }
}

/// Writes the fewest digits that read back as `float`.
pub(super) fn float<F: LowerExp + Into<f64> + Copy>(out: &mut String, heap: &Heap, float: F) {
    let is_double = size_of::<F>() == size_of::<f64>();
    let marker =
        (is_double != doubles_are_default(heap)).then_some(if is_double { 'd' } else { 'f' });
    let scientific = format!("{float:e}");
    let Some((mantissa, exponent)) = scientific.split_once('e') else {
        let kind = if is_double { "DOUBLE" } else { "SINGLE" };
        return out.push_str(&format!("#<{kind}-FLOAT {scientific}>"));
    };
    let digits: String = mantissa.chars().filter(char::is_ascii_digit).collect();
    let exponent: i32 = exponent.parse().unwrap_or_default();
    let is_fixed = (-3..7).contains(&exponent);
    let point = if is_fixed { exponent + 1 } else { 1 };
    let padded = match usize::try_from(point) {
        Ok(point @ 1..) => format!("{digits:0<width$}", width = point + 1),
        _ => "0".repeat(point.unsigned_abs() as usize + 1) + &digits,
    };
    let (whole, fraction) = padded.split_at(point.max(1) as usize);
    let sign = if float.into().is_sign_negative() { "-" } else { "" };
    out.push_str(&format!("{sign}{whole}.{fraction}"));
    if marker.is_some() || !is_fixed {
        out.push_str(&format!("{}{}", marker.unwrap_or('e'), if is_fixed { 0 } else { exponent }));
    }
}

/// What stands between `#<` and `>`.
pub(super) fn unreadable(heap: &Heap, value: Value, nested: impl Fn(Value) -> String) -> String {
    let id = format!("{{{:X}}}", value.payload());
    if let Some(closure) = heap.closure(value) {
        return match closure.code.name {
            sym::LAMBDA => format!("FUNCTION (LAMBDA {}) {id}", nested(closure.code.lambda_list))
                .replace("(LAMBDA NIL)", "(LAMBDA ())"),
            name => format!("FUNCTION {}", nested(name)),
        };
    }
    if let Some(table) = heap.as_table(value) {
        let test = match (heap.uncons(table.own_test), table.test) {
            (Some((name, _)), _) => nested(name),
            (_, Equality::Content) => "BY-CONTENT".into(),
            (_, test) => format!("{test:?}").to_uppercase(),
        };
        return format!("HASH-TABLE :TEST {test} :COUNT {} {id}", table.count());
    }
    match heap.object(value) {
        Some(Object::Instance { class, .. }) => {
            format!("{} {id}", nested(heap.class(class).map(|class| class.name).into()))
        }
        Some(Object::Class(class)) => format!("{} {}", class.kind.name(), nested(class.name)),
        Some(Object::Native(native)) => {
            format!("{}{} {id}", native.type_name(), native.details(heap))
        }
        Some(Object::Vector(..) | Object::Array(_)) => {
            let sizes = heap.dimensions(value).unwrap_or_default();
            let sizes: Vec<_> = sizes.iter().map(usize::to_string).collect();
            format!("ARRAY ({}) {id}", sizes.join(" "))
        }
        _ if value.is_package() => match heap.package(value).names.first() {
            Some(name) => format!("PACKAGE \"{name}\""),
            None => "DELETED PACKAGE".into(),
        },
        _ if value.is_function() => format!("FUNCTION {}", nested(heap.builtin_name(value))),
        _ => "UNBOUND".into(),
    }
}
