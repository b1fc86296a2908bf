;;;; Slots. SLOT-VALUE is a builtin, which leaves all but a bound slot of the instance's own to
;;;; the functions here. An unbound slot holds the symbol %UNBOUND.

(defun shared-cell (object slot-name)
  "The list of the value of a slot that OBJECT shares with its class, or NIL."
  (getf (rest (assoc slot-name (%class-get (class-of object) :slots))) :cell))

(defun slot-contents (object slot-name)
  "What a slot of OBJECT holds, or the symbol %MISSING if there is no such slot."
  (let ((contents (%local-slot object slot-name '%missing)))
    (cond ((not (eq contents '%missing)) contents)
          ((%obsolete-layout object)
           (update-obsolete-instance object)
           (slot-contents object slot-name))
          (t (first (or (shared-cell object slot-name) '(%missing)))))))

(defun read-slot-slowly (object slot-name)
  "SLOT-VALUE, for a slot that is shared, unbound, missing or out of date."
  (let ((contents (slot-contents object slot-name)))
    (case contents
      (%missing (values (slot-missing (class-of object) object slot-name 'slot-value)))
      (%unbound (values (slot-unbound (class-of object) object slot-name)))
      (t contents))))

(defun write-slot-slowly (value object slot-name)
  "(SETF SLOT-VALUE), for a slot that is shared, missing or out of date."
  (cond ((not (slot-exists-p object slot-name))
         (slot-missing (class-of object) object slot-name 'setf value))
        ((shared-cell object slot-name) (rplaca (shared-cell object slot-name) value))
        (t (setf (slot-value object slot-name) value)))
  value)

(defun slot-exists-p (object slot-name)
  "Whether OBJECT has a slot called SLOT-NAME."
  (not (eq (slot-contents object slot-name) '%missing)))

(defun slot-boundp (instance slot-name)
  "Whether a slot of INSTANCE has a value."
  (let ((contents (slot-contents instance slot-name)))
    (if (eq contents '%missing)
        (and (slot-missing (class-of instance) instance slot-name 'slot-boundp) t)
        (not (eq contents '%unbound)))))

(defun slot-makunbound (instance slot-name)
  "Leave a slot of INSTANCE with no value."
  (cond ((not (slot-exists-p instance slot-name))
         (slot-missing (class-of instance) instance slot-name 'slot-makunbound))
        ((typep instance 'structure-object) (error "The slots of a structure cannot be unbound."))
        ((%unbind-slot instance slot-name))
        (t (rplaca (shared-cell instance slot-name) '%unbound)))
  instance)

(defun all-slot-names (class)
  "The names of the slots of CLASS, the shared ones too."
  (or (mapcar #'car (%class-get class :slots)) (%class-slot-names class)))

(defgeneric slot-missing (class object slot-name operation &optional new-value)
  (:documentation "Called when OBJECT has no slot called SLOT-NAME.")
  (:method (class object slot-name operation &optional new-value)
    (declare (ignore operation new-value))
    (if (%instancep object)
        (error "An instance of ~S has no slot named ~S.~@[ Its slots are ~{~S~^, ~}.~]"
               (class-name class) slot-name (all-slot-names class))
        (error "~S is not an instance of a class with slots, so it has no slot named ~S."
               object slot-name))))

(defgeneric slot-unbound (class instance slot-name)
  (:documentation "Called when a slot that has no value is read.")
  (:method (class instance slot-name)
    (declare (ignore class))
    (restart-case (error 'unbound-slot :name slot-name :instance instance)
      (use-value (value) :report "Use a value this once." value)
      (store-value (value)
        :report "Give the slot a value."
        (setf (slot-value instance slot-name) value)))))

(defmacro with-slots (slots instance &body body)
  "Run BODY with each of SLOTS, a NAME or (VARIABLE NAME), standing for that slot of INSTANCE."
  (with-gensyms (object)
    (flet ((binding (slot)
             (cond ((symbolp slot) `(,slot (slot-value ,object ',slot)))
                   ((typep slot '(cons symbol (cons symbol null)))
                    `(,(first slot) (slot-value ,object ',(second slot))))
                   (t (malformed "WITH-SLOTS takes NAME or (VARIABLE NAME), not ~S." slot)))))
      (unless (listp slots)
        (malformed "WITH-SLOTS takes a list of slots first, and then the instance."))
      `(let ((,object ,instance))
         (symbol-macrolet ,(mapcar #'binding slots) ,@body)))))

(defmacro with-accessors (accessors instance &body body)
  "Run BODY with each (VARIABLE ACCESSOR) of ACCESSORS standing for that accessor of INSTANCE."
  (with-gensyms (object)
    (flet ((binding (entry)
             (unless (typep entry '(cons symbol (cons symbol null)))
               (malformed "WITH-ACCESSORS takes pairs (VARIABLE ACCESSOR), not ~S." entry))
             `(,(first entry) (,(second entry) ,object))))
      `(let ((,object ,instance))
         (symbol-macrolet ,(mapcar #'binding accessors) ,@body)))))

;;; The methods that a class's definition asks for

(defun define-accessor-method (name class-name slot-name lambda-list specializers function)
  "Give NAME a method for a slot, which is just FUNCTION, until the class is redefined."
  (let ((class (find-class class-name))
        (method (new-method name '() lambda-list specializers (constantly function))))
    (setf (slot-value method 'accessed-slot) (list slot-name))
    (define-method method)
    (%class-put class :accessor-methods (cons method (%class-get class :accessor-methods)))))

(defun define-reader (name class-name slot-name)
  "Give NAME a method that reads a slot."
  (define-accessor-method name class-name slot-name '(instance) (list class-name)
    (lambda (instance) (slot-value instance slot-name))))

(defun define-writer (name class-name slot-name)
  "Give NAME a method that writes a slot."
  (define-accessor-method name class-name slot-name '(new-value instance) (list t class-name)
    (lambda (new-value instance)
      (setf (slot-value instance slot-name) new-value))))

(defun remove-accessor-methods (class)
  "Remove the readers and writers that the last definition of CLASS made."
  (dolist (method (%class-get class :accessor-methods))
    (when (slot-value method 'owner)
      (remove-method (slot-value method 'owner) method)))
  (%class-put class :accessor-methods '()))
