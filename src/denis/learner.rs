//! Algorithm T: from a stream of examples to a set of pairs.

use super::counters::Counters;
use super::forest::{Node, ROOTS};
use super::pairs::Table;
use super::{MAX_PHASE_ONE, PairSet, Plan, Refusal};
use crate::memory::Arena;
use crate::{Dfa, Error, Result, Symbol};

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
}

/// Algorithm T, in a block of memory. [The module](super) has an example.
///
/// A block of [`Plan::memory`] bytes is always enough. A smaller one serves for as long as the
/// counts stay within their bound and the table fits; a word for which they would not is refused
/// with [`Error::BlockTooSmall`], which gives a size that does.
#[derive(Debug)]
pub struct Learner<'a> {
    tally: Tally<'a>,
    /// The start of the word under way, and its full length.
    word: &'a mut [Symbol],
    length: usize,
}

/// What whole words have left behind.
#[derive(Debug)]
struct Tally<'a> {
    plan: Plan,
    /// [`Plan::slack`], which takes too long for every word on a chip without floats.
    slack: u32,
    stage: Stage<'a>,
    drawn: u64,
    skipped: u64,
    count_error: u32,
}

#[derive(Debug)]
enum Stage<'a> {
    Counting(Counters<'a>),
    Filling {
        table: Table<'a>,
        /// Room for algorithm A.
        spare: &'a mut [u32],
        /// So many words were skipped that not even λ is frequent: U and V are empty.
        starved: bool,
    },
}

impl<'a> Learner<'a> {
    /// Starts phase one.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidSetting`] if N1 is above [`MAX_PHASE_ONE`], and [`Error::BlockTooSmall`]
    /// if the block cannot hold one word.
    pub fn new(plan: &Plan, block: &'a mut [u32]) -> Result<Self> {
        Self::in_arena(plan, Arena::after_handle(block))
    }

    pub(crate) fn in_arena(plan: &Plan, mut arena: Arena<'a>) -> Result<Self> {
        if plan.phase_one() > MAX_PHASE_ONE {
            return Err(Error::InvalidSetting);
        }
        let word = arena.take(plan.longest_word());
        let (Ok(word), Ok(())) = (word, arena.require(Arena::bytes_for::<Node>(ROOTS))) else {
            return Err(Error::BlockTooSmall { needed: plan.memory() });
        };
        let (slack, stage) = (plan.slack() as u32, Stage::Counting(Counters::new(arena.rest())));
        let tally = Tally { plan: *plan, slack, stage, drawn: 0, skipped: 0, count_error: 0 };
        Ok(Self { tally, word, length: 0 })
    }

    /// Takes one example. One of more than 2n − 1 symbols counts as a draw, and as nothing else.
    ///
    /// # Errors
    ///
    /// [`Error::SymbolOutOfRange`] or [`Error::BlockTooSmall`]. The word then does not count.
    pub fn push(&mut self, word: &[Symbol]) -> Result<()> {
        self.tally.take(word, word.len())
    }

    /// Takes the next symbol of an example, which can be of any length.
    pub fn push_symbol(&mut self, symbol: Symbol) -> Result<()> {
        self.tally.check_letter(symbol)?;
        if let Some(place) = self.word.get_mut(self.length) {
            *place = symbol;
        }
        self.length = self.length.saturating_add(1);
        Ok(())
    }

    /// Ends the example that came by [`Self::push_symbol`], and takes it as [`Self::push`] does.
    pub fn end_word(&mut self) -> Result<()> {
        let length = core::mem::take(&mut self.length);
        self.tally.take(self.word.get(..length).unwrap_or_default(), length)
    }

    /// Draws all the remaining examples from `oracle`, the paper's EX(L, μ).
    ///
    /// The oracle writes a word to a buffer of 2n − 1 symbols and returns its length. Of a longer
    /// word only the length matters. [`sources`](super::sources) has an example.
    ///
    /// # Errors
    ///
    /// The oracle's first error, or one of [`Self::push`]; a later call goes on from there.
    /// [`Error::WrongOrder`] if a word is under way.
    pub fn run(&mut self, mut oracle: impl FnMut(&mut [Symbol]) -> Result<usize>) -> Result<()> {
        if self.length > 0 {
            return Err(Error::WrongOrder);
        }
        while self.progress().phase != Phase::Done {
            self.length = oracle(self.word)?;
            self.end_word()?;
        }
        Ok(())
    }

