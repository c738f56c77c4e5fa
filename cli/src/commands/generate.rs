//! `posigram generate`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use posigram::Symbol;
use posigram::model::Sampler;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram_files::memory;

use super::cover;
use crate::console;
use crate::denis;
use crate::language::{self, Language};

const EXAMPLES: &str = "\
Examples:
  posigram generate model.json -n 100 --seed 7
  posigram generate model.json -n 100 --by-counts  traffic like that which it was learned from
  posigram generate model.json -n 100 --rejected   near misses, to test an implementation
  posigram generate model.json --cover             a suite that finds every fault of one";

/// How many edited traces may turn out to be accepted before the search for a near miss ends.
const ATTEMPTS: usize = 100_000;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton as .json, .dfa, .dot or .att, or a grammar as .json; `-` is standard input
    model: PathBuf,

    /// How many traces to print, one a line
    #[arg(short = 'n', long, default_value_t = 10)]
    count: u64,

    /// The same seed gives the same traces
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// Print near misses: rejected traces that are one edit away from an accepted one
    #[arg(long)]
    rejected: bool,

    /// Take each edge as often as the traces did [default: pick evenly]
    #[arg(long, conflicts_with = "rejected")]
    by_counts: bool,

    /// Print a conformance suite: an implementation with at most K more states that passes it has the
    /// model's language [default K: 0]
    #[arg(long, value_name = "K", num_args = 0..=1, require_equals = true, default_missing_value = "0",
        conflicts_with_all = ["count", "seed", "rejected", "by_counts", "source"])]
    cover: Option<u8>,

    #[command(flatten)]
    source: denis::SourceArgs,
}

pub fn run(args: &Args) -> Result<()> {
    let mut rng = Pcg32::seed_from_u64(args.seed);
    let mut out = console::stdout();
    if let Some(extra_states) = args.cover {
        cover::print(&crate::models::load(&args.model)?.view(), extra_states, &mut out)?;
    } else if args.source.is_chosen() {
        ensure!(
            !args.rejected && !args.by_counts,
            "--rejected and --by-counts work only with the plain walk"
        );
        let model = crate::models::load(&args.model)?;
        let mut emit = |trace: &[Symbol]| Ok(writeln!(out, "{}", model.symbols.line(trace))?);
        denis::generate(&args.source, model.view().dfa(), &mut rng, args.count, &mut emit)?;
    } else if args.by_counts {
        let model = crate::models::load(&args.model)?;
        let mut block = memory::block(Sampler::memory_for(model.view()))?;
        let sampler = Sampler::new(model.view(), &mut block).context("cannot draw by counts")?;
        for _ in 0..args.count {
            let trace = language::accepted(model.view(), || sampler.word(&mut rng).collect())?;
            writeln!(out, "{}", model.symbols.line(&trace))?;
        }
    } else {
        language::with(&args.model, |language| {
            (0..args.count).try_for_each(|_| {
                let rng = &mut rng;
                let trace = if args.rejected {
                    near_miss(language, rng)?
                } else {
                    language.generate(rng)?
                };
                Ok(writeln!(out, "{}", language.symbols().line(&trace))?)
            })
        })?;
    }
    Ok(out.flush()?)
}

/// An accepted trace with one symbol added, changed, dropped or swapped, so that it is rejected.
fn near_miss(language: &mut dyn Language, rng: &mut Pcg32) -> Result<Vec<Symbol>> {
    let alphabet = language.symbols().len();
    for _ in 0..if alphabet == 0 { 0 } else { ATTEMPTS } {
        let mut trace = language.generate(rng)?;
        let mut below = |bound: usize| (rng.next_u64() % bound as u64) as usize;
        let (at, symbol) = (below(trace.len() + 1), below(alphabet) as Symbol);
        match below(4) {
            0 => trace.insert(at, symbol),
            1 if at < trace.len() => trace[at] = symbol,
            2 if at < trace.len() => drop(trace.remove(at)),
            3 if at + 1 < trace.len() => trace.swap(at, at + 1),
            _ => continue,
        }
        if language.rejection(&trace)?.is_some() {
            return Ok(trace);
        }
    }
    bail!("found no near miss: the model accepts all, or nearly all, traces of its symbols")
}
