//! The header of a live model decides as the library does.

mod common;

use std::collections::BTreeSet;
use std::fmt::Write;
use std::process::Command;

use common::{Folder, Run, is_installed};
use posigram::Model;
use posigram::live::{Alarm, Event, Kind, Monitor};
use posigram::rand_core::{Rng, SeedableRng};
use posigram::rand_pcg::Pcg32;

const WARNINGS: [&str; 5] = ["-Wall", "-Wextra", "-Wpedantic", "-Wconversion", "-Werror"];

/// A time in microseconds, an identifier and a payload.
type Frame = (u64, u32, Vec<u8>);

/// Twelve identifiers: with a counter, one that jumps, or a cycle, in bursts, and sent on change. The logger stalls.
fn bus(seconds: u64, random: &mut Pcg32) -> Vec<Frame> {
    let mut frames = Vec::new();
    for rank in 0..12 {
        let (id, period) =
            (0x100 + 0x11 * rank as u32, [10_000, 20_000, 50_000][rank as usize % 3]);
        for n in 0..seconds * 1_000_000 / period {
            let time = 1_000_000_000 + n * period + 800 * rank + u64::from(random.next_u32() % 300);
            match rank % 4 {
                _ if rank == 9 => {
                    frames.push((time, id, vec![if n % 97 == 96 { 9 } else { n as u8 % 4 }]))
                }
                0 => frames.push((time, id, vec![7, (n as u8 % 16) << 2])),
                1 => frames.push((time, id, vec![[0, 0, 0x30, 0x30][n as usize % 4]])),
                2 => frames.extend([0, 200, 400].map(|later| (time + later, id, vec![]))),
                _ if n % 23 == 22 => {
                    let values = [(0, n / 23), (period / 3, n / 23 + 1)];
                    frames.extend(values.map(|(later, it)| (time + later, id, vec![it as u8])));
                }
                _ => frames.push((time, id, vec![(n / 23) as u8])),
            }
        }
    }
    frames.sort();
    stall(&mut frames, 2000, 30_000);
    frames
}

fn stall(frames: &mut [Frame], at: usize, length: u64) {
    let end = frames[at].0 + length;
    frames[at..].iter_mut().for_each(|frame| frame.0 = frame.0.max(end));
}

/// Adds a fault of this kind, at a random place.
fn spoil(frames: &mut Vec<Frame>, kind: u32, random: &mut Pcg32) {
    let at = 10 + random.next_u32() as usize % (frames.len() - 20);
    let ((time, id, payload), length) = (frames[at].clone(), 20_000 << (random.next_u32() % 7));
    let is_during = |frame: &Frame| (time..time + length).contains(&frame.0);
    match kind {
        0 => drop(frames.remove(at)),
        1 => frames.insert(at + 3, (frames[at + 3].0, id, payload)),
        2 => frames[at].2.iter_mut().for_each(|byte| *byte ^= 0x14),
        3 => frames[at].2.push(0),
        4 => frames[at].1 = 0x700 + random.next_u32() % 4,
        5 => frames.retain(|frame| frame.1 != id || !is_during(frame)),
        6 => frames.retain(|frame| frame.1 % 2 == 0 || !is_during(frame)),
        7 => frames.retain(|frame| !is_during(frame)),
        8 => stall(frames, at, length / 4),
        9 => frames[at..].iter_mut().for_each(|frame| frame.0 -= length),
        10 => frames[at].0 += 60_000_000,
        11 => frames.retain(|frame| frame.1 != id || frame.0 > time),
        12 => drop(frames.splice(at..at, (0..200).map(|_| (time, id, payload.clone())))),
        13 => {
            let is_frozen = |frame: &&mut Frame| frame.1 == 0x199 && frame.0 > time;
            frames.iter_mut().filter(is_frozen).for_each(|frame| frame.2 = vec![1]);
        }
        _ => {
            let is_slowed = |frame: &&mut Frame| frame.1 == id && frame.0 > time;
            frames.iter_mut().filter(is_slowed).for_each(|frame| frame.0 += (frame.0 - time) / 8);
            frames.sort();
        }
    }
}

