//! The automaton whose states are pairs of states of two models. It accepts what either does.
//!
//! That holds for streams too, from whichever pair it is begun: each state of either model is in some
//! pair, and a pair accepts just what its states do.

use core::cmp::Reverse;

use bytemuck::{Pod, Zeroable};

use super::ticks::Ticks;
use crate::dfa::Builder;
use crate::limits::MAX_STATES;
use crate::memory::{Arena, Cells, words};
use crate::model::limits::Step;
use crate::model::pairing::{Pairing, Side};
use crate::model::sets::{Move, Set, Sets, member, targets};
use crate::model::view::Mode;
use crate::{Dfa, Error, Result, State};

/// The length of the path by which two streams are brought into step.
const PATH: usize = 256;

pub(super) struct Product<'a> {
    pairing: &'a Pairing<'a>,
    pairs: Sets<'a>,
    room: &'a mut [Move],
    /// By state, those of the first model and then those of the second.
    copies: &'a mut [Copies],
    edges: usize,
}

/// The pairs that hold one state.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Copies {
    first: u32,
    count: u16,
    /// How many of them have been written.
    written: u16,
}

impl Copies {
    /// The part of a count that goes to the next of them.
    fn share(self, count: u32) -> u32 {
        let copies = u32::from(self.count).max(1);
        count / copies + u32::from(u32::from(self.written) < count % copies)
    }
}

impl<'a> Product<'a> {
    /// Finds the pairs.
    pub fn walk<'b: 'a>(pairing: &'a Pairing, arena: &mut Arena<'b>) -> Result<Self> {
        let [first, second] = pairing.models.map(|model| model.dfa.states());
        let (room, copies) = (Move::room(pairing.models, arena)?, arena.take(first + second)?);
        let pairs = Sets::new(arena.take(words(arena.remaining() / 4))?);
        let mut product = Self { pairing, pairs, room, copies, edges: 0 };
        let start = start_of_second(pairing);
        product.walk_from(start)?;
        if start != 0 && product.copies.iter().any(|copies| copies.count == 0) {
            product.walk_from(0)?;
        }
        Ok(product)
    }

    fn walk_from(&mut self, start: State) -> Result<()> {
        self.pairs.clear();
        self.copies.fill(Copies::zeroed());
        self.edges = 0;
        let room = core::mem::take(&mut self.room);
        let mut next = Some(self.add([member(Side::First, 0), member(Side::Second, start)])?);
        while let Some(pair) = next {
            for moves in self.pairs.moves(self.pairing, (pair, None), room) {
                self.follow(moves)?;
                self.edges += 1;
            }
            next = self.pairs.after(pair);
        }
        self.room = room;
        Ok(())
    }

    fn add(&mut self, members: impl IntoIterator<Item = u32>) -> Result<Set> {
        let (pair, is_new) = self.pairs.add(members, (0, 0))?;
        if self.pairs.count > MAX_STATES {
            return Err(Error::TooManyStates);
        }
        for (side, state) in self.states(pair).filter(|_| is_new) {
            let at = self.place(side, state);
            let mut copies = self.copies.at(at);
            copies.first = if copies.count == 0 { pair as u32 } else { copies.first };
            self.copies.put(at, Copies { count: copies.count + 1, ..copies });
        }
        Ok(pair)
    }

    /// The pair that the edges with one symbol lead to. For a sender that only one model has, any pair
    /// with that model's state will do, which keeps a bus at one state.
    fn follow(&mut self, moves: &[Move]) -> Result<Set> {
        if let [only] = moves
            && !self.pairing.uses_sender_of(only.side().other(), only.symbol)
            && let Copies { first, count: 1.., .. } = self.copies_of(only.side(), only.target)
            && self.accepts(first as Set) == self.accepts_in(only.side(), only.target)
        {
            return Ok(first as Set);
        }
        self.add(targets(moves))
    }

