;;;; LOOP: the clauses that step variables.
;;;;
;;;; Each calls LOOP-STEP for an assignment that depends on the pass before, and LOOP-EACH-PASS
;;;; for its end test and whatever follows from that.

(defun loop-for (word)
  "Parse a FOR clause, and those joined to it by AND, after its first WORD."
  (let ((first *loop-first*)
        (later *loop-later*)
        (earlier-variables *loop-variables*))
    (loop-open-scope)
    (loop-driver word earlier-variables)
    (if (eq (loop-word) :and) (loop-parallel-drivers first later earlier-variables))))

(defun loop-driver (word earlier-variables)
  "Parse one variable of a FOR clause, and the way it steps."
  (let* ((pattern (loop-form word))
         (type (loop-type pattern)))
    (case (loop-word)
      (:in (loop-in pattern type (loop-form (loop-pop))))
      ((:from :below :to :upto :downto :above :by :upfrom :downfrom)
       (loop-count pattern type earlier-variables))
      (:= (loop-equals pattern type (loop-form (loop-pop))))
      (:across (loop-across pattern type (loop-form (loop-pop))))
      (:on (loop-on pattern type (loop-form (loop-pop))))
      (:being (loop-being pattern type (loop-pop)))
      (t (loop-bad-driver word pattern)))))