    /// The phase, and how many words are still needed.
    pub fn progress(&self) -> Progress {
        let Tally { ref plan, drawn, skipped, count_error, .. } = self.tally;
        let first = plan.phase_one().saturating_sub(drawn);
        let second = plan.phase_two().saturating_sub(drawn.saturating_sub(plan.phase_one()));
        let phase = match (first, second) {
            (1.., _) => Phase::One,
            (0, 1..) => Phase::Two,
            (0, 0) => Phase::Done,
        };
        Progress { phase, remaining: first.saturating_add(second), drawn, skipped, count_error }
    }

    /// The output of T so far: the pairs (u, v) of U × V for which uv was drawn in phase two.
    ///
    /// # Errors
    ///
    /// [`Error::WrongOrder`] before the first word of phase two.
    pub fn pairs(&self) -> Result<PairSet<'_>> {
        match &self.tally.stage {
            Stage::Counting(_) => Err(Error::WrongOrder),
            Stage::Filling { table, .. } => Ok(table.as_set()),
        }
    }

    /// Runs algorithm A on [`Self::pairs`], inside the learner's block. Learning can go on after.
    ///
    /// A threshold that is too high can yield a teaching set for only a part of the language. T
    /// keeps no words to show that, so try the model on some fresh examples.
    ///
    /// # Errors
    ///
    /// Those of [`Self::pairs`] and [`PairSet::automaton`], and [`Error::TooManyStates`] if the
    /// set teaches a language of more than n states.
    pub fn model(&mut self) -> Result<Dfa<'_>, Refusal<'_>> {
        let Stage::Filling { table, spare, .. } = &mut self.tally.stage else {
            return Err(Error::WrongOrder.into());
        };
        let dfa = table.as_set().automaton(spare)?;
        if dfa.states() > self.tally.plan.max_states {
            return Err(Error::TooManyStates.into());
        }
        Ok(dfa)
    }
}

impl Tally<'_> {
    fn check_letter(&self, symbol: Symbol) -> Result<()> {
        if usize::from(symbol) < self.plan.alphabet { Ok(()) } else { Err(Error::SymbolOutOfRange) }
    }

    /// Takes a word of `length` symbols. `word` need not hold them if it is to be skipped.
    fn take(&mut self, word: &[Symbol], length: usize) -> Result<()> {
        word.iter().try_for_each(|&symbol| self.check_letter(symbol))?;
        if self.drawn == self.plan.phase_one() {
            self.begin_phase_two()?;
        }
        let n = self.plan.max_states;
        match &mut self.stage {
            _ if length > self.plan.longest_word() => self.skipped = self.skipped.saturating_add(1),
            Stage::Counting(counters) => {
                let front = word.get(..n).unwrap_or(word);
                let back = word.get(length.saturating_sub(n - 1)..).unwrap_or(word);
                let counted = counters.count(front, back, self.slack);
                self.count_error = counters.error();
                if !counted {
                    return Err(Error::BlockTooSmall { needed: self.plan.memory() });
                }
            }
            Stage::Filling { starved: true, .. } => {}
            Stage::Filling { table, .. } => table.insert_cuts(word),
        }
        self.drawn = self.drawn.saturating_add(1);
        Ok(())
    }

    /// Keeps the frequent words as U and V, and lays the table over the other counters.
    fn begin_phase_two(&mut self) -> Result<()> {
        let Stage::Counting(counters) = &mut self.stage else { return Ok(()) };
        let quorum = self.plan.quorum() as u32;
        if Plan::table_bytes(counters.shape(quorum)) > counters.capacity_in_bytes() {
            // In another block, counts that are off by other amounts can pass the quorum.
            let doubt = if counters.error() == 0 { 0 } else { self.slack };
            let table = Plan::table_bytes(counters.shape(quorum - doubt));
            let needed = self.plan.overhead().saturating_add(table).min(self.plan.memory());
            return Err(Error::BlockTooSmall { needed });
        }
        let (table, spare) = Table::new(core::mem::take(counters).into_frequent(quorum));
        let starved = self.drawn - self.skipped < u64::from(quorum);
        self.stage = Stage::Filling { table, spare, starved };
        Ok(())
    }
}
