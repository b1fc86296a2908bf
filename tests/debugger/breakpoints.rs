//! Where, and how often, a line breakpoint stops.

use std::path::Path;

use proptest::collection::vec;
use proptest::prelude::{ProptestConfig, any, proptest};
use runtime::value::Request;
use runtime::vm::Vm;
use tools::debugger::{self, Breakpoint, Motion, Reason, Reply, Resumption, Stop};

use super::probe::{FILE, probe};

/// The line, and the values of the innermost frame's variables.
fn place(vm: &mut Vm, stop: &mut Stop) -> String {
    let span = stop.report.span.unwrap();
    let (line, _) = vm.heap.source(span.source).line_and_column(span.start as usize);
    let values = stop.locals(vm, 0).into_iter().map(|it| format!(" {}", it.value));
    format!("{line}:{}", values.collect::<String>())
}

fn stops(program: &str) -> Vec<String> {
    probe(program, |vm, stop| (place(vm, stop), Resumption::Continue))
}

#[test]
fn a_line_stops_once_for_each_turn_and_each_call() {
    let program = "(defun f (list)
                     (let ((sum 0))
                       (dolist (x list)
                         (setq sum (+ (abs x) ; stop
                                      (* sum 2))))
                       sum))
                   (f '(1 -2)) (f '(5))";
    assert_eq!(stops(program), ["4: (1 -2) 0 1", "4: (1 -2) 1 -2", "4: (5) 0 5"]);
}

#[test]
fn every_branch_of_a_line_stops() {
    let program = "(defun f (x)
                     (if x (list 1) (list 2))) ; stop
                   (f t) (f nil) (f t)";
    assert_eq!(stops(program), ["2: T", "2: NIL", "2: T"]);
}

#[test]
fn a_line_with_only_a_variable_or_a_constant_stops() {
    let program = "(defun f (list)
                     (cond ((null list)
                            0) ; stop
                           ((null (cdr list))
                            list) ; stop
                           (t
                            (f (cdr list)))))
                   (defun g (n)
                     (let ((sum 0))
                       (dotimes (i n)
                         (incf sum i))
                       (when n ; stop
                         (incf sum))
                       sum)) ; stop
                   (f '(1 2 3)) (f nil) (g 4)";
    assert_eq!(stops(program), ["5: (3)", "3: NIL", "12: 4 6", "14: 4 7"]);
}

#[test]
fn each_way_out_of_a_function_stops_on_its_own_line() {
    let program = "(defun f (list best)
                     (dolist (x list)
                       (when (zerop x)
                         (return-from f best)) ; stop
                       (setq best (max x best)))
                     best) ; stop
                   (defun g (x y)
                     (if (plusp x)
                         y ; stop
                         (list y))) ; stop
                   (defun h (x y)
                     (if y
                         (setq y 1)
                         (dotimes (i x)
                           (list i)))
                     x) ; stop
                   (f '(3) 1) (f '(2 0) 1) (g 1 5) (g 0 6) (h 2 t)";
    assert_eq!(stops(program), ["6: (3) 3", "4: (2 0) 2 0", "9: 1 5", "10: 0 6", "16: 2 1"]);
}

#[test]
fn a_pause_waits_for_a_macro_to_be_expanded() {
    let program = "(defmacro m () (funcall *pause*) (dotimes (i 3) (list i)) 1)
                   (defvar *pause* nil) (defun f (x) (list x))
                   (break) (f (m))";
    let notes = probe(program, |vm, stop| {
        if stop.reason() == Reason::Break {
            vm.define_builtins(BUILTINS);
            stop.evaluate(vm, 0, "(setq *pause* #'rlisp.system::%request-pause)").unwrap();
        }
        (format!("{:?}", stop.reason()), Resumption::Continue)
    });
    assert_eq!(notes, ["Break", "Pause"]);
}

runtime::builtins! {
    /// As Ctrl-C does under --debug.
    "%request-pause" () |heap| {
        heap.interrupts().request(Request::Pause);
        Ok(false.into())
    }
}

#[test]
fn the_first_line_of_a_function_stops_at_each_call_and_not_at_the_definition() {
    let program = "(defun f (n) ; stop
                     (if (zerop n) 1 (* n (f (1- n)))))
                   (defun same (x) ; stop
                     x)
                   (defun down (n) (if (plusp n) (down (1- n)) n)) ; stop
                   (f 2) (same 7) (down 1)";
    assert_eq!(stops(program), ["1: 2", "1: 1", "1: 0", "3: 7", "5: 1", "5: 0"]);
}

#[test]
fn a_form_stops_before_its_later_lines_but_not_in_their_loops_and_lambdas() {
    let program = "(defun f (list)
                     (print ; stop
                      (progn (length list)
                             (dolist (x list) (abs x))
                             (mapcar (lambda (x) (* x x)) list))
                      (make-broadcast-stream)))
                   (f '(1 2))";
    assert_eq!(stops(program), ["2: (1 2)"]);
}

#[test]
fn the_line_before_a_loop_is_not_part_of_it() {
    let program = "(defun f (n)
                     (setq n (abs n)) ; stop
                     (loop (let ((m 1)) (decf n m))
                           (when (zerop n) (return))))
                   (f 3)";
    assert_eq!(stops(program), ["2: 3"]);
}

