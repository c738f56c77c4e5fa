//! Construction: deciding every edge, and then auditing the decisions.
//!
//! Early decisions rest on the few traces that had come that far. Once the graph is whole, an
//! edge has all of its passages, and the audit asks the same question again.

use super::choose::{Choose, Terms};
use super::graph::{END, Edge, NOWHERE};
use super::landmark::{LONG, Landmark, Search};
use super::nats::ln;
use super::replay::{Release, Replay};
use super::weigh::Lens;
use super::work::{BATCH, Goal, Workspace};
use crate::State;

/// The most audits of all edges under each lens, and when more logs are to come.
const RATES_ROUNDS: u8 = 6;
const SUPPORT_ROUNDS: u8 = 4;
const STREAM_ROUNDS: u8 = 2;

/// An edge with all but one in this many of its target's visits has that state to itself already.
const DOMINANT: u32 = 5;

/// After a change, the counts are stale until the log is replayed. That waits until the audit
/// has done work of the log's length divided by this, so that replays cost a bounded share.
const PATIENCE: usize = 16;

/// Rates are heeded until this many sixteenths of the most edges that the block can hold are used.
const ROOM_FOR_RATES: usize = 10;

/// States are made until this many sixteenths of the graph are used. The log needs the rest.
const ROOM_FOR_STATES: usize = 14;

