//! Indenting Lisp in the usual style, for the REPL, `rlisp fmt` and editors.
//!
//! One pass over the tokens keeps a stack of the open lists, and the innermost gives each line its
//! column. It knows the standard syntax only, and keeps away from what a reader macro may read.

mod lists;
mod loops;
mod reader_macros;
mod refusal;
mod styles;
#[cfg(test)]
mod tests;

use crate::tokens::{Token, TokenKind, tokens};
use lists::OpenLists;
pub use reader_macros::ReaderMacros;
pub use refusal::Refusal;
use refusal::{Cause, check_balance};

const TAB_WIDTH: usize = 8;
const BLANKS: [char; 2] = [' ', '\t'];
const LINE_ENDS: [char; 2] = ['\n', '\r'];

/// The column for a new line after `text_before`: 0 at top level, and `None` inside a string, a
/// block comment, a name between bars, or a form in which a reader macro may be reading text.
pub fn indentation(text_before: &str) -> Option<usize> {
    let tokens: Vec<_> = tokens(text_before).collect();
    if ReaderMacros::of(text_before).first_use(text_before, open_form(&tokens)).is_some() {
        return None;
    }
    let (mut lists, mut column, mut end) = (OpenLists::new(&tokens), 0, 0);
    for token in &tokens {
        let gap = &text_before[end..token.start];
        column = column_after(column, gap);
        lists.pass(token, column, gap.contains(LINE_ENDS));
        (column, end) = (column_after(column, token.text), token.range().end);
    }
    tokens.last().is_none_or(|last| last.is_finished).then(|| lists.column_for(None))
}

/// The tokens of the top-level form that is still open after them.
fn open_form<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let (mut start, mut depth) = (0, 0_usize);
    for (at, token) in tokens.iter().enumerate() {
        match token.kind {
            TokenKind::Open => depth += 1,
            TokenKind::Close => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth == 0 {
            start = at + 1;
        }
    }
    &tokens[start..]
}

/// The offset in `text` from which a reader macro may be reading text. `others` are those that the
/// rest of the program defines.
pub(crate) fn first_reader_macro(text: &str, others: &ReaderMacros) -> Option<usize> {
    let mut macros = ReaderMacros::of(text);
    macros.add_all(others);
    macros.first_use(text, &Vec::from_iter(tokens(text)))
}

/// `text` with each line indented, and no blanks at the ends of lines. Nothing else changes, and
/// nothing inside a string or a block comment. It is refused if anything would change that a reader
/// macro may read.
pub fn format(text: &str, others: &ReaderMacros) -> Result<String, Refusal> {
    let tokens: Vec<_> = tokens(text).collect();
    let formatted = check_balance(text, &tokens).map(|()| indented(text, &tokens));
    let Some(start) = first_reader_macro(text, others) else { return formatted };
    match formatted {
        Ok(formatted) if formatted.ends_with(&text[start..]) => Ok(formatted),
        // Its text need not balance either.
        _ => Err(Refusal::at(text, start, Cause::ReaderMacro)),
    }
}

fn indented(text: &str, tokens: &[Token]) -> String {
    let (mark, body) = text.split_at(if text.starts_with('\u{feff}') { 3 } else { 0 });
    let mut lists = OpenLists::new(tokens);
    let mut out = String::with_capacity(body.len()) + mark;
    let (mut end, mut old_column, mut column, mut next_code) = (mark.len(), 0, 0, 0);
    // The old and the new column of a comment in the margin, on the line before.
    let mut margin_comment = None;
    for (at, token) in tokens.iter().enumerate() {
        let mut gap = &text[end..token.start];
        old_column = column_after(old_column, gap);
        let line_start = gap.rfind(LINE_ENDS).map(|at| at + 1).or((at == 0).then_some(0));
        let continued = margin_comment.take().filter(|&(old, _)| {
            old == old_column
                && token.kind == TokenKind::LineComment
                && gap.matches('\n').count() == 1
        });
        if let Some(line_start) = line_start {
            push_trimmed_lines(&mut out, &gap[..line_start]);
            (gap, column) = (&gap[line_start..], 0);
            while next_code < at || tokens.get(next_code).is_some_and(Token::is_comment) {
                next_code += 1;
            }
            if continued.is_some() || !stays_put(token) {
                column = continued.map_or(lists.column_for(tokens.get(next_code)), |(_, new)| new);
                out.extend(std::iter::repeat_n(' ', column));
                gap = gap.trim_start_matches(BLANKS);
            }
        }
        column = column_after(column, gap);
        if token.kind == TokenKind::LineComment && (line_start.is_none() || continued.is_some()) {
            margin_comment = Some((old_column, column));
        }
        lists.pass(token, column, line_start.is_some());
        out.extend([gap, token.text]);
        old_column = column_after(old_column, token.text);
        (column, end) = (column_after(column, token.text), token.range().end);
    }
    push_trimmed_lines(&mut out, &text[end..]);
    out
}

/// A heading keeps its place, and so does a comment whose other lines cannot move with it.
fn stays_put(token: &Token) -> bool {
    token.text.starts_with(";;;")
        || token.kind == TokenKind::BlockComment && token.text.contains('\n')
}

fn push_trimmed_lines(out: &mut String, blank_lines: &str) {
    for line in blank_lines.split_inclusive(LINE_ENDS) {
        let content = line.trim_end_matches(LINE_ENDS);
        out.extend([content.trim_end_matches(BLANKS), &line[content.len()..]]);
    }
}

fn column_after(column: usize, text: &str) -> usize {
    text.chars().fold(column, |column, character| match character {
        '\n' | '\r' => 0,
        '\t' => column + TAB_WIDTH - column % TAB_WIDTH,
        '\u{feff}' => column,
        _ => column + 1,
    })
}
