//! The order of construction.
//!
//! The graph *grows* by deciding the busiest undecided edge, until none is left. Early decisions
//! rest on the few traces that had come that far, so in *audits* each edge is then decided again,
//! first by rates and then by support alone. A large log is taken in *stages*: first a small share
//! of it, and last the part that was held out for the trial.
//!
//! It always ends. Growth releases waiting traces and makes none wait again at the same place, the
//! audits are few, and they stop when the work outgrows the size of the log.

use super::choose::{Choose, Terms};
use super::passages::shift_for;
use super::replay::{ALL, Findings, Release, Replay, Selection};
use super::sweep::{Start, Sweep};
use super::trial::{Score, Trial};
use super::weights::Weights;
use super::workspace::{Hooks, Workspace};
use crate::learner::statistics::Criterion;
use crate::learner::statistics::nats::{NAT, Nats, ln};
use crate::learner::store::graph::{END, Edge, Graph, NOWHERE, mark};
use crate::learner::tuning::*;
use crate::learner::work::{Checked, Meter, scatter};

/// What the graph is for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::learner) enum Goal {
    /// To compact the log. More traffic will follow.
    #[default]
    Room,
    Model,
}

/// The audits that are made.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(in crate::learner) enum Audits {
    #[default]
    All,
    /// Only those by rates. Noise gives every state every symbol, so support cannot be judged yet.
    Rates,
    Support,
    None,
}

/// What construction is told.
#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Brief<'a> {
    pub goal: Goal,
    pub audits: Audits,
    /// ln(1/δ), for the risk δ.
    pub surprise: Nats,
    pub most_states: u16,
    /// How often the log has been compacted, and the passages of each edge that were retained.
    pub compactions: u32,
    pub quota: u32,
    pub hooks: &'a Hooks,
}

/// What construction has found, beside the graph.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Outcome {
    pub score: Score,
    /// About how many traces, of the log or from before it, the graph rejects.
    pub lost: u32,
    /// There was no room for an edge.
    pub has_overflowed: bool,
    /// So many copies of a trace counted as one.
    pub unit: u32,
}

#[derive(Clone, Copy, Debug)]
enum Task {
    /// Select the edges whose passages the next replay lists: the next to look at, and the room.
    Select(usize, usize),
    Sweep(Sweep),
    Trial(Trial),
    Replay(Replay),
    Grow,
    Choose(Choose),
    Release(Release),
    Audit,
}

/// Finds the undecided edges, roughly the busiest first, by scans with a falling bar.
#[derive(Clone, Copy, Debug, Default)]
struct Frontier {
    next: u32,
    bar: u32,
    busiest: u32,
}

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Construct {
    task: Task,
    selection: Selection,
    criterion: Criterion,
    /// The audits that are still allowed under this criterion, and the next edge of this one.
    rounds: u8,
    audited: u32,
    /// This audit has changed an edge, and some audit has.
    has_changed: bool,
    has_ever_changed: bool,
    /// The graph is that of the last compaction, and has not been tried yet.
    is_untried: bool,
    /// The weights are about to grow by this power of two.
    growth: u8,
    /// The work that had been done at the first change that the weights do not show.
    stale_since: Option<u32>,
    frontier: Frontier,
    findings: Findings,
    pub outcome: Outcome,
}

impl Construct {
    #[inline(always)]
    pub fn new(weights: Weights, length: u32, graph: &mut Graph) -> Self {
        let (is_warm, bytes) = (graph.sizes.kept > 0, length - weights.first);
        let mean = bytes.checked_div(weights.records).unwrap_or(0);
        let is_long = mean > weights.records.max(64);
        let mut share = if is_warm { ALL } else { 4 * X_HOLD.count() };
        while (8..ALL).contains(&share) && ((bytes >> 10) * (share / 8)) >> FIRST_STAGE.count() > 0
        {
            share /= 8;
        }
        Self {
            task: Task::Sweep(Sweep::new(Start::Kept, graph, 0)),
            selection: Selection { weights: Some(weights), share, is_long, rejoins: is_long },
            criterion: Criterion::Rates,
            rounds: RATES_ROUNDS.count() as u8,
            audited: 0,
            has_changed: false,
            has_ever_changed: false,
            is_untried: is_warm,
            growth: 0,
            stale_since: None,
            frontier: Frontier::default(),
            findings: Findings::default(),
            outcome: Outcome { unit: weights.unit, ..Outcome::default() },
        }
    }

