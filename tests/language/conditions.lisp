;;;; The conditions chapter.

(defmacro message (form)
  `(handler-case ,form (condition (condition) (princ-to-string condition))))

(define-condition overdrawn (error)
  ((amount :initarg :amount :reader amount)
   (account :initarg :account :initform :main :accessor account))
  (:report (lambda (condition stream) (format stream "Short by ~d." (amount condition)))))

(define-condition badly-overdrawn (overdrawn) () (:default-initargs :amount 1000))
(define-condition tick () () (:report "Tick."))
(define-condition complaint (simple-warning) ())

;;; Making and reporting

(check (list (message (error "~d apple~:p" 2)) (message (error 'overdrawn :amount 5))
             (message (error 'badly-overdrawn)) (message (signal 'tick))
             (message (warn 'complaint :format-control "~a!" :format-arguments '(no))))
       ("2 apples" "Short by 5." "Short by 1000." "Tick." "NO!"))
(check (account (make-condition 'badly-overdrawn)) :main)
(check (signal 'tick) nil)
(check-error (warn 'overdrawn :amount 1) type-error)
(check-error (error (list 1)) type-error)

;;; The errors of builtins are conditions like any other.

(defun opaque (value) value)

(check (handler-case (car (opaque 5))
         (type-error (c) (list (type-error-datum c) (type-error-expected-type c))))
       (5 list))
(check (handler-case (symbol-value 'nothing) (unbound-variable (c) (cell-error-name c))) nothing)
(check (handler-case (funcall (opaque 'nothing)) (undefined-function (c) (cell-error-name c)))
       nothing)
(check (handler-case (/ 1 (opaque 0)) (arithmetic-error (c) (type-of c))) division-by-zero)

;;; Handling

(check (handler-case (values 1 2) (error () :failed)) 1 2)
(check (handler-case (values 1 2) (:no-error (a b) (+ a b))) 3)
(check (handler-case (error 'badly-overdrawn) (warning () 1) (error () 2) (overdrawn () 3)) 2)
(check (handler-case (handler-case 1 (error () :inner) (:no-error (x) (error "~a" x)))
         (error () :outer))
       :outer)
(check (multiple-value-bind (value condition) (ignore-errors (error "No."))
         (list value (type-of condition)))
       (nil simple-error))
(check (let ((log '()))
         (handler-case
             (unwind-protect
                  (handler-bind ((error (lambda (c) (push (type-of c) log)))
                                 ((or tick overdrawn) (lambda (c) (push (amount c) log))))
                    (error 'overdrawn :amount 3))
               (push :cleanup log))
           (error () (push :caught log)))
         (reverse log))
       (overdrawn 3 :cleanup :caught))
;; A handler runs with only the handlers outside its own HANDLER-BIND.
(check (let ((calls 0))
         (ignore-errors (handler-bind ((error (lambda (c) (incf calls) (error c))))
                          (error "Once.")))
         calls)
       1)
(check (with-output-to-string (*error-output*)
         (warn "Careful with ~a." 'that)
         (handler-bind ((warning #'muffle-warning)) (warn "Unseen.")))
       "WARNING: Careful with THAT.
")

;;; Restarts

(defun careful-root (x)
  (restart-case (if (minusp x) (error "Negative.") (isqrt x))
    (use-value (value) :report "Use another value." value)
    (again (&key (with 0)) :test (lambda (c) (typep c 'error)) (careful-root with))))

(defmacro on-error (action form)
  `(handler-bind ((error (lambda (c) (declare (ignorable c)) ,action))) ,form))

(check (on-error (use-value :none) (mapcar #'careful-root '(4 -4))) (2 :none))
(check (on-error (invoke-restart (find-restart 'again c) :with 81) (careful-root -1)) 9)
(check (on-error (use-value (princ-to-string (find-restart 'use-value))) (careful-root -1))
       "Use another value.")
(check (on-error (use-value (find-restart 'again)) (careful-root -1)) nil)
(check (on-error (continue) (list (cerror "Go on." "Stop.") :went-on)) (nil :went-on))
(check (with-simple-restart (skip "Skip it.") (invoke-restart 'skip)) nil t)
(check (restart-bind ((twice (lambda (x) (* x 2)))) (1+ (invoke-restart 'twice 4))) 9)
(check (restart-case (invoke-restart-interactively 'ask)
         (ask (x) :interactive (lambda () (list 7)) x))
       7)
(check (store-value 1) nil)
(check-error (invoke-restart 'nowhere) control-error)
;; A restart around a call of ERROR belongs to that condition only.
(check (on-error (invoke-restart 'mine (find-restart 'mine (make-condition 'tick)))
                 (restart-case (error "Mine.") (mine (found) found)))
       nil)

;;; Assertions

(check (let ((x 0)) (on-error (progn (incf x) (continue)) (assert (> x 2))) x) 3)
(check (message (assert (opaque nil) () "Need ~a." 'more)) "Need MORE.")
(check (let ((x 'a)) (on-error (store-value 5) (check-type x integer)) x) 5)
(check (let ((x 'a)) (message (check-type x integer "a whole number")))
       "The value of X is A, which is not a whole number.")
(check (let ((x 'a)) (message (check-type x integer)))
       "The value of X is A, which is not of type INTEGER.")

;;; A warning from a macro's expander reaches the handlers around the expansion.

(define-condition dubious-call (style-warning) ())

(defmacro dubious ()
  (warn 'dubious-call)
  :expanded)

(check (handler-case (eval '(dubious)) (dubious-call () :caught)) :caught)
(check (let ((seen nil))
         (handler-bind ((dubious-call (lambda (it) (setq seen t) (muffle-warning it))))
           (list (eval '(let () (dubious))) seen)))
       (:expanded t))
