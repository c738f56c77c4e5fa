//! Learning with the default learner.

use std::borrow::Cow;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::HumanCount;
use posigram::Symbol;
use posigram::learner::{Learner, Settings, Stats};
use posigram::model::Mode;
use posigram_files::memory::{self, advise, show_size};
use posigram_files::model::Model;
use posigram_files::state;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::traces::{Label, Piece, Traces};

use super::contradictions::BadTraces;
use super::mealy::Requests;
use super::{live, noise, per, timing, values};
use crate::console::{self, count};
use crate::models::Outputs;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Where a trace stops says nothing: accept every start of an accepted trace
    #[arg(long)]
    open_ended: bool,

    /// Some events are lost, repeated, swapped or stray: leave out what they explain. SHARE is
    /// their share of all events, such as 0.001 [default: estimated]
    #[arg(long, value_name = "SHARE", require_equals = true, value_parser = noise::parse_share)]
    noise: Option<Option<f32>>,

    /// Learn a Mealy machine: each symbol is a request, SEPARATOR and its response, and a state has
    /// one response to each request [default separator: /]
    #[arg(long, value_name = "SEPARATOR", num_args = 0..=1, require_equals = true, default_missing_value = "/", conflicts_with = "per")]
    mealy: Option<String>,

    /// Resume from FILE if it exists, and afterwards save there all that the learner knows
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,

    /// About the chance that a test splits a state by mistake; a lower one merges more [default:
    /// 0.05]
    #[arg(long, value_parser = parse_risk, allow_negative_numbers = true)]
    risk: Option<f32>,

    /// `--max-states`, which is declared with Denis's flags.
    #[arg(skip)]
    pub max_states: Option<usize>,

    #[command(flatten)]
    live: live::Args,
}

impl Args {
    pub fn any_given(&self) -> bool {
        self.open_ended
            || self.state.is_some()
            || self.risk.is_some()
            || self.mealy.is_some()
            || self.noise.is_some()
            || self.live.any_given()
    }

    /// `base`, with what the flags say.
    fn settings(&self, base: Settings) -> Settings {
        Settings {
            open_ended: self.open_ended || base.open_ended,
            risk: self.risk.unwrap_or(base.risk),
        }
    }

    /// A new or resumed learner as the flags set it up, and the names of its symbols.
    fn prepare<'a>(
        &self,
        block: &'a mut [u32],
        is_stream: bool,
    ) -> Result<(Learner<'a>, Option<Symbols>)> {
        let (mut learner, names) = self.start(block, is_stream)?;
        if let Some(states) = self.max_states {
            ensure!(states > 0, "--max-states must be at least 1");
            learner.set_max_states(states)?;
        }
        self.noise.map(|share| learner.set_noise(share)).transpose()?;
        Ok((learner, names))
    }

    /// A new or resumed learner, and the names of its symbols unless it comes from a device.
    fn start<'a>(
        &self,
        block: &'a mut [u32],
        is_stream: bool,
    ) -> Result<(Learner<'a>, Option<Symbols>)> {
        if let Some(path) = &self.state {
            let failure = || format!("cannot resume from {}", path.display());
            if let Some(saved) = state::read(path).with_context(failure)? {
                let (learner, names) = state::resume(block, &saved).with_context(failure)?;
                let settings @ Settings { open_ended, risk } = learner.settings();
                ensure!(self.settings(settings) == settings, {
                    let (failure, with) = (failure(), if open_ended { "with" } else { "without" });
                    format!("{failure}: it was begun {with} --open-ended and with --risk {risk}")
                });
                return Ok((learner, names));
            }
        }
        let learner = Learner::new(
            block,
            self.settings(Settings { open_ended: is_stream, ..Settings::default() }),
        )
        .map_err(advise)?;
        Ok((learner, Some(Symbols::default())))
    }
}

fn parse_risk(text: &str) -> Result<f32, String> {
    let (least, most) = (Settings::LEAST_RISK, Settings::MOST_RISK);
    let risk = text.parse().ok().filter(|risk| (least..=most).contains(risk));
    risk.ok_or_else(|| format!("it must be a number from {least:e} to {most}"))
}

