//! Options as JSON, and those that a model remembers.

use posigram_files::symbols::Symbols;
use posigram_files::traces::{Options, Traces};
use serde_json::json;

use crate::reading::{options, read_with, refuses};

/// Asserts the traces that a model with the symbols `a` and `b` and these `stored` flags finds.
#[track_caller]
fn checks(stored: &str, name: &str, bytes: impl AsRef<[u8]>, expected: &[&str]) {
    let (options, names) =
        (Options::default().or(&options(stored)), Symbols::from_names(["a", "b"]));
    assert_eq!(read_with(name, &options, names.unwrap(), bytes.as_ref()).unwrap().0, expected);
}

#[test]
fn json_has_only_what_is_set() {
    let given =
        json!({"format": "TSV", "case": 1, "where": ["a=b"], "no_time": true, "label": null});
    let options = Options::from_json(&given).unwrap();
    let json = json!({"format": "csv", "case": ["1"], "where": ["a=b"], "no_time": true});
    assert_eq!(options.to_json(), json);
    assert_eq!(Options::from_json(&json).unwrap(), options);
    assert_eq!(Options::default().to_json(), json!({}));
    for (key, value) in [("cases", json!("x")), ("format", json!("x")), ("no_case", json!("x"))] {
        let error = Options::from_json(&json!({key: value})).unwrap_err().to_string();
        assert!(error.contains(&format!("`{key}`")), "{error}");
    }
}

#[test]
fn what_is_given_wins_over_what_is_stored() {
    let stored = options("--case user --event verb --split-gap 5ms --pattern x --label ok");
    let merged = options("--no-case --trace path --format csv").or(&stored.worth_remembering());
    let expected = json!({"no_case": true, "trace": "path", "format": "csv", "split_gap": "5ms"});
    assert_eq!(merged.to_json(), expected);
    assert_eq!(options("--event code").or(&stored).event, ["code"]);
    refuses("t.csv --no-case --case a", "a\n", &["--no-case cannot be used with --case"]);
}

#[test]
fn stored_fields_apply_where_a_file_has_them() {
    let stored =
        "--format csv --case user --event verb --where ok=1 --where event!=c --split-gap 5ms";
    checks(stored, "-", "user,verb,ok,time\n1,a,1,1\n1,b,0,1\n1,b,1,2\n", &["a", "b"]);
    checks(stored, "t.csv", "case,event\n1,a\n1,c\n1,b\n", &["a b"]);
    checks(stored, "-", "a b c\nb\n", &["a b", "b"]);
    checks("--no-header --case 1 --event 2", "-", "1,a\n1,b\n", &["a b"]);
    checks("--no-header --case 1 --event 2", "-", "a b\nb a\n", &["a b", "b a"]);
    let frames = "(1.0) can0 123#\n(2.0) can0 123#\n";
    checks("--split-gap 5ms --time-unit ms", "-", frames, &["123", "123"]);
}

#[test]
fn a_stored_format_yields_to_what_a_file_plainly_is() {
    checks("--format chars", "t.txt", "ab\nb\n", &["a b", "b"]);
    checks("--format chars", "t.txt", "a b\nb\n", &["a b", "b"]);
    checks("--format rows", "t.csv", "a,b\nb\n", &["a b", "b"]);
    checks("--format rows", "t.csv", "case,event\n1,a\n", &["a"]);
    checks("--format recording", "t.txt", "a b\nb\n", &["a b b"]);
    checks("--format lines", "t.txt", "(1.0) can0 123#\n", &["123"]);
    checks(r"--pattern (?<event>\w+)$", "t.txt", "10:00 a\n10:01 b\n", &["a b"]);
    checks(r"--pattern (?<event>\w+)$", "t.txt", "a b\nb\n", &["a b", "b"]);
    checks("--encoding windows-1252", "t.txt", b"caf\xe9 a\n", &["café a"]);
    checks("--encoding windows-1252", "t.txt", "café a\n", &["café a"]);
    checks("--encoding utf-16le", "t.txt", "a b\n", &["a b"]);
}

#[test]
fn only_a_marker_that_is_given_must_occur() {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, "a b\n").unwrap();
    let read = |options| {
        Traces::new([file.path()], options).for_each(&mut Symbols::default(), |_| Ok(())).is_ok()
    };
    let marker = options("--split-on RESET --decode-as tcp.port==1,smtp");
    assert!(read(Options::default().or(&marker)) && !read(marker));
}
