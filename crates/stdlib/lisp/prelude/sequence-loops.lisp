;;; Calls of the sequence functions that compile to loops: those with a literal function and no
;;; options. A lambda then needs neither a closure nor a call from Rust for each element.

(defun loop-call-p (form count)
  "Whether FORM is a call with a literal function and then COUNT more arguments."
  (and (literal-function-p (second form)) (= (length form) (+ count 2))))

(defun filter-form (form is-kept)
  "A loop for the call FORM, which keeps the elements whose truth under its predicate IS-KEPT."
  (let ((sequence (gensym)) (head (gensym)) (tail (gensym)))
    `(let* ((,sequence (%sequence ,(third form))) (,head (list nil)) (,tail ,head))
       ,(sequence-loop (second form) sequence
                       (lambda (callee item)
                         `(,(if is-kept 'when 'unless) (funcall ,callee ,item)
                           (setq ,tail (funcall #'(setf cdr) (cons ,item nil) ,tail)))))
       (if (listp ,sequence) (cdr ,head) (%sequence-like ,sequence (cdr ,head))))))

(define-compiler-macro remove-if (&whole form &rest arguments)
  "A plain call becomes a loop."
  (declare (ignore arguments))
  (if (loop-call-p form 1) (filter-form form nil) form))

(define-compiler-macro remove-if-not (&whole form &rest arguments)
  "A plain call becomes a loop."
  (declare (ignore arguments))
  (if (loop-call-p form 1) (filter-form form t) form))

(define-compiler-macro find-if (&whole form &optional predicate sequence &rest options)
  "A plain call becomes a loop."
  (declare (ignore options))
  (if (loop-call-p form 1)
      (let ((block (gensym)))
        `(block ,block
           ,(sequence-loop predicate sequence
                           (lambda (callee item)
                             `(when (funcall ,callee ,item) (return-from ,block ,item))))))
      form))

(define-compiler-macro position-if (&whole form &optional predicate sequence &rest options)
  "A plain call becomes a loop."
  (declare (ignore options))
  (if (loop-call-p form 1)
      (let ((block (gensym)) (index (gensym)))
        `(block ,block
           (let ((,index 0))
             ,(sequence-loop predicate sequence
                             (lambda (callee item)
                               `(if (funcall ,callee ,item)
                                    (return-from ,block ,index)
                                    (setq ,index (+ ,index 1))))))))
      form))

(define-compiler-macro count-if (&whole form &optional predicate sequence &rest options)
  "A plain call becomes a loop."
  (declare (ignore options))
  (if (loop-call-p form 1)
      (let ((count (gensym)))
        `(let ((,count 0))
           ,(sequence-loop predicate sequence
                           (lambda (callee item)
                             `(when (funcall ,callee ,item) (setq ,count (+ ,count 1)))))
           ,count))
      form))

(defun binary-stand-in (function)
  "A short form whose value does what that of FUNCTION does if it is given no arguments, or NIL."
  (let ((named (if (eq (first function) 'function) (second function) function)))
    (cond ((symbolp named) function)
          ((and (eq (first named) 'lambda) (= (length (second named)) 2)
                (not (intersection (second named) lambda-list-keywords)))
           (%form-like `(lambda ,(second named) (list ,@(second named))) named)))))

(defun plain-reduction-p (options)
  "Whether OPTIONS are at most an :INITIAL-VALUE and a literal :KEY."
  (and (member (list (length options) (first options) (third options))
               '((0 nil nil) (2 :key nil) (2 :initial-value nil)
                 (4 :key :initial-value) (4 :initial-value :key))
               :test #'equal)
       (literal-function-p (getf options :key '#'identity))))

(define-compiler-macro reduce (&whole form &optional function sequence &rest options)
  "A plain call becomes a loop."
  (let ((value (gensym)) (total (gensym)) (has-begun (gensym)) (part (gensym)))
    (flet ((part-of (item)
             (if (getf options :key) `(funcall ,(getf options :key) ,item) item)))
      (cond ((not (and (cddr form) (literal-function-p function) (plain-reduction-p options))) form)
            ((get-properties options '(:initial-value))
             `(let ((,value (%sequence ,sequence)) (,total ,(getf options :initial-value)))
                ,(sequence-loop function value
                                (lambda (callee item)
                                  `(setq ,total (funcall ,callee ,total ,(part-of item)))))
                ,total))
            ((binary-stand-in function)
             `(let ((,total nil) (,has-begun nil))
                ,(sequence-loop function sequence
                                (lambda (callee item)
                                  `(let ((,part ,(part-of item)))
                                     (if ,has-begun
                                         (setq ,total (funcall ,callee ,total ,part))
                                         (setq ,total ,part ,has-begun t)))))
                (if ,has-begun ,total (reduce ,(binary-stand-in function) '() :start 0))))
            (t form)))))

(define-compiler-macro maphash (&whole form &optional function table &rest more)
  "A plain call becomes a loop."
  (declare (ignore more))
  (if (loop-call-p form 1)
      (let ((entries (gensym)) (position (gensym)) (later (gensym)) (key (gensym)) (value (gensym))
            (next (gensym)))
        `(let ((,entries ,table) (,position 0))
           (tagbody
              ,next
              (multiple-value-bind (,later ,key ,value) (%next-entry ,entries ,position)
                (when ,later
                  (funcall ,function ,key ,value)
                  (setq ,position ,later)
                  (go ,next))))))
      form))

(define-compiler-macro map (&whole form &optional type function sequence &rest more)
  "A call with one sequence becomes a loop, if it makes a list, a vector or nothing."
  (declare (ignore more))
  (cond ((not (loop-call-p (rest form) 1)) form)
        ((null type)
         (sequence-loop function sequence (lambda (callee item) `(funcall ,callee ,item))))
        ((or (equal type ''list) (equal type ''vector))
         (let ((head (gensym)) (tail (gensym)))
           `(let* ((,head (list nil)) (,tail ,head))
              ,(sequence-loop function sequence
                              (lambda (callee item)
                                `(setq ,tail (funcall #'(setf cdr) (list (funcall ,callee ,item))
                                                      ,tail))))
              ,(if (equal type ''list) `(cdr ,head) `(concatenate ,type (cdr ,head))))))
        (t form)))
