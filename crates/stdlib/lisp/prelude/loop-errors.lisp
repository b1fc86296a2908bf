;;;; LOOP: saying what is wrong with a clause.

(defun loop-error (control &rest arguments)
  "Signal that the LOOP being expanded is malformed."
  (apply #'malformed control arguments))

(defun loop-error-at (token control &rest arguments)
  "Signal that the LOOP being expanded is malformed at TOKEN."
  (%malformed-at token control arguments))

(defun within-edits-p (a b edits)
  "True if at most EDITS insertions, deletions, changes or swaps turn the list A into B."
  (cond ((and a b (eql (car a) (car b))) (within-edits-p (cdr a) (cdr b) edits))
        ((not (or a b)) t)
        ((zerop edits) nil)
        (t (or (within-edits-p (cdr a) b (1- edits))
               (within-edits-p a (cdr b) (1- edits))
               (within-edits-p (cdr a) (cdr b) (1- edits))
               (and (eql (car a) (cadr b)) (eql (cadr a) (car b))
                    (within-edits-p (cddr a) (cddr b) (1- edits)))))))

(defun loop-near-word (token words)
  "The one of WORDS that TOKEN is most likely a slip for, if any."
  (and token (symbolp token)
       (let ((letters (coerce (symbol-name token) 'list)))
         (flet ((near (edits)
                  (find-if (lambda (word)
                             (within-edits-p letters (coerce (symbol-name word) 'list) edits))
                           words)))
           (or (and (cdr letters) (near 1))
               (and (> (length letters) 4) (near 2))
               (and (> (length letters) 2)
                    (find-if (lambda (word) (eql 0 (search (symbol-name token) (symbol-name word))))
                             words)))))))

(defun loop-misspelling-p ()
  "True if the next token, which follows the forms of a DO, seems meant to begin a clause.
Any other atom is one more form, as in CLISP."
  (let ((token (car *loop-tokens*)))
    (and (cdr *loop-tokens*)
         (not (member token *loop-variables*))
         (or (member (loop-word) '(:then :into))
             (loop-near-word token *loop-clause-words*)))))

(defun loop-expected (words previous)
  "Complain that one of WORDS should follow the word PREVIOUS."
  (let ((token (car *loop-tokens*)))
    (loop-error "After ~A, LOOP expects ~{~A~#[~; or ~:;, ~]~}, ~:[but it ends~;not ~:*~{~S~}~].~
                 ~@[ Did you mean ~A?~]"
                previous words (and *loop-tokens* (list token)) (loop-near-word token words))))

(defun loop-bad-driver (word pattern)
  "Complain about what follows `WORD PATTERN'."
  (if (and (consp pattern) (null *loop-variables*) (consp (cdr pattern))
           (let ((*loop-tokens* (cdr pattern))) (member (loop-word) '(:in :from :across :on :=))))
      (loop-error "A LOOP clause has no parentheses around it: write ~A ~{~S~^ ~}." word pattern)
      (loop-expected (if (loop-near-word (car *loop-tokens*) '(:downfrom :upfrom :downto :upto))
                         '(:from :downfrom :upfrom :downto :upto)
                         '(:in :on :across := :from :to :below :being))
                     (format nil "~A ~S" word pattern))))

(defun loop-bad-clause (word token)
  "Complain that TOKEN, whose keyword is WORD, does not begin a clause here."
  (let ((near (loop-near-word token (append *loop-clause-words*
                                            '(:from :to :below :downto :above :by :then :into)))))
    (cond ((consp token)
           (loop-error "LOOP expects a word such as DO or COLLECT before ~S. Only DO, INITIALLY ~
                        and FINALLY take several forms." token))
          ((member word '(:else :end))
           (loop-error-at token "This ~A in a LOOP has no WHEN, IF or UNLESS to belong to. To put ~
                                 several clauses under one test, join them with AND." token))
          ((eq word :and)
           (loop-error-at token "AND in a LOOP joins FOR clauses, WITH clauses, or the clauses ~
                                 under a test. Leave it out here."))
          ((eq word :named)
           (loop-error-at token "NAMED must be the first clause of a LOOP."))
          ((member word *loop-clause-words*)
           (loop-error-at token "~A can't be under WHEN, IF or UNLESS in a LOOP." token))
          ((eq word :then)
           (loop-error-at token "THEN in a LOOP belongs only in FOR x = first THEN next. After ~
                                 a test, write DO."))
          ((eq word :into)
           (loop-error-at token "INTO in a LOOP must follow the form of a clause such as ~
                                 COLLECT or SUM."))
          ((member word '(:in :on :across := :from :to :below :upto :downto :above :by :being))
           (loop-error-at token "~A in a LOOP belongs in a FOR clause, and does not fit here."
                          token))
          (t (loop-error-at token "~S is not a LOOP keyword.~@[ Did you mean ~A?~]" token near)))))

(defun loop-bad-variable (variable)
  "Complain that LOOP can't bind VARIABLE."
  (if (symbolp variable)
      (loop-error "This LOOP binds ~S twice. (FOR, WITH and INTO each make a new variable.)"
                  variable)
      (loop-error "LOOP needs the name of a variable here, not ~S." variable)))

(defun loop-bad-range (pattern word words)
  "Complain that WORD repeats the job of one of the WORDS before it."
  (loop-error "FOR ~S in this LOOP takes one start, one limit and one step, but has ~{~A, ~}~A."
              pattern (reverse words) word))

(defun loop-mixed-values (name earlier word)
  "Complain that the clauses EARLIER and WORD both make the value of NAME."
  (if name
      (loop-error "This LOOP can't both ~A and ~A into ~S." earlier word name)
      (loop-error "~A and ~A can't both make this LOOP's value. Use INTO and a variable, and ~
                   return that in FINALLY." earlier word)))
