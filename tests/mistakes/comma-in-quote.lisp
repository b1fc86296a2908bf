;;; Right: the help says to change the quote to a backquote; dropping the commas would give (X Y).
(defun cell (x y) '(,x ,y))
(print (cell 1 2))
