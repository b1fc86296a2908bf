//! All memory that a program can grow counts against `--max-heap`.
//!
//! The system tells only the largest peak among a process's children, so this file has one test.
#![cfg(target_os = "linux")]

pub mod common;

use common::Folder;
use nix::sys::resource::{UsageWho, getrusage};

const HOARDS: &str = include_str!("memory/hoards.lisp");
const LIMIT_MIB: i64 = 64;

#[test]
fn every_hoard_is_refused_within_twice_the_limit() {
    let definitions = HOARDS.lines().filter_map(|line| line.strip_prefix("(defun "));
    let names: Vec<_> = definitions.filter_map(|rest| Some(rest.split_once(" ()")?.0)).collect();
    assert!(names.len() > 30);
    for name in names {
        let program =
            format!("(handler-case (progn ({name}) 'ended) (storage-condition () 'refused))");
        let arguments = ["--max-heap", &LIMIT_MIB.to_string(), "hoards.lisp", "-e", &program];
        let run = Folder::new().with("hoards.lisp", HOARDS).rlisp(&arguments);
        assert_eq!(run.stdout, "REFUSED\n", "{name}: {run}");
        let peak_mib = getrusage(UsageWho::RUSAGE_CHILDREN).unwrap().max_rss() / 1024;
        assert!(peak_mib <= 2 * LIMIT_MIB, "{name} took {peak_mib} MiB");
    }
}
