//! The heavy work, as a sequence of jobs that can stop after any step.

use super::bad::Exclude;
use super::construct::{Construct, Findings};
use super::forget::Forget;
use super::model::{Export, Summary};
use super::work::{BATCH, Context, Goal, Workspace};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(super) enum Job {
    Idle,
    Start(Goal),
    Construct(Goal, Construct),
    Forget(Forget),
    Exclude(Exclude),
    Export(Export),
    /// There is no work, and the model is up to date.
    Ready(Summary),
}

/// The learner's past, in numbers.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Record {
    pub traces: u64,
    pub symbols: u64,
    pub bad_traces: u32,
    /// The bytes of log that the bad traces fill.
    pub bad_bytes: u32,
    /// The symbols and ends that have left the log.
    pub forgotten: u64,
    /// How often the log has been emptied. It is halved with the counts.
    pub logs: u32,
    /// Some of what was forgotten went into states that were merged for want of room.
    pub was_crowded: bool,
    /// The latest model has such states.
    pub is_crowded: bool,
}

impl Job {
    #[inline(always)]
    pub(super) fn is_pending(&self) -> bool {
        !matches!(self, Self::Idle | Self::Ready(_))
    }

    pub(super) fn goal(&self) -> Goal {
        match self {
            Self::Start(goal) | Self::Construct(goal, _) => *goal,
            Self::Forget(_) => Goal::Room,
            _ => Goal::Model,
        }
    }

    /// Works until about `budget` is spent or the block is divided anew, and gives the work done.
    pub(super) fn advance(
        &mut self,
        block: &mut [u32],
        context: &mut Context,
        record: &mut Record,
        budget: usize,
    ) -> Result<usize> {
        match self {
            Self::Export(export) => {
                if export.step(block, context)? {
                    *self = Self::Ready(export.summary);
                }
                Ok(4 * BATCH)
            }
            Self::Forget(forget) if forget.is_done() => {
                forget.commit(block, context, record);
                *self = Self::Idle;
                Ok(4 * BATCH)
            }
            _ => self.advance_in_workspace(block, context, record, budget),
        }
    }

    #[inline(never)]
    fn advance_in_workspace(
        &mut self,
        block: &mut [u32],
        context: &mut Context,
        record: &mut Record,
        budget: usize,
    ) -> Result<usize> {
        let work = &mut Workspace::open(block, context, self.goal());
        while work.spent < budget {
            match self {
                Self::Start(_) => self.begin_construction(work, record),
                Self::Construct(_, construct) => {
                    if construct.step(work) {
                        let findings = construct.findings;
                        self.conclude(work, findings, record)?;
                    }
                }
                Self::Forget(forget) if !forget.is_done() => forget.step(work, record),
                Self::Exclude(job) => {
                    if work.bad.map_or(Ok(true), |steps| (steps.exclude)(job, work))? {
                        self.begin_export(record);
                    }
                }
                _ => break,
            }
        }
        Ok(work.spent)
    }

    #[inline(never)]
    fn begin_construction(&mut self, work: &mut Workspace, record: &Record) {
        *self = Self::Construct(work.goal, Construct::new(work, record.traces));
    }

    #[inline(never)]
    fn begin_export(&mut self, record: &Record) {
        *self = Self::Export(Export::new(record.traces));
    }

    /// Goes on from a finished construction.
    #[inline(never)]
    fn conclude(
        &mut self,
        work: &Workspace,
        findings: Findings,
        record: &mut Record,
    ) -> Result<()> {
        let overflowed = work.graph.sizes.overflowed;
        if work.goal == Goal::Model {
            record.is_crowded = findings.crowded || overflowed;
            *self = Self::Exclude(Exclude::new(findings.bad));
            // A full graph that overflowed before lacks edges, whether or not this log needs them.
            let is_full = work.graph.sizes.edges == work.graph.edges.len();
            return if overflowed || is_full && record.was_crowded {
                Err(Error::AutomatonDoesNotFit)
            } else {
                Ok(())
            };
        }
        // A graph that can still grow will split those states later.
        let is_full_grown = work.graph.edges.len() >= work.layout.most_edges;
        record.was_crowded |= is_full_grown && (findings.crowded || overflowed);
        record.is_crowded = false;
        *self = Self::Forget(Forget::new(*work.layout));
        Ok(())
    }
}
