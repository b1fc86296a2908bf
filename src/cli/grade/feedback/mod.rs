//! A file of feedback for each student, and a page for the instructor.

mod page;
mod pairs;

use std::collections::HashSet;

use super::report::{Row, explanation};
use course::BUNDLE;
use course::grade::similarity::{Comparer, Fingerprints};
use course::grade::{Assignment, Audience, Exam, Text, lisp_texts};

pub(super) const PAGE: &str = "index.html";
/// The part of a program that must be in another for the two to be shown.
const THRESHOLD: f64 = 0.5;
/// They are also shown if definitions of this many tokens in all were copied whole.
const LARGE_PART: usize = 120;

/// A student, or a solution.
struct Author<'a> {
    title: String,
    team: Option<&'a String>,
    files: &'a [Text],
    prints: Fingerprints,
}

struct Pair<'a> {
    authors: [&'a Author<'a>; 2],
    /// How much of each is in the other.
    shares: [f64; 2],
    /// The tokens of the long definitions that both have whole.
    whole_tokens: usize,
}

fn bundled_texts(names: impl Iterator<Item = String>) -> Vec<Text> {
    names.filter_map(|name| Some(Text { text: BUNDLE.text(&name)?.into(), name })).collect()
}

/// The most alike come first.
fn similar_pairs<'a>(authors: &'a [Author<'a>]) -> Vec<Pair<'a>> {
    let pairs = authors
        .iter()
        .enumerate()
        .flat_map(|(index, a)| authors[index + 1..].iter().map(move |b| [a, b]));
    let pairs =
        pairs.filter(|[a, b]| a.team.is_none() || a.team != b.team).map(|authors @ [a, b]| Pair {
            authors,
            shares: [a.prints.share_in(&b.prints), b.prints.share_in(&a.prints)],
            whole_tokens: a
                .prints
                .whole_tokens_in(&b.prints)
                .max(b.prints.whole_tokens_in(&a.prints)),
        });
    let most = |pair: &Pair| pair.shares[0].max(pair.shares[1]);
    let mut pairs: Vec<_> =
        pairs.filter(|pair| most(pair) >= THRESHOLD || pair.whole_tokens >= LARGE_PART).collect();
    pairs.sort_by(|a, b| most(b).total_cmp(&most(a)));
    pairs
}

/// Notes in each row the files of the bundled solution that it has copied. They are compared one at
/// a time, so that a file of the student's own does not hide a copy of another.
pub(super) fn find_copies<'a>(
    exam: &Exam,
    rows: impl Iterator<Item = &'a mut Row>,
    starter: &[Text],
) {
    let (comparer, solution) = (Comparer::new(starter), bundled_texts(exam.files.iter().cloned()));
    let each = |files: &[Text]| -> Vec<_> {
        files.chunks(1).map(|file| comparer.fingerprints(file)).collect()
    };
    let originals = each(&solution);
    for row in rows.filter(|_| !solution.is_empty()) {
        let (whole, files) = (comparer.fingerprints(&row.sources), each(&row.sources));
        let is_copied = |original: &Fingerprints| {
            original.share_in(&whole) >= THRESHOLD
                || files.iter().any(|file| file.share_in(original) >= THRESHOLD)
        };
        let copied = solution.iter().zip(&originals).filter(|(_, original)| is_copied(original));
        row.copied = copied.map(|(file, _)| file.name.clone()).collect();
    }
}

/// The instructor's page.
pub(super) fn page(
    assignment: &Assignment,
    rows: &[&Row],
    warnings: &[String],
    starter: &[Text],
) -> String {
    let (exam, comparer) = (&assignment.exam, Comparer::new(starter));
    let (bundled, own) =
        (bundled_texts(exam.files.iter().cloned()), lisp_texts(&assignment.solution));
    let students = rows.iter().map(|row| (row.title(), row.team.as_ref(), &row.sources[..]));
    let authors = students.chain([
        ("the bundled solution".into(), None, &bundled[..]),
        ("your solution".into(), None, &own[..]),
    ]);
    let authors: Vec<_> = authors
        .map(|(title, team, files)| Author {
            title,
            team,
            files,
            prints: comparer.fingerprints(files),
        })
        .collect();
    page::page(&exam.title, rows, warnings, &similar_pairs(&authors))
}

/// The name and the text of each student's file.
pub(super) fn letters(exam: &Exam, rows: &[&Row]) -> Vec<(String, String)> {
    let mut taken = HashSet::new();
    let letter = |row: &&Row| {
        let safe = |c: char| if c.is_alphanumeric() || "-_@.".contains(c) { c } else { '_' };
        let stem: String =
            row.student.id.trim_start_matches('.').chars().take(60).map(safe).collect();
        let stem = if stem.is_empty() { "_".into() } else { stem };
        let mut names =
            (1..).map(|n| if n == 1 { format!("{stem}.txt") } else { format!("{stem}-{n}.txt") });
        // Some systems take no notice of case.
        let name = names.find(|name| taken.insert(name.to_lowercase())).unwrap_or_default();
        let explanation = explanation(&row.mark, Audience::Student);
        let all = row.mark.tests.len();
        let passed = all - row.mark.failures().count();
        let mut heading = format!(
            "{}\n{}: {}, with {passed} of {all} tests passed",
            row.title(),
            exam.title,
            row.score()
        );
        if row.is_late == Some(true) {
            heading += "\nIt was handed in late.";
        }
        for (_, measure) in row.mark.measures().filter(|(test, _)| !test.is_hidden) {
            heading += &format!("\n{}: {}", measure.name, measure.value);
        }
        (
            name,
            format!("{heading}\n{}{explanation}", if explanation.is_empty() { "" } else { "\n" }),
        )
    };
    rows.iter().map(letter).collect()
}
