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

(defvar *loader-faults* '()
  "A list of the fault of LOAD-MAZE-PROBLEM, if it has one, while the others are looked for.")

(defun failure-with (faults check &rest arguments)
  "How the function CHECK fails on ARGUMENTS once FAULTS are mended, or NIL if it passes."
  (flet ((try ()
           (try-loadings (lambda () (apply check arguments)) (dialects))))
    (failure-of (call-mended (append *loader-faults* faults) #'try))))

;;; Finding the faults

(defun test-for (name)
  "The test that pays if the function NAME gives wrong results."
  (if (failure-with '() #'check-parameters (list name))
      "required functions"
      "problem functions"))

(defun loader-fault (failure)
  "A fault, if the FAILURE of the maze's functions goes away on the usual kind of problem."
  (let ((fault (make-fault :function 'load-maze-problem :remedy :remove :test "problem functions"
                           :failure failure)))
    (unless (failure-with (list fault) #'check-maze-functions)
      (setf (failure-text failure)
            (phrase "load-maze-problem is at fault: the other functions are right on a maze that ~
                     the marker has read.  On yours:~%~a"
                    (failure-text failure)))
      fault)))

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
  "The faults of the submission's functions.  None can be told if SUCCESSORS or GOAL-TEST is wrong."
  (let* ((failure (failure-with '() #'check-maze-functions))
         (*loader-faults* (remove nil (list (and failure (loader-fault failure))))))
    (when (or (null failure) *loader-faults*)
      (let ((h-faults (h-faults)))
        (append *loader-faults*
                h-faults
                (remove nil (list (f-fault h-faults) (make-child-fault))))))))

(defun faults ()
  "What FIND-FAULTS returns, which is the same for every test."
  (when (eq *faults* :unknown)
    (setf *faults* (find-faults)))
  *faults*)

;;; Running a test again

(defun faults-to-mend (test)
  "The faults that TEST does not pay for.  The test of H never gets another H."
  (remove-if (lambda (fault)
               (or (string= (fault-test fault) test)
                   (and (string= test "h is admissible") (eq (fault-remedy fault) :sound))))
             (faults)))

(defun fault-slip (fault)
  "FAULT as a slip, which its own test pays for."
  (let ((failure (fault-failure fault)))
    (list (intern (string (fault-function fault)) :keyword)
          (failure-text failure) (failure-secret failure) (fault-test fault))))

(defun failure-once-mended (test function failure)
  "What is left of the FAILURE of TEST, which FUNCTION runs, when other tests' faults are mended."
  (let ((diagnosed (find-if (lambda (fault)
                              (and (string= (fault-test fault) test)
                                   (member (fault-remedy fault) '(:swap :remove))))
                            (faults)))
        (others (faults-to-mend test)))
    (cond (diagnosed (fault-failure diagnosed))
          ((null others) failure)
          (t (let ((left (failure-of (call-mended others function))))
               (if (failure-text left)
                   left
                   (make-failure :slips (append (mapcar #'fault-slip others)
                                                (failure-slips left)))))))))
