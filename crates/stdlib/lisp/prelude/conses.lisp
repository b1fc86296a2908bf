;;;; Property lists as places.

(define-setf-expander getf (place indicator &optional (default nil defaultp)
                            &environment environment)
  "Sets a property, and stores the list, which may have a new head, back in PLACE."
  (multiple-value-bind (temporaries forms stores writer reader)
      (get-setf-expansion place environment)
    (with-gensyms (key fallback value)
      (values `(,@temporaries ,key ,@(when defaultp (list fallback)))
              `(,@forms ,indicator ,@(when defaultp (list default)))
              (list value)
              `(let ((,(first stores) (%plist-with ,reader ,key ,value)) ,@(rest stores))
                 ,writer
                 ,value)
              `(getf ,reader ,key ,@(when defaultp (list fallback)))))))

(defmacro remf (place indicator &environment environment)
  "Removes INDICATOR from the property list in PLACE. Returns true if it was there."
  (multiple-value-bind (temporaries forms stores writer reader)
      (get-setf-expansion place environment)
    (with-gensyms (key shortened foundp)
      `(let* (,@(mapcar #'list temporaries forms) (,key ,indicator))
         (multiple-value-bind (,shortened ,foundp) (%plist-without ,reader ,key)
           (let ((,(first stores) ,shortened) ,@(rest stores))
             ,writer
             ,foundp))))))
