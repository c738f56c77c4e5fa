//! The order of construction.
//!
//! The graph *grows* by deciding the busiest undecided edge, until none is left. Early decisions
//! rest on the few traces that had come that far, so *audits* follow, first by rates and then by
//! support alone. The log is taken in *stages*: of a large one first a small share, and last the
//! part that was held out for the trial.
//!
//! A few long traces bring too few passages for the growth, so that their first states are mixtures of
//! true ones. Audits part those a little at a time. So the first are *rough*: many, with small trees.
//!
//! It always ends. Each decision of the growth lets traces run further, an audit is repeated only
//! if it turned an edge and only a few times, and the audits stop when they have used their budget.

use bytemuck::Zeroable;

use super::audit::{Audit, stamp};
use super::brief::{Audits, Brief, Outcome};
use super::candidate::Rank;
use super::choose::Choose;
use super::frontier::Frontier;
use super::replay::{ALL, Replay, part};
use super::sweep::{Start, Sweep};
use super::workspace::Workspace;
use crate::State;
use crate::learner::array::NONE;
use crate::learner::statistics::Criterion;
use crate::learner::store::graph::{Edge, Graph, NOWHERE, mark};
use crate::learner::tuning::*;
use crate::learner::work::{Meter, quotient, raise};

/// The share of the traffic that is not held out. Each stage before it has an eighth of the next.
const TRAINING: u32 = ALL / 8 * 7;

/// How far a long trace runs on after it has waited, as [`Selection::stretch`](super::replay::Selection).
/// A trial does not see those events, so there they are few.
const FIRST_STRETCH: u32 = 63;
const TRIAL_STRETCH: u32 = 7;

/// The cells of the smallest suffix tree.
const FEWEST_CELLS: u32 = 24;

/// Rough audits have this many times the rounds and the budget of the others.
const ROUGH: u32 = 6;

/// If the rarest edge has this weight in one stage, it is not thin in the next.
const SATURATED: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Zeroable)]
#[repr(u8)]
enum Task {
    Begin,
    Select,
    Sweep,
    Replay,
    Grow,
    Choose,
    Release,
    Audit,
    Done,
}

/// When it is zeroed, it starts from the kept edges.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Construct {
    task: Task,
    /// The audits that are still allowed under this criterion.
    rounds: u8,
    /// Some edge in this audit has been thin.
    has_thin: bool,
    is_rough: bool,
    audit: Audit,
    /// The share of the fresh traffic that the next replay puts to the trial.
    untried: u32,
    /// The bytes of text in this stage, and the work that the audits under one criterion may take. Like
    /// the times, they are in units of 256.
    bytes: u32,
    budget: u32,
    /// When those audits must end, or zero if they have not begun. And when stale weights are renewed.
    deadline: u32,
    renewal: u32,
    frontier: Frontier,
    pub outcome: Outcome,
    sweep: Sweep,
    replay: Replay,
    choose: Choose,
}

impl Construct {
    /// Goes on from the present graph with all traffic, after edges have been taken out of it.
    pub fn again(&mut self, outcome: &Outcome, work: &mut Workspace, brief: &Brief) {
        self.start(Start::Present, work, brief);
        (self.replay.selection.share, self.untried, self.outcome) = (ALL, 0, *outcome);
        if brief.audits != Audits::Rates {
            self.audit.criterion = Criterion::Support;
        }
    }

    fn start(&mut self, start: Start, work: &mut Workspace, brief: &Brief) {
        let (weights, selection) = (&brief.weights, &mut self.replay.selection);
        let bytes = work.text.len() - weights.first;
        selection.is_long = work.graph.sizes.is_stream
            || quotient(bytes, weights.records) > weights.records.max(64);
        (selection.share, selection.tried_from) = (ALL, weights.first);
        if work.graph.sizes.kept > 0 {
            self.untried = ALL;
        } else if !weights.are_all_common() {
            selection.share = TRAINING;
            while selection.share >= 8
                && (bytes >> 10) * selection.share > 1024 * SMALL_TEXT.count()
            {
                selection.share /= 8;
            }
        }
        self.is_rough = selection.is_long && self.untried == 0 && start == Start::Kept;
        self.shorten_stretch();
        self.begin_audits(Criterion::Rates, brief);
        self.begin_sweep(start, &mut work.graph);
    }

