//! The time to learn a machine from ever more traces, beside the time just to run them through it.
//!
//!     cargo bench --bench speed

#[allow(dead_code)]
#[path = "../tests/learner/machines.rs"]
mod machines;

use divan::Bencher;
use machines::{Machine, sample, server};
use posigram::learner::{Learner, Settings};
use posigram::memory::words;

const TRACES: [usize; 3] = [2000, 20_000, 200_000];

fn main() {
    divan::main();
}

fn machine() -> Machine {
    server(16, 8, 0)
}

#[divan::bench(args = TRACES, consts = [16, 262_144], sample_count = 5)]
fn learn<const KIB: usize>(bencher: Bencher, count: usize) {
    let (traces, mut block) = (sample(machine(), count), vec![0; words(KIB << 10)]);
    bencher.bench_local(|| {
        let mut learner = Learner::new(&mut block, Settings::default())?;
        traces.iter().try_for_each(|trace| learner.feed(trace))?;
        learner.model().map(|model| model.dfa().states())
    });
}

#[divan::bench(args = TRACES, sample_count = 5)]
fn run(bencher: Bencher, count: usize) {
    let (machine, traces) = (machine(), sample(machine(), count));
    bencher.bench_local(|| traces.iter().all(|trace| machine.accepts(trace)));
}
