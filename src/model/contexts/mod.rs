//! Contexts: where the symbols that led to a state change the rates of what follows.
//!
//! The smallest automaton of a language joins states that differ only in their rates. Contexts tell
//! those apart again, for scores alone. A model keeps them as a row of records, whose words
//! `docs/formats.md` gives.

pub(super) mod index;
pub(crate) mod tally;

use bytemuck::{Pod, Zeroable};

use super::lists::Counts;
use super::view::Model;
use crate::limits::MAX_SYMBOL;
use crate::{Error, Result, State, Symbol};

/// The most symbols in a context.
pub const CONTEXT_DEPTH: usize = 5;

/// The outcome with which a trace ends.
pub(crate) const END: Symbol = Symbol::MAX;

/// What a history holds for the start of a trace, and for a symbol that is not known. For any other
/// it holds one more than the symbol.
const STARTED: u16 = 0;
const BLANK: u16 = u16::MAX;

/// How far a trace has come: a state, and the symbols that led to it. All zeroes is [`Self::START`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
pub struct Cursor {
    pub(in crate::model) state: State,
    /// The latest comes first.
    history: [u16; CONTEXT_DEPTH],
}

impl Cursor {
    /// At the start of a trace.
    pub const START: Self = Self { state: 0, history: [STARTED; CONTEXT_DEPTH] };

    /// Anywhere, as when a stream is joined.
    pub const UNKNOWN: Self = Self::at(State::MAX);

    /// In `state`, with nothing known of how the trace came there.
    pub const fn at(state: State) -> Self {
        Self { state, history: [BLANK; CONTEXT_DEPTH] }
    }

    /// The state, unless it is unknown.
    pub fn state(self) -> Option<State> {
        (self.state != State::MAX).then_some(self.state)
    }

    /// After `symbol`, which has led to `state`.
    pub fn then(self, symbol: Symbol, state: State) -> Self {
        let [first, second, third, fourth, _] = self.history;
        Self { state, history: [symbol.saturating_add(1), first, second, third, fourth] }
    }

    /// The symbols that are known, the earliest first.
    pub fn recent(self) -> impl Iterator<Item = Symbol> + Clone {
        let known = self.history.into_iter().rev().filter(|held| !matches!(*held, STARTED | BLANK));
        known.map(|held| held - 1)
    }

    /// Whether [`Self::recent`] goes back to the start of the trace.
    pub fn is_from_start(self) -> bool {
        self.history.contains(&STARTED)
    }

    /// How much of the history is known. The start of the trace counts as a symbol.
    pub(super) fn depth(self) -> usize {
        self.history.iter().take_while(|&&held| held != BLANK).count()
    }

    /// With only the latest `depth` of the history.
    fn cut(self, depth: usize) -> Self {
        let held = |at: usize| self.history.get(at).copied().filter(|_| at < depth);
        Self { history: core::array::from_fn(|at| held(at).unwrap_or(BLANK)), ..self }
    }

    /// A hash of it and an outcome.
    fn hash(self, outcome: Symbol) -> u32 {
        let [first, second, third]: [u32; 3] = bytemuck::must_cast(self);
        let mix = |sum: u32, word: u32| (sum.rotate_left(13) ^ word).wrapping_mul(0x9E37_79B1);
        [first, second, third].into_iter().fold(outcome.into(), mix)
    }
}

/// The outcomes that were counted in one state after certain symbols.
#[derive(Clone, Copy, Debug)]
pub struct Context<'a> {
    /// The state and the symbols.
    pub place: Cursor,
    /// The passages that what a shorter context predicts is worth, beside the counts.
    pub weight: u16,
    /// Each outcome, and then its count.
    counts: Counts<'a>,
}

impl<'a> Context<'a> {
    /// The words of a record before its counts.
    const HEAD: usize = 4;

