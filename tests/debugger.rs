//! The debugger, the stepper, `trace`'s options and the profiler, on piped input.

pub mod common;
mod debugger {
    mod breakpoints;
    mod probe;
    mod variables;
}

use std::fs::File;

use common::Folder;
use insta::assert_snapshot;

const PROGRAM: &str = r#"(defun cost (path)
  (let ((total 0) (steps (length path)))
    (dolist (move path)
      (setq total (+ total (price move))))
    (cons total steps)))

(defun price (move)
  (if (eq move 'jump) (double 2) 1))

(defun double (n)
  (* n 2))

(defun inspect-node (node &optional (depth 1))
  (let ((state (first node)) (unused 7))
    (flet ((deeper () (incf depth)))
      (deeper)
      (break "At ~A." state)
      (list state depth))))

(defun outer (x)
  (let ((before (* x 10)) (limit 3))
    (list (inspect-node (list x 'north)) before limit)))
"#;

/// Both outputs in the order that a terminal shows them, and the status.
fn session(flags: &[&str], input: &str) -> String {
    let folder = Folder::new().with("a.lisp", PROGRAM).with("input", input);
    let screen = File::create(folder.path().join("screen")).unwrap();
    let mut command = folder.command(&[&["a.lisp"], flags].concat());
    command.stdin(File::open(folder.path().join("input")).unwrap());
    let status = command.stdout(screen.try_clone().unwrap()).stderr(screen).status().unwrap();
    format!("{}status {}\n", folder.read("screen"), status.code().unwrap())
}

/// The session, which must be the same in machine code.
fn everywhere(flags: &[&str], input: &str) -> String {
    let usual = session(flags, input);
    for mode in ["off", "always"] {
        assert_eq!(session(&[flags, &["--native", mode]].concat(), input), usual, "{mode}");
    }
    usual
}

#[test]
fn a_break_shows_and_sets_variables_in_each_frame() {
    assert_snapshot!(everywhere(
        &["-i"],
        "(outer 4)\n:locals\n(setq state 'moved)\n(deeper)\n(list state\n depth)\n:down\n:up\n:locals\n\
         (setq before -1)\n(setq limit 0)\n:backtrace\n:frame 9\n:continue\n:debug\n"
    ));
}

#[test]
fn under_debug_any_variable_can_be_set() {
    let screen = everywhere(&["--debug", "-e", "(outer 4)"], ":up\n(setq limit 0)\n(ext:gc)\n:c\n");
    assert!(screen.ends_with("((4 2) 40 0)\nstatus 0\n"), "{screen}");
}

#[test]
fn levels_never_pile_up() {
    assert_snapshot!(everywhere(
        &["-i"],
        "(handler-case (outer 1) (error () :caught))\n(car state)\n(outer 2)\n)\n:locals\n:abort\n\
         (unwind-protect (outer 2) (princ 'cleaned))\n(abort)\n(outer 3)\n(continue)\n"
    ));
}

#[test]
fn stepping_goes_into_over_and_out_of_calls() {
    assert_snapshot!(everywhere(
        &["-i"],
        "(step (cost '(jump walk)))\n:step\n\n\n\n\n\n:locals\n:out\n:locals\n:next\n\n:locals\n\
         :continue\n(cost '(walk))\n"
    ));
}

#[test]
fn stepping_goes_on_after_a_builtin_that_called_back() {
    let input = "(defun f (list) (cons 'after (sort list #'g)))\n\
                 (defun g (a b) (break) (< a b))\n(f (list 2 1))\nabsent\n:out\n:step\n";
    assert_snapshot!(everywhere(&["-i"], input));
}

#[test]
fn stepping_keeps_multiple_values() {
    let input = "(step (multiple-value-list (progn (floor 7 (double 1)))))\n:s\n\n\n\n\n\n\n\n";
    assert!(everywhere(&["-i"], input).contains("\n(3 1)\n"));
}

#[test]
fn an_error_returns_to_the_prompt_and_can_be_looked_at() {
    assert_snapshot!(everywhere(
        &["-i"],
        "(cost '(walk . 5))\n(defun price (move) (double move))\n(cost '(1 2 x))\n(+ 1 2)\n:debug\n\
         :backtrace\n:up\n:up\n:locals\n(list total move)\n:step\n:abort\n"
    ));
}

#[test]
fn under_debug_an_error_stops_and_offers_restarts() {
    assert_snapshot!(everywhere(
        &[
            "--debug",
            "-e",
            "(list (triple (+ 1 nowhere)) (cerror \"Use NIL.\" \"Stuck.\") (car 1))"
        ],
        ":step\n:continue\n:restart 0\n:use-value (+ 2 2)\n:restart 0 (lambda (n) (* 3 n))\n\
         :restart 5\n:continue\n:restarts\n"
    ));
}

#[test]
fn a_restart_that_is_given_the_wrong_values_leaves_the_program_stopped() {
    let program = "(restart-case (error \"Stuck.\") (skip () 1) (give (value) (* 2 value)))";
    let text = everywhere(&["--debug", "-e", program], ":restart 0 5\n:restart 1\n:restart 1 21\n");
    for expected in [":restart 1 FORM", "takes no value", "as in :restart 1 0", "42\nstatus 0"] {
        assert!(text.contains(expected), "{expected}: {text}");
    }
}

#[test]
fn a_breakpoint_finds_a_loaded_file_by_the_end_of_its_path() {
    let folder = Folder::new().with("my src/m.lisp", PROGRAM);
    let input = ":break m.lisp:11\n:break \"my src/m.lisp\":8\n:unbreak m.lisp:8\n(price 'jump)\n";
    let run = common::rlisp_in(folder.path(), &["my src/m.lisp", "-i"], input).to_string();
    assert!(run.contains("Breakpoint at my src/m.lisp:8") && run.contains("m.lisp:11:"), "{run}");
}

#[test]
fn a_handler_can_give_an_undefined_name_a_value() {
    // As in SBCL.
    let program = "(handler-bind ((unbound-variable (lambda (c) (use-value 5 c)))
                                  (undefined-function (lambda (c) (use-value #'list c))))
                     (list (absent nowhere 1) (apply 'absent 1 '(2 3)) (funcall #'absent 4)))";
    assert_eq!(everywhere(&["-e", program], ""), "((5 1) (1 2 3) (4))\nstatus 0\n");
}

#[test]
fn a_batch_run_ends_at_a_break_and_does_not_step() {
    assert_snapshot!(everywhere(&["-e", "(step (double 4))", "-e", "(outer 1)"], ":continue\n"));
}

#[test]
fn a_runaway_recursion_can_be_looked_at() {
    let forms = "(defun down (n) (let ((m (+ n 1))) (+ 1 (down m)))) (down 0)";
    let screen =
        session(&["--debug", "--max-heap", "16", "-e", forms], ":frame 499\n(- m n)\n:up\n");
    assert!(
        screen.contains("(- m n)\n1\n") && screen.ends_with("in view.\nstatus 1\n"),
        "{screen}"
    );
}

#[test]
fn a_value_that_is_set_in_an_outer_frame_survives_collections() {
    let folder = Folder::new().with("a.lisp", PROGRAM);
    folder
        .write("input", "(outer 4)\n:up\n(setq before (list 1 2))\n(make-list 9)\n:down\n:n\n:c\n");
    let mut command = folder.command(&["a.lisp", "-i"]);
    command.env("RLISP_GC_STRESS", "1").stdin(File::open(folder.path().join("input")).unwrap());
    let run = common::Run::from(command.output().unwrap());
    assert!(run.stdout.contains("((4 2) (1 2) 3)"), "{run}");
}

#[test]
fn trace_takes_a_condition_and_a_break() {
    assert_snapshot!(everywhere(
        &["-i"],
        "(trace price :condition (eq move 'walk) double :break (> n 1))\n(cost '(walk jump))\n\
         :locals\n(setq n 50)\n:continue\n(defun price (move) move 9)\n(cost '(jump walk))\n\
         (trace price :when t)\n"
    ));
}

#[test]
fn a_breakpoint_is_set_at_the_prompt_or_at_a_stop() {
    assert_snapshot!(everywhere(
        &["-i"],
        ":break\n:break a.lisp\n:break b.lisp:1\n:break a.lisp:99\n:break a.lisp:4 (> total 0)\n\
         (cost '(walk jump))\n:locals\n:break a.lisp:11\n:unbreak a.lisp:4\n:c\n:c\n:unbreak\n\
         (cost '(walk jump))\n"
    ));
}

#[test]
fn the_profile_names_the_function_that_takes_the_time() {
    let forms = "(defun seek (list) (member 0 list :test #'equalp))
                 (defun work (list) (dotimes (i 300) (seek list) (double i)))
                 (work (make-list 100000 :initial-element 'a))";
    let batch = session(&["--profile", "-e", forms], "");
    let prompt = session(&["-i"], &format!(":profile (progn {forms})\n"));
    for screen in [batch, prompt] {
        let mut rows = screen.lines().skip_while(|line| !line.ends_with("total  function")).skip(1);
        assert!(rows.next().is_some_and(|row| row.contains("%  SEEK  at ")), "{screen}");
        assert!(rows.next().is_some_and(|row| row.ends_with("% in MEMBER")), "{screen}");
        assert!(rows.any(|row| row.contains("%  WORK  at ")), "{screen}");
    }
}
