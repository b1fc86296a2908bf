//! The system that a debugged program runs on: this machine, with the editor's debug console in
//! place of standard input and output, which the protocol has taken.

use std::any::Any;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Once, PoisonError};
use std::time::Duration;
use std::{fmt, io};

use super::Link;
use super::protocol::output;
use runtime::system::{
    self, Bell, Change, Clock, Entry, Folder, OpenFile, Opening, Output, System,
};

const INPUT_HINT: &str = "\n(The program is waiting for input. Type it in the debug console.)\n";

pub(super) struct DebugConsole {
    machine: Arc<dyn System>,
    link: Arc<Link>,
    hint: Once,
}

impl DebugConsole {
    pub fn new(link: Arc<Link>) -> DebugConsole {
        DebugConsole { machine: system::usual(), link, hint: Once::new() }
    }
}

impl fmt::Debug for DebugConsole {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str("DebugConsole")
    }
}

impl System for DebugConsole {
    fn print(&self, to: Output, text: &str) -> io::Result<()> {
        output(if let Output::Errors = to { "stderr" } else { "stdout" }, text);
        Ok(())
    }

    fn has_input(&self, patience: Duration) -> bool {
        let mut shared = self.link.lock();
        if shared.input.is_empty() && !patience.is_zero() {
            shared.awaits_input = true;
            self.hint.call_once(|| output("console", INPUT_HINT));
            let waited = self.link.changed.wait_timeout(shared, patience);
            (shared, _) = waited.unwrap_or_else(PoisonError::into_inner);
        }
        !shared.input.is_empty()
    }

    fn input(&self) -> io::Result<Vec<u8>> {
        let mut shared = self.link.wait_until(|shared| !shared.input.is_empty());
        shared.awaits_input = false;
        Ok(std::mem::take(&mut shared.input).into_bytes())
    }

    fn folder(&self, which: Folder) -> Option<PathBuf> {
        self.machine.folder(which)
    }
    fn inspect(&self, path: &Path) -> io::Result<Entry> {
        self.machine.inspect(path)
    }
    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.machine.list(folder)
    }
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.machine.read(path, limit)
    }
    fn open_input(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        self.machine.open_input(path)
    }
    fn open(&self, path: &Path, how: Opening, is_input: bool) -> io::Result<Box<dyn OpenFile>> {
        self.machine.open(path, how, is_input)
    }
    fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        self.machine.change(path, change)
    }
    fn environment_variable(&self, name: &str) -> Option<String> {
        self.machine.environment_variable(name)
    }
    fn time(&self, clock: Clock) -> io::Result<Duration> {
        self.machine.time(clock)
    }
    fn seconds_west(&self, at: i64) -> i32 {
        self.machine.seconds_west(at)
    }
    fn sleep(&self, length: Duration) {
        self.machine.sleep(length);
    }
    fn set_alarm(&self, delay: Duration, ring: Bell) -> io::Result<Box<dyn Any>> {
        self.machine.set_alarm(delay, ring)
    }
    fn seed(&self) -> io::Result<u64> {
        self.machine.seed()
    }
}
