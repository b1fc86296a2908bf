;;;; Drawing a search as SVG.  Inside a grid, a cell is one unit wide.

(in-package #:rlisp/draw)

(defun escape (text)
  "TEXT as it must be written in XML or HTML to remain text."
  (with-output-to-string (out)
    (loop for character across text
          for code = (char-code character)
          do (cond ((or (< code 32) (<= #xFFFE code #xFFFF)) (write-char #\Space out))
                   ((or (find character "<>&\"'") (> code 126)) (format out "&#~d;" code))
                   (t (write-char character out))))))

(defun markup (out control &rest arguments)
  "Like FORMAT, but each ' in CONTROL is written as a double quote, which saves backslashes."
  (apply #'format out (substitute #\" #\' control) arguments))

(defun shades ()
  "The colours of explored cells, from the first explored to the last."
  (loop for step below 48
        collect (format nil "#~(~{~2,'0x~}~)"
                        (loop for early in '(222 240 252)
                              for late in '(58 124 204)
                              collect (round (+ (* early (- 47 step)) (* late step)) 47)))))

(defun cell-position (scene cell)
  "The (x y) of the top left corner of CELL."
  (multiple-value-bind (y x) (floor cell (scene-width scene))
    (list x y)))

;;; The layers of a grid

(defun write-cells (scene cells colour out)
  "Fill CELLS, which are in order, with COLOUR.  Each unbroken stretch of a row is one rectangle."
  (markup out "<path fill='~a' shape-rendering='crispEdges' d='" colour)
  (loop with stretch = 0
        for (cell next) on cells
        do (incf stretch)
           (unless (and (eql next (1+ cell)) (plusp (mod next (scene-width scene))))
             (multiple-value-bind (y x) (floor cell (scene-width scene))
               (format out "M~d ~dh-~dv1h~:*~dz" (1+ x) y (shiftf stretch 0)))))
  (markup out "'/>~%"))

(defun write-explored (scene run out)
  "Shade the cells that RUN explored, darker as it went on."
  (loop with cells = (run-explored run)
        with total = (length cells)
        with shades = (shades)
        for shade in shades
        for step from 1
        for done = 0 then end
        for end = (ceiling (* step total) (length shades))
        when (< done end)
          do (let ((band (loop repeat (- end done) collect (pop cells))))
               (write-cells scene (sort band #'<) shade out))))

(defun write-thin-walls (scene out)
  "Draw the walls of a dog maze."
  (markup out "<path stroke='#2b3245' stroke-width='.1' stroke-linecap='square' d='")
  (dotimes (cell (scene-cells scene))
    (loop with (x y) = (cell-position scene cell)
          for (dx dy line) in '((0 0 "h1") (0 0 "v1") (0 1 "h1") (1 0 "v1"))
          for side from 0
          when (closed-p scene cell side)
            do (format out "M~d ~d~a" (+ x dx) (+ y dy) line)))
  (markup out "'/>~%"))

(defun write-trail (scene run out)
  "Draw the path of RUN: a line in a maze, and blobs of yogurt along it for the dog."
  (let ((points (loop for cell in (run-path run) collect (cell-position scene cell)))
        (dog (eq (scene-kind scene) :dog)))
    (when points
      (markup out "<g class='trail' fill='none' stroke='#f59e0b' stroke-linecap='round' ~
                   stroke-linejoin='round'>~%~
                   <polyline stroke-width='~,2f' points='~:{~d.5,~d.5 ~}'/>~%"
              ;; On a huge maze the line is wider than a cell, or it could not be seen.
              (if dog 0.06 (max 0.4 (/ (scene-width scene) 400.0)))
              points)
      (when dog
        (markup out "~:{<circle cx='~d.5' cy='~d.5' r='.13' fill='#fff' stroke-width='.05'/>~%~}"
                points))
      (write-line "</g>" out))))

(defun write-marker (scene cell role out)
  "Draw the start or the goal, as ROLE says, on CELL."
  (markup out "<g transform='translate(~{~d.5 ~d.5~})'>" (cell-position scene cell))
  (cond ((eq (scene-kind scene) :maze)
         (markup out "<circle r='.5' fill='~:[#dc2626~;#15803d~]'/><text y='.25' font-size='.7' ~
                      font-weight='bold' text-anchor='middle' fill='#fff'>~:*~:[G~;S~]</text>"
                 (eq role :start)))
        ((eq role :start)
         (markup out "<title>the dog</title><circle r='.26' fill='#d9a066'/>~
                      <path d='M-.23-.14l-.06.2M.23-.14l.06.2' stroke='#6b4423' stroke-width='.15' ~
                      stroke-linecap='round'/><path d='M-.09-.05h0M.09-.05h0M-.02.09h.04' ~
                      stroke='#222' stroke-width='.07' stroke-linecap='round'/>"))
        (t
         (markup out "<title>peanut butter</title>~
                      <rect x='-.22' y='-.18' width='.44' height='.48' rx='.07' fill='#b9772e'/>~
                      <path d='M-.2-.31h.4v.13h-.4z' fill='#dc2626'/>~
                      <path d='M-.22-.04h.44v.2h-.44z' fill='#fff7e0'/>")))
  (write-line "</g>" out))

(defun write-overlay (scene run out)
  "Draw all that lies over the explored cells: the walls, the path, the start and the goal."
  (if (eq (scene-kind scene) :dog)
      (write-thin-walls scene out)
      (write-cells scene (wall-cells scene) "#2b3245" out))
  (write-trail scene run out)
  (dolist (dot (scene-dots scene))
    (markup out "<circle class='dot' ~{cx='~d.5' cy='~d.5'~} r='.25' fill='#dc2626'/>~%"
            (cell-position scene dot)))
  (when (run-goal scene run)
    (write-marker scene (run-goal scene run) :goal out))
  (write-marker scene (scene-start scene) :start out))

(defun write-board (scene frame out)
  "Draw the tiles of a FRAME from PUZZLE-FRAMES."
  (destructuring-bind (tiles moved) (rest frame)
    (markup out "<rect width='~d' height='~:*~d' rx='.12' fill='#2b3245'/>~%" (scene-width scene))
    (dotimes (cell (length tiles))
      (unless (eql (aref tiles cell) 0)
        (markup out "<g transform='translate(~{~d ~d~})'>~
                     <rect x='.05' y='.05' width='.9' height='.9' rx='.1' ~
                     fill='~:[#def0fc~;#f59e0b~]'/>~
                     <text x='.5' y='.67' font-size='.48' text-anchor='middle'>~d</text></g>~%"
                (cell-position scene cell) (eql cell moved) (aref tiles cell))))))

;;; Whole pictures

(defun write-label (x y size text out)
  "Write TEXT with its baseline starting at X and Y."
  (markup out "<text x='~d' y='~d' font-size='~d'>~a</text>~%" x y size (escape text)))

(defun write-heading (run x y out)
  "Write the name and the figures of RUN."
  (write-label x y 14 (format nil "~a: ~a~@[; ~a~]" (run-name run) (run-summary run) (run-note run))
               out))

(defun write-grid-pictures (scene runs out)
  "Draw a maze for each of RUNS, two to a row, over a key.  Return the width and height used."
  (let* ((scale (min (if (eq (scene-kind scene) :dog) 56 28)
                     (/ (if (rest runs) 480 960) (max (scene-width scene) (scene-height scene)))))
         (width (+ 20 (max 300 (ceiling (* scale (scene-width scene))))))
         (height (+ 44 (ceiling (* scale (scene-height scene)))))
         (bottom (+ 40 (* height (ceiling (length runs) 2)))))
    (loop for run in runs
          for index from 0
          for x = (+ 20 (* width (mod index 2)))
          for y = (+ 56 (* height (floor index 2)))
          do (write-heading run x y out)
             (markup out "<g transform='translate(~d ~d) scale(~,4f)'>~%" x (+ y 10) (float scale))
             (when (water-cells scene)
               (write-cells scene (water-cells scene) "#2aa1b3" out))
             (write-explored scene run out)
             (write-overlay scene run out)
             (write-line "</g>" out))
    (write-label 20 (+ bottom 10) 12 "explored first" out)
    (loop for shade in (shades)
          for x from 112 by 2
          do (markup out "<path fill='~a' d='M~d ~dh2v12h-2z'/>~%" shade x bottom))
    (write-label 216 (+ bottom 10) 12 "last" out)
    (values (+ 20 (* width (min 2 (length runs)))) (+ bottom 30))))

(defun write-puzzle-pictures (scene runs out)
  "Draw the boards of each of RUNS, eight to a row.  Return the width and height used."
  (let ((side (* 24 (scene-width scene)))
        (y 56))
    (dolist (run runs)
      (write-heading run 20 y out)
      (loop for frame in (puzzle-frames scene run)
            for index from 0
            for x = (+ 20 (* (+ side 16) (mod index 8)))
            do (when (and (plusp index) (zerop (mod index 8)))
                 (incf y (+ side 30)))
               (write-label x (+ y 22) 12 (first frame) out)
               (markup out "<g transform='translate(~d ~d) scale(24)'>~%" x (+ y 28))
               (write-board scene frame out)
               (write-line "</g>" out))
      (incf y (+ side 58)))
    (values (+ 24 (* 8 (+ side 16))) (- y 10))))

(defun write-svg (scene runs out)
  "Write an SVG document that shows RUNS in SCENE."
  (require-picture scene)
  (let ((body (make-string-output-stream)))
    (multiple-value-bind (width height)
        (if (eq (scene-kind scene) :puzzle)
            (write-puzzle-pictures scene runs body)
            (write-grid-pictures scene runs body))
      (markup out "<svg xmlns='http://www.w3.org/2000/svg' width='~d' height='~d' ~
                   viewBox='0 0 ~2:*~d ~d' font-family='sans-serif' fill='#1c2130'>~%~
                   <title>~a</title>~%<rect width='100%' height='100%' fill='#fff'/>~%"
              width height (escape (scene-title scene)))
      (write-label 20 28 17 (scene-title scene) out)
      (write-string (get-output-stream-string body) out)
      (write-line "</svg>" out))))
