//! A file of traces is refused or gives whole traces of known symbols.
//!
//! `FORMAT` in the environment is a value of `--format`. With any other, the reader guesses.

#![no_main]

use std::path::Path;

use clap::ValueEnum;
use posigram_cli::symbols::Symbols;
use posigram_cli::traces::{self, Format, Options};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let format = std::env::var("FORMAT").ok().and_then(|name| Format::from_str(&name, true).ok());
    let split_on = (input.len() % 4 == 1).then(|| "a".to_owned()).into_iter().collect();
    let options = Options { format, split_on, ..Options::default() };
    let path = Path::new(["fuzz.txt", "fuzz.csv", "fuzz.dat"][input.len() % 3]);

    let mut inside = false;
    let outcome = traces::read(input, path, &options, &mut Symbols::default(), &mut |piece| {
        assert_eq!(piece.first, !inside);
        assert!(piece.symbols.iter().all(|&symbol| usize::from(symbol) < piece.names.len()));
        inside = !piece.last;
        Ok(())
    });
    assert!(outcome.is_err() || !inside);
});
