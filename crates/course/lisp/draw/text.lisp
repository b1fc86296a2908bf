;;;; Drawing a search in the terminal.

(in-package #:rlisp/draw)

(defstruct (panel (:constructor make-panel (caption width lines)))
  "A block of text under a caption.  Each line shows WIDTH characters, not counting colour codes."
  caption width lines)

(defun write-panels (panels out columns)
  "Write PANELS side by side, in as many rows as it takes to keep within COLUMNS."
  (let* ((width (loop for panel in panels
                      maximize (max (panel-width panel) (length (panel-caption panel)))))
         (across (max 1 (floor (+ columns 3) (+ width 3)))))
    (flet ((write-row (row text-of width-of)
             (let ((line (format nil "~:{~a~va~}"
                                 (loop for panel in row
                                       collect (list (funcall text-of panel)
                                                     (- (+ width 3) (funcall width-of panel))
                                                     "")))))
               (write-line (string-right-trim " " line) out))))
      (loop for more = panels then (nthcdr across more)
            for row = (loop for panel in more repeat across collect panel)
            while row
            do (write-row row #'panel-caption (lambda (panel) (length (panel-caption panel))))
               (dotimes (y (length (panel-lines (first row))))
                 (write-row row (lambda (panel) (nth y (panel-lines panel))) #'panel-width))
               (terpri out)))))

(defun paint (text role colour)
  "TEXT, in the terminal's colour for ROLE if COLOUR is true."
  (let ((code (and colour (case role
                            (:wall "90;100") (:explored "36") (:path "1;33")
                            (:start "1;30;42") (:goal "1;97;41") (:dot "1;31") (:water "34")))))
    (if code
        (format nil "~c[~am~a~c[0m" (code-char 27) code text (code-char 27))
        text)))

(defun glyph-table (kind colour)
  "A property list from each role that a cell can have to the text that shows it."
  (loop for role in '(:floor :wall :explored :path :start :goal :dot :water)
        for glyph across (if (eq kind :dog) " %.oDP" " %.*SGo~")
        append (list role (paint (string glyph) role colour))))

(defun cell-glyphs (scene run colour)
  "A vector of the text that shows each cell of SCENE after RUN."
  (let* ((table (glyph-table (scene-kind scene) colour))
         (glyphs (make-array (scene-cells scene) :initial-element " ")))
    (loop for (role cells) on (list :wall (wall-cells scene)
                                    :water (water-cells scene)
                                    :explored (run-explored run)
                                    :path (run-path run)
                                    :dot (scene-dots scene)
                                    :goal (remove nil (list (run-goal scene run)))
                                    :start (list (scene-start scene)))
            by #'cddr
          do (dolist (cell cells)
               (setf (aref glyphs cell) (getf table role))))
    glyphs))

(defun maze-panel (scene run colour)
  "A maze, with one character to a cell."
  (let ((glyphs (cell-glyphs scene run colour))
        (width (scene-width scene)))
    (make-panel (run-name run) width
                (loop for start below (length glyphs) by width
                      collect (format nil "~{~a~}"
                                      (coerce (subseq glyphs start (+ start width)) 'list))))))

(defun dog-panel (scene run colour)
  "A dog maze, with its walls between the cells.  A wall on either side of a line shows."
  (let ((glyphs (cell-glyphs scene run colour))
        (width (scene-width scene))
        (height (scene-height scene)))
    (labels ((closed (x y side)
               (and (< -1 x width) (< -1 y height) (closed-p scene (+ x (* y width)) side)))
             (line-above (y)
               (format nil "~{+~:[   ~;---~]~}+"
                       (loop for x below width collect (or (closed x y 0) (closed x (1- y) 2)))))
             (line-through (y)
               (format nil "~{~:[ ~;|~]~@[ ~a ~]~}"
                       (loop for x to width
                             collect (or (closed x y 1) (closed (1- x) y 3))
                             collect (and (< x width) (aref glyphs (+ x (* y width))))))))
      (make-panel (run-name run) (1+ (* 4 width))
                  (loop for y to height
                        collect (line-above y)
                        when (< y height) collect (line-through y))))))

(defun board-panel (frame colour)
  "One board of a puzzle, from PUZZLE-FRAMES."
  (destructuring-bind (caption tiles moved) frame
    (let ((width (isqrt (length tiles))))
      (flet ((tile-text (cell)
               (paint (format nil "~2@a" (if (eql (aref tiles cell) 0) "_" (aref tiles cell)))
                      (and (eql cell moved) :path) colour)))
        (make-panel caption (1- (* 3 width))
                    (loop for start below (length tiles) by width
                          collect (format nil "~{~a~^ ~}"
                                          (loop for cell from start repeat width
                                                collect (tile-text cell)))))))))

(defun write-actions (run out columns)
  "List the actions of RUN, wrapped at COLUMNS."
  (when (run-actions run)
    (format out "~a:" (run-name run))
    (loop with column = (1+ (length (run-name run)))
          for action in (run-actions run)
          for word = (format nil " ~(~a~)" action)
          do (when (> (incf column (length word)) columns)
               (format out "~% ")
               (setf column (1+ (length word))))
             (write-string word out))
    (format out "~2%")))

(defun fits-p (scene columns)
  "True if the drawing of SCENE is at most COLUMNS wide, and not a great many lines long."
  (let ((dog (eq (scene-kind scene) :dog)))
    (and (<= (if dog (1+ (* 4 (scene-width scene))) (scene-width scene)) columns)
         (<= (scene-height scene) 250))))

(defun write-grids (scene runs out columns colour)
  "Draw a maze or a dog maze once for each of RUNS, and say what the marks mean."
  (let ((dog (eq (scene-kind scene) :dog)))
    (write-panels (loop for run in runs
                        collect (funcall (if dog #'dog-panel #'maze-panel) scene run colour))
                  out columns)
    (format out "~{~a ~a~^   ~}~2%"
            (loop with table = (glyph-table (scene-kind scene) colour)
                  for role in `(:start ,(if (scene-dots scene) :dot :goal) :path :explored
                                       ,@(and (water-cells scene) '(:water)))
                  for meaning in (if dog
                                     '("dog" "peanut butter" "yogurt" "explored")
                                     `("start" ,(if (scene-dots scene) "dot" "goal") "path"
                                       "explored" "water"))
                  append (list (getf table role) meaning)))))

(defun write-puzzle (scene runs out columns colour)
  "Draw the boards of a single run.  Of several runs, draw the start and list the moves."
  (let* ((all (puzzle-frames scene (first runs)))
         (frames (if (rest runs) (list (first all)) all)))
    (write-panels (loop for frame in frames collect (board-panel frame colour)) out columns)
    (when (or (rest runs) (< (length frames) (length (run-path (first runs)))))
      (dolist (run runs)
        (write-actions run out columns)))))

(defun write-figures (runs out)
  "Write a table of the costs and counts of RUNS, and then any notes."
  (let ((row "~va ~9@a~{ ~10@a~}~%")
        (width (loop for run in runs maximize (max 6 (length (run-name run))))))
    (format out row width "search" "cost" '("entered" "expanded" "maintained"))
    (dolist (run runs)
      (format out row width (run-name run) (cost-text run)
              (substitute "-" nil
                          (list (run-entered run) (run-expanded run) (run-maintained run))))))
  (dolist (run runs)
    (when (run-note run)
      (format out "~a: ~a~%" (run-name run) (run-note run)))))

(defun write-text (scene runs &optional (out *standard-output*))
  "Draw RUNS in SCENE, in colour if OUT is a terminal, and give their figures."
  (let* ((terminal (%terminal-columns out))
         (columns (or terminal 80))
         (colour (and terminal (zerop (length (ext:getenv "NO_COLOR"))))))
    (fresh-line out)
    (ecase (scene-kind scene)
      ((:maze :dog)
       (if (fits-p scene (or terminal 250))
           (write-grids scene runs out columns colour)
           (format out "At ~d by ~d, the maze is too large to draw here; SVG or HTML shows it.~2%"
                   (scene-width scene) (scene-height scene))))
      (:puzzle (write-puzzle scene runs out columns colour))
      ((nil) (dolist (run runs) (write-actions run out columns))))
    (write-figures runs out)))
