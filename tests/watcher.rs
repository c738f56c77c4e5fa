#![cfg(any())]
//! Live traffic: the monitor against a plain set of states, and the watcher against known sources.

use std::collections::BTreeSet;

use posigram::dfa::Builder;
use posigram::live::{Event, Keys, Kind, Monitor, Phase, Settings, Watcher};
use posigram::model::Mode;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Model, State, Symbol};

fn block(bytes: usize) -> &'static mut [u32] {
    // The library must not rely on what a block holds.
    vec![0xA5A5_A5A5; bytes / 4].leak()
}

fn dfa(rows: &[(bool, Vec<(Symbol, State)>)]) -> Dfa<'static> {
    let mut builder = Builder::new(block(1 << 14), rows.len()).unwrap();
    for (accepting, edges) in rows {
        builder.state(*accepting).unwrap();
        edges.iter().for_each(|&(symbol, target)| builder.edge(symbol, target).unwrap());
    }
    builder.finish().unwrap()
}

/// Symbol 0, any number of 1, and then 2.
fn session() -> Model<'static> {
    Model::new(dfa(&[(false, vec![(0, 1)]), (false, vec![(1, 1), (2, 2)]), (true, vec![])]))
}

fn monitor(model: &Model, cases: usize) -> Monitor<'static> {
    Monitor::new(model, cases, block(Monitor::memory_for(model, cases))).unwrap()
}

fn watcher(settings: Settings) -> Watcher<'static> {
    Watcher::new(block(Watcher::memory_for(settings)), settings).unwrap()
}

fn work(watcher: &mut Watcher) {
    while watcher.step(u32::MAX).unwrap() {}
}

fn finish(watcher: &mut Watcher) {
    watcher.advance();
    work(watcher);
}

fn append(bytes: &mut Vec<u8>) -> impl FnMut(&[u8]) -> posigram::Result<()> {
    |part| {
        bytes.extend(part);
        Ok(())
    }
}

fn saved(model: Model) -> Model<'static> {
    let mut bytes = Vec::new();
    model.save(append(&mut bytes)).unwrap();
    Model::load(bytes.leak()).unwrap()
}

/// The pairs of keys that the model lets follow each other.
fn pairs(model: &Model) -> BTreeSet<[u32; 2]> {
    let keys: Vec<_> = model.keys().collect();
    let after =
        |edge: posigram::model::Transition| model.row(edge.target).map(move |next| [edge, next]);
    model
        .transitions()
        .flat_map(after)
        .map(|pair| pair.map(|it| keys[usize::from(it.symbol)]))
        .collect()
}

#[test]
fn a_stream_has_the_alarms_of_a_set_of_states() {
    let rng = &mut Pcg32::seed_from_u64(1);
    let mut below = |bound: u16| (rng.next_u32() % u32::from(bound)) as u16;
    for states in [1, 2, 5, 33, 70] {
        let mut row = |_| {
            (true, (0..4).filter_map(|it| (below(4) > 0).then_some((it, below(states)))).collect())
        };
        let dfa = dfa(&(0..states).map(&mut row).collect::<Vec<_>>());
        let mut monitor = monitor(&Model::new(dfa).with_mode(Mode::Stream), 1);
        let (mut set, mut alarms) = (BTreeSet::new(), 0);
        for _ in 0..3000 {
            let is_gap = below(20) == 0;
            if is_gap {
                monitor.gap();
            }
            if is_gap || set.is_empty() {
                set = (0..states).collect();
            }
            let symbol = if below(50) == 0 { 9 } else { below(4) };
            set = set.iter().filter_map(|&state| dfa.next(state, symbol)).collect();
            assert_eq!(monitor.push(Event::new(symbol.into(), 0)).is_some(), set.is_empty());
            alarms += usize::from(set.is_empty());
        }
        assert!((30..2500).contains(&alarms), "{alarms}");
    }
}

#[test]
fn cases_are_followed_apart_and_one_that_made_way_has_no_false_alarm() {
    let mut monitor = monitor(&session(), 2);
    let mut push =
        |case, key| monitor.push(Event { key, time: 0, case }).map(|it| (it.kind, it.case));
    assert_eq!([push(7, 0), push(8, 0), push(7, 1), push(9, 0)], [None; 4]);
    assert_eq!([push(8, 2), push(9, 0), push(9, 0)], [None, Some((Kind::Unexpected, 9)), None]);
    assert_eq!(monitor.evicted(), 2);
    assert_eq!([7, 8, 9].map(|case| monitor.end(case)), [None; 3]);

    assert_eq!(monitor.push(Event::new(0, 0)), None);
    assert_eq!(monitor.end(0).unwrap().kind, Kind::Unfinished);
    assert_eq!(monitor.push(Event::new(0, 0)), None);
    monitor.abandon(0);
    assert_eq!(monitor.push(Event::new(1, 0)).unwrap().state, Some(0));
}

#[test]
fn a_session_that_began_in_a_gap_has_no_false_alarm() {
    let mut monitor = monitor(&session(), 1);
    monitor.gap();
    assert_eq!([1, 2].map(|key| monitor.push(Event::new(key, 0))), [None; 2]);
    assert_eq!(monitor.end(0), None);
    assert_eq!(monitor.push(Event::new(1, 0)).unwrap().kind, Kind::Unexpected);
}

