//! The default learner on generated machines: how often is it exact?
//!
//!     cargo bench --bench exactness
//!
//! The output is a Markdown table; docs/figures.md explains it.

#[allow(dead_code)]
#[path = "../tests/learner/machines.rs"]
mod machines;

use machines::{Machine, random, sample, server};
use posigram::Symbol;
use posigram::learner::{Learner, Settings};
use posigram::memory::words;

const AMPLE: usize = 256 << 20;
const SEEDS: u64 = 20;

/// A name, and a machine for each seed.
type Family = (&'static str, fn(u64) -> Machine);

const FAMILIES: [Family; 4] = [
    ("Random, 12 states, 4 symbols", |seed| random(12, 4, seed)),
    ("Random, 50 states, 12 symbols", |seed| random(50, 12, seed)),
    ("Server, 6 states, 6 requests", |seed| server(6, 6, seed)),
    ("Server, 16 states, 8 requests", |seed| server(16, 8, seed)),
];

/// The columns of the table: traces, and bytes in the block.
const TRIALS: [(usize, usize); 6] = [
    (100, AMPLE),
    (1000, AMPLE),
    (10_000, AMPLE),
    (100_000, AMPLE),
    (100_000, 64 << 10),
    (100_000, 16 << 10),
];

fn main() {
    println!("| Machines | 100 traces | 1,000 | 10,000 | 100,000 | in 64 KiB | in 16 KiB |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for (name, machine) in FAMILIES {
        let mut exact = [0; TRIALS.len()];
        for machine in (0..SEEDS).map(machine) {
            let traces = sample(machine, 100_000);
            for (exact, (count, bytes)) in exact.iter_mut().zip(TRIALS) {
                *exact += u64::from(learns(machine, &traces[..count], bytes));
            }
        }
        println!("| {name} | {} |", exact.map(|n| format!("{}%", 100 * n / SEEDS)).join(" | "));
    }
}

fn learns(machine: Machine, traces: &[Vec<Symbol>], bytes: usize) -> bool {
    let mut block = vec![0; words(bytes)];
    let mut learner = Learner::new(&mut block, Settings::default()).expect("the block will do");
    traces.iter().for_each(|trace| learner.feed(trace).expect("the symbols are in range"));
    learner.model().is_ok_and(|model| model.dfa() == machine)
}