(defun loop-parallel-drivers (first later earlier-variables)
  "Parse the drivers joined by AND, and make all that were added to FIRST and LATER step at once.
As in SBCL, none steps if a sequence has run out, and all do before a limit is tested."
  (let (early-tests first-steps later-steps assignments late-tests)
    (do ((more t)) ((not more))
      (let ((new-first (reverse (ldiff *loop-first* first)))
            (new-later (reverse (ldiff *loop-later* later))))
        (dolist (statement new-first)
          (cond ((not (member statement new-later))
                 (setq first-steps (append first-steps (cdr statement))))
                ((not (loop-end-test-p statement)) (push statement assignments))
                ((eq statement (car new-later)) (push statement early-tests))
                (t (push statement late-tests))))
        (if (not (member (car new-later) new-first))
            (setq later-steps (append later-steps (cdr (car new-later))))))
      (setq *loop-first* first *loop-later* later more (loop-accept :and))
      (when more
        (or (loop-accept :for) (loop-accept :as))
        (loop-driver :and earlier-variables)))
    (mapc #'loop-each-pass (reverse early-tests))
    (loop-step `(psetq ,@first-steps) `(psetq ,@later-steps))
    (mapc #'loop-each-pass (revappend assignments (reverse late-tests)))))

(defun loop-repeat (word)
  "Parse `repeat count' after its WORD."
  (loop-open-scope)
  (let ((count (loop-temporary (loop-form word))))
    (loop-step nil `(setq ,count (- ,count 1)))
    (loop-each-pass (loop-end-test `(<= ,count 0)))))

(defun loop-equals (pattern type form)
  "Parse `= form [then form]' after the first FORM."
  (let* ((is-first-driver (null (cadr *loop-scope*)))
         (next (if (loop-accept :then) (loop-form :then) form))
         (variable (if (and pattern (atom pattern)) pattern (loop-temporary nil)))
         (first `(setq ,variable ,form)))
    (loop-declare pattern type)
    ;; Beside other drivers it must not be one shared statement, which would run after them.
    (loop-step first (if (and (eq next form) is-first-driver (not (eq (loop-word) :and)))
                         first
                         `(setq ,variable ,next)))
    (if (consp pattern) (loop-each-pass (loop-assignment pattern variable)))))

;;; Sequences

(defun loop-rest (list)
  "Take `[by function]', and return the form that steps the variable LIST."
  (if (loop-accept :by) (loop-rest-by list (loop-form :by)) `(cdr ,list)))

(defun loop-rest-by (list function)
  "A form that calls FUNCTION, which is evaluated once, on LIST."
  (if (equal function '#'cddr) `(cddr ,list) `(funcall ,(loop-temporary function) ,list)))

(defun loop-in (pattern type form)
  "Step PATTERN through the elements of the list FORM."
  (let ((list (loop-temporary form)))
    (loop-declare pattern type)
    (loop-each-pass (loop-end-test `(endp ,list)))
    (loop-each-pass (loop-assignment pattern `(car ,list)))
    (loop-each-pass `(setq ,list ,(loop-rest list)))))

(defun loop-on (pattern type form)
  "Step PATTERN through the tails of the list FORM."
  (let* ((list (loop-variable (and (atom pattern) pattern) form))
         (step `(setq ,list ,(loop-rest list))))
    (if (atom pattern) (loop-step nil step))
    (loop-each-pass (loop-end-test `(atom ,list)))
    (when (consp pattern)
      (loop-declare pattern type)
      (loop-each-pass (loop-assignment pattern list))
      (loop-each-pass step))))

(defun loop-across (pattern type form)
  "Step PATTERN through the elements of the vector FORM."
  (let ((vector (loop-temporary form))
        (index (loop-temporary 0))
        (length (gensym)))
    (setq *loop-wrappers* (cons `(let ((,length (length ,vector)))) *loop-wrappers*))
    (loop-declare pattern type)
    (loop-each-pass (loop-end-test `(>= ,index ,length)))
    (loop-each-pass (loop-assignment pattern `(aref ,vector ,index)))
    (loop-each-pass `(setq ,index (+ ,index 1)))))

;;; Numbers

(defun loop-count (pattern type earlier-variables)
  "Parse `from start to limit by step', whose parts are optional and come in any order."
  (let (variable limit step words)
    (do ((word (loop-word) (loop-word)))
        ((not (member word '(:from :to :below :by :downto :above :upto :upfrom :downfrom))))
      (let* ((form (loop-form (loop-pop)))
             (is-late (and earlier-variables (loop-mentions-p form earlier-variables)))
             (value (if is-late nil form))
             (holder
              (case word
                ((:from :upfrom :downfrom)
                 (if variable (loop-bad-range pattern word words))
                 (setq variable (loop-variable pattern value)))
                (:by (if step (loop-bad-range pattern word words))
                     (setq step (if (numberp value) value (loop-temporary value))))
                (t (if limit (loop-bad-range pattern word words))
                   (setq limit (if (numberp value) value (loop-temporary value)))))))
        ;; As in CLISP, the form may use the first value of an earlier FOR variable.
        (if is-late (loop-step `(setq ,holder ,form) nil))
        (setq words (cons word words))))
    (let ((down (or (member :downto words) (member :above words) (member :downfrom words)))
          (open (or (member :below words) (member :above words))))
      (if down (loop-check-descent pattern variable (car down) words))
      (setq variable (or variable (loop-variable pattern (or (and type (loop-default type)) 0)))
            step (or step 1))
      (loop-step nil `(setq ,variable ,(if down `(- ,variable ,step) `(+ ,variable ,step))))
      (if limit
          (loop-each-pass
           (loop-end-test (if down
                              (if open `(<= ,variable ,limit) `(< ,variable ,limit))
                              (if open `(>= ,variable ,limit) `(> ,variable ,limit)))))))))

(defun loop-mentions-p (form variables)
  "True if one of VARIABLES occurs in FORM, outside quoted data."
  (if (atom form)
      (member form variables)
      (and (not (eq (car form) 'quote))
           (or (loop-mentions-p (car form) variables) (loop-mentions-p (cdr form) variables))
           ;; With no tail call, a circular form exhausts the stack and does not hang.
           t)))

(defun loop-check-descent (pattern has-start word words)
  "Complain unless the WORDS of a clause can count down, as WORD says to."
  (dolist (other words)
    (if (member other '(:upfrom :upto :below))
        (loop-error "LOOP can't count ~S both up (~A) and down (~A)." pattern other word)))
  (if (not has-start)
      (loop-error "To count ~S down, LOOP needs a start: add FROM and a number." pattern)))

;;; Hash tables and packages

(defun loop-being (pattern type word)
  "Parse `being the hash-keys of table' and its like, after the WORD being."
  (or (loop-accept :the) (loop-accept :each) (loop-expected '(:the :each) word))
  (let ((kind (loop-word))
        (kinds '(:hash-keys :hash-values :symbols :present-symbols :external-symbols :elements
                 :hash-key :hash-value :symbol :present-symbol :external-symbol :element)))
    (if (member kind kinds) (loop-pop) (loop-expected kinds word))
    (case kind
      ((:hash-keys :hash-key) (loop-table pattern type kind :hash-value))
      ((:hash-values :hash-value) (loop-table pattern type kind :hash-key))
      ;; SBCL's own: the elements of any sequence.
      ((:elements :element) (loop-across pattern type `(coerce ,(loop-source kind) 'vector)))
      (t (let ((package (if (member (loop-word) '(:of :in)) (loop-source kind) '*package*)))
           (loop-in pattern type `(loop-package-symbols ,package ,kind)))))))

(defun loop-source (kind)
  "Take the `of form' or `in form' that follows the word KIND, and return the form."
  (or (loop-accept :of) (loop-accept :in) (loop-expected '(:of :in) kind))
  (loop-form :of))

(defun loop-table (pattern type kind other-kind)
  "Step PATTERN through the keys or the values of a hash table, as KIND says. USING names a
pattern for the OTHER-KIND, after the table or, as SBCL allows, before it."
  (let* ((early (and (loop-accept :using) (loop-using other-kind)))
         (table (loop-temporary (loop-source kind)))
         (other (or early (and (loop-accept :using) (loop-using other-kind))))
         (over-keys (eq other-kind :hash-value))
         (place (loop-temporary -1))
         (own (loop-temporary nil))
         (partner (loop-temporary nil)))
    (loop-declare pattern type)
    (loop-declare other nil)
    ;; The entry is read at once, since a clause that is joined by AND may remove it.
    (loop-each-pass
     (loop-end-test
      `(not (when (setq ,place (%next-entry ,table ,place))
              (setq ,own (,(if over-keys '%entry-key '%entry-value) ,table ,place))
              ,(and other `(setq ,partner (,(if over-keys '%entry-value '%entry-key) ,table ,place)))
              t))))
    (loop-each-pass (loop-assignment pattern own))
    (if other (loop-each-pass (loop-assignment other partner)))))

(defun loop-using (word)
  "Take the (WORD pattern) that follows USING, and return the pattern. As in SBCL, a type after
the pattern is ignored."
  (let ((form (loop-form :using)))
    (if (and (consp form) (consp (cdr form)) (let ((*loop-tokens* form)) (loop-accept word)))
        (cadr form)
        (loop-error "USING in this LOOP needs (~A variable), not ~S." word form))))

(defun loop-package-symbols (package kind)
  "A list of the symbols of PACKAGE that the LOOP word KIND asks for."
  (let (symbols)
    (do-symbols (symbol package (nreverse symbols))
      (let ((status (nth-value 1 (find-symbol (symbol-name symbol) package))))
        (if (case kind
              ((:symbol :symbols) t)
              ((:external-symbol :external-symbols) (eq status :external))
              (t (not (eq status :inherited))))
            (push symbol symbols))))))
