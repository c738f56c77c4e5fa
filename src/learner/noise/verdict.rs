//! The verdict on each rare edge: is its count more than noise would give it?
//!
//! The share of noise is that of the passages which are set aside, and those follow from the share.
//! So the estimate starts high, and is made again until it stays.

use super::survey::{Tally, visits};
use crate::learner::construction::workspace::Workspace;
use crate::learner::statistics::nats::{LN_2, NAT, Nats, decay, ln, surprise_of};
use crate::learner::store::graph::mark;
use crate::learner::tuning::*;
use crate::learner::work::Meter;

/// What sifting is told.
#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Terms {
    /// The share of the events that is noise, or zero if it is to be estimated.
    pub share: f32,
    /// The symbols and ends that have been fed, and those that compactions have set aside.
    pub events: u64,
    pub set_aside: u32,
    /// So many copies of a trace count as one.
    pub unit: u32,
}

/// The most times that it is made.
const ESTIMATES: u8 = 8;

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Verdicts {
    /// The logarithm of the share of noise.
    share: Nats,
    /// The passes over the edges that are left before the one that marks them.
    estimates: u8,
    next: u32,
    may_condemn: bool,
    /// An edge that was set aside has been taken back.
    pub has_acquitted: bool,
    set_aside: u32,
}

impl Verdicts {
    pub fn new(terms: &Terms, may_condemn: bool) -> Self {
        let (share, estimates) = match terms.share.to_bits() {
            0 => (-ln(FIRST_GUESS.count()), ESTIMATES),
            _ => (-surprise_of(terms.share), 0),
        };
        Self { share, estimates, next: 0, may_condemn, has_acquitted: false, set_aside: 0 }
    }

    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, terms: &Terms, meter: &mut Meter) -> bool {
        while meter.tick() {
            if self.next < work.graph.sizes.edges {
                meter.charge(8);
                self.judge(work, terms);
                self.next += 1;
            } else if self.estimates == 0 {
                return true;
            } else {
                let set_aside = self.set_aside.saturating_add(terms.set_aside);
                let shift = 32u32.saturating_sub(terms.events.leading_zeros());
                let events = ln((terms.events >> shift) as u32) + shift as Nats * LN_2;
                let share = (ln(set_aside) - events).min(-ln(MOST_NOISE.count()));
                let estimates = if share == self.share { 0 } else { self.estimates - 1 };
                *self = Self { share, estimates, next: 0, set_aside: 0, ..*self };
            }
        }
        false
    }

    fn judge(&mut self, work: &mut Workspace, terms: &Terms) {
        let edge = *work.graph.edge(self.next);
        let is_noise = match Tally::of(self.next, &mut work.passages) {
            Some(tally) if !tally.is_unexplained() => {
                let mean = tally.sum.checked_div(tally.repaired.into()).unwrap_or(0);
                let share = self.share + mean;
                let (all, node) = (visits(&edge, &work.graph), work.graph.node(edge.source));
                // Behaviour that has only lately begun is rare in all the traffic, but not in the log.
                let lately = (edge.weight.saturating_sub(edge.past), all.saturating_sub(node.past));
                !exceeds((edge.weight, all), share, terms) && !exceeds(lately, share, terms)
            }
            _ => false,
        };
        let passages = if is_noise { edge.weight } else { 0 };
        self.set_aside = self.set_aside.saturating_add(passages);
        if self.estimates == 0 && (self.may_condemn || !is_noise) {
            self.has_acquitted |= edge.has(mark::NOISE) && !is_noise;
            work.graph.edge_mut(self.next).marks =
                edge.marks & !mark::NOISE | (u8::from(is_noise) * mark::NOISE);
        }
    }
}

/// Whether so many passages in so many visits are plainly more than the logarithmic `share`. The
/// evidence is the likelihood ratio of two Poisson counts.
fn exceeds((passages, visits): (u32, u32), share: Nats, terms: &Terms) -> bool {
    let excess = ln(passages) - ln(visits) - share;
    let each = excess - NAT + 2 * decay(excess) as Nats;
    let independent = passages.checked_div(terms.unit).unwrap_or(0);
    excess > 0 && i64::from(independent) * i64::from(each) > NOISE_ODDS.nats().into()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether so many passages in 100,000 visits are more than noise of one in 1,000 gives.
    fn is_true(passages: u32, unit: u32) -> bool {
        let terms = Terms { share: 0., events: 0, set_aside: 0, unit };
        exceeds((passages, 100_000), -ln(1000), &terms)
    }

    #[test]
    fn an_edge_is_true_from_about_four_standard_deviations_above_the_noise() {
        assert_eq!(
            [1, 100, 135, 150, 5000].map(|it| is_true(it, 1)),
            [false, false, false, true, true]
        );
    }

    #[test]
    fn copies_of_a_file_are_no_further_evidence() {
        assert!(!is_true(150, 10) && is_true(300, 10));
    }
}
