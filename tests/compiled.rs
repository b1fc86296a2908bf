//! Compiled files, loaded by a process that did not compile them.

pub mod common;

use common::{Folder, Run};

/// Compiles `source` after `setup`, deletes it, and loads the compiled file in a new process.
fn compile_then_load(setup: &str, source: &str) -> Run {
    let folder = Folder::new().with("a.lisp", source);
    let compiling = folder.rlisp(&["-e", setup, "-e", r#"(compile-file "a.lisp")"#]);
    assert_eq!(compiling.status, Some(0), "{compiling}");
    std::fs::remove_file(folder.path().join("a.lisp")).unwrap();
    folder.rlisp(&["a.fasl"])
}

#[test]
fn loading_needs_neither_the_macros_nor_the_settings_of_the_compiler() {
    let setup = "(progn (defmacro twice (x) `(list ,x ,x)) (push :quick *features*))";
    let source = r#"(eval-when (:compile-toplevel) (princ "compiling") (defsetf head rplaca))
                    (defun f () (twice #+quick 1 #-quick 2))
                    (princ (setf (head (f)) "é"))"#;
    let run = compile_then_load(setup, source);
    assert_eq!((run.status, &*run.stdout), (Some(0), "(é 1)"), "{run}");
}

#[test]
fn an_expansion_that_cannot_be_stored_is_made_again() {
    let source = "(eval-when (:compile-toplevel) (setf (get 'step 'size) 5))
                  (defmacro stepper () (let ((n (get 'step 'size))) (lambda (x) (+ x n))))
                  (princ (funcall (stepper) 1))";
    assert_eq!(compile_then_load("nil", source).stdout, "6");
}

#[test]
fn an_error_points_into_the_source() {
    let run = compile_then_load("nil", "(defun f (x)\n  (car x))\n(f 1)");
    assert!(run.stderr.contains("a.lisp:2:3") && run.stderr.contains("(F 1)"), "{run}");
}

#[test]
fn a_damaged_file_is_refused() {
    let folder = Folder::new().with("a.lisp", "(princ '(é 1.5 #(b)))");
    folder.rlisp(&["-e", r#"(compile-file "a.lisp")"#]);
    let whole = folder.read("a.fasl");
    let (heading, body) = whole.split_once('\n').unwrap();
    let cut = format!("{heading}\n{}", body.split_once("steps").unwrap().0);
    let wrong_numbers = format!("{heading}\n{}", body.replace('0', "900"));
    let later = whole.replace("version 2", "version 3");
    for (text, cause) in [(cut, "damaged"), (wrong_numbers, "damaged"), (later, "a later rlisp")] {
        folder.write("a.fasl", text);
        let run = folder.rlisp(&["a.fasl"]);
        assert!(run.status == Some(1) && run.stderr.contains(cause), "{run}");
    }
}