    /// Works on the present task, and says whether construction is over.
    #[inline(never)]
    pub fn step(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> bool {
        match self.task {
            Task::Begin => {
                meter.restart();
                self.start(Start::Kept, work, brief);
            }
            Task::Select => {
                meter.charge(3);
                if self.audit.select(work, brief) {
                    self.begin_sweep(Start::Present, &mut work.graph);
                }
            }
            Task::Sweep => {
                if self.sweep.step(&mut work.graph, &mut work.passages, meter) {
                    self.begin_replay(work);
                }
            }
            Task::Replay | Task::Release => {
                if self.replay.run(work, &brief.weights, meter) {
                    if self.task == Task::Replay {
                        self.end_replay();
                    }
                    self.task = Task::Grow;
                }
            }
            Task::Grow => self.grow(work, brief, meter),
            Task::Choose => {
                if meter.repeat(|meter| self.choose.step(work, brief, meter)) {
                    self.apply(work, meter);
                }
            }
            Task::Audit if brief.audits != Audits::None => self.audit(work, brief, meter),
            Task::Audit | Task::Done => {
                let findings = &self.replay.findings;
                self.outcome.has_overflowed = findings.unplaced > 0;
                raise(&mut self.outcome.lost, findings.unplaced);
                raise(&mut self.outcome.lost, findings.unjoined);
                return true;
            }
        }
        false
    }

    /// How far it has come, in thousandths. The steps are uneven, and some may be left out.
    pub fn progress(&self) -> u32 {
        if self.task == Task::Begin {
            return 0;
        }
        let stage = match self.replay.selection.share {
            ALL => 3,
            TRAINING => 2,
            share => u32::from(share * 8 >= TRAINING),
        };
        let rounds = ROUNDS.count();
        let done = rounds * (2 * stage + self.audit.criterion as u32 + 1)
            - u32::from(self.rounds).min(rounds);
        quotient(1000 * done, 8 * rounds)
    }

    fn scale(&self) -> u32 {
        if self.is_rough { ROUGH } else { 1 }
    }

    /// The stretch doubles with each replay that leaves traffic uncounted. This begins that anew.
    fn shorten_stretch(&mut self) {
        let selection = &mut self.replay.selection;
        selection.stretch = if selection.is_long { FIRST_STRETCH } else { u32::MAX };
    }

    fn begin_sweep(&mut self, start: Start, graph: &mut Graph) {
        (self.task, self.sweep) = (Task::Sweep, Sweep::new(start, graph.sizes, self.audit.next));
    }

    fn begin_replay(&mut self, work: &Workspace) {
        (self.task, self.audit.next, self.audit.is_stale) =
            (Task::Replay, self.sweep.bookmark, false);
        self.bytes = part(work.text.len() + ALL, self.replay.selection.share) >> 8;
        // A small block is likely to be on a slow device.
        let least = (work.passages.pool.len() >> 3).min(SMALL_TEXT.count()) << 2;
        self.budget = self.bytes.max(least).wrapping_mul(EFFORT.count() * self.scale());
        if self.untried > 0 && self.replay.selection.is_long {
            self.replay.selection.stretch = TRIAL_STRETCH;
        }
        self.replay.start(work.graph.sizes.edges);
    }

    fn end_replay(&mut self) {
        self.frontier = Frontier::START;
        if self.untried > 0 {
            self.outcome.score = self.replay.findings.score;
            let [tried, rejected] = &mut self.outcome.score.traces;
            *tried = part(*tried, core::mem::take(&mut self.untried)).max(*rejected);
        }
    }

    fn grow(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) {
        meter.charge(1);
        let selection = &mut self.replay.selection;
        // A stage with few passages of each edge is no good start for the next.
        if selection.share < TRAINING && self.bytes < (THICK.count() * work.graph.sizes.edges) >> 8
        {
            selection.share = next_share(selection.share);
            self.begin_audits(Criterion::Rates, brief);
            return self.begin_sweep(Start::Kept, &mut work.graph);
        }
        match self.frontier.step(&work.graph, &work.passages) {
            None => {}
            Some(NONE) => {
                let is_late = meter.clock() / 8 > self.budget;
                if self.replay.findings.is_complete(is_late && selection.stretch == u32::MAX) {
                    self.shorten_stretch();
                    self.task = Task::Audit;
                } else {
                    selection.stretch =
                        if is_late { u32::MAX } else { selection.stretch << 1 | FIRST_STRETCH };
                    self.task = Task::Select;
                }
            }
            Some(edge) => self.begin_choice(edge, work, brief, meter),
        }
    }

    fn audit(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) {
        meter.charge(3);
        let (index, now) = (self.audit.next, meter.clock());
        if self.deadline == 0 {
            // A wide state makes even the smallest tree large.
            let is_dear = self.is_rough && work.graph.sizes.widest > WIDE.count();
            self.deadline = now.wrapping_add(self.budget << if is_dear { 2 } else { 0 }) | 1;
        }
        let is_spent = now > self.deadline;
        if index >= work.graph.sizes.edges || is_spent {
            return self.end_audit(is_spent, work.text.len(), brief);
        }
        let (edge, is_due) = (work.graph.edge(index), self.audit.is_due(index, work, brief));
        if self.audit.is_stale && (index == 0 || now > self.renewal) || is_due && edge.thinning == 0
        {
            self.task = Task::Select;
            return;
        }
        self.has_thin |= edge.is_live() && edge.weight < SATURATED;
        self.audit.next += 1;
        if is_due {
            self.begin_choice(index, work, brief, meter);
        }
    }

    /// Begins what comes after an audit. `length` is that of the text.
    fn end_audit(&mut self, is_spent: bool, length: u32, brief: &Brief) {
        let (audit, selection) = (&mut self.audit, &mut self.replay.selection);
        let share = selection.share;
        if core::mem::take(&mut audit.has_turned) && self.rounds > 1 && !is_spent {
            (self.rounds, audit.next, self.has_thin) = (self.rounds - 1, 0, false);
        } else if audit.is_stale || core::mem::take(&mut self.is_rough) {
            (audit.next, self.task) = (NONE, Task::Select);
        } else if brief.weights.are_provisional {
            self.task = Task::Done;
        } else if audit.criterion == Criterion::Rates && brief.audits == Audits::All {
            self.begin_audits(Criterion::Support, brief);
        } else if share == ALL {
            self.task = Task::Done;
        } else {
            // If even the rarest edge is common, there is no need of a stage in between.
            selection.share = next_share(share);
            if share == TRAINING || selection.share == TRAINING && !self.has_thin && !is_spent {
                (selection.share, self.untried) = (ALL, ALL - share);
                selection.tried_from = part(length, share);
            }
            audit.growth = if share == TRAINING { 0 } else { 3 };
            // Rough audits have not settled the busy edges.
            audit.is_later_stage = !selection.is_long;
            (audit.is_stale, self.task) = (true, Task::Select);
            self.begin_audits(Criterion::Rates, brief);
        }
    }

    fn begin_audits(&mut self, criterion: Criterion, brief: &Brief) {
        (self.audit.criterion, self.audit.next, self.deadline, self.has_thin) =
            (criterion, 0, 0, false);
        self.rounds =
            if brief.weights.are_provisional { 1 } else { (ROUNDS.count() * self.scale()) as u8 };
    }

    fn begin_choice(&mut self, index: u32, work: &mut Workspace, brief: &Brief, meter: &mut Meter) {
        self.task = Task::Choose;
        // Each edge has an even share of the budget.
        let cells = quotient(2 * self.budget, work.graph.sizes.edges).max(FEWEST_CELLS);
        let cells = if self.is_rough || brief.is_cramped { FEWEST_CELLS } else { cells };
        // Wide states have too few of each symbol for rates, but nothing else parts wide mixtures.
        let is_sparse = work.graph.sizes.widest > WIDE.count() && !self.is_rough;
        let criterion = if is_sparse { Criterion::Support } else { self.audit.criterion };
        self.choose.start(index, (criterion, cells), work, brief);
        self.choose.is_hurried = meter.clock() > self.budget / 2;
        meter.charge(8 + work.tree.slots.len() / 64);
    }

    /// Turns an edge to the best state, or if every state is refuted, to a new one.
    fn apply(&mut self, work: &mut Workspace, meter: &Meter) {
        let (index, best) = (self.choose.compare.edge, self.choose.best);
        let edge = work.graph.edge_mut(index);
        let old = edge.target;
        edge.marks &= !mark::FORCED;
        if best.rank >= Rank::Stands {
            edge.target = best.state;
        } else if old == NOWHERE || !must_stay(work.graph.edge(index), &work.graph) {
            force(index, best.state, best.rank == Rank::Absent, &mut work.graph);
        }
        let edge = work.graph.edge(index);
        self.task = Task::Audit;
        if old != NOWHERE && edge.target != old {
            // Each forgotten passage is as likely to be unlike the sample as one more would be.
            if old == edge.kept_target {
                raise(&mut self.outcome.lost, quotient(edge.past, self.choose.sample + 1));
            }
            // The weights are stale now. The replay waits until the audit has done as much work, so
            // that replays take a bounded share of it.
            if !self.audit.is_stale {
                self.renewal = meter.clock().wrapping_add(self.bytes * self.scale());
            }
            (self.audit.has_turned, self.audit.has_ever_turned, self.audit.is_stale) =
                (true, true, true);
        }
        work.graph.edge_mut(index).stamp = stamp(edge, self.audit.criterion, work);
        if old == NOWHERE {
            self.task = Task::Release;
            self.replay.release(index, work);
        }
    }
}

/// Turns an edge for which no state stands: to a new one, or else to the `best` of the refuted.
fn force(index: u32, best: State, is_new: bool, graph: &mut Graph) {
    let target = if is_new { graph.new_state() } else { best };
    let edge = graph.edge_mut(index);
    edge.target = if target == NOWHERE { edge.source.max(1) } else { target };
    edge.marks |= u8::from(!is_new) * mark::FORCED;
}

/// Whether an edge is better left with a target that is refuted. It gains nothing by leaving a state that
/// it has nearly to itself.
fn must_stay(edge: &Edge, graph: &Graph) -> bool {
    edge.is_entry() || edge.total() >= graph.node(edge.target).total() / 4 * 3
}

fn next_share(share: u32) -> u32 {
    if share < TRAINING / 64 { TRAINING / 64 } else { 8 * share }
}
