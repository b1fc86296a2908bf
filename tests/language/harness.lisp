;;; The checks that the other files here are written with. Load this first.
;;; It is portable, so SBCL can confirm the expected values. A failure prints a line.

(defun harness-text (values)
  "VALUES as they are compared."
  (let ((*print-pretty* nil) (*print-circle* nil))
    (prin1-to-string values)))

(defun harness-evaluate (form)
  "Evaluates FORM. On rlisp that is by way of the compiler, which EVAL leaves out for a call."
  (eval #+rlisp `(let () ,form) #-rlisp form))

(defun harness-fail (form expected got)
  "Reports that FORM gave GOT."
  (let ((*print-pretty* nil))
    (format t "~&FAIL ~S~%  expected ~A~%  but got  ~A~%" form expected got)))

(defun harness-check (form expected)
  "Evaluates FORM, whose values should print as EXPECTED does."
  (let ((got (handler-case (harness-text (multiple-value-list (harness-evaluate form)))
               (error (condition) (format nil "the error: ~A" condition)))))
    ;; A script redefines UNLESS, and this function would follow.
    (when (string/= got (harness-text expected))
      (harness-fail form (harness-text expected) got))))

(defun harness-check-error (form type)
  "Evaluates FORM, which should signal a condition of TYPE."
  (block checking
    (handler-bind ((condition
                    (lambda (condition)
                      (cond ((typep condition type) (return-from checking))
                            ((typep condition 'error)
                             (return-from checking
                               (harness-fail form type (type-of condition))))))))
      (let ((values (multiple-value-list (harness-evaluate form))))
        (harness-fail form type (harness-text values))))))

(defmacro check (form &rest expected)
  "FORM should return the values EXPECTED, which are not evaluated."
  `(harness-check ',form ',expected))

(defmacro check-error (form type)
  "FORM should signal a condition of TYPE."
  `(harness-check-error ',form ',type))
