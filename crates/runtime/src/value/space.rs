//! The region that objects live in: bump allocation from its free runs, and the write barrier.
//!
//! Places are counted in words. Every object begins on a granule, which is two words.
//!
//! A partial collection frees memory only in the runs that were handed out since the last one. So
//! it lists the holes in those runs, and small objects are cut from that list. When the list is
//! empty, a search of the bitmap goes on from where it stopped, and only a full collection sends it
//! back to the start. No ground is searched twice in between. A large object is placed by a search
//! of its own, and goes back to the bitmap when it is freed.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use super::marks::{Marks, masks};
use super::{Collection, POISON, Region, Value};

pub(crate) const GRANULE: usize = 2 * size_of::<Value>();
/// How many granules are handed out between two looks at the budget.
const CHUNK: usize = 2048;
/// The largest object, in words, that is cut from a run which others share.
pub(crate) const LARGEST_SMALL: usize = 64;
/// A word of marks has a bit for each granule of two words.
const WORDS_PER_MARK_WORD: usize = 128;
/// A hole of fewer granules than this costs more to use than it is worth, until memory is short.
const SHORTEST_HOLE: usize = 4;
/// A hole of this many granules has room for any small object.
const LONG_HOLE: usize = LARGEST_SMALL / 2;
/// Under stress, freed memory is left alone for about this many collections.
const QUARANTINE: usize = 512;

/// What the system must have granted beyond the words in use, so that a refusal of more can be
/// told to the program as a condition. Allocation itself cannot fail.
const SPARE_WORDS: usize = 1 << 20;

/// The right to reserve every address that a value and an index can reach. A process has only
/// enough addresses for so many at once.
struct FullSpan;

static FULL_SPANS: AtomicUsize = AtomicUsize::new(0);

impl FullSpan {
    const MOST: usize = 512;
    /// A place, a row's offset and a column are each below 2^32.
    const WORDS: u64 = 3 << 32;

    fn reserve() -> Option<(FullSpan, Region)> {
        let is_allowed =
            FULL_SPANS.fetch_add(1, Relaxed) < FullSpan::MOST && cfg!(any(unix, windows));
        let span = FullSpan;
        let words = usize::try_from(FullSpan::WORDS).ok().filter(|_| is_allowed)?;
        Some((span, Region::reserve(words)?))
    }
}

impl Drop for FullSpan {
    fn drop(&mut self) {
        FULL_SPANS.fetch_sub(1, Relaxed);
    }
}

/// Free words that are being handed out.
#[derive(Clone, Copy, Default)]
pub struct Run {
    pub next: usize,
    pub end: usize,
}

/// Which holes small objects are cut from.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum HolePolicy {
    /// Memory is short, so even one granule is worth using.
    Any,
    #[default]
    Usual,
    /// Nearly all that is allocated dies young, so speed counts for more than density.
    LongOnly,
}

/// Free runs of granules that the bitmap counts as taken, kept for small objects.
#[derive(Default)]
struct Holes {
    policy: HolePolicy,
    short: Vec<Range<usize>>,
    long: Vec<Range<usize>>,
    /// Those that have been handed out since the last collection.
    young: Vec<Range<usize>>,
    /// Where the search for more goes on.
    frontier: usize,
}

impl Holes {
    fn shortest(&self) -> usize {
        if self.policy == HolePolicy::Any { 1 } else { SHORTEST_HOLE }
    }

    fn add(&mut self, hole: Range<usize>) {
        if hole.len() >= LONG_HOLE {
            self.long.push(hole);
        } else if hole.len() >= self.shortest() {
            self.short.push(hole);
        }
    }

    /// A listed hole of at least `least` granules, cut to a chunk.
    fn take(&mut self, least: usize) -> Option<Range<usize>> {
        let takes_short = self.policy != HolePolicy::LongOnly;
        let short = self.short.pop_if(|hole| takes_short && hole.len() >= least);
        let mut hole = short.or_else(|| self.long.pop())?;
        if hole.len() > CHUNK {
            self.add(hole.start + CHUNK..hole.end);
            hole.end = hole.start + CHUNK;
        }
        push_joined(&mut self.young, hole.clone());
        Some(hole)
    }
}

