//! The graph: the hypothesis, with the counts of its edges.
//!
//! Between jobs, all that is left of it is the first [`Sizes::kept`] edges, and of those only the
//! fields that are called kept. They sum up the traffic that has left the log.

use bytemuck::{Pod, Zeroable};

use super::links::Links;
use crate::learner::work::{Checked, Table};
use crate::{State, Symbol};

/// The symbol of the edge that counts the traces which end in a state.
pub(in crate::learner) const END: Symbol = Symbol::MAX;

/// Every trace comes from this state, over its edge `BEGIN`, so the start state is chosen like any
/// other target. Its other edges lead to where fragments begin.
pub(in crate::learner) const ORIGIN: State = 0;
pub(in crate::learner) const BEGIN: Symbol = END - 1;

/// The target of an edge that is not decided yet, and of every `END` edge.
pub(in crate::learner) const NOWHERE: State = State::MAX;

/// An edge with fewer passages than this rests on thin evidence: they are too few to be sure
/// where it leads.
pub const THIN_COUNT: u32 = 10;

/// The marks of an edge.
pub(in crate::learner) mod mark {
    /// It is part of the hypothesis.
    pub const LIVE: u8 = 1;
    /// A trace that has come since the last compaction takes it.
    pub const FRESH: u8 = 2;
    /// A bad trace takes it.
    pub const BAD: u8 = 4;
    /// Kept: it stays although no trace in the log may take it.
    pub const PINNED: u8 = 8;
    /// It was taken out for a rival response, or if also `BAD`, so that a bad trace is rejected.
    pub const BANNED: u8 = 16;
    /// Compaction has retained a trace that takes it.
    pub const WITNESSED: u8 = 32;
    /// Kept: its target is refuted, but no new state could be made.
    pub const FORCED: u8 = 64;
    /// It has been set aside as noise. It is not live, and has no target.
    pub const NOISE: u8 = 128;
    pub const KEPT: u8 = PINNED | FORCED;
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Edge {
    /// Kept.
    pub source: State,
    /// Kept.
    pub symbol: Symbol,
    pub target: State,
    /// Kept: the target at the last compaction.
    pub kept_target: State,
    /// Kept: the passages up to the last compaction.
    pub past: u32,
    /// The weight of the passages in the log.
    pub weight: u32,
    pub marks: u8,
    /// Unless zero, its passages are listed, with their weights divided by 2^(`thinning` - 1).
    pub thinning: u8,
    /// How things stood when it was last tested.
    pub stamp: u8,
    /// Kept: its marks at the last compaction.
    pub kept_marks: u8,
}

impl Edge {
    pub fn new(source: State, symbol: Symbol, target: State) -> Self {
        Self { source, symbol, target, kept_target: target, ..Self::zeroed() }
    }

    #[inline(always)]
    pub fn has(&self, marks: u8) -> bool {
        self.marks & marks != 0
    }

    pub fn is_live(&self) -> bool {
        self.has(mark::LIVE)
    }

    /// All the evidence of it. A live edge has some.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn total(&self) -> u32 {
        self.weight.saturating_add(self.past).max(1)
    }

    /// Whether it leads to where fragments begin. Such an edge is no part of the automaton.
    pub fn is_entry(&self) -> bool {
        self.source == ORIGIN && self.symbol != BEGIN
    }
}

/// What is known of a state. The sums are over its live edges.
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
#[repr(C)]
pub(in crate::learner) struct Node {
    pub past: u32,
    pub weight: u32,
    /// Its newest edge plus two, one if it has no edge, and zero if the state's number is free.
    pub newest: u32,
    /// The [`signature`]s of its symbols.
    pub symbols: u32,
    pub degree: u16,
    /// For the use of the task at hand.
    pub note: u16,
}

/// One bit that stands for a symbol. A state whose symbols lack it has no edge for that symbol.
#[inline(always)]
pub(in crate::learner) fn signature(symbol: Symbol) -> u32 {
    1 << (symbol % 32)
}

