//! Running the command in a scratch folder.

// Each test program uses a part of this.
#![allow(dead_code)]

use std::fs::{self, File};
use std::path::PathBuf;
use std::process::Command;

use tempfile::TempDir;

/// The project's sample of SMTP sessions.
pub const SMTP: &str = include_str!("../../../samples/smtp.txt");

/// `HELO`, any number of `NOOP` or `RSET`, and `QUIT`.
pub const GREETING: &str = r#"{"start": 0, "accept": [2], "edges":
    [[0, "HELO", 1, 90], [1, "NOOP", 1, 9], [1, "RSET", 1, 1, "thin"], [1, "QUIT", 2, 90]]}"#;

/// Whether a tool that a test needs runs. Without it the test is skipped, except in CI.
pub fn is_installed(tool: &mut Command) -> bool {
    let works = tool.output().is_ok_and(|output| output.status.success());
    assert!(works || std::env::var_os("CI").is_none(), "CI needs {tool:?}");
    if !works {
        // Not through `eprintln!`, whose output the test runner hides.
        posigram_cli::console::note(format_args!("skipped a test, since {tool:?} fails"));
    }
    works
}

/// A folder that is removed at the end of the test.
pub struct Folder(TempDir);

/// What a program did.
#[derive(Debug)]
pub struct Run {
    pub status: i32,
    pub out: String,
    pub err: String,
}

impl Folder {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A folder with these files in it.
    pub fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self::new();
        files.iter().for_each(|(name, text)| folder.write(name, text));
        folder
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn bytes(&self, name: &str) -> Vec<u8> {
        fs::read(self.path(name)).unwrap()
    }

    /// Any program, set to run in this folder.
    pub fn program(&self, program: impl AsRef<std::ffi::OsStr>) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.0.path());
        command
    }

    /// `posigram` with the arguments that stand between the blanks of `line`.
    pub fn command(&self, line: &str) -> Command {
        let mut command = self.program(env!("CARGO_BIN_EXE_posigram"));
        command.args(line.split_whitespace());
        command
    }

    pub fn run(&self, line: &str) -> Run {
        Run::of(&mut self.command(line))
    }

    /// Runs `posigram` with the file `input` as its standard input.
    pub fn run_on(&self, input: &str, line: &str) -> Run {
        Run::of(self.command(line).stdin(File::open(self.path(input)).unwrap()))
    }
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap_or_else(|e| panic!("cannot run {command:?}: {e}"));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let status = output.status.code().expect("a signal ended the program");
        Self { status, out: text(output.stdout), err: text(output.stderr) }
    }

    /// Asserts the exit status.
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, status, "\n{}{}", self.out, self.err);
        self
    }

    /// Asserts success.
    #[track_caller]
    pub fn ok(self) -> Self {
        self.exits(0)
    }

    /// Asserts that standard error has `words` in it.
    #[track_caller]
    pub fn says(self, words: &str) -> Self {
        assert!(self.err.contains(words), "`{words}` is not in: {}", self.err);
        self
    }

    /// Asserts an error whose message has `words` in it.
    #[track_caller]
    pub fn fails(self, words: &str) -> Self {
        self.exits(2).says(words)
    }
}
