;;;; The package of maze.lisp, and the reader of maze files.  That takes a maze as people really
;;;; write one, and otherwise says which line is at fault.  READ-MAZE, at the end, is the way in.

;;; The helpers have a package of their own, so that they can't collide with the
;;; user's.  Only the names imported here are shared.
(defpackage #:rlisp/maze (:use #:common-lisp))
(in-package #:rlisp/maze)

(import '(cl-user::load-maze-problem cl-user::sample-problems
          cl-user::successors cl-user::make-child cl-user::goal-test
          cl-user::g cl-user::h cl-user::f
          cl-user::maze cl-user::start-state cl-user::goal-state
          cl-user::north cl-user::south cl-user::east cl-user::west))

;;; This is called above its definition.
#-rlisp
(declaim (ftype function problem-grid))

;;; Lines of a maze file

(defstruct (line (:constructor make-line
                     (number raw &aux (text (string-right-trim '(#\Space #\Tab #\Return) raw)))))
  "A line of a file: RAW as it stands, and TEXT without the white space at its end."
  number raw text)

#-rlisp
(defun read-ascii (file)
  "The text of FILE without the byte-order marks, carriage returns and UTF-16 zeros
that rlisp's streams drop by themselves."
  (with-open-file (in file :element-type '(unsigned-byte 8))
    (with-output-to-string (out)
      (loop for byte = (read-byte in nil)
            while byte
            unless (member byte '(0 13 #xBB #xBF #xEF #xFE #xFF))
              do (write-char (code-char byte) out)))))

(defun split-at-returns (text &optional (start 0))
  "The parts of TEXT, from START on, that carriage returns separate."
  (let ((end (position #\Return text :start start)))
    (cond ((null end) (list (if (zerop start) text (subseq text start))))
          ((= (1+ end) (length text)) (list (subseq text start end)))
          (t (cons (subseq text start end) (split-at-returns text (1+ end)))))))

(defun read-lines (file)
  "The lines of FILE.  A carriage return alone ends one too, as it did on old Macs."
  (with-open-stream (in #+rlisp (open file) #-rlisp (make-string-input-stream (read-ascii file)))
    (loop with number = 0
          for text = (read-line in nil)
          while text
          nconc (mapcar (lambda (part) (make-line (incf number) part)) (split-at-returns text)))))

(defun reject (file line control &rest arguments)
  "Signal an error about FILE and, unless it is NIL, its LINE."
  (error "~a~@[, line ~d~]: ~?" file (and line (line-number line)) control arguments))

(defun line-width (line)
  "The number of characters in LINE, up to the last that shows."
  (length (line-text line)))

(defun blank-p (line)
  "True if nothing shows on LINE."
  (zerop (line-width line)))

(defun cell-kind (character)
  "What CHARACTER stands for in a maze, or NIL."
  (case character
    (#\Space :floor)
    ((#\% #\#) :wall)
    ((#\S #\s #\P #\p) :start)
    ((#\G #\g #\.) :goal)))

(defun wall-p (character)
  "True if CHARACTER stands for a wall."
  (eq (cell-kind character) :wall))

;;; What stands above the grid

(defun figures-p (line)
  "True if LINE has digits, and otherwise only what might stand between them."
  (let ((text (line-text line)))
    (and (every (lambda (c) (or (digit-char-p c) (find c " ,;xX*.+-\"") (char= c #\Tab))) text)
         (some #'digit-char-p text))))

(defun line-figures (line)
  "The whole numbers on LINE, or NIL if one has a sign or a fraction."
  (let ((text (line-text line))
        (end 0))
    (and (not (find-if (lambda (c) (find c ".+-")) text))
         (loop for start = (position-if #'digit-char-p text :start end)
               while start
               do (setf end (or (position-if-not #'digit-char-p text :start start) (length text)))
               collect (parse-integer text :start start :end end)))))

(defun title-p (line next)
  "True if LINE reads as words.  A spoilt first row does not: it has a single kind of
stray letter, or it starts with a wall and is as wide as the NEXT line."
  (let* ((text (line-text line))
         (strays (remove-if (lambda (c) (or (cell-kind c) (not (alphanumericp c)))) text)))
    (and (plusp (length strays))
         (find (char strays 0) strays :test #'char/=)
         (not (and next
                   (= (line-width line) (line-width next))
                   (wall-p (char text 0))
                   (not (find #\Space text)))))))

(defun split-preamble (lines)
  "Two values: the lines of figures above the grid, and the lines after those and any title."
  (let ((figures '())
        (body lines))
    (loop for (line . more) on lines
          do (cond ((blank-p line))
                   ((figures-p line) (push line figures) (setf body more))
                   ((title-p line (first more)) (setf body more))
                   (t (return))))
    (values (nreverse figures) body)))

(defun header-size (file figures)
  "The (width height) on the lines in FIGURES, and the line where it starts; NIL without any."
  (loop for (line previous) on (reverse figures)
        for numbers = (line-figures line)
        do (cond ((= (length numbers) 2)
                  (return (values numbers line)))
                 ((and previous (= 1 (length numbers) (length (line-figures previous))))
                  (return (values (append (line-figures previous) numbers) previous))))
        finally (when figures
                  (reject file (first figures)
                          "the header should be a width and a height, like \"22 10\", not ~s"
                          (line-text (first figures))))))

;;; The grid

(defun widest (rows)
  "The width of the widest of ROWS."
  (reduce #'max rows :key #'line-width :initial-value 0))

(defun walled-p (rows)
  "True if a wall runs round ROWS.  It may have gaps, and have lost its right or lower side."
  (flet ((mostly-wall-p (side)
           (> (* 2 (count-if #'wall-p side)) (length side)))
         (column (x)
           (loop for row in rows
                 collect (if (< x (line-width row)) (char (line-text row) x) #\Space))))
    (and (>= (length rows) 3)
         (mostly-wall-p (line-text (first rows)))
         (mostly-wall-p (column 0))
         (or (mostly-wall-p (line-text (first (last rows))))
             (mostly-wall-p (column (1- (line-width (first rows)))))))))

(defun grid-rows (body size)
  "The lines of BODY that are rows of a maze whose header gives SIZE, which may be NIL.
A blank line is a row of open floor only where no wall runs round the maze."
  (let* ((start (position-if-not #'blank-p body))
         (end (1+ (position-if-not #'blank-p body :from-end t)))
         (rows (subseq body start end))
         (marked (remove-if #'blank-p rows)))
    (cond ((eql (length rows) (second size)) rows)
          ((walled-p marked) marked)
          ((null size) rows)
          ;; Of the rows that are lacking, those spelt out in spaces below the grid are
          ;; its own.  Blank lines above it make up the rest.
          (t (let* ((below (count (first size) (nthcdr end body)
                                  :key (lambda (line) (length (line-raw line)))))
                    (lacking (max 0 (- (second size) (length rows) below))))
               (subseq body (max 0 (- start lacking)) end))))))

(defun check-size (file header rows width height)
  "Signal an error unless ROWS fit the WIDTH and HEIGHT given on the line HEADER."
  (let ((wide (find-if (lambda (row) (> (line-width row) width)) rows)))
    (cond ((and wide (< (count width rows :key #'line-width :test #'<) (/ (length rows) 2)))
           (reject file wide "this row is ~d wide, but the header gives a width of ~d"
                   (line-width wide) width))
          ((or wide
               (> (length rows) height)
               (and (or (< (widest rows) width) (< (length rows) height)) (walled-p rows)))
           (reject file header "the header gives a width of ~d and a height of ~d, ~
                                but the grid is ~d wide and ~d high"
                   width height (widest rows) (length rows)))
          ((> (* width height) 100000000)
           (reject file header "the header's size, ~d by ~d, is over 100 million cells"
                   width height)))))

(defun check-right-wall (file rows)
  "Signal an error if a solid wall runs round ROWS but for one row, which has lost or gained
a character.  Read as it stands, it would be another maze."
  (flet ((solid-p (row) (not (find-if-not #'wall-p (line-text row))))
         (closed-p (row)
           (let ((text (line-text row)))
             (and (plusp (length text))
                  (wall-p (char text 0))
                  (wall-p (char text (1- (length text))))))))
    (when (and (cddr rows) (every #'closed-p rows)
               (solid-p (first rows)) (solid-p (first (last rows))))
      (let* ((width (second (sort (mapcar #'line-width (subseq rows 0 3)) #'<)))
             (odd (remove-if (lambda (row) (<= (line-width row) width (length (line-raw row))))
                             rows)))
        (when (= (length odd) 1)
          (reject file (first odd) "this row is ~d wide, but the others are ~d wide"
                  (line-width (first odd)) width))))))

(defun fill-grid (file rows grid)
  "Copy ROWS into GRID, as %, S and G.  Return the start and the goal as two values."
  (let ((cells (make-array (array-total-size grid) :element-type 'character :displaced-to grid))
        (start nil) (goal nil))
    (loop for row in rows
          for text = (line-text row)
          for y from 0
          do (flet ((mark (x letter earlier what)
                      (when earlier
                        (reject file row "a second ~a in column ~d; the first is on line ~d, ~
                                          and a maze has only one ~a"
                                what (1+ x) (line-number (nth (second earlier) rows)) what))
                      (setf (aref grid y x) letter)
                      (list x y)))
               ;; Most rows can be copied as they are, which is much quicker.
               (if (= (length text) (+ (count #\% text) (count #\Space text)))
                   (replace cells text :start1 (* y (array-dimension grid 1)))
                   (dotimes (x (length text))
                     (case (cell-kind (char text x))
                       (:floor)
                       (:wall (setf (aref grid y x) #\%))
                       (:start (setf start (mark x #\S start "start")))
                       (:goal (setf goal (mark x #\G goal "goal")))
                       (t (reject file row "unknown character '~:c' (U+~4,'0x) in column ~d; ~
                                            a maze is made of %, spaces, S and G"
                                  (char text x) (char-code (char text x)) (1+ x))))))))
    (values (or start (reject file nil "the maze has no start; mark one cell with S"))
            (or goal (reject file nil "the maze has no goal; mark one cell with G")))))

(defun read-maze (filename &optional (fill #'fill-grid))
  "Three values: the grid of the maze in FILENAME, and the start and the goal that FILL finds."
  (let ((lines (read-lines filename)))
    (multiple-value-bind (figures body) (split-preamble lines)
      (cond ((every #'blank-p lines)
             (reject filename nil "the file is empty"))
            ((every #'blank-p body)
             (reject filename nil "there is no grid; a maze is rows of %, spaces, S and G")))
      (multiple-value-bind (size header) (header-size filename figures)
        (let* ((rows (grid-rows body size))
               (width (if size (first size) (widest rows)))
               (height (if size (second size) (length rows))))
          (check-size filename header rows width height)
          (check-right-wall filename rows)
          (let ((grid (make-array (list height width)
                                  :element-type 'character :initial-element #\Space)))
            (multiple-value-bind (start goal) (funcall fill filename rows grid)
              (values grid start goal))))))))

(provide "support/maze-kit")
