//! The instructor's page: marks, the commonest failures, and similar pairs side by side.

use std::cmp::Reverse;
use std::ops::Range;

use course::grade::Audience;
use indexmap::IndexMap;
use maud::{DOCTYPE, Markup, PreEscaped, html};

use super::{Author, Pair, THRESHOLD};
use crate::cli::grade::report::{Row, by_reason, explanation};

const MOST_FAILURES_LISTED: usize = 10;
/// Each pair that is shown side by side repeats two programs.
const MOST_PAIRS_SHOWN: usize = 30;
const MOST_PAIRS_LISTED: usize = 500;
const LONGEST_FILE_SHOWN: usize = 100_000;

pub(super) fn page(title: &str, rows: &[&Row], warnings: &[String], pairs: &[Pair]) -> String {
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { "Marks: " (title) }
                style { (PreEscaped(include_str!("page.css"))) }
            }
            body {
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
            }
        }
    };
    page.into_string()
}

fn bar(part: f64) -> Markup {
    html! { td.bar { div style=(format!("width:{:.0}%", 100.0 * part)) {} } }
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
    let is_full = |row: &&&Row| row.points().is_some() && row.mark.failures().next().is_none();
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
    html! {
        h2 { "Marks" }
        table {
            thead { tr { th { "Student" } th.number { "Score" } th {} th { "Feedback" } } }
            @for row in rows {
                tr {
                    td { (row.title()) }
                    td.number { (row.score()) }
                    (bar(row.mark.score().as_f64() / row.mark.max_score().as_f64()))
                    td {
                        @if let Some(heading) = feedback_heading(row) {
                            details {
                                summary { (heading) }
                                pre { (explanation(&row.mark, Audience::Instructor)) }
                            }
                        }
                    }
                }
            }
        }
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

fn similar(pairs: &[Pair]) -> Markup {
    html! {
        h2 { "Similar pairs" }
        p {
            "Pairs in which at least " ((100.0 * THRESHOLD).round() as u32) "% of one program is in "
            "the other, apart from names, comments, layout, the order of definitions and the starter "
            "code. This is evidence for a person to weigh, and has changed no mark."
        }
        @if pairs.is_empty() { p { "There are none." } }
        @for (rank, pair) in pairs.iter().take(MOST_PAIRS_LISTED).enumerate() {
            @let [one, other] = pair.authors;
            @if rank < MOST_PAIRS_SHOWN {
                details.pair open[rank == 0] {
                    summary { (shares(pair)) }
                    div.sides { (side(one, other)) (side(other, one)) }
                }
            } @else {
                div.pair { (shares(pair)) }
            }
        }
        @if pairs.len() > MOST_PAIRS_LISTED {
            p { (pairs.len() - MOST_PAIRS_LISTED) " more pairs are less alike than these." }
        }
    }
}

fn shares(Pair { authors: [one, other], shares }: &Pair) -> Markup {
    let [first, second] = shares.map(|share| (100.0 * share).floor() as u32);
    html! { b { (one.title) } " (" (first) "%) and " b { (other.title) } " (" (second) "%)" }
}

/// The files of `author`, with what is also in those of `other` marked.
fn side(author: &Author, other: &Author) -> Markup {
    let passages = author.prints.passages_in(&other.prints);
    html! {
        section {
            @for (index, file) in author.files.iter().enumerate() {
                @let shared = passages.iter().filter(|(own, _)| *own == index);
                h4 { (author.title) ": " (file.name) }
                pre { (highlighted(&file.text, shared.map(|(_, range)| range))) }
            }
        }
    }
}

/// The start of `whole`, with the `ranges`, which are in order, marked.
fn highlighted<'a>(whole: &str, ranges: impl Iterator<Item = &'a Range<usize>>) -> Markup {
    let text = &whole[..whole.floor_char_boundary(LONGEST_FILE_SHOWN)];
    let (mut pieces, mut shown) = (Vec::new(), 0);
    for range in ranges.filter(|range| range.end <= text.len()) {
        pieces.push((&text[shown..range.start], &text[range.clone()]));
        shown = range.end;
    }
    html! {
        @for (plain, shared) in pieces { (plain) mark { (shared) } }
        (&text[shown..])
        @if text.len() < whole.len() { "\n… (the rest is not shown)" }
    }
}
