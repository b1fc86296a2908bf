//! Filling one column of an exported gradebook.

use super::assignments::{HALF_RIGHT, P3, RIGHT};
use crate::*;

/// A class whose students are called `names`. The first earns 4.5 and the others 1.5.
fn class_of(names: &[&str]) -> Class {
    let class = Class::new();
    class.write("p3.lisp", P3.replace(":points 2", ":points 1.5"));
    for (index, name) in names.iter().enumerate() {
        class.write(&format!("class/{name}game.lisp"), if index == 0 { RIGHT } else { HALF_RIGHT });
    }
    class
}

const OPTIONS: [&str; 5] =
    ["class", "--tests=p3.lisp", "--timeout=200", "--gradebook=book.csv", "--column"];

/// In `book`, each `<old|new>` is a cell before and after. Returns the messages.
#[track_caller]
fn assert_filled(class: &Class, column: &str, book: &str, encode: fn(&str) -> Vec<u8>) -> String {
    let version = |side: usize| {
        let parts = book.split(['<', '>']).enumerate();
        let cell = |part: &'_ str| part.split('|').nth(side).unwrap().to_string();
        encode(
            &parts
                .map(|(n, part)| if n % 2 == 1 { cell(part) } else { part.into() })
                .collect::<String>(),
        )
    };
    class.write("book.csv", version(0));
    let run = class.grade(&[&OPTIONS[..], &[column]].concat());
    let read = |name| fs::read(class.0.path().join(name)).unwrap_or_else(|_| panic!("{run}"));
    let copy = read("book-marked.csv");
    assert!(copy == version(1), "{}\n{run}", String::from_utf8_lossy(&copy));
    assert_eq!(read("book.csv"), version(0));
    run.stderr
}

fn utf8(text: &str) -> Vec<u8> {
    text.into()
}

fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn latin1(text: &str) -> Vec<u8> {
    text.chars().map(|character| character as u8).collect()
}

#[test]
fn blackboard() {
    let names = ["aa1", "bb2", "zz9"].map(|id| format!("P3_{id}_attempt_2015-02-15-22-10-03_"));
    let class = class_of(&names.each_ref().map(String::as_str));
    let book = "\"Last Name\"\t\"First Name\"\t\"Username\"\t\"P3 [Total Pts: 4.5 Score] |9001\"\t\"P3 late [Total Pts: 1 Score] |9002\"\n\
        \"Ñu\"\t\"Al\"\t\"AA1\"\t\"<Needs Grading|4.5>\"\t\"\"\n\
        \"Bo\"\t\"Bea\"\t\"bb2\"\t\"<3.00|1.5>\"\t\"1.00\"\n\
        \"Cy\"\t\"Cal\"\t\"cc3\"\t\"\"\t\"\"\n";
    let messages = assert_filled(&class, "p3", book, utf16);
    let warnings: Vec<_> =
        messages.lines().filter_map(|line| line.strip_prefix("warning: ")).collect();
    let expected = [
        "no submission, so the cell is as it was: Cal Cy (cc3)",
        "not on the roster: zz9",
        "an earlier mark was replaced: Bea Bo (bb2) had 3.00",
    ];
    assert_eq!(warnings, expected);
}

#[test]
fn canvas_as_exported_and_as_saved_again() {
    let class =
        class_of(&["doejo_101_9001_", "doejo_102_9002_", "roeal_103_9003_", "poeed_999_9004_"]);
    let book = "\u{feff}Student,ID,SIS Login ID,Section,P3 (77),Current Score\r\n\
        ,,,,Manual Posting,\r\n    Points Possible,,,,10.00,(read only)\r\n\
        \"Doe, Jo\",102,jd2,A,<|1.5>,50.00\r\n\"Doe, Jo\",101,jd1,A,<|4.5>,\r\n\
        \"Roe, Al\",103,ar3,A,EX,\r\n\"Poe, Ed\",104,ep4,A,,\r\n";
    let messages = assert_filled(&class, "P3", book, utf8);
    for warning in [
        "out of 10, but these marks are out of 4.5",
        "excused, so the cell is as it was: Roe",
        "roster: poeed (999)",
    ] {
        assert!(messages.contains(warning), "{messages}");
    }
    let saved = "sep=;\nP3;;;\n\nStudent;ID;Quiz (5);P3 (77)\nDöe, Jo;102;7,50;<|1,5>\n;;;\nDoe, Jo;101<|;;4,5>";
    assert_filled(&class, "P3", saved, latin1);
    assert_filled(&class, "P3 (77)", "Student,ID,Quiz,P3 (77)\rJo,101,\"7,50\",<|\"4,5\">\r", utf8);
    assert_filled(&class, "P3", "Student;ID;Quiz;P3 (77)\nJo;101;7.50;<|4.5>\n", utf8);
}