fn log(frames: &[Frame]) -> String {
    let mut text = String::new();
    for (time, id, payload) in frames {
        let bytes = String::from_iter(payload.iter().map(|byte| format!("{byte:02X}")));
        writeln!(text, "({}.{:06}) can0 {id:03X}#{bytes}", time / 1_000_000, time % 1_000_000)
            .unwrap();
    }
    text
}

/// What `programs/watch.c` prints, but by the library.
fn findings(model: &Model, frames: &[Frame], gathers: bool) -> Vec<String> {
    let mut block = vec![0; Monitor::memory_for(model, 1) / 4];
    let (mut monitor, mut lines) = (Monitor::new(model, 1, &mut block).unwrap(), Vec::new());
    if gathers {
        monitor.gather_incidents();
    }
    for line in 1..=frames.len() + 1 {
        let alarms: Vec<Alarm> = match frames.get(line - 1) {
            Some((time, id, payload)) => {
                let own = monitor.push_frame(Event::new(*id, *time as u32), payload);
                own.into_iter().chain(std::iter::from_fn(|| monitor.tick(*time as u32))).collect()
            }
            None => monitor.end(0).into_iter().collect(),
        };
        for Alarm { kind, symbol, incident, .. } in alarms {
            let (line, symbol) = (line.min(frames.len()), symbol.unwrap_or(u16::MAX));
            lines.push(format!("alarm {line} {} {symbol} {incident}", kind as u8));
        }
        while let Some(it) = monitor.closed() {
            let (number, kind) = (it.number, it.kind as u8);
            lines.push(format!(
                "closed {number} {kind} {} {} {}",
                it.alarms, it.subjects, it.length
            ));
        }
    }
    lines
}

fn learned(flags: &str, random: &mut Pcg32) -> Folder {
    let folder = Folder::with(&[("old.log", &log(&bus(8, random)))]);
    folder.run(&format!("learn old.log {flags} -o m.dfa -o m.h")).ok();
    folder
}

#[test]
fn it_gives_the_findings_of_the_library_and_of_check() {
    if !is_installed(Command::new("cc").arg("--version")) {
        return;
    }
    let (random, mut kinds) = (&mut Pcg32::seed_from_u64(1), BTreeSet::new());
    for (flags, runs) in
        [("", 30), ("--no-timing", 3), ("--no-per", 6), ("--no-per --no-timing", 3)]
    {
        let folder = learned(flags, random);
        folder.write("watch.c", include_str!("programs/watch.c"));
        let options = ["-std=c99", "-fsanitize=undefined", "-fno-sanitize-recover", "watch.c"];
        Run::of(folder.program("cc").args(WARNINGS).args(options)).ok();
        let bytes = folder.bytes("m.dfa");
        let model = Model::load(&bytes).unwrap();
        for run in 0..runs {
            let mut frames = bus(5, random);
            spoil(&mut frames, run % 15, random);
            (0..run).for_each(|_| spoil(&mut frames, random.next_u32() % 15, random));
            folder.write("new.log", log(&frames));
            for (gathers, line) in [(true, "./a.out gather <new.log"), (false, "./a.out <new.log")]
            {
                let out = Run::of(folder.program("sh").args(["-c", line])).ok().out;
                let expected = findings(&model, &frames, gathers);
                let lines = Vec::from_iter(out.lines().map(String::from));
                let same = lines.iter().zip(&expected).take_while(|(a, b)| a == b).count();
                assert_eq!(lines.get(same), expected.get(same), "{flags} {run} {line}");
                kinds.extend(lines.iter().map(|line| line.split(' ').nth(2).unwrap().to_owned()));
                if !gathers && run < 6 {
                    let checked = folder.run("check m.dfa new.log --json").out;
                    let checked: serde_json::Value = serde_json::from_str(&checked).unwrap();
                    assert_eq!(checked["alarms"], lines.len(), "{flags} {run}");
                }
            }
        }
    }
    // A stream is never unfinished.
    let unseen =
        Vec::from_iter((1..=Kind::Frozen as u8).filter(|kind| !kinds.contains(&kind.to_string())));
    assert_eq!(unseen, [3]);
}

