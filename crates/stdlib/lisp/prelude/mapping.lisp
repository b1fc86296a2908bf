;;;; Calling a function on each element: the mapping functions, EVERY and its kin, and REDUCE.
;;;; One sequence and two have loops of their own, and more go through APPLY.

(defmacro mapped-function (designator)
  "Like CALLEE, but a wrong DESIGNATOR is an error only when it is called."
  `(if (symbolp ,designator) (%function-if-defined ,designator) ,designator))

;;; Lists

(defun mapcar (function list &rest more)
  "The list of the values of FUNCTION on the first elements of the lists, the second, and so on."
  (if more
      (if (cdr more)
          (map-together function (cons list more) #'car)
          (mapcar-two function list (car more)))
      (let* ((function (mapped-function function)) (rest list) (head (cons nil nil)) (last head))
        (do-while (not (endp rest))
          (add-at-end (funcall function (car rest)) last)
          (setq rest (cdr rest)))
        (cdr head))))

(defun mapcar-two (function xs ys)
  "MAPCAR, over the two lists XS and YS."
  (let* ((function (mapped-function function)) (head (cons nil nil)) (last head))
    (do-while (not (or (endp xs) (endp ys)))
      (add-at-end (funcall function (car xs) (car ys)) last)
      (setq xs (cdr xs) ys (cdr ys)))
    (cdr head)))

(defun map-together (function lists accessor)
  "The list of the values of FUNCTION on the ACCESSOR of the tails of LISTS, until one ends."
  (let* ((function (mapped-function function)) (head (cons nil nil)) (last head))
    (do-while (not (some #'endp lists))
      (add-at-end (apply function (mapcar accessor lists)) last)
      (setq lists (mapcar #'cdr lists)))
    (cdr head)))

(defun mapc (function list &rest more)
  "Calls FUNCTION as MAPCAR does, for its effect, and returns LIST."
  (if more
      (apply #'mapcar function list more)
      (let ((function (mapped-function function)) (rest list))
        (do-while (not (endp rest))
          (funcall function (car rest))
          (setq rest (cdr rest)))))
  list)

(defun mapcan (function list &rest more)
  "Like MAPCAR, but it joins the values, which are lists, destructively."
  (if more
      (apply #'nconc (apply #'mapcar function list more))
      (let* ((function (mapped-function function)) (rest list) (head (cons nil nil)) (last head))
        (do-while (not (endp rest))
          (let ((part (funcall function (car rest))))
            (when part
              (if (cdr last) (cannot-join (cdr last)))
              (funcall #'(setf cdr) part last)
              (if (consp part) (setq last (if (cdr part) (last part) part)))))
          (setq rest (cdr rest)))
        (cdr head))))

(defun cannot-join (atom)
  "Signals that ATOM, which ended the lists so far, is not a list."
  (error (wrong-type atom 'list "~S is not a list, so nothing can be joined after it." atom)))

(defun maplist (function list &rest more)
  "Like MAPCAR, but FUNCTION is given the lists and their tails, not their elements."
  (if more
      (map-together function (cons list more) #'identity)
      (let* ((function (mapped-function function)) (rest list) (head (cons nil nil)) (last head))
        (do-while (not (endp rest))
          (add-at-end (funcall function rest) last)
          (setq rest (cdr rest)))
        (cdr head))))

(defun mapl (function list &rest more)
  "Calls FUNCTION as MAPLIST does, for its effect, and returns LIST."
  (apply #'maplist function list more)
  list)

(defun mapcon (function list &rest more)
  "Like MAPLIST, but it joins the values, which are lists, destructively."
  (apply #'nconc (apply #'maplist function list more)))

;;; Any sequences

(defun map (type function sequence &rest more)
  "A sequence of TYPE that holds the results of calling FUNCTION on the first elements of the
sequences, then on the second, and so on. With the type NIL, the results are dropped."
  (if (not (or (null type) (eq type 'list) (eq type 'vector)))
      (%sequence-type type))
  (let* ((function (callee function))
         (results (if more
                      (map-several function (cons sequence more) nil type)
                      (map-one function sequence nil type))))
    (if (or (null type) (eq type 'list)) results (concatenate type results))))

(defun map-one (function sequence end collects)
  "Calls FUNCTION on each element of SEQUENCE before END. If it COLLECTS, it lists the values."
  (let* ((head (cons nil nil)) (last head))
    (do-elements (element index sequence 0 end nil)
      (let ((value (funcall function element)))
        (if collects (add-at-end value last))))
    (cdr head)))

(defun map-several (function sequences limit collects)
  "Like MAP-ONE for a list of SEQUENCES. Unless LIMIT is NIL, it makes at most that many calls."
  (let* ((count (%shortest-length sequences limit)) (head (cons nil nil)) (last head))
    (if (and (cdr sequences) (null (cddr sequences)))
        (let ((first (car sequences)) (second (cadr sequences)))
          (do-pairs (x first y second)
            (if (> index count) (return-from map-several (cdr head)))
            (let ((value (funcall function x y)))
              (if collects (add-at-end value last)))))
        (let ((rests sequences) (index 0))
          (do-while (< index count)
            (let ((value (apply function (next-elements rests index))))
              (if collects (add-at-end value last)))
            (setq rests (next-rests rests) index (+ index 1)))))
    (cdr head)))

(defun next-elements (rests index)
  "The elements at INDEX of some sequences. RESTS has each vector, and each list's tail at INDEX."
  (mapcar (lambda (rest) (if (listp rest) (car rest) (aref rest index))) rests))

(defun next-rests (rests)
  "RESTS, as NEXT-ELEMENTS takes them, for the following index."
  (mapcar (lambda (rest) (if (consp rest) (cdr rest) rest)) rests))

(defun map-into (target function &rest sequences)
  "Like MAP, but it stores the results in TARGET, as many as there is room for."
  (let ((room (%capacity target)) (function (callee function)))
    (%refill target
             (if (and sequences (null (cdr sequences)))
                 (map-one function (car sequences) (%shortest-length sequences room) t)
                 (map-several function sequences room t)))))

(defun reduce (function sequence &key key from-end (start 0) end (initial-value nil has-total))
  "Combines the elements of SEQUENCE two at a time: (reduce #'+ '(1 2 3)) is (+ (+ 1 2) 3)."
  (let ((function (callee function)) (key (if key (callee key))) (total initial-value))
    (do-elements (element index sequence start end from-end)
      (let ((part (if key (funcall key element) element)))
        (if has-total
            (setq total (if from-end (funcall function part total) (funcall function total part)))
            (setq total part has-total t))))
    (if has-total total (values (funcall function)))))

;;; Quantifiers

(defmacro quantify (is-every)
  "The body of EVERY, or else of SOME. Each has its own loop for one list, which is the usual case."
  `(let ((predicate (mapped-function predicate)))
     (cond (more (quantify-together predicate sequence more ,is-every))
           ((not (listp sequence)) (quantify-vector predicate sequence ,is-every))
           (t (let ((rest sequence))
                (block walk
                  (do-while (not (endp rest))
                    (let ((value (funcall predicate (car rest))))
                      (if ,(if is-every '(not value) 'value) (return-from walk value)))
                    (setq rest (cdr rest)))
                  ,is-every))))))

