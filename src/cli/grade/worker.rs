//! The process that runs tests on the submission in its working folder.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::GradeError;
use super::examiner::Examiner;
use super::subject::Limits;

#[derive(Serialize, Deserialize)]
pub(super) struct Job {
    pub tests: Vec<String>,
    pub mazes: String,
    pub limits: Limits,
    /// Where each verdict goes as soon as it is reached. A submission can write to the standard
    /// streams, but not to a file.
    pub verdicts_file: PathBuf,
}

/// Why a test failed, if it did.
pub(super) type Verdict = Option<String>;

pub(super) fn run(job_file: &Path) -> Result<(), GradeError> {
    let job: Job = serde_json::from_slice(&fs::read(job_file)?).map_err(io::Error::from)?;
    let mut verdicts = File::create(&job.verdicts_file)?;
    let mut examiner = Examiner::new(&job.mazes, job.limits)?;
    for test in &job.tests {
        let verdict = examiner.run_test(test).unwrap_or_else(|error| Some(error.to_string()));
        let line = serde_json::to_string(&verdict).map_err(io::Error::from)? + "\n";
        verdicts.write_all(line.as_bytes())?;
    }
    Ok(())
}
