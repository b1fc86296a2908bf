;;; A maze problem as a student writes it.

(defun load-maze-problem (filename)
  (with-open-file (in filename)
    (let* ((problem (gensym)) (width (read in)) (height (read in))
           (maze (make-array (list height width))))
      (loop for y from 0 below height
            do (let ((line (read-line in)))
                 (loop for x from 0 below width
                       do (setf (aref maze y x) (char line x))
                          (case (char line x)
                            (#\S (setf (get problem 'start-state) (list x y)))
                            (#\G (setf (get problem 'goal-state) (list x y)))))))
      (setf (get problem 'maze) maze)
      problem)))

(defun successors (problem state)
  (let ((maze (get problem 'maze)) (x (first state)) (y (second state)) (result nil))
    (unless (eql (aref maze (- y 1) x) #\%) (push (list (list x (- y 1)) 'north 1) result))
    (unless (eql (aref maze (+ y 1) x) #\%) (push (list (list x (+ y 1)) 'south 1) result))
    (unless (eql (aref maze y (+ x 1)) #\%) (push (list (list (+ x 1) y) 'east 1) result))
    (unless (eql (aref maze y (- x 1)) #\%) (push (list (list (- x 1) y) 'west 1) result))
    result))

(defun make-child (node successor)
  (list (first successor)
        (append (second node) (list (second successor)))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  (equal state (get problem 'goal-state)))

(defun g (node)
  (third node))

(defun h (node goal)
  (+ (abs (- (first (first node)) (first goal)))
     (abs (- (second (first node)) (second goal)))))

(defun f (node goal)
  (+ (g node) (h node goal)))
