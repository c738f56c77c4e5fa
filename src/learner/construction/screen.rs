//! Screening a merge against what the user knows: bad traces, and that a request has one response.
//!
//! The bad traces that take the edge are run on from the candidate. If one is accepted, some edge of
//! its path is wrong, but it need not be this one. So that lowers the candidate's score, and refutes
//! it only if the edge's own good traces have plainly avoided what the bad one does.
//!
//! The candidate is also refuted if it mostly gives another response than follows the edge.

use super::requests::Rivalry;
use super::workspace::Workspace;
use crate::learner::statistics::nats::Nats;
use crate::learner::statistics::support::surprise;
use crate::learner::store::graph::{END, NOWHERE};
use crate::learner::store::text::Token;
use crate::learner::tuning::BLAME;
use crate::learner::work::{Checked, Meter};
use crate::{State, Symbol};

/// A bad trace on its way from the candidate.
#[derive(Clone, Copy, Debug)]
struct Run {
    place: u32,
    state: State,
    /// Its cell in the suffix tree, until it does what no good trace has done after this edge.
    cell: Option<u16>,
    /// How surprising it is that none has.
    surprise: Nats,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Screen {
    edge: usize,
    candidate: State,
    /// The cell whose response has been checked last, unless that is over. They begin at the root.
    checked: Option<u16>,
    next: Option<usize>,
    running: Option<Run>,
    /// By how much the candidate's score falls.
    pub penalty: Nats,
    pub refutes: bool,
}

impl Screen {
    /// `next` is the first of the edge's passages, if its bad traces count.
    pub fn new(edge: usize, candidate: State, next: Option<usize>, is_mealy: bool) -> Self {
        let checked = is_mealy.then_some(0);
        Self { edge, candidate, checked, next, running: None, penalty: 0, refutes: false }
    }

    pub fn run(&mut self, work: &Workspace, meter: &mut Meter) -> Checked<bool> {
        while !self.refutes && meter.tick() {
            if let Some(checked) = self.checked {
                let cell = work.tree.cell(checked)?;
                self.checked = Some(if checked == 0 { cell.child } else { cell.sibling })
                    .filter(|&next| next != 0);
                if checked != 0 && cell.count > 0 {
                    let mut rivalry = Rivalry::new(self.candidate, cell.symbol, work)?;
                    self.refutes = rivalry.find(work, meter)?.is_some();
                }
            } else if let Some(run) = self.running.take() {
                meter.charge(1 + work.text.toll());
                self.advance(run, work)?;
            } else {
                let Some(passage) = work.passages.read(&mut self.next)? else { return Ok(true) };
                let run =
                    Run { place: passage.place, state: self.candidate, cell: Some(0), surprise: 0 };
                self.running = passage.is_bad().then_some(run);
            }
        }
        Ok(self.refutes)
    }

    fn advance(&mut self, mut run: Run, work: &Workspace) -> Checked {
        let (graph, mut reader) = (&work.graph, work.text.reader(run.place));
        let token = reader.token()?;
        if token != Token::Cut {
            let symbol = if let Token::Symbol(symbol) = token { symbol } else { END };
            let Some(index) = graph.find(run.state, symbol)? else { return Ok(()) };
            let edge = graph.edge(index)?;
            if !edge.is_live() {
                return Ok(());
            }
            run.descend(symbol, edge.total(), work)?;
            if symbol != END {
                let state = if index == self.edge { self.candidate } else { edge.target };
                self.running =
                    (state != NOWHERE).then_some(Run { place: reader.place(), state, ..run });
                return Ok(());
            }
        }
        self.penalty = self.penalty.saturating_add(BLAME.nats());
        self.refutes = run.surprise > BLAME.nats();
        Ok(())
    }
}

impl Run {
    /// Goes down the suffix tree by a symbol that the state has seen `count` times.
    fn descend(&mut self, symbol: Symbol, count: u32, work: &Workspace) -> Checked {
        let Some(index) = self.cell else { return Ok(()) };
        let tree = &work.tree;
        self.cell = tree
            .find(index, symbol)?
            .ok()
            .filter(|&child| tree.cell(child).is_ok_and(|cell| cell.count > 0));
        let cell = tree.cell(index)?;
        if self.cell.is_none() && cell.room > 0 {
            let own = if cell.present == self.state { cell.count.into() } else { 0 };
            let visits = work.graph.node(self.state)?.total().saturating_sub(own).max(count);
            self.surprise = surprise(count, visits, cell.count.into());
        }
        Ok(())
    }
}
