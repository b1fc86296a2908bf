;;;; Where .asd files are looked for. A place is (:directory FOLDER); (:tree FOLDER . EXCLUDED),
;;;; which takes in the folders below; or (:quicklisp FOLDER), for Quicklisp's installed libraries.

(in-package #:asdf)

(defvar *central-registry* '()
  "Folders to look in first, or forms that give them.")

(defvar *source-registry-parameter* nil
  "The configuration that INITIALIZE-SOURCE-REGISTRY was given.")

(defvar *default-source-registries* '()
  "Programs may add to this, but the places that are searched by default do not depend on it.")

(defvar *quicklisp-places* nil
  "Once the QL package is loaded, a function that gives the places which its variables name.")

(defun initialize-source-registry (&optional configuration)
  "Look for systems as CONFIGURATION says: a (:source-registry ...) form, a file of one, or a path."
  (setf *source-registry-parameter* configuration)
  (values))

(defun clear-source-registry ()
  "Forget what INITIALIZE-SOURCE-REGISTRY was given."
  (initialize-source-registry))

(setf (fdefinition 'clear-configuration) #'clear-source-registry)

(defun in-home (name)
  "The pathname of NAME in the user's home folder."
  (subpathname (user-homedir-pathname) name))

(defun split-path (text)
  "The entries of a list of folders in an environment variable."
  (split-string text :separator (if (os-windows-p) ";" ":")))

(defun folder-from (variable default)
  "The folder in an environment VARIABLE, or else DEFAULT in the home folder."
  (ensure-directory-pathname (or (getenvp variable) (in-home default))))

;;; The source registry

(defun configured-folder (designator here)
  "The folder that DESIGNATOR means in a configuration file in the folder HERE."
  (typecase designator
    ((eql :home) (user-homedir-pathname))
    ((eql :here) here)
    ((or string pathname) (ensure-directory-pathname designator))
    (cons (reduce #'subpathname
                  (mapcar (lambda (part) (configured-folder part here)) designator)))
    (t (faulty "The source registry has ~s where a folder should be." designator))))

(defun directive-places (directives here)
  "The places that DIRECTIVES name, with :INHERIT where those of the next configuration belong."
  (loop with excluded = '()
        for directive in directives
        for (kind . operands) = (ensure-list directive)
        for folder = (first operands)
        append (case kind
                 (:directory (and folder `((:directory ,(configured-folder folder here)))))
                 (:tree (and folder `((:tree ,(configured-folder folder here) ,@excluded))))
                 (:exclude (setf excluded operands) '())
                 (:also-exclude (appendf excluded operands) '())
                 (:include (remove :inherit (configured-places (subpathname here folder))))
                 (:default-registry (default-places))
                 (:inherit-configuration (list :inherit)))))

(defun path-places (path)
  "The places in PATH. An entry that ends in // is a tree, and an empty one inherits."
  (loop for entry in (split-path path)
        collect (cond ((emptyp entry) :inherit)
                      ((string-suffix-p entry "//")
                       (list :tree (pathname (subseq entry 0 (1- (length entry))))))
                      (t (list :directory (ensure-directory-pathname entry))))))

(defun configured-places (source &optional (here (getcwd)))
  "The places that SOURCE names: a form, a string, a file, a folder of .conf files, or NIL."
  (etypecase source
    (null (list :inherit))
    (cons (directive-places (rest source) here))
    (string (if (eql (first-char source) #\()
                (configured-places (safe-read-from-string source))
                (path-places source)))
    (pathname
     (if (directory-exists-p source)
         (let ((forms (with-safe-io-syntax ()
                        (mapcan #'read-file-forms (directory-files source "*.conf")))))
           (append (remove :inherit (directive-places forms source)) (list :inherit)))
         (configured-places (and (file-exists-p source) (safe-read-file-form source))
                            (pathname-directory-pathname source))))))

(defun default-places ()
  "The user's folders for Lisp libraries, and then the machine's."
  (let ((own (folder-from (if (os-windows-p) "LOCALAPPDATA" "XDG_DATA_HOME") ".local/share/"))
        (shared (if-let (path (getenvp "XDG_DATA_DIRS"))
                        (remove "" (split-path path) :test #'string=)
                        (and (os-unix-p) '("/usr/local/share/" "/usr/share/")))))
    (cons (list :tree (in-home "common-lisp/"))
          (loop for data in (cons own (mapcar #'ensure-directory-pathname shared))
                collect (list :directory (subpathname data "common-lisp/systems/"))
                collect (list :tree (subpathname data "common-lisp/source/"))))))

(defun inherited-places (sources)
  "The places of the first of SOURCES, with those of the rest where it inherits them."
  (if sources
      (loop for place in (configured-places (first sources))
            append (if (eq place :inherit) (inherited-places (rest sources)) (list place)))
      (default-places)))

(defun registry-places ()
  "The places of the source registry."
  (inherited-places
   (list* *source-registry-parameter* (getenvp "CL_SOURCE_REGISTRY")
          (loop for folder in (list (folder-from "XDG_CONFIG_HOME" ".config/") #p"/etc/")
                collect (subpathname folder "common-lisp/source-registry.conf")
                collect (subpathname folder "common-lisp/source-registry.conf.d/")))))

;;; All the places

(defun quicklisp-home ()
  "The user's Quicklisp folder, or where it would be."
  (or (some (lambda (name) (directory-exists-p (in-home name))) '("quicklisp/" ".quicklisp/"))
      (in-home "quicklisp/")))

(defun quicklisp-places (home local-folders)
  "The places of the Quicklisp at HOME, whose own projects are in LOCAL-FOLDERS."
  `(,@(loop for folder in local-folders collect (list :tree (ensure-directory-pathname folder)))
    (:quicklisp ,home)))

(defun places ()
  "Every place in which systems are looked for, in order."
  (remove-duplicates
   (append (loop for folder in (remove nil (mapcar #'eval *central-registry*))
                 collect (list :directory (ensure-directory-pathname folder)))
           (registry-places)
           (if *quicklisp-places*
               (funcall *quicklisp-places*)
               (let ((home (quicklisp-home)))
                 (quicklisp-places home (list (subpathname home "local-projects/")))))
           (loop for nearby in (remove nil (list *load-truename* (getcwd)))
                 collect (list :directory (pathname-directory-pathname nearby))))
   :test #'equal :from-end t))

(defun file-in-tree (file root &optional excluded)
  "The FILE that is nearest to the top of the folder ROOT. Hidden folders are passed over, and so
are those whose names are EXCLUDED."
  (let ((seen (make-hash-table :test 'equal)))
    (flet ((skip-p (folder)
             (let ((name (first (last (pathname-directory folder)))))
               (or (eql (first-char name) #\.)
                   (member name excluded :test #'equal)
                   (shiftf (gethash (namestring folder) seen) t)))))
      (loop for level = (list root) then (remove-if #'skip-p (mapcan #'subdirectories level))
            while level
            thereis (some (lambda (folder) (file-exists-p (merge-pathnames file folder)))
                          level)))))

(defun file-in-quicklisp (file home)
  "The FILE among the libraries at HOME. Old releases stay there, so Quicklisp's record counts."
  (loop for dist in (subdirectories (subpathname home "dists/"))
        for record = (subpathname dist (strcat "installed/systems/" (pathname-name file) ".txt"))
        thereis (or (and (file-exists-p record)
                         (file-exists-p (subpathname home (first (read-file-lines record)))))
                    (file-in-tree file (subpathname dist "software/")))))

(defun search-places (name)
  "The .asd file for the system NAME, or NIL."
  (loop with file = (make-pathname :name (primary-system-name name) :type "asd")
        for (kind folder . excluded) in (places)
        thereis (and (directory-exists-p folder)
                     (ecase kind
                       (:directory (file-exists-p (merge-pathnames file folder)))
                       (:tree (file-in-tree file folder excluded))
                       (:quicklisp (file-in-quicklisp file folder))))))

(defun misnamed-definition (name)
  "A .asd file with another name that seems to define the system NAME, or NIL. Only the plain
folders are searched, and no file is evaluated."
  (flet ((defines-p (file)
           (loop with separators = (format nil " ()\"#:~%~c" #\Tab)
                 with words = (split-string (read-file-string file) :separator separators)
                 for (word next) on (remove "" words :test #'string=)
                 thereis (and next (string-equal word "defsystem") (string-equal next name)))))
    (loop for (kind folder) in (places)
          thereis (and (eq kind :directory)
                       (ignore-errors (find-if #'defines-p (directory-files folder "*.asd")))))))

(defun describe-places ()
  "A line for each place, to tell where a system was looked for."
  (loop for (kind folder) in (places)
        collect (format nil "~a~a" (namestring folder)
                        (cond ((nth-value 1 (ignore-errors (values (probe-file folder))))
                               " (closed by --sandbox)")
                              ((eq kind :directory) "")
                              ((eq kind :tree) " and below")
                              (t "dists/ and below")))))
