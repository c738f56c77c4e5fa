//! A model means the same in each command, from a file and from a pipe, and in one run or in two.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use common::{Folder, Run, SMTP};

/// Cases in which a shop and a bank each go through their steps, in any mixture.
fn orders(cases: std::ops::Range<u32>) -> String {
    let row = |case: u32, step: u32| {
        let (host, event) = [("shop", "open"), ("bank", "ask"), ("shop", "ship"), ("bank", "pay")]
            [(step ^ case & 1) as usize];
        format!("{case},{host},{event},{}\n", 10 * case + step)
    };
    "case,host,event,time\n".to_owned()
        + &String::from_iter(cases.flat_map(|case| (0..4).map(move |step| row(case, step))))
}

fn piped(folder: &Folder, file: &str, line: &str) -> Run {
    let script = format!("cat {file} | '{}' {line}", env!("CARGO_BIN_EXE_posigram"));
    Run::of(Command::new("sh").args(["-c", &script]).current_dir(folder.path("")))
}

#[test]
fn score_gives_the_verdicts_of_check() {
    let odd = orders(0..3)
        .replace("1,shop,ship", "1,shop,open")
        .replace("2,bank,pay,23", "2,bank,pay,99");
    let folder = Folder::with(&[("good.csv", &orders(0..40)), ("odd.csv", &odd)]);
    folder.run("learn good.csv --per host --timing -o m.json").ok();
    folder.run("score m.json good.csv").ok().says("40 traces, 0 rejected");
    folder.run("check m.json odd.csv").exits(1).says("1 accepted, 2 rejected");
    let scores = folder.run("score m.json odd.csv").ok().out;
    assert!(
        scores
            .lines()
            .map(|line| line.split('\t').nth(1).unwrap())
            .eq(["accepted", "rejected", "rejected"])
    );
    folder.write("drawn.txt", folder.run("generate m.json -n 20").ok().out);
    folder.run("check m.json drawn.txt --no-time").ok();
}

#[test]
fn two_runs_on_a_state_give_what_one_does_in_either_order() {
    let pairs = [
        ([orders(0..30), orders(30..50).replace("ship", "hold")], "csv", "--per host --timing"),
        (["A B C ".repeat(50), "B C A ".repeat(50)], "txt", ""),
        (["A B C ".repeat(50), "X Y ".repeat(60)], "txt", "--timing"),
        (
            ["a/1 b/2\n".repeat(30), "a/1 a/3 b/2\n".repeat(30)],
            "txt",
            "--mealy --open-ended --max-states 3 --noise",
        ),
    ];
    for ([one, two], kind, flags) in pairs {
        let (a, b) = (format!("a.{kind}"), format!("b.{kind}"));
        let folder = Folder::with(&[(&a, &one), (&b, &two)]);
        folder.run(&format!("learn {a} {b} {flags} -o whole.json")).ok();
        folder.run(&format!("check whole.json {a} {b}")).ok();
        for (state, first, second) in [("s", &a, &b), ("t", &b, &a)] {
            folder.run(&format!("learn {first} {flags} --state {state}")).ok();
            folder.run(&format!("learn {second} --state {state} -o {state}.json")).ok();
            folder.run(&format!("diff {state}.json whole.json")).ok();
        }
        assert_eq!(folder.read("s.json"), folder.read("whole.json"), "{flags}");
    }
}

#[test]
fn a_stream_refuses_to_go_on_with_what_looks_like_sessions() {
    let folder =
        Folder::with(&[("long.txt", &"MAIL RCPT DATA BODY ".repeat(30)), ("smtp.txt", SMTP)]);
    folder.run("learn long.txt --state stream").ok();
    folder.run("learn smtp.txt --state stream").fails("look like sessions");
    folder.run("learn smtp.txt --state sessions").ok();
    folder.run("learn long.txt --state sessions -o two.json").ok();
    folder.run("learn smtp.txt long.txt -o one.json").ok();
    folder.run("diff one.json two.json").ok();
}

