;;;; How the pretty printer lays out lists that look like code.

(defun operator-layout (operator)
  "A list with an entry (breaks [printer]) for each operand of OPERATOR; the last is for all the
rest too. BREAKS come before the operand: a kind of newline, or an indentation, which is :here or
a number of columns from the parenthesis."
  (case operator
    ((defun defmacro deftype define-compiler-macro define-setf-expander)
     '(((:miser :here)) ((:fill) write-lambda-list) ((2 :linear))))
    (lambda '(((4 :fill) write-lambda-list) ((2 :linear))))
    ((let let* symbol-macrolet handler-bind)
     '(((:miser) write-bindings) ((2 :mandatory)) ((:linear))))
    ((flet labels macrolet) '(((:miser) write-local-functions) ((2 :mandatory)) ((:linear))))
    ((when unless block catch return-from throw eval-when unwind-protect prog1 defvar defparameter
      defconstant defstruct with-open-file with-open-stream with-output-to-string
      with-input-from-string multiple-value-call multiple-value-prog1)
     '(((4 :fill)) ((2 :linear))))
    ((dolist dotimes) '(((:here)) ((2 :linear))))
    ((do do*) '(((:here) write-bindings) ((:mandatory) pprint-linear) ((2 :linear))))
    ((case ccase ecase typecase ctypecase etypecase) '(((4 :fill)) ((2 :linear) write-clause)))
    ((multiple-value-bind prog2) '(((4 :fill)) ((:linear)) ((2 :linear))))
    (destructuring-bind '(((4 :linear) write-lambda-list) ((:linear)) ((2 :linear))))
    ((if loop) '(((:here)) ((:mandatory))))
    ((progn locally time) '(((:linear))))
    (otherwise (and (symbolp operator) (fboundp operator) '(((:fill :here)) ((:fill)))))))

(defun write-breaks (stream breaks)
  "Carry out the BREAKS of an entry of a layout."
  (dolist (break breaks)
    (cond ((integerp break) (pprint-indent :block (1- break) stream))
          ((eq break :here) (pprint-indent :current 0 stream))
          (t (pprint-newline break stream)))))

(defun write-by-layout (stream form layout)
  "Print FORM, whose operands follow LAYOUT."
  (flet ((entry (index) (or (nth (1- index) layout) (first (last layout)))))
    (write-elements stream form t
                    (lambda (stream index) (write-breaks stream (first (entry index))))
                    (lambda (stream element index)
                      (funcall (or (and (plusp index) (second (entry index))) #'write-plain)
                               stream element)))))

(defun write-each (stream list printer)
  "Print LIST on one line, or else one element on each, with the function PRINTER."
  (write-elements stream list t (separator :linear)
                  (lambda (stream element index)
                    (declare (ignore index))
                    (funcall printer stream element))))

(defun write-bindings (stream bindings)
  "Print the BINDINGS of a LET."
  (write-each stream bindings #'pprint-linear))

(defun write-local-functions (stream definitions)
  "Print the DEFINITIONS of a FLET, each on lines of its own."
  (write-elements stream definitions t (separator :mandatory)
                  (lambda (stream definition index)
                    (declare (ignore index))
                    (write-by-layout stream definition
                                     '(((:here) write-lambda-list) ((2 :mandatory)))))))

(defun write-clause (stream clause)
  "Print a CLAUSE of a CASE, whose keys are data."
  (write-elements stream clause t (separator :linear)
                  (lambda (stream element index)
                    (if (and (zerop index) element)
                        (pprint-fill stream element)
                        (write-plain stream element)))))

(defun write-lambda-list (stream list)
  "Print a lambda list, with the parameters after each keyword lined up."
  (flet ((keyword-at-p (index)
           (let ((rest (nthcdr index list)))
             (and (consp rest) (member (first rest) '(&optional &rest &body &key &aux))))))
    (write-elements stream list t
                    (lambda (stream index)
                      (write-breaks stream (cond ((keyword-at-p index) '(1 :linear))
                                                 ((keyword-at-p (1- index)) '(:here :fill))
                                                 (t '(:fill))))))))

(defun write-assignments (stream form)
  "Print a SETF or SETQ, with a pair on each line."
  (let ((places (+ 2 (length (symbol-name (first form))))))
    (write-elements stream form t
                    (lambda (stream index)
                      (write-breaks stream (cond ((= index 1) '(:miser))
                                                 ((oddp index) (list places :mandatory))
                                                 (t (list (+ places 2) :fill))))))))

(defun loop-clause-p (word)
  "Whether WORD begins a clause of LOOP."
  (and (symbolp word)
       (member word '(for as with repeat while until always never thereis when unless if else and
                      do collect append nconc count sum maximize minimize return initially finally
                      doing collecting appending nconcing counting summing maximizing minimizing)
               :test #'string=)))

(defun write-loop (stream form)
  "Print an extended LOOP, with a clause on each line."
  (write-elements stream form t
                  (lambda (stream index)
                    (let ((rest (nthcdr index form)))
                      (write-breaks stream (cond ((= index 1) '(:here))
                                                 ((and (consp rest) (loop-clause-p (first rest)))
                                                  '(:mandatory))))))))

(defun operator-prefix (operator)
  "The characters that the reader turns into a list of OPERATOR and the next object, or NIL."
  (case operator
    ((quote) "'")
    ((function) "#'")
    ((unquote) ",")
    ((unquote-splicing) ",@")))

(defun write-list (stream list)
  "Print LIST as code if it begins with an operator, and otherwise as data."
  (destructuring-bind (operator . operands) list
    (cond ((atom operands) (pprint-fill stream list))
          ((%backquote-template list)
           (write-char #\` stream)
           (write-plain stream (first (%backquote-template list))))
          ((and (operator-prefix operator) (null (rest operands)))
           (write-string (operator-prefix operator) stream)
           (write-plain stream (first operands)))
          ((member operator '(setf setq psetf psetq)) (write-assignments stream list))
          ((and (eq operator 'loop) (loop-clause-p (first operands))) (write-loop stream list))
          ((operator-layout operator) (write-by-layout stream list (operator-layout operator)))
          (t (pprint-fill stream list)))))
