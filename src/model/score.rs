//! How likely a trace is. `docs/scores.md` gives the formula, and how well it does.

use bytemuck::{Pod, Zeroable};

use super::contexts::Index;
use super::{CONTEXT_DEPTH, Cursor, Mode, Model};
use crate::dfa::Edge;
use crate::memory::{Arena, Cells};
use crate::{Dfa, Result, State, Symbol};

/// What a model makes of a trace.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Score {
    /// The natural logarithm of its probability. It is finite, also for a rejected trace.
    pub log_probability: f64,
    /// Whether the model accepts it.
    pub accepted: bool,
}

/// Something that may come next.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Prediction {
    /// A symbol, or `None` for the end of the trace.
    pub symbol: Option<Symbol>,
    /// Its probability.
    pub probability: f32,
}

/// What is known of a symbol, whatever the state.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Background {
    /// One more than the number of states that allow it.
    weight: u32,
    /// The counts of all its edges, and that of the busiest.
    passages: u32,
    busiest: u32,
    /// Where that edge leads.
    target: u32,
}

/// Gives probabilities to traces, by a model's counts.
///
/// Each state shares its probability among the symbols and the end, as they were counted there.
/// One more, imagined passage is shared among all outcomes, so that none is impossible, and yet
/// each that the state forbids is less likely than each that it allows. After a forbidden symbol,
/// scoring goes on where that symbol most often leads. Where the model has
/// [contexts](Model::contexts), the last few symbols refine what the state predicts.
///
/// A *surprise* is minus the natural logarithm of a probability.
#[derive(Clone, Copy, Debug)]
pub struct Scorer<'a> {
    dfa: Dfa<'a>,
    /// The surprise of each edge, and then that of the end in each state.
    surprises: &'a [f32],
    /// By state: the logarithm of its passages, with the imagined one.
    scales: &'a [f32],
    symbols: &'a [Background],
    contexts: Index<'a>,
    /// The passages over all edges.
    passages: f64,
    /// The sum of the weights of all outcomes. Symbols that the model lacks are one, of weight 1.
    total_weight: f64,
    /// Whether the end of a trace is an outcome.
    has_ends: bool,
}

