//! How Blackboard, Canvas, Moodle, Gradescope and GitHub Classroom name what students hand in.

use std::sync::LazyLock;

use indexmap::IndexMap;
use regex_lite::Regex;
use yaml_rust2::{Yaml, YamlLoader};

use super::tree::{Node, archive_stem};
use super::{IdKind, Layout, Submission};
use crate::course::grade::work::{is_wanted, lisp_stem, listed, without_copy_mark};

fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is well formed")
}

/// `Title_username_attempt_2015-02-15-22-10-03`, then `_file`, or `.txt` for the receipt.
static BLACKBOARD: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.+_.+?)_attempt_(\d{4}(?:-\d\d){5})(?:\.txt|_(.+))$"));
static RECEIPT: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)^Name: *(.*?) *\(([^()]+)\) *$"));
/// `name_LATE_user_attachment_file`, or `name_user_text.html` for what was typed in.
static CANVAS: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.*?)(?:_(?i:late))?_(\d+)_(?:(\d+)_(.+)|((?:text|link)\.html))$"));
/// `Full Name_participant_assignsubmission_plugin`, which is a folder or is followed by `_file`.
static MOODLE: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(.*)_(\d+)_assignsubmission_([a-z]+)_?(.*)$"));
static GRADESCOPE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^submission_(\d+)$"));

const GRADESCOPE_METADATA: &str = "submission_metadata.yml";
const CLASSROOM_ROSTER: &str = "classroom_roster.csv";

/// The members of a download, by student.
#[derive(Default)]
pub(super) struct Sorted {
    pub submissions: Vec<Submission>,
    pub warnings: Vec<String>,
    /// Those that are neither a student's nor a receipt.
    pub others: Vec<Node>,
    /// The names are this system's beyond reasonable doubt.
    is_certain: bool,
}

