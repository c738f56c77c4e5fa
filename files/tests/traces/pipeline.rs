//! Filtering, naming, grouping and cutting, which all sources share.

use crate::reading::{reads, refuses, summary, try_read};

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
fn a_wrong_count_is_refused() {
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
