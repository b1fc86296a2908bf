;;; Weak tables and pointers. SBCL may keep a few dead objects, so most must go, and not all.

(defvar *kept* (loop for i below 3 collect (list i)))

(defun survivors (weakness key-of value-of)
  "How many of 200 entries are left, roughly, when only the lists of *KEPT* are reachable."
  (let ((table (make-hash-table :weakness weakness)))
    (dotimes (i 200)
      (let ((object (or (nth i *kept*) (list i))))
        (setf (gethash (funcall key-of object) table) (funcall value-of object))))
    (sb-ext:gc :full t)
    (let ((count (hash-table-count table)))
      (cond ((= count 200) :all)
            ((< count 3) :none)
            ((< count 20) :kept)))))

(check (survivors :key #'identity #'list) :kept)
(check (survivors :value #'list #'identity) :kept)
(check (survivors :key #'first #'identity) :all)
(check (survivors :key-and-value #'identity #'identity) :kept)
(check (survivors :key-and-value #'identity #'list) :none)
(check (survivors :key-or-value #'identity #'list) :kept)
(check (survivors :key-or-value #'list #'first) :all)
(check (survivors nil #'list #'list) :all)
(check (sb-ext:hash-table-weakness (make-hash-table :weakness :value)) :value)

;; A value that is reached through its key keeps the next entry.
(check (let ((table (make-hash-table :weakness :key)) (key (first *kept*)))
         (dotimes (i 50) (setf key (setf (gethash key table) (list i))))
         (setf key nil)
         (sb-ext:gc :full t)
         (loop for link = (gethash (first *kept*) table) then (gethash link table)
               while link count t))
       50)

(check (let ((dead (loop for i below 50 collect (sb-ext:make-weak-pointer (list i))))
             (alive (sb-ext:make-weak-pointer *kept*)))
         (sb-ext:gc :full t)
         (list (< (count-if #'sb-ext:weak-pointer-value dead) 10)
               (eq (sb-ext:weak-pointer-value alive) *kept*)))
       (t t))