/// Each sweep for undecided edges lowers its bar by one part in this many.
const SWEEP: u32 = 8;
const STAMP: i32 = 16;
const STAMP_S: i32 = 64;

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
    landmark: Landmark,
    pub findings: Findings,
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Findings {
    /// The place of the last bad trace, or zero.
    pub bad: usize,
    /// States that differ were merged for want of room.
    pub crowded: bool,
    /// An audit found that a state stood for two that allow different continuations.
    pub surprised: bool,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    Search(Search),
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
    /// Starts from the kept edges, under `lens`. A model always ends under [`Lens::Support`].
    pub(super) fn new(work: &mut Workspace, lens: Lens, traces: u64) -> Self {
        let is_long = work.graph.sizes.kept == 0 && traces < (work.log.len() / LONG) as u64;
        let rounds = match lens {
            _ if work.goal == Goal::Room && work.graph.sizes.kept > 0 => STREAM_ROUNDS,
            Lens::Rates => RATES_ROUNDS,
            Lens::Support => SUPPORT_ROUNDS,
        };
        Self {
            task: if is_long {
                Task::Search(Search::new(work.log))
            } else {
                Task::Replay(Replay::new(work, true, 0))
            },
            landmark: Landmark::default(),
            lens,
            rounds,
            audited: 0,
            changed: false,
            stale_for: None,
            frontier: Frontier::default(),
            findings: Findings::default(),
        }
    }

    pub(super) fn step(&mut self, work: &mut Workspace) -> bool {
        let before = work.spent;
        match &mut self.task {
            Task::Search(search) => {
                if let Some(landmark) = search.step(work) {
                    (self.landmark, self.task) =
                        (landmark, Task::Replay(Replay::new(work, true, 0)));
                }
            }
            Task::Replay(replay) => {
                if replay.step(work, self.landmark) {
                    (self.audited, self.findings.bad) = (replay.bookmark, replay.bad);
                    self.frontier = Frontier { next: 0, bar: u32::MAX, busiest: 0 };
                    self.task = Task::Grow;
                }
            }
            Task::Grow => self.grow(work),
            Task::Choose(choose) => {
                if choose.step(work) {
                    let (edge, target) = (choose.edge(), choose.best());
                    self.findings.crowded |= choose.is_refuted();
                    self.findings.surprised |= choose.is_surprised() && target.is_none();
                    self.apply(work, edge, target);
                }
            }
            Task::Release(release) => {
                if release.step(work, self.landmark) {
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
            let (index, edge) = (*next, work.graph.edge(*next));
            *next += 1;
            if edge.target == NOWHERE && edge.symbol != END && edge.count > 0 {
                // The traces that a decision releases may add to edges that this sweep has passed.
                *busiest = edge.count.min(*bar).max(*busiest);
                if edge.count >= *bar {
                    return self.choose(work, index, false, false);
                }
            }
        }
    }

    fn audit(&mut self, work: &mut Workspace) -> bool {
        work.spent += 1;
        let ended = self.audited >= work.graph.sizes.edges;
        if self
            .stale_for
            .take_if(|spent| ended || *spent >= work.log.len() / 16 * PATIENCE)
            .is_some()
        {
            self.replay(work);
        } else if !ended {
            let (index, edge) = (self.audited, work.graph.edge(self.audited));
            self.audited += 1;
            // An edge that was turned in this work is not turned back on fewer passages.
            let is_turned = edge.target != edge.kept_target;
            let is_due = edge.is_due() && !(is_turned && edge.logged() < edge.forgotten.min(255));
            let is_last_look = work.goal == Goal::Model && self.lens == Lens::Support;
            let is_news = || edge.marks != self.stamp(work, index);
if edge.target != NOWHERE && edge.count > 0 && (is_due || is_last_look) && is_news() {
                self.choose(work, index, !is_due, false);
            }
        } else {
            self.rounds -= 1; /*DBG*/
            if self.rounds == 0 || !self.changed {
                if core::mem::take(&mut self.landmark).exists() {
                    (self.rounds, self.stale_for) = (RATES_ROUNDS, Some(usize::MAX / 2));
                } else if self.lens == Lens::Support || work.goal == Goal::Room {
                    return true;
                } else {
                    (self.lens, self.rounds) = (Lens::Support, SUPPORT_ROUNDS);
                }
            }
            (self.audited, self.changed) = (0, false);
        }
        false
    }

    fn stamp(&self, work: &Workspace, index: usize) -> u8 {
        let edge = work.graph.edge(index);
        let fine = if self.lens == Lens::Rates { STAMP } else { STAMP_S };
        let level = |count| (ln(count) * fine) as u32 >> 16;
        let mixed = level(edge.count) * 5 + level(work.graph.node(edge.target).visits) * 2 + u32::from(self.lens == Lens::Rates) * 31;
        (mixed % 63 + 1) as u8 * 4
    }

    #[inline(never)]
    fn replay(&mut self, work: &mut Workspace) {
        self.task = Task::Replay(Replay::new(work, false, self.audited)); /*REP*/
    }

    #[inline(never)]
    fn choose(&mut self, work: &mut Workspace, edge: usize, only_absorb: bool, forced: bool) {
        let used = work.graph.sizes.edges * 16;
        let lens =
            if used < work.layout.most_edges * ROOM_FOR_RATES { self.lens } else { Lens::Support };
        let forced = forced || used >= work.graph.edges.len() * ROOM_FOR_STATES;
        /*CHO*/ let terms = Terms { lens, only_absorb, forced, bad: self.findings.bad };
        self.task = Task::Choose(Choose::new(work, edge, terms));
    }

    /// Turns an edge to `target`, or if every state was refuted, to a new one.
    #[inline(never)]
    fn apply(&mut self, work: &mut Workspace, index: usize, target: Option<State>) {
        let Edge { target: present, count, forgotten, .. } = work.graph.edge(index);
        let stays = present != NOWHERE && {
            let visits = work.graph.node(present).visits;
            // A new state would know nothing of the forgotten passages, and has no time to learn.
            count >= visits - visits / DOMINANT || work.goal == Goal::Model && forgotten > 0
        };
        let Some(target) = target.or(stays.then_some(present)).or_else(|| work.graph.new_state(0))
        else {
            return self.choose(work, index, false, true);
        };
        work.graph.change_edge(index, |edge| edge.target = target);
        let stamp = self.stamp(work, index);
        work.graph.change_edge(index, |edge| edge.marks = stamp);
        self.task = Task::Audit; /*APP*/ if present == NOWHERE {
            self.task = Task::Release(Release::new(work, index));
        } else if target != present {
            self.changed = true; /*CHG*/
            self.stale_for.get_or_insert(0);
        }
    }
}
