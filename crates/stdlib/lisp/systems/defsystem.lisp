;;;; Making a system and its components from a DEFSYSTEM form.

(in-package #:asdf)

(defvar *default-component-class* 'cl-source-file
  "What (:file ...) makes, unless a module around it says otherwise.")

(defparameter *method-options*
  '(:perform perform :operation-done-p operation-done-p :output-files output-files
    :explain explain)
  "The options that define a method, each with its generic function.")

(defun component-class (type parent)
  "The class for a component of TYPE in PARENT."
  (let ((name (if (eq type :file)
                  (or (loop for module = parent then (component-parent module)
                            while module
                            thereis (slot-value module 'default-component-class))
                      *default-component-class*)
                  type)))
    (or (named-class name 'component)
        (faulty "~s~@[, in ~s,~] is not a kind of component."
                name (and parent (full-name parent))))))

(defun version-from (specification folder)
  "The version that the :VERSION option of a definition in FOLDER gives."
  (if (atom specification)
      (and specification (princ-to-string specification))
      (destructuring-bind (kind file &key (at 0)) specification
        (ecase kind
          (:read-file-form
           (safe-read-file-form (subpathname folder file) :at at :package '#:asdf-user))
          (:read-file-line (read-file-line (subpathname folder file) :at at))))))

(defun define-methods (component options)
  "Define a method for each option such as :PERFORM (test-op :after (operation system) ...)."
  (loop for (key definition) on options by #'cddr
        for function = (getf *method-options* key)
        when function
          do (let ((tail (member-if #'listp (rest definition))))
               (destructuring-bind ((operation variable) &body body) tail
                 (eval `(defmethod ,function ,@(ldiff (rest definition) tail)
                          ((,operation ,(type-of (make-operation (first definition))))
                           (,variable (eql ,component)))
                          ,@body))))))

(defun add-children (module definitions serial)
  "Give MODULE a child for each of DEFINITIONS. If SERIAL, each depends on those before it."
  (dolist (definition definitions)
    (unless (typep definition '(cons t cons))
      (faulty "~s has the component ~s, where a list such as (:file \"name\") should be."
              (full-name module) definition))
    (destructuring-bind (type name &rest options) definition
      (when (find-component module name)
        (faulty "~s has two components called ~s." (full-name module) (coerce-name name)))
      (let ((child (make-component (component-class type module) name options
                                   (definition-folder (component-system module))
                                   :parent module)))
        (when serial
          (appendf (component-sideway-dependencies child) (component-children module)))
        (appendf (component-children module) (list child))))))

(defun check-options (name options)
  "Signal an error unless the OPTIONS of the component NAME come in pairs."
  (unless (and (evenp (length options))
               (loop for key in options by #'cddr always (symbolp key)))
    (faulty "The options of ~s should be keywords, each with one value: ~s"
            (coerce-name name) options)))

(defun make-component (class name options folder &rest initargs)
  "A component of CLASS with the OPTIONS that a definition in FOLDER gives it."
  (check-options name options)
  (destructuring-bind (&key components serial version depends-on weakly-depends-on
                       &allow-other-keys)
      options
    (unless (listp depends-on)
      (faulty "The :depends-on of ~s should be a list, not ~s." (coerce-name name) depends-on))
    (let ((component
           (apply #'make-instance class
                  :name (coerce-name name)
                  :version (version-from version folder)
                  :depends-on (append depends-on
                                      (remove-if-not (lambda (weak) (find-system weak nil))
                                                     weakly-depends-on))
                  (append initargs
                          (remove-plist-keys
                           (list* :components :serial :weakly-depends-on :class *method-options*)
                           options)))))
      (add-children component components serial)
      (define-methods component options)
      component)))

(defun define-system (name file folder options)
  "Define the system NAME, which is written in FILE and has its components in FOLDER."
  (let ((stand-in (make-instance 'system :name (coerce-name name))))
    (dolist (specification (getf options :defsystem-depends-on))
      (if-let (extension (resolve-dependency stand-in specification)) (load-system extension))))
  (register-system (make-component (component-class (getf options :class 'system) nil)
                                   name (append options (list :pathname folder)) folder
                                   :source-file file :folder folder)))

(defmacro defsystem (name &body options)
  "Define the system NAME. Its files are found from the folder of the file that is being loaded."
  (check-options name options)
  (let ((pathname (getf options :pathname)))
    `(define-system ',name *load-truename*
       (pathname-directory-pathname (or *load-truename* (getcwd)))
       ,(if (consp pathname) `(list* :pathname ,pathname ',options) `',options))))
