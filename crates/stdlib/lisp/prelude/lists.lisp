;;;; Lists as sets, tables and trees. See callbacks.lisp.

;;; Looking for an element

(defun matching-tail (item test key sense list)
  "The first tail of LIST whose element meets the criterion, or NIL."
  (with-criterion
    (do-tails (tail list)
      (if (matchp (car tail)) (return-from matching-tail tail)))
    nil))

(defun member (item list &key key test test-not)
  "The tail of LIST that starts with ITEM, or NIL. Lists and strings need :test #'equal."
  (if (needs-no-callback key test test-not)
      (%member item list test)
      (matching-tail item (binary-test test test-not) key :test list)))

(defun member-if (predicate list &key key)
  "The tail of LIST that starts with the first element to satisfy PREDICATE, or NIL."
  (matching-tail nil predicate key t list))

(defun member-if-not (predicate list &key key)
  "The tail of LIST that starts with the first element to fail PREDICATE, or NIL."
  (matching-tail nil predicate key nil list))

(defun adjoin (item list &key key test test-not)
  "LIST with ITEM in front, unless it is a member already."
  (if (if (needs-no-callback key test test-not)
          (%member item list test)
          (matching-tail (if key (funcall key item) item) (binary-test test test-not) key :test
                         list))
      list
      (cons item list)))

;;; Association lists

(defun matching-pair (item test key sense alist side)
  "The first pair of ALIST whose SIDE, :CAR or :CDR, meets the criterion; or NIL."
  (with-criterion
    (do-tails (tail alist)
      (let ((pair (car tail)))
        (if (consp pair)
            (let ((element (if (eq side :car) (car pair) (cdr pair))))
              (if (matchp element) (return-from matching-pair pair)))
            (if pair (%not-a-pair pair alist)))))
    nil))

(defun assoc (item alist &key key test test-not)
  "The first pair of ALIST whose car is ITEM, or NIL."
  (if (needs-no-callback key test test-not)
      (%assoc item alist test)
      (matching-pair item (binary-test test test-not) key :test alist :car)))

(defun assoc-if (predicate alist &key key)
  "The first pair of ALIST whose car satisfies PREDICATE, or NIL."
  (matching-pair nil predicate key t alist :car))

(defun assoc-if-not (predicate alist &key key)
  "The first pair of ALIST whose car fails PREDICATE, or NIL."
  (matching-pair nil predicate key nil alist :car))

(defun rassoc (item alist &key key test test-not)
  "The first pair of ALIST whose cdr is ITEM, or NIL."
  (if (needs-no-callback key test test-not)
      (%rassoc item alist test)
      (matching-pair item (binary-test test test-not) key :test alist :cdr)))

(defun rassoc-if (predicate alist &key key)
  "The first pair of ALIST whose cdr satisfies PREDICATE, or NIL."
  (matching-pair nil predicate key t alist :cdr))

(defun rassoc-if-not (predicate alist &key key)
  "The first pair of ALIST whose cdr fails PREDICATE, or NIL."
  (matching-pair nil predicate key nil alist :cdr))

;;; Sets. Each key is computed once. The standard leaves the order of a result open; here it is the
;;; dialect's.

(defmacro with-sets (&body body)
  "Evaluates BODY, in a set function, with FIRST-KEYS and SECOND-KEYS bound to the keys of the two
lists. TEST is the one test, and IS-STANDARD says whether a builtin can apply it."
  `(let* ((is-standard (needs-no-callback nil test test-not))
          (test (if is-standard test (%function (binary-test test test-not))))
          (first-keys (if (or key (not is-standard)) (list-keys first key) first))
          (second-keys (if (or key (not is-standard)) (list-keys second key) second)))
     ,@body))

(defun list-keys (list key)
  "The KEY of each element of LIST, which must be a proper list."
  (%proper-length list)
  (if key (mapcar (callee key) list) list))

(defun is-among (key others test is-second)
  "Whether TEST holds between KEY and any of OTHERS. KEY comes first, unless it IS-SECOND."
  (do-while others
    (if (if is-second (funcall test (car others) key) (funcall test key (car others)))
        (return-from is-among t))
    (setq others (cdr others))))

(defmacro select-elements (list keys others is-second are-shared)
  "Inside WITH-SETS, a new list of the elements of LIST whose KEYS are among OTHERS; or, unless they
ARE-SHARED, are not. IS-SECOND says which of the two lists it is."
  `(if is-standard
       (%select ,list ,keys ,others test ,are-shared)
       (select-by test ,list ,keys ,others ,is-second ,are-shared)))

(defun select-by (test list keys others is-second are-shared)
  "SELECT-ELEMENTS, by any TEST."
  (let* ((head (cons nil nil)) (last head))
    (do-while keys
      (if (eq (is-among (car keys) others test is-second) are-shared) (add-at-end (car list) last))
      (setq list (cdr list) keys (cdr keys)))
    (cdr head)))

(defun set-result (elements tail)
  "The new list ELEMENTS before TAIL. SBCL pushes them one by one, so there they come out reversed."
  (if (%follows-clisp) (nconc elements tail) (nreconc elements tail)))

(defun union (first second &key key test test-not)
  "A list of the elements that are in either list."
  (with-sets
    ;; SBCL adds to the shorter list, unless even that has 80 elements and the test can be hashed.
    (let* ((first-size (%proper-length first))
           (second-size (%proper-length second))
           (is-sbcl (not (%follows-clisp)))
           (is-hashed (and is-sbcl is-standard (>= (min first-size second-size) 80))))
      (if (and is-sbcl (if (< first-size second-size) (not is-hashed) is-hashed))
          (set-result (select-elements second second-keys first-keys t nil)
                      (if is-hashed (reverse first) first))
          (set-result (select-elements first first-keys second-keys nil nil)
                      (if is-hashed (reverse second) second))))))

