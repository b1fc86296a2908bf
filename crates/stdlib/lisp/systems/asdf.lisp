;;;; A small system loader that answers to ASDF's names. docs/systems.md describes it.

(require "uiop")

(defpackage #:asdf
  (:use #:common-lisp #:uiop)
  (:nicknames #:asdf/interface #:asdf/component #:asdf/system #:asdf/operate #:asdf/find-system)
  (:export
   ;; Components
   #:component #:parent-component #:child-component #:module #:system #:package-inferred-system
   #:require-system #:file-component #:source-file #:cl-source-file #:cl-source-file.cl
   #:cl-source-file.lsp #:static-file #:doc-file #:html-file #:c-source-file #:source-file-type
   #:component-name #:component-version #:component-parent #:component-children #:module-components
   #:component-system #:component-pathname #:component-relative-pathname #:component-find-path
   #:component-sideway-dependencies #:component-property #:find-component #:coerce-name
   #:primary-system-name #:version-satisfies #:system-depends-on #:system-defsystem-depends-on
   #:system-source-file #:system-source-directory #:system-definition-pathname
   #:system-relative-pathname #:system-author #:system-maintainer #:system-license #:system-licence
   #:system-description #:system-long-description #:system-long-name #:system-homepage
   #:system-bug-tracker #:system-mailto #:system-source-control #:system-version
   ;; Defining and finding systems
   #:defsystem #:find-system #:load-asd #:clear-system #:registered-system #:registered-systems
   #:map-systems #:register-system-packages #:register-preloaded-system #:*central-registry*
   #:*system-definition-search-functions* #:initialize-source-registry #:clear-source-registry
   #:clear-configuration #:*default-component-class* #:asdf-version
   #:*source-registry-parameter* #:*default-source-registries* #:*resolve-symlinks*
   ;; Operations
   #:operation #:downward-operation #:upward-operation #:sideway-operation #:selfward-operation
   #:non-propagating-operation #:prepare-op #:compile-op #:load-op #:load-source-op #:test-op
   #:build-op #:program-op #:make-operation #:operate #:oos #:perform #:explain #:operation-done-p
   #:component-depends-on #:input-files #:output-files #:load-system #:load-systems
   #:compile-system #:test-system #:make #:component-loaded-p #:already-loaded-systems
   ;; Settings for compiled files, of which there are none
   #:*compile-file-warnings-behaviour* #:*compile-file-failure-behaviour*
   #:initialize-output-translations #:disable-output-translations
   #:*output-translations-parameter* #:*user-cache* #:*warnings-file-type*
   ;; Other settings that change nothing
   #:*asdf-verbose* #:*verbose-out* #:*default-encoding* #:*utf-8-external-format*
   #:*encoding-detection-hook* #:*encoding-external-format-hook*
   ;; Errors
   #:system-definition-error #:missing-component #:missing-dependency #:circular-dependency
   #:missing-component-of-version #:missing-dependency-of-version #:operation-error))

(defpackage #:asdf-user (:use #:common-lisp #:asdf #:uiop))

(load (rlisp:library-file "systems/components.lisp"))
(load (rlisp:library-file "systems/places.lisp"))
(load (rlisp:library-file "systems/registry.lisp"))
(load (rlisp:library-file "systems/operations.lisp"))
(load (rlisp:library-file "systems/defsystem.lisp"))
(load (rlisp:library-file "systems/ports.lisp"))

(dolist (feature '(:asdf :asdf2 :asdf3 :asdf3.1 :asdf3.2 :asdf3.3 :asdf-unicode))
  (pushnew feature *features*))

(dolist (name '("asdf" "uiop" "asdf-package-system" "quicklisp"))
  (asdf:register-preloaded-system name :version (asdf:asdf-version)))
