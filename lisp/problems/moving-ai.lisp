;;;; moving-ai.lisp: eight-way paths on the game maps of the Moving AI benchmarks.
;;;;
;;;; A state is (x y) from the top left.  A straight step costs 1 and a diagonal one the square
;;;; root of 2.  A step stays on land or stays in water, and so must both cells beside a diagonal.

(require "support/maze-kit" (merge-pathnames "../support/maze-kit.lisp" (or *load-truename* "")))

(defpackage #:rlisp/moving-ai
  (:use #:common-lisp)
  (:import-from #:rlisp/maze
                #:read-lines #:make-line #:line-text #:line-width #:blank-p #:reject))
(in-package #:rlisp/moving-ai)

(import '(cl-user::make-terrain cl-user::load-terrain cl-user::load-scenarios cl-user::make-route
          cl-user::load-route-problem cl-user::load-scenario-problems
          cl-user::successors cl-user::make-child cl-user::goal-test
          cl-user::g cl-user::h cl-user::f cl-user::maze cl-user::start-state cl-user::goal-state
          cl-user::n cl-user::s cl-user::e cl-user::w
          cl-user::ne cl-user::nw cl-user::se cl-user::sw))

;;; The problem

(defun diagonal-cost ()
  "The square root of 2, to 30 binary places.  Sums of it are then exact, so two equally
long paths never differ by a rounding error, which A* would take for a shortcut."
  (load-time-value (/ (round (* (sqrt 2d0) (expt 2 30))) (expt 2d0 30))))

(defun successors (problem state)
  "The steps to the cells around STATE that are of its own kind: land, or water."
  (let* ((terrain (get problem 'maze))
         (x (first state))
         (y (second state))
         (kind (aref terrain y x)))
    (flet ((free-p (x y)
             (and (< -1 x (array-dimension terrain 1))
                  (< -1 y (array-dimension terrain 0))
                  (eql (aref terrain y x) kind))))
      (loop for (action dx dy) in '((n 0 -1) (s 0 1) (e 1 0) (w -1 0)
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

(defun g (node)
  "The length of the path to NODE."
  (third node))

(defun h (node goal)
  "The octile distance: the length of the path to GOAL if nothing were in the way."
  (let ((across (abs (- (first goal) (first (first node)))))
        (down (abs (- (second goal) (second (first node))))))
    (+ (abs (- across down)) (* (min across down) (diagonal-cost)))))

(defun f (node goal)
  "The length so far, plus the least that can remain."
  (+ (third node) (h node goal)))

(defun make-route (terrain start goal)
  "The problem of crossing TERRAIN from START to GOAL."
  (let ((problem (gensym "ROUTE")))
    (setf (get problem 'maze) terrain
          (get problem 'start-state) start
          (get problem 'goal-state) goal)
    problem))

;;; Fields of a line

(defun fields (line)
  "The words on LINE, between spaces or tabs."
  (loop with text = (substitute #\Space #\Tab (line-text line))
        with end = 0
        for start = (position #\Space text :start end :test #'char/=)
        while start
        do (setf end (or (position #\Space text :start start) (length text)))
        collect (subseq text start end)))

(defun whole-number (text)
  "The number that TEXT spells, if it is nothing but digits."
  (and (plusp (length text)) (every #'digit-char-p text) (parse-integer text)))

(defun decimal-number (text)
  "The double float that TEXT spells, if it is like 12 or 3.414."
  (let ((digits (whole-number (remove #\. text :count 1)))
        (places (- (length text) 1 (or (position #\. text) (1- (length text))))))
    (and digits (< (length text) 100) (float (/ digits (expt 10 places)) 1d0))))

(defun begins-with-p (word line)
  "True if WORD is the first on LINE."
  (equalp word (first (fields line))))

;;; Maps

(defun terrain-of (file rows width)
  "An array, row then column, of the lines ROWS: a space is land, ~ is water and % is blocked."
  (dolist (row rows)
    (unless (= (line-width row) width)
      (reject file row "this row is ~d wide, but the map's width is ~d" (line-width row) width)))
  (let ((terrain (make-array (list (length rows) width) :element-type 'character)))
    (loop for row in rows
          for y from 0
          do (loop for mark across (line-text row)
                   for x from 0
                   do (setf (aref terrain y x)
                            (case mark
                              ((#\. #\G #\S) #\Space)
                              ((#\@ #\O #\T) #\%)
                              (#\W #\~)
                              (t (reject file row "unknown character '~:c' in column ~d; a map is ~
                                                   made of . G S W @ O and T"
                                         mark (1+ x)))))))
    terrain))

(defun make-terrain (rows)
  "The terrain that the strings in ROWS show, in the marks of a .map file."
  (terrain-of "The map"
              (loop for row in rows for number from 1 collect (make-line number row))
              (length (first rows))))

(defun header-figure (file header name)
  "The number after the word NAME in HEADER, a list of lines, and the line that it is on."
  (let ((line (find name header :test #'begins-with-p)))
    (values (or (and line (= (length (fields line)) 2) (whole-number (second (fields line))))
                (reject file line "the header needs a line like \"~a 49\"" name))
            line)))

(defun load-terrain (filename)
  "The terrain in a .map file."
  (let* ((lines (remove-if #'blank-p (read-lines filename)))
         (body (or (member '("map") lines :key #'fields :test #'equalp)
                   (reject filename nil "the header must end with a line that says \"map\"")))
         (header (ldiff lines body)))
    (multiple-value-bind (height line) (header-figure filename header "height")
      (unless (= height (length (rest body)))
        (reject filename line "the header gives a height of ~d, but the map has ~d row~:p"
                height (length (rest body)))))
    (terrain-of filename (rest body) (header-figure filename header "width"))))

(defun checked-route (terrain start goal file line)
  "The route from START to GOAL.  If one is no place to stand, LINE of FILE is at fault."
  (loop for (x y) in (list start goal)
        for role in '("start" "goal")
        do (cond ((not (array-in-bounds-p terrain y x))
                  (reject file line "the ~a ~d,~d is outside the map, which is ~d wide and ~d high"
                          role x y (array-dimension terrain 1) (array-dimension terrain 0)))
                 ((eql (aref terrain y x) #\%)
                  (reject file line "the ~a ~d,~d is blocked; places are X,Y, counted from 0 ~
                                     at the top left"
                          role x y))))
  (make-route terrain start goal))

(defun load-route-problem (filename &optional x y goal-x goal-y)
  "The problem of crossing the map in FILENAME from X and Y to GOAL-X and GOAL-Y."
  (unless goal-y
    (reject filename nil "a map has no start or goal of its own; solve its .scen file"))
  (checked-route (load-terrain filename) (list x y) (list goal-x goal-y) filename nil))

;;; Scenarios

(defstruct scenario
  "A LINE of a .scen file.  MAP is a file's name, and SIZE its (width height)."
  line map size start goal length)

(defun parse-scenario (file line)
  "The scenario on LINE.  The figures are counted from the end, since a map's name may have spaces."
  (let* ((fields (fields line))
         (figures (mapcar #'whole-number (butlast (last fields 7))))
         (length (decimal-number (first (last fields)))))
    (unless (and (>= (length fields) 9) length (every #'identity figures))
      (reject file line "a scenario is a bucket, a map, its width and height, the start's x and y, ~
                         the goal's x and y, and a length, between spaces or tabs"))
    (make-scenario :line line :map (format nil "~{~a~^ ~}" (butlast (rest fields) 7))
                   :size (subseq figures 0 2) :start (subseq figures 2 4) :goal (subseq figures 4)
                   :length length)))

(defun read-scenarios (file)
  "The scenarios in FILE.  Files that were joined have several lines that give the version."
  (or (loop for line in (read-lines file)
            unless (or (blank-p line) (begins-with-p "version" line))
              collect (parse-scenario file line))
      (reject file nil "there are no scenarios in it")))

(defun load-scenarios (filename)
  "A (start goal length) list for each row of a .scen file."
  (loop for row in (read-scenarios filename)
        collect (list (scenario-start row) (scenario-goal row) (scenario-length row))))

(defun find-map (file scenario)
  "The map of SCENARIO: where it says, or beside its FILE, or named as FILE is without .scen."
  (flet ((folder-end (name)
           (1+ (or (position-if (lambda (c) (find c "/\\")) name :from-end t) -1))))
    (let* ((file (namestring file))
           (folder (subseq file 0 (folder-end file)))
           (name (scenario-map scenario))
           (stem (search ".scen" file :from-end t)))
      (or (find-if (lambda (place) (and place (ignore-errors (pathname-name (probe-file place)))))
                   (list (concatenate 'string folder name)
                         (concatenate 'string folder (subseq name (folder-end name)))
                         (and stem (subseq file 0 stem))
                         name))
          (reject file (scenario-line scenario)
                  "its map, ~a, is not beside it; name the map too" name)))))

(defun scenario-problem (file scenario terrain)
  "The problem that SCENARIO, of FILE, sets on TERRAIN."
  (let ((size (reverse (array-dimensions terrain)))
        (line (scenario-line scenario)))
    (unless (equal size (scenario-size scenario))
      (reject file line "this is for a map of ~{~d by ~d~}, but the map is ~{~d by ~d~}"
              (scenario-size scenario) size))
    (checked-route terrain (scenario-start scenario) (scenario-goal scenario) file line)))

(defun load-scenario-problems (filename &optional map number)
  "A (problem x y goal-x goal-y length) list for each scenario in FILENAME, or for the one with
that NUMBER, from 1.  They are set on the file MAP, or else on the maps that they name."
  (let ((scenarios (read-scenarios filename))
        (terrains (make-hash-table :test #'equal)))
    (when (and number (not (<= 1 number (length scenarios))))
      (reject filename nil "there is no scenario ~d; they go from 1 to ~d"
              number (length scenarios)))
    (loop for scenario in (if number (list (nth (1- number) scenarios)) scenarios)
          for name = (or map (scenario-map scenario))
          for terrain = (or (gethash name terrains)
                            (setf (gethash name terrains)
                                  (load-terrain (or map (find-map filename scenario)))))
          collect `(,(scenario-problem filename scenario terrain)
                    ,@(scenario-start scenario) ,@(scenario-goal scenario)
                    ,(scenario-length scenario)))))
