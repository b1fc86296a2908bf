;;;; The REPL's restart, and the variables in which it keeps its latest forms and results.

(defvar * nil "The last result of the REPL.")
(defvar ** nil "The result of the REPL before the last.")
(defvar *** nil "The result of the REPL three forms ago.")
(defvar / nil "The list of all the values of the last form at the REPL.")
(defvar // nil "What / was one form earlier.")
(defvar /// nil "What / was two forms earlier.")
(defvar + (%first-form) "The last form that the REPL evaluated.")
(defvar ++ (%first-form) "What + was one form earlier.")
(defvar +++ (%first-form) "What + was two forms earlier.")
(defvar - (%first-form) "The form that the REPL is evaluating.")

(defun %first-form ()
  "What - and the +s hold before the REPL has read a form. CLISP has the calls that saved its image."
  (and (member :clisp *features*) (list :saveinitmem)))

(defun %evaluate-at-prompt (form)
  "The list of the values of FORM, which is empty if the ABORT restart is taken."
  (values (with-simple-restart (abort "Return to the prompt.")
            (multiple-value-list (%eval-top-level form)))))