pub fn run(
    args: &Args,
    traces: &mut Traces,
    memory: Option<usize>,
    outputs: &Outputs,
) -> Result<()> {
    let _turn = args.state.as_deref().map(|path| state::lock(path, console::note)).transpose()?;
    let mut block =
        memory::block(memory.unwrap_or(memory::CEILING)).context("pass a smaller --memory")?;
    let is_stream = args.live.is_stream(traces);
    if let Some(field) = &args.live.per {
        let (model, stats) = per::learn(traces, (field, is_stream), &mut block, |block| {
            Ok(args.prepare(block, is_stream)?.0)
        })?;
        return outputs.write(&complete(
            args,
            model,
            (stats, 0),
            (is_stream, args.noise.is_some()),
            traces,
        )?);
    }
    let (mut learner, names) = args.prepare(&mut block, is_stream)?;
    let is_stream = args.live.confirm(is_stream, &learner)?;
    let (has_names, is_noisy) = (names.is_some(), learner.allows_for_noise());
    let mut symbols = names.unwrap_or_default();

    let mut requests = Requests::new(args.mealy.as_deref(), &learner, has_names)?;
    let numbers = (!has_names).then(Vec::new);
    let mut feeder = Feeder {
        stream: is_stream
            .then(|| live::Feeder::new(if has_names { symbols.len() } else { usize::MAX })),
        learner: &mut learner,
        numbers,
        whole: Vec::new(),
        bad_traces: BadTraces::new(is_noisy),
        unknown: 0,
    };
    let readings = traces.for_each_piece(&mut symbols, |piece| {
        requests.as_mut().map_or(Ok(()), |all| all.update(piece.names, feeder.learner))?;
        feeder.take(piece)
    })?;
    let Feeder { bad_traces, unknown, .. } = feeder;
    readings.iter().for_each(console::note);
    ensure!(
        learner.stats().symbols + learner.stats().traces > 0,
        "there is no good trace to learn from"
    );
    for trace in bad_traces.check(traces, &mut symbols, learner.settings().open_ended)? {
        learner.feed_bad(&trace).map_err(advise)?;
    }

    let progress = console::bar("learning", 1000);
    let model = match requests {
        Some(requests) => requests.model(&mut learner, traces, symbols)?,
        None => {
            learner.request_model().map_err(advise)?;
            while learner.step(1 << 12).map_err(advise)? {
                progress.set_position(learner.progress().into());
            }
            let model = learner.model().map_err(advise)?;
            if has_names { Model::of(model, symbols)? } else { Model::copy(model)? }
        }
    };
    drop(progress);
    let model = complete(args, model, (learner.stats(), unknown), (is_stream, is_noisy), traces)?;

    // A run that fails can be repeated without counting its traces twice, and a closed pipe, which
    // is no failure, loses nothing.
    let written = outputs.write(&model);
    if let Some(path) = &args.state
        && written.as_ref().err().is_none_or(console::is_closed_pipe)
    {
        state::write(path, &learner, has_names.then_some(&model.symbols))?;
    }
    written
}

/// Adds to a learned model what the flags ask for, and tells of it.
fn complete(
    args: &Args,
    mut model: Model,
    (stats, unknown): (Stats, u64),
    (is_stream, is_noisy): (bool, bool),
    traces: &mut Traces,
) -> Result<Model> {
    if args.open_ended {
        model = model.with(model.view().with_mode(Mode::OpenEnded))?;
    }
    args.live.complete(&mut model, is_stream, traces)?;
    report(&model, stats, unknown);
    values::warn(&model);
    if is_noisy {
        noise::report(&model, stats, traces)?;
    } else {
        noise::hint(&model);
    }
    if args.live.timing { timing::fit(model, traces) } else { Ok(model) }
}

/// Passes each piece of a trace on as its label says.
struct Feeder<'a, 'b> {
    learner: &'a mut Learner<'b>,
    /// For a device's learner: the number that each symbol's name spells.
    numbers: Option<Vec<Symbol>>,
    /// The trace so far, if it is bad or has a count. The learner takes those whole.
    whole: Vec<Symbol>,
    stream: Option<live::Feeder>,
    bad_traces: BadTraces,
    unknown: u64,
}

