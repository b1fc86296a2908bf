//! The instructor's page: marks, the commonest failures, and similar pairs side by side.

use std::cmp::Reverse;
use std::fmt::{self, Write};

use indexmap::IndexMap;

use super::{Author, Pair, THRESHOLD};
use crate::cli::grade::report::{Row, by_reason, explanation};
use course::grade::Audience;

/// Each pair that is shown side by side repeats two programs.
const MOST_PAIRS_SHOWN: usize = 30;
const MOST_PAIRS_LISTED: usize = 500;
const LONGEST_FILE_SHOWN: usize = 100_000;

/// Text that stays text in a page.
struct Escaped<'a>(&'a str);

impl fmt::Display for Escaped<'_> {
    fn fmt(&self, page: &mut fmt::Formatter) -> fmt::Result {
        self.0.chars().try_for_each(|character| match character {
            '<' | '>' | '&' | '"' | '\'' => write!(page, "&#{};", u32::from(character)),
            _ => page.write_char(character),
        })
    }
}

pub(super) struct Page<'a> {
    pub title: &'a str,
    pub rows: &'a [&'a Row],
    pub warnings: &'a [String],
    pub pairs: &'a [Pair<'a>],
}

impl fmt::Display for Page<'_> {
    fn fmt(&self, page: &mut fmt::Formatter) -> fmt::Result {
        let (title, style) = (Escaped(self.title), include_str!("page.css"));
        writeln!(page, "<!doctype html>\n<html lang=\"en\">\n<meta charset=\"utf-8\">")?;
        writeln!(page, "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">")?;
        writeln!(
            page,
            "<title>Marks: {title}</title>\n<style>\n{style}</style>\n<h1>Marks: {title}</h1>"
        )?;
        self.summary(page)?;
        self.failures(page)?;
        self.marks(page)?;
        self.similar(page)
    }
}

fn bar(part: f64) -> String {
    format!("<td class=\"bar\"><div style=\"width:{:.0}%\"></div>", 100.0 * part)
}

