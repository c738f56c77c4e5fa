//! The jobs, and which follows which.
//!
//! ```text
//! a trace ends ──► file it
//! the log is full ──► compress ──► if that frees too little ─┐
//! a model is wanted ─────────────────────────────────────────┴─► weigh ─► construct ─► count ─┐
//!                                                                     compact, or export ◄────┘
//! ```
//!
//! If there is noise, the graph is sifted and constructed in turns before it is counted.

use super::compaction::{self, Compact};
use super::constraints::Constrain;
use super::construction::brief::{Brief, Goal, Outcome};
use super::construction::replay::{Findings, Replay, Selection};
use super::construction::schedule::Construct;
use super::construction::sweep::{Start, Sweep};
use super::construction::weights::{Weigh, Weights};
use super::export::{Census, Export};
use super::knowledge::{Knowledge, Position};
use super::layout::{Move, Used};
use super::noise::{self, Sift, Sifted};
use super::statistics::nats::surprise_of;
use super::store::compress::Compress;
use super::store::graph::Sizes;
use super::store::index::{Build, File};
use super::store::log::{Fill, Log};
use super::trust::add_score;
use super::work::{Fault, Meter};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Job {
    #[default]
    Idle,
    Index(Build),
    File(File),
    Compress(Compress),
    Weigh(Weigh),
    /// Construction begins.
    Start,
    Construct(Construct),
    Sift(Sift),
    Sweep(Sweep),
    Constrain(Constrain),
    Count(Replay, Findings),
    Compact(Compact),
    Move(Move),
    Export(Export),
    /// The model lies in the block.
    Ready(Census),
}

pub(super) type Work = fn(&mut Agenda, &mut [u32], &mut Knowledge) -> Result<()>;

/// A job, with what the jobs before it have found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Agenda {
    pub job: Job,
    pub goal: Goal,
    /// The bound on the states, which falls if the edges find no room.
    most_states: u16,
    /// The edges found no room at the first attempt.
    pub is_cramped: bool,
    pub weights: Weights,
    pub outcome: Outcome,
    /// Only [`Self::allow_for_noise`] names this code, so that firmware need not link it.
    sift: Option<Work>,
    pub sifted: Sifted,
    pub constrain: Option<Work>,
    pub used: Used,
    pub meter: Meter,
}

impl Agenda {
    #[inline(always)]
    pub fn is_pending(&self) -> bool {
        !matches!(self.job, Job::Idle | Job::Ready(_))
    }

    /// Has every graph sifted from now on. A `share` of zero is to be estimated.
    pub fn allow_for_noise(&mut self, share: f32, known: &mut Knowledge) {
        self.sift = Some(Self::sift);
        (self.job, known.hooks.noise) = (Job::Idle, Some(share));
    }

    /// Begins the jobs that lead to `goal`. They use the scratch.
    #[inline(never)]
    pub fn begin(&mut self, goal: Goal, known: &mut Knowledge, is_compressible: bool) {
        known.index.discard();
        self.is_cramped = false;
        (self.goal, self.most_states, self.meter) = (goal, known.most_states, Meter::default());
        self.sifted = Sifted::new(known.hooks.noise.is_some());
        self.job = match is_compressible {
            true => Job::Compress(Compress::new(known.layout.log() / 8)),
            false => Job::Weigh(Weigh::default()),
        };
    }

    /// Works on the present job until it is done or the meter runs out.
    pub fn advance(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        match self.job {
            Job::Idle | Job::Ready(_) => Ok(()),
            Job::Weigh(_) => self.weigh(block, known),
            Job::Index(_) | Job::File(_) | Job::Compress(_) => self.on_log(block, known),
            Job::Start => self.construct(block, known),
            Job::Construct(_) | Job::Sweep(_) | Job::Count(..) => self.on_graph(block, known),
            Job::Constrain(_) => self.constrain.ok_or(Fault)?(self, block, known),
            Job::Sift(_) => self.sift.ok_or(Fault)?(self, block, known),
            Job::Compact(_) | Job::Move(_) => self.compact(block, known),
            Job::Export(_) => self.export(block, known),
        }
    }

