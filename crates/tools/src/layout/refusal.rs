//! Why a text is left as it is, such as lists, strings or comments that do not end.

use std::ops::Range;

use super::LINE_ENDS;
use crate::tokens::{Token, TokenKind};
use crate::{Outline, missing_closer};

/// Why a text cannot be laid out, and where.
#[derive(Debug, thiserror::Error, PartialEq, Eq)]
#[error("line {line}, column {column}: {cause}")]
pub struct Refusal {
    /// The bytes of the character at fault.
    pub range: Range<usize>,
    /// From 1.
    pub line: usize,
    /// From 1, in characters.
    pub column: usize,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum Cause {
    #[error("this ( is never closed")]
    OpenList,
    #[error("this ) closes nothing")]
    StrayCloser,
    #[error("this string is never closed")]
    OpenString,
    #[error("this #| comment is never closed")]
    OpenComment,
    #[error("the text ends inside this name, after a | or a \\")]
    OpenName,
    #[error("a reader macro may take the text from here on as it stands, blanks included")]
    ReaderMacro,
}

impl Refusal {
    pub(super) fn at(text: &str, start: usize, cause: Cause) -> Refusal {
        let before = text[..start].trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let line = before.matches(LINE_ENDS).count() + 1;
        let column = before.chars().rev().take_while(|c| !LINE_ENDS.contains(c)).count() + 1;
        Refusal { range: start..text.ceil_char_boundary(start + 1), line, column, cause }
    }
}

pub(super) fn check_balance(text: &str, tokens: &[Token]) -> Result<(), Refusal> {
    let refuse = |start, cause| Err(Refusal::at(text, start, cause));
    let mut open = Vec::new();
    for token in tokens {
        let body = token.start + token.prefix.len();
        match token.kind {
            TokenKind::Open => open.push(body),
            TokenKind::Close if open.pop().is_none() => return refuse(body, Cause::StrayCloser),
            _ if token.is_finished => {}
            TokenKind::String => return refuse(body, Cause::OpenString),
            TokenKind::BlockComment => return refuse(body, Cause::OpenComment),
            _ => return refuse(body, Cause::OpenName),
        }
    }
    let Some(&outermost) = open.first() else { return Ok(()) };
    // The indentation often tells which list was meant to end.
    let outline = Outline::new(text);
    let culprit = outline.part_at(outermost).and_then(missing_closer);
    refuse(culprit.map_or(outermost, |(list, _)| list.body()), Cause::OpenList)
}