#[test]
fn a_top_level_line_stops_once_and_a_loop_there_for_each_turn() {
    let program = "(defparameter *x* (list (abs 1) (abs 2))) ; stop
                   (length (append *x* *x*)) ; stop
                   (dotimes (i 2)
                     (push i *x*)) ; stop";
    assert_eq!(stops(program), ["1:", "2:", "4: 0", "4: 1"]);
}

#[test]
fn a_line_with_no_code_stops_at_the_next() {
    let program = "(defun f (x)
                     \"Doubles.\" ; stop
                     (declare (fixnum x))
                     ;; A comment.
                     (* 2 x))
                   (f 1)
                   ; stop";
    assert_eq!(stops(program), ["5: 1"]);
    let lines = [0, 1, 2, 5, 7, 8].map(|line| debugger::stopping_line(program, line));
    assert_eq!(lines, [None, Some(1), Some(5), Some(5), None, None]);
}

#[test]
fn callbacks_methods_and_handlers_stop() {
    let program = "(defmethod size ((x list))
                     (length x)) ; stop
                   (handler-case (sort (list '(1) '(1 2)) (lambda (a b)
                                                           (error \"~A\" (size (append a b)))))
                     (error ()
                       (size '(9))))";
    assert_eq!(stops(program).len(), 2);
}

#[test]
fn a_condition_sees_the_frame_in_its_own_package_and_disturbs_nothing() {
    let program = "(defpackage :own (:use :cl)) (in-package :own)
                   (defun f (item)
                     (floor item 4)) ; stop if (member (f item) '(2))
                   (in-package :cl-user)
                   (assert (equal (loop for i to 12 by 3 append (multiple-value-list (own::f i)))
                                  '(0 0 0 3 1 2 2 1 3 0)))";
    assert_eq!(stops(program), ["3: 9"]);
}

#[test]
fn a_condition_that_fails_stops_and_says_why() {
    let program = "(defun f (x)\n (list x)) ; stop if (> y 1)\n (ignore-errors (f 1))";
    let notes = probe(program, |_, stop| (stop.report.help.clone().unwrap(), Resumption::Continue));
    assert_eq!(notes, ["the breakpoint's condition failed: The variable Y has no value."]);
}

#[test]
fn a_step_from_a_breakpoint_moves_on_and_one_over_a_call_stops_inside_it() {
    let program = "(defun g (x)
                     (* x 2)) ; stop
                   (defun f (x)
                     (list (abs x) ; stop
                           (g x)))
                   (f -3)";
    let notes = probe(program, |vm, stop| {
        let Ok(Reply::Resume(resumption)) = stop.go(vm, Motion::Next) else { panic!() };
        (format!("{:?} {}", stop.reason(), place(vm, stop)), resumption)
    });
    assert_eq!(notes, ["Breakpoint 4: -3", "Step 5: -3", "Breakpoint 2: -3", "Step 4: -3"]);
}

#[test]
fn a_running_loop_takes_a_breakpoint_at_a_pause() {
    let program = "(defun f ()
                     (dotimes (i 2000)
                       (when (= i 1000) (break))
                       (abs i)))
                   (f)";
    let notes = probe(program, |vm, stop| {
        match stop.reason() {
            Reason::Break => vm.heap.interrupts().request(Request::Pause),
            Reason::Pause => {
                let condition = Some("(= i 1500)".into());
                let breakpoints = vec![Breakpoint { line: 4, condition }];
                debugger::set_breakpoints(vm, Path::new(FILE), breakpoints);
                return ("paused".into(), Resumption::AsBefore);
            }
            _ => {}
        }
        (place(vm, stop), Resumption::Continue)
    });
    assert_eq!(notes, ["3: 1000", "paused", "4: 1500"]);
}

/// Adds the lines of a random form. Each that calls `note` has a breakpoint.
fn random_form(random: &mut impl FnMut(usize) -> usize, depth: usize, lines: &mut Vec<String>) {
    const OPENINGS: [&str; 6] = [
        "(if (oddp x)",
        "(when (> (incf y) 2)",
        "(let ((x (1+ x)))",
        "(dolist (e '(1 2))",
        "(loop repeat 2 do",
        "(handler-case (progn",
    ];
    if depth == 0 || random(5) == 0 {
        return lines.push(format!("(note {} x) ; stop", lines.len() + 1));
    }
    let opening = OPENINGS[random(OPENINGS.len())];
    lines.push(opening.into());
    (0..2).for_each(|_| random_form(random, depth - 1, lines));
    lines.push(if opening.contains("handler-case") { ") (error ()))" } else { ")" }.into());
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3, ..seeded::config() })]

    #[test]
    fn a_random_program_stops_on_just_the_lines_that_it_runs(choices in vec(any::<usize>(), 500)) {
        let mut choices = choices.into_iter().cycle();
        let mut lines = vec!["(defvar *notes* nil) (defun note (line x) (push line *notes*) x)".into()];
        for _ in 0..12 {
            lines.push("(let ((y 0)) (defun f (x)".into());
            random_form(&mut |count| choices.next().unwrap() % count, 3, &mut lines);
            lines.push(")) (f 1) (f 2)".into());
        }
        lines.push("(break \"~{~D~^ ~}\" (reverse *notes*))".into());
        let mut notes = probe(&lines.join("\n"), |vm, stop| {
            let note = match stop.reason() {
                Reason::Break => stop.report.message.clone(),
                _ => place(vm, stop).split(':').next().unwrap().into(),
            };
            (note, Resumption::Continue)
        });
        let run = notes.pop().unwrap();
        assert_eq!(notes.join(" "), run);
    }
}
