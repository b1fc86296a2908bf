;;;; Stands in for the library CL-FAD, with its functions for naming, listing and copying files.

(defpackage #:cl-fad
  (:use #:common-lisp)
  (:nicknames #:fad)
  (:import-from #:uiop #:directory-exists-p #:pathname-directory-pathname #:pathname-equal)
  (:export #:directory-exists-p #:pathname-directory-pathname #:pathname-equal #:file-exists-p
           #:directory-pathname-p #:pathname-absolute-p #:pathname-relative-p
           #:pathname-as-directory #:pathname-as-file #:pathname-parent-directory
           #:merge-pathnames-as-directory #:merge-pathnames-as-file
           #:list-directory #:walk-directory #:copy-file #:copy-stream))

(in-package #:cl-fad)

(defun directory-pathname-p (pathspec)
  "PATHSPEC if it has the form of a folder's name, and otherwise NIL."
  (and (uiop:directory-pathname-p pathspec) pathspec))

(defun pathname-absolute-p (pathspec)
  "Whether PATHSPEC starts at the root."
  (not (pathname-relative-p pathspec)))

(defun pathname-relative-p (pathspec)
  "Whether PATHSPEC starts anywhere but at the root."
  (not (uiop:absolute-pathname-p pathspec)))

(defun without-wildcards (pathspec)
  "PATHSPEC as a pathname. It is an error if it is a pattern."
  (when (wild-pathname-p pathspec)
    (error "~s has a wildcard, so it names no one file or folder." pathspec))
  (pathname pathspec))

(defun pathname-as-directory (pathspec)
  "PATHSPEC as the name of a folder."
  (uiop:ensure-directory-pathname (without-wildcards pathspec)))

(defun pathname-as-file (pathspec)
  "PATHSPEC as the name of a file."
  (pathname (string-right-trim "/" (namestring (without-wildcards pathspec)))))

(defun pathname-parent-directory (pathspec)
  "PATHSPEC, one folder further up."
  (make-pathname :directory (pathname-directory (uiop:pathname-parent-directory-pathname pathspec))
                 :defaults pathspec))

(defun merge-pathnames-as-directory (&rest pathspecs)
  "The folder that is reached by following the folders of PATHSPECS, one after another."
  (reduce (lambda (outer inner) (merge-pathnames inner outer)) pathspecs
          :key #'pathname-directory-pathname :initial-value #p""))

(defun merge-pathnames-as-file (&rest pathspecs)
  "The file of the last of PATHSPECS, in the folder that they lead to."
  (merge-pathnames (file-namestring (or (first (last pathspecs)) ""))
                   (apply #'merge-pathnames-as-directory pathspecs)))

(defun file-exists-p (pathspec)
  "The truename of PATHSPEC if it is a file or a folder."
  (probe-file pathspec))

(defun list-directory (folder &key (follow-symlinks t))
  "The files and folders in FOLDER."
  (directory (merge-pathnames uiop:*wild-file* (pathname-as-directory folder))
             :resolve-symlinks follow-symlinks))

(defun walk-directory (folder function &key directories (if-does-not-exist :error)
                                            (test (constantly t)) (follow-symlinks t))
  "Call FUNCTION on each file in and below FOLDER that passes TEST. With DIRECTORIES, call it on a
folder too: after its contents, or with :BREADTH-FIRST before them, which a failed TEST then skips."
  (labels ((visit (entry)
             (when (funcall test entry)
               (funcall function entry)
               t))
           (walk-inside (folder)
             (mapc #'walk (list-directory folder :follow-symlinks follow-symlinks)))
           (walk (entry)
             (cond ((not (directory-pathname-p entry)) (visit entry))
                   ((eq directories :breadth-first) (when (visit entry) (walk-inside entry)))
                   (t (walk-inside entry)
                      (when directories (visit entry))))))
    (let ((start (pathname-as-directory folder)))
      (cond ((directory-exists-p start) (walk start))
            ((eq if-does-not-exist :error) (error "There is no folder ~a." start))))
    (values)))

(defun copy-stream (from to &optional (checkp t))
  "Write the rest of the stream FROM to TO, which if CHECKP must take the same type of element."
  (let ((type (stream-element-type from)))
    (when (and checkp (not (subtypep type (stream-element-type to))))
      (error "~s cannot take the elements of ~s." to from))
    (uiop:copy-stream-to-stream from to :element-type type)
    (values)))

(defun copy-file (from to &key overwrite)
  "Copy the file FROM to TO, which may exist already only if OVERWRITE."
  (with-open-file (in from :element-type '(unsigned-byte 8))
    (with-open-file (out to :element-type '(unsigned-byte 8) :direction :output
                            :if-exists (if overwrite :supersede :error))
      (copy-stream in out))))
