//! Gradescope's results file, and the zip that makes an autograder of rlisp.

use std::io;
use std::time::Duration;

use serde::Serialize;

use super::outputs::zipped;
use super::report::{BREACH, adjustment_line, pretty};
use course::grade::work::File;
use course::grade::{Audience, Mark, Points, Status};

/// Gradescope ends an autograder after 10 minutes, unless it is set to wait longer.
pub(super) const DEFAULT_DEADLINE: Duration = Duration::from_secs(540);
/// How long after its deadline the autograder ends rlisp, whatever that is doing.
const GRACE: Duration = Duration::from_secs(20);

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

#[derive(Serialize)]
struct LeaderboardEntry<'a> {
    name: &'a str,
    value: &'a serde_json::Number,
    #[serde(skip_serializing_if = "Option::is_none")]
    order: Option<&'static str>,
}

#[derive(Default, Serialize)]
struct Results<'a> {
    score: Points,
    #[serde(skip_serializing_if = "String::is_empty")]
    output: String,
    tests: Vec<Test<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    leaderboard: Vec<LeaderboardEntry<'a>>,
}

/// Students read this file. Standard output, which has the whole story, is for the instructor.
pub(super) fn results(mark: &Mark) -> String {
    let tests = mark.tests.iter().map(|test| Test {
        name: &test.name,
        score: test.score(),
        max_score: test.max_score,
        status: test.status(),
        output: test.output(Audience::Student),
        visibility: test.is_hidden.then_some("after_published"),
    });
    let breach = mark.breach.iter().map(|breach| Test {
        name: BREACH,
        score: Points::default() - breach.points,
        max_score: Points::default(),
        status: Status::Failed,
        output: breach.text.clone(),
        visibility: None,
    });
    // A wrong answer must not win a contest.
    let measures = mark.measures().filter(|(test, _)| !test.has_fault);
    let leaderboard = measures.map(|(_, measure)| LeaderboardEntry {
        name: &measure.name,
        value: &measure.value,
        order: measure.is_lowest_best.then_some("asc"),
    });
    let lines = mark.notes.iter().cloned().chain(mark.adjustments.iter().map(adjustment_line));
    pretty(&Results {
        score: mark.score(),
        output: lines.collect::<Vec<_>>().join("\n"),
        tests: tests.chain(breach).collect(),
        leaderboard: leaderboard.collect(),
    })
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
    files: &[File],
    deadline: Duration,
) -> io::Result<Vec<u8>> {
    let words: Vec<_> =
        options.iter().map(|word| format!("'{}'", word.replace('\'', r"'\''"))).collect();
    // A checkout on Windows may have changed the line ends.
    let [setup, run] =
        [include_str!("setup.sh"), include_str!("run_autograder")].map(|s| s.replace('\r', ""));
    let run = run.replacen("options=()", &format!("options=({})", words.join(" ")), 1);
    let run =
        run.replacen("limit=0", &format!("limit={}", deadline.saturating_add(GRACE).as_secs()), 1);
    let programs =
        [("setup.sh", setup.as_bytes()), ("run_autograder", run.as_bytes()), ("rlisp", binary)];
    let programs = programs.into_iter().map(|(name, bytes)| (name, bytes, true));
    zipped(programs.chain(files.iter().map(|(name, bytes)| (&**name, &bytes[..], false))))
}