    /// The table, with its counts and its limits.
    pub fn table<'b>(mut self, arena: &mut Arena<'b>) -> Result<(Dfa<'b>, &'b [u32], &'b [Step])> {
        let (models, states) = (self.pairing.models, self.pairs.count);
        let table = arena.take(words(Builder::memory_for(states, self.edges)))?;
        let has_counts = models.iter().any(|model| model.has_counts());
        let counts: &mut [u32] = arena.take(if has_counts { self.edges + states } else { 0 })?;
        let has_steps = models.iter().any(|model| model.has_steps());
        let steps: &mut [Step] = arena.take(if has_steps { self.edges } else { 0 })?;
        let (mut builder, room) = (Builder::new(table, states)?, core::mem::take(&mut self.room));
        let (mut next, mut edge) = (Some(0), 0);
        while let Some(pair) = next {
            builder.state(self.accepts(pair))?;
            for moves in self.pairs.moves(self.pairing, (pair, None), room) {
                let (target, mut count, mut step) = (self.follow(moves)?, 0u32, Step::NEVER);
                for it in moves {
                    let (side, copies) = (it.side(), self.copies_of(it.side(), it.source));
                    let (model, own) =
                        (side.of(models), self.pairing.own(side, it.symbol).unwrap_or(0));
                    count = count.saturating_add(copies.share(model.count(it.source, own)));
                    let limits = Ticks::of(self.pairing, side).step(model.step(it.source, own));
                    // What breaks a run in a state may now happen in another of its copies.
                    let keeps_runs = copies.count == 1 || target == pair;
                    step = step.or(if keeps_runs { limits } else { limits.without_loops() });
                }
                let symbol = moves.first().map_or(0, |it| it.symbol);
                builder.edge(symbol, self.pairs.head(target).rank as State)?;
                counts.get_mut(edge).into_iter().for_each(|it| *it = count);
                steps.get_mut(edge).into_iter().for_each(|it| *it = step);
                edge += 1;
            }
            let mut ends = 0u32;
            for (side, state) in self.states(pair) {
                let copies = self.copies_of(side, state);
                ends = ends.saturating_add(copies.share(side.of(models).end_count(state)));
                let written = Copies { written: copies.written + 1, ..copies };
                self.copies.put(self.place(side, state), written);
            }
            let rank = self.pairs.head(pair).rank as usize;
            counts.get_mut(self.edges + rank).into_iter().for_each(|it| *it = ends);
            next = self.pairs.after(pair);
        }
        Ok((builder.finish()?, counts, steps))
    }

    fn states(&self, pair: Set) -> impl Iterator<Item = (Side, State)> + use<> {
        Side::BOTH
            .map(|side| Some((side, self.pairs.states(pair, side).next()?)))
            .into_iter()
            .flatten()
    }

    fn accepts(&self, pair: Set) -> bool {
        self.states(pair).any(|(side, state)| self.accepts_in(side, state))
    }

    fn accepts_in(&self, side: Side, state: State) -> bool {
        side.of(self.pairing.models).may_end_in(state)
    }

    fn copies_of(&self, side: Side, state: State) -> Copies {
        self.copies.at(self.place(side, state))
    }

    fn place(&self, side: Side, state: State) -> usize {
        side.of([0, self.pairing.models[0].dfa.states()]) + usize::from(state)
    }
}

/// Two recordings of a stream begin anywhere. This is the state of the second model that follows the
/// busiest path of the first furthest, so that what they have in common becomes one.
fn start_of_second(pairing: &Pairing) -> State {
    let [first, second] = pairing.models;
    let busiest = |state| first.row(state).max_by_key(|edge| edge.count);
    let path = core::iter::successors(busiest(0), |edge| busiest(edge.target)).take(PATH);
    let length = |mut state: State| {
        let follow = |symbol| {
            second.dfa.next(state, pairing.own(Side::Second, symbol)?).map(|it| state = it)
        };
        path.clone().map(|edge| edge.symbol).map_while(follow).count()
    };
    let starts = second.states().take_while(|_| second.mode == Mode::Stream);
    starts.min_by_key(|&state| Reverse(length(state))).unwrap_or(0)
}
