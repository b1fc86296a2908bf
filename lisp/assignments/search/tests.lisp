;;;; The search assignment: four searches, and a maze for them to solve.
;;;;
;;;;   rlisp handout search search.zip   writes the students' copy
;;;;   rlisp grade class.zip             marks a class
;;;;
;;;; Its tests are built into rlisp, and docs/marking.md says what each one asks for.  A copy of this
;;;; folder may leave some out, change their points, and add tests, mazes and a problem of its own.

(rlisp:defassignment "search" :files ("maze.lisp" "search.lisp"))

(rlisp:deftest "header comment" (:points 0.25 :built-in t))
(rlisp:deftest "statistics comment" (:points 0.25 :built-in t))
(rlisp:deftest "files load" (:points 0.1 :built-in t))
(rlisp:deftest "required functions" (:points 0.25 :built-in t))
(rlisp:deftest "problem functions" (:points 0.25 :built-in t))
(rlisp:deftest "h is admissible" (:points 0.4 :built-in t))
(rlisp:deftest "no global variables" (:points 0.5 :built-in t))

(rlisp:deftest "bfs: mazes" (:points 0.5 :built-in t))
(rlisp:deftest "bfs: unreachable goal" (:points 0.15 :built-in t))
(rlisp:deftest "bfs: start is the goal" (:points 0.1 :built-in t))
(rlisp:deftest "bfs: other problems" (:points 0.4 :built-in t))
(rlisp:deftest "bfs: stats function" (:points 0.1 :built-in t))

(rlisp:deftest "ucs: mazes" (:points 0.5 :built-in t))
(rlisp:deftest "ucs: unreachable goal" (:points 0.15 :built-in t))
(rlisp:deftest "ucs: start is the goal" (:points 0.1 :built-in t))
(rlisp:deftest "ucs: other problems" (:points 0.4 :built-in t))
(rlisp:deftest "ucs: stats function" (:points 0.1 :built-in t))

(rlisp:deftest "gbfs: mazes" (:points 0.5 :built-in t))
(rlisp:deftest "gbfs: unreachable goal" (:points 0.15 :built-in t))
(rlisp:deftest "gbfs: start is the goal" (:points 0.1 :built-in t))
(rlisp:deftest "gbfs: other problems" (:points 0.4 :built-in t))
(rlisp:deftest "gbfs: stats function" (:points 0.1 :built-in t))

(rlisp:deftest "a*: mazes" (:points 0.5 :built-in t))
(rlisp:deftest "a*: unreachable goal" (:points 0.15 :built-in t))
(rlisp:deftest "a*: start is the goal" (:points 0.1 :built-in t))
(rlisp:deftest "a*: other problems" (:points 0.4 :built-in t))
(rlisp:deftest "a*: stats function" (:points 0.1 :built-in t))
