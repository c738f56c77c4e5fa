//! `diff`, `convert` and `generate` honour what a model means: its mode, senders, timing and payloads.

mod common;

use common::{Folder, is_installed};
use posigram_files::model::Model;
use serde_json::{Value, json};

/// A stream of two senders, from release 0.2: its start leads into a machine for each.
const OLD_BUS: &str = include_str!("../../tests/data/bus-v2.json");
const OLD_JOBS: &str = include_str!("../../tests/data/jobs-v2.json");

/// A bus with every part that a model can have.
fn bus() -> Value {
    json!({
        "start": 0, "accept": [0], "mode": "stream", "per": "id", "tick_nanos": 1000,
        "symbols": ["1DB", "0A0", "7E0", "18FEF100"],
        "edges": [[0, "1DB", 0, 3000], [0, "0A0", 0, 600], [0, "7E0", 0, 4], [0, "18FEF100", 0, 900]],
        "keys": [0x1DB, 0xA0, 0x7E0, 0x18FE_F100],
        "senders": [0, 1, 2, 3],
        "periods": [["1DB", 4000, 16000], ["0A0", 20000, 80000], ["18FEF100", 0, 1500000, 9000, [3, 4]]],
        "rhythms": [
            {"symbol": "1DB", "every": 9980, "drift": 200, "slip": 3, "flood": 5000, "required": true},
            {"symbol": "0A0", "every": 50010, "least_on_change": 0}],
        "pauses": {"from": [65536, 131072], "clock_steps": true},
        "payloads": [
            {"symbol": "1DB", "lengths": [8],
             "counter": {"byte": 6, "mask": 3, "step": 1, "first": 0, "top": 3, "end": 3, "skips": 0}},
            {"symbol": "0A0", "lengths": [2, 6, 7, 8], "cycle": {"byte": 0, "mask": 48, "values": [0, 0, 48]}},
            {"symbol": "18FEF100", "repeats": 6}],
        "reading": [["where", "bus=can0"], ["where", "length!=0"]],
    })
}

fn with(path: &str, value: Value) -> String {
    let mut bus = bus();
    *bus.pointer_mut(path).unwrap() = value;
    bus.to_string()
}

fn stream(edges: Value) -> String {
    json!({"start": 0, "accept": [0, 1, 2, 3, 4, 5], "mode": "stream", "edges": edges}).to_string()
}

#[test]
fn json_and_dfa_files_hold_the_same() {
    let folder = Folder::with(&[("m.json", &bus().to_string())]);
    folder.run("convert m.json -o a.dfa").ok();
    folder.run("convert a.dfa -o a.json").ok();
    folder.run("convert a.json -o b.dfa").ok();
    assert_eq!(folder.bytes("a.dfa"), folder.bytes("b.dfa"));
    let written: Value = serde_json::from_str(&folder.read("a.json")).unwrap();
    for key in ["keys", "periods", "rhythms", "pauses", "payloads", "reading"] {
        assert_eq!(written[key], bus()[key]);
    }
}

#[test]
fn a_fault_in_the_limits_is_an_error() {
    for (path, value, words) in [
        ("/rhythms/0", json!({"symbol": "1DB", "evry": 5}), "unknown field `evry`"),
        ("/rhythms/0/symbol", json!("555"), "is of no symbol"),
        ("/pauses/from/0", json!(1000), "power of two"),
        ("/payloads/0/counter/mask", json!(5), "neighbouring bits"),
        ("/payloads/0/counter/top", json!(4), "up to 3"),
        ("/payloads/0/counter/byte", json!(64), "first 64 bytes"),
        ("/payloads/1/cycle/values", json!([16]), "2 to 8 values"),
        ("/reading/0", json!(["where"]), "[NAME, VALUE]"),
        ("/tick_nanos", json!(0), "no \"tick_nanos\""),
    ] {
        let message = format!("{:#}", Model::parse(with(path, value).as_bytes()).unwrap_err());
        assert!(message.contains(words), "{message}");
    }
}

#[test]
fn the_table_of_a_bus_tells_what_was_found() {
    let folder = Folder::with(&[("m.json", &bus().to_string())]);
    let expected = "\
What was found:
`0A0`: every 50 ms and on change; 2 or 6 to 8 bytes; byte 0, bits 4-5 run through 0, 0, 3
`1DB`: every 10 ms; byte 6, bits 0-1 count 0 to 3
`7E0`: at any time
`18FEF100`: at most 1.5 s apart, in bursts of 3 or 4; its payload keeps changing
4 identifiers: 3 with a period, 2 with a counter or a cycle. Protected by nothing: `7E0`.
";
    assert_eq!(folder.run("convert m.json").ok().out, expected);
    folder.write("m.txt", expected);
    folder.run("convert m.json -o m.txt").ok();
}

