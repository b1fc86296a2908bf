//! Run, and the REPL that follows it.

use std::collections::BTreeMap;

use serde::Serialize;
use serde_json::json;

use super::debugging::{self, Breakpoints};
use super::messages::file_name;
use super::page::{self, Console, Timer};
use super::program::Program;
use super::project::Project;
use super::{Files, hints};
use course::grade::runner::{DEFAULT_TIME_LIMIT, run_all};
use course::grade::suite;
use course::solve::unfinished;
use runtime::value::Halt;
use stdlib::files;
use tools::editor::Links;
use tools::repl::{self, Face, Repl};

const KEYS_HELP: &str = concat!(
    "  Tab              complete a name\n",
    "  Up, Down         recall earlier input\n",
    "  Ctrl-.           pause the running program, or end a paused one\n",
);

#[derive(Debug, thiserror::Error)]
#[error("There is nothing to run: no file's name ends in .lisp, .lsp or .cl.")]
pub(super) struct NothingToRun;

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Ending {
    Done,
    Failed,
    Stopped,
    Quit,
}

impl Ending {
    pub fn of<V>(outcome: &Result<V, Halt>) -> Ending {
        match outcome {
            Ok(_) => Ending::Done,
            Err(Halt::Exit(_)) => Ending::Quit,
            Err(Halt::Interrupt) => Ending::Stopped,
            Err(_) => Ending::Failed,
        }
    }
}

pub(super) struct Session {
    program: Program,
    repl: Repl<String>,
}

impl Session {
    pub fn new() -> Session {
        let program = Program::new(Console::Interactive);
        Session { program, repl: Repl::new(Vec::new(), KEYS_HELP) }
    }

    pub fn is_whole(&mut self, input: &str) -> bool {
        repl::is_whole_input(&mut self.program.vm, input)
    }

    /// Loads the program that the file `showing` is part of, and runs any tests in it.
    pub fn run(
        &mut self,
        project: &Project,
        showing: &str,
        breakpoints: &Breakpoints,
    ) -> Result<Ending, NothingToRun> {
        let entry = project.entry(showing);
        if entry.is_empty() {
            return Err(NothingToRun);
        }
        page::send(&json!({ "kind": "loading", "files": entry }));
        hints::set_unloaded(
            project,
            &project.reached_from(&project.with_what_it_needs(entry.clone())),
        );
        self.repl.files.clone_from(&entry);
        // Watching makes a symbol in CL-USER, which could clash with a package of the program's.
        let is_watched = project.lisp_files().all(|(_, text)| Links::of(text).packages.is_empty());
        Ok(self.carry_out(project, breakpoints, is_watched, |repl, program| {
            let outcome = load_and_test(program, &entry);
            repl.recover(program, outcome).and(outcome)
        }))
    }

    pub fn evaluate(&mut self, project: &Project, text: &str, breakpoints: &Breakpoints) -> Ending {
        let loaded = self.loaded_texts();
        hints::set_unloaded(project, &loaded.keys().cloned().collect::<Vec<_>>());
        let has_changed = |name: &&String| {
            project.files.get(*name).is_some_and(|text| Some(text) != loaded.get(*name))
        };
        let changed: Vec<_> = loaded.keys().filter(has_changed).collect();
        if !changed.is_empty() && !text.trim_start().starts_with(':') {
            page::send(&json!({ "kind": "outdated", "files": changed }));
        }
        // Watching traces `successors`, which a form that is about either would notice.
        let words = text.to_lowercase();
        let is_watched = unfinished::has_successors(&mut self.program.vm)
            && !words.contains("trace")
            && !words.contains("successors");
        self.carry_out(project, breakpoints, is_watched, |repl, program| {
            repl.respond(program, text).and(program.last_halt.take().map_or(Ok(()), Err))
        })
    }

    /// If `is_watched`, a stop inside a search has a picture of it.
    fn carry_out(
        &mut self,
        project: &Project,
        breakpoints: &Breakpoints,
        is_watched: bool,
        body: impl FnOnce(&mut Repl<String>, &mut Program) -> Result<(), Halt>,
    ) -> Ending {
        let Session { program, repl } = self;
        program.receive(project);
        program.last_halt = None;
        if is_watched {
            unfinished::start_watching(&mut program.vm);
        }
        debugging::set_breakpoints(&mut program.vm, breakpoints);
        let outcome = program.attended(|program| body(repl, program));
        if is_watched {
            unfinished::stop_watching(&mut program.vm);
        }
        Ending::of(&outcome)
    }

    /// The text that each of the user's files had when it was last loaded.
    fn loaded_texts(&self) -> Files {
        let vm = &self.program.vm;
        let users = vm.heap.sources().filter(|source| !source.is_library);
        let latest: BTreeMap<_, _> = users.map(|source| (file_name(vm, source), source)).collect();
        latest.into_iter().map(|(name, source)| (name, source.text.to_string())).collect()
    }
}

fn load_and_test(program: &mut Program, entry: &[String]) -> Result<(), Halt> {
    let loading = program.attempt(|vm| {
        entry.iter().enumerate().try_for_each(|(index, name)| {
            files::set_main_file(vm, index + 1 == entry.len());
            Program::load(vm, name)
        })
    });
    files::set_main_file(&mut program.vm, false);
    loading?;
    let (_, tests) = suite::contents(&mut program.vm);
    if tests.is_empty() {
        return Ok(());
    }
    run_all(&mut program.vm, &tests, DEFAULT_TIME_LIMIT, &Timer::default())
}
