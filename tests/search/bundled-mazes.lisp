;;;; Each search's whole answer on each bundled maze.  The output is the same on
;;;; rlisp and on SBCL.  Load search.lisp and maze.lisp first.

(let ((*print-pretty* nil))
  (loop for (name problem) in (sample-problems)
        do (dolist (search '(bfs-stats ucs-stats gbfs-stats a*-stats))
             (format t "~a ~a ~s~%" name search (funcall search problem)))))
