//! The tools' one scanner of Lisp text. It gives a flat row of tokens, comments included, with only
//! white space between them. The outline nests them, and the formatter lays them out.
//!
//! Unlike the reader it accepts any text and makes no Lisp object. It knows the standard syntax only.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Open,
    Close,
    Atom,
    String,
    LineComment,
    BlockComment,
}

#[derive(Clone, Copy)]
pub(crate) struct Token<'a> {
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

pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    // As for `load`, a lone CR ends a comment only in a file whose first line ends so.
    let first_line = text.lines().next().unwrap_or_default();
    let line_ends: &[char] = if first_line.contains('\r') { &['\r', '\n'] } else { &['\n'] };
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
        if rest.is_empty() {
            return None;
        }
        let token = first_token(rest, text.len() - rest.len(), line_ends);
        rest = &rest[token.text.len()..];
        Some(token)
    })
}

/// The lines of comment above the first `defun` of `text`, trimmed, and without the blank ones.
pub fn top_comments(text: &str) -> Vec<&str> {
    let mut lines = Vec::new();
    let mut follows_opener = false;
    for token in tokens(text) {
        if token.is_comment() {
            lines.extend(token.text.split(['\r', '\n']).map(str::trim));
        } else if follows_opener && token.name().as_deref() == Some("defun") {
            break;
        } else {
            follows_opener = token.kind == TokenKind::Open;
        }
    }
    lines.retain(|line| !line.is_empty());
    lines
}

fn first_token<'a>(rest: &'a str, start: usize, line_ends: &[char]) -> Token<'a> {
    let body = skip_prefix(rest, 0);
    let (kind, end) = match rest.as_bytes()[body..] {
        [b';', ..] | [b'#', b'!', ..] if body == 0 => {
            let line = rest.split(line_ends).next();
            (
                TokenKind::LineComment,
                line.map(|line| line.trim_end_matches([' ', '\t', '\r']).len()),
            )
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

/// `text` begins with `#|`. Such comments nest.
fn end_of_block_comment(text: &str) -> Option<usize> {
    let (mut rest, mut depth) = (&text.as_bytes()[2..], 1);
    while depth > 0 {
        (depth, rest) = match rest {
            [b'#', b'|', rest @ ..] => (depth + 1, rest),
            [b'|', b'#', rest @ ..] => (depth - 1, rest),
            [_, rest @ ..] => (depth, rest),
            [] => return None,
        };
    }
    Some(text.len() - rest.len())
}

/// The end of the atom that goes on at `at`, unless the text ends inside one of its escapes.
fn end_of_atom(text: &str, mut at: usize) -> Option<usize> {
    while let Some(character) = text[at..].chars().next() {
        at = match character {
            '\\' if text[at..].starts_with("\\\r\n") => at + 3,
            '\\' => at + 1 + text[at + 1..].chars().next()?.len_utf8(),
            '|' => end_of_quoted(text, at)?,
            _ if character.is_whitespace() || "()\"';`,".contains(character) => break,
            _ => at + character.len_utf8(),
        };
    }
    Some(at)
}

fn skip_prefix(text: &str, mut at: usize) -> usize {
    const PREFIXES: [&str; 8] = ["'", "`", ",@", ",", "#'", "#.", "#+", "#-"];
    while let Some(prefix) = PREFIXES.iter().find(|&prefix| text[at..].starts_with(prefix)) {
        at += prefix.len();
    }
    // As in #(, #2A(, #1=( and #P".
    let is_mark = |c: char| c.is_ascii_alphanumeric() || c == '=';
    match text[at..].strip_prefix('#').map(|rest| rest.trim_start_matches(is_mark)) {
        Some(rest) if rest.starts_with(['(', '"']) => text.len() - rest.len(),
        _ => at,
    }
}

/// The end of the string, or the name between bars, that begins at `start`.
fn end_of_quoted(text: &str, start: usize) -> Option<usize> {
    let mut bytes = text.bytes().enumerate().skip(start + 1);
    loop {
        match bytes.next()? {
            (_, b'\\') => _ = bytes.next(),
            (at, byte) if byte == text.as_bytes()[start] => return Some(at + 1),
            _ => {}
        }
    }
}
