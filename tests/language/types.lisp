;;;; The types chapter.

(deftype small (&optional (limit 9)) `(integer 0 ,limit))
(deftype pair-of (&optional part) `(cons ,part ,part))
(defstruct animal)
(defstruct (dog (:include animal)))
(defclass left () ())
(defclass right () ())
(defclass both (left right) ())

(defparameter *samples*
  (list 0 1 2 -1 9 10 255 256 (expt 2 70) 1/2 -7/2 0.0 0.5 1.5 1d0 #c(1 2) #\a #\Tab nil t :key
        'word '(1 . 2) '(a) "ab" #*10 (vector 1 2) (make-array '(2 3))
        (make-array 2 :fill-pointer 1)
        #'car (make-hash-table) (make-animal) (make-dog)
        (make-instance 'left) (make-instance 'both)))

(defun members (type)
  (remove-if-not (lambda (sample) (typep sample type)) *samples*))

;;; TYPEP

(check (members 'bit) (0 1))
(check (members '(integer (0) 9)) (1 2 9))
(check (members '(unsigned-byte 8)) (0 1 2 9 10 255))
(check (members '(signed-byte 2)) (0 1 -1))
(check (members '(mod 10)) (0 1 2 9))
(check (members '(real (0) 1)) (1 1/2 0.5 1d0))
(check (members '(and rational (not integer))) (1/2 -7/2))
(check (members '(single-float 0.5)) (0.5 1.5))
(check (members '(complex integer)) (#c(1 2)))
(check (members 'boolean) (nil t))
(check (members '(or keyword standard-char)) (#\a :key))
(check (members '(and fixnum (satisfies oddp))) (1 -1 9 255))
(check (members '(cons symbol null)) ((a)))
(check (members '(simple-array * (2))) ("ab" #*10 #(1 2)))
(check (mapcar #'array-rank (members '(array t (* 3)))) (2))
(check (members '(string 2)) ("ab"))
(check (length (members 'sequence)) 7)
(check (list (members 'small) (members '(small 1)) (members '(pair-of integer)))
       ((0 1 2 9) (0 1) ((1 . 2))))
(check (mapcar #'type-of (members '(or animal right))) (animal dog both))
(check (list (typep #'print-object 'generic-function) (typep #'car 'generic-function)) (t nil))
(check-error (members 'no-such-type) error)
(check-error (members '(integer a b)) error)
(check-error (members '(not)) error)

;;; A constant specifier is compiled inline, and must mean what it means at run time.

(defmacro inlined-differences (&rest types)
  `(append ,@(mapcar (lambda (type)
                       `(set-exclusive-or (members ',type)
                                          (remove-if-not (lambda (x) (typep x ',type)) *samples*)))
                     types)))

(check (inlined-differences t nil atom list null fixnum integer number symbol character function
                            small (small 255) (integer * 1) (integer 2) (integer (1) (10))
                            (and) (or) (not list) (or string (eql 1/2) (member :key 1d0))
                            (and number (not bit)) string float real vector keyword animal dog
                            structure-object)
       nil)

;;; SUBTYPEP

(check (subtypep 'bit 'fixnum) t t)
(check (subtypep 'integer 'fixnum) nil t)
(check (subtypep 'integer '(or fixnum bignum)) t t)
(check (subtypep 'list '(or null cons)) t t)
(check (subtypep '(integer 1 3) '(member 1 2 3)) t t)
(check (subtypep '(rational 1 3) '(or (rational 1 (2)) (rational (2) 3))) nil t)
(check (subtypep '(integer (0) (1)) nil) t t)
(check (subtypep '(float 0.0 1.0) '(real 0 (1))) nil t)
(check (subtypep '(cons (or bit symbol)) '(or (cons bit) (cons symbol))) t t)
(check (subtypep '(and (array t (2 *)) (array t (* 3))) '(array t (2 3))) t t)
(check (subtypep '(array t (2 *)) '(array t (2 3))) nil t)
(check (subtypep 'string '(vector t)) nil t)
(check (subtypep 'dog 'animal) t t)
(check (subtypep 'both '(and left right)) t t)
(check (values (subtypep '(and left right) 'both)) nil)
(check (subtypep '(and dog hash-table) nil) t t)
(check (subtypep 'simple-error 'serious-condition) t t)
(check (subtypep `(eql ,(vector 1)) `(eql ,(vector 1))) nil t)
(check (subtypep '(satisfies evenp) '(satisfies evenp)) t t)
(check (subtypep '(satisfies evenp) 'integer) nil nil)
(check (subtypep '(and integer (satisfies evenp)) 'number) t t)

;;; For random types, a claim of SUBTYPEP must hold for every sample.

(defvar *seed* 1)

(defun pick (choices)
  (setq *seed* (mod (* *seed* 48271) 2147483647))
  (nth (mod *seed* (length choices)) choices))

(defun random-type (depth)
  (if (zerop depth)
      (pick '(bit small (real 0 1) (integer 2 255) ratio float symbol list vector string
              (simple-array t) (cons integer) (member 1 :key #\a) character animal dog left right))
      (let ((operator (pick '(and or or not))))
        (if (eq operator 'not)
            (list operator (random-type (1- depth)))
            (list operator (random-type (1- depth)) (random-type (1- depth)))))))

(check (loop repeat 40
             for a = (random-type 2)
             for b = (random-type 1)
             unless (and (or (not (subtypep a b)) (subsetp (members a) (members b)))
                         (subtypep `(and ,a ,b) `(or ,b ,a)))
               collect (list a b))
       nil)

;;; TYPE-OF, COERCE and TYPECASE

(check (mapcar #'type-of (list 1 -5 1/2 1.0 1d0 nil t :a 'a #\a '(1) "abc" #(1) #*1))
       (bit fixnum ratio single-float double-float null boolean keyword symbol standard-char cons
            (simple-array character (3)) (simple-vector 1) (simple-bit-vector 1)))
(check (remove-if (lambda (sample) (typep sample (type-of sample))) *samples*) nil)
(check (mapcar #'upgraded-array-element-type '(t bit (integer 0 1) character symbol (or bit null)))
       (t bit bit character t t))

(check (list (coerce "ab" 'list) (coerce '(#\a) 'string) (coerce '(1 0) 'bit-vector)
             (coerce '(1 2) '(vector t 2)))
       ((#\a #\b) "a" #*10 #(1 2)))
(check (list (coerce 1/2 'float) (coerce 1d0 'float) (coerce 1 'double-float) (coerce 1 'long-float)
             (coerce 2 'complex) (coerce 2.0 'complex) (coerce 2 '(complex double-float)))
       (0.5 1d0 1d0 1d0 2 #c(2.0 0.0) #c(2d0 0d0)))
(check (list (coerce "a" 'character) (funcall (coerce '(lambda (x) (* x 2)) 'function) 4))
       (#\a 8))
(check-error (coerce (first '(1.5)) 'integer) type-error)
(check-error (coerce (list 1 2) '(vector t 3)) error)

(defun kind (x)
  (typecase x (null :empty) ((integer 0 9) :digit) (number) ((or string symbol) :text)
              (otherwise x)))

(check (mapcar #'kind '(nil 3 30 "a" (1))) (:empty :digit nil :text (1)))
(check-error (etypecase (kind 3) (number 1) (string 2)) type-error)
(check (let ((x "3"))
         (handler-bind ((type-error (lambda (c)
                                      (store-value (parse-integer (type-error-datum c))))))
           (list (ctypecase x (number (* x 2))) x)))
       (6 3))

#+rlisp
(progn
  (deftype itself () 'itself)
  (check-error (members 'itself) error)
  (check-error (deftype list () 'cons) error))
