;;; Places: SETF, the macros that modify a place, and the ways to define one.

(defun get-setf-expansion (place &optional environment)
  "How to use PLACE: temporaries, their forms, the new values' variables, a writer and a reader."
  (let ((expander (and (consp place)
                       (symbolp (first place))
                       (not (%locally-bound-p (first place) environment))
                       (%autoload (first place) :place)
                       (%info (first place) 'setf-expander))))
    (if expander
        (funcall expander place environment)
        (multiple-value-bind (expansion expanded) (macroexpand-1 place environment)
          (cond (expanded (get-setf-expansion expansion environment))
                ((symbolp place)
                 (let ((new (gensym)))
                   (values '() '() (list new) `(setq ,place ,new) place)))
                ((and (consp place) (symbolp (first place)))
                 (call-expansion place
                                 (lambda (new arguments)
                                   `(funcall ,(%form-like `#'(setf ,(first place)) place)
                                             ,new ,@arguments))))
                (t (malformed "~S is not a place, so it cannot be set." place)))))))

(defun argument-temporaries (forms)
  "Temporaries for those of FORMS that are not constants, those forms, and the new arguments."
  (when forms
    (multiple-value-bind (temporaries values arguments) (argument-temporaries (rest forms))
      (if (constantp (first forms))
          (values temporaries values (cons (first forms) arguments))
          (let ((temporary (gensym)))
            (values (cons temporary temporaries)
                    (cons (first forms) values)
                    (cons temporary arguments)))))))

(defun call-expansion (place make-writer)
  "The setf expansion of a call. MAKE-WRITER is given the new value's variable and the arguments."
  (multiple-value-bind (temporaries values arguments) (argument-temporaries (rest place))
    (let ((new (gensym)))
      (values temporaries values (list new)
              (funcall make-writer new arguments)
              (%form-like (cons (first place) arguments) place)))))

(defun pair-up (variables forms)
  "The bindings of VARIABLES to FORMS."
  (and variables
       (cons (list (first variables) (first forms)) (pair-up (rest variables) (rest forms)))))

(defun store-form (stores form &rest body)
  "A form that binds STORES to the values of FORM around BODY."
  (if (and stores (null (rest stores)))
      `(let ((,(first stores) ,form)) ,@body)
      `(multiple-value-bind ,stores ,form ,@body)))

(defun variablep (place environment)
  "True if PLACE is a variable, and not a symbol macro."
  (and (symbolp place) (eq place (macroexpand-1 place environment))))

(defun update-form (place environment make-value)
  "A form that stores in PLACE the value of the form that MAKE-VALUE makes of the place's reader."
  (if (variablep place environment)
      `(setq ,place ,(funcall make-value place))
      (multiple-value-bind (temporaries forms stores writer reader)
          (get-setf-expansion place environment)
        `(let* ,(pair-up temporaries forms)
           ,(store-form stores (funcall make-value reader) writer)))))

(defmacro setf (&rest pairs &environment environment)
  "Stores each value in the place before it, and returns the last."
  (cond ((null pairs) nil)
        ((null (rest pairs)) (malformed "SETF has no value for the place ~S." (first pairs)))
        ((cddr pairs) `(progn (setf ,(first pairs) ,(second pairs)) (setf ,@(cddr pairs))))
        (t (update-form (first pairs) environment
                        (lambda (reader) (declare (ignore reader)) (second pairs))))))

(defun step-form (operator place amount environment)
  "The form for INCF or DECF. The place is read after AMOUNT has been evaluated."
  (update-form place environment
               (lambda (reader)
                 (if (atom amount)
                     (%library-form (list operator reader amount))
                     (let ((value (gensym)))
                       `(let ((,value ,amount)) ,(%library-form (list operator reader value))))))))

(defmacro incf (place &optional (amount 1) &environment environment)
  "Adds AMOUNT to the number in PLACE."
  (step-form '+ place amount environment))

(defmacro decf (place &optional (amount 1) &environment environment)
  "Subtracts AMOUNT from the number in PLACE."
  (step-form '- place amount environment))

(defmacro push (item place &environment environment)
  "Puts ITEM on the front of the list in PLACE."
  (let ((value (gensym)))
    `(let ((,value ,item))
       ,(update-form place environment (lambda (reader) `(cons ,value ,reader))))))

(defmacro pushnew (item place &rest options &environment environment)
  "Puts ITEM on the front of the list in PLACE, unless it is already a member."
  (let ((value (gensym)))
    `(let ((,value ,item))
       ,(update-form place environment (lambda (reader) `(adjoin ,value ,reader ,@options))))))

(defmacro pop (place &environment environment)
  "Removes the first element of the list in PLACE, and returns it."
  (multiple-value-bind (temporaries forms stores writer reader)
      (get-setf-expansion place environment)
    (let ((list (gensym)))
      (if (variablep place environment)
          `(prog1 (car ,place) (setq ,place (cdr ,place)))
          `(let* (,@(pair-up temporaries forms) (,list ,reader))
             (prog1 (car ,list) ,(store-form stores `(cdr ,list) writer)))))))

(defun setf-expansions (places environment)
  "For each of PLACES, a list of its bindings, stores, writer and reader."
  (mapcar (lambda (place)
            (multiple-value-bind (temporaries forms stores writer reader)
                (get-setf-expansion place environment)
              (list (pair-up temporaries forms) stores writer reader)))
          places))

(defun shifting-form (expansions sources)
  "A form that evaluates all of SOURCES, and then stores each in its place."
  (labels ((expand (remaining sources)
             (if remaining
                 (store-form (second (first remaining)) (first sources)
                             (expand (rest remaining) (rest sources)))
                 `(progn ,@(mapcar #'third expansions) nil))))
    (expand expansions sources)))

(defun all-bindings (expansions)
  "The bindings of the temporaries of all the EXPANSIONS."
  (apply #'append (mapcar #'first expansions)))

(defmacro rotatef (&rest places &environment environment)
  "Moves the value of each place to the one before it, and the first's to the last."
  (let* ((expansions (setf-expansions places environment))
         (readers (mapcar #'fourth expansions)))
    `(let* ,(all-bindings expansions)
       ,(shifting-form expansions (append (rest readers) (list (first readers)))))))

(defmacro shiftf (place next &rest others &environment environment)
  "Moves each value to the place before it, and returns the old value of the first."
  (let* ((forms (list* place next others))
         (expansions (setf-expansions (butlast forms) environment))
         (keeper (if (= (length (second (first expansions))) 1) 'prog1 'multiple-value-prog1))
         (readers (mapcar #'fourth expansions)))
    `(let* ,(all-bindings expansions)
       (,keeper ,(first readers)
                ,(shifting-form expansions (append (rest readers) (last forms)))))))

(defmacro psetf (&rest pairs &environment environment)
  "Evaluates all the values, and only then stores each in its place."
  (labels ((expand (pairs writers)
             (cond ((null pairs) `(progn ,@(reverse writers) nil))
                   ((null (rest pairs))
                    (malformed "PSETF has no value for the place ~S." (first pairs)))
                   (t (multiple-value-bind (temporaries forms stores writer)
                          (get-setf-expansion (first pairs) environment)
                        `(let* ,(pair-up temporaries forms)
                           ,(store-form stores (second pairs)
                                        (expand (cddr pairs) (cons writer writers)))))))))
    (expand pairs '())))

(defun define-place (name expander documentation)
  "Makes EXPANDER, a function of a place and an environment, the setf expander of NAME."
  (%autoload name :place)
  (setf (%info name 'setf-expander) expander)
  (when (and documentation (not (eq (symbol-package name) (symbol-package 'setf))))
    (setf (documentation name 'setf) documentation))
  name)

(defmacro define-setf-expander (name lambda-list &body body)
  "Makes (NAME ...) a place. BODY returns the five values of GET-SETF-EXPANSION."
  `(define-place ',name (macro-lambda ,name ,lambda-list ,@body)
     ,(nth 2 (multiple-value-list (parse-body body :documentation t)))))

(defmacro defsetf (name writer-or-lambda-list &rest more)
  "Makes (NAME ...) a place: (defsetf name writer), or (defsetf name parameters (new) form...)."
  (if (and writer-or-lambda-list (symbolp writer-or-lambda-list))
      `(define-place ',name (short-setf-expander ',writer-or-lambda-list) ,(first more))
      (destructuring-bind (stores &body body) more
        `(define-place ',name
           (long-setf-expander
            ,(length stores)
            (macro-lambda ,name (,@stores ,@writer-or-lambda-list) ,@body))
           ,(nth 2 (multiple-value-list (parse-body body :documentation t)))))))

(defun short-setf-expander (writer)
  "The expander for a place that WRITER sets, given the place's arguments and the new value."
  (lambda (place environment)
    (declare (ignore environment))
    (call-expansion place (lambda (new arguments) `(,writer ,@arguments ,new)))))

(defun long-setf-expander (store-count make-writer)
  "The expander for a place whose writer is made by the macro function MAKE-WRITER."
  (lambda (place environment)
    (multiple-value-bind (temporaries forms arguments) (argument-temporaries (rest place))
      (let ((stores (map-into (make-list store-count) #'gensym)))
        (values temporaries forms stores
                (funcall make-writer `(,(first place) ,@stores ,@arguments) environment)
                (cons (first place) arguments))))))

(defmacro define-modify-macro (name lambda-list function &optional documentation)
  "Defines a macro (NAME place . LAMBDA-LIST) that applies FUNCTION to a place, as INCF does +."
  (let* ((rest (member '&rest lambda-list))
         (parameters (mapcar (lambda (parameter) (if (consp parameter) (first parameter) parameter))
                             (remove '&optional (ldiff lambda-list rest)))))
    (with-gensyms (place environment)
      `(defmacro ,name (,place ,@lambda-list &environment ,environment)
         ,@(and documentation (list documentation))
         (modify-form ',function ,place (list* ,@parameters ,(second rest)) ,environment)))))

(defun modify-form (function place arguments environment)
  "A form that evaluates ARGUMENTS, and then replaces the value of PLACE by a call of FUNCTION."
  (multiple-value-bind (temporaries forms arguments) (argument-temporaries arguments)
    (update-form place environment
                 (lambda (reader)
                   `(let* ,(pair-up temporaries forms) (,function ,reader ,@arguments))))))

(define-setf-expander the (type place &environment environment)
  "Sets PLACE. The type is not checked."
  (declare (ignore type))
  (get-setf-expansion place environment))

(define-setf-expander values (&rest places &environment environment)
  "Sets each of PLACES to one of the values."
  (let* ((expansions (setf-expansions places environment))
         (bindings (append (all-bindings expansions)
                           (mapcan (lambda (expansion) (mapcar #'list (rest (second expansion))))
                                   expansions))))
    (values (mapcar #'first bindings)
            (mapcar #'second bindings)
            (mapcar (lambda (expansion) (or (first (second expansion)) (gensym))) expansions)
            `(values ,@(mapcar #'third expansions))
            `(values ,@(mapcar #'fourth expansions)))))

(define-setf-expander apply (function &rest arguments)
  "Applies the SETF function of FUNCTION, which is written as #'name."
  (unless (and (consp function) (member (first function) '(function quote)))
    (malformed "SETF of APPLY needs a function written as #'name."))
  (multiple-value-bind (temporaries forms arguments) (argument-temporaries arguments)
    (let ((new (gensym)))
      (values temporaries forms (list new)
              `(apply #'(setf ,(second function)) ,new ,@arguments)
              `(apply ,function ,@arguments)))))
