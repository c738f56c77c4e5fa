//! The jobs for what a model must not do: accept a bad trace, or have two responses to a request.
//!
//! ```text
//! tabulate ─► construct, screening each merge ─► search ─► contest ─► sweep ─► exclude ─► count
//! ```
//!
//! Only [`Agenda::heed_constraints`] names this code, so that firmware need not link it.

use bytemuck::Zeroable;

use super::block::{Block, Scratch};
use super::construction::exclude::Exclude;
use super::construction::replay::Replay;
use super::construction::requests::{Contest, Tabulate};
use super::construction::screen::Screen;
use super::construction::sweep::{Start, Sweep};
use super::jobs::{Agenda, Constrain, Job};
use super::knowledge::Knowledge;
use super::search::Search;
use super::work::raise;
use crate::Result;

impl Agenda {
    /// Has every model heed the bad traces and the requests from now on.
    pub fn heed_constraints(&mut self) {
        self.constrain = Some(Self::work_on_constraints);
        self.brief.screen = Some(Screen::run);
    }

    fn work_on_constraints(&mut self, block: &mut Block, known: &mut Knowledge) -> Result<()> {
        let (is_noisy, has_forgotten) = (known.noise.is_some(), known.totals.forgotten > 0);
        let (open_ended, most_states) = (known.settings.open_ended, known.most_states);
        let work = &mut block.workspace(known, Scratch::Divided);
        while self.meter.is_running()
            && let Job::Constrain(job) = &mut self.job
        {
            let meter = &mut self.meter;
            match job {
                Constrain::Before => *job = Constrain::Tabulate(Tabulate::zeroed()),
                Constrain::Tabulate(tabulate) => {
                    if tabulate.step(work, meter) {
                        self.construct();
                    }
                }
                // The search must hold all the traffic, and all of that must be right.
                Constrain::After if has_forgotten || is_noisy || !Search::fits(work) => {
                    *job = Constrain::Contest(Contest::zeroed())
                }
                Constrain::After => begin_search(job, open_ended),
                Constrain::Search(search) => {
                    if search.run(work, (&mut self.outcome, most_states), meter) {
                        *job = Constrain::Contest(Contest::zeroed());
                    }
                }
                Constrain::Contest(contest) => {
                    if contest.step(work, is_noisy, meter) {
                        raise(&mut self.outcome.lost, contest.lost);
                        raise(&mut self.sifted.set_aside, contest.set_aside);
                        *job = Constrain::Sweep(Sweep::new(Start::Past, work.graph.sizes, 0));
                    }
                }
                Constrain::Sweep(sweep) => {
                    if sweep.step(&mut work.graph, &mut work.passages, meter) {
                        *job = Constrain::Exclude(Exclude::zeroed());
                    }
                }
                Constrain::Exclude(exclude) => {
                    if exclude.step(work, meter)? {
                        self.outcome.is_memorised |= exclude.has_memorised();
                        self.job = Job::Count(Replay::zeroed());
                    }
                }
            }
        }
        Ok(())
    }
}

/// It has a frame of its own, so that the new job does not lie on the stack while others run.
#[inline(never)]
fn begin_search(job: &mut Constrain, open_ended: bool) {
    *job = Constrain::Search(Search::new(open_ended));
}
