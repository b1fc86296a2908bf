;;; A form has one meaning, whether EVAL, LOAD or COMPILE runs it.

(defmacro check-at-top-level (form &rest expected)
  "Like CHECK, but FORM is not compiled whole."
  `(check (eval ',form) ,@expected))

;;; Definitions inside other forms

(check-at-top-level (list (progn (defvar *level* 1) (defun level () *level*) (let ((*level* 2)) (level)))) (2))
#-sbcl
(check-at-top-level (let () (defvar *depth* 1) (defun depth () *depth*) (let ((*depth* 2)) (depth))) 2)
#-sbcl
(check-at-top-level (let () (declaim (special wide)) (let ((wide 2)) (symbol-value 'wide))) 2)
(check-at-top-level (list (defstruct base x) (defstruct (derived (:include base)) y) (base-x (make-derived :x 1)))
                    (base derived 1))
#-sbcl
(check-at-top-level (let () (defstruct root x) (defstruct (leaf (:include root))) (root-x (make-leaf :x 1))) 1)
(check-at-top-level (when t (defun twice (x) (list x x)) (defmacro both (x) `',(twice x)) (both a)) (a a))
#-sbcl
(check-at-top-level (let ((x 1)) (defmacro bump (place) `(incf ,place)) (bump x) x) 2)
(check-at-top-level (if nil (defmacro never-defined () 1) (fboundp 'never-defined)) nil)
(check-at-top-level (setq *level* (progn (defsetf head rplaca) (setf (head (list 1)) 2))) (2))
(check-at-top-level (floor (progn (defvar *seven* 7) *seven*) 2) 3 1)

;; A call may define the macro that a later form uses.
(defun define-pair (name) (eval `(defmacro ,name (x) `'(,x ,x))))
(check-at-top-level (list (define-pair 'pair-1) (pair-1 a)) (pair-1 (a a)))
(check-at-top-level (when t (define-pair 'pair-2) (pair-2 b)) (b b))
(check-at-top-level (when t
                      (load (make-string-input-stream "(defvar loaded-level 1)"))
                      (let ((loaded-level 2)) (symbol-value 'loaded-level)))
                    2)

;; Neither the name of a macro nor the size of a form decides this.
(defmacro make-place (name) `(defsetf ,name rplacd))
(check-at-top-level (list (make-place tail) (setf (tail (list 1)) 2)) (tail (1 . 2)))
(check-at-top-level (nthcdr 2000 (list (make-place far) . #.(append (make-list 2000 :initial-element '(+ 1 2))
                                                                    '((setf (far (list 1)) 2)))))
                    (3 (1 . 2)))

;;; Each macro call is expanded once

(defvar *expansions* 0)
(defmacro next-id () (incf *expansions*))
(check-at-top-level (list (next-id) (defun after-one () 1) (next-id)) (1 after-one 2))
(check-at-top-level (if (next-id) (list (defvar *after-three*) (next-id)) (next-id))
                    (*after-three* 4))

(defun peek (name) (if (boundp name) (symbol-value name) :lexical))
(check-at-top-level (progn (proclaim '(special late)) (let ((late 1)) (peek 'late))) 1)
(check-at-top-level (list (proclaim '(special later)) (let ((later 1)) (peek 'later))) (nil 1))

;;; A function that is compiled again keeps its macros' expansions, unless they use a gensym of ours.

(defvar *expansion-count* 0)
(defmacro counted-once () (incf *expansion-count*))
(defmacro expanded-here (form &environment environment) (macroexpand form environment))
(defun before-its-macro (cell)
  (with-package-iterator (next :keyword :external)
    (with-accessors ((head car)) cell
      (list (values (next)) (expanded-here head) (counted-once) (defined-later)))))
(defmacro defined-later () :late)
#+rlisp (check (before-its-macro '(4)) (t 4 1 :late))

;;; A user's compiler macro

(defun tagged (x) x)
(define-compiler-macro tagged (x) `(list :tag (locally (declare (notinline tagged)) (tagged ,x))))
(check (funcall (compile nil '(lambda () (tagged 1)))) (:tag 1))
(declaim (notinline tagged))
(check (funcall (compile nil '(lambda () (tagged 1)))) 1)

#+rlisp
(progn
  (defun plain () :function)
  (define-compiler-macro plain () :macro)
  (check-at-top-level (list (plain) (let () (plain))) (:macro :macro))
  (let* ((names '(length car mapcar every))
         (ours (mapcar #'compiler-macro-function names)))
    (dolist (name names)
      (setf (compiler-macro-function name) (constantly 42)))
    (eval '(defclass shelf () ((size :initarg :size))))
    (check (slot-value (make-instance 'shelf :size 1) 'size) 1)
    (check (list (dolist (x '(1 2)) (return x)) (funcall 'every 'oddp '(1 2)) (car '(1))) (1 nil 42))
    (loop for name in names for expander in ours
          do (setf (compiler-macro-function name) expander))))

;;; Seeded random forms

(defvar *seed* 1)
(defvar *global*)
(defvar *trail*)
(defvar *expanded*)
(define-symbol-macro head-of-trail (first *trail*))

(defun pick (limit)
  (setf *seed* (mod (+ (* *seed* 1103515245) 12345) 2147483648))
  (mod (ash *seed* -8) limit))

(defun one-of (&rest choices)
  (nth (pick (length choices)) choices))

(defun note (value)
  (push value *trail*)
  (values value :noted))

(defmacro counted (id form)
  (push id *expanded*)
  form)

(defun random-form (depth)
  (flet ((part () (random-form (1- depth))))
    (case (if (plusp depth) (pick 16) (pick 2))
      (0 (one-of 1 2 nil "text" :key ''(1 2) '*global* 'head-of-trail 'local '(local)))
      (1 (one-of `(note ,(pick 9)) '(values) '(floor 7 2)))
      (2 `(,(one-of 'list 'values 'cons 'eql '+) ,(part) ,(part)))
      (3 `(,(one-of 'note 'car 'not 'undefined 'multiple-value-list) ,(part)))
      (4 `(if ,(part) ,(part) ,@(one-of '() (list (part)))))
      (5 `(,(one-of 'or 'and 'progn 'when 'unless 'prog1) ,(part) ,@(one-of '() (list (part)))))
      (6 `(cond (,(part)) (,(part) ,(part))))
      (7 `(,(one-of 'setq 'setf) ,(one-of '*global* 'head-of-trail) ,(part)))
      (8 `(let ((,(one-of '*global* 'local) ,(part))) (declare (ignorable)) ,(part)))
      (9 `(counted ,(pick 1000000) ,(part)))
      (10 `(macrolet ((local () '(note :local))) ,(part)))
      (11 `(symbol-macrolet ((local (note :symbol))) ,(part)))
      (12 `(,(one-of 'flet 'macrolet) ((note (value) (list 'quote (atom (list value))))) ,(part)))
      (13 (one-of `(funcall #'note ,(part)) `(apply #'values ,(part) '(3))))
      (14 `(eval-when ,(one-of '(:execute) '(:compile-toplevel)) ,(part)))
      (t (one-of `(locally ,(part)) `(the t ,(part)) `(throw :out ,(part)))))))

(defun loaded (form)
  "The values of FORM as a top-level form of a file."
  (let ((text (with-standard-io-syntax (prin1-to-string `(throw :out ,form)))))
    (load (make-string-input-stream text))))

(defun compiled (form)
  "The values of FORM as the body of a function."
  (funcall (handler-bind ((warning #'muffle-warning)) (compile nil `(lambda () ,form)))))

(defun outcome (run form)
  "The values and effects of FORM, and whether any macro call in it was expanded twice."
  (let* ((*global* 0)
         (*trail* (list :start))
         (*expanded* '())
         (*error-output* (make-broadcast-stream))
         (values (handler-case (multiple-value-list (catch :out (funcall run form)))
                   (error () :error))))
    (list values *global* *trail* (equal *expanded* (remove-duplicates *expanded*)))))

(defun disagreements (count)
  "Those of COUNT random forms whose outcome depends on what runs them."
  (loop repeat count
        for form = (random-form 4)
        for expected = (outcome #'compiled form)
        unless (and (fourth expected)
                    (equal (outcome #'eval form) expected)
                    (equal (first (outcome #'eval `(multiple-value-list ,form)))
                           (first (outcome #'compiled `(multiple-value-list ,form))))
                    (equal (rest (outcome #'loaded form)) (rest expected)))
          collect form))

(check (disagreements 80) nil)
