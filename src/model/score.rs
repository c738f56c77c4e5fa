//! How likely a trace is. `docs/scores.md` gives the formula, and how well it does.

use bytemuck::{Pod, Zeroable};

use super::contexts::index::Index;
use super::contexts::{CONTEXT_DEPTH, Cursor};
use super::view::{Mode, Model};
use crate::dfa::Edge;
use crate::memory::{Arena, Cells};
use crate::{Result, State, Symbol};

/// The senders whose cursors lie on the stack at a time.
const SENDERS: usize = 32;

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
    model: Model<'a>,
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
        Ok(Self { model, surprises, scales, symbols, contexts, passages, total_weight, has_ends })
    }

    /// The surprise of `symbol` at `cursor`, which moves on.
    ///
    /// From [`Cursor::UNKNOWN`], the first symbol is judged by its share of all traffic. The state
    /// is then a guess, which the next few symbols may correct at no cost.
    pub fn advance(&self, cursor: &mut Cursor, symbol: Symbol) -> f32 {
        self.take(cursor, symbol).0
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
        self.surprise(self.model.dfa.edge_count() + usize::from(state))
    }

    /// Where a trace begins: at the start, or in a stream anywhere.
    pub fn start(&self) -> Cursor {
        if self.model.mode == Mode::Stream { Cursor::UNKNOWN } else { Cursor::START }
    }

    /// The probability of a whole trace. Unless traces are sessions, it is the probability that
    /// the traffic begins so. Each sender is judged by itself, and one that is silent costs nothing.
    pub fn score(&self, trace: &[Symbol]) -> Score {
        let mut log_probability = 0.;
        let has_path = self.walk(trace, |_, surprise| log_probability -= f64::from(surprise));
        let accepted = has_path && !self.model.has_steps() || self.model.accepts(trace);
        Score { log_probability, accepted }
    }

    /// How many surprises a trace has: one for each symbol and then, if traces are sessions, one
    /// for its end.
    pub fn steps_in(&self, trace: &[Symbol]) -> usize {
        trace.len() + usize::from(self.has_ends)
    }

    /// Writes the [surprises](Self::steps_in) of `trace`, as far as there is room.
    pub fn write_surprises(&self, trace: &[Symbol], surprises: &mut [f32]) {
        surprises.iter_mut().take(self.steps_in(trace)).for_each(|surprise| *surprise = 0.);
        self.walk(trace, |position, surprise| {
            let place = surprises.get_mut(position).filter(|_| position < self.steps_in(trace));
            place.into_iter().for_each(|sum| *sum += surprise);
        });
    }

    /// The same one at a time. Each change of sender takes a pass over the trace up to there.
    pub fn surprises(&self, trace: &[Symbol]) -> impl Iterator<Item = f32> {
        let (mut cursor, mut last) = (self.start(), 0);
        (0..self.steps_in(trace)).map(move |at| match (trace.get(..at), trace.get(at)) {
            (Some(prefix), Some(&symbol)) => {
                let sender = self.model.sender(symbol);
                if core::mem::replace(&mut last, sender) != sender {
                    cursor = self.after(prefix, sender);
                }
                self.advance(&mut cursor, symbol)
            }
            _ if self.model.has_senders() => {
                self.model.senders_in(trace).map(|it| self.finish(self.after(trace, it))).sum()
            }
            _ => self.finish(cursor),
        })
    }

    /// What the model allows after `prefix`, the likeliest first. If it has senders, that is for
    /// the sender of the last symbol.
    pub fn predict(&self, prefix: &[Symbol]) -> impl Iterator<Item = Prediction> + use<'a> {
        let last = prefix.last().map(|&symbol| self.after(prefix, self.model.sender(symbol)));
        self.predict_at(last.unwrap_or(Cursor::START))
    }

    /// What the model allows at `cursor`, the likeliest first. Each item takes one pass over the
    /// state's edges. In a state that is unknown there is none.
    pub fn predict_at(&self, cursor: Cursor) -> impl Iterator<Item = Prediction> + use<'a> {
        let (this, state) = (*self, cursor.state);
        // A surprise is not negative, so its bits are in its order. The end comes after symbols.
        let key = |surprise: f32, rank: u32| u64::from(surprise.to_bits()) << 32 | u64::from(rank);
        let edges = (this.model.dfa.edges_before(state)..).zip(this.model.dfa.edges(state));
        let end =
            (this.has_ends && this.model.dfa.is_accepting(state)).then(|| this.finish(cursor));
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

    /// The cursor of a sender after `trace`.
    fn after(&self, trace: &[Symbol], sender: u32) -> Cursor {
        let mut cursor = self.start();
        let own = trace.iter().filter(|&&symbol| self.model.sender(symbol) == sender);
        own.for_each(|&symbol| _ = self.advance(&mut cursor, symbol));
        cursor
    }

    /// Tells each surprise with its position, and says whether the table allows the trace. Each pass
    /// over the trace follows [`SENDERS`] senders.
    fn walk(&self, trace: &[Symbol], mut tell: impl FnMut(usize, f32)) -> bool {
        if self.model.has_senders() {
            let (mut first, mut is_allowed) = (Some(0), true);
            while let Some(sender) = first.take() {
                is_allowed &=
                    self.pass(trace, &mut [None; SENDERS], (sender, &mut first), &mut tell);
            }
            return is_allowed;
        }
        self.pass(trace, &mut [Some(self.start())], (0, &mut None), &mut tell)
    }

    /// One such pass, with a cursor for each sender from `first` on. It finds the `next` sender
    /// that has none.
    fn pass(
        &self,
        trace: &[Symbol],
        cursors: &mut [Option<Cursor>],
        (first, next): (u32, &mut Option<u32>),
        tell: &mut impl FnMut(usize, f32),
    ) -> bool {
        let mut is_allowed = true;
        for (position, &symbol) in trace.iter().enumerate() {
            let sender = self.model.sender(symbol);
            let Some(rank) = sender.checked_sub(first) else { continue };
            let Some(cursor) = cursors.get_mut(rank as usize) else {
                *next = Some(next.unwrap_or(sender).min(sender));
                continue;
            };
            let (surprise, is_known) = self.take(cursor.get_or_insert(self.start()), symbol);
            is_allowed &= is_known;
            tell(position, surprise);
        }
        for &cursor in cursors.iter().flatten() {
            is_allowed &= self.model.dfa.is_accepting(cursor.state);
            tell(trace.len(), self.finish(cursor));
        }
        is_allowed
    }

    /// [`Self::advance`], and whether an edge had the symbol.
    #[inline]
    fn take(&self, cursor: &mut Cursor, symbol: Symbol) -> (f32, bool) {
        let mut state = cursor.state;
        let mut known = self.follow(&mut state, symbol);
        let is_first = cursor.state().is_none();
        if known.is_none()
            && !is_first
            && cursor.depth() < CONTEXT_DEPTH
            && let Some(found) = self.locate(*cursor, symbol)
        {
            (cursor.state, state) = (found, found);
            known = self.follow(&mut state, symbol);
        }
        let surprise = known.unwrap_or_else(|| self.stray(&mut state, symbol));
        let surprise = self.refine(surprise, *cursor, Some(symbol));
        // In an unknown state any edge will do.
        let is_known = known.is_some() || is_first && state != cursor.state;
        *cursor = cursor.then(symbol, state);
        (surprise, is_known)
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
        let (index, target) = self.model.dfa.edge(*state, symbol)?;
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
