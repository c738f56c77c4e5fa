//! Traces labelled bad: they refute merges, and the model rejects every one.

use super::graph::{BANNED, BEGIN, END, Edge, NOWHERE, ORIGIN, PINNED, PRIVATE};
use super::log::Token;
use super::replay::Replay;
use super::work::Workspace;
use crate::{Error, Result, State, Symbol};

/// The most symbols of bad traces that are run for one choice. The newest come first.
const SCREENED: usize = 1 << 14;

/// The steps of the jobs here. A learner gets them with its first bad trace, so a device that gives
/// none does not link them.
#[derive(Debug)]
pub(super) struct Steps {
    pub screen: fn(&mut Screen, &mut Workspace) -> Option<bool>,
    pub exclude: fn(&mut Exclude, &mut Workspace) -> Result<bool>,
}

pub(super) const STEPS: Steps = Steps { screen: Screen::step, exclude: Exclude::step };

/// A walk along each bad trace in turn.
#[derive(Clone, Copy, Debug)]
struct Walk {
    /// Where the trace starts, or zero when there are no more.
    trace: usize,
    at: usize,
    state: State,
}

impl Walk {
    fn new(trace: usize) -> Self {
        Self { trace, at: trace, state: ORIGIN }
    }

    fn next_trace(&mut self, work: &Workspace) {
        *self = Self::new(work.earlier.at(self.trace));
    }

    /// The next symbol, and whether a model that has an edge for it accepts the trace.
    fn read(&mut self, work: &mut Workspace) -> (Symbol, bool) {
        work.spent += 2;
        if self.state == ORIGIN {
            return (BEGIN, false);
        }
        match work.read(&mut self.at) {
            Some(Token::Symbol(symbol)) => {
                (symbol, work.open_ended && work.read(&mut { self.at }) == Some(Token::Cut))
            }
            _ => (END, true),
        }
    }
}

/// Asks whether an edge, if it led to a given state, would let a bad trace through.
#[derive(Clone, Copy, Debug)]
pub(super) struct Screen {
    walk: Walk,
    edge: usize,
    target: State,
    /// This trace has passed the edge.
    passed: bool,
    symbols: usize,
}

impl Screen {
    /// `last` is the place of the last bad trace.
    pub(super) fn new(last: usize, edge: usize, target: State) -> Self {
        Self { walk: Walk::new(last), edge, target, passed: false, symbols: 0 }
    }

    /// Gives the answer once it is known.
    fn step(&mut self, work: &mut Workspace) -> Option<bool> {
        if self.walk.trace == 0 || self.symbols == SCREENED {
            return Some(false);
        }
        self.symbols += 1;
        let (symbol, last) = self.walk.read(work);
        let graph = &work.graph;
        match graph.find(self.walk.state, symbol).filter(|&edge| graph.edge(edge).is_live()) {
            Some(_) if last && self.passed => return Some(true),
            Some(edge) if edge == self.edge && !last => {
                (self.walk.state, self.passed) = (self.target, true)
            }
            Some(edge) if !last => self.walk.state = graph.edge(edge).target,
            _ => {
                self.walk.next_trace(work);
                self.passed = false;
            }
        }
        None
    }
}

/// Takes the bad traces that are still accepted out of the language, and nothing else.
///
/// The states along such a trace are copied, so that they are private to it. Its last edge can
/// then be banned.
#[derive(Clone, Copy, Debug)]
pub(super) struct Exclude {
    walk: Walk,
    /// The newest private state. There is no free number below it.
    newest: State,
    phase: Phase,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    /// See whether the trace is accepted.
    Check,
    /// Make its states private.
    Unshare,
    /// Copy the edges of `original`, after `previous`, to the newest state.
    Copy {
        original: State,
        previous: Option<usize>,
    },
    Recount(Replay),
    /// See that no good trace takes a banned edge, from this edge on.
    Verify(usize),
}

impl Exclude {
    pub(super) fn new(last: usize) -> Self {
        Self { walk: Walk::new(last), newest: ORIGIN, phase: Phase::Check }
    }

    fn step(&mut self, work: &mut Workspace) -> Result<bool> {
        work.spent += 1;
        match &mut self.phase {
            Phase::Check if self.walk.trace != 0 => self.check(work),
            Phase::Check if self.newest == ORIGIN => return Ok(true),
            Phase::Check => self.phase = Phase::Recount(Replay::new(work, false, 0)),
            Phase::Unshare => self.unshare(work)?,
            &mut Phase::Copy { original, previous } => self.copy(work, original, previous)?,
            Phase::Recount(replay) => {
                if replay.step(work, Default::default()) {
                    self.phase = Phase::Verify(0);
                }
            }
            Phase::Verify(next) if *next >= work.graph.sizes.edges => return Ok(true),
            Phase::Verify(next) => {
                let edge = work.graph.edge(*next);
                if edge.has(BANNED) && edge.logged() > 0 {
                    return Err(Error::ConflictingLabels);
                }
                *next += 1;
            }
        }
        Ok(false)
    }

    fn check(&mut self, work: &mut Workspace) {
        let (symbol, last) = self.walk.read(work);
        match work.graph.live(self.walk.state, symbol) {
            None => self.walk.next_trace(work),
            Some(edge) if !last => self.walk.state = edge.target,
            Some(_) => (self.walk, self.phase) = (Walk::new(self.walk.trace), Phase::Unshare),
        }
    }

    fn unshare(&mut self, work: &mut Workspace) -> Result<()> {
        let (symbol, last) = self.walk.read(work);
        let index = work.graph.find(self.walk.state, symbol).ok_or(Error::AutomatonDoesNotFit)?;
        if last {
            work.graph.change_edge(index, |edge| edge.marks |= BANNED);
            self.walk.next_trace(work);
            self.phase = Phase::Check;
            return Ok(());
        }
        self.walk.state = work.graph.edge(index).target;
        if work.graph.node(self.walk.state).role != PRIVATE {
            let copy =
                work.graph.new_state(self.newest.into()).ok_or(Error::AutomatonDoesNotFit)?;
            (self.newest, self.phase) =
                (copy, Phase::Copy { original: self.walk.state, previous: None });
            work.graph.change_node(copy, |node| node.role = PRIVATE);
            work.graph.change_edge(index, |edge| edge.target = copy);
            self.walk.state = copy;
        }
        Ok(())
    }

    /// The copy and the original both keep each edge, whichever of them its passages go to.
    fn copy(
        &mut self,
        work: &mut Workspace,
        original: State,
        previous: Option<usize>,
    ) -> Result<()> {
        let graph = &mut work.graph;
        let Some(index) = graph.next_edge(original, previous) else {
            self.phase = Phase::Unshare;
            return Ok(());
        };
        if graph.edge(index).is_live() {
            graph.change_edge(index, |edge| edge.marks |= PINNED);
            let copy = Edge {
                source: self.newest,
                kept_target: NOWHERE,
                forgotten: 0,
                ..graph.edge(index)
            };
            graph.link(copy).ok_or(Error::AutomatonDoesNotFit)?;
        }
        work.spent += 4;
        self.phase = Phase::Copy { original, previous: Some(index) };
        Ok(())
    }
}
