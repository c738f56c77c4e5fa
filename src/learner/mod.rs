//! The default learner: it merges states unless their continuations refute it.
//!
//! ```
//! use posigram::learner::{Learner, Settings};
//!
//! let (open, read, close) = (0, 1, 2);
//! let mut block = [0; 1024];
//! let mut learner = Learner::new(&mut block, Settings::default())?;
//! for reads in [0, 1, 0, 2, 1, 3, 0, 1].into_iter().cycle().take(40) {
//!     learner.push(open)?;
//!     (0..reads).try_for_each(|_| learner.push(read))?;
//!     learner.feed(&[close])?;
//! }
//!
//! let dfa = learner.model()?.dfa();
//! assert_eq!(dfa.states(), 3);
//! assert!(dfa.accepts(&[open, read, read, read, read, read, close]));
//! assert!(!dfa.accepts(&[open, close, read]));
//! # Ok::<(), posigram::Error>(())
//! ```
//!
//! Symbols are only appended to a log, which stores repeats once. When the log is full or a model is
//! wanted, a graph is constructed from it. Then either the log is compacted, or the graph is written
//! out as a table.

// Each module imports only from those above it.
mod array;
mod work;

#[cfg(not(feature = "tuning"))]
mod tuning;
#[cfg(feature = "tuning")]
#[doc(hidden)]
pub mod tuning;

mod statistics;
mod store;

mod construction;

mod compaction;
mod contexts;
mod noise;
mod search;

mod layout;
mod settings;
mod trust;

mod knowledge;
mod model;

mod block;

mod export;

// These two make up `Agenda`.
mod constraints;
mod jobs;

// These two add to `Learner`.
mod feeding;
mod snapshot;

use block::Block;
use construction::brief::Goal;
use jobs::{Agenda, Job, Work};
use knowledge::{Knowledge, Position, RESERVE};
pub(crate) use layout::HANDLE;
use layout::Layout;
pub(crate) use model::Learned;
pub use settings::Settings;
pub use store::graph::THIN_COUNT;
use store::record::Header;
use store::token::Token;
use trust::{Trust, add_score};

use crate::limits::{MAX_LEARNED_EDGES, MAX_STATES, MAX_SYMBOL};
use crate::memory::Arena;
use crate::{Error, Model, Result, Symbol};

/// The work in one unit of [`Learner::step`]'s budget.
const UNIT: i32 = 128;

/// What a learner has been given, and what it has kept.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Stats {
    /// The good traces that have ended.
    pub traces: u64,
    /// The symbols in good traces.
    pub symbols: u64,
    /// The traces labelled bad. None is ever forgotten.
    pub bad_traces: u64,
    /// The symbols and ends of traces of which at most a count remains.
    pub forgotten: u64,
    /// The bytes of the block that hold evidence or that the latest work needed.
    pub memory_used: usize,
    /// The automaton outgrew the block, so states were merged although they differ. The model
    /// then accepts too much.
    pub crowded: bool,
    /// The bound on the states made the latest model merge states that differ.
    pub bounded: bool,
    /// About how many of the forgotten traces the latest model rejects. While this is zero, it
    /// accepts every good trace.
    pub lost: u32,
    /// One more than the highest symbol that has been given a request, or else zero.
    pub mealy_symbols: usize,
    /// The events and ends that the latest model leaves out as noise. Over all symbols and ends,
    /// that is the estimate of the share of noise.
    pub set_aside: u32,
    /// The latest model is about as long as the labels that it explains. It agrees with them, but
    /// may do little better than chance on other traces.
    pub memorised: bool,
    /// The block has room for the largest automaton that the learner can hold, so a larger one would
    /// not help against [`Self::crowded`] or [`Error::AutomatonDoesNotFit`].
    pub at_limits: bool,
}

