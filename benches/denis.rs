//! How often is T followed by A exact, after how many draws, and in how small a block?
//!
//!     cargo bench --bench denis -- SOURCE A N1 N2 RUNS TARGET.json...
//!
//! SOURCE is `simple` or `walk`. Each target gets its true number of states as n, and run i the
//! seed i. The output is a Markdown table; docs/denis.md explains its columns.

use std::collections::BTreeSet;
use std::error::Error as AnyError;
use std::path::Path;

use posigram::denis::{Learner, Plan, Settings, Teacher, sources};
use posigram::dfa::{Builder, Generator};
use posigram::memory::words;
use posigram::rand_core::SeedableRng;
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, State, Symbol};

type Result<T, E = Box<dyn AnyError>> = std::result::Result<T, E>;
type Source<'a> = &'a dyn Fn(&mut Pcg32, &mut [Symbol]) -> usize;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    let [source, a, phase_one, phase_two, runs, targets @ ..] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench denis -- SOURCE A N1 N2 RUNS TARGET.json...");
        return Ok(());
    };
    let (a, phase_one, phase_two) = (a.parse()?, phase_one.parse()?, phase_two.parse()?);
    let runs: u64 = runs.parse()?;

    println!("| Target | n | Exact | N2 for 95% | N1, N2 by formula | Block | Planned |");
    println!("|---|--:|--:|--:|--:|--:|--:|");
    for path in targets.iter().map(Path::new) {
        let (dfa, alphabet) = load(path).map_err(|error| format!("{}: {error}", path.display()))?;
        let teacher = Teacher::new(dfa, block(Teacher::memory_for(dfa)))?;
        let target = teacher.target();
        let walk = Generator::new(target, block(Generator::memory_for(target)))?;
        let source: Source = match source.as_str() {
            "simple" => &|rng, word| sources::simple(&teacher, rng, word),
            "walk" => &|rng, word| {
                let mut symbols = walk.word(rng).fuse();
                word.iter_mut().zip(&mut symbols).map(|(place, x)| *place = x).count()
                    + symbols.count()
            },
            other => return Err(format!("no source is called {other}").into()),
        };

        let formulas = Settings::new(target.states(), alphabet);
        let (threshold, phase_one, phase_two) = (Some(a), Some(phase_one), Some(phase_two));
        let plan = Plan::new(&Settings { threshold, phase_one, phase_two, ..formulas })?;
        let (bytes, mut settled) = in_smallest_block(|block| {
            (0..runs)
                .map(|seed| run(&plan, block, target, source, seed))
                .collect::<Result<Vec<_>, _>>()
        })?;
        settled.retain(Option::is_some);
        settled.sort();
        let enough = settled.get((runs as usize * 95).div_ceil(100).saturating_sub(1));
        println!(
            "| {} | {} | {}/{runs} | {} | {} | {} KiB | {} KiB |",
            path.file_stem().unwrap_or_default().display(),
            target.states(),
            settled.len(),
            enough.copied().flatten().map_or("-".into(), |draws| draws.to_string()),
            Plan::new(&formulas).map_or("-".into(), |paper| {
                format!("{:.0e}, {:.0e}", paper.phase_one() as f64, paper.phase_two() as f64)
            }),
            bytes / 1024,
            plan.memory().div_ceil(1024),
        );
    }
    Ok(())
}

/// One run. If its model is exact, the draws of phase two after which it stayed so, to a tenth.
fn run(
    plan: &Plan,
    block: &mut [u32],
    target: Dfa,
    source: Source,
    seed: u64,
) -> Result<Option<u64>, Error> {
    let (mut learner, mut rng) = (Learner::new(plan, block)?, Pcg32::seed_from_u64(seed));
    let mut word = vec![0; plan.longest_word() + 1];
    let (mut draws, mut settled) = (0, None);
    while draws < plan.phase_two() {
        draws = plan.phase_two().min(draws + draws / 10 + 10);
        for _ in learner.progress().drawn..plan.phase_one() + draws {
            let length = source(&mut rng, &mut word).min(word.len());
            learner.push(&word[..length])?;
        }
        let is_exact = learner.model().is_ok_and(|model| model == target);
        settled = settled.or(Some(draws)).filter(|_| is_exact);
    }
    Ok(settled)
}

/// Does `work` in the first of 1 KiB, 2 KiB, 4 KiB and so on that is enough, and says which.
fn in_smallest_block<T>(work: impl Fn(&mut [u32]) -> Result<T, Error>) -> Result<(usize, T)> {
    let mut bytes = 1024;
    loop {
        match work(&mut vec![0; words(bytes)]) {
            Err(Error::BlockTooSmall { .. }) => bytes *= 2,
            outcome => return Ok((bytes, outcome?)),
        }
    }
}

/// A JSON model whose start is state 0, and the size of its alphabet.
fn load(path: &Path) -> Result<(Dfa<'static>, usize)> {
    let mut json: serde_json::Value = serde_json::from_slice(&std::fs::read(path)?)?;
    let accepting: Vec<State> = serde_json::from_value(json["accept"].take())?;
    let edges: Vec<(State, String, State)> = serde_json::from_value(json["edges"].take())?;
    if json["start"] != 0 {
        return Err("the start is not state 0".into());
    }
    let letters = BTreeSet::from_iter(edges.iter().map(|(_, name, _)| name));
    let last = edges.iter().map(|&(from, _, to)| from.max(to)).max().unwrap_or(0);
    let states = usize::from(last) + 1;
    let mut builder = Builder::new(block(Builder::memory_for(states, edges.len())), states)?;
    for state in 0..=last {
        builder.state(accepting.contains(&state))?;
        for (_, name, to) in edges.iter().filter(|edge| edge.0 == state) {
            builder.edge(letters.range::<&String, _>(..name).count() as Symbol, *to)?;
        }
    }
    Ok((builder.finish()?, letters.len()))
}

fn block(bytes: usize) -> &'static mut [u32] {
    vec![0; words(bytes)].leak()
}
