//! What students' programs do that SBCL or CLISP lets them, and how programs meet the world:
//! encodings, pipes, full disks and the sandbox.

pub mod common;

use std::fs;
use std::io::{Read, Write};

use common::{Folder, Run, command_in};

/// Runs `rlisp` with `input` coming down a pipe.
fn piped(folder: &Folder, arguments: &[&str], input: &[u8]) -> Run {
    let mut child = folder.command(arguments).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input).unwrap();
    child.wait_with_output().unwrap().into()
}

fn program(text: impl AsRef<[u8]>) -> Folder {
    Folder::new().with("main.lisp", text)
}

#[track_caller]
fn assert_prints(run: Run, expected: &str) {
    assert_eq!((run.status, &*run.stdout), (Some(0), expected), "{run}");
}

#[track_caller]
fn assert_fails(run: Run, printed: &str, message: &str) {
    assert!(run.status == Some(1) && run.stderr.contains(message), "{run}");
    assert_eq!(run.stdout.trim_end(), printed);
}

/// Declares tests that each run a program, perhaps with flags, and compare what it prints.
macro_rules! habits {
    ($($name:ident $([$($flag:literal),*])?: $program:literal => $expected:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_prints(program($program).rlisp(&[$($($flag,)*)? "main.lisp"]), $expected);
        }
    )*};
}

// What both SBCL and CLISP accept.
habits! {
    setq_makes_a_global_that_is_not_special:
        "(setq n 0) (defun get-n () n) (let ((n 1)) (princ (list n (get-n))))" => "(1 0)";
    a_standard_name_is_a_parameter:
        "(defun f (list count) (list list count)) (princ (f 1 2))" => "(1 2)";
    defvar_needs_no_asterisks:
        "(defvar n 0) (defun get-n () n) (let ((n 1)) (princ (get-n)))" => "1";
    eq_compares_small_integers_and_characters:
        r#"(princ (list (eq (- 5 5) 0) (eq (char "x" 0) #\x)))"# => "(T T)";
    a_binding_needs_no_value: "(let ((x)) (princ x))" => "NIL";
    inner_definitions_are_global:
        "(let ((n 0)) (defun next () (incf n)) (defvar *v* 5)) (next) (princ (list (next) *v*))"
        => "(2 5)";
    the_last_definition_wins: "(defun f () 1) (defun g () (f)) (defun f () 2) (princ (g))" => "2";
    a_quoted_function_is_looked_up_late:
        "(defun g () (funcall 'f)) (defun f () 1) (princ (g))" => "1";
    string_equality_takes_symbols: "(princ (string= 'a 'a))" => "T";
    a_return_with_no_block_fails_only_if_reached:
        "(defun f (x) (if x (return x) 0)) (princ (f nil)) (princ (ignore-errors (f 1)))" => "0NIL";
    a_wrong_argument_count_fails_only_if_reached:
        r#"(defun f (x) (case x (1 (cons x)) (2 (format nil "~a ~a" x)) (t x)))
           (princ (list (f 0) (ignore-errors (f 1)) (ignore-errors (f 2))))"# => "(0 NIL NIL)";
    nil_and_standard_symbols_take_properties:
        "(setf (get nil 'k) 1 (get 'list 'k) 2) (princ (list (get nil 'k) (get 'list 'k)))"
        => "(1 2)";
    append_makes_a_dotted_list: "(princ (append '(1 2) 3))" => "(1 2 . 3)";
    a_quoted_case_key_matches_quote_too:
        "(dolist (x '(a quote b)) (princ (case x ('a 1) (t 0))))" => "110";
    loop_words_may_be_keywords: "(princ (loop :for x :in '(1 2) :sum x))" => "3";
    the_reader_takes_what_students_write:
        "#!/usr/bin/env rlisp\n#| a #| nested |# comment |#\x0c(princ '(8-puzzle año |x| #2A((1))))"
        => "(8-PUZZLE AÑO x #2A((1)))";
}

