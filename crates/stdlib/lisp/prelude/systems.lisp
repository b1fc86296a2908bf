;;;; Bringing in ASDF, UIOP and Quicklisp, which are in lisp/systems/, when a program asks for them.

(defun load-system-tool (name)
  "Load the bundled module NAME unless it is there already, whatever syntax the program has set."
  (unless (member name *modules* :test #'string-equal)
    (with-standard-io-syntax
      (let ((*print-readably* nil))
        (load (rlisp:library-file (format nil "systems/~(~a~).lisp" name))
              :verbose nil :print nil)))
    (provide name)))

(defun %package-on-demand (name)
  "Load the bundled module that defines the package NAME, if there is one."
  (let ((family (subseq name 0 (position #\/ name))))
    (cond ((string= family "UIOP") (load-system-tool "UIOP"))
          ((member family '("ASDF" "ASDF-USER") :test #'string=) (load-system-tool "ASDF"))
          ((member name '("QL" "QUICKLISP" "QUICKLISP-CLIENT") :test #'string=)
           (load-system-tool "QUICKLISP"))
          ((string= name "SB-INT")
           (let ((package (make-package name :use '())))
             (import 'with-float-traps-masked package)
             (export 'with-float-traps-masked package)))
          ((member name '("SB-GRAY" "GRAY") :test #'string=) (load-system-tool "GRAY-STREAMS")))))

(defun %ask-gray-stream (operation stream &rest arguments)
  "Have the methods of STREAM do OPERATION. gray-streams.lisp gives each keyword its function."
  (let ((base (%info :gray-stream 'base-class)))
    (unless (and base (typep stream base))
      (error "~S is no stream that works: its class must inherit from one of SB-GRAY's."
             (type-of stream)))
    (values (apply (%info operation 'gray-function) stream arguments))))

(defun %require-system (module has-file)
  "Load MODULE as a system, and return true if it is one. If it HAS-FILE of its own name, only a
program that has loaded ASDF can mean a system."
  (let ((name (string-downcase module)))
    (cond ((member name '("asdf" "uiop") :test #'string=)
           (load-system-tool (string-upcase name))
           t)
          ((or (not has-file) (member "ASDF" *modules* :test #'string-equal))
           (load-system-tool "ASDF")
           (funcall (find-symbol "PROVIDE-SYSTEM" "ASDF") name)))))
