//! The files that need attention if the process is ended without unwinding.

use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, Weak};

use tempfile::NamedTempFile;

use crate::system::locked;

type Buffered = Mutex<BufWriter<File>>;

static BUFFERED: Mutex<Vec<Weak<Buffered>>> = Mutex::new(Vec::new());
static TEMPORARY: Mutex<Vec<PathBuf>> = Mutex::new(Vec::new());

/// Gives `file` a buffer that [`flush_files`] can reach.
pub(super) fn buffered(file: File) -> Arc<Buffered> {
    let file = Arc::new(Mutex::new(BufWriter::new(file)));
    let mut all = locked(&BUFFERED);
    all.retain(|other| other.strong_count() > 0);
    all.push(Arc::downgrade(&file));
    file
}

/// Writes out what each open file has buffered. A pipe that nobody reads makes this wait.
pub fn flush_files() {
    let files: Vec<_> = locked(&BUFFERED).iter().filter_map(Weak::upgrade).collect();
    files.iter().for_each(|file| _ = locked(file).flush());
}

/// For just before the process ends: whoever tries to make another waits for good.
pub fn remove_temporary_files() {
    let paths = locked(&TEMPORARY);
    paths.iter().for_each(|path| _ = fs::remove_file(path));
    std::mem::forget(paths);
}

/// A file that is removed when this is dropped, or by [`remove_temporary_files`].
pub struct Temporary(PathBuf);

impl Temporary {
    pub fn new(folder: &Path, prefix: &str) -> io::Result<(File, Temporary)> {
        let mut paths = locked(&TEMPORARY);
        let (file, path) = NamedTempFile::with_prefix_in(prefix, folder)?.keep()?;
        paths.push(path.clone());
        Ok((file, Temporary(path)))
    }

    pub fn path(&self) -> &Path {
        &self.0
    }

    /// Puts the file in the place of `target`.
    pub fn persist(self, target: &Path) -> io::Result<()> {
        fs::rename(self.path(), target)
    }
}

impl Drop for Temporary {
    fn drop(&mut self) {
        let mut paths = locked(&TEMPORARY);
        _ = fs::remove_file(self.path());
        paths.retain(|path| path != self.path());
    }
}
