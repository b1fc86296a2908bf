;;;; The pretty printer's logical blocks, and the choice of line breaks.
;;;;
;;;; Inside the outermost block, output is collected as a list of tokens, each (kind depth . data).
;;;; When that block ends, the tokens are laid out in one pass.

(defvar *print-right-margin* nil "The width that the pretty printer fills; NIL means 80.")
(defvar *print-miser-width* 40 "A block with no more room than this breaks wherever it can.")
(defvar *print-lines* nil "How many lines the pretty printer prints of one object; NIL means all.")

(defvar *pretty-stream* nil "The string stream that takes the text of the open logical blocks.")
(defvar *pretty-tokens* '() "What the open logical blocks hold so far, newest first.")
(defvar *pretty-depth* 0 "How many logical blocks are open on *PRETTY-STREAM*.")

(defun collect-text ()
  "Make tokens of the text that has been written since the last one."
  (let ((text (%take-output *pretty-stream*)))
    (do* ((start 0 (1+ end))
          (end (position #\Newline text) (position #\Newline text :start start)))
         (nil)
      (push (list :text *pretty-depth* (subseq text start end)) *pretty-tokens*)
      (if end
          (push (list :newline *pretty-depth* :literal) *pretty-tokens*)
          (return)))))

(defun add-token (kind &rest data)
  "Record a token of KIND, after the text that has been written so far."
  (collect-text)
  (push (list* kind *pretty-depth* data) *pretty-tokens*))

(defun add-token-if-pretty (stream kind &rest data)
  "Record a token if STREAM is that of a logical block, and pretty printing is on."
  (when (and *print-pretty* (eq (%output-stream stream) *pretty-stream*))
    (apply #'add-token kind data))
  nil)

(defun pprint-newline (kind &optional stream)
  "Mark a place in a logical block where the line may be broken: always (:mandatory), if the block
does not fit (:linear), if the next part does not (:fill), or if room is very short (:miser)."
  (check-type kind (member :linear :fill :miser :mandatory))
  (add-token-if-pretty stream :newline kind))

(defun pprint-indent (relative-to n &optional stream)
  "Indent the logical block's later lines by N from its start (:block) or from here (:current)."
  (check-type relative-to (member :block :current))
  (add-token-if-pretty stream :indent relative-to (round n)))

(defun pprint-tab (kind colnum colinc &optional stream)
  "Move to a column in a logical block, as ~T does. KIND is :line, :section, :line-relative or
:section-relative."
  (check-type kind (member :line :section :line-relative :section-relative))
  (add-token-if-pretty stream :tab kind colnum colinc))

(defun call-in-block (stream function prefix per-line-p suffix)
  "Call FUNCTION on the stream of a new logical block, whose output ends up on STREAM."
  (if (eq stream *pretty-stream*)
      (let ((*pretty-depth* (progn (collect-text) (1+ *pretty-depth*))))
        (add-token :begin prefix per-line-p)
        (funcall function stream)
        (add-token :end suffix))
      (let ((*pretty-stream* (make-string-output-stream))
            (*pretty-tokens* '())
            (*pretty-depth* 0))
        (call-in-block *pretty-stream* function prefix per-line-p suffix)
        (lay-out (nreverse *pretty-tokens*) stream))))

(defun call-on-list (stream object function prefix per-line-prefix suffix)
  "Do what PPRINT-LOGICAL-BLOCK says. FUNCTION is its body, and takes the stream."
  (check-type prefix string)
  (check-type per-line-prefix (or null string))
  (check-type suffix string)
  (let ((stream (%output-stream stream)))
    (cond ((not (listp object)) (write object :stream stream))
          ((and (eql *print-level* 0) (not *print-readably*)) (write-char #\# stream))
          (t (let ((*print-level* (and *print-level* (1- *print-level*))))
               (call-in-block stream function (or per-line-prefix prefix) per-line-prefix
                              suffix)))))
  nil)

(defun list-goes-on-p (rest count stream)
  "Whether REST, what is left of a list after COUNT elements, has one to print. If not, end it."
  (cond ((not (listp rest))
         (write-string ". " stream)
         (write rest :stream stream)
         nil)
        ((and *print-length* (not *print-readably*) (>= count *print-length*))
         (write-string "..." stream)
         nil)
        (t t)))

(defmacro pprint-logical-block ((stream-symbol object &key (prefix "" prefix-p)
                                                           (per-line-prefix nil per-line-p)
                                                           (suffix ""))
                                &body body)
  "Run BODY, whose output to STREAM-SYMBOL forms a block that is indented and broken as a unit.
PPRINT-POP takes the elements of the list OBJECT one by one."
  (when (and prefix-p per-line-p)
    (malformed "A logical block cannot have both a :prefix and a :per-line-prefix."))
  (let ((stream (case stream-symbol ((nil) '*standard-output*) ((t) '*terminal-io*)
                  (otherwise stream-symbol))))
    (with-gensyms (rest count name)
      (multiple-value-bind (forms declarations) (parse-body body)
        `(let ((,rest ,object) (,count -1))
           (declare (ignorable ,count))
           (call-on-list
            ,stream ,rest
            (lambda (,stream)
              (declare (ignorable ,stream))
              ,@declarations
              (block ,name
                (macrolet ((pprint-pop ()
                             '(if (list-goes-on-p ,rest (incf ,count) ,stream)
                                  (pop ,rest)
                                  (return-from ,name)))
                           (pprint-exit-if-list-exhausted ()
                             '(unless ,rest (return-from ,name))))
                  ,@forms)))
            ,prefix ,per-line-prefix ,suffix))))))

(defmacro pprint-pop ()
  "The next element of the list that PPRINT-LOGICAL-BLOCK is printing."
  (malformed "PPRINT-POP can be used only inside PPRINT-LOGICAL-BLOCK."))

(defmacro pprint-exit-if-list-exhausted ()
  "End the PPRINT-LOGICAL-BLOCK if its list has no more elements."
  (malformed "PPRINT-EXIT-IF-LIST-EXHAUSTED can be used only inside PPRINT-LOGICAL-BLOCK."))

;;; Layout

(defun section-fits-p (tokens depth column width)
  "Whether TOKENS fit from COLUMN to WIDTH, up to the next line break of a block within DEPTH."
  (let ((section-start column))
    (dolist (token tokens t)
      (case (first token)
        ((:text :begin :end) (when (and (plusp (length (third token)))
                                        (> (incf column (length (third token))) width))
                               (return nil)))
        (:tab (incf column (apply #'tab-width column section-start (cddr token))))
        (:newline (cond ((<= (second token) depth) (return t))
                        ((member (third token) '(:literal :mandatory)) (return nil))
                        (t (setq section-start column))))))))

(defun tab-width (column section-start kind colnum colinc)
  "How many spaces PPRINT-TAB makes at COLUMN."
  (let ((column (if (member kind '(:section :section-relative)) (- column section-start) column)))
    (cond ((member kind '(:line-relative :section-relative))
           (+ colnum (if (> colinc 1) (mod (- (+ column colnum)) colinc) 0)))
          ((< column colnum) (- colnum column))
          ((zerop colinc) 0)
          (t (- colinc (mod (- column colnum) colinc))))))

(defun padded (text width)
  "TEXT, with spaces after it if it is shorter than WIDTH."
  (concatenate 'string text (make-string (max 0 (- width (length text))) :initial-element #\Space)))

(defun closing-suffixes (tokens depth)
  "The text that closes the blocks that are open, DEPTH of them, where TOKENS begin."
  (with-output-to-string (out)
    (dolist (token tokens)
      (when (and (eq (first token) :end) (= (second token) depth))
        (write-string (third token) out)
        (decf depth)))))

(defun lay-out (tokens stream)
  "Write TOKENS to STREAM, with the line breaks that they call for."
  ;; Each open block is a property list. Its :margin is the per-line prefixes, in their columns.
  (let ((width (or *print-right-margin* 80))
        (line-number 1)
        (column (%column stream))
        (spaces 0)
        (blocks (list (list :margin ""))))
    (macrolet ((this (property) `(getf (first blocks) ,property)))
      (labels ((write-spaces ()
                 (write-string (padded "" (shiftf spaces 0)) stream))
               (emit (text)
                 ;; Spaces are held back, since a line break drops them.
                 (let ((visible (string-right-trim " " text)))
                   (when (plusp (length visible))
                     (write-spaces)
                     (write-string visible stream))
                   (incf spaces (- (length text) (length visible)))
                   (incf column (length text))))
               (fits-p (rest depth)
                 (section-fits-p rest depth column width))
               (begin-block (rest depth prefix per-line-p)
                 (let ((flat (fits-p rest (1- depth)))
                       (margin (if per-line-p
                                   (concatenate 'string (padded (this :margin) column) prefix)
                                   (this :margin))))
                   (emit prefix)
                   (push (list :flat flat :margin margin :start column :indent column
                               :section column :line line-number)
                         blocks)))
               (miser-p ()
                 (and *print-miser-width* (<= (- width (this :start)) *print-miser-width*)))
               (breaks-p (kind rest depth)
                 (and (not (this :flat))
                      (case kind
                        (:miser (miser-p))
                        (:fill (or (miser-p) (> line-number (this :line))
                                   (not (fits-p rest depth))))
                        (otherwise t))))
               (break-line (kind rest depth)
                 (if (eq kind :literal) (write-spaces) (setq spaces 0))
                 (when (and *print-lines* (not *print-readably*) (>= line-number *print-lines*))
                   (write-string " .." stream)
                   (write-string (closing-suffixes rest depth) stream)
                   (return-from lay-out))
                 (terpri stream)
                 (incf line-number)
                 (setq column 0)
                 (emit (padded (this :margin) (if (eq kind :literal) 0 (this :indent))))
                 (unless (eq kind :literal)
                   (setf (this :section) column (this :line) line-number)))
               (indent (relative-to n)
                 (unless (miser-p)
                   (setf (this :indent) (+ n (if (eq relative-to :block) (this :start) column))))))
        (do ((rest tokens (rest rest)))
            ((null rest) (write-spaces))
          (destructuring-bind (kind depth &optional first second third) (first rest)
            (ecase kind
              (:text (emit first))
              (:begin (begin-block rest depth first second))
              (:end (emit first) (pop blocks))
              (:newline (if (breaks-p first (rest rest) depth)
                            (break-line first rest depth)
                            (setf (this :section) column)))
              (:indent (indent first second))
              (:tab (emit (padded "" (tab-width column (this :section) first second third)))))))))))