(defun intersection (first second &key key test test-not)
  "A list of the elements of FIRST that are also in SECOND."
  (with-sets
    (set-result (select-elements first first-keys second-keys nil t) '())))

(defun set-difference (first second &key key test test-not)
  "A list of the elements of FIRST that are not in SECOND."
  (with-sets
    (let ((unshared (select-elements first first-keys second-keys nil nil)))
      (if second (set-result unshared '()) first))))

(defun unshared-elements (first second key test test-not)
  "The elements that only FIRST has, and then those that only SECOND has."
  (with-sets
    (nconc (select-elements first first-keys second-keys nil nil)
           (select-elements second second-keys first-keys t nil))))

(defun set-exclusive-or (first second &key key test test-not)
  "A list of the elements that are in one list and not in the other."
  (set-result (unshared-elements first second key test test-not) '()))

(defun nset-exclusive-or (first second &key key test test-not)
  "Like SET-EXCLUSIVE-OR, but it is allowed to take the lists apart."
  (unshared-elements first second key test test-not))

(defun nunion (first second &key key test test-not)
  "Like UNION, but it is allowed to take the lists apart."
  (union first second :key key :test test :test-not test-not))

(defun nintersection (first second &key key test test-not)
  "Like INTERSECTION, but it is allowed to take FIRST apart."
  (intersection first second :key key :test test :test-not test-not))

(defun nset-difference (first second &key key test test-not)
  "Like SET-DIFFERENCE, but it is allowed to take FIRST apart."
  (set-difference first second :key key :test test :test-not test-not))

(defun subsetp (first second &key key test test-not)
  "True if every element of FIRST is in SECOND."
  (with-sets
    (if is-standard
        (%subsetp first-keys second-keys test)
        (every (lambda (key) (is-among key second-keys test nil)) first-keys))))

;;; Trees

(defun tree-equal (first second &key test test-not)
  "True if the two trees have the same shape and matching leaves."
  (if (needs-no-callback nil test test-not)
      (%tree-equal first second test)
      (same-trees-p first second (%function (binary-test test test-not)))))

(defun same-trees-p (first second test)
  "TREE-EQUAL, by any TEST. It makes no tail call, so that a circular tree exhausts the stack."
  (if (if (consp first)
          (and (consp second)
               (same-trees-p (car first) (car second) test)
               (same-trees-p (cdr first) (cdr second) test))
          (and (atom second) (funcall test first second)))
      t
      nil))

(defun rewrite-tree (tree replacement is-in-place)
  "TREE with some subtrees replaced. For each, the function REPLACEMENT gives NIL, or a cons whose
cdr is to take its place. Unless it IS-IN-PLACE, the conses on the way to a change are copied."
  (let ((found (funcall replacement tree)))
    (cond (found (cdr found))
          ((atom tree) tree)
          (t (let* ((old-tail (cdr tree))
                    (head (rewrite-tree (car tree) replacement is-in-place))
                    (tail (rewrite-tree old-tail replacement is-in-place)))
               (cond ((and (eq head (car tree)) (eq tail (cdr tree))) tree)
                     (is-in-place (rplacd (rplaca tree head) tail))
                     (t (cons head tail))))))))

(defun replace-matches (item test key sense new tree is-in-place)
  "TREE with NEW in place of each subtree that meets the criterion."
  (with-criterion
    (let ((found (cons nil new)))
      (rewrite-tree tree (lambda (subtree) (if (matchp subtree) found)) is-in-place))))

(defun subst (new old tree &key key test test-not)
  "TREE with NEW in place of each leaf or subtree that is OLD."
  (if (needs-no-callback key test test-not)
      (%subst new old tree test nil)
      (replace-matches old (binary-test test test-not) key :test new tree nil)))

(defun subst-if (new predicate tree &key key)
  "TREE with NEW in place of each leaf or subtree that satisfies PREDICATE."
  (replace-matches nil predicate key t new tree nil))

(defun subst-if-not (new predicate tree &key key)
  "TREE with NEW in place of each leaf or subtree that fails PREDICATE."
  (replace-matches nil predicate key nil new tree nil))

(defun nsubst (new old tree &key key test test-not)
  "Like SUBST, but it changes TREE itself."
  (if (needs-no-callback key test test-not)
      (%subst new old tree test t)
      (replace-matches old (binary-test test test-not) key :test new tree t)))

(defun nsubst-if (new predicate tree &key key)
  "Like SUBST-IF, but it changes TREE itself."
  (replace-matches nil predicate key t new tree t))

(defun nsubst-if-not (new predicate tree &key key)
  "Like SUBST-IF-NOT, but it changes TREE itself."
  (replace-matches nil predicate key nil new tree t))

(defun replace-keys (alist tree key test test-not is-in-place)
  "TREE with each subtree that is a key of ALIST replaced by its value."
  (if (needs-no-callback key test test-not)
      (%sublis alist tree test is-in-place)
      (let ((test (binary-test test test-not)))
        (with-criterion
          (flet ((entry (subtree)
                   (assoc (if key (funcall key subtree) subtree) alist :test test)))
            (rewrite-tree tree #'entry is-in-place))))))

(defun sublis (alist tree &key key test test-not)
  "TREE with each leaf or subtree that is a key of ALIST replaced by its value."
  (replace-keys alist tree key test test-not nil))

(defun nsublis (alist tree &key key test test-not)
  "Like SUBLIS, but it changes TREE itself."
  (replace-keys alist tree key test test-not t))
