;;;; Putting reviews into words: of one problem, or of several with their averages.

(in-package #:rlisp/solve)

(defun label (search)
  "The name of SEARCH, marked if it could be mistaken for the student's."
  (format nil "~(~a~)~:[~; (bundled)~]" search (bundled-p search)))

(defun label-run (review)
  "Give the run of REVIEW the name under which it is drawn."
  (setf (run-name (review-run review)) (label (review-search review))))

(defun write-bundled (reviews)
  "Say which of the library's functions took part in REVIEWS."
  (let ((names (in-course-order (loop for review in reviews append (review-bundled review)))))
    (when names
      (format t "~%From the bundled library, not your files: ~(~{~a~^, ~}~).~%" names))))

(defun write-finding (text)
  "Print TEXT as an item of a list."
  (format t "~%- ")
  (loop for character across text
        do (write-char character)
           (when (char= character #\Newline)
             (write-string "  ")))
  (terpri))

(defun write-reviews (scene reviews)
  "Draw REVIEWS in SCENE, and give their findings."
  (write-text scene
              (loop for review in reviews
                    for run = (copy-structure (review-run review))
                    ;; The finding says what the note does, and more.
                    when (or (assoc :reversed (review-findings review))
                             (assoc :illegal-path (review-findings review)))
                      do (setf (run-note run) nil)
                    collect run))
  (write-bundled reviews)
  (mapc #'write-finding
        (remove-duplicates (loop for review in reviews
                                 append (mapcar #'second (review-findings review)))
                           :test #'string= :from-end t)))

;;; Several mazes.  CASES has a list of reviews for each.

(defun averages (cases)
  "A (search entered expanded maintained optimal solvable) list for each search in CASES."
  (loop for reviews in (apply #'mapcar #'list cases)
        collect (rlisp/search::average-row
                 (review-search (first reviews))
                 (loop for run in (mapcar #'review-run reviews)
                       collect (list :entered (run-entered run) :expanded (run-expanded run)
                                     :maintained (run-maintained run)))
                 (count-if #'review-optimal reviews)
                 (count-if #'review-solvable reviews))))

(defun write-cases (titles cases)
  "Print the figures of each search in each of CASES, which have TITLES."
  (let ((row "~&~va  ~va ~9@a~{ ~10@a~}~%")
        (title-width (reduce #'max titles :key #'length :initial-value 4))
        (name-width (loop for review in (first cases)
                          maximize (max 6 (length (label (review-search review)))))))
    (format t row title-width "maze" name-width "search" "cost"
            '("entered" "expanded" "maintained"))
    (loop for title in titles
          for reviews in cases
          do (loop for run in (mapcar #'review-run reviews)
                   for heading = title then ""
                   do (format t row title-width heading name-width (run-name run) (cost-text run)
                              (list (run-entered run) (run-expanded run) (run-maintained run)))))))

(defun write-first-findings (titles cases)
  "Print each kind of finding on a search, or on H, once: for the first of CASES that has it."
  (let ((kinds '()))                    ; (key text title...), the newest first
    (loop for title in titles
          for reviews in cases
          do (dolist (review reviews)
               (loop for (code text) in (review-findings review)
                     for key = (if (member code '(:inadmissible :inconsistent :changed-argument))
                                   code
                                   (cons code (review-search review)))
                     for kind = (or (assoc key kinds :test #'equal)
                                    (first (push (list key text) kinds)))
                     do (pushnew title (cddr kind)))))
    (loop for (key text . places) in (reverse kinds)
          do (write-finding
              (if (and (consp key) (eq (car key) :name))
                  text
                  (format nil "In ~a~[~:; (and ~:*~d more)~]: ~a"
                          (first (last places)) (length (rest places)) text))))))

(defun write-averages (titles cases)
  "Print the figures and findings of CASES, and then the averages as a comment for the header."
  (write-cases titles cases)
  (write-bundled (reduce #'append cases))
  (write-first-findings titles cases)
  (terpri)
  (rlisp/search::write-average-rows
   (loop for (search . figures) in (averages cases) collect (cons (label search) figures))
   (length cases) "maze" ";;;; "))
