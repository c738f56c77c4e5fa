//! What a model's counts are used for: `score`, `generate --by-counts` and `convert --prune`.

mod common;

use common::{Folder, GREETING};
use serde_json::{Value, json};

const TRACES: &str = "HELO QUIT\nHELO RSET QUIT\nHELO HELO QUIT\nVRFY QUIT HELO\n";

fn folder() -> Folder {
    Folder::with(&[("m.json", GREETING), ("t.txt", TRACES)])
}

#[test]
fn scores_rank_common_rare_and_faulty_traces() {
    let report = folder().run("score m.json t.txt").ok().says("4 traces, 2 rejected").out;
    let lines: Vec<Vec<_>> = report.lines().map(|line| line.split('\t').collect()).collect();
    let scores: Vec<f64> = lines.iter().map(|fields| fields[0].parse().unwrap()).collect();
    assert!(scores.is_sorted_by(|a, b| a > b) && scores[3].is_finite(), "{report}");
    assert_eq!(lines[1][1..], ["accepted", "t.txt:2"]);
    assert_eq!(lines[2][1..], ["rejected", "t.txt:3"]);
}

#[test]
fn surprises_add_up_to_the_score_and_the_likeliest_symbol_comes_first() {
    let folder = folder();
    folder.write("t.txt", "HELO NOOP\n");
    let line = folder.run("score m.json t.txt --json --steps --next 2").ok().out;
    let line: Value = serde_json::from_str(&line).unwrap();
    let steps = line["surprises"].as_array().unwrap();
    let sum: f64 = steps.iter().filter_map(Value::as_f64).sum();
    assert!(steps.len() == 3 && (sum + line["log_probability"].as_f64().unwrap()).abs() < 1e-4);
    assert_eq!([&line["next"][0][0], &line["next"][1][0]], ["QUIT", "NOOP"]);
    assert!((line["next"][0][1].as_f64().unwrap() - 0.9).abs() < 0.02);
}

#[test]
fn traces_are_drawn_as_often_as_they_were_counted() {
    let traces = folder().run("generate m.json -n 2000 --by-counts").ok().out;
    let brief = traces.lines().filter(|line| *line == "HELO QUIT").count();
    assert!((1750..1850).contains(&brief), "{brief}");
}

#[test]
fn pruning_gives_a_model_without_the_rare_edges() {
    let folder = folder();
    folder.run("convert m.json --prune 5 -o busy.json").ok().says("to 3 states, 3 edges");
    assert_eq!(
        folder.run("diff m.json busy.json").exits(1).out,
        "only m.json accepts: HELO RSET QUIT\nremoved: `RSET`\n"
    );
    folder.run("convert m.json --bare -o bare.dfa").ok();
    assert_eq!(folder.bytes("bare.dfa")[4], 1);
    folder.run("convert bare.dfa --prune 5").fails("no counts");
}

#[test]
fn two_long_counters_are_compared() {
    let counter = |counted: &str, other: &str| {
        let row = |at| [json!([at, counted, (at + 1) % 10_000]), json!([at, other, at])];
        let edges: Vec<_> = (0..10_000).flat_map(row).collect();
        json!({"start": 0, "accept": (0..9_999).collect::<Vec<_>>(), "edges": edges}).to_string()
    };
    let folder = Folder::with(&[("a.json", &counter("a", "b")), ("b.json", &counter("b", "a"))]);
    let report = folder.run("diff a.json b.json").exits(1).out;
    assert_eq!(report.lines().next().unwrap().split(' ').count(), 3 + 9_999);
}

#[test]
fn contexts_outlast_every_whole_format_and_an_edit() {
    let runs = |seed: usize| {
        (0..seed % 7)
            .map(move |run| ["a ", "b "][(seed + run) % 2].repeat(1 + seed * (run + 3) % 23))
    };
    let traces: String = (1..600).flat_map(|seed| runs(seed).chain(["\n".into()])).collect();
    let folder = Folder::with(&[("t.txt", &traces), ("next.txt", "a b b b\n")]);
    folder.run("learn t.txt --max-states 1 -o m.json").ok();
    folder.run("convert m.json -o m.dfa").ok();
    folder.run("convert m.dfa -o again.json").ok();
    folder.run("convert m.dfa --bare -o bare.json").ok();
    assert_eq!(folder.read("m.json"), folder.read("again.json"));
    assert!(!folder.read("bare.json").contains("contexts"));
    let next = |model: &str| -> Value {
        let line = folder.run(&format!("score {model} next.txt --json --next 1")).ok().out;
        serde_json::from_str::<Value>(&line).unwrap()["next"][0].take()
    };
    assert!(next("m.json")[0] == "b" && next("m.json")[1].as_f64().unwrap() > 0.85);
    assert_eq!(next("m.json"), next("m.dfa"));

    let mut edited: Value = serde_json::from_str(&folder.read("m.json")).unwrap();
    edited["edges"].as_array_mut().unwrap().retain(|edge| edge[1] == "a");
    folder.write("edited.json", edited.to_string());
    assert_eq!(next("edited.json")[0], "a");
}
