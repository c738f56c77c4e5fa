//! A bus that is learned for each key: the fields that are found, and the faults that are told.

use posigram::Model;
use posigram::live::{Event, Incident, Kind, Monitor};
use posigram::model::Rhythm;
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;
use posigram::traffic::{Room, Settings, Traffic};

/// A time in microseconds, a key and a payload.
type Frame = (u32, u32, Vec<u8>);

const MS: u32 = 1000;

fn block(bytes: usize) -> &'static mut [u32] {
    // The library must not rely on what a block holds.
    vec![0xA5A5_A5A5; bytes / 4].leak()
}

fn room() -> &'static mut [u32] {
    block(Traffic::memory_for(&Settings::bus(8), &Room::default()))
}

fn record(traffic: &mut Traffic, frames: &[Frame]) {
    for (time, key, payload) in frames {
        let symbol = traffic.symbol_of_key(*key).unwrap();
        traffic.push(symbol, *time, 0, payload).unwrap();
    }
    traffic.end(0);
}

fn model_of(mut traffic: Traffic<'static>) -> Model<'static> {
    let block = block(traffic.memory_for_model().unwrap());
    Box::leak(Box::new(traffic)).model(block).unwrap()
}

fn learn(recordings: &[&[Frame]]) -> Model<'static> {
    let mut traffic = Traffic::new(room(), &Settings::bus(8), &Room::default()).unwrap();
    recordings.iter().for_each(|frames| record(&mut traffic, frames));
    model_of(traffic)
}

/// The key of each incident's first alarm, or zero, and how the incident ended.
fn incidents(model: &Model<'static>, frames: &[Frame]) -> Vec<(u32, Incident)> {
    let mut monitor =
        Monitor::in_place(model, 1, block(Monitor::memory_in_place(model, 1))).unwrap();
    monitor.gather_incidents();
    let (mut alarms, mut closed) = (Vec::new(), Vec::new());
    for (time, key, payload) in frames {
        alarms.extend(monitor.push_frame(Event::new(*key, *time), payload));
        alarms.extend(std::iter::from_fn(|| monitor.tick(*time)));
        closed.extend(std::iter::from_fn(|| monitor.closed()));
    }
    alarms.extend(monitor.end(0));
    closed.extend(std::iter::from_fn(|| monitor.closed()));
    closed.sort_by_key(|incident| incident.number);
    assert_eq!(alarms.len(), closed.len());
    alarms.iter().map(|alarm| alarm.symbol.map_or(0, |it| monitor.key(it))).zip(closed).collect()
}

fn kinds(model: &Model<'static>, frames: &[Frame]) -> Vec<(u32, Kind)> {
    incidents(model, frames).into_iter().map(|(key, incident)| (key, incident.kind)).collect()
}

/// What is found in the payloads of one key, in words.
fn fields(payload: impl FnMut(u32) -> Vec<u8>) -> String {
    let frames =
        Vec::from_iter((0..1200).map(payload).zip(0..).map(|(bytes, n)| (10 * MS * n, 1, bytes)));
    let model = learn(&[&frames]);
    assert_eq!(kinds(&model, &frames), []);
    let rules = model.payload(0);
    let found = [
        (rules.counter.mask != 0).then(|| rules.counter.to_string()),
        (rules.cycle.mask != 0).then(|| rules.cycle.to_string()),
        (rules.repeats != 0).then(|| "keeps changing".into()),
    ];
    Vec::from_iter(found.into_iter().flatten()).join("; ")
}

