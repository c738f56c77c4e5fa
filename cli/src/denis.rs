//! Denis's method in the command: `learn --method denis` and `generate --source`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use foldhash::HashMap;
use posigram::denis::{
    BadSetting, Learner, MAX_PHASE_ONE, PairSet, Plan, Progress, Refusal, Settings, Teacher, Word,
    sources,
};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Symbol};

use crate::console::{self, count};
use crate::files::OutputFile;
use crate::memory::{self, show_size};
use crate::model::Model;
use crate::symbols::{Symbols, excerpt};
use crate::traces::{Label, Trace, Traces};

/// The flags of `learn --method denis`.
#[derive(clap::Args, Debug)]
#[group(skip)]
#[command(next_help_heading = "With --method denis")]
pub struct LearnArgs {
    /// The most states that the model may have; Denis's method needs it, and skips traces longer
    /// than 2N-1
    #[arg(long, value_name = "N", help_heading = None)]
    pub max_states: Option<usize>,

    /// The share of traces that makes a prefix or a suffix frequent, such as 0.02
    /// [default: the paper's 1/(N log² N)]
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    threshold: Option<f64>,

    /// Also write the teaching set: on each line a prefix, a tab and a suffix
    #[arg(long, value_name = "FILE")]
    pub teaching_set: Option<PathBuf>,
}

impl LearnArgs {
    /// Whether a flag was given that no other method has.
    pub fn any_given(&self) -> bool {
        self.threshold.is_some() || self.teaching_set.is_some()
    }

    /// The settings for one letter and one draw in each phase, checked before any trace is read.
    pub fn settings(&self) -> Result<Settings> {
        let max_states = self.max_states.context(
            "--method denis needs --max-states N, the most states that the automaton can have",
        )?;
        let (threshold, phase_one, phase_two) = (self.threshold, Some(1), Some(1));
        let settings = Settings { threshold, phase_one, phase_two, ..Settings::new(max_states, 1) };
        match Plan::new(&settings) {
            Ok(_) => Ok(settings),
            Err(bad @ BadSetting::MaxStates) => bail!("--max-states: {bad}"),
            Err(bad) => bail!("--threshold: {bad}"),
        }
    }
}

/// Learns from `traces`, which can be read more than once, in `memory` bytes if that is given.
pub fn learn(args: &LearnArgs, traces: &Traces, memory: Option<usize>) -> Result<Model> {
    let settings = args.settings()?;
    let output = args.teaching_set.as_ref().map(|path| OutputFile::new(path, &traces.paths));
    let output = output.transpose()?;

    let mut sample = Sample { traces, symbols: Symbols::default() };
    let total = sample.draw(|_, _| Ok(()))?;
    let plan = share_out(total, Settings { alphabet: sample.symbols.len().max(1), ..settings })?;
    let mut block = memory::block(memory.unwrap_or(plan.memory().min(memory::CEILING)))?;
    let mut learner = Learner::new(&plan, &mut block).map_err(advise_on_memory)?;
    sample.draw(|_, trace| learner.push(trace.symbols).map_err(advise_on_memory))?;

    let pairs = spelled(learner.pairs()?);
    console::note(summary(&plan, learner.progress(), &pairs));
    let fault = match learner.model() {
        Ok(dfa) => match sample.rejected_by(dfa, &plan)? {
            None => {
                output.map(|file| file.write(listing(&pairs, &sample.symbols))).transpose()?;
                return Ok(Model::new(dfa, sample.symbols));
            }
            Some(rejected) => format!("the automaton rejects {rejected}"),
        },
        Err(Refusal::Flaw(flaw)) => {
            format!("{}: {}", Error::NoTeachingSet, flaw.describe(|x| sample.symbols.word(x)))
        }
        Err(Refusal::Error(Error::TooManyStates)) => {
            format!("the automaton has more than {}", count(settings.max_states, "state"))
        }
        Err(Refusal::Error(error)) => bail!(error),
    };
    bail!("{fault}\n{}", advice(sample.rarest(&pairs, &plan)?))
}

/// A prefix and a suffix.
type Pair = [Vec<Symbol>; 2];

/// The good traces of the input, which stand for the example oracle.
struct Sample<'a> {
    traces: &'a Traces,
    symbols: Symbols,
}

