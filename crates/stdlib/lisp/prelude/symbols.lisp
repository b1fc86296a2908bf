;;; The parts of the symbols, hash tables, reader and printer chapters that are written in Lisp.

(defun remprop (symbol indicator)
  "Removes the property INDICATOR from SYMBOL, and says whether it was there."
  (remf (symbol-plist symbol) indicator))

(defun copy-symbol (symbol &optional copy-properties)
  "A new symbol with the name of SYMBOL and, if asked, its value, function and properties."
  (let ((copy (make-symbol (symbol-name symbol))))
    (when copy-properties
      (when (boundp symbol) (set copy (symbol-value symbol)))
      (when (fboundp symbol) (setf (symbol-function copy) (symbol-function symbol)))
      (setf (symbol-plist copy) (copy-list (symbol-plist symbol))))
    copy))

(defvar *gentemp-counter* 0 "The number in the last name that GENTEMP tried.")

(defun gentemp (&optional (prefix "T") (package *package*))
  "Interns a new symbol in PACKAGE, named from PREFIX and a counter."
  (check-type prefix string)
  (check-type package (or package string symbol character))
  (do () (nil)
    (multiple-value-bind (symbol existed)
        (intern (format nil "~A~D" prefix (incf *gentemp-counter*)) package)
      (unless existed (return symbol)))))

(defun maphash (function table)
  "Calls FUNCTION with each key of TABLE and its value, in the order they were added."
  (let ((position (%next-entry table -1)))
    (do-while position
      (funcall function (%entry-key table position) (%entry-value table position))
      (setq position (%next-entry table position)))
    nil))

(defmacro with-hash-table-iterator ((name table) &body body)
  "In BODY, (NAME) gives true, a key and its value for each entry of TABLE, and then NIL."
  (with-gensyms (entries position next)
    `(let ((,entries ,table) (,position -1))
       (macrolet ((,name ()
                    '(let ((,next (%next-entry ,entries ,position)))
                       (when ,next
                         (setq ,position ,next)
                         (values t (%entry-key ,entries ,next) (%entry-value ,entries ,next))))))
         ,@body))))

(defun %call-reader-macro (function &rest arguments)
  "The list of the values of a reader macro's FUNCTION."
  (multiple-value-list (apply function arguments)))

(defun %standard-reader (key)
  "The one function for KEY: a standard macro character, or a list of a sub-character of #."
  (unless (rassoc key *standard-readers* :test #'equal)
    (push (cons (if (consp key)
                    (lambda (stream character number)
                      (declare (ignore character))
                      (%read-sharpsign stream (first key) number))
                    (lambda (stream character)
                      (declare (ignore character))
                      (%read-standard-macro stream key)))
                key)
          *standard-readers*))
  (first (rassoc key *standard-readers* :test #'equal)))

(defun %read-array (rank contents)
  "The array that #nA reads. With no RANK, CONTENTS is (DIMENSIONS ELEMENT-TYPE . ELEMENTS)."
  (unless rank
    (destructuring-bind (dimensions type . elements) contents
      (return-from %read-array
        (make-array dimensions :element-type type :initial-contents elements))))
  (when (>= rank array-rank-limit)
    (error "An array cannot have ~D dimensions." rank))
  (let ((part contents) (dimensions '()))
    (dotimes (axis rank)
      (push (length part) dimensions)
      (setq part (if (plusp (length part)) (elt part 0) '())))
    (make-array (reverse dimensions) :initial-contents contents)))

(defun write-to-string (object &rest options &key escape radix base circle pretty level length case
                                                  gensym array readably right-margin miser-width
                                                  lines pprint-dispatch)
  "The text that WRITE would print for OBJECT."
  (declare (ignore escape radix base circle pretty level length case gensym array readably
                   right-margin miser-width lines pprint-dispatch))
  (let ((stream (make-string-output-stream)))
    (apply #'write object :stream stream options)
    (get-output-stream-string stream)))

(defmacro with-standard-io-syntax (&body body)
  "Evaluates BODY with the reader's and the printer's variables at their standard values."
  `(let ((*package* (find-package "CL-USER")) (*readtable* (copy-readtable nil))
         (*read-base* 10) (*read-default-float-format* 'single-float) (*read-eval* t)
         (*read-suppress* nil) (*print-array* t) (*print-base* 10) (*print-case* :upcase)
         (*print-circle* nil) (*print-escape* t) (*print-gensym* t) (*print-length* nil)
         (*print-level* nil) (*print-lines* nil) (*print-miser-width* nil) (*print-pretty* nil)
         (*print-radix* nil) (*print-readably* t) (*print-right-margin* nil))
     ,@body))
