;;; The bytes and the characters of files: external formats, line ends, positions and blocks.

(defun put-bytes (&rest bytes)
  "Make BYTES the contents of the file."
  (with-open-file (out "text" :direction :output :if-exists :supersede
                              :element-type '(unsigned-byte 8))
    (dolist (byte bytes) (write-byte byte out))))

(defun file-bytes ()
  "The contents of the file."
  (with-open-file (in "text" :element-type '(unsigned-byte 8))
    (loop for byte = (read-byte in nil) while byte collect byte)))

(defun codes (string)
  "The codes of the characters of STRING."
  (map 'list #'char-code string))

(defun bytes-written (format &rest codes)
  "The bytes of a file of the characters CODES."
  (with-open-file (out "text" :direction :output :if-exists :supersede :external-format format)
    (write-string (map 'string #'code-char codes) out))
  (file-bytes))

(defmacro reading ((format &rest bytes) &body body)
  "Run BODY with IN open on a file of BYTES."
  `(progn (put-bytes ,@bytes)
          (with-open-file (in "text" :external-format ,format) ,@body)))

(defun rest-codes (in)
  "The codes of the characters that are left in the stream IN."
  (loop for character = (read-char in nil) while character collect (char-code character)))

(defun line-codes (in)
  "The codes of each line that is left in the stream IN."
  (loop for line = (read-line in nil) while line collect (codes line)))

;;; A named format is obeyed in both directions

(loop for (format codes bytes)
        in '((:latin-1 (233 128 13 10 255) (233 128 13 10 255))
             (:iso-8859-1 (239 187 191 97) (239 187 191 97))
             (:latin-1 (255 254 97 0) (255 254 97 0))
             (:utf-8 (233 8364 128512) (195 169 226 130 172 240 159 152 128))
             (:utf-8 (97 0 98 0) (97 0 98 0))
             (:utf-8 (65279 97) (239 187 191 97))
             (:us-ascii (97 13 10) (97 13 10))
             (:cp1252 (8364) (128))
             (:cp1251 (1087) (239))
             (:koi8-r (1087 1088 1080) (208 210 201))
             (:latin-2 (322) (179))
             (:latin-9 (8364) (164))
             (:iso-8859-9 (287 128) (240 128))
             (:mac-roman (233) (142))
             (:shift_jis (34920 97) (149 92 97))
             (:euc-jp (26085) (198 252))
             (:gbk (20013) (214 208))
             (:utf-16be (955 128512) (3 187 216 61 222 0))
             (:utf-16le (97 13 10) (97 0 13 0 10 0))
             (:ucs-2be (955) (3 187))
             (:utf-32le (955) (187 3 0 0))
             (:utf-32be (128512) (0 1 246 0)))
      do (harness-check `(bytes-written ,format ,@codes) (list bytes))
         (harness-check `(reading (,format ,@bytes) (rest-codes in)) (list codes)))

(check (let ((all (loop for code below 256 collect code)))
         (equal (apply #'bytes-written :latin-1 all)
                (with-open-file (in "text" :external-format :latin-1) (rest-codes in))))
       t)
(check (with-open-file (io "text" :direction :io :if-exists :supersede :external-format :latin-1)
         (write-char (code-char 233) io)
         (file-position io 0)
         (list (char-code (peek-char nil io)) (char-code (read-char io)) (stream-external-format io)))
       (233 233 :latin-1))

;;; Or else it is refused

(check-error (bytes-written :latin-1 233 955) stream-error)
(check-error (bytes-written :us-ascii 233) stream-error)
(check-error (bytes-written :koi8-r 233) stream-error)
(check-error (reading (:utf-8 97 233 98) (read-line in)) stream-error)
(check-error (reading (:utf-8 237 160 128) (read-char in)) stream-error)
(check-error (reading (:us-ascii 233) (read-char in)) stream-error)
(check-error (reading (:utf-16le 0 220 97 0) (read-char in)) stream-error)
(check-error (reading (:nonesuch 97) (read-char in)) error)
(check-error (bytes-written :nonesuch 98) error)
#+rlisp (check (file-bytes) (97))
(check (bytes-written '(:ascii :replacement #\?) 97 233) (97 63))
(check (reading ('(:utf-8 :replacement #\?) 97 255 98) (rest-codes in)) (97 63 98))
#+rlisp
(progn
  (check-error (reading (:utf-8 97 195) (read-line in)) stream-error)
  (check-error (bytes-written :ucs-2le 128512) stream-error)
  (check-error (bytes-written '(:utf-8 :newline :cr) 10) error)
  (check (bytes-written '(:latin-1 :newline :crlf) 97 10) (97 13 10))
  (check (reading ('(:latin-1 :newline :crlf) 97 13 10 13) (rest-codes in)) (97 10 13))
  ;; As iconv has it.
  (check (bytes-written :utf-16 97) (255 254 97 0))
  (check (reading (:utf-16 254 255 0 97) (rest-codes in)) (97)))

;;; Line ends

(check (reading (:default 97 13 98 10 13) (rest-codes in)) (97 13 98 10 13))
(check (reading (:default 97 13 98 10 13) (line-codes in)) ((97 13 98) (13)))
(check (reading (:default 34 97 13 98 10 99 34) (codes (read in))) (97 13 98 10 99))
#+rlisp
(progn
  (check (reading (:default 97 13 10 13 13 10) (rest-codes in)) (97 10 13 10))
  (check (reading (:default 97 13 10 13 13 10) (line-codes in)) ((97) (13)))
  (check (reading (:latin-1 97 13 10 13 13 10) (line-codes in)) ((97) (13)))
  (check (reading (:latin-1 97 13 10 98) (line-codes (make-concatenated-stream in))) ((97) (98)))
  (check (reading (:default 13 10 97)
           (unread-char (read-char in) in)
           (list (file-position in) (read-char in) (file-position in)))
         (0 #\Newline 2)))

;;; Positions and lengths are the file's own

(check (reading (:latin-1 233 224 10 115 10)
         (list (progn (read-line in) (file-position in)) (file-length in)
               (progn (file-position in 1) (line-codes in))))
       (3 5 ((224) (115))))
(check (reading (:default 195 169 13 10 98)
         (list (progn (peek-char nil in) (file-position in))
               (progn (read-line in) (file-position in))
               (file-length in)))
       (0 4 5))
(check (reading (:utf-16le 97 0 98 0) (read-char in) (list (file-position in) (file-length in)))
       (2 4))
;; CLISP confirms this. SBCL writes where its reading ahead has got to.
#-sbcl
(check (progn (put-bytes 97 98 10 99 100 10)
              (with-open-file (io "text" :direction :io :if-exists :overwrite)
                (read-line io)
                (write-char #\x io)
                (list (file-position io) (read-char io))))
       (4 #\d))
#-sbcl (check (file-bytes) (97 98 10 120 100 10))
#+rlisp
(progn
  (check (reading (:default 255 254 97 0 10 0 98 0)
           (list (progn (file-position in 6) (read-line in))
                 (progn (file-position in :start) (read-line in))
                 (file-position in) (stream-external-format in)))
         ("b" "a" 6 :utf-16le))
  (check (reading (:default 239 187 191) (listen in)) nil)
  (check (reading (:default 97 10 233 116 233 10) (file-position in 2) (line-codes in))
         ((233 116 233)))
  ;; Landing inside a character does not make the file Latin-1.
  (check-error (reading (:default 97 195 169 195 169) (file-position in 2) (read-line in))
               stream-error))

;;; An open file sees what is added to it

(check (reading (:default 97 10)
         (list (read-line in) (read-line in nil :end) (listen in)
               (with-open-file (out "text" :direction :output :if-exists :append)
                 (write-line "two" out))
               (file-length in) (read-line in nil :end)))
       ("a" :end nil "two" 6 "two"))

;;; Blocks

(defun read-into (sequence type &rest options)
  "What READ-SEQUENCE gives for the file as elements of TYPE, the sequence, and the position."
  (with-open-file (in "text" :element-type type)
    (list (apply #'read-sequence sequence in options) (coerce sequence 'list) (file-position in))))

(defun zeros (length type)
  "A vector for elements of TYPE."
  (make-array length :element-type type :initial-element 0))

(put-bytes 1 2 255 255 5 0)
(check (read-into (zeros 4 '(unsigned-byte 8)) '(unsigned-byte 8) :start 1 :end 3) (3 (0 1 2 0) 2))
(check (read-into (zeros 4 '(signed-byte 16)) '(signed-byte 16)) (3 (513 -1 5 0) 3))
(check (read-into (zeros 3 '(unsigned-byte 16)) '(unsigned-byte 8)) (3 (1 2 255) 3))
(check (read-into (zeros 3 t) '(signed-byte 8)) (3 (1 2 -1) 3))
(check (read-into (list 0 0 0) '(unsigned-byte 8) :start 1) (3 (0 1 2) 2))
(check (let ((whole (zeros 5 '(unsigned-byte 8))))
         (read-into (make-array 3 :element-type '(unsigned-byte 8) :fill-pointer 2
                                  :displaced-to whole :displaced-index-offset 1)
                    '(unsigned-byte 8))
         (coerce whole 'list))
       (0 1 2 0 0))
(check-error (read-into (zeros 3 '(unsigned-byte 8)) '(unsigned-byte 8) :end 4) error)
(check-error (read-into (zeros 3 '(unsigned-byte 8)) '(signed-byte 8)) type-error)
(check (reading (:utf-8 97 195 169 10 98 99)
         (let ((string (make-string 5 :initial-element #\-)))
           (list (read-sequence string in :start 1) (codes string) (read-char in))))
       (5 (45 97 233 10 98) #\c))

(dolist (type '((unsigned-byte 8) (unsigned-byte 32) (signed-byte 64)))
  (harness-check
   `(let ((written (zeros 100000 ',type)) (read (zeros 100001 ',type)))
      (replace written (loop for number from 1 to 100 collect number) :start1 99900)
      (with-open-file (out "text" :direction :output :if-exists :supersede :element-type ',type)
        (write-byte 7 out)
        (write-sequence written out :start 1))
      (with-open-file (in "text" :element-type ',type)
        (list (file-length in) (read-byte in) (read-sequence read in :start 1)
              (mismatch written read))))
   '((100000 7 100000 100000))))

(flet ((check-bytes (type good bad)
         (harness-check
          `(with-open-file (file "text" :direction :io :if-exists :supersede :element-type ',type)
             (dolist (byte ',good) (write-byte byte file))
             (list (loop for byte in ',bad always (nth-value 1 (ignore-errors (write-byte byte file))))
                   (progn (file-position file 0) (loop repeat ,(length good) collect (read-byte file)))))
          `((t ,good)))))
  (check-bytes '(unsigned-byte 8) '(0 128 255) '(-1 256 1.0 1d0))
  (check-bytes '(signed-byte 16) '(-32768 -256 -1 0 128 32767) '(-32769 32768))
  (check-bytes '(unsigned-byte 64) (list (expt 2 63) (1- (expt 2 64))) (list (expt 2 64))))

;;; Source files

(check (progn (apply #'put-bytes (substitute 0 48 (codes "(defparameter *loaded* \"a0b\")")))
              (load "text")
              (codes (symbol-value '*loaded*)))
       (97 0 98))
(check (progn (apply #'put-bytes (substitute 208 48 (codes "(defparameter *loaded* \"0\")")))
              (load "text" :external-format :koi8-r)
              (codes (symbol-value '*loaded*)))
       (1087))
(check-error (load "text" :external-format :us-ascii) error)
