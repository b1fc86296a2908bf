;;; Conditionals, iteration and multiple values.
;;;
;;; A macro's expander cannot use that macro, even through another, so the first few here are
;;; written with special operators alone.

(defmacro lambda (&whole form lambda-list &body body)
  "A function of the parameters in LAMBDA-LIST, which evaluates BODY."
  (declare (ignore lambda-list body))
  (list 'function form))

(defmacro when (test &body body)
  "Evaluates BODY if TEST is true."
  `(if ,test (progn ,@body)))

(defmacro unless (test &body body)
  "Evaluates BODY if TEST is false."
  `(if ,test nil (progn ,@body)))

(defmacro and (&rest forms)
  "Evaluates FORMS until one is false, and returns the value of the last that it evaluated."
  (if (rest forms)
      (if (nthcdr 100 forms)
          (flat-and forms)
          `(if ,(first forms) (and ,@(rest forms))))
      (if forms (first forms) t)))

(defun flat-and (forms)
  "The expansion of an AND with too many FORMS to nest."
  `(unless (or ,@(mapcar (lambda (form) `(not ,form)) (butlast forms)))
     ,@(last forms)))

(defmacro or (&rest forms)
  "Evaluates FORMS until one is true, and returns its value."
  (if (rest forms)
      (let ((value (gensym)))
        `(let ((,value ,(first forms))) (if ,value ,value (or ,@(rest forms)))))
      (first forms)))

(defmacro cond (&rest clauses)
  "Evaluates the forms of the first clause (test form...) whose test is true."
  (expand-cond clauses))

(defun expand-cond (clauses)
  "The expansion of a COND with CLAUSES."
  (if (nthcdr 100 clauses) (flat-cond clauses) (nested-cond clauses)))

(defun flat-cond (clauses)
  "The expansion of a COND with too many CLAUSES to nest."
  (with-gensyms (done value)
    `(block ,done
       ,@(mapcar (lambda (clause)
                   (cond ((atom clause) (nested-cond (list clause)))
                         ((rest clause)
                          `(if ,(first clause) (return-from ,done (progn ,@(rest clause)))))
                         (t `(let ((,value ,(first clause)))
                               (if ,value (return-from ,done ,value))))))
                 clauses))))

(defun nested-cond (clauses)
  "The nested IF forms for the CLAUSES of a COND."
  (if clauses
      (let ((clause (first clauses)))
        (if (atom clause)
            (malformed "The COND clause ~S is not a list: write (test form...)." clause)
            (if (rest clause)
                `(if ,(first clause) (progn ,@(rest clause)) ,(nested-cond (rest clauses)))
                `(or ,(first clause) ,(nested-cond (rest clauses))))))))

(defmacro return (&optional value)
  "Leaves the innermost loop, or block named NIL, with VALUE."
  `(return-from nil ,value))

(defun malformed (control &rest arguments)
  "Signals that the macro call being expanded is wrongly written."
  (apply #'signal-program-error control arguments))

(defmacro with-gensyms (names &body body)
  "Evaluates BODY with each of NAMES bound to a new symbol."
  `(let ,(mapcar (lambda (name) `(,name (make-symbol ,(symbol-name name)))) names)
     ,@body))

(defun parse-body (body &key documentation)
  "The forms of BODY, its declarations and, if DOCUMENTATION is true, its docstring."
  (let ((first (first body)))
    (cond ((and (consp first) (eq (first first) 'declare))
           (multiple-value-bind (forms declarations docstring)
               (parse-body (rest body) :documentation documentation)
             (values forms (cons first declarations) docstring)))
          ((and documentation (stringp first) (rest body))
           (multiple-value-bind (forms declarations) (parse-body (rest body))
             (values forms declarations first)))
          (t (values body '() nil)))))

(defmacro prog1 (first &body others)
  "Evaluates all the forms, and returns the value of the first."
  (let ((value (gensym)))
    `(let ((,value ,first)) ,@others ,value)))

(defmacro prog2 (first second &body others)
  "Evaluates all the forms, and returns the value of the second."
  `(progn ,first (prog1 ,second ,@others)))

(defun case-expansion (key clauses has-default failure)
  "The form for a CASE. If no clause applies, FAILURE makes a form from the key's variable."
  (let ((value (gensym)))
    (labels ((test (keys is-last)
               (cond ((and has-default (or (eq keys t) (eq keys 'otherwise))
                           (or is-last (eq keys t)))
                      t)
                     ((listp keys) `(or ,@(mapcar (lambda (key) `(eql ,value ',key)) keys)))
                     (t `(eql ,value ',keys))))
             (expand (clauses)
               (cond ((null clauses) (and failure `((t ,(funcall failure value)))))
                     ((atom (first clauses))
                      (malformed "The CASE clause ~S is not a list: write (keys form...)."
                                 (first clauses)))
                     (t (cons `(,(test (caar clauses) (null (rest clauses)))
                                ,@(or (cdar clauses) '(nil)))
                              (expand (rest clauses)))))))
      `(let ((,value ,key)) ,(expand-cond (expand clauses))))))

(defun case-type (clauses)
  "The type of the keys that CLAUSES name."
  `(member ,@(mapcan (lambda (clause)
                       (if (listp (first clause)) (copy-list (first clause)) (list (first clause))))
                     clauses)))

(defmacro case (key &body clauses)
  "Evaluates the forms of the first clause (keys form...) that names the value of KEY."
  (case-expansion key clauses t nil))

(defmacro ecase (key &body clauses)
  "Like CASE, but it is an error if no clause applies."
  (case-expansion key clauses nil (lambda (value) `(ecase-failure ,value ',(case-type clauses)))))

(defun ecase-failure (value type)
  "Signals that VALUE is none of the keys of an ECASE."
  (error (wrong-type value type "~S is not one of the keys ~:S." value (rest type))))

(defmacro ccase (place &body clauses)
  "Like ECASE, but a handler may store another value in PLACE."
  (with-gensyms (block again new)
    (multiple-value-bind (temporaries forms stores setter getter) (get-setf-expansion place)
      (flet ((failure (value)
               `(let ((,(first stores)
                       (restart-case (ecase-failure ,value ',(case-type clauses))
                         (store-value (,new) ,new))))
                  ,setter
                  (go ,again))))
        `(let* ,(mapcar #'list temporaries forms)
           (block ,block
             (tagbody ,again
                (return-from ,block ,(case-expansion getter clauses nil #'failure)))))))))

(defmacro dolist ((variable list &optional (result nil has-result)) &body body)
  "Evaluates BODY with VARIABLE bound to each element of LIST, and then RESULT."
  (multiple-value-bind (forms declarations) (parse-body body)
    (with-gensyms (rest next end)
      `(block nil
         (let ((,rest ,list))
           (tagbody
              ,next
              (if (endp ,rest) (go ,end))
              (let ((,variable (car ,rest)))
                ,@declarations
                (setq ,rest (cdr ,rest))
                (tagbody ,@forms))
              (go ,next)
              ,end))
         ,(when has-result
            `(let ((,variable nil)) (declare (ignorable ,variable)) ,@declarations ,result))))))

(defmacro dotimes ((variable count &optional result) &body body)
  "Evaluates BODY with VARIABLE bound to each integer from 0 below COUNT, and then RESULT."
  (with-gensyms (limit)
    `(do ((,limit ,count)
          (,variable 0 (1+ ,variable)))
         ((>= ,variable ,limit) ,result)
       ,@body)))

(defun do-expansion (binder setter variables end body)
  "The form for a DO or DO*, which differ in their BINDER and SETTER."
  (unless (and (listp variables) (listp end))
    (malformed "DO is written (do ((variable start step)...) (end-test result...) form...)."))
  (multiple-value-bind (forms declarations) (parse-body body)
    (let ((bindings '()) (steps '()))
      (dolist (variable (reverse variables))
        (when (and (consp variable) (cdddr variable))
          (malformed "~S has more than a variable, a start and a step." variable))
        (let ((has-step (and (consp variable) (cddr variable))))
          (setq bindings (cons (if has-step (butlast variable) variable) bindings))
          (when has-step
            (setq steps (list* (first variable) (third variable) steps)))))
      (with-gensyms (next done)
        `(block nil
           (,binder ,bindings
                    ,@declarations
                    (tagbody
                       ,next
                       (if ,(first end) (go ,done))
                       ,@forms
                       ,(%library-form (cons setter steps))
                       (go ,next)
                       ,done)
                    ,@(rest end)))))))

(defmacro do (variables end &body body)
  "Repeats BODY until the test in END is true. Each variable is (name start step)."
  (do-expansion 'let 'psetq variables end body))

(defmacro do* (variables end &body body)
  "Like DO, but the variables are bound and stepped one after another."
  (do-expansion 'let* 'setq variables end body))

(defmacro psetq (&rest pairs &environment environment)
  "Evaluates all the forms, and only then assigns each to its variable."
  (labels ((expand (pairs)
             (cond ((null (rest pairs)) (malformed "PSETQ needs a value for each variable."))
                   ((null (cddr pairs)) `(setq ,@pairs))
                   (t `(setq ,(first pairs) (prog1 ,(second pairs) ,(expand (cddr pairs)))))))
           (has-symbol-macro (pairs)
             (and pairs
                  (or (nth 1 (multiple-value-list (macroexpand-1 (first pairs) environment)))
                      (has-symbol-macro (cddr pairs))))))
    (cond ((null pairs) nil)
          ((has-symbol-macro pairs) `(psetf ,@pairs))
          (t `(progn ,(expand pairs) nil)))))

(defmacro prog (bindings &body body)
  "A LET around a TAGBODY, in a block named NIL."
  (multiple-value-bind (forms declarations) (parse-body body)
    `(block nil (let ,bindings ,@declarations (tagbody ,@forms)))))

(defmacro prog* (bindings &body body)
  "A LET* around a TAGBODY, in a block named NIL."
  (multiple-value-bind (forms declarations) (parse-body body)
    `(block nil (let* ,bindings ,@declarations (tagbody ,@forms)))))

;; The compiler knows the next three. They are macros too, for programs that expand them.

(defmacro multiple-value-bind (variables form &body body)
  "Evaluates BODY with VARIABLES bound to the values of FORM."
  (with-gensyms (others)
    `(multiple-value-call (lambda (&optional ,@variables &rest ,others) ,@body) ,form)))

(defmacro multiple-value-list (form)
  "The list of the values of FORM."
  `(multiple-value-call #'list ,form))

(defmacro destructuring-bind (pattern list &body body)
  "Evaluates BODY with the variables of PATTERN bound to the matching parts of LIST."
  (%without-patterns `(destructuring-bind ,pattern ,list ,@body)))

;;; The compiler knows the next three by heart. They are macros for the sake of code walkers.

(defmacro macro-lambda (name pattern &body body)
  "The expander of a macro called NAME: a function of a form and an environment."
  (%without-patterns `(macro-lambda ,name ,pattern ,@body)))

(defmacro named-lambda (name lambda-list &body body)
  "A function that is known as NAME in backtraces, and has a block of that name."
  (list 'flet (list (list* name lambda-list body)) (list 'function name)))

(defmacro %handling (key handler &body body)
  "Evaluates BODY inside one handler, which KEY describes."
  `(%call-handling ',key ,handler (lambda () ,@body)))

(defmacro multiple-value-setq (variables form)
  "Assigns the values of FORM to VARIABLES, and returns the first."
  (if variables `(values (setf (values ,@variables) ,form)) `(values ,form)))

(defmacro nth-value (n form)
  "The value of FORM at the position N, counted from zero."
  `(nth ,n (multiple-value-list ,form)))

(defun complement (function)
  "A function that is true exactly when FUNCTION is false."
  (lambda (&rest arguments) (not (apply function arguments))))

(defun constantly (value)
  "A function that returns VALUE, whatever its arguments."
  (lambda (&rest arguments) (declare (ignore arguments)) value))

(defconstant call-arguments-limit 60000 "More arguments than a call may spell out.")
(defconstant lambda-parameters-limit 60000 "More parameters than a function may have.")
(defconstant multiple-values-limit 60000 "More values than a form may return.")
(defconstant lambda-list-keywords
  '(&allow-other-keys &aux &body &environment &key &optional &rest &whole)
  "The markers that a lambda list may hold.")