#[test]
fn moodle() {
    let names =
        ["Al Roe_7", "Bea Bo_8", "Jo Doe_9"].map(|name| format!("{name}_assignsubmission_file/"));
    let class = class_of(&names.each_ref().map(String::as_str));
    let worksheet = "Identifier,\"Full name\",Status,Grade,\"Maximum grade\",\"Feedback comments\"\n\
        \"Participant 8\",\"Bea Bo\",Submitted,<|1.5>,4.50,\"two\nlines\"\n\
        \"Participant 7\",\"Al Roe\",Submitted,<|4.5>,4.50,\n";
    assert!(!assert_filled(&class, "Grade", worksheet, utf8).contains("out of"));

    // The export has no participant's number, and its ID number is another thing.
    let export = "\"First name\",\"Last name\",\"ID number\",\"Email address\",\"Assignment: P3 (Real)\",\"Assignment: P3 (Percentage)\"\n\
        Al,Roe,8,al@example.edu,<-|4.5>,-\nBea,Bo,7,bea@example.edu,<-|1.5>,-\n\
        Jo,Doe,,jo@example.edu,-,-\nJo,Doe,,jo2@example.edu,-,-\n";
    let messages = assert_filled(&class, "P3", export, utf8);
    assert!(
        messages.contains("several rows: Jo Doe (9)") && messages.contains("found by name"),
        "{messages}"
    );
}

#[test]
fn a_folders_name_may_be_any_id() {
    let class = class_of(&["007/", "bb2/", "Doe, Jo/"]);
    let book =
        "Name,Student ID,Email,P3\nAl,7,,<|4.5>\nBea,8,bb2@example.edu,<|1.5>\nJo Doe,9,,<|1.5>\n";
    assert_filled(&class, "P3", &book.replace("Jo Doe", "\"Doe, Jo\""), utf8);
}

#[test]
fn a_gradebook_that_cannot_be_used_says_why_before_any_marking() {
    let class = class_of(&["aa1/", "bb2/"]);
    for (book, reason) in [
        ("PK\u{3}\u{4}", "save it as CSV"),
        ("Username|P3\naa1|\n", "no row has a heading"),
        ("Username,P2\naa1,\n", "no column \"P3\"; the columns are \"Username\" and \"P2\""),
        ("Username,P3 (1),P3 (2)\naa1,,\n", "could be \"P3 (1)\" or \"P3 (2)\""),
        ("Username,P3\n\"aa1,\n", "quote in row 2 is never closed"),
        ("Username,Quiz,P3\naa1,7,5,1\n", "row 2 has more cells"),
        ("Username,P3\nzz9,\n", "none of the students in the download, such as aa1"),
    ] {
        class.write("book.csv", book);
        let refusal = class.refusal(&[&OPTIONS[..], &["P3"]].concat());
        assert!(refusal.contains(reason), "{refusal}");
    }
    assert!(!class.0.path().join("book-marked.csv").exists());
}

#[test]
fn lateness_fills_the_column_that_is_named_for_it() {
    let class = class_of(&["doejo_101_9001_", "roeal_LATE_102_9002_"]);
    class.write(
        "book.csv",
        "Student,ID,Late (78),P3 (77)\nJo Doe,101,1,\nAl Roe,102\nEd Poe,103,,\n",
    );
    let options = |late| [&OPTIONS[..], &["P3", "--late-column", late]].concat();
    class.grade(&options("Late"));
    assert_eq!(
        class.0.read("book-marked.csv"),
        "Student,ID,Late (78),P3 (77)\nJo Doe,101,0,4.5\nAl Roe,102,1,1.5\nEd Poe,103,,\n"
    );
    for (late, reason) in [("P3", "both"), ("ID", "who a student is"), ("Tardy", "no column")] {
        assert!(class.refusal(&options(late)).contains(reason), "{late}");
    }
}
