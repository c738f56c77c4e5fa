//! Screening a merge against the bad traces.
//!
//! The bad traces that take the edge are run on from the candidate. If one is accepted, some edge of
//! its path is wrong, but it need not be this one. So that lowers the candidate's score, and refutes
//! it only if the edge's own good traces have plainly avoided what the bad one does.

use bytemuck::Zeroable;

use super::candidate::{Candidate, Rank, score};
use super::tree::ROOT;
use super::workspace::Workspace;
use crate::learner::array::NONE;
use crate::learner::statistics::nats::Nats;
use crate::learner::statistics::support::surprise;
use crate::learner::store::graph::{END, NOWHERE, mark};
use crate::learner::store::token::Token;
use crate::learner::tuning::BLAME;
use crate::learner::work::Meter;
use crate::{State, Symbol};

/// [`Screen::run`].
pub(in crate::learner) type Screening =
    fn(&mut Screen, u32, &mut Candidate, &Workspace, &mut Meter) -> bool;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    Begin,
    /// Take the next passage.
    Next,
    /// A bad trace is in `cell` of the suffix tree.
    Inside,
    /// It has done what no good trace has done after this edge.
    Outside,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Screen {
    step: Step,
    cell: u16,
    /// How far the bad trace has come from the candidate.
    state: State,
    place: u32,
    /// How surprising it is that no good trace has done the same.
    surprise: Nats,
    next: u32,
}

impl Screen {
    /// Lowers the rank or the score of a candidate for an edge, and says whether it has finished. It is
    /// then ready for another.
    pub fn run(
        &mut self,
        index: u32,
        candidate: &mut Candidate,
        work: &Workspace,
        meter: &mut Meter,
    ) -> bool {
        while meter.tick() {
            match self.step {
                Step::Begin => {
                    // A bad trace does not turn an edge with a past. The model leaves that trace out.
                    let edge = work.graph.edge(index);
                    let is_bad =
                        edge.has(mark::BAD) && !(edge.past > 0 && edge.target == candidate.state);
                    self.next = if is_bad { work.passages.heads.get(index) } else { NONE };
                    self.step = Step::Next;
                }
                Step::Next if self.next == NONE => {
                    self.step = Step::Begin;
                    return true;
                }
                Step::Next => {
                    let passage = work.passages.read(&mut self.next);
                    (self.place, self.state, self.cell, self.surprise) =
                        (passage.place, candidate.state, ROOT, 0);
                    self.step = if passage.is_bad() { Step::Inside } else { Step::Next };
                }
                Step::Inside | Step::Outside => {
                    work.text.charge(1, meter);
                    if self.advance(index, candidate.state, work) {
                        candidate.score =
                            candidate.score.saturating_sub(score(BLAME.nats())).max(-1 << 30);
                        if candidate.rank == Rank::Absorbs {
                            candidate.rank = Rank::Stands;
                        }
                        self.step = Step::Next;
                        if self.surprise > BLAME.nats() {
                            (candidate.rank, self.next) = (Rank::Refuted, NONE);
                        }
                    }
                }
            }
        }
        false
    }

    /// Takes the bad trace's next token, and says whether the trace is accepted with that.
    fn advance(&mut self, turned: u32, candidate: State, work: &Workspace) -> bool {
        let Token::Symbol(symbol) = work.text.token(&mut self.place) else { return true };
        let index = work.graph.find(self.state, symbol);
        let edge = work.graph.edge(index);
        if self.step == Step::Inside && edge.is_live() {
            self.descend(symbol, edge.total(), work);
        }
        self.state = if index == turned { candidate } else { edge.target };
        if !edge.is_live() || self.state == NOWHERE {
            self.step = Step::Next;
        }
        edge.is_live() && symbol == END
    }

    /// Goes down the suffix tree by a symbol that the state has seen `count` times.
    fn descend(&mut self, symbol: Symbol, count: u32, work: &Workspace) {
        let cell = &work.tree.cells[self.cell];
        if let Some(child) = work.tree.child(self.cell, symbol) {
            self.cell = child;
            return;
        }
        self.step = Step::Outside;
        if cell.room > 0 {
            let own = if cell.present == self.state { cell.count.into() } else { 0 };
            let visits = work.graph.node(self.state).total().saturating_sub(own).max(count);
            self.surprise = surprise(count, visits, cell.count.into());
        }
    }
}
