//! Programs that lean on the collector and the stacks. Each script in `tests/runtime/` must print
//! what its `.out` file holds.

pub mod common;

use std::fs;
use std::path::Path;

use common::{Run, command_in};

fn assert_prints_its_output(name: &str, flags: &[&str], environment: &[(&str, &str)]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/runtime");
    let mut command = command_in(&folder, &[flags, &[&format!("{name}.lisp")]].concat());
    let run = Run::from(command.envs(environment.iter().copied()).output().unwrap());
    let expected = fs::read_to_string(folder.join(format!("{name}.out"))).unwrap();
    assert!(run.status == Some(0) && run.stdout.trim() == expected.trim(), "{name}: {run}");
}

#[test]
fn a_callback_cannot_mislead_its_caller() {
    for name in [
        "closure-in-printer-variable",
        "key-changes-what-predicate-reads",
        "redefined-by-a-callback",
    ] {
        assert_prints_its_output(name, &[], &[]);
        assert_prints_its_output(name, &[], &[("RLISP_GC_STRESS", "1")]);
    }
    assert_prints_its_output("list-cut-while-printed", &[], &[]);
}

#[test]
fn what_a_frame_will_not_use_again_is_freed() {
    assert_prints_its_output("dead-temporaries", &["--max-heap", "64"], &[]);
    assert_prints_its_output("dead-variables", &["--max-heap", "64"], &[]);
}

#[test]
fn numbers_are_packed() {
    for (count, element) in [(50_000_000, "(unsigned-byte 8)"), (12_000_000, "single-float")] {
        let program = format!("(length (make-array {count} :element-type '{element}))");
        let run = common::evaluate(&["--max-heap", "60"], &program);
        assert_eq!(run.stdout.trim(), count.to_string(), "{run}");
    }
}

#[test]
fn only_the_sbcl_dialect_refuses_a_store_that_clisp_takes() {
    let program = "(setf (aref (make-array 1 :element-type 'double-float) 0) 1)";
    assert_eq!(common::evaluate(&[], program).stdout, "1\n");
    assert_eq!(common::evaluate(&["--dialect", "sbcl"], program).status, Some(1));
}

#[test]
fn a_weak_cache_does_not_fill_the_heap() {
    let program = "(let ((cache (make-hash-table :weakness :key)))
                     (dotimes (i 4000 :done) (setf (gethash (list i) cache) (make-array 10000))))";
    assert_eq!(common::evaluate(&["--max-heap", "32"], program).stdout, ":DONE\n");
}

#[test]
fn dynamic_scopes_allocate_nothing_and_nest_a_million_deep() {
    assert_prints_its_output("scopes", &[], &[]);
}

#[test]
fn cleanup_forms_run_on_every_way_out() {
    assert_prints_its_output("cleanups", &["--max-heap", "64"], &[]);
}

#[test]
fn a_runaway_recursion_through_the_library_is_caught() {
    assert_prints_its_output("runaway-through-mapcar", &["--max-heap", "64"], &[]);
}

#[test]
#[cfg(target_os = "linux")]
fn running_out_of_the_systems_memory_is_a_storage_condition() {
    for program in [
        "(let (l) (loop (push 1 l)))",
        "(let ((table (make-hash-table))) (loop for i from 0 do (setf (gethash i table) i)))",
        "(let (l) (loop (push (make-hash-table :initial-contents '((1 . 2))) l)))",
        "(let (l) (loop (push (make-string 100000) l)))",
        "(with-output-to-string (out) (loop (write-string #.(make-string 100000) out)))",
        "(make-array 200000000)",
        "(let ((v (make-array 0 :fill-pointer 0))) (loop (vector-push-extend 1 v)))",
        "(defun down (n) (1+ (down n))) (down 0)",
        "(defun down (n) (1+ (catch n (down n)))) (down 0)",
        "(defun down (n) (sort (list 1 2) (lambda (a b) (down n)))) (down 0)",
    ] {
        let mut command = std::process::Command::new("sh");
        command.args(["-c", r#"ulimit -v 1048576 && exec "$0" -e "$1""#, common::RLISP, program]);
        let run = Run::from(command.output().unwrap());
        assert!(run.status == Some(1) && run.stderr.contains("is exhausted"), "{program}: {run}");
    }
}
