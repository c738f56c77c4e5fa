//! The requests of a Mealy machine. Two symbols with the same request are *rivals*: they are two
//! responses to it, so no state may have both.

use bytemuck::Zeroable;

use super::workspace::Workspace;
use crate::learner::array::NONE;
use crate::learner::store::graph::{NOWHERE, ORIGIN, mark};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::token::Token;
use crate::learner::work::{Meter, raise};
use crate::{State, Symbol};

/// One search for a rival looks at so many edges, which bounds its time.
const PATIENCE: u32 = 256;

/// A search among the edges of a state for a rival that has more passages.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Rivalry {
    /// As the table has it.
    request: u16,
    /// The symbol's own edge, live or not.
    own: u32,
    next: u32,
}

impl Rivalry {
    pub fn new(state: State, symbol: Symbol, work: &Workspace) -> Self {
        let (graph, request) = (&work.graph, work.requests.of(symbol));
        let next = if request == 0 || state == ORIGIN { NONE } else { graph.first_edge(state) };
        Self { request, own: graph.find(state, symbol), next }
    }

    /// Looks on, and gives such a rival if it comes to one, or else `NONE`. Of two equals, the older
    /// one wins.
    pub fn find(&mut self, work: &Workspace, meter: &mut Meter) -> u32 {
        let own = work.graph.edge(self.own);
        for looked in 0..PATIENCE {
            let index = self.next;
            if index == NONE {
                break;
            }
            meter.charge(looked % 2);
            let edge = work.graph.next_edge(&mut self.next);
            if edge.is_live()
                && work.requests.of(edge.symbol) == self.request
                && (!own.is_live() || (edge.total(), self.own) > (own.total(), index))
            {
                return index;
            }
        }
        NONE
    }

    /// Whether it has looked at every edge.
    pub fn is_over(&self) -> bool {
        self.next == NONE
    }
}

/// Leaves each state of the finished graph with its commonest response to each request.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Contest {
    edge: u32,
    is_searching: bool,
    rivalry: Rivalry,
    /// The passages from before the last compaction over the edges that were taken out.
    pub lost: u32,
    /// All passages over the edges that were taken for noise.
    pub set_aside: u32,
}

impl Contest {
    /// Does a little, and says whether each edge has been seen.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(&mut self, work: &mut Workspace, is_noisy: bool, meter: &mut Meter) -> bool {
        meter.charge(1);
        if self.edge == work.graph.sizes.edges {
            return true;
        }
        let edge = work.graph.edge(self.edge);
        if !self.is_searching {
            self.rivalry = Rivalry::new(edge.source, edge.symbol, work);
        }
        self.is_searching = false;
        if !edge.is_live() {
        } else if self.rivalry.find(work, meter) == NONE {
            self.is_searching = !self.rivalry.is_over();
        } else if is_noisy {
            let edge = work.graph.edge_mut(self.edge);
            (edge.marks, edge.target) = (mark::NOISE, NOWHERE);
            raise(&mut self.set_aside, edge.weight);
        } else {
            raise(&mut self.lost, edge.past);
            work.graph.edge_mut(self.edge).marks = mark::BANNED;
        }
        self.edge += u32::from(!self.is_searching);
        false
    }
}

/// Fills the table of requests from their records in the log.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Tabulate {
    cleared: u32,
    place: u32,
    is_inside: bool,
}

impl Tabulate {
    /// Does a little, and says whether the table is full.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(&mut self, work: &mut Workspace, meter: &mut Meter) -> bool {
        let (text, table, place) = (&work.text, &mut work.requests.0, &mut self.place);
        text.charge(1, meter);
        if self.cleared < table.len() {
            table[self.cleared] = 0;
            self.cleared += 1;
        } else if self.is_inside {
            self.is_inside = !text.skip(place);
        } else if *place >= text.len() || table.len() == 0 {
            return true;
        } else {
            self.is_inside = true;
            if Header::at(text, place).kind == Kind::Request {
                match (text.token(place), text.token(place)) {
                    (Token::Symbol(symbol), Token::Symbol(request)) => {
                        table[symbol] = request.wrapping_add(1)
                    }
                    _ => text.guard.trip(),
                }
            }
        }
        false
    }
}
