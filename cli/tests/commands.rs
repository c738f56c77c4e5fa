//! `check`, `diff` and `generate`, and the manners that all commands share.

mod common;

use std::io::{BufRead, BufReader, Write};
use std::process::Stdio;

use common::{Folder, GREETING};
use serde_json::{Value, json};

fn with_model(name: &str, text: &str) -> Folder {
    Folder::with(&[("m.json", GREETING), (name, text)])
}

#[test]
fn check_says_where_and_why() {
    let folder = with_model("t.txt", "HELO QUIT\n\nHELO NOOP MAIL QUIT\nHELO\nHELO QUIT QUIT\n");
    let run = folder.run("check m.json t.txt").exits(1).says("4 traces: 1 accepted, 3 rejected");
    let expected = "\
t.txt:3: position 3: found `MAIL`, expected `NOOP`, `RSET` or `QUIT`
t.txt:4: position 2: found the end, expected `NOOP`, `RSET` or `QUIT`
t.txt:5: position 3: found `QUIT`, expected the end
";
    assert_eq!(run.out, expected);
    folder.write("good.txt", "HELO QUIT\n");
    assert_eq!(folder.run_on("good.txt", "check m.json -").ok().out, "");
}

#[test]
fn check_names_the_row_of_a_table_and_the_trace_of_a_recording() {
    let folder = with_model("t.csv", "case,event\nx,HELO\ny,HELO\ny,QUIT\nx,DATA\nx,QUIT\n");
    let run = folder.run("check m.json t.csv").exits(1);
    assert!(run.out.starts_with("t.csv:5 (case x): position 2: found `DATA`"), "{}", run.out);
    folder.write("t.txt", "HELO\nQUIT\n.\nHELO\nHELO\n");
    let run = folder.run("check m.json t.txt --split-on .").exits(1);
    assert!(run.out.starts_with("t.txt:5: trace 2, position 2: found `HELO`"), "{}", run.out);
    folder.run("check m.json t.txt --split-on STOP").fails("`STOP` of --split-on is in no trace");
}

#[test]
fn check_passes_a_labelled_file_when_the_model_agrees_with_every_label() {
    let agreeing = "3 2\n1 2 HELO QUIT\n0 1 HELO\n-1 1 QUIT\n";
    let folder = with_model("t.dat", agreeing);
    folder.run("check m.json t.dat").ok().says("agrees with every label");
    folder.write("t.dat", format!("{agreeing}0 3 HELO NOOP QUIT\n"));
    let run = folder.run("check m.json t.dat").exits(1).says("0 good rejected, 1 bad accepted");
    assert!(run.out.ends_with("t.dat:5: accepted, but labelled bad\n"), "{}", run.out);
}

#[test]
fn check_has_json_for_scripts() {
    let folder = with_model("t.txt", "HELO QUIT\n\"\nHELO QUIT HELO\n");
    let report: Value =
        serde_json::from_str(&folder.run("check m.json t.txt --json").exits(1).out).unwrap();
    let first = json!({
        "file": "t.txt", "line": 2, "trace": 2, "case": null, "label": "good", "accepted": false,
        "position": 1, "found": "\"", "expected": ["HELO"], "may_end": false,
    });
    assert_eq!(report["findings"][0], first);
    assert_eq!(report["findings"][1]["may_end"], true);
    assert_eq!((&report["traces"], &report["rejected"]), (&json!(3), &json!(2)));
    folder.write("t.txt", "HELO QUIT\n");
    let report: Value =
        serde_json::from_str(&folder.run("check m.json t.txt --json").ok().out).unwrap();
    assert_eq!((&report["findings"], &report["agrees"]), (&json!([]), &json!(true)));
}

#[test]
fn check_does_not_pass_what_it_has_not_read() {
    let folder = with_model("empty.txt", "\n");
    folder.run("check m.json empty.txt").fails("no trace");
    folder.run("check m.json missing.txt").fails("missing.txt");
    folder.run_on("m.json", "check - -").fails("only once");
}

#[test]
fn check_reports_on_a_live_stream_before_it_ends() {
    let folder = Folder::with(&[("m.json", GREETING)]);
    let mut command = folder.command("check m.json - --format lines");
    let mut check =
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
    check.stdin.as_mut().unwrap().write_all(b"HELO QUIT\nQUIT\n").unwrap();
    let finding = BufReader::new(check.stdout.as_mut().unwrap()).lines().next().unwrap().unwrap();
    assert!(finding.starts_with("standard input:2: position 1"), "{finding}");
    assert_eq!(check.wait().unwrap().code(), Some(1));
}

#[test]
fn diff_shows_a_shortest_trace_in_each_direction() {
    let other = r#"{"start": 0, "accept": [2], "edges":
        [[1, "QUIT", 2], [1, "log in", 1], [1, "RSET", 1], [0, "HELO", 1]]}"#;
    let folder = with_model("n.json", other);
    let expected = "only m.json accepts: HELO NOOP QUIT\nonly n.json accepts: HELO log␣in QUIT\n\
                    removed: `NOOP`\nadded: `log in`\n";
    assert_eq!(folder.run("diff m.json n.json").exits(1).out, expected);
    folder.write("n.json", other.replace("[1, \"log in\", 1],", ""));
    let run = folder.run("diff n.json m.json").exits(1).says("n.json accepts nothing that");
    assert_eq!(run.out, "only m.json accepts: HELO NOOP QUIT\nadded: `NOOP`\n");
    folder.write("n.json", other.replace("log in", "NOOP"));
    assert_eq!(folder.run("diff m.json n.json").ok().out, "");
}

