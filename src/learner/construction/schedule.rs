//! The order of construction.
//!
//! The graph *grows* by deciding the busiest undecided edge, until none is left. Early decisions
//! rest on the few traces that had come that far, so *audits* follow, first by rates and then by
//! support alone. The log is taken in *stages*: of a large one first a small share, and last the
//! part that was held out for the trial.
//!
//! It always ends. Each decision of the growth lets traces run further, an audit is repeated only
//! if it turned an edge and only a few times, and the audits stop when they have used their budget.

use super::audit::{Audit, Select, stamp};
use super::brief::{Audits, Brief, Goal, Outcome};
use super::choose::{Candidate, Choose, Terms};
use super::frontier::{Found, Frontier};
use super::replay::{ALL, Findings, Release, Replay, Selection};
use super::sweep::{Start, Sweep};
use super::trial::Trial;
use super::weights::Weights;
use super::workspace::Workspace;
use crate::learner::statistics::Criterion;
use crate::learner::store::graph::{NOWHERE, Sizes, mark};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Meter};

/// The share of the traffic that is not held out. Each stage before it has an eighth of the next.
const TRAINING: u32 = ALL / 8 * 7;

/// If the rarest edge has this weight in one stage, it is not thin in the next.
const SATURATED: u8 = 4;

#[derive(Clone, Copy, Debug)]
enum Task {
    Select(Select),
    Sweep(Sweep),
    Trial(Trial),
    Replay(Replay),
    Grow,
    Choose(Choose),
    Release(Release),
    Audit,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Construct {
    task: Task,
    selection: Selection,
    frontier: Frontier,
    findings: Findings,
    audit: Audit,
    /// The audits that are still allowed under this criterion.
    rounds: u8,
    /// The work, in units of 256, that had been done when they began.
    began: Option<u32>,
    /// No edge in this audit has had less weight.
    thinnest: u8,
    /// The graph is that of the last compaction, and has not been tried yet.
    is_untried: bool,
    pub outcome: Outcome,
}

/// It doubles with each replay that leaves traffic uncounted.
fn first_stretch(is_long: bool) -> u32 {
    if is_long { 63 } else { u32::MAX }
}

impl Construct {
    /// Starts from the kept edges. `length` is that of the text.
    #[inline(always)]
    pub fn new(weights: Weights, length: u32, sizes: &mut Sizes) -> Self {
        let (is_warm, bytes) = (sizes.kept > 0, length - weights.first);
        let is_long = bytes.checked_div(weights.records).unwrap_or(0) > weights.records.max(64);
        let mut share = if is_warm || weights.are_all_common() { ALL } else { TRAINING };
        while (8..ALL).contains(&share) && (bytes >> 10) * share > 1024 * SMALL_TEXT.count() {
            share /= 8;
        }
        Self {
            task: Task::Sweep(Sweep::new(Start::Kept, sizes, 0)),
            selection: Selection {
                weights: Some(weights),
                share,
                is_long,
                stretch: first_stretch(is_long),
            },
            frontier: Frontier::default(),
            findings: Findings::default(),
            audit: Audit::default(),
            rounds: if weights.are_provisional { 1 } else { ROUNDS.count() as u8 },
            began: None,
            thinnest: u8::MAX,
            is_untried: is_warm,
            outcome: Outcome { unit: weights.unit, ..Outcome::default() },
        }
    }

    /// Goes on from the present graph with all traffic, after edges have been taken out of it.
    pub fn again(
        weights: Weights,
        outcome: Outcome,
        audits: Audits,
        length: u32,
        sizes: &mut Sizes,
    ) -> Self {
        let first = Self::new(weights, length, &mut { *sizes });

        let criterion = if audits == Audits::Rates { Criterion::Rates } else { Criterion::Support };
        Self {
            task: Task::Sweep(Sweep::new(Start::Present, sizes, 0)),
            selection: Selection { share: ALL, ..first.selection },
            audit: Audit { criterion, ..first.audit },
            is_untried: false,
            outcome,
            ..first
        }
    }

