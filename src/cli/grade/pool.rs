//! Shares the tests of a class among worker processes.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, SystemTime};
use std::{env, io, thread};

use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

use super::download::Submission;
use super::report::Row;
use super::worker::{Job, LIFELINE, Message, OUT_OF_SHARE, show};
use super::{GradeError, staging};
use crate::cli::ending::TIMED_OUT;
use course::grade::{Assignment, Breach, ExamError, Mark, Rubric, Text, Verdict, tame, work};
use stdlib::files::cause;

/// How often the pool looks for a signal.
const TICK: Duration = Duration::from_millis(50);

pub(super) struct Plan<'a> {
    pub assignment: &'a Assignment,
    pub rubric: &'a Rubric,
    pub jobs: usize,
    /// The program's output is shown, and each result as soon as it is known.
    pub is_watched: bool,
    /// When every test must have ended.
    pub deadline: Option<SystemTime>,
}

pub(super) struct Marked {
    /// The row of each submission, if it was finished.
    pub rows: Vec<Option<Row>>,
    /// Why some were not.
    pub stop: Option<GradeError>,
}

/// What some of the tests found in one submission.
#[derive(Default)]
struct Share {
    verdicts: Vec<Verdict>,
    notes: Vec<String>,
    sources: Vec<Text>,
    breach: Option<Breach>,
    doubt: Option<String>,
}

/// Notes the number of a signal that asks the process to end. A second one does end it.
fn catch_signals() -> io::Result<Arc<AtomicUsize>> {
    let (signal, has_come) = (Arc::new(AtomicUsize::new(0)), Arc::new(AtomicBool::new(false)));
    for number in runtime::system::native::signals::ending_signals() {
        // A terminal that closes may send its hangup twice.
        if matches!(number, SIGINT | SIGTERM) {
            flag::register_conditional_default(number, has_come.clone())?;
        }
        flag::register(number, has_come.clone())?;
        flag::register_usize(number, signal.clone(), number as usize)?;
    }
    Ok(signal)
}

