;;; Calls of each intrinsic. Each is made hot on one kind of argument, and then given edge values.

(defstruct point x)
(defstruct (mark (:include point)))
(defclass cell () ((x :initarg :x)))
(defmethod print-object ((cell cell) stream) (format stream "(cell ~s)" (slot-value cell 'x)))

(defun vectors (type first second)
  "A simple vector and one with a fill pointer."
  `(((make-array 2 :element-type ',type :initial-contents '(,first ,second)))
    ((make-array 3 :element-type ',type :fill-pointer 2 :initial-element ,first))))

;;; A domain is a list of kinds, and a kind is a list of forms that make arguments.
(defparameter *domains*
  `((integer (7 0 -1 62 63 64 16777217 33558529 1000000000000000001 4503599761588225
              ,most-positive-fixnum ,most-negative-fixnum)
             (#xfedcba9876543210 ,(expt 2 62) ,(1- (expt 2 64)) ,(expt 2 64) ,(- (expt 2 63)) nil))
    (real (7 0 -1 16777217 16785411 1000000000000000001 4503599761588225 ,most-positive-fixnum
           ,@(loop for n from 123456789 by 98765431 repeat 40 collect n))
          (2.5 0.0 -0.0 -4.0 1e-40 3e38)
          (2.5d0 -0d0 -4d0 1d-310 1d200 1/3 ,(expt 2 70) nil))
    (number (7 0 -3 ,most-negative-fixnum) (2.5 -0.5 3e38) (-1.5d0 -0d0 1d200 1/3 nil))
    (word (7 0 -1 ,most-positive-fixnum) (#xfedcba9876543210 ,(expt 2 64)))
    (code (97 0 #xd7ff #xd800 #xe000 #x110000 -1))
    (likeness (1 nil #\a) ((list 1) (copy-seq "a") 1.0 (* 2 1d100) (expt 3 40)))
    (anything ((vector 1) 1 nil t 1.0 1d0 1d100 1/2 #c(1 2) ,(expt 2 63) ,(expt 2 70) #\a (list 1) "a" #*1
               (make-point) (make-array '(1 1)) (make-array 1 :element-type 'character :fill-pointer 0)
               (make-array 1 :element-type 'fixnum :initial-element 0)))
    (tree ('((1 . 2) 3 4 5 6) nil '(1) '(1 . 2) 5))
    (key (1 2 'a) ((list 1) "a" 1d100 1.0))
    (table ,@(loop for test in '(eq eql equal equalp)
                   collect `((let ((table (make-hash-table :test ',test)))
                               (setf (gethash 1 table) 5 (gethash (list 1) table) 6)
                               table))))
    (index (1 0 -1 2 63 64 nil))
    (small (0 1 300))
    (any (1 nil "text" #\a 1d100 (make-point) (make-mark) (list 1)))
    (point ((make-point) (make-mark) 1 nil "text"))
    (character (#\a #\z #\A #\Z #\@ #\[ #\` #\{ #\/ #\0 #\9 #\: (code-char #xe9) (code-char #xc9) (code-char 0) (code-char #x10ffff) 1))
    (cons ((list 1 2) (cons ,most-positive-fixnum 1) (list 1.5) nil))
    (list ((list 2 1) nil (cons 2 3) (list (cons 2 3) nil (cons 1 2) (cons 1d100 3))))
    (string ((copy-seq "ab") (vector #\a #\b) (make-array 2 :element-type 'character :fill-pointer 1)))
    (bits ,@(vectors 'bit 0 1) ((vector 0 1)))
    (vector ,@(vectors t 1 2) ,@(vectors '(unsigned-byte 8) 1 255) ,@(vectors 'double-float 1d0 1d300)
            ,@(vectors '(signed-byte 16) -5 32767) ,@(vectors 'single-float 1.0 -0.0)
            ,@(vectors '(unsigned-byte 64) 1 (1- (expt 2 64))))
    (cube ,@(mapcar (lambda (type)
                      `((make-array '(2 2 2) :element-type ',type :initial-element (coerce 1 ',type))
                        (make-array '(2 2) :initial-element 1)))
                    '(t bit fixnum (unsigned-byte 8) double-float)))))

;;; (name form (variable domain)...). What a store writes depends on what was there, so that doing it
;;; twice shows.
(defparameter *calls*
  '(("%make-structure" (make-point :x a) (a any))
    ("%make-instance" (make-instance 'cell :x a) (a any))
    ("%structurep" (point-p a) (a point))
    ("aref" (aref a 1 i 0) (a cube) (i index))
    ("bit" (bit a i) (a bits) (i index))
    ("sbit" (sbit a i) (a bits) (i index))
    ("(setf aref)" (incf (aref a 1 0 1) n) (a cube) (n small))
    ("(setf aref)" (incf (aref a i) n) (a vector) (i index) (n small))
    ("(setf bit)" (setf (bit a i) (- 1 (bit a i) n)) (a bits) (i index) (n small))
    ("(setf sbit)" (setf (sbit a i) (- 1 (sbit a i) n)) (a bits) (i index) (n small))
    ("(setf schar)" (setf (schar a i) (code-char (1+ (char-code (schar a i))))) (a string) (i index))
    ("vector-push" (vector-push n a) (a vector) (n small))
    ("vector-push-extend" (vector-push-extend n a) (a vector) (n small))
    ("vector-pop" (vector-pop a) (a vector))
    ("array-in-bounds-p" (array-in-bounds-p a 0 i 1) (a cube) (i index))
    ("%array-of-p" (typep a '(simple-array double-float (*))) (a vector))
    ("%array-of-p" (typep a '(array t 3)) (a cube))
    ("%array-of-p" (typep a '(vector fixnum)) (a vector))
    ("vector" (vector a b) (a any) (b small))
    ("list*" (list* a 1 b) (a small) (b any))
    ("rplaca" (rplaca a (1+ (car a))) (a cons))
    ("rplacd" (rplacd a (list (cdr a))) (a cons))
    ("identity" (identity a) (a any))
    ("char-code" (char-code a) (a character))
    ("logbitp" (logbitp i a) (i index) (a integer))
    ("logtest" (logtest a b) (a integer) (b integer))
    ("float" (float a) (a real))
    ("float" (float a 1.0) (a real))
    ("float" (float a 1d0) (a real))
    ("sqrt" (sqrt a) (a real))
    ("expt" (expt a 2) (a real))
    ("lognot" (lognot a) (a integer))
    ("lognot" (logand (lognot a) #xffffffffffffffff) (a integer))
    ("logcount" (logcount a) (a integer))
    ("integer-length" (integer-length a) (a integer))
    ("ldb" (ldb (byte 8 56) a) (a integer))
    ("ldb" (ldb (byte 64 0) a) (a integer))
    ("ldb" (ldb (byte i 3) a) (a integer) (i index))
    ("ldb" (ldb (byte 2 i) a) (a integer) (i index))
    ("dpb" (dpb n (byte 2 i) a) (a integer) (i index) (n word))
    ("dpb" (dpb n (byte i 0) a) (a integer) (i index) (n word))
    ("dpb" (dpb n (byte 8 56) a) (a integer) (n small))
    ("acons" (acons a 1 b) (a any) (b small))
    ("gethash" (gethash k a 7) (a table) (k key))
    ("(setf gethash)" (progn (incf (gethash k a 0) n) (list (gethash k a) (hash-table-count a)))
     (a table) (k key) (n small))
    ("code-char" (char-code (code-char a)) (a code))))

;;; (names domain...). An instruction stands for most of these, so they are called through a variable.
(defparameter *indirect-calls*
  '(((car cdr caar cadr cdar cddr caddr cadddr first second third fourth fifth rest) tree)
    ((not null consp atom listp symbolp characterp numberp integerp rationalp floatp
      rlisp.system::%single-float-p rlisp.system::%double-float-p arrayp vectorp stringp
      simple-vector-p length list)
     anything)
    ((eq eql equal cons) likeness likeness)
    ((nth) index tree)
    ((svref char elt) string index)
    ((char= char/= char< char> char<= char>= char-equal) character character)
    ((char-upcase char-downcase alpha-char-p digit-char-p) character)
    ((byte) index index)
    ((+ - * / min max mod rem floor truncate = /= < > <= >=) number number)
    ((- / 1+ 1- abs floor ceiling truncate round zerop plusp minusp) number)
    ((evenp oddp) integer)
    ((logand logior logxor logandc1 logandc2 logorc1 logorc2 + * mod floor) word word)))

(defun calls-of (name)
  "The entries of *CALLS* for the intrinsic NAME, and those that *INDIRECT-CALLS* stands for."
  (append (remove name *calls* :key #'first :test-not #'string-equal)
          (loop for (functions . domains) in *indirect-calls*
                for function = (find name functions :test #'string=)
                for bindings = (mapcar #'list '(a b) domains)
                when function
                  collect `(,name (funcall (identity #',function) ,@(mapcar #'first bindings)) ,@bindings))))

(defconstant +warming-calls+ 2500 "Enough for a debug build to compile a small function.")

(defun combinations (lists)
  "Each way of taking one element from each of LISTS."
  (if (null lists)
      '(())
      (loop for item in (first lists)
            append (loop for others in (combinations (rest lists)) collect (cons item others)))))

(defun outcome (function last forms)
  "What FUNCTION gives for LAST and the values of FORMS, and those values afterwards."
  (let ((arguments (mapcar #'eval forms)))
    (list (handler-case (multiple-value-list (apply function last arguments))
            (error (condition) (type-of condition)))
          (remove-if #'hash-table-p arguments))))

(defun warm (function forms)
  "Calls FUNCTION until it is machine code, unless FORMS do not suit it."
  (let ((make-arguments (eval `(lambda () (list ,@forms)))))
    (ignore-errors
     (loop repeat +warming-calls+ do (apply function 1 (funcall make-arguments))))))

(defun show-outcomes (form bindings)
  "Prints what FORM gives: on its own, and in masked arithmetic where a later guard fails."
  (let ((domains (loop for (nil domain) in bindings collect (rest (assoc domain *domains*)))))
    (dolist (kinds (combinations domains))
      (loop for (body last) in `((,form 1)
                                 ((logand (+ (* #xfedcba9876543210 (logand last 255))
                                             (progn ,form 1)
                                             last)
                                          #xffffffffffffffff)
                                  ,(expt 2 70)))
            do (let ((function (eval `(lambda (last ,@(mapcar #'first bindings)) ,body))))
                 (warm function (mapcar #'first kinds))
                 (dolist (forms (append (combinations kinds)
                                        (mapcar (lambda (other) (mapcar #'first other))
                                                (combinations domains))))
                   (format t "~s on ~s: ~s~%" body forms (outcome function last forms))))))))

(defun outcomes (name)
  "The outcomes of the calls of the intrinsic NAME, as text."
  (with-output-to-string (*standard-output*)
    (loop for (nil form . bindings) in (calls-of name)
          do (show-outcomes form bindings))))
