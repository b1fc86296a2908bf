;;;; Searching sequences, and removing and replacing their elements. See callbacks.lisp.

;;; Finding and counting

(defun first-match (item test key sense sequence from-end start end wanted)
  "What is WANTED, :ELEMENT or :INDEX, of the first match of the criterion in SEQUENCE; or NIL."
  (with-criterion
    (do-elements (element index sequence start end from-end)
      (if (matchp element) (return-from first-match (if (eq wanted :index) index element))))
    nil))

(defun find (item sequence &key from-end (start 0) end key test test-not)
  "The first element of SEQUENCE that is ITEM, or NIL."
  (if (if from-end nil (needs-no-callback key test test-not))
      (%find item sequence test start end)
      (first-match item (binary-test test test-not) key :test
                   sequence from-end start end :element)))

(defun find-if (predicate sequence &key from-end (start 0) end key)
  "The first element of SEQUENCE that satisfies PREDICATE, or NIL."
  (first-match nil predicate key t sequence from-end start end :element))

(defun find-if-not (predicate sequence &key from-end (start 0) end key)
  "The first element of SEQUENCE that fails PREDICATE, or NIL."
  (first-match nil predicate key nil sequence from-end start end :element))

(defun position (item sequence &key from-end (start 0) end key test test-not)
  "The index of the first element of SEQUENCE that is ITEM, or NIL."
  (if (needs-no-callback key test test-not)
      (if from-end
          (%last-position item sequence test start end)
          (%position item sequence test start end))
      (first-match item (binary-test test test-not) key :test
                   sequence from-end start end :index)))

(defun position-if (predicate sequence &key from-end (start 0) end key)
  "The index of the first element of SEQUENCE that satisfies PREDICATE, or NIL."
  (first-match nil predicate key t sequence from-end start end :index))

(defun position-if-not (predicate sequence &key from-end (start 0) end key)
  "The index of the first element of SEQUENCE that fails PREDICATE, or NIL."
  (first-match nil predicate key nil sequence from-end start end :index))

(defun count-matches (item test key sense sequence from-end start end)
  "How many elements of SEQUENCE meet the criterion."
  (with-criterion
    (let ((count 0))
      (do-elements (element index sequence start end from-end)
        (if (matchp element) (setq count (+ count 1))))
      count)))

(defun count (item sequence &key from-end (start 0) end key test test-not)
  "How many elements of SEQUENCE are ITEM."
  (if (needs-no-callback key test test-not)
      (%count item sequence test start end)
      (count-matches item (binary-test test test-not) key :test sequence from-end start end)))

(defun count-if (predicate sequence &key from-end (start 0) end key)
  "How many elements of SEQUENCE satisfy PREDICATE."
  (count-matches nil predicate key t sequence from-end start end))

(defun count-if-not (predicate sequence &key from-end (start 0) end key)
  "How many elements of SEQUENCE fail PREDICATE."
  (count-matches nil predicate key nil sequence from-end start end))

;;; Removing and replacing. All the callbacks run first, and give the indices to act on.

