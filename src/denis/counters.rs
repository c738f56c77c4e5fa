//! Phase one of T: counting prefixes and suffixes in a fixed number of counters.
//!
//! This is Misra and Gries's summary of frequent items, kept in tries. When counters run out, a
//! *floor* rises by one and the counters at or under it are dropped. A word that gets a counter
//! starts from the floor. So a count is never too low, and is too high by at most the floor.

use super::forest::{Forest, Node, PREFIXES, Pruning, ROOTS, SUFFIXES};
use crate::Symbol;

/// The counters, apart from the room that holds their nodes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Counters {
    pub(super) nodes: usize,
    /// The most by which a count can be too high.
    pub(super) floor: u32,
}

impl Counters {
    /// Those of a bare forest.
    pub(super) const NONE: Self = Self { nodes: ROOTS, floor: 0 };

    /// How many counters keep the floor at or under `slack`, over `draws` words that each add to
    /// at most `each` counters.
    ///
    /// The floor rises only when fewer than `each` are free, and then takes one from all the
    /// others. With this many, `slack + 1` rises would take more than the words have added.
    pub(super) fn enough(draws: u64, each: u64, slack: u64) -> u64 {
        let per_level = draws.checked_div(slack.saturating_add(1)).unwrap_or(0);
        each.saturating_mul(per_level.saturating_add(2)).saturating_add(ROOTS as u64)
    }

    /// Counts each prefix of `front` and each suffix of `back`. If there is no room for that,
    /// counts none and returns false.
    #[must_use]
    pub(super) fn count(&mut self, room: &mut [Node], front: &[Symbol], back: &[Symbol]) -> bool {
        let mut forest = Forest::resume(room, self.nodes);
        let is_tight = forest.free() < front.len() + back.len();
        if is_tight && forest.missing(front, back) > forest.free() {
            return false;
        }
        let mut add_one = |parent, &symbol| {
            let node = forest.extend(parent, symbol);
            let count = self.floor.max(forest.word(node).value() as u32);
            forest.set_value(node, count.saturating_add(1));
            node
        };
        front.iter().fold(PREFIXES, &mut add_one);
        back.iter().rfold(SUFFIXES, add_one);
        self.nodes = forest.nodes().len();
        true
    }

    /// Raises the floor by one, and gives the work that frees the counters under it.
    pub(super) fn raise_floor(&mut self) -> Pruning {
        self.floor += 1;
        Pruning::new(self.nodes, self.floor + 1)
    }
}
