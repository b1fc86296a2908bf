;;;; The systems that are known, and reading the definitions of those that are not.

(in-package #:asdf)

(defvar *systems* (make-hash-table :test 'equal)
  "Each system that has been defined, by its name.")

(defvar *definition-dates* (make-hash-table :test 'equal)
  "The date that each .asd file had when it was read, by its namestring.")

(defvar *definitions-being-read* '())

(defvar *system-definition-search-functions* '(search-places)
  "Functions that take a system's name, and return the system, its .asd file, or NIL.")

(defun registered-system (name)
  "The system NAME if it has been defined. No file is looked for."
  (values (gethash (coerce-name name) *systems*)))

(defun register-system (system)
  "Make SYSTEM the one of its name, unless rlisp has a port of it, and return the one."
  (let ((old (registered-system system)))
    (setf (gethash (component-name system) *systems*) (if (and old (typep old 'port)) old system))))

(defun register-preloaded-system (name &rest options)
  "Say that the system NAME is there already, and has nothing to load."
  (register-system (apply #'make-instance 'system :name (coerce-name name) options)))

(defun registered-systems ()
  "The names of the systems that have been defined."
  (loop for name being the hash-keys of *systems* collect name))

(defun map-systems (function)
  "Call FUNCTION on each system that has been defined."
  (dolist (name (registered-systems))
    (funcall function (registered-system name))))

(defun clear-system (name)
  "Forget the system NAME, so that it is read and loaded afresh."
  (remhash (coerce-name name) *systems*))

(defun load-asd (pathspec &key name)
  "Read the system definitions in a file."
  (declare (ignore name))
  (let* ((file (truename pathspec))
         (date (file-write-date file))
         (*definitions-being-read* (cons file *definitions-being-read*))
         (*package* (find-package '#:asdf-user))
         (*readtable* (copy-readtable nil))
         (*default-pathname-defaults* (pathname-directory-pathname file)))
    ;; A file that fails half way is out of date, so that the next attempt reads it again.
    (setf (gethash (namestring file) *definition-dates*) :unfinished)
    (load file)
    (setf (gethash (namestring file) *definition-dates*) date)
    t))

(defun being-read-p (file)
  "Whether LOAD-ASD is in the middle of FILE."
  (member file *definitions-being-read* :test #'pathname-equal))

(defun current-system (name)
  "The system NAME if it has been defined, after reading its .asd file again if that has changed."
  (let* ((system (registered-system name))
         (file (and system (file-exists-p (definition-file system))))
         (date (and file (gethash (namestring file) *definition-dates*))))
    (when (and date (not (eql date (file-write-date file))) (not (being-read-p file)))
      (load-asd file))
    (registered-system name)))

(defun locate-system (name)
  "The system NAME or NIL, and the .asd file that should define it or NIL."
  (let* ((primary (current-system (primary-system-name name)))
         (file (and primary (definition-file primary)))
         (found (or (current-system name)
                    (inferred-system name)
                    ;; A program that has a DEFSYSTEM in it must not be run again.
                    (and file (equal (pathname-type file) "asd") file)
                    (some (lambda (searcher) (funcall searcher name))
                          *system-definition-search-functions*))))
    (cond ((typep found '(or null system)) found)
          (t (unless (being-read-p found)
               (load-asd found))
             (values (or (registered-system name) (inferred-system name)) found)))))

(defun needed-system (name needed-by)
  "The system NAME. If there is none, say where it was looked for and what it is NEEDED-BY."
  (multiple-value-bind (system file) (locate-system name)
    (let ((class (if needed-by 'missing-dependency 'missing-component))
          (user (and needed-by (full-name needed-by)))
          (misnamed (and (not system) (not file) (misnamed-definition name))))
      (cond (system)
            (file (missing class name "The system ~s~@[, which ~s needs,~] is not defined by ~a."
                           name user (namestring file)))
            (misnamed
             (missing class name "The system ~s~@[, which ~s needs,~] is defined in ~a, but a ~
                                  system is found by the name of its file.~%Rename that to ~a.asd."
                      name user (namestring misnamed) (primary-system-name name)))
            (t (missing class name "The system ~s~@[, which ~s needs,~] was not found, and rlisp ~
                                    downloads nothing.~%It looked for ~a.asd in:~{~%  ~a~}"
                        name user (primary-system-name name) (describe-places)))))))

(defun find-system (designator &optional (error-p t))
  "The system that DESIGNATOR names. If there is none, signal an error if ERROR-P, or return NIL."
  (cond ((typep designator 'system) designator)
        (error-p (needed-system (coerce-name designator) nil))
        (t (values (locate-system (coerce-name designator))))))

;;; Dependencies

(defun required-module (name)
  "A system that stands for the module NAME of REQUIRE."
  (let ((name (coerce-name name)))
    (or (find-system name nil) (register-system (make-instance 'require-system :name name)))))

(defun resolve-dependency (component specification)
  "What COMPONENT means by an entry of its :DEPENDS-ON, or NIL if that is for other features."
  (destructuring-bind (&optional kind first second &rest more)
      (if (consp specification) specification (list :name specification))
    (declare (ignore more))
    (case kind
      (:name (let ((name (coerce-name first))
                   (parent (component-parent component)))
               (cond ((typep first 'component) first)
                     ((null parent) (needed-system name component))
                     ((find-component parent name))
                     (t (missing 'missing-dependency name "~s depends on ~s, which is not in ~s."
                                 (full-name component) name (full-name parent))))))
      (:feature (and (featurep first) (resolve-dependency component second)))
      (:require (required-module first))
      (:version (let ((found (resolve-dependency component first)))
                  (check-version found second component)
                  found))
      (t (faulty "~s depends on ~s, which is not a name, nor a :version, :feature or :require."
                 (full-name component) specification)))))

(defun check-version (component version needed-by)
  "Signal an error unless COMPONENT, which may be NEEDED-BY another, is VERSION or later."
  (when (and component (not (version-satisfies component version)))
    (missing (if needed-by 'missing-dependency-of-version 'missing-component-of-version)
             (component-name component)
             "~:[The program~;~:*~s~] needs version ~a of ~s, but the one~@[ in ~a~] ~
              ~:[has no version~;is ~:*~a~]."
             (and needed-by (full-name needed-by)) version (full-name component)
             (native-namestring (definition-folder (component-system component)))
             (component-version component))))

;;; One package, one file, one system

(defvar *package-systems* (make-hash-table :test 'equal)
  "The system that defines a package, by the package's name, where the two names differ.")

(defun register-system-packages (system packages)
  "Say that SYSTEM defines PACKAGES."
  (dolist (package (ensure-list packages))
    (setf (gethash (string package) *package-systems*) (coerce-name system))))

(defun package-system (package)
  "The name of the system that defines PACKAGE, or NIL if it comes with rlisp."
  (let ((name (string package)))
    (cond ((gethash name *package-systems*))
          ((intersection (list (find-package name))
                         (mapcar #'find-package '(:cl :cl-user :keyword :ext :rlisp :asdf :uiop)))
           nil)
          (t (string-downcase name)))))

(defun packages-used (file)
  "The packages that the first package definition in FILE draws on."
  (let ((form (with-open-file (in file)
                (loop with *package* = (find-package '#:asdf-user)
                      for form = (read in nil in)
                      when (eq form in)
                        do (faulty "~a has to begin by defining a package." (namestring file))
                      when (typep form '(cons (member defpackage define-package))) return form))))
    (loop for (key . arguments) in (cddr form)
          append (case key
                   ((:use :mix :reexport :use-reexport :mix-reexport) arguments)
                   ((:import-from :shadowing-import-from) (list (first arguments)))
                   (:local-nicknames (mapcar #'second arguments))))))

(defun inferred-system (name)
  "A system for the file that NAME leads to in a package-inferred system, or NIL."
  (let* ((primary (registered-system (primary-system-name name)))
         (file (and (typep primary 'package-inferred-system)
                    (find #\/ name)
                    (file-exists-p (subpathname (component-pathname primary)
                                                (subseq name (1+ (position #\/ name)))
                                                :type "lisp")))))
    (when file
      (define-system name (definition-file primary) (definition-folder primary)
        `(:depends-on ,(remove nil (mapcar #'package-system (packages-used file)))
          :components ((cl-source-file "lisp" :pathname ,file)))))))