#[test]
fn keys_are_numbered_as_they_come_until_the_table_is_full() {
    for capacity in [0, 1, 2, 3, 64, 1000] {
        let mut keys = Keys::new(block(Keys::memory_for(capacity)), capacity).unwrap();
        let key = |rank: usize| (rank as u32) << 20;
        (0..capacity).for_each(|rank| assert_eq!(keys.intern(key(rank)), Ok(rank as Symbol)));
        assert_eq!((keys.intern(1), keys.get(1)), (Err(Error::TooManyKeys), None));
        (0..capacity).for_each(|rank| assert_eq!(keys.get(key(rank)), Some(rank as Symbol)));
    }
}

/// Key 1 every 10 ms with jitter, and key 2 in bursts of four every 50 ms. The clock wraps early on.
fn bus(range: std::ops::Range<u32>) -> Vec<Event> {
    let at = |key, time: u32| Event::new(key, time.wrapping_sub(300_000));
    let round = |n: u32| {
        let burst = (1..5)
            .filter(move |_| n.is_multiple_of(5))
            .map(move |k| at(2, 10_000 * n + 1000 + 200 * k));
        [at(1, 10_000 * n + n * 37 % 500)].into_iter().chain(burst)
    };
    range.flat_map(round).collect()
}

#[test]
fn timing_finds_a_lost_and_an_inserted_frame_and_a_silence() {
    let settings = Settings { timing: true, sender_mask: !0, one_in: 100, ..Settings::default() };
    let mut watcher = watcher(settings);
    for event in bus(0..2000) {
        let alarm = watcher.push(event).unwrap();
        assert!(alarm.is_none() || watcher.status().phase == Phase::Learning, "{alarm:?}");
        work(&mut watcher);
    }
    assert_eq!(watcher.status().phase, Phase::Watching);
    let model = saved(watcher.model().unwrap());
    let kinds = |events: &[Event]| {
        let mut monitor = monitor(&model, 1);
        events.iter().filter_map(|&event| Some(monitor.push(event)?.kind)).collect::<Vec<_>>()
    };
    let good = bus(0..50);
    assert_eq!(kinds(&good), []);
    let without = |at: usize| [&good[..at], &good[at + 1..]].concat();
    let twice = |at: usize| [&good[..=at], &good[at..]].concat();
    let (periodic, in_burst) = (24, 21);
    assert_eq!([good[periodic].key, good[in_burst].key], [1, 2]);
    assert_eq!(kinds(&without(periodic)), [Kind::TooLate]);
    assert_eq!(kinds(&twice(periodic)), [Kind::TooEarly]);
    assert_eq!(kinds(&without(in_burst)), [Kind::TooSeldom]);
    assert_eq!(kinds(&twice(in_burst)), [Kind::TooOften]);
    assert_eq!(kinds(&[Event::new(3, 0)]), [Kind::Unknown]);

    let mut monitor = monitor(&model, 1);
    for &event in &good {
        assert_eq!(monitor.push(event).or(monitor.tick(event.time)), None);
    }
    let later = good.last().unwrap().time + 1_000_000;
    let overdue = std::iter::from_fn(|| monitor.tick(later)).map(|it| (it.kind, it.symbol));
    assert!(overdue.eq([0, 1].map(|symbol| (Kind::Overdue, Some(symbol)))));
    assert_eq!(monitor.push(Event::new(1, later)), None);
}

#[test]
fn a_loop_that_runs_away_has_one_alarm() {
    let model = session();
    let mut monitor =
        Monitor::fitting(&model, 1, 1000, block(Monitor::memory_to_fit(&model, 1))).unwrap();
    let run = |monitor: &mut Monitor, polls: usize| {
        let trace = [vec![0], vec![1; polls], vec![2]].concat();
        let alarms =
            trace.into_iter().filter_map(|key| Some(monitor.push(Event::new(key, 0))?.kind));
        (alarms.collect::<Vec<_>>(), monitor.end(0)).0
    };
    (0..500).for_each(|trace| assert_eq!(run(&mut monitor, trace % 54), []));
    monitor.end_fitting();
    assert_eq!(run(&mut monitor, 70), []);
    assert_eq!(run(&mut monitor, 100_000), [Kind::TooOften]);
}

/// A ring of five keys, of which the first may repeat.
fn ring(rng: &mut Pcg32, events: usize) -> Vec<u32> {
    let next = |&key: &u32| {
        Some(if key == 0 && rng.next_u32().is_multiple_of(3) { 0 } else { (key + 1) % 5 })
    };
    std::iter::successors(Some(0), next).take(events).collect()
}

fn ring_pairs() -> BTreeSet<[u32; 2]> {
    (0..5).map(|key| [key, (key + 1) % 5]).chain([[0, 0]]).collect()
}

