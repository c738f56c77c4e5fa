//! `examples/firmware/run` for a live bus.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use posigram::Symbol;
use posigram_board::bus::{News, Settings};
use posigram_board::costs;
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::Input;
use posigram_board::report::Report;
use posigram_cli::console::{count, note};
use posigram_files::live::{Clock, key_name, keys_of};
use posigram_files::model::Model;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::traces::Traces;

/// With nothing else to tell it when, the board learns until this chance of an alarm on an event.
const TRUST: f32 = 0.01;

const MICROSECOND: u32 = 1000;

#[derive(clap::Args)]
#[group(skip)]
#[command(next_help_heading = "A live bus")]
pub struct Args {
    /// Send events at their times, with no flow control [default: for a CAN log with no cases]
    #[arg(long)]
    stream: bool,

    /// Learn a machine for each `id`, `source` or `pgn` of a CAN log
    #[arg(long, value_name = "FIELD", conflicts_with = "model")]
    per: Option<String>,

    /// Also learn timing
    #[arg(long, conflicts_with = "model")]
    timing: bool,

    /// The events in a second, where the file has no times
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    rate: u32,

    /// The most edges that the board's monitor has room for
    #[arg(long, default_value_t = 128)]
    edges: u32,
}

impl Args {
    /// Whether the traffic is to come as a live bus.
    pub fn apply_to(&self, traces: &Traces) -> Result<bool> {
        let mut is_stream = traces.are_frames();
        if is_stream {
            traces.for_each_piece(&mut Symbols::default(), |piece| {
                is_stream &= piece.place.trace == 1 && piece.place.case.is_none();
                Ok(())
            })?;
        }
        Ok(is_stream || self.stream || self.timing || self.per.is_some())
    }

    fn sender_mask(&self, has_keys: bool) -> Result<u32> {
        ensure!(
            has_keys || self.per.is_none(),
            "on a board, --per needs CAN identifiers as events"
        );
        Ok(match self.per.as_deref() {
            None => 0,
            Some("id") => u32::MAX,
            Some("source") => 0xFF,
            Some("pgn") => 0x03FF_FF00,
            Some(_) => bail!("a board tells senders by `id`, `source` or `pgn`"),
        })
    }
}

/// Frames whose identifiers are still symbols, and where each came from.
#[derive(Default)]
struct Recording {
    symbols: Symbols,
    news: Vec<News>,
    places: Vec<(String, Symbol)>,
}

impl Recording {
    fn read(&mut self, traces: &mut Traces, rate: u32) -> Result<()> {
        traces.options.extras.times = true;
        let (mut clock, mut latest, mut position) = (Clock::new(MICROSECOND), 0, 0);
        traces.for_each_piece(&mut self.symbols, |piece| {
            if piece.first {
                self.news.push(News::Gap);
                clock.restart();
                position = 0;
            }
            let elapsed = clock.ticks(piece.time).wrapping_sub(latest);
            latest = latest.wrapping_add(elapsed);
            for &symbol in piece.symbols {
                position += 1;
                let (micros, place) = match piece.time {
                    Some(_) => (elapsed, piece.place.to_string()),
                    None => (1_000_000 / rate, format!("{}: position {position}", piece.place)),
                };
                self.news.push(News::Frame(symbol.into(), micros));
                self.places.push((place, symbol));
            }
            Ok(())
        })?;
        Ok(())
    }

    /// The same with `keys` in place of symbols.
    fn with(&self, keys: &[u32]) -> Vec<News> {
        let raw = |&news| match news {
            News::Frame(symbol, micros) => News::Frame(keys[symbol as usize], micros),
            other => other,
        };
        self.news.iter().map(raw).collect()
    }

    fn numbers(&self) -> Vec<u32> {
        (0..self.symbols.len() as u32).collect()
    }

    fn name(&self, keys: &[u32], key: u32) -> String {
        let symbol = keys.iter().position(|&known| known == key);
        symbol.map_or(key_name(key), |symbol| self.symbols.name(symbol as Symbol).to_owned())
    }
}

