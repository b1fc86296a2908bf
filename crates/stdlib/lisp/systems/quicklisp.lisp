;;;; Quicklisp's way to load a library, for those that are on the machine already.

(require "asdf")

(defpackage #:quicklisp-client
  (:use #:common-lisp)
  (:nicknames #:ql #:quicklisp)
  (:export #:quickload #:where-is-system #:register-local-projects #:setup #:*quicklisp-home*
           #:*local-project-directories* #:*quickload-verbose* #:*quickload-prompt*))

(in-package #:quicklisp-client)

(defvar *quicklisp-home* (asdf::quicklisp-home))

(defvar *local-project-directories* (list (merge-pathnames "local-projects/" *quicklisp-home*))
  "Folders in and below which systems are looked for.")

(defvar *quickload-verbose* nil)
(defvar *quickload-prompt* nil)

(setf asdf::*quicklisp-places*
      (lambda () (asdf::quicklisp-places *quicklisp-home* *local-project-directories*)))

(defun quickload (systems &key silent verbose prompt explain force)
  "Load a system or a list of SYSTEMS, and return a list of them. Nothing is downloaded."
  (declare (ignore silent verbose prompt explain))
  (mapc (lambda (system) (asdf:load-system system :force force)) (uiop:ensure-list systems)))

(defun where-is-system (name)
  "The folder of the system NAME, or NIL."
  (and (asdf:find-system name nil) (asdf:system-source-directory name)))

(defun register-local-projects ()
  "Do nothing: the folders are searched afresh for each system that is not known yet."
  nil)

(defun setup ()
  "Use the Quicklisp folder whose setup.lisp is being loaded, which ends by calling this."
  (when *load-truename*
    (setf *quicklisp-home* (uiop:pathname-directory-pathname *load-truename*))
    (pushnew (merge-pathnames "local-projects/" *quicklisp-home*) *local-project-directories*
             :test #'equal))
  t)

(pushnew :quicklisp *features*)
