//! How each course system names what students hand in.
//!
//! Every system reads the whole download. A reading counts only if the names are consistent with
//! each other as that system's would be, and of those the one that explains the most names wins.

mod blackboard;
mod brightspace;
mod canvas;
mod github;
mod gradescope;
mod moodle;

use indexmap::IndexMap;
use regex_lite::Regex;

use super::contents::Contents;
use super::tree::Node;
use super::{Finder, Layout, Submission};
use course::grade::work::{listed, stands_for};

/// The `attempt` of a submission whose download does not say when it was made.
pub(super) const UNDATED: &str = "-";

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is well formed")
}

/// The members of a download, by student.
#[derive(Default)]
pub(super) struct Sorted {
    pub submissions: Vec<Submission>,
    pub warnings: Vec<String>,
    /// Those that are neither a student's nor a receipt.
    pub others: Vec<Node>,
    /// The names, taken together, are as this system's would be.
    is_certain: bool,
}

/// Sorts the `members` of `folder` as the system that `finder` names does, or else the likeliest.
pub(super) fn recognise(
    finder: &Finder,
    folder: &str,
    members: &[Node],
) -> Option<(Layout, Sorted)> {
    use Layout::{Blackboard, Brightspace, Canvas, Github, Gradescope, Moodle};
    let read = |layout| match layout {
        Blackboard => blackboard::read(members),
        Brightspace => brightspace::read(members, finder.wanted),
        Moodle => moodle::read(members),
        Gradescope => gradescope::read(members),
        Canvas => canvas::read(members, finder),
        _ => github::read(folder, members),
    };
    let is_forced = finder.layout.is_some();
    let layouts = [Blackboard, Moodle, Brightspace, Gradescope, Canvas, Github].into_iter();
    let mut readings: Vec<_> = layouts
        .filter(|&layout| finder.layout.is_none_or(|forced| forced == layout))
        .map(|layout| (layout, read(layout)))
        .filter(|(_, sorted)| !sorted.submissions.is_empty() && (sorted.is_certain || is_forced))
        .collect();
    // Any folder fits GitHub's names, so that reading is the last resort.
    readings.sort_by_key(|(layout, sorted)| (*layout == Github, sorted.others.len()));
    readings.into_iter().next()
}

/// A member whose name fits a pattern, with the pattern's groups.
type Named<'a, const N: usize> = (&'a Node, [&'a str; N]);

/// Groups the members that fit `pattern` by their `key`, and leaves the others in `sorted`.
fn grouped<'a, const N: usize>(
    members: &'a [Node],
    pattern: &Regex,
    key: usize,
    sorted: &mut Sorted,
) -> IndexMap<&'a str, Vec<Named<'a, N>>> {
    let mut groups: IndexMap<_, Vec<_>> = IndexMap::new();
    for member in members {
        match pattern.captures(&member.name) {
            Some(found) => {
                let parts: [_; N] =
                    std::array::from_fn(|i| found.get(i + 1).map_or("", |m| m.as_str()));
                groups.entry(parts[key]).or_default().push((member, parts));
            }
            None => sorted.others.push(member.clone()),
        }
    }
    groups
}

/// What all `names` begin with, up to and with its last `separator`.
fn common_prefix<'a>(names: &[&'a str], separator: char) -> &'a str {
    let first = names.first().copied().unwrap_or_default();
    let prefixes = first.rmatch_indices(separator).map(|(at, _)| &first[..=at]);
    let is_common =
        |prefix: &&str| names.iter().all(|n| n.starts_with(prefix) && n.len() > prefix.len());
    prefixes.into_iter().find(is_common).unwrap_or_default()
}

/// Numbers as text that sorts as they do.
fn sortable(number: &str) -> String {
    format!("{number:0>24}")
}

impl Sorted {
    /// Adds `submission`, and says that the files `passed_over` were not marked, and why.
    fn add(&mut self, mut submission: Submission, passed_over: &[&Node], reason: &str) {
        if !passed_over.is_empty() {
            let names =
                listed(&passed_over.iter().map(|node| &node.name).collect::<Vec<_>>(), "and");
            submission.notes.push(format!("Not marked, as {reason}: {names}."));
            self.warnings.push(format!("not marked, as {reason}: {names}"));
        }
        self.submissions.push(submission);
    }
}

/// The names among `wanted` that `node` is, or holds.
fn provided<'a>(node: &Node, wanted: &'a [String]) -> Vec<&'a String> {
    let whole = Node::folder("", vec![node.clone()]);
    let Ok(contents) = Contents::of(&whole, wanted) else { return Vec::new() };
    wanted.iter().filter(|name| contents.paths().any(|path| stands_for(path, name))).collect()
}