/// Learns an automaton from a stream of traces, in one block of memory.
///
/// [`push`](Self::push), [`end`](Self::end), [`feed`](Self::feed) and [`model`](Self::model) do
/// whatever work is due before they return. Where every call must be short, use
/// [`try_push`](Self::try_push), [`try_end`](Self::try_end) and
/// [`request_model`](Self::request_model), and leave the work to [`step`](Self::step). Both ways
/// give the same models, and taking one does not change those that follow.
#[derive(Debug)]
pub struct Learner<'a> {
    known: Knowledge,
    block: &'a mut [u32],
    /// Whether the latest model merged states that differ, and the traces that it lost.
    latest: (bool, u32),
    agenda: Agenda,
}

impl<'a> Learner<'a> {
    /// The fewest bytes that a block can have.
    pub const SMALLEST_BLOCK: usize = HANDLE + layout::SMALLEST;

    /// The lowest share of noise that can be set.
    pub const LEAST_NOISE: f32 = 1e-9;
    /// The highest share of noise that can be set.
    pub const MOST_NOISE: f32 = 0.2;

    /// The bytes in a block that has room for an automaton of `edges` edges, and that forgets
    /// nothing of `traces` traces with `symbols` symbols in all, each below `alphabet`.
    ///
    /// A stream of any length can be learned in the block for `traces` = 0 and `symbols` = ten
    /// times `edges`. If no block is large enough, this is the largest that is of use.
    pub fn memory_for(edges: usize, alphabet: usize, traces: usize, symbols: usize) -> usize {
        let width = Token::Symbol(alphabet.saturating_sub(1).min(0xFFFF) as Symbol).len();
        let frames = traces.saturating_mul(Header::LONGEST + 1).saturating_add(2 * RESERVE);
        let log = symbols.saturating_mul(width).saturating_add(frames);
        // On the way to the automaton, wrong merges and needless splits both add edges.
        let edges = edges.saturating_add(16);
        Layout::smallest(&|layout| layout.log() >= log && layout.edges / 2 >= edges)
    }

    /// A learner that has seen nothing. It touches only as much of `block` as it needs.
    #[inline(never)]
    pub fn new(block: &'a mut [u32], settings: Settings) -> Result<Self> {
        let mut learner = Self::blank();
        learner.start(Arena::after(block, HANDLE), settings)?;
        Ok(learner)
    }

