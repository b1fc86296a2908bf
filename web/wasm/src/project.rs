//! Which of a project's files are the program. Run, the margin, the Search tab, the marks and
//! Download all ask here, and the marker's own rule ([`Work::of`]) finds the assignment's files.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Files;
use super::disk::{HOME, whole};
use course::grade::defines_assignment;
use course::grade::work::{File, NoProgram, Work, lisp_stem};
use tools::check::is_lisp_file;
use tools::editor::{Links, programs};

/// What a project with no hand-out is taken to be for.
const SEARCH_FILES: [&str; 2] = ["maze.lisp", "search.lisp"];

/// What the page keeps of the assignment that a project was handed out for.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub(super) struct Handout {
    pub title: String,
    pub hand_in: Vec<String>,
    /// The instructor's files, which the page does not let change.
    pub given: Vec<String>,
    pub bans_globals: bool,
}

#[derive(Deserialize)]
pub(super) struct Project {
    pub files: Files,
    pub handout: Option<Handout>,
    #[serde(skip)]
    choice: OnceCell<Choice>,
}

/// The files that the marker would choose, by the names on their tabs.
#[derive(Default)]
struct Choice {
    folder: String,
    /// Each with the assignment's name for it, unless it stands in for one that is missing.
    files: Vec<(String, Option<String>)>,
}

/// What Download offers.
#[derive(Serialize)]
pub(super) struct Submission {
    /// The assignment's files that the project lacks.
    missing: Vec<String>,
    /// The program, and all that it loads.
    needed: Vec<Entry>,
    others: Vec<Entry>,
}

#[derive(Serialize)]
struct Entry {
    file: String,
    /// Its path in the zip.
    path: String,
}

impl Project {
    pub fn lisp_files(&self) -> impl Iterator<Item = (&String, &String)> {
        self.files.iter().filter(|(name, _)| is_lisp_file(name))
    }

    fn hand_in(&self) -> Vec<String> {
        match &self.handout {
            Some(handout) => handout.hand_in.clone(),
            None => SEARCH_FILES.map(String::from).into(),
        }
    }

    pub fn is_given(&self, name: &str) -> bool {
        self.handout.as_ref().is_some_and(|handout| handout.given.iter().any(|it| it == name))
    }

    /// The student's own files that `is_wanted`, as the marker takes them.
    fn work_among(&self, is_wanted: impl Fn(&str) -> bool) -> Result<Work, NoProgram> {
        let own = self.files.iter().filter(|(name, _)| !self.is_given(name) && is_wanted(name));
        let own: Vec<File> = own.map(|(name, text)| (name.clone(), text.clone().into())).collect();
        Work::of(&own, &self.hand_in())
    }

    pub fn work(&self) -> Result<Work, NoProgram> {
        self.work_among(|_| true)
    }

    fn choice(&self) -> &Choice {
        self.choice.get_or_init(|| {
            let hand_in = self.hand_in();
            let may_be_chosen =
                |name: &str| lisp_stem(name).is_some() || hand_in.iter().any(|it| it == name);
            let Ok(work) = self.work_among(may_be_chosen) else { return Choice::default() };
            let wanted = work.program.sources.into_iter().map(|source| source.wanted);
            Choice { folder: work.folder, files: work.paths.into_iter().zip(wanted).collect() }
        })
    }

    pub fn program_folder(&self) -> PathBuf {
        self.choice().folder.clone().into()
    }

    /// The file that stands for the assignment's file `wanted`, as `src/Maze.lisp` may.
    pub fn file_for(&self, wanted: &str) -> Option<&String> {
        let mut files = self.choice().files.iter();
        files.find(|(_, name)| name.as_deref() == Some(wanted)).map(|(file, _)| file)
    }

    /// Those of the assignment's Lisp files that the project has, in the order to load them.
    pub fn program(&self) -> Vec<String> {
        let named = self.choice().files.iter().filter(|(_, wanted)| wanted.is_some());
        named.map(|(file, _)| file.clone()).filter(|file| lisp_stem(file).is_some()).collect()
    }

