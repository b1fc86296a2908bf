//! Checking a program on a thread of its own, which is watched, since a macro may do anything.

use std::path::PathBuf;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::sync::{Arc, Mutex, Weak};
use std::thread::JoinHandle;
use std::time::Duration;

use super::workspace::Program;
use crate::cli::deadline::{Asking, Deadline};
use crate::cli::neighbours::real_path;
use course::new_vm;
use runtime::system::locked;
use runtime::value::{Interrupts, Request, Source};
use runtime::vm::{NativeMode, Settings};
use tools::check::{Finding, Watch};
use tools::editor::Analysis;

/// For the macros of one top-level form.
const FORM_LIMIT: Duration = Duration::from_secs(1);
/// For judging a whole program, or answering a question about it.
const WORK_LIMIT: Duration = Duration::from_secs(10);
/// How long a thread may take to notice a limit. A long builtin may not look.
const GRACE: Duration = Duration::from_secs(1);
/// How often a check looks for a newer message.
const GLANCE: Duration = Duration::from_millis(20);
/// A thread cannot be ended from outside, so no more than this many are left running.
const MOST_ABANDONED: usize = 4;
const MAX_HEAP_MIB: usize = 128;
/// As on the main thread.
const STACK_BYTES: usize = 8 << 20;

type Question = Box<dyn FnOnce(&mut Analysis) + Send>;

#[derive(Debug, thiserror::Error)]
pub(super) enum Failure {
    #[error("This program could not be checked.")]
    Failed,
    #[error("This program is not checked until some long calculations of its macros have ended.")]
    Busy,
    #[error("The check gave way to a newer message.")]
    Overtaken,
}

/// A program that has been checked. Its thread waits for questions until this is dropped.
pub(super) struct Checked {
    pub program: Program,
    /// Each of the user's files that was read, with the number that spans know it by.
    pub sources: Vec<(u32, PathBuf, Arc<str>)>,
    pub findings: Vec<Finding>,
    /// Forms that did not finish before were not tried again.
    pub is_provisional: bool,
    questions: Sender<Question>,
}

impl Checked {
    pub fn ask<V: Send + 'static>(
        &self,
        question: impl FnOnce(&mut Analysis) -> V + Send + 'static,
    ) -> Result<V, Failure> {
        let (answer, wait) = channel();
        _ = self.questions.send(Box::new(move |analysis| _ = answer.send(question(analysis))));
        wait.recv_timeout(WORK_LIMIT).map_err(|_| Failure::Failed)
    }
}

/// What a thread is doing.
#[derive(Default)]
struct Progress {
    /// It has taken no notice of a limit.
    is_stuck: bool,
    form: Option<String>,
    interrupts: Option<Interrupts>,
}

struct Running {
    thread: JoinHandle<()>,
    progress: Arc<Mutex<Progress>>,
    /// The limits hold until this is dropped.
    _deadline: Arc<Deadline>,
    /// With the forms that did not finish.
    outcome: Receiver<(Checked, Vec<String>)>,
}

#[derive(Default)]
pub(super) struct Checker {
    /// The forms that did not finish in the last check.
    endless: Vec<String>,
    /// The threads that took no notice of the limit, each with the form that it is in.
    abandoned: Vec<(JoinHandle<()>, Option<String>)>,
}

impl Checker {
    /// A check for a request, which does not wait again for the forms that did not finish.
    pub fn quickly(&mut self, program: &Program) -> Result<Checked, Failure> {
        self.check(program, self.endless.clone(), &mut || false)
    }

    /// A check that tries every form. If that is likely to be slow, it ends once `has_news`.
    pub fn fully(
        &mut self,
        program: &Program,
        has_news: &mut dyn FnMut() -> bool,
    ) -> Result<Checked, Failure> {
        let is_slow = !self.endless.is_empty();
        self.check(program, Vec::new(), &mut || is_slow && has_news())
    }

