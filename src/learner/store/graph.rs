//! The graph: the hypothesis, with the counts of its edges.
//!
//! Between jobs, all that is left of it is the first [`Sizes::kept`] edges, and of those only the
//! fields that are called kept. They sum up the traffic that has left the log.

use bytemuck::{Pod, Zeroable};

use super::followers::Followers;
use super::links::Links;
pub(in crate::learner) use super::token::END;
use crate::learner::array::{Array, NONE, items};
use crate::learner::tuning::WIDE;
use crate::learner::work::{clear, raise};
use crate::{State, Symbol};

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
    /// There is good evidence of it: the replay before took it often, or in compaction, a trace that
    /// takes it has been retained.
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
    /// Kept.
    pub followers: Followers,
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

/// What stands for an edge that there is not. It is not live, and leads nowhere.
static NO_EDGE: Edge = Edge::new(NOWHERE, END, NOWHERE);

impl Edge {
    pub const fn new(source: State, symbol: Symbol, target: State) -> Self {
        let (past, weight, marks, thinning, stamp, kept_marks) = (0, 0, 0, 0, 0, 0);
        Self {
            source,
            symbol,
            target,
            kept_target: target,
            past,
            followers: Followers(0),
            weight,
            marks,
            thinning,
            stamp,
            kept_marks,
        }
    }

    pub fn has(&self, marks: u8) -> bool {
        self.marks & marks != 0
    }

    pub fn is_live(&self) -> bool {
        self.has(mark::LIVE)
    }

    /// All the evidence of it. A live edge has some.
    pub fn total(&self) -> u32 {
        self.weight.saturating_add(self.past).max((self.marks & mark::LIVE).into())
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
pub(in crate::learner) fn signature(symbol: Symbol) -> u32 {
    1 << (symbol % 32)
}

impl Node {
    pub fn is_taken(&self) -> bool {
        self.newest > 0
    }

    pub fn total(&self) -> u32 {
        self.weight.saturating_add(self.past)
    }
}

#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Sizes {
    /// Some edge may have been set aside as noise.
    pub is_sifted: bool,
    /// The traffic is recordings of a stream, which begin in any state.
    pub is_stream: bool,
    pub kept: u32,
    pub edges: u32,
    /// The edges of the *reserve*: a copy of an earlier graph, at the far end of the room for edges. It
    /// is dropped when the graph needs that room.
    pub reserved: u32,
    /// Every state's number is below this.
    pub states: u32,
    /// How many of those numbers are taken, and one below which none is free.
    pub taken: u32,
    pub first_free: u32,
    /// The highest degree of a state other than `ORIGIN` and the hub.
    pub widest: u32,
}

items!(Edge, Node);

pub(in crate::learner) struct Graph<'a> {
    /// Edge 0 is the last, so that the kept edges stay where they are when the room changes.
    pub edges: Array<'a, Edge>,
    pub sizes: &'a mut Sizes,
    pub nodes: Array<'a, Node>,
    /// For each edge the next one in its bucket, and the next one of its state.
    pub links: Links<'a>,
    /// A hash table of the edges by source and symbol.
    pub buckets: Links<'a>,
    /// The buckets in use, a power of two.
    pub bucket_count: u32,
}

