;;; A dynamic scope takes nothing from the heap, and nothing from the machine's stack.
(defvar *level* 0)
(defun ignore-condition (condition) condition)

(defmacro try-scope (&rest opening)
  "Prints how deep the scope nests, and the bytes that it allocates each time."
  `(labels ((down (n) (if (= n 0) 0 (1+ (,@opening (down (1- n))))))
            (bytes ()
              (let ((before (ext:get-bytes-consed)))
                (dotimes (i 10000) (down 2))
                (floor (- (ext:get-bytes-consed) before) 10000))))
     (bytes) ; Machine code counts as allocated, so it is made first.
     (format t "~A ~D ~D~%" ',(first opening) (min (bytes) (bytes)) (down 1000000))))

(defmacro protected (form) `(unwind-protect ,form (incf *level*)))
(defmacro handled (form) `(handler-case ,form (error () 0)))

(try-scope catch 'tag)
(try-scope protected)
(try-scope progv '(*level*) '(1))
(try-scope let ((*level* n)))
(try-scope handled)
(try-scope handler-bind ((error #'ignore-condition)))
