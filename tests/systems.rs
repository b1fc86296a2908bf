//! ASDF, UIOP and Quicklisp, on systems that each test writes for itself.

pub mod common;

use common::{Folder, Run};

/// Runs `program` in `work/`, with `home/` as the home folder and `share/` for the machine's.
fn run_with(folder: &Folder, flags: &[&str], registry: &str, program: &str) -> Run {
    folder.write("work/main.lisp", program);
    let mut command = folder.command(&[flags, &["main.lisp"]].concat());
    command.current_dir(folder.path().join("work")).env("CL_SOURCE_REGISTRY", registry);
    command.env("HOME", folder.path().join("home"));
    command.env("XDG_DATA_DIRS", folder.path().join("share"));
    command.env_remove("XDG_DATA_HOME").env_remove("XDG_CONFIG_HOME");
    command.output().unwrap().into()
}

fn output(folder: &Folder, program: &str) -> String {
    let run = run_with(folder, &[], "", program);
    assert!(run.status == Some(0) && run.stderr.is_empty(), "{run}");
    run.stdout.trim().into()
}

fn assert_fails(folder: &Folder, program: &str, message: &str) {
    let run = run_with(folder, &[], "", program);
    assert!(run.status == Some(1) && run.stdout.is_empty(), "{run}");
    assert!(run.stderr.contains(message), "expected {message} in {run}");
}

/// Adds source files that print their own names as they load.
fn with_files(folder: Folder, paths: &str) -> Folder {
    let text = "(format t \"~a \" (pathname-name *load-truename*))";
    paths.split(' ').fold(folder, |folder, path| folder.with(path, text))
}

/// Adds the system `name`, of one file, to the folder `place`.
fn with_system(folder: Folder, place: &str, name: &str, options: &str) -> Folder {
    let definition = format!("(defsystem :{name} {options} :components ((:file \"{name}\")))");
    let folder = folder.with(&format!("{place}/{name}.asd"), definition);
    with_files(folder, &format!("{place}/{name}.lisp"))
}

