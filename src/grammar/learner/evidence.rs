//! How much a fixed set of examples proves about the grammar that was learned from it.

use rand_pcg::Pcg32;

use super::queries::Judge;
use super::records::{EXAMPLES, HELD_OUT, RANDOM, USED};
use super::store::Store;
use crate::grammar::generator::below;

/// With fewer examples than this, half of them would prove little, and be missed.
const WORTH_SPLITTING: u64 = 20;

/// Forgets which examples were used. If they are all that there is to test on, sets a random half
/// aside until the hypothesis has passed every other test, and returns true.
pub(super) fn hold_out(store: &mut Store<'_>, judge: &Judge<'_>, rng: &mut Pcg32) -> bool {
    let splits = matches!(judge, Judge::Oracle(..)) && count(store, RANDOM) >= WORTH_SPLITTING;
    let mut next = EXAMPLES.next(store, None);
    while let Some(example) = next {
        let held = splits && example.is(RANDOM) && below(rng, 2) == 0;
        EXAMPLES.reflag(store, example, USED | HELD_OUT, if held { HELD_OUT } else { 0 });
        next = EXAMPLES.next(store, next);
    }
    splits
}

/// The share of random examples that an accepted hypothesis may reject.
pub(super) fn epsilon(store: &Store<'_>, judge: &Judge<'_>) -> f64 {
    let count = |flags| count(store, flags);
    match judge {
        Judge::Teacher(_) => 0.0,
        Judge::Source(_, accuracy) => accuracy.epsilon,
        Judge::Oracle(_, accuracy) => {
            let held_out = if count(HELD_OUT | USED) == 0 { count(HELD_OUT) } else { 0 };
            accuracy.epsilon_reached(count(RANDOM), count(RANDOM | USED), held_out)
        }
    }
}

/// The examples that have all these `flags`.
fn count(store: &Store<'_>, flags: u16) -> u64 {
    EXAMPLES.iter(store).filter(|example| example.is(flags)).count() as u64
}
