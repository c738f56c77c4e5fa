//! `examples/firmware/run`.

mod arguments;
mod live;
mod recording;
mod state;
mod traffic;

use std::process::ExitCode;

use anyhow::{Result, bail, ensure};
use clap::Parser;
use posigram::model::{Mode, Trust};
use posigram_board::costs;
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::{Input, WATCHDOG_MICROSECONDS};
use posigram_board::report::{Learned, Report};
use posigram_cli::console::{count, note};
use posigram_cli::denis;
use posigram_files::files::OutputFile;
use posigram_files::model::{Model, Table};
use posigram_files::symbols::Symbols;

use crate::arguments::{Args, Method};
use crate::traffic::Traffic;

/// With nothing to watch, so many of the learned traces are sent again, to time the monitor.
const REPLAYED: usize = 200;

fn main() -> ExitCode {
    ExitCode::from(match run(Args::parse()) {
        Ok(rejected) => u8::from(rejected > 0),
        Err(error) => {
            note(format_args!("error: {error:#}"));
            2
        }
    })
}

/// Gives the number of traces that were rejected.
fn run(mut args: Args) -> Result<usize> {
    let is_denis = args.method == Method::Denis;
    let is_for_denis = args.denis.any_given() || args.denis.max_states.is_some();
    ensure!(is_denis || !is_for_denis, "the flags of Denis's method need --method denis");
    ensure!(args.denis.teaching_set.is_none(), "the firmware does not send its teaching set");
    ensure!(
        !is_denis
            || !(args.rust || args.open_ended || args.trust.is_some() || args.state.is_some()),
        "--method denis has no --rust, --open-ended, --trust or --state"
    );
    args.traces.make_rereadable()?;
    let is_live = live::applies(&args);
    let has_sessions = is_denis || args.rust || args.open_ended || args.state.is_some();
    ensure!(
        !(is_live && has_sessions),
        "a live bus has no --method, --rust, --open-ended or --state"
    );
    match args.model.as_deref().map(Model::load).transpose()? {
        Some(model) if is_live || model.view().mode() == Mode::Stream => live::watch(args, &model),
        Some(model) if model.view().is_live() => {
            bail!("the boards check timing and senders in streams only")
        }
        Some(model) => watch(&args, model),
        None if is_live => live::learn(args),
        None => learn(args),
    }
}

fn watch(args: &Args, model: Model) -> Result<usize> {
    let stored = Symbols::default().to_file(model.view().dfa())?;
    let mut traffic = Traffic::over(model.symbols);
    traffic.read_any(&args.traces)?;
    let firmware = Firmware::build(Program::Monitor, args.board)?;
    let input = Input::sized(stored.len()).traffic(&[], &traffic.traces);
    let report = firmware.run(&input, &stored)?;
    conclude(args, &firmware, &report, &traffic, 0)
}

fn learn(mut args: Args) -> Result<usize> {
    let inputs = [&*args.traces.paths, &args.watch].concat();
    let outputs = args.output.prepare(&inputs)?;
    if let Some(path) = &args.state {
        outputs.keep_apart_from(&OutputFile::new(path, &inputs)?)?;
    }
    let (snapshot, symbols) = state::read(&args)?;
    let mut traffic = Traffic::over(symbols);
    traffic.read_good(&args.traces)?;
    let (symbols, good) = (traffic.symbols.clone(), traffic.traces.len());
    ensure!(good > 0 || !snapshot.is_empty(), "there is no good trace to learn from");
    args.traces = args.traces.with_paths(args.watch.clone());
    traffic.read_any(&args.traces)?;

    let (program, settings) = match args.method {
        Method::Denis => {
            let alphabet = symbols.len().max(1);
            let settings = posigram::denis::Settings { alphabet, ..args.denis.settings()? };
            denis::share_out(good as u64, settings)?;
            // In the order in which the command draws them, so that both learn the same.
            let sample = denis::Sample::new(&traffic.traces[..good], &symbols);
            traffic.traces.splice(..good, sample.draws().map(<[_]>::to_vec));
            (Program::Denis, Input::denis(args.memory(), &settings, good, WATCHDOG_MICROSECONDS))
        }
        Method::Default => {
            let program = if args.rust { Program::Rust } else { Program::Learn };
            (program, Input::learner(args.memory(), args.open_ended, args.trust))
        }
    };
    let (learned, mut watched) = traffic.traces.split_at(good);
    if args.watch.is_empty() {
        watched = &learned[..good.min(REPLAYED)];
    }
    let firmware = Firmware::build(program, args.board)?;
    let mut report = firmware.run(&settings.traffic(learned, watched), &snapshot)?;

    let trust = report.learned.map(|learned| Trust::PerTrace(learned.rejection_chance));
    let rows = std::mem::take(&mut report.rows);
    let mode = if args.open_ended { Mode::OpenEnded } else { Mode::Sessions };
    let model = Table { rows, has_steps: false }.model(symbols)?;
    let model = model.with(model.view().with_mode(mode).with_trust(trust))?;
    describe(&model, good, report.learned);
    outputs.write_files(&model)?;
    state::write(&args, &report.snapshot, &model.symbols)?;
    outputs.print(&model)?;
    conclude(&args, &firmware, &report, &traffic, args.memory())
}

fn describe(model: &Model, offered: usize, learned: Option<Learned>) {
    let traces = learned.map_or(offered, |learned| learned.traces);
    note(format_args!("Learned {} from {}.", model.size(), count(traces, "trace")));
    if learned.is_some_and(|learned| learned.has_forgotten) {
        note("The block filled up, so some evidence was reduced to counts.");
    }
    if learned.is_some_and(|learned| learned.is_crowded) {
        note("warning: the automaton outgrew the block, and the model accepts too much");
    }
}

/// Tells of the rejected traces and of the costs, and gives the number of the former.
fn conclude(
    args: &Args,
    firmware: &Firmware,
    report: &Report,
    traffic: &Traffic,
    block: usize,
) -> Result<usize> {
    let rejections = report.rejected.iter();
    let rejections: Vec<_> =
        rejections.filter_map(|&(trace, good)| traffic.rejection(trace, good)).collect();
    report.notes.iter().chain(&rejections).for_each(note);
    costs::summary(firmware, report, block)?.iter().for_each(note);
    if args.verbose {
        costs::details(firmware, report)?.iter().for_each(note);
    }
    Ok(rejections.len())
}
