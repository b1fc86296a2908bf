//! An instructor's file of tests, and running one of them on a submission.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::exam::{ExamError, Text};
use super::inventory::Inventory;
use super::marks::Verdict;
use super::subject::{Limits, Machine, Subject, Trouble, Watcher};
use super::suite::{self, Declared, StandIn, TestSpec};
use super::wall;
use super::work::lisp_stem;
use crate::BUNDLE;
use runtime::system::{EntryKind, absolute};
use runtime::value::NIL;
use runtime::value::STANDARD_NAMES;
use stdlib::files;

/// Shorter names are often one letter apart by design.
const SHORTEST_MISSPELLING: usize = 5;

#[derive(Clone, Serialize, Deserialize)]
pub struct TestsFile {
    pub(super) file: Text,
    pub(super) tests: Vec<TestSpec>,
    pub(super) inventory: Inventory,
    pub(super) declared: Declared,
    pub(super) stand_ins: Vec<StandIn>,
    /// The instructor's folder, unless the file is bundled.
    home: Option<PathBuf>,
    /// Where the tests find their files: a copy of those that they name, at a path that a submission
    /// cannot guess.
    pub folder: Option<PathBuf>,
}

/// How one run of a test went.
pub(super) struct Attempt {
    pub verdict: Verdict,
    /// It ran out of time or room.
    pub is_exhausted: bool,
}

impl TestsFile {
    /// Loads `file`, which is in the folder `home`, by itself.
    pub(super) fn read(
        file: Text,
        home: Option<PathBuf>,
        limits: Limits,
        machine: Machine,
    ) -> Result<TestsFile, ExamError> {
        let (tests, inventory, declared, stand_ins) = Default::default();
        let mut this =
            TestsFile { file, tests, inventory, declared, stand_ins, folder: home.clone(), home };
        let mut subject = Subject::new(None, limits, machine);
        suite::start_marking(&mut subject.vm);
        this.work_in_own_folder(&mut subject);
        let name = this.file.name.clone();
        this.inventory = Inventory::take(&mut subject, &this.file)
            .map_err(|trouble| ExamError::Input(format!("loading {name} by itself {trouble}")))?;
        let (declared, tests) = suite::contents(&mut subject.vm);
        let declared = declared.ok_or(ExamError::NoAssignment(name))?;
        let stand_ins = suite::stand_ins(&mut subject.vm);
        let this = TestsFile { tests, declared, stand_ins, folder: None, ..this };
        this.check_names().map(|()| this)
    }

    /// Fails unless each test has a name of its own, and each name of a test means one.
    fn check_names(&self) -> Result<(), ExamError> {
        let find = |tests: &[TestSpec], name: &str| {
            tests.iter().position(|test| test.name.eq_ignore_ascii_case(name))
        };
        for (index, test) in self.tests.iter().enumerate() {
            let (above, name, place) =
                (&self.tests[..index], test.name.clone(), test.place.clone());
            if let Some(first) = find(above, &name) {
                return Err(ExamError::Repeated { name, place, first: above[first].place.clone() });
            } else if let Some(name) = test.requires.iter().find(|it| find(above, it).is_none()) {
                return Err(ExamError::NotAbove { name: name.clone(), place });
            } else if test.is_built_in && !is_built_in(&name) {
                return Err(ExamError::NotBuiltIn { name, place });
            }
        }
        let mut loads = self.inventory.forms.iter().filter(|form| form.operator == "LOAD");
        if let Some(loaded) = loads.find_map(|form| self.tests[form.tests.clone()].first()) {
            return Err(ExamError::LoadedTest(loaded.place.clone(), self.file.name.clone()));
        }
        if let Some(stray) = self.stand_ins.iter().find(|it| find(&self.tests, &it.test).is_none())
        {
            let StandIn { function, test } = stray.clone();
            return Err(ExamError::NoTestForStandIn { function, test });
        }
        if self.tests.iter().all(|test| test.points.is_zero()) {
            return Err(ExamError::NoTests(self.file.name.clone()));
        }
        Ok(())
    }

    /// The tests whose bodies are in this file.
    pub(super) fn own(&self) -> impl Iterator<Item = &TestSpec> {
        self.tests.iter().filter(|test| !test.is_built_in)
    }

