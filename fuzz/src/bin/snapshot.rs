//! A snapshot, however made, is refused or gives a learner that goes on working.

#![no_main]

use posigram::learner::Learner;
use posigram_fuzz::{exercise, with_checksum};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    // Both lengths in the header are made to agree with the input, where they can.
    let mut body = input.to_vec();
    if let Some(edges) = input.get(8).filter(|_| input.len() % 2 == 0) {
        let Some(log) = input.len().checked_sub(60 + 12 * usize::from(*edges)) else { return };
        body[8..12].copy_from_slice(&u32::from(*edges).to_le_bytes());
        body[12..16].copy_from_slice(&(log as u32).to_le_bytes());
    }
    let mut block = vec![u32::MAX; [512, 1024, 4096][input.len() % 3]];
    let Ok(mut learner) = Learner::restore(&mut block, &with_checksum(&body)) else { return };
    for traces in [0, 150] {
        for trace in 0..traces {
            drop(learner.feed(&[trace % 3, trace % 2, 1, trace % 5]));
        }
        if let Ok(model) = learner.model() {
            exercise(model.dfa());
        }
    }
});
