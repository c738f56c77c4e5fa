//! The words with which tests begin.
//!
//! They form a tree. Its trunk holds a shortest word to each state, and from every edge that leaves
//! the trunk it goes on by all words of K inputs. Those of K + 1 inputs off the trunk are its tips.

use bytemuck::{Pod, Zeroable};

use super::machine::{Input, Machine};
use crate::State;
use crate::memory::{Arena, Cells};

/// Some words, and the symbols in all of them. The counts stop at their highest value.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C, packed(4))]
pub(super) struct Amount {
    pub words: u64,
    pub symbols: u64,
}

impl Amount {
    pub fn and(self, other: Self) -> Self {
        let words = self.words.saturating_add(other.words);
        Self { words, symbols: self.symbols.saturating_add(other.symbols) }
    }

    /// Each word, followed by each of `ways` words of `length` symbols.
    pub fn extended(self, ways: usize, length: usize) -> Self {
        let symbols = self.words.saturating_mul(length as u64).saturating_add(self.symbols);
        let ways = ways as u64;
        Self { words: self.words.saturating_mul(ways), symbols: symbols.saturating_mul(ways) }
    }
}

/// The last edge of the trunk's word to a state.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Access {
    source: State,
    input: Input,
    /// The length of the word.
    depth: u32,
}

const UNREACHED: Access = Access { source: 0, input: Input::MAX, depth: u32::MAX };

#[derive(Debug)]
pub(super) struct Cover<'a> {
    access: &'a [Access],
    /// The states that can be reached, the nearest first.
    pub reached: &'a [State],
    /// The tips that lead to each state. A Mealy machine's words also end where they reach the sink.
    pub tips: &'a [Amount],
    /// The words that are tests by themselves: all, or for a Mealy machine those that reach the sink.
    pub bare: Amount,
}

impl<'a> Cover<'a> {
    /// For so many states, with the sink.
    pub fn memory_for(states: usize) -> usize {
        Arena::bytes_for::<State>(states) + states * (size_of::<Access>() + 2 * size_of::<Amount>())
    }

    pub fn new(machine: &Machine, extra_states: u8, arena: &mut Arena<'a>) -> Self {
        let states = usize::from(machine.sink()) + 1;
        let access = arena.carve(states);
        let reached = search(machine, access, arena.carve(states));
        let (mut level, mut next): (&mut [Amount], &mut [Amount]) =
            (arena.carve(states), arena.carve(states));
        let trunk = |state| Amount { words: 1, symbols: access.at(state).depth.into() };
        let sum = |level: &[Amount]| level.iter().fold(Amount::default(), |sum, &it| sum.and(it));

        level.fill(Amount::default());
        reached.iter().for_each(|&state| level.put(state, trunk(state)));
        if machine.is_mealy {
            level.put(machine.sink(), Amount::default());
        }
        let mut all = sum(level);
        for off_trunk in 0..=extra_states {
            extend(machine, level, next);
            core::mem::swap(&mut level, &mut next);
            // The words that have stayed on the trunk are counted already.
            for &state in reached.iter().skip(1).filter(|_| off_trunk == 0) {
                if !(machine.is_mealy && state == machine.sink()) {
                    let (Amount { words, symbols }, own) = (level.at(state), trunk(state));
                    level.put(state, Amount { words: words - 1, symbols: symbols - own.symbols });
                }
            }
            all = all.and(sum(level));
        }
        let bare = if machine.is_mealy { level.at(machine.sink()) } else { all };
        Self { access, reached, tips: level, bare }
    }

    /// Whether the edge from `source` to `target` is part of the trunk.
    pub fn is_on_trunk(&self, source: State, input: Input, target: State) -> bool {
        let access = self.access.at(target);
        (access.source, access.input) == (source, input)
    }
}

/// Searches breadth first from the start, and gives the states that it reached.
fn search<'a>(machine: &Machine, access: &mut [Access], queue: &'a mut [State]) -> &'a [State] {
    access.fill(UNREACHED);
    access.put(0usize, Access { depth: 0, ..UNREACHED });
    queue.put(0usize, 0);
    let (mut next, mut end, sink) = (0, 1, machine.sink());
    while next < end {
        let source = queue.at(next);
        let depth = access.at(source).depth + 1;
        let mut inputs = 0..machine.inputs as Input;
        let refused = inputs.find(|&input| machine.step(source, input).target == sink);
        for (input, target) in machine.edges(source).chain(refused.map(|input| (input, sink))) {
            if access.at(target).depth == UNREACHED.depth {
                access.put(target, Access { source, input, depth });
                queue.put(end, target);
                end += 1;
            }
        }
        next += 1;
    }
    queue.get(..end).unwrap_or_default()
}

/// From the words that lead to each state, finds those that are one input longer.
fn extend(machine: &Machine, words: &[Amount], longer: &mut [Amount]) {
    longer.fill(Amount::default());
    let sink = machine.sink();
    let mut add = |state: State, more| longer.put(state, longer.at(state).and(more));
    for (state, &here) in (0..=sink).zip(words).filter(|(_, here)| here.words > 0) {
        if machine.is_mealy && state == sink {
            add(sink, here);
        } else {
            machine.edges(state).for_each(|(_, target)| add(target, here.extended(1, 1)));
            add(sink, here.extended(machine.inputs.saturating_sub(machine.edges(state).len()), 1));
        }
    }
}
