;;; A code walker that knows only the standard's special operators can go through any expansion.

(defvar *walked-macros* '() "The macros that WALKED has expanded.")
(defvar *strange-operators* '() "The operators that WALKED could learn nothing about.")

(defun walk-form (form locals)
  "A form that walks FORM, around which the functions LOCALS are bound."
  (if (atom form) form `(walked ,form ,locals)))

(defun walk-body (forms locals)
  "FORMS, each walked unless it is a declaration."
  (loop for form in forms
        collect (if (and (consp form) (eq (first form) 'declare)) form (walk-form form locals))))

(defun walk-bindings (bindings locals)
  "The BINDINGS of a LET or a lambda list, with their initial forms walked."
  (loop for binding in bindings
        collect (if (and (consp binding) (rest binding))
                    (list* (first binding) (walk-form (second binding) locals) (cddr binding))
                    binding)))

(defun walk-function (definition locals)
  "DEFINITION, which is (name lambda-list form...), walked."
  (list* (first definition)
         (walk-bindings (second definition) locals)
         (walk-body (cddr definition) locals)))

(defun walk-operation (form locals)
  "FORM, which is no macro call, with each of its subforms walked."
  (destructuring-bind (operator &optional head &rest tail) form
    (case operator
      ((quote go) form)
      ((function)
       (cond ((or (atom head) (eq (first head) 'setf)) form)
             ((eq (first head) 'lambda) (list operator (walk-function head locals)))
             (t (push (first head) *strange-operators*) form)))
      ((let let*) `(,operator ,(walk-bindings head locals) ,@(walk-body tail locals)))
      ((flet labels)
       (let ((inner (append (mapcar #'first head) locals)))
         `(,operator ,(mapcar (lambda (definition) (walk-function definition inner)) head)
                     ,@(walk-body tail inner))))
      ((block return-from the eval-when macrolet symbol-macrolet)
       `(,operator ,head ,@(walk-body tail locals)))
      (t (unless (or (consp operator) (member operator locals) (fboundp operator))
           (push operator *strange-operators*))
         (cons (if (consp operator) (walk-function operator locals) operator)
               (walk-body (rest form) locals))))))

(defmacro walked (form &optional locals &environment environment)
  "FORM with every macro in it expanded."
  (multiple-value-bind (expansion is-macro) (macroexpand-1 form environment)
    (cond (is-macro (push (first form) *walked-macros*) (walk-form expansion locals))
          (t (walk-operation form locals)))))

(defmacro check-walked (&rest cases)
  "Each of CASES is (form value...). The walked form should give the values."
  `(progn ,@(loop for (form . values) in cases collect `(check (eval '(walked ,form)) ,@values))))

(check-walked
 ((and 1 (or nil 2)) 2)
 ((when t (unless nil (cond (nil 1) (t 2)))) 2)
 ((let ((x 1)) (assert (= x 1) (x)) (check-type x integer) x) 1)
 ((let ((x 1)) (list (case x (1 'a)) (ccase x (1 'b)) (ecase x (1 'c)))) (a b c))
 ((let ((x 1)) (list (typecase x (real 'a)) (ctypecase x (real 'b)) (etypecase x (t 'c)))) (a b c))
 ((let ((x 1) (y 5)) (incf x 3) (decf y) (psetf x 7 y x) (psetq x y y x) (list x y)) (4 7))
 ((let ((x 1) (y 2)) (rotatef x y) (list (shiftf x y 3) x y)) (2 1 3))
 ((let ((x (list :a 1))) (remf x :a) (push 1 x) (pushnew 2 x) (list (pop x) x)) (2 (1)))
 ((progn (declaim (special *walked*)) (defvar *walked* 1) (defparameter *walked* 2)) *walked*)
 ((defconstant +walked+ 3) +walked+)
 ((progn (defun walked-f (x &optional (y 2)) "Doc." (return-from walked-f (+ x y))) (walked-f 1)) 3)
 ((documentation 'walked-f 'function) "Doc.")
 ((defmacro walked-m ((a b) &key (c 3)) `(list ,a ,b ,c)) walked-m)
 ((walked-m (1 2)) (1 2 3))
 ((define-compiler-macro walked-f (&whole form &rest more) (declare (ignore more)) form) walked-f)
 ((define-symbol-macro walked-symbol 1) walked-symbol)
 ((define-modify-macro walked-maxf (x) max) walked-maxf)
 ((defsetf walked-head (x) (new) `(setf (car ,x) ,new)) walked-head)
 ((define-setf-expander walked-same (x) (get-setf-expansion x)) walked-same)
 ((let ((x (list 1))) (setf (walked-head x) 2 (walked-same (cdr x)) 3) x) (2 . 3))
 ((progn (deftype walked-type (&optional n) `(integer 0 ,n)) (typep 4 '(walked-type 3))) nil)
 ((defstruct walked-point (x 1) y) walked-point)
 ((let ((p (make-walked-point))) (incf (walked-point-x p))) 2)
 ((class-name (defclass walked-box () ((size :initform 1 :accessor walked-size)))) walked-box)
 ((progn (defgeneric walked-g (x) (:method (x) (list x)))
         (defmethod walked-g ((x integer)) (cons 0 (call-next-method)))
         (walked-g 1))
  (0 1))
 ((progn (define-method-combination walked-first () ((methods ()))
           `(call-method ,(first methods)))
         t)
  t)
 ((with-slots (size) (make-instance 'walked-box) size) 1)
 ((with-accessors ((size walked-size)) (make-instance 'walked-box) size) 1)
 ((define-condition walked-error (error) () (:report (lambda (c s) (print c s)))) walked-error)
 ((handler-case (error 'walked-error) (warning () 1) (walked-error () 2) (error () 3)) 2)
 ((handler-case (values 1 2) (error () 3)) 1 2)
 ((handler-case (handler-case (car (read-from-string "1")) (warning () 1)) (type-error () 2)) 2)
 ((handler-bind ((error #'continue)) (restart-case (error "x") (continue () 4))) 4)
 ((handler-bind ((error #'continue)) (values 1 2)) 1 2)
 ((values (ignore-errors (error "x"))) nil)
 ((restart-bind ((walked (lambda () 5))) (invoke-restart 'walked)) 5)
 ((with-simple-restart (walked "Go on.") (invoke-restart 'walked)) nil t)
 ((with-condition-restarts (make-condition 'error) '() 1) 1)
 ((destructuring-bind (a (b . c) &key (d 4 d-p)) '(1 (2 3)) (list a b c d d-p)) (1 2 (3) 4 nil))
 ((block nil (destructuring-bind (a) '(1) (return a))) 1)
 ((list (do ((i 0 (1+ i))) ((= i 2) i)) (do* ((i 0 (1+ i))) ((= i 3) i))) (2 3))
 ((list (dolist (x '(1)) (return x)) (dotimes (i 2 i))) (1 2))
 ((loop for (a b) in '((1 2) (3 4)) for i from 0 collect (+ a b i) do (loop-finish)) (3))
 ((list (prog (x) (return x)) (prog* ((x 1)) (return x)) (prog1 2 3) (prog2 2 3)) (nil 1 2 3))
 ((multiple-value-bind (a b) (floor 7 2) (multiple-value-setq (a b) (values b a)) (list a b)) (1 3))
 ((list (multiple-value-list (floor 7 2)) (nth-value 1 (floor 7 2))) ((3 1) 1))
 ((package-name (defpackage :walked (:use) (:export #:a))) "WALKED")
 ((let ((*package* *package*)) (package-name (in-package :walked))) "WALKED")
 ((list (do-symbols (s :walked) (return (string s)))
        (do-external-symbols (s :walked) (return (string s)))
        (do-all-symbols (s) (return (symbolp s))))
  ("A" "A" t))
 ((with-package-iterator (next :walked :external) (string (nth-value 1 (next)))) "A")
 ((with-hash-table-iterator (next (make-hash-table)) (values (next))) nil)
 ((format nil (formatter "~a!") 1) "1!")
 ((with-output-to-string (out)
    (pprint-logical-block (out '(1)) (pprint-exit-if-list-exhausted) (princ (pprint-pop) out)))
  "1")
 ((with-output-to-string (out) (print-unreadable-object (1 out) (princ 1 out))) "#<1>")
 ((with-input-from-string (in "1") (with-open-stream (s in) (with-standard-io-syntax (read s)))) 1)
 ((with-open-file (in "no-such-file" :if-does-not-exist nil) in) nil)
 ((with-compilation-unit () (step 1)) 1)
 ((let ((*trace-output* (make-broadcast-stream))) (trace) (untrace) (time 1)) 1))

;; SBCL has operators of its own.
#+rlisp
(check *strange-operators* nil)

;; CALL-METHOD means something only in an effective method.
(check (loop for symbol being the external-symbols of :common-lisp
             when (and (macro-function symbol) (not (member symbol *walked-macros*)))
               unless (eq symbol 'call-method) collect symbol)
       nil)
