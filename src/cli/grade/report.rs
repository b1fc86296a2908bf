//! Marks as a table, JSON and CSV.

use std::fmt::Write;
use std::io;

use indexmap::IndexMap;
use serde::Serialize;

use super::download::{Student, Submission};
use course::grade::work::listed;
use course::grade::{Audience, Mark, Points, Rubric, Status, TestResult, Text, tame};

pub(super) struct Row {
    pub student: Student,
    pub team: Option<String>,
    pub mark: Mark,
    /// All the Lisp that was handed in.
    pub sources: Vec<Text>,
    /// Why the work could not be got at, so that it has no mark, not even 0.
    pub doubt: Option<String>,
    /// The files of the bundled solution that it is largely a copy of.
    pub copied: Vec<String>,
}

impl Row {
    pub fn new(submission: &Submission, mark: Mark, sources: Vec<Text>) -> Row {
        let mut student = submission.student.clone();
        for text in [&mut student.name, &mut student.id] {
            *text = tame(text).replace('\n', " ");
        }
        Row {
            student,
            team: submission.team.clone(),
            mark,
            sources,
            doubt: None,
            copied: Vec::new(),
        }
    }

    pub fn title(&self) -> String {
        self.student.title()
    }

    /// What the instructor is told about a copy of the bundled solution.
    pub fn copying(&self) -> Option<String> {
        let files = listed(&self.copied, "and");
        (!files.is_empty()).then(|| format!("largely a copy of the bundled solution's {files}"))
    }

    pub fn points(&self) -> Option<Points> {
        self.doubt.is_none().then(|| self.mark.score())
    }

    pub fn score(&self) -> String {
        let out_of = self.mark.max_score();
        self.points().map_or("not marked".into(), |points| format!("{points:.2} of {out_of}"))
    }
}

/// Why each failed test failed, then a row for each submission.
pub(super) fn table(rows: &[&Row]) -> String {
    let mut text = String::new();
    for row in rows {
        let explanation = explanation(&row.mark, Audience::Instructor);
        if !explanation.is_empty() {
            let _ = writeln!(text, "{}\n{explanation}", row.title());
        }
    }
    let titles: Vec<_> = rows.iter().map(|row| row.title()).collect();
    let lengths = titles.iter().map(|title| title.chars().count());
    let width = lengths.chain(["submission".len()]).max().unwrap_or(0);
    let _ = writeln!(text, "{:width$}  {:>12}  {:>12}", "submission", "score", "tests passed");
    for (row, title) in rows.iter().zip(titles) {
        let all = row.mark.tests.len();
        let passed = format!("{} of {all}", all - row.mark.failures().count());
        let copying = row.copying().map(|copying| format!("  {copying}")).unwrap_or_default();
        let _ = writeln!(text, "{title:width$}  {:>12}  {passed:>12}{copying}", row.score());
    }
    text
}

/// The name and the points of the tests that failed for each reason.
pub(super) fn by_reason(mark: &Mark, audience: Audience) -> IndexMap<String, Vec<(&str, Points)>> {
    let mut reasons: IndexMap<_, Vec<_>> = IndexMap::new();
    for test in mark.failures() {
        reasons.entry(test.output(audience)).or_default().push((&*test.name, test.max_score));
    }
    for tests in reasons.values_mut().filter(|t| t.len() == mark.tests.len() && t.len() > 1) {
        *tests = vec![("every test", mark.max_score())];
    }
    reasons
}

/// The failures and the notes. Tests that failed for the same reason share one explanation.
pub(super) fn explanation(mark: &Mark, audience: Audience) -> String {
    let mut text = String::new();
    for (reason, tests) in by_reason(mark, audience) {
        for (name, points) in tests {
            let _ = writeln!(text, "  failed  {name} (-{points})");
        }
        for line in reason.lines() {
            let _ = writeln!(text, "          {line}");
        }
    }
    for note in &mark.notes {
        let _ = writeln!(text, "  note    {}", note.replace('\n', "\n          "));
    }
    text
}

pub(super) fn pretty(value: &impl Serialize) -> String {
    serde_json::to_string_pretty(value).expect("marks are only strings and numbers") + "\n"
}

pub(super) fn json(rows: &[&Row]) -> String {
    #[derive(Serialize)]
    struct Test<'a> {
        name: &'a str,
        status: Status,
        output: String,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        submission: &'a str,
        student: &'a str,
        marked: bool,
        score: Points,
        max_score: Points,
        tests: Vec<Test<'a>>,
        notes: &'a [String],
        copied: &'a [String],
    }
    let entries = rows.iter().map(
        |Row { student: Student { name, id: student, .. }, mark, doubt, copied, .. }| {
            let tests = mark.tests.iter().map(|test| Test {
                name: &test.name,
                status: test.status(),
                output: test.output(Audience::Instructor),
            });
            let (score, max_score) = (mark.score(), mark.max_score());
            Entry {
                submission: name,
                student,
                marked: doubt.is_none(),
                score,
                max_score,
                tests: tests.collect(),
                notes: &mark.notes,
                copied,
            }
        },
    );
    pretty(&entries.collect::<Vec<_>>())
}

/// A spreadsheet would run some names as formulas.
fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// A row for each submission, with the points that it earned on each test.
pub(super) fn csv(rows: &[&Row], rubric: &Rubric) -> io::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let tests = rubric.tests.iter().map(|(name, _)| name.as_str());
    let header = ["submission", "score", "max_score"].into_iter().chain(tests).chain(["student"]);
    csv.write_record(header.map(inert))?;
    for Row { student: Student { name, id: student, .. }, mark, doubt, .. } in rows {
        let earned = |points: Points| if doubt.is_none() { points.to_string() } else { "".into() };
        let totals = [inert(name), earned(mark.score()), mark.max_score().to_string()];
        let scores = mark.tests.iter().map(TestResult::score).map(earned);
        csv.write_record(totals.into_iter().chain(scores).chain([inert(student)]))?;
    }
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}
