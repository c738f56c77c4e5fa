//! A board reports a bad trace at the symbol where it goes wrong.

use crate::folder::{BOARDS, Folder, LEARNERS, SMTP};

const LIVE: &str = "\
HELO MAIL RCPT RCPT DATA BODY QUIT
HELO MAIL DATA BODY QUIT
HELO MAIL RCPT

EHLO VRFY QUIT
ε
EHLO QUIT
";

const REJECTIONS: [&str; 4] = [
    "live.txt:2: rejected at symbol 3, `DATA`",
    "live.txt:3: rejected at its end",
    "live.txt:5: rejected at symbol 2, `VRFY`",
    "live.txt:6: rejected at its end",
];

#[test]
fn after_learning() {
    let folder = Folder::new();
    folder.write("live.txt", LIVE);
    for firmware in LEARNERS {
        let run = folder.run(&format!("{firmware} smtp.txt --watch live.txt")).exits(1);
        assert_eq!(run.rejections(), REJECTIONS, "{firmware}");
        assert!(!run.out.contains("VRFY"), "a watched symbol is in the model");
    }
}

#[test]
fn with_a_model_in_flash() {
    let folder = Folder::new();
    folder.write("live.txt", LIVE);
    folder.posigram("learn smtp.txt -o smtp.json").exits(0);
    for board in BOARDS {
        let run = folder.run(&format!("{board} live.txt --model smtp.json")).exits(1);
        assert_eq!(run.rejections(), REJECTIONS, "{board}");
    }
    folder.run("microbit smtp.txt --model smtp.json").exits(0);
}

#[test]
fn as_soon_as_it_trusts_its_model() {
    let folder = Folder::new();
    folder.write("stream.txt", format!("{SMTP}HELO DATA QUIT\n"));
    for firmware in ["microbit", "microbit --rust"] {
        // After n traces the chance is at least 1 / (n + 1), and it is checked every hundred.
        let run = folder.run(&format!("{firmware} stream.txt --trust 0.004")).exits(1);
        assert_eq!(run.rejections(), ["stream.txt:401: rejected at symbol 2, `DATA`"]);
        run.says("from 300 traces");
    }
    folder.run("microbit stream.txt --trust 0.0001").exits(0).says("from 401 traces");
}
