;;;; The bundled files, which a program can read and cannot change.

(check (with-open-file (in (rlisp:library-file "mazes/tiny.lay")) (integerp (read in))) t)
(check (probe-file (rlisp:library-file "mazes/none.lay")) nil)
(check (namestring (probe-file (rlisp:library-file "draw/../mazes"))) "/<rlisp>/mazes/")
(check (file-namestring (first (directory (rlisp:library-file "mazes/t*.lay")))) "tiny.lay")
(check-error (open (rlisp:library-file "new.lisp") :direction :output :if-exists :supersede)
             file-error)
(check-error (delete-file (rlisp:library-file "search.lisp")) file-error)
(check-error (load "search.lisp") file-error)
