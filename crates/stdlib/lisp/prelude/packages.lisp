;;;; Defining packages, and going through their symbols.

(defmacro in-package (name)
  "Read the rest of this file, or of this session, in the package NAME."
  `(setq *package* (%package ,(string name))))

(defmacro defpackage (name &rest options)
  "Create the package NAME, or add to it. OPTIONS are lists that begin with :use, :export,
:import-from, :shadow, :shadowing-import-from, :intern, :nicknames, :local-nicknames or
:documentation."
  `(%define-package ',name ',options))

(defun option-values (key options &optional (start 1))
  "The elements, from the index START on, of the DEFPACKAGE options that begin with KEY."
  (let ((found '()))
    (dolist (option options found)
      (when (eq (first option) key)
        (setq found (append found (nthcdr start option)))))))

(defun check-disjoint-names (&rest groups)
  "Signal an error if any name is in two of GROUPS, which come from the options of DEFPACKAGE."
  (do ((rest groups (rest rest)))
      ((null rest))
    (dolist (name (first rest))
      (dolist (other (rest rest))
        (when (member name other :test #'string=)
          (malformed "DEFPACKAGE has the name ~a in two options that conflict." name))))))

(defun check-package-options (options)
  "Signal an error if OPTIONS are not fit for DEFPACKAGE."
  (dolist (option options)
    (let ((key (and (consp option) (first option))))
      (unless (member key '(:use :export :import-from :shadow :shadowing-import-from :intern
                            :nicknames :local-nicknames :documentation :size :lock))
        (malformed "~s is not an option of DEFPACKAGE." option))
      (when (and (member key '(:documentation :size)) (rest (option-values key options)))
        (malformed "DEFPACKAGE takes only one ~s." key))))
  (check-disjoint-names (option-values :intern options) (option-values :export options))
  (check-disjoint-names (option-values :intern options) (option-values :shadow options)
                        (option-values :import-from options 2)
                        (option-values :shadowing-import-from options 2)))

(defun missing-symbol (name package)
  "Signal that PACKAGE has no symbol NAME, and make one if the error is continued."
  (cerror "Make the symbol." (%make-fault 'package-error "There is no symbol ~a in ~a."
                                          (list name package) (list :package package)))
  (intern name package))

(defun import-by-name (importer key options package)
  "Call IMPORTER with each symbol that the options which begin with KEY name, and PACKAGE."
  (dolist (option options)
    (when (eq (first option) key)
      (dolist (name (cddr option))
        (multiple-value-bind (symbol status) (find-symbol (string name) (second option))
          (funcall importer
                   (list (if status symbol (missing-symbol (string name) (second option))))
                   package))))))

(defun set-local-nicknames (pairs package)
  "Give PACKAGE just the local nicknames of PAIRS, each a list of a nickname and a package."
  (dolist (old (ext:package-local-nicknames package))
    (ext:remove-package-local-nickname (first old) package))
  (dolist (pair pairs)
    (unless (and (consp pair) (consp (rest pair)) (null (cddr pair)))
      (malformed "A local nickname is a list of the nickname and a package, as in ~
                  (:local-nicknames (:a :alexandria)). ~s is not."
                 pair))
    (ext:add-package-local-nickname (first pair) (second pair) package)))

(defun %define-package (name options)
  "Do what (DEFPACKAGE NAME . OPTIONS) says."
  (check-package-options options)
  (let ((package (%find-global-package name)))
    (unless (and package (string= (package-name package) name))
      (setq package (make-package name :use '())))
    (when (assoc :nicknames options)
      (rename-package package name (option-values :nicknames options)))
    (shadow (option-values :shadow options) package)
    (import-by-name #'shadowing-import :shadowing-import-from options package)
    (use-package (if (assoc :use options) (option-values :use options) "COMMON-LISP") package)
    (import-by-name #'import :import-from options package)
    (set-local-nicknames (option-values :local-nicknames options) package)
    (dolist (name (option-values :intern options))
      (intern (string name) package))
    (dolist (name (option-values :export options))
      (export (list (intern (string name) package)) package))
    (dolist (text (option-values :documentation options) package)
      (funcall #'(setf %package-documentation) text package))))

(defun delete-package (package)
  "Delete PACKAGE. Return NIL if it has been deleted before."
  (flet ((object (continuation control &rest arguments)
           (cerror continuation (%make-fault 'package-error control arguments
                                             (list :package package)))))
    (cond ((null (find-package package))
           (object "Do nothing." "There is no package named ~a." package))
          (t (dolist (user (package-used-by-list package))
               (object "Stop using it." "~a cannot be deleted, because ~a uses it." package user)
               (unuse-package package user))
             (%delete-package package)))))

;;; Going through symbols

(defun all-symbols ()
  "The symbols that are present in each package, one package after another."
  (mapcan (lambda (package) (%package-symbols package '(:internal :external)))
          (list-all-packages)))

(defmacro do-symbols ((var &optional (package '*package*) result) &body body)
  "Run BODY with VAR bound to each symbol that is accessible in PACKAGE."
  `(dolist (,var (%package-symbols ,package '(:internal :external :inherited)) ,result) ,@body))

(defmacro do-external-symbols ((var &optional (package '*package*) result) &body body)
  "Run BODY with VAR bound to each symbol that PACKAGE exports."
  `(dolist (,var (%package-symbols ,package '(:external)) ,result) ,@body))

(defmacro do-all-symbols ((var &optional result) &body body)
  "Run BODY with VAR bound to each symbol of each package."
  `(dolist (,var (all-symbols) ,result) ,@body))

(defun find-all-symbols (name)
  "The symbols called NAME in all the packages."
  (let ((found '()))
    (dolist (package (list-all-packages) found)
      (multiple-value-bind (symbol status) (find-symbol (string name) package)
        (when status
          (pushnew symbol found))))))

(defun package-entries (packages statuses)
  "A list (T symbol status package) for each symbol of PACKAGES that has one of STATUSES."
  (let ((entries '()))
    (dolist (package (if (listp packages) packages (list packages)) (nreverse entries))
      (dolist (status (remove-duplicates statuses))
        (dolist (symbol (%package-symbols package (list status)))
          (push (list t symbol status (find-package package)) entries))))))

(defmacro with-package-iterator ((name packages &rest statuses) &body body)
  "Run BODY with a local macro NAME. Each (NAME) returns T, the next symbol of PACKAGES that has
one of STATUSES, its status and its package; or NIL when there are no more."
  (unless (and statuses (subsetp statuses '(:internal :external :inherited)))
    (malformed "WITH-PACKAGE-ITERATOR needs some of :internal, :external and :inherited."))
  (with-gensyms (entries)
    `(let ((,entries (package-entries ,packages ',statuses)))
       (macrolet ((,name () '(values-list (or (pop ,entries) '(nil)))))
         ,@body))))

(defmacro ext:without-package-locks (&body body)
  "Run BODY. rlisp has no package locks."
  `(progn ,@body))

(defmacro ext:without-package-lock ((&rest packages) &body body)
  "Run BODY. rlisp has no package locks."
  (declare (ignore packages))
  `(progn ,@body))
