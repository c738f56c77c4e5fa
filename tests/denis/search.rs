//! The search for a threshold, the check on fresh examples, bounded steps and snapshots.

use posigram::denis::{Learner, Plan, Settings};
use posigram::dfa::Generator;
use posigram::{Dfa, Error};

use crate::learner::own_languages;
use crate::plain::*;

fn searching(n: usize, total: usize) -> Plan {
    Plan::for_sample(&Settings { search: true, ..Settings::new(n, 5) }, total as u64).unwrap()
}

fn walks(target: Dfa, seed: u64, count: usize) -> Vec<Text> {
    let generator = Generator::new(target, block(Generator::memory_for(target))).unwrap();
    let rng = &mut seeded(seed);
    (0..count).map(|_| generator.word(rng).collect()).collect()
}

fn fed<'a>(plan: &Plan, block: &'a mut [u32], words: &[Text]) -> Learner<'a> {
    let mut learner = Learner::new(plan, block).unwrap();
    words.iter().for_each(|word| learner.push(word).unwrap());
    learner
}

fn saved(learner: &Learner) -> Vec<u8> {
    let mut snapshot = Vec::new();
    let keep = |bytes: &[u8]| {
        snapshot.extend(bytes);
        Ok(())
    };
    learner.save(keep).unwrap();
    assert_eq!(snapshot.len(), learner.snapshot_size());
    snapshot
}

fn answer(learner: &mut Learner) -> Result<Vec<u8>, Error> {
    Ok(learner.model()?.as_bytes().to_vec())
}

#[test]
fn a_search_is_exact_even_with_states_to_spare() {
    for (target, spare) in own_languages().into_iter().flat_map(|dfa| [(dfa, 0), (dfa, 2)]) {
        for seed in 0..3 {
            let (plan, words) =
                (searching(target.states() + spare, 20_000), walks(target, seed, 20_000));
            let mut learner = fed(&plan, block(64 << 10), &words);
            assert_eq!(learner.model().unwrap(), target, "seed {seed}, {spare} to spare");
            let pairs = learner.pairs().unwrap();
            pairs.check(target, block(pairs.memory_to_check(target))).unwrap();
        }
    }
}

#[test]
fn a_bound_that_is_too_low_gives_no_model() {
    for target in own_languages() {
        let (plan, words) = (searching(target.states() - 1, 5000), walks(target, 1, 5000));
        // All of Σ* fits in one state and has every example, so only the table can refute it.
        let refusal = fed(&plan, block(64 << 10), &words).model().map(|dfa| dfa.states()).ok();
        assert_eq!(refusal, None, "{target:?}");
    }
}

#[test]
fn a_part_of_the_language_is_not_given_as_the_answer() {
    // The second word is too rare for the threshold, and the third too long for the table.
    for rare in ["1", "0000000"] {
        let mut words = vec![text("0"); 200];
        words[150] = text(rare);
        let settings =
            Settings { threshold: Some(0.5), phase_one: Some(100), ..Settings::new(2, 2) };
        let mut learner = fed(&Plan::for_sample(&settings, 200).unwrap(), block(2048), &words);
        assert!(learner.pairs().unwrap().automaton(block(1024)).is_ok());
        assert_eq!(answer(&mut learner), Err(Error::RejectsDrawnWords));
        assert_eq!(Text::from_iter(learner.rejected_word().unwrap()), text(rare));
        assert_eq!(learner.progress().checked, 100);
    }
}

#[test]
fn checked_counts_only_the_draws_that_a_model_is_sure_to_accept() {
    let (target, plan) = (ends_in_one(), searching(2, 4000));
    let words = walks(target, 1, 4000);
    let checked = |bytes| fed(&plan, block(bytes), &words).progress().checked;
    assert!((8..3000).contains(&checked(2048)));
    assert_eq!(checked(1 << 20), 3000);
}

