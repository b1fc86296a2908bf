;;;; results.lisp: reading what a search returned.
;;;;
;;;; A slip is a fault that leaves the search itself right, such as a reversed path.  It is
;;;; noted and mended, and the test goes on.  A submission pays once for each kind.

(in-package #:rlisp/grade)

(defmacro define-search-test (name (search) &body body)
  "Define a test for each algorithm, with SEARCH bound to the name of its function."
  `(dolist (,search '(bfs ucs gbfs a*))
     (let ((,search ,search))
       (define-test ((phrase "~a: ~a" ,search ,name)) ,@body))))

;;; Slips

(defvar *slips* '()
  "A (kind text secret) list for the first slip of each kind in the present attempt.")

(defvar *cost-errors* '()
  "By how much each cost in the present attempt was too high.")

(defun slip (kind control &rest arguments)
  "Note a slip of this KIND, unless there has been one."
  (unless (assoc kind *slips*)
    (push (list kind (with-case-text (apply #'phrase control arguments)) *subject-knows-secret*)
          *slips*)))

(defun cost-pattern ()
  "A sentence on the wrong costs."
  (let ((excess (first *cost-errors*)))
    (if (and (rest *cost-errors*)
             (< 0 (abs excess) 1000)
             (every (lambda (other) (= other excess (round excess))) *cost-errors*))
        (phrase "each cost is ~r too ~:[low~;high~]" (abs (round excess)) (plusp excess))
        "the cost is wrong")))

(defun call-noting-slips (function)
  "Call FUNCTION.  If it passes but for slips, fail with them, having got further than any
attempt that did not pass."
  (let ((*slips* '()) (*cost-errors* '()))
    (funcall function)
    (let ((sum (assoc :sum *slips*)))
      (when sum
        (setf (second sum) (phrase "The paths are right, but ~a: ~a" (cost-pattern) (second sum)))))
    (when *slips*
      (throw 'failure (make-failure :slips (reverse *slips*)
                                    :progress (- most-positive-fixnum (length *slips*)))))))

(defmacro noting-slips (&body body)
  "Run BODY as CALL-NOTING-SLIPS does."
  `(call-noting-slips (lambda () ,@body)))

;;; Shapes

(defun proper-list-p (object)
  "True if OBJECT is a list that ends in NIL.  No copy of a result is circular."
  (and (listp object) (null (cdr (last object)))))

(defun sequence-p (object)
  "True if OBJECT is a proper list or a vector."
  (or (proper-list-p object) (vectorp object)))

(defun triple-p (object)
  "True if OBJECT has the shape of a node or a successor: three items, the last a cost."
  (and (proper-list-p object) (= (length object) 3) (realp (third object))))

(defun about-equal (a b)
  "True if the costs A and B differ by no more than rounding."
  (<= (- b 1/1000) a (+ b 1/1000)))

(defstruct (reading (:type list) (:constructor reading (actions cost &optional fault)))
  "What a result may mean.  FAULT is NIL, :MISPLACED or :MISSING, and is about the cost."
  actions cost fault)

(defun proper-reading (result)
  "The reading of RESULT, if it is the pair that the assignment asks for."
  (when (and (consp result) (sequence-p (car result)))
    (let ((cost (if (and (consp (cdr result)) (null (cddr result))) (cadr result) (cdr result))))
      (and (realp cost) (reading (coerce (car result) 'list) cost)))))

(defun items-of (result)
  "A list of what RESULT holds, with the end of a dotted list."
  (typecase result
    (string '())
    (vector (coerce result 'list))
    (cons (loop for (item . rest) on result
                collect item
                unless (listp rest) collect rest))))

(defun faulty-readings (result)
  "What RESULT may mean, given that it is not a pair (actions cost)."
  (let* ((items (items-of result))
         (one (first items))
         (two (second items)))
    (flet ((misplaced (actions cost)
             (and (sequence-p actions) (realp cost)
                  (reading (coerce actions 'list) cost :misplaced)))
           (missing (actions)
             (and (sequence-p actions) (reading (coerce actions 'list) nil :missing))))
      (and items
           (remove nil (list (and (rest items) (misplaced two one))
                             (and (triple-p items) (misplaced two (third items)))
                             (misplaced one (if (consp two) (first two) two))
                             (misplaced (rest items) one)
                             (misplaced (butlast items) (first (last items)))
                             (missing items)
                             (and (listp one) (missing one))))))))

(defun readings (result)
  "What RESULT may mean, the likeliest first."
  (let ((proper (proper-reading result)))
    (if proper (list proper) (faulty-readings result))))

;;; Solutions

(defun note-shape (search result reading)
  "Note a slip if READING had to mend the shape of RESULT, which SEARCH returned."
  (when (reading-fault reading)
    (slip :shape "The paths are right, but the cost is ~a: ~a returned ~s, where it should return ~
                  a pair (actions cost)."
          (reading-fault reading) search result)))

(defun read-solution (search result obstacle)
  "The actions in RESULT that lead from the start to the goal, and the cost that it claims or
NIL.  OBSTACLE is a function that says what stops a list of actions, or else returns NIL."
  (dolist (reading (readings result))
    (dolist (reversed (if (assoc :reversed *slips*) '(t nil) '(nil t)))
      (let* ((given (reading-actions reading))
             (actions (if reversed (reverse given) given)))
        (unless (funcall obstacle actions)
          (note-shape search result reading)
          (when reversed
            (slip :reversed "The paths are right, but ~a returned the path reversed: ~s reaches ~
                             the goal only if read backwards."
                  search given))
          (return-from read-solution (values actions (reading-cost reading)))))))
  (let ((proper (proper-reading result)))
    (if proper
        (fail "~a returned the actions ~:s, but ~a."
              search (reading-actions proper) (funcall obstacle (reading-actions proper)))
        (fail "~a returned ~s, but there is a path, so the result should be a pair (actions cost)."
              search result))))

(defun obstacle-text (actions taken)
  "Why ACTIONS are no solution, if only TAKEN of them could be followed."
  (if (< taken (length actions))
      (phrase "action ~d, ~s, is not a legal move" (1+ taken) (nth taken actions))
      "they do not end at the goal"))

(defun check-sum (search actions cost sum)
  "Note a slip unless COST is NIL or SUM, which is what ACTIONS cost."
  (when cost
    (push (- (rational cost) (rational sum)) *cost-errors*)
    (unless (about-equal cost sum)
      (slip :sum "~a returned the cost ~s, and the costs of its actions ~:s add up to ~s."
            search cost actions sum))))
