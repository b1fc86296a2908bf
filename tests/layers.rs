//! The shape of the source: which module may use which, and what only some may touch.

use std::fs;
use std::path::{Path, PathBuf};

/// Each may use those before it.
const LAYERS: [&str; 13] = [
    "bundled",
    "system",
    "value",
    "syntax",
    "compile",
    "vm",
    "native",
    "builtins",
    "tools",
    "course",
    "embedding",
    "playground",
    "cli",
];

fn rank(module: &str) -> usize {
    let found = LAYERS.iter().position(|layer| *layer == module);
    found.unwrap_or_else(|| panic!("`{module}` needs a place among the layers"))
}

fn files_under(path: &Path) -> Vec<PathBuf> {
    match fs::read_dir(path) {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.into()],
    }
}

struct File {
    /// From `src`.
    path: PathBuf,
    module: String,
    /// All but its tests, which may use anything.
    text: String,
}

fn sources() -> Vec<File> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    let file = |whole: PathBuf| {
        let path = whole.strip_prefix(&root).unwrap().to_path_buf();
        let module = Path::new(path.iter().next()?).file_stem()?.to_str()?.to_string();
        let is_in_a_layer = !["lib", "main", "seeded", "tests"].contains(&&*module);
        let text = fs::read_to_string(&whole).unwrap().replace('\r', "");
        let text = text.split("#[cfg(test)]\nmod tests {").next()?.to_string();
        (is_in_a_layer && !path.ends_with("tests.rs")).then_some(File { path, module, text })
    };
    files_under(&root).into_iter().filter_map(file).collect()
}

/// The top-level modules that `text` reaches, through `crate::` or by `depth` times `super::`.
fn modules_used(text: &str, depth: usize) -> Vec<&str> {
    fn first_word(text: &str) -> &str {
        text.trim_start().split(|c: char| !c.is_alphanumeric() && c != '_').next().unwrap()
    }
    let upward = "super::".repeat(depth);
    let paths = text.split("crate::").skip(1).chain(text.split(&upward).skip(1));
    let firsts = paths.flat_map(|path| {
        let Some(group) = path.strip_prefix('{') else { return vec![first_word(path)] };
        let mut level = 0;
        let items = group.split(';').next().unwrap().split(|c| {
            level += i32::from(c == '{') - i32::from(c == '}');
            c == ',' && level == 0
        });
        items.map(first_word).collect()
    });
    firsts.filter(|word| !word.is_empty()).collect()
}

#[test]
fn every_way_to_reach_a_module_is_seen() {
    let text =
        "use crate::{vm::{A, B}, cli,\n};\nuse super::super::tools; crate::value::f(super::x)";
    assert_eq!(modules_used(text, 2), ["vm", "cli", "value", "tools"]);
}

#[test]
fn imports_point_one_way() {
    for File { path, module, text } in sources() {
        let depth = path.iter().count() - usize::from(path.ends_with("mod.rs"));
        for used in modules_used(&text, depth) {
            assert!(rank(used) <= rank(&module), "{} uses `{used}`", path.display());
        }
    }
}

#[test]
fn the_language_and_its_tools_know_nothing_of_the_course() {
    let below = sources().into_iter().filter(|file| rank(&file.module) < rank("course"));
    let prelude = files_under(&Path::new(env!("CARGO_MANIFEST_DIR")).join("lisp/prelude"));
    let prelude = prelude.into_iter().map(|path| (fs::read_to_string(&path).unwrap(), path));
    for (text, path) in below.map(|file| (file.text, file.path)).chain(prelude) {
        for word in ["maze", "puzzle", "priority-queue", "bfs", "search.lisp", "rubric"] {
            assert!(!text.to_lowercase().contains(word), "{} has `{word}`", path.display());
        }
    }
}

#[test]
fn the_library_reaches_the_outside_only_through_its_system() {
    let ways_out = "std::fs io::stdin io::stdout io::stderr env::var current_dir \
        Instant:: SystemTime thread::sleep std::process rand::random chrono:: tempfile:: \
        .canonicalize( .metadata( .exists( .is_dir(";
    for File { path, module, text } in sources() {
        for way in ways_out.split_whitespace().filter(|_| module != "system" && module != "cli") {
            assert!(!text.contains(way), "{} has `{way}`", path.display());
        }
    }
}
