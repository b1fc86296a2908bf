;;;; Making instances, and changing them.

(defgeneric make-instance (class &rest initargs &key &allow-other-keys)
  (:documentation "A new instance of CLASS, which may be a name, initialized from INITARGS.")
  (:method ((class symbol) &rest initargs)
    (apply #'make-instance (find-class class) initargs))
  (:method ((class class) &rest initargs)
    (case (%class-kind class)
      (:standard
       (let ((initargs (add-default-initargs class initargs)))
         (check-initargs class initargs (creation-initargs class))
         (let ((instance (apply #'allocate-instance class initargs)))
           (apply #'initialize-instance instance initargs)
           instance)))
      (:condition (apply #'make-condition class initargs))
      (:structure (%read-structure (class-name class) initargs))
      (t (error "~S is a built-in class, so MAKE-INSTANCE cannot make one." (class-name class))))))

(defgeneric allocate-instance (class &rest initargs &key &allow-other-keys)
  (:documentation "A new instance of CLASS whose slots are unbound.")
  (:method ((class class) &rest initargs)
    (declare (ignore initargs))
    (check-instantiable class)
    (if (eq (%class-kind class) :structure)
        (apply #'%make-instance class (make-list (length (%class-slot-names class))))
        (%make-instance class))))

(defun check-instantiable (class)
  "Signal an error if CLASS cannot have instances, or not yet."
  (when (eq (%class-kind class) :built-in)
    (error "~S is a built-in class, so it has no instances with slots." (class-name class)))
  (when (%class-get class :missing)
    (error "The class ~S inherits from ~S, which is not defined."
           (class-name class) (%class-get class :missing))))

(defgeneric initialize-instance (instance &rest initargs &key &allow-other-keys)
  (:documentation "Fill the slots of a new INSTANCE. Give it an :AFTER method to do more.")
  (:method ((instance standard-object) &rest initargs)
    (apply #'shared-initialize instance t initargs)))

(defgeneric shared-initialize (instance slot-names &rest initargs &key &allow-other-keys)
  (:documentation "Fill slots from INITARGS, then those of SLOT-NAMES (T for all) from initforms.")
  (:method ((instance standard-object) slot-names &rest initargs &key)
    (fill-slots instance slot-names initargs)))

(defgeneric reinitialize-instance (instance &rest initargs &key &allow-other-keys)
  (:documentation "Change the slots of INSTANCE that INITARGS name.")
  (:method ((instance standard-object) &rest initargs)
    (check-update-initargs #'reinitialize-instance (list instance) instance initargs)
    (apply #'shared-initialize instance '() initargs)
    instance))

;;; Which initargs are valid

(defun valid-initargs (class methods)
  "The initargs that the slots of CLASS and METHODS take, or T if they take any."
  (let ((keys (mapcan (lambda (slot) (copy-list (getf (rest slot) :initargs)))
                      (%class-get class :slots))))
    (dolist (method methods keys)
      (multiple-value-bind (keywords allows-others) (function-keywords method)
        (when allows-others
          (return t))
        (setq keys (append keys keywords))))))

(defun creation-methods (class)
  "The methods that take part in making an instance of CLASS."
  (let ((instance (%make-instance class)))
    (append (compute-applicable-methods #'make-instance (list class))
            (compute-applicable-methods #'make-instance (list (class-name class)))
            (compute-applicable-methods #'allocate-instance (list class))
            (compute-applicable-methods #'initialize-instance (list instance))
            (compute-applicable-methods #'shared-initialize (list instance t)))))

(defun creation-initargs (class)
  "The initargs that MAKE-INSTANCE takes for CLASS, or T if it takes any."
  (check-instantiable class)
  (let ((entry (constructor-entry class)))
    (or (car entry) (setf (car entry) (valid-initargs class (creation-methods class))))))

(defun invalid-initargs (initargs valid)
  "The keys of INITARGS that are not among VALID, which is T to allow any."
  (unless (or (eq valid t) (getf initargs :allow-other-keys))
    (do ((tail initargs (cddr tail)))
        ((null tail))
      (unless (or (member (first tail) valid) (eq (first tail) :allow-other-keys))
        (return (list (first tail)))))))

(defun check-initargs (class initargs valid)
  "Signal an error unless INITARGS come in pairs whose keys are VALID for CLASS."
  (when (oddp (length initargs))
    (signal-program-error "The initargs ~S for ~S do not come in pairs."
                          initargs (class-name class)))
  (dolist (key (invalid-initargs initargs valid))
    (signal-program-error
     "~S is not an initarg of ~S. ~:[It has none.~;~:*Its initargs are ~{~S~^ ~}.~]~
      ~@[ To fill the slot ~S with it, add :INITARG ~S to that slot.~]"
     key (class-name class) (remove-duplicates valid)
     (and (symbolp key) (find key (all-slot-names class) :test #'string=)) key)))

(defun check-update-initargs (function arguments instance initargs)
  "Check the INITARGS of a call of the generic FUNCTION, whose required ARGUMENTS include INSTANCE."
  (when initargs
    (check-initargs (class-of instance) initargs
                    (valid-initargs (class-of instance)
                                    (append (compute-applicable-methods function arguments)
                                            (compute-applicable-methods #'shared-initialize
                                                                        (list instance '())))))))

;;; Constructors. A call of MAKE-INSTANCE with literal keys is compiled to a call of the function
;;; in the car of an entry of *CONSTRUCTORS*. The first call puts it there.

(define-compiler-macro make-instance (&whole form &rest arguments)
  "A call whose keys are literal goes through a cached constructor."
  (let ((class (first arguments))
        (keys (plist-keys (rest arguments))))
    (if (and (oddp (length arguments)) (every #'keywordp keys))
        `(funcall (let ((entry ,(if (and (consp class) (eq (first class) 'quote))
                                    `',(constructor-entry (cons (second class) keys))
                                    `(entry-at-site ,class ',(list keys)))))
                    (or (car entry) (fill-constructor-entry entry)))
                  ,@(plist-keys (cddr arguments)))
        form)))

(defun entry-at-site (class site)
  "The entry for CLASS at a call whose class varies. SITE is its keys, then the entries so far."
  (dolist (entry (rest site))
    (when (eq (second entry) class)
      (return-from entry-at-site entry)))
  (first (push (constructor-entry (cons class (first site))) (rest site))))

(defun constructor-entry (key)
  "A cons of what has been worked out for KEY, if anything, and KEY. That is (CLASS . INITARGS) for
a constructor, or a class for its valid initargs."
  (unless *constructors*
    (setq *constructors* (make-hash-table :test 'equal)))
  (or (gethash key *constructors*)
      (setf (gethash key *constructors*) (cons nil key))))

(defun forget-constructors ()
  "Empty every entry of *CONSTRUCTORS*."
  (maphash (lambda (key entry)
             (declare (ignore key))
             (rplaca entry nil))
           *constructors*))

(defun fill-constructor-entry (entry)
  "Make the constructor for ENTRY: a function of the values of its initargs."
  (let* ((designator (second entry))
         (class (if (symbolp designator) (find-class designator) designator))
         (variables (mapcar #'copy-symbol (cddr entry)))
         (initargs (mapcan #'list (cddr entry) variables))
         (body (or (and (eq (%class-kind class) :standard) (direct-construction class initargs))
                   `(apply #'make-instance ',designator (list ,@initargs)))))
    (setf (car entry) (%eval-internally `(lambda ,variables ,body)))))

(defun direct-construction (class initargs)
  "A form that does what MAKE-INSTANCE would with INITARGS, whose values are variables, without
calling a generic function. NIL if the program's methods or shared slots rule that out."
  (let* ((own-methods (remove-if (lambda (method) (slot-value method 'is-initial))
                                 (creation-methods class)))
         (defaults (remove-if (lambda (default) (plist-values initargs (car default)))
                              (%class-get class :defaults)))
         (variables (mapcar (lambda (default) (copy-symbol (car default))) defaults))
         (initargs (append initargs (mapcan #'list (mapcar #'car defaults) variables)))
         (slots (%class-get class :slots))
         (shared (remove-if-not (lambda (slot) (getf (rest slot) :cell)) slots)))
    (and (not (plist-values initargs :allow-other-keys))
         (not (invalid-initargs initargs (creation-initargs class)))
         (every (lambda (method)
                  (and (eq (slot-value method 'name) 'initialize-instance)
                       (equal (method-qualifiers method) '(:after))))
                own-methods)
         (notany (lambda (slot) (initarg-for slot initargs)) shared)
         `(let* (,@(mapcar (lambda (variable default) `(,variable (funcall ',(second default))))
                           variables defaults)
                 (instance (%make-instance ',class
                                           ,@(mapcar (lambda (slot) (slot-filler slot initargs))
                                                     (remove-if (lambda (slot) (member slot shared))
                                                                slots)))))
            ,@(mapcar (lambda (slot)
                        `(when (eq (car ',(getf (rest slot) :cell)) '%unbound)
                           (rplaca ',(getf (rest slot) :cell) ,(slot-filler slot '()))))
                      shared)
            ,@(mapcar (lambda (method)
                        `(funcall ',(method-function method) instance
                                  ,@(mapcan (lambda (key value) `(',key ,value))
                                            (plist-keys initargs) (plist-keys (rest initargs)))))
                      (reverse own-methods))
            instance))))

(defun slot-filler (slot initargs)
  "A form for the first value of SLOT, given INITARGS whose values are variables."
  (let ((given (initarg-for slot initargs))
        (initializer (getf (rest slot) :initializer)))
    (cond (given (second given))
          ((consp initializer) `',(first initializer))
          (initializer `(funcall ',initializer))
          (t ''%unbound))))

;;; Changing an instance's class

(defgeneric change-class (instance new-class &rest initargs &key &allow-other-keys)
  (:documentation "Make INSTANCE an instance of NEW-CLASS, keeping the slots that both have.")
  (:method (instance (new-class symbol) &rest initargs)
    (apply #'change-class instance (find-class new-class) initargs))
  (:method ((instance standard-object) (new-class standard-class) &rest initargs)
    (check-instantiable new-class)
    (let ((previous (apply #'%make-instance new-class
                           (mapcar (lambda (name)
                                     (if (slot-exists-p instance name)
                                         (slot-contents instance name)
                                         '%unbound))
                                   (%class-slot-names new-class)))))
      (%swap-instances instance previous)
      ;; A method on (EQL INSTANCE) may now have other methods beside it.
      (forget-methods-on instance)
      (apply #'update-instance-for-different-class previous instance initargs)
      instance)))

(defun forget-methods-on (object)
  "Empty the cache of each generic function with a method on (EQL OBJECT)."
  (maphash (lambda (function record)
             (declare (ignore function))
             (dolist (method (slot-value record 'methods))
               (when (member (list 'eql object) (slot-value method 'specializers)
                             :test #'same-specializer-p)
                 (forget-effective-methods record))))
           *generic-functions*))

(defgeneric update-instance-for-different-class (previous current
                                                 &rest initargs &key &allow-other-keys)
  (:documentation "Fill the slots that CHANGE-CLASS has added. PREVIOUS is a copy from before.")
  (:method ((previous standard-object) (current standard-object) &rest initargs)
    (check-update-initargs #'update-instance-for-different-class (list previous current)
                           current initargs)
    (apply #'shared-initialize current
           (remove-if (lambda (name) (slot-exists-p previous name))
                      (%class-slot-names (class-of current)))
           initargs)))

(defun update-obsolete-instance (instance)
  "Give INSTANCE the slots that its class has now."
  (let* ((layout (%obsolete-layout instance))
         (class (class-of instance))
         (stored (mapcar #'cons (%class-slot-names layout) (%stored-values instance)))
         (shared (mapcan (lambda (slot)
                           (let ((cell (getf (rest slot) :cell)))
                             (and cell (list (cons (first slot) (first cell))))))
                         (%class-get layout :slots)))
         (old (append stored shared))
         (names (%class-slot-names class))
         (added (remove-if (lambda (name) (assoc name old)) names))
         (discarded (remove-if (lambda (entry) (member (car entry) names)) stored)))
    (%swap-instances instance
                     (apply #'%make-instance class
                            (mapcar (lambda (name) (cdr (or (assoc name old) '(nil . %unbound))))
                                    names)))
    (if (eq (%class-kind class) :condition)
        (fill-slots instance added '())
        (update-instance-for-redefined-class
         instance added (mapcar #'car discarded)
         (mapcan (lambda (entry) (list (car entry) (cdr entry)))
                 (remove '%unbound discarded :key #'cdr))))))

(defgeneric update-instance-for-redefined-class (instance added-slots discarded-slots property-list
                                                 &rest initargs &key &allow-other-keys)
  (:documentation "Fill the slots that a new definition of its class has added to INSTANCE.")
  (:method ((instance standard-object) added-slots discarded-slots property-list &rest initargs)
    (check-update-initargs #'update-instance-for-redefined-class
                           (list instance added-slots discarded-slots property-list)
                           instance initargs)
    (apply #'shared-initialize instance added-slots initargs)))

(defgeneric make-instances-obsolete (class)
  (:documentation "Have each instance of CLASS updated when its slots are next used.")
  (:method ((class symbol))
    (make-instances-obsolete (find-class class))
    class)
  (:method ((class standard-class))
    (retire-layout class)
    class))
