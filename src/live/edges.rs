//! The edges of an automaton by symbol, so that those of one symbol from all states are found at once.

use core::hint::select_unpredictable;

use bytemuck::{Pod, Zeroable};

use super::room::Room;
use crate::memory::Cells;
use crate::tables::Tables;
use crate::{Dfa, State};

/// An edge, among those of its symbol.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Link {
    pub source: State,
    pub target: State,
    pub edge: EdgeId,
}

/// The rank of an edge in the model's table, and whether its passages are counted.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(transparent)]
pub(super) struct EdgeId(u32);

impl EdgeId {
    #[inline(always)]
    pub fn rank(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub fn is_counted(self) -> bool {
        self.0 & 1 == 1
    }

    pub fn count(&mut self) {
        self.0 |= 1;
    }
}

/// Where the links of one symbol lie, and whose it is.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
struct Span {
    start: u32,
    len: u16,
    sender: u16,
}

impl Span {
    fn end(&self) -> usize {
        self.start as usize + usize::from(self.len)
    }
}

#[derive(Debug, Default)]
#[repr(C)]
pub(super) struct Edges<'a> {
    /// For each symbol.
    spans: &'a mut [Span],
    /// For each state, the rank within its span of the link that was last found for it. That is right
    /// again if the same symbol comes, or another that the same states read.
    guesses: &'a mut [u16],
    /// By symbol, and then by source.
    links: &'a mut [Link],
}

impl<'a> Edges<'a> {
    pub fn start(&mut self, tables: &mut Tables<'a>, room: &Room) {
        self.spans = tables.take(if room.states == 0 { 0 } else { room.symbols });
        self.guesses = tables.take(room.states);
        self.links = tables.take(room.edges);
        self.spans.fill(Span::zeroed());
    }

    /// Sorts them by counting. There must be room for them.
    pub fn load(&mut self, dfa: Dfa) {
        self.spans.iter_mut().for_each(|span| span.len = 0);
        self.guesses.fill(0);
        let states = dfa.states();
        for source in 0..states {
            for edge in dfa.edges(source as State) {
                if let Some(span) = self.spans.get_mut(usize::from(edge.symbol)) {
                    span.len += 1;
                }
            }
        }
        let mut start = 0;
        for span in self.spans.iter_mut() {
            (span.start, span.len, start) = (start, 0, start + u32::from(span.len));
        }
        let mut rank = 0;
        for source in 0..states {
            for edge in dfa.edges(source as State) {
                if let Some(span) = self.spans.get_mut(usize::from(edge.symbol)) {
                    let (source, target) = (source as State, edge.target);
                    let link = Link { source, target, edge: EdgeId(rank << 1) };
                    self.links.put(span.end(), link);
                    self.guesses.put(source, span.len);
                    span.len += 1;
                }
                rank += 1;
            }
        }
    }

    /// The sender of `symbol`, if there is room for that symbol.
    #[inline(always)]
    pub fn sender(&self, symbol: usize) -> Option<usize> {
        self.spans.get(symbol).map(|span| span.sender.into())
    }

    pub fn set_sender(&mut self, symbol: usize, sender: u16) {
        if let Some(span) = self.spans.get_mut(symbol) {
            span.sender = sender;
        }
    }

    pub fn of(&self, symbol: usize) -> &[Link] {
        let Some(span) = self.spans.get(symbol) else { return &[] };
        self.links.get(span.start as usize..span.end()).unwrap_or_default()
    }

    pub fn all(&mut self) -> &mut [Link] {
        let count = self.spans.last().map_or(0, Span::end);
        self.links.get_mut(..count).unwrap_or_default()
    }

    /// The link that reads `symbol` in `state`, if it lies where it is guessed to. A number that is
    /// no state has none.
    #[inline(always)]
    pub fn guess(&self, state: usize, symbol: usize) -> Option<&Link> {
        let rank = *self.guesses.get(state)?;
        let span = self.spans.get(symbol).filter(|span| rank < span.len)?;
        self.links
            .get(span.start as usize + usize::from(rank))
            .filter(|link| usize::from(link.source) == state)
    }

    /// The link that reads `symbol` in `state`, wherever it lies. That place is the next guess.
    #[inline(always)]
    pub fn find(&mut self, state: State, symbol: usize) -> Option<Link> {
        let span = self.spans.get(symbol)?;
        let (links, mut len) = (self.links.get(span.start as usize..)?, usize::from(span.len));
        let mut rank = 0;
        while len > 1 {
            let middle = rank + len / 2;
            rank = select_unpredictable(links.get(middle)?.source <= state, middle, rank);
            len -= len / 2;
        }
        let link = *links.get(rank).filter(|link| len > 0 && link.source == state)?;
        self.guesses.put(state, rank as u16);
        Some(link)
    }
}
