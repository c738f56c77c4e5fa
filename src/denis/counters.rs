//! Phase one of T: counting prefixes and suffixes in a fixed number of counters.
//!
//! This is Misra and Gries's summary of frequent items, kept in tries. When counters run out, a
//! *floor* rises by one and the counters at or under it are dropped. A word that gets a counter
//! starts from the floor. So a count is never too low, and is too high by at most the floor.

use super::forest::{Forest, Node, PREFIXES, ROOTS, SUFFIXES, Word};
use super::pairs::Shape;
use crate::Symbol;

#[derive(Debug, Default)]
pub(super) struct Counters<'a> {
    forest: Forest<'a>,
    floor: u32,
}

impl<'a> Counters<'a> {
    /// How many counters keep the floor at or under `slack`, over `draws` words that each add to
    /// at most `each` counters.
    ///
    /// The floor rises only when fewer than `each` are free, and then takes one from all the
    /// others. With this many, `slack + 1` rises would take more than the words have added.
    pub(super) fn enough(draws: u64, each: u64, slack: u64) -> u64 {
        let per_level = draws.checked_div(slack.saturating_add(1)).unwrap_or(0);
        each.saturating_mul(per_level.saturating_add(2)).saturating_add(ROOTS as u64)
    }

    pub(super) fn new(room: &'a mut [Node]) -> Self {
        Self { forest: Forest::new(room), floor: 0 }
    }

    /// The most by which a count can be too high.
    pub(super) fn error(&self) -> u32 {
        self.floor
    }

    /// Counts each prefix of `front` and each suffix of `back`. If that would take an error above
    /// `slack`, counts none and returns false.
    #[must_use]
    pub(super) fn count(&mut self, front: &[Symbol], back: &[Symbol], slack: u32) -> bool {
        while self.forest.missing(front, back) > self.forest.free() {
            if self.floor >= slack {
                return false;
            }
            self.floor += 1;
            self.forest.retain(self.floor + 1);
        }
        front.iter().fold(PREFIXES, |node, &symbol| self.add_one(node, symbol));
        back.iter().rfold(SUFFIXES, |node, &symbol| self.add_one(node, symbol));
        true
    }

    /// The table that the words counted `least` times would make.
    pub(super) fn shape(&self, least: u32) -> Shape {
        let frequent = |word: &Word<'_>| word.is_empty() || word.value() >= least as usize;
        Shape::of(Word::all(self.forest.nodes()).filter(frequent))
    }

    /// The bytes of the block that a table could use.
    pub(super) fn capacity_in_bytes(&self) -> usize {
        self.forest.capacity_in_bytes()
    }

    /// The words counted `least` times, and λ.
    pub(super) fn into_frequent(mut self, least: u32) -> Forest<'a> {
        self.forest.retain(least);
        self.forest
    }

    fn add_one(&mut self, parent: usize, symbol: Symbol) -> usize {
        let node = self.forest.extend(parent, symbol);
        let count = self.floor.max(self.forest.word(node).value() as u32);
        self.forest.set_value(node, count.saturating_add(1));
        node
    }
}
