//! What the learner knows outside its block.

use super::construction::trial::Score;
use super::construction::workspace::Hooks;
use super::layout::Layout;
use super::settings::Settings;
use super::store::graph::Sizes;
use super::store::index::Index;
use super::store::log::Fill;
use super::store::record::Header;
use super::store::text::{Repeat, Token};

/// Where the good traffic stands.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) enum Position {
    /// The next symbol begins a trace.
    #[default]
    Between,
    /// The last record of the log is open.
    Inside,
    /// Events have just been lost.
    AfterGap,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Totals {
    pub traces: u64,
    pub symbols: u64,
    pub forgotten: u64,
    pub bad_traces: u32,
    /// The bytes that the records which are never forgotten take, at most.
    pub permanent_bytes: u32,
    pub compactions: u32,
    /// The passages of each edge that the last compaction retained.
    pub quota: u32,
    /// The fading sum of the trials before each compaction.
    pub score: Score,
    /// About how many of the forgotten traces the kept edges reject.
    pub lost: u32,
    /// The passages that were set aside as noise, and then forgotten.
    pub set_aside: u32,
    /// At some compaction there was no room for an edge.
    pub was_crowded: bool,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Knowledge {
    pub settings: Settings,
    pub most_states: u16,
    /// One more than the highest symbol that has a request.
    pub requests: u16,
    pub hooks: Hooks,
    pub layout: Layout,
    pub fill: Fill,
    pub sizes: Sizes,
    pub index: Index,
    pub totals: Totals,
    pub position: Position,
    /// The symbols of the open record that have come since the last compaction.
    pub symbols_in_record: u32,
}

/// The log is full when it has less room than this. That is enough for a header, a symbol and the
/// end of the trace, and then still for compression to begin.
pub(super) const RESERVE: usize = Header::LONGEST + Token::LONGEST + 1 + 2 * size_of::<Repeat>();

impl Knowledge {
    /// The layout that suits the present graph.
    #[inline(never)]
    pub fn next_layout(&self) -> Layout {
        self.layout.holding(self.sizes.edges, self.sizes.states, 0).unwrap_or(self.layout)
    }

    #[inline(always)]
    pub fn has_room(&self, bytes: usize) -> bool {
        self.fill.bytes() + bytes + RESERVE <= self.layout.log()
    }
}
