//! Flash, stack and instructions stay within the limits that `docs/firmware.md` gives.

use posigram_board::board::Board;
use posigram_board::costs::{FEED, MONITOR, STEP};
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::{Input, Trace};
use posigram_board::report::Report;
use posigram_files::symbols::Symbols;

use crate::folder::{Folder, SMTP, ring};

const MEMORY: usize = 12 << 10;

/// Plain code for the order of traces, for streams and for the cost of a graph takes it past 40 KiB.
const LEARNER_FLASH: u64 = 48 << 10;
const WHOLE_FLASH: u64 = 80 << 10;
/// The watcher has the learner, all of traffic with its search for fields, and the live monitor.
const WATCHER_FLASH: u64 = 112 << 10;
const MONITOR_FLASH: u64 = 1536;
const STACK: u32 = 1536;
const MEAN_FEED: f64 = 150.0;
const WORST_FEED: f64 = 2000.0;
pub const WORST_STEP: f64 = 100_000.0;
const MEAN_MONITOR: f64 = 50.0;

pub fn numbered(text: &str) -> Vec<Trace> {
    let mut symbols = Symbols::default();
    let mut number = |line: &str| {
        let names = line.split(' ').filter(|&name| name != "ε");
        names.map(|name| symbols.intern(name).unwrap()).collect()
    };
    text.lines().map(&mut number).collect()
}

/// The traces of a protocol, of many states, and of wide states.
fn samples() -> [Vec<Trace>; 3] {
    let generated = |target: String| {
        let folder = Folder::new();
        folder.generate("traces.txt", &target, 100);
        numbered(str::from_utf8(&folder.read("traces.txt")).unwrap())
    };
    [numbered(SMTP), generated(ring(20, 1)), generated(ring(2, 30))]
}

/// For each sample, a run that learns and watches, and another after a reboot.
fn runs(board: Board) -> impl Iterator<Item = Report> {
    let firmware = Firmware::build(Program::Learn, board).unwrap();
    samples().into_iter().flat_map(move |traces| {
        let input = Input::learner(MEMORY, false, None).traffic(&traces, &traces[..20]);
        let first = firmware.run(&input, &[]).unwrap();
        [firmware.run(&input, &first.snapshot).unwrap(), first]
    })
}

pub fn assert_within_the_stack(report: &Report) {
    let (function, meter) = report.deepest().unwrap();
    assert!((1..=STACK).contains(&meter.stack), "{function}: {meter:?}");
}

#[test]
fn a_cortex_m0_keeps_to_its_stack_and_takes_short_steps() {
    for report in runs(Board::Microbit) {
        assert_within_the_stack(&report);
        let step = report.meter(STEP).unwrap();
        assert!(step.worst <= WORST_STEP, "{step:?}");
    }
}

#[test]
fn the_blocking_calls_keep_to_the_stack_too() {
    let firmware = Firmware::build(Program::Blocking, Board::Microbit).unwrap();
    for traces in samples() {
        let input = Input::sized(MEMORY).traffic(&traces, &[]);
        assert_within_the_stack(&firmware.run(&input, &[]).unwrap());
    }
}

#[test]
fn a_cortex_m4_feeds_and_monitors_a_symbol_in_few_instructions() {
    for report in runs(Board::Mps2An386) {
        let [feed, monitor] = [FEED, MONITOR].map(|f| report.meter(f).unwrap());
        assert!(feed.mean() <= MEAN_FEED && feed.worst <= WORST_FEED, "{feed:?}");
        assert!(monitor.mean() <= MEAN_MONITOR, "{monitor:?}");
    }
}

#[test]
fn the_meter_counts_a_hundred_nops_on_every_board() {
    for board in [Board::Microbit, Board::Mps2An386, Board::Virt] {
        let firmware = Firmware::build(Program::Learn, board).unwrap();
        let input = Input::learner(4096, false, None).traffic(&[vec![0]], &[]);
        let nops = firmware.run(&input, &[]).unwrap().meter("hundred_nops").unwrap();
        assert!((nops.mean() - 100.0).abs() < 1.5 && nops.stack == 0, "{board}: {nops:?}");
    }
}

#[test]
fn a_firmware_pays_only_for_what_it_uses() {
    for (program, parts) in [
        (Program::Monitor, [false, false, false]),
        (Program::Essentials, [true, false, false]),
        (Program::Learn, [true, false, false]),
        (Program::Live, [true, false, false]),
    ] {
        let firmware = Firmware::build(program, Board::Microbit).unwrap();
        let linked = firmware.library_parts().unwrap();
        let has = |part| linked.iter().any(|(_, name)| name.contains(part));
        assert_eq!(["learner", "denis", "grammar"].map(has), parts, "{linked:?}");
    }
}

fn assert_within_the_flash(program: Program, most: u64) {
    let firmware = Firmware::build(program, Board::Microbit).unwrap();
    let flash = firmware.library_flash().unwrap().unwrap();
    assert!(flash <= most, "{program:?} takes {flash} bytes");
}

#[test]
fn the_monitor_keeps_to_its_flash() {
    assert_within_the_flash(Program::Monitor, MONITOR_FLASH);
}

#[test]
fn the_default_learner_keeps_to_its_flash() {
    assert_within_the_flash(Program::Essentials, LEARNER_FLASH);
    assert_within_the_flash(Program::Learn, WHOLE_FLASH);
    assert_within_the_flash(Program::Live, WATCHER_FLASH);
}

#[test]
fn restoring_version_1_keeps_to_the_stack() {
    let saved = include_bytes!("../../../../../tests/data/snapshot-v1.bin");
    let firmware = Firmware::build(Program::Learn, Board::Microbit).unwrap();
    let input = Input::learner(4096, false, None).traffic(&[vec![2]], &[]);
    assert_within_the_stack(&firmware.run(&input, saved).unwrap());
}
