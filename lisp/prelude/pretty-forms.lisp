;;;; How the pretty printer lays out each kind of object, and its dispatch tables.

(defun pprint (object &optional stream)
  "Print a newline and then OBJECT, indented and wrapped to fit the line."
  (terpri stream)
  (write object :stream stream :pretty t :escape t)
  (values))

(defun %write-prettily (object stream)
  "Print OBJECT on STREAM with the function that *PRINT-PPRINT-DISPATCH* has for it."
  (funcall (pprint-dispatch object) stream object))

(defun write-flat (stream object)
  "Print OBJECT on one line."
  (write object :stream stream :pretty nil))

(defun has-labels-p (object)
  "Whether OBJECT prints with #1= labels, which only the plain printer can make."
  (and *print-circle* (search "#1=" (write-to-string object :pretty nil))))

(defun write-standard (stream object)
  "Print OBJECT as the pretty printer does when it has no other instructions."
  (cond ((not (or (consp object) (arrayp object))) (write-flat stream object))
        ((has-labels-p object) (write-flat stream object))
        ((consp object) (write-list stream object))
        ((or (stringp object) (bit-vector-p object) (not *print-array*)
             (zerop (array-rank object)))
         (write-flat stream object))
        (t (write-array stream object))))

(defun write-elements (stream list parentheses-p separator)
  "Print LIST as a logical block. SEPARATOR gets the stream and the index of the next element."
  (pprint-logical-block (stream list :prefix (if parentheses-p "(" "")
                                     :suffix (if parentheses-p ")" ""))
    (pprint-exit-if-list-exhausted)
    (do ((index 1 (1+ index)))
        (nil)
      (write (pprint-pop) :stream stream)
      (pprint-exit-if-list-exhausted)
      (write-char #\Space stream)
      (funcall separator stream index))))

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

;;; Lists that look like code

(defun body-position (operator)
  "The index at which the body of a form with OPERATOR begins, if it has one."
  (case operator
    ((defun defmacro defmethod deftype multiple-value-bind destructuring-bind do do*) 3)
    ((lambda let let* flet labels macrolet when unless block catch case ecase typecase etypecase
      dolist dotimes with-open-file with-output-to-string unwind-protect prog1 handler-case
      defvar defparameter defconstant defstruct)
     2)))

(defun write-body-form (stream form body-position)
  "Print FORM with its elements from BODY-POSITION on indented by two."
  (let ((kind (if (member (first form) '(let let* flet labels macrolet do do* dolist dotimes case))
                  :mandatory
                  :linear)))
    (write-elements stream form t
                    (lambda (stream index)
                      (cond ((= index 1) (pprint-indent :current 0 stream))
                            ((< index body-position) (pprint-newline :fill stream))
                            (t (pprint-indent :block 1 stream)
                               (pprint-newline kind stream)))))))

(defun write-call (stream form kind)
  "Print FORM with its arguments lined up under the first, between line breaks of KIND."
  (write-elements stream form t
                  (lambda (stream index)
                    (cond ((> index 1) (pprint-newline kind stream))
                          (t (pprint-newline (if (eq kind :fill) :fill :miser) stream)
                             (pprint-indent :current 0 stream))))))

(defun circular-p (list)
  "Whether the cdrs of LIST never end."
  (do ((slow list (cdr slow))
       (fast (cdr list) (cddr fast)))
      ((or (atom fast) (atom (cdr fast))) nil)
    (when (eq slow fast)
      (return t))))

(defun write-list (stream list)
  "Print LIST as code if it begins with an operator, and otherwise as data."
  (let ((operator (first list)))
    (cond ((circular-p list) (write-flat stream list))
          ((and (member operator '(quote function)) (consp (rest list)) (null (cddr list)))
           (write-string (if (eq operator 'quote) "'" "#'") stream)
           (write (second list) :stream stream))
          ((body-position operator) (write-body-form stream list (body-position operator)))
          ((eq operator 'if) (write-call stream list :mandatory))
          ((member operator '(cond and or)) (write-call stream list :linear))
          ((eq operator 'progn) (pprint-linear stream list))
          ((and (symbolp operator) (fboundp operator)) (write-call stream list :fill))
          (t (pprint-fill stream list)))))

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
    (when table
      (maphash (lambda (type entry)
                 (when (and (or (null best) (> (car entry) (car best))) (typep object type))
                   (setq best entry)))
               table))
    (if best (values (cdr best) t) (values #'write-standard nil))))
