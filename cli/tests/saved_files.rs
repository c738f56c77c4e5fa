//! The models and states of earlier releases mean what they meant. `tests/data/README.md` lists them.

mod common;

use std::fs;
use std::path::Path;

use common::Folder;
use serde_json::Value;

fn with_saved(name: &str) -> Folder {
    let folder = Folder::new();
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/data").join(name);
    folder.write(name, fs::read(path).unwrap());
    folder
}

/// The kind of each finding of `check` in `text`, in which a rejected trace may have none.
fn findings(folder: &Folder, model: &str, name: &str, text: &str, flags: &str) -> Vec<String> {
    folder.write(name, text);
    let run = folder.run(&format!("check {model} {name} --json {flags}"));
    let report: Value = serde_json::from_str(&run.out).unwrap_or_else(|_| panic!("{run:?}"));
    let found = report["findings"].as_array().unwrap().iter();
    found.map(|finding| finding["kind"].as_str().unwrap_or("rejected").to_owned()).collect()
}

fn accepts(folder: &Folder, model: &str, trace: &str) -> bool {
    findings(folder, model, "trace.txt", &format!("{trace}\n"), "--format lines").is_empty()
}

/// An identifier, and its time in microseconds.
type Frame = (&'static str, u64);

/// In each 20 ms, one sender has two frames in turn, and another has a burst of three.
fn bus(frames: u64) -> Vec<Frame> {
    let [engine, speed, burst] = ["0CF00400", "18FEF100", "19F51324"];
    let round = [(engine, 0), (speed, 9000), (burst, 11_000), (burst, 11_500), (burst, 12_000)];
    let frame = |(n, &(id, offset)): (u64, &Frame)| (id, n / 5 * 20_000 + offset + n * 37 % 100);
    (0..frames).zip(round.iter().cycle()).map(frame).collect()
}

fn log(frames: &[Frame]) -> String {
    let line = |(id, time): &Frame| format!("({:.6}) can0 {id}#00\n", 50.0 + *time as f64 / 1e6);
    frames.iter().map(line).collect()
}

#[test]
fn a_timed_model_of_a_bus_keeps_its_senders_periods_and_bursts() {
    for model in ["bus-v2.dfa", "bus-v2.json"] {
        let folder = with_saved(model);
        let first_after = |spoil: &dyn Fn(&mut Vec<Frame>)| {
            let mut frames = bus(100);
            spoil(&mut frames);
            frames.sort_by_key(|frame| frame.1);
            findings(&folder, model, "bus.log", &log(&frames), "").into_iter().next()
        };
        assert_eq!(first_after(&|_| {}), None);
        // The senders may interleave in a new way.
        assert_eq!(first_after(&|frames| frames[51].1 += 2200), None);
        assert_eq!(first_after(&|frames| frames[51].1 -= 6000).unwrap(), "too early");
        assert_eq!(first_after(&|frames| frames[51].0 = "0CF00400").unwrap(), "unexpected");
        assert_eq!(first_after(&|frames| frames.push(("123", 100_500))).unwrap(), "unknown");
        assert_eq!(first_after(&|frames| frames.push(frames[54])).unwrap(), "too often");
        assert_eq!(first_after(&|frames| _ = frames.remove(53)).unwrap(), "too seldom");
        let silence = |frames: &mut Vec<Frame>| frames.retain(|f| f.1 < 200_000 || f.0 < "19");
        assert_eq!(first_after(&silence).unwrap(), "overdue");
    }
}

/// A session in which the door stays open while the pump starts, pulses and stops, a `step` apart.
fn job(pulses: usize, step: f64, last: &str) -> String {
    let pump = [vec!["pump,start"], vec!["pump,pulse"; pulses], vec![last]].concat();
    let events = [vec!["door,open"], pump, vec!["door,close"]].concat();
    let row = |(n, event)| format!("c1,{:.2},{event}\n", n as f64 * step);
    "case,time,node,event\n".to_owned() + &String::from_iter(events.iter().enumerate().map(row))
}

#[test]
fn a_timed_model_of_sessions_keeps_its_senders_steps_and_loops() {
    for model in ["jobs-v2.dfa", "jobs-v2.json"] {
        let folder = with_saved(model);
        let flags = "--case case --event event --time time";
        let first =
            |text: String| findings(&folder, model, "job.csv", &text, flags).into_iter().next();
        assert_eq!(first(job(3, 1.0, "pump,stop")), None);
        assert_eq!(first(job(16, 0.6, "pump,stop")), None);
        assert_eq!(first(job(17, 0.6, "pump,stop")).unwrap(), "too often");
        assert_eq!(first(job(3, 0.4, "pump,stop")).unwrap(), "too early");
        assert!(["too late", "overdue"].contains(&&*first(job(3, 2.0, "pump,stop")).unwrap()));
        assert_eq!(first(job(0, 1.0, "pump,stop")).unwrap(), "unexpected");
        assert_eq!(first(job(3, 1.0, "pump,pulse")).unwrap(), "unfinished");
    }
}

#[test]
fn a_json_model_of_version_1_keeps_its_language_and_counts() {
    let folder = with_saved("mail-v1.json");
    assert!(accepts(&folder, "mail-v1.json", "HELO NOOP NOOP QUIT"));
    assert!(!accepts(&folder, "mail-v1.json", "HELO NOOP"));
    assert!(folder.run("convert mail-v1.json -o -").ok().out.contains(r#"[1, "NOOP", 1, 197]"#));

    let folder = with_saved("open-v1.json");
    assert!(accepts(&folder, "open-v1.json", "HELO NOOP"));
    assert!(!accepts(&folder, "open-v1.json", "NOOP"));
}

#[test]
fn a_state_of_sessions_goes_on_with_its_names_and_counts() {
    for state in ["mail-v1.state", "mail-v2.state"] {
        let folder = with_saved(state);
        folder.write("more.txt", "EHLO QUIT\nHELO QUIT\n".repeat(20));
        folder
            .run(&format!("learn more.txt --state {state} -o m.json"))
            .ok()
            .says("240 good traces");
        assert!(accepts(&folder, "m.json", &format!("HELO {}QUIT", "NOOP ".repeat(30))));
        assert!(
            accepts(&folder, "m.json", "EHLO QUIT") && !accepts(&folder, "m.json", "NOOP QUIT")
        );
        assert!(folder.read("m.json").contains(", 197]"), "{}", folder.read("m.json"));
    }
}

#[test]
fn a_state_of_a_stream_goes_on_as_one_stream() {
    let folder = with_saved("bus-v2.state");
    // These are too few to teach the round by themselves.
    folder.write("more.log", log(&bus(9)[2..]));
    folder.run("learn more.log --state bus-v2.state -o m.json").ok().says("1,007 events");
    let mut frames = bus(100).split_off(3);
    assert!(findings(&folder, "m.json", "bus.log", &log(&frames), "").is_empty());
    frames.remove(50);
    assert_eq!(findings(&folder, "m.json", "bus.log", &log(&frames), ""), ["unexpected"]);
}

#[test]
fn a_state_of_a_mealy_machine_goes_on_with_its_requests() {
    let folder = with_saved("lock-v2.state");
    folder.write("more.txt", "key/ok key/bye\n");
    folder.run("learn more.txt --mealy --state lock-v2.state -o m.json").ok().says("241 good");
    folder.write("requests.txt", "open open key open open key\n");
    assert_eq!(folder.run("respond m.json requests.txt").ok().out, "denied denied ok ok ok bye\n");
}
