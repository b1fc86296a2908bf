;;;; search.lisp: breadth-first, uniform-cost, greedy best-first and A* search.
;;;;
;;;; BFS, UCS, GBFS and A* take a problem and return (actions cost), or NIL if
;;;; there is no path.  BFS-STATS and the like also count the nodes.
;;;;
;;;; A problem is a symbol with the properties START-STATE and, if it has one,
;;;; GOAL-STATE.  Five functions give it meaning, and may be defined before or
;;;; after this file is loaded:
;;;;
;;;;   (successors problem state)   => ((state action cost) ...)
;;;;   (make-child node successor)  => (state path path-cost)
;;;;   (goal-test problem state)    => true or false
;;;;   (h node goal)                => an estimate of the cost still to pay
;;;;   (f node goal)                => the path cost plus that estimate
;;;;
;;;; `rlisp search.lisp` prints a report.  The file also loads on SBCL and CLISP.

;;; The helpers have a package of their own, so that they can't collide with a
;;; problem's.  Only the names imported here are shared with the user.
(defpackage #:rlisp/search (:use #:common-lisp))
(in-package #:rlisp/search)

(eval-when (:compile-toplevel :load-toplevel :execute)
  (import '(cl-user::bfs cl-user::ucs cl-user::gbfs cl-user::a*
            cl-user::bfs-stats cl-user::ucs-stats cl-user::gbfs-stats cl-user::a*-stats
            cl-user::successors cl-user::make-child cl-user::goal-test cl-user::h cl-user::f
            cl-user::start-state cl-user::goal-state))
  #+rlisp
  (import '(rlisp:make-pq rlisp:pq-push rlisp:pq-pop rlisp:make-state-table)))

;;; Stand-ins for rlisp's native priority queue and state table

#-rlisp
(progn
  ;; The problem may be loaded later, so its functions are not missing yet.
  (declaim (ftype function successors make-child goal-test h f))

  (defstruct pq
    "A binary heap of tickets."
    (heap (make-array 64 :adjustable t :fill-pointer 0))
    (arrivals 0))

  (defstruct (ticket (:constructor make-ticket (item priority tie arrival)))
    item priority tie arrival)

  (defun ticket< (a b)
    "True if A is served before B."
    (cond ((/= (ticket-priority a) (ticket-priority b))
           (< (ticket-priority a) (ticket-priority b)))
          ((/= (ticket-tie a) (ticket-tie b))
           (< (ticket-tie a) (ticket-tie b)))
          (t (< (ticket-arrival a) (ticket-arrival b)))))

  (defun pq-push (pq item priority &optional (tie 0))
    "Add ITEM to PQ."
    (let ((heap (pq-heap pq)))
      (vector-push-extend (make-ticket item priority tie (incf (pq-arrivals pq)))
                          heap (1+ (length heap)))
      (loop for child = (1- (length heap)) then parent
            for parent = (floor (1- child) 2)
            while (and (plusp child) (ticket< (aref heap child) (aref heap parent)))
            do (rotatef (aref heap child) (aref heap parent)))))

  (defun pq-pop (pq)
    "Remove and return the item with the lowest priority, then tie, then arrival."
    (let ((heap (pq-heap pq)))
      (flet ((earlier (i j)
               (if (and (< j (length heap)) (ticket< (aref heap j) (aref heap i))) j i)))
        (when (plusp (length heap))
          (rotatef (aref heap 0) (aref heap (1- (length heap))))
          (prog1 (ticket-item (vector-pop heap))
            (loop for parent = 0 then least
                  for least = (earlier (earlier parent (+ parent parent 1)) (+ parent parent 2))
                  until (= least parent)
                  do (rotatef (aref heap parent) (aref heap least))))))))

  (defun contents (object)
    "A list that describes OBJECT, which is an array or a structure."
    (if (arrayp object)
        (let ((shape (if (vectorp object) (list (length object)) (array-dimensions object))))
          (cons shape (loop for i below (reduce #'* shape) collect (row-major-aref object i))))
        (cons (type-of object)
              (loop for slot in (#+sbcl sb-mop:class-slots #-sbcl clos:class-slots
                                 (class-of object))
                    collect (slot-value object (#+sbcl sb-mop:slot-definition-name
                                                #-sbcl clos:slot-definition-name slot))))))

  (defun state= (a b)
    "True if A and B have the same content.  Unlike EQUALP, it minds case."
    (typecase a
      (cons (and (consp b) (state= (car a) (car b)) (state= (cdr a) (cdr b))))
      (hash-table (and (hash-table-p b)
                       (= (hash-table-count a) (hash-table-count b))
                       (loop for key being the hash-keys of a using (hash-value value)
                             always (state= value (gethash key b '#:absent)))))
      ((or array structure-object)
       (and (typep b '(or array structure-object)) (state= (contents a) (contents b))))
      (t (eql a b))))

  (defun state-hash (state)
    "A hash of all of STATE.  SXHASH looks only at the front of a list."
    (typecase state
      (cons (logand (+ (* 1021 (state-hash (cdr state))) (state-hash (car state))) #x3fffffff))
      (hash-table (hash-table-count state))
      ((or array structure-object) (state-hash (contents state)))
      (t (logand (sxhash state) #x3fffffff))))

  #+sbcl (sb-ext:define-hash-table-test state= state-hash)
  #+clisp (ext:define-hash-table-test state= state= state-hash)

  (defun make-state-table ()
    "A hash table whose keys are compared by STATE=."
    (make-hash-table :test 'state=)))

;;; The contract between a search and its problem

(defun break-contract (control &rest arguments)
  "Signal an error that says what a problem did wrong, and what it should do."
  (error "~a
A problem is a symbol with a START-STATE property, and five functions:
  (successors problem state)   => ((state action cost) ...), no cost negative
  (make-child node successor)  => (state path path-cost)
  (goal-test problem state)    => true or false
  (h node goal)                => a number: the estimated cost still to pay
  (f node goal)                => a number: the path cost plus h"
         (let ((*print-length* 10) (*print-level* 4) (*print-pretty* nil))
           (apply #'format nil control arguments))))

(defun start-node (problem heuristics)
  "The node where a search of PROBLEM begins, provided that it can begin.
HEURISTICS names the functions that the search needs besides the basic three."
  (unless (symbolp problem)
    (break-contract "The problem ~s is not a symbol." problem))
  (let ((missing (remove-if #'fboundp (list* 'successors 'make-child 'goal-test heuristics))))
    (when missing
      (break-contract "The search needs ~{~a~#[~; and ~:;, ~]~}, which ~:[is~;are~] not defined."
                      missing (rest missing))))
  (when (eq (get problem 'start-state :absent) :absent)
    (warn "The problem ~s has no START-STATE property, so the search starts from NIL." problem))
  (list (get problem 'start-state) '() 0))

(defmacro move-p (object)
  "True if the variable OBJECT holds a list of three whose last, the cost, is a number."
  `(and (consp ,object) (consp (cdr ,object))
        (let ((end (cddr ,object)))
          (and (consp end) (null (cdr end)) (numberp (car end))))))

(defun reject-successors (state moves tail)
  "Say what is wrong at TAIL of MOVES, which SUCCESSORS returned for STATE."
  (let ((move (and (consp tail) (car tail))))
    (cond ((atom tail)
           (break-contract "SUCCESSORS of ~s returned ~s, which is not a proper list." state moves))
          ((move-p move)
           (break-contract "SUCCESSORS of ~s returned ~s, which has a negative cost." state move))
          (t
           (break-contract "SUCCESSORS of ~s returned ~s, where ~s is not (state action cost)."
                           state moves move)))))

(defmacro do-successors ((successor problem state) &body body)
  "Run BODY for each SUCCESSOR of STATE, once it is known to be a (state action cost) list."
  `(do* ((moves (successors ,problem ,state))
         (tail moves (cdr tail)))
        ((null tail))
     (let ((,successor (if (consp tail) (car tail) (reject-successors ,state moves tail))))
       (unless (and (move-p ,successor) (>= (third ,successor) 0))
         (reject-successors ,state moves tail))
       ,@body)))

(defun checked-child (node successor)
  "The node that SUCCESSOR leads to from NODE, known to be (state path path-cost)."
  (let ((child (make-child node successor)))
    ;; A node may carry more after its path cost, such as its depth.
    (if (and (consp child) (consp (cdr child)) (consp (cddr child)) (numberp (third child)))
        child
        (break-contract "MAKE-CHILD returned ~s, which is not (state path path-cost)." child))))

(defun checked-estimate (name value)
  "VALUE, which the function called NAME returned, known to be a real number."
  (if (realp value)
      value
      (break-contract "~a returned ~s, which is not a real number." name value)))

;;; The engine

(defun outcome (node actions entered expanded maintained)
  "What a -STATS function returns.  NODE is the goal that ACTIONS reach, or NIL."
  (list :solution (and node (list (reverse actions) (third node)))
        :entered entered :expanded expanded :maintained maintained))

(defun best-first-search (problem priority &key heuristics cheapest)
  "Search PROBLEM, always entering the node with the lowest (PRIORITY node goal).
Ordinarily a state is queued once, and equal priorities are served in turn.  With
CHEAPEST, a state is queued again whenever a cheaper way to it turns up, and ties go
to the node that has come furthest, which keeps A* from flooding an open grid."
  (let ((root (start-node problem heuristics))
        (goal (get problem 'goal-state))
        ;; It holds (node . actions).  The actions, newest first, are kept here because
        ;; MAKE-CHILD may keep its path in any order.
        (frontier (make-pq))
        (costs (make-state-table))      ; state => the cost of the best way to it so far
        (requeued nil)
        (entered 0) (expanded 0) (stored 1) (maintained 1))
    (setf (gethash (first root) costs) 0)
    (do ((entry (list root) (pq-pop frontier)))
        ((null entry) (outcome nil '() entered expanded maintained))
      (let* ((node (car entry))
             (actions (cdr entry))
             (state (first node))
             (paid (third node)))
        (cond
          ;; A cheaper way to the same state overtook this one in the queue.
          ((and requeued (> paid (gethash state costs paid))) (decf stored))
          ((goal-test problem state)
           (return (outcome node actions (1+ entered) expanded maintained)))
          (t
           (incf entered)
           (do-successors (successor problem state)
             (incf expanded)
             (let ((known (gethash (first successor) costs)))
               ;; No step is negative, so only a state dearer than this one can improve.
               (when (or (null known) (and cheapest (> known paid)))
                 (let* ((child (checked-child node successor))
                        (cost (third child)))
                   (when (or (null known) (< cost known))
                     (when known
                       (setf requeued t))
                     (incf stored)
                     (setf (gethash (first successor) costs) cost)
                     (pq-push frontier (cons child (cons (second successor) actions))
                              (funcall priority child goal)
                              (if cheapest (- cost) 0)))))))
           (when (> stored maintained)
             (setf maintained stored))))))))

;;; The four searches

(defmacro define-search ((name stats-name) parameters documentation &body body)
  "Define NAME to return the solution that BODY finds, and STATS-NAME to return its counts too."
  `(flet ((run ,parameters ,@body))
     (defun ,name ,parameters
       ,documentation
       (getf (run ,@parameters) :solution))
     (defun ,stats-name ,parameters
       ,(format nil "Like ~a, but return (:solution (actions cost) :entered n :expanded n ~
                     :maintained n):~%the nodes taken off the frontier, the successors ~
                     generated, and the most nodes stored at once."
                name)
       (run ,@parameters))
     ;; By this pair, a caller can tell whether NAME still is the search that is counted.
     (setf (get ',name :counted-by) (cons (fdefinition ',name) (fdefinition ',stats-name)))
     ',name))

(define-search (bfs bfs-stats) (problem)
  "Breadth-first search: (actions cost) for a path with the fewest actions, or NIL."
  (best-first-search problem (lambda (node goal) (declare (ignore node goal)) 0)))

(define-search (ucs ucs-stats) (problem)
  "Uniform-cost search: (actions cost) for a cheapest path, or NIL."
  (best-first-search problem (lambda (node goal) (declare (ignore goal)) (third node))
                     :cheapest t))

(define-search (gbfs gbfs-stats) (problem)
  "Greedy best-first search: (actions cost) for a path found by following H, or NIL."
  (best-first-search problem (lambda (node goal) (checked-estimate 'h (h node goal)))
                     :heuristics '(h)))

(define-search (a* a*-stats) (problem)
  "A* search: (actions cost) for a cheapest path, provided that H never overestimates, or NIL."
  (best-first-search problem (lambda (node goal) (checked-estimate 'f (f node goal)))
                     :heuristics '(h f) :cheapest t))

(provide "search")

#+rlisp
(when (rlisp:main-file-p)
  (load (rlisp:library-file "search/report.lisp")))
