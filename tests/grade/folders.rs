//! An assignment as one folder: credit, rules, the solution, the hand-out and the autograder.

use std::io::Read;

use super::assignments::marks_by;
use crate::*;

const CONTEST: &str = r#"(rlisp:defassignment "p" :files ("game.lisp") :forbid (loop setq) :forbid-points 3)
(rlisp:deftest sane () (rlisp:is (eql 0 (solve 0)) "Nought squared is nought."))
(rlisp:deftest contest (:points 10 :requires (sane))
  (let ((solved (count-if (lambda (n) (eql (solve n) (* n n))) '(1 2 3 4))))
    (rlisp:measure "solved" solved)
    (rlisp:measure "missed" (/ (- 4 solved) 3) :best :lowest)
    (rlisp:credit (/ solved 4))))
"#;
const SQUARE: &str = "(defun solve (n) (* n n))";
const HALF: &str = "(defun solve (n) (if (< n 3) (* n n) n))";

fn scores(marks: &[Mark]) -> Vec<f64> {
    marks.iter().map(Mark::score).collect()
}

fn with_files(files: &[(&str, &str)]) -> Class {
    let class = Class::new();
    files.iter().for_each(|(name, text)| class.write(name, text));
    class
}

/// Unpacks the zip `name` into `folder`, and returns all its names and texts together.
fn unpack(class: &Class, name: &str, folder: &str) -> String {
    let file = fs::File::open(class.0.path().join(name)).unwrap();
    let (mut zip, mut all) = (zip::ZipArchive::new(file).unwrap(), Vec::new());
    zip.extract(class.0.path().join(folder)).unwrap();
    for index in 0..zip.len() {
        let mut entry = zip.by_index(index).unwrap();
        all.extend(entry.name_raw());
        entry.read_to_end(&mut all).unwrap();
    }
    String::from_utf8_lossy(&all).into()
}

#[test]
fn credit_measures_and_requirements_reach_every_output() {
    let class = with_files(&[
        ("p/tests.lisp", CONTEST),
        ("class/broken/game.lisp", "(defun solve (n) (if (zerop n) nil (* n n)))"),
        ("class/half/game.lisp", HALF),
        ("class/loops/game.lisp", "(load \"util\") (defun solve (n) (times n n))"),
        ("class/loops/util.lisp", "(defun times (a b) (setq a a) (loop repeat a sum b))"),
    ]);
    let marks = class.marks(&["class", "--tests=p", "--csv=marks.csv", "--feedback=out", "-j6"]);
    assert_eq!(scores(&marks), [0.0, 6.0, 8.0]);
    assert_eq!(marks[1].0["measures"], serde_json::json!({"solved": 2, "missed": 0.6666667}));
    assert_eq!(
        class.0.read("marks.csv"),
        "submission,score,max_score,sane,contest,student,forbidden operators,solved,missed\n\
         broken,0,11,0,0,broken,0,,\nhalf,6,11,1,5,half,0,2,0.6666667\nloops,8,11,1,10,loops,-3,4,0\n"
    );
    assert!(class.0.read("out/index.html").contains("<th class=\"number\">solved</th>"));
    assert!(class.0.read("out/loops.txt").contains("util.lisp:1:32: LOOP is not allowed"));
    let letter = class.0.read("out/broken.txt");
    assert!(
        letter.contains("(-1)\n          Nought squared is nought.\n          (eql 0"),
        "{letter}"
    );
    assert!(letter.contains("only once \"sane\" passes") && !letter.contains("tests.lisp"));

    class.grade(&["class/loops", "--tests=p", "--gradescope=results.json"]);
    let results: Value = serde_json::from_str(&class.0.read("results.json")).unwrap();
    let board = serde_json::json!([
        {"name": "solved", "value": 4},
        {"name": "missed", "value": 0, "order": "asc"},
    ]);
    assert_eq!((&results["score"], &results["leaderboard"]), (&8.into(), &board));
    let run = class.0.rlisp(&["test", "p", "class/half"]);
    assert!(run.stdout.contains("partly  contest") && run.stdout.ends_with("6 of 11 points.\n"));
}

#[test]
fn only_the_tests_give_credit() {
    let tests = r#"(rlisp:defassignment "p" :files ("game.lisp"))
        (rlisp:deftest one (:points 4) (rlisp:credit 1/4) (rlisp:measure "n" 9) (rlisp:is (solve 1)))"#;
    let programs = [
        "(defun solve (n) (rlisp:measure \"n\" 0) (rlisp:credit n))",
        "(defun rlisp:credit (n) n) (defun solve (n) t)",
        "(defun solve (n) nil)",
    ];
    let marks = marks_by(tests, &programs, &[]);
    assert_eq!(scores(&marks), [1.0, 1.0, 0.0]);
    assert!(marks.iter().all(|mark| mark.0["measures"]["n"] == 9));
}

#[test]
fn a_test_that_never_comes_to_its_credit_earns_nothing() {
    let tests = r#"(rlisp:defassignment "p" :files ("game.lisp"))
        (rlisp:deftest one (:points 10)
          (rlisp:measure "n" 123456789.5d0)
          (when (= 4 (solve 2)) (rlisp:credit 1/2)))"#;
    let marks = marks_by(tests, &[SQUARE, "(defun solve (n) 0)"], &[]);
    assert_eq!(scores(&marks), [5.0, 0.0]);
    assert_eq!(marks[0].0["measures"]["n"], 123456789.5);
}

#[test]
fn a_rule_covers_what_the_student_wrote_and_nothing_else() {
    let given = "(defun show (xs) (loop for x in xs do (print x)))";
    let tests = CONTEST.replace(":forbid ", ":support (\"engine.lisp\") :forbid ");
    let class = with_files(&[
        ("p/tests.lisp", &tests),
        (
            "p/engine.lisp",
            "(defmacro times ((loop n) &body body) `(loop for ,loop below ,n sum ,@body))",
        ),
        ("p/starter/game.lisp", &format!("{given} (defun solve (n) 0)")),
    ]);
    let programs = [
        (
            format!(
                "{given} (defun solve (n) (let ((loop 0)) (dotimes (i n loop) (incf loop n))))"
            ),
            11.0,
        ),
        (format!("{} {SQUARE}", given.replace("print", "princ")), 11.0),
        ("(load \"engine.lisp\") (defun solve (n) (times (loop n) n))".into(), 11.0),
        (format!("{} {SQUARE}", given.replace("(print x)", "(loop)")), 8.0),
        (format!("(defmacro again () `(loop)) {SQUARE}"), 8.0),
        (format!("(load (format nil \"~a\" \"old\")) {SQUARE}"), 8.0),
        (format!("(load \"old.txt\") {SQUARE}"), 8.0),
        // The starter passes a test, and earns nothing.
        ("(DEFUN SOLVE (N) 0)".into(), 0.0),
        (format!(";; Mine.\n{given}\n(defun solve (n)\n  0)"), 0.0),
    ];
    for (number, (program, _)) in programs.iter().enumerate() {
        class.write(&format!("class/{number}/game.lisp"), program);
        class.write(&format!("class/{number}/old.lisp"), "(setq x 1)");
        class.write(&format!("class/{number}/old.txt"), "(setq y 1)");
        class.write(&format!("class/{number}/tests.lisp"), format!("{tests} (loop)"));
    }
    let marks = class.marks(&["class", "--tests=p"]);
    assert_eq!(scores(&marks), programs.map(|(_, score)| score));

    let allowing = CONTEST.replace(":forbid (loop setq)", ":allow (* if)");
    let marks = marks_by(&allowing, &[SQUARE, "(defun solve (n) (expt n 2))"], &[]);
    assert_eq!(scores(&marks), [11.0, 8.0]);
}

#[test]
fn check_applies_the_rule_to_a_listed_file_in_a_folder() {
    let tests = CONTEST.replace("\"game.lisp\"", "\"game.lisp\" \"lib/util.lisp\"");
    let code = "(defun f () (loop))";
    let class =
        with_files(&[("tests.lisp", &tests), ("lib/util.lisp", code), ("lib/x.lisp", code)]);
    let is_breach = |file| class.0.rlisp(&["check", file]).stderr.contains("LOOP is not allowed");
    assert_eq!(["lib/util.lisp", "lib/x.lisp"].map(is_breach), [true, false]);
}

#[test]
fn a_stand_in_has_a_fault_charged_once() {
    let tests = r#"(rlisp:defassignment "p" :files ("game.lisp"))
        (rlisp:deftest twice () (rlisp:is (= 6 (twice 3))))
        (rlisp:defstand-in twice (n) (:test twice) (* 2 n))
        (rlisp:deftest four-times (:points 2) (rlisp:is (= 12 (four-times 3))))"#;
    let wrong = "(defun twice (n) (+ 2 n))";
    let programs = ["(twice (twice n))", "(twice n)"]
        .map(|body| format!("{wrong} (defun four-times (n) {body})"));
    let marks = marks_by(tests, &[&programs[0], &programs[1]], &[]);
    assert_eq!(scores(&marks), [2.0, 0.0]);
    marks[0].assert_lost(&["twice"], "charged once");
}

#[test]
fn a_fault_in_the_folder_stops_the_run() {
    let class = with_files(&[("p/solution/game.lisp", HALF), ("ann/game.lisp", SQUARE)]);
    class.write("p/more.lisp", "(rlisp:deftest more () (solve 1))");
    for (tests, reason) in [
        (CONTEST.into(), "solution/ earns 6.00 of 11"),
        (CONTEST.replace("(sane)", "(contest)"), "no test above this one"),
        (CONTEST.replace("(loop setq)", "'(loop)"), "with no quote"),
        (CONTEST.replace(":forbid ", ":support (\"solution/\") :forbid "), "or the solution"),
        (CONTEST.replace(":forbid ", ":mazes \"..\" :forbid "), "outside the tests' folder"),
        (
            format!("{CONTEST}(rlisp:deftest x () :hidden t (solve 1))"),
            "inside the list of options",
        ),
        (format!("{CONTEST}(load \"more.lisp\")"), "move it to tests.lisp itself"),
        (format!("{CONTEST}(rlisp:deftest dfs (:built-in t))"), "no built-in test called \"dfs\""),
    ] {
        class.write("p/tests.lisp", tests);
        let refusal = class.refusal(&["ann", "--tests=p", "--csv=marks.csv"]);
        assert!(refusal.contains(reason), "{refusal}");
        assert_eq!(class.0.rlisp(&["handout", "p", "p.zip"]).status, Some(2));
    }
    assert!(["marks.csv", "p.zip"].iter().all(|name| !class.0.path().join(name).exists()));
}

#[test]
fn a_handout_has_nothing_of_a_hidden_test_or_the_solution() {
    let tests = r#";;; SECRET: a note to self.
        (rlisp:defassignment "p" :files ("game.lisp") :support ("data/") :forbid (loop))
        (import '(rlisp:deftest rlisp:is))
        (defun number-in (file) (with-open-file (in file) (read in)))
        (defun expected (n) (list 'secret (* n n)))
        (defun unused-secret () 1)
        (defparameter *cases* '(secret))
        (defparameter *public* '())
        (push 2 *public*)
        (setf *cases* (list (number-in "data/secret.txt") (number-in "secret-too.txt")))
        #+nil (deftest old () secret)
        (deftest secret (:hidden t) (dolist (n *cases*) (is (= (second (expected n)) (solve n)))))
        (rlisp:defstand-in solve (n) (:test secret) 'secret)
        (deftest shown (:requires (secret))
          (let ((expected (number-in "data/four.txt"))) (is (= expected (solve (first *public*))))))"#;
    let starter = "(defun solve (n) (loop repeat 1 return 4))";
    let class = with_files(&[
        ("p/tests.lisp", tests),
        ("p/data/four.txt", "4"),
        ("p/data/secret.txt", "77"),
        ("p/secret-too.txt", "78"),
        ("p/starter/game.lisp", starter),
        ("p/solution/game.lisp", &format!("{SQUARE} ; SECRET")),
    ]);
    let run = class.0.rlisp(&["handout", "p", "p.zip"]);
    assert!(run.stdout.contains("with game.lisp, data/four.txt and tests.lisp."), "{run}");
    let all = unpack(&class, "p.zip", "ann");
    assert!(!all.to_lowercase().contains("secret"), "{all}");

    let rlisp = |arguments: &[&str]| common::rlisp_in(&class.0.path().join("ann"), arguments, "");
    assert!(rlisp(&["test", "tests.lisp"]).stdout.contains("The code is the starter's"));
    assert_eq!(rlisp(&["check", "game.lisp"]).status, Some(0));
    class.write("ann/game.lisp", format!("{starter}\n(defun more () (loop))"));
    let checked = rlisp(&["check", "game.lisp", "--json"]).stdout;
    let breaches: Vec<_> = checked.lines().filter(|it| it.contains("forbidden-operator")).collect();
    assert!(matches!(breaches[..], [one] if one.contains("\"line\":2,\"column\":17")), "{checked}");
    class.write("ann/game.lisp", SQUARE);
    assert!(rlisp(&["test", "tests.lisp"]).stdout.ends_with("1 of 1 tests passed.\n"));

    for taken in ["p/tests.lisp", "p/starter/p.zip"] {
        assert_eq!(class.0.rlisp(&["handout", "p", taken]).status, Some(2));
    }
    assert_eq!(class.0.read("p/tests.lisp"), tests);
}

#[test]
fn a_handout_leaves_out_a_hidden_file_whose_path_is_put_together() {
    let tests = r#"(rlisp:defassignment "p" :files ("game.lisp") :support ("data/"))
        (defparameter *scale* 1)
        (defun passes (file)
          (with-open-file (in (merge-pathnames file "data/x.txt"))
            (= (solve (read in)) (* *scale* (read in)))))
        (rlisp:deftest shown () (rlisp:is (passes "one")))
        (rlisp:deftest unseen (:hidden t) (rlisp:is (and (passes "two.txt") (passes "three"))))"#;
    let class = with_files(&[
        ("p/tests.lisp", tests),
        ("p/data/one.txt", "1 1"),
        ("p/data/two.txt", "2 4"),
        ("p/data/three.txt", "3 9"),
        ("p/solution/game.lisp", SQUARE),
    ]);
    let run = class.0.rlisp(&["handout", "p", "p 3.zip"]);
    assert!(run.stdout.contains("with data/one.txt and tests.lisp."), "{run}");
    assert!(run.stdout.ends_with("=p+3.zip\n") && run.stderr.contains("uses *scale* too"), "{run}");

    class.write("p/starter/game.lisp.bak", SQUARE);
    let run = class.0.rlisp(&["handout", "p", "p 3.zip"]);
    assert!(run.stderr.contains("game.lisp.bak would hand out a copy of solution/"), "{run}");
    assert!(
        class
            .refusal(&["p/solution", "--tests=p", "--csv=p/solution/game.lisp"])
            .contains("not be overwritten")
    );
}

#[test]
fn a_new_folder_works_as_its_message_says() {
    let class = Class::new();
    assert!(class.0.rlisp(&["new", "--assignment", "."]).stdout.contains("rlisp handout ."));
    assert!(class.0.rlisp(&["test", "."]).stdout.ends_with("for 5 of 5 points.\n"));
    assert_eq!(class.0.rlisp(&["handout", ".", "handout.zip"]).status, Some(0));
    assert_eq!(scores(&class.marks(&["handout.zip", "--tests=."])), [0.0]);
}

#[test]
fn the_search_assignment_can_be_copied_and_varied() {
    let class = Class::new();
    class.0.rlisp(&["new", "--assignment", "--from=search", "p2"]);
    let tests = class
        .0
        .read("p2/tests.lisp")
        .replace(":files", ":mazes \"secret\" :forbid (dolist) :files");
    let kept =
        tests.lines().filter(|line| !line.contains("deftest") || line.contains("\"bfs: mazes"));
    let own = "(rlisp:deftest g (:points 2) (rlisp:is (= 3 (g '(nil nil 3)))))";
    class.write("p2/tests.lisp", kept.chain([own]).collect::<Vec<_>>().join("\n"));
    class.write("p2/secret/borderless.lay", "3 1\nS G\n");
    class.hand_in("ann", &Work::correct());
    let mark = class.marks(&["ann", "--tests=p2"]).remove(0);
    mark.assert_lost(&["bfs: mazes"], "borderless");
    assert_eq!((mark.score(), &mark.0["max_score"]), (1.0, &2.5.into()));
    class.0.rlisp(&["handout", "p2", "."]);
    assert!(!unpack(&class, "search.zip", "bob").contains("secret"));
}

#[test]
fn a_deadline_leaves_each_test_its_share() {
    let tests = r#"(rlisp:defassignment "p" :files ("game.lisp"))
        (rlisp:deftest endless (:timeout 9000) (solve 0))
        (rlisp:deftest quick (:points 2) (solve 1))"#;
    let program = "(defun solve (n) (when (zerop n) (sleep 9000)))";
    let marks = marks_by(tests, &[program], &["--deadline=12", "-j1"]);
    marks[0].assert_lost(&["endless"], "to leave time for the others");
    marks_by(tests, &[program], &["--deadline=0.001"])[0].assert_rejected("time for the whole");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn an_endless_form_is_not_charged_to_each_share_of_a_deadline() {
    let tests = (0..12).map(|n| format!("(rlisp:deftest t{n} () (rlisp:is (solve {n})))"));
    let tests =
        format!("(rlisp:defassignment \"p\" :files (\"game.lisp\")) {}", String::from_iter(tests));
    let marks = marks_by(
        &tests,
        &[&format!("(loop) {SQUARE}")],
        &["--timeout", "5", "--deadline=58", "-j1"],
    );
    assert_eq!(scores(&marks), [12.0]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_example_goes_from_its_folder_to_an_adjusted_gradebook() {
    let folder = format!("{}/examples/rush-hour", env!("CARGO_MANIFEST_DIR"));
    let class = with_files(&[
        ("book.csv", "Student,ID,P3 (9)\n\"Doe, Jo\",101,\n\"Roe, Al\",102,\n\"Poe, Ed\",103,\n"),
        ("adjustments.csv", "student,points,comment\nJo Doe,-0.5,No comments.\n"),
    ]);
    assert_eq!(class.0.rlisp(&["handout", &folder, "p3.zip", "--timeout=200"]).status, Some(0));
    assert!(!unpack(&class, "p3.zip", "copy").contains("secret"));
    let solution = project_file("examples/rush-hour/solution/heuristic.lisp");
    let greedy = solution.replace("(+ 1 (length blockers)", "(+ 2 (length blockers)");
    let download = files(&[
        ("doejo_101_9001_heuristic.lisp", solution.as_bytes()),
        ("roeal_LATE_102_9002_heuristic.lisp", greedy.as_bytes()),
        ("poeed_103_9003_p3.zip", &fs::read(class.0.path().join("p3.zip")).unwrap()),
    ]);
    class.write("class.zip", zipped(&download));
    let options = ["--gradebook=book.csv", "--column=P3", "--adjust=adjustments.csv"];
    class.marks(&[&["class.zip", "--tests", &folder], &options[..]].concat());
    assert_eq!(
        class.0.read("book-marked.csv"),
        "Student,ID,P3 (9)\n\"Doe, Jo\",101,9.5\n\"Roe, Al\",102,2\n\"Poe, Ed\",103,0\n"
    );
}