    /// `text` without the places in this file, which a student either lacks or has a different copy of.
    pub(super) fn without_places(&self, text: &str) -> String {
        let marker = format!("{}:", self.file.name);
        let (mut plain, mut rest) = (String::new(), text);
        while let Some((before, after)) = rest.split_once(&marker) {
            plain += before;
            let numbers = after.trim_start_matches(|c: char| c.is_ascii_digit() || c == ':');
            let length = after[..after.len() - numbers.len()].trim_end_matches(':').len();
            rest = &after[length..];
            if length > 0 && plain.ends_with(" at ") {
                plain.truncate(plain.len() - " at ".len());
            } else if length > 0 && (plain.is_empty() || plain.ends_with('\n')) {
                rest = rest.trim_start_matches([':', ' ']);
            } else {
                plain += &marker;
                rest = after;
            }
        }
        let lines = (plain + rest)
            .lines()
            .map(|line| match line.strip_prefix("the test ") {
                Some(predicate) => format!("The test {predicate}"),
                None => line.into(),
            })
            .collect::<Vec<_>>();
        lines.join("\n")
    }

    /// The strings in the file that may be the names of data files beside it.
    pub(super) fn data_names(&self) -> impl Iterator<Item = &str> {
        self.inventory.strings.iter().map(String::as_str).filter(|it| lisp_stem(it).is_none())
    }

    /// Whether the tests look for their files beside their own. Otherwise they can only look in the
    /// working folder, which is the submission's.
    pub(super) fn knows_its_folder(&self) -> bool {
        ["*LOAD-TRUENAME*", "*LOAD-PATHNAME*"]
            .iter()
            .any(|it| self.inventory.standard.contains(*it))
    }

    /// Sets variables to the pathname of `name` in the tests' folder, which may then be read.
    fn point_to_folder(&self, subject: &mut Subject, variables: &[&str], name: &str) {
        let vm = &mut subject.vm;
        let folder = self.folder.clone().unwrap_or_default();
        files::permit_siblings(vm, &folder.join(&self.file.name));
        let folder = absolute(&*vm.settings.system, &folder);
        let pathname = files::pathname_in(vm, &folder, name);
        for variable in variables {
            let variable = vm.heap.system_symbol(variable);
            vm.heap.symbol_mut(variable).value = pathname;
        }
    }

    fn begin_loading(&self, subject: &mut Subject) {
        self.point_to_folder(subject, &["*LOAD-TRUENAME*", "*LOAD-PATHNAME*"], &self.file.name);
    }

    /// With no submission, the tests' folder stands for the working one too.
    pub(super) fn work_in_own_folder(&self, subject: &mut Subject) {
        self.begin_loading(subject);
        self.point_to_folder(subject, &["*DEFAULT-PATHNAME-DEFAULTS*"], "");
    }

    /// `text` without the path of the tests' folder, which is different each time.
    pub(super) fn shown(&self, text: &str) -> String {
        let folder = self.folder.iter().map(|it| it.display().to_string().replace('\\', "/") + "/");
        folder.fold(text.into(), |text: String, folder| text.replace(&folder, ""))
    }

    /// What to tell the instructor, if `subject` has missed a file that was left in their folder.
    pub(super) fn unlisted(&self, subject: &mut Subject) -> Option<String> {
        let path = files::take_missed_file(&mut subject.vm)?;
        let (path, system) = (Path::new(&path), &*subject.vm.settings.system);
        let here = absolute(system, Path::new(""));
        let folders = self.folder.iter().chain([&here]);
        let name =
            folders.filter_map(|folder| path.strip_prefix(folder).ok()).next().unwrap_or(path);
        // A submission must not stop the run by asking for some other file of the instructor's.
        let parts = [name.iter().next(), name.extension().filter(|&end| end != "lisp")];
        let mut parts = parts.into_iter().flatten().map(|part| part.to_string_lossy());
        let is_hinted =
            parts.any(|part| self.inventory.strings.iter().any(|it| it.contains(&*part)));
        let is_submitted = self.declared.files.iter().any(|file| Path::new(file) == name);
        let found = system.inspect(&self.home.as_ref()?.join(name)).ok()?;
        (name.is_relative() && is_hinted && !is_submitted && found.kind == EntryKind::File).then(
            || {
                format!(
                    "the tests need {}, so name it in :support, in rlisp:defassignment",
                    name.display()
                )
            },
        )
    }

