//! Running the `rlisp` command as a user would.

use std::fs::{self, File};
use std::path::Path;
use std::process::Command;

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

/// Runs `rlisp` in `folder`, with `input` as its standard input.
pub fn rlisp_in(folder: &Path, arguments: &[&str], input: &str) -> Run {
    let input_file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&input_file, input).unwrap();
    let output = Command::new(env!("CARGO_BIN_EXE_rlisp"))
        .args(arguments)
        .current_dir(folder)
        .stdin(File::open(&input_file).unwrap())
        .output()
        .unwrap();
    let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
    Run { status: output.status.code(), stdout: text(&output.stdout), stderr: text(&output.stderr) }
}
