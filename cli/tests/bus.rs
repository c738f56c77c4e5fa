//! A CAN log with no flags, from learning to incidents, and going on from a model.

mod common;

use common::{Folder, Run};
use serde_json::Value;

const DRIVE: &str = include_str!("../../samples/drive.log");

/// `0C0` with a counter and `1A0` without, each every 10 ms. `time` may move or drop a frame.
fn log(frames: u64, time: impl Fn(&str, u64) -> Option<u64>) -> String {
    let line = |n: u64| {
        let (id, payload) = if n.is_multiple_of(2) { ("0C0", n / 2 % 16) } else { ("1A0", 0) };
        let micros = time(id, n / 2 * 10_000 + n % 2 * 1000)?;
        Some(format!(
            "({}.{:06}) can0 {id}#{payload:02X}\n",
            1000 + micros / 1_000_000,
            micros % 1_000_000
        ))
    };
    (0..frames).filter_map(line).collect()
}

fn learned() -> Folder {
    let folder = Folder::with(&[("bus.log", &log(400, |_, time| Some(time)))]);
    folder.run("learn bus.log -o bus.dfa").ok().says("2 identifiers");
    folder
}

fn findings(run: Run) -> Vec<Value> {
    serde_json::from_str::<Value>(&run.out).unwrap()["findings"].as_array().unwrap().clone()
}

/// The one finding that `model` has in a log.
fn finding(folder: &Folder, model: &str, log: String) -> Value {
    folder.write("t.log", log);
    let found = findings(folder.run(&format!("check {model} t.log --json")).exits(1));
    assert_eq!(found.len(), 1, "{found:?}");
    found[0].clone()
}

#[test]
fn the_sample_shows_what_was_found_and_one_incident() {
    let cut = DRIVE
        .lines()
        .enumerate()
        .filter(|(at, line)| !((399..600).contains(at) && line.contains(" 1DB#")));
    let folder = Folder::with(&[
        ("drive.log", DRIVE),
        ("cut.log", &String::from_iter(cut.map(|it| format!("{}\n", it.1)))),
    ]);
    let table = folder.run("learn drive.log -o bus.dfa --print txt").ok().out;
    assert!(table.contains("`1DB`: every 10 ms; byte 6, bits 0-1 count 0 to 3\n"), "{table}");
    assert!(
        table.contains("byte 4, bits 4-7 count 0 to 14") && table.contains("nothing: `7E8`"),
        "{table}"
    );
    folder.run("check bus.dfa drive.log").ok().says("0 alarms");
    let lines = folder.run_on("cut.log", "check bus.dfa -").exits(1).out;
    assert!(
        matches!(Vec::from_iter(lines.lines())[..], [first, last] if first.contains("`1DB` is overdue") && last.contains("lasted 1.097 s")),
        "{lines}"
    );
    let table =
        folder.run("learn drive.log --no-per --no-timing").ok().says("This is a stream").out;
    assert!(table.starts_with("state"), "{table}");
}

#[test]
fn a_flood_is_two_lines_unless_each_alarm_is_asked_for() {
    let (folder, mut lines) =
        (learned(), Vec::from_iter(log(600, |_, time| Some(time)).lines().map(String::from)));
    lines.extend((0..1000).map(|n| format!("(1001.{:06}) can0 1A0#00", 1500 + 999 * n)));
    lines.sort();
    let found = finding(&folder, "bus.dfa", lines.join("\n") + "\n");
    assert_eq!(found["time"], 1001.0015);
    assert!(
        (1001.99..1002.5).contains(&found["until"].as_f64().unwrap())
            && found["count"].as_u64() > Some(1000),
        "{found}"
    );
    assert_eq!(folder.run("check bus.dfa t.log").exits(1).out.lines().count(), 2);
    let each = folder.run("check bus.dfa t.log --each-alarm").exits(1).out.lines().count();
    assert_eq!(found["count"], each);
}

#[test]
fn a_sender_that_never_starts_is_missing_unless_a_recording_lacked_it() {
    let (folder, dead) = (learned(), log(400, |id, time| (id == "0C0").then_some(time)));
    let found = finding(&folder, "bus.dfa", dead);
    assert_eq!((&found["kind"], &found["expected"][0]), (&"missing".into(), &"1A0".into()));
    for files in ["bus.log t.log", "t.log bus.log"] {
        folder.run(&format!("learn {files} -o both.dfa")).ok();
        folder.run("check both.dfa t.log bus.log").ok();
    }
}

