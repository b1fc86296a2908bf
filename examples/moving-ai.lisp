;;;; moving-ai.lisp: eight-way paths on the game maps of the Moving AI benchmarks.
;;;;
;;;; The problem is the one that `rlisp solve` uses: read lisp/problems/moving-ai.lisp.
;;;;
;;;;   rlisp moving-ai.lisp                        two paths on a small map
;;;;   rlisp moving-ai.lisp -- X.map X.map.scen    each scenario, beside its published length
;;;;   rlisp moving-ai.lisp search.lisp            the report

(load #+rlisp (rlisp:library-file "problems/moving-ai.lisp")
      #-rlisp (merge-pathnames "../lisp/problems/moving-ai.lisp" *load-truename*))

(defun sample-problems ()
  "Two routes on a small map."
  (let ((terrain (make-terrain '("................"
                                 "....TT......@..."
                                 "...TTTT.....@..."
                                 "....TT...@@@@..."
                                 "............@..."
                                 ".......T....@..."
                                 "................"))))
    (list (list "past the trees" (make-route terrain '(0 2) '(10 1)))
          (list "round the wall" (make-route terrain '(10 2) '(15 4))))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (destructuring-bind (&optional map scenarios) (rlisp:command-line-arguments)
    (if map
        (loop with terrain = (load-terrain map)
              for (start goal length) in (load-scenarios (or scenarios (format nil "~a.scen" map)))
              do (format t "~a to ~a: ~,5f, published ~,5f~%"
                         start goal (second (a* (make-route terrain start goal))) length))
        (loop for (name problem) in (sample-problems)
              do (format t "~a: ~{~(~{~a~^ ~}~) (~,3f)~}~%" name (a* problem))))))
