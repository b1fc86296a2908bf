//! Gradescope's Export Submissions.

use std::sync::LazyLock;

use chrono::{DateTime, Local, NaiveDateTime, Timelike};
use indexmap::IndexMap;
use regex_lite::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::super::tree::Node;
use super::super::{IdKind, Student, Submission};
use super::{Sorted, grouped, pattern, sortable};

static NAME: LazyLock<Regex> = LazyLock::new(|| pattern(r"^submission_(\d+)$"));
const METADATA: &str = "submission_metadata.yml";

pub(super) fn read(members: &[Node]) -> Sorted {
    let mut sorted = Sorted::default();
    let folders = grouped::<1>(members, &NAME, 0, &mut sorted);
    let Some(at) = sorted.others.iter().position(|other| other.name == METADATA) else {
        sorted
            .submissions
            .extend(folders.values().map(|found| Submission::named_after(found[0].0)));
        return sorted;
    };
    sorted.is_certain = true;
    let text = sorted.others.remove(at).text().unwrap_or_default();
    let metadata = YamlLoader::load_from_str(&text).unwrap_or_else(|error| {
        sorted.warnings.push(format!("{METADATA} cannot be read: {error}"));
        Vec::new()
    });
    // The file may have several documents.
    let entries = metadata.into_iter().filter_map(Yaml::into_hash).flatten();
    let metadata = Yaml::Hash(entries.collect());
    let listed = metadata.as_hash().into_iter().flat_map(|entries| entries.keys());
    let listed = listed.filter_map(|key| key.as_str()?.strip_prefix("submission_"));
    let mut numbers: Vec<_> = listed.chain(folders.keys().copied()).collect();
    numbers.sort_by_key(|number| sortable(number));
    numbers.dedup();
    let mut latest: IndexMap<String, (Submission, Vec<Node>)> = IndexMap::new();
    for number in numbers {
        let name = format!("submission_{number}");
        let node =
            folders.get(number).map_or(Node::folder(&name, Vec::new()), |found| found[0].0.clone());
        let people = metadata[&*name][":submitters"].as_vec().map_or(&[][..], Vec::as_slice);
        if people.is_empty() {
            sorted.warnings.push(format!("{METADATA} does not say whose {name} is"));
            latest.insert(name.clone(), (Submission::named_after(&node), Vec::new()));
        }
        let time = metadata[&*name][":created_at"].as_str().and_then(local_time);
        for person in people {
            let submission = Submission { time, ..submitter(person, &node) };
            // Students type their own ids, so two may have the same.
            let Student { id, name, email, .. } = &submission.student;
            let id = format!("{id} {}", email.as_ref().unwrap_or(name));
            let earlier =
                latest.shift_remove(&id).map(|(old, older)| [older, vec![old.node]].concat());
            latest.insert(id, (submission, earlier.unwrap_or_default()));
        }
    }
    for (submission, earlier) in latest.into_values() {
        sorted.add(submission, &earlier.iter().collect::<Vec<_>>(), "there is a later attempt");
    }
    sorted
}

/// The time on this machine's clock, for one written as `2025-03-04 04:59:00.123456000 Z`.
fn local_time(text: &str) -> Option<NaiveDateTime> {
    let time = DateTime::parse_from_str(&text.replace('Z', "+00:00"), "%Y-%m-%d %H:%M:%S%.f %:z");
    time.ok()?.with_timezone(&Local).naive_local().with_nanosecond(0)
}

fn submitter(person: &Yaml, node: &Node) -> Submission {
    let field = |key: &str| match &person[key] {
        Yaml::String(text) | Yaml::Real(text) if !text.is_empty() => Some(text.clone()),
        Yaml::Integer(number) => Some(number.to_string()),
        _ => None,
    };
    let name = field(":name").unwrap_or_else(|| node.name.clone());
    // Two people may have one name.
    let id = field(":sid").or(field(":email")).unwrap_or_else(|| format!("{name} ({})", node.name));
    let mut submission = Submission::new(&id, IdKind::Other, &name, node.clone());
    (submission.student.email, submission.team) = (field(":email"), Some(node.name.clone()));
    submission
}