#[test]
fn on_an_avr_it_takes_little_ram_and_none_for_its_tables() {
    if !is_installed(Command::new("avr-gcc").arg("--version")) {
        return;
    }
    let program = "#include \"m.h\"
        m_watch watch;
        volatile uint8_t port;
        typedef char is_small[sizeof watch.beats[0] + 1 <= 32 ? 1 : -1];
        int main(void) {
            uint8_t bytes[2] = {0};
            unsigned symbol;
            m_incident incident;
            m_watch_begin(&watch);
            m_watch_gather(&watch);
            for (;;) {
                port = (uint8_t)m_watch_key(&watch, port * 17u, port, bytes, 2);
                port = (uint8_t)m_watch_tick(&watch, port, &symbol);
                port = (uint8_t)(m_watch_closed(&watch, &incident) + m_accepts(m_step(port, port)));
            }
        }";
    for flags in ["", "--no-per"] {
        let folder = learned(flags, &mut Pcg32::seed_from_u64(2));
        folder.write("main.c", program);
        let options =
            ["-mmcu=atmega2560", "-Os", "-std=c99", "-Wall", "-Wextra", "-Werror", "main.c"];
        Run::of(folder.program("avr-gcc").args(options)).ok();
        let sizes = Run::of(folder.program("avr-size").arg("a.out")).ok().out;
        let data = sizes.lines().nth(1).unwrap().split_whitespace().nth(1);
        assert_eq!(data, Some("0"), "{sizes}");
    }
}

#[test]
fn sessions_keep_their_order_times_and_loops() {
    if !is_installed(Command::new("cc").arg("--version")) {
        return;
    }
    let rows = (0..60).flat_map(|case| {
        let events = ["open"].into_iter().chain(vec!["read"; case % 9]).chain(["close"]);
        events.enumerate().map(move |(at, event)| format!("{case},{case}.{at:02},{event}\n"))
    });
    let folder =
        Folder::with(&[("old.csv", &format!("case,time,event\n{}", String::from_iter(rows)))]);
    folder.run("learn old.csv --timing -o m.h").ok();
    let program = r#"#include <assert.h>
        #include "m.h"
        int main(void) {
            m_watch watch;
            unsigned symbol, time = 0;
            int alarm = 0;
            m_watch_begin(&watch);
            assert(!m_watch_push(&watch, M_SYMBOL_OPEN, 0));
            assert(m_watch_push(&watch, M_SYMBOL_READ, 1) == M_ALARM_TOO_EARLY);
            assert(m_watch_tick(&watch, 900000, &symbol) == M_ALARM_OVERDUE && symbol == M_NO_SYMBOL);
            assert(m_watch_end(&watch) == M_ALARM_UNFINISHED);
            assert(m_watch_push(&watch, M_SYMBOL_CLOSE, 0) == M_ALARM_UNEXPECTED && !m_watch_end(&watch));
            m_watch_gap(&watch);
            assert(!m_watch_push(&watch, M_SYMBOL_CLOSE, 0) && !m_watch_end(&watch));
            assert(m_watch_push(&watch, 65535u, 0) == M_ALARM_UNKNOWN && !m_watch_end(&watch));
            assert(!m_watch_push(&watch, M_SYMBOL_OPEN, 0));
            while (!alarm && time < 9000000) alarm = m_watch_push(&watch, M_SYMBOL_READ, time += 10000);
            return alarm != M_ALARM_TOO_OFTEN || time < 90000;
        }"#;
    folder.write("main.c", program);
    for language in [["-xc", "-std=c99"], ["-xc++", "-std=c++11"]] {
        Run::of(folder.program("cc").args(WARNINGS).args(language).arg("main.c")).ok();
        Run::of(&mut folder.program(folder.path("a.out"))).ok();
    }
}

#[test]
fn it_has_only_what_the_model_needs() {
    let bus = learned("", &mut Pcg32::seed_from_u64(3)).read("m.h");
    assert!(bus.contains("m_key(") && !bus.contains("m_lane"));
    let folder = Folder::with(&[("abc.txt", &"a b c ".repeat(200))]);
    folder.run("learn abc.txt --stream -o m.h").ok();
    let cycle = folder.read("m.h");
    assert!(cycle.contains("m_lane") && !cycle.contains("m_key(") && !cycle.contains("m_beat"));
}
