//! Reads a maze from text: a row a line, with or without brackets, or a Java array literal.

use std::str::FromStr;

use thiserror::Error;

use super::{DogMaze, MazeError, Walls};

#[derive(Debug, Error, PartialEq, Eq)]
#[error("{}{cause}", .line.map(|line| format!("line {line}: ")).unwrap_or_default())]
pub struct ParseError {
    pub(super) line: Option<usize>,
    pub(super) cause: MazeError,
}

/// The words of a row, and the line where it starts.
type Row<'a> = (usize, Vec<&'a str>);

impl FromStr for DogMaze {
    type Err = ParseError;

    fn from_str(text: &str) -> Result<Self, ParseError> {
        let text = text.replace("\r\n", "\n");
        let lines: Vec<_> = text.split(['\n', '\r']).map(without_comment).collect();
        let is_java = lines.iter().any(|line| line.contains('{'));
        let rows = if is_java { braced_rows(&lines) } else { plain_rows(&lines) };
        let (starts, rows): (Vec<_>, Vec<_>) = rows.into_iter().unzip();
        Self::from_rows(&rows)
            .map_err(|cause| ParseError { line: cause.row().map(|row| starts[row]), cause })
    }
}

fn without_comment(line: &str) -> &str {
    if line.trim_start().starts_with(['#', ';']) {
        return "";
    }
    line.split_once("//").map_or(line, |(code, _)| code)
}

/// Word processors curl the quotes of a pasted literal.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| c.is_whitespace() || ",;[](){}\"'“”‘’\u{feff}\u{200b}\u{1a}".contains(c))
        .filter(|word| !word.is_empty())
}

/// A row ends with its line or its closing bracket. Titles above the first row are skipped.
fn plain_rows<'a>(lines: &[&'a str]) -> Vec<Row<'a>> {
    let is_title = |line: &str| {
        let starts_with_letter =
            words(line).next().is_none_or(|w| w.starts_with(char::is_alphabetic));
        starts_with_letter && !line.contains('[') && !words(line).any(|w| Walls::parse(w).is_some())
    };
    (1..)
        .zip(lines)
        .skip_while(|(_, line)| is_title(line))
        .flat_map(|(number, line)| {
            line.split([']', ')']).map(move |row| (number, words(row).collect()))
        })
        .filter(|(_, words): &Row| !words.is_empty())
        .collect()
}

/// A row is an innermost pair of braces, however it is spread over lines. The declaration around
/// the rows is skipped, but a cell outside them starts a row, so that a lost brace loses no cells.
fn braced_rows<'a>(lines: &[&'a str]) -> Vec<Row<'a>> {
    let mut rows = Vec::new();
    let mut row: Row = (1, Vec::new());
    let mut end_row = |(start, words): Row<'a>, is_braced: bool| {
        if words.iter().any(|word| is_braced || Walls::parse(word).is_some()) {
            rows.push((start, words));
        }
    };
    let mut is_open = false;
    for (number, line) in (1..).zip(lines) {
        for piece in line.split_inclusive(['{', '}']) {
            if row.1.is_empty() {
                row.0 = number;
            }
            row.1.extend(words(piece));
            if piece.ends_with(['{', '}']) {
                end_row(std::mem::take(&mut row), is_open && piece.ends_with('}'));
                is_open = piece.ends_with('{');
            }
        }
    }
    end_row(row, is_open);
    rows
}
