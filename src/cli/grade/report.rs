//! Marks as a table, JSON, a gradebook and Gradescope's results.

use std::fmt::Write;
use std::io;

use indexmap::IndexMap;
use serde::Serialize;

use super::rubric::{Points, Rubric};

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
enum Status {
    Passed,
    Failed,
}

#[derive(Serialize)]
pub(super) struct TestResult {
    name: String,
    score: Points,
    max_score: Points,
    status: Status,
    output: String,
}

impl TestResult {
    pub fn new(name: &str, max_score: Points, failure: Option<&str>) -> TestResult {
        let (score, status) = match failure {
            None => (max_score, Status::Passed),
            Some(_) => (Points::default(), Status::Failed),
        };
        let output = tame(failure.unwrap_or_default());
        TestResult { name: name.into(), score, max_score, status, output }
    }
}

pub(super) struct Mark {
    submission: String,
    score: Points,
    max_score: Points,
    tests: Vec<TestResult>,
}

impl Mark {
    pub fn new(submission: &str, tests: Vec<TestResult>) -> Mark {
        Mark {
            submission: tame(submission).replace('\n', " "),
            score: tests.iter().map(|test| test.score).sum(),
            max_score: tests.iter().map(|test| test.max_score).sum(),
            tests,
        }
    }

    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.status == Status::Failed)
    }
}

/// Text that a student may have written, cut short and unable to steer a terminal.
fn tame(text: &str) -> String {
    const LONGEST: usize = 3000;
    let harmless = |c: char| if c.is_control() && c != '\n' { ' ' } else { c };
    let mut tamed: String = text.chars().take(LONGEST).map(harmless).collect();
    tamed.extend(text.chars().nth(LONGEST).map(|_| '…'));
    tamed
}

/// Why each failed test failed, then a row for each submission.
pub(super) fn table(marks: &[Mark]) -> String {
    let mut text = String::new();
    for mark in marks.iter().filter(|mark| mark.failures().next().is_some()) {
        explain(&mut text, mark);
    }
    let names = marks.iter().map(|mark| mark.submission.as_str());
    let width = names.chain(["submission"]).map(|name| name.chars().count()).max().unwrap_or(0);
    let _ = writeln!(text, "{:width$}  {:>12}  {:>12}", "submission", "score", "tests passed");
    for mark in marks {
        let score = format!("{:.2} of {}", mark.score, mark.max_score);
        let all = mark.tests.len();
        let passed = format!("{} of {all}", all - mark.failures().count());
        let _ = writeln!(text, "{:width$}  {score:>12}  {passed:>12}", mark.submission);
    }
    text
}

/// Tests that failed for the same reason share one explanation.
fn explain(text: &mut String, mark: &Mark) {
    let mut by_reason: IndexMap<&str, Vec<&TestResult>> = IndexMap::new();
    for test in mark.failures() {
        by_reason.entry(&test.output).or_default().push(test);
    }
    let _ = writeln!(text, "{}", mark.submission);
    for (reason, tests) in by_reason {
        if tests.len() == mark.tests.len() && tests.len() > 1 {
            let _ = writeln!(text, "  failed  every test (-{})", mark.max_score);
        } else {
            for test in tests {
                let _ = writeln!(text, "  failed  {} (-{})", test.name, test.max_score);
            }
        }
        for line in reason.lines() {
            let _ = writeln!(text, "          {line}");
        }
    }
    text.push('\n');
}

fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("marks are only strings and numbers") + "\n"
}

pub(super) fn json(marks: &[Mark]) -> String {
    #[derive(Serialize)]
    struct Test<'a> {
        name: &'a str,
        status: Status,
        output: &'a str,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        submission: &'a str,
        score: Points,
        max_score: Points,
        tests: Vec<Test<'a>>,
    }
    let entries = marks.iter().map(|&Mark { ref submission, score, max_score, ref tests }| {
        let tests =
            tests.iter().map(|t| Test { name: &t.name, status: t.status, output: &t.output });
        Entry { submission, score, max_score, tests: tests.collect() }
    });
    pretty(&entries.collect::<Vec<_>>())
}

pub(super) fn gradescope(mark: &Mark) -> String {
    #[derive(Serialize)]
    struct Results<'a> {
        score: Points,
        tests: &'a [TestResult],
    }
    pretty(&Results { score: mark.score, tests: &mark.tests })
}

/// A row for each submission, with the points that it earned on each test.
pub(super) fn gradebook(marks: &[Mark], rubric: &Rubric) -> io::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let tests = rubric.tests.iter().map(|(name, _)| name.as_str());
    csv.write_record(["submission", "score", "max_score"].into_iter().chain(tests))?;
    for mark in marks {
        // A spreadsheet would run such a name as a formula.
        let is_formula = mark.submission.trim_start().starts_with(['=', '+', '-', '@']);
        csv.write_field(format!("{}{}", if is_formula { "'" } else { "" }, mark.submission))?;
        let scores = mark.tests.iter().map(|test| test.score);
        let points = [mark.score, mark.max_score].into_iter().chain(scores);
        csv.write_record(points.map(|points| points.to_string()))?;
    }
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}
