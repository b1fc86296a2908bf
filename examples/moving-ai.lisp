;;;; moving-ai.lisp: eight-way paths on the game maps of the Moving AI benchmarks.
;;;;
;;;; A state is (x y) from the top left.  A straight step costs 1 and a diagonal one
;;;; the square root of 2.  A diagonal step needs both cells beside it to be free.
;;;;
;;;;   rlisp moving-ai.lisp                        two paths on a small map
;;;;   rlisp moving-ai.lisp -- X.map X.map.scen    each scenario, beside its published length
;;;;   rlisp moving-ai.lisp search.lisp            the report

(defun diagonal-cost ()
  "The square root of 2, to 30 binary places.  Sums of it are then exact, so two equally
long paths never differ by a rounding error, which A* would take for a shortcut."
  (load-time-value (/ (round (* (sqrt 2d0) (expt 2 30))) (expt 2d0 30))))

(defun make-terrain (rows)
  "An array, row then column, that is true where the strings in ROWS show free ground."
  (make-array (list (length rows) (length (first rows)))
              :initial-contents (loop for row in rows
                                      collect (map 'list (lambda (mark) (find mark ".GS")) row))))

(defun trimmed-lines (filename)
  "The lines of FILENAME that are not blank, without the white space around them."
  (with-open-file (in filename)
    (loop for line = (read-line in nil)
          for text = (string-trim '(#\Space #\Tab #\Return) (or line ""))
          while line
          unless (string= text "") collect text)))

(defun load-terrain (filename)
  "The terrain in a .map file: the rows after the line that says \"map\"."
  (make-terrain (or (rest (member "map" (trimmed-lines filename) :test #'string-equal))
                    (error "~a has no rows after a line that says \"map\"." filename))))

(defun load-scenarios (filename)
  "A (start goal length) list for each row of a .scen file."
  (loop for line in (rest (trimmed-lines filename))
        for (x y goal-x goal-y length)
          = (let ((*read-default-float-format* 'double-float) (*read-eval* nil))
              ;; The bucket and the map's name come before the second tab.
              (with-input-from-string
                  (in line :start (position #\Tab line :start (1+ (position #\Tab line))))
                (last (loop repeat 7 collect (read in)) 5)))
        collect (list (list x y) (list goal-x goal-y) length)))

(defun make-route (terrain start goal)
  "The problem of crossing TERRAIN from START to GOAL."
  (let ((problem (gensym "ROUTE")))
    (setf (get problem 'terrain) terrain
          (get problem 'start-state) start
          (get problem 'goal-state) goal)
    problem))

(defun successors (problem state)
  "The steps to the free cells around STATE."
  (let ((terrain (get problem 'terrain)))
    (flet ((free-p (x y)
             (and (array-in-bounds-p terrain y x) (aref terrain y x))))
      (loop with (x y) = state
            for (action dx dy) in '((n 0 -1) (s 0 1) (e 1 0) (w -1 0)
                                    (ne 1 -1) (nw -1 -1) (se 1 1) (sw -1 1))
            for straight = (or (zerop dx) (zerop dy))
            when (and (free-p (+ x dx) (+ y dy))
                      (or straight (and (free-p (+ x dx) y) (free-p x (+ y dy)))))
              collect (list (list (+ x dx) (+ y dy)) action (if straight 1 (diagonal-cost)))))))

(defun make-child (node successor)
  "The node one step after NODE."
  (destructuring-bind (cell action length) successor
    (list cell (cons action (second node)) (+ (third node) length))))

(defun goal-test (problem cell)
  "True if the route ends in CELL."
  (equal cell (get problem 'goal-state)))

(defun h (node goal)
  "The octile distance: the length of the path to GOAL if nothing were in the way."
  (let ((across (abs (- (first goal) (first (first node)))))
        (down (abs (- (second goal) (second (first node))))))
    (+ (abs (- across down)) (* (min across down) (diagonal-cost)))))

(defun f (node goal)
  "The length so far, plus the least that can remain."
  (+ (third node) (h node goal)))

(defun sample-problems ()
  "Two routes on a small map."
  (let ((terrain (make-terrain '("................"
                                 "....TT......@..."
                                 "...TTTT.....@..."
                                 "....TT...@@@@..."
                                 "............@..."
                                 ".......T....@..."
                                 "................"))))
    (list (list "past the trees" (make-route terrain '(0 2) '(10 1)))
          (list "round the wall" (make-route terrain '(10 2) '(15 4))))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (destructuring-bind (&optional map scenarios) (rlisp:command-line-arguments)
    (if map
        (loop with terrain = (load-terrain map)
              for (start goal length) in (load-scenarios (or scenarios (format nil "~a.scen" map)))
              do (format t "~a to ~a: ~,5f, published ~,5f~%"
                         start goal (second (a* (make-route terrain start goal))) length))
        (loop for (name problem) in (sample-problems)
              do (format t "~a: ~{~(~{~a~^ ~}~) (~,3f)~}~%" name (a* problem))))))
