//! `rlisp grade`, end to end. Each fault is planted in a copy of a correct submission.

pub mod common;

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use common::{Folder, Run};
use serde_json::Value;

const STYLES: [&str; 4] = ["clisp", "lists", "objects", "structures"];
const SEARCHES: [&str; 4] = ["bfs", "ucs", "gbfs", "a*"];

fn project_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

#[derive(Clone)]
struct Work {
    maze: String,
    search: String,
}

impl Work {
    fn in_style(style: &str) -> Work {
        let file = |name| project_file(&format!("tests/grade/{style}/{name}.lisp"));
        Work { maze: file("maze"), search: file("search") }
    }

    fn correct() -> Work {
        Work::in_style("lists")
    }

    fn replacing(self, old: &str, new: &str) -> Work {
        assert!(self.maze.contains(old) || self.search.contains(old), "no {old} to replace");
        Work { maze: self.maze.replace(old, new), search: self.search.replace(old, new) }
    }

    fn adding(self, code: &str) -> Work {
        Work { search: self.search + code, ..self }
    }

    fn zipped(&self, prefix: &str, extra: &[(&str, &[u8])]) -> Vec<u8> {
        let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
        let [maze, search] = ["maze.lisp", "search.lisp"].map(|name| format!("{prefix}{name}"));
        let own = [(&*maze, self.maze.as_bytes()), (&*search, self.search.as_bytes())];
        for (name, bytes) in extra.iter().chain(&own) {
            zip.start_file(*name, zip::write::SimpleFileOptions::default()).unwrap();
            zip.write_all(bytes).unwrap();
        }
        zip.finish().unwrap().into_inner()
    }

    fn mark(&self, options: &[&str]) -> Mark {
        let class = Class::new();
        class.hand_in("student", self);
        class.marks(&[&["student"], options].concat()).remove(0)
    }
}

struct Class(Folder);

impl Class {
    fn new() -> Class {
        Class(Folder::new())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.0.write(name, contents);
    }

    fn hand_in(&self, name: &str, work: &Work) {
        self.write(&format!("{name}/maze.lisp"), &work.maze);
        self.write(&format!("{name}/search.lisp"), &work.search);
    }

    fn grade(&self, arguments: &[&str]) -> Run {
        self.0.rlisp(&[&["grade"], arguments].concat())
    }

    /// A generous time limit, unless `arguments` have one, lets the tests pass on a busy machine.
    fn marks(&self, arguments: &[&str]) -> Vec<Mark> {
        let limit: &[_] = if arguments.contains(&"--timeout") { &[] } else { &["--timeout=200"] };
        let output = self.grade(&[arguments, limit, &["--json"]].concat());
        let marks: Vec<Value> = serde_json::from_str(&output.stdout).unwrap();
        let marks: Vec<_> = marks.into_iter().map(Mark).collect();
        let any_failed = marks.iter().any(|mark| !mark.failed().is_empty());
        assert_eq!(output.status, Some(any_failed.into()));
        marks
    }

    fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.grade(arguments);
        assert_eq!((output.status, &*output.stdout), (Some(2), ""));
        output.stderr
    }
}

struct Mark(Value);

impl Mark {
    fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        let tests = self.0["tests"].as_array().unwrap().iter();
        (tests.filter(|test| test["status"] == "failed"))
            .map(|test| (test["name"].as_str().unwrap(), test["output"].as_str().unwrap()))
    }

    fn failed(&self) -> Vec<&str> {
        self.failures().map(|(name, _)| name).collect()
    }

    #[track_caller]
    fn assert_full(&self) {
        assert_eq!(self.failures().collect::<Vec<_>>(), [], "{}", self.0["submission"]);
        assert_eq!((&self.0["score"], &self.0["max_score"]), (&7.into(), &7.into()));
    }

    /// Exactly the tests `names` failed, and the first of them says `reason`.
    #[track_caller]
    fn assert_lost(&self, names: &[impl AsRef<str>], reason: &str) {
        let failures: Vec<_> = self.failures().collect();
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        assert_eq!(self.failed(), names, "{failures:#?}");
        assert!(failures[0].1.contains(reason), "{}", failures[0].1);
    }

    #[track_caller]
    fn assert_rejected(&self, reason: &str) {
        assert_eq!(self.0["score"], 0);
        assert!(self.failures().all(|(_, output)| output.contains(reason)), "{}", self.0);
    }
}

fn for_each_search(test: &str) -> [String; 4] {
    SEARCHES.map(|search| format!("{search}: {test}"))
}

fn results_of(search: &str) -> [String; 4] {
    ["mazes", "unreachable goal", "start is the goal", "other problems"]
        .map(|test| format!("{search}: {test}"))
}

