//! What the learner knows outside its block.

use bytemuck::{Zeroable, zeroed};

use super::construction::replay::Score;
use super::layout::Layout;
use super::settings::Settings;
use super::store::arrange::Arranged;
use super::store::graph::Sizes;
use super::store::record::Header;
use super::store::text::{Fill, Repeat};
use super::store::token::Token;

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

#[derive(Clone, Copy, Debug, Zeroable)]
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

#[derive(Clone, Copy, Debug)]
pub(super) struct Knowledge {
    pub position: Position,
    pub most_states: u16,
    /// One more than the highest symbol that has a request.
    pub requests: u16,
    pub settings: Settings,
    pub fill: Fill,
    /// The copy of the text that the jobs read in its place, while they make a model.
    pub arranged: Option<Arranged>,
    /// The symbols of the open record that have come since the last compaction.
    pub symbols_in_record: u32,
    pub layout: Layout,
    pub totals: Totals,
    pub sizes: Sizes,
    /// The passages and the cells that are in use, during construction.
    pub used: [u32; 2],
    /// If noise is set aside, its share, or zero if that is estimated.
    pub noise: Option<f32>,
}

/// The log is full when it has less room than this. That is enough for a header, a symbol and the
/// end of the trace, and then still for compression to begin.
pub(super) const RESERVE: usize = Header::LONGEST + Token::LONGEST + 1 + 2 * size_of::<Repeat>();

impl Knowledge {
    /// All zeroes, which a device writes in the least code.
    pub const BLANK: Self = Self {
        position: Position::Between,
        most_states: 0,
        requests: 0,
        settings: Settings { open_ended: false, risk: 0. },
        fill: zeroed(),
        arranged: None,
        symbols_in_record: 0,
        layout: zeroed(),
        totals: zeroed(),
        sizes: zeroed(),
        used: [0; 2],
        noise: None,
    };

    /// Whether the traffic is recordings, which have no start and are parted by gaps.
    pub fn is_stream(&self) -> bool {
        self.settings.open_ended && self.totals.traces == 0 && self.totals.bad_traces == 0
    }

    #[inline(always)]
    pub fn has_room(&self, bytes: usize) -> bool {
        self.fill.bytes() + bytes + RESERVE <= self.layout.log()
    }
}
