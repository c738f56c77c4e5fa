//! Turning an automaton's edges around, to find the states from which it can still accept.

use super::table::{Dfa, Edge};
use crate::State;
use crate::memory::{Arena, Cells};
use crate::sort::sort;

/// The rank of a state from which nothing is accepted.
pub(super) const DEAD: u16 = u16::MAX;

/// The bytes that [`rank_states`] needs.
pub(super) fn memory_to_rank(dfa: Dfa) -> usize {
    2 * Arena::bytes_for::<State>(dfa.states()) + dfa.as_bytes().len()
}

/// By state: its place in a breadth-first search from the accepting states, backwards and in the
/// order of symbol and then source, or else [`DEAD`].
pub(super) fn rank_states<'a>(dfa: Dfa, mut arena: Arena<'a>) -> &'a [u16] {
    let states = dfa.states();
    let (rank, queue): (&mut [u16], &mut [State]) = (arena.carve(states), arena.carve(states));
    let (starts, incoming) = (arena.carve(states + 1), arena.carve(dfa.edge_count()));
    turn_around(dfa, starts, incoming);

    let mut ranked = 0;
    rank.fill(DEAD);
    for state in (0..states as State).filter(|&state| dfa.is_accepting(state)) {
        queue.put(ranked, state);
        rank.put(state, ranked);
        ranked += 1;
    }
    let mut next = 0;
    while next < ranked {
        let state = usize::from(queue.at(next));
        let row = starts.at(state) as usize..starts.at(state + 1) as usize;
        let row = incoming.get_mut(row).unwrap_or_default();
        // Only the first edge from each new source is sorted.
        let mut new = 0;
        for at in 0..row.len() {
            let edge = row.at(at);
            if rank.at(edge as State) == DEAD {
                rank.put(edge as State, 0);
                row.put(new, edge);
                new += 1;
            }
        }
        for &edge in sort(row.get_mut(..new).unwrap_or_default()).iter() {
            queue.put(ranked, edge as State);
            rank.put(edge as State, ranked);
            ranked += 1;
        }
        next += 1;
    }
    rank
}

/// Writes a row of the edges into each state, in the table's order, and where each row starts. An
/// edge has its symbol in the high half, and its source in the low half.
fn turn_around(dfa: Dfa, starts: &mut [u32], incoming: &mut [u32]) {
    let states = 0..dfa.states() as State;
    starts.fill(0);
    for edge in states.clone().flat_map(|state| dfa.edges(state)) {
        starts.put(edge.target, starts.at(edge.target) + 1);
    }
    // Each row is filled from its end.
    let mut total = 0;
    for start in starts.iter_mut() {
        total += *start;
        *start = total;
    }
    for source in states.rev() {
        for edge in dfa.row(source.into()).iter().rev().copied().map(Edge::decode) {
            let place = starts.at(edge.target) - 1;
            starts.put(edge.target, place);
            incoming.put(place as usize, u32::from(edge.symbol) << 16 | u32::from(source));
        }
    }
}
