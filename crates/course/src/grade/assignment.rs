//! An assignment is a folder: `tests.lisp`, `starter/`, `solution/`, and the files that the tests name.
//! Testing, handing out, marking, the playground and Gradescope all read it through this module.

use std::io;
use std::path::{Component, Path, PathBuf};

use super::declaration::{defines_assignment, has_tests};
use super::exam::{Exam, ExamError, Text};
use super::examiner::Examiner;
use super::marks::{Breach, Mark};
use super::rule::Rule;
use super::starter::Starter;
use super::subject::{Limits, Machine};
use super::survey::{Cases, survey};
use super::tests_file::TestsFile;
use super::work::{File, Work, is_wanted, lisp_stem, text_of};
use crate::BUNDLE;
use runtime::system::{EntryKind, System, absolute};
use stdlib::files::{cause, decode};

pub const TESTS: &str = "tests.lisp";
pub const STARTER: &str = "starter";
pub const SOLUTION: &str = "solution";
/// The assignment that is meant when none is named.
pub const DEFAULT_ASSIGNMENT: &str = "search";

/// The folder of the bundle that holds the bundled assignments.
const BUNDLED: &str = "assignments";
/// A link may lead back to a folder that holds it.
const MAX_FOLDER_DEPTH: usize = 16;
const MOST_BREACHES_SHOWN: usize = 10;

/// Where an assignment's files are.
#[derive(Clone)]
pub enum Home {
    Disk {
        folder: PathBuf,
        tests: String,
    },
    /// By its name, such as `dog-maze`.
    Bundled(String),
}

pub struct Assignment {
    pub exam: Exam,
    pub home: Home,
    /// The files that `:support` names, by their paths from the assignment's folder.
    pub support: Vec<File>,
    /// The other files that a string in the tests names.
    pub data: Vec<File>,
    /// The mazes and the problem that `:mazes` and `:problem` name.
    pub cases: Vec<File>,
    /// By their paths from `starter/` and from `solution/`.
    pub starter: Vec<File>,
    pub solution: Vec<File>,
    pub(super) rule: Option<Rule>,
    given: Starter,
}

fn unreadable(path: &Path, error: &io::Error) -> ExamError {
    ExamError::Input(format!("cannot read {}: {}", path.display(), cause(error)))
}

/// What an editor or a file manager leaves behind.
fn is_clutter(name: &str) -> bool {
    name.starts_with(['.', '#']) || name.ends_with('~')
}

/// `name` as a path from the assignment's folder, unless it leaves that folder.
pub(super) fn inner_path(name: &str) -> Option<String> {
    let mut parts = Vec::new();
    for part in Path::new(name).components() {
        match part {
            Component::Normal(part) => parts.push(part.to_str()?),
            Component::CurDir => {}
            _ => return None,
        }
    }
    if parts.is_empty() { None } else { Some(parts.join("/")) }
}

/// Adds the file at `path`, or all that the folder there holds, under `name`.
fn add_files(
    system: &dyn System,
    path: &Path,
    name: &str,
    files: &mut Vec<File>,
) -> Result<(), ExamError> {
    let failed = |error| unreadable(path, &error);
    if system.inspect(path).map_err(failed)?.kind != EntryKind::Folder {
        files.push((name.into(), system.read(path, usize::MAX).map_err(failed)?));
        return Ok(());
    } else if name.matches('/').count() > MAX_FOLDER_DEPTH {
        return Err(failed(io::Error::other("its folders are nested too deeply")));
    }
    let mut names = system.list(path).map_err(failed)?;
    names.sort();
    for inner in names.iter().filter(|inner| !is_clutter(inner)) {
        add_files(system, &path.join(inner), &format!("{name}/{inner}"), files)?;
    }
    Ok(())
}

