;;;; pacman.lisp: Pac-Man eats every dot, in as few moves as he can.
;;;;
;;;; A layout has a wall of % all round, P for Pac-Man and . for each dot.  A state
;;;; is (cell . dots): where he is, as (x y), and the cells of the dots that are left.
;;;;
;;;;   rlisp pacman.lisp [-- LAYOUT...]   the fewest moves for each layout
;;;;   rlisp pacman.lisp search.lisp      the report

(defun find-all (grid mark)
  "The cells of GRID, a vector of strings, that show MARK."
  (loop for y below (length grid)
        nconc (loop for character across (aref grid y)
                    for x from 0
                    when (char= character mark) collect (list x y))))

(defun make-pacman-problem (rows)
  "The problem of clearing the layout in ROWS, a list of strings."
  (let* ((problem (gensym "PACMAN"))
         (grid (coerce rows 'vector))
         (starts (find-all grid #\P)))
    (unless (= (length starts) 1)
      (error "A layout needs one P, but this one has ~d." (length starts)))
    (setf (get problem 'grid) grid
          (get problem 'start-state) (cons (first starts) (find-all grid #\.)))
    problem))

(defun load-pacman-problem (filename)
  "The problem of clearing the layout in FILENAME."
  (with-open-file (in filename)
    (make-pacman-problem (loop for row = (read-line in nil) while row collect row))))

(defun open-p (grid x y)
  "True if there is a cell at X and Y in GRID, and it is not a wall."
  (and (< -1 y (length grid))
       (< -1 x (length (aref grid y)))
       (char/= (char (aref grid y) x) #\%)))

(defun successors (problem state)
  "Each step to an open cell, where he eats the dot if there is one."
  (destructuring-bind ((x y) . dots) state
    (loop for (action dx dy) in '((north 0 -1) (south 0 1) (east 1 0) (west -1 0))
          for cell = (list (+ x dx) (+ y dy))
          when (apply #'open-p (get problem 'grid) cell)
            collect (list (cons cell (remove cell dots :test #'equal)) action 1))))

(defun make-child (node successor)
  "The node one step after NODE."
  (list (first successor)
        (cons (second successor) (second node))
        (+ (third successor) (third node))))

(defun goal-test (problem state)
  "True if no dot is left."
  (declare (ignore problem))
  (null (rest state)))

(defun sweep (here places)
  "The shortest walk along a line that starts at HERE and visits all the PLACES."
  (let ((low (reduce #'min places :initial-value here))
        (high (reduce #'max places :initial-value here)))
    (+ (- high low) (min (- here low) (- high here)))))

(defun h (node goal)
  "The steps needed to reach the outermost dots, across and down, if there were no walls."
  (declare (ignore goal))
  (destructuring-bind ((x y) . dots) (first node)
    (+ (sweep x (mapcar #'first dots))
       (sweep y (mapcar #'second dots)))))

(defun f (node goal)
  "The steps taken, plus the fewest that can remain."
  (+ (third node) (h node goal)))

(defun sample-problems ()
  "Two small layouts."
  (list (list "corners" (make-pacman-problem '("%%%%%%%%%"
                                               "%.  %  .%"
                                               "% %   % %"
                                               "% % P % %"
                                               "%.  %  .%"
                                               "%%%%%%%%%")))
        (list "alleys" (make-pacman-problem '("%%%%%%%%%%%%%"
                                              "%. .%   . %.%"
                                              "% %%% %%% % %"
                                              "%.    P%.   %"
                                              "% %%% %%%%% %"
                                              "%  .%    . .%"
                                              "%%%%%%%%%%%%%")))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (loop for (name problem) in (or (loop for file in (rlisp:command-line-arguments)
                                        collect (list file (load-pacman-problem file)))
                                  (sample-problems))
        do (format t "~a: ~:[a dot is out of reach~;~:*~d moves~]~%" name (second (a* problem)))))
