//! The jobs, and which follows which.
//!
//! ```text
//! the log is full ──► file ──► compress ──► if those free too little ─┐
//! a model is wanted ──► file ──► arrange ─────────────────────────────┴─► weigh ─┐
//!                                   compact, or export ◄── count ◄── construct ◄─┘
//! ```
//!
//! If there is noise, the graph is sifted and constructed in turns before it is counted.

use bytemuck::{Zeroable, zeroed};

use super::block::{Block, Move, Scratch};
use super::compaction::{Compact, Terms};
use super::construction::brief::{Audits, Brief, Goal, Outcome};
use super::construction::exclude::Exclude;
use super::construction::replay::Replay;
use super::construction::requests::{Contest, Tabulate};
use super::construction::reroot::Reroot;
use super::construction::schedule::Construct;
use super::construction::sweep::{Start, Sweep};
use super::construction::weights::{Weigh, Weights};
use super::contexts::{Fit, Sample};
use super::export::{self, Census, Export};
use super::knowledge::{Knowledge, Position};
use super::noise::{self, Sift, Sifted};
use super::search::Search;
use super::statistics::nats::surprise_of;
use super::store::arrange::Arrange;
use super::store::compress::Compress;
use super::store::index::Index;
use super::store::text::Fill;
use super::trust::add_score;
use super::work::{Meter, raise};
use crate::{Dfa, Error, Result};

/// The jobs that [`super::constraints`] runs.
#[derive(Clone, Copy, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one, and no heap for a box")]
pub(super) enum Constrain {
    /// Construction is about to begin, or has just ended.
    Before,
    After,
    Tabulate(Tabulate),
    Search(Search),
    Contest(Contest),
    Sweep(Sweep),
    Exclude(Exclude),
}

/// A job begins zeroed, unless it has a constructor.
#[derive(Clone, Copy, Debug)]
#[repr(u32)]
#[allow(clippy::large_enum_variant, reason = "there is one job, and no heap to box it on")]
pub(super) enum Job {
    Idle,
    /// The model lies in the block.
    Ready(Census),
    File,
    Compress(Compress),
    Arrange(Arrange),
    Weigh(Weigh),
    Compact(Compact),
    Construct(Construct),
    Sweep(Sweep),
    Count(Replay),
    Reroot(Reroot),
    /// Give the edges from this one on their symbols' own numbers back.
    Restore(u32),
    Sift(Sift),
    Constrain(Constrain),
    Move(Move),
    Export(Export),
    Fit(Census, Fit),
}

pub(super) type Work = fn(&mut Agenda, &mut Block, &mut Knowledge) -> Result<()>;

/// A job, with what the jobs before it have found.
#[derive(Clone, Copy, Debug)]
pub(super) struct Agenda {
    pub brief: Brief,
    pub meter: Meter,
    pub outcome: Outcome,
    /// Only [`Self::allow_for_noise`] names this code, so that firmware need not link it.
    sift: Option<Work>,
    pub constrain: Option<Work>,
    pub fit: Option<Work>,
    pub sifted: Sifted,
    pub job: Job,
    pub index: Index,
}

impl Agenda {
    /// All zeroes, which a device writes in the least code.
    pub const BLANK: Self = Self {
        brief: Brief::BLANK,
        meter: zeroed(),
        outcome: zeroed(),
        sift: None,
        constrain: None,
        fit: None,
        sifted: zeroed(),
        job: Job::Idle,
        index: zeroed(),
    };

    pub fn is_pending(&self) -> bool {
        !matches!(self.job, Job::Idle | Job::Ready(_))
    }

    /// Has every graph sifted from now on. A `share` of zero is to be estimated.
    pub fn allow_for_noise(&mut self, share: f32, known: &mut Knowledge) {
        self.sift = Some(Self::sift);
        (self.job, known.noise) = (Job::Idle, Some(share));
    }

