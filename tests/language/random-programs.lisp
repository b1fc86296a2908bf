;;; Seeded random programs, compiled, against a tree walker that is too simple to share a fault.

(defvar *seed* 1)

(defun pick (limit)
  (setf *seed* (mod (+ (* *seed* 1103515245) 12345) 2147483648))
  (mod (ash *seed* -8) limit))

(defun one-of (&rest choices)
  (nth (pick (length choices)) choices))

(defun random-test (depth)
  (case (if (plusp depth) (pick 5) 0)
    (1 (list (one-of 'and 'or) (random-test (1- depth)) (random-test (1- depth))))
    (2 (list 'not (random-test (1- depth))))
    (t (list (one-of '< '> '= '<= 'eql) (random-form (1- depth)) (random-form (1- depth))))))

(defun random-form (depth)
  "A form with an integer value, inside bindings of A, B and *C* and a block named OUT."
  (flet ((part () (random-form (1- depth)))
         (name () (one-of 'a 'b '*c*)))
    (case (if (plusp depth) (pick 12) (pick 2))
      (0 (one-of 0 1 -3 40000 most-positive-fixnum))
      (1 (name))
      (2 (list (one-of '+ '- 'max) (part) (part) (part)))
      (3 (list (one-of 'floor 'mod 'truncate 'rem) (part) (one-of 2 7 -5)))
      (4 `(setq ,(name) ,(part)))
      (5 `(if ,(random-test (1- depth)) ,(part) ,(part)))
      (6 `(,(one-of 'let 'let*) ((a ,(part)) (,(one-of 'b '*c*) ,(part))) ,(part)))
      (7 `(block out ,(part)))
      (8 `(if ,(random-test (1- depth)) (return-from out ,(part)) ,(part)))
      (9 `(call-twice (lambda () ,(part))))
      (10 `(unwind-protect ,(part) (setq ,(name) 5)))
      (t `(progn ,(part) ,(part))))))

(defvar *c*)

(defun call-twice (function)
  (+ (funcall function) (funcall function)))

(defun walk (form variables)
  "The value of FORM. No function outlives its maker, so *C* can be treated as the others are."
  (flet ((part (n) (values (walk (nth n form) variables))))
    (case (if (consp form) (first form) :atom)
      (:atom (if (symbolp form) (cdr (assoc form variables)) form))
      (setq (setf (cdr (assoc (second form) variables)) (part 2)))
      (if (if (part 1) (part 2) (part 3)))
      (and (and (part 1) (part 2)))
      (or (or (part 1) (part 2)))
      (progn (part 1) (part 2))
      ((let let*) (let ((inner variables))
                    (dolist (binding (second form) (walk (third form) inner))
                      (push (cons (first binding)
                                  (walk (second binding)
                                        (if (eq (first form) 'let) variables inner)))
                            inner))))
      (block (catch 'out (part 2)))
      (return-from (throw 'out (part 2)))
      (lambda (lambda () (part 2)))
      (unwind-protect (unwind-protect (part 1) (part 2)))
      (t (values (apply (first form) (loop for n from 1 below (length form) collect (part n))))))))

(defun miscompiled-programs (count)
  (loop repeat count
        for form = `(let ((a 1) (b 2))
                      (let ((*c* 3) (d 0)) (list (block out ,(random-form 4)) a b *c* d)))
        unless (equal (harness-evaluate form) (walk form '()))
          collect form))

(check (miscompiled-programs 60) nil)
