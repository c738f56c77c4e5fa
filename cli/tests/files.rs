//! No run loses what was in a file.

mod common;

use std::process::Stdio;

use common::{Folder, SMTP};

#[test]
fn runs_on_one_state_take_turns() {
    let folder = Folder::with(&[("t.txt", SMTP), ("none.txt", "")]);
    let start = |_| {
        let mut command = folder.command("learn t.txt --state s");
        command.stdout(Stdio::null()).stderr(Stdio::null()).spawn().unwrap()
    };
    let runs: Vec<_> = (0..4).map(start).collect();
    for mut run in runs {
        assert!(run.wait().unwrap().success());
    }
    folder.run("learn none.txt --state s").ok().says("1,600 good traces");
}

#[test]
fn an_output_does_not_replace_traces() {
    let log = "{\"case\": 1, \"event\": \"a\"}\n{\"case\": 1, \"event\": \"b\"}\n";
    let folder = Folder::with(&[("monday.txt", SMTP), ("log.json", log), ("tuesday.txt", "a b\n")]);
    folder.run("learn -o monday.txt tuesday.txt").fails("monday.txt exists and is not a model");
    folder.run("learn -o log.json tuesday.txt").fails("log.json exists and is not a model");
    assert_eq!((&*folder.read("monday.txt"), &*folder.read("log.json")), (SMTP, log));
    for _ in 0..2 {
        folder.run("learn tuesday.txt -o m.txt -o m.json").ok();
    }
}

#[test]
fn an_output_that_cannot_be_written_is_found_before_learning() {
    let folder = Folder::with(&[("t.txt", SMTP), ("m.json", "")]);
    let mut permissions = folder.path("m.json").metadata().unwrap().permissions();
    permissions.set_readonly(true);
    std::fs::set_permissions(folder.path("m.json"), permissions).unwrap();
    for flags in ["-o m.json", "-o nowhere/m.json", "--state nowhere/s"] {
        assert!(!folder.run(&format!("learn t.txt {flags}")).exits(2).err.contains("read as"));
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_run_that_fails_on_its_output_saves_no_state() {
    let folder = Folder::with(&[("t.txt", SMTP)]);
    let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
    common::Run::of(folder.command("learn t.txt --state s").stdout(full)).fails("standard output");
    assert!(!folder.path("s").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_file_that_is_being_written_has_no_name_to_leave_behind() {
    let folder = Folder::new();
    let output = posigram_files::files::OutputFile::new(&folder.path("m.json"), &[]).unwrap();
    let is_empty = || std::fs::read_dir(folder.path("")).unwrap().next().is_none();
    let look = |_: &mut std::fs::File| {
        assert!(is_empty());
        Ok(())
    };
    output.write_with(look).unwrap();
    assert!(!is_empty());
}

#[cfg(unix)]
#[test]
fn a_dangling_link_and_an_owner_are_kept() {
    use std::os::unix::fs::{MetadataExt, chown, symlink};

    let folder = Folder::with(&[("t.txt", "a b\n")]);
    symlink("real.json", folder.path("link.json")).unwrap();
    folder.run("learn t.txt -o link.json").ok();
    assert!(folder.path("link.json").is_symlink() && folder.path("real.json").is_file());
    // Only the superuser can give the file away.
    if chown(folder.path("real.json"), Some(1234), Some(1234)).is_ok() {
        folder.run("learn t.txt -o link.json").ok();
        let metadata = folder.path("real.json").metadata().unwrap();
        assert_eq!((metadata.uid(), metadata.gid()), (1234, 1234));
    }
}
