//! A board learns a bus that does not wait, and raises the alarms that the host does.

use posigram::dfa::Builder;
use posigram::model::Mode;
use posigram::{Model, State};
use posigram_board::board::Board;
use posigram_board::bus::{News, Settings};
use posigram_board::costs::MONITOR;
use posigram_board::firmware::{Firmware, Program};
use posigram_board::input::Input;

use crate::bounds::assert_within_the_stack;
use crate::folder::{BOARDS, Folder};

/// Three identifiers take turns, 10 ms apart.
fn frames(count: usize) -> Vec<String> {
    let line = |n: usize| {
        let (id, micros) = (["0C0", "1A0", "3D0"][n % 3], n * 10_000 + n * 37 % 300);
        format!("({}.{:06}) can0 {id}#00\n", micros / 1_000_000, micros % 1_000_000)
    };
    (0..count).map(line).collect()
}

/// The line of each alarm in a program's words.
fn lines(text: &str) -> Vec<usize> {
    let places = text.lines().filter_map(|line| line.strip_prefix("bus.log:")?.split_once(':'));
    places.map(|(line, _)| line.parse().unwrap()).collect()
}

#[test]
fn it_goes_over_to_watching_by_itself_and_reports_a_lost_and_an_inserted_frame() {
    let (folder, mut frames) = (Folder::new(), frames(1500));
    frames.insert(1450, frames[1449].clone());
    frames.remove(1399);
    folder.write("bus.log", frames.concat());
    let run = folder.run("microbit bus.log --per id --timing --trust 0.05 -o m.dfa").exits(1);
    let run = run.says("bus.log:1401: alarm: `1A0` is overdue").says("missed 0 events");
    let run = run.says("bus.log:1450: alarm: `0C0` is too early").says("2 alarms");
    assert_eq!(lines(&run.err), lines(&folder.posigram("check m.dfa bus.log").exits(1).out));
}

#[test]
fn with_the_hosts_model_it_raises_the_hosts_alarms() {
    let (folder, mut frames) = (Folder::new(), frames(300));
    folder.write("good.log", frames.concat());
    frames.insert(200, frames[199].clone());
    frames[100] = frames[100].replace("1A0", "7FF");
    folder.write("bus.log", frames.concat());
    folder.posigram("learn good.log -o m.json").exits(0);
    assert_eq!(lines(&folder.posigram("check m.json bus.log").exits(1).out), [101, 201]);
    for board in BOARDS {
        let run = folder.run(&format!("{board} bus.log --model m.json")).exits(1);
        assert_eq!(lines(&run.err), [101, 201], "{}", run.err);
    }
}

#[test]
fn a_fast_bus_is_watched_from_its_first_frame_and_each_run_is_the_same() {
    let folder = Folder::new();
    let line = |n: usize| format!("(0.{n:03}000) can0 {}#00\n", ["0C0", "1A0", "3D0"][n % 3]);
    folder.write("bus.log", (0..300).map(line).collect::<String>());
    folder.posigram("learn bus.log -o m.dfa").exits(0);
    for board in BOARDS {
        let run = || folder.run(&format!("{board} bus.log --model m.dfa -v")).exits(0);
        run().says("missed 0 events");
        assert_eq!(run().err, run().err);
    }
}

#[test]
fn a_cortex_m0_finds_its_place_among_64_states_in_5000_instructions() {
    // Every state has each of 16 symbols, and no word tells two states apart.
    let mut block = vec![0; Builder::memory_for(64, 64 * 16) / 4];
    let mut builder = Builder::new(&mut block, 64).unwrap();
    for state in 0..64 as State {
        builder.state(true).unwrap();
        (0..16).for_each(|symbol| builder.edge(symbol, (state + symbol) % 64).unwrap());
    }
    let mut stored = Vec::new();
    let keep = |part: &[u8]| {
        stored.extend(part);
        Ok(())
    };
    Model::new(builder.finish().unwrap()).with_mode(Mode::Stream).save(keep).unwrap();

    let news: Vec<_> = (0..50).map(|n| News::Frame(n % 17, 1000)).collect();
    let firmware = Firmware::build(Program::LiveMonitor, Board::Microbit).unwrap();
    let report =
        firmware.run(&Input::sized(stored.len()).bus(Board::Microbit, &news), &stored).unwrap();
    let push = report.meter(MONITOR).unwrap();
    assert!(push.worst <= 5000.0, "{push:?}");
    assert_within_the_stack(&report);
    assert_eq!(report.live.alarms.len(), 2);
    assert!(!firmware.library_parts().unwrap().iter().any(|(_, name)| name.contains("learner")));
}

/// Two senders, of which the second has bursts of three frames.
fn two_senders(rounds: u32) -> impl Iterator<Item = News> {
    let round = [(0x0CF0_0400, 9000), (0x18FE_F100, 2000), (0x19F5_1324, 3000)];
    let frames = round.into_iter().chain([(0x19F5_1324, 500); 2]).cycle();
    (0..5 * rounds).zip(frames).map(|(n, (id, micros))| News::Frame(id, micros + n * 37 % 100))
}

#[test]
fn a_cortex_m0_saves_its_model_within_the_stack_and_watches_with_it_in_200_instructions() {
    let board = Board::Microbit;
    let settings = Settings { sender_mask: 0xFF, timing: true, one_in: 20, ..Settings::default() };
    let news: Vec<_> = two_senders(300).collect();
    let watcher = Firmware::build(Program::Live, board).unwrap();
    let report = watcher.run(&Input::watcher(settings).bus(board, &news), &[]).unwrap();
    assert!(report.meter("watcher_save_model").unwrap().stack > 0);
    assert_within_the_stack(&report);

    let stored = &report.live.model;
    let model = Model::load(stored).unwrap();
    assert!(model.senders() == 2 && model.period(0).least > 0 && model.period(2).bursts > 0);
    let monitor = Firmware::build(Program::LiveMonitor, board).unwrap();
    let report = monitor.run(&Input::sized(stored.len()).bus(board, &news), stored).unwrap();
    let push = report.meter(MONITOR).unwrap();
    assert!(push.mean() <= 200.0 && report.live.alarms.is_empty(), "{push:?}");
    assert_within_the_stack(&report);
}

#[test]
fn it_learns_more_long_traces_than_its_ram_holds() {
    // As in programming a memory chip: pages are read back, or written and then polled for.
    let trace = |n: usize| match n % 3 {
        0 => format!("W ACK wr ACK Sr R ACK {}rd NACK\n", "rd ACK ".repeat(40 + n % 23)),
        1 => format!("W ACK {}\n", "wr ACK ".repeat(2 + n * 7 % 60)),
        _ => format!("{}W ACK\n", "W NACK Sr ".repeat(30 + n * 5 % 23)),
    };
    let folder = Folder::new();
    folder.write("earlier.txt", (0..150).map(trace).collect::<String>());
    folder.write("later.txt", (150..200).map(trace).collect::<String>());
    folder.run("microbit earlier.txt --watch later.txt").exits(0).says("from 150 traces");
}
