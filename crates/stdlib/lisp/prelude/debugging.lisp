;;;; BREAK, STEP and TRACE, and the parts of the debugger that deal with restarts.

(defun break (&optional (control "The program called BREAK.") &rest arguments)
  "Stop in the debugger, with a message for FORMAT. In a batch run without --debug, end the program."
  (with-simple-restart (continue "Go on.")
    (%report-break
     (make-condition 'simple-condition :format-control control :format-arguments arguments)))
  nil)

(defun call-stepping (function)
  "Call FUNCTION, and have the debugger, if there is one, stop at its first operation."
  (if (fboundp '%set-stepping)
      (let ((was-stepping (%set-stepping t)))
        (unwind-protect (funcall function)
          (unless was-stepping
            (%set-stepping nil))))
      (funcall function)))

(defmacro step (form)
  "Evaluate FORM one operation at a time in the debugger. In a batch run, just evaluate it."
  `(call-stepping (lambda () ,form)))

(defun %error-with-use-value (condition)
  "Signal that a name is undefined, and return what the USE-VALUE restart gives in its place."
  (restart-case (error condition)
    (use-value (value)
      :report (lambda (stream)
                (format stream "~:[Use a value~;Call a function~] in place of ~S."
                        (typep condition 'undefined-function) (cell-error-name condition)))
      :interactive (lambda () (list (eval (read *query-io*))))
      value)))

(defun %restart-lines (condition)
  "A text that numbers the restarts for CONDITION, one on each line."
  (format nil "~:{  :restart ~D~:[~; FORM~]~19T~@[~A: ~]~A~%~}"
          (loop for restart in (compute-restarts condition)
                for number from 0
                collect (list number (takes-value-p restart) (restart-name restart) restart))))

(defun takes-value-p (restart)
  "Whether RESTART must be given a value, or is one of the two that the standard gives one."
  (let ((parameters (%function-lambda-list (slot-value restart 'function))))
    (or (member (restart-name restart) '(use-value store-value))
        (and parameters
             (not (member (first parameters) lambda-list-keywords))
             (not (slot-value restart 'interactive))))))

(defun %take-restart (choice condition arguments)
  "Invoke the restart for CONDITION that a number or a name picks. Return why, if that can't be."
  (let ((restart (if (integerp choice)
                     (nth choice (compute-restarts condition))
                     (find-restart choice condition))))
    (cond ((null restart) (format nil "There is no restart ~A here." choice))
          ((and (takes-value-p restart) (null arguments))
           (format nil "Give a value too, as in ~:[:restart ~A~;:use-value~] 0"
                   (eq (restart-name restart) 'use-value) choice))
          ((and arguments (null (%function-lambda-list (slot-value restart 'function))))
           "That restart takes no value.")
          (t (if arguments
                 (apply #'invoke-restart restart arguments)
                 (invoke-restart-interactively restart))
             "The restart has returned, so the program is still stopped."))))

(defun %evaluate-in-frame (form variables functions)
  "The list of the values of FORM. Each variable (NAME . CELL) stands for the car of its cell, and
each of the FUNCTIONS is (NAME . FUNCTION)."
  (multiple-value-list
   (%eval-top-level
    `(symbol-macrolet ,(mapcar (lambda (pair) `(,(car pair) (car ',(cdr pair)))) variables)
       (flet ,(mapcar (lambda (pair) `(,(car pair) (&rest all) (apply ',(cdr pair) all))) functions)
         ,form)))))

;;; Tracing

(defvar *traced* '() "A list (name function tracer options) for each function that is traced.")
(defvar *trace-depth* 0 "How many traced calls are under way; NIL while one is being reported.")

(defun report-call (depth control &rest arguments)
  "Write one line of a trace."
  (let ((*trace-depth* nil))
    (format *trace-output* "~&~va~d: ~?~%" (* 2 (1+ (mod depth 32))) "" depth control arguments)))

(defun trace-test (form function)
  "A predicate on a list of arguments that evaluates FORM with FUNCTION's parameters bound to them.
FORM may be such a predicate already."
  (cond ((functionp form) form)
        ((member form '(t nil)) (constantly form))
        (t (let ((test (eval `(lambda ,(%function-lambda-list function) ,form))))
             (lambda (arguments)
               (let ((*trace-depth* nil))
                 (apply test arguments)))))))

(defun make-tracer (name function &key (condition t) break)
  "A function that calls FUNCTION, and reports its arguments and values under NAME."
  (let ((reports-p (trace-test condition function))
        (stops-p (trace-test break function)))
    (lambda (&rest arguments)
      (let ((depth *trace-depth*))
        (cond ((not (and depth (funcall reports-p arguments))) (apply function arguments))
              (t (report-call depth "~s" (cons name arguments))
                 (when (and (funcall stops-p arguments) (not (%stop-on-entry function)))
                   (break "~S was called." name))
                 (let ((results (let ((*trace-depth* (1+ depth)))
                                  (multiple-value-list (apply function arguments)))))
                   (report-call depth "~s returned~{ ~s~}" name results)
                   (values-list results))))))))

(defun start-tracing (name &optional (options (fourth (assoc name *traced* :test #'equal))))
  "Wrap the function NAME in a tracer. DEFUN does this again for a symbol that is marked TRACED."
  (let* ((function (and (fboundp name) (fdefinition name)))
         (tracer (and function (apply #'make-tracer name function options))))
    (setq *traced* (cons (list name function tracer options)
                         (remove name *traced* :key #'first :test #'equal)))
    (when (symbolp name)
      (setf (%info name 'traced) t))
    (when tracer
      (setf (fdefinition name) tracer))))

(defun stop-tracing (name function tracer)
  "Give NAME its FUNCTION back, unless something other than DEFUN has replaced its TRACER."
  (setq *traced* (remove name *traced* :key #'first))
  (when (symbolp name)
    (setf (%info name 'traced) nil))
  (when (and (fboundp name) (eq (fdefinition name) tracer))
    (setf (fdefinition name) function)))

(defun traced-among (names)
  "The entries of *TRACED* for NAMES, or all of them if there are no names."
  (remove-if-not (lambda (entry) (or (null names) (member (first entry) names :test #'equal)))
                 (reverse *traced*)))

(defun untrace-functions (names)
  "Stop tracing the functions NAMES, or all of them if there are none."
  (dolist (entry (traced-among names) t)
    (apply #'stop-tracing (butlast entry))))

(defun trace-requests (words)
  "A list (NAME . OPTIONS) for each name among the operands of TRACE."
  (flet ((options ()
           (loop while (keywordp (first words))
                 unless (and (member (first words) '(:condition :break)) (rest words))
                   do (error "TRACE takes :CONDITION FORM and :BREAK FORM, not ~{~S~^ ~}."
                             (ldiff words (cddr words)))
                 append (list (pop words) (pop words)))))
    (let ((shared (options)))
      (loop while words
            collect (cons (pop words) (append (options) shared))))))

(defun trace-functions (words)
  "Start to trace the functions that WORDS name, and return the names of those that are traced now."
  (let ((requests (trace-requests words)))
    (loop for (name . options) in requests
          do (untrace-functions (list name))
             (if (or (not (fboundp name))
                     (and (symbolp name) (or (macro-function name) (special-operator-p name))))
                 (warn "~s is not a function, so it cannot be traced." name)
                 (start-tracing name options)))
    (mapcar #'first (traced-among (mapcar #'first requests)))))

(defmacro trace (&rest names)
  "Report each call of the functions NAMES, and its values, on *TRACE-OUTPUT*. With no names, list
the functions that are being traced. After a name, :CONDITION FORM reports only the calls for which
FORM is true, and :BREAK FORM stops those in the debugger. A form sees the function's parameters."
  `(trace-functions ',names))

(defmacro untrace (&rest names)
  "Stop tracing the functions NAMES, or all of them."
  `(untrace-functions ',names))