/// Sorts the `members` of `folder` as the system `forced` names them, or as any system surely does.
pub(super) fn recognise(
    forced: Option<Layout>,
    folder: &str,
    members: &[Node],
    wanted: &[String],
) -> Option<(Layout, Sorted)> {
    use Layout::{Blackboard, Canvas, Github, Gradescope, Moodle};
    let layouts = [Blackboard, Moodle, Gradescope, Canvas, Github].into_iter();
    layouts.filter(|&layout| forced.is_none_or(|forced| forced == layout)).find_map(|layout| {
        let sorted = match layout {
            Blackboard => blackboard(members),
            Moodle => moodle(members),
            Gradescope => gradescope(members),
            Canvas => canvas(members, wanted),
            _ => github(folder, members),
        };
        let is_it = !sorted.submissions.is_empty() && (sorted.is_certain || forced.is_some());
        is_it.then_some((layout, sorted))
    })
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

fn blackboard(members: &[Node]) -> Sorted {
    let mut sorted = Sorted { is_certain: true, ..Sorted::default() };
    let students = grouped::<3>(members, &BLACKBOARD, 0, &mut sorted);
    let title = common_prefix(&students.keys().copied().collect::<Vec<_>>(), '_');
    for (head, entries) in &students {
        let (receipts, files): (Vec<&Named<3>>, Vec<_>) =
            entries.iter().partition(|(_, [.., f])| f.is_empty());
        // A title and a username may both have underscores, so the receipt has the last word.
        let receipt = receipts.iter().filter_map(|(node, _)| node.text()).find_map(|text| {
            let (_, [name, username]) = RECEIPT.captures(&text)?.extract();
            head.ends_with(&format!("_{username}"))
                .then(|| (name.to_string(), username.to_string()))
        });
        let guess = head.strip_prefix(title).filter(|_| !title.is_empty());
        let guess = guess.or(head.rsplit('_').next()).unwrap_or(head);
        let (name, username) = receipt.unwrap_or((guess.into(), guess.into()));

        let latest = files.iter().map(|(_, [_, time, _])| *time).max().unwrap_or_default();
        let (current, earlier): (Vec<&Named<3>>, Vec<_>) =
            files.iter().partition(|(_, [_, t, _])| *t == latest);
        let node =
            Node::folder("", current.iter().map(|(node, [.., file])| node.renamed(file)).collect());
        let mut submission = Submission::new(&username, IdKind::Username, &name, node);
        submission.attempt = format!("0{latest}");
        if !files.is_empty() && receipts.iter().any(|(_, [_, time, _])| *time > latest) {
            submission.notes.push(format!(
                "The latest attempt has no files, so the mark is for that of {latest}."
            ));
        }
        let earlier: Vec<_> = earlier.iter().map(|(node, _)| *node).collect();
        sorted.add(submission, &earlier, "there is a later attempt");
    }
    sorted
}

/// What is the same in the names of a file and of the copies that Canvas numbers.
fn original_name(file: &str) -> String {
    let stem = lisp_stem(file).map(|stem| (stem, "lisp"));
    let stem = stem.or_else(|| Some((archive_stem(file)?.to_lowercase(), "zip")));
    stem.map_or(file.into(), |(stem, kind)| {
        format!("{}.{kind}", without_copy_mark(&stem).unwrap_or(&stem))
    })
}

fn canvas(members: &[Node], wanted: &[String]) -> Sorted {
    let mut sorted = Sorted::default();
    let students = grouped::<5>(members, &CANVAS, 1, &mut sorted);
    // Names with a date in them fit the pattern too, but then many people have one number.
    let has_one_name =
        |files: &Vec<Named<5>>| files.iter().all(|(_, [name, ..])| *name == files[0].1[0]);
    let is_dated = |(_, [_, _, attachment, ..]): &Named<5>| (1..3).contains(&attachment.len());
    sorted.is_certain =
        students.values().all(|files| has_one_name(files) && !files.iter().any(is_dated))
            && sorted
                .others
                .iter()
                .filter(|other| {
                    other.is_folder() || other.is_archive() || is_wanted(&other.name, wanted)
                })
                .count()
                <= students.len();
    for (id, files) in &students {
        let is_replaced = |(_, [_, _, number, file, _]): &Named<5>| {
            files.iter().any(|(_, [_, _, later, other, _])| {
                let are_two_files = wanted.iter().any(|w| w == file)
                    && wanted.iter().any(|w| w == other && w != file);
                sortable(later) > sortable(number)
                    && original_name(other) == original_name(file)
                    && !are_two_files
            })
        };
        let (replaced, current): (Vec<&Named<5>>, Vec<_>) =
            files.iter().partition(|f| is_replaced(f));
        let current =
            current.iter().map(|(node, [.., file, typed])| node.renamed(&format!("{file}{typed}")));
        let node = Node::folder("", current.collect());
        let mut submission = Submission::new(id, IdKind::CanvasUser, files[0].1[0], node);
        submission.attempt =
            files.iter().map(|(_, parts)| sortable(parts[2])).max().unwrap_or_default();
        let replaced: Vec<_> = replaced.iter().map(|(node, _)| *node).collect();
        sorted.add(submission, &replaced, "there is a later upload");
    }
    sorted
}

fn moodle(members: &[Node]) -> Sorted {
    let mut sorted = Sorted { is_certain: true, ..Sorted::default() };
    for (id, entries) in grouped::<4>(members, &MOODLE, 1, &mut sorted) {
        let files = entries.iter().flat_map(|(node, [.., plugin, file])| match (*plugin, *file) {
            ("file", "") => node.members().unwrap_or_else(|_| vec![(*node).clone()]),
            (plugin, "") => vec![node.renamed(plugin)],
            (_, file) => vec![node.renamed(file)],
        });
        let node = Node::folder("", files.collect());
        let submission = Submission::new(id, IdKind::MoodleParticipant, entries[0].1[0], node);
        sorted.submissions.push(Submission { attempt: "0".into(), ..submission });
    }
    sorted
}

fn gradescope(members: &[Node]) -> Sorted {
    let mut sorted = Sorted::default();
    let folders = grouped::<1>(members, &GRADESCOPE, 0, &mut sorted);
    let Some(at) = sorted.others.iter().position(|other| other.name == GRADESCOPE_METADATA) else {
        sorted
            .submissions
            .extend(folders.values().map(|found| Submission::named_after(found[0].0)));
        return sorted;
    };
    sorted.is_certain = true;
    let text = sorted.others.remove(at).text().unwrap_or_default();
    let metadata = YamlLoader::load_from_str(&text).unwrap_or_else(|error| {
        sorted.warnings.push(format!("{GRADESCOPE_METADATA} cannot be read: {error}"));
        Vec::new()
    });
    let metadata = metadata.into_iter().next().unwrap_or(Yaml::Null);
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
            sorted.warnings.push(format!("{GRADESCOPE_METADATA} does not say whose {name} is"));
            latest.insert(name, (Submission::named_after(&node), Vec::new()));
        }
        for submission in people.iter().map(|person| submitter(person, &node)) {
            let id = submission.student.id.clone();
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

/// `gh classroom clone` makes `ASSIGNMENT-submissions/ASSIGNMENT-login`.
fn github(folder: &str, members: &[Node]) -> Sorted {
    let mut sorted = Sorted::default();
    let folders: Vec<_> = members.iter().filter(|member| member.is_folder()).collect();
    let slug = archive_stem(folder).unwrap_or(folder).strip_suffix("submissions");
    let slug =
        slug.filter(|slug| slug.ends_with('-') && folders.iter().any(|f| f.name.starts_with(slug)));
    let common = common_prefix(&folders.iter().map(|f| &*f.name).collect::<Vec<_>>(), '-');
    let are_clones = folders.len() > 1 && folders.iter().all(|folder| folder.is_repository);
    sorted.is_certain = slug.is_some() || are_clones;

    let roster = members.iter().find(|member| member.name == CLASSROOM_ROSTER).and_then(Node::text);
    let mut roster = csv::Reader::from_reader(roster.as_deref().unwrap_or_default().as_bytes());
    let roster: Vec<std::collections::HashMap<String, String>> =
        roster.deserialize().flatten().collect();
    for member in
        members.iter().filter(|member| member.name != CLASSROOM_ROSTER || roster.is_empty())
    {
        match member.name.strip_prefix(slug.unwrap_or(common)).filter(|_| member.is_folder()) {
            Some(login) => {
                let is_theirs = |row: &&std::collections::HashMap<String, String>| {
                    row.get("github_username").is_some_and(|name| name.eq_ignore_ascii_case(login))
                };
                let id = roster.iter().find(is_theirs).and_then(|row| row.get("identifier"));
                let id = id.filter(|id| !id.is_empty()).map_or(login, String::as_str);
                sorted.submissions.push(Submission::new(id, IdKind::Other, login, member.clone()));
            }
            None => sorted.others.push(member.clone()),
        }
    }
    sorted
}
