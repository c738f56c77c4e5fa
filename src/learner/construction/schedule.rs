//! The order of construction. `docs/learner.md` has a worked example.
//!
//! ```text
//! for each stage, from a small share of the log to all of it:
//!     renew: replay the stage, and grow the graph until no trace waits
//!     for each phase:
//!         repeat while edges turn, the cost falls and the effort lasts:
//!             audit each edge, and renew now and then
//!         if the graph costs too much more than the best of the phase, go back to that
//! if the audits have not settled, and the graph of pairs costs less, take that
//! ```
//!
//! It always ends. Each decision of the growth lets traces run further, a growth that takes far too
//! long is finished by guessing, and a phase has a bounded number of rounds.

use bytemuck::Zeroable;

use super::audit::Audit;
use super::brief::{Audits, Brief, Goal, Outcome};
use super::choose::{Choose, Rules};
use super::cost::Cost;
use super::frontier::Frontier;
use super::phase::Phase;
use super::replay::{Manner, Replay};
use super::stage::{ALL, Stage};
use super::sweep::{Start, Sweep};
use super::workspace::Workspace;
use crate::learner::array::NONE;
use crate::learner::statistics::Criterion;
use crate::learner::store::graph::{Graph, NOWHERE};
use crate::learner::tuning::*;
use crate::learner::work::{Meter, raise};

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Task {
    #[default]
    Begin,
    /// These three, and then growth, renew the weights.
    Select,
    Sweep,
    Replay,
    /// Find the busiest edge at which traces wait, choose its target, and release them.
    Grow,
    Choose,
    Release,
    /// Between two rounds: find the cost, and copy the graph into the reserve if it is the best.
    Cost,
    Reserve,
    Audit,
    Done,
}

/// How far a phase has come.
#[derive(Clone, Copy, Debug, Zeroable)]
struct Progress {
    phase: Phase,
    is_between_rounds: bool,
    /// The rounds that have begun, and the latest of them that have hardly lowered the cost.
    rounds: u32,
    setbacks: u32,
    least_cost: i64,
    /// The effort at which the audits end.
    deadline: u64,
    /// A rough round audits as many edges as it began with, and stops making states at this number.
    edges_left: u32,
    most_states: u32,
}

/// When it is zeroed, it starts from the kept edges.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Construct {
    task: Task,
    progress: Progress,
    /// Some phase of this stage has been ended while edges still turned.
    is_unsettled: bool,
    /// The effort at which stale weights are renewed.
    renewal: u64,
    pub outcome: Outcome,
    audit: Audit,
    frontier: Frontier,
    sweep: Sweep,
    replay: Replay,
    choose: Choose,
    cost: Cost,
}

impl Construct {
    /// Goes on from the present graph with all traffic, after edges have been taken out of it.
    pub fn again(&mut self, outcome: &Outcome, work: &mut Workspace, brief: &Brief) {
        self.replay.set_stage(Stage::whole(work, &brief.weights));
        self.outcome = *outcome;
        self.begin_phase(if brief.audits == Audits::Rates { Phase::Rates } else { Phase::Support });
        self.begin_sweep(Start::Present, &mut work.graph);
    }

