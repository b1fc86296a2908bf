;;; The special operators, functions and macros: what the compiler must get right.

;; A variable that is read, and then assigned by a later argument.
(check (let ((x 1)) (+ x (setq x 10) x)) 21)
(check (let ((x 1)) (list x (incf x) x)) (1 2 2))
(check (let ((x 1)) (let ((y x)) (setq x 2) (list x y))) (2 1))
(check (let ((x 1)) (setq x (or (cdr (list x)) (1+ x))) x) 2)
(check (let ((x 5)) (catch 'out (setq x (funcall (lambda (y) (throw 'out y)) x))) x) 5)
(check (let ((a 1) (b 2)) (psetq a b b a) (list a b)) (2 1))
(check (let ((x 3)) (< 1 x (incf x))) t)

;; Closures.
(check (let ((n 0)) (let ((up (lambda () (incf n)))) (funcall up) (funcall up) n)) 2)
(check (mapcar #'funcall (mapcar (lambda (x) (lambda () x)) '(1 2 3))) (1 2 3))
(check (funcall (funcall (funcall (lambda (a) (lambda (b) (lambda () (incf a b)))) 1) 2)) 3)
(check (labels ((even (n) (or (zerop n) (odd (1- n)))) (odd (n) (and (plusp n) (even (1- n)))))
         (list (even 10) (odd 10)))
       (t nil))
(check (labels ((down (n) (if (zerop n) '() (mapcar (lambda (m) (cons m (down (1- m)))) (list n)))))
         (down 2))
       ((2 (1))))
(check (flet ((f (x) x)) (flet ((f (x) (f (1+ x)))) (f 1))) 2)

;; Lambda lists.
(defun parameters (a &optional (b (* a 2) has-b) &rest more &key ((:see c) b) &allow-other-keys
                   &aux (d (list c)))
  (list a b has-b more d))
(check (parameters 1) (1 2 nil nil (2)))
(check (parameters 1 5 :x 0 :see 7 :see 8) (1 5 t (:x 0 :see 7 :see 8) (7)))
(check ((lambda (&key a) a) :b 1 :allow-other-keys t) nil)
(check-error (funcall (lambda (&key a) a) :b 1) program-error)
(check-error (apply (lambda (&key a) a) '(:a)) program-error)
(check-error (apply #'parameters '()) program-error)
(check (apply #'+ 1 (make-list 5000 :initial-element 1)) 5001)
(check (destructuring-bind (a (b . c) &optional ((d) '(4)) &key (e 5 has-e)) '(1 (2 . 3))
         (list a b c d e has-e))
       (1 2 3 4 5 nil))
(check-error (destructuring-bind (a b) (list 1) (list a b)) error)

;; Special variables, and leaving their bindings.
(defvar *depth* 0)
(defun depth () *depth*)
(check (let ((*depth* 1) (seen *depth*)) (list seen (depth))) (0 1))
(check (list (block out (let ((*depth* 1)) (return-from out (depth)))) (depth)) (1 0))
(check (list (catch 'out (let ((*depth* 1)) (throw 'out (depth)))) (depth)) (1 0))
(check (progn (tagbody (let ((*depth* 1)) (go end)) end) (depth)) 0)
(check (funcall (lambda (*depth*) (depth)) 4) 4)
(check (progv '(*depth*) '(9) (depth)) 9)
(check (let ((x 1)) (declare (special x)) (let ((x 2)) (list x (symbol-value 'x)))) (2 1))

;; Multiple values.
(check (let ((*depth* 1)) (values 1 2)) 1 2)
(check (block out (funcall (lambda (&optional x) (return-from out (values x 2))))) nil 2)
(check (unwind-protect (floor 7 2) (floor 9 4)) 3 1)
(check (multiple-value-bind (q r extra) (floor -7 2) (list q r extra)) (-4 1 nil))
(check (multiple-value-bind (q r) (truncate -7.5 2) (list q r)) (-3 -1.5))
(check (multiple-value-call #'list (values) (values 1 2) 3) (1 2 3))
(check (or (values nil 1) (values 2 3)) 2 3)
(check (or (floor 5 2) 0) 2)
(check (progn (floor 5 2) 1) 1)
(check (multiple-value-prog1 (values 1 2) (values 3 4 5)) 1 2)
(check (values))

;; Exits through closures and cleanup forms.
(check (let ((n 0)) (tagbody again (mapc (lambda (x) (when (< (incf n x) 3) (go again))) '(1))) n)
       3)
(check (let ((log '()))
         (catch 'out (unwind-protect (unwind-protect (throw 'out 1) (push 'a log)) (push 'b log)))
         log)
       (b a))
(check-error (funcall (block gone (lambda () (return-from gone 1)))) control-error)
(check-error (throw 'nobody 1) control-error)

;; The open-coded arithmetic at the edges of its common cases.
(check (let ((n most-positive-fixnum)) (list (- (1+ n) n) (= (* n 2) (+ n n)) (> (ash n 1) n)))
       (1 t t))
(check (let ((n most-negative-fixnum)) (list (- n (1- n)) (= (abs n) (- n)) (/ n n))) (1 t 1))
(check (let ((x 0.1) (y 0.1d0)) (list (+ x 1) (* y 3) (< x y) (/ 6 4) (mod -7 3) (rem -7 3)))
       (1.1 0.30000000000000004d0 nil 3/2 2 -1))
(check (let ((n 16777217)) (list (= n 16777216.0) (+ n 0.0))) (nil 1.6777216e7))
(check-error (let ((zero 0)) (floor 1 zero)) division-by-zero)
(check-error (let ((big 3e38)) (* big 2)) floating-point-overflow)

;; Macros.
(check (macrolet ((twice (form) `(progn ,form ,form))) (let ((n 0)) (twice (incf n)))) 2)
(check (let ((cell (list 1))) (symbol-macrolet ((it (car cell))) (setq it 2) (incf it) cell)) (3))
(check (macrolet ((a () 1) (expanded (form &environment env) `',(macroexpand form env)))
         (list (expanded (a)) (flet ((a () 2)) (expanded (a)))))
       (1 (a)))
(check (progn (defmacro defined-just-now () 7) (defined-just-now)) 7)

;; Mapping.
(check (mapcan (lambda (x) (and (oddp x) (list x x))) '(1 2 3)) (1 1 3 3))
(check (mapcar #'+ '(1 2) '(10 20 30) '(100 200)) (111 222))
(check (list (some #'digit-char-p "a7") (every #'< '(1 2) #(2 3)) (notany #'null '())) (7 t t))
(check (dolist (x '(1 2)) (mapcar (lambda (y) (return (list x y))) '(a))) (1 a))

;; Places.
(check (let ((i 0) (v (vector 1 2 3))) (incf (aref v (incf i)) 10) (list i v)) (1 #(1 12 3)))
(check (let ((l (list 1 2 3))) (rotatef (first l) (second l) (third l)) l) (2 3 1))
(check (let ((a 1) (b 2)) (list (shiftf a b 3) a b)) (1 2 3))
(check (let (a b) (setf (values a b) (floor 7 2)) (list a b)) (3 1))
(check (let ((h (make-hash-table)))
         (push 1 (gethash 'k h)) (incf (gethash 'n h 5)) (gethash 'n h)) 6 t)
(defun middle (list) (second list))
(defsetf middle (list) (new) `(setf (second ,list) ,new))
(define-modify-macro scalef (&optional (factor 2)) *)
(check (let ((l (list 1 2 3))) (scalef (middle l)) (scalef (middle l) 5) l) (1 20 3))

;; Hash tables.
(check (let ((h (make-hash-table :test 'equalp)))
         (setf (gethash #("a" 1) h) 1) (gethash #("A" 1.0) h)) 1 t)
(check (let ((h (make-hash-table)) (seen '()))
         (dotimes (i 6) (setf (gethash i h) i))
         (maphash (lambda (k v) (push v seen) (remhash k h)) h)
         (list seen (hash-table-count h)))
       ((5 4 3 2 1 0) 0))
#+rlisp
(check (let ((h (rlisp:make-state-table)))
         (setf (gethash (vector "a") h) 1)
         (list (gethash (vector "a") h) (gethash (vector "A") h)))
       (1 nil))

;; More open-coded functions, at the edges of their common cases.
(check (let ((x 0.0) (n most-negative-fixnum)) (list (- x) (+ (- n) n) (- 1/2))) (-0.0 0 -1/2))
(check (let ((l (list 'a 1d0 nil (expt 2 70))))
         (list (member 1d0 l) (member 'b l) (length (member (expt 2 70) l))))
       ((1d0 nil 1180591620717411303424) nil 1))
(check (let ((l '((a . 1) nil (1/2 . 2) (nil . 3))))
         (list (assoc 'a l) (assoc (/ 2 4) l) (assoc nil l)))
       ((a . 1) (1/2 . 2) (nil . 3)))
(check-error (let ((l (list 1))) (assoc 'a l)) type-error)
(check (let ((a (make-array '(2 2) :initial-element 0))) (incf (row-major-aref a 2)) a)
       #2A((0 0) (1 0)))

(check (equalp (string (code-char #x212A)) "k") nil)
#+rlisp (check (gethash 'a (make-hash-table :initial-contents '((a . 1)))) 1 t)
#+rlisp (check (defun bad-parameters (t) 1) bad-parameters)
#+rlisp (check-error (bad-parameters 1) program-error)
