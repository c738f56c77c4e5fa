//! One run of learning, from the files to the model and the state.

use std::io::Write;

use anyhow::{Context, Result, ensure};
use posigram::model::Mode;
use posigram::traffic::{Room, Traffic};

use super::feeder::Feeder;
use super::origin::{Origin, PER, STREAM};
use super::plan::Plan;
use super::settings::{News, Settings};
use super::{mealy, noise, summary, values};
use crate::files::{Lock, OutputFile};
use crate::memory::{self, advise};
use crate::model::Model;
use crate::remembered;
use crate::symbols::Symbols;
use crate::traces::Traces;

/// A model, and the state that goes with it.
pub struct Learned {
    /// The model.
    pub model: Model,
    /// The file of the state, what is to be written there, and the turn at it.
    state: Option<(OutputFile, Vec<u8>, Lock)>,
}

impl Learned {
    /// Replaces the file of [`Settings::state`], if there is one. Call it once the model is safe, so that
    /// a run that fails can be repeated without counting its traces twice.
    pub fn save_state(&self) -> Result<()> {
        let Some((file, bytes, _)) = &self.state else { return Ok(()) };
        // It may be all that is left of the traces, so it must reach the disk.
        file.write_with(|file| Ok(file.write_all(bytes).and_then(|()| file.sync_all())?))
    }
}

type Tell<'a> = &'a mut dyn FnMut(News) -> Result<()>;

/// Learns a model from `traces`. An error of `tell` ends it.
pub fn learn(traces: &mut Traces, settings: &Settings, tell: Tell) -> Result<Learned> {
    traces.make_rereadable()?;
    let file =
        settings.state.as_ref().map(|path| OutputFile::new(path, &traces.paths)).transpose()?;
    let lock =
        file.as_ref().map(|file| file.lock(|text| _ = tell(News::Note(&text)))).transpose()?;
    let room = &Room::ample(settings.memory.unwrap_or(memory::CEILING));
    let origin = Origin::load(settings, room.learner)?;
    if let (Some(model), None, None, []) = (&origin.model, &origin.state, &file, &*traces.paths) {
        tell(News::Note(&format!("Merged into {}.", model.size())))?;
        return Ok(Learned { model: model.clone(), state: None });
    }
    let plan = Plan::new(settings, &origin, traces)?;
    let mut block = memory::block(Traffic::memory_for(&plan.settings, room))
        .context("pass a smaller --memory")?;
    let traffic = &mut start(&mut block, &plan, room, &origin, settings)?;
    // A state must hold all that it has learned, so it is not taught, and the model is only merged.
    let taught = origin.model.as_ref().filter(|_| origin.state.is_none() && file.is_none());
    taught.map(|model| traffic.teach(&model.view())).transpose()?;

    let (unknown, has_times) = feed(traffic, &plan, traces, settings, tell)?;
    ensure!(
        traffic.stats().events + traffic.stats().traces > 0,
        "there is no good trace to learn from"
    );
    make_automaton(traffic, traces, tell)?;
    let (reading, mut block) =
        (remembered::write(&traces.options, &[]), memory::block(traffic.memory_for_model()?)?);
    let view = match taught {
        Some(model) => traffic.model_after(&model.view(), &mut block)?,
        None => traffic.model(&mut block)?,
    };
    let mut model = Model::copy(view.with_sender_field(&plan.per).with_reading(&reading)?)?;
    if let Some(earlier) = &origin.model {
        let merged = earlier.merge(&model).context("cannot go on from the model")?;
        model = merged.with(merged.view().with_reading(&reading)?)?;
    }

    let mut notes = summary::write(&model, traffic, &plan, unknown, has_times);
    match traffic.learner() {
        Some(learner) if learner.allows_for_noise() => {
            notes.extend(noise::report(&model, learner.stats(), traces)?)
        }
        Some(_) => {
            notes.extend(values::warning(&model).into_iter().chain(noise::hint(model.view())))
        }
        None => {}
    }
    notes.iter().try_for_each(|note| tell(News::Note(note)))?;
    let state = match file.zip(lock) {
        Some((file, lock)) => Some((file, snapshot(traffic, &plan, traces, &origin)?, lock)),
        None => None,
    };
    Ok(Learned { model, state })
}

