//! What Python asks of the command's code. Arguments and results are strings of bytes.

use std::ffi::OsString;
use std::path::Path;

use anyhow::{Result, bail, ensure};
use posigram::ffi::learner::POSIGRAM_END_OF_TRACE;
use posigram_cli::commands;
use posigram_files::model::{Document, Format, Style};
use posigram_files::symbols::Symbols;
use posigram_files::text::count;
use posigram_files::traces::{Label, Options, Traces};
use serde_json::json;

/// The most events and ends that are read into memory. A column of counts can ask for any number.
const MAX_EVENTS: usize = 1 << 30;

pub fn run(arguments: &[&[u8]]) -> Result<Vec<Vec<u8>>> {
    match *arguments {
        [b"main", ref words @ ..] => Ok(vec![vec![commands::run_with(words.iter().map(native))]]),
        [b"learn", ..] => commands::run_quietly(arguments.iter().map(native)).map(|()| Vec::new()),
        [b"read", options, ref paths @ ..] => {
            let options = Options::from_json(&serde_json::from_slice(options)?)?;
            read(&Traces::new(paths.iter().map(native), options))
        }
        [b"load", path, bytes] => Ok(vec![load(Path::new(&native(&path)), bytes)?]),
        [b"render", model, path, min_count] => {
            let min_count = str::from_utf8(min_count)?.parse()?;
            Ok(vec![render(model, Path::new(&native(&path)), min_count)?])
        }
        _ => bail!("there is no such job"),
    }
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

/// A model of any format as a `.dfa` file.
fn load(path: &Path, bytes: &[u8]) -> Result<Vec<u8>> {
    let model = Document::parse_with(bytes, path, Symbols::verbatim())?.automaton()?;
    Ok(model.as_bytes().to_vec())
}

/// What the command would write to `path` for a `.dfa` file.
fn render(model: &[u8], path: &Path, min_count: u32) -> Result<Vec<u8>> {
    let stem = &path.file_stem().unwrap_or_default().to_string_lossy();
    Format::of(path)?.render(posigram::Model::load(model)?, Style { stem, min_count })
}

/// Undoes Python's `os.fsencode`.
fn native(bytes: &&[u8]) -> OsString {
    #[cfg(unix)]
    return std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    return String::from_utf8_lossy(bytes).into_owned().into();
}
