//! The jobs for what a model must not do: accept a bad trace, or have two responses to a request.
//!
//! ```text
//! tabulate ─► construct, screening each merge ─► merge ─► contest ─► sweep ─► exclude ─► count
//! ```
//!
//! Only [`Agenda::heed_constraints`] names this code, so that firmware need not link it.

use super::construction::exclude::Exclude;
use super::construction::replay::{Findings, Replay};
use super::construction::requests::{Contest, Tabulate};
use super::construction::screen::Screen;
use super::construction::sweep::{Start, Sweep};
use super::jobs::{Agenda, Job};
use super::knowledge::Knowledge;
use super::merging::{Merge, Terms};
use crate::{Error, Result};

#[derive(Clone, Copy, Debug)]
pub(super) enum Constrain {
    /// Construction is about to begin, or has just ended.
    Before,
    After,
    Tabulate(Tabulate),
    Merge(Merge),
    Contest(Contest),
    Sweep(Sweep),
    Exclude(Exclude),
}

impl Agenda {
    /// Has every model heed the bad traces and the requests from now on.
    pub fn heed_constraints(&mut self, known: &mut Knowledge) {
        self.constrain = Some(Self::work_on_constraints);
        known.hooks.screen = Some(Screen::run);
    }

    fn work_on_constraints(&mut self, block: &mut [u32], known: &mut Knowledge) -> Result<()> {
        let Knowledge { layout, sizes, fill, requests, .. } = known;
        let Ok(work) = &mut layout.workspace(block, sizes, *fill, &mut self.used, *requests) else {
            return Err(Error::Internal);
        };
        let (meter, is_noisy) = (&mut self.meter, known.hooks.noise.is_some());
        let Job::Constrain(job) = &mut self.job else { return Err(Error::Internal) };
        match job {
            Constrain::Before if *requests == 0 => self.job = Job::Start,
            Constrain::Before => *job = Constrain::Tabulate(Tabulate::default()),
            Constrain::Tabulate(tabulate) => {
                if tabulate.run(work, meter)? {
                    self.job = Job::Start;
                }
            }
            // The prefix tree must hold all the traffic, and all of that must be right.
            Constrain::After if known.totals.forgotten > 0 || is_noisy => {
                *job = Constrain::Contest(Contest::default());
            }
            Constrain::After => *job = Constrain::Merge(Merge::default()),
            Constrain::Merge(merge) => {
                let terms = &mut Terms {
                    weights: &self.weights,
                    open_ended: known.settings.open_ended,
                    most_states: known.most_states,
                    outcome: &mut self.outcome,
                };
                if merge.run(work, terms, meter)? {
                    *job = Constrain::Contest(Contest::default());
                }
            }
            Constrain::Contest(contest) => {
                if contest.run(work, is_noisy, meter)? {
                    self.outcome.lost = self.outcome.lost.saturating_add(contest.lost);
                    self.sifted.set_aside = self.sifted.set_aside.saturating_add(contest.set_aside);
                    *job = Constrain::Sweep(Sweep::new(Start::Past, work.graph.sizes, 0));
                }
            }
            Constrain::Sweep(sweep) => {
                if sweep.run(&mut work.graph, &mut work.passages, meter)? {
                    *job = Constrain::Exclude(Exclude::default());
                }
            }
            Constrain::Exclude(exclude) => {
                if exclude.run(work, meter)? {
                    self.job = Job::Count(Replay::default(), Findings::default());
                }
            }
        }
        Ok(())
    }
}
