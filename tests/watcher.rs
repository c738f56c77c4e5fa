//! The watcher, whole and in halves, against known sources.

use std::collections::BTreeSet;

use posigram::live::{
    Alarm, BACKLOG, Checker, Event, Kind, Link, Phase, Settings, Trainer, Watcher,
};
use posigram::model::Mode;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::{Error, Model, owned};

fn block(bytes: usize) -> &'static mut [u32] {
    // The library must not rely on what a block holds.
    vec![0xA5A5_A5A5; bytes / 4].leak()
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

#[test]
fn a_block_that_is_too_small_names_the_size() {
    let settings = Settings::default();
    let needed = Watcher::memory_for(settings);
    assert_eq!(
        Watcher::new(block(needed - 4), settings).err(),
        Some(Error::BlockTooSmall { needed })
    );
    let huge = Settings { keys: usize::MAX, ..settings };
    assert_eq!(Watcher::new(block(needed), huge).err(), Some(Error::InvalidSetting));
}

fn halves(settings: Settings) -> (Checker<'static>, Trainer<'static>) {
    let (whole, link) = (Box::leak(Box::new(watcher(settings))), Box::leak(Box::new(Link::new())));
    whole.split(link, block(Link::memory_for(settings))).unwrap()
}

/// Three identifiers in turn, 1 ms apart. Each has a counter in the last of 8 or 20 bytes.
fn frame(n: u32) -> (Event, Vec<u8>) {
    let mut payload = vec![0x55; [8, 8, 20][n as usize % 3]];
    *payload.last_mut().unwrap() = (n / 3 % 16) as u8;
    (Event::new(0x100 + n % 3, (n * 1000 + n * 37 % 50).wrapping_sub(300_000)), payload)
}

const BUS: Settings = Settings { payload: 64, one_in: 100, ..Settings::bus(3) };

fn file(model: posigram::Result<Model>) -> Vec<u8> {
    let mut bytes = Vec::new();
    model.unwrap().save(append(&mut bytes)).unwrap();
    bytes
}

#[test]
fn the_halves_learn_the_model_of_the_whole_and_raise_its_alarms() {
    for settings in [BUS, Settings { sender_mask: 0, ..BUS }, Settings { sender_mask: 1, ..BUS }] {
        let (mut whole, (mut checker, mut trainer)) = (watcher(settings), halves(settings));
        let mut alarms = Vec::<Alarm>::new();
        // A frame is lost, and much later a counter stands still.
        for n in (0..9000).filter(|&n| n != 3000) {
            let (event, payload) = (frame(n).0, frame(if n == 6002 { n - 3 } else { n }).1);
            let alarm = checker.push_frame(event, &payload);
            assert_eq!(whole.push_frame(event, &payload), Ok(alarm));
            assert_eq!(whole.closed(), checker.closed());
            alarms.extend(alarm);
            work(&mut whole);
            while trainer.step(1).unwrap() {}
            assert_eq!(whole.status(), trainer.status());
        }
        assert_eq!(alarms.iter().map(|alarm| alarm.incident).collect::<Vec<_>>(), [1, 2]);
        assert_eq!((alarms[1].kind, checker.is_watching()), (Kind::WrongCount, true));
        assert_eq!(file(whole.model()), file(trainer.model()));
    }
}

#[test]
fn a_trainer_that_is_behind_skips_events_and_the_checker_misses_none() {
    let (mut checker, mut trainer) = halves(Settings::default());
    for (rank, key) in ring(&mut Pcg32::seed_from_u64(2), 40_000).into_iter().enumerate() {
        assert_eq!(checker.push(Event::new(key, 0)), None);
        if rank % (BACKLOG + 7) == 0 {
            while trainer.step(1).unwrap() {}
        }
    }
    let status = trainer.status();
    assert!(status.skipped > 3000 && status.events == 40_000 && status.models > 1, "{status:?}");
    assert_eq!(checker.push(Event::new(9, 0)).unwrap().kind, Kind::Unknown);
}

#[test]
fn a_session_that_is_open_when_the_model_changes_has_no_false_alarm() {
    let (mut checker, mut trainer) =
        halves(Settings { mode: Mode::Sessions, one_in: 10, ..Settings::default() });
    for _ in 0..300 {
        assert_eq!(checker.push(Event::new(1, 0)), None);
        while trainer.step(1).unwrap() {}
        assert_eq!(checker.push(Event::new(2, 0)).or(checker.end(0)), None);
    }
    assert!(checker.is_watching());
    assert_eq!(checker.push(Event::new(2, 0)).unwrap().kind, Kind::Unexpected);
}

#[test]
fn the_halves_run_in_two_threads() {
    let (mut checker, mut trainer) = halves(BUS);
    let task = std::thread::spawn(move || {
        while trainer.status().phase != Phase::Watching {
            trainer.step(1).unwrap();
        }
    });
    let mut frames = (0..).map(frame);
    while !checker.is_watching() {
        let (event, payload) = frames.next().unwrap();
        checker.push_frame(event, &payload);
        std::thread::yield_now();
    }
    task.join().unwrap();
    assert_eq!(
        checker.push(Event::new(7, frames.next().unwrap().0.time)).unwrap().kind,
        Kind::Unknown
    );
}

#[test]
fn the_status_says_why_it_never_comes_to_watch() {
    let status_after = |settings, keys: &[u32]| {
        let (mut checker, mut trainer) = halves(Settings { one_in: 10, ..settings });
        for &key in keys.iter().cycle().take(3000) {
            checker.push(Event::new(key, 0));
            while trainer.step(1).unwrap_or(true) {}
        }
        trainer.status()
    };
    let keys = [1, 2, 3, 4, 5];
    let status = status_after(Settings::DEFAULT, &keys);
    assert_eq!((status.phase, status.homeless, status.dropped), (Phase::Watching, 0, 0));
    let status = status_after(Settings { timing: false, ..Settings::bus(4) }, &keys);
    assert_eq!((status.phase, status.homeless), (Phase::Learning, 600));
    let status = status_after(Settings { edges: 4, ..Settings::DEFAULT }, &keys);
    assert!(
        status.phase == Phase::Learning && status.models == 0 && status.dropped > 1,
        "{status:?}"
    );
}

#[test]
fn an_owned_one_resumes_from_flash_unless_that_is_blank() {
    let start = |flash: &[u8]| {
        let place = Box::leak(Box::new(owned::Watcher::<{ owned::watcher_bytes(BUS) }>::new()));
        place.resume(BUS, flash).unwrap()
    };
    let ((mut checker, mut trainer), mut flash) = (start(&[0xFF; 64]), Vec::new());
    for (event, payload) in (0..2000).map(frame) {
        checker.push_frame(event, &payload);
        while trainer.step(1).unwrap() {}
    }
    trainer.save(append(&mut flash)).unwrap();
    let (_, mut resumed) = start(&flash);
    resumed.advance();
    while resumed.step(1).unwrap() {}
    assert_eq!(file(resumed.model()), file(trainer.model()));
}
