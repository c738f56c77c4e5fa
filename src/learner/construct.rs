//! Construction: deciding every edge, and then auditing the decisions.

use super::choose::{Choice, Choose};
use super::graph::{END, Edge, NOWHERE};
use super::replay::{Release, Replay};
use super::weigh::Lens;
use super::work::{BATCH, Workspace};

/// The most audits of all edges under each lens.
const RATES_ROUNDS: u8 = 6;
const SUPPORT_ROUNDS: u8 = 4;
const STREAM_RATES_ROUNDS: u8 = 1;
const STREAM_SUPPORT_ROUNDS: u8 = 1;

/// An edge with all but one in this many of its target's visits has that state to itself already.
const DOMINANT: u32 = 8;

/// After a change, the counts are stale until the log is replayed. That waits until the audit
/// has done work of the log's length divided by this, so that replays cost a bounded share.
const PATIENCE: usize = 4;

/// Under [`Lens::Rates`], states are made until this many sixteenths of the graph are used.
const ROOM_FOR_RATES: usize = 10;
/// Beyond this many, none are made at all: the rest is for the edges that the log needs.
const ROOM_FOR_STATES: usize = 14;

#[derive(Clone, Copy, Debug)]
pub(super) struct Construct {
    task: Task,
    lens: Lens,
    /// The audits still allowed under this lens.
    rounds: u8,
    /// The next edge to audit, and whether this audit has changed any.
    audited: usize,
    changed: bool,
    /// The work since the first change that the counts do not show.
    stale_for: Option<usize>,
    frontier: Frontier,
    /// The place of the last bad trace, or zero.
    pub bad: usize,
    /// States that differ were merged for want of room.
    pub crowded: bool,
    brief: bool,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    Replay(Replay),
    Grow,
    Choose(Choose),
    Release(Release),
    Audit,
}

/// Finds the undecided edges, roughly the busiest first, by sweeps with a falling bar.
#[derive(Clone, Copy, Debug, Default)]
struct Frontier {
    next: usize,
    bar: u32,
    busiest: u32,
}

impl Construct {
    pub(super) fn new(work: &mut Workspace, brief: bool) -> Self {
        Self {
            task: Task::Replay(Replay::new(work, true, 0)),
            lens: Lens::Rates,
            rounds: if brief { STREAM_RATES_ROUNDS } else { RATES_ROUNDS },
            audited: 0,
            changed: false,
            // The first replay listed every passage, and the audit wants short lists.
            stale_for: None,
            frontier: Frontier::default(),
            bad: 0,
            crowded: false,
            brief,
        }
    }

    pub(super) fn step(&mut self, work: &mut Workspace) -> bool {
        let before = work.spent;
        match &mut self.task {
            Task::Replay(replay) => {
                if replay.step(work) {
                    (self.audited, self.bad) = (replay.bookmark, replay.bad);
                    self.frontier = Frontier { next: 0, bar: u32::MAX, busiest: 0 };
                    self.task = Task::Grow;
                }
            }
            Task::Grow => self.grow(work),
            Task::Choose(choose) => {
                if let Some(choice) = choose.step(work) {
                    let edge = choose.edge();
                    self.crowded |= choose.is_refuted();
                    self.apply(work, edge, choice);
                }
            }
            Task::Release(release) => {
                if release.step(work) {
                    self.task = Task::Grow;
                }
            }
            Task::Audit => return self.audit(work),
        }
        self.stale_for = self.stale_for.map(|spent| spent + work.spent - before);
        false
    }

    fn grow(&mut self, work: &mut Workspace) {
        let Frontier { next, bar, busiest } = &mut self.frontier;
        work.spent += BATCH / 4;
        for _ in 0..BATCH {
            if *next == work.graph.sizes.edges {
                if *busiest == 0 {
                    self.task = Task::Audit;
                }
                (*next, *bar, *busiest) = (0, *busiest - *busiest / SWEEP, 0);
                return;
            }
            let edge = work.graph.edge(*next);
            *next += 1;
            if edge.target == NOWHERE && edge.symbol != END && edge.count > 0 {
                if edge.count >= *bar {
                    // Its traces may add to the edges that this sweep has passed.
                    *busiest = (*busiest).max(*bar);
                    let edge = *next - 1;
                    return self.choose(work, edge);
                }
                *busiest = (*busiest).max(edge.count);
            }
        }
    }

    fn audit(&mut self, work: &mut Workspace) -> bool {
        work.spent += 1;
        let ended = self.audited >= work.graph.sizes.edges;
        if self.stale_for.take_if(|spent| ended || *spent >= work.log.len() / PATIENCE).is_some() {
            self.task = Task::Replay(Replay::new(work, false, self.audited));
        } else if !ended {
            let edge = work.graph.edge(self.audited);
            self.audited += 1;
            if edge.target != NOWHERE && edge.logged() > 0 {
                self.choose(work, self.audited - 1);
            }
        } else {
            self.rounds -= 1;
            if self.rounds == 0 || !self.changed {
                if self.lens == Lens::Support {
                    return true;
                }
                (self.lens, self.rounds) = (
                    Lens::Support,
                    if self.brief { STREAM_SUPPORT_ROUNDS } else { SUPPORT_ROUNDS },
                );
            }
            (self.audited, self.changed) = (0, false);
        }
        false
    }

    fn choose(&mut self, work: &mut Workspace, edge: usize) {
        let graph = &work.graph;
        let lens = if graph.is_emptier_than(ROOM_FOR_RATES) { self.lens } else { Lens::Support };
        let forced = !graph.is_emptier_than(ROOM_FOR_STATES);
        self.task = Task::Choose(Choose::new(work, edge, lens, forced, self.bad));
    }

    fn apply(&mut self, work: &mut Workspace, index: usize, choice: Choice) {
        let graph = &mut work.graph;
        let Edge { target: present, count, .. } = graph.edge(index);
        let is_dominant = present != NOWHERE
            && count >= graph.node(present).visits - graph.node(present).visits / DOMINANT;
        let target = match choice {
            Choice::State(state) => Some(state),
            Choice::New if is_dominant => Some(present),
            Choice::New => graph.new_state(0),
        };
        let Some(target) = target else {
            self.task = Task::Choose(Choose::new(work, index, Lens::Support, true, self.bad));
            return;
        };
        graph.change_edge(index, |edge| edge.target = target);
        self.task = Task::Audit;
        if present == NOWHERE {
            self.task = Task::Release(Release::new(work, index));
        } else if target != present {
            self.changed = true;
            self.stale_for.get_or_insert(0);
        }
    }
}

const SWEEP: u32 = 8;
