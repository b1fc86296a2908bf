//! Finding each student's submission in what an instructor has downloaded.

mod systems;
mod tree;

use std::path::PathBuf;

use indexmap::IndexMap;

use super::GradeError;
use crate::course::grade::Work;
use crate::course::grade::work::{NoProgram, is_wanted, lisp_stem, listed};
use tree::{MAX_CLASS_MIB, Node, Rejection, archive_stem};

/// The names of folders that are a part of one submission, and no student's own.
const PARTS: [&str; 16] = [
    "src", "source", "code", "lisp", "lib", "test", "tests", "old", "backup", "examples", "mazes",
    "maze", "search", "doc", "docs", "starter",
];
const MOST_WRAPPERS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Layout {
    Blackboard,
    Canvas,
    Moodle,
    /// Gradescope's export of submissions
    Gradescope,
    /// The repositories that GitHub Classroom clones
    Github,
    /// A folder or an archive for each student
    Folders,
    /// A file, a folder or an archive for each student
    Files,
    /// One student's submission
    Single,
}

impl Layout {
    fn description(self) -> &'static str {
        match self {
            Layout::Blackboard => "a Blackboard download",
            Layout::Canvas => "a Canvas download",
            Layout::Moodle => "a Moodle download",
            Layout::Gradescope => "a Gradescope export",
            Layout::Github => "a GitHub Classroom download",
            Layout::Folders => "a folder or an archive for each student",
            Layout::Files => "a file for each student",
            Layout::Single => "a single submission",
        }
    }
}

/// Where a student's id comes from, which says where a gradebook has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum IdKind {
    Username,
    CanvasUser,
    MoodleParticipant,
    /// A file's name, a GitHub login or a student number: any of a person's names or numbers.
    Other,
}

#[derive(Clone, Debug)]
pub(super) struct Student {
    pub id: String,
    pub kind: IdKind,
    /// What the row is called: the student's name, if the download gives it.
    pub name: String,
    pub email: Option<String>,
}

impl Student {
    /// The name, with the id if that is something else.
    pub fn title(&self) -> String {
        if self.name == self.id {
            self.name.clone()
        } else {
            format!("{} ({})", self.name, self.id)
        }
    }
}

pub(super) struct Submission {
    pub student: Student,
    /// The name that the members of a group share.
    pub team: Option<String>,
    pub notes: Vec<String>,
    /// Of two attempts by one student, the later has the greater.
    attempt: String,
    node: Node,
}

impl Submission {
    fn new(id: &str, kind: IdKind, name: &str, node: Node) -> Submission {
        let student = Student { id: id.into(), kind, name: name.into(), email: None };
        Submission { student, team: None, notes: Vec::new(), attempt: String::new(), node }
    }

    fn named_after(node: &Node) -> Submission {
        let stem = archive_stem(&node.name).filter(|_| node.is_archive()).or_else(|| {
            let is_lisp = !node.is_folder() && lisp_stem(&node.name).is_some();
            node.name.rsplit_once('.').filter(|_| is_lisp).map(|(stem, _)| stem)
        });
        let name = stem.unwrap_or(&node.name);
        Submission::new(name, IdKind::Other, name, node.clone())
    }

    /// The program and the files beside it.
    pub fn work(&self, wanted: &[String]) -> Result<Work, Rejection> {
        let contents = self.node.contents()?;
        let work = Work::of(&contents.files, wanted);
        let mut faults = contents.faults.into_iter();
        let mut work = work.map_err(|error| match error {
            NoProgram::Missing { .. } => faults.next().unwrap_or(error.into()),
            _ => error.into(),
        })?;
        work.notes.extend(faults.take(5).map(|fault| fault.to_string()));
        Ok(work)
    }
}

#[derive(Default)]
pub(super) struct Class {
    pub submissions: Vec<Submission>,
    /// Which layout each download was read in.
    pub layouts: Vec<String>,
    pub warnings: Vec<String>,
}

/// How to read a download.
pub(super) struct Finder<'a> {
    pub layout: Option<Layout>,
    /// The names of the assignment's files.
    pub wanted: &'a [String],
    /// The instructor's own files and this run's outputs, which may lie among the submissions.
    pub excluded: &'a [PathBuf],
}

