//! `rlisp` in place of `sbcl` and `clisp`. The expected output is theirs, without their messages
//! about loading and with rlisp's prompt.

pub mod common;

use std::io::{Read, Write};

use common::{Folder, Run, rlisp_in};

fn project() -> Folder {
    Folder::new()
        .with("a.lisp", "(format t \"a~%\") (defun main () (format t \"main~%\") 7)")
        .with("bad.lisp", "(format t \"b~%\") (error \"boom\") (format t \"after~%\")")
        .with("args.lisp", "(prin1 *args*)")
}

/// Runs a line of a Makefile, in which `_` stands for a space inside a word.
fn make(folder: &Folder, line: &str, input: &str) -> Run {
    let words: Vec<_> = line.split(' ').map(|word| word.replace('_', " ")).collect();
    rlisp_in(folder.path(), &words.iter().map(String::as_str).collect::<Vec<_>>(), input)
}

#[track_caller]
fn check(input: &str, cases: &[(&str, &str, i32)]) {
    let folder = project();
    for &(line, output, status) in cases {
        let run = make(&folder, line, input);
        assert_eq!((&*run.stdout, run.status), (output, Some(status)), "{line}\n{run}");
    }
}

#[test]
fn sbcl_takes_its_options_in_order() {
    check(
        "(+ 1 2)\n",
        &[
            ("--quit --eval (princ_1) --load a.lisp --eval (main)", "1a\nmain\n", 0),
            ("--noinform --no-userinit --no-sysinit --non-interactive --load a", "a\n", 0),
            ("--eval (main) --userinit a.lisp --quit", "a\nmain\n", 0),
            ("--non-interactive --load bad.lisp --eval (print_2)", "b\n", 1),
            ("--non-interactive --eval (princ_1) --load absent.lisp", "1", 1),
            ("--disable-debugger --load bad.lisp", "b\n", 1),
            ("--noinform --eval (exit_:code_3) --load a.lisp", "", 3),
            ("--dynamic-space-size 2GB --control-stack-size 100 --script a.lisp", "a\n", 0),
            ("--load a.lisp --script args.lisp x --quit", "a\n(\"x\" \"--quit\")", 0),
            ("--quit --load args.lisp --end-toplevel-options --load y", "(\"--load\" \"y\")", 0),
            ("--quit --load args.lisp x y", "(\"x\" \"y\")", 0),
            ("--load a.lisp", "a\n> (+ 1 2)\n3\n", 0),
            ("--load bad.lisp --eval (print_2)", "b\n> (+ 1 2)\n3\n", 0),
            ("--noprint --eval (princ_1)", "1", 0),
            ("--quit --timeout 0.1 --eval (loop)", "", 124),
        ],
    );
}

#[test]
fn clisp_takes_its_options() {
    check(
        "(+ 1 2)\n",
        &[
            ("-q -norc -x (values_1_2)_(values)_(princ_3) -x 5", "1 ;\n2\n\n3\n3\n5\n", 0),
            ("--quiet -ansi -x (main) -i a", "a\nmain\n7\n", 0),
            ("-q -i a.lisp", "a\n> (+ 1 2)\n3\n", 0),
            ("-q -repl a.lisp", "a\n> (+ 1 2)\n3\n", 0),
            ("-x 1 -repl", "1\n> (+ 1 2)\n3\n", 0),
            ("-q args.lisp x -q a.lisp", "(\"x\" \"-q\" \"a.lisp\")", 0),
            ("-x *args* -- x", "(\"x\")\n", 0),
            ("-q bad.lisp", "b\n", 1),
            ("-q absent.lisp", "", 1),
            ("-x (error_\"x\")_2", "", 1),
            ("-on-error abort -x (error_\"x\")_2", "2\n", 0),
            ("-on-error appease -x (cerror_\"go\"_\"x\")_2", "NIL\n2\n", 0),
        ],
    );
}

#[test]
fn an_error_in_the_input_ends_the_run_only_if_asked() {
    check(
        "(princ 1)\n(error \"x\")\n2\n",
        &[
            ("--script", "1", 1),
            ("-q -", "1", 1),
            ("--disable-debugger", "> (princ 1)\n1\n1\n> (error \"x\")\n", 1),
            ("-on-error exit", "> (princ 1)\n1\n1\n> (error \"x\")\n", 1),
            ("-q", "> (princ 1)\n1\n1\n> (error \"x\")\n> 2\n2\n", 0),
        ],
    );
}

