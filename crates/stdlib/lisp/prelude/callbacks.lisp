;;;; The macros with which the library calls a function of the user's for each element.
;;;;
;;;; Such loops are written in Lisp, because machine code can inline a callback there, and a call
;;;; from Rust would cost several times the work. A call that has no :KEY and a standard :TEST needs
;;;; no callback, and goes to a builtin.
;;;;
;;;; Each function is compiled at its first use, and the expanders of DOLIST, SETF and LOOP use
;;;; these functions. So they are written with special operators and the small macros here.

(defmacro do-while (test &body body)
  "Evaluates BODY for as long as TEST is true."
  `(tagbody again (if ,test (progn ,@body (go again)))))

(defmacro add-at-end (object last)
  "Puts a new cons of OBJECT after the cons in the variable LAST, and moves LAST on to it."
  `(setq ,last (funcall #'(setf cdr) (cons ,object nil) ,last)))

;;; The arguments that say what to call

(defmacro callee (designator)
  "The function that the value of the variable DESIGNATOR stands for."
  `(if (functionp ,designator) ,designator (%function ,designator)))

(defmacro needs-no-callback (key test test-not)
  "Whether a builtin can compare elements as the variables KEY, TEST and TEST-NOT ask."
  `(if (or ,key ,test-not)
       nil
       ;; The two usual tests are known without a call.
       (or (null ,test) (eq ,test #'equal) (%standard-test-p ,test))))

(defmacro binary-test (test test-not)
  "The designator of the one test that the variables TEST and TEST-NOT come to."
  `(if ,test-not (opposite-test ,test ,test-not) (if ,test ,test #'eql)))

(defun opposite-test (test test-not)
  "A test that is true when TEST-NOT is false. TEST must be NIL."
  (when test
    (signal-program-error "Give either :TEST or :TEST-NOT, but not both."))
  (let ((test-not (callee test-not)))
    (lambda (a b) (not (funcall test-not a b)))))

;;; A criterion says which elements match. It is four arguments: ITEM, TEST, KEY and SENSE.
;;; With the sense :TEST, the test is called on the item and an element's key. With the sense T or
;;; NIL it is a predicate of the key alone, and the elements match that it is true of, or false of.

(defmacro with-criterion (&body body)
  "Evaluates BODY with functions in place of the designators in TEST and KEY, for MATCHP."
  `(let ((test (if (functionp test) test (%function test)))
         (key (if key (if (functionp key) key (%function key)))))
     ,@body))

(defmacro matchp (element)
  "Whether ELEMENT meets the criterion in the variables ITEM, TEST, KEY and SENSE."
  `(let ((part (if key (funcall key ,element) ,element)))
     (if (eq sense :test)
         (funcall test item part)
         (if (funcall test part) sense (not sense)))))

;;; Walking. A walk down a list looks for a cycle only once it is long, and then ever more rarely.

(defmacro do-tails ((tail list) &body body)
  "Evaluates BODY with TAIL bound to each cons of the variable LIST, which must be a proper list."
  `(let ((,tail ,list) (steps 0) (checkpoint 100000))
     (tagbody
      again
        (if (consp ,tail)
            (progn ,@body
                   (setq ,tail (cdr ,tail) steps (+ steps 1))
                   (if (= steps checkpoint) (setq checkpoint (%next-checkpoint ,list ,tail steps)))
                   (go again))))
     (if ,tail (%proper-length ,list))))

(defun list-vector (list end)
  "A vector of the elements of LIST before END, for a walk that goes backwards."
  (%simple-vector (if end (subseq list 0 end) list)))

(defmacro do-elements ((element index sequence start end from-end) &body body)
  "Evaluates BODY for each ELEMENT of SEQUENCE from START to END, and its INDEX. All are variables.
A list with no END is followed only as far as BODY lets it, and its LIMIT is the next checkpoint."
  `(let* ((vector (if (listp ,sequence) (if ,from-end (list-vector ,sequence ,end)) ,sequence))
          (bound (if (or vector ,end) (%range-end ,sequence ,start ,end)))
          (tail (if vector nil (if (eql ,start 0) ,sequence (%list-from ,sequence ,start))))
          (limit (if bound bound (+ ,start 100000)))
          (,index ,start))
     (if ,from-end (setq ,index (- limit 1) limit (- ,start 1)))
     (tagbody
      again
        (if (= ,index limit)
            (if bound (go done) (setq limit (%next-checkpoint ,sequence tail ,index))))
        (let ((,element (if vector (aref vector ,index) (if (consp tail) (car tail) (go done)))))
          (setq tail (cdr tail))
          ,@body)
        (setq ,index (if ,from-end (- ,index 1) (+ ,index 1)))
        (go again)
      done)
     (if (not (or bound (null tail))) (%proper-length ,sequence))))

(defmacro do-pairs ((x first y second) &body body)
  "Evaluates BODY with X and Y bound to each pair of elements of the sequences in the variables
FIRST and SECOND, until one ends."
  `(let ((xs (%sequence ,first)) (x-count (if (listp ,first) nil (length ,first)))
         (ys (%sequence ,second)) (y-count (if (listp ,second) nil (length ,second)))
         (index 0))
     (do-while (not (or (if x-count (= index x-count) (endp xs))
                        (if y-count (= index y-count) (endp ys))))
       (let ((,x (if x-count (aref xs index) (car xs)))
             (,y (if y-count (aref ys index) (car ys))))
         (if (not x-count) (setq xs (cdr xs)))
         (if (not y-count) (setq ys (cdr ys)))
         (setq index (+ index 1))
         ,@body))))