#[test]
fn a_learner_that_is_behind_skips_events_and_learns_no_false_edge() {
    let mut watcher = watcher(Settings { queue: 16, learner: 4096, ..Settings::default() });
    for (rank, key) in ring(&mut Pcg32::seed_from_u64(2), 40_000).into_iter().enumerate() {
        match rank % 101 {
            100 => watcher.gap(),
            _ => _ = watcher.push(Event::new(key, 0)).unwrap(),
        }
        if rank % 2 == 0 {
            watcher.step(1).unwrap();
        }
    }
    assert!(
        watcher.status().skipped > 100 && watcher.status().models > 1,
        "{:?}",
        watcher.status()
    );
    assert_eq!(watcher.model().err(), Some(Error::WrongOrder));
    finish(&mut watcher);
    assert_eq!(pairs(&watcher.model().unwrap()), ring_pairs());
}

#[test]
fn interleaved_sessions_are_learned_as_whole_ones() {
    let mut watcher = watcher(Settings { mode: Mode::Sessions, cases: 4, ..Settings::default() });
    let rng = &mut Pcg32::seed_from_u64(3);
    let mut is_open = [false; 4];
    for _ in 0..4000 {
        let case = rng.next_u32() % 4;
        let key = if is_open[case as usize] { 1 + rng.next_u32() % 3 } else { 0 };
        watcher.push(Event { key, time: 0, case }).unwrap();
        match key {
            2 => _ = watcher.end(case),
            3 => watcher.abandon(case),
            _ => {}
        }
        is_open[case as usize] = key < 2;
        work(&mut watcher);
    }
    finish(&mut watcher);
    assert_eq!(watcher.status().skipped, 0);
    let model = watcher.model().unwrap();
    assert_eq!(pairs(&model), [[0, 1], [0, 2], [1, 1], [1, 2]].into());
    assert_eq!((model.dfa().states(), model.dfa().edge_count()), (3, 3));
}

#[test]
fn each_sender_has_its_own_order() {
    let mut watcher = watcher(Settings { sender_mask: 0xF0, ..Settings::default() });
    let rng = &mut Pcg32::seed_from_u64(4);
    let mut next = [0; 3];
    let mut event = || {
        let sender = rng.next_u32() as usize % 3;
        next[sender] = (next[sender] + 1) % 3;
        Event::new(16 * sender as u32 + next[sender], 0)
    };
    for _ in 0..5000 {
        watcher.push(event()).unwrap();
        work(&mut watcher);
    }
    finish(&mut watcher);
    (0..500).for_each(|_| assert_eq!(watcher.push(event()), Ok(None)));
    for _ in 0..50 {
        let twice = event();
        assert_eq!(watcher.push(twice), Ok(None));
        assert_eq!(watcher.push(twice).unwrap().unwrap().kind, Kind::Unexpected);
    }
}

#[test]
fn a_snapshot_keeps_the_keys_and_a_full_table_is_a_status() {
    let settings = Settings { keys: 5, ..Settings::default() };
    let mut first = watcher(settings);
    for key in ring(&mut Pcg32::seed_from_u64(5), 1000) {
        first.push(Event::new(key, 0)).unwrap();
        work(&mut first);
    }
    assert_eq!(first.push(Event::new(77, 0)), Err(Error::TooManyKeys));
    let mut flash = Vec::new();
    first.save(append(&mut flash)).unwrap();
    flash.extend([0xFF; 40]);

    let mut second =
        Watcher::restore(block(Watcher::memory_for(settings)), settings, &flash).unwrap();
    for key in [3, 4, 0] {
        second.push(Event::new(key, 0)).unwrap();
    }
    finish(&mut second);
    assert_eq!(pairs(&second.model().unwrap()), ring_pairs());
}

#[test]
fn a_block_that_is_too_small_names_the_size() {
    let (settings, model) = (Settings::default(), session());
    let needed = Watcher::memory_for(settings);
    assert_eq!(
        Watcher::new(block(needed - 4), settings).err(),
        Some(Error::BlockTooSmall { needed })
    );
    assert_eq!(Monitor::new(&model, 0, block(4096)).err(), Some(Error::InvalidSetting));
}

#[test]
fn what_only_comes_after_a_gap_is_learned() {
    // A memory chip is read, and after the gap it is written to and polled.
    let [start, write, ack, data, restart, read, got, nack, stop] = [0, 1, 2, 3, 4, 5, 6, 7, 8];
    let address = [start, write, ack, data, ack, data, ack];
    let reading = [&address[..], &[restart, read], &[ack, got].repeat(64), &[nack, stop]].concat();
    let polls = [write, nack, restart].repeat(53);
    let writing = [&[data, ack].repeat(32)[..], &[stop, start], &polls, &address[1..]].concat();
    for learner in [8 << 10, 32 << 10, 64 << 10] {
        let mut watcher = watcher(Settings { learner, edges: 500, ..Settings::default() });
        for recording in [reading.repeat(28), writing.repeat(10)] {
            watcher.gap();
            for key in recording {
                watcher.push(Event::new(key, 0)).unwrap();
                work(&mut watcher);
            }
        }
        finish(&mut watcher);
        assert!(pairs(&watcher.model().unwrap()).contains(&[nack, restart]), "{learner}");
    }
}
