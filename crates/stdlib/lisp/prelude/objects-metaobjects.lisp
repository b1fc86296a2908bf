;;;; The part of the metaobject protocol that only reads. Its objects are made when they are asked
;;;; for, from what objects-classes.lisp, objects-generics.lisp and structures.lisp keep.

;;; Classes

(defun sb-mop:class-precedence-list (class)
  "CLASS and all its superclasses, from the most specific."
  (%class-precedence (sb-mop:finalize-inheritance class)))

(defun sb-mop:class-finalized-p (class)
  "Whether all the superclasses of CLASS are defined."
  (not (%class-get class :missing)))

(defun sb-mop:finalize-inheritance (class)
  "Return CLASS, which is ready as soon as its superclasses are defined. Until then, an error."
  (unless (sb-mop:class-finalized-p class)
    (error "The class ~S needs the class ~S, which is not defined yet."
           (class-name class) (%class-get class :missing)))
  class)

(defun sb-mop:class-direct-superclasses (class)
  "The classes that CLASS was defined to inherit from."
  (or (copy-list (%class-get class :superclasses))
      (let ((ancestors (rest (%class-precedence class))))
        (remove-if (lambda (ancestor)
                     (some (lambda (other) (member ancestor (rest (%class-precedence other))))
                           ancestors))
                   ancestors))))

