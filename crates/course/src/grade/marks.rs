//! From what each test found to a mark, in which one fault is paid for once.

use serde::{Deserialize, Serialize};

use super::rubric::{Points, Rubric};

/// All that a student is told about a case that is not theirs to see.
const WITHHELD: &str = "It fails on a case of the instructor's, which is not shown.";
const CHARGED_ONCE: &str =
    "\nThis is charged once. The other tests are marked as if it were mended.";

/// One thing that a test found wrong.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Finding {
    /// The kind of slip, if the test passes once that is mended.
    pub slip: Option<String>,
    /// The test that pays for the slip, if one is meant for it.
    pub own_test: Option<String>,
    pub text: String,
    /// What a student is told, if that is not `text`.
    pub students_text: Option<String>,
    /// The text may show a hidden test or one of the instructor's own cases.
    pub is_secret: bool,
}

impl Finding {
    pub fn failure(text: impl ToString) -> Finding {
        Finding { text: text.to_string(), ..Finding::default() }
    }
}

/// A number that a test has recorded.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Measure {
    pub name: String,
    pub value: serde_json::Number,
    pub is_lowest_best: bool,
}

/// A part of a test's points, from `rlisp:credit`.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Credit {
    /// From 0 to 1.
    pub fraction: f64,
    pub reason: Option<String>,
}

/// How a test went. It passed if there are no findings and it has full credit.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Verdict {
    pub findings: Vec<Finding>,
    pub credit: Option<Credit>,
    pub measures: Vec<Measure>,
    pub is_hidden: bool,
}

impl Verdict {
    pub fn failure(text: impl ToString) -> Verdict {
        Verdict { findings: vec![Finding::failure(text)], ..Verdict::default() }
    }

    /// That of a test which requires `test`, which has not passed.
    pub(super) fn unmet(test: &str) -> Verdict {
        Verdict::failure(format!("This test counts only once {test:?} passes."))
    }

    /// The part of the test's points that it earns, if its slips are paid for elsewhere.
    pub fn fraction(&self) -> f64 {
        if self.findings.iter().any(|finding| finding.slip.is_none()) {
            return 0.0;
        }
        self.credit.as_ref().map_or(1.0, |credit| credit.fraction)
    }

    /// Why the test gave less than full credit, if it did.
    pub(super) fn shortfall(&self) -> Option<Finding> {
        let Credit { fraction, reason } = self.credit.as_ref().filter(|it| it.fraction < 1.0)?;
        let share = format!("It earns {}% of its points.", (1000.0 * fraction).floor() / 10.0);
        let text = reason.as_ref().map_or(share.clone(), |reason| format!("{reason}\n{share}"));
        Some(Finding { students_text: self.is_hidden.then_some(share), ..Finding::failure(text) })
    }
}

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
    pub measures: Vec<Measure>,
    pub is_hidden: bool,
    /// One of its checks failed, or it did not run to its end.
    pub has_fault: bool,
    score: Points,
    failure: Option<Finding>,
    /// The test that paid for a slip which this one shows too.
    paid_by: Option<String>,
}

impl TestResult {
    /// A test that earns only a part of its points has failed.
    pub fn status(&self) -> Status {
        if self.failure.is_some() { Status::Failed } else { Status::Passed }
    }

    pub fn score(&self) -> Points {
        self.score
    }

    pub fn output(&self, audience: Audience) -> String {
        match (&self.failure, &self.paid_by) {
            (Some(failure), _) if audience == Audience::Instructor => tame(&failure.text),
            (Some(failure), _) if failure.is_secret => WITHHELD.into(),
            (Some(failure), _) => tame(failure.students_text.as_ref().unwrap_or(&failure.text)),
            (None, Some(payer)) => format!("It passes but for the slip that {payer:?} paid for."),
            (None, None) => String::new(),
        }
    }

    fn say_charged_once(&mut self) {
        let Some(Finding { text, students_text, .. }) = &mut self.failure else { return };
        for text in [text].into_iter().chain(students_text) {
            *text += CHARGED_ONCE;
        }
    }
}

/// The uses of operators that the assignment forbids, and what they cost together.
pub struct Breach {
    pub points: Points,
    pub text: String,
}

/// Points that a marker has added or taken away, and why.
#[derive(Clone, Serialize)]
pub struct Adjustment {
    pub points: Points,
    pub comment: String,
    /// The file, and the line in it, that the comment is about.
    pub file: Option<String>,
    pub line: Option<u32>,
}

