//! What the fuzz targets share.

use posigram::dfa::Generator;
use posigram::memory::words;
use posigram::model::{Sampler, Scorer};
use posigram::rand_core::SeedableRng;
use posigram::rand_pcg::Pcg32;
use posigram::{Dfa, Error, Model, Monitor, live};

/// `bytes` with their checksum behind them, so that the fuzzer gets past it.
pub fn with_checksum(bytes: &[u8]) -> Vec<u8> {
    [bytes, &crc32fast::hash(bytes).to_le_bytes()].concat()
}

fn block(bytes: usize) -> Vec<u32> {
    vec![u32::MAX; words(bytes)]
}

/// The bytes of a model's `.dfa` file.
pub fn saved(model: Model) -> Vec<u8> {
    let mut bytes = Vec::new();
    let write = |part: &[u8]| {
        bytes.extend_from_slice(part);
        Ok(())
    };
    model.save(write).unwrap();
    bytes
}

/// The same as [`exercise`], with all that its names and counts allow.
pub fn exercise_whole(model: Model) {
    exercise(model.dfa());
    let file = saved(model);
    let copy = Model::load(&file).unwrap();
    assert_eq!(saved(copy), file);
    let room = &mut block(model.memory_to_merge(&copy).max(model.memory_for_changes(&copy)));
    assert!(matches!(model.difference(&copy, room), Ok(None) | Err(Error::BlockTooSmall { .. })));
    _ = model.changes(&copy, room, |_| Ok(()));
    _ = model.merge(&copy, room);
    _ = model.prune(2, &mut block(model.memory_to_prune()));
    _ = model.response(0, "a");
    _ = Sampler::new(model, &mut block(Sampler::memory_for(model)));

    let mut tables = block(Scorer::memory_for(model));
    let scorer = Scorer::new(model, &mut tables).unwrap();
    let score = scorer.score(&[0, 1, 1, 9]).log_probability;
    assert!(score.is_finite() && score <= 0.0);

    let mut tables = block(live::Monitor::memory_for(&model, 2));
    if let Ok(mut monitor) = live::Monitor::new(&model, 2, &mut tables) {
        monitor.gather_incidents();
        for rank in 0..60u32 {
            let time = rank.pow(5);
            let (symbol, case) = ((rank * rank % 5) as u16, u64::from(rank / 3 % 3));
            monitor.take(symbol, time, case, Some(&time.to_le_bytes()));
            while monitor.tick(time).is_some() || monitor.closed().is_some() {}
        }
        _ = [0, 1, 2].map(|case| monitor.end(case));
    }

    let (room, discard) = (&mut block(model.memory_to_write()), |_: &[u8]| Ok(()));
    _ = [model.write_json(discard), model.write_dot(discard), model.write_att(discard)];
    _ = [model.write_header("m", room, discard), model.write_mermaid(2, room, discard)];
}

/// Does everything with a table, and checks that the answers agree.
pub fn exercise(dfa: Dfa) {
    let mut table = block(dfa.memory_to_minimize());
    let minimal = dfa.minimize(&mut table).unwrap();
    assert_eq!(minimal.minimize(&mut block(minimal.memory_to_minimize())), Ok(minimal));
    assert_eq!(dfa.difference(&minimal, &mut block(dfa.memory_to_compare(&minimal))), Ok(None));

    let mut ranks = block(Generator::memory_for(dfa));
    let Ok(generator) = Generator::new(dfa, &mut ranks) else {
        return assert_eq!(minimal, Dfa::EMPTY);
    };
    let mut monitor = Monitor::new(minimal);
    assert!(generator.word(&mut Pcg32::seed_from_u64(0)).all(|symbol| monitor.push(symbol)));
    assert!(monitor.end());
}