    #[inline(never)]
    fn export(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        if let Job::Export(export) = &mut self.job
            && export.run(known.layout.model_and_edges(block)?, &known.sizes, &mut self.meter)?
        {
            self.job = Job::Ready(export.census());
        }
        Ok(())
    }

    #[inline(never)]
    fn on_log(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        let (meter, layout) = (&mut self.meter, &known.layout);
        let (log, table) = &mut layout.log_and_table(block, &mut known.fill)?;
        let is_done = match &mut self.job {
            Job::Index(build) => {
                build.run(&mut known.index, (log, table, layout.places()), meter)?
            }
            Job::File(file) => file.run(&mut known.index, (log, table, layout.places()), meter)?,
            Job::Compress(compress) => compress.run(log, table, meter)?,
            _ => return Err(Error::Internal),
        };
        match &self.job {
            _ if !is_done => {}
            Job::Compress(_) if !known.has_room(layout.log() / 16) => {
                self.job = Job::Weigh(Weigh::default());
            }
            _ => self.job = Job::Idle,
        }
        Ok(())
    }

    #[inline(never)]
    fn weigh(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        let Ok((graph, _, area)) = &mut known.layout.divide(block, &mut known.sizes, known.fill)
        else {
            return Err(Error::Internal);
        };
        let (table, words) = area.words.split_at_mut_checked(area.scratch).ok_or(Fault)?;
        let log = &mut Log { words, fill: &mut area.fill };
        if let Job::Weigh(weigh) = &mut self.job
            && weigh.run((log, graph), table, &mut self.meter)?
        {
            self.weights = weigh.weights;
            self.job = self.constrain.map_or(Job::Start, |_| Job::Constrain(Constrain::Before));
        }
        Ok(())
    }

    #[inline(never)]
    fn construct(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        let length = known.layout.log_and_table(block, &mut known.fill)?.0.len();
        self.meter.restart();
        self.job = Job::Construct(Construct::new(self.weights, length, &mut known.sizes));
        Ok(())
    }

    #[inline(never)]
    fn on_graph(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        let Ok(work) = &mut known.layout.workspace(
            block,
            &mut known.sizes,
            known.fill,
            &mut self.used,
            known.requests,
        ) else {
            return Err(Error::Internal);
        };
        let meter = &mut self.meter;
        let is_done = match &mut self.job {
            Job::Construct(construct) => {
                let brief = Brief {
                    goal: self.goal,
                    audits: self.sifted.audits,
                    surprise: surprise_of(known.settings.risk),
                    most_states: self.most_states,
                    most_cells: if self.is_cramped { 0 } else { u16::MAX },
                    compactions: known.totals.compactions,
                    quota: known.totals.quota,
                    hooks: &known.hooks,
                };
                meter.repeat(|meter| construct.step(work, &brief, meter))?
            }
            Job::Sweep(sweep) => sweep.run(&mut work.graph, &mut work.passages, meter)?,
            Job::Count(replay, findings) => {
                replay.run(&mut work.course(findings, false), &Selection::COUNTS, meter)?
            }
            _ => return Err(Error::Internal),
        };
        if is_done { self.follow(known) } else { Ok(()) }
    }

    /// Begins the job that follows one on the graph.
    #[inline(never)]
    fn follow(&mut self, known: &mut Knowledge) -> Result<()> {
        match &self.job {
            Job::Construct(construct) => {
                self.outcome = construct.outcome;
                let states = self.most_states.min(known.sizes.taken as u16);
                if self.weights.are_provisional {
                    self.job = Job::Weigh(Weigh::again(self.weights));
                } else if self.outcome.has_overflowed && known.sizes.kept == 0 && states > 1 {
                    // Fewer states need fewer edges. That is better than to leave traces out.
                    // First the suffix trees shrink, and then the bound.
                    if core::mem::replace(&mut self.is_cramped, true) {
                        self.most_states = states / 2;
                    }
                    self.job = Job::Start;
                } else if known.hooks.noise.is_some() {
                    self.job = Job::Sift(Sift::default());
                } else {
                    self.conclude(known);
                }
            }
            Job::Count(..) if self.goal == Goal::Room => {
                self.job = Job::Compact(Compact::new(known.totals.quota));
            }
            Job::Count(_, findings) => {
                if findings.is_contradicted && known.hooks.noise.is_none() {
                    return Err(Error::ConflictingLabels);
                } else if self.outcome.has_overflowed && known.totals.forgotten == 0 {
                    // While nothing is forgotten, a model accepts every good trace.
                    return Err(Error::AutomatonDoesNotFit);
                }
                self.job = Job::Export(Export::new(known.settings.open_ended, self.outcome.unit));
            }
            _ => self.job = Job::Count(Replay::default(), Findings::default()),
        }
        Ok(())
    }

