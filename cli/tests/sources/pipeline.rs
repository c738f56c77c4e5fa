//! Filtering, naming, grouping and cutting, which all sources share.

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use posigram_files::symbols::Symbols;
use posigram_files::traces::Traces;

use crate::common::Folder;
use crate::common::reading::{reads, refuses, summary, try_read};

const LOG: &str = "case,event,code,time\n1,go,0x1F,0.0\n2,go,200,0.5\n1,put,404,0.1\n1,go,500,3\n";

#[test]
fn filters_on_one_field_are_alternatives() {
    reads("t.csv --where event=go", LOG, &["go go", "go"]);
    reads("t.csv --where code=404 --where code=31", LOG, &["go put"]);
    reads("t.csv --where code~^[45] --where event!=put", LOG, &["go"]);
    reads("t.csv --where code[0:1]!~[02]", LOG, &["put go"]);
    reads("t.txt --where event!=b", "a b c\nb\nε\n", &["a c", "ε"]);
    refuses("t.csv --where kind=go", LOG, &["--where", "`kind`", "`code`"]);
    refuses("t.txt --where id=1", "a b\n", &["`id`"]);
    assert!(
        summary("t.csv --where event=go", LOG).contains("skipped 1 row that --where leaves out")
    );
}

#[test]
fn a_symbol_can_be_a_part_of_a_field() {
    reads("t.csv --event code&F0", LOG, &["0x10 144 240", "192"]);
    reads("t.csv --event event[:1] --event code[1:]", LOG, &["g/x1F p/04 g/00", "g/00"]);
    refuses("t.csv --event event&F0", LOG, &["t.csv:2", "cannot mask `go`"]);
}

#[test]
fn each_case_is_cut_by_itself() {
    reads("t.csv --split-before go", LOG, &["go put", "go", "go"]);
    reads("t.csv --split-after go", LOG, &["go", "put go", "go"]);
    reads("t.csv --split-gap 2.9s", LOG, &["go put go", "go"]);
    reads("t.csv --split-gap 2.8s", LOG, &["go put", "go", "go"]);
    reads("t.csv --split-gap 2ms --time-unit ms", LOG, &["go put", "go", "go"]);
    refuses("t.csv --split-gap 1s", "case,event\n1,a\n", &["--split-gap needs times"]);
    refuses("t.txt --split-gap 1s", "a b\n", &["--split-gap needs times"]);
}

#[test]
fn counts_repeat_traces() {
    let folder = Folder::with(&[
        ("uniq.txt", "      3 a b\n      1 a\n      0 c\n"),
        ("variants.csv", "variant,count\na b,3\na,1\n"),
        ("events.csv", "case,event,n\n1,a,3\n2,a,1\n1,b,\n"),
        ("plain.txt", "a b\na b\na b\na\n"),
    ]);
    folder.run("learn plain.txt -o plain.json").ok();
    for input in ["uniq.txt --count 1", "variants.csv", "events.csv --count n"] {
        assert_eq!(folder.run(&format!("traces {input}")).ok().out, folder.read("plain.txt"));
        folder.run(&format!("learn {input}")).ok().says("4 good traces of 7 events");
        folder.run(&format!("check plain.json {input}")).ok().says("4 accepted");
    }
    refuses("t.txt --count 1", "2 a\n-1 b\n", &["t.txt:2", "`-1`"]);
    refuses("t.csv --count n", "case,event,n\n1,a,2\n1,b,3\n", &["line 2", "line 3"]);
}

#[test]
fn cases_that_outgrow_the_memory_come_out_whole_and_in_order() {
    let (cases, rounds) = (20_000, 4);
    let row = |rank| {
        format!("c{},e{},{}\n", rank % cases, rank % cases % 7 + rank / cases, 9 - rank / cases)
    };
    let log = "case,event,time\n".to_owned() + &(0..cases * rounds).map(row).collect::<String>();
    let trace =
        |case| (0..rounds).rev().map(|it| format!("e{}", case % 7 + it)).collect::<Vec<_>>();
    let expected: Vec<_> = (0..cases).map(|case| trace(case).join(" ")).collect();
    assert!(try_read("t.csv", log.as_bytes()).unwrap() == expected);
}

#[test]
fn events_can_come_at_once_with_their_times_lines_and_keys() {
    let folder = Folder::with(&[("t.csv", LOG)]);
    let mut traces = Traces::from_args([folder.path("t.csv")]).unwrap();
    (traces.options.extras.times, traces.options.extras.key) = (true, Some("code[0:1]".into()));
    let mut events = Vec::new();
    let note = |piece: posigram_files::traces::Piece| {
        let (place, millis) = (piece.place, piece.time.map(|nanos| nanos / 1_000_000));
        events.push(match piece.symbols {
            [] => format!("{} ends", place.trace),
            _ => {
                format!("{} {} {} {}", place.trace, place.line, millis.unwrap(), piece.key.unwrap())
            }
        });
        Ok(())
    };
    traces.for_each_event(&mut Symbols::default(), note).unwrap();
    assert_eq!(events, ["1 2 0 0", "2 3 500 2", "1 4 100 4", "1 5 3000 5", "2 ends", "1 ends"]);
}

#[test]
fn a_live_can_log_is_cut_as_it_comes() {
    let folder = Folder::new();
    let mut command = folder.command("traces - --split-gap 5ms");
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
    let mut child = command.spawn().unwrap();
    child.stdin.as_ref().unwrap().write_all(b"(1.0) can0 123#\n(2.0) can0 456#\n").unwrap();
    let mut lines = BufReader::new(child.stdout.take().unwrap()).lines();
    assert_eq!(lines.next().unwrap().unwrap(), "123");
    assert!(child.wait().unwrap().success());
}

#[test]
fn traces_prints_the_good_traces_or_all_with_labels() {
    let folder = Folder::with(&[("t.dat", "3 2\n1 2 a b\n0 1 a\n1 0\n")]);
    assert_eq!(folder.run("traces t.dat").ok().says("Left out 1 trace").out, "a b\nε\n");
    assert_eq!(folder.run("traces t.dat --labels").ok().out, "+ a b\n- a\n+ ε\n");
}

#[test]
fn flags_that_leave_nothing_or_do_nothing_are_refused() {
    let folder = Folder::with(&[("t.csv", LOG)]);
    folder.run("traces t.csv --where event=stop").fails("no event is left: skipped 4 rows");
    folder.run("traces t.csv --split-before stop").fails("`stop` of --split-before");
    folder.run("traces t.csv --good-label 0").fails("no file has labels");
}
