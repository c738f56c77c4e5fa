//! Reading traces from bytes, with the flags of the command.

use std::io::Read;
use std::path::Path;

use posigram_files::symbols::Symbols;
use posigram_files::traces::{self, Label, Options};
use serde_json::{Value, json};

/// The options that these flags of the command stand for.
pub fn options(flags: &str) -> Options {
    let (mut all, mut words) = (json!({}), flags.split_whitespace().map(|it| it.replace('␣', " ")));
    while let Some(flag) = words.next() {
        let value = if flag.starts_with("--no-") { json!(true) } else { json!(words.next()) };
        let slot = &mut all[flag[2..].replace('-', "_")];
        *slot = match slot.take() {
            Value::Null => value,
            Value::Array(values) => values.into_iter().chain([value]).collect(),
            first => json!([first, value]),
        };
    }
    Options::from_json(&all).unwrap()
}

/// The traces of a file, or the message. `line` is the file's name and then flags.
///
/// Each trace is as a line file has it, after `- ` if it is labelled bad and `? ` if unknown.
pub fn try_read(line: &str, bytes: impl Read + Send) -> Result<Vec<String>, String> {
    read(line, bytes).map(|(traces, _)| traces)
}

/// What `learn` says of how it read the file.
#[track_caller]
pub fn summary(line: &str, bytes: impl AsRef<[u8]>) -> String {
    read(line, bytes.as_ref()).unwrap().1
}

fn read(line: &str, bytes: impl Read + Send) -> Result<(Vec<String>, String), String> {
    let (name, flags) = line.split_once(' ').unwrap_or((line, ""));
    read_with(name, &options(flags), Symbols::default(), bytes)
}

/// The traces and the summary, where `names` are the symbols to be expected.
pub fn read_with(
    name: &str,
    options: &Options,
    mut names: Symbols,
    bytes: impl Read + Send,
) -> Result<(Vec<String>, String), String> {
    let (mut all, mut trace) = (Vec::new(), Vec::new());
    let mut sink = |piece: traces::Piece| {
        assert_eq!(piece.first, trace.is_empty());
        trace.extend(piece.symbols);
        if piece.last {
            let mark = match piece.label {
                Label::Good => "",
                Label::Bad => "- ",
                Label::Unknown => "? ",
            };
            all.push(format!("{mark}{}", piece.names.line(&std::mem::take(&mut trace))));
        }
        Ok(())
    };
    let outcome = traces::read(bytes, Path::new(name), options, &mut names, &mut sink);
    outcome.map(|reading| (all, reading.to_string())).map_err(|error| format!("{error:#}"))
}

/// Asserts that the file holds these traces.
#[track_caller]
pub fn reads(line: &str, bytes: impl AsRef<[u8]>, expected: &[&str]) {
    assert_eq!(try_read(line, bytes.as_ref()).unwrap(), expected);
}

/// Asserts that the file is refused, with each of `parts` in the message.
#[track_caller]
pub fn refuses(line: &str, bytes: impl AsRef<[u8]>, parts: &[&str]) {
    let message = try_read(line, bytes.as_ref()).unwrap_err();
    for part in parts {
        assert!(message.contains(part), "`{part}` is not in: {message}");
    }
}

/// `text` in each way that an editor or a shell may save it.
pub fn saved_forms(text: &str) -> Vec<Vec<u8>> {
    let (marked, windows) = (format!("\u{feff}{text}"), text.replace('\n', "\r\n"));
    let wide = format!("\u{feff}{windows}");
    vec![
        text.into(),
        marked.into(),
        wide.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        wide.encode_utf16().flat_map(u16::to_be_bytes).collect(),
        windows.into(),
        text.replace('\n', "\r").into(),
        text.trim_end().into(),
        format!("\n{}", text.replace('\n', " \n\n \t\n")).into(),
    ]
}
