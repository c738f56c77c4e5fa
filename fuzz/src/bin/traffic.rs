//! Traffic takes any calls in any order, and goes on from any snapshot that it does not refuse.

#![no_main]

use libfuzzer_sys::arbitrary::{Result, Unstructured};
use posigram::model::Mode;
use posigram::traffic::{Room, Senders, Settings, Traffic};
use posigram::{Error, Symbol};
use posigram_fuzz::{exercise_whole, with_checksum};

const NAMES: [&str; 6] = ["a/x@1", "a/y@1", "b/x@1", "a/x@2", "c/z@3", "d"];

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    _ = run(&mut Unstructured::new(input));
});

fn run(input: &mut Unstructured) -> Result<()> {
    let senders = [Senders::One, Senders::Each, Senders::Mask(1), Senders::Named];
    let settings = Settings {
        mode: *input.choose(&[Mode::Stream, Mode::Sessions, Mode::OpenEnded])?,
        senders: *input.choose(&senders)?,
        timing: input.arbitrary()?,
        tick_nanos: *input.choose(&[1000, 1, u32::MAX])?,
        payload: *input.choose(&[0, 2])?,
        ..Settings::default()
    };
    let cases = *input.choose(&[1, 2])?;
    let room = Room { symbols: 6, text: 64, senders: 2, cases, pairs: 8, queue: 16, learner: 4096 };
    let mut snapshot = Vec::new();
    for _ in 0..3 {
        let mut block = vec![u32::MAX; Traffic::memory_for(&settings, &room) / 4];
        let traffic = match snapshot.len() {
            0 => Traffic::new(&mut block, &settings, &room),
            length => Traffic::restore(
                &mut block,
                &settings,
                &room,
                &with_checksum(&snapshot[..length - 4]),
            ),
        };
        let Ok(mut traffic) = traffic else { return Ok(()) };
        let mut time = 0;
        for _ in 0..input.int_in_range(0..=30)? {
            _ = call(input, &mut traffic, &mut time)?;
        }
        if let Ok(size) = traffic.memory_for_model() {
            match traffic.model(&mut vec![u32::MAX; size / 4]) {
                Ok(model) => exercise_whole(model),
                Err(error) => assert!(!matches!(error, Error::BlockTooSmall { .. })),
            }
        }
        snapshot.clear();
        _ = traffic.save(|part| {
            snapshot.extend_from_slice(part);
            Ok(())
        });
        for _ in 0..input.int_in_range(0..=6)?.min(snapshot.len()) {
            let at = input.choose_index(snapshot.len())?;
            snapshot[at] = input.arbitrary()?;
        }
    }
    Ok(())
}

fn call(
    input: &mut Unstructured,
    traffic: &mut Traffic,
    time: &mut u32,
) -> Result<posigram::Result<()>> {
    let (kind, number): (u8, u8) = input.arbitrary()?;
    let (symbol, case) = (Symbol::from(number % 7), u64::from(kind >> 6));
    let trace = Vec::from_iter((0..number >> 5).map(|at| (symbol + Symbol::from(at)) % 4));
    Ok(match kind % 16 {
        0 => traffic.symbol(NAMES[usize::from(number) % 6], Some(number.into())).map(drop),
        1 => traffic.symbol_of_key(number.into()).map(drop),
        2 => traffic.feed(&trace, u32::from(number % 4)),
        3 => traffic.feed_bad(&trace),
        4 => traffic.step(number.into()).map(drop),
        5 => traffic.request_model(),
        6 => traffic.set_mealy("/"),
        7 if number % 2 == 0 => traffic.configure(|learner| learner.set_noise(None)),
        7 => traffic.configure(|learner| learner.set_max_states(symbol.into())),
        8 | 9 => {
            match number % 4 {
                0 => traffic.end(case),
                1 => traffic.abandon(case),
                2 => traffic.gap_in(case),
                _ => traffic.gap(),
            }
            Ok(())
        }
        // It takes many events in a rhythm to find a period or a counter.
        _ => {
            let (gap, take) = (1u32 << (number % 32), [Traffic::push, Traffic::offer]);
            (0..input.int_in_range(1..=80u8)?).try_for_each(|rank| {
                *time = time.wrapping_add(gap);
                let own = trace.get(usize::from(rank) % trace.len().max(1)).unwrap_or(&symbol);
                take[usize::from(kind % 2)](traffic, *own, *time, case, &[rank % 4, number])
            })
        }
    })
}
