//! Emptying a full log, once the graph has been built from it.
//!
//! Each passage becomes a count on its edge, and the start of its future goes to the archive. Only
//! the bad traces stay in the log.

use super::archive;
use super::futures::Gather;
use super::graph::{BEGIN, Edge, NOWHERE, ORIGIN};
use super::jobs::Record;
use super::layout::Layout;
use super::log::Token;
use super::work::{BATCH, Context, Workspace};
use crate::State;
use crate::memory::Cells;

/// An edge is tested again when its passages have doubled, within these bounds.
const LEAST_WAIT: u32 = 16;
const MOST_WAIT: u32 = 255;

/// The counts in a tree are halved when it has more futures than this, so that old ones fade.
const RIPE: usize = 1000;

/// An edge may take this many sixteenths of an equal share of the archive, as most want less.
const GREED: usize = 24;

/// An edge in doubt goes when it has missed this many of the passages that its past rate promises,
/// or has been missing for one part in `LONGEST_DOUBT` of the past.
const PROMISED: u32 = 5;
const LONGEST_DOUBT: u32 = 8;
const SHORTEST_DOUBT: u32 = 2;

/// The graph gets room for one part in this many more edges than it has, and `SPARE` besides.
/// It gets more for wide states, and for the states that are copied to reject bad traces.
const HEADROOM: usize = 8;
const SPARE: usize = 32;

/// When a state's visits pass this, all counts are halved. A log adds less than this.
pub(super) const MOST_VISITS: u32 = 1 << 30;

#[derive(Clone, Copy, Debug)]
pub(super) struct Forget {
    phase: Phase,
    /// The next edge or byte to work on.
    next: usize,
    /// The edges that stay: counted up, then down as they are archived, then up as they are kept.
    staying: usize,
    /// The forgotten passages over edges that have since been turned to another state. They were
    /// counted on a wrong path, where they may have made edges that do not exist.
    misled: u32,
    /// If no trace began in this log, how many began before it.
    beginnings: u32,
    halve: bool,
    /// The next division of the block, and the bytes then used in the archive and the log.
    layout: Layout,
    archived: usize,
    logged: usize,
}

#[derive(Clone, Copy, Debug)]
enum Phase {
    Survey,
    Archive(Option<Gather>),
    /// Move the new archive up to the end of the block.
    Raise,
    /// `state` is where the latest token led.
    Sift {
        state: State,
        latest: Token,
        in_bad_trace: bool,
    },
    Keep,
    Done,
}

/// Whether an edge outlasts this log. One in doubt does not, if its time is up.
fn stays(edge: &Edge) -> bool {
    edge.logged() > 0 || edge.count > 0 && edge.doubt != 1
}

impl Forget {
    pub(super) fn new(layout: Layout) -> Self {
        let phase = Phase::Survey;
        Self {
            phase,
            next: 0,
            staying: 0,
            misled: 0,
            beginnings: 0,
            halve: false,
            layout,
            archived: 0,
            logged: 1,
        }
    }

    pub(super) fn is_done(&self) -> bool {
        matches!(self.phase, Phase::Done)
    }

    #[inline(never)]
    pub(super) fn step(&mut self, work: &mut Workspace, record: &mut Record) {
        work.spent += 2;
        let edge = (self.next < work.graph.sizes.edges).then(|| work.graph.edge(self.next));
        match (self.phase, edge) {
            (Phase::Survey, Some(edge)) => self.survey(work, edge),
            (Phase::Survey, None) => {
                let needed = self.staying.max(3 * work.graph.sizes.states);
                let for_bad = 4 * SPARE.min(record.bad_bytes as usize);
                let spare = SPARE.max(2 * usize::from(work.graph.sizes.widest) + 8);
                let edges = needed + needed / HEADROOM + spare + for_bad;
                self.layout = self.layout.with_edges(edges, self.staying);
                self.begin(Phase::Archive(None));
            }
            (Phase::Archive(gather), Some(edge)) => self.archive(work, edge, gather),
            (Phase::Archive(_), None) => self.begin(Phase::Raise),
            (Phase::Raise, _) => self.raise(work),
            (Phase::Sift { state, latest, in_bad_trace }, _) => {
                record.forgotten += u64::from(self.sift(work, state, latest, in_bad_trace));
            }
            (Phase::Keep, Some(edge)) => self.keep(work, edge, record.logs),
            (Phase::Keep | Phase::Done, _) => self.phase = Phase::Done,
        }
    }

    /// Divides the block anew, once all steps are done.
    #[inline(never)]
    pub(super) fn commit(&self, block: &mut [u32], context: &mut Context, record: &mut Record) {
        let (from, to) = (context.layout.edges_start() / 4, self.layout.edges_start() / 4);
        let words = self.staying * size_of::<Edge>() / 4;
        for step in 0..words {
            let offset = if to < from { step } else { words - 1 - step };
            block.put(to + offset, block.at(from + offset));
        }
        (context.layout, context.sizes.kept) = (self.layout, self.staying);
        (context.archived, context.logged) = (self.archived, self.logged);
        record.logs = record.logs.saturating_add(1) >> u32::from(self.halve);
    }

