;;;; The characters chapter.

(check (list (char= #\a #\a #\a) (char= #\a #\A) (char-equal #\a #\A) (char< #\a #\b #\b))
       (T NIL T NIL))
(check (list (char/= #\a #\b #\a) (char-not-equal #\a #\b #\C)
             (char-lessp #\a #\B) (char>= #\b #\a))
       (NIL T T T))
(check (mapcar #'alpha-char-p (list #\a #\1 #\_ (code-char 233))) (T NIL NIL T))
(check (mapcar #'graphic-char-p '(#\a #\Space #\Newline #\Rubout)) (T T NIL NIL))
(check (list (digit-char-p #\7) (digit-char-p #\f 16) (digit-char-p #\8 8) (digit-char 11 16))
       (7 15 NIL #\B))
(check (list (digit-char 10) (digit-char (expt 10 30))) (NIL NIL))
(check (list (char-code #\A) (code-char 97) (char-name #\Space) (char-code (name-char "tab")))
       (65 #\a "Space" 9))
(check (list (character "a") (character 'a) (name-char "no such name")) (#\a #\A NIL))

;;; Only letters that pair one to one have a case: e-acute does, sharp s and micro do not.
(check (mapcar (lambda (code) (char-code (char-upcase (code-char code)))) '(97 233 223 181 255))
       (65 201 223 181 376))
(check (mapcar (lambda (code) (both-case-p (code-char code))) '(97 49 233 223 181))
       (T NIL T NIL NIL))

(check-error (char= #\a "a") type-error)
(check-error (char< #\b #\a 1) type-error)
(check-error (code-char -1) type-error)
(check-error (digit-char-p #\1 37) type-error)
(check-error (character "ab") error)
