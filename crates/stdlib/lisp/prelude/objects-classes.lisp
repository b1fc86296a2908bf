;;;; Defining classes, for DEFCLASS and DEFINE-CONDITION.
;;;;
;;;; A slot is a list (NAME . PROPERTIES), in this order: :INITARGS; :INITIALIZER, a function or a
;;;; list of a constant; and, if the slot is shared, :CELL, a list of its value. One that a class
;;;; defines itself also has its :OPTIONS, as they were written.
;;;; A class has these properties:
;;;;   :SUPERCLASSES, :DIRECT-SLOTS, :DIRECT-DEFAULTS   as it was defined; NIL if it is only named
;;;;   :SLOTS, :DEFAULTS    with what it inherits; a default initarg is (KEYWORD FUNCTION FORM)
;;;;   :SUBCLASSES          the direct ones
;;;;   :MISSING             the name of a superclass that is not defined yet

(defvar *generic-functions* nil
  "A hash table from each generic function to its record; NIL until there is one.")

(defvar *constructors* nil
  "A hash table of what calls of MAKE-INSTANCE have been compiled to; NIL until there is one.")

(defmacro defclass (name superclasses &optional (slots nil has-slots) &rest options)
  "Define a class. Each slot is NAME or (NAME OPTION...), with the options :INITARG, :INITFORM,
:READER, :WRITER, :ACCESSOR, :ALLOCATION, :TYPE and :DOCUMENTATION."
  (unless has-slots
    (malformed "DEFCLASS needs a list of superclasses and then a list of slots, as in ~
                (defclass ~S () (x y))."
               name))
  (let ((metaclass (assoc :metaclass options)))
    (class-definition-form (case (second metaclass)
                             ((nil standard-class) :standard)
                             (built-in-class :built-in)
                             (t (malformed "rlisp's only metaclass is STANDARD-CLASS.")))
                           name superclasses slots (remove metaclass options))))

