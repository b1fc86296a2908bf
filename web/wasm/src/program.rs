//! An interpreter with the project's files on its disk.

use std::path::Path;
use std::sync::Arc;

use serde_json::json;

use super::messages::{end_output, show};
use super::page::{self, Console, Page};
use super::project::Project;
use super::{debugging, hints, mail};
use course::new_vm;
use runtime::system::Change;
use runtime::value::{self, Halt};
use runtime::vm::{Settings, Vm};
use stdlib::{files, streams};
use tools::Reporter;
use tools::repl::Face;

/// A browser may refuse a tab much more than a gigabyte, and a heap that grows is copied.
pub(super) const HEAP_MIB: usize = 256;

pub(super) struct Program {
    pub vm: Vm,
    /// How the latest attempt that halted did so.
    pub last_halt: Option<Halt>,
    page: Arc<Page>,
    /// The files that came from the page, unlike any that the program has written.
    given: Vec<String>,
}

impl Program {
    pub fn new(console: Console) -> Program {
        let mut program = Program::without_debugger(console);
        debugging::attach(&mut program.vm);
        program
    }

    pub fn without_debugger(console: Console) -> Program {
        let page = Arc::new(Page { console, ..Page::default() });
        let settings =
            Settings { system: page.clone(), max_heap_mib: HEAP_MIB, ..Settings::default() };
        let mut vm = new_vm(settings);
        vm.state::<Reporter>().show_warning = |vm, report| show(vm, report, None);
        hints::install(&mut vm);
        Program { vm, last_halt: None, page, given: Vec::new() }
    }

    pub fn receive(&mut self, project: &Project) {
        let disk = &self.page.disk;
        for name in std::mem::replace(&mut self.given, project.files.keys().cloned().collect()) {
            // The program may have deleted it.
            _ = disk.change(Path::new(&name), Change::Delete);
        }
        for (name, text) in &project.files {
            disk.put(Path::new(name), text.clone().into());
        }
        disk.set_program_folder(&project.program_folder());
    }

    /// Runs `body`, which the page may pause, interrupt and give input to.
    pub fn attended<V>(&mut self, body: impl FnOnce(&mut Program) -> V) -> V {
        page::UNWRITTEN.set(streams::pending_output(&mut self.vm));
        mail::open(self.vm.heap.interrupts());
        let outcome = body(self);
        mail::close();
        end_output(&mut self.vm);
        page::UNWRITTEN.take();
        outcome
    }
}

impl Face for Program {
    type File = String;

    fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    fn attempt<V>(&mut self, body: impl FnOnce(&mut Vm) -> value::Result<V>) -> Result<V, Halt> {
        let outcome = self.vm.toplevel(body);
        if let Err(halt) = outcome {
            self.last_halt = Some(halt);
            debugging::show_failure(&mut self.vm);
        }
        outcome
    }

    fn find(&mut self, path: &Path) -> Option<String> {
        let names = [path.into(), path.with_extension("lisp")].map(|it| it.display().to_string());
        let is_found =
            |name: &&String| exists(&self.vm, name) || course::BUNDLE.text(name).is_some();
        let found = names.iter().find(is_found).cloned();
        if found.is_none() {
            let text = format!("error: this project has no file {}\n", path.display());
            page::send(&json!({ "kind": "output", "stream": "errors", "text": text }));
        }
        found
    }

    /// As on the command line, a bundled file stands in for one that is missing.
    fn load(vm: &mut Vm, name: &String) -> value::Result<()> {
        if !exists(vm, name) && course::BUNDLE.text(name).is_some() {
            return files::load_bundled(vm, name);
        }
        files::load_file(vm, Path::new(name))
    }

    fn profile(&mut self, body: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        let sampling = page::start_sampling(self.vm.heap.interrupts().clone());
        tools::profiler::start(&mut self.vm);
        let outcome = body(self);
        drop(sampling);
        let table = tools::profiler::finish(&mut self.vm);
        end_output(&mut self.vm);
        page::send(&json!({ "kind": "output", "stream": "standard", "text": table }));
        outcome
    }
}

fn exists(vm: &Vm, name: &str) -> bool {
    vm.settings.system.inspect(Path::new(name)).is_ok()
}
