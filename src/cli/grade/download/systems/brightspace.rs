//! Brightspace's download of an assignment's submissions, which has every attempt.

use std::cmp::Reverse;
use std::collections::HashSet;
use std::sync::LazyLock;

use chrono::{NaiveDate, NaiveDateTime};
use indexmap::IndexMap;
use regex_lite::Regex;

use super::super::tree::Node;
use super::super::{IdKind, Submission};
use super::{Named, Sorted, UNDATED, grouped, pattern, provided};
use course::grade::work::lisp_stem;

/// `user-assignment - Name - Mar 3, 2025 1012 AM`, which is a folder or is followed by ` - file`.
static NAME: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^(\d+)-(\d+) - (.+?)(?: ?- ((?:\d+-\d+-|[^-]*)20\d\d.*?)(?: - (.+))?)?$")
});
static WORD: LazyLock<Regex> = LazyLock::new(|| pattern(r"\d+|[^\d\s,._:/-]+"));

const INDEX: &str = "index.html";
/// How each month begins in English, French, Spanish, Portuguese, Dutch and German.
const MONTHS: [&str; 12] = [
    "jan ene",
    "feb fév fev",
    "mar mrt maa mär",
    "apr avr abr",
    "may mai mei",
    "jun juin",
    "jul juil",
    "aug aoû ago",
    "sep set",
    "oct okt out",
    "nov",
    "dec déc dic dez",
];

/// The time in a name, which has no colon. A date in figures is read only if its year comes first,
/// since otherwise the day and the month cannot be told apart.
fn time_in(text: &str) -> Option<NaiveDateTime> {
    let text = text.to_lowercase();
    let words = WORD.find_iter(&text).map(|word| word.as_str());
    let (numbers, words): (Vec<_>, Vec<_>) =
        words.partition(|word| word.starts_with(|c: char| c.is_ascii_digit()));
    let month_of = |word: &&str| {
        MONTHS.iter().position(|starts| starts.split(' ').any(|start| word.starts_with(start)))
    };
    let (year, month, day, clock) = match (words.iter().rev().find_map(month_of), &numbers[..]) {
        (Some(month), [day, year, clock @ ..]) => (year, month as u32 + 1, day, clock),
        (None, [year, month, day, clock @ ..]) if year.len() == 4 => {
            (year, month.parse().ok()?, day, clock)
        }
        _ => return None,
    };
    let (hour, minute): (u32, u32) = match clock {
        [both] => both.parse::<u32>().ok().map(|both| (both / 100, both % 100))?,
        [hour, minute, ..] => (hour.parse().ok()?, minute.parse().ok()?),
        [] => return None,
    };
    let hour = match words.iter().find(|word| matches!(**word, "am" | "pm" | "a" | "p")) {
        Some(half) => hour % 12 + if half.starts_with('p') { 12 } else { 0 },
        None => hour,
    };
    NaiveDate::from_ymd_opt(year.parse().ok()?, month, day.parse().ok()?)?
        .and_hms_opt(hour, minute, 0)
}

pub(super) fn read(members: &[Node], wanted: &[String]) -> Sorted {
    let mut sorted = Sorted::default();
    let entries = grouped::<5>(members, &NAME, 0, &mut sorted).into_values().flatten();
    let entries: Vec<_> = entries.collect();
    sorted.others.retain(|other| other.name != INDEX);
    // The assignment's number is the one that is the same in every name.
    let is_constant = |at: usize| entries.iter().all(|(_, parts)| parts[at] == entries[0].1[at]);
    let user = if is_constant(1) || !is_constant(0) { 0 } else { 1 };
    sorted.is_certain =
        is_constant(1 - user) && entries.iter().any(|(_, [.., date, _])| !date.is_empty());
    let mut users: IndexMap<_, Vec<_>> = IndexMap::new();
    for entry in entries {
        users.entry(entry.1[user]).or_default().push(entry);
    }
    for (id, entries) in users {
        add_latest(id, entries, wanted, &mut sorted);
    }
    sorted
}

/// The files of one attempt, or the one file that is named after it.
fn files_of((entry, [.., file]): &Named<5>) -> Vec<Node> {
    match *file {
        "" if entry.is_folder() => entry.members().unwrap_or_else(|_| vec![(*entry).clone()]),
        "" => vec![(*entry).clone()],
        file => vec![entry.renamed(file)],
    }
}

/// A student may hand the files in one at a time, so an earlier upload counts until later ones have
/// the assignment's files that it has.
fn add_latest(id: &str, mut entries: Vec<Named<5>>, wanted: &[String], sorted: &mut Sorted) {
    entries.sort_by_cached_key(|(_, [.., date, _])| Reverse(time_in(date)));
    let [_, _, name, latest, _] = entries[0].1;
    let (mut current, mut earlier, mut have) = (Vec::<Node>::new(), Vec::new(), HashSet::new());
    let (mut notes, mut doubt) = (Vec::new(), None);
    for entry @ (node, [.., date, _]) in &entries {
        let is_earlier = *date != latest;
        if is_earlier && time_in(date).is_none() {
            doubt =
                Some(format!("There are several attempts, and {date:?} cannot be read as a time."));
        }
        let has_other_lisp =
            have.is_empty() && current.iter().any(|it| lisp_stem(&it.name).is_some());
        for file in files_of(entry) {
            let names = provided(&file, wanted);
            let replaced = names.iter().filter(|name| have.contains(*name)).count();
            let has_namesake = current.iter().any(|later| later.name == file.name);
            if is_earlier && (has_namesake || replaced > 0 && replaced == names.len()) {
                earlier.push(*node);
                continue;
            } else if has_namesake {
                doubt = Some(format!("Two attempts of {date} both have {}.", file.name));
            } else if is_earlier && (replaced > 0 || has_other_lisp && !names.is_empty()) {
                doubt =
                    Some(format!("A later attempt replaces a part of {} of {date}.", file.name));
            } else if is_earlier && !names.is_empty() {
                notes.push(format!("{} is from the attempt of {date}.", file.name));
            }
            have.extend(names);
            current.push(file);
        }
    }
    let mut submission = Submission::new(id, IdKind::Private, name, Node::folder("", current));
    submission.time = time_in(latest);
    submission.attempt = submission.time.map_or(UNDATED.into(), |time| time.to_string());
    if let Some(doubt) = doubt {
        let remedy = "Put the files to mark in a folder, and give it with --layout single.";
        submission.doubt = Some(format!("{doubt} {remedy}"));
        return sorted.submissions.push(submission);
    }
    submission.notes = notes;
    earlier.dedup_by_key(|node| &node.name);
    sorted.add(submission, &earlier, "there is a later attempt");
}

#[cfg(test)]
mod tests {
    use super::time_in;

    #[test]
    fn times_are_read_as_each_language_writes_them() {
        for (text, time) in [
            ("Mar 3, 2025 1012 AM", "2025-03-03 10:12:00"),
            ("Mar 10, 2025 915 PM", "2025-03-10 21:15:00"),
            ("Dec 1, 2025 1205 AM", "2025-12-01 00:05:00"),
            ("Dec 1, 2025 12_05 PM", "2025-12-01 12:05:00"),
            ("03 juillet 2025 18 h 07", "2025-07-03 18:07:00"),
            ("3 de abr de 2025 905 p. m.", "2025-04-03 21:05:00"),
            ("2025-03-04 0930", "2025-03-04 09:30:00"),
        ] {
            assert_eq!(time_in(text).unwrap().to_string(), time);
        }
        assert_eq!([time_in("03-04-2025 0930"), time_in("Mar 33, 2025 100 PM")], [None; 2]);
    }
}
