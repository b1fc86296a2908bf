//! `rlisp new`: a folder with a problem file that already runs.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use clap::Args;

use super::diagnostics;
use super::session::WRONG_USAGE;
use crate::builtins::files;
use crate::bundled;

const STARTER_FILES: [&str; 2] = ["maze.lisp", "first.lay"];

const NEXT_STEPS: &str = "\
In that folder, try:
  rlisp maze.lisp                          solve the maze
  rlisp solve first.lay --load maze.lisp   draw the search
  rlisp search.lisp                        compare four searches on many mazes";

#[derive(Args)]
pub(super) struct NewArgs {
    /// The folder to write into, which is made if it is missing
    #[arg(value_name = "DIR")]
    folder: PathBuf,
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
    match write_starter(&arguments.folder) {
        Ok(()) => {
            let (names, folder) = (STARTER_FILES.join(" and "), arguments.folder.display());
            // The files are written, so a closed output loses nothing.
            _ = writeln!(io::stdout(), "Wrote {names} in {folder}\n{NEXT_STEPS}");
            ExitCode::SUCCESS
        }
        Err(error) => {
            diagnostics::fail(&error.to_string());
            ExitCode::from(WRONG_USAGE)
        }
    }
}

fn write_starter(folder: &Path) -> Result<(), NewError> {
    if folder.is_file() {
        return Err(NewError::NotAFolder(folder.into()));
    }
    let paths = STARTER_FILES.map(|name| folder.join(name));
    if let Some(taken) = paths.iter().find(|path| path.symlink_metadata().is_ok()) {
        return Err(NewError::Exists(taken.clone()));
    }
    fs::create_dir_all(folder).map_err(|error| NewError::Unwritable(folder.into(), error))?;
    STARTER_FILES.iter().zip(paths).try_for_each(|(name, path)| {
        let text = bundled::text(&format!("starter/{name}")).expect("the starter is bundled");
        File::create_new(&path)
            .and_then(|mut file| file.write_all(text.as_bytes()))
            .map_err(|error| NewError::Unwritable(path, error))
    })
}
