;;;; A web page that replays searches side by side.  It needs no other file.

(in-package #:rlisp/draw)

(defun copy-library-file (name out)
  "Copy the bundled file called NAME to OUT."
  (with-open-file (in (rlisp:library-file name))
    (loop for line = (read-line in nil)
          while line
          do (write-line line out))))

(defun write-replay (scene runs out)
  "Write the JSON of a replay.  The code for that is loaded now, since few searches need it."
  (unless (fboundp 'replay-data)
    (dolist (file '("draw/json.lisp" "draw/tree.lisp" "draw/replay.lisp"))
      (load (rlisp:library-file file))))
  (funcall 'write-json (funcall 'replay-data scene runs) out))

(defun write-html (scene runs out)
  "Write a page that replays RUNS in SCENE."
  (markup out "<!DOCTYPE html>~%<html lang='en'>~%<head>~%<meta charset='utf-8'>~%~
               <meta name='viewport' content='width=device-width, initial-scale=1'>~%~
               <title>~a</title>~%~
               <style>:root { color-scheme: light dark } body { margin: 0 } ~
               main { display: grid; min-height: 100vh }</style>~%~
               </head>~%<body>~%<main></main>~%~
               <noscript>This replay needs JavaScript.</noscript>~%~
               <script id='replay' type='application/json'>"
          (escape (scene-title scene)))
  (write-replay scene runs out)
  (markup out "</script>~%<script>~%")
  (copy-library-file "draw/replay.js" out)
  (markup out "rlispReplay.mount(document.querySelector('main'), ~
               document.getElementById('replay').textContent).focus();~%~
               </script>~%</body>~%</html>~%"))
