//! An automaton's table, and its edges.

use core::fmt;

use crate::{State, Symbol};

/// One little-endian word of a table. Bytes, so that a table can lie at any address.
pub(super) type Word = [u8; 4];

/// As a constant it would share a section with all others of its size, and a device would link them.
static EMPTY_TABLE: [Word; 2] = [[4, 0, 0, 0]; 2];

/// Where a missing edge leads. It is no state, so it rejects and has no edges.
pub(super) const SINK: State = State::MAX;

/// A transition out of a state.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[repr(C)]
pub struct Edge {
    /// The symbol that it reads.
    pub symbol: Symbol,
    /// The state that it leads to.
    pub target: State,
}

impl Edge {
    pub(super) fn decode([a, b, c, d]: Word) -> Self {
        Self { symbol: u16::from_le_bytes([a, b]), target: u16::from_le_bytes([c, d]) }
    }

    pub(super) fn encode(self) -> Word {
        (u32::from(self.symbol) | u32::from(self.target) << 16).to_le_bytes()
    }
}

/// A state's entry in the index: where its row starts, in words, and whether it accepts.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub(super) start: usize,
    pub(super) accepting: bool,
}

impl Entry {
    pub(super) fn decode(word: Word) -> Self {
        let bits = u32::from_le_bytes(word);
        Self { start: (bits >> 1) as usize, accepting: bits & 1 == 1 }
    }

    pub(super) fn encode(self) -> Word {
        ((self.start as u32) << 1 | u32::from(self.accepting)).to_le_bytes()
    }
}

/// A deterministic finite automaton: a view of a compact table, which may lie in flash.
///
/// State 0 is the start. A missing edge rejects, so the empty language is one rejecting state.
/// Two values are equal when their tables are; for minimised ones, that is when their languages
/// are.
///
/// The table is an index, with an entry for each state and one for the end, followed by each
/// state's row of edges in symbol order.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Dfa<'a> {
    pub(super) words: &'a [Word],
}

impl<'a> Dfa<'a> {
    /// The automaton that accepts nothing.
    pub const EMPTY: Dfa<'static> = Dfa { words: &EMPTY_TABLE };

    /// The table that a [`Builder`](super::Builder) finished at the head of `block`.
    pub(crate) fn at_head(block: &'a [u32]) -> Self {
        let all = Self::trusted(bytemuck::must_cast_slice(block));
        Self { words: all.words.get(..all.entry(all.states()).start).unwrap_or_default() }
    }

    /// A view of what [`Self::as_bytes`] gave. Other bytes give wrong answers, but safely.
    pub(crate) fn trusted(bytes: &'a [u8]) -> Self {
        Self { words: bytes.as_chunks().0 }
    }

    /// The number of states, at least 1.
    pub fn states(&self) -> usize {
        self.entry(0).start.saturating_sub(1)
    }

    /// The number of edges.
    pub fn edge_count(&self) -> usize {
        self.words.len().saturating_sub(self.entry(0).start)
    }

    /// Whether a trace may end in `state`.
    pub fn is_accepting(&self, state: State) -> bool {
        self.entry(state.into()).accepting && usize::from(state) < self.states()
    }

    /// The edges out of `state`, in symbol order. A state that does not exist has none.
    pub fn edges(&self, state: State) -> Edges<'a> {
        let state = usize::from(state);
        Edges(if state < self.states() { self.row(state) } else { &[] }.iter())
    }

    /// Where `symbol` leads from `state`.
    #[inline(always)]
    pub fn next(&self, state: State, symbol: Symbol) -> Option<State> {
        let row = self.edges(state).0.as_slice();
        Some(Edge::decode(*row.get(search(row, symbol)?)?).target)
    }

    /// The rank of an edge among all edges, by state and then by symbol: an index for data that
    /// is kept beside the table, such as counts.
    pub fn edge_index(&self, state: State, symbol: Symbol) -> Option<usize> {
        Some(search(self.edges(state).0.as_slice(), symbol)? + self.edges_before(state))
    }

    /// That rank, and where the edge leads.
    #[inline]
    pub(crate) fn edge(&self, state: State, symbol: Symbol) -> Option<(usize, State)> {
        let row = self.edges(state).0.as_slice();
        let rank = search(row, symbol)?;
        Some((self.edges_before(state) + rank, Edge::decode(*row.get(rank)?).target))
    }

    /// How many edges the states before `state` have.
    pub(crate) fn edges_before(&self, state: State) -> usize {
        self.entry(state.into()).start.saturating_sub(self.entry(0).start)
    }

    /// One more than the highest symbol on an edge, or zero if there is no edge.
    pub fn alphabet(&self) -> usize {
        let mut alphabet = 0;
        for state in 0..self.states() {
            if let [.., last] = self.row(state) {
                alphabet = alphabet.max(usize::from(Edge::decode(*last).symbol) + 1);
            }
        }
        alphabet
    }

    /// Whether the automaton accepts `trace`.
    pub fn accepts(&self, trace: &[Symbol]) -> bool {
        let end = trace.iter().try_fold(0, |state, &symbol| self.next(state, symbol));
        end.is_some_and(|state| self.is_accepting(state))
    }

    /// The table, which is the same on every target.
    pub fn as_bytes(&self) -> &'a [u8] {
        self.words.as_flattened()
    }

    #[inline(never)]
    pub(super) fn entry(&self, index: usize) -> Entry {
        Entry::decode(self.words.get(index).copied().unwrap_or_default())
    }

    /// The words from one entry of the index to the next.
    pub(super) fn row(&self, index: usize) -> &'a [Word] {
        self.words.get(self.entry(index).start..self.entry(index + 1).start).unwrap_or_default()
    }
}

/// The rank in `row` of the edge that reads `symbol`.
#[cfg_attr(not(target_os = "none"), inline(always))]
#[cfg_attr(target_os = "none", inline(never))]
pub(super) fn search(row: &[Word], symbol: Symbol) -> Option<usize> {
    let (mut low, mut high) = (0, row.len());
    while low < high {
        let middle = (low + high) / 2;
        let found = Edge::decode(*row.get(middle)?).symbol;
        if found == symbol {
            return Some(middle);
        }
        if found < symbol { low = middle + 1 } else { high = middle }
    }
    None
}

impl fmt::Debug for Dfa<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Dfa")?;
        for state in 0..self.states() as State {
            write!(f, " [{state}{}", if self.is_accepting(state) { " accepts" } else { "" })?;
            self.edges(state).try_for_each(|edge| write!(f, " {}→{}", edge.symbol, edge.target))?;
            f.write_str("]")?;
        }
        Ok(())
    }
}

/// The edges out of one state, in symbol order.
#[derive(Clone, Debug)]
pub struct Edges<'a>(core::slice::Iter<'a, Word>);

impl Iterator for Edges<'_> {
    type Item = Edge;

    fn next(&mut self) -> Option<Edge> {
        self.0.next().copied().map(Edge::decode)
    }

    fn nth(&mut self, n: usize) -> Option<Edge> {
        self.0.nth(n).copied().map(Edge::decode)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.0.size_hint()
    }
}

impl ExactSizeIterator for Edges<'_> {}
