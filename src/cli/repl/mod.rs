//! The read-eval-print loop, on a terminal or on piped input.

mod editor;
mod transcript;

use std::io::IsTerminal;
use std::path::Path;

use super::diagnostics;
use super::profile::Profiling;
use super::run::Input;
use super::session::Session;
use runtime::value::{Halt, Package, T};
use runtime::vm::Vm;
use stdlib::streams;
use tools::repl::{Face, Repl, is_whole_input};

type LispResult<V> = runtime::value::Result<V>;

const KEYS: &str = "  Tab              complete a name, or a file name inside a string
  Up, Down, Ctrl-R recall or search earlier input
  Ctrl-C           drop what you are typing, or stop the running program
  Ctrl-D           leave
";

struct Console<'a> {
    session: &'a mut Session,
    repl: Repl<Input>,
}

/// `loading` is how the command line's files and expressions ended.
pub(super) fn run(
    session: &mut Session,
    loading: Result<(), Halt>,
    files: Vec<Input>,
    ends_at_error: bool,
) -> Result<(), Halt> {
    let mut repl = Repl::new(files, KEYS);
    repl.ends_at_error = ends_at_error;
    repl.recover(session, loading)?;
    let console = Console { session, repl };
    if std::io::stdin().is_terminal() { editor::run(console) } else { transcript::run(console) }
}

impl Console<'_> {
    fn respond(&mut self, input: &str) -> Result<(), Halt> {
        self.repl.respond(self.session, input)
    }

    fn say(&mut self, text: &str) -> Result<(), Halt> {
        self.session.attempt(|vm| streams::write_str(vm, T, text))
    }

    /// It names the package, unless that is the usual one.
    fn prompt(&self) -> String {
        let (vm, package) = (&self.session.vm, self.session.vm.heap.current_package());
        let names = vm.heap.package(package).names.iter().filter(|_| package != Package::USER);
        format!("{}> ", names.min_by_key(|name| name.len()).map_or("", String::as_str))
    }

    fn is_complete(&mut self, input: &str) -> bool {
        is_whole_input(&mut self.session.vm, input)
    }
}

impl Face for Session {
    type File = Input;

    fn vm(&mut self) -> &mut Vm {
        &mut self.vm
    }

    fn attempt<V>(&mut self, body: impl FnOnce(&mut Vm) -> LispResult<V>) -> Result<V, Halt> {
        Session::attempt(self, body)
    }

    fn find(&mut self, path: &Path) -> Option<Input> {
        Input::find(path).inspect_err(|error| diagnostics::fail(&error.to_string())).ok()
    }

    fn load(vm: &mut Vm, file: &Input) -> LispResult<()> {
        file.load(vm)
    }

    fn profile(&mut self, body: impl FnOnce(&mut Self) -> Result<(), Halt>) -> Result<(), Halt> {
        let profiling = Profiling::start(&mut self.vm);
        let outcome = body(self);
        let table = profiling.finish(&mut self.vm);
        diagnostics::after_output(&mut self.vm, &table);
        outcome
    }
}
