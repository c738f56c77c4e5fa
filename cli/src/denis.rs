//! Denis's method in the command: `learn --method denis` and `generate --source`.

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail};
use posigram::denis::{
    BadSetting, Flaw, Learner, MAX_PHASE_ONE, PairSet, Plan, Progress, Refusal, Settings, Teacher,
    Word, sources,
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
    /// The most states that the automaton can have; traces longer than 2N-1 are skipped
    #[arg(long, value_name = "N")]
    max_states: Option<usize>,

    /// The share of traces that makes a prefix or a suffix frequent, such as 0.02
    /// [default: the paper's 1/(N log² N)]
    #[arg(long, value_name = "A", allow_negative_numbers = true)]
    threshold: Option<f64>,

    /// Also write the teaching set: on each line a prefix, a tab and a suffix
    #[arg(long, value_name = "FILE")]
    teaching_set: Option<PathBuf>,
}

impl LearnArgs {
    /// Whether any of them was given, which is an error with another method.
    pub fn any_given(&self) -> bool {
        self.max_states.is_some() || self.threshold.is_some() || self.teaching_set.is_some()
    }

    /// The settings for one letter and one draw in each phase, checked before any trace is read.
    fn settings(&self) -> Result<Settings> {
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

    let progress = learner.progress();
    console::note(summary(&plan, progress, learner.pairs()?));
    let dfa = learner.model().map_err(|refusal| advise(refusal, &settings, &sample.symbols))?;
    sample.check_phase_two(dfa, &plan)?;
    let model = Model::new(dfa, sample.symbols);
    if let Some(output) = output {
        output.write(listing(learner.pairs()?, &model.symbols))?;
    }
    Ok(model)
}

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

    /// Refuses an automaton that rejects any word of phase two, even one that T skipped.
    fn check_phase_two(&mut self, dfa: Dfa, plan: &Plan) -> Result<()> {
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
        let Some(first) = first else { return Ok(()) };
        bail!(
            "the automaton rejects {} of phase two, first {first}; \
             lower --threshold, or raise --max-states if the language may have more states",
            count(rejected, "trace")
        )
    }
}

/// Gives phase one N1 of the `total` words or half of them, whichever is less.
fn share_out(total: u64, settings: Settings) -> Result<Plan> {
    if total < 2 {
        bail!("--method denis needs a good trace for each of its two phases, and found {total}");
    }
    // The formula's only way to fail is to ask for more words than can be counted.
    let formula = Plan::new(&Settings { phase_one: None, ..settings });
    let first = formula.map_or(u64::MAX, |plan| plan.phase_one()).min(total / 2).min(MAX_PHASE_ONE);
    Ok(Plan::new(&Settings { phase_one: Some(first), phase_two: Some(total - first), ..settings })?)
}

fn summary(plan: &Plan, progress: Progress, set: PairSet) -> String {
    format!(
        "phase one took {} and phase two {}; {} had more than {}\nthe set has {}",
        count(plan.phase_one(), "trace"),
        count(plan.phase_two(), "trace"),
        count(progress.skipped, "skipped trace"),
        count(plan.longest_word(), "symbol"),
        count(set.iter().count(), "pair"),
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

fn advise(refusal: Refusal, settings: &Settings, symbols: &Symbols) -> anyhow::Error {
    const TOO_FEW: &str = "give more traces or raise --threshold, in case a word is missing from \
                           phase two by chance";
    const TOO_COARSE: &str = "lower --threshold or raise --max-states, in case a prefix or a suffix \
                              that the language needs was left out";
    match refusal {
        Refusal::Flaw(flaw) => {
            let [likely, other] = match flaw {
                Flaw::Conflict { .. } | Flaw::MissingPair { .. } => [TOO_FEW, TOO_COARSE],
                _ => [TOO_COARSE, TOO_FEW],
            };
            let flaw = flaw.describe(|symbol| symbols.word(symbol));
            anyhow!("{}: {flaw}\n  first {likely};\n  else {other}", Error::NoTeachingSet)
        }
        Refusal::Error(Error::TooManyStates) => anyhow!(
            "the automaton has more than {}; raise --max-states, or {TOO_FEW}",
            count(settings.max_states, "state")
        ),
        Refusal::Error(error) => error.into(),
    }
}

/// The pairs, one a line, shortest first.
fn listing(set: PairSet, symbols: &Symbols) -> String {
    let spell = |word: Word| (word.len(), symbols.line(&Vec::from_iter(word.symbols())));
    let mut pairs = Vec::from_iter(set.iter().map(|(u, v)| (spell(u), spell(v))));
    pairs.sort();
    pairs.iter().map(|((_, u), (_, v))| format!("{u}\t{v}\n")).collect()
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
