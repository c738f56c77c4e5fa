//! The last resort, for what the finished graph still has wrong: it accepts a bad trace, or a state
//! has two responses to a request.
//!
//! The states along each trace that the graph gets wrong are copied, so that no other word reaches
//! them. There a good trace gets back the response that lost its contest, and a bad one loses its
//! last edge. Each copy takes its share of the counts of the past.

use super::requests::Rivalry;
use super::workspace::Workspace;
use crate::learner::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, ORIGIN, mark};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::{Reader, Token};
use crate::learner::work::{Fault, Meter};
use crate::{Error, Result, State};

/// The note of a state that only one word reaches.
const PRIVATE: u16 = 1;

/// What the traces are read for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Pass {
    /// Give each good trace its responses.
    #[default]
    Respond,
    /// A good trace that has lost one again has the same requests as another.
    Verify,
    /// Reject each bad trace.
    Reject,
}

#[derive(Clone, Copy, Debug, Default)]
enum Step {
    #[default]
    Header,
    Skip,
    /// See whether the graph is right about the trace, from this state on.
    Try(State),
    /// The trace has taken this edge, out of a private state.
    Follow(usize),
    /// Copy the edges of a state, from `next` on, to the new target of the edge `via`.
    Copy {
        via: usize,
        next: Option<usize>,
    },
    /// Put this edge of a private state in the place of its rival.
    Restore(usize, Rivalry),
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Exclude {
    pass: Pass,
    step: Step,
    place: u32,
    /// Where the tokens of the trace begin, and the place after the one that is wrong.
    body: u32,
    wrong: u32,
}

impl Exclude {
    /// The graph has just been swept, with the weights of the past.
    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, meter: &mut Meter) -> Result<bool> {
        let text = work.text;
        let mut reader = text.reader(self.place);
        while meter.tick() {
            meter.charge(1 + text.toll());
            self.step = match self.step {
                Step::Header if self.pass == Pass::Respond && work.requests.0.is_empty() => {
                    self.pass = Pass::Reject;
                    Step::Header
                }
                Step::Header if reader.place() >= text.len() => {
                    self.pass = match self.pass {
                        Pass::Respond if self.wrong > 0 => Pass::Verify,
                        Pass::Respond | Pass::Verify => Pass::Reject,
                        Pass::Reject => return Ok(true),
                    };
                    reader = text.reader(0);
                    Step::Header
                }
                Step::Header => {
                    let kind = if self.pass == Pass::Reject { Kind::Bad } else { Kind::Trace };
                    let is_read = Header::read(&mut reader)?.kind == kind;
                    self.body = reader.place();
                    if is_read { Step::Try(work.graph.target(ORIGIN, BEGIN)?) } else { Step::Skip }
                }
                Step::Skip | Step::Try(NOWHERE) if reader.skip()? => Step::Header,
                Step::Skip | Step::Try(NOWHERE) => Step::Skip,
                Step::Try(state) => match self.try_token(state, &mut reader, &work.graph)? {
                    Some(step) => step,
                    None if self.pass == Pass::Verify => return Err(Error::ConflictingResponses),
                    None => {
                        (self.wrong, reader) = (reader.place(), text.reader(self.body));
                        Step::Follow(work.graph.find(ORIGIN, BEGIN)?.ok_or(Fault)?)
                    }
                },
                Step::Follow(via) => {
                    let graph = &mut work.graph;
                    let (before, state) = (reader.place(), graph.edge(via)?.target);
                    match reader.token()? {
                        Token::Cut => ban(via, graph)?,
                        Token::Pause | Token::Resume => Step::Follow(via),
                        _ if graph.node(state)?.note != PRIVATE => {
                            reader = text.reader(before);
                            let copy = graph.new_state()?.ok_or(Error::AutomatonDoesNotFit)?;
                            graph.node_mut(copy)?.note = PRIVATE;
                            graph.edge_mut(via)?.target = copy;
                            Step::Copy { via, next: graph.first_edge(state)? }
                        }
                        Token::Symbol(symbol) => {
                            let index = graph.find(state, symbol)?.ok_or(Fault)?;
                            if self.pass == Pass::Respond && reader.place() == self.wrong {
                                Step::Restore(index, Rivalry::new(state, symbol, work)?)
                            } else {
                                Step::Follow(index)
                            }
                        }
                        Token::End => ban(graph.find(state, END)?.ok_or(Fault)?, graph)?,
                    }
                }
                Step::Copy { via, next: None } => Step::Follow(via),
                Step::Copy { via, next: Some(index) } => {
                    copy_edge(index, *work.graph.edge(via)?, &mut work.graph)?;
                    meter.charge(8);
                    Step::Copy { via, next: work.graph.next_edge(index)? }
                }
                Step::Restore(index, mut rivalry) => {
                    if let Some(rival) = rivalry.find(work, meter)? {
                        work.graph.edge_mut(rival)?.marks = mark::BANNED;
                    }
                    if rivalry.is_over() {
                        let edge = work.graph.edge_mut(index)?;
                        edge.marks = mark::LIVE;
                        Step::Try(edge.target)
                    } else {
                        Step::Restore(index, rivalry)
                    }
                }
            };
        }
        self.place = reader.place();
        Ok(false)
    }

    /// The step after the next token. None if the graph is wrong about that.
    fn try_token(&self, state: State, reader: &mut Reader, graph: &Graph) -> Result<Option<Step>> {
        let is_good = self.pass != Pass::Reject;
        Ok(match reader.token()? {
            Token::Symbol(symbol) => match graph.find(state, symbol)? {
                Some(index) if is_good && graph.edge(index)?.has(mark::BANNED) => None,
                _ => Some(Step::Try(graph.target(state, symbol)?)),
            },
            Token::Pause | Token::Resume => Some(Step::Try(state)),
            Token::End if graph.live(state, END)?.is_none() => Some(Step::Header),
            Token::End | Token::Cut => is_good.then_some(Step::Header),
        })
    }
}

/// Takes out the last edge of a bad trace.
fn ban(index: usize, graph: &mut Graph) -> Result<Step> {
    graph.edge_mut(index)?.marks = mark::BANNED | mark::BAD;
    Ok(Step::Header)
}

fn copy_edge(index: usize, via: Edge, graph: &mut Graph) -> Result<()> {
    let edge = *graph.edge(index)?;
    if edge.has(mark::LIVE | mark::BANNED) {
        let visits = u64::from(graph.node(edge.source)?.past);
        let share = (u64::from(edge.past) * u64::from(via.weight)).checked_div(visits).unwrap_or(0);
        let weight = share.min(edge.weight.into()) as u32;
        graph.edge_mut(index)?.weight -= weight;
        let copy = Edge { source: via.target, weight, ..edge };
        graph.add(copy)?.ok_or(Error::AutomatonDoesNotFit)?;
    }
    Ok(())
}
