//! The operating system that this process runs on.

mod file;
#[cfg(feature = "terminal")]
mod progress;
#[cfg(feature = "terminal")]
pub mod signals;
pub mod unfinished;

use std::any::Any;
use std::fs::{self, File};
use std::io::{self, BufRead, IsTerminal, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::mpsc;
use std::time::{Duration, Instant, UNIX_EPOCH};

use chrono::{Local, TimeZone};

use super::{
    Bell, Change, Clock, Entry, EntryKind, Folder, OpenFile, Opening, Output, Side, System,
};

#[derive(Debug)]
pub(super) struct Native;

impl System for Native {
    fn folder(&self, which: Folder) -> Option<PathBuf> {
        match which {
            Folder::Working => std::env::current_dir().ok(),
            Folder::Home => std::env::home_dir(),
        }
    }

    fn inspect(&self, path: &Path) -> io::Result<Entry> {
        let Ok(found) = path.metadata() else {
            path.symlink_metadata()?;
            return Ok(Entry { kind: EntryKind::BrokenLink, real_path: None, written: None });
        };
        Ok(Entry {
            kind: if found.is_dir() { EntryKind::Folder } else { EntryKind::File },
            real_path: path.canonicalize().ok(),
            written: found.modified().ok().and_then(|time| time.duration_since(UNIX_EPOCH).ok()),
        })
    }

    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        let entries = fs::read_dir(folder)?.flatten();
        Ok(entries.map(|entry| entry.file_name().to_string_lossy().into()).collect())
    }

    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        let mut bytes = Vec::new();
        File::open(path)?.take(limit as u64).read_to_end(&mut bytes)?;
        Ok(bytes)
    }

    fn open_input(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        Ok(Box::new(file::DiskFile::open_input(path)?))
    }

    fn open(&self, path: &Path, how: Opening, is_input: bool) -> io::Result<Box<dyn OpenFile>> {
        Ok(Box::new(file::DiskFile::open(path, how, is_input)?))
    }

    fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        match change {
            Change::Delete => fs::remove_file(path),
            Change::RenameTo(target) => fs::rename(path, target),
            Change::CreateFolder => fs::create_dir_all(path),
            Change::DeleteFolder => fs::remove_dir(path),
        }
    }

    fn environment_variable(&self, name: &str) -> Option<String> {
        std::env::var(name).ok()
    }

    fn print(&self, to: Output, text: &str) -> io::Result<()> {
        match to {
            Output::Standard => {
                let mut screen = io::stdout().lock();
                screen.write_all(text.as_bytes()).and_then(|()| screen.flush())
            }
            Output::Errors => io::stderr().write_all(text.as_bytes()),
        }
    }

    #[cfg(unix)]
    fn has_input(&self, patience: Duration) -> bool {
        file::is_readable(io::stdin(), patience)
    }

    /// Without a way to wait, the read itself blocks, and Ctrl-C is noticed after it.
    #[cfg(not(unix))]
    fn has_input(&self, patience: Duration) -> bool {
        !patience.is_zero() || !io::stdin().is_terminal()
    }

    fn input(&self) -> io::Result<Vec<u8>> {
        let mut keyboard = io::stdin().lock();
        let bytes = keyboard.fill_buf()?.to_vec();
        keyboard.consume(bytes.len());
        Ok(bytes)
    }

    fn is_terminal(&self, side: Side) -> bool {
        match side {
            Side::Keyboard => io::stdin().is_terminal(),
            Side::Screen => io::stdout().is_terminal(),
        }
    }

    #[cfg(feature = "terminal")]
    fn terminal_columns(&self) -> Option<u16> {
        crossterm::terminal::size().ok().map(|(columns, _)| columns).filter(|&columns| columns > 0)
    }

    #[cfg(feature = "terminal")]
    fn show_progress(&self, progress: Option<super::Progress>) {
        progress::show(progress);
    }

    fn time(&self, clock: Clock) -> io::Result<Duration> {
        static START: LazyLock<Instant> = LazyLock::new(Instant::now);
        match clock {
            Clock::Steady => Ok(START.elapsed()),
            Clock::Processor => cpu_time::ProcessTime::try_now().map(|time| time.as_duration()),
            Clock::Calendar => UNIX_EPOCH.elapsed().map_err(io::Error::other),
        }
    }

    fn seconds_west(&self, at: i64) -> i32 {
        Local.timestamp_opt(at, 0).single().map_or(0, |local| local.offset().utc_minus_local())
    }

    fn sleep(&self, length: Duration) {
        std::thread::sleep(length);
    }

    fn set_alarm(&self, delay: Duration, ring: Bell) -> io::Result<Box<dyn Any>> {
        let (keeper, kept) = mpsc::channel::<()>();
        std::thread::Builder::new().spawn(move || {
            if kept.recv_timeout(delay) == Err(mpsc::RecvTimeoutError::Timeout) {
                ring();
            }
        })?;
        Ok(Box::new(keeper))
    }

    fn seed(&self) -> io::Result<u64> {
        Ok(rand::random())
    }
}
