;;;; remedies.lisp: sound functions to put in place of a submission's faulty ones.

(in-package #:rlisp/stand-in)

(defun node-p (object)
  "True if OBJECT has the shape of a node: a state, a path and a cost."
  (typep object '(cons t (cons list (cons real null)))))

(defun node-among (arguments)
  "The node among the ARGUMENTS of H or F, whichever order they are in."
  (or (find-if #'node-p arguments) (first arguments)))

(defun coordinates (object)
  "The two coordinates of a state, of a node's state or of a problem's goal, or NIL."
  (typecase object
    ((cons integer integer) (list (car object) (cdr object)))
    ((cons integer (cons integer null)) object)
    ((vector * 2) (coordinates (coerce object 'list)))
    ((satisfies node-p) (coordinates (first object)))
    ((and symbol (not null)) (coordinates (get object 'cl-user::goal-state)))))

(defun sound-h (&rest arguments)
  "The Manhattan distance between the first two ARGUMENTS, or 0 if they have no coordinates."
  (loop for from in (coordinates (first arguments))
        for to in (coordinates (second arguments))
        sum (abs (- from to))))

;;; A sound SUCCESSORS must give states that the submission's other functions understand.  So it
;;; reads the walls from the maze's file, and learns from the problem's start and goal what a state
;;; looks like.

(defun beside (name symbol)
  "The symbol called NAME in the package of SYMBOL."
  (intern (string name) (symbol-package symbol)))

(defun maze-rows (file)
  "The rows of the maze in FILE."
  (with-open-file (in file)
    (read-line in)
    (loop for row = (read-line in nil) while row collect row)))

(defun cell-of (letter rows)
  "The (x y) of LETTER in ROWS."
  (loop for row in rows
        for y from 0
        when (find letter row) return (list (position letter row) y)))

(defun state-like (model coordinates)
  "A new state with COORDINATES, which is a pair, a list or a vector as MODEL is."
  (typecase model
    ((cons integer integer) (cons (first coordinates) (second coordinates)))
    (list coordinates)
    (t (coerce coordinates 'vector))))

(defun maze-moves (rows start goal)
  "A function from a state to its successors in ROWS, whose S and G are the states START and GOAL.
It is NIL unless those are (x y) or (row column), counted from any origin."
  (flet ((minus (one other) (mapcar #'- one other)))
    (let* ((start-cell (cell-of #\S rows))
           (order (find (minus (coordinates goal) (coordinates start)) (list #'identity #'reverse)
                        :key (lambda (order) (funcall order (minus (cell-of #\G rows) start-cell)))
                        :test #'equal))
           (origin (and order (minus (coordinates start) (funcall order start-cell)))))
      (and order
           (lambda (state)
             (loop with here = (funcall order (minus (coordinates state) origin))
                   for (action . step) in '((:north 0 -1) (:south 0 1) (:east 1 0) (:west -1 0))
                   for (x y) = (mapcar #'+ here step)
                   when (and (< -1 y (length rows))
                             (< -1 x (length (nth y rows)))
                             (char/= (char (nth y rows) x) #\%))
                     collect (list (state-like state (mapcar #'+ (funcall order (list x y)) origin))
                                   action 1)))))))

(defun sound-successors (name)
  "Definitions of NAME, which is SUCCESSORS, and of a loader that also notes the true moves."
  (let* ((loader-name (beside :load-maze-problem name))
         (loader (own-function loader-name)))
    (flet ((load-noting-moves (file)
             (let ((problem (funcall loader file)))
               (setf (get problem 'moves)
                     (maze-moves (maze-rows file) (get problem (beside :start-state name))
                                 (get problem (beside :goal-state name))))
               problem))
           (successors (problem state)
             (funcall (get problem 'moves) state)))
      (list (list name #'successors) (list loader-name (and loader #'load-noting-moves))))))

(defun sound-definitions (name h path-order)
  "The definitions that make the function NAME sound.  H is the submission's heuristic's name."
  (flet ((define (function)
           (list (list name function))))
    (ecase (intern (string name) :keyword)
      (:successors (sound-successors name))
      (:goal-test (define (lambda (problem state)
                            (equalp state (get problem (beside :goal-state name))))))
      (:h (define #'sound-h))
      (:f (define (lambda (&rest arguments)
                    (+ (third (node-among arguments)) (apply h arguments)))))
      (:make-child (define (child-maker path-order))))))

(defun apply-remedy (name remedy h path-order)
  "Replace the submission's function NAME by a :SOUND one, or :REMOVE it, or :SWAP its arguments if
they are not in its own order, as REMEDY says.  H is the submission's name for its heuristic."
  (let ((own (own-function name)))
    (flet ((swapped (one other)
             (if (node-p one) (funcall own other one) (funcall own one other))))
      (setf *node-among* #'node-among)
      (replace-functions (ecase remedy
                           (:sound (sound-definitions name h path-order))
                           (:remove (list (list name nil)))
                           (:swap (list (list name #'swapped)))))
      nil)))
