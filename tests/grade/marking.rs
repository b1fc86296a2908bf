//! The rubric's tests. Each fault is planted in a copy of a correct submission.

use crate::*;

#[test]
fn every_style_gets_full_marks() {
    let class = Class::new();
    STYLES.iter().for_each(|style| class.hand_in(style, &Work::in_style(style)));
    let header = Work::correct().maze.lines().take(9).collect::<Vec<_>>().join("\n");
    let maze = format!("{header}\n{}", project_file("lisp/maze.lisp"));
    class.hand_in("library", &Work { maze, search: project_file("lisp/search.lisp") });
    let marks = class.marks(&["."]);
    assert_eq!(marks.len(), STYLES.len() + 1);
    marks.iter().for_each(Mark::assert_full);
    marks.iter().for_each(|mark| assert_eq!(mark.notes(), ""));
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
fn maze_only_search() {
    let work = Work::correct().replacing(
        "(explored nil)",
        "(explored nil) (size (array-total-size (get problem 'maze)))",
    );
    work.mark(&[]).assert_lost(&for_each_search("other problems"), "maze-only");
}

#[test]
#[ignore = "slow: .ci/run runs it"]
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
    // These searches keep that function, so a sound one in its place changes nothing.
    let keeping = work.search.replace("(successors problem", "(funcall *successors* problem");
    let maze = work.maze + "(defvar *successors* #'successors)";
    let mark = Work { maze, search: keeping }.mark(&[]);
    for test in for_each_search("mazes").iter().chain(&for_each_search("unreachable goal")) {
        assert!(mark.failed().contains(&&**test), "{test}");
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn wrong_costs_shapes_and_arguments() {
    let marked = |code| Work::correct().adding(code).mark(&[]);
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
#[ignore = "slow: .ci/run runs it"]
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
#[ignore = "slow: .ci/run runs it"]
fn endless_loops_are_stopped() {
    let class = Class::new();
    class.write("rubric.json", only(&["files load", "bfs: stats function", "ucs: stats function"]));
    let stubborn = "(defun ucs-stats (p) (unwind-protect (loop (print 'flood)) (loop)))\n(loop)";
    class.hand_in("student", &Work::correct().adding(stubborn));
    let marks = class.marks(&["student", "--timeout", "1", "--rubric=rubric.json"]);
    marks[0].assert_lost(&["files load", "ucs: stats function"], "did not finish");
    let (_, stats) = marks[0].failures().last().unwrap();
    assert!(stats.contains("stopped at search.lisp:") && stats.contains("in ucs-stats"), "{stats}");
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

#[test]
fn extra_mazes_are_marked_on() {
    let class = Class::new();
    class.hand_in("student", &Work::correct());
    class.write("mazes/berkeley.lay", "%%%%%\r\n%P .%\r\n%%%%%\r\n");
    class.marks(&["student", "--mazes=mazes"])[0].assert_full();
    class.write("mazes/borderless.lay", "3 1\nS G");
    class.marks(&["student", "--mazes=mazes"])[0].assert_lost(&["problem functions"], "borderless");
    class.write("mazes/goalless.lay", "3 1\nS  ");
    assert!(class.refusal(&["student", "--mazes=mazes"]).contains("goalless.lay: the maze has no"));
}

#[test]
fn the_manual_gives_the_rubric() {
    let printed = Class::new().grade(&["--print-rubric"]).stdout;
    let rubric: serde_json::Map<String, Value> = serde_json::from_str(&printed).unwrap();
    let manual = project_file("docs/marking.md");
    for (name, points) in rubric {
        let row = name.split_once(": ").map_or(name.clone(), |(_, test)| format!("SEARCH: {test}"));
        assert!(manual.contains(&format!("| `{row}` | {points} |")), "{name}");
    }
}
