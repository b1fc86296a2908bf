//! A bit for each granule of the heap.

use std::ops::Range;

use super::Region;

#[derive(Default)]
pub struct Marks(pub Region);

/// Each word that has bits of `range`, with those bits.
#[inline(always)]
pub(crate) fn masks(
    Range { start, end }: Range<usize>,
) -> impl DoubleEndedIterator<Item = (usize, u64)> {
    (start / 64..end.div_ceil(64)).map(move |word| {
        let (below, above) =
            (start.saturating_sub(word * 64), (word * 64 + 64).saturating_sub(end));
        (word, u64::MAX << below & u64::MAX >> above)
    })
}

impl Marks {
    #[inline(always)]
    pub fn words(&self) -> &[u64] {
        bytemuck::cast_slice(&self.0)
    }

    #[inline(always)]
    pub(crate) fn words_mut(&mut self) -> &mut [u64] {
        bytemuck::cast_slice_mut(&mut self.0)
    }

    #[inline(always)]
    pub fn get(&self, index: usize) -> bool {
        self.words().get(index / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// Sets a mark, and says whether it was clear.
    #[inline(always)]
    pub fn set(&mut self, index: usize) -> bool {
        let (word, bit) = (&mut self.words_mut()[index / 64], 1 << (index % 64));
        std::mem::replace(word, *word | bit) & bit == 0
    }

    pub fn clear(&mut self, index: usize) {
        self.words_mut()[index / 64] &= !(1 << (index % 64));
    }

    #[inline(always)]
    pub(crate) fn set_all(&mut self, range: Range<usize>) {
        masks(range).for_each(|(word, mask)| self.words_mut()[word] |= mask);
    }

    /// The first run of at least `least` clear marks at or after `from`, cut to `most`.
    /// All beyond the end count as clear.
    pub(crate) fn clear_run(&self, mut from: usize, least: usize, most: usize) -> Range<usize> {
        let known = self.words().len() * 64;
        loop {
            let start = self.first(from..known, false).unwrap_or(known.max(from));
            from = self.first(start..known.min(start + most), true).unwrap_or(start + most);
            if from - start >= least {
                return start..from;
            }
        }
    }

    /// The runs of clear marks inside `range`.
    pub(crate) fn clear_runs_in(
        &self,
        mut range: Range<usize>,
    ) -> impl Iterator<Item = Range<usize>> {
        std::iter::from_fn(move || {
            let start = self.first(range.clone(), false)?;
            range.start = self.first(start..range.end, true).unwrap_or(range.end);
            Some(start..range.start)
        })
    }

    #[inline(always)]
    fn first(&self, range: Range<usize>, is_set: bool) -> Option<usize> {
        let (words, flip) = (self.words(), if is_set { 0 } else { u64::MAX });
        let mut index = range.start;
        while index < range.end {
            let found = (words[index / 64] ^ flip) >> (index % 64);
            if found != 0 {
                return Some(index + found.trailing_zeros() as usize).filter(|&at| at < range.end);
            }
            index = (index | 63) + 1;
        }
        None
    }
}
