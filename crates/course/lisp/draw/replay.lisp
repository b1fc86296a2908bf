;;;; The data of a replay: one JSON value, which viewer/ shows.  viewer/types.js describes
;;;; its fields.

(in-package #:rlisp/draw)

(defstruct chart
  "What all the runs in a maze share: for each cell that they met, its H, and for each that they
entered, its MOVES as a list of (offset . cost), where the offset leads to the next cell."
  scene h moves)

(defun start-chart (scene)
  "A chart of SCENE that knows nothing yet."
  (make-chart :scene scene
              :h (make-array (scene-cells scene) :initial-element nil)
              :moves (make-array (scene-cells scene) :initial-element :unknown)))

(defun chart-cell (chart state)
  "The cell of STATE, or NIL.  CHART learns its H, if that is not known."
  (let* ((scene (chart-scene chart))
         (cell (state-cell scene state (scene-row-first scene))))
    (when (and cell (not (aref (chart-h chart) cell)))
      (setf (aref (chart-h chart) cell) (estimate 'cl-user::h (scene-problem scene) state 0)))
    cell))

(defun chart-exits (chart cell state)
  "The moves from CELL, which STATE stands for."
  (when (eq (aref (chart-moves chart) cell) :unknown)
    (setf (aref (chart-moves chart) cell)
          (loop for (next nil cost) in (moves-from (scene-problem (chart-scene chart)) state)
                for next-cell = (chart-cell chart next)
                when next-cell collect (cons (- next-cell cell) cost))))
  (aref (chart-moves chart) cell))

(defun visits-to-goal (problem run)
  "The visits of RUN, and one for the goal, where a search stops without taking successors."
  (let ((visits (run-visits run)))
    (multiple-value-bind (states arrived) (and (run-cost run) (follow problem run))
      (let ((goal (first (last states))))
        (if (and arrived (not (find goal (last visits) :key #'visit-state :test #'equalp)))
            (append visits (list (make-visit :state goal :g (run-cost run) :moves :none)))
            visits)))))

(defun grid-run-data (chart run)
  "The JSON fields for the steps of RUN through a maze."
  (let* ((scene (chart-scene chart))
         (problem (scene-problem scene))
         ;; These stand in for the costs of a search whose nodes did not show them.
         (cheapest (make-array (scene-cells scene) :initial-element nil))
         (expansions (length (run-visits run))))
    (loop for visit in (visits-to-goal problem run)
          for state = (visit-state visit)
          for cell = (chart-cell chart state)
          for g = (or (visit-g visit) (aref cheapest cell) 0)
          for h = (aref (chart-h chart) cell)
          for f = (estimate 'cl-user::f problem state g)
          unless (eq (visit-moves visit) :none)
            do (loop for (offset . cost) in (chart-exits chart cell state)
                     for known = (aref cheapest (+ cell offset))
                     when (or (null known) (< (+ g cost) known))
                       do (setf (aref cheapest (+ cell offset)) (+ g cost)))
          collect cell into cells
          collect g into gs
          collect f into fs
          count (and f h (/= f (+ g h))) into unusual
          finally (return
                    (list :omitted (and (< expansions (run-visit-count run))
                                        (format nil "Only the first ~:d of ~:d expansions ~
                                                     are drawn."
                                                expansions (run-visit-count run)))
                          :walk (list :cells (column cells) :g (column gs)
                                      :f (and (plusp unusual) (column fs))
                                      :expansions expansions :goal (run-goal scene run)
                                      :path (column (run-path run))))))))

(defun wall-digits (scene)
  "A hexadecimal digit for each cell.  In a maze, 1 is a block of wall and 2 is water.  In a dog
maze, the bits from the highest are its top, left, bottom and right walls."
  (let ((digits (make-string (scene-cells scene))))
    (dotimes (cell (length digits) digits)
      (setf (char digits cell)
            (cond ((eq (scene-kind scene) :dog)
                   (digit-char (parse-integer (scene-ref scene cell) :radix 2) 16))
                  ((wall-p scene cell) #\1)
                  ((water-p scene cell) #\2)
                  (t #\0))))))

(defun grid-data (chart)
  "The JSON for a maze.  Few cells differ in their moves, so each list of them is written once."
  (let* ((scene (chart-scene chart))
         (numbers (make-hash-table :test #'equal))
         (patterns (make-array 0 :adjustable t :fill-pointer t)))
    (flet ((number-of (moves)
             (and (listp moves)
                  (or (gethash moves numbers)
                      (setf (gethash moves numbers)
                            (vector-push-extend
                             (map 'vector (lambda (move) (vector (car move) (cdr move))) moves)
                             patterns))))))
      (list :width (scene-width scene) :height (scene-height scene) :start (scene-start scene)
            :walls (wall-digits scene) :dots (coerce (scene-dots scene) 'vector)
            :h (column (chart-h chart))
            :moves (column (map 'vector #'number-of (chart-moves chart)))
            :patterns patterns))))

(defun board-data (scene run)
  "The JSON fields for the solution of a sliding puzzle."
  (list :board (list :tiles (make-array (scene-cells scene) :displaced-to (scene-grid scene))
                     :blanks (coerce (run-path run) 'vector))))

(defun replay-data (scene runs)
  "The JSON for a replay of RUNS in SCENE."
  (let* ((kind (or (scene-kind scene) :tree))
         (chart (and (member kind '(:maze :dog)) (start-chart scene)))
         ;; Whatever the problem's functions print, they printed during the search.
         (*standard-output* (make-broadcast-stream))
         (*trace-output* *standard-output*))
    (flet ((run-data (run)
             (append (list :name (run-name run) :summary (run-summary run) :note (run-note run))
                     (if chart (grid-run-data chart run) (tree-data (scene-problem scene) run))
                     (and (eq kind :puzzle) (board-data scene run)))))
      (list :version 1 :title (scene-title scene) :kind (string-downcase kind)
            :runs (map 'vector #'run-data runs)
            :grid (and chart (grid-data chart))))))
