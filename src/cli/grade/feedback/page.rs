//! The instructor's page: marks, the commonest failures, each student's code beside its failures, and
//! similar pairs. Its script, `adjustments.js`, keeps the marker's own points and comments.

use std::cmp::Reverse;

use course::BUNDLE;
use course::grade::{Audience, Text};
use indexmap::IndexMap;
use maud::{DOCTYPE, Markup, PreEscaped, html};
use serde_json::json;

use super::Pair;
use super::pairs::similar;
use crate::cli::grade::adjustments::VERSION;
use crate::cli::grade::report::{Row, by_reason, findings, measure_names, tells_lateness};

const MOST_FAILURES_LISTED: usize = 10;
const LONGEST_FILE_SHOWN: usize = 100_000;
pub(super) const CUT_SHORT: &str = "… (the rest is not shown)";
/// The page needs nothing but itself.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

pub(super) fn shown_part(text: &str) -> &str {
    &text[..text.floor_char_boundary(LONGEST_FILE_SHOWN)]
}

pub(super) fn page(title: &str, rows: &[&Row], warnings: &[String], pairs: &[Pair]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                meta http-equiv="Content-Security-Policy" content=(POLICY);
                title { "Marks: " (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body data-title=(title) data-version=(VERSION) {
                h1 { "Marks: " (title) }
                @if let Some(summary) = summary(rows) { p { (summary) } }
                p { "This page shows hidden tests and students' code. It is not for the class." }
                @if !warnings.is_empty() {
                    h2 { "Warnings" }
                    ul { @for warning in warnings { li { (warning) } } }
                }
                (failures(rows))
                (marks(rows))
                (similar(pairs))
                footer hidden {
                    button #save { "Save adjustments" }
                    span #status role="status" {}
                }
                script type="module" { (PreEscaped(BUNDLE.text("grade/adjustments.js").unwrap_or_default())) }
            }
        }
    };
    page.into_string()
}

fn bar(part: f64) -> Markup {
    html! { td.bar { div style=(format!("width:{:.0}%", 100.0 * part.min(1.0))) {} } }
}

fn summary(rows: &[&Row]) -> Option<String> {
    let mut scores: Vec<_> = rows.iter().filter_map(|row| Some(row.points()?.as_f64())).collect();
    if scores.is_empty() {
        return None;
    }
    scores.sort_by(f64::total_cmp);
    let count = scores.len();
    let mean = scores.iter().sum::<f64>() / count as f64;
    let median = f64::midpoint(scores[count / 2], scores[(count - 1) / 2]);
    let is_full = |row: &&&Row| row.points().is_some_and(|points| points >= row.mark.max_score());
    let (full, out_of) = (rows.iter().filter(is_full).count(), rows[0].mark.max_score());
    Some(format!(
        "{count} marked out of {out_of}: mean {mean:.2}, median {median:.2}, {full} with full marks."
    ))
}

/// For each test, how often it failed for each reason. The test that failed most comes first.
fn reasons_by_test<'a>(rows: &[&'a Row]) -> IndexMap<&'a str, IndexMap<String, usize>> {
    let mut by_test: IndexMap<&str, IndexMap<String, usize>> = IndexMap::new();
    for row in rows {
        for (reason, tests) in by_reason(&row.mark, Audience::Instructor) {
            let line = reason.lines().next().unwrap_or_default();
            for (name, _) in tests {
                *by_test.entry(name).or_default().entry(line.into()).or_default() += 1;
            }
        }
    }
    by_test.sort_by_cached_key(|_, reasons| Reverse(reasons.values().sum::<usize>()));
    by_test
}

fn failures(rows: &[&Row]) -> Markup {
    let by_test = reasons_by_test(rows);
    html! {
        h2 { "The commonest failures" }
        @if by_test.is_empty() {
            p { "No test was failed." }
        } @else {
            table {
                thead { tr { th { "Test" } th.number { "Failed" } th {} th { "The commonest reason" } } }
                @for (test, reasons) in by_test.iter().take(MOST_FAILURES_LISTED) {
                    @let count = reasons.values().sum::<usize>();
                    @let commonest = reasons.iter().min_by_key(|(_, times)| Reverse(**times));
                    tr {
                        td { (test) }
                        td.number { (count) }
                        (bar(count as f64 / rows.len() as f64))
                        td { @if let Some((reason, times)) = commonest { (times) " × " (reason) } }
                    }
                }
            }
        }
    }
}

fn marks(rows: &[&Row]) -> Markup {
    let (has_lateness, measures) = (tells_lateness(rows), measure_names(rows));
    html! {
        h2 { "Marks" }
        p {
            "Open a student's work to add or take points, on the whole or on a line: click its number. "
            "Then save the adjustments, and mark again with " code { "--adjust" } " and that file."
        }
        table {
            thead {
                tr {
                    th { "Student" } th.number { "Score" } th {}
                    @if has_lateness { th.number { "Late" } }
                    @for name in &measures { th.number { (name) } }
                    th { "Feedback" }
                }
            }
            @for row in rows {
                tbody.student data-student=(student_data(row, rows)) {
                    tr {
                        td { button.opener aria-expanded="false" { (row.title()) } }
                        td.number.score { (row.score()) }
                        (bar(row.mark.score().as_f64() / row.mark.max_score().as_f64()))
                        @if has_lateness { td.number { (row.lateness()) } }
                        @for name in &measures { td.number { (row.measure(name)) } }
                        td { (feedback_heading(row).unwrap_or_default()) }
                    }
                    tr.work { td colspan=(4 + usize::from(has_lateness) + measures.len()) { (work(row)) } }
                }
            }
        }
    }
}

/// What the script needs to know about `row`, as JSON.
fn student_data(row: &Row, rows: &[&Row]) -> String {
    // Students type their own ids in some systems, so two may have the same.
    let is_shared = rows.iter().filter(|other| other.student.id == row.student.id).count() > 1;
    let data = json!({
        "student": if is_shared { row.title() } else { row.student.id.clone() },
        "score": row.points().map(|_| row.mark.unadjusted_score()),
        "maxScore": row.mark.max_score(),
        "adjustments": row.mark.adjustments,
    });
    data.to_string()
}

/// The code of `row` beside its failures, with room for the marker's adjustments.
fn work(row: &Row) -> Markup {
    let findings = findings(&row.mark, Audience::Instructor);
    html! {
        div.sides {
            section { @for file in &row.sources { (listing(file)) } }
            section {
                h4 { "Adjustments" }
                div.adjustments {}
                button.add { "Add a comment on the whole" }
                h4 { "Tests" }
                pre { @if findings.is_empty() { "Every test passed." } @else { (findings) } }
            }
        }
    }
}

fn listing(file: &Text) -> Markup {
    let text = shown_part(&file.text);
    html! {
        h4 { (file.name) }
        // A parser drops a newline that follows the tag, which would shift the numbers.
        pre.listing data-file=(file.name) { "\n" (text) }
        @if text.len() < file.text.len() { p { (CUT_SHORT) } }
    }
}

/// The tests that `row` failed, in brief; `None` if it has no feedback.
fn feedback_heading(row: &Row) -> Option<String> {
    let failed = by_reason(&row.mark, Audience::Instructor).into_values().flatten();
    match &failed.map(|(name, _)| name).collect::<Vec<_>>()[..] {
        [] if row.mark.notes.is_empty() => None,
        [] => Some("a note".into()),
        many @ [_, _, _, _, _, ..] => {
            Some(format!("{} and {} more", many[..3].join(", "), many.len() - 3))
        }
        few => Some(few.join(", ")),
    }
}
