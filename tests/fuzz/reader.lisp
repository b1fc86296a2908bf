;;; Reads random runs of syntax, and prints what comes of them.

(defparameter *pieces*
  #("(" "(" ")" ")" " " " " "." "'" "`" "," ",@" "\"" "\\" "|" ";" "#" "#'" "#(" "#\\" "#:" "#|"
    "|#" "#+" "#-" "#1=" "#1#" "#2a" "#0a" "#c" "#s" "#p" "#*" "#3*" "#x" "#36r"
    "#99999999999999999999(" "a" "é" "ß" ":" "::" "cl" "0" "1" "-" "/" "e" "d" "1e400" "nil" "or" "
"))

(dotimes (round (* 200 *rounds*))
  (try (lambda (text) (prin1-to-string (read-from-string text)))
       (format nil "~{~A~}" (loop repeat (1+ (pick 10)) collect (one-of *pieces*)))))

(finish)
