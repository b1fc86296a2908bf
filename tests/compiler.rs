//! What the compiler promises: code follows later definitions, and size alone is no obstacle.

pub mod common;

use common::{Folder, Run, rlisp_in};

/// There may be no message but the warning on a standard name, which these programs define at will.
#[track_caller]
fn assert_prints(run: Run, expected: &str) {
    let mut headings = run.stderr.lines().filter(|line| line.starts_with(char::is_alphabetic));
    let message = headings.find(|line| !line.contains("is a name from the standard"));
    assert_eq!((run.status, run.stdout.trim(), message), (Some(0), expected, None));
}

/// The forms print `expected` on one line, on many, from a file each, and under collector stress.
#[track_caller]
fn assert_any_layout_prints(forms: &[&str], expected: &str) {
    let folder =
        Folder::new().with("line.lisp", forms.join(" ")).with("lines.lisp", forms.join("\n"));
    let names: Vec<_> = (0..forms.len()).map(|number| format!("{number}.lisp")).collect();
    names.iter().zip(forms).for_each(|(name, form)| folder.write(name, form));
    assert_prints(folder.rlisp(&["line.lisp"]), expected);
    assert_prints(folder.rlisp(&names.iter().map(String::as_str).collect::<Vec<_>>()), expected);
    let stressed = folder.command(&["lines.lisp"]).env("RLISP_GC_STRESS", "1").output();
    assert_prints(stressed.unwrap().into(), expected);
}

macro_rules! redefinitions {
    ($($name:ident: [$($form:expr),+ $(,)?] => $expected:literal;)*) => {$(
        #[test]
        fn $name() {
            assert_any_layout_prints(&[$($form),+], $expected);
        }
    )*};
}

const MINE: &str = "(defun length (x) (list :mine x))";

redefinitions! {
    a_function_follows: ["(defun f () (length '(1)))", "(princ (f))", MINE, "(princ (f))"]
        => "1(MINE (1))";
    a_stored_lambda_follows_and_stays_eq: [
        "(defvar *f* (lambda (x &optional (y (length x))) y))", "(defvar *same* (list *f*))", MINE,
        "(princ (list (apply *f* '(a)) (mapcar *f* '(b)) (eq *f* (first *same*))))",
    ] => "((MINE A) ((MINE B)) T)";
    a_running_caller_follows_a_defun_that_was_compiled_before_it_began: [
        "(defun main () (set-up) (length 1))", &format!("(defun set-up () {MINE})"),
        "(princ (main))",
    ] => "(MINE 1)";
    a_method_follows: [
        "(defmethod size ((x list)) (length x))", "(princ (list (size '(1)) (size '(1))))", MINE,
        "(princ (size '(1)))",
    ] => "(1 1)(MINE (1))";
    closures_keep_their_variables: [
        "(defun make (a) (let ((n 0) (k '(k))) (list (lambda () (length (list a k (incf n)))) (lambda () n))))",
        "(defvar *old* (make 'a))", "(funcall (first *old*))", MINE,
        "(princ (list (funcall (first *old*)) (funcall (second *old*)) (funcall (first (make 'b)))))",
    ] => "((MINE (A (K) 2)) 2 (MINE (B (K) 1)))";
    local_functions_and_macros_are_still_seen: [
        "(macrolet ((two () 2))
           (labels ((even (n) (if (= n 0) (length (two)) (odd (1- n))))
                    (odd (n) (if (> n 2) (odd (- n 2)) (even (1- n)))))
             (defun f () (even 6))))",
        MINE, "(princ (f))", "(defun 1- (n) (- n 1))", "(princ (f))",
    ] => "(MINE 2)(MINE 2)";
    a_closure_still_leaves_its_block: [
        "(defun call (f) (setf (fdefinition 'length) #'list) (funcall f))",
        "(defun f () (tagbody (call (lambda () (princ (length 1)) (go end))) (princ :no) end)
           (call (lambda () (return-from f (length 2)))) :no)",
        "(princ (f))",
    ] => "(1)(2)";
    a_sort_key_follows: [
        "(defun key (x) (second x))", "(defun second (x) (car x))", "(key '(1))",
        "(princ (sort (list '(2 1) '(1 2)) #'< :key #'key))",
    ] => "((1 2) (2 1))";
    one_change_after_another: [
        "(defun f (x) (cons (car x) (abs 1)))", "(defvar *f* #'f)", "(defun car (x) x)",
        "(princ (f 1))", "(defun abs (x) (- x))", "(princ (funcall *f* 2))", "(princ (f 3))",
    ] => "(1 . 1)(2 . -1)(3 . -1)";
    a_compiler_macro_of_ours_is_undone: [
        "(defun f (n) (mapcar (lambda (x) (incf n x)) '(1 2)))",
        "(defun mapcar (f list) (funcall f (second list)))", "(princ (f 1))",
    ] => "3";
    a_standard_macro_becomes_a_function:
        ["(defun f () (step 1))", "(defun step (n) (1+ n))", "(princ (f))"] => "2";
    an_accessor_and_its_setter_follow: [
        "(defstruct node cost)", "(defun f (n) (setf (node-cost n) 1) (node-cost n))",
        "(defun node-cost (n) (car n))", "(defun (setf node-cost) (new n) (setf (car n) (- new)))",
        "(princ (f (list 0)))",
    ] => "-1";
    a_macro_expander_follows:
        ["(defmacro m (x) `',(length x))", MINE, "(princ (m a))"] => "(MINE A)";
    a_later_macro_is_used_by_methods_and_closures: [
        "(defmethod m ((n integer)) (mapc (lambda (x) (twice (incf n x))) '(1)) n)",
        "(defvar *f* (let ((n 0)) (lambda () (twice (incf n)))))",
        "(defmacro twice (form) `(progn ,form ,form))", "(princ (list (m 1) (funcall *f*)))",
    ] => "(3 2)";
    a_later_macro_may_call_its_own_user: [
        "(defun f (x) (if x (later) :expanding))", "(defmacro later () (f nil))", "(princ (f t))",
    ] => "EXPANDING";
    no_macro_or_load_time_value_runs_twice: [
        "(defmacro m () (princ :once) 1)",
        "(defun f () (length (list (m) (incf (car (load-time-value (list 0)))))))", "(f)",
        "(defmacro m () 2)", MINE, "(princ (f))",
    ] => "ONCE(MINE (1 2))";
}

