//! The web page, as the system that a program runs on.

use std::any::Any;
use std::cell::{Cell, RefCell};
use std::io;
use std::path::{Path, PathBuf};
use std::rc::{Rc, Weak};
use std::time::Duration;

use serde_json::{Value as Json, json};

use super::disk::{self, Disk};
use super::mail;
use course::grade::Alarm;
use runtime::system::{
    Bell, Change, Clock, Entry, Folder, OpenFile, Opening, Output, Progress, Side, System,
    heartbeat,
};
use runtime::value::{Interrupts, Request};
use stdlib::streams::PendingOutput;

// SAFETY: `web/src/instance.ts` defines these. Only `wait` enters the module, to call
// `rlisp_reserve`, and it writes only to the buffer that this gives.
#[link(wasm_import_module = "page")]
unsafe extern "C" {
    #[link_name = "send"]
    safe fn send_bytes(start: *const u8, length: usize);
    /// True if it is time to look for mail.
    safe fn tick() -> bool;
    /// Whether the browser can suspend the module.
    pub(super) safe fn can_wait() -> bool;
    /// Suspends the module until the page has written some mail, or gives false after so long.
    safe fn wait(milliseconds: f64) -> bool;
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
    /// The request or the mail that the page wrote last.
    static WRITTEN: RefCell<Vec<u8>> = RefCell::default();
    /// How long programs have stood in the debugger, which no time limit counts.
    static TIME_STOPPED: Cell<Duration> = Cell::default();
    static DEADLINES: RefCell<Vec<Weak<Deadline>>> = RefCell::default();
    /// An unfinished line must reach the page too, since the worker may be ended without warning.
    pub static UNWRITTEN: RefCell<PendingOutput> = RefCell::default();
}

/// Where the page is to write `length` bytes.
#[unsafe(no_mangle)]
extern "C" fn rlisp_reserve(length: usize) -> *mut u8 {
    WRITTEN.with_borrow_mut(|written| {
        written.resize(length, 0);
        written.as_mut_ptr()
    })
}

pub(super) fn take_written() -> Vec<u8> {
    WRITTEN.take()
}

pub(super) fn wait_for_mail(patience: Duration) -> Option<Vec<u8>> {
    let has_mail = wait(patience.as_secs_f64() * 1000.0);
    // There is no heartbeat while a program waits.
    Deadline::ring_those_due();
    has_mail.then(take_written)
}

/// The program's clock stands still while `body` runs.
pub(super) fn off_the_clock(body: impl FnOnce()) {
    let began = now();
    body();
    TIME_STOPPED.set(TIME_STOPPED.get() + now().saturating_sub(began));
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
        if tick() {
            mail::collect(Duration::ZERO);
        }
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
    duration(steady_milliseconds()).saturating_sub(TIME_STOPPED.get())
}

fn duration(milliseconds: f64) -> Duration {
    Duration::try_from_secs_f64(milliseconds / 1000.0).unwrap_or_default()
}

/// Asks for the profiler's samples, for as long as the result is kept.
pub(super) fn start_sampling(interrupts: Interrupts) -> Rc<dyn Any> {
    Deadline::after(Duration::ZERO, move || interrupts.request(Request::Sample))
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

/// What a program has of the page's console.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Console {
    Absent,
    #[default]
    OutputOnly,
    Interactive,
}

#[derive(Debug, Default)]
pub(super) struct Page {
    pub disk: Disk,
    pub console: Console,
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
        if self.console != Console::Absent {
            send(&json!({ "kind": "output", "stream": stream, "text": text }));
        }
        Ok(())
    }
    fn has_input(&self, patience: Duration) -> bool {
        self.console != Console::Interactive || mail::has_input(patience)
    }
    fn input(&self) -> io::Result<Vec<u8>> {
        Ok(mail::take_input().into())
    }
    /// The console echoes what is typed, as a terminal does.
    fn is_terminal(&self, _side: Side) -> bool {
        self.console == Console::Interactive
    }
    /// But it has no escape sequences.
    fn environment_variable(&self, name: &str) -> Option<String> {
        (name == "NO_COLOR").then(|| "1".into())
    }
    fn show_progress(&self, progress: Option<Progress>) {
        match progress {
            Some(Progress::Fraction { work, done, total }) => send_progress(work, done, total),
            Some(Progress::Message(text)) => send(&json!({ "kind": "status", "text": text })),
            None => {}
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
    fn sleep(&self, length: Duration) {
        mail::collect(length);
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
