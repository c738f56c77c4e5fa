//! Comparing two languages, by a breadth-first search of pairs of states.

use bytemuck::{Pod, Zeroable};

use super::{Dfa, SINK};
use crate::memory::{Arena, Cells};
use crate::{Error, Result, State, Symbol};

/// The bytes for each pair of states: its visit, and one symbol of the word.
const PAIR_BYTES: usize = size_of::<Visit>() + size_of::<Symbol>();

impl Dfa<'_> {
    /// The bytes that a comparison most often needs: enough for minimal automata of one language.
    ///
    /// It takes 22 bytes for each pair of states that it meets, and at worst meets them all.
    pub fn memory_to_compare(&self, other: &Dfa) -> usize {
        (self.states() + other.states() + 2) * PAIR_BYTES
    }

    /// The first of the shortest words that exactly one of the two accepts, or `None` if their
    /// languages are the same. The word lies in `block`.
    ///
    /// If the block is too small, the error names a larger size to try.
    pub fn difference<'b>(
        &self,
        other: &Dfa,
        block: &'b mut [u32],
    ) -> Result<Option<&'b [Symbol]>> {
        search(self, other, true, block)
    }

    /// The same, for the words that this automaton accepts and `other` does not.
    pub fn word_outside<'b>(
        &self,
        other: &Dfa,
        block: &'b mut [u32],
    ) -> Result<Option<&'b [Symbol]>> {
        search(self, other, false, block)
    }
}

fn search<'b>(
    ours: &Dfa,
    theirs: &Dfa,
    both_ways: bool,
    block: &'b mut [u32],
) -> Result<Option<&'b [Symbol]>> {
    let bytes = size_of_val(block);
    let full = Error::BlockTooSmall {
        needed: bytes.saturating_mul(2).max(ours.memory_to_compare(theirs)),
    };
    let capacity = (bytes / PAIR_BYTES).min(u32::MAX as usize);
    let mut arena = Arena::new(block);
    let mut visits = Visits { list: arena.take(capacity)?, len: 0 };
    visits.add([0, 0], 0, 0).ok_or(full)?;

    let mut at = 0;
    while at < visits.len {
        let [our, their] = visits.list.at(at).pair;
        let accepted = ours.is_accepting(our);
        if accepted != theirs.is_accepting(their) && (accepted || both_ways) {
            return Ok(Some(visits.word_to(at, arena.take(capacity)?)));
        }
        let mut our_edges = ours.edges(our).peekable();
        let mut their_edges = theirs.edges(if both_ways { their } else { SINK }).peekable();
        while let Some(symbol) =
            [our_edges.peek(), their_edges.peek()].iter().flatten().map(|edge| edge.symbol).min()
        {
            their_edges.next_if(|edge| edge.symbol == symbol);
            let our_next = our_edges.next_if(|edge| edge.symbol == symbol).map(|edge| edge.target);
            let pair = [our_next, theirs.next(their, symbol)].map(|next| next.unwrap_or(SINK));
            visits.add(pair, at, symbol).ok_or(full)?;
        }
        at += 1;
    }
    Ok(None)
}

/// A pair of states, and the step that first led to it.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Visit {
    pair: [State; 2],
    parent: u32,
    symbol: u32,
    /// Branches of a search tree on the bits of a hash of the pair. Zero is none.
    branches: [u32; 2],
}

/// The pairs met so far, in order. The tree needs no clearing, and is at most 32 deep.
struct Visits<'a> {
    list: &'a mut [Visit],
    len: usize,
}

impl Visits<'_> {
    /// Adds `pair` unless it is known. `None` when there is no room.
    fn add(&mut self, pair: [State; 2], parent: usize, symbol: Symbol) -> Option<()> {
        let mut bits = (u32::from(pair[0]) << 16 | u32::from(pair[1])).wrapping_mul(0x9E37_79B9);
        let mut at = 0;
        while at < self.len {
            let visit = self.list.get_mut(at)?;
            if visit.pair == pair {
                return Some(());
            }
            let branch = &mut visit.branches[(bits >> 31) as usize];
            if *branch == 0 {
                *branch = self.len as u32;
            }
            (at, bits) = (*branch as usize, bits << 1);
        }
        *self.list.get_mut(at)? =
            Visit { pair, parent: parent as u32, symbol: symbol.into(), branches: [0; 2] };
        self.len += 1;
        Some(())
    }

    /// The word that leads to a visit, written at the end of `room`.
    fn word_to<'b>(&self, mut at: usize, room: &'b mut [Symbol]) -> &'b [Symbol] {
        let mut start = room.len();
        while at > 0 {
            let visit = self.list.at(at);
            start -= 1;
            room.put(start, visit.symbol as Symbol);
            at = visit.parent as usize;
        }
        room.get(start..).unwrap_or_default()
    }
}
