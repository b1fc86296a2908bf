;;;; algorithms.lisp: telling the searches apart by what they do.
;;;;
;;;; On these graphs no two nodes tie where it matters, and no state but the goal can be
;;;; reached twice.  So every correct search passes, whatever it does with ties and repeats.

(in-package #:rlisp/grade)

(defun signposted (title estimates roads)
  "A graph of ROADS from START to GOAL, whose h is given by the property list ESTIMATES."
  (let ((graph (roads title 'start 'goal roads)))
    (setf (graph-estimates graph) (loop for (town estimate) on estimates by #'cddr
                                        collect (list (list town) estimate)))
    graph))

(defparameter *five-roads*
  (signposted "five roads, one for each way to choose"
              '(start 8  short 6  far 60  near-1 3  near-2 2  near-3 1  cheap-1 7  cheap-2 5
                lane-1 43  lane-2 42  lane-3 41  goal 0)
              '((start short 15) (start far 20) (start near-1 10) (start cheap-1 2) (start lane-1 1)
                (short goal 15)
                (far goal 70)
                (near-1 near-2 10) (near-2 near-3 10) (near-3 goal 10)
                (cheap-1 cheap-2 2) (cheap-2 goal 5)
                (lane-1 lane-2 1) (lane-2 lane-3 1) (lane-3 goal 50)))
  "SHORT has the fewest actions, CHEAP the least cost, NEAR the lowest h and FAR the highest.
LANE begins cheaply, and only h shows that it is not worth entering.")

(defparameter *second-thoughts*
  (signposted "a road that looks good only at first"
              '(start 3  lure 2  detour 9  plain 4  goal 0)
              '((start lure 1) (start plain 4) (lure detour 9) (detour goal 9) (plain goal 4)))
  "After LURE, the lowest h on the frontier is that of a node that has been waiting.")

(defun route (graph actions)
  "The towns that ACTIONS pass in GRAPH."
  (mapcar (lambda (edge) (first (third edge))) (follow-edges graph actions)))

(defun towns-entered (graph calls)
  "The towns between the start and the goal of GRAPH that CALLS give to SUCCESSORS, in order.
The symbols in CALLS are the subject's, so they are known by their names."
  (loop with towns = (set-difference (mapcar #'caar (graph-table graph)) '(start goal))
        for (name nil state) in calls
        when (and (string= name 'successors)
                  (typep state '(cons symbol null))
                  (find (first state) towns :test #'string=))
          collect it))

(defun check-greed (route entered uses-h)
  "Fail unless gbfs, which took ROUTE on the five roads and ENTERED these towns, followed h."
  (cond ((member 'near-1 route))
        ((not uses-h)
         (fail "gbfs never uses the heuristic: it calls neither h nor f, and went by ~s.  The ~
                node with the lowest h must leave the frontier first."
               route))
        ((eq (first entered) 'far)
         (fail "gbfs enters the node with the highest h, which is (far).  The node with the ~
                lowest h must leave the frontier first."))
        (t
         (fail "gbfs went by ~s~@[, as ~a would~], but h is lowest by way of (near-1).  It must ~
                order the frontier by h alone."
               route (case (first route) (cheap-1 "a*") (short "bfs"))))))

(defun check-algorithm (search solve watch)
  "Fail unless SEARCH behaves as its name says.  For a graph, SOLVE returns its actions, and WATCH
its calls of SUCCESSORS, H and F."
  (let* ((graph *five-roads*)
         (route (route graph (funcall solve graph))))
    (with-case ((graph-text graph))
      (let* ((calls (and (not (eq search 'bfs)) (funcall watch graph)))
             (entered (towns-entered graph calls))
             (uses-h (find 'successors calls :key #'first :test #'string/=)))
        (case search
          (gbfs (check-greed route entered uses-h))
          (ucs (unless (member 'lane-2 entered)
                 (fail "ucs is not a uniform-cost search: it never entered (lane-2), whose path ~
                        costs 2, before the goal at 9.  It must order the frontier by path cost ~
                        alone, with no heuristic.")))
          (a* (when (member 'lane-2 entered)
                (fail "a* ~:[never uses the heuristic~;does not follow the heuristic~]: like ~
                       ucs, it entered (lane-2), where f is 44, though the goal costs 9.  The ~
                       node with the lowest f must leave the frontier first."
                      uses-h)))))))
  (when (eq search 'gbfs)
    (let ((graph *second-thoughts*))
      (when (member 'detour (route graph (funcall solve graph)))
        (with-case ((graph-text graph))
          (fail "gbfs entered (detour), whose h is 9, while (plain) was waiting with 4.  It must ~
                 take the lowest h of the whole frontier, not of the newest nodes."))))))

(define-search-test "other problems" (search)
  (require-function search)
  (let ((solves-mazes (corner-reading search))
        (own (unless-it-fails (own-problem))))
    (try-each (lambda (path-order)
                (flet ((solve (graph)
                         (solve-graph search graph own path-order
                                      (and solves-mazes (eq graph (first *graphs*)))))
                       (watch (graph)
                         (ask-on-graph search graph own path-order '(successors h f))))
                  (noting-slips
                   (mapc #'solve (if *briefly* (subseq *graphs* 0 5) *graphs*))
                   (check-algorithm search #'solve #'watch)
                   (unless *briefly*
                     (solve-samples search own path-order)))))
              '(:own :newest-first :oldest-first))))