    /// Works on the present task, and says whether construction is over.
    #[inline(never)]
    pub fn step(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> bool {
        match self.task {
            Task::Begin => {
                meter.restart();
                self.replay.set_stage(Stage::first(work, &brief.weights));
                self.begin_stage(true);
                self.begin_sweep(Start::Kept, &mut work.graph);
            }
            Task::Select => {
                meter.charge(3);
                if self.audit.select(work, brief) {
                    self.begin_sweep(Start::Present, &mut work.graph);
                }
            }
            Task::Sweep => {
                if self.sweep.step(&mut work.graph, &mut work.passages, meter) {
                    (self.audit.next, self.audit.is_stale) = (self.sweep.bookmark, false);
                    (self.task, self.frontier) = (Task::Replay, Frontier::START);
                    self.replay.start(brief.most_states, work, meter);
                }
            }
            Task::Replay | Task::Release => {
                if self.replay.run(work, &brief.weights, meter) {
                    self.outcome.score = self.replay.end_trial().unwrap_or(self.outcome.score);
                    self.task = Task::Grow;
                }
            }
            Task::Grow => self.grow(work, brief, meter),
            Task::Choose => {
                if meter.repeat(|meter| self.choose.step(work, brief, meter)) {
                    self.end_choice(work, brief, meter);
                }
            }
            Task::Cost => {
                if self.cost.step(&mut work.graph, meter) {
                    self.end_round(work, brief, meter);
                }
            }
            Task::Reserve if work.graph.copy_to_reserve() => meter.charge(1),
            Task::Reserve if self.progress.phase == Phase::Pairs => {
                (self.replay.manner, self.progress.is_between_rounds) = (Manner::Pairs, true);
                self.begin_sweep(Start::Kept, &mut work.graph);
            }
            Task::Reserve => self.task = Task::Audit,
            Task::Audit => self.audit(work, brief, meter),
            Task::Done => {
                let findings = &self.replay.findings;
                (self.outcome.has_overflowed, work.graph.sizes.reserved) =
                    (findings.unplaced > 0, 0);
                raise(&mut self.outcome.lost, findings.unplaced.saturating_add(findings.unjoined));
                return true;
            }
        }
        false
    }

    /// How far it has come, in thousandths. The steps are uneven, and some may be left out.
    pub fn progress(&self) -> u32 {
        let Progress { phase, rounds, .. } = self.progress;
        let in_phase = 100 * rounds / phase.plan(false).rounds.saturating_add(1);
        (400 * self.replay.stage.number() + 100 * phase as u32 + in_phase) * 1000 / 1200
    }

    fn begin_stage(&mut self, is_unsettled: bool) {
        let stage = &self.replay.stage;
        let is_small = stage.bytes() >> 10 < LARGE_TEXT.count();
        let is_rough = is_unsettled && stage.is_long && stage.untried == 0 && is_small;
        self.begin_phase(if is_rough { Phase::Rough } else { Phase::Rates });
    }

    fn begin_phase(&mut self, phase: Phase) {
        // The pairs explain rates, so they must beat the best graph that did.
        let least_cost = if phase == Phase::Pairs { self.progress.least_cost } else { i64::MAX };
        let deadline = self.progress.deadline;
        self.progress = Progress { phase, deadline, least_cost, ..Progress::zeroed() };
        self.audit.criterion = phase.plan(false).criterion;
        self.leave_round();
    }

    fn leave_round(&mut self) {
        (self.progress.is_between_rounds, self.audit.next, self.cost) = (true, 0, Cost::zeroed());
        self.task = if self.audit.is_stale { Task::Select } else { Task::Cost };
    }

    fn begin_sweep(&mut self, start: Start, graph: &mut Graph) {
        (self.task, self.cost) = (Task::Sweep, Cost::zeroed());
        self.sweep = Sweep::new(start, graph.sizes, self.audit.next);
    }

    /// The effort that the audits of this phase may take, if at most so many bytes of text count.
    fn budget(&self, most: u32, work: &Workspace) -> u64 {
        // A small block is likely to be on a slow device.
        let least = (work.passages.pool.len() >> 3).min(SMALL_TEXT.count()) << 10;
        let bytes = self.replay.stage.bytes().min(most).max(least);
        u64::from(bytes) * u64::from(self.progress.phase.plan(false).effort)
    }

    #[inline(never)]
    fn grow(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) {
        meter.charge(1);
        if self.replay.stage.is_too_thin_for(work.graph.sizes.edges) {
            self.replay.stage.advance(false);
            self.begin_stage(true);
            return self.begin_sweep(Start::Kept, &mut work.graph);
        }
        let Some(edge) = self.frontier.step(&work.graph, &work.passages) else { return };
        let grace = u64::from(LATE.count())
            * self.budget(if self.replay.stage.is_long { 0 } else { u32::MAX }, work);
        let is_late = meter.effort() > self.progress.deadline + grace;
        if edge != NONE && !is_late {
            self.begin_choice(edge, work, brief, meter);
        } else if !self.replay.is_whole(edge != NONE, is_late) {
            self.task = Task::Select;
        } else {
            self.task = if self.progress.is_between_rounds { Task::Cost } else { Task::Audit };
        }
    }

    #[inline(never)]
    fn audit(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) {
        meter.charge(3);
        meter.spend(3);
        let (index, now, progress) = (self.audit.next, meter.effort(), &mut self.progress);
        if index >= work.graph.sizes.edges || progress.edges_left == 0 || now > progress.deadline {
            return self.leave_round();
        }
        let is_due = self.audit.is_due(index, work, brief);
        let lacks_sample = is_due && work.graph.edge(index).thinning == 0;
        if lacks_sample || self.audit.is_stale && now > self.renewal {
            self.task = Task::Select;
            return;
        }
        (self.audit.next, progress.edges_left) = (index + 1, progress.edges_left - 1);
        if is_due {
            self.begin_choice(index, work, brief, meter);
        }
    }

    /// Decides what follows a round, or precedes the first, now that the cost is known.
    #[inline(never)]
    fn end_round(&mut self, work: &mut Workspace, brief: &Brief, meter: &Meter) {
        let (phase, cost) = (self.progress.phase, self.cost.total);
        let mut plan = phase.plan(self.replay.stage.is_long);
        let budget = self.budget(LARGE_TEXT.count() << 10, work);
        let (progress, sizes) = (&mut self.progress, &mut *work.graph.sizes);
        match brief.audits {
            Audits::None => plan.rounds = 0,
            _ if brief.weights.are_provisional => plan.rounds = 1,
            _ => {}
        }
        // The cost knows nothing of noise, of bad traces, or of where forgotten traffic would go now.
        let may_undo = sizes.kept == 0
            && brief.audits == Audits::All
            && (brief.screen.is_none() || self.replay.stage.is_long && phase != Phase::Pairs)
            && 2 * sizes.edges <= work.graph.edges.len();
        let (gain, is_first) = (progress.least_cost.saturating_sub(cost), progress.rounds == 0);
        if is_first {
            // A wide state makes even the smallest tree large.
            let is_dear = phase == Phase::Rough && sizes.widest > WIDE.count();
            progress.deadline =
                meter.effort() + budget * if is_dear { DEAR.count().into() } else { 1 };
        }
        let is_setback = gain < cost / i64::from(HEADWAY.count()) && sizes.kept == 0;
        progress.setbacks = if is_setback { progress.setbacks + 1 } else { 0 };
        progress.least_cost = progress.least_cost.min(cost);
        let is_spent = meter.effort() > progress.deadline;
        let is_moving = core::mem::take(&mut self.audit.has_turned) || is_spent;
        let may_go_on =
            progress.rounds < plan.rounds && progress.setbacks < plan.patience && !is_spent;

        if (is_first || is_moving) && may_go_on || is_first && may_undo && phase == Phase::Pairs {
            (progress.rounds, progress.is_between_rounds) = (progress.rounds + 1, false);
            (progress.edges_left, progress.most_states) = match phase {
                Phase::Rough => {
                    (sizes.edges, sizes.taken + sizes.taken / BIRTHS.count() + BIRTHS.count())
                }
                _ => (u32::MAX, u32::MAX),
            };
            let is_best = is_first || gain > 0;
            sizes.reserved = if is_best { 0 } else { sizes.reserved };
            self.task = if is_best && may_undo { Task::Reserve } else { Task::Audit };
            return;
        }
        self.is_unsettled |= is_moving;
        let is_worse = -gain > cost / 100 * i64::from(plan.tolerance)
            || self.replay.findings.unplaced > 0 && phase == Phase::Pairs;
        if is_worse && sizes.reserved > 0 {
            self.begin_sweep(Start::Reserve, &mut work.graph);
        } else {
            (sizes.reserved, progress.deadline) = (0, meter.effort());
            self.end_phase(is_spent, brief);
        }
    }

    fn end_phase(&mut self, is_spent: bool, brief: &Brief) {
        let stage = &mut self.replay.stage;
        match self.progress.phase {
            _ if brief.weights.are_provisional
                || brief.audits == Audits::None && stage.share == ALL =>
            {
                self.task = Task::Done
            }
            Phase::Rough => self.begin_phase(Phase::Rates),
            Phase::Rates if brief.audits == Audits::All => self.begin_phase(Phase::Support),
            Phase::Support if stage.share == ALL && self.is_unsettled => {
                self.begin_phase(Phase::Pairs)
            }
            _ if stage.share == ALL => self.task = Task::Done,
            _ => {
                self.audit.growth =
                    stage.advance(!self.cost.has_rare_edge && !is_spent).max(1).ilog2() as u8;
                (self.audit.is_stale, self.audit.is_later_stage) = (true, !stage.is_long);
                let is_last = stage.share == ALL;
                self.begin_stage(self.is_unsettled);
                self.is_unsettled &= is_last;
            }
        }
    }

    #[inline(never)]
    fn begin_choice(&mut self, index: u32, work: &mut Workspace, brief: &Brief, meter: &mut Meter) {
        let Progress { phase, is_between_rounds, most_states, .. } = self.progress;
        let (plan, sizes) = (phase.plan(false), &work.graph.sizes);
        // Each edge has an even share of the budget.
        let budget = self.budget(LARGE_TEXT.count() << 10, work);
        let cells = (budget / u64::from(CELL_EFFORT.count())) as u32 / sizes.edges.max(1);
        // Wide states have too few of each symbol for rates, but nothing else parts wide mixtures.
        let is_sparse = sizes.widest > WIDE.count() && phase != Phase::Rough;
        let rules = Rules {
            criterion: if is_sparse { Criterion::Support } else { plan.criterion },
            cells: if brief.is_cramped { 0 } else { cells.min(plan.cells) }
                .max(FEWEST_CELLS.count()),
            sample: plan.sample,
            is_rationed: !is_between_rounds && sizes.taken > most_states,
            is_hurried: meter.effort() > budget / 2,
        };
        self.task = Task::Choose;
        self.choose.start(index, &rules, work, brief, meter);
    }

    #[inline(never)]
    fn end_choice(&mut self, work: &mut Workspace, brief: &Brief, meter: &Meter) {
        let (index, old) = self.choose.apply(&mut work.graph);
        self.audit.stamp(index, work);
        let edge = work.graph.edge(index);
        self.task = Task::Audit;
        if old == NOWHERE {
            self.task = Task::Release;
            self.replay.release(index, work);
        } else if edge.target != old {
            // Each forgotten passage is as likely to be unlike the sample as one more would be.
            if old == edge.kept_target {
                raise(&mut self.outcome.lost, edge.past / self.choose.sample.saturating_add(1));
            }
            // The weights are stale now. They stay so for a while, so that replays take a bounded
            // share of the effort.
            if !self.audit.is_stale {
                self.renewal = meter.effort()
                    + u64::from(self.replay.stage.bytes()) * u64::from(RENEWAL.count());
            }
            self.audit.note_turn();
            if brief.goal == Goal::Room && edge.past > 0 {
                work.graph.clear_followers(old);
            }
        }
    }
}
