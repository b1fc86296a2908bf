;;; A user's definition of a standard name wins in the user's code, and changes nothing of ours.
;;; SBCL forbids these, so the expected values follow from the definitions themselves.

#+rlisp
(progn
  (defun endp (list) (declare (ignore list)) :mine)
  (defun length (list) (if list (+ 10 (length (cdr list))) 0))
  (defun time (n) (if (zerop n) :done (time (1- n))))
  (defun go (place) (list :to place))
  (defmacro unless (&rest forms) (declare (ignore forms)) :my-macro))

#+rlisp (check (list (endp 1) (length '(a b)) (time 2) (go 'school) (unless t))
               (:mine 20 :done (:to school) :my-macro))
#+rlisp (check (let ((sum 0)) (dolist (x '(1 2) sum) (incf sum x))) 3)
#+rlisp (check (loop for x in '(1 2) unless (= x 1) collect x) (2))
#+rlisp (check (flet ((cons (a b) (+ a b))) (let ((l '())) (push (cons 1 2) l) `(,@l 4))) (3 4))
#+rlisp (check (mapcar #'length '((a) ())) (10 0))

;; As on CLISP, a function may use a macro that is defined after it.
(defun uses-later-macro (n) (later-twice (incf n)))
(defmacro later-twice (form) `(progn ,form ,form))
#-sbcl (check (uses-later-macro 1) 3)

;; Our own code has variables called LIST, FUNCTION and REST too.
#+rlisp (progn (defvar list '(:mine)) (defconstant function 1) (defvar rest 2))
#+rlisp (check (let ((seen '())) (mapl (lambda (tail) (push (list tail list rest) seen)) '(a)) seen)
               (((a) (:mine) 2)))
