//! Construction: deciding every edge, and then auditing the decisions.
//!
//! Early decisions rest on the few traces that had come that far. Once the graph is whole, an
//! edge has all of its passages, and the audit asks the same question again.

use super::choose::{Choose, Terms};
use super::compare::WIDE;
use super::graph::{END, MARKS, NOWHERE, Sizes};
use super::landmark::{LONG, Landmark, Search};
use super::nats::{NAT, ln};
use super::replay::{Release, Replay};
use super::weigh::Lens;
use super::work::{BATCH, Goal, Workspace};
use crate::State;

/// The most audits of all edges under each lens, and of the first once a log has been emptied.
const RATES_ROUNDS: u8 = 6;
const SUPPORT_ROUNDS: u8 = 4;
const STREAM_ROUNDS: u8 = 2;

/// Rates are heeded until this many sixteenths of the room that there can be for edges are used.
const ROOM_FOR_RATES: usize = 10;

/// Each sweep for undecided edges lowers its bar by one part in this many.
const SWEEP: u32 = 8;

/// An edge is not tested again until its count, or its target's visits, change by about one part
/// in this many.
const NEWS: i32 = 32;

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
    /// Starts from the kept edges. `traces` is how many have ended.
    pub(super) fn new(work: &mut Workspace, traces: u64) -> Self {
        let is_long = work.graph.sizes.kept == 0 && traces < (work.log.len() / LONG) as u64;
        let rounds = if work.graph.sizes.kept > 0 { STREAM_ROUNDS } else { RATES_ROUNDS };
        Self {
            task: if is_long {
                Task::Search(Search::new(work.log))
            } else {
                Task::Replay(Replay::new(work, true, 0))
            },
            landmark: Landmark::default(),
            lens: Lens::Rates,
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
        // After a change, the counts are stale until the log is replayed. That waits until the
        // audit has done as much work, so that replays cost a bounded share.
        if self.stale_for.take_if(|spent| ended || *spent >= work.log.len()).is_some() {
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
            self.rounds -= 1;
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

    /// Six bits that stand for the lens and for the counts around an edge, and are never all zero.
    fn stamp(&self, work: &Workspace, index: usize) -> u8 {
        let edge = work.graph.edge(index);
        let level = |count| (ln(count) * NEWS) as u32 / NAT as u32;
        let mixed = 5 * level(edge.count) + 2 * level(work.graph.node(edge.target).visits);
        let stamp = (mixed as u8).wrapping_add(31 * self.lens as u8).wrapping_mul(MARKS + 1);
        stamp.max(MARKS + 1)
    }

    #[inline(never)]
    fn replay(&mut self, work: &mut Workspace) {
        self.task = Task::Replay(Replay::new(work, false, self.audited));
    }

    #[inline(never)]
    fn choose(&mut self, work: &mut Workspace, edge: usize, only_absorb: bool, forced: bool) {
        let Sizes { edges, widest, .. } = *work.graph.sizes;
        let room = work.graph.edges.len();
        let most = if work.goal == Goal::Model { room } else { work.layout.most_edges };
        // Rates drift, so they are compared only within one log. Wide states have too few of each.
        let has_past = work.graph.edge(edge).forgotten > 0;
        let lens = if has_past || widest > WIDE || edges * 16 >= most * ROOM_FOR_RATES {
            Lens::Support
        } else {
            self.lens
        };
        // The last of the room is for the edges that the states are still to get.
        let forced = forced || edges + (room / 8).max(2 * usize::from(widest)) >= room;
        let terms = Terms { lens, only_absorb, forced, bad: self.findings.bad };
        self.task = Task::Choose(Choose::new(work, edge, terms));
    }

    /// Turns an edge to `target`, or if every state was refuted, to a new one.
    #[inline(never)]
    fn apply(&mut self, work: &mut Workspace, index: usize, target: Option<State>) {
        let edge = work.graph.edge(index);
        let present = edge.target;
        // A new state would know nothing of the forgotten passages, and has no time to learn.
        let is_too_late = work.goal == Goal::Model && edge.forgotten > 0;
        let stays = present != NOWHERE && (is_too_late || work.graph.dominates(&edge));
        let Some(target) = target.or(stays.then_some(present)).or_else(|| work.graph.new_state(0))
        else {
            return self.choose(work, index, false, true);
        };
        work.graph.change_edge(index, |edge| edge.target = target);
        let stamp = self.stamp(work, index);
        work.graph.change_edge(index, |edge| edge.marks = stamp);
        self.task = Task::Audit;
        if present == NOWHERE {
            self.task = Task::Release(Release::new(work, index));
        } else if target != present {
            self.changed = true;
            self.stale_for.get_or_insert(0);
        }
    }
}
