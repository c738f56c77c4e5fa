//! The formats with one trace a line, and telling formats apart.

use std::io::Read;

use crate::reading::{reads, refuses, saved_forms, summary, try_read};
use posigram_files::symbols::{MAX_NAME_BYTES, Symbols};
use proptest::prelude::*;

const ABBADINGO: &str = "4 2\n1 3 a b a\n0 1 b\n-1 2 b b\n1 0\n";
const LABELLED: &[&str] = &["a b a", "- b", "? b b", "ε"];

#[test]
fn the_way_a_file_is_saved_changes_nothing() {
    let files: [(&str, &str, &[&str]); 6] = [
        ("t.txt", "HELO café QUIT\nε\nNA a-b\n", &["HELO café QUIT", "ε", "NA a-b"]),
        ("t.txt", ABBADINGO, LABELLED),
        ("t.txt", "+ a b a\n- b\n? b b\n+\n", LABELLED),
        ("t.train", "3 2\n2 a b\n0\n3 1 1 0\n", &["a b", "ε", "1 1 0"]),
        ("t.txt --format chars", "01é\nε\na b\n", &["0 1 é", "ε", "a ␣ b"]),
        ("t.txt --format rows", "a b,c\nε\nc,,\n", &["a␣b c", "ε", "c"]),
    ];
    for (line, text, expected) in files {
        saved_forms(text).iter().for_each(|bytes| reads(line, bytes, expected));
    }
}

#[test]
fn every_kind_of_blank_separates() {
    reads("t.txt", "a \t b\u{a0}c\u{3000}d\u{2009}e\n\u{feff}a b\n", &["a b c d e", "a b"]);
}

#[test]
fn colour_codes_are_no_part_of_a_symbol() {
    reads("t.txt", "\x1b[1;31ma\x1b[m b \x1b[0m\na b\n", &["a b", "a b"]);
}

#[test]
fn an_accent_is_one_symbol_however_it_is_composed() {
    reads("t.txt", "caf\u{e9} cafe\u{301}\n", &["caf\u{e9} caf\u{e9}"]);
    reads("t.txt --format chars", "e\u{301}\n", &["\u{e9}"]);
}

#[test]
fn epsilon_is_the_empty_trace_only_when_alone() {
    reads("t.txt", "ε\nε a\na ε\nε␀\n", &["ε", "ε a", "a ε", "ε␀"]);
}

#[test]
fn other_encodings_are_named_or_refused() {
    let latin = b"a b\ncaf\xe9 b\n";
    refuses("t.txt", latin, &["t.txt:2", "--encoding"]);
    reads("t.txt --encoding windows-1252", latin, &["a b", "café b"]);
    refuses("t.txt --encoding shift_jis", b"x\nx \xff\n", &["t.txt:2", "--encoding"]);
    refuses("t.txt", b"\xff\xfea\0\n\0\0\xd8", &["t.txt:2", "--encoding"]);
    let bare_utf16 = b"a\0 \0b\0\n\0";
    refuses("t.txt", bare_utf16, &["t.txt:1", "--encoding utf-16le"]);
    reads("t.txt --encoding utf-16le", bare_utf16, &["a b"]);
}

#[test]
fn counted_formats_are_told_by_their_content() {
    for name in ["t.abbadingo", "t.DAT", "t.txt", "t.log", "-"] {
        reads(name, ABBADINGO, LABELLED);
        reads(name, ABBADINGO.replace("4 2", "900 1"), LABELLED);
        reads(name, format!("Training set 7\n\n{ABBADINGO}"), LABELLED);
        reads(name, "2 2\n2 0 1\n3 1 1 0\n", &["0 1", "1 1 0"]);
        reads(name, "+ 0 1\n- 1\n", &["0 1", "- 1"]);
    }
    reads("t.txt --format lines", "2 2\n1 2 a b\n0 1 a\n", &["2 2", "1 2 a b", "0 1 a"]);
}

#[test]
fn one_long_trace_does_not_hide_the_format() {
    let trace = ["a"; 50_000].join(" ");
    reads("t.txt", format!("1 1\n1 50000 {trace}\n"), &[&trace]);
}

#[test]
fn a_fault_in_a_counted_file_is_told_with_its_line() {
    refuses("t.dat", "2 2\n1 2 a b\n\n1 3 a b\n", &["t.dat:4", "says 3", "2 symbols"]);
    refuses("t.dat", "2 2\r\n1 1 a b\r\n", &["t.dat:2", "says 1"]);
    refuses("t.dat", "1 2\n1 2 a b\n2 1 a\n", &["t.dat:3", "`2` is not one of the labels"]);
    refuses("t.dat", "1 2\n1 2 a b\n1\n", &["t.dat:3", "length"]);
    refuses("t.dat", "1 2\n1 99999999999999999999999 a\n", &["t.dat:2", "not a length"]);
    refuses("t.dat", "1 2 a b\n0 1 a\n", &["t.dat:1", "header"]);
    refuses("t.dat", "HELO QUIT\nHELO\n", &["header", "--format lines"]);
    refuses("t.txt", "+ a\n- b\na b\n", &["t.txt:3", "labels"]);
}

