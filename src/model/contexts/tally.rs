//! Fitting contexts to traffic, in fixed memory and in short steps.
//!
//! 1. Each event is counted in a hash table, by its state, its history and its outcome. Whenever
//!    the table is full, all histories lose their earliest symbol.
//! 2. Those counts are summed into the counts of all shorter histories.
//! 3. From the shortest history on, a context is kept if its counts are much likelier as draws from
//!    a Pólya urn around what the shorter ones predict, than by that prediction itself.

use bytemuck::{Pod, Zeroable};

use super::{CONTEXT_DEPTH, Context, Cursor, END};
use crate::memory::{Arena, Cells};
use crate::{Dfa, State, Symbol};

/// The weights that an urn may have. A context gets the one that explains its counts best.
const WEIGHTS: [u16; 4] = [2, 16, 128, 1024];

/// The evidence that a context needs, in nats. With less, models grow and predict no better.
const EVIDENCE: f64 = 3.;

/// What all of them need beyond that. Chance alone gives any large model a few.
const WORTHWHILE: f64 = 16.;

/// The contexts of a fit take less than 512 KiB.
const MOST_WORDS: usize = 2 * u16::MAX as usize;

/// The outcome of the cell that sums up a context.
const ALL: Symbol = END - 1;

/// The link that ends a list.
const NONE: u32 = u32::MAX;

/// The count of one outcome in one context, or of all.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Cell {
    place: Cursor,
    outcome: Symbol,
    /// Where the outcome leads. For [`ALL`] it is the number of outcomes.
    target: State,
    count: u32,
    /// The next cell in its bucket.
    next: u32,
    /// The next outcome in its context. For [`ALL`] it is the first.
    sibling: u32,
    /// The cell of the same outcome after a history that is one shorter.
    shorter: u32,
    /// What the contexts that are kept predict for it.
    probability: f32,
}

/// The memory of a [`Tally`]. The same words must be lent for every step.
pub(crate) struct TallyRoom<'a> {
    /// The contexts that are kept. They begin with the first of the words.
    records: &'a mut [u32],
    buckets: &'a mut [u32],
    cells: &'a mut [Cell],
    /// The most cells that events are counted in.
    leaves: usize,
}

impl<'a> TallyRoom<'a> {
    /// The room for a fit to about so many `events`.
    pub fn new(words: &'a mut [u32], events: usize) -> Self {
        // With more cells, most histories would come only once. Those take time and tell nothing.
        let (part, leaves) = (words.len() / 16, events.min(1024) + events / 4 + 1);
        let mut arena = Arena::new(words);
        let records = arena.carve(MOST_WORDS.min(2 * part));
        Self { records, buckets: arena.carve(part.min(4 * leaves)), cells: arena.rest(), leaves }
    }

    /// The most cells that events can be counted in, so that all their sums have room.
    fn capacity(&self, depth: usize) -> usize {
        self.leaves.min(self.cells.len() / (2 * depth + 2).max(1))
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Phase {
    /// Empty the buckets, and then put the cells back with histories of the present depth.
    #[default]
    Clear,
    Refile,
    Count,
    Sum,
    /// Look for the next context, try a weight on each of its outcomes, and predict each of them.
    Seek,
    Weigh,
    Predict,
    Done,
}

/// The state of a fit.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Tally {
    phase: Phase,
    /// The symbols that the histories have lost.
    lost: u8,
    /// The rank of the weight that is being tried, and the best so far. Zero if none will do.
    trial: u8,
    weight: u16,
    /// The cells in use, and those that were before they were refiled.
    used: u32,
    unfiled: u32,
    /// The bucket or the cell at hand, and the outcome at hand if that cell is a context.
    next: u32,
    outcome: u32,
    /// The evidence for the weight that is being tried, and for the best.
    evidence: f64,
    best: f64,
    /// What the contexts that are kept had to spare.
    gain: f64,
    /// The words of the contexts that have been kept.
    written: u32,
}

impl Tally {
    /// Whether it takes events now. If not, [`Self::step`] has work to do.
    pub fn is_counting(&self) -> bool {
        self.phase == Phase::Count
    }

    /// The words of the contexts, once they are fitted.
    pub fn written(&self) -> Option<usize> {
        let written = if self.gain > WORTHWHILE { self.written as usize } else { 0 };
        (self.phase == Phase::Done).then_some(written)
    }

    fn depth(&self) -> usize {
        CONTEXT_DEPTH - usize::from(self.lost)
    }