impl Sample<'_> {
    /// Passes each to `sink` with its rank, and says how many there are.
    fn draw(&mut self, mut sink: impl FnMut(u64, Trace) -> Result<()>) -> Result<u64> {
        let mut rank = 0;
        self.traces.for_each(&mut self.symbols, |trace| {
            if trace.label == Label::Good {
                sink(rank, trace)?;
                rank += 1;
            }
            Ok(())
        })?;
        Ok(rank)
    }

    /// The words of phase two that `dfa` rejects, if any, in words. Skipped ones count too.
    fn rejected_by(&mut self, dfa: Dfa, plan: &Plan) -> Result<Option<String>> {
        let (mut rejected, mut first) = (0u64, None);
        self.draw(|rank, Trace { symbols, place, names, .. }| {
            if rank >= plan.phase_one() && !dfa.accepts(symbols) {
                rejected += 1;
                first.get_or_insert_with(|| {
                    format!("`{}` at {place}", excerpt(&names.line(symbols)))
                });
            }
            Ok(())
        })?;
        Ok(first.map(|first| format!("{} of phase two, first {first}", count(rejected, "trace"))))
    }

    /// How often phase two drew the rarest word of `pairs`.
    fn rarest(&mut self, pairs: &[Pair], plan: &Plan) -> Result<Option<u64>> {
        let mut draws: HashMap<_, _> = pairs.iter().map(|pair| (pair.concat(), 0)).collect();
        self.draw(|rank, trace| {
            if let Some(times) = draws.get_mut(trace.symbols) {
                *times += u64::from(rank >= plan.phase_one());
            }
            Ok(())
        })?;
        Ok(draws.into_values().min())
    }
}

/// Gives phase one N1 of the `total` words or half of them, whichever is less.
pub fn share_out(total: u64, settings: Settings) -> Result<Plan> {
    if total < 2 {
        bail!("--method denis needs a good trace for each of its two phases, and found {total}");
    }
    // The formula's only way to fail is to ask for more words than can be counted.
    let formula = Plan::new(&Settings { phase_one: None, ..settings });
    let first = formula.map_or(u64::MAX, |plan| plan.phase_one()).min(total / 2).min(MAX_PHASE_ONE);
    Ok(Plan::new(&Settings { phase_one: Some(first), phase_two: Some(total - first), ..settings })?)
}

fn summary(plan: &Plan, progress: Progress, pairs: &[Pair]) -> String {
    format!(
        "Phase one took {}, and phase two {} for {}. Skipped {} of more than {}.",
        count(plan.phase_one(), "trace"),
        count(plan.phase_two(), "trace"),
        count(pairs.len(), "pair"),
        count(progress.skipped, "trace"),
        count(plan.longest_word(), "symbol"),
    )
}

fn advise_on_memory(error: Error) -> anyhow::Error {
    let Error::BlockTooSmall { needed } = error else { return error.into() };
    anyhow!(
        "the counters or the table do not fit in memory, and would in {} ({needed} bytes); \
         raise --memory, raise --threshold or lower --max-states",
        show_size(needed)
    )
}

/// What to change after a failure, given how often the rarest word of the set was drawn.
fn advice(rarest: Option<u64>) -> String {
    // A word that is due more often than this fails to come in under one run in twenty.
    const BY_CHANCE: u64 = 3;
    match rarest {
        Some(times @ ..=BY_CHANCE) => format!(
            "One pair rests on only {}, so others may be missing by chance: \
             give more traces, or raise --threshold.",
            count(times, "trace")
        ),
        _ => "No pair seems to be missing by chance, so the bounds are too tight: \
              raise --max-states, or lower --threshold."
            .into(),
    }
}

/// The pairs of `set`, shortest first.
fn spelled(set: PairSet) -> Vec<Pair> {
    let spell = |word: Word| {
        let mut symbols = vec![0; word.len()];
        word.copy_to(&mut symbols);
        symbols
    };
    let mut pairs = Vec::from_iter(set.iter().map(|(u, v)| [spell(u), spell(v)]));
    pairs.sort_by(|[u, v], [x, y]| (u.len(), u, v.len(), v).cmp(&(x.len(), x, y.len(), y)));
    pairs
}

fn listing(pairs: &[Pair], symbols: &Symbols) -> String {
    pairs.iter().map(|[u, v]| format!("{}\t{}\n", symbols.line(u), symbols.line(v))).collect()
}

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
