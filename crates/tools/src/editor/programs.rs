//! Which files make one program, and in what order to read them.
//!
//! Files are joined by what their texts say: a `load`, a system's components, a dependency on a
//! system. A program is all that is joined to a file, in either direction. Nothing is run, so a
//! component under a feature that does not hold is part of the program too.

use std::cmp::Reverse;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::links::Links;
use super::systems::{System, needs_first};

/// A Lisp file or a system definition.
pub struct File {
    /// Without links.
    pub path: PathBuf,
    /// The path by which it was found.
    pub named: PathBuf,
    pub links: Rc<Links>,
}

/// The files that a program is looked for among. Each is known by its index.
pub trait Candidates {
    fn files(&self) -> &[File];
    /// The file that `load` would take `path` to mean.
    fn find(&self, path: &Path) -> Option<usize>;
    /// The Lisp files in `folder` and below it.
    fn below(&self, folder: &Path) -> Vec<usize>;
}

/// Whether it is an `.asd` file, which says what the program is but is no part of it.
pub fn defines_systems(path: &Path) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("asd"))
}

impl File {
    /// The paths that `name` may mean in this file, the likeliest first. A name with a folder in it
    /// may be meant from a working folder further up.
    pub fn meanings_of(&self, name: &str) -> Vec<PathBuf> {
        let folders = [&self.path, &self.named].into_iter().filter_map(|path| path.parent());
        let has_folder = name.contains('/') && !name.starts_with('.');
        let above = self.named.ancestors().skip(2).filter(|_| has_folder);
        let mut paths: Vec<_> = folders.chain(above).map(|folder| folder.join(name)).collect();
        paths.dedup();
        paths
    }

    pub fn folder(&self) -> &Path {
        self.path.parent().unwrap_or(&self.path)
    }

    fn is_one_of(&self, names: &[&str]) -> bool {
        let name = self.named.file_name().unwrap_or_default();
        names.iter().any(|other| name.eq_ignore_ascii_case(other))
    }
}

/// A system, with its names turned into indexes.
struct Resolved {
    /// The file that defines it.
    definition: usize,
    needs: Vec<usize>,
    components: Vec<usize>,
}

/// How much of what is joined to a file counts.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// All but the users of its system, such as a system of tests. It cannot rely on those.
    Near,
    Far,
}

/// The files that are one program with `start`, in the order to read them. Those of a folder that
/// are named in `companions` belong together even if none loads another.
pub fn program(
    candidates: &impl Candidates,
    start: usize,
    reach: Reach,
    companions: &[&str],
) -> Vec<usize> {
    let files = candidates.files();
    let defined: Vec<_> = (files.iter().enumerate())
        .flat_map(|(at, file)| file.links.systems.iter().map(move |system| (at, system)))
        .collect();
    let resolve = |&(definition, system): &(usize, &System)| {
        let file = &files[definition];
        let needs = system.needs.iter().filter_map(|name| nearest(files, &defined, file, name));
        let components = components(candidates, file, system);
        Resolved { definition, needs: needs.collect(), components }
    };
    let systems: Vec<_> = defined.iter().map(resolve).collect();

    // The systems are numbered after the files. Each pair leads from its first to its second.
    let node_of = |system: usize| files.len() + system;
    let (mut mutual, mut uses) = (Vec::new(), Vec::new());
    let mut is_loaded = vec![false; files.len()];
    for (at, file) in files.iter().enumerate() {
        let find = |name: &str| file.meanings_of(name).iter().find_map(|it| candidates.find(it));
        for loaded in file.links.files.iter().filter_map(|name| find(name)) {
            is_loaded[loaded] = true;
            mutual.push((at, loaded));
        }
        if file.is_one_of(companions) {
            mutual.extend(companions.iter().filter_map(|name| Some((at, find(name)?))));
        }
        let needs = file.links.needs.iter().filter_map(|name| nearest(files, &defined, file, name));
        uses.extend(needs.map(|needed| (at, node_of(needed))));
    }
    for (at, system) in systems.iter().enumerate() {
        mutual.extend(system.components.iter().map(|&file| (node_of(at), file)));
        uses.extend(system.needs.iter().map(|&needed| (node_of(at), node_of(needed))));
        uses.push((node_of(at), system.definition));
    }
    if reach == Reach::Far {
        mutual.append(&mut uses);
    }
    let mut joined = vec![Vec::new(); node_of(systems.len())];
    for (from, to) in mutual.into_iter().flat_map(|(a, b)| [(a, b), (b, a)]).chain(uses) {
        joined[from].push(to);
    }

    let (mut members, mut pending) = (BTreeSet::from([start]), vec![start]);
    while let Some(member) = pending.pop() {
        pending.extend(joined[member].iter().filter(|&&other| members.insert(other)));
    }
    members.retain(|&node| node < files.len());
    let needs: Vec<_> = systems.iter().map(|system| system.needs.clone()).collect();
    let components = needs_first(&needs).into_iter().flat_map(|at| &systems[at].components);
    let mut ordered: Vec<_> = components.copied().filter(|file| members.remove(file)).collect();
    // A file that another loads is reached from there, after what it may depend on.
    let mut others = Vec::from_iter(members);
    others.sort_by_key(|&at| (is_loaded[at], !files[at].is_one_of(companions), &files[at].path));
    ordered.extend(others);
    ordered
}

/// The system that `user` means by `name`, as an index of `defined`. Several folders may
/// have one of that name. `app/walls` may be a file of `app`, with no definition of its own.
fn nearest(files: &[File], defined: &[(usize, &System)], user: &File, name: &str) -> Option<usize> {
    let primary = name.split('/').next()?;
    let closeness = |&at: &usize| {
        let (file, system) = defined[at];
        let shared = files[file].path.iter().zip(&user.path).take_while(|(a, b)| a == b).count();
        (shared, system.name == name, Reverse(files[file].path.iter().count()))
    };
    let named = (0..defined.len()).filter(|&at| [name, primary].contains(&&*defined[at].1.name));
    named.max_by_key(closeness)
}

/// The files of `system`, which `definition` defines, in the order to read them.
fn components(candidates: &impl Candidates, definition: &File, system: &System) -> Vec<usize> {
    let folder = definition.folder();
    let listed = system.files.iter().filter_map(|name| candidates.find(&folder.join(name)));
    // Where the definition gives no order, the packages do.
    let unlisted: Vec<_> =
        system.folders.iter().flat_map(|name| candidates.below(&folder.join(name))).collect();
    let links = |at: usize| &candidates.files()[unlisted[at]].links;
    let definer = |package| (0..unlisted.len()).find(|&at| links(at).packages.contains(package));
    let needs_of = |at| links(at).packages_used.iter().filter_map(definer).collect();
    let needs: Vec<_> = (0..unlisted.len()).map(needs_of).collect();
    listed.chain(needs_first(&needs).into_iter().map(|at| unlisted[at])).collect()
}