(defun class-definition-form (kind name superclasses slots options)
  "A form that defines a class of KIND and the accessors of its slots, and returns the class."
  (unless (and name (symbolp name)
               (listp superclasses) (every #'symbolp superclasses) (listp slots))
    (malformed "A class has a name, a list of the names of its superclasses, and a list of slots."))
  (check-class-options options)
  (let ((slots (mapcar (lambda (slot) (if (consp slot) slot (list slot))) slots)))
    (when (assoc-if (lambda (name) (member name '(:initarg :initform :reader :accessor))) slots)
      (malformed "A slot with options has parentheses of its own, inside the list of slots, ~
                  as in ((x :initarg :x))."))
    (check-unrepeated (mapcar #'car slots) "slot")
    `(progn
       (define-class ',name ,kind ',superclasses
         (list ,@(mapcar #'slot-form slots))
         (list ,@(default-initarg-forms (rest (assoc :default-initargs options))))
         ,(second (assoc :documentation options)))
       ,@(mapcan (lambda (slot) (slot-method-forms name slot)) slots)
       (find-class ',name))))

(defun check-unrepeated (names what)
  "Complain if one of NAMES, each of which is a WHAT, occurs twice."
  (mapl (lambda (rest)
          (when (member (first rest) (rest rest))
            (malformed "The ~A ~S is given twice." what (first rest))))
        names))

(defun check-class-options (options)
  "Complain about an option that a class cannot have."
  (dolist (option options)
    (unless (and (consp option) (member (first option) '(:default-initargs :documentation)))
      (malformed "~S is not an option of a class. Its slots all go in one list, as in ~
                  (defclass point () ((x :initarg :x) (y :initarg :y)))."
                 option)))
  (check-unrepeated (mapcar #'car options) "option"))

(defun plist-keys (plist)
  "Every other element of PLIST, from the first."
  (and plist (cons (first plist) (plist-keys (cddr plist)))))

(defun plist-values (plist key)
  "All the values that PLIST has for KEY."
  (cond ((null plist) '())
        ((eq (first plist) key) (cons (second plist) (plist-values (cddr plist) key)))
        (t (plist-values (cddr plist) key))))

(defun default-initarg-forms (plist)
  "For each initarg and form in PLIST, a form that makes a default initarg."
  (check-unrepeated (plist-keys plist) "default initarg")
  (mapcar (lambda (key) `(list ',key (lambda () ,(getf plist key)) ',(getf plist key)))
          (plist-keys plist)))

(defun slot-form (slot)
  "A form that makes the description of SLOT, which is (NAME OPTION...)."
  (let ((options (rest slot)))
    (unless (and (symbolp (first slot)) (evenp (length options)))
      (malformed "A slot is a name and then options in pairs, as in ~
                  (x :initarg :x :initform 0). ~S is not."
                 slot))
    (dolist (key (plist-keys options))
      (cond ((member key '(:initarg :reader :writer :accessor)))
            ((not (member key '(:initform :allocation :type :documentation)))
             ;; SBCL runs a program that has a misspelt option.
             (funcall (if (keywordp key) #'warn #'malformed)
                      "~S is not an option of a slot. The options are :INITARG, :INITFORM, ~
                       :READER, :WRITER, :ACCESSOR, :ALLOCATION, :TYPE and :DOCUMENTATION."
                      key))
            ((rest (plist-values options key))
             (malformed "The option ~S is given twice." key))))
    `(list ',(first slot)
           :initargs ',(plist-values options :initarg)
           :initializer ,(cond ((null (plist-values options :initform)) nil)
                               ((literalp (getf options :initform))
                                `(list ,(getf options :initform)))
                               (t `(lambda () ,(getf options :initform))))
           :cell ,(case (getf options :allocation :instance)
                    (:instance nil)
                    (:class `(list '%unbound))
                    (t (malformed "A slot's :ALLOCATION is :INSTANCE or :CLASS.")))
           :options ',options)))

(defun slot-method-forms (class-name slot)
  "The forms that define the readers and writers of SLOT."
  (let ((accessors (plist-values (rest slot) :accessor)))
    (nconc (mapcar (lambda (name) `(define-reader ',name ',class-name ',(first slot)))
                   (append (plist-values (rest slot) :reader) accessors))
           (mapcar (lambda (name) `(define-writer ',name ',class-name ',(first slot)))
                   (append (plist-values (rest slot) :writer)
                           (mapcar (lambda (name) (list 'setf name)) accessors))))))

(defun (setf find-class) (class symbol &optional errorp environment)
  "Make SYMBOL name CLASS, or no class if that is NIL."
  (declare (ignore errorp environment))
  (unless (or (null class) (%class-kind class))
    (error 'type-error :datum class :expected-type '(or class null)))
  (when *constructors*
    (forget-constructors))
  (funcall #'(setf %info) class symbol 'class))

(defun class-to-define (name kind)
  "The class of KIND that NAME has, or that others have inherited from already; else a new one."
  (let ((class (or (find-class name nil) (%info name 'undefined-class))))
    (if (and (eq (%class-kind class) kind) (eq (class-name class) name))
        class
        (%make-class name kind))))

(defun superclass-named (name kind)
  "The class NAME, for a class of KIND to inherit from. It may be defined later."
  (let ((class (find-class name nil)))
    (cond ((or (eq (%class-kind class) kind) (eq name t)) class)
          ((and (eq name 'stream) (eq kind :standard)) class)
          (class (error "~S cannot be a superclass here: it is not defined by ~
                         ~:[DEFCLASS~;DEFINE-CONDITION~]."
                        name (eq kind :condition)))
          ((eq kind :condition) (error "There is no condition named ~S to inherit from." name))
          (t (let ((class (class-to-define name kind)))
               (%class-put class :missing name)
               (funcall #'(setf %info) class name 'undefined-class))))))

(defun define-class (name kind superclass-names slots defaults documentation)
  "Make the class NAME, or change it and all that depends on it."
  (check-not-predefined name)
  (let* ((class (class-to-define name kind))
         (old-slots (%class-get class :direct-slots))
         (names (cond (superclass-names)
                      ((eq kind :standard) '(standard-object))
                      ((eq name 'condition) '(t))
                      (t '(condition))))
         (superclasses (mapcar (lambda (name) (superclass-named name kind)) names)))
    (when (or (member name names)
              (intersection superclasses (descendants class)))
      (error "The class ~S cannot inherit from itself." name))
    (dolist (slot slots)
      (when (getf (rest slot) :cell)
        (start-shared-slot slot (assoc (first slot) old-slots))))
    (dolist (old (%class-get class :superclasses))
      (%class-put old :subclasses (remove class (%class-get old :subclasses))))
    (dolist (new superclasses)
      (%class-put new :subclasses (cons class (%class-get new :subclasses))))
    (%class-put class :superclasses superclasses)
    (%class-put class :direct-slots slots)
    (%class-put class :direct-defaults defaults)
    (%class-put class :documentation documentation)
    (let ((is-redefinition (rest (%class-precedence class))))
      (when (%class-get class :accessor-methods)
        (remove-accessor-methods class))
      (mapc #'inherit (descendants class))
      (name-class name class)
      (when (or is-redefinition (%class-get class :subclasses))
        (forget-class-caches)))))

(defun initializer-value (initializer)
  "The value of the initform that INITIALIZER was made from."
  (if (consp initializer) (first initializer) (funcall initializer)))

(defun start-shared-slot (slot old-slot)
  "Give the shared SLOT the value it had as OLD-SLOT, or else that of its initform."
  (let ((old-cell (getf (rest old-slot) :cell))
        (initializer (getf (rest slot) :initializer)))
    (rplaca (getf (rest slot) :cell)
            (cond (old-cell (first old-cell))
                  (initializer (initializer-value initializer))
                  (t '%unbound)))))

(defun direct-superclasses (class)
  "The direct superclasses of CLASS. A predefined class that can be inherited from has one."
  (or (%class-get class :superclasses)
      (let ((parent (second (%class-precedence class))))
        (and parent (list parent)))))

(defun reachable-classes (class neighbours)
  "CLASS and all that the function NEIGHBOURS leads to from it, each before its own neighbours."
  (let ((seen (make-hash-table :test 'eq)) (found '()))
    (labels ((visit (class)
               (unless (gethash class seen)
                 (setf (gethash class seen) t)
                 (dolist (neighbour (funcall neighbours class))
                   (visit neighbour))
                 (push class found))))
      (visit class))
    found))

(defun descendants (class)
  "CLASS and every class that inherits from it, each before its subclasses."
  (if (%class-get class :subclasses)
      (reachable-classes class (lambda (class) (%class-get class :subclasses)))
      (list class)))

(defun inherit (class)
  "Work out what CLASS inherits, from superclasses that are up to date."
  (let* ((superclasses (%class-get class :superclasses))
         (missing (some (lambda (superclass) (%class-get superclass :missing)) superclasses))
         (precedence (cond (missing (cons class (%class-precedence (find-class 'standard-object))))
                           ((rest superclasses) (precedence-list class))
                           (t (cons class (%class-precedence (first superclasses))))))
         (slots (effective-slots precedence))
         (names (mapcan (lambda (slot) (and (not (getf (rest slot) :cell)) (list (first slot))))
                        slots)))
    (when (and (rest (%class-precedence class)) (not (equal names (%class-slot-names class))))
      (retire-layout class))
    (%set-class-layout class precedence names)
    (%class-put class :missing missing)
    (%class-put class :slots slots)
    (%class-put class :defaults
                (remove-duplicates (mapcan (lambda (ancestor)
                                             (copy-list (%class-get ancestor :direct-defaults)))
                                           precedence)
                                   :key #'car :from-end t))))

(defun precedence-list (class)
  "CLASS and its superclasses, each before its own, and direct superclasses in their order."
  (let ((all (reachable-classes class #'direct-superclasses))
        (followers (make-hash-table :test 'eq))
        (waiting (make-hash-table :test 'eq)) ; how many must still come before; NIL once placed
        (result '()))
    (dolist (before all)
      (dolist (after (direct-superclasses before))
        (push after (gethash before followers))
        (incf (gethash after waiting 0))
        (setq before after)))
    (flet ((next-ready ()
             (dolist (placed result)
               (dolist (candidate (direct-superclasses placed))
                 (when (eql (gethash candidate waiting) 0)
                   (return-from next-ready candidate))))))
      (do ((next class (next-ready)))
          ((null next))
        (push next result)
        (remhash next waiting)
        (dolist (follower (gethash next followers))
          (decf (gethash follower waiting)))))
    (when (< (length result) (length all))
      (error "The superclasses of ~S cannot be put in order. List each class before those that ~
              it inherits from."
             (class-name class)))
    (nreverse result)))

(defun effective-slots (precedence)
  "The slots of the first class in PRECEDENCE, merged with those of the others."
  (let ((slots '()))
    (dolist (class (reverse precedence) slots)
      (dolist (slot (%class-get class :direct-slots))
        (let* ((place (member (first slot) slots :key #'car))
               (inherited (rest (first place))))
          (if place
              (rplaca place
                      (list (first slot)
                            :initargs (union (getf (rest slot) :initargs)
                                             (getf inherited :initargs))
                            :initializer (or (getf (rest slot) :initializer)
                                             (getf inherited :initializer))
                            :cell (getf (rest slot) :cell)))
              (setq slots (nconc slots (list slot)))))))))

(defun retire-layout (class)
  "Move the instances of CLASS to a copy of it. Each is updated when its slots are next used."
  (let ((layout (%make-class (class-name class) (%class-kind class))))
    (%set-class-layout layout (%class-precedence class) (%class-slot-names class))
    (%class-put layout :slots (%class-get class :slots))
    (%move-instances class layout)))

(defun forget-class-caches ()
  "Forget all that has been worked out from the classes as they were."
  (when *constructors*
    (forget-constructors))
  (when *generic-functions*
    (maphash (lambda (function record)
               (declare (ignore function))
               (forget-effective-methods record))
             *generic-functions*)))

(defun replace-specializer (old new)
  "Move the methods on the class OLD to NEW, which has taken its name."
  (when *generic-functions*
    (%class-put new :has-printer (%class-get old :has-printer))
    (maphash (lambda (function record)
               (declare (ignore function))
               (clrhash (slot-value record 'index))
               (dolist (method (reverse (slot-value record 'methods)))
                 (setf (slot-value method 'specializers)
                       (substitute new old (slot-value method 'specializers)))
                 (index-method record method)))
             *generic-functions*)
    (forget-class-caches)))

;;; Filling slots

(defun add-default-initargs (class initargs)
  "INITARGS, followed by the default initargs of CLASS that it lacks."
  (let ((added '()))
    (dolist (default (%class-get class :defaults))
      (unless (plist-values initargs (car default))
        (setq added (list* (funcall (second default)) (car default) added))))
    (if added (append initargs (nreverse added)) initargs)))

(defun initarg-for (slot initargs)
  "The first tail of the list INITARGS that gives SLOT a value, or NIL."
  (do ((keys (third slot))
       (tail initargs (cddr tail)))
      ((or (null tail) (member (first tail) keys)) tail)))

(defun fill-slots (instance slot-names initargs)
  "Fill the slots of INSTANCE from INITARGS; then those of SLOT-NAMES (T for all) that are still
unbound, from their initforms."
  (dolist (slot (%class-get (class-of instance) :slots) instance)
    (let ((name (first slot))
          (given (initarg-for slot initargs))
          (initializer (nth 4 slot)))
      (cond (given (funcall #'(setf slot-value) (second given) instance name))
            ((and initializer
                  (or (eq slot-names t) (member name slot-names))
                  (not (slot-boundp instance name)))
             (funcall #'(setf slot-value) (initializer-value initializer) instance name))))))
