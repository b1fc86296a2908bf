;;;; Restarts: the ways to go on that a program offers to its handlers.

(defvar *restarts* '()
  "The restarts in effect, from the innermost.")

(defvar *restart-conditions* '()
  "A list of (CONDITION . RESTARTS), for restarts that are meant for one condition only.")

(defclass restart (t)
  (name function report interactive test)
  (:metaclass built-in-class)
  (:documentation "A way to go on after a condition."))

(defun make-restart (name function &key report-function interactive-function test-function)
  "A restart, from the parts of a binding of RESTART-BIND."
  (%make-instance 'restart name function report-function interactive-function test-function))

(defun restart-name (restart)
  "The name of RESTART, or NIL."
  (check-type restart restart)
  (slot-value restart 'name))

(defun report-restart (restart stream)
  "Write what RESTART does to STREAM."
  (if (slot-value restart 'report)
      (funcall (slot-value restart 'report) stream)
      (format stream "~S" (restart-name restart))))

(defmacro restart-bind (bindings &body body)
  "Run BODY with a restart for each binding (NAME FUNCTION . OPTIONS)."
  `(let ((*restarts* (list* ,@(mapcar (lambda (binding)
                                        (if (and (consp (rest binding)) (null (cddr binding)))
                                            `(%make-instance 'restart ',(first binding)
                                                             ,(second binding) nil nil nil)
                                            `(make-restart ',(first binding) ,@(rest binding))))
                                      bindings)
                            *restarts*)))
     ,@body))

(defmacro with-condition-restarts (condition restarts &body body)
  "Run BODY with RESTARTS hidden from the handlers of every condition but CONDITION."
  `(let ((*restart-conditions* (cons (cons ,condition ,restarts) *restart-conditions*)))
     ,@body))

(defun parse-restart-clause (clause)
  "The options for RESTART-BIND that a clause of RESTART-CASE has, and the clause's body."
  (unless (and (consp clause) (symbolp (first clause))
               (consp (rest clause)) (listp (second clause)))
    (malformed "A clause of RESTART-CASE is (NAME LAMBDA-LIST FORM...), not ~S." clause))
  (do ((body (cddr clause) (cddr body))
       (options '()))
      ((not (and (member (first body) '(:report :interactive :test)) (rest body)))
       (values options body))
    (setq options (list* (case (first body)
                           (:report :report-function)
                           (:interactive :interactive-function)
                           (:test :test-function))
                         (if (stringp (second body))
                             `(lambda (stream) (write-string ,(second body) stream))
                             `(function ,(second body)))
                         options))))

(defun with-own-restarts (form count environment)
  "FORM; but if it signals a condition itself, the innermost COUNT restarts are tied to that."
  (let* ((call (macroexpand form environment))
         (operator (and (consp call) (first call))))
    (flet ((tied (condition signal)
             `(let ((signalled ,condition))
                (with-condition-restarts signalled (subseq *restarts* 0 ,count)
                  ,signal))))
      (case (and operator (rest call) operator)
        ((error signal warn)
         (tied `(designated-condition ,(second call) (list ,@(cddr call))
                                      ',(case operator
                                          (error 'simple-error)
                                          (signal 'simple-condition)
                                          (warn 'simple-warning)))
               `(,operator signalled)))
        (cerror
         `(destructuring-bind (control datum &rest arguments) (list ,@(rest call))
            ,(tied `(if (typep datum 'condition)
                        datum
                        (designated-condition datum arguments 'simple-error))
                   `(apply #'cerror control signalled arguments))))
        (t form)))))

(defun restart-function (lambda-list passed tag)
  "A lambda expression that puts its arguments in PASSED, and goes to TAG. Where it can, it refuses
a wrong number of them, since nothing has been unwound yet."
  (do ((rest lambda-list (cdr rest))
       (parameters '() (cons (gensym) parameters)))
      ((atom rest) `(lambda ,parameters (setq ,passed (list ,@parameters)) (go ,tag)))
    (when (member (car rest) lambda-list-keywords)
      (return `(lambda (&rest arguments) (setq ,passed arguments) (go ,tag))))))

(defmacro restart-case (form &rest clauses &environment environment)
  "Evaluate FORM with a restart for each clause (NAME LAMBDA-LIST FORM...), which unwinds to it."
  (with-gensyms (done passed)
    (let ((bindings '()) (targets '()))
      (dolist (clause (reverse clauses))
        (multiple-value-bind (options body) (parse-restart-clause clause)
          (let ((tag (gensym)))
            (setq bindings `((,(first clause)
                              ,(restart-function (second clause) passed tag)
                              ,@options)
                             ,@bindings)
                  targets `(,tag
                            (return-from ,done (apply (lambda ,(second clause) ,@body) ,passed))
                            ,@targets)))))
      `(block ,done
         (let ((,passed nil))
           (tagbody
              (return-from ,done
                (restart-bind ,bindings ,(with-own-restarts form (length clauses) environment)))
              ,@targets))))))

(defmacro with-simple-restart ((name control &rest arguments) &body body)
  "The values of BODY; or, if the restart NAME is invoked, NIL and T."
  `(restart-case (progn ,@body)
     (,name ()
       :report (lambda (report-stream) (format report-stream ,control ,@arguments))
       (values nil t))))

(defun restart-applies-p (restart condition)
  "Whether RESTART may be used for CONDITION, which is NIL for any."
  (let ((ties (and condition
                   (remove-if-not (lambda (tie) (member restart (rest tie))) *restart-conditions*)))
        (test (slot-value restart 'test)))
    (and (or (null ties) (assoc condition ties))
         (or (null test) (funcall test condition)))))

(defun compute-restarts (&optional condition)
  "A list of the restarts that apply to CONDITION, from the innermost."
  (remove-if-not (lambda (restart) (restart-applies-p restart condition)) *restarts*))

(defun find-restart (identifier &optional condition)
  "The innermost restart for CONDITION that is IDENTIFIER or has that name; NIL if there is none."
  (dolist (restart *restarts*)
    (when (and (or (eq restart identifier) (eq (slot-value restart 'name) identifier))
               (restart-applies-p restart condition))
      (return restart))))

(defun active-restart (identifier &optional condition)
  "Like FIND-RESTART, but an error if there is none."
  (or (first (member identifier *restarts*))
      (find-restart identifier condition)
      (error (%make-fault 'control-error "No restart ~S is active." (list identifier) '()))))

(defun invoke-restart (restart &rest arguments)
  "Call the function of RESTART, which may be a name, with ARGUMENTS."
  (apply (slot-value (active-restart restart) 'function) arguments))

(defun invoke-restart-interactively (restart)
  "Invoke RESTART with the arguments that its interactive function asks for."
  (let* ((restart (active-restart restart))
         (ask (slot-value restart 'interactive)))
    (apply #'invoke-restart restart (and ask (funcall ask)))))

(defun invoke-restart-if-any (name condition &rest arguments)
  "Invoke the restart NAME for CONDITION, or return NIL if there is none."
  (let ((restart (find-restart name condition)))
    (and restart (apply #'invoke-restart restart arguments))))

(defun abort (&optional condition)
  "Invoke the restart ABORT."
  (invoke-restart (active-restart 'abort condition))
  (error (%make-fault 'control-error "The restart ABORT returned." '() '())))

(defun muffle-warning (&optional condition)
  "Keep the warning that is being signalled from being printed."
  (invoke-restart (active-restart 'muffle-warning condition)))

(defun continue (&optional condition)
  "Invoke the restart CONTINUE, if there is one."
  (invoke-restart-if-any 'continue condition))

(defun store-value (value &optional condition)
  "Invoke the restart STORE-VALUE, if there is one, so that VALUE is used from now on."
  (invoke-restart-if-any 'store-value condition value))

(defun use-value (value &optional condition)
  "Invoke the restart USE-VALUE, if there is one, so that VALUE is used this once."
  (invoke-restart-if-any 'use-value condition value))