#[test]
fn a_pause_in_training_is_allowed_again_and_hides_no_outage() {
    let paused =
        |pause| log(400, move |_, time| Some(time + if time >= 500_000 { pause } else { 0 }));
    let folder = learned();
    folder.write("pause.log", paused(5_000_000));
    folder.run("learn pause.log -o pause.dfa").ok();
    folder.run("check pause.dfa pause.log bus.log").ok();
    assert_eq!(finding(&folder, "pause.dfa", paused(1_000_000))["value"], 1.009);
    assert_eq!(
        finding(&folder, "pause.dfa", log(400, |_, time| (time != 901_000).then_some(time)))["kind"],
        "overdue"
    );
    assert_eq!(finding(&folder, "bus.dfa", paused(86_400_000_000))["value"], 86_400.009);
}

#[test]
fn a_step_of_the_clock_is_one_finding_and_time_is_checked_after_it() {
    let (folder, hour) = (learned(), 3_600_000_000);
    let ahead = log(400, |_, time| Some(time + if time == 50_000 { hour } else { 0 }));
    let behind = log(400, |_, time| Some(time + if time == 50_000 { 0 } else { hour }));
    for glitch in [ahead, behind] {
        assert_eq!(finding(&folder, "bus.dfa", glitch)["kind"], "clock");
    }
    folder.write(
        "t.log",
        log(600, |_, time| {
            (time != 2_501_000).then_some(time + if time < 500_000 { hour } else { 0 })
        }),
    );
    folder.run("check bus.dfa t.log").exits(1).says("By kind: 1 clock, 1 overdue.");
}

#[test]
fn frames_that_candump_has_dropped_are_a_gap_in_learning_and_in_watching() {
    let lossy = log(400, |_, time| (!(700_000..711_000).contains(&time)).then_some(time));
    let told = lossy.replace(
        "(1000.711000)",
        "DROPCOUNT: dropped 3 CAN frames on 'can0' socket (total drops 3)\n(1000.711000)",
    );
    let folder = learned();
    folder.write("told.log", told);
    folder.run("check bus.dfa told.log").ok();
    let table = folder.run("learn told.log -o told.dfa --print txt").ok().out;
    assert!(table.contains("count 0 to 15\n"), "{table}");
    finding(&folder, "told.dfa", lossy);
}

#[test]
fn a_short_log_teaches_what_was_normal_and_the_rest_is_still_caught() {
    let folder = learned();
    let good = log(400, |_, time| Some(time));
    let odd = log(12, |_, time| Some(time))
        .replace("(1000.030000)", "(1000.025000) can0 7DF#01\n(1000.030000)");
    folder.write("odd.log", odd);
    folder.run("check bus.dfa odd.log").exits(1);
    folder.run("learn odd.log --from bus.dfa -o taught.dfa").ok();
    folder.run("check taught.dfa odd.log bus.log").ok();
    let replayed = good.replace("(1001.000000) can0 0C0#04", "(1001.000000) can0 0C0#09");
    assert_eq!(finding(&folder, "taught.dfa", replayed)["kind"], "wrong count");
    assert_eq!(
        finding(&folder, "taught.dfa", log(400, |_, time| (time != 901_000).then_some(time)))["kind"],
        "overdue"
    );
    assert_eq!(
        finding(&folder, "taught.dfa", log(400, |id, time| (id == "0C0").then_some(time)))["kind"],
        "missing"
    );
}

#[test]
fn a_fleet_is_merged_from_models_and_states() {
    let folder = learned();
    folder.write("other.log", log(400, |_, time| Some(time * 51 / 50)).replace("1A0", "2B0"));
    folder.write("third.log", log(400, |_, time| Some(time)).replace("1A0#00", "1A0#0000"));
    folder.run("learn other.log -o other.json").ok();
    folder.run("learn third.log --state third.state").ok();
    for sources in
        ["bus.dfa --from other.json --from third.state", "third.state --from other.json bus.log"]
    {
        folder.run(&format!("learn --from {sources} -o fleet.dfa")).ok();
        folder.run("check fleet.dfa bus.log other.log third.log").ok();
        let frozen = folder.read("bus.log").replace("0C0#05", "0C0#04");
        assert_eq!(finding(&folder, "fleet.dfa", frozen)["kind"], "wrong count");
    }
    folder.run("learn third.log --from other.json --state kept.state").ok();
    folder.run("learn bus.log --state kept.state -o kept.dfa").ok();
    folder.run("check kept.dfa bus.log other.log third.log").ok();
    folder.run("learn bus.log --from bus.dfa --no-timing").fails("begun with --timing");
}
