//! Excluding the bad traces that the finished graph still accepts.
//!
//! The states along such a trace are copied, so that no other word reaches them, and then its last
//! edge is taken out. Each copy takes its share of the counts of the past.

use crate::learner::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, ORIGIN, mark};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::{Text, Token};
use crate::learner::work::{Fault, Meter};
use crate::{Error, Result, State};

/// The note of a state that only one word reaches.
const PRIVATE: u16 = 1;

#[derive(Clone, Copy, Debug, Default)]
enum Step {
    #[default]
    Header,
    Skip,
    /// See whether the trace is accepted from this state.
    Try(State),
    /// The trace has taken this edge, out of a private state.
    Follow(usize),
    /// Copy the edges of a state, from `next` on, to the new target of the edge `via`.
    Copy {
        via: usize,
        next: Option<usize>,
    },
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Exclude {
    step: Step,
    place: u32,
    /// Where the tokens of the bad trace begin.
    body: u32,
}

impl Exclude {
    /// The graph has just been swept, with the weights of the past.
    pub fn run(&mut self, text: &Text, graph: &mut Graph, meter: &mut Meter) -> Result<bool> {
        let mut reader = text.reader(self.place);
        while meter.tick() {
            meter.charge(1 + text.toll());
            self.step = match self.step {
                Step::Header if reader.place() >= text.len() => return Ok(true),
                Step::Header => {
                    let is_bad = Header::read(&mut reader)?.kind == Kind::Bad;
                    self.body = reader.place();
                    if is_bad { Step::Try(graph.target(ORIGIN, BEGIN)?) } else { Step::Skip }
                }
                Step::Skip | Step::Try(NOWHERE) => {
                    if reader.skip()? {
                        Step::Header
                    } else {
                        Step::Skip
                    }
                }
                Step::Try(state) => match reader.token()? {
                    Token::Symbol(symbol) => Step::Try(graph.target(state, symbol)?),
                    Token::End if graph.live(state, END)?.is_none() => Step::Header,
                    _ => {
                        reader = text.reader(self.body);
                        Step::Follow(graph.find(ORIGIN, BEGIN)?.ok_or(Fault)?)
                    }
                },
                Step::Follow(via) => {
                    let (before, state) = (reader.place(), graph.edge(via)?.target);
                    match reader.token()? {
                        Token::Cut => ban(via, graph)?,
                        _ if graph.node(state)?.note != PRIVATE => {
                            reader = text.reader(before);
                            let copy = graph.new_state()?.ok_or(Error::AutomatonDoesNotFit)?;
                            graph.node_mut(copy)?.note = PRIVATE;
                            graph.edge_mut(via)?.target = copy;
                            Step::Copy { via, next: graph.first_edge(state)? }
                        }
                        Token::Symbol(symbol) => {
                            Step::Follow(graph.find(state, symbol)?.ok_or(Fault)?)
                        }
                        _ => ban(graph.find(state, END)?.ok_or(Fault)?, graph)?,
                    }
                }
                Step::Copy { via, next: None } => Step::Follow(via),
                Step::Copy { via, next: Some(index) } => {
                    copy_edge(index, *graph.edge(via)?, graph)?;
                    meter.charge(8);
                    Step::Copy { via, next: graph.next_edge(index)? }
                }
            };
        }
        self.place = reader.place();
        Ok(false)
    }
}

fn ban(index: usize, graph: &mut Graph) -> Result<Step> {
    graph.edge_mut(index)?.marks = mark::BANNED;
    Ok(Step::Header)
}

fn copy_edge(index: usize, via: Edge, graph: &mut Graph) -> Result<()> {
    let edge = *graph.edge(index)?;
    if edge.is_live() {
        let visits = u64::from(graph.node(edge.source)?.past);
        let share = (u64::from(edge.past) * u64::from(via.weight)).checked_div(visits).unwrap_or(0);
        let weight = share.min(edge.weight.into()) as u32;
        graph.edge_mut(index)?.weight -= weight;
        let copy = Edge { source: via.target, weight, ..edge };
        graph.add(copy)?.ok_or(Error::AutomatonDoesNotFit)?;
    }
    Ok(())
}
