//! The command and a device's watcher go on from each other's state.

mod common;

use common::Folder;
use posigram::live::{Event, Kind, Settings, Watcher};

/// Two identifiers take turns, 5 ms apart, each with a counter.
fn frame(n: u32) -> (Event, [u8; 1]) {
    (Event::new(0x100 + n % 2, 5000 * n + n * 37 % 100), [(n / 2 % 4) as u8])
}

fn log(frames: u32) -> String {
    let line = |(event, [byte]): (Event, [u8; 1])| {
        format!("({:.6}) can0 {:03X}#{byte:02X}\n", f64::from(event.time) / 1e6, event.key)
    };
    (0..frames).map(frame).map(line).collect()
}

#[test]
fn the_command_and_a_watcher_go_on_from_each_others_state() {
    let folder = Folder::with(&[("old.log", &log(1000)), ("new.log", &log(10))]);
    folder.run("learn old.log --state bus.state").ok();

    // The command searches the longest payloads that there are.
    let settings = Settings { payload: 64, ..Settings::bus(2) };
    let mut block = vec![0; Watcher::memory_for(settings) / 4];
    let mut watcher = Watcher::restore(&mut block, settings, &folder.bytes("bus.state")).unwrap();
    watcher.advance();
    while watcher.step(1).unwrap() {}
    for (event, payload) in (0..20).map(frame) {
        assert_eq!(watcher.push_frame(event, &payload), Ok(None));
    }
    assert_eq!(watcher.push_frame(frame(20).0, &[0]).unwrap().unwrap().kind, Kind::WrongCount);

    let mut saved = Vec::new();
    let keep = |part: &[u8]| {
        saved.extend_from_slice(part);
        Ok(())
    };
    watcher.save(keep).unwrap();
    folder.write("device.state", saved);
    folder.run("learn new.log --state device.state -o more.json").ok().says("1,010 events");
    folder.run("check more.json old.log").ok();
}