(defun matching-indices (item test key sense sequence from-end start end count)
  "The indices, in rising order, of at most COUNT elements of SEQUENCE that meet the criterion."
  (with-criterion
    (let ((wanted (if count (%count-limit count))) (indices '()))
      (block walk
        (do-elements (element index sequence start end from-end)
          (if (eql wanted 0) (return-from walk))
          (when (matchp element)
            (setq indices (cons index indices))
            (if wanted (setq wanted (- wanted 1))))))
      (if from-end indices (nreverse indices)))))

(defun item-indices (item sequence from-end start end count key test test-not)
  "MATCHING-INDICES, for the elements that are ITEM."
  (if (and (not (or from-end end)) (eql start 0) (needs-no-callback key test test-not))
      (%indices-of item sequence test count)
      (matching-indices item (binary-test test test-not) key :test
                        sequence from-end start end count)))

(defun remove-matches (item test key sense sequence from-end start end count)
  "A copy of SEQUENCE without the elements that meet the criterion."
  (if (and (listp sequence) (not (or from-end end count)) (eql start 0))
      (with-criterion
        (let* ((head (cons nil nil)) (last head))
          (do-tails (tail sequence)
            (let ((element (car tail)))
              (if (not (matchp element)) (add-at-end element last))))
          (cdr head)))
      (remove-at (matching-indices item test key sense sequence from-end start end count)
                 sequence from-end count)))

(defun remove-at (indices sequence from-end count)
  "A copy of SEQUENCE without the elements at INDICES. Programs sort what REMOVE returns, so it
shares no more of a list than SBCL's does: the tail after COUNT is reached."
  (%remove-at sequence indices (and count (not from-end) (>= (length indices) count))))

(defun remove (item sequence &key from-end (start 0) end count key test test-not)
  "A copy of SEQUENCE without the elements that are ITEM."
  (if (and (not (or from-end end)) (eql start 0) (needs-no-callback key test test-not))
      (%remove item sequence test count)
      (remove-matches item (binary-test test test-not) key :test
                      sequence from-end start end count)))

(defun remove-if (predicate sequence &key from-end (start 0) end count key)
  "A copy of SEQUENCE without the elements that satisfy PREDICATE."
  (remove-matches nil predicate key t sequence from-end start end count))

(defun remove-if-not (predicate sequence &key from-end (start 0) end count key)
  "A copy of SEQUENCE without the elements that fail PREDICATE."
  (remove-matches nil predicate key nil sequence from-end start end count))

(defun delete (item sequence &key from-end (start 0) end count key test test-not)
  "Like REMOVE, but it takes SEQUENCE apart to do so. Use the result."
  (%delete-at sequence (item-indices item sequence from-end start end count key test test-not)))

(defun delete-if (predicate sequence &key from-end (start 0) end count key)
  "Like REMOVE-IF, but it takes SEQUENCE apart to do so. Use the result."
  (%delete-at sequence (matching-indices nil predicate key t sequence from-end start end count)))

(defun delete-if-not (predicate sequence &key from-end (start 0) end count key)
  "Like REMOVE-IF-NOT, but it takes SEQUENCE apart to do so. Use the result."
  (%delete-at sequence (matching-indices nil predicate key nil sequence from-end start end count)))

(defun substitute (new item sequence &key from-end (start 0) end count key test test-not)
  "A copy of SEQUENCE with NEW in place of the elements that are ITEM."
  (%store-at (item-indices item sequence from-end start end count key test test-not)
             (copy-seq sequence) new))

(defun substitute-if (new predicate sequence &key from-end (start 0) end count key)
  "A copy of SEQUENCE with NEW in place of the elements that satisfy PREDICATE."
  (%store-at (matching-indices nil predicate key t sequence from-end start end count)
             (copy-seq sequence) new))

(defun substitute-if-not (new predicate sequence &key from-end (start 0) end count key)
  "A copy of SEQUENCE with NEW in place of the elements that fail PREDICATE."
  (%store-at (matching-indices nil predicate key nil sequence from-end start end count)
             (copy-seq sequence) new))

(defun nsubstitute (new item sequence &key from-end (start 0) end count key test test-not)
  "Like SUBSTITUTE, but it changes SEQUENCE itself."
  (%store-at (item-indices item sequence from-end start end count key test test-not) sequence new))

(defun nsubstitute-if (new predicate sequence &key from-end (start 0) end count key)
  "Like SUBSTITUTE-IF, but it changes SEQUENCE itself."
  (%store-at (matching-indices nil predicate key t sequence from-end start end count)
             sequence new))

(defun nsubstitute-if-not (new predicate sequence &key from-end (start 0) end count key)
  "Like SUBSTITUTE-IF-NOT, but it changes SEQUENCE itself."
  (%store-at (matching-indices nil predicate key nil sequence from-end start end count)
             sequence new))

;;; Duplicates

(defun duplicate-indices (sequence from-end start end key test test-not)
  "The indices of the elements of SEQUENCE that repeat a later one or, FROM-END, an earlier one."
  (let* ((part (if (or end (not (eql start 0))) (subseq sequence start end) sequence))
         (keys (if key (map-one (callee key) part nil t) part)))
    (if (needs-no-callback nil test test-not)
        (%duplicate-indices keys test from-end start)
        (let ((test (binary-test test test-not)))
          (repeated-indices (%simple-vector keys) (callee test) from-end start)))))

(defun repeated-indices (keys test from-end start)
  "DUPLICATE-INDICES by any TEST, for the vector of the KEYS from the index START on."
  (let* ((size (length keys)) (step 0) (indices '()) (seen (cons nil nil)) (last seen))
    (do-while (< step size)
      (let* ((index (if from-end step (- size step 1)))
             (key (svref keys index))
             (is-repeat (is-among key (cdr seen) test nil)))
        (if is-repeat (setq indices (cons (+ start index) indices)))
        ;; The test need not be transitive, so a removed element may still remove earlier ones.
        (if (not (and is-repeat from-end)) (add-at-end key last)))
      (setq step (+ step 1)))
    (if from-end (nreverse indices) indices)))

(defun remove-duplicates (sequence &key from-end (start 0) end key test test-not)
  "A copy of SEQUENCE with only the last of each group of equal elements, or with :FROM-END T the
first."
  (%remove-at sequence (duplicate-indices sequence from-end start end key test test-not) nil))

(defun delete-duplicates (sequence &key from-end (start 0) end key test test-not)
  "Like REMOVE-DUPLICATES, but it takes SEQUENCE apart to do so. Use the result."
  (%delete-at sequence (duplicate-indices sequence from-end start end key test test-not)))

;;; Comparing two sequences. A walk through one is three variables: a vector, or what is left of a
;;; list; an index; and the index that ends it, which is NIL for a list that is followed to its end.

(defmacro with-walk ((rest index bound) (sequence start end from-end) &body body)
  "Evaluates BODY with REST, INDEX and BOUND at the beginning of a walk through SEQUENCE."
  `(let ((,bound (if (or ,end ,from-end (not (listp ,sequence)))
                     (%range-end ,sequence ,start ,end)))
         (,rest (cond ((not (listp ,sequence)) ,sequence)
                      (,from-end (list-vector ,sequence ,end))
                      (t (%list-from ,sequence ,start))))
         (,index ,start))
     (if ,from-end (setq ,index (- ,bound 1) ,bound (- ,start 1)))
     ,@body))

(defmacro has-ended (rest index bound)
  "Whether a walk is at its end."
  `(if ,bound (= ,index ,bound) (endp ,rest)))

(defmacro advance (rest index bound step)
  "Moves a walk on. One that has gone far down a list makes sure that it is not going round it."
  `(progn (if (listp ,rest) (setq ,rest (cdr ,rest)))
          (setq ,index (+ ,index ,step))
          (if (and (= ,index 100000) (not ,bound)) (%proper-length ,rest))))

(defun agreement (test key step xs x-index x-bound ys y-index y-bound)
  "How two walks come to part: at a :DIFFERENCE, or at the end of the :FIRST, the :SECOND or :BOTH.
The second value is the index that the first has reached."
  (do-while (not (or (has-ended xs x-index x-bound) (has-ended ys y-index y-bound)))
    (let ((x (if (listp xs) (car xs) (aref xs x-index)))
          (y (if (listp ys) (car ys) (aref ys y-index))))
      (if (not (if key (funcall test (funcall key x) (funcall key y)) (funcall test x y)))
          (return-from agreement (values :difference x-index))))
    (advance xs x-index x-bound step)
    (advance ys y-index y-bound step))
  (values (cond ((not (has-ended xs x-index x-bound)) :second)
                ((has-ended ys y-index y-bound) :both)
                (t :first))
          x-index))

(defun mismatch (first second &key from-end (start1 0) end1 (start2 0) end2 key test test-not)
  "The index in FIRST at which it stops matching SECOND, or NIL if they are alike."
  (if (needs-no-callback key test test-not)
      (%mismatch first second test from-end start1 end1 start2 end2)
      (mismatch-by (binary-test test test-not) key from-end first start1 end1 second start2 end2)))

(defun mismatch-by (test key from-end first start1 end1 second start2 end2)
  "MISMATCH, by any TEST and KEY."
  (with-criterion
    (with-walk (xs x-index x-bound) (first start1 end1 from-end)
      (with-walk (ys y-index y-bound) (second start2 end2 from-end)
        (multiple-value-bind (parting index)
            (agreement test key (if from-end -1 1) xs x-index x-bound ys y-index y-bound)
          (unless (eq parting :both)
            (if from-end (+ index 1) index)))))))

(defun search (pattern sequence &key from-end (start1 0) end1 (start2 0) end2 key test test-not)
  "The index in SEQUENCE at which PATTERN first occurs, or NIL."
  (if (needs-no-callback key test test-not)
      (%search pattern sequence test from-end start1 end1 start2 end2)
      (search-by (binary-test test test-not) key from-end
                 pattern start1 end1 sequence start2 end2)))

(defun search-by (test key from-end pattern start1 end1 sequence start2 end2)
  "SEARCH, by any TEST and KEY."
  (with-criterion
    (with-walk (xs x-index x-bound) (pattern start1 end1 from-end)
      (with-walk (ys y-index y-bound) (sequence start2 end2 from-end)
        (let ((step (if from-end -1 1)))
          (do-while t
            (let ((parting (agreement test key step xs x-index x-bound ys y-index y-bound)))
              (cond ((eq parting :difference) (advance ys y-index y-bound step))
                    ((eq parting :second) (return-from search-by nil))
                    (from-end (return-from search-by (- (+ y-index 1) (- x-index x-bound))))
                    (t (return-from search-by y-index))))))))))
