;;;; Pathnames, and files in a temporary folder.

(defun parts (pathname)
  (list (pathname-directory pathname) (pathname-name pathname) (pathname-type pathname)))

(check (parts "/a/b/c.tar.gz") ((:absolute "a" "b") "c.tar" "gz"))
(check (parts "../x/") ((:relative :up "x") nil nil))
(check (parts ".emacs") (nil ".emacs" nil))
(check (parts "**/*.lay") ((:relative :wild-inferiors) :wild "lay"))
(check (namestring (merge-pathnames "b/c" "/a/old.lisp")) "/a/b/c.lisp")
(check (namestring (make-pathname :type "out" :defaults "runs/1.lay")) "runs/1.out")
(check (namestring (make-pathname :directory '(:relative "a") :name "b")) "a/b")
(check (enough-namestring "/a/b/c.d" "/a/") "b/c.d")
(check (list (file-namestring "a/b.c") (directory-namestring "a/b.c")) ("b.c" "a/"))
(check (list (equal #p"a/b.c" (pathname "a/b.c")) (equal #p"a" #p"b")) (t nil))
(check (format nil "~a ~s" #p"a.b" #p"a.b") "a.b #P\"a.b\"")
(check (mapcar (lambda (pattern) (pathname-match-p "/a/b/maze1.lay" pattern))
               '("/a/*/m*.lay" "/**/maze?.*" "/*/*.lay" "/a/b/*.txt"))
       (t t nil nil))
(check (namestring (translate-pathname "/src/a/b.lisp" "/src/**/*.lisp" "/bin/**/*.fasl"))
       "/bin/a/b.fasl")
(check-error (pathname 3) type-error)

(defvar *folder*
  (format nil "~a/rlisp-files-~36r/"
          (or (sb-ext:posix-getenv "TMPDIR") (sb-ext:posix-getenv "TEMP") "/tmp")
          (random (expt 36 10) (make-random-state t))))

(check (nth-value 1 (ensure-directories-exist (merge-pathnames "inner/" *folder*))) t)
(defvar *old-defaults* (shiftf *default-pathname-defaults* (truename *folder*)))

(defun save (name text &rest options)
  (let ((out (apply #'open name :direction :output options)))
    (and out (write-string text out) (close out))))

(defun contents (name)
  (with-open-file (in name)
    (let ((text (make-string (file-length in))))
      (subseq text 0 (read-sequence text in)))))

(check (progn (save "a.txt" "first") (contents "a.txt")) "first")
(check-error (save "a.txt" "again") file-error)
(check (save "a.txt" "again" :if-exists nil) nil)
(check (progn (save "a.txt" "+" :if-exists :append) (contents "a.txt")) "first+")
(check (progn (save "a.txt" "F" :if-exists :overwrite) (contents "a.txt")) "First+")
(check (progn (save "a.txt" "new" :if-exists :supersede) (contents "a.txt")) "new")
(check-error (save "none.txt" "" :if-exists :append) file-error)
(check-error (open "none.txt") file-error)
(check (open "none.txt" :if-does-not-exist nil) nil)

;; An aborted file is left as it was.
(dolist (name '(#+rlisp "a.txt" "aborted.txt"))
  (ignore-errors (with-open-file (out name :direction :output :if-exists :supersede)
                   (write-string "half" out)
                   (finish-output out)
                   (error "Stop."))))
(check (list (contents "a.txt") (probe-file "aborted.txt")) ("new" nil))

(check (with-open-file (both "a.txt" :direction :io :if-exists :overwrite)
         (list (read-char both) (write-char #\E both) (file-position both)
               (file-position both :start) (read-line both)))
       (#\n #\E 2 t "nEw"))

(defun round-trip (type integers)
  (with-open-file (out "data.bin" :direction :output :element-type type :if-exists :supersede)
    (write-sequence integers out))
  (with-open-file (in "data.bin" :element-type type)
    (loop repeat (1+ (file-length in)) collect (read-byte in nil :end))))

(check-error (round-trip '(unsigned-byte 8) '(256)) type-error)
(check (round-trip '(unsigned-byte 8) '(0 13 10 255)) (0 13 10 255 :end))
(check (round-trip '(signed-byte 16) #(-32768 -1 32767)) (-32768 -1 32767 :end))
(check (round-trip '(unsigned-byte 64) '(18446744073709551615)) (18446744073709551615 :end))

(save "inner/b.txt" "")
(check (mapcar #'enough-namestring (directory "**/*.txt")) ("a.txt" "inner/b.txt"))
(check (mapcar #'enough-namestring (directory "*/")) ("inner/"))
(check (enough-namestring (probe-file "inner/../inner")) "inner/")
(check (progn (rename-file "a.txt" "c") (list (probe-file "a.txt") (contents "c.txt"))) (nil "nEw"))
(check (< -5 (- (get-universal-time) (file-write-date "c.txt")) 600) t)

(check (progn (with-output-to-string (*standard-output*)
                (dribble "log.txt")
                (princ "kept")
                (dribble))
              (contents "log.txt"))
       "kept")

;;; Loading

(defvar *loaded* nil)
(save "program.lisp" "(in-package :keyword) (cl:push (cl:pathname-name cl:*load-truename*)
                                                     cl-user::*loaded*) (cl:provide \"program\")")
(check (list (load "program") *loaded* (package-name *package*))
       (t ("program") "COMMON-LISP-USER"))
(check (progn (require "program" "program.lisp") (length *loaded*)) 1)
(check (load "none" :if-does-not-exist nil) nil)
(check (progn (load (make-string-input-stream "(setq *loaded* :stream)")) *loaded*) :stream)
(check-error (load "none") file-error)

(mapc #'delete-file '("c.txt" "data.bin" "inner/b.txt" "log.txt" "program.lisp"))
(check (mapcar #'enough-namestring (directory "*.*")) ("inner/"))
(sb-ext:delete-directory (merge-pathnames "inner/"))
(setq *default-pathname-defaults* *old-defaults*)
(sb-ext:delete-directory *folder*)
