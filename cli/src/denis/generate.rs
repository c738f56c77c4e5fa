//! `generate --source`.

use anyhow::{Context, Result, bail};
use posigram::denis::{Teacher, sources};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Symbol};
use posigram_files::memory::{self, show_size};

/// The flags of `generate` that choose a source of simple examples.
#[derive(clap::Args, Debug)]
#[group(skip)]
pub struct SourceArgs {
    /// How to draw. `simple` and `blind` are computable stand-ins for the distributions of Denis's
    /// paper, which cannot be computed
    #[arg(long, value_enum, default_value_t = Source::Walk)]
    source: Source,
}

#[derive(clap::ValueEnum, Clone, Copy, Debug, PartialEq, Eq)]
enum Source {
    /// A random walk
    Walk,
    /// Traces that have a short description given the automaton
    Simple,
    /// Traces that have a short description in themselves; the automaton only filters them
    Blind,
}

impl SourceArgs {
    /// Whether they choose another source than the plain walk.
    pub fn is_chosen(&self) -> bool {
        self.source != Source::Walk
    }
}

/// Room for the part of a trace that is left to chance. A longer one is drawn again.
const RANDOM_SYMBOLS: usize = 4096;

/// Passes `count` traces of the chosen source to `emit`. `dfa` is minimal.
pub fn generate(
    args: &SourceArgs,
    dfa: Dfa,
    rng: &mut Pcg32,
    count: u64,
    emit: &mut dyn FnMut(&[Symbol]) -> Result<()>,
) -> Result<()> {
    if dfa == Dfa::EMPTY {
        bail!(Error::EmptyLanguage);
    }
    let mut word = vec![0; 2 * dfa.states() + RANDOM_SYMBOLS];
    if args.source == Source::Blind {
        let edges = (0..=u16::MAX).take(dfa.states()).flat_map(|state| dfa.edges(state));
        let alphabet = edges.map(|edge| usize::from(edge.symbol) + 1).max().unwrap_or(1);
        return (0..count).try_for_each(|_| {
            let length = sources::blind(alphabet, |word| dfa.accepts(word), rng, &mut word);
            let length = length.ok().context(
                "the model accepts too few of the traces that are simple in themselves; \
                 use --source simple",
            )?;
            emit(&word[..length])
        });
    }
    let needed = Teacher::memory_for(dfa);
    if needed > memory::CEILING {
        let (needed, most) = (show_size(needed), show_size(memory::CEILING));
        bail!("--source simple would need {needed} for this model, and {most} is its limit");
    }
    let mut block = memory::block(needed)?;
    let teacher = Teacher::new(dfa, &mut block)?;
    (0..count).try_for_each(|_| {
        loop {
            let length = sources::simple(&teacher, rng, &mut word);
            if let Some(word) = word.get(..length) {
                return emit(word);
            }
        }
    })
}
