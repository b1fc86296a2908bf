;;;; Searching sequences, and removing and replacing their elements. See callbacks.lisp.

;;; Finding and counting

(defun first-match (item test key sense sequence from-end start end gives-index)
  "The first element of SEQUENCE that meets the criterion, or else its index; or NIL."
  (with-criterion
    (do-elements (element index sequence start end from-end)
      (if (matchp element) (return-from first-match (if gives-index index element))))
    nil))

(defun find (item sequence &key from-end (start 0) end key test test-not)
  "The first element of SEQUENCE that is ITEM, or NIL."
  (if (if from-end nil (needs-no-callback key test test-not))
      (%find item sequence test start end)
      (first-match item (binary-test test test-not) key :test sequence from-end start end nil)))

(defun find-if (predicate sequence &key from-end (start 0) end key)
  "The first element of SEQUENCE that satisfies PREDICATE, or NIL."
  (first-match nil predicate key t sequence from-end start end nil))

(defun find-if-not (predicate sequence &key from-end (start 0) end key)
  "The first element of SEQUENCE that fails PREDICATE, or NIL."
  (first-match nil predicate key nil sequence from-end start end nil))

(defun position (item sequence &key from-end (start 0) end key test test-not)
  "The index of the first element of SEQUENCE that is ITEM, or NIL."
  (if (needs-no-callback key test test-not)
      (if from-end
          (%last-position item sequence test start end)
          (%position item sequence test start end))
      (first-match item (binary-test test test-not) key :test sequence from-end start end t)))

(defun position-if (predicate sequence &key from-end (start 0) end key)
  "The index of the first element of SEQUENCE that satisfies PREDICATE, or NIL."
  (first-match nil predicate key t sequence from-end start end t))

(defun position-if-not (predicate sequence &key from-end (start 0) end key)
  "The index of the first element of SEQUENCE that fails PREDICATE, or NIL."
  (first-match nil predicate key nil sequence from-end start end t))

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
    (while (< step size)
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

;;; Comparing two sequences

(defun indexable (sequence)
  "A vector with the elements of SEQUENCE."
  (if (listp sequence) (%simple-vector sequence) sequence))

(defun count-alike (xs x-index ys y-index step most key test)
  "How many pairs of elements match, up to MOST, from X-INDEX and Y-INDEX in two vectors by STEP."
  (let ((count 0))
    (while (and (< count most)
                (let ((x (aref xs x-index)) (y (aref ys y-index)))
                  (if key (funcall test (funcall key x) (funcall key y)) (funcall test x y))))
      (setq count (+ count 1) x-index (+ x-index step) y-index (+ y-index step)))
    count))

(defun mismatch (first second &key from-end (start1 0) end1 (start2 0) end2 key test test-not)
  "The index in FIRST at which it stops matching SECOND, or NIL if they are alike."
  (if (needs-no-callback key test test-not)
      (%mismatch first second test from-end start1 end1 start2 end2)
      (mismatch-by (binary-test test test-not) key from-end
                   first start1 (%range-end first start1 end1)
                   second start2 (%range-end second start2 end2))))

(defun mismatch-by (test key from-end first start1 end1 second start2 end2)
  "MISMATCH by any TEST and KEY, between bounds that were checked."
  (with-criterion
    (let* ((size1 (- end1 start1))
           (size2 (- end2 start2))
           (count (count-alike (indexable first) (if from-end (- end1 1) start1)
                               (indexable second) (if from-end (- end2 1) start2)
                               (if from-end -1 1) (min size1 size2) key test)))
      (unless (= count size1 size2)
        (if from-end (- end1 count) (+ start1 count))))))

(defun search (pattern sequence &key from-end (start1 0) end1 (start2 0) end2 key test test-not)
  "The index in SEQUENCE at which PATTERN first occurs, or NIL."
  (if (needs-no-callback key test test-not)
      (%search pattern sequence test from-end start1 end1 start2 end2)
      (search-by (binary-test test test-not) key from-end
                 pattern start1 (%range-end pattern start1 end1)
                 sequence start2 (%range-end sequence start2 end2))))

(defun search-by (test key from-end pattern start1 end1 sequence start2 end2)
  "SEARCH by any TEST and KEY, between bounds that were checked."
  (with-criterion
    (let* ((pattern (indexable pattern))
           (sequence (indexable sequence))
           (size (- end1 start1))
           (index (if from-end (- end2 size) start2)))
      (while (<= start2 index (- end2 size))
        (if (= (count-alike pattern start1 sequence index 1 size key test) size)
            (return-from search-by index))
        (setq index (if from-end (- index 1) (+ index 1)))))))
