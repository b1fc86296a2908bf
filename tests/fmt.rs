//! `rlisp fmt`, and that the project's own Lisp passes it.

pub mod common;

use std::fs;
use std::path::{Path, PathBuf};

use common::{Folder, rlisp_in};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

const UNTIDY: &str = "(defun f (x)  \n(list \"é  \n\tb\"\n\t x))\n";
const TIDY: &str = "(defun f (x)\n  (list \"é  \n\tb\"\n        x))\n";

fn lisp_files(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| lisp_files(&entry.unwrap().path())).collect(),
        Err(_) => {
            path.extension().filter(|&end| end == "lisp").map(|_| path.into()).into_iter().collect()
        }
    }
}

#[test]
fn our_own_lisp_is_formatted() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let folders =
        ["lisp", "crates/stdlib", "crates/course/lisp", "examples", "benches", "docs", "tests"];
    let files: Vec<_> = folders.iter().flat_map(|name| lisp_files(&root.join(name))).collect();
    let names = files.iter().map(|file| file.strip_prefix(root).unwrap().to_str().unwrap());
    let run = rlisp_in(root, &["fmt", "--check"].into_iter().chain(names).collect::<Vec<_>>(), "");
    assert_eq!(run.status, Some(0), "run `rlisp fmt` on these files:\n{}", run.stderr);
}

#[test]
fn each_file_is_reported_and_a_bad_one_stops_no_other() {
    let folder = Folder::new()
        .with("open.lisp", "(defun f ()\n  (g (h)\n  (i))\n")
        .with("binary", "  a\0\0\0b")
        .with("sub/tidy.lisp", TIDY)
        .with("a.lisp", UNTIDY);
    let run = folder.rlisp(&["fmt", "open.lisp", "binary", "sub", "sub/tidy.lisp", "a.lisp"]);
    assert_eq!(
        run.to_string(),
        "status 2\n-- stderr\n\
         error: open.lisp:2:3: this ( is never closed, so nothing is re-indented\n\
         error: binary: is not text, so it is left as it is\n\
         error: sub: is not a file; name the files, or give - for standard input\n\
         a.lisp: re-indented\n"
    );
    assert_eq!(folder.read("a.lisp"), TIDY);
    assert_eq!(folder.read("open.lisp"), "(defun f ()\n  (g (h)\n  (i))\n");
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 4);
    assert!(folder.rlisp(&["fmt", "gone.lisp"]).stderr.contains("gone.lisp: cannot be read"));
}

#[test]
fn check_changes_nothing() {
    let folder = Folder::new().with("a.lisp", format!("\n{UNTIDY}")).with("b.lisp", TIDY);
    let run = folder.rlisp(&["fmt", "--check", "a.lisp", "b.lisp"]);
    assert_eq!(run.to_string(), "status 1\n-- stderr\na.lisp:2: would be re-indented\n");
    assert_eq!(folder.read("a.lisp"), format!("\n{UNTIDY}"));
    assert_eq!(folder.rlisp(&["fmt", "--check", "b.lisp"]).to_string(), "status 0\n");
}

#[test]
fn a_dash_is_standard_input() {
    let run = |arguments, input| rlisp_in(Folder::new().path(), arguments, input);
    for input in [UNTIDY, TIDY] {
        assert_eq!(run(&["fmt", "-"], input).to_string(), format!("status 0\n-- stdout\n{TIDY}"));
    }
    let (checked, refused) = (run(&["fmt", "--check", "-"], UNTIDY), run(&["fmt", "-"], "("));
    assert_eq!((checked.status, checked.stdout.as_str()), (Some(1), ""));
    assert_eq!((refused.status, refused.stdout.as_str()), (Some(2), ""));
}

#[test]
fn encodings_and_line_ends_are_kept() {
    let encodings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{text}").into(),
        |text| text.chars().map(|character| character as u8).collect(),
        // Both bytes of the last character are those of blanks or line ends.
        |text| {
            format!("\u{feff}{text};\u{a20}").encode_utf16().flat_map(u16::to_le_bytes).collect()
        },
        |text| {
            format!("\u{feff}{text};\u{a20}").encode_utf16().flat_map(u16::to_be_bytes).collect()
        },
    ];
    let line_ends: [fn(&str) -> String; 4] = [
        |text| text.trim_end().into(),
        |text| text.replace('\n', "\r\n"),
        |text| text.replace('\n', "\r"),
        |text| text.replacen('\n', "\r\n", 1),
    ];
    for (encode, end_lines) in encodings.iter().flat_map(|a| line_ends.map(|b| (a, b))) {
        let folder = Folder::new().with("a.lisp", encode(&end_lines(UNTIDY)));
        assert_eq!(folder.rlisp(&["fmt", "a.lisp"]).status, Some(0));
        assert_eq!(fs::read(folder.path().join("a.lisp")).unwrap(), encode(&end_lines(TIDY)));
    }
}

