;;;; The numbers chapter.

;;; The tower
(check (list (+) (*) (- 5) (/ 4) (- 0.0) (/ 6 4) (/ 6 -3) (+ 1/2 1/2)) (0 1 -5 1/4 -0.0 3/2 -2 1))
(check (list (1+ most-positive-fixnum) (1- most-negative-fixnum) (- most-negative-fixnum))
       (4611686018427387904 -4611686018427387905 4611686018427387904))
(check (list (abs most-negative-fixnum) (/ most-negative-fixnum -1) (floor most-negative-fixnum -1))
       (4611686018427387904 4611686018427387904 4611686018427387904))
(check (eq (- (1+ most-positive-fixnum) 1) most-positive-fixnum) T)
(check (list (+ 1/2 0.25) (+ 1.0 1d0) (* 0 1.5) (+ 0.1 0.2) (+ 0.1d0 0.2d0))
       (0.75 2.0d0 0.0 0.3 0.30000000000000004d0))
(check (list (* #c(0 1) #c(0 1)) (/ #c(1 2) #c(3 4)) (+ #c(1 2) 0.5) (complex 1 0) (complex 1.0))
       (-1 #C(11/25 2/25) #C(1.5 2.0) 1 #C(1.0 0.0)))
(check (list (conjugate #c(1 2)) (imagpart 2.5) (abs #c(3 4)) (signum -2.5) (signum 7/2))
       (#C(1 -2) 0.0 5.0 -1.0 1))
(check (list (numerator -6/4) (denominator -6/4) (denominator 5)) (-3 2 1))
(check-error (+ 1 nil) type-error)
(check-error (* 'a) type-error)

;;; Comparison is exact, whatever the types.
(check (list (= 1 1.0 1d0) (= 1/10 0.1) (< 16777216.0 16777217) (= (expt 2 70) (float (expt 2 70))))
       (T NIL T T))
(check (list (/= 1 2 1) (/= 1 2 3) (<= 1 1 2) (= #c(1.0 0.0) 1) (< (expt 10 400) 1d308))
       (NIL T T T NIL))
(check (list (max 1 2.0 3/2) (min 1 2.0) (zerop -0.0) (minusp -0.0) (plusp 1/9)) (2.0 1 T NIL T))
(check-error (apply #'< '(2 1 a)) type-error)
(check-error (max #c(1 2)) type-error)

;;; Rounding
(check (floor -7 2) -4 1)
(check (ceiling 7 2) 4 -1)
(check (truncate -7/2) -3 -1/2)
(check (floor 5.5 2) 2 1.5)
(check (ffloor 7 2) 3.0 1)
(check (mapcar #'round '(0.5 1.5 2.5 -2.5 7/2 1e10)) (0 2 2 -2 4 10000000000))
(check (list (mod -7 2) (rem -7 2) (mod 7 -2) (mod 5.5 -2) (mod (expt 10 30) 7)) (1 -1 -1 -0.5 1))

;;; Traps
(check-error (/ 1 0) division-by-zero)
(check-error (/ 1.0 0) division-by-zero)
(check-error (mod 1 0) division-by-zero)
(check-error (expt 0 -1) division-by-zero)
(check-error (/ 0.0 0.0) floating-point-invalid-operation)
(check-error (* 1e38 10) floating-point-overflow)
(check-error (exp 1000) floating-point-overflow)
(check (handler-case (/ 3 (read-from-string "0"))
         (division-by-zero (c) (arithmetic-error-operands c)))
       (3 0))
(check (list (> sb-ext:single-float-positive-infinity (expt 10 99))) (T))

;;; Roots, powers and logarithms
(check (list (sqrt 9) (sqrt -4) (sqrt 2d0) (sqrt #c(3 4)) (isqrt 99) (isqrt (expt 10 40)))
       (3.0 #C(0.0 2.0) 1.4142135623730951d0 #C(2.0 1.0) 9 100000000000000000000))
(check (list (expt 2 100) (expt 2/3 -2) (expt 2.0 3) (expt 4 1/2) (expt #c(0 1) 3))
       (1267650600228229401496703205376 9/4 8.0 2.0 #C(0 -1)))
(check (list (expt 0 0) (expt 2.5 0) (expt -1 (1+ (expt 10 30))) (expt 1 (expt 10 30)))
       (1 1.0 -1 1))
(check (list (log 8 2) (log 1) (log -1) (log 1000 10) (round (log (expt 10 400) 10)))
       (3.0 0.0 #C(0.0 3.1415927) 3.0 400))
(check (list (minusp (imagpart (asin 2))) (plusp (imagpart (acos 2))) (expt #c(0.0 0.0) 2.0))
       (T T #C(0.0 0.0)))
(check (list (sin 0) (cos pi) (atan 1 1) (atan 0 -1) (exp 1) (phase -1))
       (0.0 -1.0d0 0.7853982 3.1415927 2.7182817 3.1415927))

;;; Bits and bytes
(check (list (logand) (logand 12 10) (logior 12 10) (logxor 12 10) (lognot 0) (logandc2 12 10))
       (-1 8 14 6 -1 4))
(check (list (ash 1 62) (ash -5 -1) (ash -1 (- (expt 10 30))) (logcount -8) (integer-length -256))
       (4611686018427387904 -3 -1 3 8))
(check (list (ldb (byte 4 4) #xAB) (dpb 1 (byte 4 4) #xAB) (ldb (byte 64 0) -1) (logbitp 200 -1))
       (10 27 18446744073709551615 T))
(check (let ((cell (list 0))) (list (setf (ldb (byte 4 4) (car cell)) 255) cell)) (255 (240)))
(check (let ((n 255)) (setf (mask-field (byte 4 4) n) 0) n) 15)
(check (list (boole boole-xor 12 10) (boole boole-c1 12 10) (gcd 12 -18) (lcm 4 -6) (lcm 0 3))
       (6 -13 6 12 0))

;;; Floats
(check (list (float 1/3) (float 1/3 1d0) (float 1d0) (rational 0.1) (rationalize 0.1))
       (0.33333334 0.3333333333333333d0 1.0d0 13421773/134217728 1/10))
(check (decode-float -6.0) 0.75 3 -1.0)
(check (integer-decode-float 1d0) 4503599627370496 -52 1)
(check (list (scale-float 1.0 10) (float-sign -2.0 3.0) (float-digits 1d0) (float-precision 0.0))
       (1024.0 -3.0 53 0))
(check (list single-float-epsilon double-float-negative-epsilon most-positive-single-float)
       (5.960465e-8 5.551115123125784d-17 3.4028235e38))

;;; PARSE-INTEGER
(check (parse-integer " -42 ") -42 5)
(check (parse-integer "ff" :radix 16) 255 2)
(check (parse-integer "a12b" :start 1 :junk-allowed t) 12 3)
(check (parse-integer "x" :junk-allowed t) NIL 0)
(check (parse-integer "123456789012345678901234567890" :end 25) 1234567890123456789012345 25)
(check-error (parse-integer "1.5") parse-error)
(check-error (parse-integer "+") parse-error)

;;; A seed gives the numbers that it gives on SBCL.
(defun draws (seed &rest limits)
  (let ((state (sb-ext:seed-random-state seed)))
    (mapcar (lambda (limit) (random limit state)) limits)))
(check (draws 42 100 1.0 1d0 1 10 64 (expt 2 40) 6)
       (51 0.9014286 0.36686967086213906d0 0 7 60 86569440870 1))
(check (draws (expt 2 40) 1000 1000) (385 784))
(check (draws 7 (expt 10 23) (expt 2 64) (1+ (expt 2 64)) (expt 2 96) (expt 3 70) 1000)
       (11531382936397932970521 5883999051581199939 16808116392642079929
        39702853640376221225794210327 225198833350858117352604596697642 904))
(check (let ((copy (make-random-state))) (= (random 1000000) (random 1000000 copy))) T)
(check-error (random 0) type-error)
(check-error (random 1/2) type-error)

;;; An integer that is too big is refused before it is computed.
#+rlisp (check-error (expt 10 (expt 10 12)) storage-condition)
#+rlisp (check-error (ash 1 (expt 10 12)) storage-condition)
#+rlisp (check-error (ldb (byte (expt 10 12) 0) -1) storage-condition)
#+rlisp (check-error (do ((n 3 (* n n))) (nil)) storage-condition)
#+rlisp (check-error (expt #c(1 1) (expt 10 12)) storage-condition)

;;; Masked traps

(defvar *zero* 0.0)
(check (sb-int:with-float-traps-masked (:divide-by-zero :overflow)
         (list (> (/ 1.0 *zero*) most-positive-double-float)
               (< (* (- *zero* 1e30) 1e30) most-negative-double-float)))
       (t t))
(check (sb-int:with-float-traps-masked (:invalid)
         (let ((nan (/ *zero* *zero*)))
           (loop repeat 3000 count (or (= nan nan) (< nan 1.0) (> nan 1.0)))))
       0)
(check-error (sb-int:with-float-traps-masked (:overflow) (/ 1.0 *zero*)) division-by-zero)