#[test]
fn generate_is_seeded_and_its_traces_get_the_promised_verdict() {
    let folder = Folder::with(&[("m.json", GREETING)]);
    let traces = |flags: &str| folder.run(&format!("generate m.json -n 50 {flags}")).ok().out;
    assert_eq!(traces("--seed 1"), traces("--seed 1"));
    assert_ne!(traces("--seed 1"), traces("--seed 2"));
    folder.write("good.txt", traces(""));
    folder.run("check m.json good.txt").ok().says("50 accepted");
    folder.write("bad.txt", traces("--rejected"));
    folder.run("check m.json bad.txt").exits(1).says("50 rejected");
}

#[test]
fn generate_says_when_there_is_nothing_to_print() {
    let none = r#"{"start": 0, "accept": [], "edges": []}"#;
    let all = r#"{"start": 0, "accept": [0], "edges": [[0, "a", 0]]}"#;
    let folder = Folder::with(&[("none.json", none), ("all.json", all)]);
    folder.run("generate none.json").fails("accepts no word");
    folder.run("generate all.json --rejected").fails("no near miss");
}

#[test]
fn a_closed_pipe_ends_quietly_and_is_no_verdict() {
    let folder = with_model("t.txt", &"QUIT HELO\n".repeat(20_000));
    for (line, status) in [("generate m.json -n 99999999999", 0), ("check m.json t.txt", 141)] {
        let mut child =
            folder.command(line).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
        drop(child.stdout.take());
        let output = child.wait_with_output().unwrap();
        assert_eq!((output.status.code(), &*output.stderr), (Some(status), &b""[..]));
    }
}

#[test]
fn an_output_never_replaces_an_input() {
    let folder = with_model("t.txt", "HELO QUIT\n");
    std::fs::hard_link(folder.path("m.json"), folder.path("twin.json")).unwrap();
    for line in
        ["convert m.json -o ./m.json", "convert m.json -o twin.json", "learn t.txt -o t.txt"]
    {
        folder.run(line).fails("is also an input");
    }
    folder.run_on("m.json", "convert - -o m.json").fails("is also an input");
    assert_eq!(
        (folder.read("m.json"), folder.read("t.txt")),
        (GREETING.into(), "HELO QUIT\n".into())
    );
}

#[test]
fn a_failure_leaves_the_old_output_and_nothing_else() {
    let folder = Folder::with(&[("t.dat", "1 1\n1 2 a\n"), ("old.json", GREETING)]);
    folder.run("convert t.dat -o old.json").fails("not a model");
    folder.run("convert old.json -o m.xyz").fails(".json .dfa .dot .svg");
    folder.run("convert old.json -o nowhere/m.json").fails("folder does not exist");
    let file = posigram_files::files::OutputFile::new(&folder.path("old.json"), &[]).unwrap();
    let cut_short = file.write_with(|draft| {
        draft.write_all(b"{")?;
        anyhow::bail!("the disk is full")
    });
    assert!(cut_short.is_err());
    assert_eq!(folder.read("old.json"), GREETING);
    assert_eq!(std::fs::read_dir(folder.path("")).unwrap().count(), 2);
}

#[cfg(unix)]
#[test]
fn an_output_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = with_model("real.dot", "old");
    let mode = |name| folder.path(name).metadata().unwrap().permissions().mode() & 0o777;
    std::fs::set_permissions(folder.path("real.dot"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.dot", folder.path("link.dot")).unwrap();
    folder.run("convert m.json -o link.dot -o new.dot").ok();
    assert_eq!(folder.read("real.dot"), folder.read("new.dot"));
    assert_eq!((mode("real.dot"), mode("new.dot")), (0o640, mode("m.json")));
}

#[test]
fn help_has_examples_and_shells_have_completions() {
    let folder = Folder::new();
    for command in ["", "learn", "check", "diff", "generate", "convert"] {
        let help = folder.run(&format!("{command} --help")).ok().out;
        assert!(help.contains(&format!("\n  posigram {command}")), "{help}");
    }
    for shell in ["bash", "zsh", "fish", "powershell"] {
        assert!(folder.run(&format!("completions {shell}")).ok().out.contains("split-on"));
    }
}

#[test]
fn control_and_direction_characters_stay_text_on_a_terminal() {
    let (name, symbol) = ("t\x1b[2J\u{202e}.txt", "a\u{9b}31m\u{202e}b\x07");
    let folder =
        Folder::with(&[("m.json", GREETING), (name, &format!("{symbol} QUIT\n").repeat(50))]);
    folder.run(&format!("learn {name} -o own.json")).ok();
    for line in [
        format!("learn {name}"),
        format!("learn {name} -o none/{name}"),
        format!("check m.json {name}"),
        format!("check m.json {name} --json"),
        format!("score m.json {name} --steps"),
        format!("score own.json {name} --json --next 1"),
        format!("convert {name}"),
        "diff m.json own.json".into(),
        "generate own.json".into(),
    ] {
        let run = folder.run(&line);
        let shown = run.out + &run.err;
        assert!(!shown.contains(['\x1b', '\x07', '\u{9b}', '\u{202e}']), "{shown:?}");
        assert!(shown.contains("202E"), "{shown}");
    }
    folder.write("again.txt", folder.run("generate own.json").ok().out);
    folder.run("check own.json again.txt").ok();
}