    /// The same learner over the whole block that it was made in, wherever that lies now.
    pub(crate) fn moved_to(self, block: &mut [u32]) -> Learner<'_> {
        let Self { known, agenda, latest, .. } = self;
        let block = Arena::after(block, HANDLE).rest().get_mut(..known.layout.bytes / 4);
        Learner { block: block.unwrap_or_default(), known, agenda, latest }
    }

    /// A learner without a block, which can be put in its place before [`Self::start`] is called.
    pub(crate) fn blank() -> Self {
        Self { block: &mut [], known: Knowledge::BLANK, agenda: Agenda::BLANK, latest: (false, 0) }
    }

    /// Gives a blank learner its block.
    pub(crate) fn start(&mut self, arena: Arena<'a>, settings: Settings) -> Result<()> {
        arena.require(layout::SMALLEST)?;
        let known = &mut self.known;
        (known.settings, known.most_states) = (settings.checked()?, MAX_STATES as u16);
        known.layout.divide(arena.remaining());
        known.totals.quota = (known.layout.log() / 16) as u32;
        self.block = arena.rest().get_mut(..known.layout.bytes / 4).unwrap_or_default();
        self.agenda.index.places = known.layout.places();
        if cfg!(not(target_os = "none")) {
            self.set_contexts(true)?;
        }
        Ok(())
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> Settings {
        self.known.settings
    }

    /// Bounds the states of the models from now on. Where the traces tell more states apart, the
    /// busiest are kept, the others are merged into the likeliest, and [`Stats::bounded`] says so.
    ///
    /// It fails with [`Error::InvalidSetting`] for zero, and with [`Error::Busy`] while work is
    /// pending. If bad traces or an earlier compaction need more states, [`model`](Self::model)
    /// fails with [`Error::TooManyStates`].
    pub fn set_max_states(&mut self, states: usize) -> Result<()> {
        if states == 0 {
            return Err(Error::InvalidSetting);
        } else if self.agenda.is_pending() {
            return Err(Error::Busy);
        }
        (self.known.most_states, self.agenda.job) = (states.min(MAX_STATES) as u16, Job::Idle);
        Ok(())
    }

    /// From now on, rare edges that dropped, repeated, swapped or stray events explain are left out
    /// of the model, and [`Stats::set_aside`] counts their passages. `share` is the share of the
    /// events that is noise. Without it, that is estimated.
    ///
    /// It fails with [`Error::InvalidSetting`] unless the share is from [`Self::LEAST_NOISE`] to
    /// [`Self::MOST_NOISE`], and with [`Error::Busy`] while work is pending.
    pub fn set_noise(&mut self, share: Option<f32>) -> Result<()> {
        // Positive floats are ordered as their bits are.
        let range = Self::LEAST_NOISE.to_bits()..=Self::MOST_NOISE.to_bits();
        if share.is_some_and(|share| !range.contains(&share.to_bits())) {
            return Err(Error::InvalidSetting);
        } else if self.agenda.is_pending() {
            return Err(Error::Busy);
        }
        self.agenda.allow_for_noise(share.unwrap_or(0.), &mut self.known);
        Ok(())
    }

    /// Whether the models from now on have [contexts](crate::Model::contexts), which only scores
    /// heed. They have by default, except in firmware without an operating system, which links that
    /// code only if it makes this call.
    ///
    /// It fails with [`Error::Busy`] while work is pending.
    pub fn set_contexts(&mut self, are_wanted: bool) -> Result<()> {
        if self.agenda.is_pending() {
            return Err(Error::Busy);
        }
        (self.agenda.fit, self.agenda.job) =
            (are_wanted.then_some(Agenda::fit_contexts as Work), Job::Idle);
        Ok(())
    }

    /// Whether [`Self::set_noise`] is in force.
    pub fn allows_for_noise(&self) -> bool {
        self.known.noise.is_some()
    }

    /// The model of all that has been fed. A trace that has not ended counts as far as it goes.
    ///
    /// It fails with [`Error::AutomatonDoesNotFit`] if the block has no room for the edges that
    /// the traces need, and see [`Stats::crowded`].
    pub fn model(&mut self) -> Result<Model<'_>> {
        self.make_model()?;
        Ok(self.finished_model()?.model(self.known.settings.open_ended))
    }

    /// Does all the work of making the model.
    pub(crate) fn make_model(&mut self) -> Result<()> {
        self.insist(Self::request_model)?;
        while self.step(u32::MAX)? {}
        Ok(())
    }

    /// The model, if it has been made.
    pub(crate) fn finished_model(&self) -> Result<Learned<'_>> {
        let Agenda { job: Job::Ready(census), outcome, sifted, brief, .. } = &self.agenda else {
            return Err(Error::Busy);
        };
        let Knowledge { totals, position, most_states, .. } = &self.known;
        let (states, edges) = census.size;
        if states > usize::from(*most_states) {
            return Err(Error::TooManyStates);
        }
        let contexts = census.contexts;
        let words = self
            .block
            .get(..Learned::words_for(states + edges + 1) + contexts)
            .ok_or(Error::Internal)?;

        let score = add_score(totals.score, outcome.score, totals.compactions);
        let is_per_event =
            totals.traces <= (*position == Position::Between).into() && totals.symbols > 1;
        let (learned, tried) = if is_per_event {
            (totals.symbols, score.events)
        } else {
            (totals.traces, score.traces)
        };
        let in_units = |count: u32| count.checked_div(brief.weights.unit).unwrap_or(0);
        // The model rejects noise, which will come again.
        let noise = in_units(totals.set_aside.saturating_add(sifted.set_aside));
        let trust = Trust {
            learned: in_units(u32::try_from(learned).unwrap_or(u32::MAX)),
            singletons: census.singletons,
            lost: totals.lost.saturating_add(outcome.lost).saturating_add(noise),
            tried,
        };
        Ok(Learned { words, contexts, chance: trust.rejection_chance(), is_per_event })
    }

    /// Asks [`step`](Self::step) to make the model, so that [`model`](Self::model) then returns at
    /// once. While other work is pending it fails with [`Error::Busy`].
    pub fn request_model(&mut self) -> Result<()> {
        match self.agenda.job {
            Job::Idle => self.agenda.begin(Goal::Model),
            _ if self.agenda.brief.goal == Goal::Room => return Err(Error::Busy),
            _ => {}
        }
        Ok(())
    }

    /// Does some of the pending work, and says whether any is left. A unit of `budget` is some
    /// tens of thousands of instructions, and zero counts as one.
    ///
    /// It fails only in making a model, as [`model`](Self::model) does. No work is pending then.
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        self.work(budget).map(|()| self.is_busy())
    }

    #[inline(never)]
    fn work(&mut self, budget: u32) -> Result<()> {
        let agenda = &mut self.agenda;
        agenda.meter.allow(budget.clamp(1, 1 << 20) as i32 * UNIT);
        let block = &mut Block::new(self.block);
        while agenda.meter.is_running() && agenda.is_pending() {
            let outcome = agenda.advance(block, &mut self.known);
            block.guard.check().and(outcome).inspect_err(|_| agenda.job = Job::Idle)?;
        }
        if let Job::Ready(census) = agenda.job {
            self.latest = (
                census.is_forced || agenda.outcome.has_overflowed || agenda.brief.is_cramped,
                agenda.outcome.lost,
            );
        }
        Ok(())
    }

    /// Whether [`step`](Self::step) has work to do.
    pub fn is_busy(&self) -> bool {
        self.agenda.is_pending()
    }

    /// How far the pending work has come, in thousandths. It is a guide for a progress bar: its steps
    /// are uneven, and it starts again when a draft has been made.
    pub fn progress(&self) -> u32 {
        match &self.agenda.job {
            Job::Construct(construct) => construct.progress(),
            Job::File | Job::Compress(_) | Job::Weigh(_) => 0,
            _ => 1000,
        }
    }

    /// What it has been given, and what it has kept.
    pub fn stats(&self) -> Stats {
        let Knowledge { totals, layout, sizes, fill, most_states, .. } = &self.known;
        let (is_forced, lost) = self.latest;
        // An audit may have emptied a state since the bound was reached.
        let has_room =
            usize::from(*most_states) < layout.states && (sizes.edges as usize) < layout.edges / 2;
        let is_bounded = sizes.taken > u32::from(*most_states) || has_room;
        let copied = self.known.arranged.map_or(0, |copy| copy.fill.bytes());
        let is_full = totals.compactions > 0 || fill.repeats > 0;
        let used = if is_full {
            layout.bytes
        } else {
            layout.used(sizes.edges as usize, fill.bytes() + copied)
        };
        Stats {
            traces: totals.traces,
            symbols: totals.symbols,
            bad_traces: totals.bad_traces.into(),
            forgotten: totals.forgotten,
            memory_used: HANDLE + used,
            crowded: totals.was_crowded || is_forced && !is_bounded,
            bounded: is_forced && is_bounded,
            mealy_symbols: self.known.requests.into(),
            lost: totals.lost.saturating_add(lost),
            set_aside: totals.set_aside.saturating_add(self.agenda.sifted.set_aside),
            memorised: self.agenda.outcome.is_memorised,
            at_limits: layout.edges == MAX_LEARNED_EDGES && layout.states > MAX_SYMBOL.into(),
        }
    }
}
