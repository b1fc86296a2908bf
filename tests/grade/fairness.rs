//! Marks that survive an appeal: the algorithms told apart, one fault charged once, and dialects.

use crate::*;

const RESULT: &str = "(list (second node) (third node))";
const KEPT_SORT: &str = "(setf frontier (stable-sort frontier #'< :key priority))";
const BY_H: &str = "(lambda (n) (h n (get problem 'goal-state)))";
const BY_F: &str = "(lambda (n) (f n (get problem 'goal-state)))";

fn tables() -> Work {
    Work::in_style("tables")
}

fn changed(old: &str, new: &str) -> Mark {
    tables().replacing(old, new).mark(&[])
}

fn discarding_sort() -> Work {
    tables().replacing(KEPT_SORT, "(sort frontier #'< :key priority)")
}

impl Mark {
    /// The score is in the range that is fair, and only the test `name` failed, saying `reason`.
    #[track_caller]
    fn assert_charged(&self, fair: std::ops::RangeInclusive<f64>, name: &str, reason: &str) {
        assert!(fair.contains(&self.score()), "{}", self.0);
        self.assert_lost(&[name], reason);
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_star_must_follow_the_heuristic() {
    let test = "a*: other problems";
    changed(BY_F, "#'third").assert_charged(5.5..=6.7, test, "a* never uses the heuristic");
    changed(BY_F, "(lambda (n) (h n (get problem 'goal-state)) (third n))").assert_charged(
        5.5..=6.7,
        test,
        "does not follow the heuristic",
    );
    changed("(+ (third node) (h node goal))", "(third node)").assert_charged(
        6.0..=6.9,
        "problem functions",
        "f ignores h",
    );
    let informed = tables().adding("(defun ucs (problem) (a* problem))").mark(&[]);
    informed.assert_charged(5.5..=6.7, "ucs: other problems", "not a uniform-cost search");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn greedy_search_must_take_the_lowest_h() {
    for (priority, reason) in [
        ("nil", "gbfs never uses the heuristic"),
        ("#'third", "gbfs never uses the heuristic"),
        (BY_F, "as a* would"),
        ("(lambda (n) (- (h n (get problem 'goal-state))))", "enters the node with the highest h"),
        (
            "(lambda (n) (- (h n (get problem 'goal-state)) (* 1000 (length (second n)))))",
            "whole frontier",
        ),
    ] {
        changed(BY_H, priority).assert_charged(5.5..=6.7, "gbfs: other problems", reason);
    }
}

#[test]
fn a_constant_heuristic_loses_points() {
    for body in ["0", "(if (equal (first node) goal) 0 1)"] {
        let mark = changed("(defun f (", &format!("(defun h (node goal) {body}) (defun f ("));
        mark.assert_charged(6.0..=6.9, "problem functions", "h is the same everywhere");
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn any_way_with_ties_and_repeats_keeps_full_marks() {
    let class = Class::new();
    let sorted_by =
        |order| KEPT_SORT.replace("(stable-sort frontier", &format!("(stable-sort {order}"));
    class.hand_in("newest", &tables().replacing(KEPT_SORT, &sorted_by("(reverse frontier)")));
    let shuffled =
        "(mapcar #'cdr (sort (mapcar (lambda (n) (cons (random 1.0) n)) frontier) #'< :key #'car))";
    class.hand_in("random", &tables().replacing(KEPT_SORT, &sorted_by(shuffled)));
    class.hand_in("early", &tables().adding(
        "(defun gbfs (problem)
           (let* ((frontier (list (list (get problem 'start-state) nil 0)))
                  (seen (list (get problem 'start-state))))
             (when (goal-test problem (first seen)) (return-from gbfs '(nil 0)))
             (loop while frontier
                   do (let ((node (pop frontier)))
                        (dolist (s (successors problem (first node)))
                          (unless (member (first s) seen :test #'equal)
                            (push (first s) seen)
                            (push (make-child node s) frontier)
                            (when (goal-test problem (first s))
                              (return-from gbfs (rest (first frontier))))))
                        (setf frontier (sort frontier #'< :key (lambda (n) (h n (get problem 'goal-state)))))))))",
    ));
    let reopening = tables()
        .replacing(
            "(unless (gethash (first node) explored)",
            "(when (better-p node explored priority)",
        )
        .replacing("explored) t)", "explored) (third node))")
        .adding(
            "(defun better-p (node explored reopen)
               (let ((known (gethash (first node) explored)))
                 (or (not known) (and reopen (< (third node) known)))))",
        );
    class.hand_in("reopening", &reopening);
    let marks = class.marks(&["."]);
    assert_eq!(marks.len(), 4);
    marks.iter().for_each(Mark::assert_full);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_slip_in_the_result_is_charged_once() {
    let test = "bfs: mazes";
    let reversed = "(list (reverse (second node)) (third node))";
    changed(RESULT, reversed).assert_charged(
        6.0..=6.75,
        test,
        "right, but bfs returned the path reversed",
    );
    changed(RESULT, "(second node)").assert_charged(
        5.5..=6.75,
        test,
        "right, but the cost is missing",
    );
    for shape in
        ["(list (third node) (second node))", "node", "(append (second node) (list (third node)))"]
    {
        changed(RESULT, shape).assert_charged(5.5..=6.75, test, "the cost is misplaced");
    }
    changed("'start-state) nil 0)", "'start-state) nil 1)").assert_charged(
        3.0..=6.75,
        test,
        "each cost is one too high",
    );
    let consing = Work::correct().replacing("(reverse (second node))", "(second node)");
    consing.mark(&[]).assert_charged(6.0..=6.75, test, "reversed");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_fault_in_one_function_is_charged_to_its_own_test() {
    let swapped = |name: &str| {
        let goal = "(get problem 'goal-state)";
        (tables().replacing(
            &format!("(defun {name} (node goal)"),
            &format!("(defun {name} (goal node)"),
        ))
        .replacing(&format!("({name} n {goal})"), &format!("({name} {goal} n)"))
    };
    let swapped_h = swapped("h").replacing("(h node goal)", "(h goal node)");
    let squared =
        |work: Work| work.replacing("(abs (-", "(square (-").adding("(defun square (x) (* x x))");
    for (work, tests, reason) in [
        (
            tables().replacing("(defun f (", "(defun cost ("),
            &["required functions"][..],
            "f is not defined",
        ),
        (
            tables().replacing("(defun h (", "(defun guess ("),
            &["h is admissible"],
            "h is not defined",
        ),
        (squared(tables()), &["h is admissible"], "overestimates"),
        (swapped_h.clone(), &["problem functions"], "h takes its arguments in the wrong order"),
        (swapped("f"), &["problem functions"], "f takes its arguments in the wrong order"),
        (squared(swapped_h), &["problem functions", "h is admissible"], "wrong order"),
        (
            tables().replacing("(+ (third node) (third s", "(+ (third s"),
            &["problem functions"],
            "make-child",
        ),
        (
            Work::correct().replacing("(#\\G (setf", "(#\\g (setf"),
            &["problem functions"],
            "load-maze-problem is at fault",
        ),
        // A sound h hides no fault in a search.
        (
            squared(tables()).replacing(BY_F, BY_H),
            &["h is admissible", "a*: mazes", "a*: other problems"],
            "overestimates",
        ),
    ] {
        work.mark(&[]).assert_lost(tests, reason);
    }
}

#[test]
fn an_h_that_overestimates_does_not_fail_a_star_too() {
    changed("(+ (abs (- (first", "(* 9 (abs (- (first")
        .assert_lost(&["h is admissible"], "charged once");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_untouched_starters_earn_nothing() {
    let class = Class::new();
    class.0.rlisp(&["new", "--blank", "blank"]);
    class.0.rlisp(&["new", "working"]);
    assert_eq!(class.marks(&["."]).iter().map(Mark::score).collect::<Vec<_>>(), [0.0, 0.0]);
}

#[test]
fn a_slip_hides_no_other_fault() {
    let two_slips = changed(RESULT, "(reverse (second node))");
    two_slips.assert_lost(&["bfs: mazes", "ucs: mazes"], "missing");
    let also_blind =
        tables().replacing(RESULT, "(second node)").replacing(BY_F, "#'third").mark(&[]);
    also_blind.assert_lost(&["bfs: mazes", "a*: other problems"], "missing");
    // The score does not depend on how the tests are shared among workers.
    let scores =
        ["-j1", "-j5"].map(|jobs| tables().replacing(RESULT, "(second node)").mark(&[jobs]).0);
    assert_eq!(scores[0], scores[1]);
}

#[test]
fn wrong_file_names_are_charged_once() {
    let (class, Work { maze, search }) = (Class::new(), tables());
    class.write("one/p2.lisp", format!("{maze}{search}"));
    class.write("two/problem.lisp", &maze);
    class.write("two/searches.lisp", format!("(load \"problem.lisp\"){search}"));
    class.write("whole/search.lisp", format!("{maze}{search}"));
    let reasons = [
        "p2.lisp was marked in place of maze.lisp and search.lisp",
        "problem.lisp and searches.lisp were marked in place of",
        "There is no maze.lisp. The submission holds search.lisp.",
    ];
    let marks = class.marks(&["."]);
    assert_eq!(marks.len(), reasons.len());
    marks
        .iter()
        .zip(reasons)
        .for_each(|(mark, why)| mark.assert_charged(6.5..=6.95, "files load", why));
}

const EQUAL_GOAL: &str = "(equal state (get";
const EQ_GOAL: &str = "(eq state (get";
const NO_WALL: &str = "(char/= (aref grid row col) #\\%)";
const NEVER_A_WALL: &str = "(not (equal (aref grid row col) \"%\"))";

#[test]
fn a_fault_in_successors_is_charged_once() {
    changed(NO_WALL, NEVER_A_WALL).assert_lost(&["problem functions"], "A move enters a wall");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_fault_in_the_picture_of_a_maze_is_charged_once() {
    let own_test = &["problem functions"][..];
    let eq_goal = || tables().replacing(EQUAL_GOAL, EQ_GOAL);
    for (work, tests, reason) in [
        (eq_goal(), own_test, "goal-test never succeeds"),
        (Work::correct().replacing("'maze) y x)", "'maze) x y)"), own_test, "successors is at"),
        (Work::correct().replacing("(s 0 1)", "(n 0 1)"), own_test, "one direction"),
        // Its states are dotted pairs.
        (Work::in_style("clisp").replacing("(+ (cdr state) 1)", "1"), own_test, "successors is at"),
        // The small mazes do not show this one.
        (
            tables().replacing(NO_WALL, &format!("(< col 12) {NO_WALL}")),
            own_test,
            "successors is at fault",
        ),
        (
            tables().replacing("(defun goal-test ", "(defun goal-p "),
            &["required functions"],
            "goal-test is not defined",
        ),
        // A sound goal-test hides no other fault.
        (
            eq_goal().replacing(BY_F, BY_H),
            &["problem functions", "a*: mazes", "a*: other problems"],
            "goal-test is at fault",
        ),
        (
            eq_goal().replacing("(+ (abs", "(+ 1 (abs"),
            &["problem functions", "h is admissible"],
            "goal-test is at fault",
        ),
    ] {
        work.mark(&[]).assert_lost(tests, reason);
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn work_with_no_sound_part_of_a_maze_fails_on_mazes_but_h_is_not_blamed() {
    let mark = tables().replacing(EQUAL_GOAL, EQ_GOAL).replacing(NO_WALL, NEVER_A_WALL).mark(&[]);
    let failed = mark.failed();
    assert!(for_each_search("mazes").iter().all(|test| failed.contains(&&**test)), "{failed:?}");
    assert!(!failed.contains(&"h is admissible"), "{}", mark.0);
    assert!(mark.failures().all(|(_, output)| output.contains("enters a wall")), "{}", mark.0);
}

#[test]
fn a_change_to_an_argument_is_named_and_a_sound_h_is_not_blamed() {
    let changing = "(defun successors (problem state)
                      (prog1 (sound-successors problem (copy-list state))
                        (when (eq state (get problem 'start-state)) (incf (first state)))))
                    (defun sound-successors ";
    let appending = "(defun make-child (node move)
                       (prog1 (sound-make-child (copy-tree node) move) (push 1 (second node))))
                     (defun sound-make-child ";
    for (mark, reason) in [
        (tables().replacing("(defun successors ", changing), "successors changed the state"),
        (tables().replacing("(defun make-child ", appending), "make-child changed the node"),
    ]
    .map(|(submission, reason)| (submission.mark(&[]), reason))
    {
        mark.assert_lost(&["problem functions"], reason);
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_named_dialect_counts() {
    let on_sbcl = discarding_sort().mark(&[]);
    assert!((2.0..=6.0).contains(&on_sbcl.score()));
    for (_, output) in on_sbcl.failures() {
        assert!(output.starts_with("The header names SBCL"), "{output}");
        assert!(
            output.contains("search.lisp:21:13: on SBCL, SORT's result must be kept"),
            "{output}"
        );
    }
    let for_clisp = discarding_sort().replacing("Environment: sbcl", "Environment: CLISP 2.49");
    for_clisp.mark(&[]).assert_full();
    assert_eq!(for_clisp.mark(&["--dialect=sbcl"]).score(), on_sbcl.score());
    discarding_sort().mark(&["--dialect=clisp"]).assert_full();
}

#[test]
fn with_no_dialect_named_either_counts_and_a_note_says_which() {
    let unnamed =
        |work: Work| work.replacing("Environment: sbcl", "Environment: clisp, sbcl, gcl").mark(&[]);
    let zeroed = tables().replacing("(entered 0)", "(entered (aref (make-array 1) 0))");
    for (work, note) in [(discarding_sort(), "only as CLISP runs"), (zeroed, "only as SBCL runs")] {
        let mark = unnamed(work);
        mark.assert_full();
        assert!(mark.notes().contains(note), "{}", mark.notes());
    }
    assert_eq!(unnamed(tables()).notes(), "");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn loading_never_stops_silently() {
    let after = |form: &str, count| {
        Work { search: form.repeat(count) + &tables().search, ..tables() }.mark(&[])
    };
    after("(load-maze-problem \"mine.lay\")\n", 60).assert_full();
    after("(car 1)\n", 60).assert_lost(&["files load"], "50 more forms went wrong");
    let class = Class::new();
    class.write("rubric.json", only(&["files load"]));
    let rubric = format!("--rubric={}", class.0.path().join("rubric.json").display());
    let endless = Work { search: "(car 1)\n".repeat(1001), ..tables() }.mark(&[&rubric]);
    let mut reasons = endless.failures().map(|(_, output)| output);
    assert!(
        reasons.next().unwrap().starts_with("Loading search.lisp stopped at line 1000"),
        "{}",
        endless.0
    );
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn a_huge_result_fails_only_its_own_search() {
    for result in [
        "(make-list 20000 :initial-element (ash 1 2000000))",
        "(make-list 999 :initial-element (make-list 999))",
    ] {
        let mark = tables().adding(&format!("(defun ucs (p) {result})")).mark(&["--max-heap=32"]);
        assert!((5.5..=6.0).contains(&mark.score()), "{}", mark.0);
        assert!(mark.failed().iter().all(|name| name.starts_with("ucs")), "{:?}", mark.failed());
    }
}

#[test]
fn a_file_that_is_not_text_fails_at_once() {
    let class = Class::new();
    class.hand_in("student", &tables());
    let noise: Vec<_> =
        (0..1_u32 << 20).map(|n| (n.wrapping_mul(2_654_435_761) >> 13) as u8).collect();
    for bytes in [&noise[..], b"{\\rtf1\\ansi (defun h (node goal) 0)}"] {
        class.write("student/maze.lisp", bytes);
        class.marks(&["student"])[0].assert_rejected("maze.lisp is not text");
    }
}

#[test]
fn the_header_is_any_comment_above_the_first_function() {
    let class = Class::new();
    class.write("rubric.json", only(&["header comment"]));
    let header = "Platform: Linux, SBCL\n\nme@example.edu keeps the honor code";
    let function = "(defun h (node goal) 0)";
    for (name, text) in [
        ("a-block", format!("#|\n{header}\n|#\n{function}")),
        ("b-nested", format!("#| #| old |#\n(defun f ())\n{header} |# {function}")),
        ("c-below", format!("( DEFUN h (node goal) 0)\n#| {header} |#")),
        ("d-string", format!("(print \"\n#| {header} |#\")\n{function}")),
    ] {
        class.write(&format!("class/{name}/maze.lisp"), text);
    }
    let marks = class.marks(&["class", "--rubric=rubric.json"]);
    assert_eq!(marks.iter().map(Mark::score).collect::<Vec<_>>(), [1.0, 1.0, 0.0, 0.0]);
}
