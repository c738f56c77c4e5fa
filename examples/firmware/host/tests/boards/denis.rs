//! T and A on a Cortex-M0: in short steps, under a watchdog, and across a reboot.

use posigram::denis::{Learner, Plan, Settings};
use posigram_board::board::Board;
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::{Input, Trace, WATCHDOG_MICROSECONDS};

use crate::bounds::{WORST_STEP, assert_within_the_stack, numbered};
use crate::folder::{Folder, ring};

const MEMORY: usize = 12 << 10;
const TRACES: usize = 3000;

fn traces(target: &str) -> Vec<Trace> {
    let folder = Folder::new();
    folder.generate("traces.txt", target, TRACES);
    numbered(str::from_utf8(&folder.read("traces.txt")).unwrap())
}

fn snapshot(settings: &Settings, traces: &[Trace]) -> Vec<u8> {
    let (mut block, mut bytes) = ([0; MEMORY / 4], Vec::new());
    let plan = Plan::for_sample(settings, TRACES as u64).unwrap();
    let mut learner = Learner::new(&plan, &mut block).unwrap();
    traces.iter().for_each(|trace| learner.push(trace).unwrap());
    let keep = |part: &[u8]| {
        bytes.extend(part);
        Ok(())
    };
    learner.save(keep).unwrap();
    bytes
}

#[test]
fn a_search_keeps_to_the_limits_and_resumes_what_the_host_began() {
    let firmware = Firmware::build(Program::Denis, Board::Microbit).unwrap();
    // With states to spare and many letters, the counters run out and the table fills the block.
    for (states, loops, bound) in [(2, 1, 2), (1, 4, 5)] {
        let traces = traces(&ring(states, loops));
        let settings = Settings { search: true, ..Settings::new(bound, states * (loops + 1)) };
        for begun in [0, TRACES / 2] {
            let stored = if begun == 0 { vec![] } else { snapshot(&settings, &traces[..begun]) };
            let input = Input::denis(MEMORY, &settings, TRACES, WATCHDOG_MICROSECONDS);
            let report = firmware.run(&input.traffic(&traces[begun..], &[]), &stored).unwrap();
            assert_eq!(report.rows.len(), states);
            assert!(report.snapshot == snapshot(&settings, &traces));
            assert_within_the_stack(&report);
            for call in ["denis_try", "denis_step", "denis_model"] {
                assert!(report.meter(call).unwrap().worst <= WORST_STEP, "{:?}", report.meters);
            }
        }
    }
}

#[test]
fn the_watchdog_bites_if_it_is_less_patient_than_a_step() {
    let settings = Settings { search: true, ..Settings::new(2, 4) };
    let input = Input::denis(MEMORY, &settings, TRACES, 64).traffic(&traces(&ring(2, 1)), &[]);
    let error = Firmware::build(Program::Denis, Board::Microbit).unwrap().run(&input, &[]);
    assert!(error.unwrap_err().to_string().contains("watchdog"));
}
