//! The requests of a Mealy machine. Two symbols with the same request are *rivals*: they are two
//! responses to it, so no state may have both.

use super::workspace::Workspace;
use crate::learner::store::graph::{Edge, Graph, NOWHERE, ORIGIN, mark};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::Token;
use crate::learner::work::{Checked, Fault, Meter, Table};
use crate::{State, Symbol};

/// The request of a symbol that was given none. It has no rival.
const NO_REQUEST: u16 = u16::MAX;

/// One search for a rival looks at so many edges, which bounds its time.
const PATIENCE: usize = 256;

/// For each symbol, its request. It is empty unless a Mealy machine is learned.
pub(in crate::learner) struct Requests<'a>(pub &'a mut [u16]);

/// A search among the edges of a state for a rival that has more passages.
#[derive(Clone, Copy, Debug)]
pub(super) struct Rivalry {
    request: Option<u16>,
    /// The symbol's own edge, if it is live.
    own: Option<u32>,
    next: Option<u32>,
}

impl Requests<'_> {
    pub fn of(&self, symbol: Symbol) -> Option<u16> {
        self.0.get(usize::from(symbol)).copied().filter(|&request| request != NO_REQUEST)
    }
}

impl Rivalry {
    pub fn new(state: State, symbol: Symbol, work: &Workspace) -> Checked<Self> {
        let (graph, request) = (&work.graph, work.requests.of(symbol));
        if request.is_none() || state == ORIGIN {
            return Ok(Self { request, own: None, next: None });
        }
        let own =
            graph.find(state, symbol)?.filter(|&own| graph.edge(own).is_ok_and(|e| e.is_live()));
        let next = graph.first_edge(state)?;
        Ok(Self { request, own: own.map(|own| own as u32), next: next.map(|next| next as u32) })
    }

    /// Looks on, and gives such a rival if it comes to one. Of two equals, the older one wins.
    pub fn find(&mut self, work: &Workspace, meter: &mut Meter) -> Checked<Option<usize>> {
        let Workspace { graph, requests, .. } = work;
        for looked in 0..PATIENCE {
            let Some(index) = self.next.map(|next| next as usize) else { break };
            self.next = graph.next_edge(index)?.map(|next| next as u32);
            meter.charge(looked % 2);
            let edge = graph.edge(index)?;
            if requests.of(edge.symbol) == self.request
                && edge.is_live()
                && self.loses_to(index, graph)?
            {
                return Ok(Some(index));
            }
        }
        Ok(None)
    }

    /// Whether it has looked at every edge.
    pub fn is_over(&self) -> bool {
        self.next.is_none()
    }

    fn loses_to(&self, rival: usize, graph: &Graph) -> Checked<bool> {
        let Some(own) = self.own.map(|own| own as usize) else { return Ok(true) };
        Ok((graph.edge(rival)?.total(), own) > (graph.edge(own)?.total(), rival))
    }
}

/// Leaves each state of the finished graph with its commonest response to each request.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Contest {
    edge: usize,
    rivalry: Option<Rivalry>,
    /// The passages from before the last compaction over the edges that were taken out.
    pub lost: u32,
    /// All passages over the edges that were taken for noise.
    pub set_aside: u32,
}

impl Contest {
    #[inline(never)]
    pub fn run(
        &mut self,
        work: &mut Workspace,
        is_noisy: bool,
        meter: &mut Meter,
    ) -> Checked<bool> {
        while self.edge < work.graph.sizes.edges && meter.tick() {
            let edge = *work.graph.edge(self.edge)?;
            let mut rivalry =
                self.rivalry.map_or_else(|| Rivalry::new(edge.source, edge.symbol, work), Ok)?;
            let has_lost = edge.is_live() && rivalry.find(work, meter)?.is_some();
            if has_lost && is_noisy {
                *work.graph.edge_mut(self.edge)? =
                    Edge { marks: mark::NOISE, target: NOWHERE, ..edge };
                self.set_aside = self.set_aside.saturating_add(edge.weight);
            } else if has_lost {
                work.graph.edge_mut(self.edge)?.marks = mark::BANNED;
                self.lost = self.lost.saturating_add(edge.past);
            }
            self.rivalry =
                Some(rivalry).filter(|_| edge.is_live() && !has_lost && !rivalry.is_over());
            self.edge += usize::from(self.rivalry.is_none());
        }
        Ok(self.edge == work.graph.sizes.edges)
    }
}

/// Fills the table of requests from their records in the log.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Tabulate {
    cleared: usize,
    place: u32,
    is_inside: bool,
}

impl Tabulate {
    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, meter: &mut Meter) -> Checked<bool> {
        let (text, table) = (&work.text, &mut *work.requests.0);
        let mut reader = text.reader(self.place);
        while meter.tick() {
            meter.charge(text.toll());
            if self.cleared < table.len() {
                table.iter_mut().skip(self.cleared).take(16).for_each(|slot| *slot = NO_REQUEST);
                self.cleared += 16;
            } else if self.is_inside {
                self.is_inside = !reader.skip()?;
            } else if reader.place() >= text.len() {
                return Ok(true);
            } else {
                self.is_inside = true;
                if Header::read(&mut reader)?.kind == Kind::Request {
                    let (Token::Symbol(symbol), Token::Symbol(request)) =
                        (reader.token()?, reader.token()?)
                    else {
                        return Err(Fault);
                    };
                    *table.item_mut(symbol.into())? = request;
                }
            }
        }
        self.place = reader.place();
        Ok(false)
    }
}