    /// Whether the assignment's rule against global variables covers `entry`.
    pub fn bans_globals(&self, entry: &[String]) -> bool {
        self.handout.as_ref().is_none_or(|handout| handout.bans_globals) && entry == self.program()
    }

    /// The files to load while `showing` is in the editor: the assignment's, if it is one of them
    /// or they load it; or else a file that loads it and is not loaded itself; or else itself.
    pub fn entry(&self, showing: &str) -> Vec<String> {
        let program = self.program();
        let leads_there =
            |entry: &[String]| self.reached_from(entry).iter().any(|it| it == showing);
        if !program.is_empty() && (!is_lisp_file(showing) || leads_there(&program)) {
            return program;
        }
        let names = || self.lisp_files().map(|(name, _)| name);
        if !is_lisp_file(showing) {
            return names().take(1).cloned().collect();
        }
        let loaded: Vec<_> = names().flat_map(|name| self.loaded_by(name)).collect();
        let roots = names().filter(|name| !loaded.contains(name));
        let mut entries = roots.map(|root| vec![root.clone()]);
        entries.find(|entry| leads_there(entry)).unwrap_or_else(|| vec![showing.into()])
    }

    /// `entry`, after the assignment's files if it has tests that load them.
    pub fn with_what_it_needs(&self, entry: Vec<String>) -> Vec<String> {
        let has_tests = |name| self.files.get(name).is_some_and(|text| defines_assignment(text));
        if entry.iter().any(has_tests) { [self.program(), entry].concat() } else { entry }
    }

    /// `entry`, and every file that it loads, directly or not.
    pub fn reached_from(&self, entry: &[String]) -> Vec<String> {
        let (mut reached, mut followed) = (entry.to_vec(), 0);
        while let Some(name) = reached.get(followed) {
            followed += 1;
            for loaded in self.loaded_by(name) {
                if !reached.contains(loaded) {
                    reached.push(loaded.clone());
                }
            }
        }
        reached
    }

    fn loaded_by(&self, name: &str) -> Vec<&String> {
        let Some(text) = self.files.get(name) else { return Vec::new() };
        let path = whole(Path::new(name));
        let file = programs::File { named: path.clone(), path, links: Links::of(text).into() };
        let find = |loaded: &String| {
            let meanings =
                [Path::new(HOME).join(loaded)].into_iter().chain(file.meanings_of(loaded));
            meanings.into_iter().find_map(|path| self.lisp_file_at(&path))
        };
        file.links.files.iter().filter_map(find).collect()
    }

    /// As `load` does, this lets the case differ and the extension be left out.
    fn lisp_file_at(&self, path: &Path) -> Option<&String> {
        let wanted = whole(path);
        let is_meant = |name: &&String| {
            let path = whole(Path::new(name));
            [path.with_extension(""), path]
                .iter()
                .any(|it| it.as_os_str().eq_ignore_ascii_case(&wanted))
        };
        self.lisp_files().map(|(name, _)| name).find(is_meant)
    }

    /// The zip is laid out as the marker lays the files out, so both give the same mark.
    pub fn submission(&self) -> Submission {
        let Choice { folder, files } = self.choice();
        let chosen: Vec<_> = files.iter().map(|(file, _)| file.clone()).collect();
        let needed = self.reached_from(&chosen);
        let mut entries: Vec<Entry> = Vec::new();
        let others = self.files.keys().filter(|file| !needed.contains(file));
        for file in needed.iter().chain(others).filter(|file| !self.is_given(file)) {
            let moved = match file.rsplit_once('/') {
                Some((_, name)) if chosen.contains(file) => name,
                _ => file.strip_prefix(&format!("{folder}/")).unwrap_or(file),
            };
            let mut path = moved.to_string();
            while entries.iter().any(|entry| entry.path == path) {
                path = format!("other/{path}");
            }
            entries.push(Entry { file: file.clone(), path });
        }
        let (needed, others) = entries.into_iter().partition(|entry| needed.contains(&entry.file));
        let mut missing = self.hand_in();
        missing.retain(|wanted| self.file_for(wanted).is_none());
        Submission { missing, needed, others }
    }
}