(defun sb-mop:class-direct-subclasses (class)
  "The classes that were defined to inherit from CLASS."
  (let ((found (reverse (%class-get class :subclasses))))
    ;; Only DEFCLASS and DEFINE-CONDITION keep a list, and the standard classes come on demand.
    (when (or (eq (%class-kind class) :structure) (standard-name-p (class-name class)))
      (do-all-symbols (symbol)
        (let ((other (if (standard-name-p symbol) (find-class symbol nil) (%info symbol 'class))))
          (when (and other (member class (sb-mop:class-direct-superclasses other)))
            (pushnew other found)))))
    (nreverse found)))

(defun sb-mop:class-prototype (class)
  "An instance of CLASS whose slots have not been filled; the same one each time."
  (or (%class-get class :prototype)
      (%class-put class :prototype (allocate-instance (sb-mop:finalize-inheritance class)))))

(defun canonical-defaults (defaults)
  "A list (KEYWORD FORM FUNCTION) for each of the default initargs DEFAULTS."
  (mapcar (lambda (default) (list (first default) (third default) (second default))) defaults))

(defun sb-mop:class-direct-default-initargs (class)
  "A list (KEYWORD FORM FUNCTION) for each default initarg in the definition of CLASS."
  (canonical-defaults (%class-get class :direct-defaults)))

(defun sb-mop:class-default-initargs (class)
  "A list (KEYWORD FORM FUNCTION) for each default initarg of CLASS, the inherited ones too."
  (canonical-defaults (%class-get (sb-mop:finalize-inheritance class) :defaults)))

;;; Slots

(defclass sb-mop:slot-definition ()
  ((name :initarg :name :reader sb-mop:slot-definition-name)
   (initargs :initarg :initargs :initform '() :reader sb-mop:slot-definition-initargs)
   (initform :initarg :initform :initform nil :reader sb-mop:slot-definition-initform)
   (initfunction :initarg :initfunction :reader sb-mop:slot-definition-initfunction)
   (slot-type :initarg :type :initform t :reader sb-mop:slot-definition-type)
   (allocation :initarg :allocation :initform :instance :reader sb-mop:slot-definition-allocation))
  (:documentation "The description of a slot."))

(defclass sb-mop:direct-slot-definition (sb-mop:slot-definition)
  ((readers :initarg :readers :initform '() :reader sb-mop:slot-definition-readers)
   (writers :initarg :writers :initform '() :reader sb-mop:slot-definition-writers))
  (:documentation "A slot as one class defines it."))

(defclass sb-mop:effective-slot-definition (sb-mop:slot-definition)
  ((location :initarg :location :reader sb-mop:slot-definition-location))
  (:documentation "A slot with all that it inherits."))

(defclass sb-mop:standard-direct-slot-definition (sb-mop:direct-slot-definition) ()
  (:documentation "What CLASS-DIRECT-SLOTS lists."))

(defclass sb-mop:standard-effective-slot-definition (sb-mop:effective-slot-definition) ()
  (:documentation "What CLASS-SLOTS lists."))

(defun sb-mop:class-direct-slots (class)
  "The definitions of the slots that CLASS itself defines."
  (slot-definitions class 'sb-mop:standard-direct-slot-definition
                    (if (eq (%class-kind class) :structure)
                        (nthcdr (length (%class-slot-names (second (%class-precedence class))))
                                (%class-get class :structure-slots))
                        (%class-get class :direct-slots))
                    (lambda (slot) (slot-options class slot))))

(defun sb-mop:class-slots (class)
  "The definitions of all the slots of CLASS, the inherited ones first."
  (slot-definitions (sb-mop:finalize-inheritance class) 'sb-mop:standard-effective-slot-definition
                    (or (%class-get class :structure-slots) (%class-get class :slots))
                    (lambda (slot)
                      (list* :location (position (first slot) (%class-slot-names class))
                             (if (eq (%class-kind class) :structure)
                                 (slot-options class slot)
                                 (inherited-slot-options class slot))))))

(defun slot-definitions (class type slots options)
  "An instance of TYPE for each of the SLOTS of CLASS, with the initargs that the function OPTIONS
gives. They are the same objects each time, until CLASS is redefined."
  (unless (eq (car (%class-get class type)) slots)
    (%class-put class type
                (cons slots
                      (mapcar (lambda (slot)
                                (apply #'make-instance type :name (first slot) :allow-other-keys t
                                       (funcall options slot)))
                              ;; Every condition has this slot, for rlisp's own use.
                              (remove 'own-report slots :key #'first)))))
  (copy-list (cdr (%class-get class type))))

(defun slot-options (class slot)
  "The initargs of the definition of SLOT, which is as CLASS keeps it."
  (if (eq (%class-kind class) :structure)
      (list :initform (second slot) :initfunction (lambda () (eval (second slot)))
            :type (third slot))
      (destructuring-bind (&key initargs initializer options &allow-other-keys) (rest slot)
        (let ((accessors (plist-values options :accessor)))
          (list* :initargs initargs
                 :initfunction (and initializer (lambda () (initializer-value initializer)))
                 :readers (append (plist-values options :reader) accessors)
                 :writers (append (plist-values options :writer)
                                  (mapcar (lambda (name) (list 'setf name)) accessors))
                 options)))))

(defun inherited-slot-options (class slot)
  "The initargs of the definition of SLOT, merged from CLASS and its superclasses."
  (let* ((all (mapcan (lambda (ancestor)
                        (let ((direct (assoc (first slot) (%class-get ancestor :direct-slots))))
                          (and direct (list (slot-options ancestor direct)))))
                      (%class-precedence class)))
         (initialized (find-if (lambda (options) (getf options :initfunction)) all)))
    (flet ((each (key default) (mapcar (lambda (options) (getf options key default)) all)))
      (let ((types (remove-duplicates (remove t (each :type t)) :test #'equal)))
        (list :initargs (remove-duplicates (reduce #'append (reverse (each :initargs '()))))
              :initform (getf initialized :initform)
              :initfunction (getf initialized :initfunction)
              :type (cond ((rest types) (cons 'and types)) (types (first types)) (t t))
              :allocation (first (each :allocation :instance)))))))

;;; Generic functions

(defun sb-mop:generic-function-name (generic-function)
  "The name of GENERIC-FUNCTION."
  (slot-value (generic-record generic-function) 'name))

(defun sb-mop:generic-function-lambda-list (generic-function)
  "The lambda list of GENERIC-FUNCTION."
  (slot-value (generic-record generic-function) 'lambda-list))

(defun sb-mop:generic-function-methods (generic-function)
  "The methods of GENERIC-FUNCTION, from the newest."
  (copy-list (slot-value (generic-record generic-function) 'methods)))

(defun sb-mop:generic-function-argument-precedence-order (generic-function)
  "The required parameters of GENERIC-FUNCTION, from the one that counts most."
  (with-slots (lambda-list argument-order) (generic-record generic-function)
    (or (mapcar (lambda (index) (nth index lambda-list)) argument-order)
        (required-parameters lambda-list))))

;;; Methods and their specializers

(defun method-slot (method name)
  "The slot NAME of METHOD."
  (check-type method standard-method)
  (slot-value method name))

(defun sb-mop:method-generic-function (method)
  "The generic function that METHOD belongs to, or NIL."
  (method-slot method 'owner))

(defun sb-mop:method-lambda-list (method)
  "The lambda list of METHOD, without its specializers."
  (method-slot method 'lambda-list))

(defun sb-mop:method-specializers (method)
  "A class or an EQL-SPECIALIZER for each required parameter of METHOD."
  (mapcar (lambda (specializer)
            (if (consp specializer)
                (sb-mop:intern-eql-specializer (second specializer))
                specializer))
          (method-slot method 'specializers)))

(defun sb-mop:method-function (method)
  "A function that runs METHOD, given a list of arguments and a list of the next methods."
  (labels ((chain (methods)
             (and methods
                  (funcall (method-slot (first methods) 'maker)
                           (chain (rest methods)) (first methods)))))
    (lambda (arguments next-methods) (apply (chain (cons method next-methods)) arguments))))

(defclass sb-mop:eql-specializer ()
  ((object :initarg :object :reader sb-mop:eql-specializer-object))
  (:documentation "What (EQL OBJECT) in the lambda list of a method stands for."))

(defvar *eql-specializers* (make-hash-table)
  "The EQL-SPECIALIZER of each object that has been given one.")

(defun sb-mop:intern-eql-specializer (object)
  "The one EQL-SPECIALIZER of OBJECT."
  (or (gethash object *eql-specializers*)
      (setf (gethash object *eql-specializers*)
            (make-instance 'sb-mop:eql-specializer :object object))))

(defun sb-mop:specializer-direct-methods (specializer)
  "The methods that have SPECIALIZER, which is a class or an EQL-SPECIALIZER."
  (check-type specializer (or class sb-mop:eql-specializer))
  (let ((found '()))
    (when *generic-functions*
      (maphash (lambda (function record)
                 (declare (ignore function))
                 (dolist (method (reverse (slot-value record 'methods)))
                   (when (member specializer (sb-mop:method-specializers method))
                     (pushnew method found))))
               *generic-functions*))
    found))

(defun sb-mop:specializer-direct-generic-functions (specializer)
  "The generic functions with a method that has SPECIALIZER."
  (remove-duplicates (mapcar #'sb-mop:method-generic-function
                             (sb-mop:specializer-direct-methods specializer))))
