;;;; A web page that replays searches side by side.  It needs no other file.
;;;;
;;;; Each search is a figure.  Its data-steps attribute lists the cells that it
;;;; explored or, for a puzzle, the cells of the blank; replay.js does the rest.

(in-package #:rlisp/draw)

(defun copy-library-file (name out)
  "Copy the bundled file called NAME to OUT."
  (with-open-file (in (rlisp:library-file name))
    (loop for line = (read-line in nil)
          while line
          do (write-line line out))))

(defun write-figure (scene run out)
  "Write the figure that replays RUN."
  (let ((board-p (eq (scene-kind scene) :puzzle))
        (width (scene-width scene))
        (height (scene-height scene)))
    (markup out "<figure data-steps='~{~d~^ ~}'>~%<figcaption><b>~a</b> ~
                 <span class='count'></span><small>~a~@[; ~a~]</small></figcaption>~%~
                 <div class='stage'>"
            (if board-p (run-path run) (run-explored run))
            (escape (run-name run)) (run-summary run) (run-note run))
    (unless board-p
      (markup out "<canvas width='~d' height='~d'></canvas>" width height))
    (markup out "<svg viewBox='0 0 ~d ~d' role='img' aria-label='~a'>~%"
            width height (escape (run-name run)))
    (if board-p
        (write-board scene (first (puzzle-frames scene run)) out)
        (write-overlay scene run out))
    (write-line "</svg></div></figure>" out)))

(defun write-html (scene runs out)
  "Write a page that replays RUNS in SCENE."
  (require-picture scene)
  (markup out "<!DOCTYPE html>~%<html lang='en'>~%<head>~%<meta charset='utf-8'>~%~
               <meta name='viewport' content='width=device-width, initial-scale=1'>~%~
               <title>~a</title>~%<style>~%"
          (escape (scene-title scene)))
  (copy-library-file "draw/replay.css" out)
  (markup out "</style>~%</head>~%<body>~%<header>~%<h1>~a</h1>~%~
               <button id='back' title='Left arrow'>Back</button>~%~
               <button id='play' title='Space'>Play</button>~%~
               <button id='step' title='Right arrow'>Step</button>~%~
               <input id='slider' type='range' min='0' value='0' aria-label='Step'>~%~
               <output id='position'></output>~%</header>~%~
               <main class='~(~a~)' data-width='~d' data-shades='~{~a~^ ~}' ~
               style='--across: ~d; --down: ~d; --shape: ~,4f'>~%"
          (escape (scene-title scene)) (scene-kind scene) (scene-width scene) (shades)
          (min 2 (length runs)) (min 2 (ceiling (length runs) 2))
          (float (/ (scene-width scene) (scene-height scene))))
  (dolist (run runs)
    (write-figure scene run out))
  (markup out "</main>~%<script>~%")
  (copy-library-file "draw/replay.js" out)
  (markup out "</script>~%</body>~%</html>~%"))