    /// Works on the present task, and says whether construction is over.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(
        &mut self,
        work: &mut Workspace,
        brief: &Brief,
        meter: &mut Meter,
    ) -> Checked<bool> {
        match &mut self.task {
            Task::Select(select) => {
                if select.run(&self.audit, work, brief, meter)? {
                    self.task = Task::Sweep(Sweep::new(
                        Start::Present,
                        work.graph.sizes,
                        self.audit.next as usize,
                    ));
                }
            }
            Task::Sweep(sweep) => {
                if sweep.run(&mut work.graph, &mut work.passages, meter)? {
                    (self.audit.next, self.audit.stale_since) = (sweep.bookmark as u32, None);
                    self.findings = Findings::default();
                    self.task = if self.is_untried {
                        Task::Trial(Trial::default())
                    } else {
                        Task::Replay(Replay::default())
                    };
                }
            }
            Task::Trial(trial) => {
                if trial.run(
                    (&work.text, &mut work.graph),
                    &self.selection,
                    &mut self.outcome.score,
                    meter,
                )? {
                    match core::mem::take(&mut self.is_untried) {
                        true => self.task = Task::Replay(Replay::default()),
                        false => self.enter_stage(ALL),
                    }
                }
            }
            Task::Replay(replay) => {
                if replay.run(&mut work.course(&mut self.findings, true), &self.selection, meter)? {
                    (self.frontier, self.task) = (Frontier::START, Task::Grow);
                }
            }
            Task::Grow if is_thin(&self.selection, work) => {
                self.selection.share = next_share(self.selection.share);
                self.begin_audits(Criterion::Rates, self.most_rounds());
                self.task = Task::Sweep(Sweep::new(Start::Kept, work.graph.sizes, 0));
            }
            Task::Grow => match self.frontier.run(&work.graph, &work.passages, meter)? {
                Some(Found::Edge(edge)) => self.choose(edge, work, brief, meter)?,
                Some(Found::Nothing) => self.end_growth(work, meter),
                None => {}
            },
            Task::Choose(choose) => {
                if choose.step(work, brief.hooks, meter)? {
                    let (edge, best, sample) = (choose.question.edge, choose.best, choose.sample);
                    self.apply(edge, (best, sample), work, brief, meter)?;
                }
            }
            Task::Release(release) => {
                if release.run(
                    &mut work.course(&mut self.findings, true),
                    &self.selection,
                    meter,
                )? {
                    self.task = Task::Grow;
                }
            }
            Task::Audit => {
                if brief.audits == Audits::None || self.audit(work, brief, meter)? {
                    self.outcome.has_overflowed = self.findings.unplaced > 0;
                    self.outcome.lost = self
                        .outcome
                        .lost
                        .saturating_add(self.findings.unplaced)
                        .saturating_add(self.findings.unjoined);
                    return Ok(true);
                }
            }
        }
        Ok(false)
    }

    /// How far it has come, in thousandths. The steps are uneven, and some may be left out.
    pub fn progress(&self) -> u32 {
        let stage = match self.selection.share {
            ALL => 3,
            TRAINING => 2,
            share => u32::from(share * 8 >= TRAINING),
        };
        let rounds = ROUNDS.count();
        let done = rounds * (2 * stage + self.audit.criterion as u32 + 1)
            - u32::from(self.rounds).min(rounds);
        (1000 * done).checked_div(8 * rounds).unwrap_or(0)
    }

    /// The work, in units of 256, that the audits under one criterion may take.
    fn budget(&self, work: &Workspace) -> u32 {
        // A small block is likely to be on a slow device.
        let least = (work.passages.pool.len() as u32 >> 3).min(SMALL_TEXT.count()) << 10;
        (bytes(&self.selection, work).max(least) >> 8).saturating_mul(EFFORT.count())
    }

    fn end_growth(&mut self, work: &mut Workspace, meter: &Meter) {
        let is_late = (meter.spent() >> 8) as u32 / 8 > self.budget(work);
        let selection = &mut self.selection;
        if !self.findings.is_complete(is_late && selection.stretch == u32::MAX) {
            selection.stretch = if is_late { u32::MAX } else { selection.stretch << 1 | 1 };
            self.task = Task::Select(Select::new(0));
        } else {
            (selection.stretch, self.task) = (first_stretch(selection.is_long), Task::Audit);
        }
    }

