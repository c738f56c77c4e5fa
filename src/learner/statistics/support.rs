//! The test of support: do two states allow the same continuations?
//!
//! Each symbol that only one side has seen multiplies an e-value, by as much as that is surprising
//! if the two are one state. Each symbol that both have seen lowers it.

use super::nats::{LN_2, NAT, Nats, decay, ln, softplus};
use super::{Pair, Row};
use crate::learner::tuning::*;

/// The logarithms of three e-values, which suit unrelated states, similar ones, and ones that
/// differ in a single place.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct EValues {
    logs: [Nats; 3],
    /// The greatest surprise that a state had never seen one of our symbols, and the rows so far.
    novelty: Nats,
    rows: u32,
}

impl EValues {
    /// The evidence that the continuations differ.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn evidence(&self) -> Nats {
        self.logs[0].max(self.logs[1]).max(self.logs[2])
    }

    /// The evidence of the single most surprising symbol, which holds only once all rows are in.
    pub fn novelty(&self) -> Nats {
        self.novelty - ln(self.rows) - NOVELTY.nats()
    }

    /// Adds a row. It may stop as soon as the evidence is more than `enough`.
    pub fn add(&mut self, row: &Row, enough: Nats) {
        let Pair { ours, theirs } = row.totals;
        if ours == 0 || theirs == 0 {
            return;
        }
        self.rows += 1;
        if !row.is_sparse && row.pairs.iter().any(|pair| pair.theirs == 0) {
            self.novelty = self.novelty.max(ln(theirs) - ln(ours));
        }
        let far = ODDS_PER_DEPTH.nats() * Nats::from(row.depth);
        let odds = [0, SIMILAR_ODDS.nats() - far, TWIN_ODDS.nats() - far];
        let symbols = (row.pairs.len() as u32 + row.unlisted.min(WIDE.count() / 2)) as Nats;
        for (log, odds) in self.logs.iter_mut().zip(&odds) {
            *log = log.saturating_sub(softplus(*odds) * symbols);
        }
        let mut sides = None;
        for pair in row.pairs.iter().filter(|pair| pair.ours == 0 || pair.theirs == 0) {
            let [our, their] = sides.get_or_insert_with(|| sides_of(row));
            let (count, visits, side) = match pair.ours {
                0 => (pair.theirs, theirs, their),
                _ => (pair.ours, ours, our),
            };
            let surprise = temper(surprise(count, visits, side.missed) + side.share);
            for (log, odds) in self.logs.iter_mut().zip(&odds) {
                *log = log.saturating_add(softplus(odds + surprise));
            }
            if self.evidence() > enough {
                return;
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Side {
    /// The fair chances that the other side had to see a symbol of this one.
    missed: u32,
    /// The logarithm of the prior that a one-sided symbol is on this side. Without it, two sparse
    /// samples of one state would seem to differ in every symbol that was seen once.
    share: Nats,
}

/// Our side, and theirs.
fn sides_of(row: &Row) -> [Side; 2] {
    let mut alone = Pair { ours: 0, theirs: if row.is_sparse { row.unlisted } else { 0 } };
    for pair in row.pairs {
        alone.ours += u32::from(pair.theirs == 0);
        alone.theirs += u32::from(pair.ours == 0);
    }
    let all = alone.ours + alone.theirs;
    let free = if row.is_sparse { 0 } else { FREE_SIDES.count().saturating_sub(all) };
    let share = |alone: u32| (ln(alone + free) - ln(all)).min(0);
    let chances = chances(row);
    [
        Side { missed: chances.theirs, share: share(alone.ours) },
        Side { missed: chances.ours.min(row.fair), share: share(alone.theirs) },
    ]
}

/// How many fair chances each side had to see a symbol.
///
/// A side whose traffic crowds into one symbol had fewer than its visits. The symbols that both
/// have seen tell by how much: their typical ratio falls short of their total ratio.
fn chances(row: &Row) -> Pair {
    let shared = || row.pairs.iter().filter(|pair| pair.ours > 0 && pair.theirs > 0);
    let (mut symbols, mut sums) = (0u32, Pair::default());
    for pair in shared() {
        symbols += 1;
        sums = Pair {
            ours: sums.ours.saturating_add(pair.ours),
            theirs: sums.theirs.saturating_add(pair.theirs),
        };
    }
    if symbols < 2 {
        return row.totals;
    }
    let ratio = ln(sums.ours) - ln(sums.theirs);
    // Half a count more on the smaller side, and its like on the other, calm small counts.
    let calm = ratio.max(0) - LN_2;
    let typical: Nats = shared()
        .map(|pair| softplus(ln(pair.ours) - calm) - softplus(ln(pair.theirs) + ratio - calm))
        .sum();
    let skew = (typical.unsigned_abs() / symbols) as Nats;
    let shrink = |visits: u32| ((u64::from(visits) * u64::from(decay(skew))) >> 15) as u32;
    match typical {
        ..0 => Pair { ours: shrink(row.totals.ours), ..row.totals },
        _ => Pair { theirs: shrink(row.totals.theirs), ..row.totals },
    }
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
