//! Landmarks, which cut a few long traces into many short ones.
//!
//! One trace brings a single passage to each undecided edge, which is too little to decide it. But
//! in a machine that loops, a long enough word nearly always leads to one state, wherever it
//! starts. So the first construction lets a trace begin after occurrences of one such word.

use super::work::{BATCH, Workspace, is_chosen};

/// Traces are long when they have this many bytes on average.
pub(super) const LONG: usize = 256;

/// The most bytes in a landmark.
pub(super) const LONGEST: usize = 12;

/// A landmark is the longest word at its place that occurs often enough: `ENOUGH` times, but at
/// most once in `CLOSEST` bytes and at least once in `FARTHEST`.
const ENOUGH: usize = 600;
const CLOSEST: usize = 32;
const FARTHEST: usize = 512;

/// The word of `length` bytes that ends at a place in the log. By default there is none.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Landmark {
    place: usize,
    length: usize,
}

impl Landmark {
    pub(super) fn exists(&self) -> bool {
        self.length > 0
    }

    /// Whether a trace begins at `place`. Half of the occurrences are passed over, so that the
    /// edges along the word have futures too.
    #[inline]
    pub(super) fn is_at(&self, log: &[u8], place: usize) -> bool {
        self.exists() && self.matching(log, place) == self.length && is_chosen(place, 1)
    }

    /// How many of the bytes before `place` match the end of the word.
    #[inline(never)]
    fn matching(&self, log: &[u8], place: usize) -> usize {
        let before = |place: usize, back: usize| log.get(place.wrapping_sub(back + 1));
        (0..self.length).take_while(|&back| before(place, back) == before(self.place, back)).count()
    }
}

/// Counts how often each ending of the word in the middle of the log occurs.
#[derive(Clone, Copy, Debug)]
pub(super) struct Search {
    word: Landmark,
    next: usize,
    occurrences: [u32; LONGEST],
}

impl Search {
    pub(super) fn new(log: &[u8]) -> Self {
        // The last byte of a token is the one below 0x80.
        let last = (log.len() / 2..log.len()).find(|&at| log.get(at) < Some(&0x80)).unwrap_or(0);
        Self {
            word: Landmark { place: last + 1, length: LONGEST },
            next: 0,
            occurrences: [0; LONGEST],
        }
    }

    pub(super) fn step(&mut self, work: &mut Workspace) -> Option<Landmark> {
        let bytes = work.log.len();
        for place in self.next..bytes.min(self.next + BATCH) {
            let matching = self.word.matching(work.log, place);
            self.occurrences.iter_mut().take(matching).for_each(|count| *count += 1);
        }
        (self.next, work.spent) = (self.next + BATCH, work.spent + BATCH);
        let needed = ENOUGH.min(bytes / CLOSEST).max(bytes / FARTHEST) as u32;
        let length = self.occurrences.iter().take_while(|&&count| count >= needed).count().max(1);
        (self.next >= bytes).then_some(Landmark { length, ..self.word })
    }
}
