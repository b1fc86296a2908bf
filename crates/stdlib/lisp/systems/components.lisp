;;;; Systems, the modules and files in them, and what can be wrong with them.

(in-package #:asdf)

(defvar *asdf-version* *uiop-version*)

(defun asdf-version ()
  "The version of ASDF whose interface this loader follows."
  *asdf-version*)

(defclass component ()
  ((name :initarg :name :accessor component-name)
   (parent :initarg :parent :initform nil :reader component-parent)
   (version :initarg :version :initform nil :accessor component-version :reader system-version)
   (description :initarg :description :initform nil :accessor system-description)
   (long-description :initarg :long-description :initform nil :accessor system-long-description)
   (relative-pathname :initarg :pathname :initform nil)
   (depends-on :initarg :depends-on :initform '() :accessor component-sideway-dependencies
               :reader system-depends-on)
   (in-order-to :initarg :in-order-to :initform '() :reader component-in-order-to)
   (if-feature :initarg :if-feature :initform nil :reader component-if-feature)
   (around-compile :initarg :around-compile)
   (encoding :initarg :encoding)
   (properties :initarg :properties :initform '())
   (history :initform '() :accessor component-history
            :documentation "For each operation done: its name, its stamp and the file's date.")))

(defclass child-component (component) ())

(defclass parent-component (component)
  ((children :initform '() :accessor component-children :accessor module-components)
   (default-component-class :initarg :default-component-class :initform nil)))

(defclass module (child-component parent-component) ())

(defclass system (module)
  ((source-file :initarg :source-file :initform nil :reader definition-file)
   (folder :initarg :folder :initform nil :reader definition-folder)
   (defsystem-depends-on :initarg :defsystem-depends-on :initform '()
                         :reader system-defsystem-depends-on)
   (author :initarg :author :initform nil :accessor system-author)
   (maintainer :initarg :maintainer :initform nil :accessor system-maintainer)
   (licence :initarg :licence :initarg :license :initform nil
            :accessor system-licence :accessor system-license)
   (long-name :initarg :long-name :initform nil :accessor system-long-name)
   (homepage :initarg :homepage :initform nil :accessor system-homepage)
   (bug-tracker :initarg :bug-tracker :initform nil :accessor system-bug-tracker)
   (mailto :initarg :mailto :initform nil :accessor system-mailto)
   (source-control :initarg :source-control :initform nil :accessor system-source-control)
   (build-operation :initarg :build-operation :initform nil)
   (build-pathname :initarg :build-pathname)
   (entry-point :initarg :entry-point)))

(defclass package-inferred-system (system) ()
  (:documentation "A system whose files are systems too, which need the packages that they use."))

(defclass require-system (system) ()
  (:documentation "A module that REQUIRE loads."))

(defclass file-component (child-component) ((type :initarg :type :initform nil)))
(defclass source-file (file-component) ())
(defclass cl-source-file (source-file) ((type :initform "lisp")))
(defclass cl-source-file.cl (cl-source-file) ((type :initform "cl")))
(defclass cl-source-file.lsp (cl-source-file) ((type :initform "lsp")))
(defclass c-source-file (source-file) ((type :initform "c")))
(defclass static-file (source-file) ())
(defclass doc-file (static-file) ())
(defclass html-file (doc-file) ((type :initform "html")))

(defmethod print-object ((component component) stream)
  (print-unreadable-object (component stream :type t)
    (format stream "~{~s~^ ~}" (component-find-path component))))

;;; Errors

(define-condition system-definition-error (error) ())
(define-condition operation-error (error) ())
(define-condition faulty-definition (simple-error system-definition-error) ())
(define-condition circular-dependency (faulty-definition) ())

(define-condition missing-component (faulty-definition)
  ((requires :initarg :requires :reader missing-requires)))

(define-condition missing-dependency (missing-component) ())
(define-condition missing-component-of-version (missing-component) ())
(define-condition missing-dependency-of-version (missing-dependency missing-component-of-version)
  ())

(defun faulty (control &rest arguments)
  "Signal that a system's definition is wrong."
  (error 'faulty-definition :format-control control :format-arguments arguments))

(defun missing (class name control &rest arguments)
  "Signal an error of CLASS about the lack of the component NAME."
  (error class :requires name :format-control control :format-arguments arguments))

;;; Names

(defun coerce-name (designator)
  "The name of a component: a string as it is, and a symbol's name in lower case."
  (typecase designator
    (component (component-name designator))
    (string designator)
    (symbol (string-downcase designator))
    (t (faulty "~s cannot be the name of a system or of a part of one." designator))))

(defun primary-system-name (designator)
  "The name of the .asd file that defines a system: \"maze\" for \"maze/tests\"."
  (let ((name (coerce-name designator)))
    (subseq name 0 (position #\/ name))))

(defun component-find-path (component)
  "The names that lead from COMPONENT's system to it."
  (and component
       (append (component-find-path (component-parent component))
               (list (component-name component)))))

(defun full-name (component)
  "How a message names COMPONENT."
  (format nil "~{~a~^/~}" (component-find-path component)))

(defun component-system (component)
  "The system that COMPONENT is part of."
  (if-let (parent (component-parent component)) (component-system parent) component))

(defun find-component (base path)
  "The component that PATH, a name or a list of them, leads to from BASE; or NIL."
  (reduce (lambda (parent name)
            (and (typep parent 'parent-component)
                 (find (coerce-name name) (component-children parent)
                       :key #'component-name :test #'string=)))
          (if base (ensure-list path) (rest (ensure-list path)))
          :initial-value (typecase base
                           (component base)
                           (null (find-system (first (ensure-list path)) nil))
                           (cons (find-component nil base))
                           (t (find-system base nil)))))

(defun component-property (component key)
  "The value of KEY among the :PROPERTIES of COMPONENT."
  (rest (assoc key (slot-value component 'properties) :test #'equal)))

(defun (setf component-property) (value component key)
  (push (cons key value) (slot-value component 'properties))
  value)

(defgeneric version-satisfies (component version)
  (:documentation "Whether COMPONENT, or a version string, is VERSION or later.")
  (:method ((component component) version)
    (version-satisfies (component-version component) version))
  (:method (present version)
    (or (null version) (and (parse-version present) (version<= version present)))))

;;; Pathnames

(defgeneric source-file-type (component system)
  (:documentation "The extension that COMPONENT's name lacks, or :DIRECTORY, or NIL.")
  (:method ((component component) (system t)) :directory)
  (:method ((component file-component) (system t)) (slot-value component 'type)))

(defgeneric component-relative-pathname (component)
  (:documentation "Where COMPONENT is, from the folder of its parent or of its .asd file.")
  (:method ((component component))
    (parse-unix-namestring (or (slot-value component 'relative-pathname)
                               (if (component-parent component) (component-name component) ""))
                           :type (source-file-type component (component-system component)))))

(defgeneric component-pathname (component)
  (:documentation "The file or folder of COMPONENT.")
  (:method ((system system))
    (pathname-directory-pathname
     (subpathname (definition-folder system) (component-relative-pathname system))))
  (:method ((component component))
    (let ((place (subpathname (component-pathname (component-parent component))
                              (component-relative-pathname component)))
          (type (source-file-type component (component-system component))))
      (if (stringp type) (merge-pathnames place (make-pathname :type type)) place))))

(defun system-source-file (system)
  "The file that defines SYSTEM."
  (definition-file (find-system system)))

(setf (fdefinition 'system-definition-pathname) #'system-source-file)

(defun system-source-directory (system)
  "The folder of the file that defines SYSTEM."
  (definition-folder (find-system system)))

(defun system-relative-pathname (system name &key type)
  "The pathname of NAME in the folder of the file that defines SYSTEM."
  (subpathname (system-source-directory system) name :type type))