    /// Begins the jobs that lead to `goal`.
    pub fn begin(&mut self, goal: Goal) {
        (self.job, self.brief.goal) = (Job::File, goal);
    }

    /// Begins to make room for `bytes`, where filing has not.
    #[inline(never)]
    pub fn free(&mut self, known: &mut Knowledge, bytes: usize) {
        self.brief.goal = Goal::Room;
        self.weigh(known);
        if known.fill.len() as usize <= known.layout.longest_text()
            && bytes < known.layout.log() / 16
        {
            self.job = Job::Compress(Compress::zeroed());
        }
    }

    /// Begins the jobs that make a graph. They use the scratch.
    #[inline(never)]
    fn weigh(&mut self, known: &mut Knowledge) {
        (known.sizes.is_stream, known.arranged) = (known.is_stream(), None);
        self.index.discard();
        let brief = &mut self.brief;
        (brief.is_cramped, brief.most_states) = (false, known.most_states.into());
        brief.audits = if self.sift.is_some() { noise::FIRST_AUDITS } else { Audits::All };
        (brief.compactions, brief.quota) = (known.totals.compactions, known.totals.quota);
        (brief.surprise, brief.weights) = (surprise_of(known.settings.risk), Weights::zeroed());
        (self.sifted, self.job) = (Sifted::zeroed(), Job::Weigh(Weigh::zeroed()));
    }

    /// Works on the present job until it is done or the meter runs out.
    pub fn advance(&mut self, block: &mut Block, known: &mut Knowledge) -> Result<()> {
        match self.job {
            Job::Constrain(_) => self.constrain.ok_or(Error::Internal)?(self, block, known),
            Job::Sift(_) => self.sift.ok_or(Error::Internal)?(self, block, known),
            Job::Fit(..) => self.fit.ok_or(Error::Internal)?(self, block, known),
            Job::File | Job::Arrange(_) | Job::Move(_) | Job::Export(_) => {
                self.work_apart(block, known)
            }
            _ => match self.work(block, known) {
                true => self.follow(known),
                false => Ok(()),
            },
        }
    }

    /// The same for a job that needs no workspace. Its frame stays off the stack of the others.
    #[inline(never)]
    fn work_apart(&mut self, block: &mut Block, known: &mut Knowledge) -> Result<()> {
        match &mut self.job {
            Job::File => {
                let text = &mut block.text(known);
                if self.meter.repeat(|meter| self.index.step(text, meter)) {
                    return self.follow(known);
                }
            }
            Job::Arrange(arrange) => {
                let (is_stream, text) = (known.sizes.is_stream, &mut block.text(known));
                let mut outcome = None;
                self.meter.repeat(|meter| {
                    outcome = arrange.step(text, is_stream, meter);
                    outcome.is_some()
                });
                if let Some(arranged) = outcome {
                    (known.arranged, self.job) = (arranged, Job::Weigh(Weigh::zeroed()));
                }
            }
            Job::Move(job) => {
                self.meter.charge(1);
                if block.shift(job) {
                    self.job = Job::Idle;
                }
            }
            Job::Export(export) => {
                if export.run(block, known, &mut self.meter) {
                    self.job = match self.fit {
                        Some(_) => Job::Fit(export.census(), Fit::default()),
                        None => Job::Ready(export.census()),
                    };
                }
            }
            _ => return Err(Error::Internal),
        }
        Ok(())
    }