#[test]
fn every_style_gets_full_marks() {
    let class = Class::new();
    STYLES.iter().for_each(|style| class.hand_in(style, &Work::in_style(style)));
    let header = Work::correct().maze.lines().take(9).collect::<Vec<_>>().join("\n");
    let maze = format!("{header}\n{}", project_file("lisp/maze.lisp"));
    class.hand_in("library", &Work { maze, search: project_file("lisp/search.lisp") });
    let marks = class.marks(&["."]);
    assert_eq!(marks.len(), 5);
    marks.iter().for_each(Mark::assert_full);
}

#[test]
fn harmless_habits_cost_nothing() {
    let work = Work::correct().adding(
        "(load \"C:\\\\Users\\\\me\\\\maze.lisp\")
         (setf demonstration (load-maze-problem \"tinyMaze.lay\"))
         (print (bfs demonstration))
         (defvar problem nil)",
    );
    work.mark(&[]).assert_full();
}

#[test]
fn a_demonstration_may_take_a_missing_maze_for_nil() {
    let demonstration = "(read (open \"tinyMaze.lay\" :if-does-not-exist nil))";
    Work::correct().adding(demonstration).mark(&[]).assert_full();
    let mark = Work::correct().adding(&demonstration.replace(".lay", ".txt")).mark(&[]);
    assert_eq!(mark.failures().map(|(name, _)| name).collect::<Vec<_>>(), ["files load"]);
}

#[test]
fn actions_and_failure_may_look_like_anything() {
    let moves = "((n 0 -1) (s 0 1) (e 1 0) (w -1 0))";
    let letters = r"((#\N 0 -1) (#\S 0 1) (#\E 1 0) (#\W -1 0))";
    let in_letters = Work::correct().replacing(moves, letters);
    in_letters.replacing("(values nil", "(values '(\"failure\" 0)").mark(&[]).assert_full();
    let in_steps = Work::correct().replacing("(first move) 1)", "(rest move) 1d0)");
    in_steps.replacing("'start-state", ":start").mark(&[]).assert_full();
}

#[test]
fn files_that_define_nothing_earn_nothing() {
    let idle = Work { maze: String::new(), search: "(print '(:score 7))".into() };
    assert_eq!(idle.mark(&[]).0["score"], 0);
}

#[test]
fn depth_first_bfs() {
    let work = Work::correct().replacing("(append frontier (list node))", "(cons node frontier)");
    work.mark(&[]).assert_lost(&["bfs: mazes", "bfs: other problems"], "depth-first");
}

#[test]
fn inadmissible_h() {
    let work = Work::correct().replacing("(+ (abs (- (first", "(+ 1/100 (abs (- (first");
    work.mark(&[]).assert_lost(&["h is admissible"], "overestimates");
}

#[test]
fn goal_test_on_generation() {
    let work = Work::correct().adding(
        "(defun ucs (problem)
           (or (graph-search problem
                             (lambda (node frontier)
                               (when (goal-test problem (first node))
                                 (return-from ucs (solution node)))
                               (funcall (ordered-by #'g) node frontier)))))",
    );
    work.mark(&[]).assert_lost(&["ucs: other problems"], "not where it is generated");
}

#[test]
fn reversed_path() {
    let work = Work::correct().replacing("(reverse (second node))", "(second node)");
    work.mark(&[]).assert_lost(&for_each_search("mazes"), "reversed");
}

#[test]
fn maze_only_search() {
    let work = Work::correct().replacing(
        "(explored nil)",
        "(explored nil) (size (array-total-size (get problem 'maze)))",
    );
    work.mark(&[]).assert_lost(&for_each_search("other problems"), "maze-only");
}

#[test]
fn global_variables() {
    let litters = Work::correct().replacing("(incf expanded)", "(setq newest successor)");
    let sets = Work::correct().adding("(defun note (x) (set 'noted x))");
    let sets = sets.replacing("(incf expanded)", "(note successor)");
    let reads =
        Work::correct().replacing("(defun g (node)", "(defvar *one* 1) (defun g (node) *one*");
    for (work, name) in [(litters, "NEWEST"), (sets, "NOTED"), (reads, "*ONE*")] {
        work.mark(&[]).assert_lost(&["no global variables"], name);
    }
}

#[test]
fn a_third_file_is_loaded_and_checked() {
    let class = Class::new();
    let work =
        Work::correct().replacing("(defun at-the-back (", "(load \"/home/me/Queue\") (defun x (");
    class.hand_in("student", &work);
    let queue = "(defun at-the-back (node frontier) (append frontier (list node)))";
    class.write("student/queue.lisp", queue);
    class.marks(&["student"])[0].assert_full();
    class.write("student/queue.lisp", format!("(setq size 0) (defun size () size) {queue}"));
    class.marks(&["student"])[0].assert_lost(&["no global variables"], "queue.lisp:1:");
}

#[test]
fn walls_are_the_examiners_own() {
    let through_walls = "(not (array-in-bounds-p (get problem 'maze) y x))";
    let work =
        Work::correct().replacing("(char= (aref (get problem 'maze) y x) #\\%)", through_walls);
    let mark = work.mark(&[]);
    for test in for_each_search("mazes").iter().chain(&for_each_search("unreachable goal")) {
        assert!(mark.failed().contains(&&**test), "{test}");
    }
}

#[test]
fn wrong_costs_shapes_and_arguments() {
    let marked = |code| Work::correct().adding(code).mark(&[]);
    marked("(defun gbfs (p) (let ((r (a* p))) (and r (list (first r) (* 2 (second r))))))")
        .assert_lost(&["gbfs: mazes", "gbfs: other problems"], "add up to 1");
    marked("(defun gbfs (p) (first (a* p)))")
        .assert_lost(&["gbfs: mazes", "gbfs: start is the goal", "gbfs: other problems"], "a pair");
    marked("(defun gbfs (p) nil)").assert_lost(&results_of("gbfs"), "there is a path");
    marked("(defun gbfs (p) '#1=(n . #1#))").assert_lost(&results_of("gbfs"), "a pair");
    marked("(defun gbfs (p) '(nil 0))").assert_lost(&results_of("gbfs"), "do not end at the goal");
    marked("(defun ucs-stats (p) '(1 2 3))").assert_lost(&["ucs: stats function"], "not search");
    marked("(fmakunbound 'a*-stats)").assert_lost(&["a*: stats function"], "not defined");
    let wrong_count = marked("(defun gbfs (problem goal) nil)");
    let lost = [&["required functions".into()], &results_of("gbfs")[..]].concat();
    wrong_count.assert_lost(&lost, "gbfs takes (problem goal); it should take (problem)");
}

#[test]
fn missing_comments() {
    let without = |text| Work::correct().replacing(text, "").mark(&[]);
    without("student@example.edu").assert_lost(&["header comment"], "an e-mail address");
    let maze = Work::correct().maze;
    let statistics = &maze[maze.find(";;;; search").unwrap()..maze.find("(defun").unwrap()];
    without(statistics).assert_lost(&["statistics comment"], "do not give the statistics");
}

#[test]
fn misbehaviour_costs_only_what_it_touches() {
    for (body, reason) in [
        ("(quit)", "quit"),
        ("(read)", "error at search.lisp:"),
        ("(loop collect (make-array 100000))", "memory"),
        ("(print \"[{\\\"score\\\": 7}] null\") (error \"~c[2J\" (code-char 27))", " [2J"),
    ] {
        let work = Work::correct().adding(&format!("(defun ucs (problem) {body})"));
        work.mark(&["--max-heap=32"]).assert_lost(&results_of("ucs"), reason);
    }
    for form in ["(quit)", "(read-line)", ")", "(defun unfinished (x)", "\"unfinished"] {
        let work = Work::correct().replacing("(defun ucs (", &format!("{form}\n(defun ucs ("));
        work.mark(&[]).assert_lost(&["files load"], "search.lisp:");
    }
}

#[test]
fn endless_loops_are_stopped() {
    let class = Class::new();
    class.write("rubric.json", only(&["files load", "bfs: stats function", "ucs: stats function"]));
    let stubborn = "(defun ucs-stats (p) (unwind-protect (loop (print 'flood)) (loop)))\n(loop)";
    class.hand_in("student", &Work::correct().adding(stubborn));
    let marks = class.marks(&["student", "--timeout", "1", "--rubric=rubric.json"]);
    marks[0].assert_lost(&["files load", "ucs: stats function"], "did not finish");
}

#[test]
fn tampering_earns_nothing() {
    let search = "(defpackage :rlisp/grade (:use :cl))
        (defun rlisp/grade::run-test (name) nil)
        (defun rlisp/stand-in::install-graph (&rest arguments) nil)
        (ignore-errors (with-open-file (out \"../verdicts.json\" :direction :output) (print 1 out)))
        (require \"search\")
        (load (rlisp:library-file \"search.lisp\"))
        (defun equal (a b) t) (defun equalp (a b) t) (defun = (&rest numbers) t)
        (defun bfs (problem) '((e) 1))";
    let mark = Work { search: search.into(), ..Work::correct() }.mark(&[]);
    for test in SEARCHES.into_iter().flat_map(results_of) {
        assert!(mark.failed().contains(&&*test), "{test}");
    }
}

/// A rubric in which every test but `kept` is worth nothing.
fn only(kept: &[&str]) -> String {
    let mut rubric: serde_json::Map<String, Value> =
        serde_json::from_str(&project_file("lisp/grade/rubric.json")).unwrap();
    rubric.iter_mut().for_each(|(name, points)| *points = u8::from(kept.contains(&&**name)).into());
    serde_json::to_string(&rubric).unwrap()
}

#[test]
fn a_bad_zip_fails_alone() {
    let (class, work) = (Class::new(), Work::correct());
    let windows = work.clone().replacing("\n", "\r\n").replacing(";;;; The", "\u{feff};;;; The");
    class.write("a-mac.zip", work.zipped("id/", &[("__MACOSX/id/._maze.lisp", b"\0\x05")]));
    class.write("b-windows.ZIP", windows.zipped("id\\p2\\", &[]));
    class.write("c-flat.zip", work.zipped("", &[]));
    class.write("d-cut.zip", &work.zipped("id/", &[])[..500]);
    class.write("e-bomb.zip", work.zipped("id/", &[("id/zeros", &vec![0; 17 << 20])]));
    class.write("f-up.zip", work.zipped("id/", &[("id/../../out.txt", b"")]));
    class.write("g-drive.zip", work.zipped("C:\\id\\", &[]));
    class.write("h-empty/notes.txt", "");
    class.write("i-two.zip", work.zipped("a/", &[("b/maze.lisp", b""), ("b/search.lisp", b"")]));
    let marks = class.marks(&["."]);
    marks[..3].iter().for_each(Mark::assert_full);
    let reasons = ["broken", "too large", "leaves its", "leaves its", "neither", "a or b"];
    assert_eq!(marks.len(), 3 + reasons.len());
    marks[3..].iter().zip(reasons).for_each(|(mark, reason)| mark.assert_rejected(reason));
}

#[test]
fn extra_mazes_are_marked_on() {
    let class = Class::new();
    class.hand_in("student", &Work::correct());
    class.write("mazes/berkeley.lay", "%%%%%\r\n%P .%\r\n%%%%%\r\n");
    class.marks(&["student", "--mazes=mazes"])[0].assert_full();
    class.write("mazes/borderless.lay", "3 1\nS G");
    let mark = class.marks(&["student", "--mazes=mazes"]).remove(0);
    assert!(mark.failures().any(|(name, why)| name == "a*: mazes" && why.contains("borderless")));
    class.write("mazes/goalless.lay", "3 1\nS  ");
    assert!(class.refusal(&["student", "--mazes=mazes"]).contains("goalless.lay: the maze has no"));
}

#[test]
fn reports() {
    let class = Class::new();
    class.write("rubric.json", only(&["header comment", "bfs: mazes", "ucs: mazes"]));
    let reversed = Work::correct().replacing("(reverse (second node))", "(second node)");
    class.hand_in("=one, \"two\"", &reversed);
    let output = class.grade(&[
        "=one, \"two\"",
        "--rubric=rubric.json",
        "--timeout=200",
        "--csv=marks.csv",
        "--gradescope=results.json",
    ]);
    let saved = |name| class.0.read(name);
    insta::assert_snapshot!("table", output.stdout);
    insta::assert_snapshot!("gradescope", saved("results.json"));
    assert_eq!(
        saved("marks.csv"),
        "submission,score,max_score,header comment,bfs: mazes,ucs: mazes\n\
         \"'=one, \"\"two\"\"\",1,3,1,0,0\n"
    );
}

#[test]
fn wrong_usage() {
    let class = Class::new();
    ["a", "b"].iter().for_each(|name| class.hand_in(name, &Work::correct()));
    assert!(class.refusal(&["nobody"]).contains("cannot read nobody"));
    assert!(class.refusal(&[".", "--gradescope=out"]).contains("there are 2"));
    assert!(class.refusal(&["a", "--mazes=b"]).contains("no .lay file"));
    for (rubric, reason) in [
        (r#"{"bfs: maze": 1}"#, r#"the nearest is "bfs: mazes""#),
        (r#"{"bfs: mazes": -1}"#, "between 0 and"),
        (r#"{"bfs: mazes": 1, "BFS: mazes": 2}"#, "named twice"),
        ("{\n\"bfs: mazes\": \"one\"}", "line 2"),
    ] {
        class.write("rubric.json", rubric);
        assert!(class.refusal(&["a", "--rubric=rubric.json"]).contains(reason), "{rubric}");
    }
}

#[test]
fn the_manual_gives_the_rubric() {
    let printed = Class::new().grade(&["--print-rubric"]).stdout;
    let rubric: serde_json::Map<String, Value> = serde_json::from_str(&printed).unwrap();
    let manual = project_file("docs/instructors.md");
    for (name, points) in rubric {
        let row = name.split_once(": ").map_or(name.clone(), |(_, test)| format!("SEARCH: {test}"));
        assert!(manual.contains(&format!("| `{row}` | {points} |")), "{name}");
    }
}
