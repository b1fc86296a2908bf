;;;; A small assignment to edit.  docs/testing.md has all that this file can say.
;;;;
;;;; Students get starter/, any files that :support names, and the tests that are not :hidden.
;;;; solution/ must earn full marks before anything is handed out or marked.

(rlisp:defassignment "lists"
  :files ("lists.lisp")
  :forbid (reverse nreverse)
  :forbid-points 2)

(rlisp:deftest short-lists (:points 2)
  (rlisp:is (null (backwards '())) "The empty list is the same backwards.")
  (rlisp:is (equal '(c b a) (backwards '(a b c)))))

(rlisp:deftest nested-lists (:points 1 :hidden t :requires (short-lists))
  (rlisp:is (equal '(d (b c) a) (backwards '(a (b c) d)))))

(rlisp:deftest long-lists (:points 2 :requires (short-lists))
  (let ((right (loop for length in '(10 100 1000 10000)
                     for numbers = (loop for number below length collect number)
                     count (equal (reverse numbers) (backwards (copy-list numbers))))))
    (rlisp:measure "long lists reversed" right)
    (rlisp:credit (/ right 4))))
