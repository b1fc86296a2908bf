;;; Places where Lisps can differ.

;;; An error in an expander

(define-condition refusal (error) ((reason :initarg :reason :reader reason)))
(defmacro refuse () (error 'refusal :reason 7))
(defmacro take-apart (x) (car x))
(define-setf-expander refused-place () (error 'refusal :reason 8))

(check (handler-case (eval '(refuse)) (refusal (condition) (reason condition))) 7)
(check-error (eval '(list (refuse))) refusal)
(check-error (eval '(take-apart 1)) type-error)
(check-error (eval '(setf (refused-place) 1)) refusal)
#-sbcl
(check-error (refuse 1) program-error)

;;; The home folder

(check (equal (probe-file "~/") (probe-file (user-homedir-pathname))) t)
(check (namestring (merge-pathnames "~/a.lisp" "/b/")) "~/a.lisp")

;;; Backquote

(dolist (text '("`(GO ,DIR ,@MORE)" "`(A B)" "`(A (B ,C) ,@D E)" "`(,A . B)" "`(DEFUN ,A ,B)" "`#(A ,B)"
                "`(A ',B ,(LIST 1))" "`(LET ((,A 1))
   ,@B)"))
  (eval `(check (write-to-string (read-from-string ,text) :pretty t) ,text)))

#+rlisp (check (prin1-to-string '`(a ,b ,@c)) "`(A ,B ,@C)")

;;; Feature tests

(check (read-from-string "(#+(and allegro (version>= 8 2)) 1 2)") (2) 37)
(check (values (read-from-string "#+(or common-lisp (version>= 8 2)) 1")) 1)
(check-error (read-from-string "#+(and common-lisp (version>= 8 2)) 1") error)

;;; The parameters of FORMAT

(check (format nil "~vd|~va|~v@a|~vb" (log 9 10) 7 4.5 'a 7/2 'b 3d0 1) "7|A    |   B|  1")
(check (format nil "~2,0d ~,2d ~,,0:d" 777 7 77) "777 7 77")
(check-error (format nil "~vd" 'a 7) error)

;;; A misspelt option of a slot

(check (let ((*error-output* (make-broadcast-stream)))
         (eval '(defclass box () ((size :initargs :size :initform 1))))
         (slot-value (make-instance 'box) 'size))
       1)