#[test]
fn a_model_and_a_state_remember_how_their_input_was_read() {
    let folder = Folder::with(&[
        ("car.log", include_str!("../../samples/car.log")),
        ("t.csv", &orders(0..9)),
    ]);
    folder.run("learn car.log --split-gap 20ms -o car.dfa").ok();
    folder.run("check car.dfa car.log").ok().says("15 accepted");
    folder.run("check car.dfa car.log --split-gap 1s").exits(1).says("1 rejected");
    folder.run("learn t.csv --event host --event event --where host=bank --state s").ok();
    let table = folder.run("learn t.csv --state s -o m.json --print txt").ok().out;
    assert!(table.contains("bank/ask") && !table.contains("shop"), "{table}");
    folder.run("check m.json t.csv").ok();
}

#[test]
fn a_bad_trace_of_several_senders_blames_the_one_that_went_wrong() {
    let labelled = |table: String, label: &str| {
        String::from_iter(table.lines().skip(1).map(|row| format!("{row},{label}\n")))
    };
    let good = "case,host,event,time,label\n".to_owned() + &labelled(orders(0..4), "good");
    let bad = labelled(orders(8..9).replace("ship", "open"), "bad");
    let folder = Folder::with(&[
        ("t.csv", &(good.clone() + &bad)),
        ("both.csv", &(good + &labelled(orders(8..9), "bad"))),
    ]);
    folder.run("learn t.csv --per host -o m.json").ok().says("1 bad trace");
    folder.run("check m.json t.csv").ok().says("agrees with every label");
    folder.run("learn both.csv --per host").fails("labelled bad at both.csv");
}

/// `steps` of so many cases, each case by itself or else all at once.
fn cases(count: u32, steps: &[&str], at_once: bool) -> String {
    let mut rows = Vec::from_iter(
        (0..count).flat_map(|case| (0..).zip(steps).map(move |(step, event)| (step, case, event))),
    );
    if at_once {
        rows.sort();
    }
    "case,event\n".to_owned()
        + &String::from_iter(rows.iter().map(|(_, case, event)| format!("{case},{event}\n")))
}

#[test]
fn a_pipe_gives_the_verdicts_of_a_file_or_none() {
    let good = ["req", "ack", "done"];
    let folder = Folder::with(&[("t.csv", &cases(20, &good, false))]);
    folder.run("learn t.csv --timing -o m.json").ok();
    let check = |table: String| {
        folder.write("t.csv", table);
        piped(&folder, "t.csv", "check m.json - --format csv")
    };
    check(cases(20_000, &good, false).replacen("0,done\n", "", 1))
        .exits(1)
        .says("19,999 accepted, 1 rejected");
    check(cases(5000, &good[..2], true)).exits(1).says("0 accepted, 5,000 rejected");
    check(cases(17_000, &good, true))
        .exits(1)
        .says("0 accepted, 0 rejected")
        .says("17,000 traces could not be judged");
    folder.write("t.csv", "case,event,time\n1,ack,2\n1,req,1\n");
    piped(&folder, "t.csv", "check m.json - --format csv").fails("cannot be sorted");
}

#[test]
fn a_bad_case_on_a_pipe_is_told_at_once() {
    let folder = Folder::with(&[("t.csv", &cases(20, &["req", "ack"], false))]);
    folder.run("learn t.csv -o m.json").ok();
    let mut check = folder.command("check m.json - --format csv");
    let mut check =
        check.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    let (mut pipe, mut line) = (check.stdin.take().unwrap(), String::new());
    pipe.write_all(b"case,event\n7,req\n8,ack\n").unwrap();
    BufReader::new(check.stdout.as_mut().unwrap()).read_line(&mut line).unwrap();
    assert_eq!(line, "standard input:3 (case 8): position 1: found `ack`, expected `req`\n");
    drop(pipe);
    assert_eq!(check.wait().unwrap().code(), Some(1));
}
