;;;; draw.lisp: pictures of a search, for `rlisp solve` and for the REPL.
;;;;
;;;;   (require "draw")
;;;;   (draw-search (load-maze-problem "my.lay") 'a*)
;;;;   (draw-search problem '(bfs a*) :svg "race.svg" :html "race.html")

(unless (find-package '#:rlisp/wrappers)
  (load (rlisp:library-file "search/wrappers.lisp")))

(defpackage #:rlisp/draw (:use #:common-lisp #:rlisp/wrappers) (:export #:replay-json))
(in-package #:rlisp/draw)

(eval-when (:compile-toplevel :load-toplevel :execute)
  (import '(cl-user::draw-search cl-user::successors cl-user::goal-test
            cl-user::start-state cl-user::goal-state
            cl-user::maze cl-user::dog-maze cl-user::puzzle cl-user::get-maze)))

(import '(rlisp.system::%terminal-columns rlisp.system::%show-progress))

(when (notany #'fboundp '(cl-user::bfs cl-user::ucs cl-user::gbfs cl-user::a*))
  (require "search"))

(load (rlisp:library-file "draw/run.lisp"))
(load (rlisp:library-file "draw/recorder.lisp"))
(load (rlisp:library-file "draw/scene.lisp"))
(load (rlisp:library-file "draw/text.lisp"))
(load (rlisp:library-file "draw/svg.lisp"))
(load (rlisp:library-file "draw/html.lisp"))

(defun record-runs (problem searches)
  "The run of each of SEARCHES, a function name or a list of them, on PROBLEM."
  (loop for search in (if (listp searches) searches (list searches))
        collect (record-run problem search)))

(defun replay-json (problem &optional (searches 'cl-user::a*) &key (title problem))
  "Run SEARCHES on PROBLEM, and return their replay as a string of JSON for draw/viewer/."
  (let* ((*keep-visits* t)
         (runs (record-runs problem searches)))
    (with-output-to-string (out)
      (write-replay (make-scene-of problem runs (princ-to-string title)) runs out))))

(defun draw-search (problem &optional (searches 'cl-user::a*) &key svg html)
  "Run SEARCHES, a function name or a list of them, on PROBLEM, and print what they did.
Also write a picture to the file SVG and a replay to the file HTML, if those are given.
Mazes, dog mazes and sliding puzzles are drawn.  Any other problem gets its figures, and in
the replay its search tree."
  (let* ((*keep-visits* html)
         (runs (record-runs problem searches))
         (scene (make-scene-of problem runs (princ-to-string problem))))
    (write-text scene runs)
    (loop for (file writer) in (list (list svg #'write-svg) (list html #'write-html))
          when file
            do (with-open-file (out file :direction :output :if-exists :supersede)
                 (funcall writer scene runs out)))
    (values)))

(provide "draw")
