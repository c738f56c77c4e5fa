//! Streams, senders and timing, from a CAN log to an alarm.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

use common::{Folder, Run, SMTP};
use serde_json::Value;

/// An identifier, and its time in microseconds.
type Frame = (u32, u64);

const ENGINE: [u32; 3] = [0x0CF0_0400, 0x0CF0_0300, 0x18FE_F100];
const BRAKES: u32 = 0x18F0_010B;

/// The engine's three frames take turns, 10 ms apart. The brakes send bursts of three, at their own pace.
fn bus(seconds: std::ops::Range<u64>) -> Vec<Frame> {
    let every = |step: u64| {
        (seconds.start * 1_000_000 / step..seconds.end * 1_000_000 / step)
            .map(move |n| (n, n * step))
    };
    let engine = every(10_000).map(|(n, time)| (ENGINE[n as usize % 3], time + n * 37 % 400));
    let brakes =
        every(47_000).flat_map(|(_, time)| [1, 301, 601].map(|offset| (BRAKES, time + offset)));
    let mut frames: Vec<_> = engine.chain(brakes).collect();
    frames.sort_by_key(|&(_, time)| time);
    frames
}

fn log(frames: &[Frame]) -> String {
    let line = |&(id, time): &Frame| {
        format!("({}.{:06}) can0 {id:08X}#00\n", 1_700_000_000 + time / 1_000_000, time % 1_000_000)
    };
    frames.iter().map(line).collect()
}

/// Later traffic in which an engine's frame is lost, one of the brakes is lost and another is doubled,
/// a stranger speaks, and in the end the brakes fall silent.
fn faulty() -> Vec<Frame> {
    let mut frames = bus(20..23);
    let first = |frames: &[Frame], id, from: usize| {
        from + frames[from..].iter().position(|it| it.0 == id).unwrap()
    };
    let at = first(&frames, BRAKES, 300);
    frames.insert(at, frames[at]);
    frames.remove(first(&frames, BRAKES, 200));
    frames.remove(first(&frames, ENGINE[1], 100));
    frames.insert(380, (0x1234_5678, frames[380].1));
    frames.retain(|&(id, time)| id != BRAKES || time < 22_700_000);
    frames
}

fn learned(flags: &str) -> Folder {
    let files = [("old.log", bus(0..10)), ("new.log", bus(20..23)), ("bad.log", faulty())];
    let folder = Folder::new();
    files.iter().for_each(|(name, frames)| folder.write(name, log(frames)));
    folder
        .run(&format!("learn old.log {flags} -o m.json -o m.dfa -o m.h"))
        .ok()
        .says("a stream of");
    folder
}

fn findings(run: Run) -> Vec<(u64, String)> {
    let report: Value = serde_json::from_str(&run.out).unwrap();
    let finding =
        |it: &Value| (it["line"].as_u64().unwrap(), it["kind"].as_str().unwrap().to_owned());
    report["findings"].as_array().unwrap().iter().map(finding).collect()
}

#[test]
fn each_fault_has_its_alarm_and_good_traffic_has_none() {
    let folder = learned("--per source --timing");
    for model in ["m.json", "m.dfa"] {
        folder.run(&format!("check {model} old.log new.log")).ok().says("0 alarms");
        let found =
            findings(folder.run(&format!("check {model} bad.log --json --each-alarm")).exits(1));
        let kinds: Vec<_> = found.iter().map(|(_, kind)| kind).collect();
        assert_eq!(
            kinds,
            ["unexpected", "overdue", "too seldom", "too often", "unknown", "overdue"]
        );
    }
    let text = folder.run("check m.dfa bad.log --each-alarm").exits(1).out;
    assert!(text.starts_with("bad.log:10"), "{text}");
    assert!(text.contains(" s: found `18FEF100@00`, expected `0CF00300@00`\n"), "{text}");
    assert!(text.contains("its last burst had 2 events, not 3"), "{text}");
    folder.run("check m.dfa bad.log --no-time").exits(1).says("1 unexpected, 1 unknown.");
}

#[test]
fn json_and_the_binary_format_hold_the_same() {
    let folder = learned("--per source --timing");
    folder.run("convert m.json -o back.dfa").ok();
    folder.run("convert m.dfa -o back.json").ok();
    assert_eq!(folder.bytes("back.dfa"), folder.bytes("m.dfa"));
    assert_eq!(folder.read("back.json"), folder.read("m.json"));
    assert!(folder.read("m.json").contains(&format!("\"keys\": [{},", ENGINE[0])));
    folder.write("m.json", folder.read("m.json").replace("\"tick_nanos\"", "\"other\""));
    folder.run("check m.json new.log").fails("tick_nanos");
}

