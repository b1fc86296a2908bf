;;;; Every search, on every kind of problem that the contract allows.  The output
;;;; is the same on rlisp and on SBCL.  Load search.lisp and more-search.lisp first.

;;; A student's helpers may have any name, and their special variables too.
(defun node-state (&rest arguments) (error "called with ~s" arguments))
(defun make-pq (&rest arguments) (error "called with ~s" arguments))
(defun best-first-search (&rest arguments) (error "called with ~s" arguments))
(defvar frontier :untouched)
(defvar visit :untouched)

;;; The problem is a graph over numbered vertices, each disguised as some kind of state.
(defvar *edges*)
(defvar *estimates*)
(defvar *disguise*)
(defvar *unmask*)
(defvar *append-path*)

(defun successors (problem state)
  (declare (ignore problem))
  (assert (eq frontier :untouched))
  (loop for (from to cost) in *edges*
        when (= from (funcall *unmask* state))
          collect (list (funcall *disguise* to) to cost)))

(defun make-child (node successor)
  (list (first successor)
        (if *append-path*
            (append (second node) (list (second successor)))
            (cons (second successor) (second node)))
        (+ (third node) (third successor))))

(defun goal-test (problem state)
  (eql (funcall *unmask* state) (get problem 'last-vertex)))

(defun h (node goal)
  (declare (ignore goal))
  (or (nth (funcall *unmask* (first node)) *estimates*) 0))

(defun f (node goal)
  (+ (third node) (h node goal)))

(defun solutions (edges goal &key estimates append-path (problem (gensym))
                                  (disguise #'identity) (unmask #'identity))
  (let ((*edges* edges) (*estimates* estimates) (*append-path* append-path)
        (*disguise* disguise) (*unmask* unmask))
    (setf (get problem 'start-state) (funcall disguise 0)
          (get problem 'last-vertex) goal)
    (append (loop for search in '(bfs ucs gbfs a* dfs ids ida*)
                  collect (funcall search problem))
            (list (weighted-a* problem 1)))))

(defun show (title solutions)
  (let ((*print-pretty* nil))
    (format t "~a~%~:{  ~12a ~s~%~}"
            title (mapcar #'list '(bfs ucs gbfs a* dfs ids ida* weighted-a*) solutions))))

(show "A cheap long way and a dear short way"
      (solutions '((0 3 10) (0 1 1) (1 0 1) (1 2 1) (2 3 1)) 3))
(show "An admissible heuristic that is not consistent"
      (solutions '((0 2 3) (0 1 1) (1 2 1) (2 3 3)) 3 :estimates '(0 4 0 0)))
(show "Ratios, floats and a cycle that costs nothing"
      (solutions '((0 1 0) (1 0 0) (1 2 1/3) (2 3 1/6) (0 3 0.75)) 3))
(show "No path" (solutions '((0 1 1) (1 0 1)) 2))
(show "The start is the goal" (solutions '((0 1 1)) 0))

(defstruct spot label)

(defun letters (vertex)
  "Names that differ only in case, so that EQUALP would confuse them."
  (copy-seq (nth vertex '("ab" "aB" "Ab" "AB"))))

(defun vertex (letters)
  (position letters '("ab" "aB" "Ab" "AB") :test #'string=))

(defun table-of (vertex)
  (let ((table (make-hash-table)))
    (setf (gethash :name table) (letters vertex))
    table))

;;; With the goal out of reach, a search ends only if it recognises states it has seen.
(defun check-variant (title &rest options)
  (let ((edges '((0 3 10) (0 1 1) (1 0 1) (1 2 1) (2 1 1) (2 3 1))))
    (format t "~a: ~:[DIFFERENT~;same~]~%" title
            (loop for goal in '(3 4)
                  always (equal (solutions edges goal) (apply #'solutions edges goal options))))))

(check-variant "Appended paths" :append-path t)
(check-variant "NIL as the problem" :problem nil)
(check-variant "Strings" :disguise #'letters :unmask #'vertex)
(check-variant "Lists, the start being NIL" :disguise #'make-list :unmask #'length)
(check-variant "Bignums" :disguise (lambda (v) (+ v (expt 10 30))) :unmask (lambda (s) (mod s 10)))
(check-variant "Vectors"
               :disguise (lambda (v) (coerce (coerce (letters v) 'list) 'vector))
               :unmask (lambda (s) (vertex (coerce s 'string))))
(check-variant "2-D arrays"
               :disguise (lambda (v) (make-array '(2 2) :initial-element (letters v)))
               :unmask (lambda (s) (vertex (aref s 1 1))))
(check-variant "Structures in lists"
               :disguise (lambda (v) (list (make-spot :label (letters v))))
               :unmask (lambda (s) (vertex (spot-label (first s)))))
(check-variant "Hash tables" :disguise #'table-of :unmask (lambda (s) (vertex (gethash :name s))))
