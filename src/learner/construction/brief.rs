//! What construction is told, and what it reports.

use super::trial::Score;
use super::workspace::Hooks;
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

/// The audits that are made.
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
pub(in crate::learner) struct Brief<'a> {
    pub goal: Goal,
    pub audits: Audits,
    /// ln(1/δ), for the risk δ.
    pub surprise: Nats,
    pub most_states: u16,
    /// Smaller suffix trees tell fewer states apart.
    pub most_cells: u16,
    /// How often the log has been compacted, and the passages of each edge that were retained.
    pub compactions: u32,
    pub quota: u32,
    pub hooks: &'a Hooks,
}

impl Brief<'_> {
    /// Whether no further state can be made. The last of the room is kept for their edges.
    pub fn is_crowded(&self, graph: &Graph) -> bool {
        let (sizes, room) = (&*graph.sizes, graph.edges.len());
        sizes.edges + (room / 16).max(sizes.widest.into()) >= room
            || sizes.taken >= graph.nodes.len().min(usize::from(self.most_states) + 1)
    }
}

/// What construction has found, beside the graph.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Outcome {
    pub score: Score,
    /// About how many traces, of the log or from before it, the graph rejects.
    pub lost: u32,
    /// There was no room for an edge.
    pub has_overflowed: bool,
    /// So many copies of a trace counted as one.
    pub unit: u32,
}
