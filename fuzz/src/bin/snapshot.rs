//! A snapshot, however made, is refused or gives a learner that goes on working.

#![no_main]

use posigram::learner::Learner;
use posigram_fuzz::{exercise, with_checksum};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Half of the time, the log's length in the header is made to agree with the input.
    let mut body = input.to_vec();
    if let Some(header) = input.get(..68).filter(|header| header[28] % 2 == 0) {
        let word = |at: usize| u32::from_le_bytes(header.as_chunks().0[at]);
        let others = word(2).wrapping_mul(12).wrapping_add(word(4)).wrapping_add(68);
        body[12..16].copy_from_slice(&(input.len() as u32).wrapping_sub(others).to_le_bytes());
    }
    let mut block = vec![u32::MAX; [512, 1024, 4096][input.len() % 3]];
    let Ok(mut learner) = Learner::restore(&mut block, &with_checksum(&body)) else { return };
    for traces in [0, 150] {
        for trace in 0..traces {
            _ = learner.feed(&[trace % 3, trace % 2, 1, trace % 5]);
        }
        if let Ok(model) = learner.model() {
            exercise(model.dfa());
        }
    }
});
