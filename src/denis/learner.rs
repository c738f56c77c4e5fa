//! Algorithm T and then A, behind calls that block and calls that are short.

use super::flaw::Refusal;
use super::forest::{Forest, Node, Pruning, ROOTS};
use super::levels::magnitude;
use super::pairs::PairSet;
use super::plan::{MAX_PHASE_ONE, Plan};
use super::quotient::Workspace;
use super::search::{Evidence, Rejected, Search};
use super::selection::Selection;
use super::tally::{Layout, Parts, Phase, Progress, Tally};
use crate::limits::HANDLE_BYTES;
use crate::memory::Arena;
use crate::{Dfa, Error, Result, Symbol};

/// The words, rows or pairs that one unit of [`Learner::step`]'s budget works on.
const UNIT: u32 = 8;

/// Algorithm T, in a block of memory. [The module](super) has an example.
///
/// A block of [`Plan::memory`] bytes is always enough. A smaller one serves for as long as the
/// counts stay within their bound and the table fits; a word for which they would not is refused
/// with [`Error::BlockTooSmall`], which gives a size that does. What the table leaves of the block
/// keeps fresh examples, on which each model is checked.
///
/// [`push`](Self::push), [`push_symbol`](Self::push_symbol), [`end_word`](Self::end_word) and
/// [`model`](Self::model) do whatever work is due before they return. Where every call must be
/// short, use [`try_push_symbol`](Self::try_push_symbol), [`try_end_word`](Self::try_end_word) and
/// [`request_model`](Self::request_model), and leave the work to [`step`](Self::step). Both ways
/// give the same models.
#[derive(Debug)]
pub struct Learner<'a> {
    pub(super) block: &'a mut [u32],
    pub(super) tally: Tally,
    pub(super) job: Job,
    /// The symbols of the word under way.
    pub(super) length: usize,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Job {
    Idle,
    /// Free some counters.
    Prune(Pruning),
    /// Make the table.
    Select(Selection),
    /// Make the model. Once done, it stands until the next word.
    Model(Search),
}

impl Job {
    pub(super) fn is_pending(&self) -> bool {
        match self {
            Self::Idle => false,
            Self::Model(search) => !search.is_done(),
            Self::Prune(_) | Self::Select(_) => true,
        }
    }
}

impl<'a> Learner<'a> {
    /// Starts phase one.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidSetting`] if N1 is above [`MAX_PHASE_ONE`], and [`Error::BlockTooSmall`]
    /// if the block cannot hold one word.
    pub fn new(plan: &Plan, block: &'a mut [u32]) -> Result<Self> {
        let mut learner = Self::blank(plan);
        learner.start(Arena::after_handle(block)).map(|()| learner)
    }

    /// A learner without a block, which can be put in its place before [`Self::start`] is called.
    #[inline(always)]
    pub(crate) fn blank(plan: &Plan) -> Self {
        Self { block: &mut [], tally: Tally::new(plan), job: Job::Idle, length: 0 }
    }

    /// Gives a blank learner its block.
    pub(crate) fn start(&mut self, arena: Arena<'a>) -> Result<()> {
        let plan = &self.tally.plan;
        if plan.phase_one() > MAX_PHASE_ONE {
            return Err(Error::InvalidSetting);
        }
        let least = plan.overhead() - HANDLE_BYTES + Arena::bytes_for::<Node>(ROOTS);
        arena.require(least).map_err(|_| plan.lacks_memory())?;
        self.block = arena.rest();
        let Parts { word, levels, room } = self.tally.divide(self.block);
        word.fill(0);
        bytemuck::fill_zeroes(levels);
        Forest::new(Arena::new(room).rest());
        Ok(())
    }