(defun quantify-vector (predicate vector is-every)
  "What EVERY, or else SOME, gives for PREDICATE on VECTOR."
  (let ((count (length vector)) (index 0))
    (do-while (< index count)
      (let ((value (funcall predicate (aref vector index))))
        (if (if value (not is-every) is-every) (return-from quantify-vector value)))
      (setq index (+ index 1)))
    is-every))

(defun quantify-together (predicate sequence more is-every)
  "The same for SEQUENCE and the list of MORE sequences."
  (if (cdr more)
      (quantify-many predicate (cons sequence more) is-every)
      (let ((other (car more)))
        (do-pairs (x sequence y other)
          (let ((value (funcall predicate x y)))
            (if (if value (not is-every) is-every) (return-from quantify-together value))))
        is-every)))

(defun quantify-many (predicate sequences is-every)
  "The same for a list of three SEQUENCES or more."
  (let* ((limit (%shortest-length (remove-if #'listp sequences) most-positive-fixnum))
         (rests sequences)
         (index 0))
    (do-while (and (< index limit)
                   (notany (lambda (sequence rest) (and (listp sequence) (endp rest)))
                           sequences rests))
      (let ((value (apply predicate (next-elements rests index))))
        (if (if value (not is-every) is-every) (return-from quantify-many value)))
      (setq rests (next-rests rests) index (+ index 1)))
    is-every))

(defun some (predicate sequence &rest more)
  "The first true value of PREDICATE on the elements of the sequences, or NIL."
  (quantify nil))

(defun every (predicate sequence &rest more)
  "True if PREDICATE is true of all the elements of the sequences."
  (quantify t))

(defun notany (predicate sequence &rest more)
  "True if PREDICATE is true of none of the elements of the sequences."
  (not (quantify nil)))

(defun notevery (predicate sequence &rest more)
  "True if PREDICATE is false of some element of the sequences."
  (not (quantify t)))
