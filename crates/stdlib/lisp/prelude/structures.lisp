;;;; DEFSTRUCT. The options that few programs use are in structures-options.lisp.
;;;;
;;;; A slot is described by a list (NAME INITFORM TYPE READ-ONLY . ACCESSORS). The last accessor is
;;;; that of the structure which introduced the slot, the first that of the structure at hand.

(defmacro defstruct (name-and-options &rest slots)
  "Define a structure type, with a constructor, slot accessors, a predicate and a copier."
  (let* ((name (if (consp name-and-options) (first name-and-options) name-and-options))
         (options (and (consp name-and-options) (structure-options name-and-options)))
         (documentation (and (stringp (first slots)) (pop slots))))
    (unless (and name (symbolp name))
      (malformed "A structure's name is a symbol, not ~S." name))
    (let* ((prefix (structure-option options :conc-name (joined-name name "-")))
           (slots (append (and (assoc :include options) (included-slots options prefix))
                          (and (assoc :type options) (leading-fillers name options))
                          (mapcar (lambda (slot) (parse-structure-slot slot prefix)) slots))))
      (check-distinct-slots name slots)
      `(progn
         ,@(if (assoc :type options)
               (typed-structure-forms name options slots)
               (structure-forms name options slots))
         ,@(and documentation
                `((setf (documentation ',name 'structure) ,documentation
                        (documentation ',name 'type) ,documentation)))
         ',name))))

(defun joined-name (start end)
  "The names of two string designators, joined."
  (concatenate 'string (string start) (string end)))

(defun structure-option (options keyword default)
  "The argument of the option KEYWORD, or DEFAULT if there is none."
  (let ((option (assoc keyword options)))
    (if (rest option) (second option) default)))

(defun structure-function-name (options keyword start end)
  "The name that the option KEYWORD gives a function; by default, START and END joined."
  (let ((option (assoc keyword options)))
    (if (rest option) (second option) (intern (joined-name start end)))))

(defun accessor-name (prefix slot-name)
  "The name of the accessor of a slot."
  (if prefix (intern (joined-name prefix slot-name)) slot-name))

(defun parse-structure-slot (slot prefix)
  "The description of SLOT, which is as DEFSTRUCT has it."
  (let ((name (if (consp slot) (first slot) slot))
        (options (and (consp slot) (cddr slot))))
    (unless (symbolp name)
      (malformed "A slot's name is a symbol, not ~S." name))
    (when options
      (check-slot-options slot))
    (list name
          (and (consp slot) (second slot))
          (getf options :type t)
          (getf options :read-only)
          (accessor-name prefix name))))

(defun check-distinct-slots (name slots)
  "Complain if two of the SLOTS of the structure NAME have one name."
  (let ((seen '()))
    (dolist (slot slots)
      (when (symbolp (first slot))
        (when (member (symbol-name (first slot)) seen :test #'equal)
          (malformed "The structure ~S has two slots named ~S." name (first slot)))
        (setq seen (cons (symbol-name (first slot)) seen))))))

(defun structure-forms (name options slots)
  "The definitions for a structure that is a type of its own."
  (let ((predicate (structure-function-name options :predicate name "-P"))
        (copier (structure-function-name options :copier "COPY-" name))
        (constructors (structure-constructors name options))
        (index -1))
    `((define-structure ',name ',(structure-option options :include 'structure-object) ',slots
        ',(first (find-if-not #'rest constructors)))
      ,@(mapcan (lambda (constructor)
                  (constructor-forms name constructor slots `(%make-structure ',name)))
                constructors)
      ,@(and predicate (not (find predicate slots :key #'fifth))
             `((defun ,predicate (object) (%structurep object ',name))))
      ,@(and copier
             `((defun ,copier (structure)
                 (if (%structurep structure ',name)
                     (copy-structure structure)
                     (copy-redefined-structure structure ',name ',copier)))))
      ,@(mapcan (lambda (slot)
                  (setq index (+ index 1))
                  (accessor-forms slot
                                  `(%structure-ref structure ',name ,index)
                                  `(%structure-set structure ',name ,index ,(checked 'value slot))))
                slots)
      ,@(and (or (assoc :print-function options) (assoc :print-object options))
             (structure-printer-forms name options)))))

(defun structure-constructors (name options)
  "A list of the constructors: (NAME) if it takes keywords, otherwise (NAME LAMBDA-LIST)."
  (let ((default (intern (joined-name "MAKE-" name))))
    (if (assoc :constructor options)
        (mapcan (lambda (option)
                  (cond ((not (eq (first option) :constructor)) '())
                        ((null (rest option)) (list (list default)))
                        ((second option) (list (rest option)))))
                options)
        (list (list default)))))

(defun checked (form slot &optional may-be-nil)
  "FORM, wrapped in a test of the type of SLOT if that has one."
  (let ((type (third slot)))
    (if (eq type t)
        form
        `(let ((value ,form))
           (if (typep value ',(if may-be-nil `(or ,type null) type))
               value
               (wrong-slot-type value ',(first slot) ',type))))))

(defun wrong-slot-type (value slot-name type)
  "Signal that VALUE is not of the TYPE of a slot."
  (error (wrong-type value type "The slot ~S holds values of type ~S, which ~S is not."
                     slot-name type value)))

(defun initial-value (form slot)
  "FORM, checked as the first value of SLOT. A slot with no default may start as NIL."
  (checked form slot (null (second slot))))

(defun accessor-forms (slot read write)
  "The definitions of the accessor of SLOT. The forms READ and WRITE use STRUCTURE and VALUE."
  (let ((accessor (fifth slot)))
    (unless (member accessor (nthcdr 5 slot))
      `((defun ,accessor (structure) ,read)
        (inline-accessor ',accessor '(structure) ',read)
        ,@(unless (fourth slot)
            `((defun (setf ,accessor) (value structure) ,write)
              (inline-accessor '(setf ,accessor) '(value structure) ',write)))))))

(defun inline-calls (name expander)
  "Have the compiler replace a call of NAME by what EXPANDER makes of its arguments, unless that is
NIL. A standard name is left alone, since our own code still calls the standard function by it."
  (unless (eq (symbol-package (if (consp name) (second name) name)) (symbol-package 'class))
    (funcall #'(setf compiler-macro-function)
             (lambda (form environment)
               (declare (ignore environment))
               (or (funcall expander (if (eq (first form) 'funcall) (cddr form) (rest form))) form))
             name)))

(defun inline-accessor (name parameters body)
  "Have the compiler replace each call of NAME by BODY, with PARAMETERS bound to the arguments."
  (inline-calls name (lambda (arguments)
                       (cond ((/= (length arguments) (length parameters)) nil)
                             ((rest arguments) `(let ,(mapcar #'list parameters arguments) ,body))
                             (t (substitute (first arguments) (first parameters) body))))))

(defun slot-keyword (slot)
  "The keyword that a constructor takes for SLOT."
  (intern (symbol-name (first slot)) :keyword))

(defun constructor-forms (name constructor slots maker)
  "The definitions for a CONSTRUCTOR, which adds the values of SLOTS to the form MAKER."
  (if (rest constructor)
      (list (positional-constructor (first constructor) (second constructor) slots maker))
      (let* ((parameters '())
             (values (mapcar (lambda (slot)
                               (if (symbolp (first slot))
                                   (let ((variable (make-symbol (symbol-name (first slot)))))
                                     (setq parameters (cons `((,(slot-keyword slot) ,variable)
                                                              ,(second slot))
                                                            parameters))
                                     (initial-value variable slot))
                                   (second slot)))
                             slots)))
        `((defun ,(first constructor) (&key ,@(nreverse parameters)) (,@maker ,@values))
          ,@(and (eq (first maker) '%make-structure)
                 `((inline-constructor ',(first constructor) ',name)))))))

(defun inline-constructor (constructor name)
  "Have the compiler match the keywords in each call of the CONSTRUCTOR of the structure NAME."
  (let ((class (find-class name)))
    (inline-calls constructor (lambda (arguments) (inlined-construction class arguments)))))

(defun inlined-construction (class arguments)
  "A form that makes a structure of CLASS from the keyword ARGUMENTS of a call. NIL if a keyword is
not plain, or a default is needed that depends on where the structure was defined."
  (let* ((slots (%class-get class :structure-slots))
         (keywords (mapcar #'slot-keyword slots))
         (bindings '())
         (variables '()))
    (do ((rest arguments (cddr rest)))
        ((null rest))
      (unless (and (rest rest) (member (first rest) keywords) (not (getf variables (first rest))))
        (return-from inlined-construction nil))
      (let ((variable (make-symbol "VALUE")))
        (setq bindings (cons (list variable (second rest)) bindings)
              variables (list* (first rest) variable variables))))
    (and (every (lambda (slot keyword) (or (getf variables keyword) (literalp (second slot))))
                slots keywords)
         `(let ,(nreverse bindings)
            (%make-structure ',class
                             ,@(mapcar (lambda (slot keyword)
                                         (initial-value (getf variables keyword (second slot))
                                                        slot))
                                       slots keywords))))))

(defun literalp (form)
  "Whether FORM has the same value wherever it is."
  (if (consp form)
      (eq (first form) 'quote)
      (or (not (symbolp form)) (null form) (eq form t) (keywordp form))))

(defun define-structure (name parent slots constructor)
  "Make the class of a structure, or keep the one it has if its slots have the same names."
  (check-not-predefined name)
  (let* ((old (find-class name nil))
         (ancestors (%class-precedence (find-class parent)))
         (names (mapcar #'car slots))
         (class (if (and (eq (%class-kind old) :structure)
                         (equal (%class-slot-names old) names)
                         (equal (rest (%class-precedence old)) ancestors))
                    old
                    (%make-class name :structure))))
    (%set-class-layout class (cons class ancestors) names)
    (%class-put class :structure-slots slots)
    (%class-put class :accessors (mapcar #'fifth slots))
    (%class-put class :constructor constructor)
    (name-class name class)
    (when (and old (not (eq old class)))
      (replace-specializer old class))))

(defun name-class (name class)
  "Make NAME stand for CLASS and no other type."
  (funcall #'(setf %info) nil name 'deftype)
  (funcall #'(setf %info) nil name 'typed-structure)
  (funcall #'(setf find-class) class name))

(defun %read-structure (name plist)
  "The structure that #S(NAME . PLIST) stands for."
  (let* ((class (and (symbolp name) (find-class name nil)))
         (constructor (and class (%class-get class :constructor))))
    (unless constructor
      (error (%make-fault 'reader-error
                          (if (eq (%class-kind class) :structure)
                              "#S cannot make a ~S, which has no constructor that takes keywords."
                              "#S needs the name of a structure, which ~S is not.")
                          (list name) '())))
    (let ((is-key nil))
      (apply constructor
             (mapcar (lambda (item)
                       (if (setq is-key (not is-key)) (intern (string item) :keyword) item))
                     plist)))))

(defun make-redefined-structure (class values)
  "Make a structure for code that was compiled when CLASS was its definition and VALUES its slots."
  (%read-structure (class-name class)
                   (list* :allow-other-keys t
                          (mapcan (lambda (slot value)
                                    (unless (and (literalp (second slot))
                                                 (eql value (eval (second slot))))
                                      (list (first slot) value)))
                                  (%class-get class :structure-slots)
                                  values))))

(defun copy-redefined-structure (object name copier)
  "What COPIER does with an OBJECT that is not of the present definition of the structure NAME."
  (if (and (typep object 'structure-object)
           (find name (%class-precedence (class-of object)) :key #'class-name))
      (copy-structure object)
      (error (wrong-type object name "~S needs a structure of type ~S, but got ~S."
                         copier name object))))