#[test]
fn a_program_writes_a_system_and_loads_it() {
    let program = r#"(require :asdf)
        (ensure-directories-exist "lib/")
        (with-open-file (out "lib/hello.lisp" :direction :output)
          (print '(defun hello () (uiop:split-string "7 4")) out))
        (with-open-file (out "lib/greeter.asd" :direction :output)
          (write-line "(defsystem \"greeter\" :components ((:file \"hello\")))" out))
        (push (truename "lib/") (symbol-value (find-symbol "*CENTRAL-REGISTRY*" "ASDF")))
        (asdf:load-system "greeter")
        (print (funcall 'hello))"#;
    assert_eq!(output(&Folder::new(), program), r#"("7" "4")"#);
}

#[test]
fn the_packages_come_when_they_are_asked_for_and_not_before() {
    for (program, expected) in [
        ("(princ (list (find-package :asdf) #+asdf 1))", "(NIL)"),
        ("(require \"asdf\") (princ #+asdf3.1 1)", "1"),
        ("(require :uiop) (princ (package-name (find-package :uiop)))", "UIOP"),
        ("(princ (list 'a `(b ,(uiop:strcat \"c\" \"d\"))))", "(A (B cd))"),
        ("(defpackage :p (:use :cl :asdf)) (in-package :p) (princ (coerce-name :a))", "a"),
        ("(defpackage :p (:import-from :uiop #:emptyp)) (princ (p::emptyp nil))", "T"),
        ("(in-package :asdf-user) (princ (version<= \"3.1\" (asdf-version)))", "T"),
        ("(princ (funcall (intern \"QUICKLOAD\" :quicklisp) :uiop))", "(UIOP)"),
        ("(setf *read-base* 2) (princ (uiop:version< \"9\" \"10\"))", "T"),
        ("(defpackage :ql (:export #:learn)) (require :asdf) (princ 'ql:learn)", "LEARN"),
    ] {
        assert_eq!(output(&Folder::new(), program), expected, "{program}");
    }
}

#[test]
fn components_load_after_what_they_depend_on() {
    let definition = r#"(defclass old-file (cl-source-file) ((type :initform "cl")))
        (defsystem "app" :version (:read-file-form "version.sexp") :pathname "src/"
          :depends-on ((:version "base" "1.9") (:feature :no-such "absent") (:require "extra"))
          :components ((:file "last" :depends-on ("inner"))
                       (:static-file "notes.txt")
                       (:module "inner" :serial t :pathname "deep"
                        :components ((:file "one") (:file "never" :if-feature (:not :common-lisp))
                                     (:old-file "two") (:file "more/v1.3"))))
          :perform (load-op :after (o c) (princ (component-version c))))"#;
    let folder = with_system(Folder::new(), "work", "base", ":version \"1.10\"");
    let files = "work/extra.lisp work/src/last.lisp work/src/deep/one.lisp work/src/deep/two.cl \
                 work/src/deep/more/v1.3.lisp";
    let folder = with_files(folder, files).with("work/app.asd", definition);
    folder.write("work/version.sexp", "\"2.0\"");
    assert_eq!(output(&folder, "(asdf:load-system :app)"), "base extra one two v1.3 last 2.0");
}

#[test]
fn a_system_loads_once_and_its_tests_run_each_time() {
    let definition = r#"(defsystem "app" :components ((:file "code"))
          :in-order-to ((test-op (test-op "app/tests"))))
        (defsystem "app/tests" :depends-on ("app") :components ((:file "tests")))
        (defmethod perform ((o test-op) (c (eql (find-system "app/tests")))) (princ "ran "))"#;
    let folder = with_files(Folder::new(), "work/code.lisp work/tests.lisp");
    let program = "(asdf:test-system :app) (asdf:test-system :app) (ql:quickload '(:app))
                   (asdf:load-system :app :force t) (asdf:load-system :app/tests)";
    assert_eq!(
        output(&folder.with("work/app.asd", definition), program),
        "code tests ran ran code tests"
    );
}

#[test]
fn a_changed_file_is_loaded_again_with_those_that_depend_on_it() {
    let definition = "(defsystem :app :serial t :components ((:file :a) (:file :b) (:file :c)))";
    let folder = with_files(Folder::new(), "work/a.lisp work/b.lisp work/c.lisp");
    let file = std::fs::File::options().write(true).open(folder.path().join("work/b.lisp"));
    file.unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    let program = r#"(asdf:load-system :app)
        (uiop:with-output-file (out "b.lisp" :if-exists :supersede) (print '(princ "new ") out))
        (asdf:load-system :app)"#;
    assert_eq!(output(&folder.with("work/app.asd", definition), program), "a b c new c");
}

#[test]
fn packages_give_the_order_in_an_inferred_system() {
    let folder = Folder::new()
        .with(
            "work/app.asd",
            "(defsystem :app :class :package-inferred-system :depends-on (:app/all))",
        )
        .with("work/all.lisp", "(uiop:define-package :app/all (:use :cl) (:use-reexport :app/x/y))")
        .with(
            "work/x/y.lisp",
            "(defpackage :app/x/y (:use :cl) (:export :z)) (defvar app/x/y:z 7)",
        );
    assert_eq!(output(&folder, "(require :app) (princ app/all:z)"), "7");
}

#[test]
fn systems_are_found_in_the_usual_places() {
    for place in [
        "home/common-lisp/a/b",
        "home/.local/share/common-lisp/source/a",
        "share/common-lisp/source/a",
        "share/common-lisp/systems",
        "home/quicklisp/local-projects/a",
        "home/.quicklisp/dists/quicklisp/software/lib-1",
        "home/configured/a",
    ] {
        let folder = with_system(Folder::new(), place, "lib", "");
        let configuration = "(:tree (:home \"configured\"))";
        folder.write("home/.config/common-lisp/source-registry.conf.d/1.conf", configuration);
        for program in ["(ql:quickload \"lib\" :silent t)", "(require :lib)"] {
            assert_eq!(output(&folder, program), "lib", "{place}");
        }
    }
    let folder = with_system(Folder::new(), "other/a", "lib", "");
    let tree = format!("{}//", folder.path().join("other").display());
    assert_eq!(run_with(&folder, &[], &tree, "(require :lib)").stdout, "lib ");
}

#[test]
fn quicklisps_record_chooses_between_releases() {
    let dist = "home/quicklisp/dists/quicklisp";
    let folder = ["1", "2"].iter().fold(Folder::new(), |folder, n| {
        with_system(
            folder,
            &format!("{dist}/software/lib-{n}"),
            "lib",
            &format!(":version \"{n}\""),
        )
    });
    let record = "dists/quicklisp/software/lib-2/lib.asd\n";
    folder.write(&format!("{dist}/installed/systems/lib.txt"), record);
    assert_eq!(output(&folder, "(princ (asdf:component-version (asdf:find-system :lib)))"), "2");
}

#[test]
fn a_setup_file_names_the_quicklisp_folder() {
    let setup = "(require 'asdf) (asdf:oos 'asdf:load-op \"quicklisp\") (quicklisp:setup)";
    let folder = with_system(Folder::new(), "ql/local-projects/a", "lib", "");
    let program = "(load \"../ql/setup.lisp\") (ql:quickload :lib)";
    assert_eq!(output(&folder.with("ql/setup.lisp", setup), program), "lib");
}

#[test]
fn require_prefers_a_file_until_asdf_is_loaded() {
    let folder = with_system(Folder::new(), "work", "base", "");
    let folder = with_system(folder, "work", "app", ":depends-on (:base)");
    assert_eq!(output(&folder, "(require :app)"), "app");
    assert_eq!(output(&folder, "(require :asdf) (require :app) (require :app)"), "base app");
    assert_fails(&folder, "(require :other)", "There is no module named OTHER.");
}

#[test]
fn a_faulty_system_is_explained_before_anything_loads() {
    let base = || with_system(Folder::new(), "work", "base", ":version \"1.2\"");
    for (options, message) in [
        (":depends-on (:base :gone)", "The system \"gone\", which \"app\" needs, was not found"),
        (":depends-on (:gone)", "home/quicklisp/local-projects/ and below"),
        (":depends-on (:base/tests)", "is not defined by"),
        (":depends-on ((:version :base \"1.10\"))", "\"app\" needs version 1.10 of \"base\""),
        (":depends-on (:base :loop)", "circle: \"app\" needs \"loop\" needs \"app\"."),
        (":depends-on :base", "The :depends-on of \"app\" should be a list"),
        (":depend-on (:base)", ":DEPEND-ON"),
        (":serial", "should be keywords, each with one value"),
        (":components ((:file :a :depends-on (:b)))", "\"app/a\" depends on \"b\", which is not"),
        (":components ((:file :a) (:file :a))", "two components called \"a\""),
        (":components ((:fiel :a))", ":FIEL, in \"app\", is not a kind of component"),
        (":components (\"a\")", "a list such as (:file \"name\")"),
        (":components ((:file :a))", "a.lisp, which does not exist"),
    ] {
        let folder = with_system(base(), "work", "loop", ":depends-on (:app)");
        assert_fails(&with_system(folder, "work", "app", options), "(ql:quickload :app)", message);
    }
    let program = "(handler-case (asdf:load-system :gone) (asdf:missing-component () (princ 1)))";
    assert_eq!(output(&base(), program), "1");
    let program = "(asdf:defsystem :here) (princ (asdf:find-system :here/tests nil))";
    assert_eq!(output(&base(), program), "NIL");
}

#[test]
fn the_sandbox_hides_systems_outside_the_programs_folders() {
    let folder = with_system(Folder::new(), "home/common-lisp", "far", "");
    let folder = with_system(folder, "work", "near", "");
    let program = "(push \"../home/common-lisp/\" asdf:*central-registry*)
                   (asdf:load-system :near) (asdf:load-system :far)";
    assert_eq!(output(&folder, program), "near far");
    let run = run_with(&folder, &["--sandbox"], "", program);
    assert!(run.stdout.trim() == "near" && run.stderr.contains("(closed by --sandbox)"), "{run}");
}

#[test]
fn uiop_gives_what_it_does_on_sbcl() {
    let folder = Folder::new().with("work/d/a.txt", "(a :b 2)\r\ntwo\r\n").with("work/d/e/f", "");
    for (form, expected) in [
        (r#"(split-string " a  b")"#, r#"("" "a" "" "b")"#),
        (r#"(split-string "a.b.c.d" :separator "." :max 3)"#, r#"("a.b" "c" "d")"#),
        (r#"(split-string "")"#, "NIL"),
        (r#"(strcat "a" nil #\b)"#, r#""ab""#),
        (r#"(list (string-prefix-p "ab" "a") (string-suffix-p "abc" "bc"))"#, "(NIL T)"),
        (r#"(list (version< "1.2" "1.10") (version<= "1.0" "1"))"#, "(T NIL)"),
        (r#"(read-file-lines "d/a.txt")"#, r#"("(a :b 2)" "two")"#),
        (r#"(read-file-form "d/a.txt" :at '(0 2))"#, "2"),
        (r#"(mapcar #'file-namestring (directory-files "d/"))"#, r#"("a.txt")"#),
        (r#"(list (file-exists-p "d") (directory-exists-p "d/a.txt"))"#, "(NIL NIL)"),
        (r#"(subpathname "/a/b.c" "./x/y.z" :type "l")"#, r#"#P"/a/x/y.z.l""#),
        (r#"(with-current-directory ("d/") (read-file-line "a.txt" :at 1))"#, r#""two""#),
        (r#"(progn (copy-file "d/a.txt" "c") (read-file-forms "c"))"#, "((A :B 2) TWO)"),
        (r#"(probe-file (with-temporary-file (:pathname p :directory "d/") p))"#, "NIL"),
    ] {
        assert_eq!(output(&folder, &format!("(in-package :asdf-user) (prin1 {form})")), expected);
    }
}

#[test]
fn a_script_has_its_arguments_and_chooses_its_status() {
    let script = "(prin1 (uiop:command-line-arguments)) (uiop:die 3 \"no ~a\" 'luck)";
    let run = Folder::new().with("a.lisp", script).rlisp(&["a.lisp", "--", "x", "y"]);
    assert_eq!((run.status, run.stdout.trim()), (Some(3), r#"("x" "y")"#), "{run}");
    assert_eq!(run.stderr, "no LUCK\n");
    assert_eq!(common::evaluate(&[], "(uiop:quit 4)").status, Some(4));
}

#[test]
fn a_port_stands_in_for_a_library_that_knows_only_other_lisps() {
    let refusal = "(error \"Unsupported\")";
    let options =
        ":depends-on (:trivial-gray-streams :trivial-features (:version :closer-mop \"1\"))";
    let folder = with_system(Folder::new(), "work", "app", options);
    let folder = folder.with("work/trivial-features.asd", refusal);
    let program = "(asdf:load-system :app)
        (defclass counter (trivial-gray-streams:fundamental-binary-output-stream) ((count)))
        (defmethod trivial-gray-streams:stream-write-sequence ((out counter) bytes start end &key)
          (princ (list start end)))
        (defmethod (setf trivial-gray-streams:stream-file-position) (place (out counter)) place)
        (write-sequence #(1 2 3) (make-instance 'counter) :start 1)
        (princ (file-position (make-instance 'counter) 5))
        (princ (list #+little-endian 1 #+(or linux darwin windows) 2))
        (in-package :c2cl-user)
        (princ (mapcar #'slot-definition-name
                       (class-direct-slots (ensure-finalized (find-class 'cl-user::counter)))))";
    assert_eq!(output(&folder, program), "app (1 3)5(1 2)(COUNT)");
    assert_fails(&folder, "(asdf:test-system :closer-mop)", "without the library's tests");
}

#[test]
fn the_port_of_cl_fad_walks_folders() {
    let folder = with_files(Folder::new(), "work/top/a.txt work/top/in/b.txt work/top/out/c.txt");
    let walk = |options: &str| {
        let program = format!(
            "(require :cl-fad)
             (defun name (path) (file-namestring (fad:pathname-as-file path)))
             (fad:walk-directory \"top\" (lambda (path) (format t \"~a \" (name path))) {options})"
        );
        output(&folder, &program)
    };
    assert_eq!(walk(""), "a.txt b.txt c.txt");
    assert_eq!(walk(":directories t"), "a.txt b.txt in c.txt out top");
    let pruned = ":directories :breadth-first :test (lambda (path) (string/= (name path) \"in\"))";
    assert_eq!(walk(pruned), "top a.txt out c.txt");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("a.txt", folder.path().join("work/top/link.txt")).unwrap();
        assert_eq!(walk(""), "a.txt b.txt c.txt");
        assert_eq!(walk(":follow-symlinks nil"), "a.txt b.txt link.txt c.txt");
    }
}

#[test]
fn a_failure_in_code_for_other_lisps_gets_a_note() {
    let folder = with_system(Folder::new(), "work", "picky", "");
    let has_note = |text: &str| {
        folder.write("work/picky.lisp", text);
        let run = run_with(&folder, &[], "", "(asdf:load-system :picky)");
        assert_eq!(run.status, Some(1), "{run}");
        run.stderr.contains("has code for allegro, clisp, sbcl and none for rlisp")
    };
    assert!(has_note("(car #+sbcl a #+(or clisp allegro) b)"));
    assert!(!has_note("(car #+sbcl a #+(or clisp allegro) b #+rlisp 1)"));
    assert!(!has_note("(car #+sbcl a)"));

    let folder = with_system(folder, "work", "usocket", "");
    let run = run_with(&folder, &[], "", "(asdf:load-system :usocket)");
    assert!(run.status == Some(0) && run.stderr.contains("needs sockets"), "{run}");
}

#[test]
fn the_functions_of_an_action_take_names_and_outputs_are_in_the_systems_folder() {
    let options = ":output-files (load-op (o c) (list \"table.lisp\"))";
    let folder = with_system(Folder::new(), "home/common-lisp/maker", "maker", options);
    let program = "(princ (equal (asdf:output-files 'asdf:load-op :maker)
                                 (list (asdf:system-relative-pathname :maker \"table.lisp\"))))
                   (princ (mapcar #'pathname-name (asdf:input-files :load-op '(:maker :maker))))
                   (princ (equal (asdf:component-relative-pathname (asdf:find-system :maker))
                                 (asdf:system-source-directory :maker)))";
    assert_eq!(output(&folder, program), "T(maker)T");
}

#[test]
fn define_package_takes_local_nicknames_and_ensure_pathname_checks() {
    let program = r#"(uiop:define-package :app (:use :cl) (:local-nicknames (:u :uiop)))
        (in-package :app)
        (prin1 (list 'u:emptyp (u:ensure-pathname "a/b" :ensure-directory t)
                     (u:ensure-pathname "a/" :want-file t :on-error nil)))"#;
    assert_eq!(output(&Folder::new(), program), r#"(U:EMPTYP #P"a/b/" NIL)"#);
    let missing = "(uiop:ensure-pathname \"none\" :want-existing t)";
    assert_fails(&Folder::new(), missing, "should be that of something that exists");
}

#[test]
fn a_definition_may_read_and_bind_the_variables_of_asdf_and_uiop() {
    let definition =
        "(let ((*asdf-verbose* (list *asdf-verbose* *verbose-out* *resolve-symlinks*)))
                        (prin1 (list *asdf-verbose* uiop:*default-encoding* uiop:*image-dumped-p*)))
                      (defsystem :quiet)";
    let folder = Folder::new().with("work/quiet.asd", definition);
    let program = "(asdf:load-system :quiet) (prin1 asdf:*asdf-verbose*)";
    assert_eq!(output(&folder, program), "((NIL NIL T) :UTF-8 NIL)NIL");
}

#[test]
fn an_excluded_folder_of_a_tree_is_passed_over() {
    let version = |number| format!("(defsystem :tool :version \"{number}\")");
    let folder = Folder::new()
        .with("work/libs/old/tool.asd", version(1))
        .with("work/libs/next/b/tool.asd", version(2))
        .with("work/libs/new/b/c/tool.asd", version(3));
    for (directives, found) in [
        ("", "1"),
        (r#"(:exclude "old")"#, "2"),
        (r#"(:exclude "old") (:also-exclude "next")"#, "3"),
        (r#"(:exclude "old") (:exclude "next")"#, "1"),
    ] {
        let program = format!(
            "(asdf:initialize-source-registry
               `(:source-registry {directives} (:tree ,(truename \"libs/\"))
                                  :ignore-inherited-configuration))
             (princ (asdf:component-version (asdf:find-system :tool)))"
        );
        assert_eq!(output(&folder, &program), found, "{directives}");
    }
}
