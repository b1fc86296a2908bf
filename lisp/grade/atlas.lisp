;;;; atlas.lisp: the mazes that a class is marked on, and their true optima.
;;;;
;;;; This runs once, after the library's maze.lisp and search.lisp have loaded.

(in-package #:cl-user)

(defun survey-maze (file &optional (prefix ""))
  "The (name rows optimum) of the maze in FILE.  The optimum is NIL if there is no path."
  (let* ((problem (load-maze-problem file))
         (grid (get problem 'maze)))
    (list (concatenate 'string prefix (file-namestring file))
          (loop for y below (array-dimension grid 0)
                collect (coerce (loop for x below (array-dimension grid 1) collect (aref grid y x))
                                'string))
          (second (bfs problem)))))

(defun survey-mazes (extra-files)
  "A printed list that describes the bundled mazes and EXTRA-FILES, smallest first.
If a maze is malformed, return a list of the reason instead."
  (flet ((bundled (pattern)
           (sort (mapcar #'namestring (directory (rlisp:library-file pattern))) #'string<))
         (area (maze)
           (reduce #'+ (second maze) :key #'length)))
    (handler-case
        (let ((ours (append (bundled "grade/mazes/*.lay") (bundled "mazes/*.lay"))))
          (prin1-to-string
           (stable-sort (append (mapcar #'survey-maze ours)
                                ;; The tests pick some of our mazes by name.
                                (loop for file in extra-files
                                      collect (survey-maze file "the instructor's ")))
                        #'< :key #'area)))
      (error (condition)
        (list (princ-to-string condition))))))
