;;; Short-lived structures with declared single-float slots (rays that meet spheres).
(declaim (optimize (speed 3) (safety 0)))
(defstruct (vec (:constructor vec (x y z)))
  (x 0.0 :type single-float) (y 0.0 :type single-float) (z 0.0 :type single-float))
(defun minus (a b)
  (vec (- (vec-x a) (vec-x b)) (- (vec-y a) (vec-y b)) (- (vec-z a) (vec-z b))))
(defun dot (a b)
  (+ (* (vec-x a) (vec-x b)) (* (vec-y a) (vec-y b)) (* (vec-z a) (vec-z b))))
(defun meets-p (origin direction centre)
  (let ((offset (minus centre origin)))
    (> (expt (the single-float (dot offset direction)) 2)
       (* (the single-float (dot direction direction)) (- (the single-float (dot offset offset)) 0.2)))))
(let ((eye (vec 0.0 0.0 0.0))
      (centres (loop for i below 25 collect (vec (- (mod i 5) 2.0) (- (floor i 5) 2.0) 6.0))))
  (print (loop for y from -400 below 400
               sum (loop for x from -400 below 400
                         for direction = (vec (/ x 800.0) (/ y 800.0) 1.0)
                         sum (loop for centre in centres count (meets-p eye direction centre))))))
