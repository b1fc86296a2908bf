;;;; What a review adds to the recording of a search.

(in-package #:rlisp/solve)

(defstruct review
  "A RUN of SEARCH, and what was seen of it.  VISITS is a table of how often it entered each state,
ORDER has those states, the last to be first entered at the front, and H-CALL is the arguments of
its first call of H.  BUNDLED names the library's functions that it called.  FINDINGS has a
(code text) for each fault.  SOLVABLE and OPTIMAL are about the problem and the answer."
  search run visits order h-call bundled findings solvable optimal)

(defparameter *visits-before-warning* 200
  "A search that enters a state this often may never end, so the warning can't wait.")

(defun write-note (text)
  "Tell the user TEXT at once, since the search may not get as far as its findings."
  (rlisp.system::%show-progress nil)
  (format *error-output* "~&note: ~a~%" text))

(defun change-text (change)
  "CHANGE, which a problem's function made to its argument, in words."
  (apply #'phrase (change-message change)))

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
      (let ((count (incf (gethash state visits 0))))
        (when (= count 1)
          (push state (review-order review)))
        (when (and (= count *visits-before-warning*) (not (shiftf warned t)))
          (write-note
           (if (run-change *run*)
               (change-text (run-change *run*))
               (phrase "~a has entered ~s ~d times, and may never end.  Does it remember the ~
                        states that it has entered, and compare them with EQUAL?"
                       (review-search review) state count))))))))

(defun review-wrappers (review)
  "The wrappers that fill in REVIEW, and the start and the change of its run."
  (append (loop for name in '(successors cl-user::make-child)
                for wrap in (change-wrappers (lambda (change) (setf (run-change *run*) change)))
                unless (bundled-p name) collect (list name wrap))
          (mapcar (lambda (name)
                    (spy name (lambda (arguments)
                                (declare (ignore arguments))
                                (pushnew name (review-bundled review)))))
                  (remove (review-search review) *bundled*))
          (list (spy 'goal-test (lambda (arguments) (note-start *run* (second arguments))))
                (spy 'h (lambda (arguments)
                          (unless (review-h-call review)
                            (setf (review-h-call review) arguments)))))))

(defun watch-search (problem search keep-states count-maintained)
  "The review of SEARCH on PROBLEM, with no findings yet.  The frontier of a student's search
can't be seen, so the nodes that it maintains are taken to be the different states that it meets."
  (let* ((review (make-review :search search))
         (count-visit (and (not (bundled-p search)) (visit-counter review)))
         (reached (rlisp:make-state-table)))
    (flet ((enter (state moves)
             (when count-visit
               (funcall count-visit state))
             (when (and count-maintained (listp moves))
               (setf (gethash state reached) t)
               (dolist (move moves)
                 (when (consp move)
                   (setf (gethash (first move) reached) t)))))
           (explain (error)
             (declare (ignore error))
             (when (and *run* (run-change *run*))
               (write-note (change-text (run-change *run*))))))
      (let ((run (handler-bind ((serious-condition #'explain))
                   (record-run problem search keep-states #'enter (review-wrappers review)))))
        (when (and count-maintained (not (run-maintained run)))
          (setf (run-maintained run) (max 1 (hash-table-count reached))))
        (when (bundled-p search)
          (push search (review-bundled review)))
        (setf (review-run review) run
              (review-bundled review) (in-course-order (review-bundled review)))
        review))))

(defun in-course-order (names)
  "NAMES without repeats, the problem's functions first."
  (stable-sort (copy-list (remove-duplicates names)) #'<
               :key (lambda (name)
                      (or (position name *course-functions*) (length *course-functions*)))))
