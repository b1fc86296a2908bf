//! Runs each Lisp script in `tests/language/`, and those in `tests/primitives/`, which need the
//! course. A check that fails prints a line that says so.

pub mod common;

use std::path::Path;

use common::{Folder, Run, rlisp_in};

const SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/language");
const COURSE_SCRIPTS: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/primitives");

fn assert_scripts_pass(flags: &[&str], environment: &[(&str, &str)]) {
    let harness = Path::new(SCRIPTS).join("harness.lisp");
    let folders = [SCRIPTS, COURSE_SCRIPTS].map(|folder| Path::new(folder).read_dir().unwrap());
    let scripts = folders.into_iter().flatten().map(|entry| entry.unwrap().path());
    let scripts: Vec<_> = scripts.filter(|script| *script != harness && script.is_file()).collect();
    assert!(!scripts.is_empty());
    let failures = scripts.iter().filter_map(|script| {
        let scratch = Folder::new();
        let mut command = scratch.command(flags);
        command.args([&harness, script]).envs(environment.iter().copied());
        // A check that must fail comes last, to show that the script has not disabled the harness.
        let run = Run::from(command.args(["-e", "(check 1 2)"]).output().unwrap());
        (run.status != Some(0)
            || run.stdout.matches("FAIL").count() != 1
            || !run.stdout.contains("FAIL 1\n"))
        .then(|| format!("{}: {run}", script.display()))
    });
    let failures: Vec<_> = failures.collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}

#[test]
fn the_scripts_pass() {
    assert_scripts_pass(&[], &[]);
}

#[test]
fn the_scripts_pass_as_machine_code() {
    assert_scripts_pass(&["--native", "always"], &[]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_scripts_pass_as_machine_code_under_collector_stress() {
    assert_scripts_pass(&["--native", "always"], &[("RLISP_GC_STRESS", "1")]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_scripts_pass_under_collector_stress() {
    assert_scripts_pass(&[], &[("RLISP_GC_STRESS", "1")]);
}

#[test]
fn the_harness_reports_a_wrong_value_and_a_missing_error() {
    let arguments =
        ["harness.lisp", "-e", "(check (+ 1 1) 3)", "-e", "(check-error (+ 1 1) error)"];
    assert_eq!(rlisp_in(Path::new(SCRIPTS), &arguments, "").stdout.matches("FAIL").count(), 2);
}
