;;;; UIOP's variables that system definitions read or bind, and that change nothing in rlisp.

(in-package #:uiop)

;;; This Lisp

(defparameter *uiop-version* "3.3.0")
(defvar *implementation-type* (implementation-type))
(defvar *uiop-debug-utility* nil)
(defparameter +character-types+ (vector 'character))
(defparameter +max-character-type-index+ 0)
(defparameter +non-base-chars-exist-p+ nil)

;;; Files, whose links are always followed and whose encodings are detected

(defvar *resolve-symlinks* t)
(defvar *default-encoding* :utf-8)
(defvar *utf-8-external-format* :utf-8)
(defvar *default-stream-element-type* :default)
(defvar *encoding-detection-hook* (constantly :utf-8))
(defvar *encoding-external-format-hook* #'identity)

;;; Compiled files, of which the loader writes none

(defvar *user-cache*
  (ignore-errors (subpathname (user-homedir-pathname) ".cache/common-lisp/rlisp/")))
(defvar *base-build-directory* nil)
(defvar *output-translation-function* 'identity)
(defvar *compile-check* nil)
(defvar *compile-file-warnings-behaviour* :warn)
(defvar *compile-file-failure-behaviour* :warn)
(defvar *warnings-file-type* nil)
(defvar *optimization-settings* nil)
(defvar *previous-optimization-settings* nil)
(defvar *uninteresting-conditions* '())
(defvar *usual-uninteresting-conditions* '())
(defvar *uninteresting-compiler-conditions* '())
(defvar *uninteresting-loader-conditions* '())

;;; Saved images, of which there are none

(defvar *lisp-interaction* t)
(defvar *image-dumped-p* nil)
(defvar *image-entry-point* nil)
(defvar *image-prelude* nil)
(defvar *image-postlude* nil)
(defvar *image-dump-hook* '())
(defvar *image-restore-hook* '())

;;; Configuration files

(defvar *here-directory* nil)
(defvar *ignored-configuration-form* nil)
(defvar *clear-configuration-hook* '())
