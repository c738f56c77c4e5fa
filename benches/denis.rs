//! How many traces do T and A need to be exact with no threshold given, and do they ever err?
//!
//!     cargo bench --bench denis -- SOURCE RUNS SPARE KIB TARGET.json...
//!
//! SOURCE is `simple` or `walk`. Each target gets its true number of states plus SPARE as n, and a
//! block of KIB KiB. The traces double from 125 until 95% of the RUNS are exact, and run i has the
//! seed i. The output is a Markdown table; docs/denis.md explains its columns.

use std::collections::BTreeSet;
use std::error::Error as AnyError;
use std::path::Path;

use posigram::denis::{Learner, Plan, Settings, Teacher, sources};
use posigram::dfa::{Builder, Generator};
use posigram::memory::words;
use posigram::rand_core::SeedableRng;
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, State, Symbol};

type Result<T, E = Box<dyn AnyError>> = std::result::Result<T, E>;
type Source<'a> = &'a dyn Fn(&mut Pcg32, &mut [Symbol]) -> usize;

/// The most traces that are tried.
const MOST: u64 = 2_000_000;

fn main() -> Result<()> {
    let arguments = Vec::from_iter(std::env::args().skip(1).filter(|arg| arg != "--bench"));
    let [source, runs, spare, kib, targets @ ..] = &arguments[..] else {
        eprintln!("usage: cargo bench --bench denis -- SOURCE RUNS SPARE KIB TARGET.json...");
        return Ok(());
    };
    let (runs, spare): (u64, usize) = (runs.parse()?, spare.parse()?);
    let memory = block(kib.parse::<usize>()? << 10);

    println!("| Target | n | Traces | Exact | Wrong, by traces | N2 by formula |");
    println!("|---|--:|--:|--:|---|--:|");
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

        let settings =
            Settings { search: true, ..Settings::new(target.states() + spare, alphabet) };
        let (mut traces, mut wrong) = (125, Vec::new());
        let exact = loop {
            let plan = Plan::for_sample(&settings, traces)?;
            let answers = (0..runs).filter_map(|seed| run(&plan, memory, target, source, seed));
            let (exact, inexact): (Vec<_>, Vec<_>) = answers.partition(|&is_exact| is_exact);
            if !inexact.is_empty() {
                wrong.push(format!("{} at {traces}", inexact.len()));
            }
            if exact.len() as u64 * 100 >= runs * 95 || traces == MOST {
                break exact.len();
            }
            traces = MOST.min(2 * traces);
        };
        println!(
            "| {} | {} | {traces} | {exact}/{runs} | {} | {} |",
            path.file_stem().unwrap_or_default().display(),
            settings.max_states,
            wrong.join(", "),
            Plan::new(&settings).map_or("-".into(), |it| format!("{:.0e}", it.phase_two() as f64)),
        );
    }
    Ok(())
}

/// One run. If it gives a model, whether that is exact.
fn run(plan: &Plan, block: &mut [u32], target: Dfa, source: Source, seed: u64) -> Option<bool> {
    let (mut learner, mut rng) = (Learner::new(plan, block).ok()?, Pcg32::seed_from_u64(seed));
    let mut word = [0; 1024];
    for _ in 0..learner.progress().remaining {
        let length = source(&mut rng, &mut word);
        learner.push(word.get(..length)?).ok()?;
    }
    Some(learner.model().ok()? == target)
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
