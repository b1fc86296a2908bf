;;;; pacman.lisp: Pac-Man eats every dot, in as few moves as he can.
;;;;
;;;; The problem is the one that `rlisp solve` uses: read lisp/problems/pacman.lisp.
;;;;
;;;;   rlisp pacman.lisp [-- LAYOUT...]   the fewest moves for each layout
;;;;   rlisp pacman.lisp search.lisp      the report

(load #+rlisp (rlisp:library-file "problems/pacman.lisp")
      #-rlisp (merge-pathnames "../lisp/problems/pacman.lisp" *load-truename*))

(defun sample-problems ()
  "Two small layouts."
  (list (list "corners" (make-pacman-problem '("%%%%%%%%%"
                                               "%.  %  .%"
                                               "% %   % %"
                                               "% % P % %"
                                               "%.  %  .%"
                                               "%%%%%%%%%")))
        (list "alleys" (make-pacman-problem '("%%%%%%%%%%%%%"
                                              "%. .%   . %.%"
                                              "% %%% %%% % %"
                                              "%.    P%.   %"
                                              "% %%% %%%%% %"
                                              "%  .%    . .%"
                                              "%%%%%%%%%%%%%")))))

#+rlisp
(when (rlisp:main-file-p)
  (require "search")
  (loop for (name problem) in (or (loop for file in (rlisp:command-line-arguments)
                                        collect (list file (load-pacman-problem file)))
                                  (sample-problems))
        do (format t "~a: ~:[a dot is out of reach~;~:*~d moves~]~%" name (second (a* problem)))))