impl Finder<'_> {
    pub fn find(&self, paths: &[PathBuf]) -> Result<Class, GradeError> {
        let root = |path: &PathBuf| {
            Node::at(path, self.excluded).map_err(|error| GradeError::Read(path.clone(), error))
        };
        let roots = paths.iter().map(root).collect::<Result<Vec<_>, _>>()?;
        let mut class = Class::default();
        // A shell's wildcard hands over the files of a download one by one.
        if !(roots.len() > 1 && self.add_system(&mut class, "the files", "", &roots)) {
            let mut singles = Vec::new();
            for (path, root) in paths.iter().zip(&roots) {
                let (shown, first) = (path.display().to_string(), class.submissions.len());
                if !self.add_class(&mut class, &shown, root)? {
                    singles.push(shown.clone());
                }
                for found in class.submissions[first..].iter_mut().filter(|s| s.attempt.is_empty())
                {
                    let is_root = singles.last() == Some(&shown);
                    found.attempt = if is_root {
                        shown.clone()
                    } else {
                        path.join(&found.node.name).display().to_string()
                    };
                }
            }
            class.layouts.extend(match &singles[..] {
                [] => None,
                [one] => Some(format!("read {one} as {}", Layout::Single.description())),
                many => Some(format!("read {} paths as a single submission each", many.len())),
            });
        }
        class.settle_namesakes();
        Ok(class)
    }

    /// Adds what `root` holds, and says whether that is a class rather than one submission.
    fn add_class(&self, class: &mut Class, shown: &str, root: &Node) -> Result<bool, GradeError> {
        let (mut wrapper, mut single) = (root.clone(), root.clone());
        let (mut members, mut strays) = (Vec::new(), Vec::new());
        for depth in (0..MOST_WRAPPERS).filter(|_| self.layout != Some(Layout::Single)) {
            members = class.look_inside(&wrapper);
            if self.add_system(class, shown, &wrapper.name, &members) {
                strays.iter().for_each(|stray| class.warn_of(stray));
                return Ok(true);
            }
            let Some(inner) = self.only_member(&members).cloned() else { break };
            if depth == 0 && root.is_folder() && inner.is_archive() {
                single = inner.clone();
            }
            strays.extend(members.iter().filter(|member| member.name != inner.name).cloned());
            wrapper = inner;
        }
        let is_class = match self.layout {
            None => self.looks_like_class(class, shown, &members),
            Some(Layout::Single) => false,
            Some(Layout::Folders | Layout::Files) if members.iter().any(|m| self.is_entry(m)) => {
                true
            }
            Some(layout) => return Err(GradeError::Layout(shown.into(), layout.description())),
        };
        if is_class {
            strays.iter().for_each(|stray| class.warn_of(stray));
            self.add_folders(class, shown, &members);
        } else {
            let node = root.clone();
            class.submissions.push(Submission { node, ..Submission::named_after(&single) });
        }
        Ok(is_class)
    }

    /// The one folder or archive among `members`, if it may hold all that matters.
    fn only_member<'n>(&self, members: &'n [Node]) -> Option<&'n Node> {
        let mut others = members.iter().filter(|m| is_container(m) || self.is_program(m));
        let only = others.next().filter(|only| is_container(only) && others.next().is_none())?;
        let is_student = self.layout == Some(Layout::Folders)
            && only.members().ok().is_none_or(|inner| {
                !inner.iter().any(is_container) || inner.iter().any(|m| self.is_program(m))
            });
        (!is_student).then_some(only)
    }

    fn is_program(&self, node: &Node) -> bool {
        !node.is_folder() && (lisp_stem(&node.name).is_some() || is_wanted(&node.name, self.wanted))
    }

    /// Whether `node` is one student's in a class that no system has named.
    fn is_entry(&self, node: &Node) -> bool {
        is_container(node) || self.layout == Some(Layout::Files) && self.is_program(node)
    }

    /// Whether there is Lisp in `node`. An archive that cannot be read may well have some.
    fn holds_program(&self, node: &Node) -> bool {
        node.contents().map_or(true, |contents| {
            let has =
                |(path, _): &(String, _)| lisp_stem(path).is_some() || is_wanted(path, self.wanted);
            contents.files.iter().any(has) || !contents.faults.is_empty()
        })
    }

    fn looks_like_class(&self, class: &mut Class, shown: &str, members: &[Node]) -> bool {
        let is_part = |member: &&Node| {
            let stem = archive_stem(&member.name).unwrap_or(&member.name);
            PARTS.iter().any(|part| stem.eq_ignore_ascii_case(part))
        };
        let candidates: Vec<_> =
            members.iter().filter(|m| is_container(m) && !is_part(m)).collect();
        let holders: Vec<_> = candidates.iter().filter(|m| self.holds_program(m)).take(3).collect();
        let archives = holders.iter().filter(|holder| holder.is_archive()).count();
        let loose: Vec<_> = members.iter().filter(|member| self.is_program(member)).collect();
        let is_complete = self
            .wanted
            .iter()
            .all(|name| loose.iter().any(|file| is_wanted(&file.name, std::slice::from_ref(name))));
        let is_class = match (is_complete, &loose[..]) {
            (true, _) => holders.len() > 2 || archives > 1,
            (_, []) => holders.len() > 1 || candidates.len() > 1 && archives > 0,
            _ => holders.len() > 1,
        };
        let names =
            |nodes: &[&Node]| listed(&nodes.iter().map(|n| &n.name).collect::<Vec<_>>(), "and");
        let hint = if is_class {
            None
        } else if candidates.len() + usize::from(!loose.is_empty()) > 1 && !holders.is_empty() {
            Some(("folders", names(&candidates)))
        } else {
            let is_nameless = loose.iter().all(|file| !is_wanted(&file.name, self.wanted));
            (is_nameless && loose.len() > self.wanted.len()).then(|| ("files", names(&loose)))
        };
        class.warnings.extend(hint.map(|(layout, names)| {
            format!("{shown} was taken for one submission; --layout {layout} would give a row to {names}")
        }));
        is_class
    }

    fn add_folders(&self, class: &mut Class, shown: &str, members: &[Node]) {
        let mut count = 0;
        for member in members {
            let inner = if self.layout.is_none() { class.look_inside(member) } else { Vec::new() };
            // Each section of a course may have a download of its own.
            if self.layout.is_none() && self.add_system(class, &member.name, &member.name, &inner) {
                continue;
            } else if self.is_entry(member) {
                class.submissions.push(Submission::named_after(member));
                count += 1;
            } else {
                class.warn_of(member);
            }
        }
        if count > 0 {
            class.note_layout(shown, self.layout.unwrap_or(Layout::Folders), count);
        }
    }

    /// Adds `members` if they are named as a course's system names them, and says whether they are.
    fn add_system(&self, class: &mut Class, shown: &str, folder: &str, members: &[Node]) -> bool {
        let Some((layout, sorted)) = systems::recognise(self.layout, folder, members, self.wanted)
        else {
            return false;
        };
        let first = class.submissions.len();
        class.submissions.extend(sorted.submissions);
        class.warnings.extend(sorted.warnings);
        for other in &sorted.others {
            if is_container(other) && self.holds_program(other) {
                let warning = format!(
                    "{} is not named as the rest are, so it has a row of its own",
                    other.name
                );
                class.warnings.push(warning);
                class.submissions.push(Submission::named_after(other));
            } else {
                class.warn_of(other);
            }
        }
        class.note_layout(shown, layout, class.submissions.len() - first);
        true
    }
}

