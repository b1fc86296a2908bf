//! `rlisp new`: a folder with a problem file that already runs, or with stubs and tests.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::diagnostics;
use super::session::WRONG_USAGE;
use course::BUNDLE;
use course::grade::work::listed;
use stdlib::files;

struct Starter {
    /// From `lisp/starter/`.
    files: &'static [&'static str],
    next_steps: &'static str,
}

const WORKING: Starter = Starter {
    files: &["maze.lisp", "first.lay"],
    next_steps: "\
In that folder, try:
  rlisp maze.lisp                          solve the maze
  rlisp solve first.lay --load maze.lisp   draw the search
  rlisp search.lisp                        compare four searches on many mazes",
};

const BLANK: Starter = Starter {
    files: &["blank/maze.lisp", "blank/search.lisp", "blank/tests.lisp", "first.lay"],
    next_steps: "\
In that folder, fill in the functions, and try:
  rlisp test tests.lisp   run a few tests
  rlisp grade .           mark the work by the assignment's public tests",
};

impl Starter {
    fn names(&self) -> Vec<&str> {
        self.files.iter().map(|file| file.trim_start_matches("blank/")).collect()
    }
}

#[derive(Args)]
pub(super) struct NewArgs {
    /// The folder to write into, which is made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write maze.lisp and search.lisp as stubs to fill in, with a few tests
    #[arg(long)]
    blank: bool,
}

#[derive(Debug, thiserror::Error)]
enum NewError {
    #[error("{} already exists, so nothing was written", .0.display())]
    Exists(PathBuf),
    #[error("{} is a file, not a folder", .0.display())]
    NotAFolder(PathBuf),
    #[error("cannot write {}: {}", .0.display(), files::cause(.1))]
    Unwritable(PathBuf, io::Error),
}

pub(super) fn run(arguments: NewArgs) -> ExitCode {
    let starter = if arguments.blank { BLANK } else { WORKING };
    match write_starter(&starter, &arguments.folder) {
        Ok(()) => {
            let (names, folder) = (listed(&starter.names(), "and"), arguments.folder.display());
            // The files are written, so a closed output loses nothing.
            _ = writeln!(io::stdout(), "Wrote {names} in {folder}\n{}", starter.next_steps);
            ExitCode::SUCCESS
        }
        Err(error) => {
            diagnostics::fail(&error.to_string());
            ExitCode::from(WRONG_USAGE)
        }
    }
}

fn write_starter(starter: &Starter, folder: &Path) -> Result<(), NewError> {
    if folder.is_file() {
        return Err(NewError::NotAFolder(folder.into()));
    }
    let paths: Vec<_> = starter.names().iter().map(|name| folder.join(name)).collect();
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(NewError::Exists(taken.clone()));
    }
    fs::create_dir_all(folder).map_err(|error| NewError::Unwritable(folder.into(), error))?;
    starter.files.iter().zip(paths).try_for_each(|(name, path)| {
        let text = BUNDLE.text(&format!("starter/{name}")).expect("the starter is bundled");
        File::create_new(&path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| NewError::Unwritable(path, error))
    })
}