#[test]
fn counters_and_cycles_are_found_among_other_bits() {
    let rng = &mut Pcg32::seed_from_u64(1);
    let mut with = |field: &dyn Fn(u32) -> u32, free: u32| {
        fields(|n| vec![rng.next_u32() as u8, (field(n) | rng.next_u32() & free) as u8])
    };
    assert_eq!(with(&|n| n % 4 * 4, 0xF3), "byte 1, bits 2-3 count 0 to 3");
    assert_eq!(with(&|n| n % 15 * 16, 0x0F), "byte 1, bits 4-7 count 0 to 14");
    assert_eq!(with(&|n| n + 77, 0), "byte 1, bits 0-7 count 0 to 255");
    assert_eq!(with(&|n| n % 100, 0), "byte 1, bits 0-6 count 0 to 99");
    assert_eq!(with(&|n| 1 + n % 6, 0xF0), "byte 1, bits 0-2 count 1 to 6");
    assert_eq!(with(&|n| 15 - n % 16, 0xF0), "byte 1, bits 0-3 count 15 to 0");
    assert_eq!(with(&|n| n * 3 % 4 + n / 200 * 4, 0xE0), "byte 1, bits 0-1 count 3 to 0");
    assert_eq!(with(&|n| n * 5 % 16, 0xF0), "byte 1, bits 0-3 count 0 to 15 in steps of 5");
    assert_eq!(with(&|n| (n + n / 500) % 16, 0), "byte 1, bits 0-3 count 0 to 15, and may skip 1");
    assert_eq!(with(&|n| n / 2 % 2 * 64, 0xBF), "byte 1, bit 6 runs through 0, 0, 1, 1");
    assert_eq!(
        with(&|n| [6, 1, 4, 7, 2][n as usize % 5], 0xF8),
        "byte 1, bits 0-2 run through 1, 4, 7, 2, 6"
    );
    assert_eq!(with(&|n| (n + n / 301) / 2 % 2, 0), "keeps changing");
}

#[test]
fn the_pieces_of_messages_are_counted_and_two_fields_can_share_a_payload() {
    let mut pieces = (0..)
        .flat_map(|message: u32| (0..3 + message % 4).map(move |it| (message * 32 + it) as u8));
    assert_eq!(
        fields(|_| vec![pieces.next().unwrap()]),
        "byte 0, bits 0-2 count the pieces of a message from 0"
    );
    let both = fields(|n| vec![(n % 3) as u8, 0, (n % 16) as u8]);
    assert_eq!(both, "byte 2, bits 0-3 count 0 to 15; byte 0, bits 0-1 run through 0, 1, 2");
}

#[test]
fn checksums_and_signals_are_no_fields() {
    let rng = &mut Pcg32::seed_from_u64(2);
    let checksums: [fn(u8) -> u8; 4] =
        [|it| it + 0x35, |it| 0xC8 - it, |it| it ^ 0x5A, |it| it.wrapping_mul(29) ^ it >> 1];
    for checksum in checksums {
        assert_eq!(
            fields(|n| vec![checksum(n as u8 % 16), n as u8 % 16]),
            "byte 1, bits 0-3 count 0 to 15"
        );
    }
    assert_eq!(fields(|_| vec![7, 7]), "");
    assert_eq!(fields(|n| vec![(n / 50) as u8, (100 + rng.next_u32() % 3) as u8]), "");
    assert_eq!(fields(|_| rng.next_u64().to_le_bytes().into()), "");
    assert_eq!(
        fields(|n| vec![(n % 4) as u8, [9, 0, 0, 200][n as usize % 4]]),
        "byte 0, bits 0-1 count 0 to 3"
    );
}

/// Keys 1 and 2 come every 10 ms, the first with a counter. Key 3 comes every 20 ms, and key 4 every
/// 500 ms. Each is up to `jitter` late. The clock wraps after a second.
fn bus(seconds: u32, jitter: u32, seed: u64) -> Vec<Frame> {
    let (rng, mut frames) = (&mut Pcg32::seed_from_u64(seed), Vec::new());
    for (key, period) in [(1, 10 * MS), (2, 10 * MS), (3, 20 * MS), (4, 500 * MS)] {
        for n in 0..seconds * 1000 * MS / period {
            let time = n * period + 2 * MS * key + rng.next_u32() % jitter;
            frames.push((time, key, vec![0, if key == 1 { n as u8 % 16 } else { 0 }]));
        }
    }
    edited(
        frames
            .iter()
            .map(|(time, key, payload)| (time.wrapping_sub(1000 * MS), *key, payload.clone())),
    )
}

/// In the order of their times.
fn edited(frames: impl IntoIterator<Item = Frame>) -> Vec<Frame> {
    let mut frames = Vec::from_iter(frames);
    frames.sort_by_key(|frame| frame.0 as i32);
    frames
}

/// With each frame of these keys that comes in these milliseconds replaced by what `change` gives.
fn spoiled(
    good: &[Frame],
    keys: &[u32],
    span: std::ops::Range<i32>,
    change: fn(Frame) -> Vec<Frame>,
) -> Vec<Frame> {
    let is_hit = |frame: &Frame| keys.contains(&frame.1) && span.contains(&(frame.0 as i32 / 1000));
    edited(
        good.iter()
            .cloned()
            .flat_map(|frame| if is_hit(&frame) { change(frame) } else { vec![frame] }),
    )
}

