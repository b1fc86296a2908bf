;;;; The strings chapter.

(check (list (string 'abc) (string #\a) (string nil) (make-string 2 :initial-element #\x))
       ("ABC" "a" "NIL" "xx"))
(check (list (string= 'a "A") (string= "a" "A") (string-equal "a" #\A) (string= "" "")) (T NIL T T))
(check (list (string< "abc" "abd") (string< "ab" "abc") (string< "b" "a") (string<= "ab" "ab"))
       (2 2 NIL 2))
(check (list (string/= "xxab" "ac" :start1 2) (string-greaterp 'hello "HELP" :end2 3)) (3 3))
(check (list (string-upcase "abcd" :start 1 :end 3) (string-downcase 'abc)) ("aBCd" "abc"))
(check (string-capitalize "it's 2nd o'clock, x-RAY") "It'S 2nd O'Clock, X-Ray")
(check (let ((text (copy-seq "abc"))) (list (eq text (nstring-upcase text :end 1)) text)) (T "Abc"))
(check (list (string-trim " x" " xax ") (string-left-trim '(#\a) "aba")
             (string-right-trim #(#\A) 'aba))
       ("a" "ba" "AB"))
(check (string-trim "a" "aaa") "")

;;; Only the active part of a string counts.
(defparameter *filled*
  (make-array 4 :element-type 'character :initial-contents "abcd" :fill-pointer 2))
(check (list (string= *filled* "ab") (string-upcase *filled*) (simple-string-p *filled*))
       (T "AB" NIL))
(check (progn (nstring-upcase *filled*) (list (aref *filled* 1) (aref *filled* 2))) (#\B #\c))

(check-error (string 1) type-error)
(check-error (nstring-upcase 'a) type-error)
(check-error (string= "a" "b" :start1 2) error)
(check-error (string-upcase "abc" :start 2 :end 1) error)
#+rlisp (check-error (make-string (expt 10 12)) storage-condition)
