;;; Writes the reference from the functions' own declarations:
;;;   rlisp docs/reference.lisp > docs/reference.md

(defun public-names (package)
  "The external symbols of PACKAGE that name a function or a macro, in order."
  (sort (loop for symbol being the external-symbols of package
              when (fboundp symbol) collect symbol)
        #'string<))

(defun print-entry (name)
  "Prints how NAME is called, and its documentation."
  (let* ((function (or (macro-function name) (symbol-function name)))
         (parameters (rlisp.system::%function-lambda-list function)))
    (format t "~%### `(~(~S~{ ~A~}~))`~%~@[~%~A~%~]"
            name parameters (documentation name 'function))))

(format t "# Reference~%~%`docs/reference.lisp` writes this page from the functions' own ~
           declarations.~@
           In the REPL, `(describe 'rlisp:pq-push)` shows the same.~%")

(format t "~%## RLISP~%~%`CL-USER` does not use this package, so write the prefix.~%")
(mapc #'print-entry (public-names "RLISP"))

(format t "~%## EXT~%~%These are for programs written for CLISP or SBCL. ~
           `SB-EXT` is the same package.~%")
(mapc #'print-entry (public-names "EXT"))

(format t "~%## SB-MOP~%~%These read classes and generic functions. ~
           `CLOS` and `MOP` are the same package.~%")
(mapc #'print-entry (public-names "SB-MOP"))
