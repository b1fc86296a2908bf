//! Runs each script in `tests/fuzz/` briefly, and more briefly with the collector under stress.

pub mod common;

use std::path::Path;

use common::{Run, command_in};

fn survives(script: &str, rounds: &str, environment: &[(&str, &str)]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz");
    let arguments = ["--sandbox", "--max-heap", "512", "common.lisp", script, "--", "1", rounds];
    let mut command = command_in(&folder, &arguments);
    let run = Run::from(command.envs(environment.iter().copied()).output().unwrap());
    let count = run.stdout.lines().last().and_then(|line| line.strip_prefix("survived "));
    let tries = count.and_then(|count| count.parse::<u32>().ok());
    assert!(run.status == Some(0) && tries > Some(20), "{run}");
}

const STRESS: &[(&str, &str)] = &[("RLISP_GC_STRESS", "1")];

#[test]
fn every_function_survives_wrong_arguments() {
    survives("builtins.lisp", "8", &[]);
    survives("builtins.lisp", "1/12", STRESS);
}

#[test]
fn the_compiler_survives_malformed_forms() {
    survives("compiler.lisp", "20", &[]);
    survives("compiler.lisp", "1", STRESS);
}

#[test]
fn the_reader_survives_random_text() {
    survives("reader.lisp", "20", &[]);
    survives("reader.lisp", "1", STRESS);
}

#[test]
fn callers_survive_what_their_callbacks_do() {
    survives("callbacks.lisp", "20", &[]);
    survives("callbacks.lisp", "1", STRESS);
}

/// Not under stress, where each of its millions of steps would visit all that data.
#[test]
fn long_deep_and_circular_data_works_or_signals() {
    survives("hostile-data.lisp", "1", &[]);
}