#[test]
fn a_definition_at_the_repl_reaches_a_loaded_file() {
    let folder = Folder::new().with("a.lisp", "(defun f () (length nil))");
    let run = rlisp_in(folder.path(), &["-i"], &format!("(load \"a.lisp\")\n{MINE}\n(f)\n"));
    assert!(run.stdout.contains("(:MINE NIL)"), "{run}");
}

#[test]
fn a_closure_that_cannot_follow_says_so() {
    let program = "(let ((n 0)) (defun f () (bump n))) (defmacro bump (x) `(incf ,x)) (f)";
    let run = Folder::new().with("a.lisp", program).rlisp(&["a.lisp"]);
    assert_eq!(run.status, Some(1));
    assert!(run.stderr.contains("F cannot follow a later definition"), "{run}");
}

/// 20,000 copies of `part`, each with its number in the place of `N`.
fn many(part: &str) -> String {
    (0..20_000).map(|number| part.replace('N', &number.to_string()) + "\n").collect()
}

fn run(program: String) -> Run {
    Folder::new().with("a.lisp", program).rlisp(&["a.lisp"])
}

#[test]
fn a_conditional_may_have_20000_clauses() {
    let conditionals = [
        (format!("(case x {} (t :other))", many("(N (- N))")), "OTHER"),
        (format!("(ignore-errors (ecase x {}))", many("((N) (- N))")), "NIL"),
        (format!("(cond {} ((list x)))", many("((= x N) (- N))")), "(-1)"),
        (format!("(typecase x {})", many("((eql N) (- N))")), "NIL"),
        (format!("(and {} (- x))", many("(>= x 0)")), "NIL"),
    ];
    for (form, otherwise) in conditionals {
        let program = format!("(defun f (x) {form}) (princ (mapcar #'f '(0 150 19999 -1)))");
        assert_prints(run(program), &format!("(0 -150 -19999 {otherwise})"));
    }
}

#[test]
fn any_jump_may_cross_a_huge_body() {
    let body = many("(setq sum (+ (* sum 1) 1))");
    let program = format!(
        "(defun f (how &aux (sum 0))
           (list (multiple-value-list
                   (catch :out
                     (unwind-protect
                         (dotimes (turn 2 (values :done 1))
                           (when how {body})
                           (when (eq how :throw) (throw :out (values :thrown 2))))
                       (incf sum))))
                 sum))
         (princ (mapcar #'f '(nil t :throw)))"
    );
    assert_prints(run(program), "(((DONE 1) 1) ((DONE 1) 40001) ((THROWN 2) 20001))");
}

macro_rules! listings {
    ($($name:ident: $program:literal;)*) => {$(
        #[test]
        fn $name() {
            let run = run(format!("{} (disassemble 'f)", $program));
            insta::assert_snapshot!(stringify!($name), run, $program);
        }
    )*};
}

listings! {
    bytecode_of_calls_and_arithmetic:
        "(defun f (n) (if (< n 2) n (+ (f (- n 1)) (apply #'g 1.5d0 (list n)))))";
    bytecode_of_a_loop:
        "(defun f (items &optional (sum 0)) (dolist (x items sum) (let ((k 2)) (incf sum (* k x)))))";
    bytecode_of_closures:
        "(defun f (step) (let ((n 0)) (lambda () (incf n step))))";
    bytecode_of_exits_and_special_bindings:
        "(defun f (*print-base*) (catch :out (unwind-protect (g (lambda () (return-from f 1))) (h))))";
    bytecode_of_data:
        "(defstruct node cost) (defun f (n a) (case (node-cost n) ((nil) 0) (#\\a (aref a 0)) (1 (aref a n n))))";
    bytecode_of_a_function_that_follows_a_definition:
        "(defun f (x) (car (cdr x))) (disassemble #'f) (defun cdr (x) x)";
    bytecode_of_a_builtin_a_macro_and_a_lambda_expression:
        "(disassemble 'cons) (disassemble '(lambda (x) x)) (defmacro f () 1)";
}
