//! Canvas's Download Submissions.
//!
//! A file is `name_LATE_user_upload_file`, or `name_user_text.html` for what was typed in. A group's
//! name stands for that of one member, and anonymous marking has `LATE_anon_aB3x9` for the name and
//! the user. The zip has only each student's current attempt.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::super::tree::{Node, archive_stem};
use super::super::{Finder, IdKind, Submission};
use super::{Sorted, provided, sortable};
use course::grade::work::{is_wanted, lisp_stem, without_copy_mark};

const ANONYMOUS: &str = "anon";
const ANONYMOUS_ID_LENGTH: usize = 5;

/// One way to read the name of a file.
#[derive(Clone)]
struct Upload<'a> {
    node: &'a Node,
    name: String,
    user: &'a str,
    /// It is empty for what was typed in.
    number: &'a str,
    file: String,
    is_late: bool,
}

fn is_number(word: &str) -> bool {
    !word.is_empty() && word.bytes().all(|byte| byte.is_ascii_digit())
}

/// Each way to read the name of `node`. There are two if a group's name ends in a number, or a
/// file's begins with one.
fn readings(node: &Node) -> Vec<Upload<'_>> {
    let words: Vec<_> = node.name.split('_').collect();
    let reading = |at: usize| {
        let (before, user, after) = (&words[..at], words[at], &words[at + 1..]);
        let word_count = before.len();
        let before = match before {
            [name @ .., late] if !name.is_empty() && late.eq_ignore_ascii_case("late") => name,
            ["LATE", ANONYMOUS] => &[ANONYMOUS],
            _ => before,
        };
        let (number, file) = match after {
            [typed @ ("text.html" | "link.html")] => ("", typed.to_string()),
            [number, file @ ..] if is_number(number) && !file.is_empty() => {
                (*number, file.join("_"))
            }
            _ => return None,
        };
        let is_anonymous = before == [ANONYMOUS] && user.len() == ANONYMOUS_ID_LENGTH;
        (is_anonymous || is_number(user)).then(|| Upload {
            node,
            name: before.join("_"),
            user,
            number,
            file,
            is_late: before.len() < word_count,
        })
    };
    (1..words.len()).filter_map(reading).take(2).collect()
}

/// The likeliest reading of each name that has one. The other members go to `sorted`.
fn uploads<'a>(members: &'a [Node], finder: &Finder, sorted: &mut Sorted) -> Vec<Upload<'a>> {
    let all: Vec<_> = members.iter().map(readings).collect();
    let plain = all.iter().filter(|readings| readings.len() == 1).flatten();
    let authors: HashSet<_> = plain.map(|upload| (&*upload.name, upload.user)).collect();
    let likelihood = |upload: &&Upload| {
        (
            authors.contains(&(&*upload.name, upload.user)),
            finder.canvas_ids.iter().any(|id| id == upload.user),
            is_wanted(&upload.file, finder.wanted),
            // Canvas's own numbers are longer than those that people put in names.
            upload.user.len().min(upload.number.len()),
        )
    };
    let mut uploads = Vec::new();
    for (member, readings) in members.iter().zip(&all) {
        match readings.iter().rev().max_by_key(likelihood) {
            Some(upload) => uploads.push(upload.clone()),
            None => sorted.others.push(member.clone()),
        }
    }
    uploads
}

/// Names with a date in them fit the pattern too, but then many people have one number, or the
/// numbers have zeros in front.
fn is_one_author(uploads: &[Upload]) -> bool {
    let mut numbers = HashSet::new();
    uploads.iter().all(|upload| {
        let has_zero = upload.number.starts_with('0')
            || upload.user.starts_with('0') && upload.name != ANONYMOUS;
        upload.name == uploads[0].name && !has_zero && numbers.insert(upload.number)
    })
}

/// What is the same in the names of a file and of the copies that Canvas numbers.
fn original_name(file: &str) -> Option<String> {
    let stem = lisp_stem(file).or_else(|| archive_stem(file).map(str::to_lowercase))?;
    Some(without_copy_mark(&stem).unwrap_or(&stem).into())
}

impl Upload<'_> {
    fn renamed(&self) -> Node {
        self.node.renamed(&self.file)
    }

    /// Whether `later` is a new version of this. `part-2.lisp` is not one of `part-1.lisp`, so it
    /// must have the same of the assignment's files.
    fn is_replaced_by(&self, later: &Upload, wanted: &[String]) -> bool {
        let is_renumbered = sortable(later.number) > sortable(self.number)
            && original_name(&later.file) == original_name(&self.file);
        is_renumbered && {
            let [old, new] = [self, later].map(|upload| provided(&upload.renamed(), wanted));
            !old.is_empty() && old.iter().all(|name| new.contains(name))
        }
    }
}

pub(super) fn read(members: &[Node], finder: &Finder) -> Sorted {
    let mut sorted = Sorted::default();
    let mut users: IndexMap<_, Vec<_>> = IndexMap::new();
    for upload in uploads(members, finder, &mut sorted) {
        users.entry(upload.user).or_default().push(upload);
    }
    let is_work = |other: &&Node| other.is_container() || is_wanted(&other.name, finder.wanted);
    sorted.is_certain = users.values().all(|uploads| is_one_author(uploads))
        && sorted.others.iter().filter(is_work).count() <= users.len();
    for (user, uploads) in &users {
        let (replaced, current): (Vec<&Upload>, Vec<_>) = uploads.iter().partition(|upload| {
            uploads.iter().any(|later| upload.is_replaced_by(later, finder.wanted))
        });
        let node = Node::folder("", current.into_iter().map(Upload::renamed).collect());
        let mut submission = match &*uploads[0].name {
            ANONYMOUS => Submission::new(user, IdKind::Private, user, node),
            name => Submission::new(user, IdKind::CanvasUser, name, node),
        };
        submission.attempt = uploads.iter().map(|it| sortable(it.number)).max().unwrap_or_default();
        submission.is_late = Some(uploads.iter().any(|upload| upload.is_late));
        if let Some(other) = uploads.iter().find(|upload| upload.name != uploads[0].name) {
            submission.doubt = Some(format!(
                "{} and {} have one number but two names, so they may be two students'. If each \
                 file is one student's, give --layout files.",
                uploads[0].node.name, other.node.name
            ));
        }
        let replaced: Vec<_> = replaced.iter().map(|upload| upload.node).collect();
        sorted.add(submission, &replaced, "there is a later upload");
    }
    let mut students = sorted.submissions.iter().map(|submission| &submission.student);
    if let Some(group) = students.find(|student| student.is_named_as_group()) {
        sorted.warnings.push(format!(
            "{} looks like a group; Canvas names only one member of each, so the others must be \
             filled by hand",
            group.title()
        ));
    }
    sorted
}
