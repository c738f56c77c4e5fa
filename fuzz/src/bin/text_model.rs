//! A model in JSON or DOT is refused or is safe to use. The corpus decides which is explored.

#![no_main]

use posigram_cli::model::Model;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Ok(model) = Model::parse(input) {
        assert!(model.edges().all(|(_, edge)| usize::from(edge.symbol) < model.symbols.len()));
        let exercise = |dfa: posigram::Dfa| {
            posigram_fuzz::exercise(dfa);
            Ok(())
        };
        model.with_dfa(exercise).unwrap();
    }
});
