//! The command line, and the library's interface.

pub mod common;

use common::{Folder, Run, rlisp_in};

/// Runs `rlisp` in a new folder that holds `files`.
fn run_with(files: &[(&str, &str)], arguments: &[&str], input: &str) -> Run {
    let folder = Folder::new();
    files.iter().for_each(|(name, text)| folder.write(name, text));
    rlisp_in(folder.path(), arguments, input)
}

#[test]
fn files_load_in_order_and_then_each_expression_prints_its_values() {
    let files =
        [("a.lisp", "(defun f () 1) (princ 'a)"), ("b.lisp", "(defun f () (values \"b\" 2))")];
    let run =
        run_with(&files, &["a.lisp", "b.lisp", "-e", "(f)", "-e", "(values)", "-e", "-1"], "");
    assert_eq!((run.status, &*run.stdout), (Some(0), "A\n\"b\"\n2\n-1\n"), "{run}");
}

#[test]
fn piped_input_is_a_program() {
    let run = run_with(&[], &[], "(defvar *n* 2)\n(format t \"~d~%\" (* *n* 21))");
    assert_eq!((run.status, &*run.stdout), (Some(0), "42\n"), "{run}");
}

#[test]
fn a_script_gets_every_argument_after_it() {
    let script = [("s", "#!/usr/bin/env -S rlisp --script\n(prin1 *args*)")];
    assert_eq!(run_with(&script, &["--script", "s", "-e", "x"], "").stdout, r#"("-e" "x")"#);
    assert_eq!(run_with(&script, &["s", "--", "-e", "x"], "").stdout, r#"("-e" "x")"#);
}

#[test]
fn the_exit_status_says_how_the_program_ended() {
    let cases: [(&[&str], i32); 7] = [
        (&["--version"], 0),
        (&["-e", "(quit)"], 0),
        (&["-e", "(error \"no\")"], 1),
        (&["--no-such-flag"], 2),
        (&["missing.lisp"], 2),
        (&["-e", "(exit 7)"], 7),
        (&["--timeout", "0.1", "-e", "(loop)"], 124),
    ];
    for (arguments, status) in cases {
        assert_eq!(run_with(&[], arguments, "").status, Some(status), "{arguments:?}");
    }
}

#[test]
fn a_missing_file_stops_the_run_before_anything_is_loaded() {
    let run = run_with(&[("a.lisp", "(print 1)")], &["a.lisp", "b.lisp"], "");
    assert!(run.stdout.is_empty() && run.stderr.contains("b.lisp"), "{run}");
}

#[test]
fn completions_name_the_flags() {
    assert!(run_with(&[], &["completions", "bash"], "").stdout.contains("--max-heap"));
}
