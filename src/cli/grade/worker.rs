//! The process that runs tests on the submission in its working folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};

use super::outputs::print;
use super::watchdog::this_machine;
use crate::cli::deadline::{Asking, Deadline};
use crate::cli::diagnostics;
use course::grade::{Exam, ExamError, Examiner, Finding, Program, Verdict, runner};
use runtime::value::Interrupts;

/// The file in a run's temporary folder that is locked for as long as workers are wanted.
pub(super) const LIFELINE: &str = "lifeline";
/// The exit status of a worker whose test has used up its share of the time before the deadline.
pub(super) const OUT_OF_SHARE: u8 = 125;
/// Before a deadline, this much is kept back for each test that is still to come.
const RESERVED_TIME: Duration = Duration::from_secs(10);

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub exam: Exam,
    pub program: Program,
    pub tests: Vec<String>,
    pub is_watched: bool,
    pub deadline: Option<SystemTime>,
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
    if let Some(deadline) = job.deadline {
        // Every test gains from this, so it may take at least half of the time that is left.
        let _limit = limit_to_share(deadline, 2);
        examiner.find_endless_forms();
    }
    for (done, test) in job.tests.iter().enumerate() {
        let _limit = job.deadline.map(|deadline| limit_to_share(deadline, job.tests.len() - done));
        let verdict = match examiner.run_test(test) {
            Ok(verdict) => verdict,
            Err(ExamError::Input(fault)) => return send(Message::Fault(fault)),
            Err(error) => {
                send(Message::Doubt(error.to_string()))?;
                let findings = vec![Finding { is_secret: true, ..Finding::failure(error) }];
                Verdict { findings, ..Verdict::default() }
            }
        };
        if job.is_watched {
            show(test, &verdict);
        }
        send(Message::Verdict(verdict))?;
    }
    let _limit = job.deadline.map(|deadline| limit_to_share(deadline, 1));
    send(Message::Remarks(examiner.remarks().unwrap_or_else(|error| vec![error.to_string()])))
}

/// How long the first of `tests` may run, out of the time that is `left`. When that is scarce, it is
/// shared equally, so that slow tests cannot cost the later ones their points.
fn share_of(left: Duration, tests: usize) -> Duration {
    let tests = u32::try_from(tests).unwrap_or(u32::MAX);
    left.saturating_sub(RESERVED_TIME * (tests - 1)).max(left / tests)
}

/// Ends this process once the first of `tests` has had its share, unless the result is dropped first.
fn limit_to_share(deadline: SystemTime, tests: usize) -> Deadline {
    let share = share_of(deadline.duration_since(SystemTime::now()).unwrap_or_default(), tests);
    let limit =
        Deadline::new(Asking::Once, Duration::ZERO, || std::process::exit(OUT_OF_SHARE.into()));
    // A test has many interpreters, so none is asked first.
    limit.set(share, Interrupts::default());
    limit
}

/// Prints how `test` went. The status tells that to someone who has stopped reading.
pub(super) fn show(test: &str, verdict: &Verdict) {
    _ = print(&(runner::result(test, verdict) + "\n"));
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
