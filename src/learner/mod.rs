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
//! Symbols are only appended to a log. When the log is full or a model is wanted, a graph is
//! constructed from it. Then either the log is thinned, or the graph is written out as a table.

// Evidence.
mod archive;
mod forget;
mod graph;
mod log;
mod snapshot;

// Construction.
mod bad;
mod choose;
mod compare;
mod construct;
mod futures;
mod landmark;
mod nats;
mod replay;
mod weigh;

// The result.
mod model;

// Memory and time.
mod jobs;
mod layout;
mod work;

use jobs::{Job, Record};
use layout::Layout;
use log::{LONGEST_TOKEN, Token};
pub use model::{Model, THIN_COUNT};
use work::{Context, Goal};

use crate::limits::{HANDLE_BYTES, check_symbol};
use crate::memory::Arena;
use crate::{Error, Result, Symbol};

/// The work in one unit of [`Learner::step`]'s budget.
const UNIT: usize = 128;

/// What can be chosen. The defaults suit nearly everyone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings {
    /// Where a trace stops says nothing, so the model accepts every prefix of what it accepts.
    pub open_ended: bool,
    /// δ, the risk that is taken of telling a state from itself. A lower value merges more.
    /// It is from [`Self::LEAST_RISK`] to [`Self::MOST_RISK`], and 0.05 by default.
    pub risk: f32,
}

impl Settings {
    /// The lowest risk that can be set.
    pub const LEAST_RISK: f32 = 1e-12;
    /// The highest risk that can be set.
    pub const MOST_RISK: f32 = 0.5;
}

impl Default for Settings {
    fn default() -> Self {
        Self { open_ended: false, risk: 0.05 }
    }
}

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
    /// The symbols and ends of traces of which at most a count remains. While this is zero, the
    /// model accepts every good trace.
    pub forgotten: u64,
    /// The bytes of the block that hold evidence or that the latest work needed.
    pub memory_used: usize,
    /// The automaton outgrew the block, so states were merged although they differ. The model
    /// then accepts too much.
    pub crowded: bool,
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
    block: &'a mut [u32],
    context: Context,
    job: Job,
    record: Record,
    risk: f32,

    /// A good trace has symbols, and has not ended.
    in_trace: bool,
}

impl<'a> Learner<'a> {
    /// The fewest bytes that a block can have.
    pub const SMALLEST_BLOCK: usize = HANDLE_BYTES + layout::SMALLEST;

    /// The bytes in a block that has room for an automaton of `edges` edges, and that forgets
    /// nothing of `traces` traces with `symbols` symbols in all, each below `alphabet`.
    ///
    /// A stream of any length can be learned in the block for `traces` = 0 and `symbols` = ten
    /// times `edges`. If no block is large enough, this is the largest that is of use.
    pub fn memory_for(edges: usize, alphabet: usize, traces: usize, symbols: usize) -> usize {
        let width = Token::Symbol(alphabet.saturating_sub(1).min(0xFFFF) as Symbol).len();
        let log =
            symbols.saturating_mul(width).saturating_add(traces).saturating_add(2 * LONGEST_TOKEN);
        // On the way to the automaton, wrong merges and needless splits both add edges.
        let edges = edges.saturating_add(16);
        Layout::smallest(&|layout| layout.log >= log && layout.edges / 2 >= edges)
    }

    /// A learner that has seen nothing. It touches only as much of `block` as it needs.
    pub fn new(block: &'a mut [u32], settings: Settings) -> Result<Self> {
        let mut learner = Self::blank();
        learner.start(Arena::after_handle(block), settings).map(|()| learner)
    }

    /// A learner without a block, which can be put in its place before [`Self::start`] is called.
    #[inline(always)]
    pub(crate) fn blank() -> Self {
        Self {
            block: &mut [],
            context: Context::default(),
            job: Job::Idle,
            record: Record::default(),
            risk: 0.,

            in_trace: false,
        }
    }

    /// Gives a blank learner its block.
    pub(crate) fn start(&mut self, mut arena: Arena<'a>, settings: Settings) -> Result<()> {
        arena.require(layout::SMALLEST)?;
        self.context.layout = Layout::new(arena.remaining());
        self.block = arena.carve(self.context.layout.bytes / 4);
        self.append(Token::Cut);
        self.configure(settings)
    }

    fn configure(&mut self, Settings { open_ended, risk }: Settings) -> Result<()> {
        // Positive floats are ordered as their bits are.
        let bits = risk.to_bits();
        if bits < Settings::LEAST_RISK.to_bits() || bits > Settings::MOST_RISK.to_bits() {
            return Err(Error::InvalidSetting);
        }
        (self.context.open_ended, self.context.threshold) = (open_ended, nats::surprise_of(risk));
        self.risk = risk;
        Ok(())
    }

    /// The settings that it was made with.
    pub fn settings(&self) -> Settings {
        Settings { open_ended: self.context.open_ended, risk: self.risk }
    }

    /// Takes a good trace, or the rest of one. If a symbol is out of range, none is taken.
    pub fn feed(&mut self, trace: &[Symbol]) -> Result<()> {
        trace.iter().try_for_each(|&symbol| check_symbol(symbol))?;
        trace.iter().try_for_each(|&symbol| self.push(symbol))?;
        self.end()
    }

    /// Takes the next symbol of a good trace.
    #[inline]
    pub fn push(&mut self, symbol: Symbol) -> Result<()> {
        self.insist(|learner| learner.try_push(symbol))
    }

    /// Ends a good trace.
    #[inline]
    pub fn end(&mut self) -> Result<()> {
        self.insist(Self::try_end)
    }

