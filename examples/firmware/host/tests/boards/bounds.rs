//! Flash, stack and instructions stay within the limits that `docs/firmware.md` gives.

use posigram_board::board::Board;
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::{Input, Trace};
use posigram_board::report::Report;
use posigram_cli::symbols::Symbols;

use crate::folder::{Folder, SMTP, ring};

const LEARNER_FLASH: u64 = 24 << 10;
const MONITOR_FLASH: u64 = 1536;
const STACK: u32 = 1024;
const MEAN_FEED: f64 = 150.0;
const WORST_FEED: f64 = 2000.0;
const WORST_STEP: f64 = 100_000.0;
const MEAN_MONITOR: f64 = 50.0;

fn numbered(text: &str) -> Vec<Trace> {
    let mut symbols = Symbols::default();
    let mut number = |line: &str| {
        let names = line.split(' ').filter(|&name| name != "ε");
        names.map(|name| symbols.intern(name).unwrap()).collect()
    };
    text.lines().map(&mut number).collect()
}

/// Runs that learn, reboot, learn more and watch: on a protocol, many states, and wide states.
fn runs(board: Board) -> Vec<Report> {
    let (firmware, folder) = (Firmware::build(Program::Learn, board).unwrap(), Folder::new());
    let generated = [ring(20, 1), ring(2, 30)].map(|target| {
        folder.generate("traces.txt", &target, 200);
        String::from_utf8(folder.read("traces.txt")).unwrap()
    });
    let twice = |text: &str| {
        let traces = numbered(text);
        let input = Input::learner(12 << 10, false, None).traffic(&traces, &traces[..50]);
        let first = firmware.run(&input, &[]).unwrap();
        [firmware.run(&input, &first.snapshot).unwrap(), first]
    };
    [SMTP, &generated[0], &generated[1]].into_iter().flat_map(twice).collect()
}

#[test]
fn a_cortex_m0_keeps_to_its_stack_and_takes_short_steps() {
    for report in runs(Board::Microbit) {
        for (function, meter) in &report.meters {
            assert!(meter.stack <= STACK, "{function}: {meter:?}");
        }
        let step = report.meter("learner_step").unwrap();
        assert!(step.worst <= WORST_STEP && step.stack > 0, "{step:?}");
    }
}

#[test]
fn a_cortex_m4_feeds_and_monitors_a_symbol_in_few_instructions() {
    for report in runs(Board::Mps2An386) {
        let [feed, monitor] = ["learner_try_", "monitor_push"].map(|f| report.meter(f).unwrap());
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
    for (program, most, parts) in [
        (Program::Monitor, MONITOR_FLASH, [false, false, false]),
        (Program::Essentials, LEARNER_FLASH, [true, false, false]),
    ] {
        let firmware = Firmware::build(program, Board::Microbit).unwrap();
        let linked = firmware.library_parts().unwrap();
        let has = |part| linked.iter().any(|(_, name)| name.contains(part));
        assert_eq!(["learner", "denis", "grammar"].map(has), parts, "{linked:?}");
        let flash = firmware.library_flash().unwrap().unwrap();
        assert!(flash <= most, "{program:?} takes {flash} bytes");
    }
}
