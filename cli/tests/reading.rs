//! Reading traces through the command, and the recipes of the manual.

mod common;
#[path = "../../files/tests/traces/packets.rs"]
mod packets;

use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};

use crate::common::{Folder, Run, is_installed};
use crate::packets::{RAW_IP, has_tshark, mail, pcap, plc};

const PAGE: &str = include_str!("../../docs/recipes.md");
const LOG: &str = "case,event,code,time\n1,go,0x1F,0.0\n2,go,200,0.5\n1,put,404,0.1\n1,go,500,3\n";
const SAMPLES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../samples/");

#[test]
fn each_recipe_prints_what_the_manual_shows() {
    if !has_tshark() || !is_installed(Command::new("dot").arg("-V")) {
        return;
    }
    let folder = Folder::new();
    folder.write("mail.pcap", pcap(RAW_IP, &mail(25)));
    folder.write("plc.pcap", pcap(RAW_IP, &plc()));
    let recipes: Vec<_> = PAGE.split("\n$ posigram ").skip(1).collect();
    assert!(recipes.len() > 10);
    for recipe in recipes {
        let mut lines = recipe.lines().take_while(|line| *line != "```");
        let line = lines.next().unwrap();
        let parts = line.split('\'').enumerate();
        let words = parts.flat_map(|(rank, part)| match rank % 2 {
            0 => part.split_whitespace().collect(),
            _ => vec![part],
        });
        let args = words.map(|word| word.replace("samples/", SAMPLES));
        let run = Run::of(folder.command("").args(args)).ok();
        let shown: String = lines.map(|line| format!("{line}\n")).collect();
        match shown.strip_suffix("...\n") {
            Some(start) => assert!(run.out.starts_with(start), "{line}\n{}", run.out),
            None => assert_eq!(run.out, shown, "{line}"),
        }
        if let Some((_, picture)) = line.split_once(" -o ") {
            assert!(folder.read(picture).contains("<svg"), "{line}");
        }
    }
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

#[test]
fn without_tshark_it_says_how_to_get_it() {
    let folder = Folder::new();
    folder.write("t.pcap", pcap(RAW_IP, &mail(25)));
    Run::of(folder.command("learn t.pcap").env("PATH", folder.path("")))
        .fails("apt install tshark");
}
