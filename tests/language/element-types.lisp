;;; Arrays know their element type.

(defun upgraded (type)
  (array-element-type (make-array 1 :element-type type)))

(defun bytes (&rest contents)
  (coerce contents '(vector (unsigned-byte 8))))

(check (mapcar #'upgraded '((mod 256) (integer 0 9) (integer -1 1) (member 0 1) fixnum long-float
                            (unsigned-byte 64) (unsigned-byte 65) float (or null fixnum)))
       ((unsigned-byte 8) (unsigned-byte 4) (signed-byte 8) bit fixnum double-float
        (unsigned-byte 64) t t t))
(check (type-of (make-array '(2 3) :element-type 'single-float)) (simple-array single-float (2 3)))

(defun kind (array)
  (typecase array
    ((vector (unsigned-byte 8)) :bytes)
    ((array double-float) :doubles)
    (simple-vector :general)
    (string :string)))

(check (mapcar #'kind (list (bytes 1) (vector 1) "a" (make-array '(1 1) :element-type 'double-float)))
       (:bytes :general :string :doubles))
(check (subtypep '(array (mod 256)) '(array (unsigned-byte 8))) t t)
(check (subtypep '(array (unsigned-byte 8)) '(array t)) nil t)

;;; Copies keep the type, and a conversion copies

(check (let ((array (bytes 3 1 3)))
         (mapcar #'kind (list (copy-seq array) (subseq array 1) (reverse array) (remove 1 array)
                              (substitute 2 1 array) (remove-duplicates array) (adjust-array array 5)
                              (coerce array 'simple-vector) (map 'vector #'1+ array))))
       (:bytes :bytes :bytes :bytes :bytes :bytes :bytes :general :general))
(check (let* ((general (vector 1 2)) (packed (coerce general '(vector (unsigned-byte 8)))))
         (setf (aref packed 0) 9)
         (list general packed (eq packed (coerce packed '(vector (mod 256))))))
       (#(1 2) #(9 2) t))

;;; Every type holds its extremes, in each way of making and reading an array

(defun holds (type &rest contents)
  (let ((simple (make-array (length contents) :element-type type :initial-contents contents))
        (growing (make-array 0 :element-type type :adjustable t :fill-pointer 0))
        (table (make-hash-table :test 'equalp)))
    (dolist (item contents)
      (vector-push-extend item growing))
    (setf (gethash (coerce contents 'vector) table) t)
    (and (equal (coerce simple 'list) contents)
         (equal (loop for item across growing collect item) contents)
         (equal (coerce (nreverse (copy-seq simple)) 'list) (reverse contents))
         (eql (aref (make-array 1 :element-type type :displaced-to simple :displaced-index-offset 1) 0)
              (second contents))
         (eql (position (second contents) simple) 1)
         (gethash simple table)
         t)))

(check (loop for size in '(2 4 7 8 15 16 31 32 62 63 64)
             always (and (holds `(unsigned-byte ,size) 0 (1- (expt 2 size)))
                         (holds `(signed-byte ,size) (- (expt 2 (1- size))) (1- (expt 2 (1- size))))))
       t)
(check (holds 'single-float 1e-30 most-positive-single-float) t)
(check (holds 'double-float 1d-300 most-positive-double-float 1.5d0) t)
(check (holds '(complex double-float) #c(1d0 2d0) #c(0d0 1d300)) t)
(check (sort (coerce '(3d0 1d300 2d0) '(vector double-float)) #'<) #(2d0 3d0 1d300))

;;; Stores that both SBCL and CLISP refuse

(check-error (setf (aref (bytes 1) 0) (eval 256)) type-error)
(check-error (fill (bytes 1) (eval -1)) type-error)
(check-error (replace (bytes 1) (eval ''(a))) type-error)
(check-error (bytes 300) type-error)
(check-error (map-into (bytes 255) #'1+ (eval ''(255))) type-error)
(check-error (vector-push (eval 1.5) (make-array 1 :element-type '(unsigned-byte 16) :fill-pointer 0))
             type-error)

;;; Stores that only SBCL refuses widen the array

#-sbcl
(check (let* ((array (make-array 3 :element-type 'single-float :initial-element 1.5))
              (view (make-array 2 :element-type 'single-float :displaced-to array)))
         (setf (aref array 1) 'far)
         (list array view (array-element-type array)))
       (#(1.5 far 1.5) #(1.5 far) t))
#-sbcl
(check (let ((grid (make-array '(2 2) :element-type 'double-float :initial-element 1d300)))
         (dotimes (i 3000) (setf (aref grid 0 0) (if (< i 2999) 0.5d0 0)))
         grid)
       #2a((0 1d300) (1d300 1d300)))
#-sbcl
(check (make-array 2 :element-type 'fixnum :initial-element nil) #(nil nil))

;;; What is printed readably keeps its type and shape

(check (loop for array in (list (bytes 1 2) (make-array '(0 2)) (make-array '(1 2) :element-type 'bit))
             always (loop for pretty in '(nil t)
                          for text = (write-to-string array :readably t :pretty pretty)
                          always (equal (type-of (read-from-string text)) (type-of array))))
       t)
