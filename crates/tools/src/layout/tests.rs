use proptest::prelude::*;

use super::{ReaderMacros, Refusal, indentation};

fn format(text: &str) -> Result<String, Refusal> {
    super::format(text, &ReaderMacros::default())
}

/// As Emacs 28 lays them out, with `common-lisp-indent-function`.
const AS_EMACS: &str = r#"
(defun f (a
          b)
  "Doc."
  ;; A comment.
  (let ((x
         1)
        (y 2))
    (cond ((null a)
           (if x
               y
               (list
                a b)))
          (t
           (mapcar #'(lambda (z)
                       z)
                   b)))))
(labels ((f (x)
           x)
         (g
             (y)
           y))
  (do ((i 0
          (1+ i))
       (j 0))
      ((= i 3)
       j)
    (print i)))
(defmethod area ((s square))
  (handler-case
      (f s)
    (error (e)
      (case e
        ((a b)
         1)))))
(DEFUN (SETF AREA) (NEW S)
  (CL:WHEN S
    (MULTIPLE-VALUE-BIND (A B)
        (FLOOR NEW)
      (UNWIND-PROTECT
           A
        B))))
(defclass a ()
  ((b :initarg :b
      :reader b)
   c)
  (:documentation "A."))
(defstruct (point
             (:conc-name nil))
  x)
(list '(a b
        (c d
         e))
      #(1 2
        3)
      `(let ((a ,b))
         ,@c)
      #\( #\) #\; #\" '|a ( b| (f x
                                  y))
(loop for count in list
      for sum = count
      collect sum)
(loop for x in list do
      (print x))
(tagbody
 again
   (go again))
"#;

/// Where Emacs 28 knows less.
const BEYOND_EMACS: &str = r"
(loop for x in list
      when (a x)
        collect x
        and if (b x)
          do (print x)
      finally (print 1)
              (print 2))
(loop for x in list
      if (a x)
        if (b x)
          collect x
        else
          sum x
      else
        count x
      end
      do (print x))
(loop
  (print 1))
(defmethod (setf area) :around (new
                                (s square))
  new)
(defmacro repeatedly (&whole form (a b) times &body body)
  body)
(repeatedly (1 2)
    3
  (print 1))
(macrolet ((quietly (&body body) body))
  (quietly
    (print 1)))
(defun do-move (a &key b
                       c
                &aux d)
  (do-move a :b 1
             :c 2))
(with-anything (x)
  (default-value x
                 '(:a 1
                   :b 2)))
(when #+sbcl (a)
      #-sbcl (b)
  #+(or a b)
  (c))
(cond (t (a)
         (b)))
";

fn flush_left(text: &str) -> String {
    text.lines().map(|line| format!("{}\n", line.trim_start())).collect()
}

#[test]
fn lines_find_their_columns_from_nothing() {
    for text in [AS_EMACS, BEYOND_EMACS] {
        assert_eq!(format(&flush_left(text)).unwrap(), text);
    }
}

#[test]
fn a_new_line_is_indented_before_it_is_typed() {
    for (before, column) in [
        ("(defun f (x)", Some(2)),
        ("(defun f (x) ; (", Some(2)),
        ("(defun f (x)\n  (let ((a 1)", Some(8)),
        ("(defun f (x)\n\t(when x", Some(10)),
        ("     (cond ((null x) 0)", Some(11)),
        ("(loop for x in y\n      when x", Some(8)),
        ("(print \"one\"", Some(7)),
        ("(print 1)", Some(0)),
        ("))", Some(0)),
        ("", Some(0)),
        ("(print \"one", None),
        ("(print #| #| |#", None),
        ("(print '|a", None),
        ("(set-macro-character #\\$ #'verse)\n(print $one", None),
        ("(set-macro-character #\\$ #'verse)\n(print $one$)\n(print 1", Some(7)),
    ] {
        assert_eq!(indentation(before), column, "{before}");
    }
}

#[test]
fn only_the_margins_of_code_change() {
    for (text, expected) in [
        ("  (f \"a  \n   b\"  \n1)\t", "(f \"a  \n   b\"\n   1)"),
        ("(f\n    #| a  \n  b |#\n#| c |# d)", "(f\n    #| a  \n  b |#\n #| c |# d)"),
        ("(f '|a \n  b| #\\  \n#\\Space \n)", "(f '|a \n  b| #\\ \n   #\\Space\n   )"),
        ("(f\ta\nb)\n \n\x0c\n", "(f\ta\n        b)\n\n\x0c\n"),
        ("\u{feff} (f a ; c \r\nb) \r\n", "\u{feff}(f a ; c\r\n   b)\r\n"),
        ("(f ; c\ra\\\r\nb)", "(f ; c\r a\\\r\nb)"),
        ("(f\r\n;; c\ra\r\nb)", "(f\r\n ;; c\ra\r\n b)"),
        (
            "  (f a ; one\n       ; two\n; three\n;;; four\n;; five\nb)",
            "(f a ; one\n     ; two\n   ; three\n;;; four\n   ;; five\n   b)",
        ),
    ] {
        assert_eq!(format(text).unwrap(), expected);
    }
}

#[test]
fn what_does_not_balance_is_refused_with_its_place() {
    for (text, range, message) in [
        ("(é))", 4..5, "line 1, column 4: this ) closes nothing"),
        ("(a)\r\n'(b", 6..7, "line 2, column 2: this ( is never closed"),
        ("(a)\r(b", 4..5, "line 2, column 1: this ( is never closed"),
        ("(defun f ()\n  (a (b)\n  (c))", 14..15, "line 2, column 3: this ( is never closed"),
        ("(a \"b)", 3..4, "line 1, column 4: this string is never closed"),
        ("#| #| |#", 0..1, "line 1, column 1: this #| comment is never closed"),
    ] {
        let error = format(text).unwrap_err();
        assert_eq!((error.to_string().as_str(), error.range), (message, range));
    }
}

#[test]
fn text_that_a_reader_macro_may_read_is_never_changed() {
    let verse = "(defun verse (s c) (declare (ignore c)) (read-line s))";
    for (definition, used) in [
        (r"(set-macro-character #\$ #'verse)", "$a"),
        (r"(SET-MACRO-CHARACTER #\« (lambda (s c) (helper s c)))", "x«a"),
        (r"(set-macro-character #\$ (lambda (*standard-input* c) (read-line)))", "$"),
        (r"(set-macro-character #\$ #'library:reader)", "'$"),
        (r#"(set-macro-character #\$ (get-macro-character #\"))"#, "$"),
        (r#"(set-syntax-from-char #\$ #\")"#, "$"),
        (r"(set-syntax-from-char #\$ #\|)", "$"),
        (r"(set-syntax-from-char #\; #\a)", "; a"),
        (r"(set-dispatch-macro-character #\# #\S 'verse)", "#2s"),
        (r"(set-dispatch-macro-character #\! #\a 'verse)", "!a"),
        (r"(defreadtable :mine (:macro-char #\$ #'verse))", "$"),
        (r"(dolist (c marks) (set-macro-character c #'verse))", "a"),
        (r"(mapc #'set-macro-character marks readers)", "a"),
        (r"(set-macro-character #\Newline #'verse)", "a"),
        ("(enable-library-syntax)", "#>END"),
        ("(enable-library-syntax)", "`#?/a"),
        ("(enable-library-syntax)", "{a"),
    ] {
        let tidy = format!("{verse}\n{definition}\n(f {used}\n");
        // The macro's text may hold what looks like the end of the form.
        for rest in ["b)", "   b) (c\nd)", "   b :) c)", "   b  \n   c)"] {
            let refusal = format(&format!("{tidy}{rest}")).unwrap_err();
            assert!(refusal.to_string().contains("reader macro"), "{definition} {rest}: {refusal}");
            assert_eq!(refusal.line, 3, "{definition}");
        }
    }
    let before = "(defun f ()\n1)\n(set-macro-character #\\$ #'verse)\n(f $a$)\n";
    assert_eq!(format(before).unwrap(), before.replace("\n1", "\n  1"));
}

