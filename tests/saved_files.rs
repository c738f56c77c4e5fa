//! Saved models and snapshots: what an earlier release wrote loads, and forgeries do no harm.

use posigram::dfa::{Builder, Generator};
use posigram::learner::Learner;
use posigram::limits::{MAX_NAME_BYTES, MAX_SYMBOL};
use posigram::rand_core::SeedableRng;
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, ModelFile, Result};

/// The example of `docs/formats.md`.
const VERSION_1: &[u8] = include_bytes!("data/model-v1.dfa");

/// A block of 4 KiB after 1,000 traces `0 1… 2` with up to three of symbol 1, the bad trace `0 2 2`,
/// and the start `0 1` of another good one.
const SNAPSHOT_1: &[u8] = include_bytes!("data/snapshot-v1.bin");

/// The same in version 2, with up to 199 of symbol 1. It has kept edges, fragments and repeats.
const SNAPSHOT_2: &[u8] = include_bytes!("data/snapshot-v2.bin");

fn example() -> Dfa<'static> {
    ModelFile::load(VERSION_1).unwrap().dfa()
}

fn saved(dfa: Dfa, names: &[&[u8]]) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let write = |part: &[u8]| {
        bytes.extend(part);
        Ok(())
    };
    ModelFile::save(dfa, names, write).map(|()| bytes)
}

/// A file after a change, with a checksum that is right again.
fn forged(file: &[u8], change: impl FnOnce(&mut [u8])) -> Vec<u8> {
    let mut bytes = file[..file.len() - 4].to_vec();
    change(&mut bytes);
    let shift = |crc: u32, _| (crc >> 1) ^ ((crc & 1) * 0xEDB8_8320);
    let crc = bytes.iter().fold(!0, |crc, &byte| (0..8).fold(crc ^ u32::from(byte), shift));
    [&bytes[..], &(!crc).to_le_bytes()].concat()
}

/// The same automaton, written by a builder.
fn rebuilt<'a>(dfa: Dfa, block: &'a mut [u32]) -> Result<Dfa<'a>> {
    let mut builder = Builder::new(block, dfa.states())?;
    for state in 0..dfa.states() as u16 {
        builder.state(dfa.is_accepting(state))?;
        dfa.edges(state).try_for_each(|edge| builder.edge(edge.symbol, edge.target))?;
    }
    builder.finish()
}

#[test]
fn version_1_loads_and_is_what_is_saved() {
    assert!(ModelFile::load(VERSION_1).unwrap().names().eq([b"a", b"b"]));
    assert!(example().accepts(&[0, 1, 1]) && !example().accepts(&[1]));
    assert_eq!(saved(example(), &[b"a", b"b"]).unwrap(), VERSION_1);
}

#[test]
fn a_file_cut_lengthened_or_damaged_anywhere_is_refused() {
    for at in 0..VERSION_1.len() {
        assert_eq!(ModelFile::load(&VERSION_1[..at]).err(), Some(Error::Truncated));
        for bit in 0..8 {
            let mut damaged = VERSION_1.to_vec();
            damaged[at] ^= 1 << bit;
            let error = ModelFile::load(&damaged).unwrap_err();
            match at {
                0..4 => assert_eq!(error, Error::BadMagic),
                // One bit turns version 1 into version 3, which has sections.
                4 if bit == 1 => assert_eq!(error, Error::Truncated),
                4..8 => assert_eq!(error, Error::UnsupportedVersion),
                8..16 => assert!(matches!(error, Error::Truncated | Error::Malformed)),
                _ => assert_eq!(error, Error::BadChecksum),
            }
        }
    }
    assert_eq!(ModelFile::load(&[VERSION_1, &[0]].concat()).err(), Some(Error::Malformed));
}

#[test]
fn a_forged_file_is_refused_or_is_a_sound_model() {
    let mut loaded = 0;
    for (at, value) in (16..VERSION_1.len() - 4).flat_map(|at| (0..=255).map(move |v| (at, v))) {
        let bytes = forged(VERSION_1, |bytes| bytes[at] = value);
        let dfa = match ModelFile::load(&bytes) {
            Ok(file) => file.dfa(),
            Err(error) => {
                assert_eq!(error, Error::Malformed);
                continue;
            }
        };
        loaded += usize::from(dfa != example());
        assert_eq!(rebuilt(dfa, &mut [0; 8]), Ok(dfa));
        if let Ok(generator) = Generator::new(dfa, &mut [0; 32]) {
            assert!(dfa.accepts(&Vec::from_iter(generator.word(&mut Pcg32::seed_from_u64(1)))));
        }
    }
    assert!(loaded > 0);
}