#[test]
fn each_fault_is_one_incident() {
    let (model, good) = (learn(&[&bus(20, 300, 1)]), bus(10, 300, 2));
    assert_eq!(kinds(&model, &good), []);
    let told = |keys: &[u32], span, change| kinds(&model, &spoiled(&good, keys, span, change));
    let flood = |it: Frame| Vec::from_iter((0..500).map(|n| (it.0 + n * MS, it.1, it.2.clone())));
    assert_eq!(told(&[2], 3000..3010, |_| vec![]), [(2, Kind::Overdue)]);
    assert_eq!(
        told(&[2], 3000..3010, |it| vec![(it.0 + 3 * MS, 2, it.2.clone()), it]),
        [(2, Kind::TooEarly)]
    );
    assert_eq!(
        told(&[1], 3000..3010, |it| vec![(it.0, 1, vec![0, it.2[1] ^ 4])]),
        [(1, Kind::WrongCount)]
    );
    assert_eq!(told(&[1], 3000..5000, |it| vec![(it.0, 1, vec![0, 3])]), [(1, Kind::WrongCount)]);
    assert_eq!(told(&[3], 3000..3020, |it| vec![(it.0, 3, vec![0])]), [(3, Kind::WrongLength)]);
    assert_eq!(told(&[4], 3000..4000, flood), [(4, Kind::TooEarly)]);
    assert_eq!(told(&[4], 0..9000, |it| vec![(it.0, 9, vec![]), it]), [(0, Kind::Unknown)]);
    assert_eq!(told(&[3, 4], -1000..9000, |_| vec![]), [(3, Kind::Missing)]);
    assert_eq!(told(&[1, 2, 3, 4], 3000..4000, |_| vec![]), [(0, Kind::Overdue)]);

    let [(2, together)] =
        incidents(&model, &spoiled(&good, &[2, 3, 4], 3000..6000, |_| vec![]))[..]
    else {
        panic!()
    };
    assert_eq!((together.alarms, together.subjects, together.length / 100 / MS), (3, 3, 29));
    let slower = good.iter().map(|it| {
        (if it.1 == 3 { (it.0 as i32 / 10 * 11) as u32 } else { it.0 }, it.1, it.2.clone())
    });
    let slower = Vec::from_iter(
        edited(slower).into_iter().filter(|it| (0..8_000_000).contains(&(it.0 as i32))),
    );
    assert_eq!(kinds(&model, &slower), [(3, Kind::Drifted)]);
}

#[test]
fn a_lost_or_an_extra_frame_shows_through_jitter_of_half_a_period() {
    let (model, good) = (learn(&[&bus(20, 6 * MS, 3)]), bus(10, 6 * MS, 4));
    assert_eq!(kinds(&model, &good), []);
    for at in (500..good.len() - 200).filter(|&at| good[at].1 == 2).step_by(40) {
        let lost = [&good[..at], &good[at + 1..]].concat();
        let extra = [&good[..=at], &good[at..]].concat();
        for frames in [lost, extra] {
            assert!(matches!(kinds(&model, &frames)[..], [(2, _)]), "frame {at}");
        }
    }
}

#[test]
fn a_stall_of_the_logger_is_no_fault_and_blunts_no_limit() {
    let stalled = |good: &[Frame]| {
        let held = |it: &Frame| {
            if (3000..3040).contains(&(it.0 as i32 / 1000)) { 3040 * MS } else { it.0 }
        };
        Vec::from_iter(good.iter().map(|it| (held(it), it.1, it.2.clone())))
    };
    let (clean, good) = (bus(20, 300, 5), bus(10, 300, 6));
    for model in [learn(&[&clean]), learn(&[&stalled(&clean)])] {
        assert_eq!(kinds(&model, &stalled(&good)), []);
        assert!(
            model.period(1).least > 4 * MS && model.period(1).most < 16 * MS,
            "{:?}",
            model.period(1)
        );
    }
    let dropped = spoiled(&good, &[1, 2, 3, 4], 3000..3100, |_| vec![]);
    assert_eq!(kinds(&learn(&[&clean]), &dropped), [(0, Kind::Overdue)]);
}