    /// Goes on from the present graph with all traffic, after edges have been taken out of it.
    pub fn again(weights: Weights, outcome: Outcome, audits: Audits, work: &mut Workspace) -> Self {
        let sizes = *work.graph.sizes;
        let first = Self::new(weights, work.text.len(), &mut work.graph);
        *work.graph.sizes = sizes;
        Self {
            task: Task::Sweep(Sweep::new(Start::Present, &mut work.graph, 0)),
            selection: Selection { share: ALL, ..first.selection },
            criterion: if audits == Audits::Rates { Criterion::Rates } else { Criterion::Support },
            is_untried: false,
            outcome,
            ..first
        }
    }

    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> Checked<bool> {
        while meter.is_running() {
            match &mut self.task {
                &mut Task::Select(next, room) => self.select(next, room, work, brief, meter)?,
                Task::Sweep(sweep) => {
                    if sweep.run(&mut work.graph, &mut work.passages, meter)? {
                        (self.audited, self.findings) =
                            (sweep.bookmark as u32, Findings::default());
                        (self.stale_since, self.growth) = (None, 0);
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
                            false => self.enter_stage(ALL, brief),
                        }
                    }
                }
                Task::Replay(replay) => {
                    if replay.run(
                        &mut work.course(&mut self.findings, true),
                        &self.selection,
                        meter,
                    )? {
                        (self.frontier, self.task) =
                            (Frontier { bar: u32::MAX, ..Frontier::default() }, Task::Grow);
                    }
                }
                Task::Grow => self.grow(work, brief, meter)?,
                Task::Choose(choose) => {
                    if choose.run(work, brief.hooks, meter)? {
                        let (edge, sample, best) =
                            (choose.question.edge, choose.sample, choose.best);
                        self.apply(edge, (best.state, best.stands, sample), work, brief, meter)?;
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
                        self.outcome.lost =
                            self.outcome.lost.saturating_add(self.findings.unplaced);
                        return Ok(true);
                    }
                }
            }
        }
        Ok(false)
    }

    /// The work after which no audit goes on, up to the end of this stage.
    pub fn budget(&self, work: &Workspace) -> u64 {
        let bytes = (work.text.len() >> 10) * self.selection.share
            + 64 * work.passages.pool.len().min(2048) as u32;
        u64::from(bytes) * u64::from(EFFORT.count())
    }

    fn grow(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> Checked {
        let Frontier { next, bar, busiest } = &mut self.frontier;
        meter.charge(2);
        for _ in 0..8 {
            let index = *next as usize;
            if index == work.graph.sizes.edges {
                if *busiest > 0 {
                    (*next, *bar, *busiest) = (0, *busiest - *busiest / 8, 0);
                } else if self.findings.is_complete(meter.spent() > 2 * self.budget(work)) {
                    self.task = Task::Audit;
                } else {
                    self.selection.rejoins &= meter.spent() < self.budget(work);
                    self.task = Task::Select(0, 0);
                }
                break;
            }
            let edge = work.graph.edge(index)?;
            *next += 1;
            if edge.target == NOWHERE && edge.is_live() && work.passages.heads.get(index)?.is_some()
            {
                // The traces that a decision releases may add to edges that this scan has passed.
                *busiest = edge.total().min(*bar).max(*busiest);
                if edge.total() >= *bar {
                    return self.choose(index, work, brief, meter);
                }
            }
        }
        Ok(())
    }

    /// Goes on with the audits, and says whether construction is over.
    fn audit(&mut self, work: &mut Workspace, brief: &Brief, meter: &mut Meter) -> Checked<bool> {
        meter.charge(2);
        let (index, budget) = (self.audited as usize, self.budget(work));
        let allowed = if self.criterion == Criterion::Rates { budget / 2 } else { budget };
        let is_spent = meter.spent() > allowed;
        let has_ended = index >= work.graph.sizes.edges || is_spent;
        // After a change the weights are stale. The replay waits until the audit has done as much
        // work, so that replays take a bounded share of it.
        let replay = (work.text.len() >> 10) * self.selection.share + 1024;
        let is_stale =
            |since: u32| has_ended || (meter.spent() as u32).wrapping_sub(since) > replay;
        if self.selection.share < ALL / 2 && replay < THICK.count() * work.graph.sizes.edges as u32
        {
            // This stage has too few passages for each edge to be a good start for the next.
            self.selection.share = (8 * self.selection.share).min(4 * X_HOLD.count());
            self.task = Task::Sweep(Sweep::new(Start::Kept, &mut work.graph, 0));
        } else if has_ended && (self.has_changed || self.stale_since.is_none()) {
            if X_B.get() == 99 {
                #[cfg(feature = "tuning")]
                {
                    extern crate std;
                    std::eprintln!(
                        "share {} {:?} rounds {} changed {} states {} edges {}/{} spent {}/{}",
                        self.selection.share,
                        self.criterion,
                        self.rounds,
                        self.has_changed,
                        work.graph.sizes.taken,
                        work.graph.sizes.edges,
                        work.graph.edges.len(),
                        meter.spent(),
                        budget
                    );
                }
            }
            return Ok(self.end_round(is_spent, brief));
        } else if self.stale_since.is_some_and(is_stale) {
            self.task = Task::Select(0, work.passages.room_for_samples());
        } else if !self.is_due(index, &work.graph, brief)? {
            self.audited += 1;
        } else if work.graph.edge(index)?.thinning == 0 {
            self.task = Task::Select(0, work.passages.room_for_samples());
        } else {
            self.audited += 1;
            self.choose(index, work, brief, meter)?;
        }
        Ok(false)
    }

    fn end_round(&mut self, is_spent: bool, brief: &Brief) -> bool {
        let has_changed = core::mem::take(&mut self.has_changed);
        (self.audited, self.rounds) = (0, self.rounds.saturating_sub(1));
        let share = self.selection.share;
        let is_last = share > ALL / 2;
        if self.stale_since.is_some() {
            // The round after this one, if there is one, begins with a replay.
            self.task = Task::Select(0, usize::MAX);
            self.audited = if self.rounds == 0 { u32::MAX } else { 0 };
        } else if has_changed && self.rounds > 0 && !is_spent {
        } else if self.criterion == Criterion::Rates
            && brief.audits == Audits::All
            && (brief.goal == Goal::Model || X_C.get() & 1 == 1)
            && (is_last || X_C.get() & 2 == 0)
        {
            (self.criterion, self.rounds) = (Criterion::Support, SUPPORT_ROUNDS.count() as u8);
        } else if share == ALL {
            return true;
        } else if is_last {
            self.task = Task::Trial(Trial::default());
        } else {
            self.growth = 3;
            self.enter_stage((8 * share).min(4 * X_HOLD.count()), brief);
        }
        false
    }

    fn enter_stage(&mut self, share: u32, _brief: &Brief) {
        self.selection.share = share;
        (self.criterion, self.rounds) = match share {
            ALL if self.criterion == Criterion::Support => {
                (Criterion::Support, SUPPORT_ROUNDS.count() as u8)
            }
            _ => (Criterion::Rates, RATES_ROUNDS.count() as u8),
        };
        (self.stale_since, self.task) = (Some(0), Task::Select(0, usize::MAX));
    }

    /// Whether the audit is to test an edge. That needs news since its last test.
    fn is_due(&self, index: usize, graph: &Graph, brief: &Brief) -> Checked<bool> {
        let edge = graph.edge(index)?;
        if edge.target == NOWHERE || !edge.is_live() || edge.stamp == self.stamp(edge, graph)? {
            return Ok(false);
        } else if edge.is_entry() {
            return Ok(self.has_ever_changed);
        } else if edge.past == 0
            || brief.goal == Goal::Model && self.criterion == Criterion::Support
        {
            return Ok(true);
        }
        // The longer its past, the more seldom an edge is tested, unless its target has a new edge.
        let luck = scatter(index as u32 ^ brief.compactions << 16) >> 16;
        let is_turn = (u64::from(luck) * u64::from(edge.past)) >> 16
            < u64::from(RETESTS.count()) * u64::from(edge.weight.max(1));
        let has_grown =
            graph.first_edge(edge.target)?.is_some_and(|newest| newest >= graph.sizes.kept);
        Ok(edge.has(mark::FRESH) && (is_turn || has_grown))
    }

    /// A byte that stands for the criterion and for the weights around an edge. It is never zero.
    fn stamp(&self, edge: &Edge, graph: &Graph) -> Checked<u8> {
        let level = |count| (ln(count) * NEWS.get()) as u32 / NAT as u32;
        let mixed = 5 * level(edge.weight) + 2 * level(graph.node(edge.target)?.weight);
        Ok((mixed as u8).wrapping_add(127 * self.criterion as u8).max(1))
    }

    /// Selects the next edges of the audit, as far as there is room for their samples.
    fn select(
        &mut self,
        index: usize,
        room: usize,
        work: &mut Workspace,
        brief: &Brief,
        meter: &mut Meter,
    ) -> Checked {
        let (graph, all) = (&mut work.graph, work.passages.room_for_samples());
        meter.charge(2);
        if index == graph.sizes.edges {
            self.task = Task::Sweep(Sweep::new(Start::Present, graph, self.audited as usize));
            return Ok(());
        }
        let (edge, room) = (graph.edge(index)?, room.min(all));
        let weight = edge.weight.saturating_mul(1 << self.growth);
        let shift = shift_for(weight, work.tree.suffixes.len());
        let needed = (weight >> shift).max(edge.past.min(brief.quota)).max(1) as usize;
        let is_roomy = all >= work.text.len() as usize;
        let is_wanted = is_roomy
            || index >= self.audited as usize
                && room > 0
                && (self.stale_since.is_some() && edge.past == 0
                    || self.is_due(index, graph, brief)?);
        let is_selected =
            is_wanted && edge.target != NOWHERE && (is_roomy || needed <= room || room == all);
        graph.edge_mut(index)?.thinning = if is_selected { shift as u8 + 1 } else { 0 };
        let is_full = is_wanted && !is_selected && graph.edge(index)?.symbol != END;
        self.task = Task::Select(
            index + 1,
            if is_full { 0 } else { room.saturating_sub(usize::from(is_selected) * needed) },
        );
        Ok(())
    }

    /// Whether no further state can be made. The last of the room is kept for their edges.
    fn is_crowded(graph: &Graph, brief: &Brief) -> bool {
        let (sizes, room) = (&*graph.sizes, graph.edges.len());
        sizes.edges + (room / 16).max(sizes.widest.into()) >= room
            || sizes.taken >= graph.nodes.len().min(usize::from(brief.most_states) + 1)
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
        let heeds_rates = (edge.past == 0 || X_C.get() & 4 != 0)
            && !edge.is_entry()
            && u32::from(sizes.widest) <= WIDE.count();
        let per_edge = (self.budget(work) >> 8) as u32 / sizes.edges.max(1) as u32;
        let terms = Terms {
            criterion: if heeds_rates { self.criterion } else { Criterion::Support },
            surprise: brief.surprise,
            most_cells: per_edge.max(16) as usize,
            only_absorbs: edge.is_entry() && edge.target != NOWHERE,
            is_forced: Self::is_crowded(&work.graph, brief),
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
        (best, stands, sample): (u16, bool, u32),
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
        let (target, is_forced) = match best {
            _ if stands => (best, false),
            _ if stays => (edge.target, false),
            NOWHERE => (graph.new_state()?.unwrap_or(edge.source.max(1)), false),
            _ => (best, true),
        };
        let turned = Edge {
            target,
            marks: edge.marks & !mark::FORCED | (u8::from(is_forced) * mark::FORCED),
            ..edge
        };
        *graph.edge_mut(index)? = Edge { stamp: self.stamp(&turned, graph)?, ..turned };
        self.task = Task::Audit;
        if edge.target == NOWHERE {
            self.task = Task::Release(Release::new(index, &mut work.passages)?);
        } else if target != edge.target {
            (self.has_changed, self.has_ever_changed) = (true, true);
            self.stale_since.get_or_insert(meter.spent() as u32);
            // Each forgotten passage is as likely to be unlike the sample as one more would be.
            let unseen = edge.past.saturating_sub(sample);
            if edge.target == edge.kept_target && unseen > 0 {
                self.outcome.lost = self.outcome.lost.saturating_add(unseen.div_ceil(sample + 1));
            }
        }
        Ok(())
    }
}
