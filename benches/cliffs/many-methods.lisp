;;; One generic function with thousands of methods, each called as soon as all are there (opcodes).
(defgeneric perform (opcode value))
(defmethod perform (opcode value) value)
(defun define-opcode (opcode)
  (eval `(defmethod perform ((opcode (eql ,opcode)) value) (+ value ,(mod opcode 7)))))
(dotimes (opcode 3000) (define-opcode opcode))
(print (loop for opcode below 3100 sum (perform opcode 1)))