    /// Goes on from a finished graph.
    fn conclude(&mut self, known: &mut Knowledge) {
        match self.constrain {
            Some(_) if self.goal == Goal::Model => self.job = Job::Constrain(Constrain::After),
            _ => self.job = Job::Sweep(Sweep::new(Start::Past, &mut known.sizes, 0)),
        }
    }

    /// Sets noise aside, and has construction go on if that is due.
    fn sift(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        let Knowledge { layout, sizes, fill, totals, settings, .. } = known;
        let Ok(work) = &mut layout.workspace(block, sizes, *fill, &mut self.used, known.requests)
        else {
            return Err(Error::Internal);
        };
        let terms = noise::Terms {
            share: known.hooks.noise.unwrap_or(0.),
            events: totals.symbols + if settings.open_ended { 0 } else { totals.traces },
            set_aside: totals.set_aside,
            unit: self.outcome.unit,
        };
        let Job::Sift(sift) = &mut self.job else { return Err(Error::Internal) };
        let Some(goes_on) = sift.run(work, &terms, &mut self.sifted, &mut self.meter)? else {
            return Ok(());
        };
        if goes_on {
            let length = work.text.len();
            self.construct_again(length, sizes);
        } else {
            self.conclude(known);
        }
        Ok(())
    }

    #[inline(never)]
    fn construct_again(&mut self, length: u32, sizes: &mut Sizes) {
        self.meter = Meter::default();
        self.job = Job::Construct(Construct::again(
            self.weights,
            self.outcome,
            self.sifted.audits,
            length,
            sizes,
        ));
    }

    #[inline(never)]
    fn compact(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        let (layout, totals) = (&known.layout, &known.totals);
        let compact = match &mut self.job {
            Job::Compact(compact) => compact,
            Job::Move(shift) => {
                if shift.run(block, &mut self.meter)? {
                    self.job = Job::Idle;
                }
                return Ok(());
            }
            _ => return Err(Error::Internal),
        };
        let log = known.next_layout().log();
        let terms = compaction::Terms {
            room: log - log / 4,
            permanent: totals.permanent_bytes as usize,
            weights: self.weights,
            seed: totals.compactions,
            is_open: known.position == Position::Inside,
        };
        let Ok((graph, _, area)) = &mut layout.divide(block, &mut known.sizes, known.fill) else {
            return Err(Error::Internal);
        };
        if self.meter.repeat(|meter| compact.step(area, graph, &terms, meter))? {
            self.end_compaction(known);
        }
        Ok(())
    }

    /// Adds up what is forgotten, and begins to move the new text to its place in the new layout.
    #[inline(never)]
    fn end_compaction(&mut self, known: &mut Knowledge) {
        let Job::Compact(compact) = &self.job else { return };
        let from = known.layout.starts()[0];
        known.layout = known.next_layout();
        let totals = &mut known.totals;
        totals.score = add_score(totals.score, self.outcome.score, totals.compactions);
        totals.lost = totals.lost.saturating_add(self.outcome.lost);
        totals.set_aside =
            totals.set_aside.saturating_add(core::mem::take(&mut self.sifted).set_aside);
        totals.was_crowded |= self.outcome.has_overflowed || self.is_cramped;
        let ends = if known.settings.open_ended { 0 } else { totals.traces };
        totals.forgotten = (totals.symbols + ends)
            .saturating_sub(compact.passages.into())
            .max(totals.forgotten)
            .max(1);
        (totals.quota, totals.compactions) = (compact.quota, totals.compactions.saturating_add(1));
        known.fill = Fill { literals: compact.bytes, repeats: 0 };
        (known.index.records, known.symbols_in_record) = (0, 0);
        self.job = Job::Move(Move { from, to: known.layout.starts()[1], bytes: compact.bytes });
    }
}
