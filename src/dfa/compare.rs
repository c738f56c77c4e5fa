//! Comparing two languages, by a breadth-first search of pairs of states.

use bytemuck::{Pod, Zeroable};

use super::table::{Dfa, SINK};
use crate::memory::{Arena, Cells};
use crate::{Error, Result, State, Symbol};

/// The bytes for each pair of states: its visit, and one symbol of the word.
const PAIR_BYTES: usize = size_of::<Visit>() + size_of::<Symbol>();

/// A word that one of two automata accepts, and the other does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Difference<'a> {
    /// The word, in the symbols of the one that accepts it.
    pub word: &'a [Symbol],
    /// Whether that is the first of the two.
    pub first_accepts: bool,
}

impl Dfa<'_> {
    /// The bytes that [`Self::difference`] needs, and that are the least for
    /// [`Self::word_outside`].
    pub fn memory_to_compare(&self, other: &Dfa) -> usize {
        (self.states() + other.states() + 2).next_multiple_of(2) * PAIR_BYTES
    }

    /// The first of the shortest words that exactly one of the two accepts, or `None` if their
    /// languages are the same. The word lies in `block`.
    ///
    /// This is Hopcroft and Karp's algorithm, which meets no more pairs than there are states.
    pub fn difference<'b>(
        &self,
        other: &Dfa,
        block: &'b mut [u32],
    ) -> Result<Option<&'b [Symbol]>> {
        let found = Matching::by_number(*self, *other).search(true, Arena::new(block))?;
        Ok(found.map(|difference| difference.word))
    }

    /// The same, for the words that this automaton accepts and `other` does not.
    ///
    /// It takes 22 bytes for each pair of states that it meets, and at worst meets them all. If
    /// the block is too small, the error names a larger size to try.
    pub fn word_outside<'b>(
        &self,
        other: &Dfa,
        block: &'b mut [u32],
    ) -> Result<Option<&'b [Symbol]>> {
        let found = Matching::by_number(*self, *other).search(false, Arena::new(block))?;
        Ok(found.map(|difference| difference.word))
    }
}

/// Two automata, and which of their symbols are the same. With empty lists, equal numbers are.
pub(crate) struct Matching<'a> {
    pub(crate) ours: Dfa<'a>,
    pub(crate) theirs: Dfa<'a>,
    pub(crate) to_theirs: &'a [Symbol],
    pub(crate) to_ours: &'a [Symbol],
}

/// A symbol, as each of the two numbers it, and the pair of states that it leads to.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Move {
    symbols: [Symbol; 2],
    pair: [State; 2],
}

impl<'a> Matching<'a> {
    /// Stands for a symbol that the other automaton lacks.
    pub(crate) const UNMATCHED: Symbol = Symbol::MAX;

    fn by_number(ours: Dfa<'a>, theirs: Dfa<'a>) -> Self {
        Self { ours, theirs, to_theirs: &[], to_ours: &[] }
    }

    /// A word that only ours accepts or, with `both_ways`, that only one does.
    pub(crate) fn search<'b>(
        &self,
        both_ways: bool,
        arena: Arena<'b>,
    ) -> Result<Option<Difference<'b>>> {
        if both_ways { self.difference(arena) } else { self.word_outside(arena) }
    }

    fn difference<'b>(&self, mut arena: Arena<'b>) -> Result<Option<Difference<'b>>> {
        let bytes = self.ours.memory_to_compare(&self.theirs);
        arena.require(bytes)?;
        let mut visits = Visits::new(&mut arena, bytes)?;
        // A class for each of our states, then for each of theirs, and the last for the sink.
        let (ours, sink) = (self.ours.states(), self.ours.states() + self.theirs.states());
        (0..=sink).for_each(|class| visits.set_class(class, class));
        let is_new = |visits: &mut Visits, pair: [State; 2]| {
            let class =
                |state, first| if state == SINK { sink } else { first + usize::from(state) };
            visits.unite(class(pair[0], 0), class(pair[1], ours))
        };
        // Each visit joins two classes, so there is room for all.
        self.visit(visits, true, is_new).ok_or(Error::Internal)
    }

    fn word_outside<'b>(&self, mut arena: Arena<'b>) -> Result<Option<Difference<'b>>> {
        arena.require(self.ours.memory_to_compare(&self.theirs))?;
        let bytes = arena.remaining();
        let full = arena.require(bytes.saturating_mul(2)).err().unwrap_or(Error::Internal);
        self.visit(Visits::new(&mut arena, bytes)?, false, Visits::enlist).ok_or(full)
    }

    /// Visits the pairs for which `is_new` holds. `None` if they do not fit.
    fn visit<'b>(
        &self,
        mut visits: Visits<'b>,
        both_ways: bool,
        is_new: impl Fn(&mut Visits<'b>, [State; 2]) -> bool,
    ) -> Option<Option<Difference<'b>>> {
        is_new(&mut visits, [0, 0]);
        visits.push(0, Move::zeroed())?;
        let mut at = 0;
        while at < visits.len {
            let pair @ [our, their] = visits.list.at(at).step.pair;
            let first_accepts = self.ours.is_accepting(our);
            if first_accepts != self.theirs.is_accepting(their) && (first_accepts || both_ways) {
                return Some(Some(visits.word_to(at, first_accepts)));
            }
            for step in self.moves(pair, both_ways) {
                if is_new(&mut visits, step.pair) {
                    visits.push(at, step)?;
                }
            }
            at += 1;
        }
        Some(None)
    }

    /// Our edges and, with `both_ways`, those that only they have. They are merged in the order of
    /// our symbols, if theirs come in that order too.
    fn moves(&self, [our, their]: [State; 2], both_ways: bool) -> impl Iterator<Item = Move> {
        let other =
            |map: &[Symbol], symbol| map.get(usize::from(symbol)).copied().unwrap_or(symbol);
        let shared = self.ours.edges(our).map(move |edge| {
            let symbol = other(self.to_theirs, edge.symbol);
            let target = self.theirs.next(their, symbol).unwrap_or(SINK);
            Move { symbols: [edge.symbol, symbol], pair: [edge.target, target] }
        });
        let extra =
            self.theirs.edges(if both_ways { their } else { SINK }).filter_map(move |edge| {
                let symbol = other(self.to_ours, edge.symbol);
                let step = Move { symbols: [symbol, edge.symbol], pair: [SINK, edge.target] };
                self.ours.next(our, symbol).is_none().then_some(step)
            });
        let (mut shared, mut extra) = (shared.peekable(), extra.peekable());
        core::iter::from_fn(move || {
            let bound = shared.peek().map_or(Symbol::MAX, |step| step.symbols[0]);
            extra.next_if(|step| step.symbols[0] <= bound).or_else(|| shared.next())
        })
    }
}

