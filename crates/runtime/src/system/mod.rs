//! Everything outside the interpreter: files, the console, clocks and random seeds.

#![allow(clippy::disallowed_methods, clippy::disallowed_types, reason = "this is the one way out")]

#[cfg(target_family = "wasm")]
pub mod heartbeat;
#[cfg(not(target_family = "wasm"))]
pub mod native;
pub mod pages;
mod sandbox;
pub mod text;

use std::any::Any;
use std::fmt::Debug;
use std::io::{self, Cursor, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub use sandbox::{Sandbox, resolved};

/// The machine that a program runs on. By default it has nothing, and says so when it is asked.
pub trait System: Debug + Send + Sync {
    /// Fails, with the reason, if the program may not do this. It need not be possible.
    fn permit(&self, _path: &Path, _access: Access) -> io::Result<()> {
        Ok(())
    }
    fn folder(&self, _which: Folder) -> Option<PathBuf> {
        None
    }
    fn inspect(&self, _path: &Path) -> io::Result<Entry> {
        unsupported()
    }
    /// The names of what a folder holds.
    fn list(&self, _folder: &Path) -> io::Result<Vec<String>> {
        unsupported()
    }
    /// The bytes of a file, or as many as `limit` of them.
    fn read(&self, _path: &Path, _limit: usize) -> io::Result<Vec<u8>> {
        unsupported()
    }
    /// Opens a file only to read. A system that can, reads none of it yet.
    fn open_input(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        Ok(Box::new(Cursor::new(self.read(path, usize::MAX)?)))
    }
    /// Opens a file to write, and to read too if `is_input`.
    fn open(&self, _path: &Path, _how: Opening, _is_input: bool) -> io::Result<Box<dyn OpenFile>> {
        unsupported()
    }
    fn change(&self, _path: &Path, _change: Change) -> io::Result<()> {
        unsupported()
    }
    fn environment_variable(&self, _name: &str) -> Option<String> {
        None
    }

    /// Writes `text` out at once.
    fn print(&self, _to: Output, _text: &str) -> io::Result<()> {
        unsupported()
    }
    /// Whether `input` would return at once. It waits no longer than `patience` for that.
    fn has_input(&self, _patience: Duration) -> bool {
        true
    }
    /// Some bytes of standard input; none at its end.
    fn input(&self) -> io::Result<Vec<u8>> {
        Ok(Vec::new())
    }
    fn is_terminal(&self, _side: Side) -> bool {
        false
    }
    fn terminal_columns(&self) -> Option<u16> {
        None
    }
    /// Shows how some long work is going, if anyone is watching. `None` clears that.
    fn show_progress(&self, _progress: Option<Progress>) {}

    fn time(&self, _clock: Clock) -> io::Result<Duration> {
        unsupported()
    }
    /// How many seconds the local clock is behind Greenwich, at so many seconds after 1970.
    fn seconds_west(&self, _at: i64) -> i32 {
        0
    }
    fn sleep(&self, _length: Duration) {}
    /// Calls `ring` once `delay` has passed, unless the result has been dropped by then.
    fn set_alarm(&self, _delay: Duration, _ring: Bell) -> io::Result<Box<dyn Any>> {
        unsupported()
    }
    /// A number that differs from run to run.
    fn seed(&self) -> io::Result<u64> {
        unsupported()
    }
}

pub type Bell = Box<dyn FnOnce() + Send>;

/// An open file. What is written may wait in a buffer.
pub trait OpenFile: Read + Write + Seek {
    fn length(&mut self) -> io::Result<u64>;
    /// Whether `read` would return at once. It waits no longer than `patience` for that.
    fn has_input(&self, _patience: Duration) -> bool {
        true
    }
    /// Unless `is_complete`, this brings back the old state of the file, if it can.
    fn close(self: Box<Self>, is_complete: bool) -> io::Result<()>;
}

impl OpenFile for Cursor<Vec<u8>> {
    fn length(&mut self) -> io::Result<u64> {
        Ok(self.get_ref().len() as u64)
    }

    fn close(self: Box<Self>, _is_complete: bool) -> io::Result<()> {
        Ok(())
    }
}

/// Whether `error` says that the process has as many files open as it may.
pub fn is_out_of_handles(error: &io::Error) -> bool {
    const EMFILE: i32 = 24;
    cfg!(unix) && error.raw_os_error() == Some(EMFILE)
}

#[derive(Clone, Copy)]
pub enum Access {
    Read,
    Change,
}

#[derive(Clone, Copy)]
pub enum Folder {
    Working,
    Home,
}

/// What a path leads to.
pub struct Entry {
    pub kind: EntryKind,
    /// The path without links and `..`. A pipe, such as /dev/stdin, has none.
    pub real_path: Option<PathBuf>,
    /// By [`Clock::Calendar`].
    pub written: Option<Duration>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum EntryKind {
    File,
    Folder,
    BrokenLink,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Opening {
    Create,
    /// The old file is replaced only once the new one is complete.
    Supersede,
    /// The old file is kept, with `.bak` added to its name.
    Rename,
    Overwrite,
    Append,
}

#[derive(Clone, Copy)]
pub enum Change<'a> {
    Delete,
    RenameTo(&'a Path),
    /// With any folders that lead to it.
    CreateFolder,
    DeleteFolder,
}

#[derive(Clone, Copy)]
pub enum Output {
    Standard,
    Errors,
}

#[derive(Clone, Copy)]
pub enum Side {
    Keyboard,
    Screen,
}

pub enum Progress<'a> {
    Message(&'a str),
    Fraction { work: &'a str, done: u64, total: u64 },
}

#[derive(Clone, Copy)]
pub enum Clock {
    /// It never goes back, and starts anywhere.
    Steady,
    /// The processor time that this process has used.
    Processor,
    /// Since the start of 1970, in Greenwich.
    Calendar,
}

fn unsupported<V>() -> io::Result<V> {
    Err(io::Error::new(io::ErrorKind::Unsupported, "this system has none"))
}

/// The system that this process runs on.
#[cfg(not(target_family = "wasm"))]
pub fn usual() -> Arc<dyn System> {
    Arc::new(native::Native)
}

/// WebAssembly by itself has no files, console or clocks.
#[cfg(target_family = "wasm")]
pub fn usual() -> Arc<dyn System> {
    #[derive(Debug)]
    struct Bare;
    impl System for Bare {}
    Arc::new(Bare)
}

/// `path` from the root, with no `.` in it.
pub fn absolute(system: &dyn System, path: &Path) -> PathBuf {
    system.folder(Folder::Working).unwrap_or_default().join(path).components().collect()
}

/// What is shared with a thread that ends the process must be usable even after a panic.
pub fn locked<V>(shared: &Mutex<V>) -> MutexGuard<'_, V> {
    shared.lock().unwrap_or_else(PoisonError::into_inner)
}
