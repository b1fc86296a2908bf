;;;; The options of DEFSTRUCT. structures.lisp says how a slot is described.

(defun structure-options (name-and-options)
  "The options of a DEFSTRUCT, each as a list."
  (mapcar (lambda (option)
            (let ((option (if (consp option) option (list option))))
              (unless (member (first option) '(:conc-name :constructor :copier :predicate :include
                                               :type :named :initial-offset :print-function
                                               :print-object))
                (malformed "~S is not an option of DEFSTRUCT. Slots go after the name, ~
                            as in (defstruct point x y)."
                           (first option)))
              (if (equal option '(:conc-name)) '(:conc-name nil) option)))
          (rest name-and-options)))

(defun check-slot-options (slot)
  "Complain unless SLOT is (NAME DEFAULT . OPTIONS)."
  (do ((options (cddr slot) (cddr options)))
      ((null options))
    (unless (and (member (first options) '(:type :read-only)) (rest options))
      (malformed "A slot is NAME or (NAME DEFAULT), perhaps with :TYPE and :READ-ONLY after ~
                  the default. ~S is neither."
                 slot))))

(defun included-slots (options prefix)
  "The slots that the :INCLUDE option among OPTIONS brings in, with its changes to them."
  (let* ((option (assoc :include options))
         (parent (second option))
         (class (and (symbolp parent) (find-class parent nil)))
         (slots (cond ((not (assoc :type options))
                       (if (eq (%class-kind class) :structure)
                           (%class-get class :structure-slots)
                           (malformed "There is no structure named ~S to include." parent)))
                      ((and (symbolp parent) (%info parent 'typed-structure))
                       (rest (%info parent 'typed-structure)))
                      (t (malformed "There is no structure ~S with a :TYPE to include." parent))))
         (changes (mapcar (lambda (change) (if (consp change) change (list change)))
                          (cddr option))))
    (flet ((same-name-p (a b)
             (and (symbolp a) (symbolp b) (string= a b))))
      (dolist (change changes)
        (check-slot-options change)
        (unless (assoc (first change) slots :test #'same-name-p)
          (malformed "The structure ~S has no slot named ~S." parent (first change))))
      (mapcar (lambda (slot)
                (if (symbolp (first slot))
                    (inherited-slot slot (assoc (first slot) changes :test #'same-name-p) prefix)
                    slot))
              slots))))

(defun inherited-slot (slot change prefix)
  "The description of SLOT in a structure that includes it, with a CHANGE if that is not NIL."
  (list* (first slot)
         (second (or change slot))
         (getf (cddr change) :type (third slot))
         (or (getf (cddr change) :read-only) (fourth slot))
         (accessor-name prefix (first slot))
         (nthcdr 4 slot)))

(defun positional-constructor (name lambda-list slots maker)
  "The definition of a constructor whose LAMBDA-LIST has variables named after SLOTS."
  (let ((section nil) (variables '()) (unset '()))
    (labels ((slot-of (variable)
               (find-if (lambda (slot) (and (symbolp (first slot)) (string= (first slot) variable)))
                        slots))
             (parameter (item)
               (if (member item lambda-list-keywords)
                   (setq section item)
                   (let* ((head (if (consp item) (first item) item))
                          (variable (if (consp head) (second head) head))
                          (has-default (and (consp item) (rest item))))
                     (push variable variables)
                     (when (and has-default (cddr item))
                       (push (third item) variables))
                     (when (and (eq section '&aux) (not has-default))
                       (push variable unset))
                     (if (and (member section '(&optional &key)) (not has-default))
                         (list head (second (slot-of variable)))
                         item))))
             (value (slot)
               (let ((variable (member slot variables :key #'slot-of)))
                 (cond ((null variable) (initial-value (second slot) slot))
                       ((member (first variable) unset) (first variable))
                       (t (initial-value (first variable) slot))))))
      (let ((parameters (mapcar #'parameter lambda-list)))
        `(defun ,name ,parameters (,@maker ,@(mapcar #'value slots)))))))

(defun structure-printer-forms (name options)
  "The definition of the method that a :PRINT-FUNCTION or :PRINT-OBJECT option asks for."
  (let ((function (second (or (assoc :print-function options) (assoc :print-object options)))))
    `((defmethod print-object ((structure ,name) stream)
        ,(cond ((null function) `(print-plainly structure stream))
               ((assoc :print-function options) `(funcall #',function structure stream 0))
               (t `(funcall #',function structure stream)))))))

;;; Structures that are lists or vectors. An element that is not a slot is described like one,
;;; with 0 for its name and its contents for a default.

(defun leading-fillers (name options)
  "The elements that come before the structure's own slots: its initial offset, and its name."
  (append (make-list (structure-option options :initial-offset 0) :initial-element '(0 nil t))
          (and (assoc :named options) `((0 ',name t)))))

(defun typed-structure-forms (name options slots)
  "The definitions for a structure with a :TYPE option."
  (let* ((type (structure-option options :type nil))
         (name-index (position `(0 ',name t) slots :test #'equal))
         (predicate (and name-index (structure-function-name options :predicate name "-P")))
         (copier (structure-function-name options :copier "COPY-" name))
         (maker (cond ((eq type 'list) `(list))
                      ((eq type 'vector) `(vector))
                      ((typep type '(cons (eql vector))) `(typed-vector ',(second type)))
                      (t (malformed "A structure's :TYPE is LIST or a kind of VECTOR, not ~S."
                                    type))))
         (index -1))
    `((setf (%info ',name 'typed-structure) '(,type ,@slots))
      ,@(mapcan (lambda (constructor) (constructor-forms name constructor slots maker))
                (structure-constructors name options))
      ,@(and predicate
             `((defun ,predicate (object)
                 (eq (element-if-any object ',(if (eq type 'list) 'list 'vector) ,name-index)
                     ',name))))
      ,@(and copier `((defun ,copier (structure) (copy-seq structure))))
      ,@(mapcan (lambda (slot)
                  (incf index)
                  (let ((place (if (eq type 'list)
                                   `(nth ,index structure)
                                   `(aref structure ,index))))
                    (and (symbolp (first slot))
                         (accessor-forms slot place `(setf ,place value)))))
                slots))))

(defun typed-vector (element-type &rest contents)
  "A vector of ELEMENT-TYPE with the CONTENTS. In a string or bit vector, a NIL is left unfilled."
  (let ((vector (make-array (length contents) :element-type element-type))
        (index 0))
    (dolist (item contents vector)
      (when (or item (simple-vector-p vector))
        (setf (aref vector index) item))
      (incf index))))

(defun element-if-any (object kind index)
  "The element at INDEX, if OBJECT is of KIND (LIST or VECTOR) and long enough; otherwise NIL."
  (cond ((eq kind 'vector) (and (vectorp object) (< index (length object)) (aref object index)))
        ((atom object) nil)
        ((zerop index) (first object))
        (t (element-if-any (rest object) kind (- index 1)))))
