;;;; How the pretty printer lays out each kind of object, and its dispatch tables.

(defun pprint (object &optional stream)
  "Print a newline and then OBJECT, indented and wrapped to fit the line."
  (terpri stream)
  (write object :stream stream :pretty t :escape t)
  (values))

(defun %write-prettily (object stream)
  "Print OBJECT on STREAM with the function that *PRINT-PPRINT-DISPATCH* has for it."
  (funcall (pprint-dispatch object) stream object))

(defun %pretty-text (object column)
  "The text of OBJECT, laid out for a place that begins at COLUMN."
  (subseq (with-output-to-string (out)
            (write-string (make-string column :initial-element #\Space) out)
            (%write-prettily object out))
          column))

(defun write-flat (stream object)
  "Print OBJECT on one line."
  (write object :stream stream :pretty nil))

(defun has-labels-p (object)
  "Whether OBJECT prints with #1= labels, which only the plain printer can make."
  (and *print-circle* (search "#1=" (write-to-string object :pretty nil))))

(defun circular-p (list)
  "Whether the cdrs of LIST never end."
  (do ((slow list (cdr slow))
       (fast (cdr list) (cddr fast)))
      ((or (atom fast) (atom (cdr fast))) nil)
    (when (eq slow fast)
      (return t))))

(defun standard-printer (object)
  "The function that lays out OBJECT; NIL if it has no places to break."
  (typecase object
    (cons #'write-list)
    ((or string bit-vector) nil)
    (array (and *print-array*
                (plusp (array-rank object))
                ;; To be read back, the others need their dimensions and type.
                (or (not *print-readably*)
                    (and (eq (array-element-type object) t) (plusp (array-total-size object))))
                #'write-array))
    ((and (or standard-object structure-object condition) (satisfies prints-itself-p))
     (lambda (stream object) (print-object object stream)))
    (structure-object #'write-structure)
    (condition (and (not (or *print-escape* *print-readably*))
                    (lambda (stream condition) (report-condition condition stream))))))

(defun write-standard (stream object)
  "Print OBJECT as the pretty printer does when it has no other instructions."
  (let ((printer (standard-printer object)))
    (if (and printer (not (has-labels-p object)))
        (let ((*print-circle* nil))
          (funcall printer stream object))
        (write-flat stream object))))

(defun write-plain (stream object &optional index)
  "Print OBJECT, whatever its INDEX in a list."
  (declare (ignore index))
  (write object :stream stream))

(defun write-elements (stream list parentheses-p separator &optional (printer #'write-plain))
  "Print LIST as a logical block. SEPARATOR gets the stream and the index of the next element;
PRINTER gets the stream, the element and its index."
  (when (and (consp list) (member (first list) '(unquote unquote-splicing)) (= (length list) 2))
    (write-list stream list)
    (return-from write-elements nil))
  (if (and (consp list) (or (has-labels-p list) (and (not *print-length*) (circular-p list))))
      (write-flat stream list)
      (pprint-logical-block (stream list :prefix (if parentheses-p "(" "")
                                         :suffix (if parentheses-p ")" ""))
        (pprint-exit-if-list-exhausted)
        (do ((index 0 (1+ index)))
            (nil)
          (funcall printer stream (pprint-pop) index)
          (pprint-exit-if-list-exhausted)
          (write-char #\Space stream)
          (funcall separator stream (1+ index)))))
  nil)

(defun separator (kind)
  "A function for WRITE-ELEMENTS that makes each line break of KIND."
  (lambda (stream index)
    (declare (ignore index))
    (pprint-newline kind stream)))

(defun pprint-fill (stream list &optional (colon-p t) at-sign-p)
  "Print LIST with as many elements on each line as fit. COLON-P asks for its parentheses."
  (declare (ignore at-sign-p))
  (write-elements stream list colon-p (separator :fill)))

(defun pprint-linear (stream list &optional (colon-p t) at-sign-p)
  "Print LIST on one line, or else one element on each. COLON-P asks for its parentheses."
  (declare (ignore at-sign-p))
  (write-elements stream list colon-p (separator :linear)))

(defun pprint-tabular (stream list &optional (colon-p t) at-sign-p tabsize)
  "Print LIST in columns that are TABSIZE wide, by default 16. COLON-P asks for its parentheses."
  (declare (ignore at-sign-p))
  (write-elements stream list colon-p
                  (lambda (stream index)
                    (declare (ignore index))
                    (pprint-tab :section-relative 0 (or tabsize 16) stream)
                    (pprint-newline :fill stream))))

(defun write-array (stream array &optional (axis 0) (start 0))
  "Print the part of ARRAY along AXIS that begins at the row-major index START."
  (let* ((rank (array-rank array))
         (last-axis-p (= (1+ axis) rank))
         (step (reduce #'* (nthcdr (1+ axis) (array-dimensions array)))))
    (pprint-logical-block (stream nil :prefix (cond ((plusp axis) "(")
                                                    ((= rank 1) "#(")
                                                    (t (format nil "#~dA(" rank)))
                                      :suffix ")")
      (dotimes (index (if (= rank 1) (length array) (array-dimension array axis)))
        (when (plusp index)
          (write-char #\Space stream)
          (pprint-newline (if last-axis-p :fill :linear) stream))
        (pprint-pop)
        (if last-axis-p
            (write (row-major-aref array (+ start index)) :stream stream)
            (write-array stream array (1+ axis) (+ start (* index step))))))))

(defun write-structure (stream structure)
  "Print STRUCTURE on one line, or else one slot on each."
  (pprint-logical-block (stream nil :prefix "#S(" :suffix ")")
    (prin1 (type-of structure) stream)
    (dolist (slot (%class-slot-names (class-of structure)))
      (write-char #\Space stream)
      (pprint-newline :linear stream)
      (pprint-pop)
      (format stream "~s " (intern (symbol-name slot) '#:keyword))
      (pprint-newline :miser stream)
      (write (slot-value structure slot) :stream stream))))

;;; A dispatch table is a hash table from a type specifier to (priority . function).

(defvar *print-pprint-dispatch* (make-hash-table :test 'equal)
  "The functions that SET-PPRINT-DISPATCH has given the pretty printer.")

(defun copy-pprint-dispatch (&optional (table *print-pprint-dispatch*))
  "A copy of the dispatch table TABLE, or of the standard one if that is NIL."
  (let ((copy (make-hash-table :test 'equal)))
    (when table
      (maphash (lambda (type entry) (setf (gethash type copy) entry)) table))
    copy))

(defun set-pprint-dispatch (type function &optional (priority 0) (table *print-pprint-dispatch*))
  "Make the pretty printer call FUNCTION, with a stream and the object, on objects of TYPE.
Of several that apply, the one of highest PRIORITY is called. NIL as FUNCTION removes the entry."
  (check-type priority real)
  (if function
      (setf (gethash type table) (cons priority function))
      (remhash type table))
  nil)

(defun pprint-dispatch (object &optional (table *print-pprint-dispatch*))
  "The function that pretty prints OBJECT, and whether it came from an entry of TABLE."
  (let ((best nil))
    (when (and table (plusp (hash-table-count table)))
      (maphash (lambda (type entry)
                 (when (and (or (null best) (> (car entry) (car best))) (typep object type))
                   (setq best entry)))
               table))
    (if best (values (cdr best) t) (values #'write-standard nil))))