/// A pair of states, and the step that first led to it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Visit {
    step: Move,
    parent: u32,
    /// What tells new pairs from known ones. Only [`Visits::enlist`] or [`Visits::unite`] uses it.
    links: [u32; 2],
}

/// The pairs met so far, in order.
struct Visits<'a> {
    list: &'a mut [Visit],
    len: usize,
    word: &'a mut [Symbol],
}

impl<'a> Visits<'a> {
    fn new(arena: &mut Arena<'a>, bytes: usize) -> Result<Self> {
        let capacity = (bytes / PAIR_BYTES).min(u32::MAX as usize) & !1;
        Ok(Self { list: arena.take(capacity)?, len: 0, word: arena.take(capacity)? })
    }

    fn push(&mut self, parent: usize, step: Move) -> Option<()> {
        let visit = self.list.get_mut(self.len)?;
        (visit.step, visit.parent) = (step, parent as u32);
        self.len += 1;
        Some(())
    }

    /// Whether `pair` has not been met. If so, the next visit must be to it.
    ///
    /// The links are the branches of a search tree on the bits of a hash of the pair, where zero
    /// is none. It needs no clearing, and is at most 32 deep.
    fn enlist(&mut self, pair: [State; 2]) -> bool {
        let mut bits = (u32::from(pair[0]) << 16 | u32::from(pair[1])).wrapping_mul(0x9E37_79B9);
        let mut at = 0;
        while let Some(visit) = self.list.get_mut(at) {
            if at == self.len {
                visit.links = [0; 2];
                break;
            } else if visit.step.pair == pair {
                return false;
            }
            let branch = &mut visit.links[(bits >> 31) as usize];
            if *branch == 0 {
                *branch = self.len as u32;
            }
            (at, bits) = (*branch as usize, bits << 1);
        }
        true
    }

    /// Joins two classes, and says whether they were apart. The first link of the visit at each
    /// class's number leads towards the root of its class.
    fn unite(&mut self, one: usize, other: usize) -> bool {
        let (one, other) = (self.root(one), self.root(other));
        self.set_class(one, other);
        one != other
    }

    /// Halves the path on its way.
    fn root(&mut self, mut class: usize) -> usize {
        while self.class(class) != class {
            let above = self.class(self.class(class));
            self.set_class(class, above);
            class = above;
        }
        class
    }

    fn class(&self, at: usize) -> usize {
        self.list.get(at).map_or(at, |visit| visit.links[0] as usize)
    }

    fn set_class(&mut self, at: usize, class: usize) {
        self.list.get_mut(at).into_iter().for_each(|visit| visit.links[0] = class as u32);
    }

    /// The word that leads to a visit.
    fn word_to(self, mut at: usize, first_accepts: bool) -> Difference<'a> {
        let mut start = self.word.len();
        while at > 0 {
            let visit = self.list.at(at);
            start -= 1;
            self.word.put(start, visit.step.symbols[usize::from(!first_accepts)]);
            at = visit.parent as usize;
        }
        Difference { word: self.word.get(start..).unwrap_or_default(), first_accepts }
    }
}
