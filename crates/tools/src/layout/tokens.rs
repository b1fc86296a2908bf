//! A text as a flat row of tokens, comments included. Only white space lies between them.

use std::ops::Range;

use super::{BLANKS, LINE_ENDS};
use crate::outline::{comment_length, end_of_quoted, end_of_token, skip_prefix};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum TokenKind {
    Open,
    Close,
    Atom,
    String,
    LineComment,
    BlockComment,
}

#[derive(Clone, Copy)]
pub(super) struct Token<'a> {
    pub kind: TokenKind,
    pub start: usize,
    pub text: &'a str,
    /// Such as `'`, `#'` or `#+`.
    pub prefix: &'a str,
    /// False if the text ends inside it.
    pub is_finished: bool,
}

impl<'a> Token<'a> {
    pub fn range(&self) -> Range<usize> {
        self.start..self.start + self.text.len()
    }

    pub fn is_comment(&self) -> bool {
        matches!(self.kind, TokenKind::LineComment | TokenKind::BlockComment)
    }

    /// Whether it only qualifies what follows, as `#+sbcl` and a lone `'` do.
    pub fn is_qualifier(&self) -> bool {
        self.prefix.contains(['+', '-']) || self.prefix == self.text
    }

    /// An atom with no prefix, as it is spelled.
    pub fn word(&self) -> Option<&'a str> {
        (self.kind == TokenKind::Atom && self.prefix.is_empty()).then_some(self.text)
    }

    pub fn begins_with(&self, mark: char) -> bool {
        self.word().is_some_and(|word| word.starts_with(mark))
    }

    /// A word in lower case, with no package. A keyword keeps its colon.
    pub fn name(&self) -> Option<String> {
        let word = self.word()?;
        let name = if word.starts_with(':') { word } else { word.rsplit(':').next()? };
        Some(name.to_ascii_lowercase())
    }
}

pub(super) fn tokens(text: &str) -> Vec<Token<'_>> {
    let (mut tokens, mut rest) = (Vec::new(), text);
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if rest.is_empty() {
            return tokens;
        }
        let token = first_token(rest, text.len() - rest.len());
        rest = &rest[token.text.len()..];
        tokens.push(token);
    }
}

fn first_token(rest: &str, start: usize) -> Token<'_> {
    let body = skip_prefix(rest, 0);
    let (kind, end) = match rest.as_bytes()[body..] {
        [b';', ..] | [b'#', b'!', ..] if body == 0 => {
            let line = rest.split(LINE_ENDS).next();
            (TokenKind::LineComment, line.map(|line| line.trim_end_matches(BLANKS).len()))
        }
        [b'#', b'|', ..] if body == 0 => (TokenKind::BlockComment, end_of_block_comment(rest)),
        [b'#', b'|', ..] => (TokenKind::Atom, Some(body)),
        [b')', ..] if body == 0 => (TokenKind::Close, Some(1)),
        [b'(', ..] => (TokenKind::Open, Some(body + 1)),
        [b'"', ..] => (TokenKind::String, end_of_quoted(rest, body)),
        _ => (TokenKind::Atom, end_of_atom(rest, body)),
    };
    let text = &rest[..end.unwrap_or(rest.len())];
    Token { kind, start, text, prefix: &rest[..body], is_finished: end.is_some() }
}

/// What is finished does not take in a space that is put after it.
fn unless_unfinished(rest: &str, end_in: impl Fn(&str) -> usize) -> Option<usize> {
    let end = end_in(rest);
    (end < rest.len() || end_in(&format!("{rest} ")) == end).then_some(end)
}

fn end_of_block_comment(rest: &str) -> Option<usize> {
    unless_unfinished(rest, |text| comment_length(text).unwrap_or(text.len()))
}

fn end_of_atom(rest: &str, body: usize) -> Option<usize> {
    unless_unfinished(rest, |text| {
        let mut end = end_of_token(text, body);
        // A backslash escapes the whole of a CRLF.
        while text[..end].ends_with('\r') && text[end..].starts_with('\n') {
            end = end_of_token(text, end + 1);
        }
        end
    })
}
