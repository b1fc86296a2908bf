;;;; Stands in for the library trivial-features: the names that it gives, in *FEATURES*, to the
;;;; operating system and the processor. Each one that rlisp is built for is little-endian.

(let ((system (software-type)) (machine (machine-type)))
  (flet ((features (name table)
           (rest (assoc name table :test #'string-equal))))
    (setf *features*
          (union (append '(:little-endian)
                         (features system '(("linux" :linux) ("macos" :darwin :bsd)
                                            ("windows" :windows)))
                         (features machine '(("x86_64" :x86-64 :64-bit) ("aarch64" :arm64 :64-bit)
                                             ("wasm32" :32-bit))))
                 *features*))))
