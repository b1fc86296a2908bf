//! The instructor's files that tests need: those in `:support`, and any that a string in them names.

use std::fs;
use std::path::{Component, Path};

use super::options::read;
use super::{GradeError, pool};
use course::grade::work::{File, is_wanted};
use course::grade::{Exam, Machine};

#[derive(Default)]
pub(super) struct TestData {
    /// All of them, by their paths from the tests' folder.
    pub files: Vec<File>,
    /// How many of them, from the first, also go beside each submission.
    shared: usize,
}

fn is_inside(name: &str) -> bool {
    let mut parts = Path::new(name).components();
    parts.clone().any(|part| matches!(part, Component::Normal(_)))
        && parts.all(|part| matches!(part, Component::Normal(_) | Component::CurDir))
}

impl TestData {
    pub fn of(exam: &Exam) -> Result<TestData, GradeError> {
        let mut data = TestData::default();
        let Some((tests, home)) = exam.tests_file().and_then(|it| Some((it, it.home.as_ref()?)))
        else {
            return Ok(data);
        };
        for name in &tests.support {
            if !is_inside(name) || is_wanted(name, &exam.files) {
                return Err(GradeError::Support(name.clone()));
            }
            data.add(home, name.trim_end_matches('/'))?;
        }
        data.shared = data.files.len();
        for name in
            tests.data_names().filter(|name| is_inside(name) && !is_wanted(name, &exam.files))
        {
            if home.join(name).is_file() {
                data.add(home, name)?;
            }
        }
        if !tests.knows_its_folder() {
            data.shared = data.files.len();
        }
        Ok(data)
    }

    /// Adds a file, or all that a folder holds. A link inside a folder is followed only to a file.
    fn add(&mut self, home: &Path, name: &str) -> Result<(), GradeError> {
        let (name, path) = (name.trim_start_matches("./"), home.join(name));
        if !path.is_dir() {
            if self.files.iter().all(|(known, _)| known != name) {
                self.files.push((name.into(), read(&path)?));
            }
            return Ok(());
        }
        let entries = fs::read_dir(&path).and_then(Iterator::collect::<Result<Vec<_>, _>>);
        for entry in entries.map_err(|error| GradeError::Read(path.clone(), error))? {
            if !(entry.path().is_symlink() && entry.path().is_dir()) {
                self.add(home, &format!("{name}/{}", entry.file_name().to_string_lossy()))?;
            }
        }
        Ok(())
    }

    /// Those that take the place of a student's own copies.
    pub fn beside_submission(&self) -> &[File] {
        &self.files[..self.shared]
    }

    /// Copies the files to a new folder in `parent`, and has the tests of `exam` look there. They
    /// are gone when the result is dropped.
    pub fn stage(&self, exam: &mut Exam, parent: &Path) -> std::io::Result<tempfile::TempDir> {
        let folder =
            tempfile::Builder::new().prefix("rlisp-tests-").rand_bytes(16).tempdir_in(parent)?;
        pool::write_files(&self.files, folder.path())?;
        if let Some(tests) = exam.tests_file_mut() {
            tests.folder = Some(std::path::absolute(folder.path())?);
        }
        Ok(folder)
    }

    /// Fails if the tests go wrong by themselves, with these files and no others.
    pub fn rehearse(&self, exam: &Exam, machine: &Machine) -> Result<(), GradeError> {
        let mut exam = exam.clone();
        let _folder = self.stage(&mut exam, &std::env::temp_dir())?;
        Ok(exam.rehearse(machine)?)
    }
}