impl Graph<'_> {
    /// The edge with this number. `NONE` gives one that is not live, and leads nowhere.
    #[inline]
    pub fn edge(&self, index: u32) -> &Edge {
        if index == NONE { &NO_EDGE } else { &self.edges[self.edges.len().wrapping_add(!index)] }
    }

    #[inline]
    pub fn edge_mut(&mut self, index: u32) -> &mut Edge {
        let index = self.edges.len().wrapping_add(!index);
        &mut self.edges[index]
    }

    /// What is known of a state. `NOWHERE` has no edges.
    #[inline]
    pub fn node(&self, state: State) -> &Node {
        const NO_NODE: &Node =
            &Node { past: 0, weight: 0, newest: 1, symbols: 0, degree: 0, note: 0 };
        if state == NOWHERE { NO_NODE } else { &self.nodes[state] }
    }

    pub fn node_mut(&mut self, state: State) -> &mut Node {
        &mut self.nodes[state]
    }

    fn bucket(&self, source: State, symbol: Symbol) -> u32 {
        let mixed = (u32::from(source) << 16 | u32::from(symbol)).wrapping_mul(0x9E37_79B1);
        (mixed ^ mixed >> 15) & self.bucket_count.wrapping_sub(1)
    }

    /// Clears some of the buckets from `next` on, which starts at zero. Says whether any were left.
    pub fn clear_buckets(&mut self, next: &mut u32) -> bool {
        clear(self.buckets.words, next, self.bucket_count)
    }

    /// The number of an edge, whether it is live or not, or else `NONE`.
    #[inline(always)]
    pub fn find(&self, source: State, symbol: Symbol) -> u32 {
        let mut index = self.buckets.get(self.bucket(source, symbol));
        while index != NONE {
            let edge = self.edge(index);
            if (edge.source, edge.symbol) == (source, symbol) {
                break;
            }
            index = self.links.get(index.wrapping_mul(2));
        }
        index
    }

    /// The same with the edge itself, if there is one.
    #[inline(always)]
    pub fn find_mut(&mut self, source: State, symbol: Symbol) -> Option<(u32, &mut Edge)> {
        let index = self.find(source, symbol);
        (index != NONE).then(|| (index, self.edge_mut(index)))
    }

    /// A live edge. Without one it is as the edge `NONE`.
    pub fn live(&self, source: State, symbol: Symbol) -> &Edge {
        let edge = self.edge(self.find(source, symbol));
        if edge.is_live() { edge } else { &NO_EDGE }
    }

    /// Where a live edge leads. Without one it is `NOWHERE`.
    pub fn target(&self, source: State, symbol: Symbol) -> State {
        self.live(source, symbol).target
    }

    /// The start state of a stream, in which the recordings begin that fit nowhere else. No edge leads
    /// into it while there is room for other states. For sessions there is none, and this is `ORIGIN`.
    pub fn hub(&self) -> State {
        if self.sizes.is_stream { self.edge(self.find(ORIGIN, BEGIN)).target } else { ORIGIN }
    }

    /// Whether an edge has been set aside as noise.
    pub fn is_noise(&self, source: State, symbol: Symbol) -> bool {
        self.sizes.is_sifted && self.edge(self.find(source, symbol)).has(mark::NOISE)
    }

    /// The first of a state's edges, which come newest first, or else `NONE`.
    pub fn first_edge(&self, state: State) -> u32 {
        self.node(state).newest.max(1).wrapping_sub(2)
    }

    /// The edge at `cursor`, which moves on to the next of the same state.
    pub fn next_edge(&self, cursor: &mut u32) -> &Edge {
        let index = *cursor;
        *cursor = self.links.get(index.wrapping_mul(2) | 1);
        self.edge(index)
    }

    /// Clears the followers of a state's edges, since some of the traffic that made them has left it.
    pub fn clear_followers(&mut self, state: State) {
        let mut next = self.first_edge(state);
        for _ in 0..WIDE.count() {
            if next != NONE {
                self.edge_mut(next).followers = Followers::default();
                self.next_edge(&mut next);
            }
        }
    }

    /// Adds an edge that is not live yet, and gives its number. Without room that is `NONE`.
    pub fn add(&mut self, edge: &Edge) -> u32 {
        let index = self.sizes.edges;
        if index == self.edges.len() {
            return NONE;
        }
        self.sizes.edges += 1;
        if self.sizes.edges + self.sizes.reserved > self.edges.len() {
            self.sizes.reserved = 0;
        }
        *self.edge_mut(index) = *edge;
        let bucket = self.bucket(edge.source, edge.symbol);
        self.links.set(2 * index, self.buckets.get(bucket));
        self.buckets.set(bucket, index);
        self.links.set(2 * index + 1, self.first_edge(edge.source));
        self.node_mut(edge.source).newest = index + 2;
        index
    }

    /// Copies the next edge into the reserve, which must have room. Says whether any was left.
    pub fn copy_to_reserve(&mut self) -> bool {
        let index = self.sizes.reserved;
        if index < self.sizes.edges {
            self.edges[index] = *self.edge(index);
            self.sizes.reserved += 1;
        }
        index < self.sizes.edges
    }

    /// Makes an edge live, which it is not yet.
    pub fn enliven(&mut self, index: u32) {
        let edge = self.edge_mut(index);
        edge.marks |= mark::LIVE;
        let Edge { source, symbol, past, .. } = *edge;
        let node = self.node_mut(source);
        node.symbols |= signature(symbol);
        node.degree = node.degree.wrapping_add(1);
        raise(&mut node.past, past);
        let degree = node.degree.into();
        if source != ORIGIN && degree > self.sizes.widest && source != self.hub() {
            self.sizes.widest = degree;
        }
    }

    /// Takes a state's number, unless it is taken or `NOWHERE`. If that is too high, it only adds one
    /// more number, and says so.
    pub fn take_state(&mut self, state: State) -> bool {
        if u32::from(state.wrapping_add(1)) > self.sizes.states {
            self.add_number();
            return false;
        } else if !self.node(state).is_taken() {
            self.node_mut(state).newest = 1;
            self.sizes.taken += 1;
        }
        true
    }

    /// Makes one more number a state's, though not a taken one.
    pub fn add_number(&mut self) {
        self.nodes[self.sizes.states] = Node::zeroed();
        self.sizes.states += 1;
    }

    /// A state with no edges. Without room it is `NOWHERE`.
    pub fn new_state(&mut self) -> State {
        if self.sizes.taken == self.sizes.states {
            if self.sizes.states == self.nodes.len() {
                return NOWHERE;
            }
            self.sizes.first_free = self.sizes.states;
            self.add_number();
        }
        while self.sizes.first_free < self.sizes.states
            && self.nodes[self.sizes.first_free].is_taken()
        {
            self.sizes.first_free += 1;
        }
        self.take_state(self.sizes.first_free as State);
        self.sizes.first_free as State
    }
}

/// Lends `test` a graph of edges that are given as source, symbol, target and weight.
#[cfg(test)]
pub(in crate::learner) fn with_graph<T>(
    edges: &[(State, Symbol, State, u32)],
    test: impl FnOnce(&mut Graph) -> T,
) -> T {
    use crate::learner::array::{Cutter, Guard};
    let (mut words, guard, mut sizes) = ([0; 1024], Guard::default(), Sizes::default());
    let cutter = &mut Cutter { rest: &mut words, guard: &guard };
    let (links, buckets) = (Links::cut(cutter, 64, true), Links::cut(cutter, 16, true));
    let graph = &mut Graph {
        edges: cutter.array(32),
        sizes: &mut sizes,
        nodes: cutter.array(16),
        links,
        buckets,
        bucket_count: 16,
    };
    for &(source, symbol, target, weight) in edges {
        while !(graph.take_state(source) && graph.take_state(target)) {}
        let index = graph.add(&Edge { weight, ..Edge::new(source, symbol, target) });
        graph.enliven(index);
        graph.node_mut(source).weight += weight;
    }
    let outcome = test(graph);
    assert_eq!(guard.check(), Ok(()));
    outcome
}
