//! The web page, as the system that a program runs on.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::disk::{self, Disk};
use course::grade::Alarm;
use runtime::system::{
    Bell, Change, Clock, Entry, Folder, OpenFile, Opening, Output, Progress, System, heartbeat,
};
use runtime::value::{Interrupts, Request};
use stdlib::streams::PendingOutput;

// SAFETY: `web/src/instance.ts` defines these. None writes to the module's memory, or enters it.
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    #[link_name = "send"]
    safe fn send_bytes(start: *const u8, length: usize);
    safe fn tick();
    safe fn steady_milliseconds() -> f64;
    safe fn calendar_milliseconds() -> f64;
    safe fn minutes_west(milliseconds: f64) -> f64;
    safe fn random() -> f64;
}

/// Rings at each heartbeat from `due` on, for as long as whoever set it keeps it.
struct Deadline {
    due: Duration,
    ring: Box<dyn Fn()>,
}

thread_local! {
    static DEADLINES: RefCell<Vec<Weak<Deadline>>> = RefCell::default();
    /// An unfinished line must reach the page too, since Stop ends the worker without warning.
    pub static UNWRITTEN: RefCell<PendingOutput> = RefCell::default();
}

pub(super) fn send(json: &Json) {
    let text = json.to_string();
    send_bytes(text.as_ptr(), text.len());
}

pub(super) fn send_progress(label: &str, done: u64, total: u64) {
    send(&json!({ "kind": "progress", "label": label, "done": done, "total": total }));
}

pub(super) fn start() {
    heartbeat::LISTENER.set(|| {
        Deadline::ring_those_due();
        _ = UNWRITTEN.with_borrow(|output| output.flush(&Page::default()));
        tick();
    });
}

impl Deadline {
    fn after(delay: Duration, ring: impl Fn() + 'static) -> Rc<Deadline> {
        let deadline = Rc::new(Deadline { due: now().saturating_add(delay), ring: Box::new(ring) });
        DEADLINES.with_borrow_mut(|deadlines| {
            deadlines.retain(|deadline| deadline.strong_count() > 0);
            deadlines.push(Rc::downgrade(&deadline));
        });
        deadline
    }

    fn ring_those_due() {
        DEADLINES.with_borrow(|deadlines| {
            let kept = deadlines.iter().filter_map(Weak::upgrade);
            kept.filter(|deadline| now() >= deadline.due).for_each(|deadline| (deadline.ring)());
        });
    }
}

fn now() -> Duration {
    duration(steady_milliseconds())
}

fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default()
}

#[derive(Default)]
pub(super) struct Timer(Cell<Option<Rc<Deadline>>>);

impl Alarm for Timer {
    fn now(&self) -> Duration {
        now()
    }

    fn set(&self, allowed: Duration, interrupts: Interrupts) {
        self.0.set(Some(Deadline::after(allowed, move || interrupts.request(Request::Timeout))));
    }

    fn clear(&self) {
        self.0.take();
    }
}

#[derive(Debug, Default)]
pub(super) struct Page {
    pub disk: Disk,
    /// What is printed goes nowhere.
    pub is_silent: bool,
}

impl System for Page {
    fn folder(&self, _which: Folder) -> Option<PathBuf> {
        Some(disk::HOME.into())
    }
    fn inspect(&self, path: &Path) -> io::Result<Entry> {
        self.disk.inspect(path)
    }
    fn list(&self, folder: &Path) -> io::Result<Vec<String>> {
        self.disk.list(folder)
    }
    fn read(&self, path: &Path, limit: usize) -> io::Result<Vec<u8>> {
        self.disk.read(path, limit)
    }
    fn open_input(&self, path: &Path) -> io::Result<Box<dyn OpenFile>> {
        self.disk.open_input(path)
    }
    fn open(&self, path: &Path, how: Opening, _is_input: bool) -> io::Result<Box<dyn OpenFile>> {
        self.disk.open(path, how)
    }
    fn change(&self, path: &Path, change: Change) -> io::Result<()> {
        self.disk.change(path, change)
    }

    fn print(&self, to: Output, text: &str) -> io::Result<()> {
        let stream = if matches!(to, Output::Standard) { "standard" } else { "errors" };
        if !self.is_silent {
            send(&json!({ "kind": "output", "stream": stream, "text": text }));
        }
        Ok(())
    }
    fn show_progress(&self, progress: Option<Progress>) {
        if let Some(Progress::Fraction { work, done, total }) = progress {
            send_progress(work, done, total);
        }
    }

    fn time(&self, clock: Clock) -> io::Result<Duration> {
        Ok(match clock {
            Clock::Calendar => duration(calendar_milliseconds()),
            Clock::Steady | Clock::Processor => now(),
        })
    }
    fn seconds_west(&self, at: i64) -> i32 {
        minutes_west(at as f64 * 1000.0) as i32 * 60
    }
    fn set_alarm(&self, delay: Duration, ring: Bell) -> io::Result<Box<dyn Any>> {
        let unrung = Cell::new(Some(ring));
        Ok(Box::new(Deadline::after(delay, move || {
            unrung.take().into_iter().for_each(|ring| ring())
        })))
    }
    fn seed(&self) -> io::Result<u64> {
        Ok(random().to_bits())
    }
}