pub struct Mark {
    pub tests: Vec<TestResult>,
    pub breach: Option<Breach>,
    pub adjustments: Vec<Adjustment>,
    /// What is worth knowing, and costs nothing.
    pub notes: Vec<String>,
}

impl Mark {
    /// `verdicts` are in the order of the rubric. A slip is paid for by its own test, if the rubric
    /// has one. Otherwise it fails the first test that shows it and has nothing else to fail for.
    pub fn new(rubric: &Rubric, mut verdicts: Vec<Verdict>, notes: &[String]) -> Mark {
        fail_own_tests(rubric, &mut verdicts);
        let failed = rubric.tests.iter().zip(&verdicts).filter(|(_, it)| it.fraction() < 1.0);
        let failed: Vec<_> = failed.map(|((name, _), _)| name).collect();
        // Each kind of slip that has been paid for, and by which test.
        let mut paid: Vec<(String, String)> = Vec::new();
        let mut tests = Vec::new();
        for ((name, points), verdict) in rubric.tests.iter().zip(verdicts) {
            let payer = |finding: &Finding| {
                let own = finding.own_test.as_ref().filter(|test| failed.contains(test));
                let first = paid.iter().find(|(kind, _)| Some(kind) == finding.slip.as_ref());
                own.or(first.map(|(_, payer)| payer)).cloned()
            };
            let paid_by = verdict.findings.iter().find_map(payer);
            let fault = verdict.findings.iter().find(|finding| payer(finding).is_none()).cloned();
            paid.extend(fault.as_ref().and_then(|it| Some((it.slip.clone()?, name.clone()))));
            tests.push(TestResult {
                name: name.clone(),
                max_score: *points,
                score: points.times(if fault.is_some() { 0.0 } else { verdict.fraction() }),
                has_fault: fault.is_some(),
                failure: fault.or_else(|| verdict.shortfall()),
                measures: verdict.measures,
                is_hidden: verdict.is_hidden,
                paid_by,
            });
        }
        let payers = tests.iter().filter_map(|test| test.paid_by.clone());
        let payers: Vec<_> = payers.chain(paid.into_iter().map(|(_, payer)| payer)).collect();
        for test in tests.iter_mut().filter(|test| payers.contains(&test.name)) {
            test.say_charged_once();
        }
        let notes: indexmap::IndexSet<_> = notes.iter().map(|note| tame(note)).collect();
        Mark { tests, breach: None, adjustments: Vec::new(), notes: notes.into_iter().collect() }
    }

    /// What the tests have earned, less any breach. It is never below 0.
    pub fn unadjusted_score(&self) -> Points {
        let earned: Points = self.tests.iter().map(TestResult::score).sum();
        let cost = self.breach.as_ref().map(|breach| breach.points).unwrap_or_default();
        (earned - cost).max(Points::default())
    }

    pub fn adjustment(&self) -> Points {
        self.adjustments.iter().map(|adjustment| adjustment.points).sum()
    }

    /// It is never below 0, but a marker may raise it above the maximum.
    pub fn score(&self) -> Points {
        (self.unadjusted_score() + self.adjustment()).max(Points::default())
    }

    pub fn max_score(&self) -> Points {
        self.tests.iter().map(|test| test.max_score).sum()
    }

    pub fn failures(&self) -> impl Iterator<Item = &TestResult> {
        self.tests.iter().filter(|test| test.status() == Status::Failed)
    }

    /// Whether every test passed, and no rule was broken.
    pub fn is_clean(&self) -> bool {
        self.failures().next().is_none() && self.breach.is_none()
    }

    /// Each measure, with the test that took it.
    pub fn measures(&self) -> impl Iterator<Item = (&TestResult, &Measure)> {
        self.tests.iter().flat_map(|test| test.measures.iter().map(move |it| (test, it)))
    }
}

/// Fails each test that passed by itself, but whose function another test has found at fault.
fn fail_own_tests(rubric: &Rubric, verdicts: &mut [Verdict]) {
    let findings: Vec<_> = verdicts.iter().flat_map(|verdict| verdict.findings.clone()).collect();
    for ((name, _), verdict) in rubric.tests.iter().zip(verdicts) {
        let own = findings.iter().find(|finding| finding.own_test.as_ref() == Some(name));
        if let Some(own) = own.filter(|_| verdict.fraction() == 1.0) {
            verdict.findings.push(Finding { slip: None, own_test: None, ..own.clone() });
        }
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