impl Feeder<'_, '_> {
    fn take(&mut self, piece: Piece) -> Result<()> {
        if let Some(stream) = &mut self.stream {
            let symbols = for_learner(&mut self.numbers, piece.symbols, piece.names)?;
            return stream.take(self.learner, piece, &symbols);
        }
        match piece.label {
            Label::Good if piece.count == 1 => {
                let symbols = for_learner(&mut self.numbers, piece.symbols, piece.names)?;
                if piece.last {
                    return self.learner.feed(&symbols).map_err(advise);
                }
                symbols.iter().try_for_each(|&symbol| self.learner.push(symbol)).map_err(advise)?;
            }
            Label::Good | Label::Bad => {
                self.whole.extend_from_slice(piece.symbols);
                if piece.last {
                    let symbols = for_learner(&mut self.numbers, &self.whole, piece.names)?;
                    if piece.label == Label::Bad {
                        let is_held = self.bad_traces.add(&self.whole, &symbols, piece.place);
                        if is_held { Ok(()) } else { self.learner.feed_bad(&symbols) }
                    } else {
                        feed_counted(self.learner, &symbols, piece.count)
                    }
                    .map_err(advise)?;
                    self.whole.clear();
                }
            }
            Label::Unknown => self.unknown += if piece.last { piece.count } else { 0 },
        }
        Ok(())
    }
}

/// The library counts in 32 bits.
pub fn feed_counted(learner: &mut Learner, trace: &[Symbol], count: u64) -> posigram::Result<()> {
    let (wholes, rest) = (count / u64::from(u32::MAX), count % u64::from(u32::MAX));
    (0..wholes).try_for_each(|_| learner.feed_counted(trace, u32::MAX))?;
    learner.feed_counted(trace, rest as u32)
}

/// `symbols` as they are or, for a device's learner, as the numbers that their names spell.
fn for_learner<'a>(
    numbers: &mut Option<Vec<Symbol>>,
    symbols: &'a [Symbol],
    names: &Symbols,
) -> Result<Cow<'a, [Symbol]>> {
    let Some(numbers) = numbers else { return Ok(symbols.into()) };
    for name in names.names().skip(numbers.len()) {
        numbers.push(name.parse().with_context(|| {
            format!(
                "a device's snapshot has no names, so `{}` must be a symbol's number",
                excerpt(name)
            )
        })?);
    }
    Ok(symbols.iter().map(|&symbol| numbers[usize::from(symbol)]).collect())
}

fn report(model: &Model, stats: Stats, unknown: u64) {
    let mut given =
        format!("{} of {}", count(stats.traces, "good trace"), count(stats.symbols, "event"));
    if model.view().mode() == Mode::Stream {
        given = format!("a stream of {}", count(stats.symbols, "event"));
    }
    if stats.bad_traces > 0 {
        given += &format!(", and {}", count(stats.bad_traces, "bad trace"));
    }
    let skipped = if unknown > 0 {
        format!("; skipped {} labelled unknown", HumanCount(unknown))
    } else {
        String::new()
    };
    console::note(format_args!("Learned {} from {given}{skipped}.", model.size()));

    let forgotten = match stats.forgotten {
        0 if stats.lost > 0 => format!(
            "about {} after a gap could not be placed, so the model may reject them",
            count(stats.lost, "event")
        ),
        0 => "nothing was forgotten".to_owned(),
        events if stats.lost == 0 => format!("forgot the detail of {}", count(events, "event")),
        events => format!(
            "forgot the detail of {}, so the model may reject some of these traces",
            count(events, "event")
        ),
    };
    console::note(format_args!("Memory: {} used; {forgotten}.", show_size(stats.memory_used)));

    let thin = count(model.view().thin_edges(), "thin edge");
    let chance = model.view().rejection_chance();
    let odds = match chance {
        0.001.. => format!("{:.1}%", 100.0 * chance),
        _ => format!("1 in {}", HumanCount(chance.recip() as u64)),
    };
    let next = if model.view().is_per_event() { "event" } else { "good trace" };
    console::note(format_args!(
        "Trust: {thin}; the chance that the next {next} is rejected is about {odds}."
    ));

    if stats.bounded {
        console::note(
            "warning: to stay within --max-states, states were merged that differ, \
             so the model accepts too much",
        );
    }
    if stats.crowded {
        console::note(
            "warning: the automaton outgrew the memory, so states were merged that differ, \
             and the model accepts too much; pass a larger --memory",
        );
    }
    if let Some((one, other)) = model.symbols.lookalikes() {
        let (one, other) = (excerpt(one), excerpt(other));
        console::note(format_args!(
            "warning: `{one}` and `{other}` look alike, and count as two symbols"
        ));
    }
}
