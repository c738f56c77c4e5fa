//! Streams: recordings that begin anywhere, with gaps between them.

use std::collections::BTreeSet;

use posigram::learner::{Learner, Settings};
use posigram::memory::words;
use posigram::{Dfa, State, Symbol};

use crate::machines::{Machine, endless, stream};
use crate::{AMPLE, block};

fn learned_in(bytes: usize, recordings: &[Vec<Symbol>]) -> Machine {
    let block = &mut block(bytes);
    let settings = Settings { open_ended: true, ..Settings::default() };
    let mut learner = Learner::new(block, settings).unwrap();
    for recording in recordings {
        learner.gap().unwrap();
        recording.iter().for_each(|&symbol| learner.push(symbol).unwrap());
    }
    let dfa = learner.model().unwrap().dfa();
    dfa.minimize(vec![0; words(dfa.memory_to_minimize())].leak()).unwrap()
}

fn learned(recordings: &[Vec<Symbol>]) -> Machine {
    let dfa = learned_in(AMPLE, recordings);
    assert!(recordings.iter().all(|recording| reads(dfa, recording)));
    dfa
}

/// Whether a monitor that starts in all states raises no alarm.
fn reads(dfa: Dfa, events: &[Symbol]) -> bool {
    let run = |start| events.iter().try_fold(start, |state, &symbol| dfa.next(state, symbol));
    (0..dfa.states() as State).any(|start| run(start).is_some())
}

/// All the words of this length that such a monitor allows.
fn words_of(dfa: Dfa, length: usize) -> BTreeSet<Vec<Symbol>> {
    let mut runs = Vec::from_iter((0..dfa.states() as State).map(|state| (state, Vec::new())));
    for _ in 0..length {
        let longer = runs.iter().flat_map(|(state, word)| {
            dfa.edges(*state).map(|edge| (edge.target, [&word[..], &[edge.symbol]].concat()))
        });
        runs = longer.collect();
    }
    runs.into_iter().map(|(_, word)| word).collect()
}

#[test]
fn recordings_of_one_cycle_give_that_cycle_wherever_they_begin() {
    let dfa = learned(&[[0, 1, 2].repeat(50), [1, 2, 0].repeat(50), vec![2], vec![1, 2]]);
    assert_eq!((dfa.states(), dfa.edge_count()), (3, 3));
}

#[test]
fn a_start_that_comes_only_once_is_learned_in_either_order() {
    let (cycle, boot) = ([0, 1, 2].repeat(99), [vec![7, 8, 9], [1, 2, 0].repeat(20)].concat());
    let pairs = [[0, 1], [1, 2], [2, 0], [7, 8], [8, 9], [9, 1]].map(Vec::from);
    for recordings in [[cycle.clone(), boot.clone()], [boot, cycle]] {
        assert_eq!(words_of(learned(&recordings), 2), pairs.clone().into());
    }
}

#[test]
fn more_events_do_not_spoil_a_stream() {
    let machine = endless(20, 10, 30, 1);
    let events = stream(machine, 300_000, 1);
    let dfa = learned_in(4 * AMPLE, &[events]);
    assert_eq!((dfa.states(), dfa.edge_count()), (machine.states(), machine.edge_count()));
}

#[test]
fn gaps_make_no_edges() {
    for (seed, length) in [(1, 2000), (2, 300), (3, 40)] {
        let machine = endless(10, 3, 8, seed);
        let events = stream(machine, 12_000, seed);
        let recordings = Vec::from_iter(events.chunks(length).map(|piece| piece[3..].to_vec()));
        assert_eq!(words_of(learned(&recordings), 5), words_of(machine, 5), "{length}");
    }
}

/// The streams of machines that share no symbol, and the words of three symbols that those allow.
fn senders(lengths: &[usize]) -> (Vec<Vec<Symbol>>, BTreeSet<Vec<Symbol>>) {
    let (mut recordings, mut words) = (Vec::new(), BTreeSet::new());
    for (sender, &length) in lengths.iter().enumerate() {
        let machine = endless(1 + sender % 5, 1 + sender % 2, 4, sender as u64);
        let own = |word: Vec<Symbol>| word.iter().map(|s| s + 4 * sender as Symbol).collect();
        recordings.push(own(stream(machine, length, 1)));
        words.extend(words_of(machine, 3).into_iter().map(own));
    }
    (recordings, words)
}

#[test]
fn senders_with_their_own_symbols_are_learned_as_if_alone() {
    let (recordings, words) = senders(&[[5000, 600, 1500]; 14].concat());
    assert_eq!(words_of(learned(&recordings), 3), words);
}

#[test]
fn very_short_recordings_are_not_joined_to_others() {
    let (recordings, _) = senders(&[[1, 2, 3, 500, 5, 8]; 8].concat());
    assert!(words_of(learned(&recordings), 2).iter().all(|pair| pair[0] / 4 == pair[1] / 4));
}

#[test]
fn senders_outlast_compactions() {
    let (recordings, words) = senders(&[12_000; 6]);
    let turns =
        (0..20).flat_map(|turn| recordings.iter().map(move |all| &all[600 * turn..][..600]));
    let dfa = learned_in(16 << 10, &Vec::from_iter(turns.map(Vec::from)));
    assert_eq!(words_of(dfa, 3), words);
}
