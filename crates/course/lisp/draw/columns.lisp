;;;; Packing a long column of numbers, which viewer/columns.js unpacks.

(in-package #:rlisp/draw)

(defun ordinary-p (number)
  "True if NUMBER is a real that JavaScript can hold to a thousandth."
  (and (realp number) (< -1000000000000 number 1000000000000)))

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
