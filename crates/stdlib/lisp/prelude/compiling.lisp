;;; COMPILE and COMPILE-FILE, and the objects that a compiled file can hold.

(defun call-noting-warnings (function)
  "The value of FUNCTION; whether there was any warning; and whether one was more than of style."
  (let ((malformed (%malformed-count))
        (has-warned nil)
        (has-failed nil))
    (let ((value (handler-bind ((warning (lambda (condition)
                                           (setf has-warned t)
                                           (unless (typep condition 'style-warning)
                                             (setf has-failed t)))))
                   (funcall function))))
      (if (= malformed (%malformed-count))
          (values value has-warned has-failed)
          (values value t t)))))

(defun compile (name &optional (definition (or (and (symbolp name) (macro-function name))
                                               (fdefinition name))
                                           has-definition))
  "Makes a function of DEFINITION, and gives it NAME unless that is NIL. The other values say
whether there was a warning, and whether the code is faulty."
  (multiple-value-bind (function has-warned has-failed)
      (if (functionp definition)
          definition
          (call-noting-warnings (lambda () (coerce definition 'function))))
    (cond ((not (and name has-definition)))
          ((and (symbolp name) (macro-function name)) (setf (macro-function name) function))
          (t (setf (fdefinition name) function)))
    (values (or name function) has-warned has-failed)))

(defun compile-file-pathname (input-file &key output-file &allow-other-keys)
  "The name of INPUT-FILE's compiled file. If there is none, LOAD loads the source beside it."
  (let ((usual (make-pathname :type "fasl" :defaults (merge-pathnames input-file))))
    (cond ((null output-file) usual)
          ;; As in SBCL, only a bare name is taken to be beside the source.
          ((pathname-directory output-file)
           (merge-pathnames
            (merge-pathnames output-file (make-pathname :directory nil :defaults usual))))
          (t (merge-pathnames output-file usual)))))

(defun compile-file (input-file &key output-file verbose print external-format &allow-other-keys)
  "Read INPUT-FILE, expand its macros, and write a file for LOAD. The values are that file's name,
whether there was a warning, and whether the code is faulty."
  (declare (ignore verbose print))
  (let* ((source (truename (%find-source input-file)))
         (target (compile-file-pathname source :output-file output-file)))
    (call-noting-warnings
     (lambda ()
       (handler-case (%compile-forms source external-format)
         (error (condition) (%warn-of-stop condition)))
       (block writing
         ;; Where nothing can be written, the usual name still leads LOAD to what was compiled.
         (handler-bind ((file-error (lambda (condition)
                                      (declare (ignore condition))
                                      (unless output-file (return-from writing)))))
           (with-open-file (out target :direction :output :if-exists :supersede
                                       :external-format :utf-8)
             (write-string (%compiled-contents source) out))))
       (or (probe-file target) target)))))

(defun %define-for-compiler (form)
  "Let the rest of a file be compiled after FORM, which defines a variable, constant or structure.
A constant's value may need a function of the same file, and then it waits for LOAD."
  (ignore-errors
   (if (member (first form) '(defvar defparameter))
       (declare-variable (second form) nil)
       (eval form))))

(defun %load-forms (object)
  "A form that makes OBJECT as a compiled file loads, consed to a form that fills it in. They use
only the standard's names, which no release changes. NIL if OBJECT cannot be stored."
  (typecase object
    (character (list `(code-char ,(char-code object))))
    (integer (list `(parse-integer ,(write-to-string object :base 10 :radix nil))))
    (ratio (list `(/ ,(numerator object) ,(denominator object))))
    (complex (list `(complex ,(realpart object) ,(imagpart object))))
    (pathname (list `(pathname ,(namestring object))))
    (package (list `(find-package ,(package-name object))))
    (array (array-load-forms object))
    (hash-table (hash-table-load-forms object))
    ((or structure-object standard-object condition)
     (multiple-value-bind (creation initialization)
         (cond ((rest (compute-applicable-methods #'make-load-form (list object)))
                (make-load-form object))
               ((typep object 'structure-object) (make-load-form-saving-slots object)))
       (and creation (cons creation initialization))))))

(defun array-load-forms (array)
  "The forms for a simple array with the active elements of ARRAY."
  (let* ((type (array-element-type array))
         (dimensions (if (vectorp array) (list (length array)) (array-dimensions array)))
         (size (apply #'* dimensions))
         (elements (loop for index below size collect (row-major-aref array index))))
    (cons `(make-array ',dimensions :element-type ',type)
          `(replace (make-array ,size :element-type ',type :displaced-to ',array) ',elements))))

(defun hash-table-load-forms (table)
  "The forms for a hash table with the test and the entries of TABLE."
  (cons `(make-hash-table :test ',(hash-table-test table))
        (let ((entries (loop for key being the hash-keys of table using (hash-value value)
                             collect (cons key value)))
              (entry (make-symbol "ENTRY")))
          `(dolist (,entry ',entries)
             (setf (gethash (car ,entry) ',table) (cdr ,entry))))))
