;;;; Making, signalling and handling conditions. None of this needs a generic function.
;;;;
;;;; (%HANDLING KEY FUNCTION FORM...) puts a handler on the VM's dynamic stack. The constant KEY is
;;;; (TYPE DEPTH CLAUSE): DEPTH counts the handlers of the same form that lie under it, and CLAUSE
;;;; numbers those of a HANDLER-CASE, whose catcher lies under them all. The key (NIL) hides handlers.

(defvar *break-on-signals* nil
  "Signalling a condition of this type calls BREAK first.")

(defvar *debugger-hook* nil
  "A function of a condition and itself, which is called when nothing handles an error.")

(defun make-condition (type &rest initargs)
  "A new condition of TYPE, with its slots filled from INITARGS."
  (let ((class (if (symbolp type) (find-class type nil) type)))
    (unless (eq (%class-kind class) :condition)
      (error (wrong-type type '(satisfies condition-type-p)
                         "~S is not a type of condition. To signal an error with a message, ~
                          give ERROR a string."
                         type)))
    (when (oddp (length initargs))
      (signal-program-error "The initargs ~S for ~S do not come in pairs." initargs type))
    (fill-slots (%make-instance class) t (add-default-initargs class initargs))))

(defun condition-type-p (type)
  "Whether TYPE is a class of conditions, or the name of one."
  (eq (%class-kind (if (symbolp type) (find-class type nil) type)) :condition))

