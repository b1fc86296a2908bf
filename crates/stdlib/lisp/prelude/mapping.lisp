;;; The mapping functions. A call with one list compiles to a loop, so a LAMBDA needs no closure.
;;;
;;; Other macros' expanders map over lists, so WALK-FORM and its callers use the simplest macros.

(defun literal-function-p (form)
  "Whether FORM is (LAMBDA ...) or begins with #'."
  (and (consp form) (member (first form) '(function lambda))))

(defun walk-form (function list step &optional more)
  "A loop that calls the form FUNCTION on each element of LIST, and of the one list in MORE, if any.
STEP is given the form of that call, and returns the form that uses its value."
  (let* ((rest (gensym)) (other (and more (gensym))) (next (gensym)) (end (gensym))
         (is-literal (literal-function-p function))
         (callee (if is-literal function (gensym))))
    `(let (,@(unless is-literal `((,callee ,function))) (,rest ,list)
           ,@(and more `((,other ,(first more)))))
       (tagbody
          ,next
          (if (endp ,rest) (go ,end))
          ,@(and more `((if (endp ,other) (go ,end))))
          ,(funcall step `(funcall ,callee (car ,rest) ,@(and more `((car ,other)))))
          (setq ,rest (cdr ,rest) ,@(and more `(,other (cdr ,other))))
          (go ,next)
          ,end))))

(defun collecting-form (function list is-joining &optional more)
  "A loop that lists the values of FUNCTION, or, if IS-JOINING, joins them as NCONC does."
  (let ((head (gensym)) (tail (gensym)) (part (gensym)))
    `(let* ((,head (list nil)) (,tail ,head))
       ,(walk-form function list
                   (lambda (call)
                     (if is-joining
                         `(let ((,part ,call))
                            (when ,part
                              (if (cdr ,tail) (cannot-join (cdr ,tail)))
                              (funcall #'(setf cdr) ,part ,tail)
                              (if (consp ,part) (setq ,tail (last ,part)))))
                         `(setq ,tail (funcall #'(setf cdr) (cons ,call nil) ,tail))))
                   more)
       (cdr ,head))))

(defun cannot-join (atom)
  "Signals that ATOM, which ended the lists so far, is not a list."
  (error (wrong-type atom 'list "~S is not a list, so nothing can be joined after it." atom)))

(define-compiler-macro mapcar (&whole form function list &rest more)
  "A call with one list or two becomes a loop."
  (cond ((null more) (collecting-form function list nil))
        ((rest more) form)
        (t (collecting-form function list nil more))))

(define-compiler-macro mapcan (&whole form function list &rest more)
  "A call with one list becomes a loop."
  (if more form (collecting-form function list t)))

(defun map-together (function lists accessor)
  "The list of the values of FUNCTION on the ACCESSOR of the tails of LISTS, until one ends."
  (let ((results '()))
    (do ((lists lists (mapcar #'cdr lists)))
        ((dolist (list lists) (when (endp list) (return t))) (nreverse results))
      (setq results (cons (apply function (mapcar accessor lists)) results)))))

(defun mapcar (function list &rest more)
  "The list of the values of FUNCTION on the first elements of the lists, the second, and so on."
  (cond ((null more) (mapcar function list))
        ((rest more) (map-together function (cons list more) #'car))
        (t (mapcar function list (first more)))))

(define-compiler-macro mapc (&whole form function list &rest more)
  "A call of a literal function on one list becomes a loop."
  (let ((value (gensym)))
    (if (or more (not (literal-function-p function)))
        form
        `(let ((,value ,list)) ,(walk-form function value #'identity) ,value))))

(defun mapc (function list &rest more)
  "Calls FUNCTION as MAPCAR does, for its effect, and returns LIST."
  (cond ((null more) (do ((rest list (cdr rest))) ((endp rest)) (funcall function (car rest))))
        ((rest more) (apply #'mapcar function list more))
        (t (do ((rest list (cdr rest)) (other (first more) (cdr other)))
               ((or (endp rest) (endp other)))
             (funcall function (car rest) (car other)))))
  list)

(defun mapcan (function list &rest more)
  "Like MAPCAR, but it joins the values, which are lists, destructively."
  (if more (apply #'nconc (apply #'mapcar function list more)) (mapcan function list)))

(defun maplist (function list &rest more)
  "Like MAPCAR, but FUNCTION is given the lists and their tails, not their elements."
  (map-together function (cons list more) #'identity))

(defun mapl (function list &rest more)
  "Calls FUNCTION as MAPLIST does, for its effect, and returns LIST."
  (apply #'maplist function list more)
  list)

(defun mapcon (function list &rest more)
  "Like MAPLIST, but it joins the values, which are lists, destructively."
  (apply #'nconc (apply #'maplist function list more)))

(defun sequence-loop (function sequence step)
  "A loop over SEQUENCE, which may be a list or a vector. STEP is given a form for FUNCTION and the
variable that has an element, and returns the form that uses them."
  (let* ((rest (gensym)) (index (gensym)) (size (gensym)) (item (gensym))
         (next (gensym)) (end (gensym))
         (is-literal (literal-function-p function))
         (callee (if is-literal function (gensym))))
    `(let* (,@(unless is-literal `((,callee ,function)))
            (,rest (%sequence ,sequence)) ; so that an error points at the program's own form
            (,size (if (listp ,rest) nil (length ,rest))) (,index 0))
       (tagbody
          ,next
          (if (if ,size (>= ,index ,size) (endp ,rest)) (go ,end))
          (let ((,item (if ,size (elt ,rest ,index) (car ,rest))))
            (if ,size (setq ,index (+ ,index 1)) (setq ,rest (cdr ,rest)))
            ,(funcall step callee item))
          (go ,next)
          ,end))))

(defun quantifier-form (predicate sequence is-every)
  "A loop for EVERY, or else for SOME."
  (let ((block (gensym)) (value (gensym)))
    `(block ,block
       ,(sequence-loop predicate sequence
                       (lambda (callee item)
                         (if is-every
                             `(unless (funcall ,callee ,item) (return-from ,block nil))
                             `(let ((,value (funcall ,callee ,item)))
                                (when ,value (return-from ,block ,value))))))
       ,is-every)))

(define-compiler-macro every (&whole form predicate sequence &rest more)
  "A call with one sequence becomes a loop."
  (if more form (quantifier-form predicate sequence t)))

(define-compiler-macro some (&whole form predicate sequence &rest more)
  "A call with one sequence becomes a loop."
  (if more form (quantifier-form predicate sequence nil)))

(define-compiler-macro notany (&whole form predicate sequence &rest more)
  "A call with one sequence becomes a loop."
  (if more form `(not ,(quantifier-form predicate sequence nil))))

(define-compiler-macro notevery (&whole form predicate sequence &rest more)
  "A call with one sequence becomes a loop."
  (if more form `(not ,(quantifier-form predicate sequence t))))

(defun quantify-together (predicate sequence more is-every)
  "What EVERY, or else SOME, gives for PREDICATE on SEQUENCE and the list of MORE sequences."
  (if (and (listp sequence) (listp (first more)) (null (rest more)))
      (do ((list sequence (cdr list)) (other (first more) (cdr other)))
          ((or (endp list) (endp other)) is-every)
        (let ((value (funcall predicate (car list) (car other))))
          (when (eq (not value) is-every) (return value))))
      (block search
        (apply #'map nil
               (lambda (&rest elements)
                 (let ((value (apply predicate elements)))
                   (when (eq (not value) is-every) (return-from search value))))
               sequence more)
        is-every)))

(defun some (predicate sequence &rest more)
  "The first true value of PREDICATE on the elements of the sequences, or NIL."
  (if more (quantify-together predicate sequence more nil) (some predicate sequence)))

(defun every (predicate sequence &rest more)
  "True if PREDICATE is true of all the elements of the sequences."
  (if more (quantify-together predicate sequence more t) (every predicate sequence)))

(defun notany (predicate sequence &rest more)
  "True if PREDICATE is true of none of the elements of the sequences."
  (not (apply #'some predicate sequence more)))

(defun notevery (predicate sequence &rest more)
  "True if PREDICATE is false of some element of the sequences."
  (not (apply #'every predicate sequence more)))