impl<'a> Scorer<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(model: Model) -> usize {
        Arena::bytes_for::<f32>(model.dfa.edge_count() + 2 * model.dfa.states())
            + Arena::bytes_for::<Background>(model.dfa.alphabet())
            + Index::memory_for(model)
    }

    /// Prepares to score by `model`. An edge or an end without a count is taken as seen once.
    pub fn new(model: Model<'a>, block: &'a mut [u32]) -> Result<Self> {
        Self::in_arena(model, Arena::new(block))
    }

    pub(crate) fn in_arena(model: Model<'a>, mut arena: Arena<'a>) -> Result<Self> {
        arena.require(Self::memory_for(model))?;
        let (dfa, has_ends) = (model.dfa, model.mode == Mode::Sessions);
        let surprises: &mut [f32] = arena.take(dfa.edge_count() + dfa.states())?;
        let (scales, symbols) = (arena.take(dfa.states())?, arena.take(dfa.alphabet())?);

        symbols.fill(Background { weight: 1, passages: 0, busiest: 0, target: u32::MAX });
        for edge in model.transitions() {
            let Some(known) = symbols.get_mut(usize::from(edge.symbol)) else { continue };
            known.weight += 1;
            known.passages = known.passages.saturating_add(edge.count.max(1));
            if known.weight == 2 || edge.count > known.busiest {
                (known.busiest, known.target) = (edge.count, edge.target.into());
            }
        }
        let may_end = |&state: &State| has_ends && dfa.is_accepting(state);
        let end_weight = model.states().filter(may_end).count() as u32 + u32::from(has_ends);
        let total_weight = (dfa.edge_count() + symbols.len() + 1) as f64 + f64::from(end_weight);

        for state in model.states() {
            let ends = if may_end(&state) { model.end_count(state).max(1) } else { 0 };
            let passages: u64 = model.row(state).map(|edge| u64::from(edge.count.max(1))).sum();
            let scale = libm::log((passages + u64::from(ends) + 1) as f64);
            let surprise = |count: u32, weight: u32| {
                (scale - libm::log(f64::from(count) + f64::from(weight) / total_weight)) as f32
            };
            for (index, edge) in (dfa.edges_before(state)..).zip(model.row(state)) {
                surprises.put(index, surprise(edge.count.max(1), symbols.at(edge.symbol).weight));
            }
            let end = if has_ends { surprise(ends, end_weight) } else { 0.0 };
            surprises.put(dfa.edge_count() + usize::from(state), end);
            scales.put(state, scale as f32);
        }
        let passages = symbols.iter().map(|known| f64::from(known.passages)).sum();
        let contexts = Index::new(model, &mut arena)?;
        Ok(Self { dfa, surprises, scales, symbols, contexts, passages, total_weight, has_ends })
    }

    /// The surprise of `symbol` at `cursor`, which moves on.
    ///
    /// From [`Cursor::UNKNOWN`], the first symbol is judged by its share of all traffic. The state
    /// is then a guess, which the next few symbols may correct at no cost.
    pub fn advance(&self, cursor: &mut Cursor, symbol: Symbol) -> f32 {
        let is_guess =
            cursor.depth() < CONTEXT_DEPTH && self.dfa.next(cursor.state, symbol).is_none();
        if is_guess && cursor.depth() > 0 {
            cursor.state = self.locate(*cursor, symbol).unwrap_or(cursor.state);
        }
        let mut state = cursor.state;
        let surprise = self.refine(self.step(&mut state, symbol), *cursor, Some(symbol));
        *cursor = cursor.then(symbol, state);
        surprise
    }

    /// The surprise of the end of a trace at `cursor`. It is zero unless traces are sessions.
    pub fn finish(&self, cursor: Cursor) -> f32 {
        if self.has_ends { self.refine(self.end(cursor.state), cursor, None) } else { 0. }
    }

    /// Like [`Self::advance`], by the state alone and without the contexts. A trace begins in
    /// state 0.
    pub fn step(&self, state: &mut State, symbol: Symbol) -> f32 {
        self.follow(state, symbol).unwrap_or_else(|| self.stray(state, symbol))
    }

    /// Like [`Self::finish`], by the state alone.
    pub fn end(&self, state: State) -> f32 {
        self.surprise(self.dfa.edge_count() + usize::from(state))
    }

    /// The probability of a whole trace. Unless traces are sessions, it is the probability that
    /// the traffic begins so.
    pub fn score(&self, trace: &[Symbol]) -> Score {
        let (mut cursor, mut sum, mut accepted) = (Cursor::START, 0.0, true);
        for &symbol in trace {
            let mut state = cursor.state;
            let known = self.follow(&mut state, symbol);
            accepted &= known.is_some();
            let surprise = known.unwrap_or_else(|| self.stray(&mut state, symbol));
            sum -= f64::from(self.refine(surprise, cursor, Some(symbol)));
            cursor = cursor.then(symbol, state);
        }
        let log_probability = sum - f64::from(self.finish(cursor));
        Score { log_probability, accepted: accepted && self.dfa.is_accepting(cursor.state) }
    }

    /// The surprise of each symbol of `trace` and then, if traces are sessions, of its end.
    pub fn surprises(&self, trace: &[Symbol]) -> impl Iterator<Item = f32> {
        let mut cursor = Cursor::START;
        (0..trace.len() + usize::from(self.has_ends)).map(move |at| match trace.get(at) {
            Some(&symbol) => self.advance(&mut cursor, symbol),
            None => self.finish(cursor),
        })
    }

    /// What the model allows after `prefix`, the likeliest first.
    pub fn predict(&self, prefix: &[Symbol]) -> impl Iterator<Item = Prediction> + use<'a> {
        let mut cursor = Cursor::START;
        prefix.iter().for_each(|&symbol| _ = self.advance(&mut cursor, symbol));
        self.predict_at(cursor)
    }

    /// What the model allows at `cursor`, the likeliest first. Each item takes one pass over the
    /// state's edges. In a state that is unknown there is none.
    pub fn predict_at(&self, cursor: Cursor) -> impl Iterator<Item = Prediction> + use<'a> {
        let (this, state) = (*self, cursor.state);
        // A surprise is not negative, so its bits are in its order. The end comes after symbols.
        let key = |surprise: f32, rank: u32| u64::from(surprise.to_bits()) << 32 | u64::from(rank);
        let edges = (this.dfa.edges_before(state)..).zip(this.dfa.edges(state));
        let end = (this.has_ends && this.dfa.is_accepting(state)).then(|| this.finish(cursor));
        let keys = edges
            .map(move |(index, Edge { symbol, .. })| {
                key(this.refine(this.surprise(index), cursor, Some(symbol)), symbol.into())
            })
            .chain(end.map(|surprise| key(surprise, u32::MAX)));
        let mut least = 0;
        core::iter::from_fn(move || {
            let best = keys.clone().filter(|&key| key >= least).min()?;
            least = best.saturating_add(1);
            let probability = libm::expf(-f32::from_bits((best >> 32) as u32));
            Some(Prediction { symbol: Symbol::try_from(best as u32).ok(), probability })
        })
    }

    /// Turns the state's `surprise` at an outcome into that of the contexts at `cursor`.
    #[inline]
    fn refine(&self, surprise: f32, cursor: Cursor, outcome: Option<Symbol>) -> f32 {
        let mut probability = None;
        for context in self.contexts.along(cursor) {
            let (mut own, mut all) = (0u64, u64::from(context.weight));
            for (counted, count) in context.counts().filter(|it| self.has_ends || it.0.is_some()) {
                own += if counted == outcome { count.into() } else { 0 };
                all += u64::from(count);
            }
            let shorter = probability.unwrap_or_else(|| libm::exp((-surprise).into()));
            probability = Some((own as f64 + f64::from(context.weight) * shorter) / all as f64);
        }
        probability.map_or(surprise, |probability| libm::log(probability).abs() as f32)
    }

    /// The state in which the recent symbols most likely end, if `symbol` can follow them.
    #[cold]
    fn locate(&self, cursor: Cursor, symbol: Symbol) -> Option<State> {
        let read = |(first, &scale): (usize, &f32)| {
            let mut state = first as State;
            let recent: Option<f32> = cursor.recent().map(|it| self.follow(&mut state, it)).sum();
            Some((recent? + self.follow(&mut { state }, symbol)? - scale, state))
        };
        let paths = self.scales.iter().enumerate().filter_map(read);
        paths.min_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, state)| state)
    }

    fn surprise(&self, index: usize) -> f32 {
        self.surprises.get(index).copied().unwrap_or_default()
    }

    /// Takes a symbol that the state allows.
    #[inline(always)]
    fn follow(&self, state: &mut State, symbol: Symbol) -> Option<f32> {
        let (index, target) = self.dfa.edge(*state, symbol)?;
        *state = target;
        Some(self.surprise(index))
    }

    /// Takes one that it forbids, or any if it is unknown. A symbol that is on no edge leaves the state as it is.
    fn stray(&self, state: &mut State, symbol: Symbol) -> f32 {
        let scale = self.scales.get(usize::from(*state));
        let known = self.symbols.get(usize::from(symbol));
        *state = known.and_then(|known| known.target.try_into().ok()).unwrap_or(*state);
        let (weight, passages) = known.map_or((1, 0), |known| (known.weight, known.passages));
        let share = f64::from(weight) / self.total_weight;
        match scale {
            Some(scale) => scale - libm::log(share) as f32,
            // The state is unknown, so all traffic stands in for its counts.
            None => libm::log((self.passages + 1.) / (f64::from(passages) + share)) as f32,
        }
    }
}