/// New or resumed traffic, as the flags set it up.
fn start<'a>(
    block: &'a mut [u32],
    plan: &Plan,
    room: &Room,
    origin: &Origin,
    flags: &Settings,
) -> Result<Traffic<'a>> {
    let mut traffic = match &origin.state {
        Some(state) => Traffic::restore(block, &plan.settings, room, &state.bytes)
            .map_err(advise)
            .with_context(|| format!("cannot resume from {}", state.name))?,
        None => Traffic::new(block, &plan.settings, room).map_err(advise)?,
    };
    ensure!(flags.max_states != Some(0), "--max-states must be at least 1");
    traffic.configure(|learner| {
        flags.max_states.map(|states| learner.set_max_states(states)).transpose()?;
        flags.noise.map(|share| learner.set_noise(share)).transpose().map(drop)
    })?;
    let inherited = origin.model.as_ref().and_then(|model| model.view().separator());
    if let Some(separator) = flags.mealy.as_deref().or(inherited) {
        ensure!(!separator.is_empty(), "the separator of a Mealy machine cannot be empty");
        ensure!(
            traffic.learner().is_some(),
            "identifiers alone make no Mealy machine; name its events with --event"
        );
        ensure!(
            traffic.separator().is_none_or(|own| own == separator),
            "it was begun with another separator"
        );
        traffic.set_mealy(separator).context("a separator has at most 32 bytes")?;
    }
    let was_mealy = traffic.learner().is_some_and(|it| it.stats().mealy_symbols > 0)
        && traffic.name(0).is_some();
    ensure!(
        !was_mealy || traffic.separator().is_some(),
        "cannot resume: the --state file was begun with --mealy"
    );
    Ok(traffic)
}

/// Gives the number of traces labelled unknown, and whether any event had a time.
fn feed(
    traffic: &mut Traffic,
    plan: &Plan,
    traces: &Traces,
    flags: &Settings,
    tell: Tell,
) -> Result<(u64, bool)> {
    let mut feeder = Feeder::new(traffic, plan.has_frames);
    let mut has_senders = traces.options.extras.sender.is_none() || traces.paths.is_empty();
    let readings = traces.for_each_piece(&mut Symbols::default(), |piece| {
        has_senders = has_senders
            || piece.sender.is_some()
            || crate::live::has_senders_in_names(piece.names.names().take(1));
        feeder.take(&piece)
    })?;
    readings.iter().try_for_each(|reading| tell(News::Note(&reading.to_string())))?;
    ensure!(
        has_senders,
        "no event has a field `{}` for --per; pass --format csv if the file is a table",
        plan.per
    );
    let Feeder { traffic, namer, mut bad_traces, unknown, has_times, .. } = feeder;
    ensure!(
        flags.bad.is_empty() || plan.settings.mode != Mode::Stream,
        "a stream takes no bad traces"
    );
    for (rank, names) in flags.bad.iter().enumerate() {
        bad_traces.add(namer.trace(traffic, names)?, format!("bad trace {}", rank + 1));
    }
    bad_traces
        .feed(traffic, traces, &mut namer.anew())?
        .iter()
        .try_for_each(|note| tell(News::Note(note)))?;
    Ok((unknown, has_times))
}

fn make_automaton(traffic: &mut Traffic, traces: &Traces, tell: Tell) -> Result<()> {
    traffic.prepare_model().and_then(|()| traffic.request_model()).map_err(advise)?;
    let outcome = loop {
        match traffic.step(1 << 12) {
            Ok(true) => tell(News::Progress(traffic.learner().map_or(0, |it| it.progress())))?,
            outcome => break outcome.and_then(|_| traffic.memory_for_model()),
        }
    };
    if let (Some(separator), Some(learner)) = (traffic.separator(), traffic.learner())
        && (outcome.is_err() || learner.stats().lost > 0)
        && !learner.allows_for_noise()
        && traffic.settings().mode != Mode::Stream
    {
        mealy::check(traces, separator)?;
    }
    let at_limits = traffic.learner().is_some_and(|learner| learner.stats().at_limits);
    ensure!(
        !at_limits || outcome != Err(posigram::Error::AutomatonDoesNotFit),
        "no automaton was found that agrees with the traces and keeps to the learner's limits of \
         65,533 states and a million edges; more memory would not help"
    );
    outcome.map(drop).map_err(advise)
}

fn snapshot(
    traffic: &mut Traffic,
    plan: &Plan,
    traces: &Traces,
    origin: &Origin,
) -> Result<Vec<u8>> {
    let more = [(PER, plan.per.as_str()), (STREAM, if plan.is_guess { "" } else { "given" })];
    let reading = remembered::write(
        &traces.options,
        &Vec::from_iter(more.into_iter().filter(|it| !it.1.is_empty())),
    );
    let mut bytes = Vec::new();
    traffic.save_with_reading(&reading, |part| {
        bytes.extend_from_slice(part);
        Ok(())
    })?;
    bytes.extend_from_slice(origin.model.as_ref().map_or(&[], Model::as_bytes));
    Ok(bytes)
}
