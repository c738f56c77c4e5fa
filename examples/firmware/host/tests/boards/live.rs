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

/// So many identifiers take turns, `micros` apart. Each has a counter, a cycle and a noisy byte.
fn frames(identifiers: usize, micros: usize, count: usize) -> Vec<String> {
    let line = |n: usize| {
        let (id, round, time) =
            (0x100 + n % identifiers, n / identifiers, n * micros + n * 37 % (micros / 20));
        let (cycle, noise) =
            ([0x10, 0x40, 0x20][round % 3], (n as u32).wrapping_mul(2_654_435_761) >> 24);
        let data = format!("55{cycle:02X}00000000{:02X}{noise:02X}", round % 16);
        format!("({}.{:06}) can0 {id:03X}#{data}\n", time / 1_000_000, time % 1_000_000)
    };
    (0..count).map(line).collect()
}

/// The line of each finding in a program's words.
fn lines(text: &str) -> Vec<usize> {
    let places = text.lines().filter_map(|line| line.strip_prefix("bus.log:")?.split_once(':'));
    places.filter_map(|(line, _)| line.parse().ok()).collect()
}

/// The number that follows `words` in `text`.
fn number_after(text: &str, words: &str) -> usize {
    let rest = text.split_once(words).unwrap_or_else(|| panic!("no `{words}` in {text}")).1;
    rest.split([' ', ',', ';', '\n']).find(|word| !word.is_empty()).unwrap().parse().unwrap()
}

/// A bus with a lost frame and, seconds later, an inserted one.
fn with_two_faults() -> Folder {
    let (folder, mut frames) = (Folder::new(), frames(3, 10_000, 1500));
    frames.insert(1450, frames[1449].clone());
    frames.remove(1099);
    folder.write("bus.log", frames.concat());
    folder
}

#[test]
fn it_goes_over_to_watching_by_itself_and_reports_a_lost_and_an_inserted_frame() {
    let folder = with_two_faults();
    let run = folder.run("microbit bus.log --per id --timing --trust 0.05 -o m.dfa").exits(1);
    let run = run.says("alarm: `101` is overdue").says("missed 0 events");
    let run = run.says("bus.log:1450: alarm: `100` is ").says("2 alarms");
    assert_eq!(lines(&run.err), lines(&folder.posigram("check m.dfa bus.log").exits(1).out));
}

#[test]
fn a_run_that_has_not_watched_everything_is_no_clean_verdict() {
    let folder = with_two_faults();
    let run = folder.run("microbit bus.log --trust 0.001").exits(2).says("learning never ended");
    assert!(!run.err.contains("0 alarms"), "{}", run.err);
    folder.run("microbit bus.log").exits(0).says("Nothing was watched");

    // All of these propose their fields within one round.
    folder.write("fast.log", frames(41, 200, 1000).concat());
    folder.run("microbit fast.log").exits(2).says("too slow");

    folder.write("large.log", frames(200, 1000, 400).concat());
    let run = folder.run("microbit large.log").exits(2).says("200 identifiers");
    assert!(number_after(&run.err, "that takes") > 16 << 10 && !run.err.contains("--memory"));
}

#[test]
fn with_the_hosts_model_it_raises_the_hosts_alarms() {
    let (folder, mut frames) = (Folder::new(), frames(3, 10_000, 1500));
    folder.write("good.log", frames.concat());
    frames.splice(1300..1300, vec![frames[1299].clone(); 20]);
    frames[700] = frames[700].replace("#55", "#");
    frames[400] = format!(
        "{}#{}",
        frames[400].split('#').next().unwrap(),
        frames[4].split('#').nth(1).unwrap()
    );
    frames.insert(1000, frames[999].replace(" 100#", " 7FF#"));
    folder.write("bus.log", frames.concat());
    folder.posigram("learn good.log -o m.json").exits(0);
    let found = lines(&folder.posigram("check m.json bus.log").exits(1).out);
    assert_eq!(found[..4], [401, 701, 1001, 1302]);
    for board in BOARDS {
        let run = folder.run(&format!("{board} bus.log --model m.json")).exits(1);
        assert_eq!(lines(&run.err), found, "{}", run.err);
    }
}

#[test]
fn a_cortex_m0_learns_the_hosts_model_of_41_identifiers_in_16_kib() {
    let folder = Folder::new();
    folder.write("bus.log", frames(41, 8000, 4000).concat());
    let run = folder.run("microbit bus.log --watch bus.log -o board.dfa").exits(0).says("0 alarms");
    folder.posigram("learn bus.log -o host.dfa").exits(0);
    let table = |name: &str| folder.posigram(&format!("convert {name}.dfa")).exits(0).out;
    assert_eq!(table("board"), table("host"));
    assert!(table("host").contains("count 0 to 15") && number_after(&run.err, "\nStack") <= 1536);
}

#[test]
fn the_command_tells_the_ram_and_flash_that_a_board_takes() {
    let folder = Folder::new();
    folder.write("bus.log", frames(10, 2000, 2000).concat());
    let told = folder.posigram("size bus.log").exits(0).out;
    folder.posigram("learn bus.log -o m.dfa").exits(0);
    assert_eq!(folder.posigram("size m.dfa").exits(0).out, told);
    for (task, flags) in [
        ("with this model", " --model m.dfa"),
        ("such traffic", ""),
        ("while watching", " --trust 0.05"),
    ] {
        let run = folder.run(&format!("microbit bus.log{flags}")).exits(0);
        let (ram, row) = (number_after(&told, task), told.split_once(task).unwrap().1);
        let flash = 1024 * number_after(row, &ram.to_string());
        let taken = ["\nRAM", "\nFlash"].map(|label| number_after(&run.err, label));
        assert!((taken[0]..taken[0] + 256).contains(&ram), "{told}{}", run.err);
        assert!((taken[1]..taken[1] * 13 / 10).contains(&flash), "{told}{}", run.err);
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

    let news: Vec<_> = (0..50).map(|n| News::Frame(n % 17, 1000, vec![])).collect();
    let firmware = Firmware::build(Program::LiveMonitor, Board::Microbit).unwrap();
    let report =
        firmware.run(&Input::sized(stored.len()).bus(Board::Microbit, &news), &stored).unwrap();
    let push = report.meter(MONITOR).unwrap();
    assert!(push.worst <= 5000.0, "{push:?}");
    assert_within_the_stack(&report);
    assert_eq!(report.live.alarms.len(), 2);
    // Only the view of a model that a learner has lent bears its name.
    let is_learner = |name: &str| name.contains("learner") && !name.contains("learner::model::");
    assert!(!firmware.library_parts().unwrap().iter().any(|(_, name)| is_learner(name)));
}

/// Two senders, of which the second has bursts of three frames.
fn two_senders(rounds: u32) -> impl Iterator<Item = News> {
    let round = [(0x0CF0_0400, 9000), (0x18FE_F100, 2000), (0x19F5_1324, 3000)];
    let frames = round.into_iter().chain([(0x19F5_1324, 500); 2]).cycle();
    (0..5 * rounds)
        .zip(frames)
        .map(|(n, (id, micros))| News::Frame(id, micros + n * 37 % 100, vec![]))
}

#[test]
fn a_cortex_m0_saves_its_model_within_the_stack_and_watches_with_it_in_700_instructions() {
    let board = Board::Microbit;
    let settings = Settings {
        sender_mask: 0xFF,
        timing: true,
        one_in: 20,
        keys: 3,
        edges: 16,
        ..Settings::default()
    };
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
    assert!(push.mean() <= 700.0 && report.live.alarms.is_empty(), "{push:?}");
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
