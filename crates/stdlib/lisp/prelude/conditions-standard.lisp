;;;; The standard conditions. Their readers are ordinary functions, so that an error can be
;;;; signalled and reported without loading generic functions.

(define-condition condition ()
  ((own-report :initform nil))
  (:documentation "Something that a program may want to know has happened.")
  (:report (lambda (condition stream)
             (format stream "Condition ~S was signalled." (type-of condition)))))

(define-condition warning (condition) ()
  (:documentation "Something suspect, after which the program goes on."))

(define-condition style-warning (warning) ()
  (:documentation "A warning about code that is correct."))

(define-condition serious-condition (condition) ()
  (:documentation "A condition that stops the program unless it is handled."))

(define-condition storage-condition (serious-condition) ()
  (:documentation "The stack or the heap has run out."))

(define-condition error (serious-condition) ()
  (:documentation "A mistake in the program or its input."))

(define-condition simple-condition (condition)
  ((%format-control :initarg :format-control :initform nil)
   (%format-arguments :initarg :format-arguments :initform nil))
  (:documentation "A condition whose message is a FORMAT string and its arguments.")
  (:report (lambda (condition stream)
             (apply #'format stream
                    (or (simple-condition-format-control condition) "A condition was signalled.")
                    (simple-condition-format-arguments condition)))))

(defun simple-condition-format-control (condition)
  "The FORMAT string of a SIMPLE-CONDITION."
  (condition-slot condition 'simple-condition '%format-control))

(defun simple-condition-format-arguments (condition)
  "The FORMAT arguments of a SIMPLE-CONDITION."
  (condition-slot condition 'simple-condition '%format-arguments))

(define-condition simple-error (simple-condition error) ()
  (:documentation "What ERROR signals when it is given a string."))

(define-condition simple-warning (simple-condition warning) ()
  (:documentation "What WARN signals when it is given a string."))

(define-condition type-error (error)
  ((%datum :initarg :datum)
   (%expected-type :initarg :expected-type))
  (:documentation "A value is of the wrong type.")
  (:report (lambda (condition stream)
             (format stream "The value ~S is not of type ~S."
                     (type-error-datum condition) (type-error-expected-type condition)))))

(defun type-error-datum (condition)
  "The offending value of a TYPE-ERROR."
  (condition-slot condition 'type-error '%datum))

(defun type-error-expected-type (condition)
  "The type that was wanted in a TYPE-ERROR."
  (condition-slot condition 'type-error '%expected-type))

(define-condition simple-type-error (simple-condition type-error) ()
  (:documentation "A TYPE-ERROR with its own message."))

(define-condition program-error (error) ()
  (:documentation "A form is malformed, or a call has the wrong arguments."))

(define-condition control-error (error) ()
  (:documentation "A jump has nowhere to go."))

(define-condition parse-error (error) ()
  (:documentation "A text is not well formed."))

(define-condition stream-error (error)
  ((%stream :initarg :stream :initform nil))
  (:documentation "Reading or writing a stream failed."))

(defun stream-error-stream (condition)
  "The stream of a STREAM-ERROR."
  (condition-slot condition 'stream-error '%stream))

(define-condition end-of-file (stream-error) ()
  (:documentation "There is nothing more to read.")
  (:report (lambda (condition stream)
             (format stream "The end of ~S was reached." (stream-error-stream condition)))))

(define-condition reader-error (parse-error stream-error) ()
  (:documentation "The reader met text that is not Lisp."))

(define-condition file-error (error)
  ((%pathname :initarg :pathname :initform nil))
  (:documentation "A file cannot be found, opened or changed."))

(defun file-error-pathname (condition)
  "The file of a FILE-ERROR."
  (condition-slot condition 'file-error '%pathname))

(define-condition package-error (error)
  ((%package :initarg :package :initform nil))
  (:documentation "An operation on a package failed."))

(defun package-error-package (condition)
  "The package of a PACKAGE-ERROR."
  (condition-slot condition 'package-error '%package))

(define-condition print-not-readable (error)
  ((%object :initarg :object :initform nil))
  (:documentation "*PRINT-READABLY* is true, and an object cannot obey.")
  (:report (lambda (condition stream)
             (let ((*print-readably* nil))
               (format stream "~S cannot be printed so that it can be read back."
                       (print-not-readable-object condition))))))

(defun print-not-readable-object (condition)
  "The object of a PRINT-NOT-READABLE."
  (condition-slot condition 'print-not-readable '%object))

(define-condition cell-error (error)
  ((%name :initarg :name :initform nil))
  (:documentation "A name has no value."))

(defun cell-error-name (condition)
  "The name that has no value in a CELL-ERROR."
  (condition-slot condition 'cell-error '%name))

(define-condition unbound-variable (cell-error) ()
  (:documentation "A variable has no value.")
  (:report (lambda (condition stream)
             (format stream "The variable ~S is unbound." (cell-error-name condition)))))

(define-condition undefined-function (cell-error) ()
  (:documentation "A name has no function.")
  (:report (lambda (condition stream)
             (format stream "The function ~S is undefined." (cell-error-name condition)))))

(define-condition unbound-slot (cell-error)
  ((%instance :initarg :instance :initform nil))
  (:documentation "A slot has no value.")
  (:report (lambda (condition stream)
             (format stream "The slot ~S is unbound in an instance of ~S. Give it an :INITFORM, ~
                             or a value when the instance is made."
                     (cell-error-name condition) (type-of (unbound-slot-instance condition))))))

(defun unbound-slot-instance (condition)
  "The instance of an UNBOUND-SLOT."
  (condition-slot condition 'unbound-slot '%instance))

(define-condition arithmetic-error (error)
  ((%operation :initarg :operation :initform nil)
   (%operands :initarg :operands :initform nil))
  (:documentation "A calculation has no result.")
  (:report (lambda (condition stream)
             (format stream "The arithmetic error ~S was signalled~@[ by ~S~]."
                     (type-of condition)
                     (and (arithmetic-error-operation condition)
                          (cons (arithmetic-error-operation condition)
                                (arithmetic-error-operands condition)))))))

(defun arithmetic-error-operation (condition)
  "The function that failed in an ARITHMETIC-ERROR."
  (condition-slot condition 'arithmetic-error '%operation))

(defun arithmetic-error-operands (condition)
  "The arguments of the function that failed in an ARITHMETIC-ERROR."
  (condition-slot condition 'arithmetic-error '%operands))

(define-condition division-by-zero (arithmetic-error) ()
  (:documentation "A number was divided by zero."))

(define-condition floating-point-overflow (arithmetic-error) ()
  (:documentation "A float would be too large."))

(define-condition floating-point-underflow (arithmetic-error) ()
  (:documentation "A float would be too small."))

(define-condition floating-point-inexact (arithmetic-error) ()
  (:documentation "A float would have to be rounded."))

(define-condition floating-point-invalid-operation (arithmetic-error) ()
  (:documentation "An operation on floats has no meaning."))

(defun condition-slot (condition type slot-name)
  "The value of a slot of CONDITION, which must be of TYPE."
  (if (typep condition type)
      (slot-value condition slot-name)
      (error 'type-error :datum condition :expected-type type)))
