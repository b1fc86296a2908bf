//! What there is to solve: a maze, a dog maze or a board, told apart by content.

use std::path::{Path, PathBuf};

use crate::bundled;
use crate::course::puzzle::{Board, BoardError};

pub(crate) enum Puzzle {
    Maze(Origin),
    DogMaze(Origin),
    Board(Board),
}

/// Where a Lisp loader finds the text.
pub(crate) enum Origin {
    Disk(PathBuf),
    Bundled(String),
}

#[derive(Debug, PartialEq, Eq)]
enum Kind {
    Maze,
    DogMaze,
    Board,
}

impl Puzzle {
    /// The puzzle in the file at `path`, which holds `text`.
    pub fn in_file(path: &Path, text: &str) -> Result<Puzzle, BoardError> {
        Ok(match kind_of(text) {
            Kind::Maze => Puzzle::Maze(Origin::Disk(path.into())),
            Kind::DogMaze => Puzzle::DogMaze(Origin::Disk(path.into())),
            Kind::Board => Puzzle::Board(without_titles(text).parse()?),
        })
    }

    /// The board that `name` spells out, or the bundled maze that it names.
    pub fn named(name: &str) -> Result<Option<Puzzle>, BoardError> {
        if is_written_board(name) {
            return name.parse().map(Puzzle::Board).map(Some);
        }
        let stem = name.trim_start_matches("mazes/").trim_end_matches(".lay");
        let file = format!("mazes/{stem}.lay");
        let is_bundled = bundled::names().contains(&file.as_str().into());
        Ok(is_bundled.then_some(Puzzle::Maze(Origin::Bundled(file))))
    }
}

fn numbers(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_digit()).filter(|number| !number.is_empty())
}

fn letters(text: &str) -> usize {
    text.chars().filter(|c| c.is_alphabetic()).count()
}

/// Whether an argument that names no file is meant as a board, even a spoilt one.
fn is_written_board(argument: &str) -> bool {
    numbers(argument).count() > letters(argument).max(1)
}

/// Whether most of what shows on `line` belongs in a maze. `#` alone may be a comment.
fn is_maze_row(line: &str) -> bool {
    let count = |marks: &str| line.chars().filter(|&c| marks.contains(c)).count();
    let shown = line.chars().filter(|c| !c.is_whitespace()).count();
    2 * count("%#SsGgPp.") > shown && count("%SsGgPp") > 0
}

/// A spoilt file still counts as what it most resembles, so that the right reader explains it.
fn kind_of(text: &str) -> Kind {
    if text.lines().any(is_maze_row) {
        return Kind::Maze;
    }
    let cells = numbers(text).filter(|number| number.len() > 2).count();
    if 2 * cells > numbers(text).count() {
        Kind::DogMaze
    } else if numbers(&without_titles(text)).count() > 2 {
        Kind::Board
    } else {
        Kind::Maze
    }
}

/// `text` without its comments, and the lines of words above the numbers.
fn without_titles(text: &str) -> String {
    let is_comment = |line: &&str| ["#", ";", "//"].iter().any(|mark| line.starts_with(mark));
    let is_title = |line: &&str| letters(line) >= 4 * numbers(line).count();
    let lines = text.lines().map(str::trim).filter(|line| !is_comment(line));
    lines.skip_while(is_title).collect::<Vec<_>>().join("\n")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn files_are_told_apart_by_content() {
        for (text, kind) in [
            ("4 3\n%%%%\n%SG%\n%%%%", Kind::Maze),
            ("1000 1000\n####\n#SG#\n####", Kind::Maze),
            ("3\n1\nS G", Kind::Maze),
            ("22 10", Kind::Maze),
            ("", Kind::Maze),
            ("[0100 1001]\n[0110 0011]", Kind::DogMaze),
            ("#####\n# Maze 2\n0100 1001\n0110 011", Kind::DogMaze),
            ("String[][] maze = {{\"0100\", \"1001\"},\n{\"0110\", \"0011\"}};", Kind::DogMaze),
            ("1 2\n3 0", Kind::Board),
            ("Puzzle 1\n1,2,3\n4,5,6\n7,100,_", Kind::Board),
        ] {
            assert_eq!(kind_of(text), kind, "{text:?}");
        }
    }
}
