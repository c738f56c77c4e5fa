//! Noise: edges that only dropped, repeated, swapped or stray events have made are set aside.
//!
//! After construction the graph is *sifted*. The passages over each rare edge are [`survey`]ed for
//! [`repairs`], which say how often noise would have made that edge, and the [`verdict`] sets that
//! against its count. [`prune`] takes the target from each edge that is condemned, and what takes
//! that edge is no evidence. Then the graph is audited and sifted again, until no verdict changes.
//!
//! `docs/noise.md` gives the formulas.

mod prune;
mod repairs;
mod survey;
mod verdict;

use bytemuck::Zeroable;

use self::prune::Prune;
use self::survey::Survey;
pub(super) use self::verdict::Terms;
use self::verdict::Verdicts;
use super::construction::brief::Audits;
use super::construction::replay::Replay;
use super::construction::sweep::{Start, Sweep};
use super::construction::weights::Weights;
use super::construction::workspace::Workspace;
use super::work::Meter;

/// The audits of the construction before each sifting. An audit may lead noise to other states,
/// where it makes edges again, so the last rounds have none.
const ROUNDS: [Audits; 10] = {
    use Audits::*;
    [Rates, Rates, Rates, Support, Support, None, None, None, None, None]
};

pub(super) const FIRST_AUDITS: Audits = ROUNDS[0];

/// What sifting has found.
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(super) struct Sifted {
    /// The passages over the edges that are set aside.
    pub set_aside: u32,
    /// The present one of the [`ROUNDS`], and whether it has changed a verdict.
    round: u8,
    has_changed: bool,
}

impl Sifted {
    fn later_rounds(&self) -> impl Iterator<Item = (u8, Audits)> + use<> {
        (0..).zip(ROUNDS).skip(usize::from(self.round) + 1)
    }

    /// Moves on to the next round, if one is needed, and gives its audits. Those by support always are.
    pub fn advance(&mut self) -> Option<Audits> {
        let is_rough = ROUNDS.get(usize::from(self.round)) == Some(&Audits::Rates);
        let is_needed = |audits| self.has_changed || is_rough && audits == Audits::Support;
        let (round, audits) = self.later_rounds().find(|&(_, audits)| is_needed(audits))?;
        self.round = round;
        Some(audits)
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Sift {
    #[default]
    Begin,
    Sweep(Sweep),
    Count(Replay),
    Survey(Survey),
    Judge(Verdicts),
    Prune(Prune),
}

impl Sift {
    /// Works until the meter runs out, and says whether the round is over.
    #[inline(never)]
    pub fn run(
        &mut self,
        work: &mut Workspace,
        (terms, weights): (&Terms, &Weights),
        sifted: &mut Sifted,
        meter: &mut Meter,
    ) -> bool {
        while meter.is_running() {
            match self {
                Self::Begin => *self = Self::Sweep(Sweep::new(Start::Past, work.graph.sizes, 0)),
                Self::Sweep(sweep) => {
                    if sweep.step(&mut work.graph, &mut work.passages, meter) {
                        *self = Self::Count(Replay::zeroed());
                    }
                }
                Self::Count(replay) => {
                    if replay.run(work, weights, meter) {
                        *self = match sifted.later_rounds().next() {
                            Some(_) => Self::Survey(Survey::default()),
                            None => Self::Prune(Prune::new(false)),
                        };
                    }
                }
                Self::Survey(survey) => {
                    if survey.run(work, meter) {
                        // A later round must be able to take back an edge that proves to be needed.
                        let may_condemn = sifted.later_rounds().nth(1).is_some();
                        *self = Self::Judge(Verdicts::new(terms, may_condemn));
                    }
                }
                Self::Judge(verdicts) => {
                    if verdicts.run(work, terms, meter) {
                        *self = Self::Prune(Prune::new(verdicts.has_acquitted));
                    }
                }
                Self::Prune(prune) => {
                    if prune.run(&mut work.graph, meter) {
                        (sifted.set_aside, sifted.has_changed) =
                            (prune.set_aside, prune.has_changed);
                        return true;
                    }
                }
            }
        }
        false
    }
}
