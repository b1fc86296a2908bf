;;;; The part of UIOP that scripts and system definitions use.

(defpackage #:uiop
  (:use #:common-lisp)
  (:nicknames #:uiop/driver #:uiop/package #:uiop/utility #:uiop/version #:uiop/os #:uiop/pathname
              #:uiop/filesystem #:uiop/stream #:uiop/image)
  (:export
   ;; Strings
   #:+cr+ #:+lf+ #:+crlf+ #:emptyp #:first-char #:last-char #:split-string #:strcat #:reduce/strcat
   #:string-prefix-p #:string-suffix-p #:string-enclosed-p #:stripln
   #:parse-version #:unparse-version #:version< #:version<=
   ;; Lists and control
   #:ensure-list #:length=n-p #:appendf #:remove-plist-key #:remove-plist-keys #:ensure-gethash
   #:list-to-hash-set #:if-let #:nest #:while-collecting #:ensure-function #:call-function
   ;; Packages
   #:find-package* #:find-symbol* #:intern* #:symbol-call #:define-package
   ;; The process
   #:featurep #:os-unix-p #:os-windows-p #:os-macosx-p #:implementation-type #:getenv #:getenvp
   #:command-line-arguments #:*command-line-arguments* #:raw-command-line-arguments #:argv0
   #:quit #:die #:run-program #:launch-program
   #:*stdin* #:*stdout* #:*stderr* #:println #:writeln #:format! #:safe-format! #:finish-outputs
   ;; Pathnames
   #:absolute-pathname-p #:relative-pathname-p #:directory-pathname-p #:file-pathname-p
   #:pathname-equal #:ensure-directory-pathname #:pathname-directory-pathname
   #:pathname-parent-directory-pathname #:merge-pathnames* #:subpathname #:parse-unix-namestring
   #:unix-namestring #:native-namestring #:parse-native-namestring #:ensure-absolute-pathname
   #:ensure-pathname #:*wild-file* #:getcwd #:chdir #:with-current-directory #:temporary-directory
   ;; Files
   #:probe-file* #:truename* #:file-exists-p #:directory-exists-p #:directory-files
   #:subdirectories #:collect-sub*directories #:ensure-all-directories-exist
   #:delete-file-if-exists #:rename-file-overwriting-target #:copy-file #:concatenate-files
   #:copy-stream-to-stream #:with-input-file #:with-output-file #:with-temporary-file
   #:with-safe-io-syntax #:safe-read-from-string #:safe-read-file-form
   #:slurp-stream-string #:slurp-stream-lines #:slurp-stream-forms
   #:read-file-string #:read-file-lines #:read-file-line #:read-file-forms #:read-file-form
   ;; Variables
   #:*uiop-version* #:*implementation-type* #:*temporary-directory* #:*user-cache*
   #:*nil-pathname* #:*unspecific-pathname-type* #:*wild* #:*wild-directory* #:*wild-inferiors*
   #:*wild-file-for-directory* #:*wild-path* #:*resolve-symlinks* #:*here-directory*
   #:*default-encoding* #:*utf-8-external-format* #:*default-stream-element-type*
   #:*encoding-detection-hook* #:*encoding-external-format-hook*
   #:+character-types+ #:+max-character-type-index+ #:+non-base-chars-exist-p+
   #:*compile-file-warnings-behaviour* #:*compile-file-failure-behaviour* #:*compile-check*
   #:*base-build-directory* #:*output-translation-function* #:*warnings-file-type*
   #:*optimization-settings* #:*previous-optimization-settings*
   #:*uninteresting-conditions* #:*usual-uninteresting-conditions*
   #:*uninteresting-compiler-conditions* #:*uninteresting-loader-conditions*
   #:*lisp-interaction* #:*image-dumped-p* #:*image-entry-point* #:*image-prelude*
   #:*image-postlude* #:*image-dump-hook* #:*image-restore-hook* #:*clear-configuration-hook*
   #:*ignored-configuration-form* #:*uiop-debug-utility*))

(load (rlisp:library-file "systems/utilities.lisp"))
(load (rlisp:library-file "systems/files.lisp"))
(load (rlisp:library-file "systems/variables.lisp"))
