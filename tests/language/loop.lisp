;;;; LOOP.  Rows marked #+rlisp are what CLISP accepts and SBCL does not, or our messages.

;;; The simple form

(check (let ((n 0)) (loop (incf n) (when (> n 2) (return (values n :done))))) 3 :done)
(check (let ((n 0)) (block out (loop (incf n) n (return-from out n)))) 1)

;;; Counting

(check (loop for i from 1 to 3 collect i) (1 2 3))
(check (loop for i below 3 collect i) (0 1 2))
(check (loop for i from 3 downto 1 collect i) (3 2 1))
(check (loop for i from 6 above 0 by 3 collect i) (6 3))
(check (loop for i downfrom 2 to 0 collect i) (2 1 0))
(check (loop as i upfrom 5 repeat 2 collect i) (5 6))
(check (loop for i from 1 to 0 collect i) nil)
(check (loop for x from 0 to 1 by 1/2 collect x) (0 1/2 1))
(check (loop for x of-type float below 2.0 collect x) (0.0 1.0))
(check (loop for nil from 1 to 2 collect :x) (:x :x))
(check (loop for i from 1 to 3 finally (return i)) 4)
(check (loop for i from most-positive-fixnum repeat 2 count (typep i 'bignum)) 1)
(check (let ((i 2)) (loop for i from 0 to i collect i)) (0 1 2))
(check (let ((n 2)) (loop for i from 1 to n do (incf n) collect i)) (1 2))
(check (let (order)
         (loop for i by (progn (push :by order) 1) to (progn (push :to order) 0)
                 from (progn (push :from order) 0))
         (reverse order))
       (:by :to :from))
(check (loop for i below 6 collect i do (incf i)) (0 2 4))
(check (list (loop repeat 0 count t) (loop repeat -1 count t) (loop repeat 1.5 count t)) (0 0 2))

;;; Lists, vectors, tables and packages

(check (loop for x in '(a b c d) by #'cddr collect x) (a c))
(check (loop for x in '(a b c d) by (lambda (l) (nthcdr 3 l)) collect x) (a d))
(check (loop for x on '(a b . c) collect x) ((a b . c) (b . c)))
(check (loop for (key value) on '(a 1 b 2) by #'cddr collect (cons key value)) ((a . 1) (b . 2)))
(check (loop for (a nil (b . c) d) in '((1 2 (3 4))) collect (list a b c d)) ((1 3 (4) nil)))
(check (loop for (a b) of-type (fixnum symbol) in '((1 x)) collect (list b a)) ((x 1)))
(check (loop for c across "ab" for i fixnum from 0 collect (list i c)) ((0 #\a) (1 #\b)))
(check (loop for x across (make-array 3 :initial-element 7 :fill-pointer 2) collect x) (7 7))
(check (loop for x in '(1 2) for y in '(a) finally (return (list x y))) (2 a))
(check-error (loop for x in (cons 1 (read-from-string "2")) collect x) type-error)

(defun small-table ()
  (let ((table (make-hash-table)))
    (setf (gethash 'a table) '(1 2) (gethash nil table) '(3 4))
    table))

(check (loop for k being the hash-keys of (small-table) collect k) (a nil))
(check (loop for k being the hash-key using (hash-value v) of (small-table) collect (cons k v))
       ((a 1 2) (nil 3 4)))
(check (loop for (x) being the hash-values using (hash-key k) in (small-table) collect (list k x))
       ((a 1) (nil 3)))
(check (loop for x being the elements of '(1 2) for c being each element in "abc" collect (list x c))
       ((1 #\a) (2 #\b)))
(check (loop for (x y) being each hash-value in (small-table) using (hash-key k)
             collect (list k (+ x y)))
       ((a 3) (nil 7)))
(check (let ((table (small-table)))
         (loop for k being the hash-keys of table do (remhash k table))
         (hash-table-count table))
       0)

(defpackage "LOOP-BASE" (:use) (:export "INHERITED"))
(defpackage "LOOP-TOP" (:use "LOOP-BASE") (:export "SHOWN") (:intern "HIDDEN"))
(defun sorted-names (symbols) (sort (mapcar #'symbol-name symbols) #'string<))

(check (sorted-names (loop for s being the symbols of "LOOP-TOP" collect s))
       ("HIDDEN" "INHERITED" "SHOWN"))
(check (sorted-names (loop for s being the present-symbols of "LOOP-TOP" collect s))
       ("HIDDEN" "SHOWN"))
(check (sorted-names (loop for s being each external-symbol in "LOOP-TOP" collect s)) ("SHOWN"))

;;; Stepping in order and at once

(check (loop for x = 1 then y for y = 1 then (+ x y) repeat 4 collect y) (1 2 4 8))
(check (loop for x = 1 then y and y = 1 then (+ x y) repeat 5 collect y) (1 2 3 5 8))
(check (loop for x in '(a b c) and last = nil then x collect last) (nil a b))
(check (loop for i from 1 to 3 and j = i collect j) (1 1 2))
(check (loop for j = i and i from 1 to 3 collect j) (1 1 2))
(check (loop for x in '(1 2) and y in '(a) finally (return (list x y))) (1 a))
(check (loop for i from 0 and x across "ab" finally (return (list i x))) (1 #\b))
(check (loop for (x) on '(a b) and i from 0 finally (return (list i x))) (1 b))
(check (loop for i below 1 and x in '(a b) finally (return (list i x))) (1 b))
(check (loop for (a . b) = '(1 2 3) then b while a collect a) (1 2 3))
(check (loop for x in '((1) nil (2)) while x for y = (1+ (car x)) collect y) (2))
(check (let ((calls 0)) (loop repeat 2 for x = (incf calls)) calls) 2)
(check (let ((a 1)) (loop with a = 2 and b = a with c = a return (list a b c))) (2 1 2))
(check (loop with (a . b) = '(1 2) with c = b return (list a c)) (1 (2)))
(check (loop with a and n fixnum and (x y) of-type (float t) return (list a n x y)) (nil 0 0.0 nil))
(check (loop with x of-type double-float return x) 0.0d0)
(check (let ((closures (loop for i below 2 collect (lambda () i)))) (mapcar #'funcall closures))
       (2 2))

(defvar *level* 0)
(defun level () *level*)
(check (list (loop for *level* in '(1 2) collect (level)) *level*) ((1 2) 0))

;;; Accumulating

(check (loop for x in '((1) () (2 3)) append x collect 0) (1 0 0 2 3 0))
(check (let ((part (list 1))) (loop repeat 2 append part) part) (1))
(check (loop for x in (list (list 1) nil (cons 2 3)) nconc x) (1 2 . 3))
(check (loop for x in '(a b) collect x into seen collect (length seen)) (1 2))
(check (loop for x in '(1 2 3) sum x count (oddp x)) 8)
(check (loop for x in '() sum x float) 0.0)
(check (loop for x in '(-3 -1 -2) maximize x) -1)
(check (loop for x in '(3 1.5 2) minimizing x into low maximizing x into high
             finally (return (values low high)))
       1.5 3)
(check (loop for x in '() maximize x) 0)

;;; Conditions and endings

(check (loop for i below 6
             if (evenp i) if (zerop i) collect :zero else collect i end and collect :even
             else unless (= i 3) collect (- i))
       (:zero :even -1 2 :even 4 :even -5))
(check (loop for k in '(a b) when (assoc k '((b . 1))) return it) (b . 1))
(check (let ((it :outer)) (loop for x in '(1) when x collect it and collect it)) (1 :outer))
(check (loop for x in '(1 2 3) collect x until (= x 2)) (1 2))
(check (list (loop for x in '(1) always x) (loop for x in '(1) never x)
             (loop for x in '(nil 2) thereis x) (loop for x in '() thereis x))
       (t nil 2 nil))
(check (loop for x in '(nil) always x finally (return :unreached)) nil)
(check (loop for x in '(1 2 3) collect x when (= x 2) do (loop (loop-finish))) (1 2))
(check (loop named outer for i from 1 do (loop for j to i when (= j 2) do (return-from outer i))) 2)
(check (block nil (loop named inner repeat 1 do (return :outer)) :inner) :outer)
(check (loop repeat 1 return (values 1 2)) 1 2)
(check (let (log)
         (loop finally (push 3 log) initially (push 1 log) repeat 1 do (push 2 log)
               finally (push 4 log))
         log)
       (4 3 2 1))
(check (loop :for x :in '(1 2) #:collecting x) (1 2))
(check (loop for count in '(1 2) for in = count sum in) 3)

;;; What only CLISP accepts

#+rlisp (check (loop for x in '(1 2) collect x for y in '(1)) (1))
#+rlisp (check (loop for x = 2 for y to x collect y) (0 1 2))
#+rlisp (check (loop for x in '(1) finally return x) 1)
#+rlisp (check (loop for x in '(1) do (list) x collect x) (1))
#+rlisp (check (loop for x in '(1) do) nil)
#+rlisp (check (loop for x in '(1) and for y in '(2) collect y) (2))
#+rlisp (check (loop for i from 3 by -1 repeat 2 collect i) (3 2))

;;; Mistakes

(check-error (macroexpand '(loop for (x x) in list)) program-error)
(check-error (macroexpand '(loop with n = 0 repeat 1 sum 1 into n)) program-error)
(check-error (macroexpand '(loop repeat 1 collect 1 always t)) program-error)
(check-error (macroexpand '(loop repeat 1 maximize 1 into n sum 1 into n)) program-error)

(defun complains-p (form words)
  (handler-case (progn (macroexpand form) :accepted)
    (program-error (error) (or (and (search words (princ-to-string error)) t)
                               (princ-to-string error)))))

#+rlisp
(progn
  (check (complains-p '(loop for x in l colect x) "Did you mean COLLECT?") t)
  (check (complains-p '(loop for x in l do (f) untill (g)) "Did you mean UNTIL?") t)
  (check (complains-p '(loop for x in l max x) "Did you mean MAXIMIZE?") t)
  (check (complains-p '(loop for i form 1 to 3) "not FORM. Did you mean FROM?") t)
  (check (complains-p '(loop for i from 3 dowto 1) "Did you mean DOWNTO?") t)
  (check (complains-p '(loop for k being the hash-kyes of h) "Did you mean HASH-KEYS?") t)
  (check (complains-p '(loop for x) "but it ends") t)
  (check (complains-p '(loop for x in) "ends after IN") t)
  (check (complains-p '(loop for x in l when x) "ends after WHEN") t)
  (check (complains-p '(loop for x in l (print x)) "DO or COLLECT before (PRINT X)") t)
  (check (complains-p '(loop for (x in l) do (f)) "write FOR X IN L") t)
  (check (complains-p '(loop for x in l if x then (f)) "After a test, write DO") t)
  (check (complains-p '(loop for x in l if x do (f) do (g) else do (h)) "join them with AND") t)
  (check (complains-p '(loop for x in l when x for y in l) "FOR can't be under") t)
  (check (complains-p '(loop for i downto 0) "needs a start") t)
  (check (complains-p '(loop for i upfrom 3 downto 0) "both up (UPFROM) and down (DOWNTO)") t)
  (check (complains-p '(loop for i to 3 below 4) "TO, BELOW") t)
  (check (complains-p '(loop for 3 in l) "variable here, not 3") t)
  (check (complains-p '(loop for x in l sum x collect x) "SUM and COLLECT can't both") t))

;;; A clause that is joined by AND may remove the present entry of a table
(check (let ((table (make-hash-table)))
         (dotimes (i 3) (setf (gethash i table) (- i)))
         (loop for key being the hash-keys of table using (hash-value value)
               and nil = (remhash 0 table)
               unless (eql key 0) collect (list key value)))
       ((1 -1) (2 -2)))
