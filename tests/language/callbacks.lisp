;;;; The functions that take a :KEY, a :TEST or a predicate, on seeded random arguments. Each is held
;;;; against a plain definition of what it should give.

(defparameter *rounds* #+rlisp (if (ext:getenv "RLISP_GC_STRESS") 6 300) #-rlisp 300)
(defvar *seed* 1)

(defun pick (limit)
  (setf *seed* (mod (+ (* *seed* 1103515245) 12345) (expt 2 31)))
  (mod (ash *seed* -8) limit))

(defun one-of (&rest choices) (nth (pick (length choices)) choices))
(defun some-numbers (most) (loop repeat (pick (1+ most)) collect (pick 6)))
(defun half (number) (floor number 2))

(defun a-sequence (list)
  "A new sequence of some kind with the elements of LIST."
  (one-of (copy-list list)
          (coerce list 'vector)
          (make-array (length list) :element-type '(unsigned-byte 8) :initial-contents list)
          (make-array (+ (length list) 1) :initial-contents (append list '(0))
                                          :fill-pointer (length list))))

(defun same-elements-p (sequence list) (equal (coerce sequence 'list) list))

(defmacro check-always (bindings &body claims)
  "Each of CLAIMS should hold for each round's BINDINGS. A failure shows the first that does not."
  `(check (dotimes (round *rounds*)
            (let* ,bindings
              ,@(loop for claim in claims
                      collect `(unless ,claim (return (list ',claim ,@(mapcar #'first bindings)))))))
          nil))

;;; Finding, counting, removing and replacing

(check-always ((list (some-numbers 8))
               (start (one-of 0 (pick (1+ (length list)))))
               (end (one-of nil (+ start (pick (1+ (- (length list) start))))))
               (from-end (one-of nil t))
               (count (one-of nil 0 1 2))
               (key (one-of nil #'half 'half))
               (item (pick 3))
               (test (one-of 'eql #'equal #'< (lambda (a b) (eql a b))))
               (holds (lambda (part) (funcall test item part)))
               (fails (complement holds))
               (where (list :start start :end end :from-end from-end :key key))
               (rising (loop for x in list for index from 0
                             when (and (<= start index (1- (or end 99)))
                                       (funcall holds (if key (half x) x)))
                               collect index))
               (found (if from-end (reverse rising) rising))
               (element (and found (nth (first found) list)))
               (chosen (subseq found 0 (min (or count 99) (length found))))
               (kept (loop for x in list for index from 0 unless (member index chosen) collect x))
               (changed (loop for x in list for index from 0 collect (if (member index chosen) 9 x))))
  (eql (apply #'find item (a-sequence list) :test test where) element)
  (eql (apply #'find-if holds (a-sequence list) where) element)
  (eql (apply #'find-if-not fails (a-sequence list) where) element)
  (eql (apply #'position item (a-sequence list) :test test where) (first found))
  (eql (apply #'position item (a-sequence list) :test-not (complement (coerce test 'function)) where)
       (first found))
  (eql (apply #'position-if-not fails (a-sequence list) where) (first found))
  (eql (apply #'count item (a-sequence list) :test test where) (length found))
  (eql (apply #'count-if holds (a-sequence list) where) (length found))
  (same-elements-p (apply #'remove item (a-sequence list) :test test :count count where) kept)
  (same-elements-p (apply #'remove-if-not fails (a-sequence list) :count count where) kept)
  (same-elements-p (apply #'delete item (a-sequence list) :test test :count count where) kept)
  (same-elements-p (apply #'delete-if holds (a-sequence list) :count count where) kept)
  (same-elements-p (apply #'substitute 9 item (a-sequence list) :test test :count count where)
                   changed)
  (same-elements-p (apply #'nsubstitute-if 9 holds (a-sequence list) :count count where) changed))

;;; A test that is called gives what the same test gives when a builtin applies it.

(check-always ((a (some-numbers 7))
               (b (some-numbers 7))
               (key (one-of nil #'half))
               (from-end (one-of nil t))
               (called (lambda (x y) (eql x y)))
               (keys-of-a (if key (mapcar key a) a))
               (keys-of-b (if key (mapcar key b) b))
               (pattern (subseq a 0 (min 2 (length a)))))
  (eql (mismatch (a-sequence a) (a-sequence b) :key key :test called :from-end from-end)
       (mismatch keys-of-a keys-of-b :from-end from-end))
  (eql (search pattern (a-sequence b) :key key :test called :from-end from-end)
       (search keys-of-a keys-of-b :end1 (length pattern) :from-end from-end))
  (same-elements-p (remove-duplicates (a-sequence a) :key key :test called :from-end from-end)
                   (remove-duplicates a :key key :from-end from-end))
  (loop for function in '(union intersection set-difference set-exclusive-or subsetp)
        always (equal (funcall function a b :key key :test called) (funcall function a b :key key)))
  (equal (subst 9 2 (list a (cons b 2)) :test called) (subst 9 2 (list a (cons b 2))))
  (equal (sublis '((1 . x) (nil . y)) (list a b) :test called) (sublis '((1 . x) (nil . y)) (list a b)))
  (eq (tree-equal (list a) (list b) :test called) (equal a b)))

;;; Sorting, on lists that are in order but for a few elements too

(defun insertion-sort (pairs)
  "A stable sort of PAIRS by their cars."
  (let ((sorted '()))
    (dolist (pair pairs sorted)
      (let ((later (member (car pair) sorted :key #'car :test #'<)))
        (setf sorted (append (ldiff sorted later) (list pair) later))))))

(defun some-pairs (most) (loop repeat (pick (1+ most)) collect (cons (pick 12) (pick 1000))))
(defun car-less-p (a b) (< (car a) (car b)))

(check-always ((pairs (one-of (some-pairs 40)
                              (append (some-pairs 3) (insertion-sort (some-pairs 120)))
                              (append (insertion-sort (some-pairs 120)) (some-pairs 3))
                              (reverse (insertion-sort (some-pairs 20)))))
               (sorted (insertion-sort pairs))
               (front (subseq pairs 0 (pick (1+ (length pairs))))))
  (equal (stable-sort (copy-list pairs) #'car-less-p) sorted)
  (equal (stable-sort (copy-list pairs) #'< :key #'car) sorted)
  (same-elements-p (stable-sort (coerce pairs 'vector) #'car-less-p) sorted)
  (equal (map 'list #'car (sort (coerce pairs 'vector) #'car-less-p)) (mapcar #'car sorted))
  (equalp (sort (coerce pairs 'vector) #'< :key #'car) (sort (coerce pairs 'vector) #'car-less-p))
  (equal (sort (copy-list pairs) #'<= :key #'car)
         (sort (copy-list pairs) (lambda (a b) (<= (car a) (car b)))))
  (equal (merge 'list (insertion-sort front) (insertion-sort (nthcdr (length front) pairs)) #'<
                :key #'car)
         sorted)
  ;; A predicate that contradicts itself loses no element.
  (loop for sequence in (list (copy-list pairs) (coerce pairs 'vector))
        for shuffled = (sort sequence (lambda (a b) (declare (ignore a b)) (zerop (pick 2))))
        always (and (= (length shuffled) (length pairs))
                    (every (lambda (pair) (find pair shuffled)) pairs))))

#+rlisp
(check (let ((calls 0))
         (sort (list* 700 3 900 (loop for i below 1000 collect i))
               (lambda (a b) (incf calls) (< a b)))
         (< calls 1100))
       t)

;;; Several sequences

(check-always ((lists (loop repeat (1+ (pick 3)) collect (some-numbers 5)))
               (sums (loop for index below (loop for list in lists minimize (length list))
                           collect (loop for list in lists sum (nth index list))))
               (sum-is-odd (lambda (&rest numbers) (oddp (apply #'+ numbers)))))
  (equal (apply #'mapcar '+ lists) sums)
  (same-elements-p (apply #'map (one-of 'list 'vector) #'+ (mapcar #'a-sequence lists)) sums)
  (equal (apply #'map-into (list 99 99 99) #'+ (mapcar #'a-sequence lists))
         (subseq (append sums '(99 99 99)) 0 3))
  (eq (apply #'some sum-is-odd (mapcar #'a-sequence lists)) (loop for n in sums thereis (oddp n)))
  (eq (apply #'every sum-is-odd (mapcar #'a-sequence lists)) (loop for n in sums always (oddp n))))

;;; Lists that do not end as they should

#+rlisp
(unless (ext:getenv "RLISP_GC_STRESS")
  (let ((long (make-list 250000 :initial-element 1)))
    (harness-check `(list (count-if #'oddp ',long) (member-if #'evenp ',long)) '((250000 nil))))
  (check-error (find-if #'null '#1=(1 2 . #1#)) type-error)
  (check-error (member 3 '#2=(1 2 . #2#) :key #'identity) type-error)
  (check-error (search '(3) '#4=(1 2 . #4#) :test #'=) type-error)
  (check-error (reduce #'+ '#3=(1 . #3#) :start 2) type-error))

#+rlisp (check (search '(2 3) '#5=(1 2 3 . #5#) :test #'=) 1)
#+rlisp (check (mismatch '(1 2 4) '(1 2 3 . 4) :test #'=) 2)
(check-error (remove-if #'null (identity '(1 . 2))) type-error)
(check-error (assoc 1 (identity '((2) 3)) :key #'identity) type-error)
