;;;; A web page that replays searches side by side.  It needs no other file.

(in-package #:rlisp/draw)

(defun copy-module (name out)
  "Copy the viewer's module called NAME to OUT, without its imports and the word export."
  (with-open-file (in (rlisp:library-file (format nil "draw/viewer/~a.js" name)))
    (loop for line = (read-line in nil)
          while line
          do (flet ((begins-with-p (word) (eql (search word line) 0)))
               (cond ((begins-with-p "import "))
                     ((begins-with-p "export ") (write-line line out :start (length "export ")))
                     (t (write-line line out)))))))

(defun write-viewer (out)
  "Write the viewer as one script that defines rlispReplay.  A page on disk can import nothing."
  (format out "globalThis.rlispReplay = (() => {~%'use strict';~%")
  (dolist (name '("style" "dom" "words" "columns" "maze" "grid" "tree" "board" "captions" "viewer"))
    (copy-module name out))
  (format out "return { mount };~%})();~%"))

(defun write-replay (scene runs out)
  "Write the JSON of a replay.  The code for that is loaded now, since few searches need it."
  (unless (fboundp 'replay-data)
    (dolist (file '("draw/columns.lisp" "draw/tree.lisp" "draw/replay.lisp"))
      (load (rlisp:library-file file))))
  (write-string (rlisp.system::%json (funcall 'replay-data scene runs)) out))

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
  (write-viewer out)
  (markup out "rlispReplay.mount(document.querySelector('main'), ~
               document.getElementById('replay').textContent).focus();~%~
               </script>~%</body>~%</html>~%"))
