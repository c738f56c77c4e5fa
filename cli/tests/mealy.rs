//! `posigram learn --mealy`.

mod common;

use common::Folder;

const DIALOGUES: &str =
    "read/denied read/denied login/ok read/data\nlogin/ok read/data read/data\n";

#[test]
fn the_model_answers_requests() {
    let folder = Folder::with(&[("t.txt", DIALOGUES), ("q.txt", "read login read\n")]);
    folder.run("learn t.txt --mealy -o m.json -o m.dot").ok();
    for model in ["m.json", "m.dot"] {
        assert_eq!(folder.run(&format!("respond {model} q.txt")).ok().out, "denied ok data\n");
    }
}

#[test]
fn a_symbol_needs_the_separator() {
    let folder = Folder::with(&[("t.txt", "a~x b~y\na~x b\n")]);
    folder.run("learn t.txt --mealy").fails("`a~x` has no `/`");
    folder.run("learn t.txt --mealy=~").fails("t.txt:2").says("`b` has no `~`");
    folder.run("learn t.txt --mealy=").fails("cannot be empty");
}

#[test]
fn two_responses_to_the_same_requests_name_both_lines() {
    let traces = DIALOGUES.repeat(50) + "login/ok read/denied\n";
    let folder = Folder::with(&[("t.txt", &traces), ("q.txt", "login read\n")]);
    let run = folder.run("learn t.txt --mealy").fails("t.txt:101");
    run.says("event 2 is `read/denied` here, but `read/data` at t.txt:2");
    folder.run("learn t.txt --mealy --noise -o m.json").ok().says("t.txt:101");
    assert_eq!(folder.run("respond m.json q.txt").ok().out, "ok data\n");
}

#[test]
fn a_state_file_keeps_the_requests() {
    let folder = Folder::with(&[
        ("one.txt", DIALOGUES),
        ("two.txt", "login/ok quit/bye read/denied\nquit/what read/denied\n"),
    ]);
    folder.run("learn one.txt --mealy --state s").ok();
    folder.run("learn two.txt --state s --mealy=:").fails("another separator");
    folder.run("learn two.txt --state s -o resumed.json").ok();
    folder.run("learn one.txt two.txt --mealy -o whole.json").ok();
    folder.run("diff resumed.json whole.json").ok();
}

#[test]
fn a_stream_is_a_mealy_machine_too() {
    let stream = "get/0 get/0 flip/ok get/1 flip/ok flip/ok get/1 get/1 flip/ok ".repeat(20);
    let folder = Folder::with(&[("t.txt", &stream), ("q.txt", "get get flip get\n")]);
    folder.run("learn t.txt --stream --mealy -o m.json").ok().says("a stream");
    assert_eq!(folder.run("respond m.json q.txt").ok().out, "0 0 ok 1\n");
}
