//! A `.dfa` file, however made, is refused or is safe to use.

#![no_main]

use posigram::ModelFile;
use posigram_cli::model::Model;
use posigram_fuzz::{exercise, with_checksum};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for bytes in [input, &with_checksum(input)] {
        let Ok(file) = ModelFile::load(bytes) else { continue };
        exercise(file.dfa());
        let mut saved = Vec::<u8>::new();
        let write = |part: &[u8]| {
            saved.extend(part);
            Ok(())
        };
        ModelFile::save(file.dfa(), file.names(), write).unwrap();
        assert_eq!(saved, bytes);
        if file.names().next().is_some() {
            drop(Model::parse(bytes));
        }
    }
});
