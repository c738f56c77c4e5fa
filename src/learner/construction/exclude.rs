//! The last resort, for what the finished graph still has wrong: it accepts a bad trace, it has
//! given up the end of a good one, or a state has two responses to a request.
//!
//! The states along each trace that the graph gets wrong are copied, so that no other word reaches
//! them. There a good trace gets back the response or end that lost its contest, and a bad one loses its
//! last edge. Each copy takes its share of the counts of the past.

use bytemuck::Zeroable;

use super::requests::Rivalry;
use super::workspace::Workspace;
use crate::learner::array::NONE;
use crate::learner::store::graph::{BEGIN, END, Graph, NOWHERE, ORIGIN, THIN_COUNT, mark};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::token::Token;
use crate::learner::work::{Meter, proportion};
use crate::{Error, Result, State};

/// The note of a state that only one word reaches.
const PRIVATE: u16 = 1;

/// What the traces are read for.
#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Pass {
    /// Give each good trace its responses, and its end.
    Respond,
    /// A good trace that has lost one again has the same requests as another.
    Verify,
    /// Reject each bad trace.
    Reject,
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(u8)]
enum Step {
    Header,
    Skip,
    /// See whether the graph is right about the trace, from `state` on.
    Try,
    /// The trace has taken `edge`, out of a private state.
    Follow,
    /// Copy the edges of a state, from `next` on, to the new target of `edge`.
    Copy,
    /// Put `edge`, which is of a private state, in the place of its rival.
    Restore,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Exclude {
    pass: Pass,
    step: Step,
    state: State,
    edge: u32,
    next: u32,
    rivalry: Rivalry,
    place: u32,
    /// Where the tokens of the trace begin, and the place after the one that is wrong.
    body: u32,
    wrong: u32,
    /// The bad traces, and those that the graph accepted.
    bad: u32,
    accepted: u32,
}

impl Exclude {
    /// Whether most of the bad traces, and more than a handful, are rejected only one by one.
    pub fn has_memorised(&self) -> bool {
        self.accepted > (self.bad / 2).max(THIN_COUNT)
    }

    /// Does a little, and says whether the graph is right. At first it has just been swept, with the
    /// weights of the past.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(&mut self, work: &mut Workspace, meter: &mut Meter) -> Result<bool> {
        let text = &work.text;
        text.charge(2, meter);
        match self.step {
            Step::Header if self.place >= text.len() => {
                self.place = 0;
                self.pass = match self.pass {
                    Pass::Respond if self.wrong > 0 => Pass::Verify,
                    Pass::Respond | Pass::Verify => Pass::Reject,
                    Pass::Reject => return Ok(true),
                };
            }
            Step::Header => {
                let kind = if self.pass == Pass::Reject { Kind::Bad } else { Kind::Trace };
                let is_read = Header::at(text, &mut self.place).kind == kind;
                (self.body, self.state) = (self.place, work.graph.target(ORIGIN, BEGIN));
                self.bad += u32::from(is_read && kind == Kind::Bad);
                self.step = if is_read { Step::Try } else { Step::Skip };
            }
            Step::Skip if text.skip(&mut self.place) => self.step = Step::Header,
            Step::Skip => {}
            Step::Try => {
                if self.is_right(work) {
                    return Ok(false);
                } else if self.pass == Pass::Verify {
                    return Err(Error::ConflictingResponses);
                }
                (self.wrong, self.place) = (self.place, self.body);
                (self.step, self.edge) = (Step::Follow, work.graph.find(ORIGIN, BEGIN));
            }
            Step::Follow => self.follow(work)?,
            Step::Copy if self.next == NONE => self.step = Step::Follow,
            Step::Copy => {
                meter.charge(8);
                self.copy_edge(&mut work.graph)?;
            }
            Step::Restore => match self.rivalry.find(work, meter) {
                NONE if self.rivalry.is_over() => {
                    let edge = work.graph.edge_mut(self.edge);
                    (edge.marks, self.state) = (mark::LIVE, edge.target);
                    self.step = if edge.symbol == END { Step::Header } else { Step::Try };
                }
                NONE => {}
                rival => work.graph.edge_mut(rival).marks = mark::BANNED,
            },
        }
        Ok(false)
    }

    /// Takes the next token, and says whether the graph is right about that.
    fn is_right(&mut self, work: &Workspace) -> bool {
        let is_good = self.pass != Pass::Reject;
        if self.state == NOWHERE {
            self.step = Step::Skip;
            return true;
        }
        match work.text.token(&mut self.place) {
            Token::Pause | Token::Resume => true,
            Token::Symbol(symbol) if symbol != END => {
                let edge = work.graph.edge(work.graph.find(self.state, symbol));
                self.state = if edge.is_live() { edge.target } else { NOWHERE };
                !(is_good && edge.has(mark::BANNED))
            }
            last => {
                self.step = Step::Header;
                let edge = work.graph.edge(work.graph.find(self.state, END));
                match last {
                    Token::END if is_good => !edge.has(mark::BANNED),
                    Token::END => !edge.is_live(),
                    _ => is_good,
                }
            }
        }
    }

    /// Takes the next token again, once its state is private.
    fn follow(&mut self, work: &mut Workspace) -> Result<()> {
        let graph = &mut work.graph;
        let (before, state) = (self.place, graph.edge(self.edge).target);
        let token = work.text.token(&mut self.place);
        if let Token::Symbol(symbol) = token {
            if graph.node(state).note != PRIVATE {
                let copy = Some(graph.new_state()).filter(|&copy| copy != NOWHERE);
                graph.edge_mut(self.edge).target = copy.ok_or(Error::AutomatonDoesNotFit)?;
                graph.node_mut(graph.edge(self.edge).target).note = PRIVATE;
                (self.step, self.place, self.next) = (Step::Copy, before, graph.first_edge(state));
                return Ok(());
            }
            self.edge = graph.find(state, symbol);
            if self.pass == Pass::Respond && self.place == self.wrong {
                (self.step, self.rivalry) = (Step::Restore, Rivalry::new(state, symbol, work));
            }
        }
        if token.is_last() && self.pass == Pass::Reject {
            // It is a bad trace, which loses its last edge.
            work.graph.edge_mut(self.edge).marks = mark::BANNED | mark::BAD;
            self.accepted += 1;
            self.step = Step::Header;
        }
        Ok(())
    }

    fn copy_edge(&mut self, graph: &mut Graph) -> Result<()> {
        let (index, mut copy) = (self.next, *graph.next_edge(&mut self.next));
        if copy.has(mark::LIVE | mark::BANNED) {
            let (via, visits) = (graph.edge(self.edge), graph.node(copy.source).past);
            (copy.source, copy.weight) =
                (via.target, proportion(copy.past, via.weight, visits).min(copy.weight));
            graph.edge_mut(index).weight -= copy.weight;
            if graph.add(&copy) == NONE {
                return Err(Error::AutomatonDoesNotFit);
            }
        }
        Ok(())
    }
}
