//! What Python asks of the crate of files. Arguments and results are strings of bytes.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use posigram::ffi::learner::POSIGRAM_END_OF_TRACE;
use posigram::live::Outcome;
use posigram::model::Scorer;
use posigram_cli::commands;
use posigram_files::checking::{self, Fault, Judged, Report};
use posigram_files::learning::{self, News, Per};
use posigram_files::memory;
use posigram_files::model::{Document, Format, Model, Style};
use posigram_files::symbols::Symbols;
use posigram_files::text::count;
use posigram_files::traces::{Label, Options, Traces};
use serde_json::{Value, from_value, json};

use crate::interrupt;

/// The most events and ends that are read into memory. A column of counts can ask for any number.
const MAX_EVENTS: usize = 1 << 30;

pub fn run(arguments: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    match *arguments {
        [b"main", ref words @ ..] => Ok(vec![vec![commands::run_with(words.iter().map(native))]]),
        [b"read", options, ref paths @ ..] => read(&traces(options, paths)?),
        [b"learn", settings, options, ref paths @ ..] => {
            learn(&mut traces(options, paths)?, &self::settings(settings)?)
        }
        [b"check", model, options, ref paths @ ..] => {
            let model = Model::parse(model)?;
            each(&model, &mut traces(options, paths)?, |trace| verdict(&model, trace))
        }
        [b"score", model, options, ref paths @ ..] => {
            let model = Model::parse(model)?;
            let mut block = memory::block(Scorer::memory_for(model.view()))?;
            let scorer = Scorer::new(model.view(), &mut block)?;
            let score = |trace: &Judged| scorer.score(trace.symbols).log_probability;
            each(&model, &mut traces(options, paths)?, score)
        }
        [b"changes", older, newer] => {
            let changes = verbatim(older)?.changes(&verbatim(newer)?)?;
            Ok(vec![serde_json::to_vec(&(changes.list, changes.is_cut))?])
        }
        [b"load", path, bytes] => {
            Ok(vec![load(Path::new(&native(&path)), bytes)?.as_bytes().to_vec()])
        }
        [b"render", model, path, min_count] => {
            let min_count = str::from_utf8(min_count)?.parse()?;
            render(&verbatim(model)?, Path::new(&native(&path)), min_count)
        }
        _ => bail!("there is no such job"),
    }
}

fn traces(options: &[u8], paths: &[&[u8]]) -> Result<Traces> {
    let options = Options::from_json(&serde_json::from_slice(options)?)?;
    let mut traces = Traces::new(paths.iter().map(native), options);
    traces.progress = Some(interrupt::reader);
    Ok(traces)
}

/// Each key must be there, if only as null.
fn settings(json: &[u8]) -> Result<learning::Settings> {
    let mut all: Value = serde_json::from_slice(json)?;
    let mut take = |key: &str| all[key].take();
    Ok(learning::Settings {
        open_ended: from_value(take("open_ended"))?,
        stream: from_value(take("stream"))?,
        per: match take("per") {
            Value::Null => Per::Usual,
            Value::Bool(false) => Per::Nothing,
            field => Per::Field(from_value(field)?),
        },
        timing: from_value(take("timing"))?,
        noise: match take("noise") {
            Value::Bool(is_noisy) => is_noisy.then_some(None),
            share => Some(from_value(share)?),
        },
        mealy: from_value(take("mealy"))?,
        max_states: from_value(take("max_states"))?,
        risk: from_value(take("risk"))?,
        memory: from_value(take("memory"))?,
        state: from_value(take("state"))?,
        from: from_value(take("from"))?,
        bad: from_value(take("bad"))?,
    })
}

/// The model as a `.dfa` file, and JSON with the warnings.
fn learn(traces: &mut Traces, settings: &learning::Settings) -> Result<Vec<Vec<u8>>> {
    let mut notes = Vec::new();
    let learned = learning::learn(traces, settings, &mut |news| {
        if let News::Note(note) = news {
            let warns = |line: &&str| line.starts_with("warning: ") || line.starts_with("skipped ");
            notes.extend(note.lines().map(str::trim_start).filter(warns).map(String::from));
        }
        Ok(interrupt::check()?)
    })?;
    learned.save_state()?;
    Ok(vec![learned.model.as_bytes().to_vec(), serde_json::to_vec(&notes)?])
}