    /// The same learner over the whole block that it was made in, wherever that lies now.
    pub(crate) fn moved_to(self, block: &mut [u32]) -> Learner<'_> {
        let Self { tally, job, length, .. } = self;
        Learner { block: Arena::after_handle(block).rest(), tally, job, length }
    }

    /// The plan that it follows.
    pub fn plan(&self) -> &Plan {
        &self.tally.plan
    }

    /// Takes one example. One of more than 2n − 1 symbols counts as a draw, and serves only to
    /// check the model.
    ///
    /// # Errors
    ///
    /// [`Error::SymbolOutOfRange`] or [`Error::BlockTooSmall`]. The word then does not count.
    pub fn push(&mut self, word: &[Symbol]) -> Result<()> {
        word.iter().try_for_each(|&symbol| self.tally.plan.check_letter(symbol))?;
        self.insist(|learner| learner.try_take(Some(word)))
    }

    /// Takes the next symbol of an example, which can be of any length.
    pub fn push_symbol(&mut self, symbol: Symbol) -> Result<()> {
        self.insist(|learner| learner.try_push_symbol(symbol))
    }

    /// Ends the example that came by [`Self::push_symbol`], and takes it as [`Self::push`] does.
    pub fn end_word(&mut self) -> Result<()> {
        self.insist(Self::try_end_word).inspect_err(|_| self.length = 0)
    }

    /// As [`Self::push_symbol`], but at once. While work is pending it fails with [`Error::Busy`]
    /// and does not take the symbol: call [`Self::step`], and offer the symbol again.
    pub fn try_push_symbol(&mut self, symbol: Symbol) -> Result<()> {
        self.tally.plan.check_letter(symbol)?;
        self.get_ready()?;
        let Parts { word, room, .. } = self.tally.divide(self.block);
        if let Some(place) = word.get_mut(self.length) {
            *place = symbol;
        }
        if self.tally.has_table() {
            let fresh = self.tally.lay_out(room).fresh;
            self.tally.fresh.append(fresh, symbol);
        }
        self.length = self.length.saturating_add(1);
        Ok(())
    }

    /// As [`Self::end_word`], but at once, like [`Self::try_push_symbol`].
    pub fn try_end_word(&mut self) -> Result<()> {
        let outcome = self.try_take(None);
        if outcome != Err(Error::Busy) {
            self.length = 0;
        }
        outcome
    }

    /// Draws all the remaining examples from `oracle`, the paper's EX(L, μ).
    ///
    /// The oracle writes a word to a buffer of 2n − 1 symbols and returns its length. Of a longer
    /// word only the length matters, so the model is not checked on it.
    /// [`sources`](super::sources) has an example.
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
            let word = self.tally.divide(self.block).word;
            let length = oracle(word)?;
            let mut symbols = word.get(..length).unwrap_or_default().iter();
            symbols.try_for_each(|&symbol| self.tally.plan.check_letter(symbol))?;
            self.length = length;
            self.end_word()?;
        }
        Ok(())
    }

    /// The phase, and how many words are still needed.
    pub fn progress(&self) -> Progress {
        self.tally.progress()
    }

    /// The output of T so far: the pairs (u, v) of U × V for which uv was drawn in phase two.
    ///
    /// In a search it is that of [`Self::threshold`].
    ///
    /// # Errors
    ///
    /// [`Error::WrongOrder`] before the first word of phase two.
    pub fn pairs(&self) -> Result<PairSet<'_>> {
        let set = self.tally.has_table().then(|| self.tally.view(self.block).set);
        let set = set.ok_or(Error::WrongOrder)?;
        Ok(self.finished().map_or(set, |search| set.within(search.verdict.shape)))
    }

    /// The threshold a. In a search, it is the one that gave the latest model or refusal, and from
    /// the next word on the lowest that the block allows.
    pub fn threshold(&self) -> f64 {
        let Tally { plan, quorum, .. } = &self.tally;
        if !plan.search {
            return plan.threshold();
        }
        let top = magnitude(plan.phase_one());
        let rarest = self.finished().map_or(0, |search| top.saturating_sub(search.verdict.level));
        let quorum =
            (1u64 << rarest).saturating_sub(1).isqrt().saturating_add(1).max((*quorum).into());
        (1.5 * quorum as f64 / plan.phase_one() as f64).min(1.)
    }

    /// Runs algorithm A on T's output, inside the learner's block, and checks the automaton on the
    /// words of phase two: see [`Progress::checked`]. Learning can go on after.
    ///
    /// # Errors
    ///
    /// Those of [`Self::pairs`] and [`PairSet::automaton`]. [`Error::TooManyStates`] if the set
    /// teaches a language of more than n states. [`Error::RejectsDrawnWords`] if it teaches only a
    /// part of the language, as it can when the threshold is too high. A search fails only if
    /// every threshold does, or with [`Error::BlockTooSmall`] if it cannot go low enough.
    pub fn model(&mut self) -> Result<Dfa<'_>, Refusal<'_>> {
        self.insist(Self::request_model)?;
        while self.step(u32::MAX)? {}
        let Job::Model(search) = &self.job else { return Err(Error::Busy.into()) };
        let Layout { nodes, spare, .. } = self.tally.lay_out(self.tally.divide(self.block).room);
        search.verdict.outcome.map_err(|refusal| refusal.within(nodes))?;
        Ok(Dfa::at_head(spare))
    }

    /// After [`Error::RejectsDrawnWords`], and until the next word, one that was rejected.
    pub fn rejected_word(&self) -> Option<impl Iterator<Item = Symbol>> {
        let view = self.tally.view(self.block);
        let (pair, example) = match self.finished()?.verdict.rejected? {
            Rejected::Pair(pair) => (Some(pair), None),
            Rejected::Example(at) => (None, self.tally.fresh.example(view.fresh, at)),
        };
        let pair = pair.into_iter().flatten();
        let example = example.map(|word| (0..word.length).map(move |at| word.symbol(at)));
        let pair = pair.flat_map(move |id| view.set.word(id as usize).symbols());
        Some(pair.chain(example.into_iter().flatten()))
    }

    /// Asks [`Self::step`] to make the model, so that [`Self::model`] then returns at once. While
    /// other work is pending it fails with [`Error::Busy`], and before the first word of phase two
    /// with [`Error::WrongOrder`].
    pub fn request_model(&mut self) -> Result<()> {
        match self.job {
            Job::Prune(_) | Job::Select(_) => return Err(Error::Busy),
            Job::Idle if !self.tally.has_table() => return Err(Error::WrongOrder),
            Job::Idle => self.job = Job::Model(Search::NEW),
            Job::Model(_) => {}
        }
        Ok(())
    }

    /// Does some of the pending work, and says whether any is left. A unit of `budget` is some
    /// thousands of instructions, and zero counts as one.
    ///
    /// # Errors
    ///
    /// [`Error::BlockTooSmall`] if the table does not fit. No work is pending then.
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        let mut turns = 0..budget.max(1).saturating_mul(UNIT);
        let Parts { levels, room, .. } = self.tally.divide(self.block);
        let outcome = match &mut self.job {
            Job::Idle => return Ok(false),
            Job::Prune(pruning) => {
                let mut forest = Forest::resume(Arena::new(room).rest(), self.tally.counters.nodes);
                let is_done = turns.any(|_| pruning.advance(&mut forest));
                self.tally.counters.nodes = forest.nodes().len();
                is_done.then_some(Ok(true))
            }
            Job::Select(selection) => turns
                .map(|_| selection.advance(&mut self.tally, room))
                .find(|outcome| *outcome != Ok(false)),
            Job::Model(search) => {
                let (tally, levels) = (&self.tally, levels.first_mut());
                let Layout { nodes, bits, spare, fresh } = tally.lay_out(room);
                let set = PairSet::resume(nodes, bits, tally.shape);
                let work = Workspace::new(set, tally.shape, spare);
                let mut evidence = Evidence { tally, set, levels, fresh, work };
                while !search.is_done() && turns.next().is_some() {
                    search.advance(&mut evidence);
                }
                return Ok(!search.is_done());
            }
        };
        let Some(outcome) = outcome else { return Ok(true) };
        self.job = Job::Idle;
        outcome.map(|_| false)
    }

    fn finished(&self) -> Option<&Search> {
        match &self.job {
            Job::Model(search) if search.is_done() => Some(search),
            _ => None,
        }
    }

    /// Repeats a call until pending work no longer stands in its way.
    fn insist(&mut self, mut call: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            match call(self) {
                Err(Error::Busy) => _ = self.step(u32::MAX)?,
                outcome => return outcome,
            }
        }
    }

    /// Fails if work is pending, which it is from now on if phase one has just ended.
    fn get_ready(&mut self) -> Result<()> {
        let tally = &self.tally;
        if !self.job.is_pending() && !tally.has_table() && tally.drawn == tally.plan.phase_one() {
            self.job = Job::Select(Selection::new(tally));
        }
        if self.job.is_pending() { Err(Error::Busy) } else { Ok(()) }
    }

    /// Takes `word`, or else the word under way.
    fn try_take(&mut self, word: Option<&[Symbol]>) -> Result<()> {
        self.get_ready()?;
        self.job = Job::Idle;
        let Parts { word: start, levels, room } = self.tally.divide(self.block);
        let length = word.map_or(self.length, <[_]>::len);
        let word = word.or(start.get(..length)).unwrap_or_default();
        let Some(pruning) = self.tally.take(levels, room, word, length)? else { return Ok(()) };
        self.job = Job::Prune(pruning);
        Err(Error::Busy)
    }
}
