//! The process that runs tests on the submission in its working folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::outputs::print;
use super::watchdog::this_machine;
use crate::cli::diagnostics;
use course::grade::{Exam, ExamError, Examiner, Finding, Program, Verdict, runner, tame};

/// The file in a run's temporary folder that is locked for as long as workers are wanted.
pub(super) const LIFELINE: &str = "lifeline";

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub exam: Exam,
    pub program: Program,
    pub tests: Vec<String>,
    pub is_watched: bool,
    /// Where each message goes as soon as it is known. A submission can write to the standard
    /// streams, but not to a file.
    pub messages: PathBuf,
    /// The temporary folder of the whole run.
    pub scratch: PathBuf,
}

#[derive(Serialize, Deserialize)]
pub(super) enum Message {
    Verdict(Verdict),
    /// These follow the last verdict.
    Remarks(Vec<String>),
    /// The marker itself went wrong on this submission.
    Doubt(String),
    /// A fault in the instructor's files.
    Fault(String),
    /// No test can be run, through no fault of the submission's.
    Broken(String),
}

pub(super) fn run(job_file: &Path) -> io::Result<()> {
    let job: Job = serde_json::from_slice(&fs::read(job_file)?)?;
    end_with_parent(job.scratch)?;
    let mut messages = File::create(&job.messages)?;
    let mut send = |message: Message| messages.write_all(&serde_json::to_vec(&message)?);
    let mut examiner = match Examiner::new(job.exam, job.program, this_machine()) {
        Ok(examiner) => examiner,
        Err(error) => return send(Message::Broken(error.to_string())),
    };
    if job.is_watched {
        examiner.show_to(diagnostics::show);
    }
    for test in &job.tests {
        let verdict = match examiner.run_test(test) {
            Ok(verdict) => verdict,
            Err(ExamError::Input(fault)) => return send(Message::Fault(fault)),
            Err(error) => {
                send(Message::Doubt(error.to_string()))?;
                vec![Finding { is_secret: true, ..Finding::failure(error) }]
            }
        };
        if job.is_watched {
            show(test, &verdict);
        }
        send(Message::Verdict(verdict))?;
    }
    send(Message::Remarks(examiner.remarks().unwrap_or_else(|error| vec![error.to_string()])))
}

/// Prints how `test` went. The status tells that to someone who has stopped reading.
pub(super) fn show(test: &str, verdict: &Verdict) {
    let failures: Vec<_> = verdict.iter().map(|finding| tame(&finding.text)).collect();
    _ = print(&(runner::result(test, &failures) + "\n"));
}

/// The system releases the parent's lock however the parent ends, and it may not have tidied up.
fn end_with_parent(scratch: PathBuf) -> io::Result<()> {
    let lifeline = File::open(scratch.join(LIFELINE))?;
    std::thread::spawn(move || {
        if lifeline.lock_shared().is_ok() {
            // The tests may be writing a maze at this very moment.
            _ = (0..3).any(|_| fs::remove_dir_all(&scratch).is_ok());
            std::process::exit(1);
        }
    });
    Ok(())
}
