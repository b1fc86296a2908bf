//! The marker's own points and comments, and lateness.

use super::assignments::{HALF_RIGHT, P3, RIGHT};
use crate::*;

fn canvas_class() -> Class {
    let class = Class::new();
    class.write("p3.lisp", P3);
    class.write("class/doejo_101_9001_game.lisp", format!("{RIGHT} ; </pre><script>alert(1)"));
    class.write("class/roeal_LATE_102_9002_game.lisp", HALF_RIGHT);
    class
}

#[test]
fn adjustments_and_lateness_reach_every_output() {
    let class = canvas_class();
    class.write("book.csv", "Student,ID,P3 (9)\n\"Doe, Jo\",101,\n\"Roe, Al\",102,\n");
    class.write(
        "more.csv",
        "Marks by hand\r\n\r\nComment;Student;Points;Line;File\r\n\
         \"'=A \"\"<b>\"\";\r\nname.\";Doe, Jo;\u{2212}0,5;1;game.lisp\r\n;;;;\r\n\
         Neat.;101;+1;;\r\nToo late.;roeal;-9;;\r\nSee me.;0102;;;\r\n",
    );
    let outputs = ["--gradebook=book.csv", "--column=P3", "--csv=marks.csv", "--feedback=out"];
    let marks =
        class.marks(&[&["class", "--tests=p3.lisp", "--adjust=more.csv"], &outputs[..]].concat());
    assert_eq!([&marks[0].0["late"], &marks[1].0["late"]], [false, true]);
    assert!(class.0.read("book-marked.csv").ends_with("101,5.5\n\"Roe, Al\",102,0\n"));
    assert_eq!(
        class.0.read("marks.csv"),
        "submission,score,max_score,doubles,secret,student,late,adjustment\n\
         doejo,5.5,5,2,3,101,no,0.5\nroeal,0,5,2,0,102,yes,-9\n"
    );
    assert!(class.0.read("out/101.txt").ends_with(
        "  marker  (-0.5) game.lisp:1: =A \"<b>\";\n          name.\n  marker  (+1) Neat.\n"
    ));
    let letter = class.0.read("out/102.txt");
    assert!(letter.contains("handed in late") && letter.contains("marker  See me."), "{letter}");
    let page = class.0.read("out/index.html");
    assert_eq!(page.matches("<script").count(), 1);
    assert!(page.contains("&lt;b&gt;") && page.contains(">Late</th>"));
}

#[test]
fn a_row_that_cannot_be_applied_is_an_error() {
    let class = canvas_class();
    class.write("class/doejo_103_9003_game.lisp", RIGHT);
    for (rows, reason) in [
        ("101,1,\n\n104,1,Who?", "row 4: \"104\" matches no student"),
        ("Jo Doe,1,", "could be doejo (101) or doejo (103)"),
        (",1,Nobody.", "which student"),
        ("101,one,", "\"one\", are not a number"),
        ("101,NaN,", "not a number"),
        ("101,\"1,000\",", "decimals or thousands"),
        ("101,1,Good, mostly.", "more cells than the header"),
        ("101,1,\"Open", "never closed"),
    ] {
        class.write("more.csv", format!("student,points,comment\n{rows}"));
        let refusal = class.refusal(&["class", "--tests=p3.lisp", "--adjust=more.csv"]);
        assert!(refusal.contains("more.csv: ") && refusal.contains(reason), "{refusal}");
    }
    for (text, reason) in [
        ("name,mark\n", "headings"),
        ("student,points,comment,version\n101,1,,2", "later"),
        ("student,points,comment,,\n101,1,Good, mostly.,", "more cells than the header"),
    ] {
        class.write("more.csv", text);
        assert!(class.refusal(&["class", "--tests=p3.lisp", "--adjust=more.csv"]).contains(reason));
    }
}

#[test]
fn an_adjustment_of_work_that_was_not_marked_is_pointed_out() {
    let class = canvas_class();
    class.write("class/roeal_104_9004_work.rar", b"Rar!\x1a\x07\0");
    class.write("more.csv", "student,points,comment\n104,5,Marked by eye.");
    let run = class.grade(&["class", "--tests=p3.lisp", "--adjust=more.csv"]);
    assert!(run.stderr.contains("(104) was not marked, so your adjustments give it no"), "{run}");
}

#[test]
fn a_download_with_times_is_held_against_the_due_time() {
    let class = Class::new();
    class.write("p3.lisp", P3);
    class.write("blackboard/P3_aa1_attempt_2025-03-03-23-59-30_game.lisp", RIGHT);
    class.write("blackboard/P3_bb2_attempt_2025-03-04-00-00-01_game.lisp", RIGHT);
    class.write("brightspace/1-500 - Ann A - Mar 3, 2025 1159 PM/game.lisp", RIGHT);
    class.write("brightspace/2-500 - Bob B - Mar 4, 2025 1201 AM/game.lisp", RIGHT);
    let mut metadata = String::new();
    for (number, day) in [(1, "01"), (2, "06")] {
        class.write(&format!("gradescope/submission_{number}/game.lisp"), RIGHT);
        metadata += &format!(
            "submission_{number}:\n  :submitters:\n  - :name: S{number}\n  \
             :created_at: 2025-03-{day} 12:00:00.123456000 Z\n"
        );
    }
    class.write("gradescope/submission_metadata.yml", metadata);
    for download in ["blackboard", "brightspace", "gradescope"] {
        let marks = class.marks(&[download, "--tests=p3.lisp", "--due=2025-03-03 23:59"]);
        assert_eq!([&marks[0].0["late"], &marks[1].0["late"]], [false, true], "{download}");
    }
    assert_eq!(class.marks(&["blackboard", "--tests=p3.lisp"])[1].0["late"], Value::Null);
}