#[test]
fn bounded_calls_give_what_blocking_calls_give() {
    for target in own_languages() {
        let (plan, words) = (searching(target.states(), 8000), walks(target, 2, 8000));
        let mut learner = Learner::new(&plan, block(3000)).unwrap();
        let mut steps = 0;
        for symbol in words.iter().flat_map(|word| word.iter().copied().map(Some).chain([None])) {
            while let Err(error) = match symbol {
                Some(symbol) => learner.try_push_symbol(symbol),
                None => learner.try_end_word(),
            } {
                assert_eq!((error, learner.save(|_| Ok(()))), (Error::Busy, Err(Error::Busy)));
                learner.step(1).unwrap();
                steps += 1;
            }
        }
        learner.request_model().unwrap();
        while learner.step(1).unwrap() {
            steps += 1;
        }
        let mut blocking = fed(&plan, block(3000), &words);
        assert!(steps > 10);
        assert_eq!(answer(&mut learner), answer(&mut blocking));
        assert_eq!(saved(&learner), saved(&blocking));
    }
}

#[test]
fn a_run_that_is_resumed_again_and_again_ends_as_an_unbroken_one() {
    let target = own_languages()[2];
    let words = walks(target, 3, 4000);
    let given = Settings { threshold: Some(0.05), phase_one: Some(1000), ..Settings::new(4, 5) };
    for plan in [searching(4, 4000), Plan::for_sample(&given, 4000).unwrap()] {
        let mut snapshot = saved(&fed(&plan, block(4096), &[]));
        for leg in words.chunks(250) {
            let mut learner = Learner::restore(block(4096), &snapshot).unwrap();
            leg.iter().for_each(|word| learner.push(word).unwrap());
            snapshot = saved(&learner);
        }
        assert_eq!(snapshot, saved(&fed(&plan, block(4096), &words)));
        assert_eq!(Learner::restore(block(4096), &snapshot).unwrap().model().unwrap(), target);

        let refusal = Learner::restore(block(1024), &snapshot).unwrap_err();
        let Error::BlockTooSmall { needed } = refusal else { panic!("{refusal}") };
        assert_eq!(Learner::restore(block(needed), &snapshot).unwrap().model().unwrap(), target);
    }
}

#[test]
fn a_snapshot_that_is_cut_off_or_damaged_is_refused() {
    let snapshot = saved(&fed(&searching(2, 60), block(2048), &walks(ends_in_one(), 1, 60)));
    let room = block(2048);
    for at in 0..snapshot.len() {
        assert_eq!(Learner::restore(room, &snapshot[..at]).unwrap_err(), Error::Truncated);
        let mut damaged = snapshot.clone();
        damaged[at] ^= 4;
        assert!(Learner::restore(room, &damaged).is_err(), "byte {at}");
    }
}

#[test]
fn a_forged_snapshot_is_refused_or_gives_a_learner_that_goes_on() {
    let bit = |crc: u32, _| crc >> 1 ^ (0xEDB8_8320 * (crc & 1));
    let crc = |bytes: &[u8]| !bytes.iter().fold(!0, |crc, &x| (0..8).fold(crc ^ u32::from(x), bit));
    let (words, room, mut resumed) = (walks(own_languages()[1], 1, 60), block(4096), 0);
    for taken in [10, 50] {
        let snapshot = saved(&fed(&searching(3, 60), block(2048), &words[..taken]));
        let end = snapshot.len() - 4;
        let values = [0, 1, 2, 3, 15, 0xFFFF, 0x1_0001, 0x3F_0000, 1 << 31, u32::MAX];
        for (at, value) in (0..end).step_by(4).flat_map(|at| values.map(|value| (at, value))) {
            let mut forged = snapshot[..end].to_vec();
            forged[at..at + 4].copy_from_slice(&value.to_le_bytes());
            forged.extend(crc(&forged).to_le_bytes());
            if let Ok(mut learner) = Learner::restore(room, &forged) {
                words[40..].iter().for_each(|word| _ = learner.push(word));
                let states = learner.model().map_or(0, |dfa| dfa.states());
                assert!(states <= learner.plan().longest_word().div_ceil(2));
                resumed += 1;
            }
        }
    }
    assert!(resumed > 100);
}
