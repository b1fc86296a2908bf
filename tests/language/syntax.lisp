;;; The reader and the printer.

(defmacro check-round-trip (text &optional (printed text))
  `(check (let ((*print-pretty* nil)) (prin1-to-string (read-from-string ,text))) ,printed))

(check-round-trip "(a . (b . c))" "(A B . C)")
(check-round-trip "(+1 -0 1. 6/4 #b101 #x-F #3r12)" "(1 0 1 3/2 5 -15 5)")
(check-round-trip "(1e3 .5 1.5d0 1e7 1.0e-4 123456.7 -0.0)"
                  "(1000.0 0.5 1.5d0 1.0e7 1.0e-4 123456.7 -0.0)")
(check-round-trip "(1+ 8-puzzle - |a b| \\a |1| ||)" "(1+ 8-PUZZLE - |a b| |a| |1| ||)")
(check-round-trip "(:k #:g cl:car)" "(:K #:G CAR)")
(check-round-trip "(#\\a #\\( #\\newline #\\Tab)" "(#\\a #\\( #\\Newline #\\Tab)")
(check-round-trip "\"a\\\"b\\\\\"")
(check-round-trip "(#(1 2) #3(a) #*101 #2A((1 2) (3 4)) #0A5 #C(1 2))"
                  "(#(1 2) #(A A A) #*101 #2A((1 2) (3 4)) #0A5 #C(1 2))")
(check-round-trip "(a #| b #| c |# |# d ; e
                   #+(or) (no:such #.(error \"\")) #-(and) f #+common-lisp g #.(+ 1 2))"
                  "(A D G 3)")
(check (read-from-string "abc def") abc 4)
(check (read-from-string "abc def" t nil :preserve-whitespace t) abc 3)
(check (read-from-string " " nil :end) :end 1)
(check (let ((*read-base* 16)) (values (read-from-string "(ff 10.)"))) (255 10))
(check-error (read-from-string "(a") end-of-file)
(check-error (read-from-string "\"a") end-of-file)
(check-error (read-from-string "(a . b c)") reader-error)
(check-error (read-from-string ",a") reader-error)
(check-error (read-from-string "1/0") reader-error)
(check-error (read-from-string "1e99") reader-error)
(check-error (read-from-string "#<table>") reader-error)

(check (let ((x 1) (l '(2 3))) `(a ,x ,@l (b . ,x) #(,x) ,@l . c)) (a 1 2 3 (b . 1) #(1) 2 3 . c))
(check (let ((forms '((+ 1 1) (+ 2 2)))) (eval ``(a ,,@forms))) (a 2 4))
(check (let ((name 'x)) (eval ``(,',name ,@(list ',name)))) (x x))

(check (let ((*readtable* (copy-readtable)))
         (set-macro-character #\] (get-macro-character #\)))
         (set-macro-character #\[ (lambda (stream c) (cons c (read-delimited-list #\] stream t))))
         (set-dispatch-macro-character #\# #\?
                                       (lambda (stream c n) (list c n (read stream t nil t))))
         (values (read-from-string "(a [b [c]] #2?d)")))
       (a (#\[ b (#\[ c)) (#\? 2 d)))

(check (let ((*print-circle* t)) (prin1-to-string (read-from-string "#1=(a #2=(b) #2# . #1#)")))
       "#1=(A #2=(B) #2# . #1#)")
(check (write-to-string '(1 (2 (3)) 4 5) :level 2 :length 3) "(1 (2 #) 4 ...)")
(check (write-to-string '(big-cat 255 1/2) :case :capitalize :base 16 :radix t)
       "(Big-Cat #xFF #x1/2)")
(check (princ-to-string '("a" #\b :c)) "(a b C)")
(check (prin1-to-string #\Space) "#\\ ")
#+rlisp (check (prin1-to-string (read-from-string "#1=(a . #1#)")) "#1=(A . #1#)")
#+rlisp (check (prin1-to-string (read-from-string "#1=#0A#1#")) "#1=#0A#1#")

;;; The standard syntax is made of functions, which another readtable can borrow.

(defun read-with-borrowed-syntax (text)
  "Reads TEXT where ! dispatches, and has the functions that # has for a few sub-characters."
  (let ((*readtable* (copy-readtable nil)))
    (make-dispatch-macro-character #\!)
    (dolist (letter (coerce "'(x=#+|\\" 'list))
      (set-dispatch-macro-character #\! letter (get-dispatch-macro-character #\# letter nil)))
    (set-macro-character #\( (get-macro-character #\( nil))
    (values (read-from-string text))))

(check (eq (get-macro-character #\" nil) (get-macro-character #\" (copy-readtable nil))) t)
(check (eq (get-dispatch-macro-character #\# #\x) (get-dispatch-macro-character #\# #\X nil)) t)
(check (get-dispatch-macro-character #\# #\! nil) nil)
(check (read-with-borrowed-syntax "(!'car !3(1) !x1f !+(or) 0 !\\a)") (#'car #(1 1 1) 31 #\a))
(check (apply #'eq (read-with-borrowed-syntax "(!1=(a) !1#)")) t)
(check-error (read-with-borrowed-syntax "!b1") reader-error)
(check (let ((*readtable* (copy-readtable nil)) (radix (get-dispatch-macro-character #\# #\r)))
         (set-macro-character #\! (lambda (stream character) (funcall radix stream character 3)))
         (values (read-from-string "!102")))
       11)
(check (let ((*readtable* (copy-readtable nil)))
         (set-dispatch-macro-character #\# #\? (lambda (&rest all) (length all)))
         (set-syntax-from-char #\! #\# *readtable* *readtable*)
         (values (read-from-string "(!? !b11)")))
       (3 3))
