//! What the fuzz targets share.

use posigram::dfa::Generator;
use posigram::memory::words;
use posigram::rand_core::SeedableRng;
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Monitor};

/// `bytes` with their checksum behind them, so that the fuzzer gets past it.
pub fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

/// Does everything with a model, and checks that the answers agree.
pub fn exercise(dfa: Dfa) {
    let block = |bytes| vec![u32::MAX; words(bytes)];
    let mut table = block(dfa.memory_to_minimize());
    let minimal = dfa.minimize(&mut table).unwrap();
    assert_eq!(minimal.minimize(&mut block(minimal.memory_to_minimize())), Ok(minimal));
    assert_eq!(dfa.difference(&minimal, &mut block(dfa.memory_to_compare(&minimal))), Ok(None));

    let mut ranks = block(Generator::memory_for(dfa));
    let Ok(generator) = Generator::new(dfa, &mut ranks) else {
        return assert_eq!(minimal, Dfa::EMPTY);
    };
    let mut monitor = Monitor::new(minimal);
    assert!(generator.word(&mut Pcg32::seed_from_u64(0)).all(|symbol| monitor.push(symbol)));
    assert!(monitor.end());
}
