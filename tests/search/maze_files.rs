//! The maze reader, on files as people save, type and spoil them.

use proptest::collection::vec;
use proptest::sample::select;
use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::{Folder, assert_fails, output};

const GRID: &str = "%%%%%%\n%S % %\n%   G%\n%%%%%%\n";

/// What the reader makes of each file: its start, goal and rows on a line, or its error.
fn read_each(files: &[Vec<u8>]) -> Vec<String> {
    let folder = (files.iter().enumerate())
        .fold(Folder::new(), |folder, (index, bytes)| folder.with(&format!("{index}.lay"), bytes));
    let program = format!(
        "(dotimes (index {} (values))
           (handler-case
               (let* ((problem (load-maze-problem (format nil \"~d.lay\" index)))
                      (grid (get problem 'maze)))
                 (format t \"~a ~a \" (get problem 'start-state) (get problem 'goal-state))
                 (dotimes (y (array-dimension grid 0) (terpri))
                   (dotimes (x (array-dimension grid 1) (princ '/))
                     (princ (aref grid y x)))))
             (simple-error (error) (format t \"~a~%\" error))))",
        files.len()
    );
    output(folder.rlisp(&["maze.lisp", "-e", &program])).lines().map(String::from).collect()
}

#[test]
fn untidy_files_read_like_the_clean_one() {
    let clean = format!("6 4\n{GRID}");
    let mut texts = vec![
        clean.replace('\n', "\r\n"),
        clean.replace('\n', "\r"),
        clean.replace('\n', "  \n"),
        clean.replace('\n', "\n\n"),
        clean.replace('%', "#"),
        clean.to_lowercase(),
        clean.trim_end().into(),
        format!("\u{feff}{clean}"),
        format!("\n \n6 4\n\n{GRID}\n\n"),
        GRID.replace('S', "P").replace('G', "."),
    ];
    let headers = [
        "",
        "6 4\n",
        "6,4\n",
        "6, 4\n",
        "6 x 4\n",
        "6x4\n",
        "6\t4\n",
        "6\n4\n",
        " 6  4 \n",
        "My maze\n6 4\n",
        "Maze 2\n",
        "6 4\nSmall maze\n",
        "; Pac-Man's maze, 2015\n6 4\n",
    ];
    texts.extend(headers.map(|header| format!("{header}{GRID}")));
    let mut files: Vec<_> = texts.into_iter().map(String::into_bytes).collect();
    let marked = format!("\u{feff}{clean}");
    files.push(marked.encode_utf16().flat_map(u16::to_le_bytes).collect());
    files.push(marked.encode_utf16().flat_map(u16::to_be_bytes).collect());
    let read = read_each(&files);
    assert_eq!(read, vec!["(1 1) (4 2) %%%%%%/%S % %/%   G%/%%%%%%/"; files.len()]);
}

#[test]
fn without_a_border_the_header_gives_the_size() {
    let (files, expected): (Vec<_>, Vec<_>) = [
        ("4 3\nS\n\n  G", "(0 0) (2 2) S   /    /  G /"),
        ("3 3\nS%G", "(0 0) (2 0) S%G/   /   /"),
        ("3 3\n\nS%G\n\n", "(0 1) (2 1)    /S%G/   /"),
        ("3 2\n\nS%G\n", "(0 1) (2 1)    /S%G/"),
        ("3 2\nS%G\n\n\n\n", "(0 0) (2 0) S%G/   /"),
        ("2 1\nSG", "(0 0) (1 0) SG/"),
        ("S %\n  G", "(0 0) (2 1) S %/  G/"),
    ]
    .map(|(text, grid)| (text.into(), grid))
    .into_iter()
    .unzip();
    assert_eq!(read_each(&files), expected);
}

#[test]
fn a_malformed_file_is_named_with_its_line_and_cause() {
    let clean = format!("6 4\n{GRID}");
    let files = [
        clean.replace('S', " "),
        clean.replace('G', " "),
        clean.replace("%   ", "%S  "),
        clean.replace("% %", "%G%"),
        clean.replace("6 4", "7 4"),
        clean.replace("6 4", "5 4"),
        clean.replace("6 4", "6 5"),
        clean.replace("6 4", "6 3"),
        clean.replace("6 4", "4 6"),
        clean.replace("6 4", "6"),
        clean.replace("6 4", "6 -4"),
        clean.replace("G%", "G%%"),
        clean.replace("S %", "S%"),
        GRID.replace(" G", "  G"),
        clean.replace(" G", "?G"),
        clean.replace(" G", "\tG"),
        clean.replacen("%%%", "%x%", 1),
        "99999 99999\nSG".into(),
        "6 4\n".into(),
        "\n\n".into(),
        String::new(),
    ];
    insta::assert_snapshot!("malformed", read_each(&files.map(String::into_bytes)).join("\n"));
    let missing = Folder::new().rlisp(&["maze.lisp", "-e", "(load-maze-problem \"lost.lay\")"]);
    assert_fails(&missing, 1, "lost.lay");
}

#[test]
fn any_text_is_read_or_refused_by_name() {
    let pieces =
        ["%", "%%%%", " ", "S", "G", "\n", "\n", "\r\n", "3", "0", "3 3\n", "x", "é", "-", "~"];
    let texts = vec(vec(select(pieces.to_vec()), 0..14), 600);
    let texts = texts.new_tree(&mut TestRunner::deterministic()).unwrap().current();
    let files: Vec<_> = texts.iter().map(|pieces| pieces.concat().into_bytes()).collect();
    let read = read_each(&files);
    assert_eq!(read.len(), files.len());
    for (index, line) in read.iter().enumerate() {
        assert!(line.starts_with('(') || line.starts_with(&format!("{index}.lay")), "{line}");
    }
}
