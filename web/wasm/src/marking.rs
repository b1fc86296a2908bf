//! Reading a hand-out, and marking a project on its assignment's public tests.

use std::path::Path;
use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use serde_json::json;

use super::disk::HOME;
use super::messages::reworded;
use super::page::{self, Console, Page, Timer};
use super::program::HEAP_MIB;
use super::project::{Handout, Project};
use super::{Answer, Files};
use course::grade::work::File;
use course::grade::{
    Assignment, Audience, DEFAULT_ASSIGNMENT, ExamError, Limits, Machine, Status, is_handout,
};

/// Those of `rlisp grade`, with more time since there is no machine code here.
const LIMITS: Limits = Limits { time: Duration::from_secs(20), heap_mib: HEAP_MIB, slowdown: 2 };
/// The built-in test of the rule against global variables.
const GLOBALS_TEST: &str = "no global variables";

fn machine_with(files: &[File]) -> Machine {
    let page = Page { console: Console::Absent, ..Page::default() };
    for (name, bytes) in files {
        page.disk.put(Path::new(name), bytes.clone());
    }
    Machine { system: Arc::new(page), alarm: Rc::new(Timer::default()) }
}

fn as_bytes<'a>(files: impl Iterator<Item = (&'a String, &'a String)>) -> Vec<File> {
    files.map(|(name, text)| (name.clone(), text.clone().into())).collect()
}

fn open(files: &[File]) -> Result<Assignment, ExamError> {
    Assignment::open(Path::new(HOME), LIMITS, &machine_with(files))
}

pub(super) fn read_handout(files: &Files) -> Answer {
    let contents = as_bytes(files.iter());
    if !is_handout(&contents) {
        return Ok(json!(null));
    }
    let assignment = open(&contents)?;
    let exam = &assignment.exam;
    Ok(json!(Handout {
        title: exam.title.clone(),
        hand_in: exam.files.clone(),
        given: files.keys().filter(|name| assignment.is_given(name)).cloned().collect(),
        bans_globals: exam.rubric().tests.iter().any(|(name, _)| name == GLOBALS_TEST),
    }))
}

pub(super) fn grade(project: &Project) -> Answer {
    let assignment = match project.handout {
        Some(_) => {
            open(&as_bytes(project.files.iter().filter(|(name, _)| project.is_given(name))))?
        }
        None => Assignment::bundled(DEFAULT_ASSIGNMENT, LIMITS, &machine_with(&[]))?,
    };
    // As on the command line, the submission's folder holds its own files and their support alone.
    let work = assignment.work(project.work()?);
    let machine = machine_with(&work.files);
    let mark = assignment.mark(work, machine, |name, done, total| {
        page::send_progress(name, done as u64, total as u64);
    })?;
    let tests = mark.tests.iter().map(|test| {
        json!({
            "name": test.name,
            "passed": test.status() == Status::Passed,
            "score": test.score().as_f64(),
            "maxScore": test.max_score.as_f64(),
            "output": reworded(&test.output(Audience::Student)),
        })
    });
    let breach = mark.breach.as_ref();
    Ok(json!({
        "score": mark.score().as_f64(),
        "maxScore": mark.max_score().as_f64(),
        "tests": tests.collect::<Vec<_>>(),
        "breach": breach.map(|it| json!({ "points": it.points.as_f64(), "text": it.text })),
        "notes": mark.notes.iter().map(|note| reworded(note)).collect::<Vec<_>>(),
    }))
}
