//! Shares the tests of a class among worker processes.

use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::{env, fs, io, thread};

use indicatif::{ProgressBar, ProgressStyle};

use super::report::{Mark, TestResult};
use super::rubric::Rubric;
use super::subject::Limits;
use super::submission::Submission;
use super::watchdog;
use super::worker::{Job, Verdict};

pub(super) struct Plan<'a> {
    pub rubric: &'a Rubric,
    /// The mazes, as the examiner reads them.
    pub mazes: String,
    pub limits: Limits,
    pub jobs: usize,
}

impl Plan<'_> {
    pub fn mark(&self, submissions: &[Submission]) -> io::Result<Vec<Mark>> {
        let tests = &self.rubric.tests;
        // A worker costs a start-up, so a submission is split only if processors would stand idle.
        let shares = (self.jobs / submissions.len().max(1)).clamp(1, tests.len());
        let progress = ProgressBar::new((submissions.len() * tests.len()) as u64);
        let style = ProgressStyle::with_template("marking {wide_bar} {pos}/{len} tests");
        progress.set_style(style.expect("the template is well formed"));

        let verdicts = in_parallel(submissions.len() * shares, self.jobs, |index| {
            let share = tests.iter().skip(index % shares).step_by(shares);
            let names: Vec<_> = share.map(|(name, _)| name.clone()).collect();
            let verdicts = self.run_tests(&submissions[index / shares], &names);
            progress.inc(names.len() as u64);
            verdicts
        });
        progress.finish_and_clear();

        let verdicts = verdicts.into_iter().collect::<io::Result<Vec<_>>>()?;
        let marks =
            submissions.iter().zip(verdicts.chunks(shares)).map(|(submission, verdicts)| {
                let results = tests.iter().enumerate().map(|(index, (name, points))| {
                    TestResult::new(
                        name,
                        *points,
                        verdicts[index % shares][index / shares].as_deref(),
                    )
                });
                Mark::new(&submission.name, results.collect())
            });
        Ok(marks.collect())
    }

    /// A verdict for each of `tests`. If a worker dies, another goes on from the next test.
    fn run_tests(&self, submission: &Submission, tests: &[String]) -> io::Result<Vec<Verdict>> {
        let scratch = tempfile::Builder::new().prefix("rlisp-grade-").tempdir()?;
        // The sandbox lets the submission read `folder`, but not the job or the verdicts beside it.
        let [folder, job_file, verdicts_file] =
            ["submission", "job.json", "verdicts.json"].map(|name| scratch.path().join(name));
        if let Err(rejection) = submission.unpack(&folder) {
            return Ok(vec![Some(rejection.to_string()); tests.len()]);
        }
        let mut verdicts = Vec::new();
        while verdicts.len() < tests.len() {
            let job = Job {
                tests: tests[verdicts.len()..].to_vec(),
                mazes: self.mazes.clone(),
                limits: self.limits,
                verdicts_file: std::path::absolute(&verdicts_file)?,
            };
            fs::write(&job_file, serde_json::to_vec(&job)?)?;
            fs::write(&verdicts_file, "")?;
            let status = Command::new(env::current_exe()?)
                .args(["grade", "--worker"])
                .arg(std::path::absolute(&job_file)?)
                .current_dir(&folder)
                .stdin(Stdio::null())
                .stdout(Stdio::null())
                .stderr(Stdio::null())
                .status()?;
            let written = fs::read(&verdicts_file)?;
            let lines = serde_json::Deserializer::from_slice(&written).into_iter::<Verdict>();
            verdicts.extend(lines.map_while(Result::ok));
            if verdicts.len() < tests.len() {
                verdicts.push(Some(if status.code() == Some(watchdog::GAVE_UP) {
                    "The test passed its time limit, and had to be stopped by force.".into()
                } else {
                    format!("The interpreter stopped during this test ({status}).")
                }));
            }
        }
        Ok(verdicts)
    }
}

/// `work` of each index below `count`, in order.
fn in_parallel<T: Send>(count: usize, threads: usize, work: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices.take_while(|&index| index < count).map(|index| (index, work(index))).collect()
    };
    let mut results: Vec<(usize, T)> = thread::scope(|scope| {
        let running: Vec<_> = (0..threads.min(count)).map(|_| scope.spawn(take_turns)).collect();
        let finish = |thread: thread::ScopedJoinHandle<Vec<_>>| {
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
        };
        running.into_iter().flat_map(finish).collect()
    });
    results.sort_by_key(|&(index, _)| index);
    results.into_iter().map(|(_, result)| result).collect()
}
