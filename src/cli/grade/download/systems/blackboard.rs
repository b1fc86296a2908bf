//! Blackboard's Assignment File Download.

use std::sync::LazyLock;

use chrono::NaiveDateTime;
use regex_lite::Regex;

use super::super::tree::Node;
use super::super::{IdKind, Submission};
use super::{Named, Sorted, common_prefix, grouped, pattern};

/// `Title_username_attempt_2015-02-15-22-10-03`, then `_file`, or `.txt` for the receipt. The word
/// "attempt" is in the course's language, and a group's name may stand for the username.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.+?)_([^_\d]+)_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))$"));
/// A receipt's first line: `Name: Jo Doe (jd1)`, in any language.
static RECEIPT: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^[^:：\r\n]+[:：] *([^\r\n]*?) *\(([^()\r\n]+)\)"));

pub(super) fn read(members: &[Node]) -> Sorted {
    let mut sorted = Sorted::default();
    let students = grouped::<4>(members, &NAME, 0, &mut sorted);
    // In `p_2_jo_DATE_file`, a username stands where that word would, so one head has many.
    sorted.is_certain = students.iter().all(|(head, entries)| {
        let [_, word, ..] = entries[0].1;
        entries.iter().all(|(_, [_, other, ..])| *other == word)
            && (head.contains('_') || word == "attempt")
    });
    let title = common_prefix(&students.keys().copied().collect::<Vec<_>>(), '_');
    for (head, entries) in &students {
        let (receipts, files): (Vec<&Named<4>>, Vec<_>) =
            entries.iter().partition(|(_, [.., file])| file.is_empty());
        // A title and a username may both have underscores, so the receipt has the last word.
        let receipt = receipts.iter().filter_map(|(node, _)| node.text()).find_map(|text| {
            let (_, [name, username]) = RECEIPT.captures(&text)?.extract();
            head.ends_with(&format!("_{username}"))
                .then(|| (name.to_string(), username.to_string()))
        });
        let is_confirmed = receipt.is_some();
        let guess = head.strip_prefix(title).filter(|_| !title.is_empty());
        let guess = guess.or(head.rsplit('_').next()).unwrap_or(head);
        let (name, username) = receipt.unwrap_or((guess.into(), guess.into()));

        let latest = files.iter().map(|(_, [_, _, time, _])| *time).max().unwrap_or_default();
        let (current, earlier): (Vec<&Named<4>>, Vec<_>) =
            files.iter().partition(|(_, [_, _, time, _])| *time == latest);
        let current = current.iter().map(|(node, [.., file])| node.renamed(file));
        let node = Node::folder("", current.collect());
        let mut submission = Submission::new(&username, IdKind::Username, &name, node);
        submission.attempt = format!("0{latest}");
        submission.time = NaiveDateTime::parse_from_str(latest, "%Y-%m-%d-%H-%M-%S").ok();
        if !files.is_empty() && receipts.iter().any(|(_, [_, _, time, _])| *time > latest) {
            submission.notes.push(format!(
                "The latest attempt has no files, so the mark is for that of {latest}."
            ));
        }
        // If the names have only the title, a whole class looks like one student who kept trying.
        if students.len() == 1 && !is_confirmed && !earlier.is_empty() {
            submission.doubt = Some(format!(
                "Every file is named {head}, and no receipt shows that these attempts are one \
                 student's. Put each student's files in a folder, and give --layout folders."
            ));
            sorted.submissions.push(submission);
            continue;
        }
        let earlier: Vec<_> = earlier.iter().map(|(node, _)| *node).collect();
        sorted.add(submission, &earlier, "there is a later attempt");
    }
    sorted
}
