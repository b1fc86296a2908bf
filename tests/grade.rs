//! `rlisp grade`, end to end. This file has what the tests in `grade/` share.

pub mod common;

use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

mod grade {
    mod adjustments;
    mod assignments;
    mod downloads;
    mod earned;
    mod fairness;
    mod folders;
    mod gradebooks;
    mod marking;
    mod outputs;
    mod owners;
}

use common::{Folder, Run};
use serde_json::Value;

const STYLES: [&str; 5] = ["clisp", "lists", "objects", "structures", "tables"];
const SEARCHES: [&str; 4] = ["bfs", "ucs", "gbfs", "a*"];

fn project_file(path: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join(path)).unwrap()
}

type Files = Vec<(String, Vec<u8>)>;

fn files(files: &[(&str, &[u8])]) -> Files {
    files.iter().map(|&(name, bytes)| (name.into(), bytes.into())).collect()
}

fn zipped(files: &Files) -> Vec<u8> {
    let mut zip = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for (name, bytes) in files {
        zip.start_file(name, zip::write::SimpleFileOptions::default()).unwrap();
        zip.write_all(bytes).unwrap();
    }
    zip.finish().unwrap().into_inner()
}

#[derive(Clone)]
struct Work {
    maze: String,
    search: String,
}

impl Work {
    fn in_style(style: &str) -> Work {
        let file = |name| project_file(&format!("tests/grade/{style}/{name}.lisp"));
        Work { maze: file("maze"), search: file("search") }
    }

    fn correct() -> Work {
        Work::in_style("lists")
    }

    fn replacing(self, old: &str, new: &str) -> Work {
        assert!(self.maze.contains(old) || self.search.contains(old), "no {old} to replace");
        Work { maze: self.maze.replace(old, new), search: self.search.replace(old, new) }
    }

    fn adding(self, code: &str) -> Work {
        Work { search: self.search + code, ..self }
    }

    fn files(&self, prefix: &str) -> Files {
        let file = |(name, text): (_, &String)| (format!("{prefix}{name}"), text.clone().into());
        [("maze.lisp", &self.maze), ("search.lisp", &self.search)].map(file).into()
    }

    fn zipped(&self, prefix: &str, extra: &[(&str, &[u8])]) -> Vec<u8> {
        zipped(&[files(extra), self.files(prefix)].concat())
    }

    fn mark(&self, options: &[&str]) -> Mark {
        let class = Class::new();
        class.hand_in("student", self);
        class.marks(&[&["student"], options].concat()).remove(0)
    }
}

struct Class(Folder);

impl Class {
    fn new() -> Class {
        Class(Folder::new())
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        self.0.write(name, contents);
    }

    fn hand_in(&self, name: &str, work: &Work) {
        self.write_all(&format!("{name}/"), &work.files(""));
    }

    fn write_all(&self, prefix: &str, files: &Files) {
        files.iter().for_each(|(name, bytes)| self.write(&format!("{prefix}{name}"), bytes));
    }

    fn grade(&self, arguments: &[&str]) -> Run {
        self.0.rlisp(&[&["grade"], arguments].concat())
    }

    /// A generous time limit, unless `arguments` have one, lets the tests pass on a busy machine.
    fn marks(&self, arguments: &[&str]) -> Vec<Mark> {
        let limit: &[_] = if arguments.contains(&"--timeout") { &[] } else { &["--timeout=200"] };
        let output = self.grade(&[arguments, limit, &["--json"]].concat());
        let marks = Mark::all_in(&output);
        let has_failed = |mark: &Mark| !mark.failed().is_empty() || !mark.0["forbidden"].is_null();
        let any_failed = marks.iter().any(has_failed);
        assert_eq!(output.status, Some(any_failed.into()));
        marks
    }

    fn refusal(&self, arguments: &[&str]) -> String {
        let output = self.grade(arguments);
        assert_eq!((output.status, &*output.stdout), (Some(2), ""), "{output}");
        output.stderr
    }
}

struct Mark(Value);

impl Mark {
    fn all_in(output: &Run) -> Vec<Mark> {
        let marks: Vec<Value> =
            serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{output}"));
        marks.into_iter().map(Mark).collect()
    }

    fn score(&self) -> f64 {
        self.0["score"].as_f64().unwrap()
    }

    fn notes(&self) -> String {
        let notes = self.0["notes"].as_array().unwrap().iter();
        notes.map(|note| note.as_str().unwrap()).collect::<Vec<_>>().join("\n")
    }

    fn failures(&self) -> impl Iterator<Item = (&str, &str)> {
        let tests = self.0["tests"].as_array().unwrap().iter();
        (tests.filter(|test| test["status"] == "failed"))
            .map(|test| (test["name"].as_str().unwrap(), test["output"].as_str().unwrap()))
    }

    fn failed(&self) -> Vec<&str> {
        self.failures().map(|(name, _)| name).collect()
    }

    #[track_caller]
    fn assert_full(&self) {
        assert_eq!(self.failures().collect::<Vec<_>>(), [], "{}", self.0["submission"]);
        assert_eq!((&self.0["score"], &self.0["max_score"]), (&7.into(), &7.into()));
    }

    /// Exactly the tests `names` failed, and the first of them says `reason`.
    #[track_caller]
    fn assert_lost(&self, names: &[impl AsRef<str>], reason: &str) {
        let failures: Vec<_> = self.failures().collect();
        let names: Vec<_> = names.iter().map(AsRef::as_ref).collect();
        assert_eq!(self.failed(), names, "{failures:#?}");
        assert!(failures[0].1.contains(reason), "{}", failures[0].1);
    }

    #[track_caller]
    fn assert_rejected(&self, reason: &str) {
        assert_eq!(self.0["score"], 0);
        assert!(self.failures().all(|(_, output)| output.contains(reason)), "{}", self.0);
    }
}

fn for_each_search(test: &str) -> [String; 4] {
    SEARCHES.map(|search| format!("{search}: {test}"))
}

fn results_of(search: &str) -> [String; 4] {
    ["mazes", "unreachable goal", "start is the goal", "other problems"]
        .map(|test| format!("{search}: {test}"))
}

/// A rubric in which every test but `kept` is worth nothing.
fn only(kept: &[&str]) -> String {
    let tests = project_file("lisp/assignments/search/tests.lisp");
    let names = tests.split("(rlisp:deftest \"").skip(1).filter_map(|rest| rest.split('"').next());
    let rubric: Value = names.map(|name| (name, u8::from(kept.contains(&name)))).collect();
    rubric.to_string()
}
