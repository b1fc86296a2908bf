;;;; The objects chapter.

(defvar *log* '())

(defun note (value)
  (push value *log*)
  value)

(defmacro noted (form)
  `(let ((*log* '())) (list ,form (reverse *log*))))

(defclass shape ()
  ((name :initarg :name :initarg :label :initform "shape" :accessor name)
   (made :allocation :class :initform 0 :accessor made)))
(defclass coloured () ((colour :initarg :colour :reader colour :writer paint))
  (:default-initargs :colour :red))
(defclass square (shape) ((side :initarg :side :accessor side) (name :initform "square")))
(defclass tile (coloured square) ())

;;; Slots

(check (let ((tile (make-instance 'tile :side 2)))
         (incf (side tile))
         (list (name tile) (side tile) (colour tile) (paint :blue tile) (slot-value tile 'colour)))
       ("square" 3 :red :blue :blue))
(check (list (name (make-instance 'square :label 1 :name 2))
             (name (apply #'make-instance 'square '(:label 1 :name 2))))
       (1 1))
(check (progn (incf (made (make-instance 'tile))) (made (make-instance 'shape))) 1)
(check (let ((square (make-instance 'square)))
         (list (slot-boundp square 'side) (slot-exists-p square 'made)
               (slot-exists-p square 'colour)
               (slot-boundp (slot-makunbound square 'name) 'name)))
       (nil t nil nil))
(check (let ((square (make-instance 'square :side 2)))
         (with-slots (side (title name)) square
           (with-accessors ((length side)) square
             (setf side (* length 2) title :big)))
         (list (side square) (name square)))
       (4 :big))
(check (mapcar (lambda (class) (type-of (make-instance class :name 1)))
               (list 'shape 'tile (find-class 'square) 'shape))
       (shape tile square shape))
(check-error (side (make-instance 'square)) unbound-slot)
;; The second call finds the reader in the cache, and must still notice the unbound slot.
(check-error (side (make-instance 'square)) unbound-slot)
(check-error (slot-value (make-instance 'shape) 'side) error)
(check-error (make-instance 'square :radius 1) program-error)
(check (name (make-instance 'square :radius 1 :allow-other-keys t)) "square")
(check-error (eval '(defclass muddled (shape square) ((x initform 1)))) program-error)

(defclass lazy () (answer))
(defmethod slot-unbound (class (lazy lazy) (name (eql 'answer)))
  (setf (slot-value lazy name) (note 42)))

(check (let ((lazy (make-instance 'lazy)))
         (noted (+ (slot-value lazy 'answer) (slot-value lazy 'answer))))
       (84 (42)))

;;; Dispatch

(defstruct rock)
(defgeneric kind (x)
  (:method (x) (list t))
  (:method ((x number)) (cons 'number (call-next-method)))
  (:method ((x integer)) (cons 'integer (call-next-method)))
  (:method ((x (eql 0))) (cons 'zero (call-next-method)))
  (:method ((x list)) (cons 'list (call-next-method)))
  (:method ((x symbol)) (cons 'symbol (call-next-method)))
  (:method ((x string)) (cons 'string (call-next-method)))
  (:method ((x rock)) (list 'rock (next-method-p)))
  (:method ((x shape)) (list 'shape))
  (:method ((x square)) (cons 'square (call-next-method)))
  (:method ((x coloured)) (cons 'coloured (call-next-method))))

(check (mapcar #'kind (list 1 0 1 1.5 nil "a" #(1) (make-rock) (make-instance 'tile)))
       ((integer number t) (zero integer number t) (integer number t) (number t) (symbol list t)
        (string t) (t) (rock t) (coloured square shape)))

;; What has been cached gives way to a new method.
(defmethod kind ((x float)) :float)
(check (kind 1.5) :float)
(check (progn (remove-method #'kind (find-method #'kind '() (list (find-class 'float)))) (kind 1.5))
       (number t))

(defgeneric meet (a b) (:argument-precedence-order b a))
(defmethod meet ((a integer) (b number)) :first)
(defmethod meet ((a number) (b integer)) :second)

(check (list (meet 1 1) (meet 1 1.0)) (:second :first))
(check-error (meet 1.0 1.0) error)
(check-error (apply #'meet '(1)) program-error)
(check-error (eval '(defmethod meet (a) a)) error)
(check-error (eval '(defmethod note (a) a)) error)

(defmethod depth ((n (eql 0))) 0)
(defmethod depth ((n integer)) (1+ (depth (1- n))))

(check (depth 300) 300)

;;; Combination

(defmethod draw ((s shape)) (note :shape) (values 1 2))
(defmethod draw ((s square)) (note :square) (setq s nil) (call-next-method))
(defmethod draw :before ((s shape)) (note :before-shape))
(defmethod draw :before ((s square)) (note :before-square))
(defmethod draw :after ((s shape)) (note :after-shape))
(defmethod draw :after ((s square)) (note :after-square))
(defmethod draw :around ((s coloured)) (note :around) (multiple-value-list (call-next-method)))

(check (noted (draw (make-instance 'tile)))
       ((1 2) (:around :before-square :before-shape :square :shape :after-shape :after-square)))
(check-error (draw (make-instance 'coloured)) error)

(defmacro and-the-rest () '(call-next-method))
(defmethod scale ((x number) &key (by 2)) (* x by))
(defmethod scale ((x integer) &key plus) (+ (or plus 0) (and-the-rest)))
(defmethod scale ((x ratio) &key) (call-next-method (* x 100) :by 1))

(check (list (scale 1.5) (scale 3 :by 3 :plus 1) (scale 1/3)) (3.0 10 100/3))
(check-error (scale 1.5 :plus 1) program-error)

(defgeneric price (x) (:method-combination +)
  (:method + ((x shape)) 1)
  (:method + ((x square)) 10)
  (:method :around ((x coloured)) (* 2 (call-next-method))))
(defgeneric tags (x) (:method-combination list :most-specific-last)
  (:method list ((x shape)) :shape)
  (:method list ((x square)) :square))

(check (list (price (make-instance 'tile)) (tags (make-instance 'tile))
             (tags (make-instance 'shape)))
       (22 (:shape :square) (:shape)))

(define-method-combination stages (&optional (order :most-specific-first))
  ((setup (:setup . *)) (main () :order order :required t))
  (:arguments subject)
  `(list ,subject ,@(mapcar (lambda (method) `(call-method ,method)) setup)
         (call-method ,(first main) (,@(rest main) (make-method (list :end))))))

(defgeneric staged (x y) (:method-combination stages :most-specific-last)
  (:method :setup 1 ((x integer) y) (* x y))
  (:method ((x integer) y) (list :integer (call-next-method)))
  (:method ((x number) y) (list :number (call-next-method))))

(check (staged 2 3) (2 6 (:number (:integer (:end)))))
(check (funcall (ensure-generic-function 'price :lambda-list '(x)) (make-instance 'square)) 11)

;;; Initialization

(defclass account () ((balance :initarg :balance :initform 0 :accessor balance)))
(defun open-account () (make-instance 'account :balance 10))

(check (balance (open-account)) 10)

(defmethod initialize-instance :after ((account account) &key (bonus 1))
  (incf (balance account) bonus))

(check (list (balance (open-account)) (balance (make-instance 'account :bonus 5))) (11 5))

(defmethod shared-initialize :around ((account account) slots &key)
  (note slots)
  (call-next-method))

(check (noted (balance (reinitialize-instance (open-account) :balance 3))) (3 (t nil)))
(check (let ((shape (make-instance 'square :side 2 :name :kept)))
         (change-class shape 'tile :colour :green)
         (list (type-of shape) (name shape) (side shape) (colour shape)))
       (tile :kept 2 :green))

;;; Redefinition

(defclass child (parent) ((b :initform 2 :reader b)))
(defclass parent () ((a :initarg :a :reader a) (gone :initform 0 :reader gone)))
(defun new-child () (make-instance 'child :a 1))
(defvar *child* (new-child))
(defclass parent (coloured) ((added :initform :new :reader added) (a :initarg :a :reader a)))

(check (list (a *child*) (b *child*) (added *child*) (slot-exists-p *child* 'gone)
             (typep *child* 'coloured) (colour (new-child)))
       (1 2 :new nil t :red))
(check-error (gone *child*) error)

;;; Printing

(defmethod print-object ((square square) stream)
  (print-unreadable-object (square stream :type t)
    (princ (side square) stream)))
(defmethod print-object ((rock rock) stream)
  (write-string "rock:" stream)
  (call-next-method))

(check (format nil "~a ~s" (list (make-instance 'tile :side 2)) (make-rock))
       "(#<TILE 2>) rock:#S(ROCK)")
(check (subseq (prin1-to-string (make-instance 'shape)) 0 9) "#<SHAPE {")

#+rlisp
(check (handler-case (meet "a" 1.0) (error (c) (princ-to-string c)))
       "No method of MEET applies to \"a\" (of class SIMPLE-STRING) and 1.0 (of class SINGLE-FLOAT).
Its methods are:
  MEET (INTEGER NUMBER)
  MEET (NUMBER INTEGER)")