#[test]
fn an_alarm_comes_while_the_pipe_is_still_open() {
    let folder = learned("--per id --timing");
    let mut check = folder.command("check m.dfa - --format candump");
    let mut check =
        check.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let mut pipe = check.stdin.take().unwrap();
    pipe.write_all(log(&[(ENGINE[0], 0), (ENGINE[0], 50)]).as_bytes()).unwrap();
    let mut line = String::new();
    BufReader::new(check.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert!(line.contains(":2: at 1700000000.000050 s: `0CF00400` is too early: 50 µs"), "{line}");
    drop(pipe);
    assert_eq!(check.wait().unwrap().code(), Some(1));
}

#[test]
fn a_live_pipe_that_falls_silent_is_overdue() {
    let folder = learned("--per id --timing");
    let mut check = folder.command("check m.dfa - --format candump");
    let mut check =
        check.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut pipe, out) = (check.stdin.take().unwrap(), check.stdout.take().unwrap());
    let (sender, lines) = mpsc::channel();
    thread::spawn(move || BufReader::new(out).lines().try_for_each(|it| sender.send(it.unwrap())));

    // Good traffic comes at its own pace. If the machine was too busy to keep that, more does.
    let frames = bus(20..80);
    let mut rest = frames.as_slice();
    let first = [3, 12, 12].into_iter().find_map(|seconds| {
        let (start, origin) = (Instant::now(), rest[0].1);
        while start.elapsed().as_secs() < seconds {
            let now = origin + start.elapsed().as_micros() as u64;
            let due = rest.split_off(..rest.partition_point(|frame| frame.1 <= now)).unwrap();
            pipe.write_all(log(due).as_bytes()).unwrap();
            thread::sleep(Duration::from_millis(10));
        }
        lines.recv_timeout(Duration::from_secs(5)).ok()
    });
    drop(pipe);
    let alarms: Vec<_> = first.into_iter().chain(lines).collect();
    let place = format!("standard input:{}: at ", frames.len() - rest.len());
    assert!(alarms.iter().all(|it| it.starts_with(&place) && it.contains("overdue")), "{alarms:?}");
    assert!(!alarms.is_empty() && check.wait().unwrap().code() == Some(1));
}

#[test]
fn short_recordings_of_a_stream_are_all_learned_and_so_is_one_that_never_joins() {
    let stray = "a b c ".repeat(200) + "\n" + &"a x ".repeat(50);
    let folder = Folder::with(&[("short.txt", "a b\na c d\na c c d\n"), ("stray.txt", &stray)]);
    folder.run("learn short.txt --stream -o m.json").ok().says("nothing was forgotten");
    folder.run("check m.json short.txt").ok().says("0 alarms");
    folder.run("learn stray.txt --stream -o m.json").ok().says("nothing was forgotten");
    folder.run("check m.json stray.txt").ok().says("0 alarms");
}

#[test]
fn one_long_trace_is_a_stream_unless_a_flag_says_no() {
    let folder =
        Folder::with(&[("t.txt", &"a b c ".repeat(200)), ("later.txt", "c a b a b c x b c")]);
    folder.run("learn t.txt -o m.json").ok().says("This is a stream");
    let check = folder.run("check m.json later.txt").exits(1).says("2 alarms");
    let lines = ["position 4: found `a`, expected `c`", "position 7: found `x`, expected `a`"];
    assert_eq!(check.out, lines.map(|line| format!("later.txt:1: {line}\n")).concat());

    folder.run("learn t.txt --no-stream -o m.json").ok().says("1 good trace");
    folder.run("check m.json later.txt").exits(1).says("1 rejected");
    folder.run("check m.json later.txt --stream").exits(1).says("A stream of 9 events");
}

#[test]
fn recordings_are_joined_by_no_edge_and_none_is_lost() {
    let cycle = "a b c ".repeat(50);
    let folder = Folder::with(&[
        ("t.txt", &format!("{cycle}a\n{cycle}\n{}", "x y ".repeat(50))),
        ("aa.txt", "a a"),
    ]);
    folder.run("learn t.txt --stream -o m.json").ok();
    folder.run("check m.json t.txt").ok();
    folder.run("check m.json aa.txt").exits(1);
}

#[test]
fn timing_bounds_the_loops_of_sessions_that_have_no_times() {
    let flood = format!("HELO MAIL {}DATA BODY QUIT", "RCPT ".repeat(1000));
    let folder = Folder::with(&[("t.txt", SMTP), ("flood.txt", &flood)]);
    folder.run("learn t.txt --timing -o m.json").ok().says("The traces have no times");
    folder.run("check m.json t.txt").ok().says("400 accepted");
    folder.run("check m.json flood.txt").exits(1).says("By kind: 1 too often.");
}

#[test]
fn sessions_have_senders_and_slow_steps_too() {
    let table = |cases: std::ops::Range<u32>, days: u32| -> String {
        let rows = cases.map(|case| {
            let start = 100 * case;
            format!(
                "{case},shop,open,{start}\n{case},bank,open,{start}\n{case},shop,ship,{}\n",
                start + days * 86_400 + case
            )
        });
        "case,host,event,time\n".to_owned() + &rows.collect::<String>()
    };
    let folder = Folder::with(&[("old.csv", &table(0..40, 2)), ("slow.csv", &table(0..1, 9))]);
    folder.write("odd.csv", table(0..1, 2).replace("shop,ship", "bank,ship"));
    folder.run("learn old.csv --per host --timing -o m.json").ok().says("ticks of 1 ms");
    folder.run("check m.json old.csv").ok();
    assert_eq!(findings(folder.run("check m.json slow.csv --json")), [(4, "too late".into())]);
    folder.run("check m.json odd.csv").exits(1).says("1 unfinished, 1 unknown");
}