impl Node {
    pub fn is_taken(&self) -> bool {
        self.newest > 0
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub fn total(&self) -> u32 {
        self.weight.saturating_add(self.past)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Sizes {
    pub kept: usize,
    pub edges: usize,
    /// Every state's number is below this.
    pub states: usize,
    /// How many of those numbers are taken, and one below which none is free.
    pub taken: usize,
    pub first_free: usize,
    /// The highest degree of a state other than `ORIGIN`.
    pub widest: u16,
    /// Some edge may have been set aside as noise.
    pub is_sifted: bool,
}

pub(in crate::learner) struct Graph<'a> {
    /// Edge 0 is the last, so that the kept edges stay where they are when the room changes.
    pub edges: &'a mut [Edge],
    pub nodes: &'a mut [Node],
    /// For each edge the next one in its bucket, and the next one of its state.
    pub links: Links<'a>,
    /// A hash table of the edges by source and symbol. Its length is a power of two.
    pub buckets: Links<'a>,
    pub sizes: &'a mut Sizes,
}

impl Graph<'_> {
    #[inline(always)]
    pub fn edge(&self, index: usize) -> Checked<&Edge> {
        self.edges.item(self.edges.len().wrapping_sub(index + 1))
    }

    #[inline(always)]
    pub fn edge_mut(&mut self, index: usize) -> Checked<&mut Edge> {
        self.edges.item_mut(self.edges.len().wrapping_sub(index + 1))
    }

    #[inline(always)]
    pub fn node(&self, state: State) -> Checked<&Node> {
        self.nodes.item(state.into())
    }

    #[inline(always)]
    pub fn node_mut(&mut self, state: State) -> Checked<&mut Node> {
        self.nodes.item_mut(state.into())
    }

    #[inline(always)]
    fn bucket(&self, source: State, symbol: Symbol) -> usize {
        let key = u32::from(source) << 16 | u32::from(symbol);
        let mixed = key.wrapping_mul(0x9E37_79B1);
        (mixed ^ mixed >> 15) as usize & self.buckets.len().wrapping_sub(1)
    }

    /// The number of an edge, whether it is live or not.
    #[inline]
    pub fn find(&self, source: State, symbol: Symbol) -> Checked<Option<usize>> {
        let mut next = self.buckets.get(self.bucket(source, symbol))?;
        while let Some(index) = next {
            let edge = self.edge(index)?;
            if (edge.source, edge.symbol) == (source, symbol) {
                break;
            }
            next = self.links.get(2 * index)?;
        }
        Ok(next)
    }

    #[inline]
    pub fn live(&self, source: State, symbol: Symbol) -> Checked<Option<&Edge>> {
        let Some(index) = self.find(source, symbol)? else { return Ok(None) };
        self.edge(index).map(|edge| Some(edge).filter(|edge| edge.is_live()))
    }

    /// Where a live edge leads. Without one it is `NOWHERE`.
    pub fn target(&self, source: State, symbol: Symbol) -> Checked<State> {
        Ok(self.live(source, symbol)?.map_or(NOWHERE, |edge| edge.target))
    }

    /// Whether an edge has been set aside as noise.
    #[inline]
    pub fn is_noise(&self, source: State, symbol: Symbol) -> Checked<bool> {
        let index = if self.sizes.is_sifted { self.find(source, symbol)? } else { None };
        index.map_or(Ok(false), |index| Ok(self.edge(index)?.has(mark::NOISE)))
    }

    /// The first of a state's edges, which come newest first.
    pub fn first_edge(&self, state: State) -> Checked<Option<usize>> {
        Ok((self.node(state)?.newest as usize).checked_sub(2))
    }

    /// The next edge of the same state.
    pub fn next_edge(&self, index: usize) -> Checked<Option<usize>> {
        self.links.get(2 * index + 1)
    }

    /// Adds an edge that is not live yet, if there is room.
    #[inline(never)]
    pub fn add(&mut self, edge: Edge) -> Checked<Option<usize>> {
        let index = self.sizes.edges;
        if index == self.edges.len() {
            return Ok(None);
        }
        let bucket = self.bucket(edge.source, edge.symbol);
        *self.edge_mut(index)? = edge;
        self.links.set(2 * index, self.buckets.get(bucket)?)?;
        self.links.set(2 * index + 1, self.first_edge(edge.source)?)?;
        self.buckets.set(bucket, Some(index))?;
        self.node_mut(edge.source)?.newest = index as u32 + 2;
        self.sizes.edges += 1;
        Ok(Some(index))
    }

    /// Makes an edge live, which it is not yet.
    #[inline(never)]
    pub fn enliven(&mut self, index: usize) -> Checked {
        let edge = self.edge_mut(index)?;
        edge.marks |= mark::LIVE;
        let Edge { source, symbol, past, .. } = *edge;
        let node = self.node_mut(source)?;
        node.symbols |= signature(symbol);
        (node.past, node.degree) = (node.past.saturating_add(past), node.degree.saturating_add(1));
        let degree = if source == ORIGIN { 0 } else { node.degree };
        self.sizes.widest = self.sizes.widest.max(degree);
        Ok(())
    }

    /// Takes a state's number, which is below [`Sizes::states`], unless it is taken or `NOWHERE`.
    pub fn take_state(&mut self, state: State) -> Checked {
        if state != NOWHERE && !self.node(state)?.is_taken() {
            self.node_mut(state)?.newest = 1;
            self.sizes.taken += 1;
        }
        Ok(())
    }

    /// A state with no edges, if there is room.
    pub fn new_state(&mut self) -> Checked<Option<State>> {
        let Sizes { first_free, states, taken, .. } = self.sizes;
        while *first_free < *states && (taken == states || self.nodes.item(*first_free)?.is_taken())
        {
            *first_free = if taken == states { *states } else { *first_free + 1 };
        }
        let Some(node) = self.nodes.get_mut(*first_free) else { return Ok(None) };
        *node = Node { newest: 1, ..Node::zeroed() };
        (*states, *taken) = ((*states).max(*first_free + 1), *taken + 1);
        Ok(Some(*first_free as State))
    }
}
