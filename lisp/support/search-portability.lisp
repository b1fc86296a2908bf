;;;; What search.lisp needs on SBCL and CLISP: stand-ins for rlisp's native priority
;;;; queue and state table.

(in-package #:rlisp/search)

;;; The priority queue

(defstruct pq
  "A binary heap of tickets."
  (heap (make-array 64 :adjustable t :fill-pointer 0))
  (arrivals 0))

(defstruct (ticket (:constructor make-ticket (item priority tie arrival)))
  item priority tie arrival)

(defun ticket< (a b)
  "True if A is served before B."
  (cond ((/= (ticket-priority a) (ticket-priority b))
         (< (ticket-priority a) (ticket-priority b)))
        ((/= (ticket-tie a) (ticket-tie b))
         (< (ticket-tie a) (ticket-tie b)))
        (t (< (ticket-arrival a) (ticket-arrival b)))))

(defun pq-push (pq item priority &optional (tie 0))
  "Add ITEM to PQ."
  (let ((heap (pq-heap pq)))
    (vector-push-extend (make-ticket item priority tie (incf (pq-arrivals pq)))
                        heap (1+ (length heap)))
    (loop for child = (1- (length heap)) then parent
          for parent = (floor (1- child) 2)
          while (and (plusp child) (ticket< (aref heap child) (aref heap parent)))
          do (rotatef (aref heap child) (aref heap parent)))))

(defun pq-pop (pq)
  "Remove and return the item with the lowest priority, then tie, then arrival."
  (let ((heap (pq-heap pq)))
    (flet ((earlier (i j)
             (if (and (< j (length heap)) (ticket< (aref heap j) (aref heap i))) j i)))
      (when (plusp (length heap))
        (rotatef (aref heap 0) (aref heap (1- (length heap))))
        (prog1 (ticket-item (vector-pop heap))
          (loop for parent = 0 then least
                for least = (earlier (earlier parent (+ parent parent 1)) (+ parent parent 2))
                until (= least parent)
                do (rotatef (aref heap parent) (aref heap least))))))))

;;; The state table

(defun contents (object)
  "A list that describes OBJECT, which is an array or a structure."
  (if (arrayp object)
      (let ((shape (if (vectorp object) (list (length object)) (array-dimensions object))))
        (cons shape (loop for i below (reduce #'* shape) collect (row-major-aref object i))))
      (cons (type-of object)
            (loop for slot in (#+sbcl sb-mop:class-slots #-sbcl clos:class-slots
                               (class-of object))
                  collect (slot-value object (#+sbcl sb-mop:slot-definition-name
                                              #-sbcl clos:slot-definition-name slot))))))

(defun state= (a b)
  "True if A and B have the same content.  Unlike EQUALP, it minds case."
  (typecase a
    (cons (and (consp b) (state= (car a) (car b)) (state= (cdr a) (cdr b))))
    (hash-table (and (hash-table-p b)
                     (= (hash-table-count a) (hash-table-count b))
                     (loop for key being the hash-keys of a using (hash-value value)
                           always (state= value (gethash key b '#:absent)))))
    ((or array structure-object)
     (and (typep b '(or array structure-object)) (state= (contents a) (contents b))))
    (t (eql a b))))

(defun state-hash (state)
  "A hash of all of STATE.  SXHASH looks only at the front of a list."
  (typecase state
    (cons (logand (+ (* 1021 (state-hash (cdr state))) (state-hash (car state))) #x3fffffff))
    (hash-table (hash-table-count state))
    ((or array structure-object) (state-hash (contents state)))
    (t (logand (sxhash state) #x3fffffff))))

#+sbcl (sb-ext:define-hash-table-test state= state-hash)
#+clisp (ext:define-hash-table-test state= state= state-hash)

(defun make-state-table ()
  "A hash table whose keys are compared by STATE=."
  (make-hash-table :test 'state=))