    /// Counts `weight` passages at `cursor`, which moves on, unless its state forbids the outcome.
    /// A passage whose history is not known counts for nothing.
    #[inline]
    pub fn count(
        &mut self,
        room: &mut TallyRoom,
        (dfa, cursor): (Dfa, &mut Cursor),
        outcome: Symbol,
        weight: u32,
    ) -> bool {
        let place = cursor.cut(self.depth());
        let is_counted = weight > 0 && cursor.history.last() != Some(&super::BLANK);
        let (bucket, index) = room.find(place, outcome);
        let target = match room.cells.get_mut(index as usize) {
            Some(cell) if is_counted => {
                cell.count = cell.count.saturating_add(weight);
                cell.target
            }
            _ => {
                let end = || (outcome == END && dfa.is_accepting(place.state)).then_some(0);
                let Some(target) = dfa.next(place.state, outcome).or_else(end) else {
                    return false;
                };
                if is_counted {
                    self.insert(room, bucket, Cell { target, ..Cell::new(place, outcome, weight) });
                    self.make_room(room);
                }
                target
            }
        };
        *cursor = cursor.then(outcome, target);
        true
    }

    /// There are no more events.
    pub fn finish(&mut self) {
        (self.phase, self.next) = (Phase::Sum, 0);
    }

    /// Does a little, and says how much, in units of about what it takes to follow an edge.
    pub fn step(&mut self, room: &mut TallyRoom) -> u32 {
        match self.phase {
            Phase::Clear => {
                let rest = room.buckets.get_mut(self.next as usize..).unwrap_or_default();
                rest.iter_mut().take(32).for_each(|bucket| *bucket = NONE);
                self.next += 32;
                if rest.len() <= 32 {
                    (self.phase, self.next, self.unfiled, self.used) =
                        (Phase::Refile, 0, self.used, 0);
                }
            }
            Phase::Refile if self.next < self.unfiled => {
                let cell = room.cells.at(self.next as usize);
                self.add(room, Cell { place: cell.place.cut(self.depth()), ..cell });
                self.next += 1;
            }
            Phase::Refile => {
                self.phase = Phase::Count;
                self.make_room(room);
            }
            Phase::Sum if self.next < self.used => self.sum(room),
            Phase::Sum | Phase::Seek => self.seek(room),
            Phase::Weigh => {
                self.weigh(room);
                // Two logarithms of the gamma function take long without a floating-point unit.
                return 128;
            }
            Phase::Predict => self.predict(room),
            Phase::Count | Phase::Done => {}
        }
        8
    }

    /// Shortens the histories if the table is full, and gives up if nothing is left of them.
    fn make_room(&mut self, room: &TallyRoom) {
        if self.used as usize >= room.capacity(self.depth()) {
            (self.lost, self.next) = (self.lost + 1, 0);
            self.phase = if self.depth() == 0 { Phase::Done } else { Phase::Clear };
        }
    }

    fn insert(&mut self, room: &mut TallyRoom, bucket: usize, cell: Cell) -> u32 {
        room.cells.put(self.used as usize, Cell { next: room.buckets.at(bucket), ..cell });
        room.buckets.put(bucket, self.used);
        self.used += 1;
        self.used - 1
    }

    /// Adds the count of `cell` to that of its like, which is made if need be. It gives its number.
    fn add(&mut self, room: &mut TallyRoom, cell: Cell) -> u32 {
        let (bucket, index) = room.find(cell.place, cell.outcome);
        let Some(like) = room.cells.get_mut(index as usize) else {
            return self.insert(room, bucket, cell);
        };
        like.count = like.count.saturating_add(cell.count);
        index
    }

    /// Adds the next cell to its context, and to the cell of a shorter history. New cells come
    /// last, so each has its whole count before it is passed on.
    fn sum(&mut self, room: &mut TallyRoom) {
        let (index, mut cell) = (self.next, room.cells.at(self.next as usize));
        self.next += 1;
        if let Some(depth) = cell.place.depth().checked_sub(1) {
            cell.shorter =
                self.add(room, Cell::new(cell.place.cut(depth), cell.outcome, cell.count));
        }
        if cell.outcome != ALL {
            // The sum of a shorter history gets its count from those of the longer ones.
            let count = if cell.place.depth() == self.depth() { cell.count } else { 0 };
            let sum = self.add(room, Cell::new(cell.place, ALL, count));
            if let Some(sum) = room.cells.get_mut(sum as usize) {
                cell.sibling = core::mem::replace(&mut sum.sibling, index);
                sum.target = sum.target.wrapping_add(1);
            }
        }
        room.cells.put(index as usize, cell);
    }

