;;;; Dates, TRACE, TIME and APROPOS.

(check (decode-universal-time 0 0) 0 0 0 1 1 1900 0 nil 0)
(check (decode-universal-time 3160857599 0) 59 59 23 29 2 2000 1 nil 0)
(check (decode-universal-time 3160857599 -11/2) 59 29 5 1 3 2000 2 nil -11/2)
(check (encode-universal-time 0 0 0 1 1 1970 0) 2208988800)
(check (- (encode-universal-time 0 0 0 1 3 2100 0) (encode-universal-time 0 0 0 28 2 2100 0)) 86400)
(check (loop for time from 86400 below 20000000000 by 199999999
             always (multiple-value-bind (second minute hour date month year)
                        (decode-universal-time time 7)
                      (= time (encode-universal-time second minute hour date month year 7))))
       t)
(check-error (sleep -1) type-error)

(defun factorial (n)
  (if (zerop n) 1 (* n (factorial (1- n)))))

(defun traced-lines (function &rest arguments)
  (with-input-from-string (in (with-output-to-string (*trace-output*) (apply function arguments)))
    (loop for line = (read-line in nil) while line collect line)))

(check (trace factorial) (factorial))
(check (trace) (factorial))
(check (traced-lines 'factorial 1)
       ("  0: (FACTORIAL 1)" "    1: (FACTORIAL 0)" "    1: FACTORIAL returned 1"
        "  0: FACTORIAL returned 1"))
(defun factorial (n) n)
(check (traced-lines 'factorial 5) ("  0: (FACTORIAL 5)" "  0: FACTORIAL returned 5"))
(untrace)
(check (traced-lines 'factorial 1) ())

(check (let ((*trace-output* (make-broadcast-stream))) (time (values 1 2))) 1 2)
(check (first (traced-lines (lambda () (time 1)))) "Evaluation took:")

(check (apropos-list "factori" :cl-user) (factorial))
(check (apropos-list "MAPC" :cl) (mapc mapcan mapcar mapcon))

#+rlisp
(progn
  (defun area (width &optional (height 1))
    "The area of a box."
    (* width height))
  (check (traced-lines (lambda () (describe 'area *trace-output*)))
         ("AREA is a symbol in COMMON-LISP-USER."
          "It names a function: (area width &optional (height 1))"
          "  The area of a box."))
  (check (search "It names a macro: (when " (second (traced-lines
                                                     (lambda () (describe 'when *trace-output*)))))
         0)
  (check (list (find :rlisp *features*) (find :sbcl *features*)) (:rlisp nil)))
