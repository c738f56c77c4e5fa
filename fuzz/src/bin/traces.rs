//! A file of traces is refused or gives whole traces of known symbols.
//!
//! `FORMAT` in the environment is a value of `--format`. With any other, the reader guesses. The
//! length of the input picks the file's name and further flags.

#![no_main]

use std::path::Path;
use std::sync::LazyLock;

use posigram_files::symbols::Symbols;
use posigram_files::traces::{self, Options, Traces};

const NAMES: [&str; 3] = ["fuzz.txt", "fuzz.csv", "fuzz.dat"];
const FLAGS: [&str; 10] = [
    "",
    "",
    "--split-on a",
    "--split-gap 5ms --time-unit 1kHz",
    "--where event!~b --split-before a --good-label 0",
    "--no-header --case 1 --event 2&F0 --event 3[1:3]",
    "--count 1",
    "--encoding shift_jis --no-case",
    "--case source --event pgn --event b0&F0 --event data",
    "--time time --time-format %d.%m.%H:%M",
];
const PATTERN: &str = r"(?<time>\S+) (?<case>\d*) (?<event>.+)";

static OPTIONS: LazyLock<[Options; FLAGS.len()]> = LazyLock::new(|| {
    let format = std::env::var("FORMAT").unwrap_or_default();
    let stated = if format == "log" { ["--pattern", PATTERN] } else { ["--format", &format] };
    FLAGS.map(|flags| {
        let words = || flags.split_whitespace().chain(["-"]);
        let parsed =
            Traces::from_args(words().chain(stated)).or_else(|_| Traces::from_args(words()));
        let mut options = parsed.expect("the flags are well formed").options;
        options.extras.times = flags.contains("--time");
        options
    })
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (name, options) = (NAMES[input.len() % NAMES.len()], &OPTIONS[input.len() % FLAGS.len()]);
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
