;;;; faults.lisp: finding which of a submission's functions are at fault, and running a test with
;;;; those mended.  mending.lisp loads this when a test first fails.

(in-package #:rlisp/grade)

(defstruct (fault (:type list))
  "The FUNCTION at fault, the TEST that pays for it, and the FAILURE that shows it.  REMEDY is
:SOUND to replace the function, :SWAP to exchange its arguments, or :REMOVE to do without it."
  function remedy test failure)

(defun call-mended (faults function)
  "Call FUNCTION until it passes, with FAULTS mended in each subject that it starts."
  (try-each (lambda (path-order)
              (let ((*passed* *passed*)
                    (*after-loading*
                     (lambda ()
                       (dolist (fault faults)
                         (ask "MEND" (fault-function fault) (fault-remedy fault) 'h path-order)))))
                (setf *subject-is-sound* nil)
                (unwind-protect (funcall function)
                  (setf *subject-is-sound* nil))))
            (if (assoc 'make-child faults) '(:newest-first :oldest-first) '(nil))))

(defparameter *maze-functions* '(load-maze-problem goal-test successors)
  "The functions that together make the submission's picture of a maze.")

(defvar *maze-faults* '()
  "A list of the fault in *MAZE-FUNCTIONS*, if there is one, while the others are looked for.")

(defun failure-with (faults check &rest arguments)
  "How the function CHECK fails on ARGUMENTS once FAULTS are mended, or NIL if it passes."
  (flet ((try ()
           (try-loadings (lambda () (apply check arguments)) (dialects))))
    (failure-of (call-mended (append *maze-faults* faults) #'try))))

;;; Finding the faults

(defun test-for (name)
  "The test that pays if the function NAME gives wrong results."
  (if (failure-with '() #'check-parameters (list name))
      "required functions"
      "problem functions"))

(defun actions-to (place problem)
  "The actions of a shortest path from the start of PROBLEM to PLACE."
  (loop with actions = '()
        for to = place then from
        for from = (find (1- (place-depth to)) (place-predecessors to) :key #'place-depth)
        while from
        do (push (second (assoc (place-state to) (moves-from problem (place-state from))
                                :test #'equalp))
                 actions)
        finally (return actions)))

(defun check-every-maze ()
  "Fail unless a sound search would pass the tests on mazes with SUCCESSORS and GOAL-TEST."
  (check-maze-functions)
  (let ((by-place (actions-name-places-p))
        (compasses '(())))
    (dolist (maze (mazes-to-explore))
      (with-maze (problem maze)
        (let ((goal (checked-goal problem (explore problem maze) maze)))
          (when (and goal (not by-place))
            (let ((actions (actions-to goal problem)))
              (setf compasses (loop for compass in compasses append (walk maze actions compass)))
              (unless compasses
                (fail "The actions ~s lead to the goal by successors, but not in the maze itself.  ~
                       Each action must mean one direction."
                      actions)))))))))

(defun maze-fault (failure)
  "A fault, if the FAILURE of CHECK-EVERY-MAZE goes away when just one function is replaced."
  (dolist (name *maze-functions*)
    (let ((fault (make-fault :function name :failure failure
                             :remedy (if (eq name 'load-maze-problem) :remove :sound))))
      (unless (failure-with (list fault) #'check-every-maze)
        (setf (fault-test fault) (test-for name)
              (failure-text failure)
              (phrase "~a is at fault~:[~;, or the walls that it is given~]: with the marker's in ~
                       its place, the mazes are right.  With yours:~%~a"
                      name (eq name 'successors) (failure-text failure)))
        (return fault)))))

(defun swapped-fault (name faults)
  "A fault, if the estimate NAME is sound once FAULTS are mended and its arguments exchanged."
  (let ((fault (make-fault :function name :remedy :swap :test "problem functions")))
    (unless (failure-with (append faults (list fault)) #'check-estimate name t)
      (setf (fault-failure fault)
            (make-failure :progress 0
                          :text (phrase "~a takes its arguments in the wrong order: it works as ~
                                         (~:*~a goal node), but it should be (~:*~a node goal)."
                                        name)))
      fault)))

(defun h-faults ()
  "What is wrong with H.  It may both have its arguments swapped and overestimate."
  (let* ((unsound (failure-with '() #'check-estimate 'h))
         (swapped (remove nil (list (and unsound (swapped-fault 'h '())))))
         (inadmissible (failure-with swapped #'check-h-is-admissible)))
    (flet ((replaced (test failure)
             (list (make-fault :function 'h :remedy :sound :test test :failure failure))))
      (cond (inadmissible (append swapped (replaced "h is admissible" inadmissible)))
            (swapped swapped)
            (unsound (replaced "problem functions" unsound))))))

(defun f-fault (h-faults)
  "What is wrong with F, apart from H-FAULTS, or NIL."
  (let ((failure (failure-with h-faults #'check-estimate 'f)))
    (and failure
         (or (swapped-fault 'f h-faults)
             (make-fault :function 'f :remedy :sound :test (test-for 'f) :failure failure)))))

(defun make-child-fault ()
  "What is wrong with MAKE-CHILD, or NIL."
  (let ((failure (failure-with '() #'check-make-child)))
    (and failure
         (make-fault :function 'make-child :remedy :sound :test (test-for 'make-child)
                     :failure failure))))

(defvar *faults* :unknown
  "The faults of the submission's functions, once they have been looked for.")

(defun find-faults ()
  "The faults of the submission's functions.  None can be told without a true picture of the small
mazes, so there are none if that takes more than one sound function."
  (let* ((failure (failure-with '() #'check-every-maze))
         (*maze-faults* (remove nil (list (and failure (maze-fault failure))))))
    (unless (and failure (failure-with '() #'check-maze-functions))
      (let ((h-faults (h-faults)))
        (append *maze-faults*
                h-faults
                (remove nil (list (f-fault h-faults) (make-child-fault))))))))

(defun faults ()
  "What FIND-FAULTS returns, which is the same for every test."
  (when (eq *faults* :unknown)
    (setf *faults* (find-faults)))
  *faults*)

;;; Running a test again

(defun faults-to-mend (test)
  "The faults that TEST does not pay for.  The test of H never gets another H, and the test of what
is defined never loses a function."
  (remove-if (lambda (fault)
               (or (string= (fault-test fault) test)
                   (and (string= test "h is admissible")
                        (eq (fault-function fault) 'h)
                        (eq (fault-remedy fault) :sound))
                   (and (string= test "required functions") (eq (fault-remedy fault) :remove))))
             (faults)))

(defun fault-slip (fault)
  "FAULT as a slip, which its own test pays for."
  (let ((failure (fault-failure fault)))
    (list (intern (string (fault-function fault)) :keyword)
          (failure-text failure) (failure-secret failure) (fault-test fault))))

(defun diagnosed-p (fault)
  "True if the failure of FAULT says more than its test does by itself."
  (and (string= (fault-test fault) "problem functions")
       (or (eq (fault-remedy fault) :swap) (member (fault-function fault) *maze-functions*))))

(defun failure-once-mended (test function failure)
  "What is left of the FAILURE of TEST, which FUNCTION runs, when other tests' faults are mended."
  (let ((diagnosed (find-if (lambda (fault)
                              (and (string= (fault-test fault) test) (diagnosed-p fault)))
                            (faults)))
        (others (faults-to-mend test)))
    (cond (diagnosed (fault-failure diagnosed))
          ((null others) failure)
          (t (let ((left (failure-of (call-mended others function))))
               (if (failure-text left)
                   left
                   (make-failure :slips (append (mapcar #'fault-slip others)
                                                (failure-slips left)))))))))
