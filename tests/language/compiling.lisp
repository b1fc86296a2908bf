;;; When definitions take effect, what COMPILE-FILE does, and other places where Lisps can differ.

;;; Definitions inside other forms

(check (list (progn (defvar *level* 1) (defun level () *level*) (let ((*level* 2)) (level)))) (2))
#-sbcl
(check (let () (defvar *depth* 1) (defun depth () *depth*) (let ((*depth* 2)) (depth))) 2)
#-sbcl
(check (let () (declaim (special wide)) (let ((wide 2)) (symbol-value 'wide))) 2)
(check (list (defstruct base x) (defstruct (derived (:include base)) y) (base-x (make-derived :x 1)))
       (base derived 1))
#-sbcl
(check (let () (defstruct root x) (defstruct (leaf (:include root))) (root-x (make-leaf :x 1))) 1)
(check (when t (defun twice (x) (list x x)) (defmacro both (x) `',(twice x)) (both a)) (a a))
#-sbcl
(check (let ((x 1)) (defmacro bump (place) `(incf ,place)) (bump x) x) 2)
(check (if nil (defmacro never-defined () 1) (fboundp 'never-defined)) nil)
(check (setq *level* (progn (defsetf head rplaca) (setf (head (list 1)) 2))) (2))
(check (floor (progn (defvar *seven* 7) *seven*) 2) 3 1)

;; A call may define the macro that a later form uses.
(defun define-pair (name) (eval `(defmacro ,name (x) `'(,x ,x))))
(check (list (define-pair 'pair-1) (pair-1 a)) (pair-1 (a a)))
(check (when t (define-pair 'pair-2) (pair-2 b)) (b b))
(check (when t
         (load (make-string-input-stream "(defvar loaded-level 1)"))
         (let ((loaded-level 2)) (symbol-value 'loaded-level)))
       2)

;; Neither the name of a macro nor the size of a form decides this.
(defmacro make-place (name) `(defsetf ,name rplacd))
(check (list (make-place tail) (setf (tail (list 1)) 2)) (tail (1 . 2)))
(check (nthcdr 2000 (list (make-place far) . #.(append (make-list 2000 :initial-element '(+ 1 2))
                                                       '((setf (far (list 1)) 2)))))
       (3 (1 . 2)))

;;; An error in an expander

(define-condition refusal (error) ((reason :initarg :reason :reader reason)))
(defmacro refuse () (error 'refusal :reason 7))
(defmacro take-apart (x) (car x))
(define-setf-expander refused-place () (error 'refusal :reason 8))

(check (handler-case (eval '(refuse)) (refusal (condition) (reason condition))) 7)
(check-error (list (refuse)) refusal)
(check-error (take-apart 1) type-error)
(check-error (setf (refused-place) 1) refusal)
#-sbcl
(check-error (refuse 1) program-error)

;;; COMPILE-FILE

(defvar *events* '())

(defun write-source (name &rest lines)
  "Writes LINES to the file NAME."
  (with-open-file (out name :direction :output :if-exists :supersede)
    (format out "~{~a~%~}" lines)))

(defun events (function &rest arguments)
  "What a call of FUNCTION pushes on *EVENTS*."
  (let ((*events* '()))
    (apply function arguments)
    (reverse *events*)))

(write-source "phases.lisp"
              "(eval-when (:compile-toplevel) (push :compile *events*))"
              "(eval-when (:load-toplevel) (push :load *events*))"
              "(eval-when (:execute) (push :execute *events*))"
              "(defmacro both-times (x) `(eval-when (:compile-toplevel :load-toplevel) ,x))"
              "(both-times (push :both *events*))"
              "(let () (eval-when (:execute) (push :inner *events*)))"
              "(push #.(pathname-name (or *compile-file-truename* \"none\")) *events*)")

(check (events #'compile-file "phases.lisp" :output-file "moved.fasl") (:compile :both))
(check (events #'load "moved.fasl") (:load :both :inner "phases"))
(check (events #'load "phases.lisp") (:execute :inner "none"))
(check (equal (compile-file "phases") (truename (compile-file-pathname "phases.lisp"))) t)

(write-source "late.lisp" "(defun late () 5)" "(eval-when (:compile-toplevel) (defun early () 6))"
              "(push #.(early) *events*)")
(check (events #'load (compile-file "late.lisp")) (6))

#+rlisp
(progn
  (write-source "needy.lisp" "(defun needed () 5)" "(push #.(needed) *events*)")
  (check (events #'load (compile-file "needy.lisp")) (5))
  (write-source "old.fasl" ";;; rlisp compiled file, version 1, of /gone/old.lisp"
                "(eval-when (:compile-toplevel) (defun for-macro () 9))"
                "(defmacro nine () (for-macro))" "(push (nine) *events*)")
  (check (events #'load "old.fasl") (9)))

;;; The home folder

(check (equal (probe-file "~/") (probe-file (user-homedir-pathname))) t)
(check (namestring (merge-pathnames "~/a.lisp" "/b/")) "~/a.lisp")

;;; Backquote

(dolist (text '("`(GO ,DIR ,@MORE)" "`(A B)" "`(A (B ,C) ,@D E)" "`(,A . B)" "`(DEFUN ,A ,B)" "`#(A ,B)"
                "`(A ',B ,(LIST 1))" "`(LET ((,A 1))
   ,@B)"))
  (eval `(check (write-to-string (read-from-string ,text) :pretty t) ,text)))

#+rlisp (check (prin1-to-string '`(a ,b ,@c)) "`(A ,B ,@C)")

;;; Feature tests

(check (read-from-string "(#+(and allegro (version>= 8 2)) 1 2)") (2) 37)
(check (values (read-from-string "#+(or common-lisp (version>= 8 2)) 1")) 1)
(check-error (read-from-string "#+(and common-lisp (version>= 8 2)) 1") error)

;;; The parameters of FORMAT

(check (format nil "~vd|~va|~v@a|~vb" (log 9 10) 7 4.5 'a 7/2 'b 3d0 1) "7|A    |   B|  1")
(check (format nil "~2,0d ~,2d ~,,0:d" 777 7 77) "777 7 77")
(check-error (format nil "~vd" 'a 7) error)

;;; A misspelt option of a slot

(check (let ((*error-output* (make-broadcast-stream)))
         (eval '(defclass box () ((size :initargs :size :initform 1))))
         (slot-value (make-instance 'box) 'size))
       1)