#[cfg(unix)]
#[test]
fn a_file_is_replaced_whole_behind_its_link_and_with_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};

    let folder = Folder::new().with("real/a.lisp", UNTIDY);
    let (real, link) = (folder.path().join("real/a.lisp"), folder.path().join("link.lisp"));
    fs::set_permissions(&real, fs::Permissions::from_mode(0o750)).unwrap();
    symlink("real/a.lisp", &link).unwrap();
    let opened_before = fs::File::open(&real).unwrap();
    assert_eq!(folder.rlisp(&["fmt", "link.lisp"]).status, Some(0));
    assert!(link.is_symlink());
    assert_eq!(folder.read("real/a.lisp"), TIDY);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o750);
    assert_eq!(std::io::read_to_string(opened_before).unwrap(), UNTIDY);
}

#[test]
fn a_program_with_the_name_of_a_command_still_runs() {
    for name in ["dap", "fmt", "lsp", "test"] {
        assert_eq!(Folder::new().with(name, "(princ 42)").rlisp(&[name]).stdout.trim(), "42");
    }
}

/// The text of a form, with white space and comments of every kind between its parts.
fn form() -> impl Strategy<Value = String> {
    let atoms = "let~loop~when~cond~defun~do~:k~&key~1.5~#\\(~#\\)~#\\ ~#\\;~#\\\"~#\\Space~#\\\n~\
                 |a \n  (b|~a\\ ~a\\\n\\ b~\"a \n\t(\\\" \"~é~#+rlisp a~#-rlisp (a\n) b~#*01";
    let gaps = [" ", "\n", "  \n\t ", " \r\n  ", " ; ( \" \n ", "\n ;;; )\n", " #| ( \n #| |# |# "];
    let atom = prop::sample::select(atoms.split('~').collect::<Vec<_>>()).prop_map(String::from);
    atom.prop_recursive(4, 40, 6, move |form| {
        let items = prop::collection::vec((form, prop::sample::select(gaps.to_vec())), 0..6);
        let openers = prop::sample::select(vec!["(", "(", "(\n ", "'(", "#(", "' \n("]);
        (openers, items).prop_map(|(opener, items)| {
            let items: String = items.into_iter().map(|(form, gap)| form + gap).collect();
            format!("{opener}{items})")
        })
    })
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn a_formatted_file_is_settled_and_reads_as_the_same_forms(
        forms in prop::collection::vec(form(), 20),
    ) {
        let text = format!("  (prin1 '({}\n))", forms.join(" \n"));
        let folder = Folder::new().with("a.lisp", &text);
        let before = folder.rlisp(&["a.lisp"]);
        prop_assert_eq!(before.status, Some(0), "{}", before);
        prop_assert_eq!(folder.rlisp(&["fmt", "a.lisp"]).stderr, "a.lisp: re-indented\n");
        prop_assert_eq!(folder.rlisp(&["fmt", "--check", "a.lisp"]).status, Some(0));
        prop_assert_eq!(folder.rlisp(&["a.lisp"]).stdout, before.stdout);
    }
}

#[test]
fn a_reader_macro_is_respected_wherever_the_program_defines_it() {
    let syntax = r"(set-macro-character #\$ (lambda (s c) (read-line s)))";
    let user = "(print $first  \n)\n";
    let system = r#"(defsystem :a :serial t :components ((:file "lib/syntax") (:file "src/a")))"#;
    let loader = r#"(load "lib/syntax") (load "src/a")"#;
    for (folder, text, line) in [
        (Folder::new(), format!("{syntax}\n{user}"), 2),
        (Folder::new().with("src/syntax.lisp", syntax), user.into(), 1),
        (Folder::new().with("lib/syntax.lisp", syntax).with("a.asd", system), user.into(), 1),
        (Folder::new().with("lib/syntax.lisp", syntax).with("run.lisp", loader), user.into(), 1),
    ] {
        folder.write("src/a.lisp", &text);
        let run = folder.rlisp(&["fmt", "src/a.lisp"]);
        let refusal = format!("error: src/a.lisp:{line}:8: a reader macro may take the text");
        assert!(run.status == Some(2) && run.stderr.starts_with(&refusal), "{run}");
        assert_eq!(folder.read("src/a.lisp"), text);
    }
    let unrelated = Folder::new().with("lib/syntax.lisp", syntax).with("src/a.lisp", user);
    assert_eq!(unrelated.rlisp(&["fmt", "src/a.lisp"]).status, Some(0));
    assert_eq!(unrelated.read("src/a.lisp"), "(print $first\n       )\n");
}
