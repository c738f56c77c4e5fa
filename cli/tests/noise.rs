//! `posigram learn --noise`, and what the summary says of unclean traces.

mod common;

use common::{Folder, SMTP};

/// The sample, and from line 401 on, sessions with an event dropped, repeated or swapped, or cut off.
fn noisy() -> Folder {
    let spoiled = "HELO RCPT DATA BODY QUIT\nHELO MAIL MAIL RCPT DATA BODY QUIT\n\
                   HELO MAIL RCPT BODY DATA QUIT\nHELO MAIL RCPT DATA BODY\n\
                   EHLO MAIL RCPT DATA QUIT\nHELO MAIL RCPT DATA BODY QUIT QUIT\n";
    let folder = Folder::with(&[("clean.txt", SMTP), ("noisy.txt", &format!("{SMTP}{spoiled}"))]);
    folder.run("learn clean.txt -o clean.json").ok();
    folder
}

#[test]
fn noise_is_left_out_and_listed() {
    let folder = noisy();
    for flag in ["--noise", "--noise=0.002", "--noise=0.2%"] {
        let run = folder.run(&format!("learn {flag} noisy.txt -o m.json")).ok();
        let run = run.says("set aside 6 events").says("noisy.txt:404: the trace ends too soon");
        let run = run.says("noisy.txt:401: position 2: `RCPT` is out of place");
        assert_eq!(run.err.matches("  noisy.txt:").count(), 6, "{}", run.err);
        folder.run("diff m.json clean.json").ok();
    }
    folder.run("learn clean.txt --noise").ok().says("nothing was set aside");
    folder.run("learn clean.txt --noise=3").fails("such as 0.001");
    folder.run("learn clean.txt --noise --method denis").fails("--noise");
}

#[test]
fn without_the_flag_noise_is_accepted_and_the_flag_is_named() {
    let folder = noisy();
    folder.run("learn noisy.txt -o m.json").ok().says("pass --noise");
    folder.run("check m.json noisy.txt").ok();
    assert!(!folder.run("learn clean.txt").ok().err.contains("--noise"));
}

#[test]
fn a_state_keeps_the_flag() {
    let folder = noisy();
    folder.run("learn clean.txt --noise --state s").ok();
    folder.run("learn noisy.txt --state s -o m.json").ok().says("noisy.txt:401");
    folder.run("diff m.json clean.json").ok();
}

#[test]
fn each_loss_in_a_stream_is_listed() {
    let cycle = ["a", "b", "c", "d", "e"].into_iter().cycle().take(5000).enumerate();
    let kept = cycle.filter(|(at, _)| ![1001, 3002].contains(at));
    let lines: String = kept.map(|(_, event)| format!("bus,{event}\n")).collect();
    let folder = Folder::with(&[("t.csv", &format!("case,event\n{lines}"))]);
    for per in ["", "--per case"] {
        let run = folder.run(&format!("learn t.csv --stream --noise {per}")).ok();
        let run = run.says("set aside 2 events").says("t.csv:1003").says("t.csv:3003");
        assert_eq!(run.err.matches("out of place").count(), 2, "{}", run.err);
    }
}

#[test]
fn a_few_contradicting_labels_are_set_aside_and_many_are_refused() {
    let folder = noisy();
    let good: String = SMTP.lines().map(|line| format!("+ {line}\n")).collect();
    let bad =
        |count| SMTP.lines().take(count).map(|line| format!("- {line}\n")).collect::<String>();
    folder.write("few.txt", format!("{good}{}- HELO HELO\n", bad(2)));
    folder.run("learn few.txt").fails("pass --noise");
    let run = folder.run("learn few.txt --noise -o m.json").ok().says("set aside 2 bad labels");
    run.says("few.txt:401: it is good at few.txt:1").says("1 bad trace");
    folder.run("diff m.json clean.json").ok();
    folder.write("many.txt", good + &bad(400));
    folder.run("learn many.txt --noise").fails("too many to be noise");
}

#[test]
fn a_value_left_in_the_symbols_gets_a_warning() {
    let sessions = |ids: usize| -> String {
        (0..1200).map(|n| format!("open:{:04x} read close\n", 0x1a00 + n % ids)).collect()
    };
    let folder = Folder::with(&[("ids.txt", &sessions(200)), ("kinds.txt", &sessions(60))]);
    folder
        .run("learn ids.txt --format lines")
        .ok()
        .says("200 symbols differ only in a value, such as `open:1a00`");
    assert!(!folder.run("learn kinds.txt").ok().err.contains("warning"));
}
