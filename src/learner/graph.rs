//! The hypothesis: states, and edges with counts.
//!
//! Work changes it freely. What must outlast the work is the first [`Sizes::kept`] edges, and of
//! those only the fields that are marked as kept.

use bytemuck::{Pod, Zeroable};

use super::layout::Indices;
use crate::memory::Cells;
use crate::{State, Symbol};

/// The symbol of the edge that counts the traces which end in a state.
pub(super) const END: Symbol = Symbol::MAX;

/// Every trace comes from this state, over its edge `BEGIN`. So the choice of the start state is
/// made and audited like any other.
pub(super) const ORIGIN: State = 0;
pub(super) const BEGIN: Symbol = END - 1;

/// The edge out of `ORIGIN` for the traces that begin at a landmark.
pub(super) const AFTER_LANDMARK: Symbol = 0;

/// The target of an edge that is not decided yet, and of every `END` edge.
pub(super) const NOWHERE: State = State::MAX;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Edge {
    /// Kept.
    pub source: State,
    /// Kept.
    pub symbol: Symbol,
    pub target: State,
    /// Kept: the target when the learner last forgot.
    pub kept_target: State,
    /// All passages: the forgotten ones, and those in the log that have come this far.
    pub count: u32,
    /// Kept: the passages that have left the log.
    pub forgotten: u32,
    /// Kept: the edge is tested again after this many more passages.
    pub wait: u8,
    /// Kept: unless zero, the edge goes if this many more logs pass without it.
    pub doubt: u8,
    /// One passage in 2^thinning is listed.
    pub thinning: u8,
    /// A set of the marks below, and above them a stamp of how things stood at the last test.
    pub marks: u8,
}

/// The edge is in the model, whatever its count.
pub(super) const PINNED: u8 = 1;
/// The edge is not in the model, whatever its count.
pub(super) const BANNED: u8 = 2;
/// The bits below the stamp.
pub(super) const MARKS: u8 = PINNED | BANNED;

impl Edge {
    /// Whether the edge is part of the hypothesis.
    pub(super) fn is_live(&self) -> bool {
        !self.has(BANNED) && (self.count > 0 || self.has(PINNED))
    }

    pub(super) fn has(&self, mark: u8) -> bool {
        self.marks & mark != 0
    }

    /// Whether the log has the passages that the edge's next test waits for.
    pub(super) fn is_due(&self) -> bool {
        self.logged() >= self.wait.max(1).into()
    }

    /// The passages that are in the log.
    pub(super) fn logged(&self) -> u32 {
        self.count.saturating_sub(self.forgotten)
    }
}

/// What is known of a state.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Node {
    /// The sum of its edges' counts.
    pub visits: u32,
    /// How many of its edges have a count.
    pub degree: u16,
    /// How often the symbol being decided leads here from other states.
    pub votes: u8,
    /// `TAKEN`, `PRIVATE`, or zero for a free number.
    pub role: u8,
}

pub(super) const TAKEN: u8 = 1;
/// The state is reached by one word only.
pub(super) const PRIVATE: u8 = 2;

/// The numbers that go with a graph's arrays.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sizes {
    pub kept: usize,
    pub edges: usize,
    pub states: usize,
    /// A hash's bucket is its top `32 - shift` bits.
    pub shift: u32,
    /// The highest degree.
    pub widest: u16,
    /// A trace needed an edge for which there was no room.
    pub overflowed: bool,
}

/// In `last_edges`, `links` and `buckets`, edge e is written as e + 1, and zero is none.
pub(super) struct Graph<'a> {
    pub edges: &'a mut [Edge],
    pub nodes: &'a mut [Node],
    /// For each state, the newest edge of its ring.
    pub last_edges: Indices<'a>,
    /// For each edge: the next in its bucket, the next in its state's ring, its first passage,
    /// and for a kept edge its place in the archive.
    pub links: Indices<'a>,
    pub buckets: Indices<'a>,
    pub sizes: &'a mut Sizes,
}

/// An edge with all but one in this many of its target's visits has that state to itself.
const DOMINANT: u32 = 4;

const IN_BUCKET: usize = 0;
const IN_RING: usize = 1;
const PASSAGES: usize = 2;
const RECORD: usize = 3;
pub(super) const LINKS: usize = 4;

