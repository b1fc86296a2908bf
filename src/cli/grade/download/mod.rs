//! Finding each student's submission in what an instructor has downloaded.

mod archive;
mod contents;
mod systems;
mod tree;

use std::path::PathBuf;

use chrono::NaiveDateTime;
use indexmap::IndexMap;

use super::GradeError;
use archive::MAX_SPOOL_MIB;
use contents::{Contents, Rejection, is_environment};
use course::grade::Work;
use course::grade::work::{is_wanted, lisp_stem, listed, rival_programs};
use tree::{Node, archive_stem};

/// The names of folders that are a part of one submission, and no student's own.
const PARTS: [&str; 16] = [
    "src", "source", "code", "lisp", "lib", "test", "tests", "old", "backup", "examples", "mazes",
    "maze", "search", "doc", "docs", "starter",
];
const MOST_WRAPPERS: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum Layout {
    Blackboard,
    Brightspace,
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
            Layout::Brightspace => "a Brightspace download",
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
    /// A participant's number or, in a download of groups, a group's. The two look alike.
    Moodle,
    /// One that no exported gradebook has: Brightspace's, or one for anonymous marking in Canvas.
    Private,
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
    /// Whether the name is more like a group's than a person's.
    pub fn is_named_as_group(&self) -> bool {
        const WORDS: [&str; 7] = ["group", "team", "grup", "groep", "equip", "équip", "pair"];
        let name = self.name.to_lowercase();
        self.name != self.id
            && (name.contains(|c: char| c.is_ascii_digit())
                || WORDS.iter().any(|word| name.starts_with(word)))
    }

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
    /// Whether it was handed in late, if that is known.
    pub is_late: Option<bool>,
    /// When it was handed in, if the download says.
    time: Option<NaiveDateTime>,
    /// Of two attempts by one student, the later has the greater.
    attempt: String,
    /// Why the download does not show which files to mark, if it does not.
    doubt: Option<String>,
    node: Node,
}

