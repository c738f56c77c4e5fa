//! How much a fixed set of examples proves about the grammar that was learned from it.

use super::Run;
use super::records::{EXAMPLES, HELD_OUT, RANDOM, USED};
use super::run::Judge;
use crate::grammar::generator::below;

/// With fewer examples than this, half of them would prove little, and be missed.
const WORTH_SPLITTING: u64 = 20;

impl Run<'_, '_> {
    /// Forgets which examples were used. If they are all that there is to test on, sets a random
    /// half aside until the hypothesis has passed every other test.
    pub(super) fn hold_out_examples(&mut self) {
        let splits =
            matches!(self.judge, Judge::Oracle(..)) && self.count(RANDOM) >= WORTH_SPLITTING;
        self.holding_out = splits;
        let mut next = EXAMPLES.next(self.store, None);
        while let Some(example) = next {
            let held = splits && example.is(RANDOM) && below(&mut self.rng, 2) == 0;
            EXAMPLES.reflag(self.store, example, USED | HELD_OUT, if held { HELD_OUT } else { 0 });
            next = EXAMPLES.next(self.store, next);
        }
    }

    /// The share of random examples that an accepted hypothesis may reject.
    pub(super) fn epsilon(&self) -> f64 {
        match self.judge {
            Judge::Teacher(_) => 0.0,
            Judge::Source(_, accuracy) => accuracy.epsilon,
            Judge::Oracle(_, accuracy) => {
                let held_out =
                    if self.count(HELD_OUT | USED) == 0 { self.count(HELD_OUT) } else { 0 };
                accuracy.epsilon_reached(self.count(RANDOM), self.count(RANDOM | USED), held_out)
            }
        }
    }

    /// The examples that have all these `flags`.
    fn count(&self, flags: u16) -> u64 {
        EXAMPLES.iter(self.store).filter(|example| example.is(flags)).count() as u64
    }
}
