//! `examples/firmware/run` for a live bus.

use std::collections::HashSet;

use anyhow::{Context, Result, bail, ensure};
use posigram::live::Kind;
use posigram::model::Mode;
use posigram_board::board::Board;
use posigram_board::bus::{News, Settings};
use posigram_board::costs;
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::Input;
use posigram_board::report::Report;
use posigram_cli::console::note;
use posigram_files::model::Model;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::text::count;

use crate::arguments::Args;
use crate::recording::{MICROSECOND, Recording};

/// Whether the traffic is to come as a live bus.
pub fn applies(args: &Args) -> bool {
    let mut is_bus = false;
    args.traces.peek(0, &mut |piece| {
        is_bus = piece.source.has_frames && !piece.source.has_cases && !piece.place.is_cut;
        bail!("the first piece tells")
    });
    is_bus || args.live.stream || args.live.timing || args.live.per.is_some()
}

/// What `posigram learn` would learn with the same flags, and room for just this recording.
fn settings(args: &Args, recording: &Recording, keys: &[u32], is_bus: bool) -> Result<Settings> {
    let live = &args.live;
    ensure!(is_bus || live.per.is_none(), "on a board, --per needs CAN identifiers as events");
    let sender_mask = match live.per.as_deref() {
        None if !is_bus || live.no_per => 0,
        None | Some("id") => u32::MAX,
        Some("source") => 0xFF,
        Some("pgn") => 0x03FF_FF00,
        Some(_) => bail!("a board tells senders by `id`, `source` or `pgn`"),
    };
    let timing = live.timing || is_bus && !live.no_timing && !recording.lacks_times;
    let has_payloads = is_bus && (timing || sender_mask == u32::MAX);
    Ok(Settings {
        sender_mask,
        timing,
        payload: if has_payloads { recording.payload.max(1) as u32 } else { 0 },
        one_in: args.trust.map_or(0, |chance| chance.recip().round() as u32),
        keys: keys.len() as u32,
        senders: HashSet::<u32>::from_iter(keys.iter().map(|key| key & sender_mask)).len() as u32,
        edges: live.edges.unwrap_or(if timing && args.board == Board::Microbit { 48 } else { 128 }),
        learner: args.memory.unwrap_or(0) as u32,
    })
}

/// Gives the number of incidents.
pub fn learn(mut args: Args) -> Result<usize> {
    let outputs = args.output.prepare(&[&*args.traces.paths, &args.watch].concat())?;
    let mut recording = Recording::default();
    recording.read(&mut args.traces, args.live.rate)?;
    let (symbols, events) = (recording.symbols.len(), recording.places.len());
    ensure!(symbols > 0, "there is no event to learn from");
    let (is_bus, mut later) =
        (recording.identifiers().is_some(), args.traces.with_paths(args.watch.clone()));
    let learned = recording.identifiers().unwrap_or_else(|| recording.numbers());
    let settings = settings(&args, &recording, &learned, is_bus)?;
    // Unless it is to judge its own models, a bus needs no room for a monitor while it is learned.
    let only_learns = settings.sender_mask == u32::MAX && args.trust.is_none();
    let (program, input) = match only_learns {
        true => (Program::LiveLearner, Input::bus_learner(settings)),
        false => (Program::Live, Input::watcher(settings)),
    };
    if !only_learns && !args.watch.is_empty() {
        recording.news.push(News::Watch);
        recording.read(&mut later, args.live.rate)?;
    }
    let keys = if is_bus { recording.identifiers() } else { Some(recording.numbers()) };
    let keys = keys
        .context("the first files have CAN identifiers as events, and those to watch have not")?;
    let firmware = Firmware::build(program, args.board)?;
    let report =
        firmware.run(&input.bus(args.board, &recording.with(&keys)), &[]).with_context(|| {
            let advice = match settings.sender_mask {
                u32::MAX if only_learns => "--where can leave some out",
                u32::MAX => "without --trust, they take half the RAM",
                _ => "--edges and --memory divide the RAM",
            };
            format!(
                "cannot learn {} ({advice})",
                count(symbols, if is_bus { "identifier" } else { "symbol" })
            )
        })?;

    let view = posigram::Model::load(&report.live.model)?;
    let names = Symbols::from_names(view.keys().map(|key| recording.name(&keys, key)))?;
    let field = args.live.per.as_deref().unwrap_or("id");
    let view = view.with_sender_field(if view.has_senders() { field } else { "" });
    let model = Model::of(if is_bus { view } else { view.with_keys(&[])? }, names)?;
    let learned =
        if only_learns { events as u32 - report.live.missed } else { report.live.learned };
    let (learned, skipped) = (count(learned, "event"), report.live.skipped);
    note(format_args!("Learned {} from {learned}, of which it skipped {skipped}.", model.size()));
    outputs.write(&model)?;

    let incidents = conclude(&args, &firmware, &report, &recording, &keys)?;
    ensure!(
        !report.live.is_crowded,
        "the automaton outgrew the learner's block, so the model accepts too much"
    );
    if only_learns && !args.watch.is_empty() {
        args.traces = later;
        return watch(args, &model);
    }
    ensure!(
        args.trust.is_none() || report.live.watched > 0,
        "learning never ended, so nothing was watched; record for longer, or pass a larger --trust"
    );
    if report.live.watched == 0 {
        note("Nothing was watched. For that, pass --watch or --trust.");
    }
    Ok(incidents)
}

