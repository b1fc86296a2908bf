;;;; Sorting and merging. See callbacks.lisp.
;;;;
;;;; A sort computes each key once, and puts a vector of the elements' indices in ORDER. Only then
;;;; is the sequence changed. So a predicate that fails, or contradicts itself, loses no element.

(defun sort (sequence predicate &key key)
  "Sorts SEQUENCE so that PREDICATE, such as #'<, holds between the keys of earlier and later
elements. It takes a list apart to do so: use the result."
  (sort-sequence sequence predicate key (or (listp sequence) (%follows-clisp))))

(defun stable-sort (sequence predicate &key key)
  "Like SORT, but elements that tie keep their order, in a vector too."
  (sort-sequence sequence predicate key t))

(defmacro set-svref (vector index value)
  "Stores VALUE in the simple VECTOR at INDEX."
  `(funcall #'(setf svref) ,value ,vector ,index))

(defun sort-sequence (sequence predicate key is-stable)
  "Sorts SEQUENCE. Unless it IS-STABLE, ties fall as SBCL's SORT leaves them in a vector."
  (let ((items (%simple-vector sequence))
        (predicate (callee predicate))
        (key (if key (callee key))))
    (if (< (length items) 2)
        sequence
        (let ((keys (if key (sort-keys items key) items)))
          (or (%sort-numbers sequence items keys predicate is-stable)
              (%arrange sequence items
                        (if is-stable (merge-sort keys predicate) (heap-sort keys predicate))))))))

(defun sort-keys (items key)
  "A vector of the KEY of each element of the vector ITEMS."
  (let ((keys (copy-seq items)) (size (length items)) (index 0))
    (do-while (< index size)
      (set-svref keys index (funcall key (svref keys index)))
      (setq index (+ index 1)))
    keys))

(defmacro precedes (a b)
  "Whether PREDICATE holds between the KEYS at the indices A and B."
  `(funcall predicate (svref keys ,a) (svref keys ,b)))

;;; A natural merge sort: it merges the runs that are in order already, so a sorted list with a few
;;; new elements costs about one pass. The predicate always gets the later of two elements first,
;;; which keeps ties in order under < and reverses them under <=, as in SBCL.

