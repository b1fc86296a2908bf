//! Running the `rlisp` command as a user would.
//!
//! No test file needs all of this, so each declares it `pub`, which keeps the rest from being dead.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Output, Stdio};

use tempfile::TempDir;

/// The path of the command under test.
pub const RLISP: &str = env!("CARGO_BIN_EXE_rlisp");

/// How a run ended.
pub struct Run {
    pub status: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl std::fmt::Display for Run {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        writeln!(f, "status {}", self.status.map_or("none".into(), |status| status.to_string()))?;
        for (name, text) in [("stdout", &self.stdout), ("stderr", &self.stderr)] {
            if !text.is_empty() {
                write!(f, "-- {name}\n{text}")?;
            }
        }
        Ok(())
    }
}

impl From<Output> for Run {
    fn from(Output { status, stdout, stderr }: Output) -> Run {
        let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
        Run { status: status.code(), stdout: text(&stdout), stderr: text(&stderr) }
    }
}

/// A command for `rlisp` in `folder`, with a pipe for each standard stream.
pub fn command_in(folder: &Path, arguments: &[&str]) -> Command {
    let mut command = Command::new(RLISP);
    command.args(arguments).current_dir(folder);
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

/// Runs `rlisp` in `folder`, with `input` as its standard input.
pub fn rlisp_in(folder: &Path, arguments: &[&str], input: &str) -> Run {
    let input_file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input_file, input).unwrap();
    command_in(folder, arguments).stdin(File::open(&input_file).unwrap()).output().unwrap().into()
}

/// Runs `rlisp` on an expression, in an empty folder.
pub fn evaluate(flags: &[&str], expression: &str) -> Run {
    Folder::new().rlisp(&[flags, &["-e", expression]].concat())
}

/// A temporary folder to work in.
pub struct Folder(TempDir);

impl Default for Folder {
    fn default() -> Folder {
        Folder(TempDir::new().unwrap())
    }
}

impl Folder {
    pub fn new() -> Folder {
        Folder::default()
    }

    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file, and any folders that lead to it.
    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn with(self, name: &str, contents: impl AsRef<[u8]>) -> Folder {
        self.write(name, contents);
        self
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        command_in(self.path(), arguments)
    }

    /// Runs `rlisp` here, with no input.
    pub fn rlisp(&self, arguments: &[&str]) -> Run {
        rlisp_in(self.path(), arguments, "")
    }
}
