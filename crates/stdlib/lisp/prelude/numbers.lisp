;;;; Bytes of integers as places.

(defun %byte-place (reader writer bytespec place environment)
  "The setf expansion of (READER BYTESPEC PLACE), where WRITER makes the changed integer."
  (multiple-value-bind (temporaries forms stores setter getter)
      (get-setf-expansion place environment)
    (with-gensyms (byte new)
      (values (cons byte temporaries)
              (cons bytespec forms)
              (list new)
              `(multiple-value-bind ,stores (,writer ,new ,byte ,getter)
                 ,setter
                 ,new)
              `(,reader ,byte ,getter)))))

(define-setf-expander ldb (bytespec place &environment environment)
  "Stores in PLACE its integer with the byte replaced, as DPB does."
  (%byte-place 'ldb 'dpb bytespec place environment))

(define-setf-expander mask-field (bytespec place &environment environment)
  "Stores in PLACE its integer with the byte replaced, as DEPOSIT-FIELD does."
  (%byte-place 'mask-field 'deposit-field bytespec place environment))
