//! A `.dfa` file, however made, is refused or is safe to use.

#![no_main]

use posigram::{Model, ModelFile};
use posigram_fuzz::{exercise, exercise_whole, with_checksum};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for bytes in [input, &with_checksum(input)] {
        let Ok(file) = ModelFile::load(bytes) else { continue };
        match Model::load(bytes) {
            // Without names, a single edge can make an alphabet that takes long to write.
            Ok(model) if model.alphabet() < 1000 => {
                exercise_whole(model);
                drop(posigram_files::model::Model::parse(bytes));
            }
            _ => exercise(file.dfa()),
        }
    }
});
