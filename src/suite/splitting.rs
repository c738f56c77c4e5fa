//! The words with which tests end: a splitting tree, which tells the states apart.
//!
//! Each node is a block of states, and an inner one has a word to which its children answer
//! differently. The words above a state identify it, and any two states share one that separates them.
//! A word is an input and then the word of another node, which is above the state that the input
//! leads to.

use bytemuck::{Pod, Zeroable};

use super::cover::{Amount, Cover};
use super::machine::{Input, Machine};
use crate::State;
use crate::limits::MAX_SUITE_SYMBOLS;
use crate::memory::{Arena, Cells};
use crate::sort::sort;

/// Once a suite is too large, its size is worked out only while fewer edges than this were tried.
const PATIENCE: u64 = 1 << 22;

const NO_NODE: u32 = u32::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Node {
    /// Its states are those at these places of the tree's order.
    start: u32,
    end: u32,
    parent: u32,
    word: Word,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Pod, Zeroable)]
#[repr(C)]
struct Word {
    length: u32,
    input: u32,
    /// The node whose word follows, if any.
    rest: u32,
}

const EMPTY: Word = Word { length: 0, input: 0, rest: NO_NODE };

#[derive(Debug)]
pub(super) struct Tree<'a> {
    nodes: &'a mut [Node],
    count: usize,
    /// The states, block by block, each with its latest answer before it.
    order: &'a mut [[u16; 2]],
    /// The leaf of each state.
    leaves: &'a mut [u32],
    /// How many leaves there are.
    pub blocks: usize,
    /// The tests that its words make of the cover's tips.
    pub tests: Amount,
}

impl<'a> Tree<'a> {
    /// For so many states, with the sink.
    pub fn memory_for(states: usize) -> usize {
        states * (2 * size_of::<Node>() + size_of::<[u16; 2]>() + size_of::<u32>())
    }

    /// Splits until only equivalent states share a leaf, or the suite is far too large.
    pub fn new(machine: &Machine, cover: &Cover, arena: &mut Arena<'a>) -> Self {
        let sink = machine.sink();
        let room = usize::from(sink) + 1;
        let (nodes, order, leaves) = (arena.carve(2 * room), arena.carve(room), arena.carve(room));
        let mut tree = Self { nodes, count: 1, order, leaves, blocks: 1, tests: Amount::default() };

        // An implementation may refuse what a model does not, so each state must be told from the sink
        // even if nothing leads there. A Mealy machine shows at once that it refuses.
        let states = cover.reached.iter().copied().filter(|&state| state != sink);
        let mut end = 0usize;
        for state in states.chain((!machine.is_mealy).then_some(sink)) {
            tree.order.put(end, [machine.is_good(state).into(), state]);
            end += 1;
        }
        tree.leaves.fill(0);
        tree.nodes.put(0usize, Node { start: 0, end: end as u32, parent: NO_NODE, word: EMPTY });
        sort(tree.block(0));
        if tree.unevenness(0).is_some() {
            tree.split(0, EMPTY);
        }
        tree.refine(machine, cover);
        tree
    }

    /// Splits by the words of one input first, then of two, and so on. So each is as short as can be.
    fn refine(&mut self, machine: &Machine, cover: &Cover) {
        let (mut length, mut work) = (1, 0);
        loop {
            let (before, mut node) = (self.count, 0);
            while node < self.count {
                let Node { start, end, .. } = self.nodes.at(node);
                let is_leaf = self.leaves.at(self.order.at(start as usize)[1]) == node as u32;
                if is_leaf && end - start > 1 {
                    work += u64::from(end - start) * machine.inputs as u64;
                    if self.tests.and(cover.bare).symbols > MAX_SUITE_SYMBOLS && work > PATIENCE {
                        return;
                    }
                    self.split_most_evenly(machine, cover, node, length);
                }
                node += 1;
            }
            if self.count == before {
                return;
            }
            length += 1;
        }
    }

    /// The more even the splits are, the fewer words a state needs.
    fn split_most_evenly(&mut self, machine: &Machine, cover: &Cover, node: usize, length: u32) {
        let rate = |input| {
            self.try_input(machine, node, input).filter(|word| word.length <= length)?;
            Some((self.unevenness(node)?, input))
        };
        let best = (0..machine.inputs as Input).filter_map(rate).min();
        if let Some(word) = best.and_then(|(_, input)| self.try_input(machine, node, input)) {
            let tips = self.block(node).iter().map(|&[_, state]| cover.tips.at(state));
            let tips = tips.fold(Amount::default(), Amount::and);
            self.tests = self.tests.and(tips.extended(1, word.length as usize));
            self.split(node, word);
        }
    }

