;;;; Running a search while noting what it asks of the problem.

(in-package #:rlisp/solve)

(defstruct review
  "A RUN of SEARCH, and what was seen of it.  START is a list of the first state that it asked
about, VISITS a table of how often it entered each state, and H-CALL the arguments of its first
call of H.  BUNDLED names the library's functions that it called.  FINDINGS has a (code text) for
each fault.  SOLVABLE and OPTIMAL are about the problem and the answer."
  search run start visits h-call bundled findings solvable optimal)

(defparameter *visits-before-warning* 200
  "A search that enters a state this often may never end, so the warning can't wait.")

(defun spy (name observer)
  "A (name function) list that has the function NAME show OBSERVER its arguments and value."
  (let ((original (own-function name)))
    (list name (and original
                    (lambda (&rest arguments)
                      (let ((results (multiple-value-list (apply original arguments))))
                        (funcall observer arguments (first results))
                        (values-list results)))))))

(defun revisits-by-design-p (search)
  "True if the name SEARCH suggests a search that starts again and again, as IDS does."
  (let ((name (string-downcase search)))
    (some (lambda (part) (search part name))
          '("ids" "ida" "iddfs" "id-" "iterat" "deepen" "dls" "limit" "rbfs"))))

(defun visit-counter (review)
  "A function that counts a visit to a state in REVIEW, and warns once of a likely endless loop."
  (let ((visits (setf (review-visits review) (rlisp:make-state-table)))
        (warned (revisits-by-design-p (review-search review))))
    (lambda (state)
      (when (and (= (incf (gethash state visits 0)) *visits-before-warning*)
                 (not (shiftf warned t)))
        (rlisp.system::%show-progress nil)
        (format *error-output* "~&note: ~a~%"
                (phrase "~a has entered ~s ~d times, and may never end.  Does it remember the ~
                         states that it has entered?"
                        (review-search review) state *visits-before-warning*))))))

(defun call-with-spies (review count-visit reach function)
  "Call FUNCTION, filling in REVIEW.  COUNT-VISIT and REACH are each NIL, or a function to call on
the states that are entered, and on all that are met."
  (labels ((note-start (arguments &optional value)
             (declare (ignore value))
             (unless (review-start review)
               (setf (review-start review) (list (second arguments)))))
           (note-moves (arguments moves)
             (note-start arguments)
             (when count-visit
               (funcall count-visit (second arguments)))
             (when (and reach (listp moves))
               (funcall reach (second arguments))
               (dolist (move moves)
                 (when (consp move)
                   (funcall reach (first move))))))
           (note-estimate (arguments value)
             (declare (ignore value))
             (unless (review-h-call review)
               (setf (review-h-call review) arguments)))
           (use-spy (name)
             (spy name (lambda (arguments value)
                         (declare (ignore arguments value))
                         (pushnew name (review-bundled review))))))
    (call-with-definitions
     (mapcar #'use-spy (remove (review-search review) *bundled*))
     (lambda ()
       (call-with-definitions
        (list (spy 'successors #'note-moves) (spy 'goal-test #'note-start) (spy 'h #'note-estimate))
        function)))))

(defun watch-search (problem search keep-states count-maintained)
  "The review of SEARCH on PROBLEM, with no findings yet.  The frontier of a student's search
can't be seen, so the nodes that it maintains are taken to be the different states that it meets."
  (let* ((review (make-review :search search))
         (reached (rlisp:make-state-table))
         (run (call-with-spies review
                               (and (not (bundled-p search)) (visit-counter review))
                               (and count-maintained
                                    (lambda (state) (setf (gethash state reached) t)))
                               (lambda () (record-run problem search keep-states)))))
    (when (and count-maintained (not (run-maintained run)))
      (setf (run-maintained run) (max 1 (hash-table-count reached))))
    (when (bundled-p search)
      (push search (review-bundled review)))
    (setf (review-run review) run
          (review-bundled review) (in-course-order (review-bundled review)))
    review))

(defun in-course-order (names)
  "NAMES without repeats, the problem's functions first."
  (stable-sort (copy-list (remove-duplicates names)) #'<
               :key (lambda (name)
                      (or (position name *course-functions*) (length *course-functions*)))))
