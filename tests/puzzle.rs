//! The dog maze, the sliding puzzle and the game, from the command line.

pub mod common;

use common::{Folder, Run};
use insta::assert_snapshot;

/// Runs `rlisp` in a folder that holds only `maze.txt`.
fn with_maze(text: impl AsRef<[u8]>, arguments: &[&str]) -> Run {
    Folder::new().with("maze.txt", text).rlisp(arguments)
}

fn rlisp(arguments: &[&str]) -> Run {
    with_maze("", arguments)
}

fn find_path(text: impl AsRef<[u8]>) -> Run {
    let path = r#"(find-path (rlisp:read-dog-maze "maze.txt") 0 0)"#;
    with_maze(text, &["-e", r#"(progn (require "dog-maze") (values))"#, "-e", path])
}

#[test]
fn the_unchanged_search_reports_on_both_problems() {
    assert_snapshot!("dog_maze_report", rlisp(&["dog-maze.lisp", "search.lisp"]).stdout);
    assert_snapshot!("puzzle_report", rlisp(&["puzzle.lisp", "search.lisp"]).stdout);
}

#[test]
fn a_maze_file_reads_the_same_in_any_encoding() {
    let text = "Café\r\n[0101 1100 1010]\r\n[0110 0011 1111]";
    let utf16 = format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let latin1 = text.chars().map(|c| c as u8).collect();
    for bytes in [text.as_bytes().to_vec(), utf16, latin1] {
        assert_eq!(find_path(bytes).stdout, "\"(0,0)(1,0)(1,1)(0,1)(0,2)\"\n");
    }
}

#[test]
fn a_bad_maze_file_is_named_with_its_line_and_cell() {
    let run = find_path("[0101 1100]\n\n[0110 001]\n");
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.contains("maze.txt: line 3: cell (1,1) is \"001\""), "{run}");
}

#[test]
fn the_dog_crosses_every_cell_of_a_500_by_500_maze() {
    const SIDE: usize = 500;
    let cell = |row: usize, column: usize| {
        let (way_in, way_out) = if row.is_multiple_of(2) { (0, SIDE - 1) } else { (SIDE - 1, 0) };
        let walls = [column != way_in, column == 0, column != way_out, column == SIDE - 1];
        walls.map(|wall| if wall { "1" } else { "0" }).concat() + " "
    };
    let row = |row| (0..SIDE).map(|column| cell(row, column)).collect::<String>() + "\n";
    let run = find_path((0..SIDE).map(row).collect::<String>());
    assert_eq!(run.stdout.matches('(').count(), SIDE * SIDE, "{}", run.stderr);
    assert!(run.stdout.ends_with("(499,1)(499,0)\"\n"));
}

#[test]
fn the_time_limit_reaches_into_the_solver() {
    // No 4x4 board needs more moves than this one's 80.
    let solve = "(rlisp:puzzle-solve '(0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1))";
    let run = rlisp(&["--timeout", "0.5", "-e", solve]);
    assert_eq!(run.status, Some(124), "{run}");
    assert!(run.stderr.contains("-e:1:1"), "{run}");
}

#[test]
fn a_game_that_cannot_start_says_why() {
    let boards = ["2 1 3 0", "1 2 2 0", "1 2 3 0", "1 2 0 3"];
    let runs = boards.map(|board| format!("$ {board}\n{}", rlisp(&["play", "--board", board])));
    assert_snapshot!(runs.join("\n"));
}

#[cfg(not(feature = "gui"))]
#[test]
fn without_the_feature_the_window_says_how_to_get_it() {
    let run = rlisp(&["play", "--window"]);
    assert!(run.status == Some(2) && run.stderr.contains("--features gui"), "{run}");
}

#[cfg(unix)]
#[test]
fn every_ending_of_a_game_restores_the_terminal() {
    let click_on_seven = "\x1b[<0;13;10M";
    for (keys, ending) in [
        (format!("{click_on_seven}\x1b[D"), "You solved it, in 2 moves"),
        ("s".into(), "Solved for you, in 2 moves"),
        ("\x1b[D\x1b[Buq".into(), "--board \"1 2 3 4 5 6 7 0 8\""),
        ("\x03".into(), "interrupted"),
    ] {
        let script = r#"before=$(stty -g); "$0" play --board "1 2 3 4 5 6 0 7 8"
                        [ "$before" = "$(stty -g)" ] && echo restored"#;
        let mut shell = std::process::Command::new("sh");
        shell.args(["-c", script, common::RLISP]);
        let mut game = rexpect::session::spawn_command(shell, Some(60_000)).unwrap();
        game.exp_string("q quit").unwrap();
        game.send(&keys).unwrap();
        game.flush().unwrap();
        let leave_alternate_screen = "\x1b[?1049l";
        for expected in [leave_alternate_screen, ending, "restored"] {
            game.exp_string(expected).unwrap();
        }
    }
}

#[cfg(unix)]
#[test]
fn the_game_answers_keys_while_the_solver_thinks() {
    let start = |board| {
        let mut command = std::process::Command::new(common::RLISP);
        command.args(["play", "--board", board]);
        let mut game = rexpect::session::spawn_command(command, Some(120_000)).unwrap();
        game.exp_string("q quit").unwrap();
        move |keys: &str, expected: &[&str]| {
            game.send(keys).unwrap();
            game.flush().unwrap();
            for text in expected {
                game.exp_string(text).unwrap();
            }
        }
    };
    // This board needs 80 moves, so the solver is still at work when the game ends.
    let mut press = start("0 12 9 13 15 11 10 14 3 7 2 5 4 8 6 1");
    press("h", &["Thinking..."]);
    press("\x1b[Ds", &["1 move,", "Thinking..."]);
    press("q", &["Stopped after 1 move.", "\"12 0 9 13 "]);

    // The hint is for the board as it is now, and not as it was when the tables were begun.
    let mut press = start("1 2 3 4 5 6 7 8 9 10 11 12 0 13 14 15");
    press("h\x1b[Dh", &["1 move,", "Hint: slide 14."]);
    press("s", &["Solved for you, in 3 moves"]);
}
