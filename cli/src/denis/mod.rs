//! Denis's method in the command: `learn --method denis` and `generate --source`.

mod forecast;
mod generate;
mod sample;

use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, bail, ensure};
use posigram::denis::{BadSetting, Learner, PairSet, Plan, Refusal, Settings, Word};
use posigram::{Error, Symbol};
use posigram_files::files::OutputFile;
use posigram_files::memory::{self, show_size};
use posigram_files::model::Model;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::traces::{Label, Traces};

use self::forecast::Forecast;
pub use self::generate::{SourceArgs, generate};
pub use self::sample::Sample;

use crate::console::{self, count};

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
    /// [default: the highest that works]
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
        let (search, usual) = (threshold.is_none(), Settings::new(max_states, 1));
        let settings = Settings { threshold, phase_one, phase_two, search, ..usual };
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
    if let Some(file) = &output {
        let is_pair = |line: &str| line.matches('\t').count() == 1;
        file.replaces_only("a teaching set", |start| start.lines().take(1).all(is_pair))?;
    }

    let mut symbols = Symbols::default();
    let sample = Sample::read(traces, &mut symbols)?;
    let plan = share_out(sample.len(), Settings { alphabet: symbols.len().max(1), ..settings })?;
    let mut block = memory::block(memory.unwrap_or(memory::CEILING))?;
    let mut learner = Learner::new(&plan, &mut block).map_err(advise_on_memory)?;
    sample.draws().try_for_each(|trace| learner.push(trace)).map_err(advise_on_memory)?;

    let outcome = match learner.model() {
        Ok(dfa) => match sample.distinct().find(|trace| !dfa.accepts(trace)) {
            None => Ok(Model::new(dfa, symbols.clone())?),
            Some(trace) => Err(rejection(trace, traces, &mut symbols)?),
        },
        Err(Refusal::Flaw(flaw)) => {
            Err(format!("{}: {}", Error::NoTeachingSet, flaw.describe(|x| symbols.word(x))))
        }
        Err(Refusal::Error(Error::TooManyStates)) => {
            Err(format!("the automaton has more than {}", count(settings.max_states, "state")))
        }
        Err(Refusal::Error(Error::RejectsDrawnWords)) => {
            let trace = Vec::from_iter(learner.rejected_word().into_iter().flatten());
            Err(rejection(&trace, traces, &mut symbols)?)
        }
        Err(Refusal::Error(error)) => return Err(advise_on_memory(error)),
    };
    let pairs = spelled(learner.pairs()?);
    console::note(summary(&learner, pairs.len()));
    let model = outcome.map_err(|fault| {
        let preamble = if settings.search { "no threshold works; at this one, " } else { "" };
        anyhow!("{preamble}{fault}\n{}", advice(&sample, &settings))
    })?;
    output.map(|file| file.write(listing(&pairs, &symbols))).transpose()?;
    Ok(model)
}

/// A prefix and a suffix.
type Pair = [Vec<Symbol>; 2];

/// Shares `total` words between the phases.
pub fn share_out(total: u64, settings: Settings) -> Result<Plan> {
    ensure!(
        total >= 2,
        "--method denis needs a good trace for each of its two phases, and found {total}"
    );
    Ok(Plan::for_sample(&Settings { phase_one: None, ..settings }, total)?)
}

/// Says that the automaton rejects `rejected`, and where that first stands.
fn rejection(rejected: &[Symbol], traces: &Traces, symbols: &mut Symbols) -> Result<String> {
    let mut place = None;
    traces.for_each_counted(symbols, |trace| {
        if trace.label == Label::Good && trace.symbols == rejected {
            place.get_or_insert_with(|| format!(" at {}", trace.place));
        }
        Ok(())
    })?;
    let (trace, place) = (excerpt(&symbols.line(rejected)), place.unwrap_or_default());
    Ok(format!("the automaton rejects `{trace}`{place}"))
}

fn summary(learner: &Learner, pairs: usize) -> String {
    let plan = learner.plan();
    format!(
        "Phase one took {}, and phase two {} for {} at a threshold of {}. \
         Skipped {} of more than {}.",
        count(plan.phase_one(), "trace"),
        count(plan.phase_two(), "trace"),
        count(pairs, "pair"),
        two_digits(learner.threshold(), f64::round),
        count(learner.progress().skipped, "trace"),
        count(plan.longest_word(), "symbol"),
    )
}

/// A positive number, rounded to two significant digits.
pub(crate) fn two_digits(number: f64, round: fn(f64) -> f64) -> f64 {
    let exponent = number.log10().floor() as i32 - 1;
    let scale = 10f64.powi(exponent.abs());
    if exponent < 0 { round(number * scale) / scale } else { round(number / scale) * scale }
}

fn advise_on_memory(error: Error) -> anyhow::Error {
    let Error::BlockTooSmall { needed } = error else { return error.into() };
    anyhow!(
        "the counters or the table do not fit in memory, and would in {} ({needed} bytes); \
         raise --memory or lower --max-states",
        show_size(needed)
    )
}

/// What to change after a failure.
fn advice(sample: &Sample, settings: &Settings) -> String {
    let mut lines = Vec::new();
    if !settings.search {
        lines.push("Leave out --threshold, and one that works is searched for.".to_owned());
    }
    let Some(Forecast { states, traces }) = Forecast::new(sample, settings.max_states) else {
        lines.push("Give more traces, or raise --max-states.".to_owned());
        return lines.join("\n");
    };
    let found = format!("The default learner finds {} in these traces", count(states, "state"));
    if states > settings.max_states {
        lines.push(format!("{found}: raise --max-states."));
    } else if states < settings.max_states {
        lines.push(format!("{found}. If that is all, --max-states {states} needs fewer of them."));
    }
    let (given, is_bound_low) = (sample.len() as f64, states > settings.max_states);
    if traces > given || settings.search && !is_bound_low {
        // If there should have been enough, chance was against them.
        let enough = two_digits(traces.max(2. * given), f64::ceil);
        lines.push(format!(
            "Give more traces: about {} should do, where there are {}.",
            count(enough as u64, "trace"),
            indicatif::HumanCount(sample.len()),
        ));
    }
    lines.join("\n")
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
