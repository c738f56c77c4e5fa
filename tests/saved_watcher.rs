//! A watcher resumes from the snapshot of an earlier release.

use posigram::live::{Event, Kind, Settings, Watcher};

/// The frames of one round of the bus that the snapshot has seen.
const ROUND: [u32; 5] = [0x0CF0_0400, 0x18FE_F100, 0x19F5_1324, 0x19F5_1324, 0x19F5_1324];

#[test]
fn a_snapshot_of_version_2_knows_the_order_of_each_sender() {
    let settings = Settings { sender_mask: 0xFF, ..Settings::default() };
    let mut block = vec![0; Watcher::memory_for(settings) / 4];
    let snapshot = include_bytes!("data/watcher-v2.bin");
    let mut watcher = Watcher::restore(&mut block, settings, snapshot).unwrap();
    watcher.advance();
    while watcher.step(u32::MAX).unwrap() {}
    assert!(watcher.model().unwrap().keys().eq(ROUND[..3].iter().copied()));

    let mut kind_of = |key| watcher.push(Event::new(key, 0)).unwrap().map(|alarm| alarm.kind);
    assert!(ROUND.repeat(3).into_iter().all(|key| kind_of(key).is_none()));
    assert_eq!(kind_of(ROUND[1]), Some(Kind::Unexpected));
    assert_eq!(kind_of(0x123), Some(Kind::Unknown));
}