impl Home {
    /// What `path` means: a folder with `tests.lisp`, a file of tests, or else the name of a bundled
    /// assignment.
    pub fn find(system: &dyn System, path: &Path) -> Result<Home, ExamError> {
        let kind = system.inspect(path).map(|entry| entry.kind);
        let is_folder = matches!(kind, Ok(EntryKind::Folder));
        let tests = if is_folder { path.join(TESTS) } else { path.into() };
        if let Err(error) = system.inspect(&tests) {
            let name = path.to_string_lossy();
            let name = name.strip_suffix("-tests.lisp").unwrap_or(&name);
            return Home::bundled(name).ok_or_else(|| unreadable(&tests, &error));
        }
        let tests = absolute(system, &tests);
        Ok(Home::Disk {
            folder: tests.parent().unwrap_or(&tests).into(),
            tests: tests.file_name().unwrap_or_default().to_string_lossy().into(),
        })
    }

    pub fn bundled(name: &str) -> Option<Home> {
        BUNDLE.text(&format!("{BUNDLED}/{name}/{TESTS}")).map(|_| Home::Bundled(name.into()))
    }

    /// The path of its tests in the bundle, if it is bundled.
    pub fn bundled_tests(&self) -> Option<String> {
        if let Home::Bundled(name) = self {
            Some(format!("{BUNDLED}/{name}/{TESTS}"))
        } else {
            None
        }
    }

    pub fn folder(&self) -> Option<&Path> {
        if let Home::Disk { folder, .. } = self { Some(folder) } else { None }
    }

    pub fn tests(&self, system: &dyn System) -> Result<Text, ExamError> {
        let name = if let Home::Disk { tests, .. } = self { tests } else { TESTS };
        let (_, bytes) = self.files(system, name)?.pop().unwrap_or_default();
        Ok(Text { name: name.into(), text: decode(&bytes) })
    }

    /// The file `name`, or all that the folder `name` holds, by their paths from the home.
    fn files(&self, system: &dyn System, name: &str) -> Result<Vec<File>, ExamError> {
        let mut files = Vec::new();
        match self {
            Home::Disk { folder, .. } => add_files(system, &folder.join(name), name, &mut files)?,
            Home::Bundled(assignment) => {
                let prefix = format!("{BUNDLED}/{assignment}/");
                for whole in BUNDLE.names() {
                    if let Some(path) = whole.strip_prefix(&prefix)
                        && Path::new(path).starts_with(name)
                    {
                        let text = BUNDLE.text(&whole).unwrap_or_default();
                        files.push((path.into(), text.as_bytes().into()));
                    }
                }
            }
        }
        Ok(files)
    }

    fn has(&self, system: &dyn System, name: &str, kind: EntryKind) -> bool {
        let found = self.folder().and_then(|folder| system.inspect(&folder.join(name)).ok());
        found.is_some_and(|entry| entry.kind == kind)
    }

    /// What `starter/` or `solution/` holds, by paths from there. Tests under another name than
    /// `tests.lisp` stand alone, since the folders beside them may be another assignment's.
    fn part(&self, system: &dyn System, name: &str) -> Result<Vec<File>, ExamError> {
        if let Home::Disk { tests, .. } = self
            && (tests != TESTS || !self.has(system, name, EntryKind::Folder))
        {
            return Ok(Vec::new());
        }
        let files = self.files(system, name)?.into_iter();
        Ok(files.map(|(path, bytes)| (path[name.len() + 1..].into(), bytes)).collect())
    }
}

/// The Lisp among `files`.
pub fn lisp_texts(files: &[File]) -> Vec<Text> {
    let lisp = files.iter().filter(|(name, _)| lisp_stem(name).is_some());
    lisp.filter_map(|(name, bytes)| Some(Text { name: name.clone(), text: text_of(bytes)? }))
        .collect()
}

/// Whether the instructor's file at `path` must never be put beside a submission.
fn is_private(path: &str, tests: &TestsFile) -> bool {
    path == tests.file.name
        || [STARTER, SOLUTION].iter().any(|folder| Path::new(path).starts_with(folder))
        || is_wanted(path, &tests.declared.files)
}

fn support_of(home: &Home, tests: &TestsFile, system: &dyn System) -> Result<Vec<File>, ExamError> {
    let mut support = Vec::new();
    for name in &tests.declared.support {
        let path = inner_path(name).filter(|path| !is_private(path, tests));
        support.extend(home.files(system, &path.ok_or_else(|| ExamError::Support(name.clone()))?)?);
    }
    support.sort();
    support.dedup();
    Ok(support)
}