(defun merge-sort (keys predicate)
  "The indices of the vector KEYS, in the order of PREDICATE."
  (let* ((size (length keys)) (order (%indices size)) (scratch (copy-seq order))
         (starts '()) (end 0))
    (do-while (< end size)
      (let ((start end))
        (setq end (take-run keys predicate order start))
        ;; Merging only runs of like size keeps the total cost at n log n.
        (do-while (and starts (or (= end size) (< (- start (car starts)) (* 2 (- end start)))))
          (merge-runs keys predicate order scratch (car starts) start end)
          (setq start (car starts) starts (cdr starts)))
        (setq starts (cons start starts))))
    order))

(defun take-run (keys predicate order start)
  "Puts the rising or falling run of KEYS at START in ORDER, and returns where it ends."
  (let ((size (length keys)) (end (+ start 1)))
    (if (< end size)
        (let ((is-rising (not (precedes end start))) (index start))
          (setq end (+ end 1))
          (do-while (and (< end size) (eq (not (precedes end (- end 1))) is-rising))
            (setq end (+ end 1)))
          (do-while (and (not is-rising) (< index end))
            (set-svref order index (- (+ start end) index 1))
            (setq index (+ index 1)))))
    end))

(defun merge-runs (keys predicate order scratch start middle end)
  "Merges the runs of ORDER that meet at MIDDLE. The first is moved to SCRATCH to make room."
  (let ((left start) (right middle) (to start))
    (do-while (< left middle)
      (set-svref scratch left (svref order left))
      (setq left (+ left 1)))
    (setq left start)
    (if (> (- end start) (* 16 (min (- middle start) (- end middle))))
        (merge-lopsided keys predicate order scratch start middle end)
        (do-while (< left middle)
          (if (and (< right end) (precedes (svref order right) (svref scratch left)))
              (progn (set-svref order to (svref order right)) (setq right (+ right 1)))
              (progn (set-svref order to (svref scratch left)) (setq left (+ left 1))))
          (setq to (+ to 1))))))

(defun merge-lopsided (keys predicate order scratch left middle end)
  "MERGE-RUNS, when one run is much the shorter. Binary search places each of its elements."
  (let ((is-left-short (< (- middle left) (- end middle))) (right middle) (to left))
    (do-while (and (< left middle) (< right end))
      (let ((low (if is-left-short right left)) (high (if is-left-short end middle)))
        (do-while (< low high)
          (let ((probe (ash (+ low high) -1)))
            (if (if is-left-short
                    (precedes (svref order probe) (svref scratch left))
                    (not (precedes (svref order right) (svref scratch probe))))
                (setq low (+ probe 1))
                (setq high probe))))
        (cond (is-left-short
               (replace order order :start1 to :start2 right :end2 low)
               (setq to (+ to (- low right)) right low)
               (set-svref order to (svref scratch left))
               (setq left (+ left 1)))
              (t
               (replace order scratch :start1 to :start2 left :end2 low)
               (setq to (+ to (- low left)) left low)
               (set-svref order to (svref order right))
               (setq right (+ right 1))))
        (setq to (+ to 1))))
    (replace order scratch :start1 to :start2 left :end2 middle)))

;;; Heapsort, which leaves the ties of a vector in the same order as SBCL's SORT does

(defun heap-sort (keys predicate)
  "The indices of the vector KEYS, in the order of PREDICATE."
  (let* ((size (length keys)) (order (%indices size)) (root (ash size -1)))
    (do-while (> root 0)
      (setq root (- root 1))
      (sift-down keys predicate order root size (svref order root)))
    (do-while (> size 1)
      (setq size (- size 1))
      (let ((last (svref order size)))
        (set-svref order size (svref order 0))
        (sift-down keys predicate order 0 size last)))
    order))

(defun sift-down (keys predicate order hole size index)
  "Puts INDEX in the heap of the first SIZE places of ORDER, at HOLE or below it."
  (let ((child (+ hole hole 1)))
    (do-while (and (< child size)
                   (progn (if (and (< (+ child 1) size)
                                   (precedes (svref order child) (svref order (+ child 1))))
                              (setq child (+ child 1)))
                          (precedes index (svref order child))))
      (set-svref order hole (svref order child))
      (setq hole child child (+ child child 1)))
    (set-svref order hole index)))

;;; Merging

(defun merge (type first second predicate &key key)
  "A sorted sequence of TYPE made of two sorted sequences, which it takes apart. On a tie, the
element of FIRST goes first."
  (if (not (eq type 'list)) (%sequence-type type))
  (let ((merged (merge-lists (if (listp first) first (concatenate 'list first))
                             (if (listp second) second (concatenate 'list second))
                             (callee predicate)
                             (if key (callee key)))))
    (if (eq type 'list) merged (concatenate type merged))))

(defun merge-lists (left right predicate key)
  "Merges by relinking, and stops when either list runs out: putting one node in a long sorted list
looks only at those before it. Each key is computed once."
  (let* ((head (cons nil nil)) (last head) (steps 0) (took-right t) (right-key nil)
         (left-key (and left right (if key (funcall key (car left)) (car left)))))
    (do-while (and left right)
      (let* ((element (car (if took-right right left)))
             (new-key (if key (funcall key element) element)))
        (if took-right (setq right-key new-key) (setq left-key new-key)))
      (setq took-right (funcall predicate right-key left-key))
      (let ((cell (if took-right right left)))
        (if (not (eq (cdr last) cell)) (funcall #'(setf cdr) cell last))
        (if took-right (setq right (cdr cell)) (setq left (cdr cell)))
        (setq last cell steps (+ steps 1)))
      ;; A merge as long as this may be going round a circular list.
      (if (= steps 100000) (progn (%proper-length left) (%proper-length right))))
    (funcall #'(setf cdr) (or left right) last)
    (cdr head)))
