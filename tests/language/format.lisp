;;;; FORMAT.

(defun text (control &rest arguments)
  "What FORMAT makes, with a slash for each newline."
  (substitute #\/ #\Newline (apply #'format nil control arguments)))

;;; Objects and characters
(check (text "~a ~s ~:a|~5a|~5@a|~4,3,1,'*a" "x" "x" nil 'ab 'ab 'ab)
       "x \"x\" ()|AB   |   AB|AB****")
(check (text "~c ~@c ~:c ~:c" #\a #\a #\Space #\a) "a #\\a Space a")
(check (text "~&a~&~&b~2%~2&~3~") "a/b///~~~")
(check (text "~d item~:p, ~d pon~:@p, ~d pon~:@p" 2 1 0) "2 items, 1 pony, 0 ponies")
(check (text (format nil "a~~~%   b~~:~%  c~~@~%  d")) "ab  c/d")

;;; Integers
(check (text "~5d|~5,'0d|~@d|~:d|~,,'.,4:d|~d" 42 42 42 -1234567 123456 'none)
       "   42|00042|+42|-1,234,567|12.3456|NONE")
(check (text "~b ~o ~x ~3r ~vd" 5 8 255 5 3 1) "101 10 FF 12   1")
#+rlisp (check (text "~vd~100000000000000000000[a~]" (- (expt 10 30)) 1) "1")
(check (text "~r, ~:r, ~:r, ~r" -1021 12 40 1000000)
       "negative one thousand twenty-one, twelfth, fortieth, one million")
(check (text "~@r ~:@r" 1994 1994) "MCMXCIV MDCCCCLXXXXIIII")

;;; Floats
(check (text "~f ~,2f ~6,2f ~,0f ~4f ~@f" 1e10 3.14159 -0.005 2.7 3.14159 1/4)
       "10000000000.0 3.14  -0.00 3. 3.14 +0.25")
(check (text "~,2f ~,2f ~,2f ~,2f" 0.125 2.675 9.999 3) "0.13 2.67 10.00 3.00")
(check (text "~3,2f ~4,2,,'*f ~,1,2f ~5f" 0.5 123.456 0.256 'a) ".50 **** 25.6 A    ")
(check (text "~e ~,2e ~10,3,2e ~,3,,2e" 1234.5 9.876 1d-5 1234.5)
       "1.2345e+3 9.88e+0  1.000d-05 12.35e+2")
(check (text "~g|~10,2g|~10,2g" 12.5 1.5 1500.0) "12.5    |   1.5    |   1.50e+3")
(check (text "~2f ~1f ~,0f ~,0f" 3.14159 3.14159 10.5 11.5) "3. 3.14159 10. 12.")
(check (text "~$ ~3,2$ ~,,8@$ ~,,8:@$" 1.5 0.1 2 2) "1.50 00.100    +2.00 +   2.00")

;;; Choice, repetition and skipping
(check (text "~[a~;b~]~[a~:;z~]~[a~]~:[no~;yes~]~@[<~a>~]~@[<~a>~]" 1 9 9 t nil 5) "bzyes<5>")
(check (text "~{~a~#[~; and ~:;, ~]~}" '(1 2 3)) "1, 2 and 3")
(check (text "~{~a~^, ~}|~:{~a=~a~:^ ~}|~@{~a~}" '(1 2) '((a 1) (b 2)) 7 8) "1, 2|A=1 B=2|78")
(check (text "~2{~a~}|~{x~:}|~{~}" '(1 2 3) '() "<~a>" '(1 2)) "12|x|<1><2>")
(check (text "~v@{~a~:*~}" 3 '-) "---")
(check (text "~a ~* ~a ~:*~a ~0@*~a" 1 2 3) "1  3 3 1")
(check (text "~? ~@? ~a" "<~a>" '(1) "[~a]" 2 3) "<1> [2] 3")
(check (text "a~1,1^b") "a")
(check (text "~(A B~) ~:(a b~) ~@(a B~) ~:@(a b~)") "a b A B A b A B")

;;; Layout
(check (text "a~4tb~4tc~3,4@td") "a   b c     d")
(check (text "~10<a~;b~;c~>|~6:@<ab~>|~5@<a~>|~5<a~>") "a   b    c|  ab  |a    |    a")
(check (text "~{~<~%~,6:;~a ~>~}" '(aa bb cc dd)) "AA BB /CC DD ")
(check (text "~<[~;~a ~a~;]~:> ~:<~@{~a~^ ~}~:>" '(1 2) '(1 2 . 3)) "[1 2] (1 2 . 3)")
(check (with-output-to-string (out) (princ "ab" out) (format out "~4tc")) "ab  c")

;;; The pretty printer
(defun narrow (control &rest arguments)
  (let ((*print-pretty* t) (*print-right-margin* 12) (*print-miser-width* nil))
    (apply #'text control arguments)))
(check (narrow "~:<~@{~a~^ ~_~}~:>" '(alpha beta gamma)) "(ALPHA/ BETA/ GAMMA)")
(check (narrow "~@<one two three four five~:@>") "one two/three four/five")
(check (narrow "~@<~@{~a~^ ~}~:@>" 1000 2000 3000) "1000 2000/3000")
(check (narrow "~@<;; ~@;a~2i~:@_b~:>") ";; a/;;   b")
(check (narrow "~a" '(1000 2000 3000 4000)) "(1000 2000/ 3000 4000)")
(check (let ((*print-length* 2)) (narrow "~:<~@{~w~^ ~}~:>" '(1 2 3))) "(1 2 ...)")


;;; Functions as controls, and strings as destinations
(defun bracketed (stream argument colon at-sign &optional width)
  (format stream "<~a ~a ~a ~a>" argument colon at-sign width))
(check (text "~3:/bracketed/" 'x) "<X T NIL 3>")
(check (format nil (formatter "~a-~a") 1 2) "1-2")
(check (funcall (formatter "~a") (make-broadcast-stream) 1 2 3) (2 3))
(check (text "~{~}" (formatter "<~a>") '(1 2)) "<1><2>")
(check (let ((s (make-array 0 :element-type 'character :fill-pointer 0 :adjustable t)))
         (format s "~a" 1) s)
       "1")

;;; A control string is read afresh when it has been changed, or another has taken its place
(check (let ((control (copy-seq "~a!")))
         (list (text control "x") (progn (setf (char control 1) #\s) (text control "x"))))
       ("x!" "\"x\"!"))
(check (let ((control (make-array 4 :element-type 'character :initial-contents "~a~a" :fill-pointer 4)))
         (list (text control 1 2) (progn (setf (fill-pointer control) 2) (text control 1 2))))
       ("12" "1"))
(check (loop for width from 1 to 100
             always (= width (length (text (text "~~~dd" width) 0))))
       t)
(check (let ((*print-base* 2) (*print-case* :downcase)) (text "~a ~d ~a" 5 5 'up)) "101 5 up")

;;; Faults
(check-error (text "~a ~a" 1) error)
(check-error (text "~q") error)
(check-error (text "~{~a") error)
(check-error (text "~)") error)
(check-error (text "100~") error)
(check-error (text "~@r" 0) error)
(check-error (text "~[a~]" t) error)
(check-error (text "~:[a~]" t) error)
(check-error (text "~:*") error)
(check-error (format "hello ~a" 1) error)
#+rlisp (check-error (text "~{x~}" '(1)) error)
#+rlisp (check-error (text "~{~a~}" 5) type-error)
#+rlisp (check-error (text "~999999999999a" 1) storage-condition)
#+rlisp (check-error (text "~,999999999999f" 1.0) storage-condition)
#+rlisp (check-error (text "~999999999999%") storage-condition)
#+rlisp (check (handler-case (text "~a and ~5d." 1) (error (c) (text "~a" c)))
               "FORMAT: No argument is left for this directive./  ~a and ~5d./         ^^^")