#[test]
fn attributes_are_dropped_only_where_the_file_has_them() {
    reads("t.dat", "1 2:s/size\n1 2 a:1.5 b:2,3/x\n", &["a b/x"]);
    reads("t.dat", "1 2\n1 2:0.5,1 a:1.5 b:2\n", &["a b"]);
    reads("t.dat", "2 2\n1 2/u x y\n1 1/v x\n", &["x y", "x"]);
    reads("t.dat", "1 2\n1 2 port:80 port:443\n", &["port:80 port:443"]);
}

#[test]
fn what_only_looks_like_another_format_gets_a_question() {
    let cases = [
        ("3 2\n1 2 a b\n1 3 a b\n0 1 a\n", "--format abbadingo"),
        ("1 2 a b\n0 3 a b b\n1 1 a\n", "--format abbadingo"),
        ("+ a - b c\n- a b\n+ a b\n", "--format stamina"),
        ("# From the mail server\nHELO QUIT\n", "comment"),
        ("0110\n01\n111\n", "--format chars"),
        ("7\topen\n7\tclose\n8\topen\n", "--no-header"),
        ("10.5 bus open\n10.7 bus close\n11.0 bus open\n", "--pattern"),
        ("HELO,MAIL,QUIT\nHELO,QUIT\n", "--format rows"),
        ("HELO; MAIL; QUIT\nHELO; QUIT\n", "--format rows"),
        ("who,what\n1,log in\n1,log out\n2,log in\n2,pay\n", "--format csv"),
        ("who\twhat\n1\tin\n1\tout\n2\tin\n2\tout\n", "--format csv"),
        ("2024-05-01 10:00:01 open\n2024-05-01 10:00:02 close\n", "raw log"),
        ("A\tlog in now\t2024-05-01T10:00Z\nA\tlog out now\t2024-05-01T10:01Z\n", "raw log"),
        ("May  1 10:00:01 host open\nMay  1 10:00:02 host close\n", "raw log"),
        ("[{\"case\": 1, \"event\": \"a\"}]\n", "JSON"),
    ];
    for (text, advice) in cases {
        refuses("t.log", text, &[advice, "--format lines"]);
        assert_eq!(
            try_read("t.log --format lines", text.as_bytes()).unwrap().len(),
            text.lines().count()
        );
    }
    refuses("model.json", "{}", &[".json", "--format"]);
}

#[test]
fn a_clock_a_counter_or_a_word_that_never_recurs_gets_a_question() {
    type Line = fn(usize) -> String;
    let logs: [(Line, &str); 6] = [
        (
            |n| format!("rx {} {}", 5000 + n / 2, "ab ".repeat(n % 3)),
            "word 2 of each line is a clock",
        ),
        (
            |n| format!("> 17:27:45:{n:03} 7B {}", "00 ".repeat(n % 3)),
            "word 2 of each line is a clock",
        ),
        (|n| format!("{n} {} {}", n % 4, n % 3), "word 1 of each line is a clock or a counter"),
        (
            |n| format!("get {:x} {}", n * 7919 % 1009, "ok ".repeat(n % 3)),
            "word 2 of each line never",
        ),
        (|n| format!("{:20} = {}", format!("key{:x}", n * 7919 % 43), n * n % 97), "line up"),
        (|n| ["open", "read", "close"][n % 3].into(), "--format recording"),
    ];
    for (line, why) in logs {
        let log: String = (0..60).map(|n| line(n) + "\n").collect();
        let first = line(0).split_whitespace().collect::<Vec<_>>().join("` `");
        refuses(
            "t.log",
            log,
            &[why, &format!("With --format lines, the first trace is `{first}`")],
        );
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: proptest::test_runner::RngSeed::Fixed(1),
        ..ProptestConfig::default()
    })]

    #[test]
    fn traces_of_numbers_get_no_question_even_when_sorted(
        alphabet in 2..300u32,
        traces in prop::collection::vec(prop::collection::vec(0..300u32, 2..12), 1..120),
        is_sorted: bool,
    ) {
        let mut traces: Vec<Vec<_>> =
            traces.iter().map(|trace| trace.iter().map(|it| it % alphabet).collect()).collect();
        if is_sorted {
            traces.sort();
        }
        let line = |trace: &Vec<u32>| trace.iter().map(u32::to_string).collect::<Vec<_>>().join(" ");
        let lines: Vec<_> = traces.iter().map(line).collect();
        prop_assert_eq!(try_read("t.txt", lines.join("\n").as_bytes()), Ok(lines));
    }
}