impl Page<'_> {
    fn summary(&self, page: &mut fmt::Formatter) -> fmt::Result {
        let mut scores: Vec<_> =
            self.rows.iter().filter_map(|row| Some(row.points()?.as_f64())).collect();
        scores.sort_by(f64::total_cmp);
        if let (count @ 1.., Some(row)) = (scores.len(), self.rows.first()) {
            let mean = scores.iter().sum::<f64>() / count as f64;
            let median = f64::midpoint(scores[count / 2], scores[(count - 1) / 2]);
            let full = self.rows.iter().filter(|row| row.mark.failures().next().is_none()).count();
            let out_of = row.mark.max_score();
            writeln!(
                page,
                "<p>{count} marked out of {out_of}: mean {mean:.2}, median {median:.2}, {full} with full marks."
            )?;
        }
        writeln!(
            page,
            "<p>This page shows hidden tests and students' code. It is not for the class."
        )?;
        if !self.warnings.is_empty() {
            writeln!(page, "<h2>Warnings</h2>\n<ul>")?;
            self.warnings
                .iter()
                .try_for_each(|warning| writeln!(page, "<li>{}", Escaped(warning)))?;
            writeln!(page, "</ul>")?;
        }
        Ok(())
    }

    fn failures(&self, page: &mut fmt::Formatter) -> fmt::Result {
        let mut by_test: IndexMap<&str, IndexMap<String, usize>> = IndexMap::new();
        for mark in self.rows.iter().map(|row| &row.mark) {
            for (reason, tests) in by_reason(mark, Audience::Instructor) {
                let line = reason.lines().next().unwrap_or_default();
                for (name, _) in tests {
                    *by_test.entry(name).or_default().entry(line.into()).or_default() += 1;
                }
            }
        }
        by_test.sort_by_cached_key(|_, reasons| Reverse(reasons.values().sum::<usize>()));
        writeln!(page, "<h2>The commonest failures</h2>")?;
        if by_test.is_empty() {
            return writeln!(page, "<p>No test was failed.");
        }
        writeln!(
            page,
            "<table><thead><tr><th>Test<th class=\"number\">Failed<th><th>The commonest reason<tbody>"
        )?;
        for (test, reasons) in by_test.iter().take(10) {
            let count: usize = reasons.values().sum();
            let Some((reason, times)) = reasons.iter().min_by_key(|(_, times)| Reverse(**times))
            else {
                continue;
            };
            let (test, bar) = (Escaped(test), bar(count as f64 / self.rows.len() as f64));
            writeln!(
                page,
                "<tr><td>{test}<td class=\"number\">{count}{bar}<td>{times} × {}",
                Escaped(reason)
            )?;
        }
        writeln!(page, "</table>")
    }

    fn marks(&self, page: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            page,
            "<h2>Marks</h2>\n<table><thead><tr><th>Student<th class=\"number\">Score<th><th>Feedback<tbody>"
        )?;
        for row in self.rows {
            let bar = bar(row.mark.score().as_f64() / row.mark.max_score().as_f64());
            write!(
                page,
                "<tr><td>{}<td class=\"number\">{}{bar}<td>",
                Escaped(&row.title()),
                row.score()
            )?;
            let failed = by_reason(&row.mark, Audience::Instructor).into_values().flatten();
            let summary = match &failed.map(|(name, _)| name).collect::<Vec<_>>()[..] {
                [] if row.mark.notes.is_empty() => continue,
                [] => "a note".into(),
                many @ [_, _, _, _, _, ..] => {
                    format!("{} and {} more", many[..3].join(", "), many.len() - 3)
                }
                few => few.join(", "),
            };
            let explanation = explanation(&row.mark, Audience::Instructor);
            writeln!(
                page,
                "<details><summary>{}</summary><pre>{}</pre></details>",
                Escaped(&summary),
                Escaped(&explanation)
            )?;
        }
        writeln!(page, "</table>")
    }

    fn similar(&self, page: &mut fmt::Formatter) -> fmt::Result {
        writeln!(
            page,
            "<h2>Similar pairs</h2>\n<p>Pairs in which at least {:.0}% of one program is in the other, \
             apart from names, comments, layout, the order of definitions and the starter code. This \
             is evidence for a person to weigh, and has changed no mark.",
            100.0 * THRESHOLD
        )?;
        if self.pairs.is_empty() {
            writeln!(page, "<p>There are none.")?;
        }
        for (rank, Pair { authors: [a, b], shares }) in
            self.pairs.iter().take(MOST_PAIRS_LISTED).enumerate()
        {
            let [one, other] = shares.map(|share| (100.0 * share).floor());
            let line = format!(
                "<b>{}</b> ({one}%) and <b>{}</b> ({other}%)",
                Escaped(&a.title),
                Escaped(&b.title)
            );
            if rank < MOST_PAIRS_SHOWN {
                let open = if rank == 0 { " open" } else { "" };
                writeln!(
                    page,
                    "<details class=\"pair\"{open}><summary>{line}</summary><div class=\"sides\">"
                )?;
                side(page, a, b).and_then(|()| side(page, b, a))?;
                writeln!(page, "</div></details>")?;
            } else {
                writeln!(page, "<div class=\"pair\">{line}</div>")?;
            }
        }
        match self.pairs.len().saturating_sub(MOST_PAIRS_LISTED) {
            0 => Ok(()),
            more => writeln!(page, "<p>{more} more pairs are less alike than these."),
        }
    }
}

/// The files of `author`, with what is also in those of `other` marked.
fn side(page: &mut fmt::Formatter, author: &Author, other: &Author) -> fmt::Result {
    let passages = author.prints.passages_in(&other.prints);
    write!(page, "<section>")?;
    for (index, file) in author.files.iter().enumerate() {
        write!(page, "<h4>{}: {}</h4><pre>", Escaped(&author.title), Escaped(&file.name))?;
        let (text, mut shown) =
            (&file.text[..file.text.floor_char_boundary(LONGEST_FILE_SHOWN)], 0);
        for (_, range) in
            passages.iter().filter(|(own, range)| *own == index && range.end <= text.len())
        {
            write!(
                page,
                "{}<mark>{}</mark>",
                Escaped(&text[shown..range.start]),
                Escaped(&text[range.clone()])
            )?;
            shown = range.end;
        }
        let cut = if text.len() < file.text.len() { "\n… (the rest is not shown)" } else { "" };
        write!(page, "{}{cut}</pre>", Escaped(&text[shown..]))?;
    }
    write!(page, "</section>")
}
