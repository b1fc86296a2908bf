//! The mazes and problems of the built-in search tests, with the optima that the library finds.

use std::path::{Path, PathBuf};
use std::time::Duration;

use super::exam::{ExamError, Text};
use super::examiner::call_in;
use super::subject::{Limits, Machine, Subject, Trouble};
use runtime::system::{EntryKind, System};
use runtime::value::Result;
use runtime::vm::Vm;
use stdlib::files::{self, cause};

/// The library's own searches get this long to find the optima.
const SURVEY_TIME: Duration = Duration::from_secs(60);

/// An instructor's own cases, which students are not shown.
#[derive(Default)]
pub struct Cases {
    pub mazes: Vec<PathBuf>,
    pub problem: Option<Text>,
}

impl Cases {
    /// Adds the `.lay` files in `folder`, which must have some.
    pub fn add_mazes(
        &mut self,
        system: &dyn System,
        folder: &Path,
    ) -> std::result::Result<(), ExamError> {
        let mut names = system.list(folder).map_err(|error| {
            ExamError::Input(format!("cannot read {}: {}", folder.display(), cause(&error)))
        })?;
        names.retain(|name| {
            let is_file = |entry: runtime::system::Entry| entry.kind == EntryKind::File;
            !name.starts_with('.')
                && name.to_lowercase().ends_with(".lay")
                && system.inspect(&folder.join(name)).is_ok_and(is_file)
        });
        if names.is_empty() {
            return Err(ExamError::NoMazes(folder.into()));
        }
        names.sort();
        self.mazes.extend(names.iter().map(|name| folder.join(name)));
        Ok(())
    }

    pub(super) fn is_empty(&self) -> bool {
        self.mazes.is_empty() && self.problem.is_none()
    }
}

/// The bundled cases and the instructor's, with their optima, as `atlas.lisp` prints them.
pub(super) fn survey(
    cases: &Cases,
    limits: Limits,
    machine: Machine,
) -> std::result::Result<String, ExamError> {
    let mut atlas = Subject::new(None, Limits { time: SURVEY_TIME, ..limits }, machine);
    atlas.vm.settings.sandbox = false;
    let surveyed = atlas.attempt(SURVEY_TIME, |vm| survey_mazes(vm, &cases.mazes));
    let mut survey = surveyed.map_err(|trouble| refusal("solving the mazes", &trouble))?;
    if let Some(problem) = &cases.problem {
        atlas.restart_clock();
        let samples = atlas.attempt(SURVEY_TIME, |vm| survey_problem(vm, problem));
        let doing = format!("solving the problems of {}", problem.name);
        survey += &samples.map_err(|trouble| refusal(&doing, &trouble))?;
    }
    Ok(format!("({survey})"))
}

fn refusal(doing: &str, trouble: &Trouble) -> ExamError {
    ExamError::Input(format!("{doing} {trouble}"))
}

fn survey_mazes(vm: &mut Vm, mazes: &[PathBuf]) -> Result<String> {
    for file in ["maze.lisp", "search.lisp", "grade/stand-in.lisp", "grade/atlas.lisp"] {
        files::load_bundled(vm, file)?;
    }
    let names: Vec<_> =
        mazes.iter().map(|path| vm.heap.new_string(&path.to_string_lossy())).collect();
    let names = vm.heap.list(&names);
    let survey = call_in(vm, "CL-USER", "SURVEY-MAZES", &[names])?;
    vm.heap.expect_text(survey)
}

fn survey_problem(vm: &mut Vm, problem: &Text) -> Result<String> {
    // Loading it as a file first gives its errors a place.
    vm.load_source(problem.source(false))?;
    let text = vm.heap.new_string(&problem.text);
    let survey = call_in(vm, "CL-USER", "SURVEY-PROBLEM", &[text])?;
    vm.heap.expect_text(survey)
}