#[test]
fn names_are_optional_and_keep_to_the_limits() {
    let longest = vec![b'x'; MAX_NAME_BYTES];
    let most = vec![&b""[..]; usize::from(MAX_SYMBOL) + 1];
    for names in [&[], &[&longest[..], b""][..], &most] {
        let bytes = saved(example(), names).unwrap();
        assert!(ModelFile::load(&bytes).unwrap().names().eq(names.iter().copied()));
    }
    assert_eq!(saved(example(), &[b"a"]), Err(Error::SymbolOutOfRange));
    assert_eq!(saved(example(), &[&most[..], &[b""]].concat()), Err(Error::SymbolOutOfRange));
    assert_eq!(saved(example(), &[b"a", &[0; MAX_NAME_BYTES + 1]]), Err(Error::NameTooLong));
}

#[test]
fn a_failed_write_ends_saving() {
    let mut calls = 0;
    let outcome = ModelFile::save(example(), ["a", "b"], |_| {
        calls += 1;
        Err(Error::WriteFailed)
    });
    assert_eq!((outcome, calls), (Err(Error::WriteFailed), 1));
}

#[test]
fn a_snapshot_of_version_1_resumes() {
    let mut block = [0; 1024];
    let mut learner = Learner::restore(&mut block, SNAPSHOT_1).unwrap();
    learner.feed(&[2]).unwrap();
    let stats = learner.stats();
    assert_eq!((stats.traces, stats.symbols, stats.bad_traces), (1001, 3503, 1));
    assert!(stats.forgotten > 0);
    let dfa = learner.model().unwrap().dfa();
    assert!(dfa.accepts(&[0, 2]) && dfa.accepts(&[0, 1, 1, 1, 2]) && !dfa.accepts(&[0, 2, 2]));
}

#[test]
fn a_snapshot_of_version_2_resumes() {
    let mut block = [0; 1024];
    let mut learner = Learner::restore(&mut block, SNAPSHOT_2).unwrap();
    learner.feed(&[2]).unwrap();
    let stats = learner.stats();
    assert_eq!((stats.traces, stats.symbols, stats.bad_traces), (1001, 101_503, 1));
    let model = learner.model().unwrap();
    let dfa = model.dfa();
    assert!(dfa.accepts(&[0, 2]) && dfa.accepts(&[0, 1, 1, 1, 2]) && !dfa.accepts(&[0, 2, 2]));
    assert_eq!(model.count(0, 0), 1001);
}

/// Feeding that much would take hours, so the snapshot is made to say that it was fed.
#[test]
fn counters_that_pass_32_bits_do_not_wrap() {
    let aged = |factor: u32| {
        forged(SNAPSHOT_1, |bytes| {
            let words = bytes.as_chunks_mut::<4>().0;
            // The count of emptied logs, and the low words of the three totals.
            [7, 8, 10, 12].into_iter().for_each(|at| words[at] = u32::MAX.to_le_bytes());
            let edges = u32::from_le_bytes(words[2]) as usize;
            for count in words[17..].iter_mut().skip(2).step_by(3).take(edges) {
                *count = u32::from_le_bytes(*count).saturating_mul(factor).to_le_bytes();
            }
        })
    };
    let mut block = [0; 1024];
    let mut factors = (16..32).rev().map(|bits| aged(1 << bits));
    let fullest = factors.find(|snapshot| Learner::restore(&mut block, snapshot).is_ok()).unwrap();

    let mut learner = Learner::restore(&mut block, &fullest).unwrap();
    learner.feed(&[2]).unwrap();
    for ones in (0..200).cycle().take(5000) {
        learner.feed(&[&[0], &[1; 200][..ones], &[2]].concat()).unwrap();
    }
    let stats = learner.stats();
    assert_eq!([stats.traces, stats.symbols], [(1 << 32) + 5000, (1 << 32) + 507_500]);
    assert!(stats.forgotten > 1 << 32);
    let model = learner.model().unwrap();
    assert!(model.dfa().accepts(&[0, 1, 1, 2]) && model.count(0, 0) > 1 << 24);
}
