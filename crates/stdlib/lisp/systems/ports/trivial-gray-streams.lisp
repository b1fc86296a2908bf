;;;; Stands in for the library trivial-gray-streams: SB-GRAY's names, except that the methods for
;;;; sequences always get both bounds, and that setting the position has a function of its own.

(uiop:define-package #:trivial-gray-streams
  (:use #:common-lisp)
  (:shadow #:stream-read-sequence #:stream-write-sequence #:stream-file-position)
  (:use-reexport #:sb-gray)
  (:export #:trivial-gray-stream-mixin))

(in-package #:trivial-gray-streams)

(defclass trivial-gray-stream-mixin () ()
  (:documentation "Older libraries inherit from this. It does nothing."))

(defgeneric stream-read-sequence (stream sequence start end &key &allow-other-keys)
  (:documentation "Do what READ-SEQUENCE does.")
  (:method ((stream fundamental-stream) sequence start end &key)
    (sb-gray::read-elements stream sequence start end)))

(defgeneric stream-write-sequence (stream sequence start end &key &allow-other-keys)
  (:documentation "Do what WRITE-SEQUENCE does.")
  (:method ((stream fundamental-stream) sequence start end &key)
    (sb-gray::write-elements stream sequence start end)))

(defgeneric stream-file-position (stream)
  (:documentation "The position in STREAM, or NIL if it has none.")
  (:method (stream) nil))

(defgeneric (setf stream-file-position) (position stream)
  (:documentation "Move to POSITION in STREAM, and say whether that was possible.")
  (:method (position stream) nil))

(defmethod sb-gray:stream-read-sequence ((stream fundamental-input-stream) sequence
                                         &optional (start 0) end)
  (stream-read-sequence stream sequence start (or end (length sequence))))

(defmethod sb-gray:stream-write-sequence ((stream fundamental-output-stream) sequence
                                          &optional (start 0) end)
  (stream-write-sequence stream sequence start (or end (length sequence))))

(defmethod sb-gray:stream-file-position ((stream fundamental-stream) &optional position)
  (if position (setf (stream-file-position stream) position) (stream-file-position stream)))