impl Plan<'_> {
    pub fn mark(&self, submissions: &[Submission]) -> io::Result<Marked> {
        let tests = &self.rubric.tests;
        // A worker costs a start-up, so a submission is split only if processors would stand idle.
        let shares = (self.jobs / submissions.len().max(1)).clamp(1, tests.len());
        let signal = catch_signals()?;
        let scratch = tempfile::Builder::new().prefix("rlisp-grade-").tempdir()?;
        let root = std::path::absolute(scratch.path())?;
        let mut lifeline = Some(File::create(root.join(LIFELINE))?);
        lifeline.iter().try_for_each(File::lock)?;

        let progress = ProgressBar::new((submissions.len() * tests.len()) as u64);
        if self.is_watched {
            progress.set_draw_target(ProgressDrawTarget::hidden());
        }
        let style = ProgressStyle::with_template("marking {wide_bar} {pos}/{len} tests");
        progress.set_style(style.expect("the template is well formed"));
        let (next, has_failed) = (AtomicUsize::new(0), AtomicBool::new(false));
        let is_stopping = || signal.load(SeqCst) != 0 || has_failed.load(SeqCst);
        let mut done: Vec<Option<Share>> = (0..submissions.len() * shares).map(|_| None).collect();
        let (count, mut error) = (done.len(), None);
        let take_turns = |finished: mpsc::Sender<_>| {
            let indices = std::iter::repeat_with(|| next.fetch_add(1, SeqCst));
            for index in indices.take_while(|&index| index < count && !is_stopping()) {
                let share = tests.iter().skip(index % shares).step_by(shares);
                let names: Vec<_> = share.map(|(name, _)| name.clone()).collect();
                let found =
                    self.run_share(&submissions[index / shares], &names, &root, &is_stopping);
                progress.inc(names.len() as u64);
                _ = finished.send((index, found));
            }
        };
        thread::scope(|scope| {
            let (sender, finished) = mpsc::channel();
            for sender in std::iter::repeat_n(sender, self.jobs.min(count)) {
                scope.spawn(|| take_turns(sender));
            }
            loop {
                match finished.recv_timeout(TICK) {
                    Ok((index, Ok(share))) => done[index] = Some(share),
                    Ok((_, Err(failure))) if !has_failed.swap(true, SeqCst) => {
                        error = Some(failure)
                    }
                    Ok(_) | Err(RecvTimeoutError::Timeout) => {}
                    Err(RecvTimeoutError::Disconnected) => break,
                }
                lifeline.take_if(|_| is_stopping());
            }
        });
        progress.finish_and_clear();

        let rows = submissions.iter().zip(done.chunks_mut(shares)).map(|(submission, shares)| {
            let shares = shares.iter_mut().map(Option::take).collect::<Option<Vec<_>>>()?;
            Some(self.row(submission, shares))
        });
        let signal = Some(signal.load(SeqCst) as u8).filter(|&signal| signal != 0);
        Ok(Marked { rows: rows.collect(), stop: signal.map(GradeError::Interrupted).or(error) })
    }

    fn row(&self, submission: &Submission, mut shares: Vec<Share>) -> Row {
        let count = shares.len();
        let verdicts = (0..self.rubric.tests.len())
            .map(|index| std::mem::take(&mut shares[index % count].verdicts[index / count]));
        let mut verdicts: Vec<_> = verdicts.collect();
        // Some of them come from no worker.
        for (verdict, (name, _)) in verdicts.iter_mut().zip(&self.rubric.tests) {
            verdict.is_hidden = self.assignment.exam.is_hidden(name);
        }
        let notes = submission.notes.iter().chain(shares.iter().flat_map(|share| &share.notes));
        let mut mark = Mark::new(self.rubric, verdicts, &notes.cloned().collect::<Vec<_>>());
        mark.breach = shares[0].breach.take();
        let doubt = shares.iter_mut().find_map(|share| share.doubt.take());
        Row { doubt, ..Row::new(submission, mark, shares.swap_remove(0).sources) }
    }

    /// A verdict for each of `tests`. If a worker dies, another goes on from the next test.
    fn run_share(
        &self,
        submission: &Submission,
        tests: &[String],
        root: &Path,
        is_stopping: &(impl Fn() -> bool + Sync),
    ) -> Result<Share, GradeError> {
        let work = match submission.work(&self.assignment.exam.files) {
            Ok(work) => self.assignment.work(work),
            Err(rejection) => {
                let doubt = (!rejection.earns_zero()).then(|| tame(&rejection.to_string()));
                let verdicts = vec![Verdict::failure(rejection); tests.len()];
                self.show(tests, &verdicts);
                return Ok(Share { verdicts, doubt, ..Share::default() });
            }
        };
        let scratch = tempfile::tempdir_in(root)?;
        // The sandbox lets the submission read `folder`, but not the job or the messages beside it.
        let [folder, job_file, messages] =
            ["submission", "job.json", "messages.json"].map(|name| scratch.path().join(name));
        let mut share = Share {
            notes: write_files(&work.files, &folder)?,
            sources: self.assignment.students_files(&work),
            breach: self.assignment.breach(&work),
            ..Share::default()
        };
        share.notes.extend(work.notes);
        let (exam, _tests_folder) = staging::stage(self.assignment, scratch.path())?;
        let Plan { is_watched, deadline, .. } = *self;
        let (program, scratch) = (work.program, root.into());
        let mut job =
            Job { exam, program, tests: Vec::new(), is_watched, deadline, messages, scratch };
        while share.verdicts.len() < tests.len() {
            if deadline.is_some_and(|deadline| deadline <= SystemTime::now()) {
                let reason = "The time for the whole marking ran out before this test was run.";
                share.verdicts.resize(tests.len(), Verdict::failure(reason));
                break;
            }
            job.tests = tests[share.verdicts.len()..].to_vec();
            fs::write(&job_file, serde_json::to_vec(&job).map_err(io::Error::from)?)?;
            fs::write(&job.messages, "")?;
            let status = run_worker(&job_file, &folder, is_watched)?;
            let written = fs::read(&job.messages)?;
            for message in
                serde_json::Deserializer::from_slice(&written).into_iter().map_while(Result::ok)
            {
                match message {
                    Message::Verdict(verdict) => share.verdicts.push(verdict),
                    Message::Remarks(remarks) => share.notes.extend(remarks),
                    Message::Doubt(reason) => share.doubt = Some(tame(&reason)),
                    Message::Fault(reason) => return Err(ExamError::Input(reason).into()),
                    Message::Broken(reason) => return Err(io::Error::other(reason).into()),
                }
            }
            if share.verdicts.len() < tests.len() {
                if is_stopping() {
                    return Err(io::Error::from(io::ErrorKind::Interrupted).into());
                }
                share.verdicts.push(Verdict::failure(match status.code() {
                    Some(code) if code == i32::from(TIMED_OUT) => {
                        "The test passed its time limit, and had to be stopped by force.".into()
                    }
                    Some(code) if code == i32::from(OUT_OF_SHARE) => {
                        "The test was stopped, to leave time for the others.".into()
                    }
                    _ => format!("The interpreter stopped during this test ({status})."),
                }));
                let last = share.verdicts.len() - 1;
                self.show(&tests[last..], &share.verdicts[last..]);
            }
        }
        Ok(share)
    }

    /// Shows the verdicts that no worker has.
    fn show(&self, tests: &[String], verdicts: &[Verdict]) {
        if self.is_watched {
            tests.iter().zip(verdicts).for_each(|(test, verdict)| show(test, verdict));
        }
    }
}

/// Returns a note on each file whose name this system will not have.
pub(super) fn write_files(files: &[work::File], folder: &Path) -> io::Result<Vec<String>> {
    fs::create_dir_all(folder)?;
    let mut notes = Vec::new();
    for (path, bytes) in files {
        let copy = folder.join(path);
        // On Windows a name may itself lead elsewhere, as `C:x` does.
        let is_plain = Path::new(path)
            .components()
            .all(|part| matches!(part, std::path::Component::Normal(_)));
        let made = if is_plain {
            fs::create_dir_all(copy.parent().unwrap_or(folder))
        } else {
            Err(io::ErrorKind::InvalidFilename.into())
        };
        match made.and_then(|()| fs::write(copy, bytes)) {
            Err(error) if error.kind() == io::ErrorKind::StorageFull => return Err(error),
            Err(error) => notes.push(format!("{path:.60} was left out: {}.", cause(&error))),
            Ok(()) => {}
        }
    }
    Ok(notes)
}

fn run_worker(job_file: &Path, folder: &Path, is_watched: bool) -> io::Result<ExitStatus> {
    let mut command = Command::new(env::current_exe()?);
    command.args(["grade", "--worker"]).arg(job_file).current_dir(folder);
    // Ctrl-C must reach the parent alone, or a worker's end could be taken for a student's fault.
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, 0);
    #[cfg(windows)]
    {
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        std::os::windows::process::CommandExt::creation_flags(
            &mut command,
            CREATE_NEW_PROCESS_GROUP,
        );
    }
    let output = if is_watched { Stdio::inherit } else { Stdio::null };
    command.stdin(Stdio::null()).stdout(output()).stderr(output()).status()
}
