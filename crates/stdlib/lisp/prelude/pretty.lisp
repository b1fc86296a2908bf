;;;; The pretty printer's logical blocks.
;;;;
;;;; Inside the outermost block, output is collected in a string stream, and %MARK records the
;;;; places where something may happen. When that block ends, %LAY-OUT chooses the line breaks.

(defvar *print-right-margin* nil "The width that the pretty printer fills; NIL means 80.")
(defvar *print-miser-width* 40 "A block with no more room than this breaks wherever it can.")
(defvar *print-lines* nil "How many lines the pretty printer prints of one object; NIL means all.")

(defvar *pretty-stream* nil "The string stream that takes the text of the open logical blocks.")
(defvar *pretty-marks* nil "The places that have been marked in that text.")
(defvar *pretty-depth* 0 "How many logical blocks are open on *PRETTY-STREAM*.")

(defun mark-if-pretty (stream kind detail more)
  "Mark a place of KIND if STREAM is that of a logical block, and pretty printing is on."
  (when (and *print-pretty* (eq (%output-stream stream) *pretty-stream*))
    (%mark *pretty-marks* *pretty-stream* *pretty-depth* kind detail more)))

(defun pprint-newline (kind &optional stream)
  "Mark a place in a logical block where the line may be broken: always (:mandatory), if the block
does not fit (:linear), if the next part does not (:fill), or if room is very short (:miser)."
  (check-type kind (member :linear :fill :miser :mandatory))
  (mark-if-pretty stream kind nil nil))

(defun pprint-indent (relative-to n &optional stream)
  "Indent the logical block's later lines by N from its start (:block) or from here (:current)."
  (check-type relative-to (member :block :current))
  (mark-if-pretty stream relative-to (round n) nil))

(defun pprint-tab (kind colnum colinc &optional stream)
  "Move to a column in a logical block, as ~T does. KIND is :line, :section, :line-relative or
:section-relative."
  (check-type kind (member :line :section :line-relative :section-relative))
  (mark-if-pretty stream kind colnum colinc))

(defun call-in-block (stream function prefix per-line-p suffix)
  "Call FUNCTION on the stream of a new logical block, whose output ends up on STREAM."
  (if (eq stream *pretty-stream*)
      (let ((*pretty-depth* (1+ *pretty-depth*)))
        (%mark *pretty-marks* stream *pretty-depth* :begin (write-string prefix stream) per-line-p)
        (funcall function stream)
        (%mark *pretty-marks* stream *pretty-depth* :end (write-string suffix stream)))
      (let ((*pretty-stream* (make-string-output-stream))
            (*pretty-marks* (%make-marks))
            (*pretty-depth* 0))
        (call-in-block *pretty-stream* function prefix per-line-p suffix)
        (%lay-out *pretty-marks* *pretty-stream* stream (or *print-right-margin* 80)
                  *print-miser-width* (and (not *print-readably*) *print-lines*)))))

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
