//! Which conversations are open, and in which slots.

use bytemuck::{Pod, Zeroable};

use crate::memory::Cells;
use crate::tables::{Tables, product};

/// So many cases are remembered as pushed out, for each that can be open.
const REMEMBERED: usize = 4;

const NONE: u32 = u32::MAX;

/// What is known of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, bytemuck::Contiguous)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(u16)]
pub enum Outcome {
    /// The model accepts it.
    Accepted,
    /// Some of it was not seen, and the rest raised no alarm.
    Unknown,
    /// It raised an alarm.
    Rejected,
}

/// How a case came by its slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Arrival {
    /// It was open.
    Open,
    /// It begins now.
    New,
    /// It may have begun in a gap.
    Midway,
    /// It had made way for others, with this outcome, which no longer holds.
    Back(Outcome),
}

/// The place that a case has been given.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Turn {
    /// Its slot, from 0, which no other open case has.
    pub slot: usize,
    /// How it came by it.
    pub arrival: Arrival,
    /// The outcome of the case that had the slot, if one had to make way.
    pub displaced: Option<Outcome>,
}

/// A slot, or after all of those a case that was pushed out.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Entry {
    case: [u32; 2],
    /// The next entry in its bucket.
    chain: u32,
    /// Its neighbours in its list.
    older: u32,
    newer: u32,
    list: u16,
    outcome: u16,
}

/// The lists of slots, each in the order of last use: the cases that must go on, those that may end,
/// and none.
const WAITING: u16 = 0;
const SETTLED: u16 = 1;
const FREE: u16 = 2;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct List {
    oldest: u32,
    newest: u32,
    len: u32,
}

#[derive(Debug, Default)]
pub(crate) struct Cases<'a> {
    entries: &'a mut [Entry],
    buckets: &'a mut [u32],
    lists: &'a mut [List],
    /// The slots from here on have never been written.
    used: usize,
    /// So many of the next new cases may have begun in a gap.
    doubted: usize,
    /// How many cases were pushed out.
    pub evicted: u64,
    /// Where the next of those is remembered, after the slots.
    hand: usize,
}

impl<'a> Cases<'a> {
    pub fn carve(tables: &mut Tables<'a>, cases: usize) -> Self {
        let entries = tables.take(product(cases, 1 + REMEMBERED));
        let (buckets, lists) = (tables.take(cases), tables.take(3));
        let mut cases = Self { entries, buckets, lists, ..Self::default() };
        cases.clear();
        cases
    }

    /// Forgets every case.
    pub fn clear(&mut self) {
        self.buckets.fill(NONE);
        self.lists.fill(List { oldest: NONE, newest: NONE, len: 0 });
        (self.used, self.doubted, self.evicted, self.hand) = (0, 0, 0, 0);
    }

    /// Every slot below this has been in use.
    pub fn used(&self) -> usize {
        self.used
    }

    pub fn is_open(&self, slot: usize) -> bool {
        slot < self.used && self.entries.at(slot).list != FREE
    }

    pub fn are_all_closed(&self) -> bool {
        self.lists.at(FREE).len as usize == self.used
    }

    pub fn case(&self, slot: usize) -> u64 {
        bytemuck::must_cast(self.entries.at(slot).case)
    }

    pub fn slot(&self, case: u64) -> Option<usize> {
        self.find(case).filter(|&at| at < self.buckets.len())
    }

    /// The slot after this one, or the first, among the cases that are not settled.
    pub fn next_waiting(&self, slot: Option<usize>) -> Option<usize> {
        let next = slot.map_or(self.lists.at(WAITING).oldest, |slot| self.entries.at(slot).newer);
        (next != NONE).then_some(next as usize)
    }

    /// Gives `case` a slot. If none is free, it takes that of a case that has been silent longest: of
    /// the settled ones, or of the others if those are more.
    pub fn enter(&mut self, case: u64) -> Turn {
        let found = self.find(case);
        if let Some(slot) = found.filter(|&at| at < self.buckets.len()) {
            self.relist(slot, WAITING);
            return Turn { slot, arrival: Arrival::Open, displaced: None };
        }
        let (arrival, outcome) = match found {
            Some(absent) => {
                self.unchain(absent);
                let outcome = self.outcome(absent);
                (
                    Arrival::Back(outcome),
                    if outcome == Outcome::Rejected { outcome } else { Outcome::Unknown },
                )
            }
            None if self.doubted > 0 => {
                self.doubted -= 1;
                (Arrival::Midway, Outcome::Unknown)
            }
            None => (Arrival::New, Outcome::Accepted),
        };
        let (slot, displaced) = self.vacate();
        self.chain(slot, case, outcome);
        self.relist(slot, WAITING);
        Turn { slot, arrival, displaced }
    }

