//! Learning goes on from a snapshot, wherever that was taken.

use posigram::learner::{Learner, Settings};
use posigram_board::board::Board;
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::Input;

use crate::folder::{Folder, LEARNERS, SMTP};

/// Small, so that the block fills up between one reboot and the next.
const MEMORY: usize = 4096;

#[test]
fn a_relay_through_the_host_and_every_board_ends_as_an_unbroken_run() {
    let folder = Folder::new();
    let flags = format!("--memory {MEMORY} -o - --state");
    let unbroken = folder.posigram(&format!("learn smtp.txt {flags} unbroken.state")).exits(0);

    // The host takes the first leg, the last, and each one between two boards.
    let lines: Vec<_> = SMTP.lines().collect();
    let mut model = String::new();
    for (leg, traces) in lines.chunks(lines.len().div_ceil(2 * LEARNERS.len() + 1)).enumerate() {
        folder.write("leg.txt", traces.join("\n"));
        let run = match leg % 2 {
            0 => folder.posigram(&format!("learn leg.txt {flags} relay.state")),
            _ => folder.run(&format!("{} leg.txt {flags} relay.state", LEARNERS[leg / 2])),
        };
        model = run.exits(0).out;
    }
    assert_eq!(model, unbroken.out);
    assert!(folder.read("relay.state") == folder.read("unbroken.state"));
}

/// A snapshot that the host took inside a trace.
fn snapshot() -> Vec<u8> {
    let (mut block, mut bytes) = ([0; MEMORY / 4], Vec::new());
    let mut learner = Learner::new(&mut block, Settings::default()).unwrap();
    (0..900).for_each(|round| learner.feed(&[0, 1 + round % 3, 4]).unwrap());
    learner.push(0).unwrap();
    let keep = |part: &[u8]| {
        bytes.extend(part);
        Ok(())
    };
    learner.save(keep).unwrap();
    bytes
}

#[test]
fn a_board_gives_back_a_whole_snapshot_and_refuses_any_other() {
    let whole = snapshot();
    let mut damaged = whole.clone();
    damaged[whole.len() / 2] ^= 0x10;
    let input = Input::learner(MEMORY, false, None).traffic(&[], &[]);
    let in_words = ["checksum is wrong", "cut off"];
    for (program, board, refusals) in [
        (Program::Learn, Board::Microbit, in_words),
        (Program::Learn, Board::Mps2An386, in_words),
        (Program::Learn, Board::Virt, in_words),
        (Program::Rust, Board::Microbit, ["BadChecksum", "Truncated"]),
    ] {
        let firmware = Firmware::build(program, board).unwrap();
        assert!(firmware.run(&input, &whole).unwrap().snapshot == whole, "{board}");
        for (broken, refusal) in [&damaged, &whole[..whole.len() / 2]].into_iter().zip(refusals) {
            let error = firmware.run(&input, broken).unwrap_err().to_string();
            assert!(error.contains(refusal), "{board}: {error}");
        }
    }
}
