;;;; Writing JSON that is also safe inside a <script> element.

(in-package #:rlisp/draw)

(defun write-json-string (text out)
  "Write TEXT as a JSON string, in ASCII and with no character that HTML would act on."
  (write-char #\" out)
  (loop for character across text
        for code = (char-code character)
        do (cond ((> code #xFFFF)
                  (multiple-value-bind (high low) (floor (- code #x10000) 1024)
                    (format out "\\u~x\\u~x" (+ #xD800 high) (+ #xDC00 low))))
                 ((or (not (<= 32 code 126)) (member character '(#\" #\\ #\< #\> #\&)))
                  (format out "\\u~4,'0x" code))
                 (t (write-char character out))))
  (write-char #\" out))

(defun ordinary-p (number)
  "True if NUMBER is a real that JavaScript can hold to a thousandth."
  (and (realp number) (< -1000000000000 number 1000000000000)))

(defun write-json (value out)
  "Write VALUE.  A property list is an object, any vector but a string an array, and NIL null.
A number is rounded to a thousandth, and is null if it is not ordinary."
  (etypecase value
    (null (write-string "null" out))
    (real (cond ((not (ordinary-p value)) (write-json nil out))
                ((= value (round value)) (format out "~d" (round value)))
                (t (format out "~,3f" (float value 1d0)))))
    (string (write-json-string value out))
    (vector (write-char #\[ out)
            (dotimes (index (length value))
              (when (plusp index) (write-char #\, out))
              (write-json (aref value index) out))
            (write-char #\] out))
    (cons (loop for (key item) on value by #'cddr
                for separator = #\{ then #\,
                do (format out "~c\"~(~a~)\":" separator key)
                   (write-json item out))
          (write-char #\} out))))

(defun write-difference (difference out)
  "Write the integer DIFFERENCE as source maps do: the sign in the lowest bit, then five bits
to a base-64 digit, lowest first, with 32 added to each digit but the last."
  (loop with digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/"
        for bits = (if (minusp difference) (- 1 (* 2 difference)) (* 2 difference))
          then (ash bits -5)
        do (write-char (char digits (if (< bits 32) bits (+ 32 (logand bits 31)))) out)
        until (< bits 32)))

(defun column (numbers)
  "The JSON for NUMBERS, a sequence in which NIL is a gap.  A short one is an array.  A long
one is packed: each number times SCALE, as a difference from the last, with a dot for a gap."
  (let ((numbers (coerce numbers 'vector)))
    (if (<= (length numbers) 1000)
        numbers
        (let ((scale (if (every (lambda (n) (or (not (ordinary-p n)) (= n (round n)))) numbers)
                         1
                         1000))
              (last 0))
          (list :scale scale
                :packed (with-output-to-string (out)
                          (loop for number across numbers
                                if (ordinary-p number)
                                  do (let ((scaled (round (* (rational number) scale))))
                                       (write-difference (- scaled (shiftf last scaled)) out))
                                else do (write-char #\. out))))))))
