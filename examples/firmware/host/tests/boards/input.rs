//! What `run` makes of files as people save them, and of mistakes.

use crate::folder::Folder;

#[test]
fn a_file_from_windows_gives_the_same_model() {
    let folder = Folder::new();
    folder.write("clean.txt", "ε\n\"é\\ $(x) ,\n\"é\\ ,\n");
    folder.write("my,file.txt", "\u{feff}ε\r\n\r\n \"é\\\t$(x)  , \r\n\"é\\ ,");
    let clean = folder.run("microbit clean.txt").exits(0);
    assert_eq!(folder.run("microbit my,file.txt").exits(0).out, clean.out);
    assert!(clean.out.contains(r#"["\"é\\","$(x)",","]"#), "{}", clean.out);
    clean.says("\nFlash ").says("\nRAM ").says("\nStack ").says("\nFeed ").says("\nMonitor ");
}

#[test]
fn each_mistake_is_named() {
    let folder = Folder::new();
    folder.write("empty.txt", "\n");
    folder.write("labelled.abbadingo", "2 2\n1 1 0\n0 1 1\n");
    folder.write("cut.state", "PGSN");
    // The log holds this trace whole, and its edges have no room.
    folder.write("wide.txt", (0..60).map(|n| format!("s{n} ")).collect::<String>());
    for (arguments, cause) in [
        ("uno smtp.txt", "microbit, mps2-an386, virt"),
        ("microbit missing.txt", "missing.txt"),
        ("microbit empty.txt", "no good trace"),
        ("microbit labelled.abbadingo", "labelled.abbadingo:3"),
        ("microbit smtp.txt --memory 16KiB", "room for a --memory of"),
        ("microbit smtp.txt --memory 16KiB --rust", "room for a --memory of 12288"),
        ("microbit smtp.txt --memory 100", "pass a larger --memory"),
        ("microbit wide.txt --memory 2KiB", "does not fit"),
        ("microbit smtp.txt --state cut.state", "cannot resume from cut.state"),
        ("microbit smtp.txt --state smtp.txt", "is also an input"),
        ("microbit smtp.txt --trust 2", "between 0 and 1"),
        ("microbit smtp.txt --max-states 3", "need --method denis"),
        ("virt smtp.txt --rust", "microbit and mps2-an386 only"),
    ] {
        assert_eq!(folder.run(arguments).exits(2).says(cause).out, "");
    }
}
