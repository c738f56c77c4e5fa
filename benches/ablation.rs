//! What each tuned constant of the default learner is worth.
//!
//!     cargo bench --features tuning --bench ablation [NAME...]
//!
//! Each row switches one constant off, and learns the same generated machines again. The output is
//! a Markdown table; docs/figures.md explains it.

#[allow(dead_code)]
#[path = "../tests/learner/machines.rs"]
mod machines;

use std::time::Instant;

use machines::{Machine, frames, random, replayed, sample, server};
use posigram::Symbol;
use posigram::learner::{Learner, Settings, tuning};
use posigram::memory::words;

const AMPLE: usize = 64 << 20;

struct Case {
    machine: Machine,
    good: Vec<Vec<Symbol>>,
    bad: Vec<Vec<Symbol>>,
    bytes: usize,
    is_noisy: bool,
}

impl Case {
    fn new(machine: Machine, traces: usize) -> Self {
        let good = sample(machine, traces);
        Self { machine, good, bad: Vec::new(), bytes: AMPLE, is_noisy: false }
    }

    fn replayed(self) -> Self {
        Self { good: replayed(&self.good, 1), ..self }
    }

    /// Every fiftieth trace loses its second event.
    fn noisy(mut self) -> Self {
        for trace in self.good.iter_mut().step_by(50).filter(|trace| trace.len() > 1) {
            trace.remove(1);
        }
        Self { is_noisy: true, ..self }
    }

    /// Each trace without its second event is given as bad, where it is.
    fn labelled(self) -> Self {
        let long = self.good.iter().filter(|trace| trace.len() > 1);
        let edited = long.map(|trace| [&trace[..1], &trace[2..]].concat());
        Self { bad: edited.filter(|trace| !self.machine.accepts(trace)).collect(), ..self }
    }

    fn is_learned(&self, block: &mut [u32]) -> posigram::Result<bool> {
        let mut learner = Learner::new(&mut block[..words(self.bytes)], Settings::default())?;
        if self.is_noisy {
            learner.set_noise(None)?;
        }
        self.good.iter().try_for_each(|trace| learner.feed(trace))?;
        self.bad.iter().try_for_each(|trace| learner.feed_bad(trace))?;
        Ok(learner.model()?.dfa() == self.machine)
    }
}

fn columns() -> [(&'static str, Vec<Case>); 8] {
    let small = |seeds: u64| (0..seeds).flat_map(|seed| [random(16, 4, seed), server(6, 6, seed)]);
    let cases = |seeds, traces| small(seeds).map(move |machine| Case::new(machine, traces));
    let large =
        (0..2).flat_map(|seed| [random(50, 12, seed), server(16, 8, seed), server(4, 60, seed)]);
    [
        ("Few traces", cases(30, 120).collect()),
        ("More", cases(15, 600).collect()),
        ("Large", large.map(|machine| Case::new(machine, 40_000)).collect()),
        ("Deep", [10, 20, 40].map(|length| Case::new(frames(length), 100)).into()),
        ("Replayed", cases(5, 1000).map(Case::replayed).collect()),
        ("16 KiB", cases(5, 5000).map(|case| Case { bytes: 16 << 10, ..case }).collect()),
        ("Noisy", cases(3, 3000).map(Case::noisy).collect()),
        ("Labelled", cases(5, 100).map(Case::labelled).collect()),
    ]
}

fn main() {
    let names = Vec::from_iter(std::env::args().skip(1).filter(|name| !name.starts_with('-')));
    let (columns, mut block) = (columns(), vec![0; words(AMPLE)]);
    let heads = columns.each_ref().map(|(name, cases)| format!("{name}, of {}", cases.len()));
    println!("| Without | {} | Time |\n|---|{}", heads.join(" | "), "--:|".repeat(heads.len() + 1));

    let mut usual = None;
    let mut row = |name: &str| {
        let started = Instant::now();
        let exact = columns.each_ref().map(|(_, cases)| {
            cases.iter().filter(|case| case.is_learned(&mut block) == Ok(true)).count().to_string()
        });
        let seconds = started.elapsed().as_secs_f64();
        println!(
            "| {name} | {} | {:.1}× |",
            exact.join(" | "),
            seconds / *usual.get_or_insert(seconds)
        );
    };
    row("Nothing");
    for &(name, constant, off) in tuning::ALL {
        if names.is_empty() || names.iter().any(|wanted| wanted == name) {
            let value = constant.get();
            constant.set(off);
            row(&format!("`{name}`"));
            constant.set(value);
        }
    }
}
