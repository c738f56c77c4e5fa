//! A snapshot, however made, is refused or gives a learner that goes on working.

#![no_main]

use posigram::denis;
use posigram::learner::Learner;
use posigram_fuzz::{exercise, with_checksum};

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    resume_denis(input);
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

/// Takes `input` as a snapshot of T, from its flags on, behind a header that suits it.
fn resume_denis(input: &[u8]) {
    let words = input.as_chunks::<4>().0;
    let length = words.len() as u32 + 4;
    let body = [&[*b"PGDN", 1u32.to_le_bytes(), length.to_le_bytes()], words].concat();
    let mut block = vec![u32::MAX; 2048];
    let snapshot = with_checksum(body.as_flattened());
    let Ok(mut learner) = denis::Learner::restore(&mut block, &snapshot) else { return };
    for word in 0..50 {
        _ = learner.push(&[word % 2, 0, word % 3][..usize::from(word % 4)]);
    }
    if let Ok(dfa) = learner.model() {
        exercise(dfa);
    }
}
