//! How likely a trace is. `docs/scores.md` gives the formula, and how well it does.

use bytemuck::{Pod, Zeroable};

use super::{Mode, Model};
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
    /// The count of its busiest edge.
    busiest: u32,
    /// Where that edge leads.
    target: u32,
}

/// Gives probabilities to traces, by a model's counts.
///
/// Each state shares its probability among the symbols and the end, as they were counted there.
/// One more, imagined passage is shared among all outcomes, so that none is impossible, and yet
/// each that the state forbids is less likely than each that it allows. After a forbidden symbol,
/// scoring goes on where that symbol most often leads.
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

        symbols.fill(Background { weight: 1, busiest: 0, target: u32::MAX });
        for edge in model.transitions() {
            let Some(known) = symbols.get_mut(usize::from(edge.symbol)) else { continue };
            known.weight += 1;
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
        Ok(Self { dfa, surprises, scales, symbols, total_weight, has_ends })
    }

    /// The surprise of `symbol` in `state`, which moves on. A trace begins in state 0.
    pub fn step(&self, state: &mut State, symbol: Symbol) -> f32 {
        self.follow(state, symbol).unwrap_or_else(|| self.stray(state, symbol))
    }

    /// The surprise of the end of a trace in `state`. It is zero unless traces are sessions.
    pub fn end(&self, state: State) -> f32 {
        self.surprise(self.dfa.edge_count() + usize::from(state))
    }

    /// The probability of a whole trace. Unless traces are sessions, it is the probability that
    /// the traffic begins so.
    pub fn score(&self, trace: &[Symbol]) -> Score {
        let (mut state, mut sum, mut accepted) = (0, 0.0, true);
        for &symbol in trace {
            let known = self.follow(&mut state, symbol);
            accepted &= known.is_some();
            sum -= f64::from(known.unwrap_or_else(|| self.stray(&mut state, symbol)));
        }
        let log_probability = sum - f64::from(self.end(state));
        Score { log_probability, accepted: accepted && self.dfa.is_accepting(state) }
    }

    /// The surprise of each symbol of `trace` and then, if traces are sessions, of its end.
    pub fn surprises(&self, trace: &[Symbol]) -> impl Iterator<Item = f32> {
        let mut state = 0;
        (0..trace.len() + usize::from(self.has_ends)).map(move |at| match trace.get(at) {
            Some(&symbol) => self.step(&mut state, symbol),
            None => self.end(state),
        })
    }

    /// What the model allows after `prefix`, the likeliest first. Each item takes one pass over
    /// the state's edges.
    pub fn predict(&self, prefix: &[Symbol]) -> impl Iterator<Item = Prediction> + use<'a> {
        let (this, mut state) = (*self, 0);
        prefix.iter().for_each(|&symbol| _ = self.step(&mut state, symbol));
        // A surprise is not negative, so its bits are in its order. The end comes after symbols.
        let key = |surprise: f32, rank: u32| u64::from(surprise.to_bits()) << 32 | u64::from(rank);
        let edges = (this.dfa.edges_before(state)..).zip(this.dfa.edges(state));
        let end = (this.has_ends && this.dfa.is_accepting(state)).then(|| this.end(state));
        let keys = edges
            .map(move |(index, edge)| key(this.surprise(index), edge.symbol.into()))
            .chain(end.map(|surprise| key(surprise, u32::MAX)));
        let mut least = 0;
        core::iter::from_fn(move || {
            let best = keys.clone().filter(|&key| key >= least).min()?;
            least = best.saturating_add(1);
            let probability = libm::expf(-f32::from_bits((best >> 32) as u32));
            Some(Prediction { symbol: Symbol::try_from(best as u32).ok(), probability })
        })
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

    /// Takes one that it forbids. A symbol that is on no edge leaves the state as it is.
    fn stray(&self, state: &mut State, symbol: Symbol) -> f32 {
        let scale = self.scales.get(usize::from(*state)).copied().unwrap_or_default();
        let known = self.symbols.get(usize::from(symbol));
        *state = known.and_then(|known| known.target.try_into().ok()).unwrap_or(*state);
        let weight = known.map_or(1, |known| known.weight);
        scale + libm::log(self.total_weight / f64::from(weight)) as f32
    }
}