impl Graph<'_> {
    #[inline(always)]
    pub(super) fn edge(&self, edge: usize) -> Edge {
        *self.edge_ref(edge)
    }

    /// A call that gives an address takes less flash than a check at each use.
    #[cfg_attr(target_os = "none", inline(never))]
    fn edge_ref(&self, edge: usize) -> &Edge {
        debug_assert!(edge < self.edges.len());
        self.edges.get(edge).unwrap_or(&const { bytemuck::must_cast([0u32; 5]) })
    }

    #[inline(always)]
    pub(super) fn node(&self, state: State) -> Node {
        self.nodes.at(state)
    }

    pub(super) fn change_edge(&mut self, edge: usize, change: impl FnOnce(&mut Edge)) {
        if let Some(edge) = self.edges.get_mut(edge) {
            change(edge);
        }
    }

    pub(super) fn change_node(&mut self, state: State, change: impl FnOnce(&mut Node)) {
        if let Some(node) = self.nodes.get_mut(usize::from(state)) {
            change(node);
        }
    }

    /// Empties the index of states and edges, and sizes it for about `expected` edges.
    pub(super) fn unlink(&mut self, expected: usize) -> usize {
        let bits = expected.min(self.buckets.len()).max(2).ilog2();
        (0..1 << bits).for_each(|bucket| self.buckets.put(bucket, 0));
        *self.sizes = Sizes { kept: self.sizes.kept, shift: 32 - bits, ..Sizes::default() };
        self.take_state(ORIGIN);
        1 << bits
    }

    #[inline]
    fn bucket(&self, state: State, symbol: Symbol) -> usize {
        let key = u32::from(state) << 16 | u32::from(symbol);
        key.wrapping_mul(0x9E37_79B1).wrapping_shr(self.sizes.shift) as usize
    }

    /// The edge out of `state` on `symbol`, live or not.
    #[inline]
    pub(super) fn find(&self, state: State, symbol: Symbol) -> Option<usize> {
        let mut link = self.buckets.at(self.bucket(state, symbol));
        loop {
            let index = link.checked_sub(1)?;
            let edge = self.edges.get(index)?;
            if edge.source == state && edge.symbol == symbol {
                return Some(index);
            }
            link = self.links.at(LINKS * index + IN_BUCKET);
        }
    }

    /// The live edge out of `state` on `symbol`.
    #[inline(never)]
    pub(super) fn live(&self, state: State, symbol: Symbol) -> Option<&Edge> {
        self.edges.get(self.find(state, symbol)?).filter(|edge| edge.is_live())
    }

    /// Where `symbol` leads from `state`, if anywhere yet.
    pub(super) fn target(&self, state: State, symbol: Symbol) -> State {
        self.live(state, symbol).map_or(NOWHERE, |edge| edge.target)
    }

    /// Whether `edge` brings most of its target's visits.
    pub(super) fn dominates(&self, edge: &Edge) -> bool {
        let visits = self.node(edge.target).visits;
        edge.count >= visits - visits / DOMINANT
    }

    /// The edge of `state` that was made after `previous`, or its oldest.
    pub(super) fn next_edge(&self, state: State, previous: Option<usize>) -> Option<usize> {
        let last = (state != NOWHERE).then(|| self.last_edges.at(state.into()))?.checked_sub(1)?;
        (previous != Some(last))
            .then(|| self.links.at(LINKS * previous.unwrap_or(last) + IN_RING) - 1)
    }

    /// The edges of `state`, oldest first.
    pub(super) fn edges_of(&self, state: State) -> impl Iterator<Item = &Edge> {
        let mut previous = None;
        core::iter::from_fn(move || {
            previous = Some(self.next_edge(state, previous)?);
            self.edges.get(previous?)
        })
    }

    /// Makes an edge with no passages, if there is room.
    #[inline(never)]
    pub(super) fn add(&mut self, source: State, symbol: Symbol) -> Option<usize> {
        self.link(Edge { source, symbol, target: NOWHERE, kept_target: NOWHERE, ..Edge::zeroed() })
    }

    /// Appends `edge`, counting only its forgotten passages, if there is room.
    pub(super) fn link(&mut self, edge: Edge) -> Option<usize> {
        let index = self.sizes.edges;
        let Some(place) = self.edges.get_mut(index) else {
            self.sizes.overflowed = true;
            return None;
        };
        *place = Edge { count: 0, ..edge };
        self.sizes.edges += 1;
        self.take_state(edge.source);
        self.take_state(edge.target);
        self.take_state(edge.kept_target);

        let bucket = self.bucket(edge.source, edge.symbol);
        self.links.put(LINKS * index + IN_BUCKET, self.buckets.at(bucket));
        self.buckets.put(bucket, index + 1);

        let last = self.last_edges.at(edge.source.into()).checked_sub(1).unwrap_or(index);
        self.links.put(LINKS * index + IN_RING, index + 1);
        let oldest = self.links.at(LINKS * last + IN_RING);
        self.links.put(LINKS * last + IN_RING, index + 1);
        self.links.put(LINKS * index + IN_RING, oldest);
        self.last_edges.put(edge.source.into(), index + 1);

        self.set_first_passage(index, 0);
        if edge.forgotten > 0 {
            self.count(index, edge.forgotten);
        }
        Some(index)
    }

    /// Counts `passages` more over `edge`.
    #[inline]
    pub(super) fn count(&mut self, edge: usize, passages: u32) {
        let Some(edge) = self.edges.get_mut(edge) else { return };
        let Some(node) = self.nodes.get_mut(usize::from(edge.source)) else { return };
        if edge.count == 0 {
            node.degree += 1;
            self.sizes.widest = self.sizes.widest.max(node.degree);
        }
        edge.count += passages;
        node.visits += passages;
    }

    /// The place in the log after the latest listed passage over `edge`, or zero.
    pub(super) fn first_passage(&self, edge: usize) -> usize {
        self.links.at(LINKS * edge + PASSAGES)
    }

    pub(super) fn set_first_passage(&mut self, edge: usize, place: usize) {
        self.links.put(LINKS * edge + PASSAGES, place);
    }

    pub(super) fn record(&self, edge: usize) -> usize {
        self.links.at(LINKS * edge + RECORD)
    }

    pub(super) fn set_record(&mut self, edge: usize, place: usize) {
        self.links.put(LINKS * edge + RECORD, place);
    }

    /// Puts the number `state` in use, and says whether there is such a number.
    #[inline(never)]
    pub(super) fn take_state(&mut self, state: State) -> bool {
        if usize::from(state) >= self.nodes.len() {
            return false;
        }
        while self.sizes.states <= state.into() {
            self.nodes.put(self.sizes.states, Node::zeroed());
            self.last_edges.put(self.sizes.states, 0);
            self.sizes.states += 1;
        }
        self.change_node(state, |node| node.role = node.role.max(TAKEN));
        true
    }

    /// A state with no edges, if there is room. It is the lowest free one from `from` on.
    pub(super) fn new_state(&mut self, from: usize) -> Option<State> {
        let states = self.sizes.states;
        let state = (from..states).find(|&state| self.nodes.at(state).role == 0).unwrap_or(states);
        self.take_state(state as State).then_some(state as State)
    }
}