    fn check(
        &mut self,
        program: &Program,
        skipped: Vec<String>,
        is_overtaken: &mut dyn FnMut() -> bool,
    ) -> Result<Checked, Failure> {
        loop {
            self.abandoned.retain(|(thread, _)| !thread.is_finished());
            if self.abandoned.len() >= MOST_ABANDONED {
                return Err(Failure::Busy);
            }
            let stuck = self.abandoned.iter().filter_map(|(_, form)| form.clone());
            let running = start(program.clone(), stuck.chain(skipped.clone()).collect())?;
            if let Some((checked, endless)) = running.wait(is_overtaken)? {
                let is_provisional = endless.iter().any(|form| skipped.contains(form));
                self.endless = endless;
                return Ok(Checked { is_provisional, ..checked });
            }
            let form = locked(&running.progress).form.take();
            let is_avoidable = form.is_some();
            self.abandoned.push((running.thread, form));
            if !is_avoidable {
                return Err(Failure::Failed);
            }
        }
    }
}

impl Running {
    /// It gives `None` if the thread takes no notice of a limit.
    fn wait(
        &self,
        is_overtaken: &mut dyn FnMut() -> bool,
    ) -> Result<Option<(Checked, Vec<String>)>, Failure> {
        let mut failure = Failure::Failed;
        loop {
            match self.outcome.recv_timeout(GLANCE) {
                Ok(outcome) if matches!(failure, Failure::Failed) => return Ok(Some(outcome)),
                Err(RecvTimeoutError::Timeout) => {}
                _ => return Err(failure),
            }
            let Progress { is_stuck, interrupts, .. } = &*locked(&self.progress);
            let Some(interrupts) = interrupts else { continue };
            if *is_stuck {
                interrupts.request(Request::Interrupt);
                return Ok(None);
            }
            if is_overtaken() {
                failure = Failure::Overtaken;
                interrupts.request(Request::Interrupt);
            }
        }
    }
}

fn start(program: Program, endless: Vec<String>) -> Result<Running, Failure> {
    let progress = Arc::<Mutex<Progress>>::default();
    let deadline = Arc::new(Deadline::new(Asking::Repeatedly, GRACE, {
        let progress = progress.clone();
        move || locked(&progress).is_stuck = true
    }));
    let clock = Arc::downgrade(&deadline);
    let (shared, (done, outcome)) = (progress.clone(), channel());
    let work = move || {
        let Some(mut analysis) = analyse(&program, endless, shared, clock.clone()) else { return };
        if let Some(deadline) = clock.upgrade() {
            deadline.clear();
        }
        let given = analysis.given().iter().zip(&program.files);
        let given = given.map(|(&number, (path, text))| (number, path.clone(), text.clone()));
        let loaded = analysis.loaded().map(|(number, name)| {
            (*number, real_path(name.as_ref()), analysis.text(*number).into())
        });
        let sources = given.chain(loaded).collect();
        let (findings, (questions, asked)) = (analysis.findings.clone(), channel());
        let checked = Checked { program, sources, findings, is_provisional: false, questions };
        _ = done.send((checked, analysis.endless_forms()));
        drop(done);
        asked.into_iter().for_each(|question| question(&mut analysis));
    };
    let thread = std::thread::Builder::new().stack_size(STACK_BYTES).spawn(work);
    Ok(Running {
        thread: thread.map_err(|_| Failure::Failed)?,
        progress,
        _deadline: deadline,
        outcome,
    })
}

fn analyse(
    program: &Program,
    endless: Vec<String>,
    progress: Arc<Mutex<Progress>>,
    deadline: Weak<Deadline>,
) -> Option<Analysis> {
    let vm = new_vm(Settings {
        system: Arc::new(program.clone()),
        sandbox: true,
        max_heap_mib: MAX_HEAP_MIB,
        native: NativeMode::Off,
        ..Settings::default()
    });
    let interrupts = vm.heap.interrupts().clone();
    locked(&progress).interrupts = Some(interrupts.clone());
    let on_form = Box::new(move |form: Option<&str>| {
        locked(&progress).form = form.map(String::from);
        if let Some(deadline) = deadline.upgrade() {
            deadline.set(if form.is_some() { FORM_LIMIT } else { WORK_LIMIT }, interrupts.clone());
        }
    });
    on_form(None);
    let sources = program.files.iter().map(|(path, text)| Source {
        name: path.display().to_string(),
        text: text.to_string().into(),
        is_library: false,
    });
    Analysis::of(vm, sources.collect(), Watch { on_form, endless }).ok()
}