#[test]
fn a_reader_macro_that_cannot_see_blanks_does_not_stop_formatting() {
    for (definition, used) in [
        (r"(set-macro-character #\[ (lambda (s c) (read-delimited-list #\] s t)))", "[a"),
        (r"(set-macro-character #\] (get-macro-character #\)))", "a]"),
        (
            r"(defun q (s c n) (declare (stream s)) (read s)) (set-dispatch-macro-character #\# #\? #'q)",
            "#?",
        ),
        (r"(set-syntax-from-char #\$ #\Space)", "$"),
        (r"(set-macro-character #\$ #'verse)", r#"(#\$ "$" |$| \$ #|$|#)"#),
        ("#!/usr/bin/env rlisp", r"([a] ?x c# #\{ #1=#:a #1# #2A() #xF #+(or) #*1)"),
    ] {
        let text = |margin| format!("{definition}\n(f {used}\n{margin}b)\n");
        assert_eq!(format(&text("")).unwrap(), text("   "));
    }
}

fn any_text() -> impl Strategy<Value = String> {
    let pieces = "(|(|(|)|)|)|\n|\n|\n  |\r\n| | |\t|'|`|,|#'|#+a |#-a |#\\|\\|\"|;|;;;|#|é|:k |\
                  &key |loop |when |else |do |for |let |case |defmethod |defmacro |&body |\u{a0}";
    let pieces: Vec<_> = pieces.split('|').chain(["|", "#|", "|#"]).collect();
    prop::collection::vec(prop::sample::select(pieces), 0..30).prop_map(|pieces| pieces.concat())
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 4000, ..seeded::config() })]

    #[test]
    fn any_text_settles_at_once_and_keeps_all_but_its_margins(text in any_text()) {
        let closed = |count| format!("(({text}\n{}", ")".repeat(count));
        indentation(&text);
        for (old, new) in (0..8).map(closed).filter_map(|old| Some((old.clone(), format(&old).ok()?))) {
            prop_assert_eq!(&format(&new).unwrap(), &new);
            let trimmed = |line: &str| line.trim_matches([' ', '\t']).to_string();
            prop_assert!(old.lines().map(trimmed).eq(new.lines().map(trimmed)));
        }
    }
}
