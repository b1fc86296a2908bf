//! The sign of progress on standard error, which shows only if that is a terminal.

use std::sync::Mutex;

use indicatif::{ProgressBar, ProgressStyle};

use crate::system::{Progress, locked};

static SHOWN: Mutex<Option<ProgressBar>> = Mutex::new(None);

pub(super) fn show(progress: Option<Progress>) {
    let mut shown = locked(&SHOWN);
    match progress {
        // Dropping a bar clears it.
        None => *shown = None,
        Some(Progress::Message(message)) => {
            let spinner = shown.get_or_insert_with(ProgressBar::new_spinner);
            spinner.set_message(message.to_string());
            spinner.tick();
        }
        Some(Progress::Fraction { work, done, total }) => {
            shown.take_if(|bar| bar.length() != Some(total));
            shown.get_or_insert_with(|| new_bar(work, total)).set_position(done);
        }
    }
}

fn new_bar(work: &str, total: u64) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {bar:30} {percent:>3}%");
    let bar = ProgressBar::new(total).with_style(style.expect("the template is well formed"));
    bar.with_message(work.to_string())
}
