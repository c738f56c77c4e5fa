//! What construction is told, and what it reports.

use bytemuck::Zeroable;

use super::replay::Score;
use super::screen::Screening;
use super::weights::Weights;
use crate::learner::statistics::nats::Nats;
use crate::learner::store::graph::Graph;

/// What the graph is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::learner) enum Goal {
    /// To compact the log. More traffic will follow.
    #[default]
    Room,
    Model,
}

/// The audits that are made. If there is noise, they are never `All`.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::learner) enum Audits {
    #[default]
    All,
    /// Only those by rates. Noise gives every state every symbol, so support cannot be judged yet.
    Rates,
    Support,
    None,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Brief {
    pub goal: Goal,
    pub audits: Audits,
    /// The edges found no room at the first attempt. So the suffix trees are the smallest, which tell
    /// fewer states apart.
    pub is_cramped: bool,
    pub most_states: u32,
    /// ln(1/δ), for the risk δ.
    pub surprise: Nats,
    /// How often the log has been compacted, and the passages of each edge that were retained.
    pub compactions: u32,
    pub quota: u32,
    pub weights: Weights,
    /// This code is reached only through the pointer, so that firmware need not link it.
    pub screen: Option<Screening>,
}

impl Brief {
    pub const BLANK: Self = Self {
        goal: Goal::Room,
        audits: Audits::All,
        is_cramped: false,
        most_states: 0,
        surprise: 0,
        compactions: 0,
        quota: 0,
        weights: bytemuck::zeroed(),
        screen: None,
    };
}

impl Brief {
    /// Whether no further state can be made. The last of the room is kept for their edges.
    pub fn is_crowded(&self, graph: &Graph) -> bool {
        let (sizes, room) = (&*graph.sizes, graph.edges.len());
        sizes.edges + (room / 16).max(sizes.widest) >= room
            || sizes.taken >= graph.nodes.len()
            || sizes.taken > self.most_states
    }
}

/// What construction has found, beside the graph.
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct Outcome {
    /// There was no room for an edge.
    pub has_overflowed: bool,
    /// The graph agrees with the labels only by listing them.
    pub is_memorised: bool,
    /// About how many traces, of the log or from before it, the graph rejects.
    pub lost: u32,
    pub score: Score,
}
