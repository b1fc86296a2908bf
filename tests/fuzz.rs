//! Runs each script in `tests/fuzz/`. `cargo test` tries a few rounds of each. The ignored tests, which
//! `.ci/run` runs, try more, and again with the collector under stress and all in machine code.

pub mod common;

use std::path::Path;

use Trial::{Native, Stress};
use common::{Run, command_in};

#[derive(PartialEq)]
enum Trial {
    Stress,
    Native,
}

fn survives(script: &str, rounds: &str, trials: &[Trial]) {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/fuzz");
    let mode = if trials.contains(&Native) { "always" } else { "auto" };
    let mut command = command_in(&folder, &["--sandbox", "--max-heap", "512", "--native", mode]);
    command.args(["common.lisp", script, "--", "1", rounds]);
    command.envs(trials.contains(&Stress).then_some(("RLISP_GC_STRESS", "1")));
    let run = Run::from(command.output().unwrap());
    let count = run.stdout.lines().last().and_then(|line| line.strip_prefix("survived "));
    let tries = count.and_then(|count| count.parse::<u32>().ok());
    assert!(run.status == Some(0) && tries > Some(20), "{run}");
}

#[test]
fn a_short_run_of_each_fuzzer_is_survived() {
    survives("builtins.lisp", "1/12", &[]);
    for script in ["compiler.lisp", "reader.lisp", "callbacks.lisp"] {
        survives(script, "1", &[]);
    }
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn every_function_survives_wrong_arguments() {
    survives("builtins.lisp", "8", &[]);
    survives("builtins.lisp", "1/12", &[Stress]);
    survives("builtins.lisp", "1/12", &[Native]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_compiler_survives_malformed_forms() {
    survives("compiler.lisp", "20", &[]);
    survives("compiler.lisp", "1", &[Stress]);
    survives("compiler.lisp", "1", &[Native]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn the_reader_survives_random_text() {
    survives("reader.lisp", "20", &[]);
    survives("reader.lisp", "1", &[Stress]);
    survives("reader.lisp", "1", &[Native]);
}

#[test]
#[ignore = "slow: .ci/run runs it"]
fn callers_survive_what_their_callbacks_do() {
    survives("callbacks.lisp", "20", &[]);
    survives("callbacks.lisp", "1", &[Stress]);
    survives("callbacks.lisp", "1", &[Native, Stress]);
}

/// Not under stress, where each of its millions of steps would visit all that data.
#[test]
#[ignore = "slow: .ci/run runs it"]
fn long_deep_and_circular_data_works_or_signals() {
    survives("hostile-data.lisp", "1", &[]);
}
