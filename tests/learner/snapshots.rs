//! Saving a learner, and resuming.

use posigram::Error;
use posigram::learner::Learner;

use crate::machines::{sample, server};
use crate::{AMPLE, block, report, taught};

fn saved(learner: &Learner) -> Vec<u8> {
    let mut snapshot = Vec::new();
    let write = |piece: &[u8]| {
        snapshot.extend(piece);
        Ok(())
    };
    learner.save(write).unwrap();
    assert_eq!(snapshot.len(), learner.snapshot_size());
    snapshot
}

#[test]
fn a_run_with_reboots_ends_as_an_unbroken_one() {
    let traces = sample(server(8, 6, 5), 3000);
    for bytes in [8 << 10, 100 << 10, AMPLE] {
        let mut snapshot = saved(&taught(&mut block(bytes), &[]));
        let events = traces.iter().flat_map(|trace| trace.iter().map(Some).chain([None]));
        for events in Vec::from_iter(events).chunks(997) {
            let block = &mut vec![u32::MAX; bytes / 4];
            let mut learner = Learner::restore(block, &snapshot).unwrap();
            for event in events {
                match event {
                    Some(symbol) => learner.push(**symbol).unwrap(),
                    None => learner.end().unwrap(),
                }
            }
            snapshot = saved(&learner);
        }
        let (first, second) = (&mut block(bytes), &mut block(bytes));
        let mut unbroken = taught(first, &traces);
        assert_eq!(snapshot, saved(&unbroken));
        assert_eq!(
            report(&mut Learner::restore(second, &snapshot).unwrap()),
            report(&mut unbroken)
        );
    }
}

#[test]
fn a_snapshot_cut_or_damaged_at_any_byte_is_refused() {
    let block = &mut block(8 << 10);
    let mut snapshot = saved(&taught(block, &sample(server(4, 4, 6), 1000)));
    for at in 0..snapshot.len() {
        assert_eq!(Learner::restore(block, &snapshot[..at]).err(), Some(Error::Truncated));
        snapshot[at] ^= 1 << (at % 8);
        assert!(Learner::restore(block, &snapshot).is_err(), "byte {at}");
        snapshot[at] ^= 1 << (at % 8);
    }
    assert!(Learner::restore(block, &snapshot).unwrap().stats().forgotten > 0);
}

#[test]
fn a_snapshot_moves_to_any_block_with_room() {
    let machine = server(6, 6, 7);
    let snapshot = saved(&taught(&mut block(32 << 10), &sample(machine, 5000)));
    let Err(Error::BlockTooSmall { needed }) = Learner::restore(&mut block(2048), &snapshot) else {
        panic!("it fits");
    };
    for bytes in [needed, AMPLE] {
        let block = &mut block(bytes);
        assert_eq!(Learner::restore(block, &snapshot).unwrap().model().unwrap().dfa(), machine);
    }
}
