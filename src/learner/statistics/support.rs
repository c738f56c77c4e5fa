//! The test of support: do two states allow the same continuations?
//!
//! Each symbol that only one side has seen multiplies an e-value, by as much as that is surprising
//! if the two are one state. Each symbol that both have seen lowers it.

use bytemuck::Zeroable;

use super::nats::{LN_2, NAT, Nats, decay, ln, softplus};
use super::{Pair, Row, Summary};
use crate::learner::tuning::*;
use crate::learner::work::quotient;

/// The logarithms of three e-values, which suit unrelated states, similar ones, and ones that
/// differ in a single place.
#[derive(Clone, Copy, Debug, Default, Zeroable)]
pub(in crate::learner) struct EValues {
    logs: [Nats; 3],
    /// The greatest surprise that a state had never seen one of our symbols, and the rows so far.
    novelty: Nats,
    rows: u32,
}

impl EValues {
    /// The evidence that the continuations differ.
    pub fn evidence(&self) -> Nats {
        self.logs[0].max(self.logs[1]).max(self.logs[2])
    }

    /// The evidence of the single most surprising symbol, which holds only once all rows are in.
    pub fn novelty(&self) -> Nats {
        self.novelty - ln(self.rows) - NOVELTY.nats()
    }

    /// Adds a row. It may stop as soon as the evidence is more than `enough`.
    pub fn add(&mut self, row: &Row, enough: Nats) {
        let summary = &row.summary;
        let Summary { totals, alone, .. } = summary;
        if totals.ours == 0 || totals.theirs == 0 {
            return;
        }
        self.rows += 1;
        if !summary.is_sparse && alone.ours > 0 {
            self.novelty = self.novelty.max(ln(totals.theirs) - ln(totals.ours));
        }
        let symbols = summary.listed + summary.unlisted.min(WIDE.count() / 2);
        self.bet(summary.depth, 0, -(symbols as Nats));
        if alone.ours + alone.theirs == 0 {
            return;
        }
        let chances = chances(row);
        for pair in row.pairs() {
            let surprise = match *pair {
                Pair { ours: 0, theirs } => {
                    surprise(theirs, totals.theirs, chances.ours.min(summary.fair))
                        + side(summary, false)
                }
                Pair { ours, theirs: 0 } => {
                    surprise(ours, totals.ours, chances.theirs) + side(summary, true)
                }
                _ => continue,
            };
            self.bet(summary.depth, temper(surprise), 1);
            if self.evidence() > enough {
                return;
            }
        }
    }

    /// Multiplies each e-value by one plus its odds times exp(`surprise`), to the power `times`.
    #[inline(always)]
    fn bet(&mut self, depth: u8, surprise: Nats, times: Nats) {
        let near = surprise - ODDS_PER_DEPTH.nats() * Nats::from(depth);
        let odds = [surprise, near + SIMILAR_ODDS.nats(), near + TWIN_ODDS.nats()];
        for (log, odds) in self.logs.iter_mut().zip(&odds) {
            *log = log.saturating_add(softplus(*odds) * times);
        }
    }
}

/// The logarithm of the prior that a one-sided symbol is on our side, or on theirs. Without it, two
/// sparse samples of one state would seem to differ in every symbol that was seen once.
fn side(summary: &Summary, is_ours: bool) -> Nats {
    let Pair { ours, mut theirs } = summary.alone;
    let mut free = FREE_SIDES.count().saturating_sub(ours + theirs);
    if summary.is_sparse {
        (theirs, free) = (theirs + summary.unlisted, 0);
    }
    let (alone, all) = (if is_ours { ours } else { theirs } + free, ours + theirs);
    if alone < all { ln(alone) - ln(all) } else { 0 }
}

/// How many fair chances each side had to see a symbol.
///
/// A side whose traffic crowds into one symbol had fewer than its visits. The symbols that both
/// have seen tell by how much: their typical ratio falls short of their total ratio.
fn chances(row: &Row) -> Pair {
    let Summary { listed, mut totals, alone, shared, .. } = row.summary;
    let symbols = listed - alone.ours - alone.theirs;
    if symbols > 1 {
        let ratio = ln(shared.ours) - ln(shared.theirs);
        // Half a count more on the smaller side, and its like on the other, calm small counts.
        let calm = ratio.max(0) - LN_2;
        let mut typical = 0;
        for pair in row.pairs().iter().filter(|pair| pair.ours > 0 && pair.theirs > 0) {
            typical += softplus(ln(pair.ours) - calm) - softplus(ln(pair.theirs) + ratio - calm);
        }
        let share = decay(quotient(typical.unsigned_abs(), symbols) as Nats);
        let visits = if typical < 0 { &mut totals.ours } else { &mut totals.theirs };
        *visits = ((u64::from(*visits) * u64::from(share)) >> 15) as u32;
    }
    totals
}

/// The surprise that a symbol was seen `count` times in `visits`, and never in `chances`: -ln of the
/// hypergeometric probability that all fell on one side.
pub(in crate::learner) fn surprise(count: u32, visits: u32, chances: u32) -> Nats {
    let (few, many) = (count.min(chances), count.max(chances));
    let all = (visits.saturating_add(chances).min(u32::MAX / 2 - 1) * 2 + 1).saturating_sub(few);
    let each = ln(all) - ln(all.saturating_sub(many.saturating_mul(2)));
    (u64::from(few) * each.max(0) as u64).min(1 << 30) as Nats
}

/// What a surprise counts for: all of it if it is small, and its logarithm if it is large.
pub(in crate::learner) fn temper(surprise: Nats) -> Nats {
    let knee = TEMPER.get();
    knee * (ln((surprise + knee * NAT).max(NAT) as u32) - ln((knee * NAT) as u32))
}

#[cfg(test)]
mod tests {
    use super::super::with_row;
    use super::*;

    fn evidence(counts: &[(u32, u32)]) -> Nats {
        let mut values = EValues::default();
        with_row(counts, |row| values.add(row, Nats::MAX));
        values.evidence()
    }

    #[test]
    fn surprise_is_that_of_the_hypergeometric_distribution() {
        for (count, visits, chances) in [(1, 1, 200), (3, 10, 10), (20, 100, 30), (5, 1000, 4000)] {
            let one = |i: u32| f64::from(visits - i) / f64::from(visits + chances - i);
            let exact: f64 = (0..count).map(|i| -libm::log(one(i))).sum();
            let got = f64::from(surprise(count, visits, chances)) / f64::from(NAT);
            assert!((got / exact - 1.).abs() < 0.02, "{got} is not {exact}");
        }
    }

    #[test]
    fn rates_alone_are_no_evidence() {
        assert!(evidence(&[(900, 10), (10, 900)]) < 0);
    }

    #[test]
    fn an_absence_weighs_more_the_more_chances_there_were() {
        let [few, some, many] = [2, 20, 200].map(|ours| evidence(&[(ours, 500), (0, 500)]));
        assert!(few < NAT && some > 5 * NAT && many > some, "{few} {some} {many}");
    }
}
