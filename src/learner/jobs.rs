//! The heavy work, as a sequence of jobs that can stop after any step.

use super::bad::Exclude;
use super::construct::Construct;
use super::forget::{Forget, Losses};
use super::model::Export;
use super::work::{BATCH, Context, Workspace};
use crate::{Error, Result};

/// What the work is for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Goal {
    /// To make room in the log.
    Room,
    Model,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Job {
    Idle,
    Start(Goal),
    Construct(Goal, Construct),
    Forget(Forget),
    Exclude(Exclude),
    Export(Export),
    /// There is no work, and the model is up to date.
    Ready(Export),
}

/// What the jobs report.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Record {
    pub traces: u64,
    pub losses: Losses,
    /// Some of what was forgotten went into states that were merged for want of room.
    pub was_crowded: bool,
    /// The latest construction merged states for want of room.
    pub is_crowded: bool,
}

impl Job {
    pub(super) fn is_pending(&self) -> bool {
        !matches!(self, Self::Idle | Self::Ready(_))
    }

    /// Works until about `budget` is spent or the next job begins, and gives the work done.
    pub(super) fn advance(
        &mut self,
        block: &mut [u32],
        context: &mut Context,
        record: &mut Record,
        budget: usize,
    ) -> Result<usize> {
        match self {
            Self::Forget(forget) => {
                if forget.step(block, context, &mut record.losses)? {
                    *self = Self::Idle;
                }
            }
            Self::Export(export) => {
                if export.step(block, context)? {
                    *self = Self::Ready(*export);
                }
            }
            _ => {
                let forget = Forget::new(context);
                let mut work = Workspace::open(block, context)?;
                while work.spent < budget && self.build(&mut work, record, &forget)? {}
                return Ok(work.spent);
            }
        }
        Ok(4 * BATCH)
    }

    /// Does one step of a job that needs the workspace, and says whether this was one.
    fn build(
        &mut self,
        work: &mut Workspace,
        record: &mut Record,
        forget: &Forget,
    ) -> Result<bool> {
        match self {
            &mut Self::Start(goal) => {
                *self = Self::Construct(goal, Construct::new(work, goal == Goal::Room))
            }
            Self::Construct(goal, construct) => {
                if construct.step(work) {
                    let overflowed = work.graph.sizes.overflowed;
                    record.is_crowded = construct.crowded || overflowed;
                    *self = match goal {
                        Goal::Model if overflowed => return Err(Error::AutomatonDoesNotFit),
                        Goal::Model => Self::Exclude(Exclude::new(construct.bad)),
                        Goal::Room => {
                            record.was_crowded |= record.is_crowded;
                            Self::Forget(*forget)
                        }
                    };
                }
            }
            Self::Exclude(exclude) => {
                if exclude.step(work)? {
                    *self = Self::Export(Export::new(record.traces));
                }
            }
            _ => return Ok(false),
        }
        Ok(true)
    }
}