impl Submission {
    fn new(id: &str, kind: IdKind, name: &str, node: Node) -> Submission {
        let student = Student { id: id.trim().into(), kind, name: name.trim().into(), email: None };
        let (notes, attempt) = Default::default();
        Submission {
            student,
            team: None,
            is_late: None,
            time: None,
            notes,
            attempt,
            doubt: None,
            node,
        }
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
        match &self.doubt {
            Some(doubt) => Err(Rejection::Unclear(doubt.clone())),
            None => Contents::of(&self.node, wanted)?.work(),
        }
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
#[derive(Clone, Copy)]
pub(super) struct Finder<'a> {
    pub layout: Option<Layout>,
    /// The names of the assignment's files.
    pub wanted: &'a [String],
    /// The instructor's own files and this run's outputs, which may lie among the submissions.
    pub excluded: &'a [PathBuf],
    /// Those in the gradebook, if there is one.
    pub canvas_ids: &'a [String],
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
            members.retain(|member| !is_environment(member, self.wanted));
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
            self.refuse_a_crowd(shown, &members)?;
            let node = root.clone();
            class.submissions.push(Submission { node, ..Submission::named_after(&single) });
        }
        Ok(is_class)
    }

    /// Loose files under other names than the assignment's would be loaded together. If they are
    /// versions of one program, they may be several people's, named in a way that is not known.
    fn refuse_a_crowd(&self, shown: &str, members: &[Node]) -> Result<(), GradeError> {
        let loose: Vec<_> = members.iter().filter(|member| self.is_program(member)).collect();
        if self.layout.is_some() || self.is_complete(&loose) {
            return Ok(());
        }
        let spares = loose.iter().filter(|file| !is_wanted(&file.name, self.wanted));
        match rival_programs(spares.filter_map(|file| Some((&*file.name, file.text()?)))) {
            Some([one, other]) => Err(GradeError::Crowd(shown.into(), one.into(), other.into())),
            None => Ok(()),
        }
    }

    /// Whether each of the assignment's files is among `files`.
    fn is_complete(&self, files: &[&Node]) -> bool {
        self.wanted.chunks(1).all(|name| files.iter().any(|file| is_wanted(&file.name, name)))
    }

    /// The one folder or archive among `members`, if it may hold all that matters.
    fn only_member<'n>(&self, members: &'n [Node]) -> Option<&'n Node> {
        let mut others = members.iter().filter(|m| m.is_container() || self.is_program(m));
        let only = others.next().filter(|only| only.is_container() && others.next().is_none())?;
        let is_student = self.layout == Some(Layout::Folders)
            && only.members().ok().is_none_or(|inner| {
                !inner.iter().any(Node::is_container) || inner.iter().any(|m| self.is_program(m))
            });
        (!is_student).then_some(only)
    }

    fn is_program(&self, node: &Node) -> bool {
        !node.is_folder() && (lisp_stem(&node.name).is_some() || is_wanted(&node.name, self.wanted))
    }

    /// Whether `node` is one student's in a class that no system has named.
    fn is_entry(&self, node: &Node) -> bool {
        node.is_container() || self.layout == Some(Layout::Files) && self.is_program(node)
    }

    fn holds_program(&self, node: &Node) -> bool {
        Contents::of(node, self.wanted).map_or(true, |contents| contents.may_hold_program())
    }

    fn looks_like_class(&self, class: &mut Class, shown: &str, members: &[Node]) -> bool {
        let is_part = |member: &&Node| {
            let stem = archive_stem(&member.name).unwrap_or(&member.name);
            PARTS.iter().any(|part| stem.eq_ignore_ascii_case(part))
        };
        let candidates: Vec<_> =
            members.iter().filter(|m| m.is_container() && !is_part(m)).collect();
        let holders: Vec<_> = candidates.iter().filter(|m| self.holds_program(m)).take(3).collect();
        let archives = holders.iter().filter(|holder| holder.is_archive()).count();
        let loose: Vec<_> = members.iter().filter(|member| self.is_program(member)).collect();
        let is_class = match (self.is_complete(&loose), &loose[..]) {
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
        let Some((layout, sorted)) = systems::recognise(self, folder, members) else {
            return false;
        };
        let first = class.submissions.len();
        class.submissions.extend(sorted.submissions);
        class.warnings.extend(sorted.warnings);
        for other in &sorted.others {
            if other.is_container() && self.holds_program(other) {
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

impl Class {
    pub fn students(&self) -> Vec<&Student> {
        self.submissions.iter().map(|submission| &submission.student).collect()
    }

    /// Notes which of the submissions that the download dates came after `due`.
    pub fn note_lateness(&mut self, due: Option<NaiveDateTime>) {
        let Some(due) = due else { return };
        for submission in &mut self.submissions {
            submission.is_late = submission.time.map(|time| time > due).or(submission.is_late);
        }
        if self.submissions.iter().all(|submission| submission.time.is_none()) {
            self.warnings.push("the download has no times, so --due changes nothing".into());
        }
    }

    /// What cannot be opened gets a row that says why. But one that is too large may be a class.
    fn look_inside(&mut self, node: &Node) -> Vec<Node> {
        let members = node.members();
        if let Err(Rejection::TooLarge(_)) = members {
            self.warnings.push(format!(
                "{} holds more than {MAX_SPOOL_MIB} MiB, so it was not opened; if it has several \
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

    /// A system's id and name are one student's, whose latest attempt counts. Folders of one name
    /// may be two students', so they are told apart by their paths.
    fn settle_namesakes(&mut self) {
        let mut by_id: IndexMap<_, Vec<Submission>> = IndexMap::new();
        for submission in std::mem::take(&mut self.submissions) {
            let Student { kind, id, name, .. } = submission.student.clone();
            // A Blackboard name comes from a receipt, which one download may lack.
            let name = if kind == IdKind::Username { String::new() } else { name };
            by_id.entry((kind, id, name)).or_default().push(submission);
        }
        for ((kind, id, _), mut namesakes) in by_id {
            if namesakes.len() > 1 && kind == IdKind::Other {
                self.warnings.push(format!(
                    "{} submissions are called {id}, so their rows have their paths",
                    namesakes.len()
                ));
                for Submission { student, attempt, .. } in &mut namesakes {
                    (student.id, student.name) = (attempt.clone(), attempt.clone());
                }
            } else if namesakes.len() > 1 {
                namesakes.sort_by(|a, b| b.attempt.cmp(&a.attempt));
                if namesakes[0].attempt == systems::UNDATED {
                    namesakes[0].doubt = Some(format!(
                        "{id} is in more than one download, and nothing shows which is the \
                         latest. Mark those downloads one at a time."
                    ));
                } else {
                    self.warnings.push(format!(
                        "{id} is in more than one download, and the latest attempt is marked"
                    ));
                }
                namesakes.truncate(1);
            }
            self.submissions.extend(namesakes);
        }
    }
}
