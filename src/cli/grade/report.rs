//! Marks as a table, JSON and CSV.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::io;

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use super::download::{Student, Submission};
use course::grade::work::listed;
use course::grade::{Adjustment, Audience, Mark, Points, Rubric, Status, TestResult, Text, tame};

/// What a breach of the rule on operators is called, where a test's name would stand.
pub(super) const BREACH: &str = "forbidden operators";

pub(super) struct Row {
    pub student: Student,
    pub team: Option<String>,
    pub is_late: Option<bool>,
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
            is_late: submission.is_late,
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

    /// "yes" or "no", or nothing if that is not known.
    pub fn lateness(&self) -> &'static str {
        self.is_late.map_or("", |is_late| if is_late { "yes" } else { "no" })
    }

    /// The value of the measure `name` as text, which is empty if no test took it.
    pub fn measure(&self, name: &str) -> String {
        let found = self.mark.measures().filter(|(_, measure)| measure.name == name).last();
        found.map(|(_, measure)| measure.value.to_string()).unwrap_or_default()
    }

    pub fn points(&self) -> Option<Points> {
        self.doubt.is_none().then(|| self.mark.score())
    }

    pub fn score(&self) -> String {
        let out_of = self.mark.max_score();
        self.points().map_or("not marked".into(), |points| format!("{points:.2} of {out_of}"))
    }
}

pub(super) fn tells_lateness(rows: &[&Row]) -> bool {
    rows.iter().any(|row| row.is_late.is_some())
}

/// The name of each measure that was taken of any of `rows`.
pub(super) fn measure_names<'a>(rows: &[&'a Row]) -> IndexSet<&'a str> {
    rows.iter().flat_map(|row| row.mark.measures()).map(|(_, measure)| &*measure.name).collect()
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
    let late =
        |cell: &str| if tells_lateness(rows) { format!("  {cell:>4}") } else { String::new() };
    let _ = writeln!(
        text,
        "{:width$}  {:>12}  {:>12}{}",
        "submission",
        "score",
        "tests passed",
        late("late")
    );
    for (row, title) in rows.iter().zip(titles) {
        let all = row.mark.tests.len();
        let passed = format!("{} of {all}", all - row.mark.failures().count());
        let copying = row.copying().map(|copying| format!("  {copying}")).unwrap_or_default();
        let (score, late) = (row.score(), late(row.lateness()));
        let _ = writeln!(text, "{title:width$}  {score:>12}  {passed:>12}{late}{copying}");
    }
    text
}

/// For each reason, the tests that failed for it, with the points that each lost.
pub(super) fn by_reason(mark: &Mark, audience: Audience) -> IndexMap<String, Vec<(&str, Points)>> {
    let mut reasons: IndexMap<_, Vec<_>> = IndexMap::new();
    for test in mark.failures() {
        let lost = test.max_score - test.score();
        reasons.entry(test.output(audience)).or_default().push((&*test.name, lost));
    }
    for tests in reasons.values_mut().filter(|t| t.len() == mark.tests.len() && t.len() > 1) {
        *tests = vec![("every test", tests.iter().map(|&(_, lost)| lost).sum())];
    }
    if let Some(breach) = &mark.breach {
        reasons.insert(tame(&breach.text), vec![(BREACH, breach.points)]);
    }
    reasons
}

/// The points, the place and the comment.
pub(super) fn adjustment_line(adjustment: &Adjustment) -> String {
    let Adjustment { points, comment, file, line } = adjustment;
    let points = if points.is_zero() { String::new() } else { format!("({:+}) ", points.as_f64()) };
    let place = match (file, line) {
        (Some(file), Some(line)) => format!("{file}:{line}: "),
        (Some(file), None) => format!("{file}: "),
        (None, Some(line)) => format!("line {line}: "),
        (None, None) => String::new(),
    };
    let text = format!("{points}{place}{comment}");
    text.replace(|c: char| c.is_control() && c != '\n', " ")
}

/// What the tests found, and then what the marker has added.
pub(super) fn explanation(mark: &Mark, audience: Audience) -> String {
    let mut text = findings(mark, audience);
    for line in mark.adjustments.iter().map(adjustment_line) {
        let _ = writeln!(text, "  marker  {}", line.replace('\n', "\n          "));
    }
    text
}