    fn begin(&mut self, phase: Phase) {
        (self.phase, self.next) = (phase, 0);
    }

    fn survey(&mut self, work: &mut Workspace, edge: Edge) {
        self.staying += usize::from(stays(&edge));
        if edge.symbol == BEGIN && edge.logged() == 0 {
            self.beginnings = edge.count;
        }
        self.halve |= work.graph.node(edge.source).visits > MOST_VISITS;
        if edge.kept_target != NOWHERE && edge.target != edge.kept_target {
            self.misled = self.misled.saturating_add(edge.forgotten);
            // A vote against the archived futures of that state's edges: this edge's are in them.
            work.graph.change_node(edge.kept_target, |node| node.votes = 1);
        }
        self.next += 1;
    }

    /// Writes the new archive from the bottom of its space, while the old is read at the top.
    fn archive(&mut self, work: &mut Workspace, edge: Edge, gather: Option<Gather>) {
        if !stays(&edge) {
            self.next += 1;
            return;
        }
        let holds = edge.target == edge.kept_target && work.graph.node(edge.source).votes == 0;
        let mut gather = gather.unwrap_or_else(|| Gather::new(work, self.next, holds));
        if !gather.step(work) {
            self.phase = Phase::Archive(Some(gather));
            return;
        }
        let space = work.archive.len().min(self.layout.archive()).saturating_sub(self.archived);
        let share = (space / 16 * GREED).checked_div(self.staying).unwrap_or(0);
        let unread = work.record_place(self.next + 1).saturating_sub(self.archived);
        // Each edge that follows needs a byte.
        let room = share.min(unread).min((space + 1).saturating_sub(self.staying)).max(1);
        let cells = gather.cells;
        while gather.futures(work) > RIPE {
            // Rounding up keeps every symbol that has been seen.
            let counted = work.futures.cells.iter_mut().take(cells);
            counted.for_each(|cell| cell.count = cell.count.div_ceil(2));
            work.spent += cells / 4;
        }
        archive::store(&mut work.futures, cells, work.archive, &mut self.archived, room);
        work.spent += 3 * cells;
        self.phase = Phase::Archive(None);
        (self.next, self.staying) = (self.next + 1, self.staying - 1);
    }

    fn raise(&mut self, work: &mut Workspace) {
        let end = work.archive.len();
        let until = self.archived.min(self.next + 8 * BATCH);
        for moved in self.next + 1..until + 1 {
            work.archive.put(end - moved, work.archive.at(self.archived - moved));
        }
        (self.next, work.spent) = (until, work.spent + BATCH);
        if until == self.archived {
            self.begin(Phase::Sift { state: NOWHERE, latest: Token::Cut, in_bad_trace: false });
        }
    }

    /// Copies a token of a bad trace to the front of the log, or follows one of a good trace
    /// through the graph. Says whether a symbol or an end was forgotten.
    fn sift(&mut self, work: &mut Workspace, state: State, latest: Token, was_bad: bool) -> bool {
        let Some(token) = work.read(&mut self.next) else {
            if !matches!(latest, Token::End | Token::Cut) {
                Token::Jump(state).write(work.log, &mut self.logged);
            }
            self.begin(Phase::Keep);
            return false;
        };
        let is_bad = was_bad || token == Token::Bad;
        if is_bad {
            token.write(work.log, &mut self.logged);
        }
        let state = match token {
            Token::Symbol(symbol) => work.graph.target(state, symbol),
            Token::Jump(state) => state,
            _ => work.graph.target(ORIGIN, BEGIN),
        };
        let in_bad_trace = is_bad && token != Token::Cut;
        self.phase = Phase::Sift { state, latest: token, in_bad_trace };
        !is_bad && matches!(token, Token::Symbol(_) | Token::End)
    }

    fn keep(&mut self, work: &mut Workspace, mut edge: Edge, logs: u32) {
        self.next += 1;
        if !stays(&edge) {
            return;
        }
        edge.doubt = if edge.logged() > 0 { 0 } else { edge.doubt.saturating_sub(1) };
        // While one trace goes on and on, the edges that only start a trace cannot be missed.
        let is_opening = work.graph.node(edge.source).visits <= self.beginnings;
        if is_opening {
            edge.doubt = 0;
        } else if edge.doubt == 0 && edge.count <= self.misled {
            let promised = logs.saturating_mul(PROMISED).checked_div(edge.count).unwrap_or(0);
            edge.doubt = (promised.min(logs / LONGEST_DOUBT) + SHORTEST_DOUBT).min(255) as u8;
        }
        edge.wait = match edge.is_due() || edge.target != edge.kept_target {
            true => edge.count.clamp(LEAST_WAIT, MOST_WAIT) as u8,
            false => edge.wait - edge.logged() as u8,
        };
        edge.kept_target = edge.target;
        edge.forgotten = if self.halve { edge.count.div_ceil(2) } else { edge.count };
        work.graph.change_edge(self.staying, |place| *place = edge);
        self.staying += 1;
    }
}
