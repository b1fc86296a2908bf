//! Runs each Lisp script in `tests/language/`. A check that fails prints a line that says so.

use std::path::Path;
use std::process::Command;

fn assert_scripts_pass(environment: &[(&str, &str)]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language");
    let harness = folder.join("harness.lisp");
    let scripts = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = scripts.filter(|script| *script != harness && script.is_file()).collect();
    assert!(!scripts.is_empty());
    let failures = scripts.iter().filter_map(|script| {
        let scratch = tempfile::tempdir().unwrap();
        let mut command = Command::new(env!("CARGO_BIN_EXE_rlisp"));
        command.args([&harness, script]).current_dir(&scratch).envs(environment.iter().copied());
        let output = command.output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|b| String::from_utf8_lossy(b));
        (!output.status.success() || stdout.contains("FAIL"))
            .then(|| format!("{}: {}\n{stdout}{stderr}", script.display(), output.status))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_scripts_pass() {
    assert_scripts_pass(&[]);
}

#[test]
fn the_scripts_pass_under_collector_stress() {
    assert_scripts_pass(&[("RLISP_GC_STRESS", "1")]);
}

#[test]
fn the_harness_reports_a_wrong_value_and_a_missing_error() {
    let output = Command::new(env!("CARGO_BIN_EXE_rlisp"))
        .arg(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/language/harness.lisp"))
        .args(["-e", "(check (+ 1 1) 3)", "-e", "(check-error (+ 1 1) error)"])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).matches("FAIL").count(), 2);
}
