//! What T has gathered from whole words, and where that lies in the block.

use super::counters::Counters;
use super::forest::{Node, Pruning};
use super::fresh::Fresh;
use super::levels::Levels;
use super::pairs::{PairSet, Shape, Table};
use super::plan::Plan;
use super::quotient;
use crate::limits::HANDLE_BYTES;
use crate::memory::Arena;
use crate::{Result, Symbol};

/// What T does with the next word.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub enum Phase {
    /// It counts the word's prefixes and suffixes.
    One,
    /// It marks the word in the table.
    Two,
    /// It has all the words that were planned. More are welcome, and count as in phase two.
    Done,
}

/// How far T has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Progress {
    /// The phase of the next word.
    pub phase: Phase,
    /// The words still needed, in both phases together. It stops at `u64::MAX`.
    pub remaining: u64,
    /// The words taken so far.
    pub drawn: u64,
    /// Those of them that were skipped for having more than 2n − 1 symbols.
    pub skipped: u64,
    /// The most by which a count of phase one can be too high. It never exceeds (a/6)·N1, and
    /// while it is 0, U and V are exactly the paper's.
    pub count_error: u32,
    /// The draws of phase two that a model is sure to accept: those before the first for which
    /// there was no room. A model that rejects 3/`checked` of its source passes 1 time in 20.
    pub checked: u64,
}

/// All of T's state that is not in the block.
#[derive(Clone, Copy, Debug)]
pub(super) struct Tally {
    pub(super) plan: Plan,
    /// [`Plan::slack`], which takes too long for every word on a chip without floats.
    pub(super) slack: u32,
    pub(super) drawn: u64,
    pub(super) skipped: u64,
    pub(super) checked: u64,
    pub(super) counters: Counters,
    /// The count that made a word frequent. It is 0 until there is a table.
    pub(super) quorum: u32,
    pub(super) shape: Shape,
    /// So many words were skipped that not even λ is frequent: U and V are empty.
    pub(super) starved: bool,
    pub(super) fresh: Fresh,
}

/// The block behind the handle.
pub(super) struct Parts<'b> {
    /// The start of the word under way.
    pub(super) word: &'b mut [Symbol],
    /// One item for a search, and otherwise none.
    pub(super) levels: &'b mut [Levels],
    /// The counters in phase one, and the [`Layout`] in phase two.
    pub(super) room: &'b mut [u32],
}

/// The room in phase two.
pub(super) struct Layout<'b> {
    pub(super) nodes: &'b [Node],
    pub(super) bits: &'b mut [u32],
    /// For algorithm A.
    pub(super) spare: &'b mut [u32],
    pub(super) fresh: &'b mut [u32],
}

impl Tally {
    pub(super) fn new(plan: &Plan) -> Self {
        Self {
            plan: *plan,
            slack: plan.slack() as u32,
            drawn: 0,
            skipped: 0,
            checked: 0,
            counters: Counters::NONE,
            quorum: 0,
            shape: Shape::default(),
            starved: false,
            fresh: Fresh::default(),
        }
    }

    pub(super) fn has_table(&self) -> bool {
        self.quorum > 0
    }

    /// The draws of phase two.
    pub(super) fn marked(&self) -> u64 {
        self.drawn.saturating_sub(self.plan.phase_one())
    }

    pub(super) fn progress(&self) -> Progress {
        let Self { ref plan, drawn, skipped, checked, .. } = *self;
        let first = plan.phase_one().saturating_sub(drawn);
        let second = plan.phase_two().saturating_sub(self.marked());
        let phase = match (first, second) {
            (1.., _) => Phase::One,
            (0, 1..) => Phase::Two,
            (0, 0) => Phase::Done,
        };
        let (remaining, count_error) = (first.saturating_add(second), self.counters.floor);
        Progress { phase, remaining, drawn, skipped, count_error, checked }
    }

