//! Running the log through the graph, to count and list the passages over each edge.
//!
//! A trace that comes to an undecided edge waits there, in the edge's list.

use core::hint::select_unpredictable;

use super::archive;
use super::graph::{AFTER_LANDMARK, BEGIN, END, MARKS, NOWHERE, ORIGIN};
use super::landmark::Landmark;
use super::log::Token;
use super::work::{BATCH, Workspace, is_chosen};
use crate::{State, Symbol};

/// Counts a passage that ends at `place`, and gives the state that it leads to.
#[cfg_attr(not(target_os = "none"), inline(always))]
fn pass(work: &mut Workspace, state: State, symbol: Symbol, place: usize) -> State {
    let graph = &mut work.graph;
    let Some(index) = graph.find(state, symbol).or_else(|| graph.add(state, symbol)) else {
        return NOWHERE;
    };
    graph.count(index, 1);
    let edge = graph.edge(index);
    if symbol != END {
        // Written either way, since a branch here could not be predicted.
        let first = graph.first_passage(index);
        work.earlier.put(place, first);
        graph.set_first_passage(
            index,
            select_unpredictable(is_chosen(place, edge.thinning), place, first),
        );
    }
    edge.target
}

/// A place in the log, and the state there.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    at: usize,
    state: State,
}

impl Cursor {
    /// Runs on for a batch of tokens, and gives the token that stops the trace if it comes to it.
    /// A trace that has to wait is skipped, or else left at once with a `Cut`.
    fn run(&mut self, work: &mut Workspace, landmark: Landmark, skip: bool) -> Option<Token> {
        let Self { mut at, mut state } = *self;
        let (from, mut stop) = (at, None);
        while stop.is_none() && at < from + BATCH {
            match work.read(&mut at).unwrap_or(Token::Cut) {
                // No trace jumps to the origin, so that stands for a beginning at the landmark.
                Token::Symbol(_) if landmark.is_at(work.log, at) => {
                    stop = Some(Token::Jump(ORIGIN))
                }
                Token::Symbol(_) if state == NOWHERE => stop = (!skip).then_some(Token::Cut),
                Token::Symbol(symbol) => state = pass(work, state, symbol, at),
                token => {
                    if token == Token::End && state != NOWHERE {
                        pass(work, state, END, at);
                    }
                    stop = Some(token);
                }
            }
        }
        work.spent += 1 + at - from;
        *self = Self { at, state };
        stop
    }
}

/// Counts everything afresh.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Replay {
    /// The edges that were there before, and how many of them have been linked anew or dropped.
    edges: usize,
    relinked: usize,
    /// The graph goes back to what was kept.
    restore: bool,
    /// The place in the archive of the next edge's record.
    record: usize,
    /// An index among the edges, which follows its edge as dead ones before it are dropped.
    pub bookmark: usize,

    cursor: Cursor,
    in_bad_trace: bool,
    /// The place of the last bad trace. Each leads to the one before it as passages do.
    pub bad: usize,
}

impl Replay {
    /// Starts from the graph as it is, or else from what was kept.
    pub(super) fn new(work: &mut Workspace, restore: bool, bookmark: usize) -> Self {
        let sizes = *work.graph.sizes;
        let edges = if restore { sizes.kept } else { sizes.edges };
        work.spent +=
            work.graph.unlink(8 * edges + if restore { work.log.len() } else { 1024 }) / 8;
        let record = work.archive.len().saturating_sub(work.archived);
        Self { edges, restore, record, bookmark, ..Self::default() }
    }

    #[inline(never)]
    pub(super) fn step(&mut self, work: &mut Workspace, landmark: Landmark) -> bool {
        if self.relinked < self.edges {
            self.relink(work);
            return false;
        }
        let Some(stop) = self.cursor.run(
            work,
            if self.in_bad_trace { Landmark::default() } else { landmark },
            true,
        ) else {
            return false;
        };
        self.in_bad_trace = stop == Token::Bad;
        self.cursor.state = match stop {
            Token::Jump(ORIGIN) => pass(work, ORIGIN, AFTER_LANDMARK, self.cursor.at),
            Token::Jump(state) if work.graph.take_state(state) => state,
            Token::Jump(_) => NOWHERE,
            Token::Bad => {
                work.earlier.put(self.cursor.at, self.bad);
                self.bad = self.cursor.at;
                NOWHERE
            }
            _ => match work.read(&mut { self.cursor.at }) {
                None | Some(Token::Bad | Token::Jump(_)) => NOWHERE,
                Some(_) => pass(work, ORIGIN, BEGIN, self.cursor.at),
            },
        };
        self.cursor.at >= work.log.len()
    }

    fn relink(&mut self, work: &mut Workspace) {
        let mut edge = work.graph.edge(self.relinked);
        if self.restore {
            (edge.target, edge.count, edge.marks) = (edge.kept_target, 0, 0);
            work.graph.set_record(self.relinked, self.record);
            archive::record(work.archive, &mut self.record);
        }
        if edge.count > 0 || edge.has(MARKS) || self.relinked < work.graph.sizes.kept {
            // An undecided edge must list every trace that waits at it.
            edge.thinning =
                if edge.target == NOWHERE { 0 } else { work.thinning_for(edge.logged()) };
            work.graph.link(edge);
        } else if work.graph.sizes.edges < self.bookmark {
            self.bookmark -= 1;
        }
        self.relinked += 1;
        work.spent += 4;
    }
}

/// Sends on the traces that waited at an edge which has just been decided.
#[derive(Clone, Copy, Debug)]
pub(super) struct Release {
    target: State,
    cursor: Cursor,
    next: usize,
}

impl Release {
    pub(super) fn new(work: &Workspace, edge: usize) -> Self {
        let (at, target) = (work.graph.first_passage(edge), work.graph.edge(edge).target);
        Self { target, cursor: Cursor { at, state: target }, next: 0 }.reading(work)
    }

    fn reading(self, work: &Workspace) -> Self {
        Self { next: if self.cursor.at == 0 { 0 } else { work.earlier.at(self.cursor.at) }, ..self }
    }

    #[inline(never)]
    pub(super) fn step(&mut self, work: &mut Workspace, landmark: Landmark) -> bool {
        if self.cursor.at != 0 && self.cursor.run(work, landmark, false).is_some() {
            self.cursor = Cursor { at: self.next, state: self.target };
            *self = self.reading(work);
        }
        self.cursor.at == 0
    }
}