#[test]
fn a_frame_may_come_early_on_change_but_not_flood() {
    let (clean, good) = (bus(20, 300, 7), bus(10, 300, 8));
    let change = |it: Frame| vec![(it.0 + 70 * MS, 4, vec![1, 0]), it];
    let (strict, seen) = (learn(&[&clean]), learn(&[&spoiled(&clean, &[4], 5000..5500, change)]));
    assert_eq!(strict.rhythm(3).least_on_change, Rhythm::PERHAPS_ON_CHANGE);
    assert_eq!(
        (seen.rhythm(3).least_on_change, seen.rhythm(3).every / MS / 10),
        (Rhythm::SENT_ON_CHANGE, 50)
    );
    for model in [strict, seen] {
        assert_eq!(kinds(&model, &spoiled(&good, &[4], 3000..3500, change)), []);
        let flood =
            |it: Frame| Vec::from_iter((0..400).map(|n| (it.0 + n * MS, 4, vec![n as u8, 0])));
        assert_eq!(kinds(&model, &spoiled(&good, &[4], 3000..3500, flood)), [(4, Kind::Flood)]);
    }
}

#[test]
fn lasting_faults_hide_no_new_one() {
    let (model, good) = (learn(&[&bus(20, 300, 9)]), bus(30, 300, 10));
    let strangers =
        (1..13).flat_map(|key| (3 * key..58).map(move |half| (half * 500 * MS, 100 + key, vec![])));
    let frames = edited(
        spoiled(&good, &[1], 0..29_000, |it| vec![(it.0, 1, vec![0, 3])])
            .into_iter()
            .chain(strangers),
    );
    let frames = spoiled(&frames, &[2], 22_200..22_210, |_| vec![]);
    let found = kinds(&model, &spoiled(&frames, &[1], 25_200..26_000, |_| vec![]));
    assert_eq!(found[found.len() - 2..], [(2, Kind::Overdue), (1, Kind::Overdue)]);
}

/// Senders with all kinds of habit, on a logger that stalls, loses frames and has its clock set.
fn untidy(seed: u64) -> Vec<Frame> {
    let rng = &mut Pcg32::seed_from_u64(seed);
    let (mut below, mut frames) = (|bound: u32| rng.next_u32() % bound, Vec::new());
    for key in 0..2 + below(6) {
        let (period, burst, jitter) =
            (MS * (5 << below(7)), 1 + below(2) * below(5), 1 + below(9 * MS));
        let (first, last, round, loss) =
            (below(2) * below(40), 300 - below(2) * below(200), 2 + below(16), 20 << below(9));
        for n in (first * burst..last * burst).take_while(|n| n / burst * period < 6000 * MS) {
            let payload = [(n % round) as u8, (n / 2 % 2) as u8, (below(30) / 29) as u8];
            let time = n / burst * period + n % burst * 200 + below(jitter);
            frames.extend(
                (below(loss) > 0)
                    .then(|| (time, key, payload[..2 + (below(9) > 0) as usize].into())),
            );
        }
    }
    let mut frames = edited(frames);
    for _ in 0..below(4) {
        let at = below(frames.len() as u32) as usize;
        let (until, step) = (
            frames[at].0.wrapping_add(below(60 * MS)),
            (below(2) * below(9000 * MS)).wrapping_sub(below(2) * 3000 * MS),
        );
        frames[at..]
            .iter_mut()
            .for_each(|it| it.0 = ((it.0 as i32).max(until as i32) as u32).wrapping_add(step));
    }
    frames
}

#[test]
fn what_was_learned_raises_no_alarm_in_either_order_and_through_a_snapshot() {
    for seed in 0..60 {
        let recordings = [untidy(2 * seed), untidy(2 * seed + 1)];
        let [one, other] = [&recordings[0][..], &recordings[1]];
        let whole = learn(&[one, other]);
        for model in [whole, learn(&[other, one])] {
            assert_eq!([kinds(&model, one), kinds(&model, other)], [[], []], "seed {seed}");
        }

        let (settings, mut saved) = (Settings::bus(8), Vec::<u8>::new());
        let mut traffic = Traffic::new(room(), &settings, &Room::default()).unwrap();
        record(&mut traffic, one);
        traffic
            .save(|part| {
                saved.extend(part);
                Ok(())
            })
            .unwrap();
        let mut traffic = Traffic::restore(room(), &settings, &Room::default(), &saved).unwrap();
        record(&mut traffic, other);
        let files = [whole, model_of(traffic)].map(|model| {
            let mut file = Vec::<u8>::new();
            model
                .save(|part| {
                    file.extend(part);
                    Ok(())
                })
                .map(|()| file)
        });
        assert_eq!(files[0], files[1], "seed {seed}");
    }
}
