//! The language's scripts, in an interpreter that has neither the tools nor the course.

#![expect(clippy::disallowed_methods, reason = "the test reads its scripts itself")]

use std::fs;
use std::path::Path;

use rlisp_stdlib::{files, standard_vm, streams};
use runtime::value::Source;
use runtime::vm::Settings;

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/language");

/// What `script` prints in an empty folder, if it runs to its end.
fn output_of(script: &Path) -> Option<String> {
    let (mut vm, folder) = (standard_vm(Settings::default()), tempfile::tempdir().unwrap());
    streams::capture_console(&mut vm);
    let outcome = vm.toplevel(|vm| {
        let here = files::pathname_in(vm, folder.path(), "");
        vm.define_variable("*default-pathname-defaults*", here);
        for file in [&Path::new(SCRIPTS).join("harness.lisp"), script] {
            let (name, text) = (file.display().to_string(), fs::read_to_string(file).unwrap());
            vm.load_source(Source { name, text: text.into(), is_library: false })?;
        }
        Ok(())
    });
    outcome.ok().map(|()| streams::take_captured(&mut vm).standard)
}

#[test]
fn the_scripts_pass() {
    let scripts = fs::read_dir(SCRIPTS).unwrap().map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = scripts.collect();
    assert!(!scripts.is_empty());
    let mut failures = Vec::new();
    for script in scripts {
        let output = output_of(&script);
        if output.as_ref().is_none_or(|output| output.contains("FAIL")) {
            failures.push(format!("{}: {}", script.display(), output.unwrap_or_default()));
        }
    }
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
