;;;; Types. TYPEP and SUBTYPEP themselves are builtins.

(defmacro deftype (name lambda-list &body body)
  "Define NAME as an abbreviation for the type specifier that BODY returns."
  (unless (and (symbolp name) (listp lambda-list))
    (malformed "DEFTYPE needs a name and a lambda list."))
  `(define-type ',name
     (macro-lambda ,name ,(default-to-star lambda-list) ,@body)
     ,(nth-value 2 (parse-body body :documentation t))))

(defun default-to-star (lambda-list &optional section)
  "LAMBDA-LIST with * as the default of each optional or keyword parameter that has none."
  (if (atom lambda-list)
      lambda-list
      (let* ((item (first lambda-list))
             (marker (first (member item lambda-list-keywords))))
        (cons (cond ((or marker (not (member section '(&optional &key)))) item)
                    ((atom item) `(,item '*))
                    ((rest item) item)
                    (t `(,(first item) '*)))
              (default-to-star (rest lambda-list) (or marker section))))))

(defun define-type (name expander documentation)
  "Make NAME stand for what the macro function EXPANDER returns."
  (check-not-predefined name)
  (setf (find-class name) nil
        (%info name 'deftype) expander)
  (when documentation
    (setf (documentation name 'type) documentation))
  name)

(defun check-not-predefined (name)
  "Signal an error if NAME names a class that programs may not replace."
  (when (and (eq (symbol-package name) (symbol-package 'class))
             (find-class name nil)
             (or (member (%class-kind (find-class name)) '(:built-in :condition))
                 (member name '(class standard-class standard-object structure-object method
                                standard-method))))
    (error "~S is a standard type, which cannot be redefined. Choose another name." name)))

(define-compiler-macro typep (&whole form object &optional type environment)
  "A test against a quoted type is open-coded where it can be."
  (or (and (consp type) (eq (first type) 'quote) (null environment)
           (let* ((variable (make-symbol "OBJECT"))
                  (test (open-type-test variable (second type) 8)))
             (and test `(let ((,variable ,object)) ,test))))
      form))