fn data_of(home: &Home, tests: &TestsFile, system: &dyn System) -> Result<Vec<File>, ExamError> {
    let mut data = Vec::new();
    for path in tests.data_names().filter_map(inner_path) {
        if !is_private(&path, tests) && home.has(system, &path, EntryKind::File) {
            data.extend(home.files(system, &path)?);
        }
    }
    Ok(data)
}

/// Adds the mazes and the problem that the tests name to `cases`, and returns their files.
fn add_own_cases(
    home: &Home,
    tests: &TestsFile,
    system: &dyn System,
    cases: &mut Cases,
) -> Result<Vec<File>, ExamError> {
    let files_at = |name: &String| {
        home.files(system, &inner_path(name).ok_or_else(|| ExamError::Outside(name.clone()))?)
    };
    let mut files = Vec::new();
    if let Some((name, folder)) = tests.declared.mazes.as_ref().zip(home.folder()) {
        files.extend(files_at(name)?);
        cases.add_mazes(system, &folder.join(name))?;
    }
    if let Some(name) = &tests.declared.problem {
        let (name, bytes) = files_at(name)?.pop().unwrap_or_default();
        cases.problem.get_or_insert(Text { name: name.clone(), text: decode(&bytes) });
        files.push((name, bytes));
    }
    Ok(files)
}

impl Assignment {
    /// The assignment that `path` means, as [`Home::find`] takes it.
    pub fn open(path: &Path, limits: Limits, machine: &Machine) -> Result<Assignment, ExamError> {
        Assignment::read(Home::find(&*machine.system, path)?, Cases::default(), limits, machine)
    }

    pub fn bundled(name: &str, limits: Limits, machine: &Machine) -> Result<Assignment, ExamError> {
        let home = Home::bundled(name).ok_or_else(|| ExamError::NotBundled(name.into()))?;
        Assignment::read(home, Cases::default(), limits, machine)
    }

    /// The built-in tests also get these `cases`, besides any that the assignment names.
    pub fn read(
        home: Home,
        mut cases: Cases,
        limits: Limits,
        machine: &Machine,
    ) -> Result<Assignment, ExamError> {
        let system = &*machine.system;
        let folder = home.folder().map(Path::to_path_buf);
        let tests = TestsFile::read(home.tests(system)?, folder, limits, machine.clone())?;
        let (support, mut data) =
            (support_of(&home, &tests, system)?, data_of(&home, &tests, system)?);
        data.retain(|file| !support.contains(file));
        let own_cases = add_own_cases(&home, &tests, system, &mut cases)?;
        let survey = if tests.tests.iter().any(|test| test.is_built_in) {
            Some(survey(&cases, limits, machine.clone())?)
        } else if cases.is_empty() {
            None
        } else {
            return Err(ExamError::NoBuiltInTests(tests.file.name));
        };
        let rule = Rule::of(&tests.file.text);
        if rule.is_none() && tests.declared.has_rule {
            return Err(ExamError::ComputedRule(tests.file.name));
        }
        let (title, files) = (tests.declared.name.clone(), tests.declared.files.clone());
        let mut assignment = Assignment {
            starter: home.part(system, STARTER)?,
            solution: home.part(system, SOLUTION)?,
            given: Starter::in_handout(&tests.file.text).unwrap_or_default(),
            exam: Exam { title, files, dialect: None, limits, tests, survey },
            home,
            support,
            data,
            cases: own_cases,
            rule,
        };
        for file in assignment.starter_texts() {
            assignment.given.add(&file.text);
        }
        Ok(assignment)
    }

    /// The Lisp that students may start from: the starter, and what `rlisp new` writes.
    pub fn starter_texts(&self) -> Vec<Text> {
        let general = self.exam.files.iter().filter_map(|name| {
            let text = BUNDLE.text(&format!("{STARTER}/{name}"))?;
            Some(Text { name: name.clone(), text: text.into() })
        });
        lisp_texts(&self.starter).into_iter().chain(general).collect()
    }