    /// Goes on with the audit, and says whether construction is over.
    #[inline(never)]
    fn audit(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> Checked<bool> {
        meter.charge(3);
        let (index, now) = (self.audit.next as usize, (meter.spent() >> 8) as u32);
        let is_spent = now.wrapping_sub(*self.began.get_or_insert(now)) > self.budget(work);
        // After a change the weights are stale. The replay waits until the audit has done as much
        // work, so that replays take a bounded share of it.
        let is_too_stale = |since: u32| {
            index == 0 || (meter.spent() as u32).wrapping_sub(since) > bytes(&self.selection, work)
        };
        if index >= work.graph.sizes.edges || is_spent {
            return Ok(self.end_audit(is_spent, brief.audits));
        }
        let (edge, is_due) = (work.graph.edge(index)?, self.audit.is_due(index, work, brief)?);
        if self.audit.stale_since.is_some_and(is_too_stale) || is_due && edge.thinning == 0 {
            self.task = Task::Select(Select::new(0));
            return Ok(false);
        }
        self.thinnest =
            u32::from(self.thinnest).min(if edge.is_live() { edge.weight } else { u32::MAX }) as u8;
        self.audit.next += 1;
        if is_due {
            self.choose(index, work, brief, meter)?;
        }
        Ok(false)
    }

    /// Begins what comes after an audit. It says so if nothing does.
    #[inline(never)]
    fn end_audit(&mut self, is_spent: bool, audits: Audits) -> bool {
        let share = self.selection.share;
        if core::mem::take(&mut self.audit.has_turned) && self.rounds > 1 && !is_spent {
            (self.rounds, self.audit.next, self.thinnest) = (self.rounds - 1, 0, u8::MAX);
        } else if self.audit.stale_since.is_some() {
            (self.audit.next, self.task) = (u32::MAX, Task::Select(Select::new(0)));
        } else if self.selection.weights.is_some_and(|weights| weights.are_provisional) {
            return true;
        } else if self.audit.criterion == Criterion::Rates && audits == Audits::All {
            self.begin_audits(Criterion::Support, ROUNDS.count());
        } else if share == ALL {
            return true;
        } else if self.thinnest >= SATURATED && !is_spent && share * 8 >= TRAINING {
            // Even the rarest edge is common, so a trial would reject nothing.
            self.enter_stage(ALL);
        } else if share == TRAINING {
            self.task = Task::Trial(Trial::default());
        } else {
            self.enter_stage(next_share(share));
        }
        false
    }

    fn most_rounds(&self) -> u32 {
        if self.selection.weights.is_some_and(|weights| weights.are_provisional) {
            1
        } else {
            ROUNDS.count()
        }
    }

    fn begin_audits(&mut self, criterion: Criterion, rounds: u32) {
        (self.audit.criterion, self.audit.next, self.rounds) = (criterion, 0, rounds as u8);
        (self.began, self.thinnest) = (None, u8::MAX);
    }

    fn enter_stage(&mut self, share: u32) {
        let is_small_step = core::mem::replace(&mut self.selection.share, share) == TRAINING;
        self.audit.is_later_stage = true;
        self.begin_audits(Criterion::Rates, ROUNDS.count());
        (self.audit.stale_since, self.task) =
            (Some(0), Task::Select(Select::new(if is_small_step { 0 } else { 3 })));
    }

    #[inline(never)]
    fn choose(
        &mut self,
        index: usize,
        work: &mut Workspace,
        brief: &Brief,
        meter: &mut Meter,
    ) -> Checked {
        let (edge, sizes) = (work.graph.edge(index)?, &*work.graph.sizes);
        // Rates drift, so they are compared only within one log. Wide states have too few of each.
        let heeds_rates =
            edge.past == 0 && !edge.is_entry() && u32::from(sizes.widest) <= WIDE.count();
        let terms = Terms {
            criterion: if heeds_rates { self.audit.criterion } else { Criterion::Support },
            surprise: brief.surprise,
            most_cells: self
                .budget(work)
                .saturating_mul(2)
                .checked_div(sizes.edges as u32)
                .unwrap_or(0)
                .min(brief.most_cells.into())
                .max(16) as u16,
            only_absorbs: edge.is_entry() && edge.target != NOWHERE,
            is_forced: brief.is_crowded(&work.graph),
            is_hurried: (meter.spent() >> 7) as u32 > self.budget(work),
        };
        meter.charge(8 + work.tree.slots.len() / 64);
        self.task = Task::Choose(Choose::new(index, terms, work)?);
        Ok(())
    }

    /// Turns an edge to the best state, or if every state is refuted, to a new one.
    #[inline(never)]
    fn apply(
        &mut self,
        index: usize,
        (best, sample): (Candidate, u32),
        work: &mut Workspace,
        brief: &Brief,
        meter: &Meter,
    ) -> Checked {
        let graph = &mut work.graph;
        let edge = *graph.edge(index)?;
        // A new state would know nothing of the edge's past, and has no time to learn it.
        let is_too_late = brief.goal == Goal::Model && edge.past / 2 > edge.weight;
        // Nor does an edge gain by leaving a state that it has nearly to itself.
        let stays = edge.target != NOWHERE
            && (is_too_late
                || edge.is_entry()
                || edge.total() / 3 >= graph.node(edge.target)?.total() / 4);
        let (target, forced) = match best.state {
            state if best.stands => (state, 0),
            _ if stays => (edge.target, 0),
            NOWHERE => (graph.new_state()?.unwrap_or(edge.source.max(1)), 0),
            state => (state, mark::FORCED),
        };
        let turned = work.graph.edge_mut(index)?;
        (turned.target, turned.marks) = (target, edge.marks & !mark::FORCED | forced);
        work.graph.edge_mut(index)?.stamp =
            stamp(work.graph.edge(index)?, self.audit.criterion, work)?;
        self.task = Task::Audit;
        if edge.target == NOWHERE {
            self.task = Task::Release(Release::new(index, &mut work.passages)?);
        } else if target != edge.target {
            (self.audit.has_turned, self.audit.has_ever_turned) = (true, true);
            self.audit.stale_since.get_or_insert(meter.spent() as u32);
            // Each forgotten passage is as likely to be unlike the sample as one more would be.
            if edge.target == edge.kept_target {
                let unlike =
                    edge.past.saturating_sub(sample).div_ceil(sample.saturating_add(1).max(1));
                self.outcome.lost = self.outcome.lost.saturating_add(unlike);
            }
        }
        Ok(())
    }
}

/// The bytes of text in a stage.
fn bytes(selection: &Selection, work: &Workspace) -> u32 {
    ((work.text.len() >> 10) + 1) * selection.share
}

/// A stage with few passages of each edge is no good start for the next.
fn is_thin(selection: &Selection, work: &Workspace) -> bool {
    selection.share < TRAINING
        && bytes(selection, work) < THICK.count() * work.graph.sizes.edges as u32
}

fn next_share(share: u32) -> u32 {
    if share < TRAINING / 64 { TRAINING / 64 } else { 8 * share }
}