/// An array with the result of `judge` for each trace, and JSON with the remarks on what was skipped.
fn each<T: bytemuck::Pod + Send>(
    model: &Model,
    traces: &mut Traces,
    judge: impl Fn(&Judged) -> T + Sync,
) -> Result<Vec<Vec<u8>>> {
    let mut results = Vec::new();
    let settings = checking::Settings { keeps_traces: true, ..Default::default() };
    let totals = checking::check(model, traces, &settings, &mut |report| {
        if let Report::Trace(trace) = report {
            let length = results.len().saturating_add(trace.count.try_into()?);
            ensure!(
                length < MAX_EVENTS,
                "over {} are too many to hold",
                count(MAX_EVENTS, "trace")
            );
            results.resize(length, judge(&trace));
        }
        Ok(())
    })?;
    let skipped = Vec::from_iter(totals.readings.iter().flat_map(|reading| reading.skipped()));
    Ok(vec![bytemuck::cast_slice(&results).to_vec(), serde_json::to_vec(&skipped)?])
}

/// Whether it is accepted, how many of its symbols are good, and the state after those.
fn verdict(model: &Model, trace: &Judged) -> [u64; 3] {
    let alarm = trace.finding.and_then(|finding| match finding.fault {
        Fault::Alarm(alarm, _) => Some((finding.position.saturating_sub(1), alarm.state)),
        _ => None,
    });
    let (good, state) = alarm.unwrap_or((trace.symbols.len() as u64, None));
    let state = state.unwrap_or_else(|| {
        model.view().check(&trace.symbols[..trace.symbols.len().min(good as usize + 1)]).state
    });
    [(trace.outcome == Outcome::Accepted).into(), good, state.into()]
}

/// JSON with the names, cases and remarks; the symbols, with an end after each trace; and a letter
/// for each trace's label.
fn read(traces: &Traces) -> Result<Vec<Vec<u8>>> {
    let (mut names, mut cases) = (Symbols::default(), Vec::new());
    let (mut events, mut labels) = (Vec::new(), Vec::new());
    let readings = traces.for_each(&mut names, |trace| {
        ensure!(
            events.len() / 2 + trace.symbols.len() < MAX_EVENTS,
            "over {} are too many to hold; the command reads any number",
            count(MAX_EVENTS, "event")
        );
        events.extend_from_slice(bytemuck::cast_slice(trace.symbols));
        events.extend(POSIGRAM_END_OF_TRACE.to_ne_bytes());
        if let Some(case) = trace.place.case {
            cases.resize(labels.len(), None);
            cases.push(Some(case.to_owned()));
        }
        labels.push(match trace.label {
            Label::Good => b'+',
            Label::Bad => b'-',
            Label::Unknown => b'?',
        });
        Ok(())
    })?;
    let about = json!({
        "names": names.names().collect::<Vec<_>>(),
        "cases": cases,
        "summary": readings.iter().map(ToString::to_string).collect::<Vec<_>>(),
        "skipped": readings.iter().flat_map(|reading| reading.skipped()).collect::<Vec<_>>(),
    });
    Ok(vec![about.to_string().into_bytes(), events, labels])
}

/// A model of any format, with the names in JSON as they are.
fn load(path: &Path, bytes: &[u8]) -> Result<Model> {
    Document::parse_with(bytes, path, Symbols::verbatim())?.automaton()
}

/// The model in a `.dfa` file, with its names as they are.
fn verbatim(bytes: &[u8]) -> Result<Model> {
    let (view, mut names) = (posigram::Model::load(bytes)?, Symbols::verbatim());
    for symbol in view.symbols() {
        names.intern(str::from_utf8(view.name(symbol).as_bytes())?)?;
    }
    Model::of(view, names)
}

/// What the command would write to `path`, and JSON with what it would say of that.
fn render(model: &Model, path: &Path, min_count: u32) -> Result<Vec<Vec<u8>>> {
    let (stem, format) =
        (&path.file_stem().unwrap_or_default().to_string_lossy(), Format::of(path)?);
    let bytes = format.render(model.view(), Style { stem, min_count })?;
    Ok(vec![bytes, serde_json::to_vec(&format.notes(model))?])
}

/// Undoes Python's `os.fsencode`.
fn native(bytes: &&[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