(defun %make-fault (type control arguments initargs)
  "A condition of TYPE that reports itself by FORMAT with CONTROL, unless that is NIL."
  (let ((condition (apply #'make-condition type
                          (if control
                              (list* :format-control control :format-arguments arguments initargs)
                              initargs))))
    (when control
      (funcall #'(setf slot-value) (cons control arguments) condition 'own-report))
    condition))

(defun wrong-type (datum type control &rest arguments)
  "A TYPE-ERROR that reports itself by FORMAT."
  (%make-fault 'type-error control arguments (list :datum datum :expected-type type)))

(defun signal-program-error (control &rest arguments)
  "Signal a PROGRAM-ERROR that reports itself by FORMAT."
  (error (%make-fault 'program-error control arguments '())))

(defun designated-condition (datum arguments default-type)
  "The condition that the arguments of a function like ERROR stand for."
  (cond ((and (null arguments) (%instance-of-p datum 'condition)) datum)
        ((or (stringp datum) (functionp datum))
         ;; Each simple condition has these slots: its own report, a control and its arguments.
         (%make-instance default-type nil datum arguments))
        ((or (symbolp datum) (%class-kind datum)) (apply #'make-condition datum arguments))
        ((not (typep datum 'condition))
         (error (wrong-type datum '(or condition symbol string function)
                            "A condition is described by a string or a type, not by ~S." datum)))
        (t (error (wrong-type arguments 'null
                              "The arguments ~S cannot be added to a finished condition."
                              arguments)))))

(defun report-condition (condition stream)
  "Write the message of CONDITION to STREAM."
  (let ((own (slot-value condition 'own-report))
        (report (some (lambda (class) (%class-get class :report))
                      (%class-precedence (class-of condition)))))
    (cond (own (apply #'format stream (first own) (rest own)))
          ((stringp report) (write-string report stream))
          (t (funcall report condition stream)))))

(defun signal (datum &rest arguments)
  "Offer a condition to each handler for it, from the innermost. Return NIL if all decline."
  (offer (designated-condition datum arguments 'simple-condition)))

(defun offer (condition)
  "What SIGNAL does with its CONDITION."
  (let ((next (%innermost-handler)))
    (when (and *break-on-signals* (typep condition *break-on-signals*))
      (let ((*break-on-signals* nil))
        (break "~A~%BREAK was called because of *BREAK-ON-SIGNALS*." condition)))
    (do () ((null next))
      (multiple-value-bind (key function outer) (%handler next)
        (when (and (rest key) (typep condition (first key)))
          (let ((lowest (- next (second key))))
            (if (third key)
                (%unwind-to (- lowest 1) (third key) condition)
                (%handling (nil) (nth-value 2 (%handler lowest))
                           (funcall function condition)))))
        ;; The key NIL is the edge of a macro's expansion, which only a warning crosses.
        (setq next (and (or key (typep condition 'warning)) outer))))))

(defun error (datum &rest arguments)
  "Signal an error: a FORMAT string, or a type of condition, with its arguments. Never returns."
  (let ((condition (designated-condition datum arguments 'simple-error)))
    (offer condition)
    (invoke-debugger condition)))

(defun invoke-debugger (condition)
  "Call *DEBUGGER-HOOK*; if that returns, report CONDITION and return to the top level."
  (let ((hook *debugger-hook*))
    (when hook
      (let ((*debugger-hook* nil))
        (funcall hook condition hook))))
  (%report-unhandled condition))

(defun cerror (continue-control datum &rest arguments)
  "Like ERROR, but the CONTINUE restart makes it return NIL."
  (let ((condition (if (typep datum 'condition)
                       datum
                       (designated-condition datum arguments 'simple-error))))
    (restart-case (error condition)
      (continue ()
        :report (lambda (stream) (apply #'format stream continue-control arguments))
        nil))))

(defun warn (datum &rest arguments)
  "Signal a warning, and print it on *ERROR-OUTPUT* unless a handler muffles it."
  (let ((condition (designated-condition datum arguments 'simple-warning)))
    (unless (typep condition 'warning)
      (error (wrong-type condition 'warning "WARN needs a warning, but got ~S." condition)))
    (restart-case (signal condition)
      (muffle-warning ()
        :report "Skip the warning."
        (return-from warn nil)))
    (format *error-output* "~&WARNING: ~A~%" condition)))

(defmacro handler-bind (bindings &body body)
  "Run BODY. Each binding (TYPE FUNCTION) handles conditions of its type, without unwinding."
  (let ((variables (mapcar (lambda (binding)
                             (unless (and (consp binding) (consp (rest binding))
                                          (null (cddr binding)))
                               (malformed "A binding of HANDLER-BIND is (TYPE FUNCTION), not ~S."
                                          binding))
                             (gensym))
                           bindings)))
    `(let ,(mapcar (lambda (variable binding) (list variable (second binding))) variables bindings)
       ,(handling-form (mapcar #'first bindings) variables `(locally ,@body)))))

(defun handling-form (types functions form)
  "FORM inside a handler for each of TYPES. Without FUNCTIONS, they are those of a HANDLER-CASE."
  (let ((depth (length types)))
    (dolist (type types form)
      (setq depth (- depth 1)
            form `(%handling (,type ,depth ,(if functions nil depth)) ,(first functions) ,form)
            functions (rest functions)))))

(defmacro handler-case (form &rest clauses)
  "Evaluate FORM. If it signals a condition, unwind to the first clause (TYPE ([VARIABLE]) FORM...)
for its type. A clause (:NO-ERROR LAMBDA-LIST FORM...) gets the values of a FORM that returns."
  (dolist (clause clauses)
    (unless (and (consp clause) (consp (rest clause)) (listp (second clause))
                 (or (eq (first clause) :no-error) (null (rest (second clause)))))
      (malformed "A clause of HANDLER-CASE is (TYPE (VARIABLE) FORM...) or ~
                  (TYPE () FORM...), not ~S."
                 clause)))
  (with-gensyms (done number caught)
    (let* ((no-error (assoc :no-error clauses))
           (clauses (remove no-error clauses))
           (depth (length clauses))
           (guarded `(catch '%handler-case
                       ,(handling-form (mapcar #'first clauses) '()
                                       `(return-from ,done ,form))))
           (handled `(multiple-value-bind (,number ,caught) ,guarded
                       (cond ,@(mapcar (lambda (clause)
                                         `((eq ,number ,(setq depth (- depth 1)))
                                           (let ,(and (second clause)
                                                      `((,(first (second clause)) ,caught)))
                                             ,@(cddr clause))))
                                       clauses)))))
      (if no-error
          (with-gensyms (failed)
            `(block ,failed
               (multiple-value-call (lambda ,@(rest no-error))
                 (block ,done (return-from ,failed ,handled)))))
          `(block ,done ,handled)))))

(defmacro ignore-errors (&body body)
  "The values of BODY; or, if it signals an error, NIL and the condition."
  `(handler-case (progn ,@body)
     (error (signalled) (values nil signalled))))

(defmacro assert (test &optional places datum &rest arguments)
  "Signal an error unless TEST is true. DATUM and ARGUMENTS are as for ERROR.
The CONTINUE restart tries TEST again."
  (unless (listp places)
    (malformed "ASSERT takes a list of places before its message, as in (assert test () ~S)."
               places))
  (with-gensyms (again)
    `(tagbody
        ,again
        (unless ,test
          (assertion-failure ,@(if datum
                                   (cons datum arguments)
                                   `("The assertion ~S failed." ',test)))
          (go ,again)))))

(defun assertion-failure (datum &rest arguments)
  "Signal the error of an ASSERT, and return if the program chooses to try it again."
  (let ((condition (designated-condition datum arguments 'simple-error)))
    (restart-case (error condition)
      (continue () :report "Try the assertion again." nil))))

(defmacro check-type (place type &optional description)
  "Signal an error unless PLACE holds a value of TYPE. The STORE-VALUE restart gives it another."
  (with-gensyms (again value)
    `(tagbody
        ,again
        (let ((,value ,place))
          (unless (typep ,value ',type)
            (setf ,place (replacement-value ',place ,value ',type ,description))
            (go ,again))))))

(defun replacement-value (place value type description)
  "Signal that the VALUE of PLACE is not of TYPE, and return what the program would store instead."
  (restart-case
      (error (%make-fault 'simple-type-error
                          "The value of ~S is ~S, which is not ~:[of type ~S~;~:*~A~]."
                          (list place value description type)
                          (list :datum value :expected-type type)))
    (store-value (new-value)
      :report (lambda (stream) (format stream "Supply a new value for ~S." place))
      :interactive (lambda () (list (eval (read *query-io*))))
      new-value)))

(defmacro define-condition (name parents slots &rest options)
  "Define a type of condition. The options are (:REPORT STRING-OR-FUNCTION), and those of DEFCLASS."
  (let ((report (second (assoc :report options))))
    `(progn
       (%class-put ,(class-definition-form :condition name parents slots
                                           (remove (assoc :report options) options))
                   :report ,(if (or (stringp report) (null report))
                                report
                                `(lambda (signalled stream) (,report signalled stream))))
       ',name)))
