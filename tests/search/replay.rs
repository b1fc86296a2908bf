//! The data of a replay. `crates/course/tests` tests the viewer that shows it.

use insta::assert_snapshot;
use serde_json::{Value, json};

use super::output;
use crate::common::Folder;

const BEND: &str = "5 4\n%%%%%\n%S%G%\n%   %\n%%%%%\n";

fn folder() -> Folder {
    Folder::new().with("bend", BEND).with("own.lisp", include_str!("forgetful.lisp"))
}

fn data_of(page: &str) -> Value {
    let (_, rest) = page.split_once("type=\"application/json\">").unwrap();
    serde_json::from_str(rest.split_once("</script>").unwrap().0).unwrap()
}

fn solved(folder: &Folder, arguments: &[&str]) -> Value {
    output(folder.rlisp(&[&["solve", "--html", "page"], arguments].concat()));
    data_of(&folder.read("page"))
}

fn replay_json(arguments: &str) -> Value {
    let call = format!("(progn (princ (rlisp/draw:replay-json {arguments})) (values))");
    let run = folder().rlisp(&["maze.lisp", "draw.lisp", "own.lisp", "-e", &call]);
    serde_json::from_str(&output(run)).unwrap()
}

/// A line for each node of a run's tree.
fn outline(run: &Value) -> String {
    let line = |(index, node): (usize, &Value)| {
        let [state, parent, entered, g, h, f] =
            ["state", "parent", "entered", "g", "h", "f"].map(|field| &node[field]);
        format!("{index}: {state} from {parent}, entered {entered}, g {g}, h {h}, f {f}\n")
    };
    let nodes = run["tree"]["nodes"].as_array().unwrap().iter().enumerate();
    format!("{}, path {}\n{}", run["name"], run["tree"]["path"], String::from_iter(nodes.map(line)))
}

#[test]
fn a_students_repeat_visits_are_kept_with_their_costs() {
    let data = solved(&folder(), &["bend", "--load", "own.lisp", "-a", "bfs,forgetful"]);
    assert_eq!((&data["version"], &data["kind"]), (&json!(1), &json!("maze")));
    let [ours, theirs] = [0, 1].map(|run| &data["runs"][run]["walk"]);
    assert_eq!(ours["cells"], json!([6, 11, 12, 13, 8]));
    assert_eq!(theirs["cells"], json!([6, 11, 6, 12, 11, 13, 11, 6, 12, 8]));
    assert_eq!(theirs["g"], json!([0, 1, 2, 2, 3, 3, 3, 4, 4, 4]));
    assert_eq!([6, 11, 12, 13, 8].map(|cell| &data["grid"]["h"][cell]), [2, 3, 2, 1, 0]);
    assert_eq!(theirs["f"], Value::Null);
}

#[test]
fn wrong_costs_are_shown_as_the_student_has_them() {
    let slips = "(defun make-child (node move) (list (car move) (cons (cadr move) (cadr node)) 1))
                 (defun f (node goal) (h node goal))";
    let folder = folder().with("slips.lisp", slips);
    folder.rlisp(&["solve", "bend", "--load", "slips.lisp", "--html", "page"]);
    let walk = &data_of(&folder.read("page"))["runs"][0]["walk"];
    assert_eq!((&walk["g"], &walk["f"]), (&json!([0, 1, 1, 1, 1]), &json!([2, 3, 2, 1, 0])));
}

#[test]
fn lisp_returns_the_data_of_the_page() {
    let from_lisp = replay_json("(load-maze-problem \"bend\") '(bfs a*) :title \"bend\"");
    assert_eq!(from_lisp, solved(&folder(), &["bend", "-a", "bfs,a*"]));
}

#[test]
fn another_problem_is_a_tree() {
    let roads = "(roads 'a 'e '((a b 5) (a c 1) (c b 1) (b d 1) (c a 1) (d e 1)))";
    let data = replay_json(&format!("{roads} '(bfs ucs forgetful)"));
    assert_snapshot!(String::from_iter(data["runs"].as_array().unwrap().iter().map(outline)));
}

#[test]
fn a_large_tree_says_what_is_left_out() {
    let chain = "(roads 0 100 (loop for n below 100 collect (list n (1+ n) 1))) 'bfs";
    assert_eq!(
        replay_json(chain)["runs"][0]["omitted"],
        "Only the first 35 of 100 expansions are drawn, and the solution. \
         The solution is cut off after 40 of its 100 actions."
    );
    let fan = "(roads 0 1 (loop for n from 1 to 100 collect (list 0 n 1))) 'bfs";
    let run = &replay_json(fan)["runs"][0];
    assert_eq!(run["tree"]["nodes"].as_array().unwrap().len(), 10);
    assert_eq!(run["omitted"], "91 more frontier nodes would not fit.");
}

#[test]
fn a_large_maze_takes_a_few_bytes_a_cell() {
    const SIDE: usize = 200;
    let mut rows = vec![" ".repeat(SIDE); SIDE];
    rows[0].replace_range(..1, "S");
    rows[SIDE - 1].replace_range(SIDE - 1.., "G");
    let folder = Folder::new().with("field", format!("{SIDE} {SIDE}\n{}\n", rows.join("\n")));
    let data = solved(&folder, &["field", "-a", "bfs"]);
    assert_eq!(data["runs"][0]["walk"]["expansions"], SIDE * SIDE - 1);
    assert!(data.to_string().len() < 7 * SIDE * SIDE);
}
