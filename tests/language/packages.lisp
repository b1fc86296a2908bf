;;;; Packages.

(defpackage #:shapes
  (:use #:common-lisp)
  (:nicknames #:sh)
  (:shadow #:length)
  (:intern #:secret)
  (:export #:area #:length)
  (:documentation "Shapes."))

(defpackage #:drawing
  (:use #:common-lisp #:shapes)
  (:shadowing-import-from #:shapes #:length)
  (:import-from #:shapes #:secret))

(defun status (name package)
  (multiple-value-bind (symbol status) (find-symbol name package)
    (list (and status (package-name (symbol-package symbol))) status)))

(check (mapcar (lambda (name) (status name '#:drawing)) '("AREA" "LENGTH" "SECRET" "CAR" "NONE"))
       (("SHAPES" :inherited) ("SHAPES" :internal) ("SHAPES" :internal)
        ("COMMON-LISP" :inherited) (nil nil)))
(check (list (package-name "SH") (package-nicknames :shapes)) ("SHAPES" ("SH")))
(check (mapcar #'package-name (package-used-by-list :shapes)) ("DRAWING"))
(check (documentation (find-package :shapes) t) "Shapes.")
(check (list (nth-value 1 (intern "NEW" :shapes)) (nth-value 1 (intern "NEW" :shapes)))
       (nil :internal))
(check (let ((names '()))
         (do-external-symbols (symbol :shapes (sort names #'string<))
           (push (symbol-name symbol) names)))
       ("AREA" "LENGTH"))
(check (let ((count 0)) (do-external-symbols (symbol :cl count) (incf count))) 978)
(check (do-symbols (symbol :drawing) (when (string= symbol "AREA") (return :found))) :found)
(check (with-package-iterator (next :shapes :external)
         (list (nth-value 2 (next)) (nth-value 2 (next)) (values (next))))
       (:external :external nil))
(check (length (find-all-symbols "AREA")) 1)

(in-package #:drawing)
(cl-user::check (prin1-to-string '(area length cl:length sh::new))
                "(AREA LENGTH COMMON-LISP:LENGTH SHAPES::NEW)")
(in-package #:cl-user)

;;; Conflicts

(intern "CLASH" :drawing)
(check-error (export (intern "CLASH" :shapes) :shapes) package-error)
(check-error (import (intern "CLASH" :shapes) :drawing) package-error)
(check-error (use-package :shapes (make-package "PLAIN" :use '(:cl))) package-error)
(check-error (export 'not-there :shapes) package-error)
(check-error (make-package "SH") error)
(check-error (eval '(in-package "NONE")) package-error)
(check-error (eval '(defpackage "BAD" (:intern "A") (:export "A"))) program-error)
(check-error (delete-package :shapes) package-error)

(check (let ((symbol (find-symbol "CLASH" :drawing)))
         (list (unintern symbol :drawing) (symbol-package symbol) (unintern symbol :drawing)))
       (t nil nil))
(check (progn (unexport (find-symbol "AREA" :shapes) :shapes) (status "AREA" :drawing)) (nil nil))
(check (package-nicknames (rename-package :drawing "SKETCH" '("SK"))) ("SK"))
(check (let ((package (find-package :sk)))
         (list (delete-package package) (package-name package) (delete-package package)))
       (t nil nil))

#+rlisp
(progn
  (check (package-name :user) "COMMON-LISP-USER")
  (check-error (delete-package :keyword) package-error)
  (check-error (unintern 'car :cl) package-error)
  ;; The bare names that CL-USER borrows give way to a library's own.
  (defpackage #:game (:export #:quit))
  (check (progn (use-package :game) (status "QUIT" :cl-user)) ("GAME" :inherited)))

;;; Package-local nicknames

(defpackage #:far-away-geometry (:use #:cl) (:export #:area) (:intern #:secret))
(defpackage #:geo (:use #:cl) (:export #:area))
(defpackage #:traveller (:use #:cl) (:local-nicknames (#:geo #:far-away-geometry) (#:l #:cl)))

(defmacro as-traveller (&body body)
  `(let ((*package* (find-package :traveller))) ,@body))

(defun nicknames-in (package)
  (sort (mapcar #'car (sb-ext:package-local-nicknames package)) #'string<))

(check (and (member :package-local-nicknames *features*) t) t)
(check (nicknames-in :traveller) ("GEO" "L"))
(check (as-traveller (read-from-string "(geo:area geo::secret l:car)"))
       (far-away-geometry:area far-away-geometry::secret car) 28)
(check (package-name (as-traveller (find-package :geo))) "FAR-AWAY-GEOMETRY")
(check (package-name (find-package :geo)) "GEO")
(check (find-package :l) nil)
(check (as-traveller (values (intern "AREA" :geo))) far-away-geometry:area)
(check (as-traveller (prin1-to-string '(far-away-geometry:area far-away-geometry::secret)))
       "(GEO:AREA GEO::SECRET)")
(check (prin1-to-string 'far-away-geometry:area) "FAR-AWAY-GEOMETRY:AREA")
(check (mapcar #'package-name (sb-ext:package-locally-nicknamed-by-list :far-away-geometry))
       ("TRAVELLER"))
(check (package-name (sb-ext:add-package-local-nickname :geo :far-away-geometry :traveller))
       "TRAVELLER")
(check-error (sb-ext:add-package-local-nickname :geo :keyword :traveller) package-error)
(check-error (sb-ext:add-package-local-nickname :cl :geo :traveller) package-error)
(check-error (sb-ext:add-package-local-nickname :traveller :geo :traveller) package-error)
(check-error (sb-ext:add-package-local-nickname :x :no-such-package :traveller) package-error)
(check-error (eval '(defpackage #:lost (:local-nicknames #:g #:geo))) error)
(check (list (sb-ext:remove-package-local-nickname :l :traveller)
             (sb-ext:remove-package-local-nickname :l :traveller))
       (t nil))
(check (progn (handler-bind ((warning #'muffle-warning))
                (eval '(defpackage #:traveller (:use #:cl) (:local-nicknames (#:g #:geo)))))
              (nicknames-in :traveller))
       ("G"))
(check (progn (delete-package :geo) (nicknames-in :traveller)) nil)
