//! What there is to solve: a maze, a map, a dog maze or a board, told apart by content.

use std::path::{Path, PathBuf};

use crate::BUNDLE;
use crate::puzzle::{Board, BoardError};

pub enum Puzzle {
    Maze(Origin),
    /// A Berkeley layout whose dots are all to be eaten.
    Dots(Origin),
    /// A Moving AI map, and the `[x, y]` of the start and the goal once they are known.
    Map(Origin, Option<([u32; 2], [u32; 2])>),
    Scenarios(Route),
    DogMaze(Origin),
    Board(Board),
    /// One of the `sample-problems` of a file of the user's, counted from 0.
    Sample(usize),
}

/// A Moving AI scenario file.
#[derive(Clone)]
pub struct Route {
    pub file: Origin,
    /// The map to use in place of those that the file names.
    pub map: Option<Origin>,
    /// The one scenario to solve, counted from 1.
    pub number: Option<u32>,
}

/// Where a Lisp loader finds the text.
#[derive(Clone)]
pub enum Origin {
    Disk(PathBuf),
    Bundled(String),
}

#[derive(Debug, PartialEq, Eq)]
enum InputKind {
    Maze,
    Dots,
    Map,
    Scenarios,
    DogMaze,
    Board,
}

impl Puzzle {
    /// The puzzle in the file at `path`, which holds `text`.
    pub fn in_file(path: &Path, text: &str) -> Result<Puzzle, BoardError> {
        let file = Origin::Disk(path.into());
        Ok(match kind_of(text) {
            InputKind::Maze => Puzzle::Maze(file),
            InputKind::Dots => Puzzle::Dots(file),
            InputKind::Map => Puzzle::Map(file, None),
            InputKind::Scenarios => Puzzle::Scenarios(Route { file, map: None, number: None }),
            InputKind::DogMaze => Puzzle::DogMaze(file),
            InputKind::Board => Puzzle::Board(without_titles(text).parse()?),
        })
    }

    /// Whether it may be one of several, whose figures are averaged.
    pub fn is_maze(&self) -> bool {
        matches!(self, Puzzle::Maze(_) | Puzzle::Dots(_))
    }

    /// The one of `puzzles` whose problem functions serve them all: a maze is a layout of one dot.
    pub(crate) fn most_general(puzzles: &[Puzzle]) -> &Puzzle {
        puzzles.iter().find(|it| matches!(it, Puzzle::Dots(_))).unwrap_or(&puzzles[0])
    }

    /// The board that `name` spells out, or the bundled maze that it names.
    pub fn named(name: &str) -> Result<Option<Puzzle>, BoardError> {
        if is_written_board(name) {
            return name.parse().map(Puzzle::Board).map(Some);
        }
        let stem = name.trim_start_matches("mazes/").trim_end_matches(".lay");
        let file = format!("mazes/{stem}.lay");
        let is_bundled = BUNDLE.names().contains(&file.as_str().into());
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

/// Whether Pac-Man has dots, and the layout has more in it than the one goal of a maze.
fn has_dots_to_eat(text: &str) -> bool {
    let is_row = |line: &&str| {
        let is_walled = line.starts_with(['%', '#']) && line.trim_end().ends_with(['%', '#']);
        is_maze_row(line) || is_walled && line.trim_end().chars().all(|c| "%# .PGo1234".contains(c))
    };
    let cells: String = text.lines().filter(is_row).collect();
    let others = cells.matches(['.', 'G', 'o', '1', '2', '3', '4']).count();
    cells.contains('P') && cells.contains('.') && others > 1
}

/// Whether it has the header of a Moving AI map, or enough of one.
fn is_map(text: &str) -> bool {
    let lines = text.lines().map(|line| line.trim().to_lowercase()).filter(|it| !it.is_empty());
    let header: Vec<_> = lines.take(8).collect();
    let has = |word| header.iter().any(|line| line.split_whitespace().next() == Some(word));
    let is_octile = header.iter().any(|line| line.starts_with("type") && line.contains("octile"));
    is_octile || has("height") && has("width") && header.iter().any(|line| line == "map")
}

fn has_scenarios(text: &str) -> bool {
    let mut lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
    let names_a_map = |line: &str| line.contains(".map") && numbers(line).count() > 2;
    let has_version = lines.clone().next().is_some_and(|line| line.starts_with("version"));
    let is_row = |line: &str| letters(line) > 1 && numbers(line).count() > 7;
    lines.clone().any(names_a_map) || has_version && lines.nth(1).is_none_or(is_row)
}

/// A spoilt file still counts as what it most resembles, so that the right reader explains it.
fn kind_of(text: &str) -> InputKind {
    if is_map(text) {
        return InputKind::Map;
    } else if text.lines().any(is_maze_row) {
        return if has_dots_to_eat(text) { InputKind::Dots } else { InputKind::Maze };
    } else if has_scenarios(text) {
        return InputKind::Scenarios;
    }
    let cells = numbers(text).filter(|number| number.len() > 2).count();
    if 2 * cells > numbers(text).count() {
        InputKind::DogMaze
    } else if numbers(&without_titles(text)).count() > 2 {
        InputKind::Board
    } else {
        InputKind::Maze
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
            ("4 3\n%%%%\n%SG%\n%%%%", InputKind::Maze),
            ("1000 1000\n####\n#SG#\n####", InputKind::Maze),
            ("3\n1\nS G", InputKind::Maze),
            ("22 10", InputKind::Maze),
            ("Maze no. 1.\n%%%%\n%P.%\n%%%%", InputKind::Maze),
            ("version 2\n%%%%\n%PG%\n%%%%", InputKind::Maze),
            ("%%%%%\n%.P.%\n%%%%%", InputKind::Dots),
            ("%%%%%\n%GP.%\n%%%%%", InputKind::Dots),
            ("type octile\nheight 1\nwidth 3\nmap\nS.G", InputKind::Map),
            ("version 1\n0 a.map 512 512 100 100 200 200 141.421", InputKind::Scenarios),
            ("version 1\n1 2 3\n4 5 6\n7 8 0", InputKind::Board),
            ("", InputKind::Maze),
            ("[0100 1001]\n[0110 0011]", InputKind::DogMaze),
            ("#####\n# Maze 2\n0100 1001\n0110 011", InputKind::DogMaze),
            (
                "String[][] maze = {{\"0100\", \"1001\"},\n{\"0110\", \"0011\"}};",
                InputKind::DogMaze,
            ),
            ("1 2\n3 0", InputKind::Board),
            ("Puzzle 1\n1,2,3\n4,5,6\n7,100,_", InputKind::Board),
        ] {
            assert_eq!(kind_of(text), kind, "{text:?}");
        }
    }
}