(defun open-type-test (variable type depth)
  "A form that tests VARIABLE for TYPE faster than a call of TYPEP does, or NIL if there is none.
DEPTH limits how far a recursive type is followed."
  (let* ((type (%expand-type type))
         (predicate (assoc type '((fixnum . %fixnump) (cons . consp) (list . listp) (null . null)
                                  (atom . atom) (symbol . symbolp) (keyword . keywordp)
                                  (character . characterp) (base-char . characterp)
                                  (number . numberp) (real . realp) (rational . rationalp)
                                  (integer . integerp) (float . floatp) (complex . complexp)
                                  (single-float . %single-float-p) (short-float . %single-float-p)
                                  (double-float . %double-float-p) (long-float . %double-float-p)
                                  (array . arrayp) (vector . vectorp) (string . stringp)
                                  (simple-vector . simple-vector-p) (bit-vector . bit-vector-p)
                                  (simple-string . simple-string-p)
                                  (simple-bit-vector . simple-bit-vector-p)
                                  (function . functionp) (hash-table . hash-table-p)))))
    (cond ((eq type t) t)
          (predicate (list (cdr predicate) variable))
          ((eq type 'boolean) `(or (null ,variable) (eq ,variable t)))
          ((eq type 'bit) `(or (eql ,variable 0) (eql ,variable 1)))
          ((eq type 'sequence) `(or (listp ,variable) (vectorp ,variable)))
          ((member type '(unsigned-byte signed-byte)) (open-compound-test variable type '() depth))
          ((member type '(simple-array base-string simple-base-string))
           (open-array-test variable type))
          ((and (symbolp type) (eq (%class-kind (%info type 'class)) :structure))
           `(%structurep ,variable ',type))
          ((and (consp type) (> depth 0) (null (rest (last type))))
           (open-compound-test variable (first type) (rest type) (- depth 1))))))

(defun open-compound-test (variable operator arguments depth)
  "Like OPEN-TYPE-TEST, for the type (OPERATOR . ARGUMENTS)."
  (flet ((part-test (type)
           (or (open-type-test variable type depth)
               `(typep ,variable ',type 'at-run-time))))
    (cond ((eq operator 'and) `(and ,@(mapcar #'part-test arguments)))
          ((eq operator 'or) `(or ,@(mapcar #'part-test arguments)))
          ((or (eq operator 'member) (and (eq operator 'eql) (= (length arguments) 1)))
           `(or ,@(mapcar (lambda (member) `(eql ,variable ',member)) arguments)))
          ((and (eq operator 'not) (= (length arguments) 1))
           `(not ,(part-test (first arguments))))
          ((cddr arguments) nil)
          ((and (member operator '(unsigned-byte signed-byte mod)) (null (rest arguments)))
           (let ((range (integer-range operator (if arguments (first arguments) '*))))
             (and range (open-compound-test variable 'integer range depth))))
          ((member operator '(integer rational real float
                              single-float double-float short-float long-float))
           (open-range-test variable (part-test operator) arguments))
          ((eq operator 'cons) (open-cons-test variable arguments depth))
          ((eq operator 'function) `(functionp ,variable))
          ((member operator '(array simple-array vector simple-vector bit-vector simple-bit-vector
                              string simple-string base-string simple-base-string))
           (open-array-test variable (cons operator arguments))))))

(defun open-range-test (variable kind-test bounds)
  "A form that tests whether VARIABLE passes KIND-TEST and lies within BOUNDS; NIL if one is wrong."
  (let ((tests (mapcar (lambda (bound inclusive exclusive)
                         (cond ((eq bound '*) t)
                               ((realp bound) (list inclusive variable bound))
                               ((and (consp bound) (realp (first bound)))
                                (list exclusive variable (first bound)))))
                       bounds '(>= <=) '(> <))))
    (and (not (member nil tests)) `(and ,kind-test ,@tests))))

(defun open-cons-test (variable part-types depth)
  "A form that tests whether VARIABLE is a cons whose car and cdr are of the PART-TYPES."
  `(and (consp ,variable)
        ,@(mapcar (lambda (type accessor)
                    (or (eq type '*)
                        `(let ((,variable (,accessor ,variable)))
                           ,(or (open-type-test variable type depth)
                                `(typep ,variable ',type 'at-run-time)))))
                  part-types '(car cdr))))

(defun open-array-test (variable type)
  "A form that tests VARIABLE for a TYPE of arrays; NIL if its element type is not defined yet."
  (let ((parts (%array-type type)) (axis -1))
    (and parts
         `(and (%array-of-p ,variable ,@(butlast parts))
               ,@(mapcar (lambda (size)
                           (setq axis (+ axis 1))
                           (or (eq size '*) `(= (array-dimension ,variable ,axis) ,size)))
                         (first (last parts)))))))

(defun integer-range (operator size)
  "The least and the greatest integer of the type (OPERATOR SIZE); NIL unless SIZE is a usual one."
  (cond ((eq operator 'mod) (and (integerp size) (plusp size) (list 0 (- size 1))))
        ((eq size '*) (list (if (eq operator 'unsigned-byte) 0 '*) '*))
        ((not (and (integerp size) (<= 1 size 128))) nil)
        ((eq operator 'unsigned-byte) (list 0 (- (ash 1 size) 1)))
        (t (list (ash -1 (- size 1)) (- (ash 1 (- size 1)) 1)))))

(defun type-of (object)
  "A type specifier that describes OBJECT closely."
  (let* ((class (class-of object))
         (name (class-name class)))
    (case name
      (fixnum (cond ((< object 0) 'fixnum)
                    ((< object 2) 'bit)
                    (t (list 'integer 0 most-positive-fixnum))))
      (bignum (if (< object 0) 'bignum (list 'integer (+ most-positive-fixnum 1))))
      (symbol (cond ((eq object t) 'boolean) ((keywordp object) 'keyword) (t 'symbol)))
      (character (if (typep object 'standard-char) 'standard-char 'character))
      (function 'compiled-function)
      (complex
       (list 'complex (if (floatp (realpart object)) (type-of (realpart object)) 'rational)))
      ((simple-vector simple-bit-vector) (list name (length object)))
      ((simple-string simple-number-vector simple-array)
       (list 'simple-array (array-element-type object) (array-dimensions object)))
      ((vector string) (list 'vector (array-element-type object) (array-total-size object)))
      (bit-vector (list name (array-total-size object)))
      (array (list name (array-element-type object) (array-dimensions object)))
      (t (if (and name (eq (find-class name nil) class)) name class)))))

(defun upgraded-complex-part-type (type &optional environment)
  "The type of the parts of a complex number that is made from numbers of TYPE."
  (declare (ignore environment))
  (if (subtypep type 'real)
      type
      (error "The parts of a complex number are real, so they cannot be of type ~S." type)))

;;; The TYPECASE family

(defun typecase-expansion (operator form clauses failure)
  "The expansion of a TYPECASE of FORM. FAILURE, unless NIL, is a function from the variable and
the types tested to the form to run when no clause applies."
  (let ((variable (make-symbol "KEY")))
    (flet ((cond-clause (remaining)
             (let ((clause (first remaining)))
               (when (atom clause)
                 (malformed "Each clause of ~S is a list that begins with a type, but ~S is not."
                            operator clause))
               `(,(if (and (eq (first clause) 'otherwise) (null (rest remaining)))
                      t
                      `(typep ,variable ',(first clause)))
                 ,@(or (rest clause) '(nil))))))
      `(let ((,variable ,form))
         (cond ,@(maplist #'cond-clause clauses)
               ,@(and failure `((t ,(funcall failure variable (mapcar #'car clauses))))))))))

(defmacro typecase (keyform &body clauses)
  "Run the forms of the first clause (TYPE FORM...) whose type the value of KEYFORM is of."
  (typecase-expansion 'typecase keyform clauses nil))

(defmacro etypecase (keyform &body clauses)
  "Like TYPECASE, but an error if no clause applies."
  (typecase-expansion 'etypecase keyform clauses
                      (lambda (variable types) `(etypecase-failure ,variable ',types))))

(defun etypecase-failure (value types)
  "Signal that VALUE is of none of the TYPES of an ETYPECASE."
  (error (wrong-type value `(or ,@types)
                     "ETYPECASE has no clause for ~S. Its clauses are for ~{~S~^, ~}."
                     value types)))

(defmacro ctypecase (keyplace &body clauses)
  "Like ETYPECASE, but the STORE-VALUE restart gives KEYPLACE a new value and tries again."
  (with-gensyms (done again)
    `(block ,done
       (tagbody
          ,again
          (return-from ,done
            ,(typecase-expansion
              'ctypecase keyplace clauses
              (lambda (variable types)
                `(progn (setf ,keyplace (replacement-value ',keyplace ,variable '(or ,@types) nil))
                        (go ,again)))))))))

;;; COERCE

(define-compiler-macro coerce (&whole form &optional object type &rest more)
  "A conversion to a float, list or vector, where the type is quoted, tests for no other."
  (let ((name (and (null more) (consp type) (eq (first type) 'quote) (second type)))
        (value (make-symbol "OBJECT")))
    (flet ((converting (test conversion)
             `(let ((,value ,object))
                (if ,test ,conversion (coerce ,value (identity ,type))))))
      (cond ((eq name 'float) (converting `(realp ,value) `(float ,value)))
            ((eq name 'single-float) (converting `(realp ,value) `(float ,value 1f0)))
            ((eq name 'double-float) (converting `(realp ,value) `(float ,value 1d0)))
            ((eq name 'list) (converting `(vectorp ,value) `(concatenate 'list ,value)))
            ((eq name 'vector) (converting `(listp ,value) `(concatenate 'vector ,value)))
            (t form)))))

(defun coerce (object result-type)
  "OBJECT converted to RESULT-TYPE: a kind of sequence, float, complex, character or function."
  (if (typep object result-type)
      object
      (let* ((type (%expand-type result-type))
             (result (case (if (consp type) (first type) type)
                       ((list vector simple-vector string simple-string bit-vector)
                        (if (typep object 'sequence) (concatenate type object) object))
                       ((float single-float short-float)
                        (if (realp object) (float object 1f0) object))
                       ((double-float long-float) (if (realp object) (float object 1d0) object))
                       (t object))))
        (if (typep result type) result (coerce-generally object result-type)))))

(defun coerce-generally (object type)
  "OBJECT, which is not of TYPE, converted to it."
  (flet ((fail ()
           (error (wrong-type object type "~S cannot be converted to the type ~S." object type))))
    (let ((result
           (cond ((subtypep type nil) (fail))
                 ((and (numberp object) (subtypep type 'complex))
                  (return-from coerce-generally (coerce-to-complex object type)))
                 ((and (realp object) (subtypep type 'float))
                  (float object (if (subtypep type 'double-float) 1d0 1f0)))
                 ((and (typep object 'sequence) (subtypep type 'sequence))
                  (return-from coerce-generally (concatenate type object)))
                 ((and (listp object) (member type '(array simple-array))) ; as CLISP allows
                  (concatenate 'vector object))
                 ((and (typep object '(or symbol string)) (subtypep type 'character)
                       (= (length (string object)) 1))
                  (char (string object) 0))
                 ((not (subtypep type 'function)) (fail))
                 ((typep object '(cons (eql lambda))) (eval `(function ,object)))
                 ((typep object '(or symbol (cons (eql setf))))
                  (if (and (symbolp object)
                           (or (macro-function object) (special-operator-p object)))
                      (fail)
                      (fdefinition object)))
                 (t (fail)))))
      (if (typep result type) result (fail)))))

(defun coerce-to-complex (number type)
  "NUMBER as a complex of TYPE. A rational stays as it is, unless TYPE asks for floats."
  (flet ((convert (part)
           (cond ((subtypep type '(complex double-float)) (float part 1d0))
                 ((subtypep type '(complex single-float)) (float part 1f0))
                 ((subtypep type '(complex float)) (float part))
                 (t part))))
    (complex (convert (realpart number))
             (convert (if (realp number) 0 (imagpart number))))))