    /// Runs the test `spec` in `subject`, which has loaded a submission and nothing else. The
    /// functions named in `replaced` give way to their stand-ins.
    pub(super) fn run(
        &self,
        spec: &TestSpec,
        subject: &mut Subject,
        replaced: &[String],
        watcher: Option<Watcher>,
    ) -> Result<Attempt, ExamError> {
        drop_standard_methods(subject);
        files::take_missed_file(&mut subject.vm);
        self.begin_loading(subject);
        let troubles = wall::load(subject, &self.file, &self.inventory, Some(spec));
        for variable in ["*LOAD-TRUENAME*", "*LOAD-PATHNAME*"] {
            let variable = subject.vm.heap.system_symbol(variable);
            subject.vm.heap.symbol_mut(variable).value = NIL;
        }
        drop_standard_methods(subject);
        let outcome = subject.watched_by(watcher, |subject| {
            subject.attempt(subject.limits.time, |vm| suite::put_stand_ins(vm, replaced))?;
            run_test(subject, spec).inspect_err(|trouble| subject.explain(trouble))
        });
        let mut checks = suite::take_checks(&mut subject.vm);
        let doer = checks.unfinished.take().unwrap_or_else(|| format!("{}: the test", spec.place));
        let failures = &mut checks.failures;
        if let Err(trouble) = &outcome {
            failures.push(format!("{doer} {trouble}"));
            // The message itself could quote a hidden test.
            let loading =
                troubles.first().map(|it| format!("Before that, loading the tests {}.", it.what));
            failures.extend(loading);
        } else if drop_standard_methods(subject) {
            failures
                .push(format!("{doer} was run with a new method on the standard's own classes."));
        }
        if !failures.is_empty()
            && let Some(fault) = self.unlisted(subject)
        {
            return Err(ExamError::Input(format!("{}: {fault}", spec.place)));
        }
        failures.iter_mut().for_each(|failure| *failure = self.shown(failure));
        let is_exhausted =
            troubles.iter().chain(outcome.err().as_deref()).any(|it| it.is_exhausted);
        Ok(Attempt { verdict: checks.verdict(), is_exhausted })
    }

    /// A name in the tests that seems a slip for one of their own or a standard one, and that name.
    pub fn misspellings(&self) -> impl Iterator<Item = (&str, &str)> {
        let own = self.inventory.own.iter().map(|own| &*own.name);
        let known = own.chain(STANDARD_NAMES.split_ascii_whitespace());
        self.inventory.free.iter().filter_map(move |name| match &**name {
            "IS" => Some((&**name, "RLISP:IS")),
            "SIGNALS" => Some((&**name, "RLISP:SIGNALS")),
            "CREDIT" => Some((&**name, "RLISP:CREDIT")),
            "MEASURE" => Some((&**name, "RLISP:MEASURE")),
            _ => Some((&**name, known.clone().find(|meant| is_slip_for(name, meant))?)),
        })
    }
}

/// Whether `lisp/grade/` has a test called `name`. The bundled search assignment has them all.
fn is_built_in(name: &str) -> bool {
    let all = BUNDLE.text("assignments/search/tests.lisp").unwrap_or_default();
    all.contains(&format!("(rlisp:deftest \"{name}\" "))
}

/// Runs the test `spec`, which has been loaded, within its own time limit.
pub(super) fn run_test(subject: &mut Subject, spec: &TestSpec) -> Result<(), Box<Trouble>> {
    let usual = subject.limits;
    subject.limits.time = spec.timeout.map_or(usual.time, |time| usual.stretched(time));
    subject.restart_clock();
    let outcome = subject.attempt(subject.limits.time, |vm| suite::run(vm, spec));
    subject.limits = usual;
    outcome
}

/// Says whether there were any methods that would apply to the tests' own objects.
fn drop_standard_methods(subject: &mut Subject) -> bool {
    subject.restart_clock();
    let dropped = subject.attempt(subject.limits.time, |vm| {
        let name = vm.heap.system_symbol("DROP-STANDARD-METHODS");
        let function = vm.heap.original(name);
        vm.call(function, &[])
    });
    dropped.is_ok_and(|dropped| dropped.is_true())
}

/// Whether two letters are swapped, or one inside is dropped or added. Names that differ in any
/// other way, as `h-cost`, `g-cost` and `h-costs` do, are as likely meant to.
fn is_slip_for(name: &str, meant: &str) -> bool {
    let ends = |name: &str| (name.chars().next(), name.chars().last());
    let is_swap = name.len() == meant.len() && strsim::levenshtein(name, meant) == 2;
    let is_inside = name.len() != meant.len() && ends(name) == ends(meant);
    name.len() >= SHORTEST_MISSPELLING
        && name.len().abs_diff(meant.len()) <= 1
        && strsim::osa_distance(name, meant) == 1
        && (is_swap || is_inside)
}
