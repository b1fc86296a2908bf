;;; Compiles forms that put random parts under every special operator and macro.

(defparameter *operators*
  (sort (loop for name being the external-symbols of "CL"
              when (and (or (macro-function name) (special-operator-p name))
                        ;; Compiling this one evaluates it.
                        (not (member name '(load-time-value macrolet))))
                collect name)
        #'string<))

(defparameter *atoms*
  #(a b nil t 1 -70000 2.5 "s" :key #\c &optional &rest &key &aux &whole &body &environment
    car + aref floor values funcall apply gethash declare special for in from collect do lambda))

(defun random-part (depth)
  (case (if (plusp depth) (pick 8) 0)
    ((0 1 2) (one-of *atoms*))
    (3 (cons (random-part (1- depth)) (random-part (1- depth))))
    ((4 5) (random-parts depth))
    (t (cons (one-of *operators*) (random-parts depth)))))

(defun random-parts (depth)
  (loop repeat (pick 5) collect (random-part (1- depth))))

(dolist (operator *operators*)
  (dotimes (round *rounds*)
    (try 'eval `(lambda (a b) ,(cons operator (random-parts 3))))))

(finish)