/// Watches with a model in flash, and gives the number of incidents.
pub fn watch(mut args: Args, model: &Model) -> Result<usize> {
    let view = model.view();
    let is_in_step = view.tick_nanos().is_none_or(|nanos| nanos == MICROSECOND);
    ensure!(is_in_step, "the board counts microseconds, and this model does not");
    let has_keys = view.keys().len() > 0;
    ensure!(has_keys || !view.has_senders(), "on a board, senders need CAN identifiers as events");
    let symbols = if has_keys { Symbols::default() } else { model.symbols.clone() };
    let mut recording = Recording { symbols, ..Recording::default() };
    recording.read(&mut args.traces, args.live.rate)?;
    let keys = if has_keys { recording.identifiers() } else { Some(recording.numbers()) };
    let keys = keys.context("the model is of CAN identifiers, and these events are not")?;

    let stored = model.with(view.with_mode(Mode::Stream))?;
    let firmware = Firmware::build(Program::LiveMonitor, args.board)?;
    let input = Input::sized(stored.as_bytes().len()).bus(args.board, &recording.with(&keys));
    let mut report = firmware.run(&input, stored.as_bytes())?;
    report.live.watched = recording.places.len() as u32 - report.live.missed;
    conclude(&args, &firmware, &report, &recording, &keys)
}

fn conclude(
    args: &Args,
    firmware: &Firmware,
    report: &Report,
    recording: &Recording,
    keys: &[u32],
) -> Result<usize> {
    let live = &report.live;
    for alarm in &live.alarms {
        let name = match (alarm.key, alarm.kind) {
            (Some(key), _) => format!("`{}`", excerpt(&recording.name(keys, key))),
            (None, Kind::Overdue) => "the next event".to_owned(),
            (None, _) => "all traffic".to_owned(),
        };
        let more = if alarm.count > 1 {
            format!(", with {}", count(alarm.count, "alarm"))
        } else {
            String::new()
        };
        let place = recording.places.get(alarm.frame).map_or("", String::as_str);
        note(format_args!("{place}: alarm: {name} is {}{more}", alarm.kind.name()));
    }
    let missed = count(live.missed, "event");
    if live.watched > 0 {
        let (alarms, watched) = (count(live.alarms.len(), "alarm"), count(live.watched, "event"));
        note(format_args!("{alarms} in {watched}. The monitor missed {missed}."));
    }
    costs::summary(firmware, report, live.learner)?.iter().for_each(note);
    if args.verbose {
        costs::details(firmware, report)?.iter().for_each(note);
    }
    ensure!(live.missed == 0, "{} missed {missed}, since it was too slow for this bus", args.board);
    Ok(live.alarms.len())
}
