;;;; Time, dates, and what rlisp says about itself.

(defun call-timed (function)
  "Call FUNCTION, report what it cost on *TRACE-OUTPUT*, and return its values."
  (let ((real (get-internal-real-time))
        (run (get-internal-run-time))
        (bytes (ext:get-bytes-consed)))
    (flet ((seconds (from to) (float (/ (- to from) internal-time-units-per-second) 1d0)))
      (multiple-value-prog1 (funcall function)
        (format *trace-output* "~&Evaluation took:~%  ~,3f seconds of real time~%  ~
                                ~,6f seconds of total run time~%  ~:d bytes consed~%"
                (seconds real (get-internal-real-time))
                (seconds run (get-internal-run-time))
                (- (ext:get-bytes-consed) bytes))))))

(defmacro time (form)
  "Evaluate FORM, report the time and memory that it took, and return its values."
  `(call-timed (lambda () ,form)))

(defun room (&optional detail)
  "Report how much memory is in use."
  (declare (ignore detail))
  (multiple-value-bind (live limit) (%heap-usage)
    (format t "~&Live at the last collection: ~:d bytes~%Allocated so far: ~:d bytes~%~
               Heap limit (--max-heap): ~:d bytes~%"
            live (ext:get-bytes-consed) limit))
  (values))

;;; Dates. Universal time counts the seconds since the start of 1900, a Monday.

(defun days-before (year month)
  "The days from the start of 1900 to the first of MONTH in YEAR."
  (let ((last-february (if (> month 2) year (1- year))))
    (flet ((leap-days (year) (+ (floor year 4) (- (floor year 100)) (floor year 400))))
      (+ (* 365 (- year 1900))
         (- (leap-days last-february) (leap-days 1899))
         (svref #(0 31 59 90 120 151 181 212 243 273 304 334) (1- month))))))

(defun year-and-month (days)
  "The year and month that it is DAYS days after the start of 1900."
  (let ((year (+ 1901 (floor (* days 400) 146097)))
        (month 12))
    (do () ((<= (days-before year 1) days))
      (decf year))
    (do () ((<= (days-before year month) days) (values year month))
      (decf month))))

(defun standard-seconds-west (universal-time)
  "How far the local clock would be behind Greenwich at UNIVERSAL-TIME without daylight saving."
  (let ((year (year-and-month (floor universal-time 86400))))
    (max (%seconds-west (* 86400 (days-before year 1)))
         (%seconds-west (* 86400 (days-before year 7))))))

(defun decode-universal-time (universal-time &optional time-zone)
  "The second, minute, hour, date, month, year, day of the week (0 is Monday), whether daylight
saving is on, and the time zone in hours west of Greenwich."
  (check-type universal-time (integer 0))
  (let* ((west (if time-zone (* time-zone 3600) (%seconds-west universal-time)))
         (standard (if time-zone west (standard-seconds-west universal-time))))
    (multiple-value-bind (days seconds) (floor (- universal-time west) 86400)
      (multiple-value-bind (year month) (year-and-month days)
        (values (mod seconds 60) (mod (floor seconds 60) 60) (floor seconds 3600)
                (1+ (- days (days-before year month))) month year
                (mod days 7) (< west standard) (/ standard 3600))))))

(defun get-decoded-time ()
  "The present moment, as DECODE-UNIVERSAL-TIME gives it."
  (decode-universal-time (get-universal-time)))

(defun encode-universal-time (second minute hour date month year &optional time-zone)
  "The universal time of a moment. A YEAR below 100 is the nearest that ends in those digits."
  (check-type month (integer 1 12))
  (when (< year 100)
    (let ((earliest (- (nth-value 5 (get-decoded-time)) 50)))
      (setq year (+ earliest (mod (- year earliest) 100)))))
  (let ((local (+ second (* 60 minute) (* 3600 hour)
                  (* 86400 (+ (days-before year month) date -1)))))
    (+ local (if time-zone
                 (* time-zone 3600)
                 (%seconds-west (+ local (%seconds-west local)))))))

;;; The implementation

(defun lisp-implementation-type ()
  "The name of this Lisp."
  "rlisp")

(defun machine-instance ()
  "NIL: rlisp does not know the computer's name."
  nil)

(defun machine-version ()
  "NIL: rlisp does not know the computer's model."
  nil)

(defun software-version ()
  "NIL: rlisp does not know the operating system's version."
  nil)

(defun short-site-name ()
  "NIL: rlisp does not know where it is installed."
  nil)

(defun long-site-name ()
  "NIL: rlisp does not know where it is installed."
  nil)

(defun ext:argv ()
  "The command line, as CLISP gives it: a vector of strings."
  (coerce ext:*posix-argv* 'vector))