    #[inline]
    pub(super) fn divide<'b>(&self, block: &'b mut [u32]) -> Parts<'b> {
        let mut arena = Arena::new(block);
        let word = arena.carve(self.plan.longest_word());
        Parts { word, levels: arena.carve(self.plan.search.into()), room: arena.rest() }
    }

    #[inline]
    pub(super) fn lay_out<'b>(&self, room: &'b mut [u32]) -> Layout<'b> {
        let mut arena = Arena::new(room);
        Layout {
            nodes: arena.carve(self.shape.nodes()),
            bits: arena.carve(self.shape.words()),
            spare: arena.carve(quotient::memory_for(self.shape) / 4),
            fresh: arena.rest(),
        }
    }

    /// The same division of a block, to read it.
    pub(super) fn view<'b>(&self, block: &'b [u32]) -> View<'b> {
        let mut rest = block;
        let mut take = |bytes: usize| rest.split_off(..bytes / 4).unwrap_or_default();
        let levels = Arena::bytes_for::<Levels>(self.plan.search.into());
        take(self.plan.overhead() - HANDLE_BYTES - levels);
        let levels = bytemuck::try_cast_slice(take(levels)).unwrap_or_default();
        let nodes = take(Arena::bytes_for::<Node>(self.counters.nodes));
        let nodes = bytemuck::try_cast_slice(nodes).unwrap_or_default();
        let bits = take(Arena::bytes_for::<u32>(self.shape.words()));
        take(quotient::memory_for(self.shape));
        View { levels, set: PairSet::resume(nodes, bits, self.shape), bits, fresh: rest }
    }

    /// Takes a word of `length` symbols, which `word` need not hold if it is to be skipped. If
    /// counters must be freed first, it gives that work and does not take the word.
    pub(super) fn take(
        &mut self,
        levels: &mut [Levels],
        room: &mut [u32],
        word: &[Symbol],
        length: usize,
    ) -> Result<Option<Pruning>> {
        let (n, is_skipped) = (self.plan.max_states, length > self.plan.longest_word());
        if self.has_table() {
            self.mark(levels, room, word, length);
        } else if !is_skipped {
            let front = word.get(..n).unwrap_or(word);
            let back = word.get(length.saturating_sub(n - 1)..).unwrap_or(word);
            if !self.counters.count(Arena::new(room).rest(), front, back) {
                let may_forget = self.counters.floor < self.slack;
                let pruning = may_forget.then(|| self.counters.raise_floor());
                return pruning.map(Some).ok_or_else(|| self.plan.lacks_memory());
            }
        }
        self.drawn = self.drawn.saturating_add(1);
        self.skipped = self.skipped.saturating_add(is_skipped.into());
        Ok(None)
    }

    /// Marks a word of phase two in the table or, if no pair spells it, keeps it for the check.
    fn mark(&mut self, levels: &mut [Levels], room: &mut [u32], word: &[Symbol], length: usize) {
        let (Layout { nodes, bits, fresh, .. }, marked) = (self.lay_out(room), self.marked());
        let is_new = |level| levels.iter_mut().for_each(|all| all.note_pair(level, marked));
        let is_marked = length <= self.plan.longest_word()
            && !self.starved
            && Table::resume(nodes, bits, self.shape).insert_cuts(word, is_new);
        if !is_marked && word.len() == length {
            self.fresh.abandon();
            word.iter().for_each(|&symbol| self.fresh.append(fresh, symbol));
        }
        // Of a long word from an oracle only the length is known, so there is nothing to check.
        let is_safe = is_marked || self.fresh.length() != length || self.fresh.keep(fresh);
        self.fresh.abandon();
        self.checked += u64::from(is_safe && self.checked == marked);
    }
}

/// What can be read of a block. In phase one, only the nodes of the set are there.
pub(super) struct View<'b> {
    pub(super) levels: &'b [Levels],
    pub(super) set: PairSet<'b>,
    pub(super) bits: &'b [u32],
    pub(super) fresh: &'b [u32],
}
