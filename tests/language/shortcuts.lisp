;;;; The quick routes through the library give what the general ones do.

;;; EVAL of a simple form

(defvar *trail* '())
(defun leave-trail (thing) (push thing *trail*) (values thing :more))
(define-symbol-macro trail-head (first *trail*))

(check (eval '(if (leave-trail nil) 1 (leave-trail 2))) 2 :more)
(check (eval '(or (leave-trail 1) 2)) 1)
(check (eval '(and 1 (leave-trail nil) 2)) nil)
(check (eval '(progn (leave-trail 1) 5)) 5)
(check (eval '(list (and) (or) (progn) (when 1) (unless nil 1 2) (when nil 1) (cond))) (t nil nil nil 2 nil nil))
(check (eval '(cond ((= 1 2) :a) ((= 1 1) (values)) (t :c))))
(check (eval '(cond (nil 1) ((leave-trail 3)) (t 4))) 3)
(check (eval '(let ((a 1) (b 2)) (let ((a b) (b a)) (let* ((a (+ a 10)) (a (* a b))) (list a b))))) (12 1))
(check (eval '(let ((*trail* '(9))) (leave-trail 8) (list trail-head *trail*))) (8 (8 9)))
(check (let ((*trail* '())) (eval '(list (leave-trail 1) (leave-trail 2))) *trail*) (2 1))
(check (eval (let ((deep 0)) (dotimes (level 500 deep) (setf deep (list '1+ deep))))) 500)
(check-error (eval '(+ 1 (car 5))) type-error)
(check-error (eval '(leave-trail)) program-error)
(check-error (eval '(list (let ((a 1)) a) a)) unbound-variable)

;;; COERCE to a quoted type, and the simplest calls of the sequence functions

(check (loop for sequence in (list '() '(3 1 4) #(3 1 4 2) #() #*0110
                                   (make-array 4 :initial-contents '(1 2 3 4) :fill-pointer 3))
             always (loop for direct in (list (coerce sequence 'list) (coerce sequence 'vector))
                          for general in (mapcar #'coerce (list sequence sequence) '(list vector))
                          always (and (equalp direct general)
                                      (eq (class-of direct) (class-of general)))))
       t)
(check (reduce (lambda (a b) (list a b)) #(1 2 3)) ((1 2) 3))
(check (reduce (lambda (&rest all) (length all)) '()) 0)
(check-error (reduce (lambda (a b) (list a b)) (identity '())) program-error)
(check (remove-if (lambda (c) (char= c #\a)) "banana") "bnn")
(check (let ((seen '())) (list (mapc (lambda (x) (push x seen)) '(1 2)) seen)) ((1 2) (2 1)))
(check (list (coerce 1/2 'double-float) (coerce 1d0 'float) (coerce 1d0 'single-float)) (0.5d0 1d0 1.0))
(check (list (some #'> '(1 5) '(2 3 0)) (every #'< '(1 2) #(2 3 0)) (every #'< '(1 3) '(2 3))) (t t nil))
(check-error (find-if (lambda (x) x) (identity 5)) type-error)
(check-error (count-if (lambda (x) x) (identity '(1 . 2))) type-error)
(check-error (coerce (identity 'a) 'double-float) type-error)

;;; Stopping early. The end of each list is never reached.

#+rlisp (check (search '(2 3) '#1=(1 2 3 . #1#)) 1)
#+rlisp (check (mismatch '(1 2 4) '(1 2 3 . 4)) 2)
#+rlisp (check (position 1 '(1 2 3 1 . 4) :start 1) 3)
(check (some #'= '(1 2 . 3) #(0 2 4)) t)

;;; Types

(defmacro check-type-test (&rest types)
  `(check (loop for x in (list -129 -128 -1 0 1 2 7 8 127 128 255 256 (1- (expt 2 64)) (expt 2 64)
                               1.0 1/2 nil t 'a #() (make-hash-table) 0.0 -0.0 0d0 0.5d0 1d0 #c(1 2)
                               '(1) '(1 . a) '((1) 2) #\a "" "abc" #(1 2 3) #*101
                               (make-array 3 :element-type 'character :fill-pointer 1)
                               (make-array 3 :adjustable t) (make-array '()) (make-array '(2 3))
                               (make-array 3 :element-type 'double-float)
                               (make-array '(3 3) :element-type 'double-float)
                               (make-array '(2 3) :element-type '(unsigned-byte 8))
                               (make-array 2 :element-type 'fixnum
                                             :displaced-to (make-array 3 :element-type 'fixnum)))
                always (and ,@(loop for type in types
                                    collect `(eq (not (typep x ',type))
                                                 (not (typep x (identity ',type)))))))
          t))

(check-type-test unsigned-byte signed-byte (unsigned-byte 8) (signed-byte 8) (unsigned-byte 64)
                 (signed-byte *) (mod 8) bit boolean rational array hash-table)
(check-type-test (double-float 0d0) (double-float (0d0) 1d0) (single-float * (1.0)) (float 0.0 1.0)
                 (real (0) *) (rational 0 (1)) (integer (0) (8)) complex sequence base-char
                 (cons integer) (cons * symbol) (cons (cons bit null) (cons (eql 2))))
(check-type-test simple-array simple-vector simple-string bit-vector simple-bit-vector (string 3)
                 (simple-string 0) (simple-vector 3) (vector t) (vector * 3) (vector fixnum)
                 (simple-array fixnum (*)) (simple-array double-float) (array * 0) (array t ())
                 (simple-array double-float (3)) (simple-array double-float (* *)) (array * (2 *))
                 (simple-array (integer 0 200) 2) (simple-array (unsigned-byte 8) (2 2))
                 (or null (simple-array character (*))))
(check (list (typep (make-array '(2 3) :element-type 'fixnum) '(simple-array fixnum (2 3)))
             (typep (make-array '(2 3) :element-type 'fixnum) '(simple-array fixnum (3 2)))
             (typep 0d0 '(double-float (0d0))) (typep 0d0 '(double-float 0d0)))
       (t nil nil t))

;;; Numbers that are EQUALP are one key, and their neighbours are others.

(check (let ((table (make-hash-table :test 'equalp)))
         (dolist (key (list (expt 2 80) (expt 2 60) 3/8 (1+ (expt 2 80)) (1+ (expt 2 60)) 1/3 #c(1 2) 0))
           (setf (gethash key table) t))
         (mapcar (lambda (key) (values (gethash key table)))
                 (list (expt 2d0 80) (expt 2.0 60) 0.375 (1+ (expt 2 80)) (1+ (expt 2 60)) 1/3
                       #c(1.0 2.0) #c(0.0 0.0) -0.0 (+ 2 (expt 2 80)) (float 1/3 1d0) #c(1 3))))
       (t t t t t t t t t nil nil nil))

(check (let ((table (make-hash-table)) (sum 0))
         (loop for key from -300 to 300 do (setf (gethash key table) (* key key)))
         (loop for key from -300 to 300 by 2 do (remhash key table))
         (maphash (lambda (key value) (when (eql (gethash key table) value) (incf sum value))) table)
         sum)
       8999900)

;;; Numbers

(check (list (* #c(1.5 2.0) #c(0.1 -3.0)) (- #c(1d0 2d0) #c(0.5d0 4d0)) (+ #c(1.0 2.0) #c(1d0 1d0)))
       (#c(6.15 -4.3) #c(0.5d0 -2d0) #c(2d0 3d0)))
(check-error (* (identity #c(1e38 1.0)) #c(10.0 1.0)) floating-point-overflow)
(check (loop for n in (list (+ (expt 2 200) 3) (- -5 (expt 2 200)) (expt 2 126) (- (expt 2 64)))
             always (loop for d in (list 2 -2 6 (1- (expt 2 64)))
                          always (multiple-value-bind (q r) (round n d)
                                   (and (= (+ (* q d) r) n) (= q (round (/ n d)))))))
       t)
(check (loop for n in (list (1- (expt 2 64)) (- (expt 2 64)) (1+ (expt 2 126)) (- (expt 2 127)) (expt 3 99))
             always (loop for count in '(1 63 64 126 127 130)
                          always (and (= (ash n count) (* n (expt 2 count)))
                                      (= (ash n (- count)) (floor n (expt 2 count)))
                                      (= (ldb (byte count 0) n) (mod n (expt 2 count)))
                                      (eq (logbitp count n) (oddp (floor n (expt 2 count)))))))
       t)
(check (mapcar (lambda (n) (list (logcount n) (integer-length n))) (list (1- (expt 2 64)) (- (expt 2 64))))
       ((64 64) (64 64)))

;;; Generic functions

(defgeneric keyed (a &key b))
(defmethod keyed ((a integer) &key (b 1) c) (list a b c))

(check (list (keyed 1 :c 3) (keyed 1 :d 4 :allow-other-keys t)) ((1 1 3) (1 1 nil)))
(check-error (keyed 1 :b 2 :d 3) program-error)
(check-error (apply #'keyed 1 '(:b)) program-error)

;;; Strings

(check (let ((text (format nil "skip (~{~D ~}) λ next" (loop for i below 100 collect i))))
         (multiple-value-bind (form end) (read-from-string text t nil :start 5)
           (list (length form) (read-from-string text t nil :start (+ end 2)))))
       (100 next))
(check (loop for size from 60 to 70
             for text = (format nil "~v,,,'λA rest" size "")
             always (equal (nth-value 1 (read-from-string text)) (1+ size)))
       t)
(check (let ((*readtable* (copy-readtable)))
         (set-macro-character #\! (lambda (stream character)
                                    (declare (ignore character))
                                    (length (read-line stream))))
         (read-from-string (format nil "!~200A~%rest" "")))
       200 202)
(check (let ((text (make-array 0 :element-type 'character :adjustable t :fill-pointer 0)))
         (format text "ab~%c")
         (format text "~4Td~&")
         (format text "~&e")
         (substitute #\| #\Newline text))
       "ab|c   d|e")

;;; A string stream copies its string as it goes, so each of these crosses the end of a copy.

(check (let ((text (format nil "~{~Dλ ~}" (loop for i below 300 collect i))) (position 0))
         (loop for i from 0
               for symbol = (with-input-from-string (in text :start position :index position)
                              (read in nil))
               while symbol
               count (eql i (parse-integer (string symbol) :junk-allowed t))))
       300)
(check (let ((text (map 'string #'code-char (loop for i below 500 collect (+ 40 (* 3 i))))))
         (with-input-from-string (in text)
           (list (loop for i below 500
                       always (and (listen in) (eql (peek-char nil in) (char text i))
                                   (eql (file-position in) i) (eql (read-char in) (char text i))))
                 (listen in))))
       (t nil))
(check (let ((text (map 'string #'code-char (loop for i below 500 collect (+ 40 (* 3 i))))))
         (with-input-from-string (in text)
           (loop for i in '(400 3 64 63 499 0 128)
                 always (and (file-position in i) (eql (read-char in) (char text i))))))
       t)
(check (with-input-from-string (in (format nil "(~100@A #.(+ 1 2) ~200@A) ~300@A" 'a 'b 'c))
         (list (read in) (read in) (read in nil :end)))
       ((a 3 b) c :end))

(check (let ((out (make-string-output-stream)))
         (flet ((after (text) (write-string text out) (file-position out)))
           (list (after "aλ") (after "λλb") (get-output-stream-string out) (after "c"))))
       (2 5 "aλλλb" 1))

;;; Packed vectors are reversed as they lie.

(check (loop for type in '(t bit (unsigned-byte 8) (signed-byte 16) (unsigned-byte 32) fixnum)
             always (loop for fill-pointer in '(nil 3)
                          for vector = (make-array 4 :element-type type :fill-pointer fill-pointer
                                                     :initial-contents '(1 1 0 0))
                          for expected = (if fill-pointer #(0 1 1) #(0 0 1 1))
                          always (and (equalp (reverse vector) expected)
                                      (equal (array-element-type (reverse vector))
                                             (array-element-type vector))
                                      (equalp (nreverse vector) expected))))
       t)

;;; All the labels of a form are closed together.

(defstruct link before after)

(check (let ((list (read-from-string "(#1=(a . #1#) #2=#(#1# #2# #3=(#3# #2#)) #3#)")))
         (destructuring-bind (ring vector nest) list
           (list (eq (cdr ring) ring) (eq (aref vector 0) ring) (eq (aref vector 1) vector)
                 (eq (aref vector 2) nest) (eq (first nest) nest) (eq (second nest) vector))))
       (t t t t t t))
(check (let ((link (read-from-string "#1=#S(link :after #2=#S(link :before #1# :after #2#))")))
         (list (eq (link-before (link-after link)) link)
               (eq (link-after (link-after link)) (link-after link))))
       (t t))
(check (second (read-from-string "(#1=(a b . #1#) #.(fifth '#1#))")) a)

;;; A generic function with many methods finds them through an index.

(defgeneric crowded (a b &optional c))

(check (progn
         (dotimes (i 60)
           (eval `(defmethod crowded ((a (eql ,(* i (expt 10 30)))) b &optional c)
                    (list* ,i c (call-next-method)))))
         (eval '(progn
                 (defmethod crowded (a b &optional c) (declare (ignore c)) '(t))
                 (defmethod crowded ((a integer) (b link) &optional c)
                   (declare (ignore c))
                   (cons :link (call-next-method)))
                 (defmethod crowded :around ((a (eql 0)) b &optional c)
                   (declare (ignore c))
                   (cons :around (call-next-method)))
                 (defmethod crowded ((a (eql (expt 10 30))) b &optional c) (list :again c))))
         (remove-method #'crowded (find-method #'crowded '() `((eql ,(* 2 (expt 10 30))) ,(find-class t))))
         (list (loop for i in '(0 1 2 59 60) collect (crowded (* i (expt 10 30)) (make-link) :c))
               (crowded 'a 'b)
               (length (compute-applicable-methods #'crowded '(0 1 2)))))
       (((:around 0 :c :link t) (:again :c) (:link t) (59 :c :link t) (:link t)) (t) 3))

;;; A lattice of classes has exponentially many paths, which nothing should walk.

(defun lattice-name (depth side) (intern (format nil "LATTICE-~D-~D" depth side)))

(check (progn
         (dotimes (depth #+rlisp (if (ext:getenv "RLISP_GC_STRESS") 6 40) #-rlisp 6)
           (dotimes (side 2)
             (eval `(defclass ,(lattice-name depth side)
                        ,(and (> depth 0) (list (lattice-name (1- depth) 0) (lattice-name (1- depth) 1)))
                      ()))))
         (eval '(defclass lattice-0-1 () ((root :initform 7))))
         (slot-value (make-instance (lattice-name 5 0)) 'root))
       7)
