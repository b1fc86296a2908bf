//! A system on which a program changes no file, and reads only in its own folders.

use std::any::Any;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use super::{
    Access, Bell, Change, Clock, Entry, Folder, OpenFile, Opening, Output, Progress, Side, System,
    absolute,
};

#[derive(Debug)]
pub struct Sandbox {
    pub outside: Arc<dyn System>,
    /// What may be read besides the working folder. Each is [`resolved`].
    pub folders: Vec<PathBuf>,
    pub is_silent: bool,
}

/// `path` without links and `..`. Of a missing file, as much as exists is resolved.
pub fn resolved(system: &dyn System, path: &Path) -> Option<PathBuf> {
    absolute(system, path).ancestors().find_map(|ancestor| system.inspect(ancestor).ok())?.real_path
}

fn refuse<V>(access: Access) -> io::Result<V> {
    let reason = match access {
        Access::Read => "--sandbox allows reading only in the program's own folders",
        Access::Change => "--sandbox forbids changing files",
    };
    Err(io::Error::new(io::ErrorKind::PermissionDenied, reason))
}

impl Sandbox {
    fn holds(&self, path: &Path) -> bool {
        let here = resolved(&*self.outside, Path::new("."));
        let mut folders = self.folders.iter().chain(&here);
        resolved(&*self.outside, path)
            .is_some_and(|path| folders.any(|folder| path.starts_with(folder)))
    }
}

impl System for Sandbox {
    fn permit(&self, path: &Path, access: Access) -> io::Result<()> {
        match access {
            Access::Read if self.holds(path) => self.outside.permit(path, access),
            _ => refuse(access),
        }
    }
    fn folder(&self, which: Folder) -> Option<PathBuf> {
        self.outside.folder(which)
    }
    fn inspect(&self, path: &Path) -> io::Result<Entry> {
        self.permit(path, Access::Read).and_then(|()| self.outside.inspect(path))
    }
    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.permit(folder, Access::Read).and_then(|()| self.outside.list(folder))
    }
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.permit(path, Access::Read).and_then(|()| self.outside.read(path, limit))
    }
    fn open_input(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        self.permit(path, Access::Read).and_then(|()| self.outside.open_input(path))
    }
    fn open(&self, _path: &Path, _how: Opening, _is_input: bool) -> io::Result<Box<dyn OpenFile>> {
        refuse(Access::Change)
    }
    fn change(&self, _path: &Path, _change: Change) -> io::Result<()> {
        refuse(Access::Change)
    }
    /// The environment may hold secrets, which are no more the program's than other files.
    fn environment_variable(&self, _name: &str) -> Option<String> {
        None
    }

    fn print(&self, to: Output, text: &str) -> io::Result<()> {
        if self.is_silent { Ok(()) } else { self.outside.print(to, text) }
    }
    fn has_input(&self, patience: Duration) -> bool {
        self.outside.has_input(patience)
    }
    fn input(&self) -> io::Result<Vec<u8>> {
        self.outside.input()
    }
    fn is_terminal(&self, side: Side) -> bool {
        self.outside.is_terminal(side)
    }
    fn terminal_columns(&self) -> Option<u16> {
        self.outside.terminal_columns()
    }
    fn show_progress(&self, progress: Option<Progress>) {
        self.outside.show_progress(progress);
    }

    fn time(&self, clock: Clock) -> io::Result<Duration> {
        self.outside.time(clock)
    }
    fn seconds_west(&self, at: i64) -> i32 {
        self.outside.seconds_west(at)
    }
    fn sleep(&self, length: Duration) {
        self.outside.sleep(length);
    }
    fn set_alarm(&self, delay: Duration, ring: Bell) -> io::Result<Box<dyn Any>> {
        self.outside.set_alarm(delay, ring)
    }
    fn seed(&self) -> io::Result<u64> {
        self.outside.seed()
    }
}
