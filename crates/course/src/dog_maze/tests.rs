//! Reading dog mazes, and the moves that they allow.

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64;

use super::*;

const CLEAN: &str = "[0001 1100 1011]\n[0110 0010 1010]";

fn maze(text: &str) -> DogMaze {
    text.parse().unwrap()
}

fn at(row: usize, column: usize) -> Cell {
    Cell { row, column }
}

#[test]
fn every_spelling_reads_like_the_clean_file() {
    for text in [
        CLEAN,
        "\u{feff}\r\n[0001 1100 1011]  \r\n\r\n[0110 0010 1010]\r\n",
        "0001 1100 1011\r0110\t0010\u{a0}1010",
        "Maze 2, from 2030\n\n# two rows\n0001,1100,1011\n0110;0010;1010 // the exit\n",
        "[[0001, 1100, 1011], [0110, 0010, 1010]]",
        "((\"0001\" \"1100\" \"1011\")\n (\"0110\" \"0010\" \"1010\"))",
        "String [] array = {{\"0001\", \"1100\", \"1011\"},\n{\"0110\", \"0010\", \"1010\"}};",
        "String[][] m = new String[][] {\n {“0001”,\n “1100”, “1011”}, // top\n \
         {\"0110\",\"0010\",\"1010\",},\n};",
        "{\"0001\", \"1100\", \"1011\"}, \"0110\", \"0010\", \"1010\"}",
    ] {
        assert_eq!(maze(text).to_string(), CLEAN, "{text:?}");
    }
}

#[test]
fn errors_name_the_line_and_the_cell() {
    let error = |text: &str| text.parse::<DogMaze>().unwrap_err().to_string();
    assert_eq!(error(" \n"), "the maze has no cells");
    assert_eq!(
        error("[1111 1111]\n\n[1111 1121]"),
        "line 3: cell (1,1) is \"1121\", but a cell is four binary digits, such as \"1010\""
    );
    assert_eq!(
        error("{{\"1111\", \"1111\"},\r\n{\"1111\"}}"),
        "line 2: cell (1,1) is missing: row 1 is shorter than row 0, which ends at column 1"
    );
    assert_eq!(
        error("1111\n1111 1111"),
        "line 2: cell (1,1) is one too many: row 1 is longer than row 0"
    );
    // A mistyped first row is not taken for a title.
    assert!(error("l111 1111\n1111 1111").starts_with("line 1: cell (0,0) is \"l111\""));
    assert!(error("111 111\n1111 1111").starts_with("line 1: cell (0,0) is \"111\""));
}

#[test]
fn a_gate_is_an_open_outer_side() {
    let gates: Vec<_> = maze(CLEAN).gates().collect();
    assert_eq!(gates, [(at(0, 0), Side::Top), (at(0, 0), Side::Left), (at(1, 2), Side::Right)]);
    assert_eq!(maze("0000").gates().count(), 4);
}

#[test]
fn a_one_sided_wall_blocks_both_ways() {
    let maze = maze("1110 1111");
    assert_eq!(maze.one_sided_walls().collect::<Vec<_>>(), [(at(0, 0), at(0, 1))]);
    assert_eq!(maze.cells().flat_map(|cell| maze.moves(cell)).count(), 0);
}

#[test]
fn every_open_side_is_a_gate_a_two_way_move_or_a_one_sided_wall() {
    let mut rng = Pcg64::seed_from_u64(1);
    for _ in 0..200 {
        let (rows, columns) = (rng.random_range(1..6), rng.random_range(1..6));
        let mut row =
            |_| (0..columns).map(|_| format!("{:04b}", rng.random_range(0..16))).collect();
        let rows: Vec<Vec<_>> = (0..rows).map(&mut row).collect();
        let built = DogMaze::from_rows(&rows).unwrap();
        assert_eq!(maze(&built.to_string()), built);

        let mut moves = 0;
        for cell in built.cells() {
            for (side, next) in built.moves(cell) {
                assert!(built.moves(next).any(|back| back == (side.opposite(), cell)));
                moves += 1;
            }
        }
        let zeros = rows.concat().concat().matches('0').count();
        assert_eq!(built.gates().count() + moves + built.one_sided_walls().count(), zeros);
    }
}
