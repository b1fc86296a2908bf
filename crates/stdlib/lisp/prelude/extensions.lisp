;;;; What programs written for SBCL or CLISP expect in SB-EXT and EXT.

;;; Hash tables with a test of their own

(defvar *hash-tests* '()
  "A list (NAME TEST HASH) for each test that DEFINE-HASH-TABLE-TEST has defined.")

(defmacro ext:define-hash-table-test (name function &optional (hash nil has-hash))
  "Let NAME be the :TEST of a hash table. SBCL's form is (NAME HASH), where NAME is the predicate,
and CLISP's is (NAME TEST HASH). HASH gives one integer for all keys that the predicate finds equal."
  (unless (symbolp name)
    (malformed "The name of a hash table's test is a symbol, with no quote, not ~S." name))
  (flet ((designator (function) (if (symbolp function) `',function function)))
    `(define-hash-test ',name
       ,(designator (if has-hash function name))
       ,(designator (if has-hash hash function)))))

(defun define-hash-test (name test hash)
  "Note that NAME stands for the functions TEST and HASH."
  (setq *hash-tests* (cons (list name test hash) (remove name *hash-tests* :key #'first)))
  name)

(defun function-name (function)
  "The symbol whose global definition FUNCTION is; failing that, FUNCTION itself."
  (let ((name (and (functionp function) (nth-value 2 (function-lambda-expression function)))))
    (if (and name (symbolp name) (fboundp name) (eq (fdefinition name) function)) name function)))

(defun %hash-test (test hash)
  "What the :TEST and :HASH-FUNCTION of MAKE-HASH-TABLE mean: a list (NAME TEST HASH) with two
functions, the name of a standard test, or NIL if nothing."
  (let* ((name (function-name test))
         (defined (or (assoc name *hash-tests*) (find name *hash-tests* :key #'second))))
    (flet ((own (name test hash) (list name (coerce test 'function) (coerce hash 'function))))
      (cond (defined (own (first defined) (second defined) (or hash (third defined))))
            (hash (own name test hash))
            ((and (symbolp name) (eq (symbol-package name) (find-package "EXT")))
             (find-if (lambda (standard)
                        (or (string= name (joined-name "FASTHASH-" standard))
                            (string= name (joined-name "STABLEHASH-" standard))))
                      '(eq eql equal)))))))

(defun %equalp-by-parts (x y)
  "EQUALP, for objects that hold hash tables with tests of their own."
  (do () ((or (eq x y) (atom x) (atom y)))
    (unless (equalp (pop x) (pop y))
      (return-from %equalp-by-parts nil)))
  (flet ((shape (array) (if (vectorp array) (list (length array)) (array-dimensions array))))
    (cond ((eq x y))
          ((and (hash-table-p x) (hash-table-p y)) (same-entries-p x y))
          ((and (arrayp x) (arrayp y))
           (and (equal (shape x) (shape y))
                (dotimes (index (reduce #'* (shape x)) t)
                  (unless (equalp (row-major-aref x index) (row-major-aref y index))
                    (return nil)))))
          ((and (typep x 'structure-object) (eq (class-of x) (class-of y)))
           (every (lambda (name) (equalp (slot-value x name) (slot-value y name)))
                  (%class-slot-names (class-of x))))
          (t (equalp x y)))))

(defun same-entries-p (x y)
  "Whether the hash tables X and Y have one test, the same keys by it, and EQUALP values."
  (when (and (eq (hash-table-test x) (hash-table-test y))
             (= (hash-table-count x) (hash-table-count y)))
    (maphash (lambda (key value)
               (multiple-value-bind (other found) (gethash key y)
                 (unless (and found (equalp value other))
                   (return-from same-entries-p nil))))
             x)
    t))

(defmacro ext:with-locked-hash-table ((table) &body body)
  "Evaluate TABLE and then BODY. There are no threads to lock out."
  `(progn ,table ,@body))

;;; Timeouts

(define-condition ext:timeout (serious-condition)
  ((%seconds :initarg :seconds :initform nil))
  (:documentation "The body of a WITH-TIMEOUT has run out of time. It is not an ERROR.")
  (:report (lambda (condition stream)
             (format stream "Timeout occurred~@[ after ~A second~:P~]."
                     (slot-value condition '%seconds)))))

(defvar *timers* '()
  "(DEADLINE . SECONDS) for each running WITH-TIMEOUT, from the innermost. The deadline is an
internal real time, or NIL once it has been signalled.")

(defmacro ext:with-timeout (seconds &body body)
  "Evaluate BODY, and signal EXT:TIMEOUT in it if it is still running after SECONDS. The restart
CONTINUE lets it go on. There is no limit unless SECONDS is positive."
  `(call-with-timeout ,seconds (lambda () ,@body)))

(defun call-with-timeout (seconds function)
  "Call FUNCTION as the body of a WITH-TIMEOUT."
  (check-type seconds real)
  ;; A century is as good as for ever, and keeps the deadline a fixnum.
  (if (< 0 seconds (* 100 365 86400))
      (let ((deadline (+ (get-internal-real-time)
                         (ceiling (* seconds internal-time-units-per-second)))))
        (unwind-protect (let ((*timers* (acons deadline seconds *timers*)))
                          (set-next-alarm)
                          (funcall function))
          (set-next-alarm)))
      (funcall function)))

(defun set-next-alarm ()
  "Set the alarm for the earliest deadline, if there is one."
  (let ((earliest nil))
    (dolist (timer *timers*)
      (when (and (car timer) (or (null earliest) (< (car timer) earliest)))
        (setq earliest (car timer))))
    (%set-alarm earliest)))

(defun %answer-alarm ()
  "Signal the timeout of a WITH-TIMEOUT that is due. The one that set the alarm may have ended."
  (let* ((now (get-internal-real-time))
         (due (find-if (lambda (timer) (and (car timer) (<= (car timer) now))) *timers*)))
    (when due
      (rplaca due nil))
    (%set-alarm nil)
    (set-next-alarm)
    (when due
      (cerror "Go on with no time limit." 'ext:timeout :seconds (cdr due)))))

;;; Strings, lists and numbers

(defun ext:substring (string start &optional end)
  "CLISP's SUBSEQ for a string or the name of a symbol."
  (subseq (string string) start end))

(defun ext:mapcap (function list &rest more-lists)
  "CLISP's MAPCAN that appends the results, and so changes none of them."
  (reduce #'append (apply #'mapcar function list more-lists) :from-end t))

(defun ext:exquo (dividend divisor)
  "The quotient of two integers, as on CLISP. It is an error if there is a remainder."
  (check-type dividend integer)
  (check-type divisor integer)
  (unless (zerop (rem dividend divisor))
    (error (%make-fault 'arithmetic-error "The quotient of ~D and ~D is not an integer."
                        (list dividend divisor)
                        (list :operation 'ext:exquo :operands (list dividend divisor)))))
  (/ dividend divisor))

(defun ext:mod-expt (base power modulus)
  "(MOD (EXPT BASE POWER) MODULUS) without the huge number between, as on CLISP."
  (check-type base integer)
  (check-type power (integer 0))
  (do ((power power (ash power -1))
       (square base (mod (* square square) modulus))
       (result (mod 1 modulus) (if (oddp power) (mod (* result square) modulus) result)))
      ((zerop power) result)))

;;; Declarations and memory

(defmacro ext:defglobal (name value &optional (documentation nil has-documentation))
  "SBCL's DEFVAR for a variable that is never bound."
  `(defvar ,name ,value ,@(and has-documentation (list documentation))))

(defmacro ext:truly-the (type form)
  "SBCL's THE with no check."
  `(the ,type ,form))

(defclass ext:weak-pointer ()
  ((%table :initarg :table))
  (:documentation "What MAKE-WEAK-POINTER makes."))

(defun ext:make-weak-pointer (object)
  "A pointer to OBJECT. It does not keep OBJECT alive."
  (make-instance 'ext:weak-pointer
                 :table (make-hash-table :weakness :value
                                         :initial-contents (list (cons :object object)))))

(defun ext:weak-pointer-p (object)
  "Whether OBJECT is a weak pointer."
  (typep object 'ext:weak-pointer))

(defun ext:weak-pointer-value (pointer)
  "The object that POINTER points to, and T; or NIL and NIL once it has been freed."
  (check-type pointer ext:weak-pointer)
  (gethash :object (slot-value pointer '%table)))

;;; Floats

(defmacro with-float-traps-masked ((&rest traps) &body body)
  "Run BODY with an infinity or a NaN in place of the errors that TRAPS names: :OVERFLOW, :INVALID
or :DIVIDE-BY-ZERO."
  `(let ((*masked-float-traps* (append ',traps *masked-float-traps*)))
     ,@body))
