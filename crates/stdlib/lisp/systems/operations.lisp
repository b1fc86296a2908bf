;;;; Loading and testing. An action is an operation on a component. A plan lists the actions that
;;;; one needs, each after those that it needs itself, and only the out-of-date ones are performed.

(in-package #:asdf)

(defclass operation () ())
(defclass non-propagating-operation (operation) ())
(defclass downward-operation (operation) () (:documentation "Done to the children first."))
(defclass upward-operation (operation) () (:documentation "Done to the parent first."))
(defclass sideway-operation (operation) () (:documentation "Done to the dependencies first."))

(defclass selfward-operation (operation)
  ((selfward-operation :initform '() :reader selfward-operation))
  (:documentation "Done after other operations on the same component."))

(defclass prepare-op (upward-operation) ())

(defclass compile-op (downward-operation selfward-operation)
  ((selfward-operation :initform 'prepare-op)))

(defclass load-op (downward-operation selfward-operation)
  ((selfward-operation :initform 'compile-op)))

(defclass load-source-op (selfward-operation) ((selfward-operation :initform 'load-op)))
(defclass test-op (selfward-operation) ((selfward-operation :initform 'load-op)))
(defclass build-op (selfward-operation) ((selfward-operation :initform 'load-op)))
(defclass program-op (operation) ())

(defun named-class (designator superclass)
  "The subclass of SUPERCLASS that a symbol or string names, here or in ASDF; or NIL."
  (loop for name in (typecase designator
                      (string (list (safe-read-from-string designator :package '#:asdf-user)))
                      (symbol (list designator (find-symbol (string designator))
                                    (find-symbol (string designator) '#:asdf)))
                      (class (list (class-name designator))))
        for class = (find-class name nil)
        when (and class (subtypep class superclass)) return class))

(defvar *operations* (make-hash-table)
  "The one instance of each class of operation.")

(defun make-operation (designator)
  "The operation that DESIGNATOR names."
  (if (typep designator 'operation)
      designator
      (let ((class (or (named-class designator 'operation)
                       (faulty "~s is not an operation." designator))))
        (ensure-gethash class *operations* (list #'make-instance class)))))

;;; What an action needs

(defgeneric component-depends-on (operation component)
  (:documentation "What must be done first, as lists of an operation and its components."))

(defmethod component-depends-on ((operation operation) (component component))
  (let ((dependencies (component-sideway-dependencies component)))
    (remove nil
            `(,@(loop for (name . needs) in (component-in-order-to component)
                      when (typep operation (type-of (make-operation name))) append needs)
              ,(and (typep operation 'upward-operation) (component-parent component)
                    (list operation (component-parent component)))
              ,(and (typep operation 'prepare-op) `(load-op ,@dependencies))
              ,(and (typep operation 'sideway-operation) `(,operation ,@dependencies))
              ,(and (typep operation 'load-op) `(prepare-op ,component))
              ,(and (typep operation 'downward-operation) (typep component 'parent-component)
                    `(,operation ,@(component-children component)))
              ,@(and (typep operation 'selfward-operation)
                     (loop for earlier in (ensure-list (selfward-operation operation))
                           collect (list earlier component)))))))

(defun included-p (component)
  "Whether COMPONENT's :IF-FEATURE, if it has one, holds."
  (featurep (or (component-if-feature component) '(:and))))

(defun prerequisites (operation component)
  "The actions that OPERATION on COMPONENT needs, each as a list of the two."
  (loop for (earlier . specifications) in (component-depends-on operation component)
        append (loop for specification in specifications
                     for other = (resolve-dependency component specification)
                     when (and other (included-p other))
                       collect (list (make-operation earlier) other))))

(defun report-cycle (names)
  "Signal that each of NAMES needs the next, and that the last is the first again."
  (error 'circular-dependency
         :format-control "The dependencies go round in a circle: ~{~s~^ needs ~}."
         :format-arguments (list names)))

(defun cycle-names (action path)
  "The names of the components on PATH, newest first, from ACTION round to itself."
  (let* ((cycle (mapcar #'second (member action (reverse path) :test #'equal)))
         (names (remove-duplicates (mapcar #'full-name cycle) :test #'string= :from-end t)))
    (append names (list (first names)))))

(defun plan (operation component)
  "The actions that lead to OPERATION on COMPONENT, in order, each consed to its prerequisites."
  (let ((states (make-hash-table :test 'equal)))
    (while-collecting (add)
                      (labels ((visit (action path)
                                 (ecase (gethash action states)
                                   (:planned)
                                   (:open (report-cycle (cycle-names action path)))
                                   ((nil) (setf (gethash action states) :open)
                                    (let ((needs (apply #'prerequisites action)))
                                      (dolist (need needs)
                                        (visit need (cons action path)))
                                      (setf (gethash action states) :planned)
                                      (add (cons action needs)))))))
                        (visit (list operation component) '())))))

;;; Performing

(defgeneric perform (operation component)
  (:documentation "Do OPERATION to COMPONENT itself. What it needs has been done.")
  (:method ((operation operation) (component component)) nil))

(defgeneric operation-done-p (operation component)
  (:documentation "False if OPERATION must be done again although nothing has changed.")
  (:method ((operation operation) (component component)) t)
  (:method ((operation test-op) (system system)) nil))

(defgeneric input-files (operation component)
  (:documentation "The files that OPERATION on COMPONENT reads.")
  (:method ((operation operation) (component component)) '())
  (:method ((operation operation) (file file-component)) (list (component-pathname file))))

(defgeneric output-files (operation component)
  (:documentation "The files that OPERATION on COMPONENT writes.")
  (:method ((operation operation) (component component)) '()))

(defun designated-component (designator)
  "The component that DESIGNATOR is, or names: a system's name, or a list of names from there."
  (typecase designator
    (component designator)
    (cons (or (find-component nil designator)
              (missing 'missing-component designator "There is no ~s." designator)))
    (t (find-system designator))))

(macrolet ((accept-names (&rest functions)
             `(progn
                ,@(loop for function in functions
                        collect `(defmethod ,function (operation component)
                                   (,function (make-operation operation)
                                              (designated-component component)))))))
  (accept-names component-depends-on perform operation-done-p input-files output-files))

(defmethod output-files :around ((operation operation) (component component))
  (let ((folder (pathname-directory-pathname (component-pathname component))))
    (values (mapcar (lambda (file) (merge-pathnames* file folder)) (call-next-method)) t)))

(defgeneric explain (operation component)
  (:documentation "Definitions may add methods to this. The loader is silent, and never calls it."))

(defun compile-hook (component)
  "The :AROUND-COMPILE function of COMPONENT, or of the nearest parent that has one."
  (cond ((null component) nil)
        ((slot-boundp component 'around-compile) (slot-value component 'around-compile))
        (t (compile-hook (component-parent component)))))

(defun load-as-compiled (source)
  "Load SOURCE with the EVAL-WHEN forms that compiling and loading it would run. LOAD does that
when it is asked for a compiled file that is not there. One that is there may be stale."
  (let ((compiled (compile-file-pathname source)))
    (load (if (and (equal (pathname-type source) "lisp") (not (probe-file compiled)))
              compiled
              source))))

(defmethod perform ((operation load-op) (file cl-source-file))
  (let ((source (component-pathname file))
        (*package* (find-package '#:common-lisp-user)))
    (unless (probe-file source)
      (faulty "The system ~s lists the file ~a, which does not exist."
              (component-name (component-system file)) (namestring source)))
    (call-function (or (compile-hook file) #'funcall)
                   (lambda (&rest options)
                     (declare (ignore options))
                     (load-as-compiled source)))))

(defmethod perform ((operation load-op) (module require-system))
  (require (component-name module)))

(defmethod perform ((operation program-op) (system system))
  (error "rlisp cannot save ~s as an executable." (component-name system)))

(defvar *stamp* 0
  "How many actions have been performed.")

(defvar *actions-under-way* '())

(defun last-performance (operation component)
  "The stamp of the last OPERATION on COMPONENT and its file's date then, as a list; or NIL."
  (rest (assoc operation (component-history component))))

(defun component-operation-time (operation component)
  "A number that is greater the later OPERATION was done to COMPONENT; NIL if it never was."
  (first (last-performance (make-operation operation) component)))

(defun source-date (component)
  "When COMPONENT was last written, if it is a file that exists."
  (and (typep component 'file-component)
       (if-let (file (file-exists-p (component-pathname component))) (file-write-date file))))

(defun up-to-date-p (action needs)
  "Whether ACTION has been performed since its file changed, and since the actions that it NEEDS."
  (destructuring-bind (&optional stamp date) (apply #'last-performance action)
    (and stamp
         (eql date (source-date (second action)))
         (every (lambda (need) (< (or (apply #'component-operation-time need) 0) stamp)) needs)
         (apply #'operation-done-p action))))

(defun perform-action (action)
  "Perform ACTION, and record that in its component."
  (when (member action *actions-under-way* :test #'equal)
    (report-cycle (cycle-names action *actions-under-way*)))
  (destructuring-bind (operation component) action
    (let ((*actions-under-way* (cons action *actions-under-way*))
          (date (source-date component)))
      (setf (component-history component)
            (remove operation (component-history component) :key #'first))
      (perform operation component)
      (push (list operation (incf *stamp*) date) (component-history component)))))

(defgeneric operate (operation component &key &allow-other-keys)
  (:documentation "Do OPERATION to COMPONENT, after all that this needs. FORCE, which is T, :ALL or
a list of systems, says what to do again although it is up to date."))

(defmethod operate (operation component &key force version &allow-other-keys)
  (let* ((operation (make-operation operation))
         (target (designated-component component))
         (forced (if (eq force t) (list (component-system target)) force)))
    (check-version target version nil)
    (loop for (action . needs) in (and (included-p target) (plan operation target))
          for system = (component-name (component-system (second action)))
          when (or (eq forced :all)
                   (member system forced :key #'coerce-name :test #'string=)
                   (not (up-to-date-p action needs)))
            do (perform-action action))
    operation))

(defun oos (operation component &rest options)
  "An older name for OPERATE."
  (apply #'operate operation component options))

(defun load-system (system &rest options)
  "Load SYSTEM and what it depends on. A file that is loaded and has not changed is left alone."
  (apply #'operate 'load-op system options)
  t)

(defun load-systems (&rest systems)
  "Load each of SYSTEMS."
  (map nil #'load-system systems))

(defun compile-system (system &rest options)
  "Load SYSTEM, which is how rlisp compiles it."
  (apply #'load-system system options))

(defun test-system (system &rest options)
  "Load SYSTEM and run its tests."
  (apply #'operate 'test-op system options)
  t)

(defun make (system &rest options)
  "Do the :BUILD-OPERATION of SYSTEM, or load it if it has none."
  (apply #'operate (or (slot-value (find-system system) 'build-operation) 'load-op) system options)
  t)

(defun component-loaded-p (component)
  "Whether COMPONENT, or the system of that name, has been loaded."
  (let ((found (if (typep component 'component) component (registered-system component))))
    (and found (component-operation-time 'load-op found) t)))

(defun already-loaded-systems ()
  "The names of the systems that have been loaded."
  (remove-if-not #'component-loaded-p (registered-systems)))

(defun require-system (system &rest options)
  "Load SYSTEM unless it has been loaded, whether or not it has changed since."
  (or (component-loaded-p system) (apply #'load-system system options)))

(defun provide-system (name)
  "Load the system NAME for REQUIRE. Return NIL if there is none, or if one of its files asks."
  (let ((system (find-system name nil)))
    (and system
         (not (typep system 'require-system))
         (notany (lambda (action) (eq (component-system (second action)) system))
                 (remove 'test-op *actions-under-way* :key (lambda (it) (type-of (first it)))))
         (require-system system))))

;;; The loader is silent and writes no compiled files, so these change nothing.

(defvar *asdf-verbose* nil)
(defvar *verbose-out* nil)
(defvar *output-translations-parameter* nil)

(defun initialize-output-translations (&optional configuration)
  "Do nothing: there are no compiled files to put anywhere."
  (declare (ignore configuration)))

(setf (fdefinition 'disable-output-translations) #'initialize-output-translations)
