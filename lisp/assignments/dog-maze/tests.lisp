;;;; The dog maze assignment.  starter/dog-maze.lisp says what is asked for.
;;;;
;;;;   rlisp handout dog-maze dog-maze.zip     writes the students' copy
;;;;   rlisp test dog-maze                     tries the dog-maze.lisp in this folder
;;;;   rlisp grade class.zip --tests dog-maze  marks a class

(rlisp:defassignment "dog maze" :files ("dog-maze.lisp"))

(import '(rlisp:deftest rlisp:is))

;;; Mazes

(defun side (from to)
  "The position of the digit for the side of the cell FROM that faces the cell TO, or NIL."
  (position (mapcar #'- to from) '((-1 0) (0 -1) (1 0) (0 1)) :test #'equal))

(defun walls (cells cell)
  "The four digits of CELL, which is (row column), or NIL if it is outside CELLS."
  (and (apply #'array-in-bounds-p cells cell) (apply #'aref cells cell)))

(defun dig (rows columns &rest corridors)
  "Cells that are walled in, except along CORRIDORS.  A corridor that goes outside makes a gate."
  (let ((cells (make-array (list rows columns))))
    (dotimes (index (* rows columns))
      (setf (row-major-aref cells index) (copy-seq "1111")))
    (flet ((open-side (from to)
             (when (walls cells from)
               (setf (char (walls cells from) (side from to)) #\0))))
      (dolist (corridor corridors cells)
        (mapc (lambda (from to) (open-side from to) (open-side to from))
              corridor (rest corridor))))))

(defun yard ()
  "One way from (1 0) to (3 3), with two dead ends."
  (dig 4 4
       '((1 -1) (1 0) (1 1) (2 1) (2 2) (3 2) (3 3) (3 4))
       '((1 1) (0 1) (0 2) (0 3) (1 3))
       '((2 1) (2 0) (3 0))))

(defun garden ()
  "From (0 2) to (3 0), past two rings that a dog could go round for ever."
  (dig 4 6
       '((-1 2) (0 2) (1 2) (1 3) (2 3) (2 2) (1 2))
       '((1 3) (1 4) (0 4) (0 5) (1 5) (1 4))
       '((2 3) (3 3) (3 2) (3 1) (3 0) (4 0))))

(defun snake (size)
  "One corridor from (0 0) through every cell of a square, whose SIZE is even, to the bottom left."
  (dig size size
       `((-1 0)
         ,@(loop for row below size
                 nconc (loop for step below size
                             collect (list row (if (evenp row) step (- size step 1)))))
         (,size 0))))

;;; Paths

(defun path-cells (path)
  "The cells in the string PATH, or NIL if it is not written as \"(1,0)(1,1)\" is."
  (when (and (stringp path) (every (lambda (character) (find character "(),0123456789")) path))
    (let ((cells (ignore-errors
                  (read-from-string (format nil "(~a)" (substitute #\Space #\, path))))))
      (and (equal path (ignore-errors (format nil "~:{(~d,~d)~}" cells))) cells))))

(defun path-fault (cells path entrance exit)
  "What keeps PATH from leading through CELLS from ENTRANCE to EXIT, or NIL."
  (let ((steps (path-cells path)))
    (cond ((null steps) "it is not written as \"(1,0)(1,1)\" is")
          ((not (equal (first steps) entrance)) "it does not begin at the entrance")
          ((not (equal (first (last steps)) exit)) "it does not end at the exit")
          (t (loop for (from to) on steps
                   while to
                   unless (and (walls cells to) (side from to)
                               (char= (char (walls cells from) (side from to)) #\0))
                     return (format nil "the dog cannot step from ~a to ~a" from to))))))

(defun check-path (make-cells entrance exit)
  "Check that FIND-PATH leads from ENTRANCE to EXIT in the maze that MAKE-CELLS makes."
  (let* ((cells (funcall make-cells))
         (path (apply #'find-path (setup (funcall make-cells)) entrance))
         (fault (path-fault cells path entrance exit)))
    (is (null fault) "From ~a, find-path returned ~s for the maze~%  ~s" entrance path cells)))

;;; The tests

(deftest "get-maze returns the cells" (:points 1)
  (is (equalp (yard) (get-maze (setup (yard)))))
  (is (equalp (garden) (get-maze (setup (garden))))))

(deftest "setup makes a deep copy" (:points 1)
  (let* ((cells (yard))
         (maze (setup cells)))
    (fill (aref cells 0 0) #\0)
    (setf (aref cells 3 3) "0000")
    (is (equalp (yard) (get-maze maze)) "The maze changed with the array that it was made from.")))

(deftest "get-maze makes a deep copy" (:points 1)
  (let* ((maze (setup (yard)))
         (cells (get-maze maze)))
    (fill (aref cells 0 0) #\0)
    (setf (aref cells 3 3) "0000")
    (is (equalp (yard) (get-maze maze)) "The maze changed with the array that get-maze returned.")))

(deftest "to-string" (:points 1)
  (is (equal (format nil "[1111 1100 1010 1001]~@
                          [1010 0001 1111 0111]~@
                          [1100 0010 1001 1111]~@
                          [0111 1111 0110 1010]")
             (to-string (setup (yard))))))

(deftest "enough-gate" (:points 1)
  (is (enough-gate (setup (yard))))
  (is (not (enough-gate (setup (dig 4 4)))) "This maze has no gate.")
  (is (not (enough-gate (setup (dig 4 4 '((1 -1) (1 0) (1 1) (2 1)))))) "This maze has one gate."))

(deftest "enough-gate on every side" (:points 1 :hidden t)
  (let ((gates '(((-1 2) (0 2)) ((2 -1) (2 0)) ((4 3) (3 3)) ((1 5) (1 4)))))
    (loop for (gate . others) on gates
          do (is (not (enough-gate (setup (dig 4 5 gate)))) "The one gate is ~a." gate)
             (dolist (other others)
               (is (enough-gate (setup (dig 4 5 gate other)))
                   "The gates are ~a and ~a." gate other)))))

(deftest "find-path" (:points 2)
  (check-path #'yard '(1 0) '(3 3))
  (check-path #'yard '(3 3) '(1 0)))

(deftest "find-path past rings" (:points 1 :timeout 2)
  (check-path #'garden '(0 2) '(3 0))
  (check-path #'garden '(3 0) '(0 2)))

(deftest "find-path in a long maze" (:points 1 :hidden t)
  (check-path (lambda () (snake 12)) '(0 0) '(11 0)))
