//! Gradescope's results file, and the zip that makes an autograder of rlisp.

use std::io::{self, Cursor, Write};

use serde::Serialize;
use zip::write::SimpleFileOptions;

use super::report::pretty;
use course::grade::{Audience, Exam, Mark, Points, Status};

#[derive(Serialize)]
struct Test<'a> {
    name: &'a str,
    score: Points,
    max_score: Points,
    status: Status,
    output: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    visibility: Option<&'static str>,
}

#[derive(Default, Serialize)]
struct Results<'a> {
    score: Points,
    #[serde(skip_serializing_if = "String::is_empty")]
    output: String,
    tests: Vec<Test<'a>>,
}

/// Students read this file. Standard output, which has the whole story, is for the instructor.
pub(super) fn results(mark: &Mark, exam: &Exam) -> String {
    let tests = mark.tests.iter().map(|test| Test {
        name: &test.name,
        score: test.score(),
        max_score: test.max_score,
        status: test.status(),
        output: test.output(Audience::Student),
        visibility: exam.is_hidden(&test.name).then_some("after_published"),
    });
    pretty(&Results { score: mark.score(), output: mark.notes.join("\n"), tests: tests.collect() })
}

/// The results of an upload that could not be marked.
pub(super) fn no_results(reason: &str) -> String {
    let output = format!("This upload was not marked: {reason}. Please tell your instructor.");
    pretty(&Results { output, ..Results::default() })
}

/// Whether `binary` is for 64-bit Intel Linux, which is what Gradescope runs.
pub(super) fn can_run(binary: &[u8]) -> bool {
    binary.starts_with(b"\x7fELF") && binary.get(18..20) == Some(&[0x3E, 0])
}

/// An autograder that runs `binary` with `options`, which may name `files`.
pub(super) fn autograder(
    binary: &[u8],
    options: &[String],
    files: &[(String, Vec<u8>)],
) -> io::Result<Vec<u8>> {
    let words: Vec<_> =
        options.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
    // A checkout on Windows may have changed the line ends.
    let [setup, run] =
        [include_str!("setup.sh"), include_str!("run_autograder")].map(|s| s.replace('\r', ""));
    let run = run.replacen("options=()", &format!("options=({})", words.join(" ")), 1);
    let programs =
        [("setup.sh", setup.as_bytes()), ("run_autograder", run.as_bytes()), ("rlisp", binary)];

    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    let files = files.iter().map(|(name, bytes)| ((name.as_str(), &bytes[..]), 0o644));
    for ((name, bytes), mode) in programs.map(|program| (program, 0o755)).into_iter().chain(files) {
        zip.start_file(name, SimpleFileOptions::default().unix_permissions(mode))?;
        zip.write_all(bytes)?;
    }
    Ok(zip.finish()?.into_inner())
}