    /// A word that begins with `input` and splits a leaf, whose states it sorts by their answers.
    fn try_input(&mut self, machine: &Machine, node: usize, input: Input) -> Option<Word> {
        let Self { nodes, order, leaves, .. } = self;
        let Node { start, end, .. } = nodes.at(node);
        let block = order.get_mut(start as usize..end as usize)?;
        let mut word = Word { length: 1, input: input.into(), rest: NO_NODE };
        if machine.is_mealy {
            for [answer, state] in block.iter_mut() {
                let edge = machine.step(*state, input);
                *answer = if edge.target == machine.sink() { u16::MAX } else { edge.symbol };
            }
            if block.iter().any(|&[answer, _]| answer != block.at(0usize)[0]) {
                sort(block);
                return Some(word);
            }
        }
        // The lowest node above all the targets has a word that tells some of them apart.
        let leaf_after = |state| leaves.at(machine.step(state, input).target);
        let first = leaf_after(block.first()?[1]);
        word.rest = first;
        for &[_, state] in block.iter() {
            let place = nodes.at(leaf_after(state) as usize).start;
            word.rest =
                ancestors(nodes, word.rest).find(|(_, it)| (it.start..it.end).contains(&place))?.0;
        }
        if word.rest == first {
            return None;
        }
        for [answer, state] in block.iter_mut() {
            let (_, child) =
                ancestors(nodes, leaf_after(*state)).find(|(_, it)| it.parent == word.rest)?;
            *answer = child.start as u16;
        }
        word.length += nodes.at(word.rest as usize).word.length;
        sort(block);
        Some(word)
    }

    fn block(&mut self, node: usize) -> &mut [[u16; 2]] {
        let Node { start, end, .. } = self.nodes.at(node);
        self.order.get_mut(start as usize..end as usize).unwrap_or_default()
    }

    /// How many pairs of a sorted block's states answer alike, unless all do.
    fn unevenness(&mut self, node: usize) -> Option<u64> {
        let block = self.block(node);
        let (mut pairs, mut start) = (0, 0);
        for (at, &[answer, _]) in block.iter().enumerate() {
            if answer != block.at(start)[0] {
                start = at;
            }
            pairs += (at - start) as u64;
        }
        (start > 0).then_some(pairs)
    }

    /// Gives a sorted block a child for each answer.
    fn split(&mut self, node: usize, word: Word) {
        let whole = Node { word, ..self.nodes.at(node) };
        self.nodes.put(node, whole);
        self.blocks -= 1;
        let mut start = whole.start;
        for end in whole.start + 1..=whole.end {
            let [answer, state] = self.order.at(end as usize - 1);
            self.leaves.put(state, self.count as u32);
            if end == whole.end || self.order.at(end as usize)[0] != answer {
                self.nodes.put(self.count, Node { start, end, parent: node as u32, word: EMPTY });
                (self.count, self.blocks, start) = (self.count + 1, self.blocks + 1, end);
            }
        }
    }

    pub fn leaf(&self, state: State) -> u32 {
        self.leaves.at(state)
    }

    /// The next node above `node` whose word is not empty.
    pub fn identifier_above(&self, node: u32) -> Option<u32> {
        ancestors(self.nodes, node).nth(1).filter(|(_, it)| it.word.length > 0).map(|it| it.0)
    }

    /// The inputs of a node's word.
    pub fn word(&self, node: u32) -> impl Iterator<Item = Input> {
        let word_of = |node: u32| self.nodes.get(node as usize).map(|node| node.word);
        let words = core::iter::successors(word_of(node), move |word| word_of(word.rest));
        words.take_while(|word| word.length > 0).map(|word| word.input as Input)
    }
}

/// A node and those above it, with their numbers.
fn ancestors(nodes: &[Node], node: u32) -> impl Iterator<Item = (u32, &Node)> {
    let numbered = |node: u32| nodes.get(node as usize).map(|found| (node, found));
    core::iter::successors(numbered(node), move |(_, child)| numbered(child.parent))
}
