//! Taking the condemned edges out, so that the graph stays connected.
//!
//! A long trace is joined again after noise. Without care it would go on in states that the start
//! no longer leads to, and the model would lack all that it did there. So while much traffic is cut off,
//! edges that may lead to it are spared. If little is, those are the tails of noisy traces, and go.

use crate::State;
use crate::learner::array::NONE;
use crate::learner::store::graph::{BEGIN, Graph, NOWHERE, ORIGIN, mark};
use crate::learner::work::Meter;

/// Each condemned passage may take so many others with it.
const TAIL: u32 = 16;

/// The note of a state that has not been reached. That of any other links the search's stack.
const UNREACHED: u16 = ORIGIN;

#[derive(Clone, Copy, Debug, Default)]
enum Pass {
    #[default]
    Clear,
    /// Spare the edges that lead to states that are cut off. It is repeated if it has spared one.
    Spare(bool),
    /// Add up the tails that the condemned edges may have.
    Measure,
    Remove,
}

/// A condemned edge is marked as noise, and is still live.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Prune {
    pass: Pass,
    next: u32,
    /// The search from the start: the top of its stack of states, and the next edge to follow.
    top: Option<State>,
    following: u32,
    /// The visits to the states that it has not reached, and how many of them may be tails.
    cut_off: u32,
    tails: u32,
    pub has_changed: bool,
    /// The passages over the edges that are set aside.
    pub set_aside: u32,
}

impl Prune {
    pub fn new(has_changed: bool) -> Self {
        Self { has_changed, following: NONE, ..Self::default() }
    }

    #[inline(never)]
    pub fn run(&mut self, graph: &mut Graph, meter: &mut Meter) -> bool {
        while meter.tick() {
            meter.charge(1);
            if self.search(graph) {
                continue;
            }
            let index = self.next;
            self.next += 1;
            match self.pass {
                Pass::Clear if index < graph.sizes.states => {
                    let node = graph.node_mut(index as State);
                    node.note = UNREACHED;
                    let visits = if index == ORIGIN.into() { 0 } else { node.total() };
                    self.cut_off = self.cut_off.saturating_add(visits);
                }
                Pass::Clear => {
                    self.reach(graph.target(ORIGIN, BEGIN), graph);
                    (self.pass, self.next) = (Pass::Measure, 0);
                }
                Pass::Measure if index < graph.sizes.edges => {
                    let edge = graph.edge(index);
                    if edge.is_live() && edge.has(mark::NOISE) {
                        self.tails = self.tails.saturating_add(edge.weight.saturating_mul(TAIL));
                    }
                }
                Pass::Spare(_) if index < graph.sizes.edges => self.spare(index, graph),
                Pass::Measure | Pass::Spare(true) => {
                    (self.pass, self.next) = (Pass::Spare(false), 0)
                }
                Pass::Spare(false) => (self.pass, self.next) = (Pass::Remove, 0),
                Pass::Remove if index < graph.sizes.edges => self.remove(index, graph),
                Pass::Remove => return true,
            }
        }
        false
    }

    /// Makes one move of the search, unless it is at rest.
    fn search(&mut self, graph: &mut Graph) -> bool {
        if self.following != NONE {
            let edge = *graph.next_edge(&mut self.following);
            if edge.is_live() && !edge.has(mark::NOISE) {
                self.reach(edge.target, graph);
            }
        } else if let Some(state) = self.top {
            self.top = Some(graph.node(state).note).filter(|&below| below != NOWHERE);
            self.following = graph.first_edge(state);
        } else {
            return false;
        }
        true
    }

    fn reach(&mut self, state: State, graph: &mut Graph) {
        if state != NOWHERE && graph.node(state).note == UNREACHED {
            let node = graph.node_mut(state);
            node.note = self.top.replace(state).unwrap_or(NOWHERE);
            self.cut_off = self.cut_off.saturating_sub(node.total());
        }
    }

    fn spare(&mut self, index: u32, graph: &mut Graph) {
        let edge = *graph.edge(index);
        if edge.has(mark::NOISE)
            && edge.target != NOWHERE
            && graph.node(edge.source).note != UNREACHED
            && graph.node(edge.target).note == UNREACHED
            && self.cut_off > self.tails
        {
            graph.edge_mut(index).marks &= !mark::NOISE;
            self.pass = Pass::Spare(true);
            self.reach(edge.target, graph);
        }
    }

    fn remove(&mut self, index: u32, graph: &mut Graph) {
        let source = graph.edge(index).source;
        let node = graph.node(source);
        let is_reached = source == ORIGIN || node.note != UNREACHED;
        // What a compaction has kept could not be learned again.
        let is_tail = !is_reached && self.cut_off <= self.tails && node.past == 0;
        // An edge that was set aside in an earlier round is decided anew, to find the way back.
        let is_way_back = is_reached && self.cut_off > self.tails && node.past == 0;
        let edge = graph.edge_mut(index);
        // Each edge is tested again, since the noise is gone from what follows it.
        edge.stamp = 0;
        if is_tail || is_way_back && edge.has(mark::NOISE) && !edge.is_live() {
            self.has_changed |= edge.weight > 0;
            (edge.target, edge.marks) = (NOWHERE, 0);
        } else if edge.has(mark::NOISE) {
            self.has_changed |= edge.is_live();
            self.set_aside = self.set_aside.saturating_add(edge.weight);
            (edge.target, edge.marks) = (NOWHERE, mark::NOISE);
            graph.sizes.is_sifted = true;
        }
    }
}
