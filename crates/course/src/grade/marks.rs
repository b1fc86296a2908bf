//! From what each test found to a mark, in which one slip is paid for once.

use serde::{Deserialize, Serialize};

use super::rubric::{Points, Rubric};

/// All that a student is told about a case that is not theirs to see.
const WITHHELD: &str = "It fails on a case of the instructor's, which is not shown.";

/// One thing that a test found wrong.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// The kind of slip, if the test passes once that is mended.
    pub slip: Option<String>,
    pub text: String,
    /// The text may show a hidden test or one of the instructor's own cases.
    pub is_secret: bool,
}

impl Finding {
    pub fn failure(text: impl ToString) -> Finding {
        Finding { slip: None, text: text.to_string(), is_secret: false }
    }
}

/// A test passed if this is empty.
pub type Verdict = Vec<Finding>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Audience {
    Instructor,
    Student,
}

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Status {
    Passed,
    Failed,
}

pub struct TestResult {
    pub name: String,
    pub max_score: Points,
    failure: Option<Finding>,
    /// The test that paid for a slip which this one shows too.
    paid_by: Option<String>,
}

impl TestResult {
    pub fn status(&self) -> Status {
        if self.failure.is_some() { Status::Failed } else { Status::Passed }
    }

    pub fn score(&self) -> Points {
        if self.failure.is_some() { Points::default() } else { self.max_score }
    }

    pub fn output(&self, audience: Audience) -> String {
        match (&self.failure, &self.paid_by) {
            (Some(failure), _) if failure.is_secret && audience == Audience::Student => {
                WITHHELD.into()
            }
            (Some(failure), _) => tame(&failure.text),
            (None, Some(payer)) => format!("It passes but for the slip that {payer:?} paid for."),
            (None, None) => String::new(),
        }
    }
}

pub struct Mark {
    pub tests: Vec<TestResult>,
    /// What is worth knowing, and costs nothing.
    pub notes: Vec<String>,
}

impl Mark {
    /// `verdicts` are in the order of the rubric. A slip fails the first test that shows it and has
    /// nothing else to fail for.
    pub fn new(rubric: &Rubric, verdicts: Vec<Verdict>, notes: &[String]) -> Mark {
        let mut paid: Vec<(String, String)> = Vec::new();
        let tests = rubric.tests.iter().zip(verdicts).map(|((name, points), verdict)| {
            let payer = |finding: &Finding| {
                let entry = paid.iter().find(|(kind, _)| Some(kind) == finding.slip.as_ref());
                entry.map(|(_, payer)| payer.clone())
            };
            let paid_by = verdict.iter().find_map(payer);
            let mut failure = verdict.into_iter().find(|finding| payer(finding).is_none());
            if let Some(Finding { slip: Some(kind), text, .. }) = &mut failure {
                paid.push((kind.clone(), name.clone()));
                *text += "\nThis is charged once. The other tests are marked as if it were mended.";
            }
            TestResult { name: name.clone(), max_score: *points, failure, paid_by }
        });
        let notes: indexmap::IndexSet<_> = notes.iter().map(|note| tame(note)).collect();
        Mark { tests: tests.collect(), notes: notes.into_iter().collect() }
    }

    pub fn score(&self) -> Points {
        self.tests.iter().map(TestResult::score).sum()
    }

    pub fn max_score(&self) -> Points {
        self.tests.iter().map(|test| test.max_score).sum()
    }

    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.status() == Status::Failed)
    }
}

/// Text that a student may have written, cut short and unable to steer a terminal.
pub fn tame(text: &str) -> String {
    const LONGEST: usize = 3000;
    let harmless = |c: char| if c.is_control() && c != '\n' { ' ' } else { c };
    let mut tamed: String = text.chars().take(LONGEST).map(harmless).collect();
    tamed.extend(text.chars().nth(LONGEST).map(|_| '…'));
    tamed
}
