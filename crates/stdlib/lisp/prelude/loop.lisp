;;;; LOOP: the skeleton, variables, and the clauses of the body.
;;;;
;;;; Nearly every program compiles this at start-up, so whatever is rare has a function of its own.

(defvar *loop-tokens* nil "The part of the LOOP form that has not been parsed.")
(defvar *loop-name* nil "The name of its block.")
(defvar *loop-variables* nil "The user's variables that it binds.")
(defvar *loop-wrappers* nil "Forms that lack only a body, the innermost first.")
(defvar *loop-scope* nil "The LET among the wrappers that takes new variables.")
(defvar *loop-first* nil "The forms that start the first pass, in reverse.")
(defvar *loop-later* nil "The forms that start each later pass, in reverse.")
(defvar *loop-accumulators* nil "(name kind word . variables) for each; NIL is the result.")
(defvar *loop-result* nil "The form that gives the loop's value.")

(defvar *loop-clause-words*
  '(:for :do :collect :while :until :when :if :unless :with :repeat :finally :return :sum :count
    :append :nconc :maximize :minimize :always :never :thereis :initially :named :else :end :and
    :as :doing :collecting :summing :counting :appending :nconcing :maximizing :minimizing)
  "The words that begin a clause, or a part of a conditional.")

(defmacro loop (&rest clauses)
  "Iterate as the CLAUSES say, as in (loop for x in list when (plusp x) collect x).
With only compound forms, repeat them until one calls RETURN."
  (if (and clauses (symbolp (car clauses)))
      (expand-loop clauses)
      `(block nil (tagbody %next-pass (progn ,@clauses) (go %next-pass)))))

(defmacro loop-finish ()
  "End the innermost LOOP with clauses as if it had run out: run FINALLY and return its value."
  `(go %end-of-loop))

(defun expand-loop (*loop-tokens*)
  "The expansion of a LOOP with clauses."
  (let ((*loop-name* (if (loop-accept :named) (loop-symbol :named)))
        *loop-variables* *loop-wrappers* *loop-scope* *loop-first* *loop-later*
        *loop-accumulators* *loop-result* prologue body epilogue)
    (do () ((null *loop-tokens*))
      (let ((word (loop-word)))
        (case word
          ((:for :as) (loop-for (loop-pop)))
          (:with (loop-with (loop-pop)))
          (:repeat (loop-repeat (loop-pop)))
          (:initially (loop-pop) (setq prologue (cons (loop-outer-forms) prologue)))
          (:finally (loop-pop) (setq epilogue (cons (loop-outer-forms) epilogue)))
          ;; A test ahead of the body guards the FOR clauses after it.
          (t (if (or body (not (or (eq word :while) (eq word :until))))
                 (setq body (cons (loop-clause) body))
                 (loop-each-pass (loop-clause)))))))
    (let ((code `(progn (tagbody ,@(reverse prologue) ,@(loop-passes body) %end-of-loop)
                        ,@(reverse epilogue)
                        ,*loop-result*)))
      (dolist (wrapper *loop-wrappers* `(block ,*loop-name* ,code))
        (setq code `(,@wrapper ,code))))))

(defun loop-passes (reversed-body)
  "The statements that run the passes.  What ends both *LOOP-FIRST* and *LOOP-LATER* appears once."
  (let ((statements (reverse reversed-body)))
    (do () ((not (and *loop-first* (eq (car *loop-first*) (car *loop-later*)))))
      (setq statements (cons (car *loop-first*) statements)
            *loop-first* (cdr *loop-first*)
            *loop-later* (cdr *loop-later*)))
    ;; With the end test at the bottom, a pass takes one jump and not two.
    (if (loop-end-test-p (car statements))
        `(,@(reverse *loop-first*) (go %test)
          %next-pass ,@(cdr statements) ,@(reverse *loop-later*)
          %test (if (not ,(cadr (car statements))) (go %next-pass)))
        `(,@(reverse *loop-first*)
          %next-pass ,@statements ,@(reverse *loop-later*)
          ;; The list stays live even if the loop has no end, so that a full heap says so.
          (if ,(or (atom *loop-result*) (cadr *loop-result*)) (go %next-pass))))))

(defun loop-end-test (test)
  "A statement that ends the loop if TEST is true."
  `(if ,test (go %end-of-loop)))

(defun loop-end-test-p (statement)
  "True if LOOP-END-TEST made STATEMENT."
  (equal (cddr statement) '((go %end-of-loop))))

(defun loop-each-pass (statement)
  "Run STATEMENT at the start of every pass."
  (loop-step statement statement))

(defun loop-step (first later)
  "Start the first pass with the statement FIRST, and the others with LATER.  Either may be NIL."
  (if first (setq *loop-first* (cons first *loop-first*)))
  (if later (setq *loop-later* (cons later *loop-later*))))

;;; Tokens

(defun loop-word ()
  "The keyword with the name of the next token, if that is a symbol."
  (and (symbolp (car *loop-tokens*))
       (values (intern (symbol-name (car *loop-tokens*)) "KEYWORD"))))

(defun loop-pop ()
  "Take the next token."
  (let ((token (car *loop-tokens*)))
    (setq *loop-tokens* (cdr *loop-tokens*))
    token))

(defun loop-accept (word)
  "Take the next token if it is WORD."
  (and (eq (loop-word) word) (loop-pop)))

(defun loop-form (word)
  "Take the form that must follow WORD."
  (if *loop-tokens* (loop-pop) (loop-error "LOOP ends after ~A, which needs a form." word)))

(defun loop-symbol (word)
  "Take the name that must follow WORD."
  (let ((name (loop-form word)))
    (if (symbolp name) name (loop-error "~A in a LOOP needs a name, not ~S." word name))))

(defun loop-forms ()
  "Take the forms up to the next clause, as one form."
  (do ((forms nil (cons (loop-pop) forms)))
      ((and (atom (car *loop-tokens*))
            (or (null *loop-tokens*)
                (member (loop-word) *loop-clause-words*)
                (loop-misspelling-p)))
       `(progn nil ,@(reverse forms)))))

(defun loop-outer-forms ()
  "Take the forms of INITIALLY or FINALLY.  CLISP allows a DO or RETURN clause there."
  (if (member (loop-word) '(:do :doing :return)) (loop-clause) (loop-forms)))

;;; Variables

(defun loop-open-scope ()
  "Begin a group of variables that are bound in parallel."
  (setq *loop-scope* (list 'let nil)
        *loop-wrappers* (cons *loop-scope* *loop-wrappers*)))

(defun loop-bind (variable form)
  "Bind VARIABLE to the value of FORM around the loop, and return VARIABLE."
  (rplaca (cdr *loop-scope*) `(,@(cadr *loop-scope*) (,variable ,form)))
  variable)

(defun loop-temporary (form)
  "A new variable that starts with the value of FORM."
  (loop-bind (gensym) form))

(defun loop-variable (variable form)
  "Like LOOP-BIND, for a VARIABLE that the user wrote.  NIL stands for one that is not used."
  (cond ((null variable) (loop-temporary form))
        ((or (not (symbolp variable)) (member variable *loop-variables*))
         (loop-bad-variable variable))
        (t (setq *loop-variables* (cons variable *loop-variables*))
           (loop-bind variable form))))

(defun loop-declare (pattern type)
  "Bind the variables of PATTERN, which get their values later."
  (cond ((consp pattern) (loop-declare-parts pattern type))
        (pattern (loop-variable pattern (and type (loop-default type))))))

(defun loop-declare-parts (pattern type)
  "LOOP-DECLARE for a list.  One TYPE may stand for all its parts."
  (loop-declare (car pattern) (if (consp type) (car type) type))
  (loop-declare (cdr pattern) (if (consp type) (cdr type) type)))

(defun loop-assignment (pattern form)
  "A statement that gives the variables of PATTERN their parts of the value of FORM."
  (cond ((consp pattern) (loop-destructuring pattern form))
        (pattern `(setq ,pattern ,form))
        (t `(progn ,form))))

(defun loop-destructuring (pattern form)
  "LOOP-ASSIGNMENT for a list."
  (let ((list (gensym)))
    `(let ((,list ,form))
       ,(and (car pattern) (loop-assignment (car pattern) `(car ,list)))
       ,(and (cdr pattern) (loop-assignment (cdr pattern) `(cdr ,list))))))

(defun loop-type (pattern)
  "Take the type that may follow PATTERN.  It only decides the value that a variable starts with."
  (let ((token (car *loop-tokens*)))
    (cond ((loop-accept :of-type) (loop-form :of-type))
          ((if (consp token)
               (consp pattern)
               (and *loop-tokens*
                    (member token '(fixnum float t nil integer number real rational single-float
                                    double-float character string symbol list cons vector))))
           (loop-pop)))))

(defun loop-default (type)
  "The value that a variable of TYPE has before it is given one."
  (cond ((member type '(fixnum integer number)) 0)
        ((or (eq type t) (subtypep type nil) (not (subtypep type 'number))) nil)
        ((subtypep type 'double-float) 0d0)
        ((subtypep type 'float) 0.0)
        (t 0)))

(defun loop-with (word)
  "Parse `with x = form {and y = form}*' after its first WORD."
  (loop-open-scope)
  (do () ((null word))
    (let* ((pattern (loop-form word))
           (type (loop-type pattern)))
      (cond ((not (loop-accept :=)) (loop-declare pattern type))
            ((atom pattern) (loop-variable pattern (loop-form :=)))
            (t (loop-declare pattern type)
               (setq *loop-wrappers*
                     (cons `(progn ,(loop-assignment pattern (loop-temporary (loop-form :=))))
                           *loop-wrappers*)))))
    (setq word (loop-accept :and))))

;;; The body

(defun loop-clause ()
  "Take a clause of the body, and return its statement."
  (let* ((word (loop-word))
         (token (loop-pop)))
    (case word
      ((:do :doing) (loop-forms))
      ((:collect :collecting) (loop-collect token nil))
      ((:when :if :unless) (loop-conditional token (eq word :unless)))
      (:while (loop-end-test `(not ,(loop-form token))))
      (:until (loop-end-test (loop-form token)))
      (:return `(return-from ,*loop-name* ,(loop-form token)))
      ((:sum :summing) (loop-sum token nil))
      ((:count :counting) (loop-sum token t))
      (t (loop-rarer-clause word token)))))

(defun loop-rarer-clause (word token)
  "The rest of LOOP-CLAUSE."
  (case word
    ((:append :appending :nconc :nconcing) (loop-collect token word))
    ((:maximize :maximizing) (loop-extreme token t))
    ((:minimize :minimizing) (loop-extreme token nil))
    ((:always :never :thereis) (loop-quantifier token word))
    (t (loop-bad-clause word token))))

(defun loop-conditional (word negated)
  "The statement for `when test clauses [else clauses] [end]' after its first WORD."
  (let* ((test (loop-form word))
         (it (and (cdr *loop-tokens*)
                  (let ((*loop-tokens* (cdr *loop-tokens*))) (eq (loop-word) :it))
                  (not (member (loop-word) '(:do :doing)))
                  (gensym))))
    (if it (setq *loop-tokens* (list* (car *loop-tokens*) it (cddr *loop-tokens*))))
    (let* ((then (loop-branch word))
           (else (and (loop-accept :else) (loop-branch :else)))
           (choice `(if ,(or it test) ,(if negated else then) ,(if negated then else))))
      (loop-accept :end)
      (if it `(let ((,it ,test)) ,choice) choice))))

(defun loop-branch (word)
  "Take the clauses, joined by AND, that WORD governs."
  (if (null *loop-tokens*)
      (loop-error "LOOP ends after ~A, which needs a clause such as DO or COLLECT." word))
  (let ((statement (loop-clause)))
    (if (loop-accept :and) `(progn ,statement ,(loop-branch :and)) statement)))

;;; Accumulation

(defun loop-accumulator (word kind make)
  "Take `[into name] [type]' after WORD's form, and return the variables that hold that value.
If there are none yet, MAKE binds and lists them, given the name and the type."
  (let* ((name (and (loop-accept :into) (loop-symbol :into)))
         (type (loop-type nil))
         (known (assoc name *loop-accumulators*)))
    (cond ((null known)
           (loop-open-scope)
           (let ((variables (funcall make name type)))
             (setq *loop-accumulators* (cons (list* name kind word variables) *loop-accumulators*))
             variables))
          ((eq (cadr known) kind) (cdr (cddr known)))
          (t (loop-mixed-values name (car (cddr known)) word)))))

(defun loop-total (name form)
  "Bind the variable NAME to FORM's value.  If NAME is NIL, the variable is the loop's result."
  (if name (loop-variable name form) (setq *loop-result* (loop-temporary form))))

(defun loop-list-variables (name type)
  "The last cons of a list that is being collected, a cons ahead of its first, and its NAME."
  (declare (ignore type))
  (let ((head (loop-temporary `(cons nil nil))))
    (if name (loop-variable name nil) (setq *loop-result* `(cdr ,head)))
    (loop-open-scope)
    (list (loop-temporary head) head name)))

(defun loop-collect (word joining)
  "The statement for COLLECT, or for the clause JOINING, which is APPEND or NCONC."
  (let* ((form (loop-form word))
         (variables (loop-accumulator word :list #'loop-list-variables))
         (tail (car variables))
         (name (car (cddr variables)))
         (statement (if joining
                        (loop-join tail form joining)
                        `(setq ,tail (funcall #'(setf cdr) (cons ,form nil) ,tail)))))
    (if name `(progn ,statement (setq ,name (cdr ,(cadr variables)))) statement)))

(defun loop-join (tail form joining)
  "A statement that adds the list FORM after the cons TAIL."
  (if (member joining '(:append :appending))
      `(setq ,tail (last (rplacd ,tail (copy-list ,form))))
      `(setq ,tail (last (rplacd ,tail ,form)))))

(defun loop-sum (word counting)
  "The statement for SUM or COUNT."
  (let* ((form (loop-form word))
         (total (car (loop-accumulator
                      word :total
                      (lambda (name type)
                        (list (loop-total name (or (and type (loop-default type)) 0))))))))
    (if counting `(if ,form (setq ,total (+ ,total 1))) `(setq ,total (+ ,total ,form)))))

(defun loop-extreme (word greatest)
  "The statement for MAXIMIZE or MINIMIZE.  Of no numbers, SBCL gives 0 and CLISP gives NIL."
  (let* ((form (loop-form word))
         (variables (loop-accumulator
                     word :extreme
                     (lambda (name type)
                       (list (loop-total name (and (not (member :clisp *features*))
                                                   (or (and type (loop-default type)) 0)))
                             (loop-temporary t)))))
         (best (car variables))
         (none-yet (cadr variables))
         (new (gensym)))
    `(let ((,new ,form))
       (if (or ,none-yet ,(if greatest `(> ,new ,best) `(< ,new ,best)))
           (setq ,none-yet nil ,best ,new)))))

(defun loop-quantifier (token word)
  "The statement for ALWAYS, NEVER or THEREIS, which decide the loop's result."
  (let ((form (loop-form token))
        (known (assoc nil *loop-accumulators*))
        (found (gensym)))
    (if (and known (not (eq (cadr known) :truth)))
        (loop-mixed-values nil (car (cddr known)) token))
    (setq *loop-accumulators* (cons (list nil :truth token) *loop-accumulators*)
          *loop-result* (or *loop-result* (not (eq word :thereis))))
    (case word
      (:always `(if (not ,form) (return-from ,*loop-name* nil)))
      (:never `(if ,form (return-from ,*loop-name* nil)))
      (t `(let ((,found ,form)) (if ,found (return-from ,*loop-name* ,found)))))))
