//! Renaming in programs of several files.

use serde_json::json;

use super::common::Folder;
use super::editor::Editor;

/// In these files, `§` stands for each use of the name that has to change.
const SYSTEM: &[(&str, &str)] = &[
    (
        "app.asd",
        r#"(defsystem "app" :pathname "src/"
             :components ((:module core :depends-on ("package")
                           :components ((:file "use" :depends-on ("old")) (:file "old")))
                          (:static-file "unlisted.lisp")
                          #+no-such-lisp (:file "port" :pathname "ports/other")
                          (:file "package")))"#,
    ),
    (
        "src/package.lisp",
        "(defpackage :app (:use :cl) (:export #:§))
         (defpackage :rival (:use :cl) (:export #:old))",
    ),
    ("src/core/old.lisp", "(in-package :app) (defun ‸§ (x) (* 2 x))"),
    (
        "src/core/use.lisp",
        "(in-package :app) (defun twice () (mapcar #'§ '(1)))
         (in-package :rival) (defun old () 3)",
    ),
    ("src/ports/other.lisp", "(in-package :app) (defun ported () (§ 1))"),
    ("src/unlisted.lisp", "(defun old () 1) (old)"),
    ("t/app-tests.asd", r#"(defsystem :app-tests :depends-on ("app") :components ((:file "t")))"#),
    (
        "t/t.lisp",
        "(uiop:define-package :app-tests (:use :cl) (:import-from :app #:§))
         (in-package :app-tests) (prin1 (list (§ 1) (app::twice) (rival:old)))",
    ),
    ("bin/run.lisp", "(asdf:load-system :app) (app:§ 1)"),
    ("copy/app.asd", r#"(defsystem "app" :components ((:file "a")))"#),
    ("copy/a.lisp", "(defun old () 1)"),
];

fn folder_of(prefix: &str, files: &[(&str, &str)]) -> Folder {
    let write = |folder: Folder, (name, text): &(&str, &str)| {
        folder.with(&format!("{prefix}{name}"), text.replace('§', "old").replace('‸', ""))
    };
    files.iter().fold(Folder::new(), write)
}

/// Renames the name at the cursor to `new` on disk, or gives the refusal. It fails if a URI is not
/// under `prefix`.
fn rename(editor: &mut Editor, prefix: &str, files: &[(&str, &str)]) -> Result<(), String> {
    let (name, text) = files.iter().find(|(_, text)| text.contains('‸')).unwrap();
    editor.show(&format!("{prefix}{name}"), &text.replace('§', "old"));
    let edit = editor.ask("rename", json!({"newName": "new"}));
    let changes =
        edit["changes"].as_object().ok_or(edit["message"].as_str().unwrap_or_default())?;
    for (uri, edits) in changes {
        let name = format!("{prefix}{}", uri.strip_prefix(&editor.uri(prefix)).expect(uri));
        editor.folder.write(&name, editor.edited(&name, edits));
    }
    Ok(())
}

#[track_caller]
fn assert_renamed(editor: &mut Editor, prefix: &str, files: &[(&str, &str)]) {
    rename(editor, prefix, files).unwrap();
    for (name, text) in files {
        let expected = text.replace('§', "new").replace('‸', "");
        assert_eq!(editor.folder.read(&format!("{prefix}{name}")), expected, "{name}");
    }
}

#[test]
fn a_system_and_its_users_are_one_program() {
    let mut editor = Editor::new(folder_of("", SYSTEM));
    let user = SYSTEM[3].1.replace('§', "old");
    assert_eq!(editor.show("src/core/use.lisp", &user), [""; 0]);
    assert_renamed(&mut editor, "", SYSTEM);
    assert_eq!(editor.shown, [""; 0]);
    let load = r#"(progn (asdf:load-asd "app.asd") (asdf:load-asd "t/app-tests.asd")
                         (asdf:load-system :app-tests) (values))"#;
    assert_eq!(editor.folder.rlisp(&["-e", load]).stdout.trim(), "(2 (2) 3)");
}

#[test]
fn other_ways_of_joining_files_are_followed_from_either_end() {
    let programs: [&[(&str, &str)]; 6] = [
        &[
            ("main.lisp", r#"(load "src/a") (load "src/B.LSP") (§)"#),
            ("src/a.lisp", "(defun ‸§ () 1)"),
            ("src/b.lsp", "(§)"),
            ("tests/t.lisp", r#"(load "../src/a.lisp") (§)"#),
            ("tests/from-above.lisp", r#"(load "src/a.lisp") (§)"#),
        ],
        &[
            ("p.asd", r#"(defsystem "p" :class :package-inferred-system :depends-on ("p/a"))"#),
            ("a.lisp", "(defpackage :p/a (:use :cl :p/z/z)) (in-package :p/a) (defun f () (‸§))"),
            (
                "z/z.lisp",
                "(defpackage :p/z/z (:use :cl) (:export :§)) (in-package :p/z/z) (defun § ())",
            ),
        ],
        &[
            ("p.asd", "(defsystem :p :components #.(list-the-files))"),
            ("a/a.lisp", "(defun ‸§ ())"),
            ("b/b.lisp", "(§)"),
        ],
        &[
            (
                "p.asd",
                r#"(defsystem :p :depends-on (:absent) :components ((:file "a") (:file "b")))"#,
            ),
            (
                "a.lisp",
                "(defpackage :p (:use :cl :absent) (:export #:§)) (in-package :p) (defun § ())",
            ),
            ("b.lisp", "(in-package :p) (‸§)"),
        ],
        &[
            (
                "p.asd",
                "(defsystem :p :components ((:file a :depends-on (b)) (:file b :depends-on (a))))",
            ),
            ("a.lisp", "(let ((§ 1)) (f))"),
            ("b.lisp", "(defvar ‸§) (defun f () §)"),
        ],
        &[
            ("p.asd", "(defsystem :p :components ((:file a) (:file b) (:file c) (:file d)))"),
            ("a.lisp", "(defpackage :p (:use :cl) (:export #:§)) (in-package :p) (defun ‸§ ())"),
            (
                "b.lisp",
                "(defpackage :tests (:use :cl :absent :p) (:import-from :gone #:is))
                 (in-package :tests) (test one (is (§))) #+no-such-lisp (§)",
            ),
            (
                "c.lisp",
                "(defpackage :q (:use :cl))
                 (in-package :q) (defun old () (p:§)) #+no-such-lisp (old)",
            ),
            ("d.lisp", "(absent:f)\n(defun g () (p:§))"),
        ],
    ];
    for files in programs {
        assert_renamed(&mut Editor::new(folder_of("", files)), "", files);
    }
}

#[cfg(unix)]
#[test]
fn the_files_are_named_under_the_folder_that_the_editor_named() {
    for has_root in [false, true] {
        let folder = folder_of("real/", SYSTEM);
        let link = |to: &str, from: &str| {
            std::os::unix::fs::symlink(folder.path().join(to), folder.path().join(from)).unwrap();
        };
        link("real", "link");
        link("real", "real/src/circle");
        std::fs::rename(folder.path().join("real/src/ports"), folder.path().join("away")).unwrap();
        link("away", "real/src/ports");
        let mut editor = Editor::uninitialized(folder);
        let root = Some(editor.uri("link")).filter(|_| has_root);
        let capabilities =
            json!({"textDocument": {"publishDiagnostics": {"versionSupport": true}}});
        editor.request("initialize", json!({"capabilities": capabilities, "rootUri": root}));
        assert_renamed(&mut editor, "link/", SYSTEM);
    }
}

#[test]
fn a_use_that_cannot_be_changed_safely_is_refused() {
    let system = |options: &str| format!(r#"(defsystem :p {options} :components ((:file "old")))"#);
    let brackets = r"(set-macro-character #\] (get-macro-character #\)))
                     (set-macro-character #\[ (lambda (s c) (read-delimited-list #\] s t)))";
    let verse = r"(set-macro-character #\$ (lambda (s c) (read-line s)))";
    for (options, code, reason) in [
        (":perform (test-op (o c) (symbol-call :p '#:old))", "", "p.asd:1 may call OLD"),
        (r#":entry-point "p::old""#, "", "p.asd:1 may call OLD"),
        ("", "(absent:f (old))", "The form at old.lisp:2:2 cannot be checked"),
        ("", "(absent:f) (in-package :cl-user)\n(defun f ())", "old.lisp:2:2 cannot be checked"),
        ("", "(in-package :absent) (old)", "what OLD means at old.lisp:2:23"),
        ("", "(uiop:symbol-call :cl-user :old)", "what OLD means at old.lisp:2:28"),
        ("", &format!("{brackets}\n[old]"), "what OLD means at old.lisp:4:1"),
        ("", &format!("{verse}\n(print $ an old story\n)"), "what OLD means at old.lisp:3:13"),
    ] {
        let (definition, code) = (system(options), format!("(defun ‸old ())\n{code}"));
        let files = [("p.asd", &*definition), ("old.lisp", &*code)];
        let refusal = rename(&mut Editor::new(folder_of("", &files)), "", &files).unwrap_err();
        assert!(refusal.contains(reason), "{refusal}");
    }
}

#[test]
fn a_caller_that_nothing_joins_to_the_program_is_named() {
    let files = [("a.lisp", "(defun ‸§ ())"), ("b.lisp", "(old)"), ("c.lisp", "(list 'x :old)")];
    let mut editor = Editor::new(folder_of("", &files));
    assert_renamed(&mut editor, "", &files);
    let warning = "OLD was not renamed in b.lisp, which no `load` or system joins to this program.";
    assert_eq!(editor.shown, [warning]);
}