// Where they differ: the default, and CLISP's side of the real conflicts.
habits! {
    a_square_root_is_a_float: "(princ (list (sqrt 9) (* 0 1.5)))" => "(3.0 0.0)";
    a_square_root_is_exact_for_clisp ["--dialect", "clisp"]:
        "(format t \"~a~%\" (list (sqrt 9) (* 0 1.5)))" => "(3 0)\n";
    a_new_array_holds_zeros: "(princ (make-array 2))" => "#(0 0)";
    a_new_array_holds_nil_for_clisp ["--dialect", "clisp"]:
        "(format t \"~a~%\" (make-array 2))" => "#(NIL NIL)\n";
    set_difference_reverses: "(princ (set-difference '(1 2 3) '(2)))" => "(3 1)";
    set_difference_keeps_the_order_for_clisp ["--dialect", "clisp"]:
        "(format t \"~a~%\" (set-difference '(1 2 3) '(2)))" => "(1 3)\n";
    the_last_line_is_finished_for_clisp ["--dialect", "clisp"]: "(princ 1)" => "1\n";
    read_takes_the_line_end_after_a_list:
        r#"(with-input-from-string (in (format nil "(1)~%b")) (read in) (print (read-line in)))"#
        => "\n\"b\" ";
    read_leaves_the_line_end_after_a_list_for_clisp ["--dialect", "clisp"]:
        r#"(with-input-from-string (in (format nil "(1)~%b")) (read in) (print (read-line in)))"#
        => "\n\"\" \n";
    no_dialect_is_a_feature_by_default: "(princ '(#+rlisp r #+sbcl s #+clisp c))" => "(R)";
    an_explicit_dialect_is_a_feature ["--dialect", "sbcl"]:
        "(princ '(#+rlisp r #+sbcl s #+clisp c))" => "(R S)";
    the_package_user_exists: "(in-package :user) (princ (package-name *package*))"
        => "COMMON-LISP-USER";
    a_standard_name_is_assigned: "(setq list '(1)) (princ (list list))" => "((1))";
    a_standard_function_is_redefined_below_its_caller:
        "(defun f (l) (list (second l) (max l)))\n(princ (second '(1 2)))
         (DEFUN Second(l) :mine)\n(defun max (l) (car l))\n(princ (f '(1 2)))" => "2(MINE 1)";
    an_element_type_may_be_any_name:
        "(princ (make-array 1 :element-type 'char :initial-element 1))" => "#(1)";
    a_list_is_coerced_to_an_array: "(princ (coerce '(1 2) 'array))" => "#(1 2)";
    a_standard_function_is_redefined:
        "(defun find (x) (list :found x)) (princ (find 1)) (princ (loop for x in '(1) collect x))"
        => "(FOUND 1)(1)";
    a_malformed_form_fails_only_if_reached:
        "(defun f (x) (case x (1 (return 1 2)) (2 ((f x) x)) (t x)))
         (princ (list (f 0) (ignore-errors (f 1)) (ignore-errors (f 2))))" => "(0 NIL NIL)";
    a_no_break_space_is_whitespace: "(princ\u{a0}(+\u{a0}1 2))" => "3";
    recursion_goes_deep:
        "(defun down (n) (if (= n 0) 0 (1+ (down (1- n)))))
         (defun spin (n) (if (= n 0) :done (spin (1- n))))
         (princ (list (down 50000) (spin 3000000)))" => "(50000 DONE)";
    maphash_keeps_the_order_of_insertion:
        "(let ((table (make-hash-table)))
           (dolist (key '(c a b)) (setf (gethash key table) t))
           (maphash (lambda (key value) (princ key)) table))" => "CAB";
    ties_in_a_sorted_vector_fall_as_in_sbcl:
        "(princ (sort (vector '(1 a) '(0 b) '(1 c) '(0 d)) #'< :key #'first))"
        => "#((0 B) (0 D) (1 C) (1 A))";
    a_change_to_a_quoted_list_persists:
        "(defun f () (incf (first '(0)))) (f) (princ (f))" => "2";
    defconstant_survives_a_reload:
        "(defconstant +moves+ '(a)) (defconstant +moves+ '(b)) (princ +moves+)" => "(B)";
    for_may_follow_repeat: "(princ (loop repeat 2 for i from 1 collect i))" => "(1 2)";
    for_may_follow_while_and_do:
        "(princ (loop for x in '(1 2 nil) while x for y = (* x 2) collect y))
         (loop for x in '(1 2) do (princ x) for y = (- x) do (princ y))" => "(2 4)1-12-2";
    equal_single_floats_are_eq: "(princ (eq (+ 1.0 0.5) 1.5))" => "T";
    a_long_list_stays_on_one_line:
        "(princ (count #\\Newline (princ-to-string (make-list 99 :initial-element 'north))))"
        => "0";
    a_users_own_quit_wins:
        "(defun quit () (princ :mine)) (quit) (ext:quit) (princ :unreached)" => "MINE";
    a_users_own_args_wins:
        "(defvar *args* :mine) (princ (list *args* ext:*args*))" => "(MINE NIL)";
    an_extension_that_rlisp_lacks_fails_only_if_reached:
        "(declaim (sb-ext:muffle-conditions sb-ext:compiler-note))
         (defun build () (sb-ext:save-lisp-and-die 1)) (princ (ignore-errors (build)))" => "NIL";
    exit_runs_cleanup_forms: "(unwind-protect (exit) (princ :cleaned)) (princ 1)" => "CLEANED";
}

#[test]
fn the_forms_before_an_unbalanced_parenthesis_run() {
    assert_fails(program("(princ 1)) (princ 2)").rlisp(&["main.lisp"]), "1", "main.lisp:1:10");
    assert_fails(program("(princ 1)\n(princ 2").rlisp(&["main.lisp"]), "1", "main.lisp:2:1");
}

#[test]
fn arguments_are_found_under_every_name() {
    let project =
        program("(prin1 (list *args* ext:*args* (rest *posix-argv*) (rest sb-ext:*posix-argv*)))");
    let expected = r#"(("a" "b") ("a" "b") ("a" "b") ("a" "b"))"#;
    assert_prints(project.rlisp(&["--script", "main.lisp", "a", "b"]), expected);
}

#[test]
fn every_way_to_exit_gives_its_status() {
    for form in ["(quit 3)", "(bye 3)", "(sb-ext:exit :code 3)", "(ext:quit :unix-status 3)"] {
        assert_eq!(Folder::new().rlisp(&["-e", form]).status, Some(3), "{form}");
    }
}

#[test]
fn load_finds_a_file_however_it_is_named() {
    let ways = [
        "(load 'util)",
        "(load 'util.lsp)",
        r#"(load "util")"#,
        r#"(load "UTIL.LSP")"#,
        r#"(load "sibling")"#,
        r#"(load "Src/Sibling.lisp")"#,
        r#"(load (merge-pathnames "sibling" *load-truename*))"#,
        r#"(load (merge-pathnames "sibling" (current-pathname)))"#,
        r#"(load (namestring (truename "util.lsp")))"#,
        r#"(require "util" "util.lsp")"#,
        "(require 'util)",
        r#"(load (compile-file "util"))"#,
        r#"(compile-file "util.lsp") (load "util.fasl")"#,
    ];
    for way in ways {
        let project = Folder::new().with("util.lsp", "(princ 1)").with("src/main.lisp", way);
        assert_prints(project.with("src/sibling.lisp", "(princ 1)").rlisp(&["src/main.lisp"]), "1");
    }
}

#[test]
fn a_missing_file_is_named_with_its_likely_spelling() {
    let project = program(r#"(load "mazes.lisp")"#).with("maze.lisp", "");
    assert_fails(project.rlisp(&["main.lisp"]), "", "did you mean maze.lisp?");
}

#[test]
fn a_file_that_cannot_be_loaded_is_explained() {
    let project = program(r#"(load "main")"#).with("a.fasl", b"FASL\0\x01").with("src/b", "");
    for (file, reason) in [("main", "from itself"), ("a.fasl", "not a text"), ("src", "a folder")] {
        assert_fails(project.rlisp(&["-e", &format!("(load {file:?})")]), "", reason);
    }
}

#[test]
fn a_piped_program_reads_its_answers_from_the_pipe() {
    let input = b"(prin1 (list (read) (y-or-n-p)))\n12\ny\n(princ :next)";
    assert_prints(piped(&Folder::new(), &[], input), "(y or n) (12 T)NEXT");
}

#[test]
fn dribble_records_a_session() {
    let project = Folder::new();
    piped(&project, &["-i"], b"(dribble \"log\")\n(princ 1)\n(dribble)\n2\n");
    assert_eq!(project.read("log"), "> (princ 1)\n1\n1\n> (dribble)\n");
}

#[test]
fn only_the_last_file_is_the_main_one() {
    let project = program(r#"(princ (rlisp:main-file-p)) (load "other")"#);
    let project = project.with("other.lisp", "(princ (rlisp:main-file-p))");
    assert_prints(project.rlisp(&["other.lisp", "main.lisp"]), "NILTNIL");
}

fn savings(text: &str) -> [Vec<u8>; 4] {
    let windows = text.replace('\n', "\r\n");
    [
        text.into(),
        format!("\u{FEFF}{windows}").into(),
        windows.chars().map(|character| character as u8).collect(),
        format!("\u{FEFF}{windows}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
    ]
}

/// The course's loaders read the size with `read`, and go straight on with `read-line`.
#[test]
fn source_and_data_read_alike_in_every_encoding() {
    let source = r#"; café
        (with-open-file (in "maze.lay")
          (prin1 (list "é" (read in) (read in) (read-line in) (read-char in) (read-line in))))"#;
    let old_mac = (source.replace('\n', "\r").into(), "3 2\n%ñ%\nS G".into());
    let pairs = savings(source).into_iter().zip(savings("3 2\n%ñ%\nS G"));
    for (source, maze) in pairs.chain([old_mac]) {
        let output = program(source).with("maze.lay", maze).rlisp(&["main.lisp"]);
        assert_prints(output, r#"("é" 3 2 "%ñ%" #\S " G")"#);
    }
}

#[test]
fn standard_input_answers_prompts() {
    let project = program("(prin1 (list (read) (read-line) (y-or-n-p) (read-line nil nil :end)))");
    let output = piped(&project, &["main.lisp"], b"12\r\ncaf\xe9\r\ny");
    assert_prints(output, r#"(y or n) (12 "café" T :END)"#);
}

#[test]
fn a_prompt_shows_before_the_program_waits() {
    let project = program(r#"(princ "Name? ") (princ (read-line))"#);
    let mut child = project.command(&["--timeout", "60", "main.lisp"]).spawn().unwrap();
    let mut prompt = [0; 6];
    child.stdout.as_mut().unwrap().read_exact(&mut prompt).unwrap();
    assert_eq!(&prompt, b"Name? ");
    child.stdin.take().unwrap().write_all(b"Ada\n").unwrap();
    assert_prints(child.wait_with_output().unwrap().into(), "Ada");
}

#[test]
fn output_and_errors_keep_their_order() {
    let project = program("(princ 1) (princ 2 *error-output*) (princ 3)");
    let log = fs::File::create(project.path().join("log")).unwrap();
    let mut command = project.command(&["main.lisp"]);
    command.stdout(log.try_clone().unwrap()).stderr(log).status().unwrap();
    assert_eq!(project.read("log"), "123");
}

#[test]
fn a_closed_pipe_ends_the_run_quietly() {
    let project = program("(loop (ignore-errors (print :more)))");
    let mut child = project.command(&["--timeout", "60", "main.lisp"]).spawn().unwrap();
    drop(child.stdout.take());
    let output = child.wait_with_output().unwrap();
    assert_eq!((output.status.code(), output.stderr), (Some(0), Vec::new()));
}

#[test]
fn the_time_limit_reaches_a_waiting_program() {
    let project = Folder::new();
    for form in ["(sleep 1000)", "(read-line)"] {
        let mut child = project.command(&["--timeout", "0.2", "-e", form]).spawn().unwrap();
        let _open_input = child.stdin.take();
        assert_eq!(child.wait().unwrap().code(), Some(124), "{form}");
    }
}

#[test]
fn a_file_that_is_never_closed_is_complete() {
    let project = program(r#"(princ "new" (open "out" :direction :output :if-exists :supersede))"#);
    let project = project.with("out", "old");
    assert_prints(project.rlisp(&["main.lisp"]), "");
    assert_eq!(project.read("out"), "new");
}

#[test]
fn an_error_while_superseding_leaves_the_old_file() {
    let project = program(
        r#"(with-open-file (out "out" :direction :output :if-exists :supersede)
             (princ "new" out) (finish-output out) (princ :started) (error "Stop."))"#,
    );
    let project = project.with("out", "old");
    assert_fails(project.rlisp(&["main.lisp"]), "STARTED", "Stop.");
    assert_eq!(project.read("out"), "old");
    assert_eq!(fs::read_dir(project.path()).unwrap().count(), 2);
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_is_a_stream_error() {
    let project = program(
        r#"(handler-case (with-open-file (out "/dev/full" :direction :output :if-exists :supersede)
                           (princ 1 out))
             (stream-error (error) (princ error)))"#,
    );
    let expected = "Could not write to /dev/full: no space left on device.";
    assert_prints(project.rlisp(&["main.lisp"]), expected);
    let full = fs::File::options().write(true).open("/dev/full").unwrap();
    let output = project.command(&["-e", "1"]).stdout(full).output().unwrap();
    assert_fails(output.into(), "", "no space left on device");
}

/// Runs `form` in the folder `work`, after a file of the folder `code`. `secret` is beside them.
fn sandboxed(form: &str) -> Run {
    let project = Folder::new().with("secret/key.lisp", "1").with("work-2/key.lisp", "1");
    let project = project.with("work/data", "2").with("code/main.lisp", "").with("code/data", "3");
    #[cfg(unix)]
    for (target, link) in [("../secret", "door"), ("../secret/key.lisp", "link.lisp")] {
        std::os::unix::fs::symlink(target, project.path().join("work").join(link)).unwrap();
    }
    let arguments = ["--sandbox", "../code/main.lisp", "-e", form];
    let output = command_in(&project.path().join("work"), &arguments).output().unwrap().into();
    assert_eq!(project.read("work/data"), "2");
    output
}

#[test]
fn the_sandbox_reads_the_programs_own_folders() {
    let form = r#"(list (read (open "data")) (read (open "../code/data")) (probe-file "none")
                        (streamp (open (rlisp:library-file "mazes/tiny.lay")))
                        (mapcar #'file-namestring (directory "**/*.*")))"#;
    assert_prints(sandboxed(form), "(2 3 NIL T (\"data\"))\n");
}

#[test]
fn the_sandbox_reads_nothing_else() {
    let mut forms = vec![
        r#"(open "../secret/key.lisp")"#,
        r#"(open "../work-2/key.lisp")"#,
        r#"(load "../secret/key")"#,
        r#"(probe-file "../secret/none")"#,
        r#"(directory "../*/*.*")"#,
        r#"(let ((*default-pathname-defaults* #p"../secret/")) (open "key.lisp"))"#,
    ];
    if cfg!(unix) {
        forms.extend([r#"(open "door/key.lisp")"#, r#"(load "link.lisp")"#]);
    }
    for form in forms {
        assert_fails(sandboxed(form), "", "--sandbox allows reading only");
    }
}

#[test]
fn the_sandbox_changes_nothing() {
    for form in [
        r#"(open "new" :direction :output)"#,
        r#"(open "data" :direction :io :if-exists :overwrite)"#,
        r#"(open "new" :if-does-not-exist :create)"#,
        r#"(delete-file "data")"#,
        r#"(rename-file "data" "moved")"#,
        r#"(ensure-directories-exist "new/")"#,
        r#"(compile-file "data" :output-file "new")"#,
    ] {
        assert_fails(sandboxed(form), "", "--sandbox forbids changing files");
    }
}