    /// Goes back one cell, which leads from the shortest histories to the longest.
    fn seek(&mut self, room: &TallyRoom) {
        let Some(index) = self.next.checked_sub(1) else { return self.phase = Phase::Done };
        let cell = room.cells.at(index as usize);
        (self.phase, self.next) = (Phase::Seek, index);
        if cell.outcome == ALL {
            // One passage tells nothing, and nor does a history that never varies.
            let shorter = room.cells.get(cell.shorter as usize);
            let may_tell =
                cell.count > 1 && shorter.is_some_and(|it| it.count > cell.count && it.target > 1);
            self.phase = if may_tell { Phase::Weigh } else { Phase::Predict };
            (self.outcome, self.trial, self.weight) = (cell.sibling, 0, 0);
            (self.evidence, self.best) = (0., EVIDENCE);
        }
    }

    /// Adds one term to the evidence for a weight.
    fn weigh(&mut self, room: &mut TallyRoom) {
        let (context, weight) = (room.cells.at(self.next as usize), WEIGHTS.at(self.trial));
        if let Some(cell) = room.cells.get(self.outcome as usize) {
            let share =
                f64::from(weight) * f64::from(room.cells.at(cell.shorter as usize).probability);
            self.evidence += reinforcement(share, cell.count);
            self.outcome = cell.sibling;
            return;
        }
        let evidence = self.evidence - reinforcement(weight.into(), context.count);
        if evidence > self.best {
            (self.best, self.weight) = (evidence, weight);
        }
        (self.trial, self.outcome, self.evidence) = (self.trial + 1, context.sibling, 0.);
        if usize::from(self.trial) == WEIGHTS.len() {
            self.phase = Phase::Predict;
            let length = Context::HEAD + 2 * usize::from(context.target);
            if self.written as usize + length > room.records.len() {
                self.weight = 0;
            } else if self.weight > 0 {
                self.gain += self.best - EVIDENCE;
                self.write(room, &Context::head(context.place, self.weight, context.target.into()));
            }
        }
    }

    /// Gives the next outcome its probability, and writes it down if its context is kept.
    fn predict(&mut self, room: &mut TallyRoom) {
        let Some(&cell) = room.cells.get(self.outcome as usize) else {
            return self.phase = Phase::Seek;
        };
        let (count, all) = (cell.count as f32, room.cells.at(self.next as usize).count as f32);
        let probability = match (room.cells.get(cell.shorter as usize), f32::from(self.weight)) {
            (None, _) => count / all,
            (Some(shorter), 0.) => shorter.probability,
            (Some(shorter), weight) => (count + weight * shorter.probability) / (all + weight),
        };
        room.cells.put(self.outcome as usize, Cell { probability, ..cell });
        if self.weight > 0 {
            self.write(room, &[cell.outcome.into(), cell.count]);
        }
        self.outcome = cell.sibling;
    }

    fn write(&mut self, room: &mut TallyRoom, words: &[u32]) {
        for &word in words {
            room.records.put(self.written as usize, word);
            self.written += 1;
        }
    }
}

impl Cell {
    fn new(place: Cursor, outcome: Symbol, count: u32) -> Self {
        let (next, sibling, shorter) = (NONE, NONE, NONE);
        Self { place, outcome, target: 0, count, next, sibling, shorter, probability: 0. }
    }
}

impl TallyRoom<'_> {
    /// The bucket of a cell, and its number or else [`NONE`].
    #[inline]
    fn find(&self, place: Cursor, outcome: Symbol) -> (usize, u32) {
        let bucket = ((u64::from(place.hash(outcome)) * self.buckets.len() as u64) >> 32) as usize;
        let mut index = self.buckets.get(bucket).copied().unwrap_or(NONE);
        while let Some(cell) = self.cells.get(index as usize)
            && (cell.place, cell.outcome) != (place, outcome)
        {
            index = cell.next;
        }
        (bucket, index)
    }
}

/// ln(w (w + 1) … (w + n - 1) / wⁿ): what n draws of a colour of weight w gain, because each adds
/// to the urn.
fn reinforcement(weight: f64, draws: u32) -> f64 {
    let count = f64::from(draws);
    match draws {
        ..2 => 0.,
        2..8 => libm::log((1..draws).map(|more| 1. + f64::from(more) / weight).product()),
        _ => libm::lgamma(weight + count) - libm::lgamma(weight) - count * libm::log(weight),
    }
}
