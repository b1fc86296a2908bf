//! The printer variables.

use super::number::radix_in;
use crate::value::{Heap, sym};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum LetterCase {
    Upper,
    Lower,
    Capitalized,
}

pub(super) struct Style {
    pub escape: bool,
    pub readably: bool,
    pub gensym: bool,
    pub radix: bool,
    pub base: u32,
    pub case: LetterCase,
    pub array: bool,
    pub circle: bool,
    pub pretty: bool,
    pub length: usize,
    pub level: usize,
}

impl Style {
    pub const STANDARD: Style = Style {
        escape: true,
        readably: false,
        gensym: true,
        radix: false,
        base: 10,
        case: LetterCase::Upper,
        array: true,
        circle: false,
        pretty: true,
        length: usize::MAX,
        level: usize::MAX,
    };

    pub fn current(heap: &Heap) -> Style {
        let is_on = |variable| heap.special(variable).is_true();
        Style::with_escapes(heap, is_on(sym::PRINT_ESCAPE), is_on(sym::PRINT_READABLY))
    }

    /// The current style, with these values for `*print-escape*` and `*print-readably*`.
    #[inline]
    pub fn with_escapes(heap: &Heap, escape: bool, readably: bool) -> Style {
        let is_on = |variable| heap.special(variable).is_true();
        let limit = |variable| heap.special(variable).as_index().filter(|_| !readably);
        Style {
            escape: readably || escape,
            readably,
            gensym: readably || is_on(sym::PRINT_GENSYM),
            radix: is_on(sym::PRINT_RADIX),
            base: radix_in(heap, sym::PRINT_BASE),
            case: match heap.keyword_name(heap.special(sym::PRINT_CASE)) {
                Some("DOWNCASE") => LetterCase::Lower,
                Some("CAPITALIZE") => LetterCase::Capitalized,
                _ => LetterCase::Upper,
            },
            array: readably || is_on(sym::PRINT_ARRAY),
            circle: is_on(sym::PRINT_CIRCLE),
            pretty: is_on(sym::PRINT_PRETTY),
            length: limit(sym::PRINT_LENGTH).unwrap_or(usize::MAX),
            level: limit(sym::PRINT_LEVEL).unwrap_or(usize::MAX),
        }
    }
}