    /// The files that take the place of a student's own copies. Tests that never ask where their own
    /// file is can find their data only there.
    fn beside_submission(&self) -> impl Iterator<Item = &File> {
        self.support.iter().chain(self.data.iter().filter(|_| !self.exam.tests.knows_its_folder()))
    }

    /// Whether the file at `path` is the instructor's, so that a student need not hand it in.
    pub fn is_given(&self, path: &str) -> bool {
        path == self.exam.tests.file.name
            || self.support.iter().chain(&self.data).any(|(name, _)| name == path)
    }

    /// All that marking needs, by paths from the assignment's folder. That leaves out the solution.
    pub fn marking_files(&self) -> Vec<File> {
        let Text { name, text } = self.exam.tests.file.clone();
        let starter =
            self.starter.iter().map(|(path, bytes)| (format!("{STARTER}/{path}"), bytes.clone()));
        let named = self.support.iter().chain(&self.data).chain(&self.cases).cloned();
        let mut files: Vec<_> = named.chain(starter).chain([(name, text.into())]).collect();
        files.sort();
        files.dedup_by(|a, b| a.0 == b.0);
        files
    }

    /// A student's `work`, with the instructor's files in place of the student's own copies.
    pub fn work(&self, mut work: Work) -> Work {
        // With the assignment's files missing, these would have been loaded in their place.
        work.program.sources.retain(|source| {
            source.wanted.is_some()
                || !self.is_given(&source.file.name) && !defines_assignment(&source.file.text)
        });
        work.files.retain(|(path, _)| self.beside_submission().all(|(name, _)| name != path));
        let written = work.loaded_files(&self.exam.files);
        work.program.is_starter = self.given.is_all_of(written.iter().map(|file| &*file.text));
        work.files.extend(self.beside_submission().cloned());
        work
    }

    /// The Lisp in `work` that is the student's own.
    pub fn students_files(&self, work: &Work) -> Vec<Text> {
        let is_loaded =
            |file: &Text| work.program.sources.iter().any(|it| it.file.name == file.name);
        let mut files = work.lisp_files();
        files
            .retain(|file| is_loaded(file) || !self.is_given(&file.name) && !has_tests(&file.text));
        files
    }

    /// How `work` breaks the rule on operators, if it does.
    pub fn breach(&self, work: &Work) -> Option<Breach> {
        let rule = self.rule.as_ref()?;
        let (mut written, support) =
            (work.loaded_files(&self.exam.files), lisp_texts(&self.support));
        written.retain(|file| support.iter().all(|given| given.name != file.name));
        let [texts, others] = [&written, &support]
            .map(|files| files.iter().map(|file| &*file.text).collect::<Vec<_>>());
        let uses = rule.breaches(&texts, &others, &self.given);
        if uses.is_empty() {
            return None;
        }
        let shown = uses.iter().take(MOST_BREACHES_SHOWN);
        let mut lines: Vec<_> = shown.map(|it| it.describe(&written[it.file])).collect();
        if uses.len() > lines.len() {
            lines.push(format!("There are {} more uses.", uses.len() - lines.len()));
        }
        Some(Breach { points: self.exam.tests.declared.forbid_points, text: lines.join("\n") })
    }

    /// Marks `work` in this process, whose working folder must hold its files. `on_test` is given
    /// each test's name, how many are done, and how many there are.
    pub fn mark(
        &self,
        work: Work,
        machine: Machine,
        mut on_test: impl FnMut(&str, usize, usize),
    ) -> Result<Mark, ExamError> {
        let (rubric, breach) = (self.exam.rubric(), self.breach(&work));
        let mut examiner = Examiner::new(self.exam.clone(), work.program, machine)?;
        let mut verdicts = Vec::new();
        for (name, _) in &rubric.tests {
            on_test(name, verdicts.len(), rubric.tests.len());
            verdicts.push(examiner.run_test(name)?);
        }
        let notes = [work.notes, examiner.remarks()?].concat();
        Ok(Mark { breach, ..Mark::new(&rubric, verdicts, &notes) })
    }
}
