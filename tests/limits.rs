//! What a program meets at each limit, and that nothing it does can abort the interpreter.

pub mod common;

use common::{Folder, Run, evaluate, rlisp_in};
use insta::assert_snapshot;

fn last_line(run: &Run) -> &str {
    assert_eq!(run.status, Some(0), "{run}");
    run.stdout.lines().last().unwrap_or_default()
}

#[test]
fn plain_recursion_goes_a_million_deep() {
    let run = evaluate(&[], "(defun down (n) (if (= n 0) 0 (1+ (down (1- n))))) (down 1000000)");
    assert_eq!(last_line(&run), "1000000");
}

#[test]
fn recursion_through_other_functions_goes_ten_thousand_deep() {
    for step in [
        "(first (mapcar #'down (list (1- n))))",
        "(apply #'down (list (1- n)))",
        "(block found (sort (list 1 2) (lambda (a b) (return-from found (down (1- n))))))",
        "(block found
           (handler-bind ((error (lambda (e) (return-from found (down (1- n)))))) (car n)))",
        "(unwind-protect (down (1- n)) (list n))",
    ] {
        let program = format!("(defun down (n) (if (= n 0) 0 (1+ {step}))) (down 10000)");
        assert_eq!(last_line(&evaluate(&[], &program)), "10000", "{step}");
    }
}

#[test]
fn mutual_tail_calls_run_in_bounded_space() {
    let program = "(defun ping (n) (if (= n 0) 'done (pong (1- n))))
                   (defun pong (n &optional unused) (apply #'ping n unused))
                   (ping 1000000)";
    assert_eq!(last_line(&evaluate(&["--max-heap", "4"], program)), "DONE");
}

#[test]
fn runaway_recursion_is_a_storage_condition() {
    for body in ["(1+ (down))", "(reduce #'+ '(1) :key (lambda (x) (down)))", "(eval '(again))"] {
        let program = format!(
            "(defmacro again () '(list (again))) (defun down () {body})
             (loop repeat 2 collect (handler-case (down) (storage-condition () 'caught)))"
        );
        assert_eq!(
            last_line(&evaluate(&["--max-heap", "16"], &program)),
            "(CAUGHT CAUGHT)",
            "{body}"
        );
    }
}

#[test]
fn runaway_recursion_shows_a_folded_backtrace() {
    assert_snapshot!(evaluate(
        &["--max-heap", "16"],
        "(defun count-up (n) (1+ (count-up n))) (count-up 1)"
    ));
    assert_snapshot!(evaluate(&[], "(defmacro again () '(list (again))) (again)"));
}

#[test]
fn the_heap_limit_is_named_and_the_repl_survives_it() {
    let folder = Folder::new();
    let input = "(defvar *kept* 1)\n(loop collect *kept*)\n(length (make-list 500000))\n*kept*\n";
    assert_snapshot!(rlisp_in(folder.path(), &["--max-heap", "16", "-i"], input));
}

#[test]
fn a_program_can_drop_the_data_that_filled_the_heap() {
    let program = "(defvar *hoard* nil)
                   (handler-case (loop (push 1 *hoard*)) (storage-condition () (setf *hoard* nil)))
                   (length (make-list 100000))";
    assert_eq!(last_line(&evaluate(&["--max-heap", "16"], program)), "100000");
}

#[test]
fn one_huge_request_is_refused() {
    let requests = [
        "(make-array 1000000000000)",
        "(expt 10 (expt 10 12))",
        "(format nil \"~999999999999a\" 1)",
    ];
    assert_snapshot!(requests.map(|request| evaluate(&[], request).to_string()).join("\n"));
}

#[test]
fn cyclic_garbage_is_reclaimed() {
    let program = "(dotimes (i 300 'done) (let ((ring (make-list 20000))) (nconc ring ring)))";
    assert_eq!(last_line(&evaluate(&["--max-heap", "4"], program)), "DONE");
}

#[test]
fn nothing_swallows_the_time_limit() {
    let program = "(defun spin () (loop))
(loop (handler-case (unwind-protect (spin) (loop)) (condition () nil)))";
    assert_snapshot!(evaluate(&["--timeout", "1"], program));
    for busy in ["(sleep 100)", "(mapc #'identity '#1=(1 . #1#))", "(loop (isqrt (expt 7 700000)))"]
    {
        assert_eq!(evaluate(&["--timeout", "0.2"], busy).status, Some(124), "{busy}");
    }
}

#[test]
fn the_sandbox_forbids_writing_and_reading_elsewhere() {
    let outer = Folder::new().with("secret", "1").with("work/data", "2");
    let inner = outer.path().join("work");
    let forms = [
        r#"(with-open-file (in "data") (read in))"#,
        r#"(open "../secret")"#,
        r#"(open "new" :direction :output)"#,
        r#"(delete-file "data")"#,
        r#"(rename-file "data" "other")"#,
    ];
    let runs = forms.map(|form| rlisp_in(&inner, &["--sandbox", "-e", form], "").to_string());
    assert_snapshot!(runs.join("\n").replace(outer.path().to_str().unwrap(), "[outer]"));
    assert_eq!(std::fs::read_dir(&inner).unwrap().count(), 1);
}

#[test]
fn an_aborted_supersede_leaves_the_old_file_and_earlier_output_is_kept() {
    let folder = Folder::new().with("scores", "old");
    let program = r#"(with-open-file (out "scores" :direction :output :if-exists :supersede)
  (princ "before") (princ "new" out) (finish-output out) (error "Stop."))"#;
    assert_snapshot!(rlisp_in(folder.path(), &["-e", program], ""));
    assert_eq!(folder.read("scores"), "old");
    assert_eq!(std::fs::read_dir(folder.path()).unwrap().count(), 1);
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_is_an_error() {
    let program =
        r#"(with-open-file (out "/dev/full" :direction :output :if-exists :append) (print 1 out))"#;
    assert_snapshot!(evaluate(&[], program));
}

#[test]
fn the_working_memory_of_the_reader_and_format_is_given_back() {
    let program = r#"(let ((quotes (format nil "~v,,,''@a" 2000 1)) (row (make-list 500)))
      (dotimes (i 300 'done)
        (read-from-string quotes)
        (ignore-errors (format nil "~20000a~a" 1))
        (when (= i 0) (format nil "~:{~}" "" (make-list 1000 :initial-element row)))))"#;
    assert_eq!(last_line(&evaluate(&["--max-heap", "8"], program)), "DONE");
}