    /// As [`push`](Self::push), but at once. While work is pending it fails with [`Error::Busy`]
    /// and does not take the symbol: call [`step`](Self::step), and offer the symbol again.
    #[inline(always)]
    pub fn try_push(&mut self, symbol: Symbol) -> Result<()> {
        check_symbol(symbol)?;
        self.make_room(LONGEST_TOKEN)?;
        self.append(Token::Symbol(symbol));
        (self.record.symbols, self.in_trace) = (self.record.symbols + 1, true);
        Ok(())
    }

    /// As [`end`](Self::end), but at once, like [`try_push`](Self::try_push).
    #[inline(always)]
    pub fn try_end(&mut self) -> Result<()> {
        self.make_room(LONGEST_TOKEN)?;
        self.append(if self.context.open_ended { Token::Cut } else { Token::End });
        (self.record.traces, self.in_trace) = (self.record.traces + 1, false);
        Ok(())
    }

    /// Takes a trace that the model must reject. It also helps to keep states apart.
    ///
    /// Bad traces are never forgotten, so when they would fill their share of the block this fails
    /// with [`Error::BlockTooSmall`]. Inside a good trace it fails with [`Error::WrongOrder`]. If
    /// the trace is also good, [`model`](Self::model) fails with [`Error::ConflictingLabels`].
    pub fn feed_bad(&mut self, trace: &[Symbol]) -> Result<()> {
        trace.iter().try_for_each(|&symbol| check_symbol(symbol))?;
        if self.in_trace {
            return Err(Error::WrongOrder);
        } else if trace.is_empty() && self.context.open_ended {
            // The empty trace is a prefix of every good one.
            return Err(Error::ConflictingLabels);
        }
        let bytes =
            trace.iter().fold(2, |bytes: usize, &s| bytes.saturating_add(Token::Symbol(s).len()));
        let all = bytes.saturating_add(self.record.bad_bytes as usize);
        if all > self.context.layout.room_for_bad_traces() {
            return Err(Error::BlockTooSmall {
                needed: Layout::smallest(&|layout| layout.room_for_bad_traces() >= all),
            });
        }
        self.insist(|learner| learner.make_room(bytes))?;
        self.append(Token::Bad);
        trace.iter().for_each(|&symbol| self.append(Token::Symbol(symbol)));
        self.append(Token::Cut);

        self.count_bad_traces(self.record.bad_traces + 1, all);
        Ok(())
    }

    fn count_bad_traces(&mut self, traces: u32, bytes: usize) {
        (self.record.bad_traces, self.record.bad_bytes) = (traces, bytes as u32);
        self.context.bad = Some(&bad::STEPS);
    }

    /// The model of all that has been fed. A trace that has not ended counts as far as it goes.
    ///
    /// It fails with [`Error::AutomatonDoesNotFit`] if the block has no room for the edges that
    /// the traces need, and see [`Stats::crowded`].
    #[inline(always)]
    pub fn model(&mut self) -> Result<Model<'_>> {
        self.insist(Self::request_model)?;
        while self.step(u32::MAX)? {}
        match self.job {
            Job::Ready(summary) => Ok(summary.model(self.block, &mut self.context)),
            _ => Err(Error::Busy),
        }
    }

    /// Asks [`step`](Self::step) to make the model, so that [`model`](Self::model) then returns at
    /// once. While other work is pending it fails with [`Error::Busy`].
    pub fn request_model(&mut self) -> Result<()> {
        if self.job.goal() == Goal::Room {
            return Err(Error::Busy);
        } else if let Job::Idle = self.job {
            self.job = Job::Start(Goal::Model);
        }
        Ok(())
    }

    /// Does some of the pending work, and says whether any is left. A unit of `budget` is some
    /// tens of thousands of instructions, and zero counts as one.
    ///
    /// It fails only in making a model, as [`model`](Self::model) does. No work is pending then.
    pub fn step(&mut self, budget: u32) -> Result<bool> {
        let mut left = (budget.clamp(1, 1 << 20) as usize) * UNIT;
        while left > 0 && self.job.is_pending() {
            match self.job.advance(self.block, &mut self.context, &mut self.record, left) {
                Ok(spent) => left = left.saturating_sub(spent),
                Err(error) => {
                    self.job = Job::Idle;
                    return Err(error);
                }
            }
        }
        Ok(self.job.is_pending())
    }

    /// What it has been given, and what it has kept.
    pub fn stats(&self) -> Stats {
        let Record { traces, symbols, forgotten, logs, was_crowded, is_crowded, .. } = self.record;
        let Context { layout, sizes, logged, .. } = self.context;
        Stats {
            traces,
            symbols,
            bad_traces: self.record.bad_traces.into(),
            forgotten,
            memory_used: HANDLE_BYTES
                + if logs > 0 { layout.bytes } else { layout.used(sizes.edges, logged) },
            crowded: was_crowded || is_crowded,
        }
    }

    /// Repeats a call until pending work no longer stands in its way.
    #[inline]
    fn insist(&mut self, mut call: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            match call(self) {
                // A model that was asked for and cannot be made is no reason to refuse a trace.
                Err(Error::Busy) => _ = self.step(u32::MAX),
                outcome => return outcome,
            }
        }
    }

    /// Fails if work is pending, which it is from now on if the log lacks `bytes`.
    #[inline(always)]
    fn make_room(&mut self, bytes: usize) -> Result<()> {
        if self.job.is_pending() {
            return Err(Error::Busy);
        }
        let is_full = self.context.logged + bytes + LONGEST_TOKEN > self.context.layout.log;
        self.job = if is_full { Job::Start(Goal::Room) } else { Job::Idle };
        if is_full { Err(Error::Busy) } else { Ok(()) }
    }

    #[inline]
    fn append(&mut self, token: Token) {
        token.write(bytemuck::must_cast_slice_mut(self.block), &mut self.context.logged);
    }
}