/// Gives the number of alarms.
pub fn learn(mut args: crate::Args) -> Result<usize> {
    let outputs = args.output.prepare(&[&*args.traces.paths, &args.watch].concat())?;
    let (mut recording, are_frames) = (Recording::default(), args.traces.are_frames());
    recording.read(&mut args.traces, args.live.rate)?;
    let symbols = recording.symbols.len();
    ensure!(symbols > 0, "there is no event to learn from");
    let trust = args.trust.or(args.watch.is_empty().then_some(TRUST));
    if args.live.timing && trust.is_none() {
        recording.news.insert(recording.news.len() / 2, News::Advance);
    }
    if !args.watch.is_empty() {
        recording.news.push(News::Watch);
        args.traces = args.traces.with_paths(args.watch.clone());
        recording.read(&mut args.traces, args.live.rate)?;
    }

    let raw = keys_of(&recording.symbols).filter(|_| are_frames);
    let sender_mask = args.live.sender_mask(raw.is_some())?;
    let keys = raw.clone().unwrap_or_else(|| recording.numbers());
    let senders: HashSet<_> = keys[..symbols].iter().map(|key| key & sender_mask).collect();
    let settings = Settings {
        sender_mask,
        timing: args.live.timing,
        one_in: trust.map_or(0, |chance| chance.recip().round() as u32),
        keys: symbols as u32,
        senders: senders.len() as u32,
        edges: args.live.edges,
        learner: args.memory.unwrap_or(0) as u32,
    };
    let firmware = Firmware::build(Program::Live, args.board)?;
    let input = Input::watcher(settings).bus(args.board, &recording.with(&keys));
    let report =
        firmware.run(&input, &[]).context("--edges and --memory divide the board's RAM")?;

    let view = posigram::Model::load(&report.live.model)?;
    let names = Symbols::from_names(view.keys().map(|key| recording.name(&keys, key)))?;
    let model = Model::of(if raw.is_some() { view } else { view.with_keys(&[])? }, names)?;
    let (learned, skipped) = (count(report.live.learned, "event"), report.live.skipped);
    note(format_args!(
        "Learned {} from {learned}, of which the learner skipped {skipped}.",
        model.size()
    ));
    outputs.write(&model)?;
    conclude(&args, &firmware, &report, &recording, &keys)
}

/// Watches with a model in flash, and gives the number of alarms.
pub fn watch(mut args: crate::Args, model: Model) -> Result<usize> {
    ensure!(
        model.view().tick_nanos().is_none_or(|nanos| nanos == MICROSECOND),
        "the board counts microseconds, and this model does not"
    );
    let has_keys = model.view().keys().len() > 0;
    ensure!(
        has_keys || model.view().sender_field().is_none(),
        "on a board, senders need CAN identifiers as events"
    );
    let symbols = if has_keys { Symbols::default() } else { model.symbols.clone() };
    let mut recording = Recording { symbols, ..Recording::default() };
    recording.read(&mut args.traces, args.live.rate)?;
    let keys = if has_keys { keys_of(&recording.symbols) } else { Some(recording.numbers()) };
    let keys = keys.context("the model is of CAN identifiers, and these events are not")?;

    let model = model.with(model.view().with_mode(posigram::model::Mode::Stream))?;
    let stored = model.as_bytes();
    let firmware = Firmware::build(Program::LiveMonitor, args.board)?;
    let input = Input::sized(stored.len()).bus(args.board, &recording.with(&keys));
    conclude(&args, &firmware, &firmware.run(&input, stored)?, &recording, &keys)
}

fn conclude(
    args: &crate::Args,
    firmware: &Firmware,
    report: &Report,
    recording: &Recording,
    keys: &[u32],
) -> Result<usize> {
    for alarm in &report.live.alarms {
        let Some((place, symbol)) = recording.places.get(alarm.frame).or(recording.places.last())
        else {
            continue;
        };
        let name = match (alarm.key, alarm.kind) {
            (Some(key), _) => format!("`{}`", excerpt(&recording.name(keys, key))),
            (None, posigram::live::Kind::Overdue) => "the next event".to_owned(),
            (None, _) => format!("`{}`", excerpt(recording.symbols.name(*symbol))),
        };
        note(format_args!("{place}: alarm: {name} is {}", alarm.kind.name()));
    }
    let (alarms, missed) =
        (count(report.live.alarms.len(), "alarm"), count(report.live.missed, "event"));
    note(format_args!("{alarms}. The monitor missed {missed}."));
    costs::summary(firmware, report, report.live.learner)?.iter().for_each(note);
    if args.verbose {
        costs::details(firmware, report)?.iter().for_each(note);
    }
    Ok(report.live.alarms.len())
}
