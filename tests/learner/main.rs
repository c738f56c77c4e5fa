//! The default learner, on machines and traffic that are generated from seeds.

mod bounds;
mod contexts;
mod exactness;
mod labels;
mod machines;
mod mealy;
mod noise;
mod phases;
mod repeats;
mod snapshots;
mod streams;
mod trust;

use posigram::Symbol;
use posigram::learner::{Learner, Settings};
use posigram::memory::words;
use proptest::test_runner::{Config, RngSeed};

/// A block in which these tests forget nothing.
const AMPLE: usize = 4 << 20;

fn block(bytes: usize) -> Vec<u32> {
    vec![0; words(bytes)]
}

/// A learner with the default settings that has been fed `traces`.
fn taught<'a>(block: &'a mut [u32], traces: &[Vec<Symbol>]) -> Learner<'a> {
    let mut learner = Learner::new(block, Settings::default()).unwrap();
    traces.iter().for_each(|trace| learner.feed(trace).unwrap());
    learner
}

/// All that a model says, to compare it with another.
fn report(learner: &mut Learner) -> posigram::Result<(Vec<u8>, Vec<u32>, f32)> {
    let model = learner.model()?;
    let dfa = model.dfa();
    let counts = (0..dfa.states() as u16).flat_map(|state| {
        let edges = dfa.edges(state).map(move |edge| model.count(state, edge.symbol));
        edges.chain([model.end_count(state)])
    });
    Ok((dfa.as_bytes().to_vec(), counts.collect(), model.rejection_chance()))
}

fn seeded() -> Config {
    Config { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}
