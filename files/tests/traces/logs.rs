//! XES, JSON Lines, and text logs with a pattern.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::reading::{reads, refuses, saved_forms, summary};

const XES: &str = r#"<?xml version="1.0"?>
<!-- a comment -->
<log xmlns="http://www.xes-standard.org/">
  <global scope="event"><string key="concept:name" value="default"/></global>
  <trace>
    <string key="concept:name" value="1"/><string key="outcome" value="bad"/>
    <event><string key="concept:name" value="R&amp;D"/><string key="org:resource" value="x"/></event>
    <event>
      <string key="concept:name" value="pay"><string key="concept:name" value="nested"/></string>
    </event>
  </trace>
  <trace/>
  <trace>
    <string key="concept:name" value="1"/><string key="outcome" value="good"/>
    <event><string key="concept:name" value="café"/><string key="org:resource" value="x"/></event>
  </trace>
</log>
"#;

#[test]
fn each_trace_of_an_xes_log_is_a_case() {
    let traces = ["R&D pay", "ε", "café"];
    saved_forms(XES).iter().for_each(|bytes| reads("t.xml", bytes, &traces));
    let mut packed = GzEncoder::new(Vec::new(), Compression::fast());
    packed.write_all(XES.as_bytes()).unwrap();
    let packed = packed.finish().unwrap();
    reads("t.xes.gz", &packed, &traces);
    refuses("t.xes.gz", &packed[..packed.len() - 20], &["t.xes.gz"]);
    reads("t.xes --label case:outcome", XES, &["- R&D pay", "café"]);
    reads("t.xes --case org:resource", XES, &["R&D café"]);
}

#[test]
fn a_damaged_xes_log_is_refused() {
    refuses("t.xes", XES.replace("</log>", ""), &["ends before"]);
    refuses("t.xes", XES.replace("</string>", "</int>"), &["t.xes:9", "well-formed"]);
    refuses("t.xes --event org:role", XES, &["`org:role`", "`org:resource`"]);
    refuses("t.xes", "<html></html>", &["t.xes:1", "<log>"]);
}

#[test]
fn json_lines_are_events_or_traces() {
    let events = r#"{"case": 1, "event": "b\u00e9", "ts": 1714557600.000000002, "x": {"y": [1]}}
{"event": "a", "ts": 1714557600.000000001, "case": "1", "x": {"y": true}}
{"case": 2, "event": null, "ts": 5}
{"case": 2, "event": 404, "ts": 6}
"#;
    saved_forms(events).iter().for_each(|bytes| reads("-", bytes, &["a bé", "404"]));
    reads("t.json --event x.y", events, &["true [1]"]);
    refuses("t.jsonl --where x.z!=1", events, &["`x.z`", "`x.y`"]);
    let cut = format!("{events}{{\"case\": 2,\n");
    refuses("t.jsonl", format!("{cut}{events}"), &["t.jsonl:5", "not JSON Lines"]);
    refuses("t.jsonl", format!("{events}{{\"case\": 2,}}\n"), &["t.jsonl:5", "trailing comma"]);
    reads("-", format!("ts\": 4}}\n{cut}"), &["a bé", "404"]);
    reads("t.txt", "[\"log in\", 7]\n[]\n", &["log␣in 7", "ε"]);
    refuses("t.jsonl", "[{\"a\": 1}]\n", &["t.jsonl:1", "jq"]);
}

#[test]
fn a_field_may_first_occur_far_down() {
    let events = "{\"case\": 1}\n".repeat(500) + "{\"case\": 1, \"verb\": \"a\"}\n";
    reads("t.jsonl --event verb", events, &["a"]);
}

#[test]
fn a_pattern_takes_any_log_apart() {
    let log = "10:00:02 [7] close\n  at line 3\n10:00:03 [8] open\n10:00:04 [7] open\n";
    let flags = r"t.log --pattern ^(?<time>\S+)␣\[(?<case>\d+)\]␣(?<event>\w+)$";
    saved_forms(log).iter().for_each(|bytes| reads(flags, bytes, &["close open", "open"]));
    assert!(summary(flags, log).contains("skipped 1 line that --pattern does not match"));
    reads(r"t.log --pattern \]␣(?<event>\w+)", log, &["close open open"]);
    reads(r"t.log --pattern (?<event>\w+)", "\x1b[32mopen\x1b[0m\n", &["open"]);
    refuses(r"t.log --pattern (\w+)", log, &["named groups"]);
    refuses(r"t.log --pattern (?<verb>\w+)", log, &["`verb`", "--event"]);
}

#[test]
fn bytes_that_are_no_text_matter_only_in_a_field() {
    reads(r"t.log --pattern ^(?<event>\w+)", b"open caf\xe9\n", &["open"]);
    refuses(r"t.log --pattern ^(?<event>\w+)", b"open\ncaf\xe9\n", &["t.log:2", "--encoding"]);
}

#[test]
fn an_event_that_lacks_a_part_of_its_symbol_is_skipped() {
    let events = r#"{"case": 1, "verb": "PUT", "code": 200}
{"case": 1, "code": 404}
{"case": 1, "verb": "GET", "code": null}
{"case": 1, "verb": "GET", "code": ""}"#;
    reads("t.jsonl --event verb --event code", events, &["PUT/200 GET/"]);
    assert!(summary("t.jsonl --event verb --event code", events).contains("skipped 2 lines"));
}

#[test]
fn an_xes_log_is_in_the_encoding_that_it_declares() {
    let declared = XES.replace("?>", " encoding=\"ISO-8859-1\"?>");
    let latin: Vec<_> = declared.chars().map(|letter| letter as u8).collect();
    for bytes in [latin, declared.into()] {
        reads("t.xes", bytes, &["R&D pay", "ε", "café"]);
    }
}