#[test]
fn ordinary_lines_get_no_question() {
    let files = [
        "1 0\n1 0\n1 0 1 0\n1 0\n",
        "0 1\n1 1 0\n0 1 1\n1 0\n",
        "5 22\n5 5 22 5 11 9\n22 5 5\n",
        "SYN SYN,ACK ACK\nSYN SYN,ACK RST\n",
        "SYN(V,V,0)~ACK(Z,N,0)\nRST(V,V,0)~TIMEOUT SYN(V,V,0)~RST(Z,N,0)\n",
        "id = num ;\nid = id ;\nid = num + id ;\n",
        "{ \"key\" : 1 }\n[ \"a\" , \"b\" ]\n",
        "[ ]\n{ string : number , string : null }\n",
        "# a b #\na b #\n",
        "a\nb\na\nb\n",
        "220 HELO 250\n220 QUIT 221\n220 NOOP 250\n",
        "1.0 get\n1.0 get put\n1.0\n",
        "PING\nQUIT\nNOOP\nPING\n",
        "session event close\nsession close\n",
        "session event close\nsession event open\nsession event open\n",
        "00:1b:44:11:3a:b7 join\n00:1b:44:11:3a:b8 join\n",
    ];
    reads(
        "t.txt",
        "HELO\tQUIT\nEHLO\tQUIT\nHELO\tNOOP\n",
        &["HELO QUIT", "EHLO QUIT", "HELO NOOP"],
    );
    for text in files {
        reads("t.txt", text, &text.lines().collect::<Vec<_>>());
    }
}

#[test]
fn a_recording_is_cut_at_the_marker() {
    let traces = &["a b", "c", "a"];
    reads("t.txt --split-on RESET", "RESET a b RESET RESET c RESET a RESET\n", traces);
    reads("t.txt --split-on RESET", "a\nb\nRESET\nc\nRESET\na\n", traces);
    reads("t.txt --split-on RESET", "a b RESET c\na\n", traces);
    reads("t.txt --split-on RESET --format recording", "a\nb RESET c RESET\na", traces);
    reads("t.txt --split-on ; --format chars", "ab;c;a\n", traces);
    reads("t.txt --split-on RESET", "a RESET\nε\n", &["a", "ε"]);
    reads("t.txt --format recording", "a b\nc\n", &["a b c"]);
    refuses("t.dat --split-on x", "1 2\n0 3 a x a\n", &["t.dat:2", "labelled bad"]);
}

#[test]
fn one_event_a_line_is_not_taken_for_one_trace_a_line() {
    let blocks = "a\nlog in\n\na\n\n\nb\n";
    reads("t.txt --format blocks", blocks, &["a log␣in", "a", "b"]);
    refuses("t.txt", "a\nb\n\na\nb\nb\n", &["--format blocks"]);
    let mint = "types\nput size:N\ntrace\nput 3\nget\nnegtrace\nget\ntrace\n";
    saved_forms(mint).iter().for_each(|bytes| reads("t.txt", bytes, &["put get", "- get", "ε"]));
    assert!(summary("t.txt", "HELO\nQUIT\nHELO\n").contains("--format recording"));
}

#[test]
fn the_limits_are_exact_and_named() {
    let longest = "x".repeat(MAX_NAME_BYTES);
    reads("t.txt", &longest, &[&longest]);
    for length in [MAX_NAME_BYTES + 1, 1 << 20] {
        refuses("t.txt", format!("a\n{}", "x".repeat(length)), &["t.txt:2", "longer than 2048"]);
    }
    let most: Vec<_> = (0..=posigram::limits::MAX_SYMBOL).map(|n| format!("s{n}")).collect();
    let most = most.join(" ");
    reads("t.txt", &most, &[&most]);
    refuses("t.txt", most + "\none-more", &["t.txt:2", "65534 distinct", "one-more"]);
}

/// Hands over a few bytes at a time, as a pipe may.
struct Trickle<'a>(&'a [u8], usize);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        let length = buffer.len().min(self.1);
        self.0.read(&mut buffer[..length])
    }
}

proptest! {
    #[test]
    fn any_names_survive_a_line_file(
        traces in prop::collection::vec(prop::collection::vec("[ab ε\"\\\\\t\n\r\x01\x1bé€😀]{1,12}", 0..40), 1..8),
        step in 1..200usize,
        line_end in "\n|\r\n|\r",
    ) {
        let mut symbols = Symbols::default();
        let mut write = |names: &Vec<String>| {
            let trace: Vec<_> = names.iter().map(|name| symbols.intern(name).unwrap()).collect();
            symbols.line(&trace)
        };
        let lines: Vec<_> = traces.iter().map(&mut write).collect();
        let text = lines.join(&line_end).replace("a ", "a\u{2003}");
        prop_assert_eq!(try_read("t.txt --format lines", Trickle(text.as_bytes(), step)), Ok(lines));
        for name in traces.concat() {
            let symbol = symbols.get(&name).unwrap();
            prop_assert_eq!(symbols.name(symbol), &name);
            prop_assert_eq!(symbols.get(&symbols.word(symbol)), Some(symbol));
        }
    }
}
