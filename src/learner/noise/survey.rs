//! The survey: one pass over the log, which seeks repairs for some passages over each rare edge.

use bytemuck::{Pod, Zeroable};

use super::repairs::{Repairs, Window};
use crate::State;
use crate::learner::array::NONE;
use crate::learner::construction::join::{Care, Join};
use crate::learner::construction::passages::{Passage, Passages};
use crate::learner::construction::workspace::Workspace;
use crate::learner::statistics::nats::Nats;
use crate::learner::store::graph::{BEGIN, END, Edge, Graph, NOWHERE, ORIGIN};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::token::Token;
use crate::learner::work::Meter;

/// The most passages over one edge that are looked into.
const SAMPLE: u16 = 16;

/// A trace that has found no state so many bytes after an edge has gone on to something new.
const ASTRAY: u32 = 256;

/// What the survey has found for one edge. It lies in the pool of passages.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Tally {
    /// The sum of [`Repairs::yield_of_noise`] over the passages that have a repair.
    pub sum: Nats,
    pub repaired: u16,
    pub unrepaired: u16,
}

impl Tally {
    pub fn of<'p>(edge: u32, passages: &'p mut Passages) -> Option<&'p mut Self> {
        let entry = passages.heads.get(edge);
        (entry != NONE).then(|| bytemuck::must_cast_mut(&mut passages.pool[entry]))
    }

    /// Whether too many passages have no repair for that to be two edits that came together.
    pub fn is_unexplained(&self) -> bool {
        3 * self.unrepaired > self.repaired || self.repaired == 0
    }

    fn is_settled(&self) -> bool {
        self.repaired + self.unrepaired >= SAMPLE || self.unrepaired > SAMPLE / 4
    }
}

/// The visits to an edge's state, which leave out the passages that are set aside.
pub(super) fn visits(edge: &Edge, graph: &Graph) -> u32 {
    let aside = if edge.is_live() { 0 } else { edge.weight };
    graph.node(edge.source).total().saturating_add(aside)
}

#[derive(Clone, Copy, Debug, Default)]
enum Step {
    /// Give a tally to each rare edge from this one on.
    Enrol(u32),
    #[default]
    Begin,
    Header,
    Skip,
    Walk(State),
    Repair(Repairs),
    /// Pass over the symbol after the noise, which a swap has spoiled too.
    Leave,
    Join(Join),
}

#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Survey {
    step: Step,
    place: u32,
    window: Window,
    /// The edge at which the trace left the graph, and the place.
    left: Option<(u32, u32)>,
}

impl Survey {
    /// The weight of each edge is the count of all its passages.
    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, meter: &mut Meter) -> bool {
        let Workspace { text, graph, passages, .. } = work;
        while meter.is_running() {
            if !matches!(self.step, Step::Join(_)) {
                text.charge(2, meter);
            }
            self.step = match &mut self.step {
                Step::Begin => {
                    *passages.used = 0;
                    Step::Enrol(0)
                }
                &mut Step::Enrol(index) if index < graph.sizes.edges => {
                    enrol(index, graph, passages);
                    Step::Enrol(index + 1)
                }
                Step::Enrol(_) => Step::Header,
                Step::Header if self.place >= text.len() => return true,
                Step::Header => {
                    self.window.clear();
                    self.left = None;
                    match Header::at(text, &mut self.place).kind {
                        Kind::Trace => Step::Walk(graph.target(ORIGIN, BEGIN)),
                        Kind::Fragment => match text.token(&mut self.place) {
                            Token::Symbol(entry) => Step::Walk(graph.target(ORIGIN, entry)),
                            _ => Step::Header,
                        },
                        Kind::AfterGap => Step::Join(Join::new(Care::Careful)),
                        _ => Step::Skip,
                    }
                }
                Step::Skip if text.skip(&mut self.place) => Step::Header,
                Step::Skip => Step::Skip,
                Step::Leave | Step::Walk(NOWHERE) => match text.token(&mut self.place) {
                    Token::END | Token::Cut => Step::Header,
                    _ => Step::Join(Join::new(Care::Quick)),
                },
                &mut Step::Walk(state) => {
                    let symbol = match text.token(&mut self.place) {
                        Token::Symbol(symbol) => symbol,
                        Token::Cut => {
                            self.step = Step::Header;
                            continue;
                        }
                        Token::Pause | Token::Resume => continue,
                    };
                    self.window.push(state, symbol);
                    let found = Some(graph.find(state, symbol)).filter(|&edge| edge != NONE);
                    self.left = found.map(|edge| (edge, self.place));
                    match found {
                        None if symbol == END => Step::Header,
                        None => Step::Leave,
                        Some(edge) if Tally::of(edge, passages).is_none_or(|t| t.is_settled()) => {
                            beyond(graph.edge(edge))
                        }
                        Some(edge) => {
                            (0..8).for_each(|_| text.charge(1, meter));
                            self.window.look_ahead(text, self.place);
                            Step::Repair(Repairs::new(edge))
                        }
                    }
                }
                Step::Repair(repairs) => {
                    if !repairs.step(&self.window, graph, meter) {
                        continue;
                    } else if let Some(tally) = Tally::of(repairs.edge, passages) {
                        let found = repairs.yield_of_noise();
                        tally.sum += found.unwrap_or(0);
                        tally.repaired += u16::from(found.is_some());
                        tally.unrepaired += u16::from(found.is_none());
                    }
                    beyond(graph.edge(repairs.edge))
                }
                Step::Join(join) => {
                    let Some(joined) = join.run((text, &mut self.place), graph, meter) else {
                        break;
                    };
                    self.window.clear();
                    if let Some((edge, place)) = self.left
                        && self.place - place > ASTRAY
                        && let Some(tally) = Tally::of(edge, passages)
                    {
                        tally.unrepaired = SAMPLE;
                    }
                    if joined == NOWHERE { Step::Header } else { Step::Walk(joined) }
                }
            };
        }
        false
    }
}

/// How a trace goes on that has taken `edge`.
fn beyond(edge: &Edge) -> Step {
    if edge.symbol == END { Step::Header } else { Step::Walk(edge.target) }
}

/// An edge with more than a quarter of its state's visits is no noise, and gets no tally.
fn enrol(index: u32, graph: &Graph, passages: &mut Passages) {
    let edge = graph.edge(index);
    passages.heads.set(index, NONE);
    if edge.source != ORIGIN && edge.weight <= visits(edge, graph) / 4 {
        passages.list(index, &Passage::zeroed(), NONE, passages.pool.len());
    }
}