    /// The same for a job in the workspace. It says whether that is done.
    #[inline(never)]
    fn work(&mut self, block: &mut Block, known: &mut Knowledge) -> bool {
        let scratch = match self.job {
            Job::Construct(_) | Job::Sweep(_) | Job::Count(_) => Scratch::Divided,
            _ => Scratch::Whole,
        };
        let arranged = known.arranged;
        let (work, brief) = (&mut block.workspace(known, scratch), &mut self.brief);
        self.meter.repeat(|meter| match &mut self.job {
            Job::Compress(compress) => compress.step(&mut work.text, meter),
            Job::Weigh(weigh) => {
                weigh.step((&mut work.text, &work.graph), &mut brief.weights, meter)
            }
            Job::Construct(construct) => construct.step(work, brief, meter),
            Job::Sweep(sweep) => sweep.step(&mut work.graph, &mut work.passages, meter),
            Job::Count(replay) => replay.run(work, &brief.weights, meter),
            Job::Reroot(reroot) => reroot.step(&mut work.graph, meter),
            Job::Compact(compact) => compact.step(work, brief, meter),
            Job::Restore(next) if *next < work.graph.sizes.edges => {
                meter.charge(1);
                arranged.inspect(|copy| copy.restore_symbol(*next, &work.text, &mut work.graph));
                *next += 1;
                false
            }
            _ => true,
        })
    }

    /// Begins the job that follows one in the workspace.
    #[inline(never)]
    fn follow(&mut self, known: &mut Knowledge) -> Result<()> {
        match &self.job {
            Job::File if self.brief.goal == Goal::Model => {
                self.weigh(known);
                if known.totals.compactions == 0 && known.sizes.kept == 0 {
                    self.job = Job::Arrange(Arrange::zeroed());
                }
            }
            Job::File if !known.has_room(0) => self.free(known, 0),
            Job::Compress(_) if !known.has_room(known.layout.log() / 16) => self.weigh(known),
            Job::Weigh(_) if self.constrain.is_some() => {
                self.job = Job::Constrain(Constrain::Before)
            }
            Job::Weigh(_) => self.construct(),
            Job::Construct(construct) => {
                self.outcome = construct.outcome;
                let (brief, sizes) = (&mut self.brief, &known.sizes);
                let states = brief.most_states.min(sizes.taken);
                if brief.weights.are_provisional {
                    self.job = Job::Weigh(Weigh::zeroed());
                } else if self.outcome.has_overflowed && sizes.kept == 0 && states > 1 {
                    // Fewer states need fewer edges. That is better than to leave traces out.
                    // First the suffix trees shrink, and then the bound.
                    if core::mem::replace(&mut brief.is_cramped, true) {
                        brief.most_states = states / 2;
                    }
                    self.construct();
                } else if self.sift.is_some() {
                    self.job = Job::Sift(Sift::default());
                } else {
                    self.conclude(known);
                }
            }
            Job::Sweep(_) => self.job = Job::Count(Replay::zeroed()),
            Job::Count(_) if self.brief.goal == Goal::Room => self.begin_compaction(known),
            Job::Count(replay) => {
                if replay.findings.is_contradicted && self.sift.is_none() {
                    return Err(Error::ConflictingLabels);
                } else if self.outcome.has_overflowed && known.totals.forgotten == 0 {
                    // While nothing is forgotten, a model accepts every good trace.
                    return Err(Error::AutomatonDoesNotFit);
                }
                if !export::has_room(known) {
                    return Err(Error::AutomatonDoesNotFit);
                }
                self.job = match known.is_stream() {
                    true => Job::Reroot(Reroot::zeroed()),
                    false => Job::Restore(0),
                };
            }
            Job::Reroot(_) => self.job = Job::Restore(0),
            Job::Restore(_) => self.job = Job::Export(Export::new(known, self.brief.weights.unit)),
            Job::Compact(_) => self.end_compaction(known),
            _ => self.job = Job::Idle,
        }
        Ok(())
    }

    #[inline(never)]
    pub fn construct(&mut self) {
        self.job = Job::Construct(Construct::zeroed());
    }

    /// Goes on from a finished graph.
    fn conclude(&mut self, known: &mut Knowledge) {
        match self.constrain {
            Some(_) if self.brief.goal == Goal::Model => {
                self.job = Job::Constrain(Constrain::After)
            }
            _ => self.job = Job::Sweep(Sweep::new(Start::Past, &mut known.sizes, 0)),
        }
    }