    /// Says that the case in `slot` may end where it is, and waits for nothing.
    pub fn settle(&mut self, slot: usize) {
        self.relist(slot, SETTLED);
    }

    pub fn close(&mut self, slot: usize) {
        self.unchain(slot);
        self.relist(slot, FREE);
    }

    /// Says that the first events of some cases may have been lost.
    pub fn doubt(&mut self) {
        self.doubted = self.buckets.len();
    }

    pub fn outcome(&self, slot: usize) -> Outcome {
        bytemuck::Contiguous::from_integer(self.entries.at(slot).outcome)
            .unwrap_or(Outcome::Unknown)
    }

    /// Gives a case this outcome, unless it has a worse one.
    pub fn worsen(&mut self, slot: usize, outcome: Outcome) {
        self.change(slot as u32, |entry| entry.outcome = entry.outcome.max(outcome as u16));
    }

    fn vacate(&mut self) -> (usize, Option<Outcome>) {
        let (free, slots) = (self.lists.at(FREE), self.buckets.len());
        if free.len > 0 {
            return (free.newest as usize, None);
        } else if self.used < slots {
            self.used += 1;
            self.append(self.used - 1, FREE);
            return (self.used - 1, None);
        }
        let [waiting, settled] = [WAITING, SETTLED].map(|list| self.lists.at(list));
        let slot = if settled.len >= waiting.len { settled } else { waiting }.oldest as usize;
        if self.entries.at(slot).list == WAITING {
            self.worsen(slot, Outcome::Unknown);
        }
        let (absent, outcome) = (slots + self.hand, self.outcome(slot));
        if self.evicted > self.hand as u64 {
            self.unchain(absent);
        }
        self.unchain(slot);
        self.chain(absent, self.case(slot), outcome);
        self.evicted += 1;
        self.hand = if absent + 1 < self.entries.len() { self.hand + 1 } else { 0 };
        (slot, Some(outcome))
    }

    fn bucket(&self, case: u64) -> usize {
        let hash = (case as u32 ^ (case >> 32) as u32).wrapping_mul(0x9E37_79B1);
        ((u64::from(hash) * self.buckets.len() as u64) >> 32) as usize
    }

    /// The entries in the bucket of `case`.
    fn chained(&self, case: u64) -> impl Iterator<Item = usize> {
        let mut next = self.buckets.at(self.bucket(case));
        core::iter::from_fn(move || {
            let at = next as usize;
            next = self.entries.get(at)?.chain;
            Some(at)
        })
    }

    fn find(&self, case: u64) -> Option<usize> {
        self.chained(case).find(|&at| self.case(at) == case)
    }

    fn chain(&mut self, at: usize, case: u64, outcome: Outcome) {
        let bucket = self.bucket(case);
        let (case, chain, outcome) =
            (bytemuck::must_cast(case), self.buckets.at(bucket), outcome as u16);
        self.change(at as u32, |entry| *entry = Entry { case, chain, outcome, ..*entry });
        self.buckets.put(bucket, at as u32);
    }

    /// Takes an entry out of its bucket, if it is still there.
    fn unchain(&mut self, at: usize) {
        let (case, next) = (self.case(at), self.entries.at(at).chain);
        let before = self.chained(case).find(|&it| self.entries.at(it).chain as usize == at);
        match (before, self.bucket(case)) {
            (Some(before), _) => self.change(before as u32, |entry| entry.chain = next),
            (None, bucket) if self.buckets.at(bucket) as usize == at => {
                self.buckets.put(bucket, next)
            }
            _ => {}
        }
    }

    /// Moves a slot to the new end of `list`.
    fn relist(&mut self, slot: usize, list: u16) {
        let Entry { older, newer, list: from, .. } = self.entries.at(slot);
        self.change(older, |entry| entry.newer = newer);
        self.change(newer, |entry| entry.older = older);
        let List { oldest, newest, len } = self.lists.at(from);
        let oldest = if older == NONE { newer } else { oldest };
        let newest = if newer == NONE { older } else { newest };
        self.lists.put(from, List { oldest, newest, len: len - 1 });
        self.append(slot, list);
    }

    fn append(&mut self, slot: usize, list: u16) {
        let (List { oldest, newest, len }, slot) = (self.lists.at(list), slot as u32);
        self.change(slot, |entry| (entry.older, entry.newer, entry.list) = (newest, NONE, list));
        self.change(newest, |entry| entry.newer = slot);
        let oldest = if len == 0 { slot } else { oldest };
        self.lists.put(list, List { oldest, newest: slot, len: len + 1 });
    }

    /// Changes an entry, unless it is [`NONE`].
    fn change(&mut self, at: u32, change: impl FnOnce(&mut Entry)) {
        if let Some(entry) = self.entries.get_mut(at as usize) {
            change(entry);
        }
    }
}
