//! Random words that follow a model's counts.

use rand_core::Rng;

use super::contexts::Cursor;
use super::contexts::index::Index;
use super::view::{Mode, Model};
use crate::dfa::Generator;
use crate::memory::{Arena, Cells};
use crate::{Error, Result, Symbol};

/// A walk may be this many times as long as the mean trace, before it takes a shortest way out.
const PATIENCE: u64 = 32;

/// And it may never be longer than this, in symbols, before it does.
const LONGEST: u64 = 1 << 24;

/// Draws accepted words that take each edge, and stop in each state, as often as the traces did in
/// the same context.
///
/// [`Generator`] picks evenly instead, which suits the testing of an implementation.
#[derive(Clone, Copy, Debug)]
pub struct Sampler<'a> {
    model: Model<'a>,
    generator: Generator<'a>,
    contexts: Index<'a>,
    /// By state: how many traces stopped there.
    stops: &'a [u32],
    patience: usize,
}

impl<'a> Sampler<'a> {
    /// The bytes that [`Self::new`] needs.
    pub fn memory_for(model: Model) -> usize {
        Arena::bytes_for::<u32>(model.dfa.states())
            + Index::memory_for(model)
            + Generator::memory_for(model.dfa)
    }

    /// Prepares to draw from `model`, which must have counts and accept some word.
    pub fn new(model: Model<'a>, block: &'a mut [u32]) -> Result<Self> {
        Self::in_arena(model, Arena::new(block))
    }

    pub(crate) fn in_arena(model: Model<'a>, mut arena: Arena<'a>) -> Result<Self> {
        if !model.has_counts() {
            return Err(Error::NoCounts);
        }
        arena.require(Self::memory_for(model))?;
        let stops = arena.take(model.dfa.states())?;
        count_stops(model, stops);
        let contexts = Index::new(model, &mut arena)?;
        let generator = Generator::in_arena(model.dfa, arena)?;
        let events: u64 = model.transitions().map(|edge| u64::from(edge.count)).sum();
        let mean = events.checked_div(stops.iter().copied().map(u64::from).sum()).unwrap_or(0);
        let patience = generator.max_length() + mean.saturating_mul(PATIENCE).min(LONGEST) as usize;
        Ok(Self { model, generator, contexts, stops, patience })
    }

    /// The symbols of one word.
    pub fn word<R: Rng + ?Sized>(&self, rng: &mut R) -> impl Iterator<Item = Symbol> {
        let mut cursor = Cursor::START;
        (0..self.patience + self.model.dfa.states()).map_while(move |length| {
            let drawn = if length < self.patience { self.draw(cursor, rng) } else { None };
            let symbol = drawn.or_else(|| Some(self.generator.leave(cursor.state)?.symbol))?;
            cursor = cursor.then(symbol, self.model.dfa.next(cursor.state, symbol)?);
            Some(symbol)
        })
    }

    /// A symbol, or `None` to stop as soon as that is allowed.
    fn draw<R: Rng + ?Sized>(&self, cursor: Cursor, rng: &mut R) -> Option<Symbol> {
        let (state, has_ends) = (cursor.state, self.model.mode == Mode::Sessions);
        let stops = self.stops.get(usize::from(state)).copied().unwrap_or(0);
        let live = self.model.row(state).filter(|edge| self.generator.is_live(edge.target));
        let by_state = pick(live.map(|edge| (edge.symbol, edge.count)), stops, rng);
        if by_state.is_none() && !has_ends {
            // Contexts say nothing of where such traces stop.
            return None;
        }
        let is_possible = |&(outcome, _): &(Option<Symbol>, u32)| match outcome {
            Some(symbol) => {
                self.model.dfa.next(state, symbol).is_some_and(|to| self.generator.is_live(to))
            }
            None => has_ends,
        };
        // By its weight, each context leaves the draw to a shorter one.
        let mut contexts = self.contexts.along(cursor).rev();
        contexts
            .find_map(|it| pick(it.counts().filter(is_possible), it.weight.into(), rng))
            .unwrap_or(by_state)
    }
}

/// One of the `items` by its count, or `None` by the count `rest`.
fn pick<T, R: Rng + ?Sized>(
    mut items: impl Iterator<Item = (T, u32)> + Clone,
    rest: u32,
    rng: &mut R,
) -> Option<T> {
    let total = items.clone().fold(u64::from(rest), |sum, (_, count)| sum + u64::from(count));
    let mut left = ((u128::from(rng.next_u64()) * u128::from(total)) >> 64) as u64;
    let is_picked =
        |&(_, count): &(T, u32)| left.checked_sub(count.into()).map(|it| left = it).is_none();
    items.find(is_picked).map(|(item, _)| item)
}

/// Where no end was counted, as for open-ended traces, those stopped that came in and did not go
/// on.
fn count_stops(model: Model, stops: &mut [u32]) {
    model.states().for_each(|state| stops.put(state, model.end_count(state)));
    if stops.iter().all(|&ends| ends == 0) {
        for edge in model.transitions() {
            let Some(sum) = stops.get_mut(usize::from(edge.target)) else { continue };
            *sum = sum.saturating_add(edge.count);
        }
        for edge in model.transitions() {
            stops.put(edge.source, stops.at(edge.source).saturating_sub(edge.count));
        }
    }
    model
        .states()
        .filter(|&state| !model.dfa.is_accepting(state))
        .for_each(|state| stops.put(state, 0));
}