fn push_joined(runs: &mut Vec<Range<usize>>, run: Range<usize>) {
    match runs.last_mut() {
        Some(last) if last.end == run.start => last.end = run.end,
        _ => runs.push(run),
    }
}

#[derive(Default)]
pub struct Space {
    pub words: Region,
    pub conses: Run,
    pub objects: Run,
    /// The granules that the last collection kept, and that have not been written since.
    /// During a collection, these are its marks.
    pub old: Marks,
    /// The granules that it kept and that have been written, so they may hold something newer.
    pub(super) changed: Vec<u32>,
    /// The granules that it kept, the listed holes, and the runs that have been handed out since.
    taken: Marks,
    holes: Holes,
    /// The runs that objects have had to themselves since then.
    young: Vec<Range<usize>>,
    /// For each power of two of granules: where to look for a run, and where this cycle's first was.
    searches: [(usize, Option<usize>); 32],
    pub(super) is_stressed: bool,
    collections: usize,
    _span: Option<FullSpan>,
}

impl Space {
    /// A space for `limit` bytes of live data, and the limit that the system can really bear.
    pub(super) fn new(limit: usize) -> (Space, usize) {
        // With the full span, not even a stale value in machine code can reach unmapped memory.
        let (span, words) = FullSpan::reserve().unzip();
        let words = words.unwrap_or_else(|| {
            let available = Region::reserve_up_to(limit / 4 * 3 + (3 << 21)).capacity();
            // The rest is for the stack, and for tables and buffers, which grow by doubling.
            Region::reserve_up_to(available / 3)
        });
        let marks = || Marks(Region::reserve_up_to(words.capacity().div_ceil(WORDS_PER_MARK_WORD)));
        let space = Space { old: marks(), taken: marks(), words, _span: span, ..Space::default() };
        let bearable = space.usable().saturating_mul(size_of::<Value>()) / 7 * 5;
        (space, limit.min(bearable))
    }

    /// The words that a program may fill. The rest are for telling it that it has.
    pub(super) fn usable(&self) -> usize {
        self.words.capacity().min(u32::MAX as usize) / 8 * 7
    }

    /// Whether an object of `size` words can be placed.
    pub(super) fn has_room(&self, size: usize) -> bool {
        self.may_reach(self.words.len().saturating_add(size))
            || self.may_reach(self.taken.clear_run(0, size.div_ceil(2), size.div_ceil(2)).end * 2)
    }

    /// Whether a program may use the words up to `end`.
    pub(super) fn may_reach(&self, end: usize) -> bool {
        let wanted = end.saturating_add(SPARE_WORDS).min(self.words.capacity());
        let is_committed = |marks: &Marks| marks.0.commit(wanted.div_ceil(WORDS_PER_MARK_WORD));
        end <= self.usable()
            && (wanted <= self.words.len()
                || self.words.commit(wanted)
                    && is_committed(&self.old)
                    && is_committed(&self.taken))
    }

    /// Takes a run of at least `size` words, which is even.
    pub(super) fn claim(&mut self, size: usize) -> Run {
        // Under stress each object has its own run, so that it can be poisoned and left alone.
        let is_alone = size > LARGEST_SMALL || self.is_stressed;
        let run = if is_alone { self.claim_exactly(size / 2) } else { self.claim_hole(size / 2) };
        Run { next: run.start * 2, end: run.end * 2 }
    }

    fn claim_hole(&mut self, least: usize) -> Range<usize> {
        loop {
            if let Some(hole) = self.holes.take(least) {
                return hole;
            }
            let found = self.taken.clear_run(self.holes.frontier, self.holes.shortest(), CHUNK);
            self.holes.frontier = found.end;
            self.take(found.clone());
            self.holes.add(found);
        }
    }

