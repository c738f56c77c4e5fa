//! `posigram learn` with the default learner.

mod common;

use common::{Folder, SMTP};
use posigram::learner::{Learner, Settings};
use serde_json::Value;

/// The machine that the sample's sessions follow.
const SMTP_MACHINE: &str = r#"{"start": "new", "accept": ["closed"], "edges": [
    ["new", "EHLO", "plain"], ["new", "HELO", "ready"], ["new", "QUIT", "closed"],
    ["plain", "STARTTLS", "tls"], ["plain", "MAIL", "from"], ["plain", "QUIT", "closed"],
    ["tls", "EHLO", "secure"],
    ["secure", "AUTH", "ready"], ["secure", "MAIL", "from"], ["secure", "QUIT", "closed"],
    ["ready", "MAIL", "from"], ["ready", "NOOP", "ready"], ["ready", "QUIT", "closed"],
    ["from", "RCPT", "to"], ["from", "RSET", "ready"],
    ["to", "RCPT", "to"], ["to", "DATA", "data"], ["to", "RSET", "ready"],
    ["data", "BODY", "ready"]]}"#;

fn sample() -> Folder {
    Folder::with(&[("smtp.txt", SMTP), ("truth.json", SMTP_MACHINE)])
}

#[test]
fn the_sample_teaches_its_machine_with_its_counts() {
    let folder = sample();
    let run = folder.run("learn smtp.txt -o m.json").ok().says("400 traces, read as lines");
    assert_eq!(run.says("9 states, 19 edges").says("nothing was forgotten").out, "");
    folder.run("diff m.json truth.json").ok();

    let model: Value = serde_json::from_str(&folder.read("m.json")).unwrap();
    for name in ["EHLO", "RCPT", "QUIT"] {
        let edges = model["edges"].as_array().unwrap().iter().filter(|edge| edge[1] == name);
        let passages: u64 = edges.map(|edge| edge[3].as_u64().unwrap()).sum();
        assert_eq!(passages, SMTP.matches(name).count() as u64);
    }
    assert_eq!(model["ends"][0][1], 400);
    assert_eq!(folder.run("learn smtp.txt").ok().out, folder.run("convert m.json").ok().out);
}

#[test]
fn the_format_of_the_traces_does_not_change_the_table() {
    let folder = sample();
    let traces = || SMTP.lines().map(|line| line.split(' '));
    let counted = SMTP.lines().map(|line| format!("1 {} {line}\n", line.split(' ').count()));
    folder.write("t.dat", "400 10\n".to_owned() + &counted.collect::<String>());
    let rows = traces()
        .enumerate()
        .flat_map(|(case, trace)| trace.enumerate().map(move |(time, event)| (time, case, event)));
    let mut rows: Vec<_> = rows.collect();
    rows.sort();
    let rows: String =
        rows.iter().map(|(time, case, event)| format!("{time},{case},{event}\n")).collect();
    folder.write("t.csv", format!("time,case,event\n{rows}"));
    folder.write("t.log", SMTP.replace('\n', " . ").replace(' ', "\n"));

    let expected = folder.run("learn smtp.txt").ok().out;
    for input in ["t.dat", "t.csv", "t.log --split-on .", "-"] {
        let table = folder.run_on("smtp.txt", &format!("learn {input}")).ok().out;
        assert_eq!(table, expected, "{input}");
    }
}

#[test]
fn bad_traces_are_rejected_and_unknown_ones_skipped() {
    let folder = sample();
    let bad = "HELO NOOP NOOP NOOP NOOP NOOP NOOP NOOP QUIT";
    folder.write("labels.txt", format!("- {bad}\n? HELO HELO\n"));
    folder.run("learn smtp.txt labels.txt -o m.json").ok().says("1 bad trace; skipped 1");
    folder.run("check truth.json labels.txt").exits(1);
    folder.run("check m.json smtp.txt labels.txt").ok().says("400 accepted, 2 rejected");
    folder.run("learn labels.txt").fails("no good trace");
}

#[test]
fn a_trace_labelled_both_ways_is_told_with_both_lines() {
    let folder = Folder::with(&[
        ("t.dat", "3 2\n1 2 a b\n1 1 a\n0 2 a b\n"),
        ("good.txt", "b\na b b\n"),
        ("bad.txt", "- a\n- a b b\n"),
    ]);
    folder.run("learn t.dat").fails("t.dat:2").says("t.dat:4");
    folder.run_on("t.dat", "learn -").fails("standard input:2").says("standard input:4");
    folder.run("learn bad.txt good.txt").fails("good.txt:2").says("bad.txt:2");
    folder.run("learn bad.txt good.txt --open-ended").fails("good.txt:2").says("bad.txt:1");
}

#[test]
fn one_open_ended_trace_teaches_a_loop() {
    let folder =
        Folder::with(&[("t.txt", &"ping pong ".repeat(40_000)), ("start.txt", "ping pong ping\n")]);
    folder
        .run("learn t.txt --open-ended -o m.json")
        .ok()
        .says("2 states, 2 edges")
        .says("80,000 events");
    folder.run("check m.json start.txt").ok();
}

