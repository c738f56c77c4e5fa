//! A list of what has changed from one model to another.

mod change;
mod limits;

pub use self::change::{Change, Limit};
use super::compare::{START, Walk};
use super::pairing::{Pairing, Side};
use super::sets::{Move, Set, Sets, within};
use super::view::Model;
use crate::memory::Arena;
use crate::{Result, State, Symbol};

/// Takes the next change.
type Tell<'t> = &'t mut dyn FnMut(Change) -> Result<()>;

impl Model<'_> {
    /// The least bytes for [`Self::changes`]. They are enough for models that are much alike.
    pub fn memory_for_changes(&self, other: &Model) -> usize {
        Pairing::memory_for([self, other]) + 2 * Walk::memory_for([self, other])
    }

    /// Tells what differs between this model and `other`: modes, senders, symbols, edges, and limits that
    /// have moved by more than those from two recordings of one system would. Both should be minimal, as
    /// learned ones are. Symbols are matched as for [`Self::difference`].
    ///
    /// Each change is told once. So a new symbol stands for all its edges, and an edge for all that
    /// only it leads to.
    ///
    /// It stops at the first failure of `tell`. If the block turns out to be too small, the changes so far
    /// are true but not all, and the error names a larger size to try.
    pub fn changes(
        &self,
        other: &Model,
        block: &mut [u32],
        mut tell: impl FnMut(Change) -> Result<()>,
    ) -> Result<()> {
        self.tell_changes(other, block, &mut tell)
    }

    fn tell_changes(&self, other: &Model, block: &mut [u32], tell: Tell) -> Result<()> {
        within(block, self.memory_for_changes(other), |mut arena| {
            let models = [self, other];
            let pairing = Pairing::new(models, &mut arena)?;
            let alone = |has: fn(&Model) -> bool| {
                Side::BOTH
                    .into_iter()
                    .find(|side| has(side.of(models)) && !has(side.other().of(models)))
            };
            let whole = [
                (self.mode != other.mode).then_some(Change::Mode),
                (!pairing.senders_agree).then_some(Change::Senders),
                alone(|model| model.tick_nanos().is_some()).map(Change::Timing),
                alone(|model| model.has_payloads()).map(Change::Payloads),
            ];
            whole.into_iter().flatten().try_for_each(&mut *tell)?;
            symbols(&pairing, tell)?;
            limits::of_symbols(&pairing, tell)?;
            // With another meaning, nearly every edge would seem to have changed.
            let is_alike = pairing.senders_agree
                && self.is_plain() == other.is_plain()
                && (self.mode == other.mode || self.is_plain());
            if is_alike { Edges::compare(&pairing, arena, tell) } else { Ok(()) }
        })
    }
}

/// The senders and the symbols that only one model uses.
fn symbols(pairing: &Pairing, tell: Tell) -> Result<()> {
    for side in Side::BOTH {
        let used = pairing.symbols().filter(|&symbol| pairing.uses(side, symbol));
        for symbol in used.clone().filter(|&symbol| !pairing.uses(side.other(), symbol)) {
            let own = pairing.own(side, symbol).unwrap_or(0);
            let is_silent = side.of(pairing.models).has_senders()
                && !pairing.uses_sender_of(side.other(), symbol);
            let mut fellows =
                used.clone().filter(|&it| pairing.sender(it) == pairing.sender(symbol));
            if !is_silent || fellows.clone().nth(1).is_none() {
                tell(Change::Symbol(side, own))?;
            } else if fellows.next() == Some(symbol) {
                tell(Change::Sender(side, own))?;
            }
        }
    }
    Ok(())
}

/// A walk along the words that both models allow.
struct Edges<'a> {
    pairing: &'a Pairing<'a>,
    walk: Walk<'a>,
    /// What has been told, as [`Self::is_news`] spells it.
    told: Sets<'a>,
    word: &'a mut [Symbol],
}

/// What a change is about, besides its edge.
#[derive(Clone, Copy)]
enum Topic {
    Edge(Side),
    Limit(Limit),
}

impl Edges<'_> {
    fn compare(pairing: &Pairing, mut arena: Arena, tell: Tell) -> Result<()> {
        let told = Sets::new(arena.take(arena.remaining() / 16)?);
        let (walk, room) = Walk::new(pairing, &mut arena)?;
        let (mut edges, mut next) =
            (Edges { pairing, walk, told, word: arena.rest() }, Some(START));
        while let Some(set) = next {
            if let Some(side) = edges.walk.ends_alone(set) {
                let state = edges.walk.sets.states(set, side).next().unwrap_or(0);
                if edges.is_news(Topic::Edge(side), (set, Symbol::MAX), [state].into_iter())? {
                    tell(Change::End(side, edges.walk.word(side, (set, None), edges.word)))?;
                }
            }
            for moves in edges.walk.moves(set, room) {
                edges.take(set, moves, tell)?;
            }
            next = edges.walk.sets.after(set);
        }
        Ok(())
    }

    /// Takes the edges out of `set` that have one symbol.
    fn take(&mut self, set: Set, moves: &[Move], tell: Tell) -> Result<()> {
        let (Some(first), Some(last)) = (moves.first(), moves.last()) else { return Ok(()) };
        let (side, symbol) = (first.side(), first.symbol);
        if side == last.side() {
            let sources = moves.iter().map(|it| it.source);
            if self.pairing.uses(side.other(), symbol)
                && self.is_news(Topic::Edge(side), (set, symbol), sources)?
            {
                tell(Change::Edge(side, self.walk.word(side, (set, Some(symbol)), self.word)))?;
            }
            return Ok(());
        }
        // Limits hold where a monitor knows its state.
        let is_known =
            Side::BOTH.iter().all(|&side| self.walk.sets.states(set, side).nth(1).is_none());
        let moved = limits::of_edge(self.pairing, symbol, [first.source, last.source]);
        for (limit, values) in moved.filter(|_| is_known) {
            if self.is_news(Topic::Limit(limit), (set, symbol), [first.source].into_iter())? {
                let word = self.walk.word(side, (set, Some(symbol)), self.word);
                tell(Change::Limit { limit, word, values })?;
            }
        }
        self.walk.follow(set, moves)
    }

    /// Whether this has been told neither of the edges with `symbol` out of `sources`, nor of another such
    /// edge that follows the same symbol.
    fn is_news(
        &mut self,
        topic: Topic,
        (set, symbol): (Set, Symbol),
        sources: impl Iterator<Item = State>,
    ) -> Result<bool> {
        let topic = match topic {
            Topic::Edge(side) => side as u32,
            Topic::Limit(limit) => 2 + limit as u32,
        };
        let mut is_new =
            |place: u32| self.told.add([topic, symbol.into(), place], (0, 0)).map(|it| it.1);
        let mut has_new_edge = false;
        for source in sources {
            has_new_edge |= is_new(source.into())?;
        }
        Ok(has_new_edge && is_new(!u32::from(self.walk.last(set).unwrap_or(Symbol::MAX)))?)
    }
}
