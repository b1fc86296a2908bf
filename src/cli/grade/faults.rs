//! The faults in an instructor's tests that show only in the results of a whole class.

use super::GradeError;
use super::report::Row;
use course::grade::{Audience, Exam, ExamError, TestResult};

/// Fewer students may well all make one mistake.
const FEWEST_ALIKE: usize = 3;

/// Fails if a test has gone wrong on a name that no student has, and that is a letter away from one
/// that the tests or the standard define.
pub(super) fn check_spelling(exam: &Exam, rows: &[&Row]) -> Result<(), GradeError> {
    let failures = rows.iter().flat_map(|row| row.mark.failures());
    let failures = failures.filter(|test| !exam.is_built_in(&test.name));
    let outputs: Vec<_> = failures.map(|test| test.output(Audience::Instructor)).collect();
    if outputs.is_empty() {
        return Ok(());
    }
    for (name, meant) in exam.tests.misspellings() {
        let endings = [format!("{name} is undefined."), format!("{name} has no value.")];
        let mut lines = outputs.iter().flat_map(|output| output.lines());
        let Some(line) = lines.find(|line| endings.iter().any(|end| line.ends_with(end))) else {
            continue;
        };
        let has_name = |text: &str| {
            let mut words = text.split(|c: char| c.is_whitespace() || "()'".contains(c));
            words.any(|word| word.eq_ignore_ascii_case(name))
        };
        // "is" is a word in any comment.
        let is_common = meant.starts_with("RLISP:");
        let is_missed_by_tests = line.contains("ran into an error: ");
        if is_missed_by_tests
            && (is_common || !rows.iter().flat_map(|row| &row.sources).any(|it| has_name(&it.text)))
        {
            let fault =
                format!("{line} No submission has that name, so the tests may mean {meant}.");
            return Err(ExamError::Input(fault).into());
        }
    }
    Ok(())
}

/// A warning for each test that runs into the same error for everyone.
pub(super) fn common_errors(exam: &Exam, rows: &[&Row]) -> Vec<String> {
    let rows: Vec<_> = rows.iter().filter(|row| !row.sources.is_empty()).collect();
    let Some(first) = rows.first().filter(|_| rows.len() >= FEWEST_ALIKE) else {
        return Vec::new();
    };
    let warning = |(index, test): (usize, &TestResult)| {
        let output = test.output(Audience::Instructor);
        let is_common = !exam.is_built_in(&test.name)
            && output.contains("ran into an error: ")
            && rows.iter().all(|row| row.mark.tests[index].output(Audience::Instructor) == output);
        is_common
            .then(|| format!("everyone fails {:?} alike, so look at the test: {output}", test.name))
    };
    first.mark.tests.iter().enumerate().filter_map(warning).collect()
}
