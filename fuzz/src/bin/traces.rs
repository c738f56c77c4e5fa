//! A file of traces is refused or gives whole traces of known symbols.
//!
//! `FORMAT` in the environment is a value of `--format`. With any other, the reader guesses. The
//! length of the input picks the file's name and further flags.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use posigram_files::symbols::Symbols;
use posigram_files::traces::{self, Options};
use serde_json::json;

const NAMES: [&str; 3] = ["fuzz.txt", "fuzz.csv", "fuzz.dat"];
const PATTERN: &str = r"(?<time>\S+) (?<case>\d*) (?<event>.+)";

static OPTIONS: LazyLock<[Options; 10]> = LazyLock::new(|| {
    let format = std::env::var("FORMAT").unwrap_or_default();
    let stated = Options::from_json(&json!({"format": format})).unwrap_or_default().format;
    let flags = [
        json!({}),
        json!({}),
        json!({"split_on": "a"}),
        json!({"split_gap": "5ms", "time_unit": "1kHz"}),
        json!({"where": "event!~b", "split_before": "a", "good_label": 0}),
        json!({"no_header": true, "case": 1, "event": ["2&F0", "3[1:3]"]}),
        json!({"count": 1}),
        json!({"encoding": "shift_jis", "no_case": true}),
        json!({"case": "source", "event": ["pgn", "b0&F0", "data"]}),
        json!({"time": "time", "time_format": "%d.%m.%H:%M"}),
    ];
    flags.map(|flags| {
        let mut options = Options::from_json(&flags).expect("the flags are well formed");
        options.format = stated;
        options.pattern = (format == "log").then(|| PATTERN.into());
        (options.extras.times, options.extras.frames) = (!options.time.is_empty(), true);
        options
    })
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (name, options) = (NAMES[input.len() % NAMES.len()], &OPTIONS[input.len() % OPTIONS.len()]);
    let mut inside = false;
    let mut sink = |piece: traces::Piece| {
        assert_eq!(piece.first, !inside);
        assert!(piece.symbols.iter().all(|&symbol| usize::from(symbol) < piece.names.len()));
        inside = !piece.last;
        Ok(())
    };
    let outcome = traces::read(input, Path::new(name), options, &mut Symbols::default(), &mut sink);
    assert!(outcome.is_err() || !inside);
});