#[test]
fn memory_is_bounded_and_its_lack_is_reported() {
    let folder = sample();
    let run =
        folder.run("learn smtp.txt --memory 4KiB -o m.json").ok().says("forgot the detail of");
    assert!(!run.err.contains("nothing was forgotten"));
    folder.run("learn smtp.txt --memory 100").fails("pass --memory");
    folder.run("learn smtp.txt --memory lots").fails("16KiB");
    folder.run("learn smtp.txt --memory 1TiB").fails("the most is");
}

#[test]
fn flags_that_cannot_work_are_refused() {
    let folder = sample();
    for risk in ["0", "0.9", "-1", "nan"] {
        folder.run(&format!("learn smtp.txt --risk {risk}")).fails("from 1e-12 to 0.5");
    }
    folder.run("learn smtp.txt --event verb").fails("no file was read as a table");
    folder.run("learn smtp.txt --threshold 0.1").fails("--method denis");
    folder.run("learn smtp.txt --max-states 0").fails("at least 1");
    folder.run("learn smtp.txt --method denis --max-states 9 --open-ended").fails("--open-ended");
    folder.run("learn smtp.txt --state smtp.txt").fails("is also an input");
    folder.run("learn smtp.txt --state m.json -o m.json").fails("is also an output");
    folder
        .run("learn smtp.txt --method denis --teaching-set m.txt -o m.txt")
        .fails("also an output");
}

#[test]
fn a_bound_on_the_states_is_reported_only_if_it_merged_some() {
    let folder = sample();
    folder.run("learn smtp.txt --max-states 5 -o m.json").ok().says("5 states").says("were merged");
    folder.run("check m.json smtp.txt").ok();
    let run = folder.run("learn smtp.txt --max-states 30").ok().says("9 states");
    assert!(!run.err.contains("were merged"));
}

#[test]
fn names_that_look_alike_get_a_warning() {
    let folder = Folder::with(&[("t.txt", "HELO QUIT\nHELO quit\n")]);
    folder.run("learn t.txt").ok().says("`QUIT` and `quit` look alike");
}

#[test]
fn learning_in_parts_gives_the_model_of_one_run() {
    let folder = sample();
    let lines: Vec<_> = SMTP.lines().collect();
    for memory in ["4KiB", "1MiB"] {
        folder.run(&format!("learn smtp.txt --memory {memory} -o whole.json")).ok();
        for part in [&lines[..2], &lines[2..150], &lines[150..]] {
            folder.write("part.txt", part.join("\n"));
            folder
                .run(&format!("learn part.txt --memory {memory} --state {memory} -o m.json"))
                .ok();
        }
        assert_eq!(folder.read("m.json"), folder.read("whole.json"));
    }
}

#[test]
fn a_state_that_cannot_be_used_or_improved_is_left_as_it_is() {
    let folder = sample();
    folder.run("learn smtp.txt --state s").ok();
    let saved = folder.bytes("s");
    folder.write("cut.dat", "2 1\n1 1 QUIT\n1 2 HELO");
    folder.run("learn cut.dat --state s").fails("cut.dat:3");
    folder.run("learn smtp.txt --state s --open-ended").fails("begun without --open-ended");
    folder.run("learn smtp.txt --state s --risk 0.01").fails("--risk 0.05");
    assert_eq!(folder.bytes("s"), saved);

    for at in [0, saved.len() / 2, saved.len() - 9] {
        let mut damaged = saved.clone();
        damaged[at] ^= 1;
        folder.write("s", &damaged);
        folder.run("learn smtp.txt --state s").fails("cannot resume from s");
        assert_eq!(folder.bytes("s"), damaged);
    }
}

#[test]
fn a_device_and_the_command_resume_from_each_other() {
    let (mut block, mut flash) = ([0; 4096], Vec::new());
    let mut device = Learner::new(&mut block, Settings::default()).unwrap();
    device.feed(&[7, 2]).unwrap();
    let to_flash = |part: &[u8]| {
        flash.extend_from_slice(part);
        Ok(())
    };
    device.save(to_flash).unwrap();
    flash.resize(1024, 0xff);

    let folder =
        Folder::with(&[("t.txt", "9 2\n"), ("both.txt", "7 2\n9 2\n"), ("named.txt", "a b\n")]);
    folder.write("s", flash);
    folder.run("learn named.txt --state s").fails("`a` must be a symbol's number");
    folder.run("learn t.txt --state s -o m.json").ok().says("2 good traces");
    folder.run("check m.json both.txt").ok();
    let mut device = Learner::restore(&mut block, &folder.bytes("s")).unwrap();
    assert!(device.model().unwrap().dfa().accepts(&[9, 2]));

    folder.run("learn named.txt --state named").ok();
    let mut device = Learner::restore(&mut block, &folder.bytes("named")).unwrap();
    assert!(device.model().unwrap().dfa().accepts(&[0, 1]));
}