    fn claim_exactly(&mut self, granules: usize) -> Range<usize> {
        let (from, first) = &mut self.searches[granules.ilog2() as usize];
        let run = self.taken.clear_run(*from, granules, granules);
        (*from, *first) = (run.end, first.or(Some(run.start)));
        self.take(run.clone());
        push_joined(&mut self.young, run.clone());
        run
    }

    /// Marks a free run as taken, and grows the region to hold it.
    fn take(&mut self, run: Range<usize>) {
        if run.end * 2 > self.words.len() {
            let length = run.end.div_ceil(64);
            self.words.set_length(length * WORDS_PER_MARK_WORD);
            self.taken.0.set_length(length);
            self.old.0.set_length(length);
        }
        self.taken.set_all(run);
    }

    /// Writes a word of an object that may be old.
    #[inline(always)]
    pub fn store(&mut self, place: usize, value: Value) {
        self.words[place] = value;
        if !value.is_fixnum() && self.old.get(place / 2) {
            self.note_change(place);
        }
    }

    /// The write barrier: the next collection will look at this old word's granule.
    #[cold]
    #[inline(never)]
    pub(crate) fn note_change(&mut self, place: usize) {
        self.old.clear(place / 2);
        self.changed.push((place / 2) as u32);
    }

    /// The write barrier, for words that were written together.
    #[inline]
    pub(crate) fn note_changes(&mut self, places: Range<usize>) {
        // Usually they are few and young, and one word of marks shows that.
        let word = places.start / WORDS_PER_MARK_WORD;
        if places.end / WORDS_PER_MARK_WORD != word || self.old.words().get(word) != Some(&0) {
            self.note_old_changes(places);
        }
    }

    fn note_old_changes(&mut self, places: Range<usize>) {
        for (word, mask) in masks(places.start / 2..places.end.div_ceil(2)) {
            while let bits @ 1.. = self.old.words()[word] & mask {
                self.note_change(2 * (word * 64 + bits.trailing_zeros() as usize));
            }
        }
    }

    /// Frees what has not been marked. Nothing is visited: the clear runs are handed out again.
    pub(super) fn sweep(&mut self, kind: Collection, policy: HolePolicy) {
        if kind == Collection::Full {
            self.holes = Holes::default();
            self.young.clear();
            self.young.push(0..self.words.len() / 2);
        }
        self.holes.policy = policy;
        for run in std::mem::take(&mut self.holes.young).into_iter().rev() {
            self.old.clear_runs_in(run).for_each(|hole| self.holes.add(hole));
        }
        for (word, mask) in self.young.drain(..).flat_map(masks) {
            let freed = self.taken.words()[word] & !self.old.words()[word] & mask;
            self.taken.words_mut()[word] &= !freed;
            if self.is_stressed && freed != 0 {
                let granules = self.words[word * WORDS_PER_MARK_WORD..][..WORDS_PER_MARK_WORD]
                    .chunks_mut(2)
                    .zip(0..);
                granules.filter(|(_, bit)| freed >> bit & 1 == 1).for_each(|(g, _)| g.fill(POISON));
            }
        }
        (self.conses, self.objects) = Default::default();
        self.collections += 1;
        let starts_over = match self.is_stressed {
            true => self.collections.is_multiple_of(QUARANTINE),
            false => kind == Collection::Full,
        };
        for (from, first) in &mut self.searches {
            let again = first.take().filter(|_| !self.is_stressed).unwrap_or(*from);
            *from = if starts_over { 0 } else { again };
        }
    }
}

#[cfg(all(test, unix, target_pointer_width = "64"))]
mod tests {
    use super::*;

    #[test]
    fn a_space_that_is_dropped_gives_its_span_back() {
        for _ in 0..2 * FullSpan::MOST {
            assert_eq!(Space::new(1 << 20).0.words.capacity() as u64, FullSpan::WORDS);
        }
    }
}
