//! Comparing what two models accept, as their modes and senders say.

use super::pairing::{Pairing, Side};
use super::sets::{Move, Set, Sets, member, targets, within};
use super::view::{Mode, Model};
use crate::dfa::Difference;
use crate::memory::{Arena, Cells};
use crate::{Error, Result, Symbol};

/// The set in which a walk begins.
pub(super) const START: Set = 0;

impl Model<'_> {
    /// The least bytes for [`Self::difference`] and [`Self::word_outside`]. They are enough for the
    /// former, unless a model is of a stream or has senders.
    pub fn memory_to_compare(&self, other: &Model) -> usize {
        let models = [self, other];
        if self.is_plain() && other.is_plain() {
            return Pairing::memory_for_tables(models) + self.dfa.memory_to_compare(&other.dfa);
        }
        Pairing::memory_for(models) + Walk::memory_for(models)
    }

    /// A shortest word of which [`Self::check`] accepts exactly one of the two, or `None` if there is
    /// none. Limits play no part: [`Self::changes`] compares those too.
    ///
    /// Symbols are matched by name if both have names, else by key, and else by number. Each sender is
    /// compared by itself. If that shows no difference, but the symbols are divided among the senders in
    /// two ways, it fails. If the block is too small, the error names a larger size to try.
    pub fn difference<'b>(
        &self,
        other: &Model,
        block: &'b mut [u32],
    ) -> Result<Option<Difference<'b>>> {
        self.search(other, true, block)
    }

    /// The same, for the words that this model accepts and `other` does not. Its cost is that of
    /// [`Dfa::word_outside`](crate::Dfa::word_outside).
    pub fn word_outside<'b>(
        &self,
        other: &Model,
        block: &'b mut [u32],
    ) -> Result<Option<&'b [Symbol]>> {
        Ok(self.search(other, false, block)?.map(|difference| difference.word))
    }

    /// Whether its table alone says what it accepts.
    pub(super) fn is_plain(&self) -> bool {
        self.mode != Mode::Stream && !self.has_senders()
    }

    fn search<'b>(
        &self,
        other: &Model,
        both_ways: bool,
        block: &'b mut [u32],
    ) -> Result<Option<Difference<'b>>> {
        within(block, self.memory_to_compare(other), |mut arena| {
            if self.is_plain() && other.is_plain() {
                return Pairing::tables_only([self, other], &mut arena)?.search(both_ways, arena);
            }
            let pairing = Pairing::new([self, other], &mut arena)?;
            let (mut walk, room) = Walk::new(&pairing, &mut arena)?;
            let mut next = Some(START);
            while let Some(set) = next {
                let side = walk.ends_alone(set).filter(|&side| both_ways || side == Side::First);
                if let Some(side) = side {
                    let word = walk.word(side, (set, None), arena.rest());
                    return Ok(Some(Difference { word, first_accepts: side == Side::First }));
                }
                for moves in walk.moves(set, room) {
                    if both_ways || moves.iter().any(|it| it.side() == Side::First) {
                        walk.follow(set, moves)?;
                    }
                }
                next = walk.sets.after(set);
            }
            if pairing.senders_agree { Ok(None) } else { Err(Error::DifferentSenders) }
        })
    }
}

/// A breadth-first search of the words of each sender, in two models at once.
pub(super) struct Walk<'a> {
    pairing: &'a Pairing<'a>,
    pub sets: Sets<'a>,
}

impl<'a> Walk<'a> {
    /// A first guess.
    pub fn memory_for(models: [&Model; 2]) -> usize {
        let size = |model: &&Model| model.dfa.states() + model.dfa.edge_count() + 1;
        Move::memory_for(models) + Sets::memory_for(2 * models.iter().map(size).sum::<usize>())
    }

    /// Gives the room for [`Self::moves`] too, and leaves a quarter of the arena.
    pub fn new<'b: 'a>(
        pairing: &'a Pairing,
        arena: &mut Arena<'b>,
    ) -> Result<(Self, &'a mut [Move])> {
        let room = Move::room(pairing.models, arena)?;
        let words = arena.take(arena.remaining() / 16 * 3)?;
        // Two streams that are the same from state 0 are so from all others, and the sets can be many.
        let is_whole = |model: &&Model| {
            model.mode == Mode::Stream
                && !model.has_senders()
                && model.states().all(|it| model.dfa.is_accepting(it))
        };
        let are_twins = pairing.models.iter().all(is_whole)
            && matches!(pairing.matching().search(true, Arena::new(words)), Ok(None));
        let starts = Side::BOTH.into_iter().flat_map(|side| {
            let model = side.of(pairing.models);
            let is_joined = model.mode == Mode::Stream && !are_twins;
            model
                .states()
                .take_while(move |&state| state == 0 || is_joined)
                .map(move |it| member(side, it))
        });
        let mut sets = Sets::new(words);
        sets.add(starts, (START, 0))?;
        Ok((Self { pairing, sets }, room))
    }

    /// The joint symbol that first led to `set`, unless that is the start.
    pub fn last(&self, set: Set) -> Option<Symbol> {
        (set != START).then(|| self.sets.head(set).symbol as Symbol)
    }

    /// The edges on which a word of one sender goes on, in a group for each symbol.
    pub fn moves<'m>(
        &self,
        set: Set,
        room: &'m mut [Move],
    ) -> impl Iterator<Item = &'m [Move]> + use<'m> {
        let sender = self.last(set).map(|symbol| self.pairing.sender(symbol));
        self.sets.moves(self.pairing, (set, sender), room)
    }

    /// Takes one such group.
    pub fn follow(&mut self, set: Set, moves: &[Move]) -> Result<()> {
        let symbol = moves.first().map_or(0, |it| it.symbol);
        // Senders may share a state, and each goes on from it in its own way.
        let has_senders = self.pairing.models.iter().any(|model| model.has_senders());
        let sender = has_senders.then(|| !self.pairing.sender(symbol));
        self.sets.add(targets(moves).chain(sender), (set, symbol)).map(drop)
    }

    /// The model that accepts the words that lead to `set`, if only one does.
    pub fn ends_alone(&self, set: Set) -> Option<Side> {
        let [first, second] = Side::BOTH.map(|side| {
            let model = side.of(self.pairing.models);
            // A sender may be silent.
            set == START && model.has_senders()
                || self.sets.states(set, side).any(|it| model.may_end_in(it))
        });
        (first != second).then_some(if first { Side::First } else { Side::Second })
    }

    /// A shortest word to `set` and then perhaps a joint symbol, in the symbols of one model.
    pub fn word<'w>(
        &self,
        side: Side,
        (set, last): (Set, Option<Symbol>),
        room: &'w mut [Symbol],
    ) -> &'w [Symbol] {
        let path =
            core::iter::successors(Some(set), |&set| Some(self.sets.head(set).parent as Set));
        let mut start = room.len();
        for symbol in last.into_iter().chain(path.map_while(|set| self.last(set))).take(start) {
            start -= 1;
            room.put(start, self.pairing.own(side, symbol).unwrap_or(0));
        }
        room.get(start..).unwrap_or_default()
    }
}