    /// The words in which a model keeps a context, for [`Model::with_contexts`]. `after` has from 1
    /// to [`CONTEXT_DEPTH`] symbols, the earliest first. `None` is the start of the trace there, and
    /// its end among the `counts`.
    pub fn words(
        state: State,
        after: &[Option<Symbol>],
        weight: u16,
        counts: &[(Option<Symbol>, u32)],
    ) -> impl Iterator<Item = u32> {
        let extend = |place: Cursor, symbol: &Option<Symbol>| match *symbol {
            Some(symbol) => place.then(symbol, state),
            None => Cursor { state, ..Cursor::START.cut(1) },
        };
        let head = Self::head(after.iter().fold(Cursor::at(state), extend), weight, counts.len());
        let pair = |&(symbol, count): &(Option<Symbol>, u32)| [symbol.unwrap_or(END).into(), count];
        head.into_iter().chain(counts.iter().flat_map(pair))
    }

    fn head(place: Cursor, weight: u16, outcomes: usize) -> [u32; 4] {
        let [first, second, third, fourth, fifth] = place.history;
        [[place.state, first], [second, third], [fourth, fifth], [weight, outcomes as u16]]
            .map(|[low, high]| u32::from(high) << 16 | u32::from(low))
    }

    /// The record that begins at word `offset`, if it is whole.
    fn at(records: Counts<'a>, offset: usize) -> Option<Self> {
        let half = |at: usize| (records.at(offset + at / 2) >> (at % 2 * 16)) as u16;
        let (first, length) = (offset + Self::HEAD, 2 * usize::from(half(7)));
        Some(Self {
            place: Cursor { state: half(0), history: core::array::from_fn(|at| half(at + 1)) },
            weight: half(6),
            counts: Counts { words: records.words.get(first..first + length)?, ..records },
        })
    }

    fn len(&self) -> usize {
        Self::HEAD + self.counts.words.len()
    }

    /// Each outcome with its count. `None` is the end of the trace.
    pub fn counts(&self) -> impl Iterator<Item = (Option<Symbol>, u32)> + Clone + use<'a> {
        let counts = self.counts;
        (0..counts.words.len() / 2).map(move |rank| {
            let symbol = counts.at(2 * rank) as Symbol;
            ((symbol <= MAX_SYMBOL).then_some(symbol), counts.at(2 * rank + 1))
        })
    }
}

impl<'a> Model<'a> {
    /// The contexts that its scores heed. They do not change what it accepts.
    pub fn contexts(&self) -> impl Iterator<Item = Context<'a>> + Clone + use<'a> {
        let (records, mut offset) = (self.contexts, 0);
        core::iter::from_fn(move || Context::at(records, offset).inspect(|it| offset += it.len()))
    }

    /// With these contexts, each as [`Context::words`] gives it. An empty list takes them away.
    ///
    /// It fails with [`Error::Malformed`] if one counts what its state forbids, or has no weight.
    pub fn with_contexts(self, words: &'a [u32]) -> Result<Self> {
        let model = self.with_fitted_contexts(words);
        model.check_contexts().map(|()| model)
    }

    /// The same with contexts that are known to match the table.
    pub(crate) fn with_fitted_contexts(self, words: &'a [u32]) -> Self {
        let words = bytemuck::must_cast_slice(words);
        Self { contexts: Counts { words, is_little_endian: false }, ..self }
    }

    pub(super) fn check_contexts(&self) -> Result<()> {
        let mut length = 0;
        for context in self.contexts() {
            let (dfa, state) = (self.dfa, context.place.state);
            let is_allowed = |(outcome, _)| match outcome {
                Some(symbol) => dfa.next(state, symbol).is_some(),
                None => dfa.is_accepting(state),
            };
            let is_known = usize::from(state) < dfa.states() && context.place.depth() > 0;
            if !is_known || context.weight == 0 || !context.counts().all(is_allowed) {
                return Err(Error::Malformed);
            }
            length += context.len();
        }
        if length == self.contexts.words.len() { Ok(()) } else { Err(Error::Malformed) }
    }
}