#[test]
fn the_picture_of_a_bus_shows_periods_and_fields_and_keeps_names_as_text() {
    let folder = Folder::with(&[("m.json", &bus().to_string().replace("7E0", r#"<b>\"\\N"#))]);
    let chart = folder.run("convert m.json --print mmd").ok().out;
    assert!(chart.contains("1DB<br>every 10 ms") && chart.contains("i1_0_3 --> i1_0_0"), "{chart}");
    assert!(chart.contains("#60;b#62;#34;#92;N"));
    assert!(!folder.run("convert m.json --print mmd --min-count 5").ok().out.contains("any time"));
    if is_installed(folder.program("dot").arg("-V")) {
        let picture = folder.run("convert m.json --print svg").ok().out;
        let picture =
            roxmltree::Document::parse(&picture[picture.find("<svg").unwrap()..]).unwrap();
        let texts = String::from_iter(picture.descendants().filter_map(|node| node.text()));
        assert!(texts.contains(r#"<b>"\N"#) && texts.contains("bits 0-1 count 0 to 3"), "{texts}");
    }
}

#[test]
fn diff_tells_each_limit_that_has_moved_far() {
    let folder = Folder::with(&[("m.json", &bus().to_string())]);
    for (path, value, expected) in [
        ("/rhythms/0/every", json!(10050), ""),
        ("/periods/0/2", json!(30000), ""),
        ("/rhythms/0/every", json!(20000), "the period of `1DB`, from 10 ms to 20 ms"),
        ("/periods/0/2", json!(8000000), "the most time between two of `1DB`, from 16 ms to 8 s"),
        ("/periods/2/4", json!([9]), "the events in a burst of `18FEF100`, from 4 to 9"),
        (
            "/pauses/from",
            json!([1 << 26]),
            "the longest pause of all traffic, from 260 ms to 134 s",
        ),
        (
            "/payloads/2/repeats",
            json!(0),
            "the most repeats of a payload of `18FEF100`, from 6 to no limit",
        ),
        ("/payloads/0/lengths", json!([4]), "the length of `1DB`, from 8 bytes to 4 bytes"),
        (
            "/payloads/0/counter",
            json!(null),
            "the counter of `1DB`, from \"byte 6, bits 0-1 count 0 to 3\" to none",
        ),
        ("/payloads/1/cycle/values", json!([0, 16, 48]), "the cycle of `0A0`, from \"byte 0,"),
    ] {
        folder.write("n.json", with(path, value));
        let out = folder.run("diff m.json n.json").exits((!expected.is_empty()).into()).out;
        assert!(out.contains(expected) && out.lines().count() <= 1, "{out}");
    }
}

#[test]
fn diff_names_senders_and_edges_once_and_gives_json() {
    let newer = OLD_JOBS
        .replace("[1, \"close@door\", 3, 256],", "[1, \"close@door\", 3], [3, \"stop@pump\", 3],")
        .replace("@door", "@gate")
        .replace("488750, 1636409, 15", "488750, 9636409, 15");
    let folder = Folder::with(&[("m.json", OLD_JOBS), ("n.json", &newer)]);
    let expected = "\
removed: the sender `door`
added: the sender `gate`
changed: the most time for `pulse@pump` after `pulse@pump`, from 1.64 s to 9.6 s, as in: start@pump pulse@pump pulse@pump
added: `stop@pump` after `stop@pump`, as in: start@pump pulse@pump stop@pump stop@pump
";
    let out = folder.run("diff m.json n.json").exits(1).out;
    assert!(out.ends_with(expected), "{out}");
    let all: Value =
        serde_json::from_str(&folder.run("diff m.json n.json --json").exits(1).out).unwrap();
    assert_eq!(
        (&all["same"], &all["only_first"]),
        (&json!(false), &json!(["open@door", "close@door"]))
    );
    let step = &all["changes"][2];
    assert_eq!(
        [&step["kind"], &step["symbol"], &step["to"]],
        [&json!("most_step"), &json!("pulse@pump"), &json!(9.636409)]
    );
    assert_eq!(all["changes"][1]["sender"], "gate");
}

#[test]
fn a_stream_of_release_0_2_is_the_same_as_one_whose_senders_share_states() {
    let shared = json!({
        "start": 0, "accept": [0, 1], "mode": "stream", "senders": [0, 1, 1],
        "edges": [[0, "19F51324@24", 0], [0, "18FEF100@00", 1], [1, "0CF00400@00", 0]],
        "symbols": ["19F51324@24", "18FEF100@00", "0CF00400@00"],
    });
    let folder = Folder::with(&[("old.json", OLD_BUS), ("new.json", &shared.to_string())]);
    assert_eq!(folder.run("diff old.json new.json").exits(1).out, "removed: all timing\n");
}

#[test]
fn pruning_and_drawing_keep_what_a_rare_start_leads_to() {
    let booted = stream(json!([
        [0, "boot", 1, 1],
        [1, "a", 2, 1],
        [2, "b", 3, 50],
        [3, "a", 2, 50],
        [3, "x", 3, 1]
    ]));
    let apart = stream(json!([
        [0, "a", 1, 1],
        [0, "b", 2, 1],
        [0, "x", 3, 1],
        [1, "a", 1, 9],
        [2, "b", 2, 9]
    ]));
    let folder = Folder::with(&[
        ("booted.json", &booted),
        ("apart.json", &apart),
        ("old.json", OLD_BUS),
        ("jobs.json", OLD_JOBS),
    ]);
    folder.run("convert booted.json --prune 2").ok().says("to 2 states, 2 edges");
    folder.run("convert apart.json --prune 2").ok().says("to 3 states, 4 edges");
    let chart = folder.run("convert booted.json --min-count 2 --print mmd").ok().out;
    assert!(chart.contains("s2 -->|\"b\"| s3") && !chart.contains("s0"), "{chart}");
    for model in ["old.json", "jobs.json"] {
        let print = |flags: &str| folder.run(&format!("convert {model} {flags}")).ok().out;
        assert_eq!(print("--prune 2 -o -"), print("-o -"));
        assert_eq!(print("--min-count 2 --print mmd"), print("--print mmd"));
    }
    folder.run("convert old.json --prune 300").ok().says("to 1 state, 1 edge");
}

#[test]
fn a_format_keeps_the_meaning_or_says_what_is_lost() {
    let folder = Folder::with(&[("m.json", OLD_BUS)]);
    folder.run("convert m.json -o m.dot").ok().says("a .dot file loses its timing.");
    assert_eq!(folder.run("diff m.json m.dot").exits(1).out, "removed: all timing\n");
    let back = Model::parse(&folder.bytes("m.dot")).unwrap();
    assert_eq!(back.view().sender_field(), Some("source"));
    assert!(
        back.view()
            .keys()
            .zip(back.symbols.names())
            .all(|(key, name)| name.starts_with(&format!("{key:08X}")))
    );
    for flags in ["-o m.att", "-o m.regex", "--bare -o m.dfa"] {
        let run = folder.run(&format!("convert m.json {flags}")).ok();
        run.says("loses that it is a stream").says("its senders; its keys; its timing");
    }
    folder.run("diff m.json m.att").exits(1);
    folder.run("convert m.json --complete -o c.dfa").ok().says("only in state 0");
}

#[test]
fn generated_traces_get_the_verdict_that_was_asked_for() {
    // The two senders share both states, and a loop may run twice.
    let edges = json!([
        [0, "a@1", 1, 9],
        [1, "b@1", 0, 9],
        [1, "c@2", 1, 9],
        [0, "d@2", 1, 9],
        [1, "e@2", 0, 9]
    ]);
    for mode in ["sessions", "stream"] {
        let text = json!({
            "start": 0, "accept": [0], "mode": mode, "edges": edges, "ends": [[0, 9]], "senders": [0, 0, 1, 1, 1],
            "symbols": ["a@1", "b@1", "c@2", "d@2", "e@2"], "tick_nanos": 1, "steps": [[1, "c@2", 0, null, 2]],
        });
        let folder = Folder::with(&[("m.json", &text.to_string())]);
        let model = Model::parse(&folder.bytes("m.json")).unwrap();
        for (flag, verdict) in [("", true), ("--by-counts", true), ("--rejected", false)] {
            for line in
                folder.run(format!("generate m.json -n 100 {flag}").trim_end()).ok().out.lines()
            {
                let trace = Vec::from_iter(line.split(' ').filter_map(|it| model.symbols.get(it)));
                assert_eq!(model.view().accepts(&trace), verdict, "{mode} {flag}: {line}");
            }
        }
    }
}
