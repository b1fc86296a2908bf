;;;; Libraries that have code for each Lisp that they know. A few that many others depend on have a
;;;; port in ports/, which stands in for them. When another one fails, a note says why it may have.

(in-package #:asdf)

(defclass port (system) ()
  (:documentation "A system that comes with rlisp, in the place of a library of the same name."))

(defmethod perform ((operation load-op) (system port))
  (rlisp.system::load-system-tool (format nil "PORTS/~:@(~a~)" (component-name system))))

(defmethod perform ((operation test-op) (system port))
  (error "rlisp has its own ~s, which comes without the library's tests." (component-name system)))

(defmethod version-satisfies ((system port) version)
  (declare (ignore version))
  t)

(dolist (name '("cl-fad" "closer-mop" "trivial-features" "trivial-gray-streams"))
  (register-system (make-instance 'port :name name)))

;;; What rlisp lacks

(defparameter *needs*
  '(("usocket" . "sockets") ("lparallel" . "threads") ("uffi" . "foreign functions"))
  "Libraries that load on any Lisp, each with what it cannot work without.")

(defmethod perform :after ((operation load-op) (system system))
  (if-let (need (assoc (component-name system) *needs* :test #'string=))
          (warn "The system ~s needs ~a, which rlisp does not have." (first need) (rest need))))

(defparameter *other-lisps* '("abcl" "allegro" "clisp" "cmu" "ecl" "lispworks" "openmcl" "sbcl"))

(defun lisps-tested-for (file)
  "The names of the Lisps, rlisp among them, on the lines of FILE that have #+ or #-."
  (let ((lines (remove-if-not (lambda (line) (or (search "#+" line) (search "#-" line)))
                              (read-file-lines file))))
    (remove-if-not (lambda (name) (find name lines :test (lambda (name line)
                                                           (search name line :test #'char-equal))))
                   (cons "rlisp" *other-lisps*))))

(defmethod perform :around ((operation load-op) (file cl-source-file))
  (flet ((add-note (condition)
           (let ((lisps (and (not (typep condition 'system-definition-error))
                             (ignore-errors (lisps-tested-for (component-pathname file))))))
             ;; A test for one or two Lisps is usual in code that works everywhere.
             (when (and (cddr lisps) (string/= (first lisps) "rlisp"))
               (format *error-output*
                       "~&note: ~a of the system ~s has code for ~{~a~^, ~} and none for rlisp, ~
                        which may be why it fails.~%      With `--dialect clisp` or `--dialect ~
                        sbcl`, rlisp tries that Lisp's code.~%"
                       (file-namestring (component-pathname file))
                       (component-name (component-system file)) lisps)))))
    (handler-bind ((error #'add-note))
      (call-next-method))))
