;;;; The search tree of a run, cut down to a size that can be read.

(in-package #:rlisp/draw)

(defparameter *most-tree-states* 36
  "No more nodes are entered in a tree once it has this many, counting those never entered.")

(defparameter *most-leaves* 8
  "The children never entered that are drawn under one node.")

(defparameter *most-path-nodes* 40
  "The actions of a solution that are followed down a tree.")

(defstruct twig
  "A node of the tree.  BORN is the step that generated it, and STEPS are those that entered it."
  state action g parent born children steps on-path)

(defun add-children (twig moves step)
  "Give TWIG a child for each of MOVES.  If it was entered before, it keeps the ones it has."
  (loop with old = (twig-children twig)
        for (state action cost) in moves
        for child = (pop old)
        if (and child (equalp (twig-state child) state))
          do (setf (twig-state child) state)
        else collect (make-twig :state state :action action :g (+ (twig-g twig) cost)
                                :parent twig :born step)
          into new
        finally (setf (twig-children twig) (append (twig-children twig) new))
                (return new)))

(defun twig-entered (visit twigs)
  "The one of TWIGS that VISIT most likely entered, or NIL if none has its state."
  (flet ((likeness (twig)
           (+ (if (eq (twig-state twig) (visit-state visit)) 4 0)
              (if (and (visit-g visit) (= (twig-g twig) (visit-g visit))) 2 0)
              (if (twig-steps twig) 0 1))))
    (first (stable-sort (loop for twig in twigs
                              when (equalp (twig-state twig) (visit-state visit)) collect twig)
                        #'> :key #'likeness))))

(defun worth-drawing (twigs)
  "TWIGS without the leaves that repeat a state, or that are too many under one parent.
The second value is the number of the latter."
  (let ((seen (make-hash-table :test #'equalp))
        (leaves (make-hash-table :test #'eq)))
    (loop for twig in twigs
          for repeat = (shiftf (gethash (twig-state twig) seen) t)
          if (or (twig-steps twig) (twig-on-path twig)
                 (and (not repeat) (<= (incf (gethash (twig-parent twig) leaves 0)) *most-leaves*)))
            collect twig into drawn
          else count (not repeat) into crowded-out
          finally (return (values drawn crowded-out)))))

(defun grow-tree (visits)
  "The twigs that the first of VISITS make, oldest first, and the number of visits used."
  (let ((twigs (list (make-twig :state (visit-state (first visits)) :g 0 :born 0)))
        (step 0))
    (loop for visit in visits
          repeat *most-tree-visits*
          for twig = (twig-entered visit twigs)
          while (and twig (< (length (worth-drawing twigs)) *most-tree-states*))
          do (push (incf step) (twig-steps twig))
             (setf (twig-g twig) (or (visit-g visit) (twig-g twig))
                   twigs (append twigs (add-children twig (visit-moves visit) step))))
    (values twigs step)))

(defun mark-path (problem root actions step)
  "Mark the twigs that ACTIONS lead through from ROOT, while they are legal.  Return those that
had to be added, which are born at STEP, and the last that was marked."
  (setf (twig-on-path root) t)
  (loop with twig = root
        for action in actions
        repeat *most-path-nodes*
        for known = (find action (twig-children twig) :key #'twig-action :test #'equal)
        for move = (and (not known)
                        (find action (moves-from problem (twig-state twig))
                              :key #'second :test #'equal))
        while (or known move)
        do (setf twig (or known (make-twig :state (first move) :action action :parent twig
                                           :g (+ (twig-g twig) (third move)) :born step))
                 (twig-on-path twig) t)
        unless known collect twig into added
        finally (return (values added twig))))

(defun label (object)
  "OBJECT as a student would see it printed, cut short if it is long."
  (let ((text (let ((*print-length* 30) (*print-level* 5) (*print-pretty* nil)
                    (*print-readably* nil) (*package* (find-package '#:cl-user)))
                (prin1-to-string object))))
    (if (> (length text) 200) (format nil "~a..." (subseq text 0 200)) text)))

(defun twig-data (problem twig twigs)
  "The JSON for TWIG, which is one of TWIGS."
  (let ((state (twig-state twig))
        (g (twig-g twig)))
    (list :state (label state)
          :action (and (twig-parent twig) (label (twig-action twig)))
          :parent (position (twig-parent twig) twigs)
          :twin (position state twigs :key #'twig-state :test #'equalp)
          :born (twig-born twig)
          :entered (coerce (reverse (twig-steps twig)) 'vector)
          :g g
          :h (estimate 'cl-user::h problem state g)
          :f (estimate 'cl-user::f problem state g))))

(defun tree-omissions (run steps crowded-out)
  "What a tree of so many STEPS leaves out of RUN, in words, or NIL."
  (let ((sentences
         (append (and (< steps (run-visit-count run))
                      (list (format nil "Only the first ~d of ~:d expansions are drawn~
                                          ~:[~;, and the solution~]."
                                    steps (run-visit-count run) (run-cost run))))
                 (and (plusp crowded-out)
                      (list (format nil "~:d more frontier node~:p would not fit." crowded-out)))
                 (and (> (length (run-actions run)) *most-path-nodes*)
                      (list (format nil "The solution is cut off after ~d of its ~:d actions."
                                    *most-path-nodes* (length (run-actions run))))))))
    (and sentences (format nil "~{~a~^ ~}" sentences))))

(defun tree-data (problem run)
  "The JSON fields for the tree of RUN.  There are none if it never called SUCCESSORS."
  (when (run-visits run)
    (multiple-value-bind (twigs steps) (grow-tree (run-visits run))
      (when (run-cost run)
        (multiple-value-bind (added end)
            (mark-path problem (first twigs) (run-actions run) (1+ steps))
          (setf twigs (append twigs added))
          ;; A search stops at the goal without taking its successors.
          (when (and (not (twig-steps end))
                     (ignore-errors (funcall 'goal-test problem (twig-state end))))
            (push (1+ steps) (twig-steps end)))))
      (multiple-value-bind (drawn crowded-out) (worth-drawing twigs)
        (list :omitted (tree-omissions run steps crowded-out)
              :tree (list :steps (if (run-cost run) (1+ steps) steps)
                          :nodes (map 'vector (lambda (twig) (twig-data problem twig drawn)) drawn)
                          :path (coerce (loop for twig in drawn
                                              for index from 0
                                              when (twig-on-path twig) collect index)
                                        'vector)))))))