/// The failures and the notes. Tests that failed for the same reason share one explanation.
pub(super) fn findings(mark: &Mark, audience: Audience) -> String {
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
        score: Points,
        max_score: Points,
        output: String,
    }
    #[derive(Serialize)]
    struct Forbidden<'a> {
        points: Points,
        output: &'a str,
    }
    #[derive(Serialize)]
    struct Entry<'a> {
        submission: &'a str,
        student: &'a str,
        marked: bool,
        late: Option<bool>,
        score: Points,
        max_score: Points,
        tests: Vec<Test<'a>>,
        forbidden: Option<Forbidden<'a>>,
        adjustments: &'a [Adjustment],
        measures: BTreeMap<&'a str, &'a serde_json::Number>,
        notes: &'a [String],
        copied: &'a [String],
    }
    let entries = rows.iter().map(|Row { student, is_late, mark, doubt, copied, .. }| {
        let tests = mark.tests.iter().map(|test| Test {
            name: &test.name,
            status: test.status(),
            score: test.score(),
            max_score: test.max_score,
            output: test.output(Audience::Instructor),
        });
        Entry {
            submission: &student.name,
            student: &student.id,
            marked: doubt.is_none(),
            late: *is_late,
            score: mark.score(),
            max_score: mark.max_score(),
            tests: tests.collect(),
            forbidden: mark
                .breach
                .as_ref()
                .map(|it| Forbidden { points: it.points, output: &it.text }),
            adjustments: &mark.adjustments,
            measures: mark.measures().map(|(_, it)| (&*it.name, &it.value)).collect(),
            notes: &mark.notes,
            copied,
        }
    });
    pretty(&entries.collect::<Vec<_>>())
}

/// A spreadsheet would run some names as formulas.
fn inert(text: &str) -> String {
    let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']);
    format!("{}{text}", if is_formula { "'" } else { "" })
}

/// The heading and the cells of each column that only some classes have.
fn further_columns(rows: &[&Row]) -> Vec<(String, Vec<String>)> {
    let column = |name: &str, cell: &dyn Fn(&Row) -> String| {
        (name.to_string(), rows.iter().map(|row| cell(row)).collect())
    };
    let mut columns = Vec::new();
    if tells_lateness(rows) {
        columns.push(column("late", &|row| row.lateness().into()));
    }
    if rows.iter().any(|row| row.mark.breach.is_some()) {
        let cost = |row: &Row| row.mark.breach.as_ref().map(|it| it.points).unwrap_or_default();
        columns.push(column(BREACH, &|row| (Points::default() - cost(row)).to_string()));
    }
    if rows.iter().any(|row| !row.mark.adjustments.is_empty()) {
        columns.push(column("adjustment", &|row| row.mark.adjustment().to_string()));
    }
    for name in measure_names(rows) {
        columns.push(column(name, &|row| row.measure(name)));
    }
    columns
}

/// A row for each submission, with the points that it earned on each test.
pub(super) fn csv(rows: &[&Row], rubric: &Rubric) -> io::Result<Vec<u8>> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let tests = rubric.tests.iter().map(|(name, _)| name.as_str());
    let mut header: Vec<_> = ["submission", "score", "max_score"]
        .into_iter()
        .chain(tests)
        .chain(["student"])
        .map(inert)
        .collect();
    let further = further_columns(rows);
    for (name, _) in &further {
        // A measure is often called as its test is.
        header.push(inert(name) + if header.contains(name) { " (measure)" } else { "" });
    }
    csv.write_record(header)?;
    for (index, Row { student, mark, doubt, .. }) in rows.iter().enumerate() {
        let earned = |points: Points| if doubt.is_none() { points.to_string() } else { "".into() };
        let mut record =
            vec![inert(&student.name), earned(mark.score()), mark.max_score().to_string()];
        record.extend(mark.tests.iter().map(TestResult::score).map(earned));
        record.push(inert(&student.id));
        record.extend(further.iter().map(|(_, cells)| cells[index].clone()));
        csv.write_record(record)?;
    }
    csv.into_inner().map_err(csv::IntoInnerError::into_error)
}
