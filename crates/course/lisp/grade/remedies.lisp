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

(defun apply-remedy (name remedy h path-order)
  "Replace the submission's function NAME by a sound one, or :REMOVE it, or :SWAP its arguments if
they are not in its own order, as REMEDY says.  H is the submission's name for its heuristic."
  (let* ((own (own-function name))
         (new (cond ((eq remedy :remove) nil)
                    ((eq remedy :swap)
                     (lambda (one other)
                       (if (node-p one) (funcall own other one) (funcall own one other))))
                    ((string= name "H") #'sound-h)
                    ((string= name "F")
                     (lambda (&rest arguments)
                       (+ (third (node-among arguments)) (apply h arguments))))
                    (t (child-maker path-order)))))
    (setf *node-among* #'node-among)
    (replace-functions (list (list name new)))
    nil))