#[test]
fn compiling_runs_nothing_and_leaves_a_file_that_loads() {
    let folder = project();
    let run = make(&folder, "-q -c a.lisp -o out.fas bad.lisp", "");
    assert_eq!((&*run.stdout, run.status), ("", Some(0)), "{run}");
    assert!(folder.path().join("bad.fas").is_file());
    assert_eq!(make(&folder, "-q -i out.fas -x (main)", "").stdout, "a\nmain\n7\n");
    assert_eq!(make(&folder, "-c absent.lisp", "").status, Some(1));
}

#[test]
fn the_output_of_compiling_is_named_from_the_current_folder() {
    let source = "(defun main () 7)";
    let folder = Folder::new().with("src/a.lisp", source).with("out/note", "");
    for (option, written) in [
        ("", "src/a.fas"),
        (" -o b.fas", "b.fas"),
        (" -o out/c.fas", "out/c.fas"),
        (" -o out/", "out/a.fas"),
        (" -o a.lisp", "a.lisp"),
    ] {
        let run = make(&folder, &format!("-q -c src/a.lisp{option}"), "");
        assert!(folder.path().join(written).is_file(), "{option}: {run}");
    }
    assert_eq!(std::fs::read_to_string(folder.path().join("src/a.lisp")).unwrap(), source);
}

#[test]
fn compiling_an_unfinished_file_fails_and_says_where() {
    let folder = project().with("open.lisp", "(defun f () 1)\n(defun g ()\n  (print 2)\n");
    let run = make(&folder, "-q -c open.lisp", "");
    assert_eq!(run.status, Some(1), "{run}");
    assert!(run.stderr.contains("open.lisp:2:") && run.stderr.contains("parenthesis"), "{run}");
    assert!(!folder.path().join("open.fas").exists());
}

#[test]
fn the_dynamic_space_is_the_heap() {
    let line = "--quit --eval (princ_(length_(make-list_4000000))) --dynamic-space-size";
    assert_eq!(make(&project(), &format!("{line} 1GB"), "").stdout, "4000000");
    assert_eq!(make(&project(), &format!("{line} 16"), "").status, Some(1));
}

#[test]
fn a_line_of_our_own_keeps_its_meaning() {
    check(
        "",
        &[
            ("--eval (main) a.lisp", "a\nmain\n7\n", 0),
            ("-e '-q -e '--quit", "-Q\n--QUIT\n", 0),
            ("args.lisp -- -q --load", "(\"-q\" \"--load\")", 0),
            ("-q --eval 1 -x 2", "1\n2\n", 0),
            ("a.lisp --quit -e 1 --eval 2", "a\n1\n", 0),
        ],
    );
}

#[test]
fn wrong_usage_is_explained_before_anything_runs() {
    for (line, message) in [
        ("--load a.lisp --load", "--load needs a value"),
        ("--dynamic-space-size big", "takes a size"),
        ("-on-error ignore a.lisp", "debug, exit, abort or appease"),
        ("-x 1 a.lisp", "write -i a.lisp"),
        ("-c a.lisp -o a.lisp", "will not be overwritten"),
        ("-o a.fas", "-c FILE -o OUTPUT"),
        ("--load a.lisp --no-such-flag", "--no-such-flag"),
        ("check a.lisp -q", "-q"),
    ] {
        let run = make(&project(), line, "");
        assert_eq!((&*run.stdout, run.status), ("", Some(2)), "{line}\n{run}");
        assert!(run.stderr.contains(message), "{line}\n{run}");
    }
}

#[test]
fn on_a_pipe_the_prompt_comes_before_the_input_is_read() {
    let folder = Folder::new();
    let mut child = folder.command(&["-i", "--timeout", "60"]).spawn().unwrap();
    let (mut input, mut output) = (child.stdin.take().unwrap(), child.stdout.take().unwrap());
    let mut expect = |text: &str| {
        let mut bytes = vec![0; text.len()];
        output.read_exact(&mut bytes).unwrap();
        assert_eq!(String::from_utf8_lossy(&bytes), text);
    };
    expect("> ");
    input.write_all(b"\n(+ 1\n2)\n").unwrap();
    expect("(+ 1\n  2)\n3\n> ");
    drop(input);
    expect("\n");
    assert!(child.wait().unwrap().success());
}

#[test]
fn the_form_variables_are_set_from_the_start_only_in_clisp() {
    let folder = Folder::new().with("a.lisp", "(prin1 (mapcar #'consp (list - + ++ +++ * /)))");
    let output = |dialect| folder.rlisp(&["--dialect", dialect, "a.lisp"]).stdout;
    assert_eq!(output("clisp").trim(), "(T T T T NIL NIL)");
    assert_eq!(output("sbcl").trim(), "(NIL NIL NIL NIL NIL NIL)");
}
