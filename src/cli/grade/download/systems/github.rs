//! The repositories that `gh classroom clone` makes: `ASSIGNMENT-submissions/ASSIGNMENT-login`,
//! where a team's name may stand for the login.

use serde::Deserialize;

use super::super::tree::{Node, archive_stem};
use super::super::{IdKind, Submission};
use super::{Sorted, common_prefix};

const ROSTER: &str = "classroom_roster.csv";

/// A row of the roster.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Member {
    identifier: String,
    github_username: String,
    group_name: String,
}

/// A team's name as it is in that of a repository.
fn slug(name: &str) -> String {
    let words = name.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    words.collect::<Vec<_>>().join("-").to_lowercase()
}

pub(super) fn read(folder: &str, members: &[Node]) -> Sorted {
    let mut sorted = Sorted::default();
    let folders: Vec<_> = members.iter().filter(|member| member.is_folder()).collect();
    let title = archive_stem(folder).unwrap_or(folder).strip_suffix("submissions");
    let title = title
        .filter(|title| title.ends_with('-') && folders.iter().any(|f| f.name.starts_with(title)));
    let common = common_prefix(&folders.iter().map(|f| &*f.name).collect::<Vec<_>>(), '-');
    let are_clones = folders.len() > 1 && folders.iter().all(|folder| folder.is_repository);
    sorted.is_certain = title.is_some() || are_clones;

    let roster = members.iter().find(|member| member.name == ROSTER).and_then(Node::text);
    let mut roster = csv::Reader::from_reader(roster.as_deref().unwrap_or_default().as_bytes());
    let roster: Vec<Member> = roster.deserialize().flatten().collect();
    for member in members.iter().filter(|member| member.name != ROSTER || roster.is_empty()) {
        match member.name.strip_prefix(title.unwrap_or(common)).filter(|_| member.is_folder()) {
            Some(owner) => sorted.submissions.extend(authors(owner, member, &roster)),
            None => sorted.others.push(member.clone()),
        }
    }
    sorted
}

/// A submission for each student whose `repository` it is.
fn authors(owner: &str, repository: &Node, roster: &[Member]) -> Vec<Submission> {
    let submission = |id: &str, login: &str| {
        let id = if id.is_empty() { login } else { id };
        let submission = Submission::new(id, IdKind::Other, login, repository.clone());
        Submission { team: Some(repository.name.clone()), ..submission }
    };
    let is_theirs = |row: &&Member| match &*row.group_name {
        "" => row.github_username.eq_ignore_ascii_case(owner),
        team => slug(team) == slug(owner),
    };
    let rows = roster.iter().filter(is_theirs);
    let authors: Vec<_> =
        rows.map(|row| submission(&row.identifier, &row.github_username)).collect();
    if authors.is_empty() { vec![submission(owner, owner)] } else { authors }
}
