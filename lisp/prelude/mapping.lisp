;;; The mapping functions. A call with one list compiles to a loop, so a LAMBDA needs no closure.
;;;
;;; Other macros' expanders map over lists, so WALK-FORM and its callers use the simplest macros.

(defun walk-form (function list step)
  "A loop that calls the form FUNCTION on each element of LIST.
STEP is given the form of that call, and returns the form that uses its value."
  (let* ((rest (gensym)) (next (gensym)) (end (gensym))
         (is-literal (and (consp function) (member (first function) '(function lambda))))
         (callee (if is-literal function (gensym))))
    `(let (,@(unless is-literal `((,callee ,function))) (,rest ,list))
       (tagbody
          ,next
          (if (endp ,rest) (go ,end))
          ,(funcall step `(funcall ,callee (car ,rest)))
          (setq ,rest (cdr ,rest))
          (go ,next)
          ,end))))

(defun collecting-form (function list is-joining)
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
                         `(setq ,tail (funcall #'(setf cdr) (cons ,call nil) ,tail)))))
       (cdr ,head))))

(defun cannot-join (atom)
  "Signals that ATOM, which ended the lists so far, is not a list."
  (error (wrong-type atom 'list "~S is not a list, so nothing can be joined after it." atom)))

(define-compiler-macro mapcar (&whole form function list &rest more)
  "A call with one list becomes a loop."
  (if more form (collecting-form function list nil)))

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
        (t (let ((other (first more)) (results '()))
             (tagbody next
                (unless (or (endp list) (endp other))
                  (setq results (cons (funcall function (car list) (car other)) results)
                        list (cdr list)
                        other (cdr other))
                  (go next)))
             (nreverse results)))))

(defun mapc (function list &rest more)
  "Calls FUNCTION as MAPCAR does, for its effect, and returns LIST."
  (if more
      (apply #'mapcar function list more)
      (do ((rest list (cdr rest))) ((endp rest)) (funcall function (car rest))))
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

(defun quantifier-form (predicate sequence is-every)
  "A loop for EVERY, or else for SOME."
  (let ((block (gensym)) (value (gensym)))
    `(block ,block
       ,(walk-form predicate
                   `(let ((,value ,sequence)) (if (listp ,value) ,value (concatenate 'list ,value)))
                   (lambda (call)
                     (if is-every
                         `(unless ,call (return-from ,block nil))
                         `(let ((,value ,call)) (when ,value (return-from ,block ,value))))))
       ,is-every)))

(define-compiler-macro every (&whole form predicate sequence &rest more)
  "A call with one sequence becomes a loop."
  (if more form (quantifier-form predicate sequence t)))

(define-compiler-macro some (&whole form predicate sequence &rest more)
  "A call with one sequence becomes a loop."
  (if more form (quantifier-form predicate sequence nil)))

(defun some (predicate sequence &rest more)
  "The first true value of PREDICATE on the elements of the sequences, or NIL."
  (if more
      (apply #'map nil
             (lambda (&rest elements)
               (let ((value (apply predicate elements)))
                 (when value (return-from some value))))
             sequence more)
      (some predicate sequence)))

(defun every (predicate sequence &rest more)
  "True if PREDICATE is true of all the elements of the sequences."
  (if more
      (not (apply #'some (complement predicate) sequence more))
      (every predicate sequence)))

(defun notany (predicate sequence &rest more)
  "True if PREDICATE is true of none of the elements of the sequences."
  (not (apply #'some predicate sequence more)))

(defun notevery (predicate sequence &rest more)
  "True if PREDICATE is false of some element of the sequences."
  (not (apply #'every predicate sequence more)))
