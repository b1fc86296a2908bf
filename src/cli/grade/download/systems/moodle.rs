//! Moodle's Download all submissions.

use std::sync::LazyLock;

use regex_lite::Regex;

use super::super::tree::Node;
use super::super::{IdKind, Submission};
use super::{Sorted, UNDATED, grouped, pattern};

/// `Name_number_assignsubmission_plugin`, which is a folder or is followed by `_file`. The name and
/// the number are a participant's or a group's, and those who are in no group have no number.
static NAME: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^((.*?)(?:_(\d+))?)_assignsubmission_([a-z]+)_?(.*)$"));

pub(super) fn read(members: &[Node]) -> Sorted {
    let mut sorted = Sorted { is_certain: true, ..Sorted::default() };
    let authors = grouped::<5>(members, &NAME, 0, &mut sorted);
    for entries in authors.into_values() {
        let files = entries.iter().flat_map(|(node, [.., plugin, file])| match (*plugin, *file) {
            ("file", "") => node.members().unwrap_or_else(|_| vec![(*node).clone()]),
            (plugin, "") => vec![node.renamed(plugin)],
            (_, file) => vec![node.renamed(file)],
        });
        let [_, name, number, ..] = entries[0].1;
        let id = if number.is_empty() { name } else { number };
        let submission =
            Submission::new(id, IdKind::Moodle, name, Node::folder("", files.collect()));
        sorted.submissions.push(Submission { attempt: UNDATED.into(), ..submission });
    }
    sorted
}