fn is_container(node: &Node) -> bool {
    node.is_folder() || node.is_archive()
}

impl Class {
    /// What cannot be opened gets a row that says why. But one that is too large may be a class.
    fn look_inside(&mut self, node: &Node) -> Vec<Node> {
        let members = node.members();
        if let Err(Rejection::TooLarge) = members {
            self.warnings.push(format!(
                "{} holds more than {MAX_CLASS_MIB} MiB, so it was not opened; if it has several \
                 students' work, they were not marked: unpack it and give the folder",
                node.name
            ));
        }
        members.unwrap_or_default()
    }

    fn warn_of(&mut self, stray: &Node) {
        self.warnings.push(format!("{} belongs to no student, and was not marked", stray.name));
    }

    fn note_layout(&mut self, shown: &str, layout: Layout, count: usize) {
        let students = if count == 1 { "student" } else { "students" };
        self.layouts.push(format!("read {shown} as {}: {count} {students}", layout.description()));
    }

    /// A system's id is one student's, whose latest attempt counts. Folders of one name may be two
    /// students', so they are told apart by their paths.
    fn settle_namesakes(&mut self) {
        let mut by_id: IndexMap<_, Vec<Submission>> = IndexMap::new();
        for submission in std::mem::take(&mut self.submissions) {
            let key = (submission.student.kind, submission.student.id.clone());
            by_id.entry(key).or_default().push(submission);
        }
        for ((kind, id), mut namesakes) in by_id {
            if namesakes.len() > 1 && kind == IdKind::Other {
                self.warnings.push(format!(
                    "{} submissions are called {id}, so their rows have their paths",
                    namesakes.len()
                ));
                for Submission { student, attempt, .. } in &mut namesakes {
                    (student.id, student.name) = (attempt.clone(), attempt.clone());
                }
            } else if namesakes.len() > 1 {
                self.warnings.push(format!(
                    "{id} is in more than one download, and the latest attempt is marked"
                ));
                namesakes = namesakes
                    .into_iter()
                    .max_by(|a, b| a.attempt.cmp(&b.attempt))
                    .into_iter()
                    .collect();
            }
            self.submissions.extend(namesakes);
        }
    }
}
