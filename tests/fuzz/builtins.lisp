;;; Calls every public function with arguments of the wrong types and counts.

(defstruct point x y)
(defclass box () ((item :initarg :item)))

(defun circular (&rest items)
  (nconc items items))

(defun samples ()
  "New values of every kind, since a call may destroy its arguments."
  (vector nil t 0 1 2 -1 7 most-positive-fixnum most-negative-fixnum (expt 10 30) 1/2 2.5 -0.0 3e38
          1d300 #c(1 2) #\a #\é (copy-seq "") (copy-seq "é1 b") (copy-seq "~a") (make-symbol "X")
          'list 'string 'vector 'integer :start :end :test :key :count :from-end :initial-element
          (list 1 2 3) (list 3 1 2 0) (list* 1 2) (list (list 1 2) (list 3 0)) (list (cons 1 2) nil)
          (list 'integer 0 5) (circular 1 2) (vector) (vector 1 2 3) (copy-seq #*101)
          (make-array '(2 2)) (make-array '()) (make-array 4 :fill-pointer 2 :adjustable t)
          (make-array 2 :displaced-to (vector 1 2 3) :displaced-index-offset 1)
          (make-hash-table) (make-point) (make-instance 'box) (make-condition 'error) #'+ #'cons
          (lambda (&rest all) all) (make-string-input-stream "(a") (make-string-output-stream)
          (make-random-state) (copy-readtable) #p"no/such.file" (rlisp:make-pq)))

(defparameter *left-out*
  '(sleep ext:exit ext:quit ext:bye invoke-debugger break inspect dribble rlisp:puzzle-solve
    ;; These change what the fuzzer itself needs.
    fmakunbound makunbound set unintern delete-package rename-package unuse-package use-package
    shadow shadowing-import import export unexport compile proclaim
    ;; Over a circular list these rightly go on for ever, as the program that calls them would.
    map mapc mapl mapcar mapcan maplist mapcon map-into every some notany notevery))

(defun functions ()
  (sort (loop for package in '("CL" "RLISP" "EXT")
              append (loop for name being the external-symbols of package
                           when (and (fboundp name) (not (macro-function name))
                                     (not (special-operator-p name)) (not (member name *left-out*)))
                             collect name))
        #'string<))

(dolist (name (functions))
  (let ((setter (and (fboundp `(setf ,name))
                     (not (member name '(fdefinition symbol-function macro-function find-class
                                         compiler-macro-function symbol-value class-name)))
                     (fdefinition `(setf ,name)))))
    (dotimes (round (rounds))
      (dolist (function (remove nil (list name setter)))
        (let ((samples (samples)))
          (apply #'try function
                 (loop repeat (one-of '(0 1 1 2 2 2 3 3 4 6)) collect (one-of samples))))))))

(finish)
