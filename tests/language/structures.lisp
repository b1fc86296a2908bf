;;;; The structures chapter.

(defvar *log* '())

(defun note (value)
  (push value *log*)
  value)

(defun notes ()
  (nreverse (shiftf *log* '())))

(defstruct point "A place." (x 0) (y 0))
(defstruct (pixel (:include point (y 7))) (colour :black :read-only t))

(check (make-point :y 2) #s(point :x 0 :y 2))
(check (prin1-to-string (make-pixel :x 1)) "#S(PIXEL :X 1 :Y 7 :COLOUR :BLACK)")
(check (let ((p (make-pixel)))
         (incf (point-x p) 2)
         (push 1 (pixel-y p))
         (list (pixel-x p) (point-y p) (point-p p) (pixel-p (make-point)) (point-p 3)))
       (2 (1 . 7) t nil nil))
(check (let* ((p (make-point :x 1)) (copy (copy-point p)))
         (setf (point-x p) 2)
         (list (point-x copy) (equal p p) (equalp copy (make-point :x 1.0))))
       (1 t t))
(check (mapcar #'point-x (list (apply #'make-point '(:x 1 :x 2)) (make-point :x 3 :x 4))) (1 3))
(check (list (documentation 'point 'structure) (fboundp '(setf pixel-colour))) ("A place." nil))
(check (read-from-string "#S(point y 5)") #s(point :x 0 :y 5) 13)
(check-error (read-from-string "#S(nothing :x 1)") error)
(check-error (point-x (note nil)) type-error)
(check-error (pixel-colour (note (make-point))) type-error)
(check-error (copy-point (note 3)) type-error)
(check-error (apply #'make-point '(:z 1)) program-error)

;;; Arguments are evaluated in the order they are written, and defaults only when needed.

(defstruct noisy (a (note :a)) (b (note :b)))

(check (progn (notes) (make-point :y (note 1) :x (note 2)) (make-noisy :a (note 3)) (notes))
       (1 2 3 :b))
(check (progn (setf (point-x (note (make-point))) (note 1)) (mapcar #'type-of (notes))) (point bit))

(let ((counter 0))
  (defstruct ticket (number (incf counter))))

(check (let ((counter 100))
         (list (ticket-number (make-ticket)) (ticket-number (make-ticket)) counter))
       (1 2 100))

;;; Options

(defstruct (node (:conc-name nil) (:copier nil) (:predicate is-node)
                 (:constructor node (state &optional cost &key (depth 0) &aux (label (list state))))
                 (:constructor blank-node))
  state (cost 1) depth label (parent :none))

(check (node 'a) #s(node :state a :cost 1 :depth 0 :label (a) :parent :none))
(check (list (depth (node 'a 2 :depth 3)) (is-node (blank-node)) (fboundp 'make-node)
             (fboundp 'copy-node))
       (3 t nil nil))

(defstruct (row (:type list) :named (:initial-offset 1)) a (b 2))
(defstruct (long-row (:type list) (:include row)) c)
(defstruct (triple (:type vector)) x y z)

(check (list (make-row :a 1) (make-long-row :c 3) (row-b (make-long-row)) (make-triple :y 1))
       ((nil row 1 2) (nil row nil 2 3) 2 #(nil 1 nil)))
(check (mapcar #'row-p (list (make-row) '(1) '(1 . 2) "row")) (t nil nil nil))
(check (let ((triple (make-triple))) (setf (triple-z triple) 9) triple) #(nil nil 9))

(defstruct (card (:print-function (lambda (card stream depth)
                                    (declare (ignore depth))
                                    (format stream "[~a]" (card-rank card)))))
  rank)
(defstruct (trump (:include card)))

(check (format nil "~a ~s" (list (make-card :rank 3)) (make-trump :rank 4)) "([3]) [4]")

(defstruct gauge (level 0 :type (integer 0 10)))

(check-error (make-gauge :level (note 11)) type-error)
(check-error (setf (gauge-level (make-gauge)) (note -1)) type-error)
(check-error (eval '(defstruct twice a a)) error)

;;; A program may replace an accessor, or change a structure while it runs.

(defstruct box contents)
(defun box-contents (box) (list :replaced (box-p box)))

(check (box-contents (make-box)) (:replaced t))

#+rlisp
(progn
  (defstruct (rope (:conc-name nil)) length)
  (check (list (length (make-rope :length 3)) (loop for c across "ab" collect c)) (3 (#\a #\b)))
  (defstruct item name (price 1))
  (defvar *old-item* (make-item :name 'old))
  (defun old-price (item) (item-price item))
  (defun old-maker () (make-item :name 'made))
  (defmethod item-summary ((item item)) (item-name item))
  (defstruct item (weight 5) name (price 2))
  (check (list (old-price (make-item :price 3)) (item-name *old-item*) (item-summary (old-maker)))
         (3 old made))
  (check (prin1-to-string (old-maker)) "#S(ITEM :WEIGHT 5 :NAME MADE :PRICE 2)")
  (check-error (item-weight *old-item*) type-error)
  (check (handler-case (point-y '(1 2)) (type-error (c) (princ-to-string c)))
         "POINT-Y needs a structure of type POINT, but got (1 2)."))
