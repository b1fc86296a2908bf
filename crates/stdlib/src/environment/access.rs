//! The system as the running program may use it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::files::cause;
use runtime::system::{Sandbox, System, absolute, resolved};
use runtime::value::{Error, Result};
use runtime::vm::Vm;

/// The folders that a sandboxed program may read besides the working one.
#[derive(Default)]
struct PermittedFolders(Vec<PathBuf>);

/// The interpreter's system, inside a sandbox if its settings ask for one.
pub fn system(vm: &mut Vm) -> Arc<dyn System> {
    let outside = vm.settings.system.clone();
    if !vm.settings.sandbox {
        return outside;
    }
    let is_silent = vm.settings.is_silent;
    Arc::new(Sandbox { outside, is_silent, folders: vm.state::<PermittedFolders>().0.clone() })
}

/// Lets a sandboxed program read what is beside the file at `path`.
pub fn permit_siblings(vm: &mut Vm, path: &Path) {
    let system = &*vm.settings.system;
    let folder = absolute(system, path).parent().and_then(|folder| resolved(system, folder));
    vm.state::<PermittedFolders>().0.extend(folder);
}

/// A number that differs from run to run.
pub fn random_seed(vm: &mut Vm) -> Result<u64> {
    system(vm).seed().map_err(|error| lacking("a random seed", &error))
}

pub(super) fn lacking(what: &str, error: &io::Error) -> Error {
    Error::plain("SIMPLE-ERROR", format!("Could not get {what}: {}.", cause(error)))
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;
    use std::time::Duration;

    use super::*;
    use crate::{standard_vm, streams};
    use runtime::system::{Clock, Entry, EntryKind, Folder, Output};
    use runtime::value::Source;
    use runtime::vm::Settings;

    /// Every path leads to a file that holds its own name.
    #[derive(Debug, Default)]
    struct Model {
        screen: Mutex<String>,
    }

    impl System for Model {
        fn folder(&self, _which: Folder) -> Option<PathBuf> {
            Some("/home".into())
        }
        fn inspect(&self, path: &Path) -> io::Result<Entry> {
            Ok(Entry { kind: EntryKind::File, real_path: Some(path.into()), written: None })
        }
        fn read(&self, path: &Path, _limit: usize) -> io::Result<Vec<u8>> {
            Ok(path.display().to_string().into_bytes())
        }
        fn print(&self, _to: Output, text: &str) -> io::Result<()> {
            self.screen.lock().unwrap().push_str(text);
            Ok(())
        }
        fn time(&self, _clock: Clock) -> io::Result<Duration> {
            Ok(Duration::ZERO)
        }
    }

    fn screen_after(program: &'static str, sandbox: bool) -> String {
        let model = Arc::new(Model::default());
        let mut vm =
            standard_vm(Settings { system: model.clone(), sandbox, ..Settings::default() });
        let source = Source { name: String::new(), text: program.into(), is_library: false };
        vm.toplevel(|vm| vm.load_source(source).and_then(|()| streams::flush(vm))).unwrap();
        model.screen.lock().unwrap().clone()
    }

    #[test]
    fn a_program_runs_on_any_system_and_a_sandbox_wraps_any() {
        let program = r#"(dolist (name '("mine" "/secret"))
                           (print (ignore-errors (with-open-file (in name) (read-line in)))))
                         (print (get-universal-time))
                         (handler-case (make-random-state t) (error (e) (format t "~%~a" e)))"#;
        let rest = "\n2208988800 \nCould not get a random seed: this system has none.";
        assert_eq!(screen_after(program, false), format!("\n\"/home/mine\" \n\"/secret\" {rest}"));
        assert_eq!(screen_after(program, true), format!("\n\"/home/mine\" \nNIL {rest}"));
    }
}