    /// Sets noise aside, and has construction go on if that is due.
    fn sift(&mut self, block: &mut Block, known: &mut Knowledge) -> Result<()> {
        let Knowledge { totals, settings, noise, .. } = &*known;
        let terms = noise::Terms {
            share: noise.unwrap_or(0.),
            events: totals.symbols + if settings.open_ended { 0 } else { totals.traces },
            set_aside: totals.set_aside,
            unit: self.brief.weights.unit,
        };
        let work = &mut block.workspace(known, Scratch::Divided);
        let Job::Sift(sift) = &mut self.job else { return Err(Error::Internal) };
        if !sift.run(work, (&terms, &self.brief.weights), &mut self.sifted, &mut self.meter) {
        } else if let Some(audits) = self.sifted.advance() {
            self.brief.audits = audits;
            self.meter.restart();
            self.construct();
            if let Job::Construct(construct) = &mut self.job {
                construct.again(&self.outcome, work, &self.brief);
            }
        } else {
            self.conclude(known);
        }
        Ok(())
    }

    /// Fits the contexts of the model that has been exported.
    pub fn fit_contexts(&mut self, block: &mut Block, known: &mut Knowledge) -> Result<()> {
        let Job::Fit(census, fit) = &mut self.job else { return Err(Error::Internal) };
        let (traces, open_ended) = (known.totals.traces, known.settings.open_ended);
        let (mut model, text) = block.model_and_text(known);
        let table = model.words(census.size.0 + census.size.1 + 1);
        let dfa = Dfa::trusted(bytemuck::must_cast_slice(table));
        model.words(census.size.0 + census.size.1);
        let sample = &Sample { dfa, text, traces, unit: self.brief.weights.unit, open_ended };
        if let Some(contexts) = fit.run(sample, model.rest, &mut self.meter) {
            self.job = Job::Ready(Census { contexts, ..*census });
        }
        Ok(())
    }

    #[inline(never)]
    fn begin_compaction(&mut self, known: &Knowledge) {
        let (mut next, totals) = (known.layout, &known.totals);
        next.hold(known.sizes.edges as usize, known.sizes.states as usize, 0);
        self.job = Job::Compact(Compact::zeroed());
        if let Job::Compact(compact) = &mut self.job {
            compact.retain.terms = Terms {
                is_open: known.position == Position::Inside,
                is_in_earnest: false,
                // It starts a little above that of the last time.
                quota: totals.quota + totals.quota / 16 + 1,
                room: (next.log() / 4 * 3) as u32,
                permanent: totals.permanent_bytes,
            };
        }
    }

    /// Adds up what is forgotten, and begins to move the new text to its place in the new layout.
    #[inline(never)]
    fn end_compaction(&mut self, known: &mut Knowledge) {
        let Job::Compact(Compact { retain, .. }) = &self.job else { return };
        let Knowledge { layout, sizes, totals, .. } = known;
        let from = layout.log_start - layout.scratch;
        layout.hold(sizes.edges as usize, sizes.states as usize, 0);
        totals.score = add_score(totals.score, self.outcome.score, totals.compactions);
        raise(&mut totals.lost, self.outcome.lost);
        raise(&mut totals.set_aside, core::mem::take(&mut self.sifted.set_aside));
        raise(&mut totals.compactions, 1);
        totals.was_crowded |= self.outcome.has_overflowed | self.brief.is_cramped;
        let ends = if known.settings.open_ended { 0 } else { totals.traces };
        totals.forgotten =
            1 + (totals.symbols + ends).saturating_sub(u64::from(retain.passages) + 1);
        (totals.quota, self.index.ended, known.symbols_in_record) =
            (retain.terms.quota, retain.ended, 0);
        known.fill = Fill { literals: retain.bytes(), repeats: 0, saved: 0 };
        self.job = Job::Move(Move {
            from,
            to: layout.log_start,
            words: retain.bytes().div_ceil(4),
            moved: 0,
        });
    }
}
