//! A board learns what the host learns, byte for byte.

use crate::folder::{BOARDS, Folder, LEARNERS, ring};

/// Compares the binary model, the JSON with its counts, and the snapshot. Gives the last summary.
fn assert_same_as_the_host(folder: &Folder, firmwares: &[&str], arguments: &str) -> String {
    let flags = |name: &str| format!("{arguments} -o - -o {name}.dfa --state {name}.state");
    let host = folder.posigram(&format!("learn {}", flags("host"))).exits(0);
    let mut summary = String::new();
    for (name, firmware) in firmwares.iter().enumerate() {
        let board = folder.run(&format!("{firmware} {}", flags(&name.to_string()))).exits(0);
        assert_eq!(board.out, host.out, "{firmware}");
        for file in ["dfa", "state"] {
            let bytes = folder.read(&format!("{name}.{file}"));
            assert!(bytes == folder.read(&format!("host.{file}")), "{firmware}: .{file} differs");
        }
        summary = board.err;
    }
    summary
}

#[test]
fn in_a_block_that_holds_everything() {
    let folder = Folder::new();
    folder.generate("short.txt", &ring(3, 1), 40);
    let summary = assert_same_as_the_host(&folder, &LEARNERS, "short.txt --memory 12KiB");
    assert!(!summary.contains("filled up"), "{summary}");
}

#[test]
fn in_a_block_that_fills_up() {
    let summary = assert_same_as_the_host(&Folder::new(), &LEARNERS, "smtp.txt --memory 4KiB");
    assert!(summary.contains("filled up"), "{summary}");
}

#[test]
fn with_open_ends_in_a_block_of_an_odd_size() {
    assert_same_as_the_host(&Folder::new(), &LEARNERS, "smtp.txt --memory 9001 --open-ended");
}

#[test]
fn with_many_symbols_in_a_large_block() {
    let folder = Folder::new();
    folder.generate("wide.txt", &ring(4, 75), 40);
    let roomy = ["mps2-an386", "virt", "mps2-an386 --rust"];
    assert_same_as_the_host(&folder, &roomy, "wide.txt --memory 1MiB");
}

#[test]
fn with_t_and_a() {
    let folder = Folder::new();
    let target = r#"{"start": 0, "accept": [2], "edges":
        [[0, "open", 1], [1, "read", 1], [1, "close", 2]]}"#;
    folder.generate("files.txt", target, 2000);
    folder.write("live.txt", "open read read close\nopen close read\n");
    let learn = "files.txt --method denis --max-states 3 --memory 8KiB";
    let host = folder.posigram(&format!("learn {learn} -o - -o host.json")).exits(0);
    folder.posigram("diff host.json target.json").exits(0);
    for board in BOARDS {
        let run = folder.run(&format!("{board} {learn} --watch live.txt")).exits(1);
        assert_eq!(run.out, host.out, "{board}");
        assert_eq!(run.rejections(), ["live.txt:2: rejected at symbol 3, `read`"]);
    }
}
