;;;; The replay of a search that has stopped in the debugger.

(unless (find-package '#:rlisp/draw)
  (load (rlisp:library-file "draw.lisp")))

(defpackage #:rlisp/unfinished
  (:use #:common-lisp)
  (:import-from #:rlisp/draw
                #:make-run #:make-visit #:run-problem #:run-so-far #:node-cost #:make-scene-of
                #:scene-kind #:scene-row-first #:state-cell #:write-replay))
(in-package #:rlisp/unfinished)

(defun states-in-hand (problem values)
  "The states that VALUES suggest: each node's, and what follows PROBLEM, as in SUCCESSORS."
  (loop for (value next) on values
        when (and (node-cost value) (listp (second value)))
          collect (first value)
        when (eq value problem)
          collect next))

(defun replay-of-run (run values &optional grid)
  "A cons of the replay of RUN so far, and the cell of the node in hand.  VALUES are those of the
search's variables, the innermost first.  NIL unless the search is of a maze."
  (let* ((problem (run-problem run))
         (runs (list (run-so-far run)))
         (scene (make-scene-of problem runs "So far" grid)))
    (when (member (scene-kind scene) '(:maze :dog))
      (cons (with-output-to-string (out) (write-replay scene runs out))
            (some (lambda (state) (state-cell scene state (scene-row-first scene)))
                  (states-in-hand problem values))))))

(defun replay-of-states (problem states values)
  "The same, for a search of PROBLEM that has entered STATES, which are newest first.  If VALUES
show neither the problem nor a node, that search is over."
  (let ((visits (mapcar (lambda (state) (make-visit :state state)) states)))
    (when (states-in-hand problem values)
      (replay-of-run (make-run :name "So far" :problem problem :states states :visits visits
                               :visit-count (length states))
                     values))))
