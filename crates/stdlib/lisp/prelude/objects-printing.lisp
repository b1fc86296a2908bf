;;;; Printing instances, and writing them as forms.

(defvar *plainly-printed* nil
  "The object that the standard method of PRINT-OBJECT is printing.")

(defun %print-instance (object)
  "The printer's hook: the text of an instance or a class, or NIL for the printer's own."
  (cond ((prints-itself-p object) (printed-text #'print-object object))
        ((typep object 'structure-object) nil)
        (t (standard-text object))))

(defun prints-itself-p (object)
  "Whether the instance OBJECT has still to be given to the program's PRINT-OBJECT."
  (and *generic-functions* (not (eq object *plainly-printed*)) (has-printer-p object)))

(defun has-printer-p (object)
  "Whether the program has defined a method of PRINT-OBJECT that may apply to OBJECT."
  (some (lambda (class) (%class-get class :has-printer)) (%class-precedence (class-of object))))

(defun printed-text (printer object)
  "What the function PRINTER writes, given OBJECT and a stream."
  (let ((stream (make-string-output-stream)))
    (funcall printer object stream)
    (get-output-stream-string stream)))

(defun standard-text (object)
  "The text of an OBJECT that has no method of its own; NIL for just its type and identity."
  (let ((is-plain (not (or *print-escape* *print-readably*)))
        (kind (%class-kind (class-of object))))
    (cond ((eq kind :condition) (and is-plain (printed-text #'report-condition object)))
          (*print-readably* (error 'print-not-readable :object object))
          ((%class-kind object)
           (format nil "#<~A ~S>" (class-name (class-of object)) (class-name object)))
          ((eq kind :built-in)
           (if is-plain
               (printed-text #'report-restart object)
               (format nil "#<RESTART ~S>" (restart-name object))))
          ((%instance-of-p object 'sb-mop:slot-definition)
           (format nil "#<~A ~S>" (type-of object) (slot-value object 'name)))
          ((%instance-of-p object 'sb-mop:eql-specializer)
           (format nil "#<EQL-SPECIALIZER ~S>" (slot-value object 'object)))
          ((eq (class-name (class-of object)) 'standard-method)
           (format nil "#<STANDARD-METHOD ~A>" (method-summary object))))))

(defun print-plainly (object stream)
  "Print OBJECT as if it had no method of PRINT-OBJECT."
  (let ((*plainly-printed* object))
    (write object :stream stream)))

(defgeneric print-object (object stream)
  (:documentation "Write OBJECT to STREAM. Give it a method to choose how instances are printed.")
  (:method (object stream) (print-plainly object stream)))

(defmacro print-unreadable-object ((object stream &key type identity) &body body)
  "Print #<...> around what BODY prints, with the TYPE of OBJECT before and its IDENTITY after."
  `(print-unreadably ,object ,stream ,type ,identity ,(and body `(lambda () ,@body))))

(defun print-unreadably (object stream type identity body)
  "What PRINT-UNREADABLE-OBJECT does. BODY is a function, or NIL."
  (when *print-readably*
    (error 'print-not-readable :object object))
  (write-string "#<" stream)
  (when type
    (write (type-of object) :stream stream :level nil :length nil :circle nil)
    (write-char #\Space stream))
  (when body
    (funcall body))
  (when identity
    (when (or body (not type))
      (write-char #\Space stream))
    (write-string (%identity-text object) stream))
  (write-char #\> stream)
  nil)

(defgeneric make-load-form (object &optional environment)
  (:documentation "A form that makes an object like OBJECT, and a form that initializes it.")
  (:method (object &optional environment)
    (declare (ignore environment))
    (error "There is no method of MAKE-LOAD-FORM for ~S." object))
  (:method ((class class) &optional environment)
    (declare (ignore environment))
    `(find-class ',(class-name class))))

(defun make-load-form-saving-slots (object &key (slot-names (%class-slot-names (class-of object)))
                                                environment)
  "A form that makes an instance of the class of OBJECT, and a form that copies its slots."
  (declare (ignore environment))
  (values `(allocate-instance (find-class ',(class-name (class-of object))))
          `(progn ,@(mapcar (lambda (name)
                              (if (slot-boundp object name)
                                  `(setf (slot-value ',object ',name) ',(slot-value object name))
                                  `(slot-makunbound ',object ',name)))
                            slot-names))))
