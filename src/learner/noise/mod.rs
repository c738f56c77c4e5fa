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

use self::prune::Prune;
use self::survey::Survey;
use self::verdict::Verdicts;
use super::construction::brief::Audits;
use super::construction::replay::{Findings, Replay, Selection};
use super::construction::sweep::{Start, Sweep};
use super::construction::workspace::Workspace;
use super::work::{Checked, Meter};

/// The audits of the construction before each sifting. An audit may lead noise to other states,
/// where it makes edges again, so the last rounds have none.
const ROUNDS: [Audits; 10] = {
    use Audits::*;
    [Rates, Rates, Rates, Support, Support, None, None, None, None, None]
};

/// What sifting is told.
#[derive(Clone, Copy, Debug)]
pub(super) struct Terms {
    /// The share of the events that is noise, or zero if it is to be estimated.
    pub share: f32,
    /// The symbols and ends that have been fed, and those that compactions have set aside.
    pub events: u64,
    pub set_aside: u32,
    /// So many copies of a trace count as one.
    pub unit: u32,
}

/// What sifting has found.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Sifted {
    /// The passages over the edges that are set aside.
    pub set_aside: u32,
    /// The present one of the [`ROUNDS`], and its audits.
    round: u8,
    pub audits: Audits,
}

impl Sifted {
    #[inline(always)]
    pub fn new(is_noisy: bool) -> Self {
        Self { audits: if is_noisy { ROUNDS[0] } else { Audits::All }, ..Self::default() }
    }

    fn later_rounds(&self) -> impl Iterator<Item = (u8, Audits)> + use<> {
        (0..).zip(ROUNDS).skip(usize::from(self.round) + 1)
    }

    /// Moves on to the next round, if one is needed. The audits by support always are.
    fn advance(&mut self, has_changed: bool) -> bool {
        let is_rough = self.audits == Audits::Rates;
        let is_needed = |audits| has_changed || is_rough && audits == Audits::Support;
        let next = self.later_rounds().find(|&(_, audits)| is_needed(audits));
        next.map(|next| (self.round, self.audits) = next).is_some()
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) enum Sift {
    #[default]
    Begin,
    Sweep(Sweep),
    Count(Replay, Findings),
    Survey(Survey),
    Judge(Verdicts),
    Prune(Prune),
}

impl Sift {
    /// Once it is done, says whether construction is to go on.
    #[inline(never)]
    pub fn run(
        &mut self,
        work: &mut Workspace,
        terms: &Terms,
        sifted: &mut Sifted,
        meter: &mut Meter,
    ) -> Checked<Option<bool>> {
        while meter.is_running() {
            match self {
                Self::Begin => *self = Self::Sweep(Sweep::new(Start::Past, work.graph.sizes, 0)),
                Self::Sweep(sweep) => {
                    if sweep.run(&mut work.graph, &mut work.passages, meter)? {
                        *self = Self::Count(Replay::default(), Findings::default());
                    }
                }
                Self::Count(replay, findings) => {
                    if replay.run(&mut work.course(findings, false), &Selection::COUNTS, meter)? {
                        *self = match sifted.later_rounds().next() {
                            Some(_) => Self::Survey(Survey::default()),
                            None => Self::Prune(Prune::default()),
                        };
                    }
                }
                Self::Survey(survey) => {
                    if survey.run(work, meter)? {
                        // A later round must be able to take back an edge that proves to be needed.
                        let may_condemn = sifted.later_rounds().nth(1).is_some();
                        *self = Self::Judge(Verdicts::new(terms, may_condemn));
                    }
                }
                Self::Judge(verdicts) => {
                    if verdicts.run(work, terms, meter)? {
                        *self = Self::Prune(Prune::new(verdicts.has_acquitted));
                    }
                }
                Self::Prune(prune) => {
                    if prune.run(&mut work.graph, meter)? {
                        sifted.set_aside = prune.set_aside;
                        return Ok(Some(sifted.advance(prune.has_changed)));
                    }
                }
            }
        }
        Ok(None)
    }
}
