//! The bytes of an open file, with a buffer for those that have been read ahead.

use std::io::{self, Cursor, ErrorKind, SeekFrom};
use std::time::Duration;

use super::failure::{Attempt, Failure};
use runtime::system::OpenFile;

/// Reads begin small and double, so that neither a peek nor a long run of them wastes much.
const SMALLEST_READ: usize = 2 << 10;
pub(super) const LARGEST_READ: usize = 64 << 10;
/// How many bytes that have been taken stay in the buffer, to be put back or looked at again.
const KEPT_BYTES: usize = 256;

pub(super) struct Channel {
    /// Its position is that of the end of `buffer`.
    file: Box<dyn OpenFile>,
    buffer: Vec<u8>,
    /// How much of `buffer` has been taken.
    taken: usize,
}

impl Channel {
    pub fn new(file: Box<dyn OpenFile>) -> Channel {
        Channel { file, buffer: Vec::new(), taken: 0 }
    }

    /// The bytes that have been read ahead.
    #[inline]
    pub fn at_hand(&self) -> &[u8] {
        &self.buffer[self.taken..]
    }

    #[inline]
    pub fn take(&mut self, count: usize) {
        self.taken += count;
    }

    pub fn put_back(&mut self, count: usize) -> io::Result<()> {
        if count <= self.taken {
            self.taken -= count;
            return Ok(());
        }
        let position = self.position()?.saturating_sub(count as u64);
        self.seek(SeekFrom::Start(position))
    }

    /// Adds to the bytes at hand, and says whether the file had any. It may have more later.
    pub fn fetch(&mut self) -> Attempt<bool> {
        if !self.file.has_input(Duration::ZERO) {
            return Err(Failure::WouldWait);
        }
        let wanted = (2 * self.buffer.len()).clamp(SMALLEST_READ, LARGEST_READ);
        let spent = self.taken.saturating_sub(KEPT_BYTES);
        self.buffer.drain(..spent);
        self.taken -= spent;

        let kept = self.buffer.len();
        self.buffer.resize(kept + wanted, 0);
        let read = self.file.read(&mut self.buffer[kept..]);
        self.buffer.truncate(kept + read.as_ref().map_or(0, |&count| count));
        match read {
            Ok(count) => Ok(count > 0),
            Err(error) if error.kind() == ErrorKind::Interrupted => Err(Failure::WouldWait),
            Err(error) => Err(error.into()),
        }
    }

    /// Fetches until `count` bytes are at hand, and says whether the file had that many.
    #[inline]
    pub fn has(&mut self, count: usize) -> Attempt<bool> {
        while self.at_hand().len() < count {
            if !self.fetch()? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Returns once `fetch` would not fail for want of input, or `patience` has run out.
    pub fn wait(&self, patience: Duration) {
        self.file.has_input(patience);
    }

    /// A few of the bytes before the position, and as many after it as come without waiting.
    pub fn surroundings(&mut self) -> Attempt<&[u8]> {
        if self.taken == 0
            && let Ok(position @ 1..) = self.position()
        {
            let before = position.min(KEPT_BYTES as u64) as usize;
            self.put_back(before)?;
            self.has(before)?;
            self.take(before.min(self.buffer.len()));
        }
        match self.has(LARGEST_READ) {
            Ok(_) | Err(Failure::WouldWait) => {}
            Err(failure) => return Err(failure),
        }
        // Only an ASCII byte is sure not to be the middle of a character.
        let start = self.buffer[..self.taken].iter().position(u8::is_ascii);
        Ok(&self.buffer[start.unwrap_or(self.taken)..])
    }

    pub fn write(&mut self, bytes: &[u8]) -> io::Result<()> {
        if !self.buffer.is_empty() {
            // A pipe or a terminal has no position to return to, and keeps what was read ahead.
            _ = self.position().and_then(|position| self.seek(SeekFrom::Start(position)));
        }
        self.file.write_all(bytes)
    }

    pub fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }

    pub fn position(&mut self) -> io::Result<u64> {
        Ok(self.file.stream_position()?.saturating_sub(self.at_hand().len() as u64))
    }

    /// `place` counts from the start or from the end.
    pub fn seek(&mut self, place: SeekFrom) -> io::Result<()> {
        self.file.seek(place)?;
        self.buffer.clear();
        self.taken = 0;
        Ok(())
    }

    pub fn length(&mut self) -> io::Result<u64> {
        self.file.length()
    }

    /// A file that cannot be written out in full is treated as aborted.
    pub fn close(&mut self, abort: bool) -> io::Result<()> {
        let flushed = self.flush();
        let closed = Channel::new(Box::new(Cursor::new(Vec::new())));
        std::mem::replace(self, closed).file.close(!abort && flushed.is_ok())?;
        if abort { Ok(()) } else { flushed }
    }
}
