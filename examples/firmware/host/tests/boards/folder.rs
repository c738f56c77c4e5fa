//! A folder to run the boards and the command in.

use std::fs;
use std::path::Path;
use std::process::Command;

use tempfile::TempDir;

pub const BOARDS: [&str; 3] = ["microbit", "mps2-an386", "virt"];

/// Every firmware that has the default learner, as the start of the arguments of `run`.
pub const LEARNERS: [&str; 5] =
    ["microbit", "mps2-an386", "virt", "microbit --rust", "mps2-an386 --rust"];

pub const SMTP: &str = include_str!("../../../../../samples/smtp.txt");

const RUN: &str = env!("CARGO_BIN_EXE_posigram-board");

pub struct Folder(TempDir);

/// How a program ended.
#[derive(Debug)]
pub struct Outcome {
    status: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Folder {
    /// It starts with `smtp.txt`.
    pub fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("smtp.txt", SMTP);
        folder
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        fs::write(self.0.path().join(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> Vec<u8> {
        fs::read(self.0.path().join(name)).unwrap()
    }

    /// Writes `count` traces of the model in `json` to the file `name`.
    pub fn generate(&self, name: &str, json: &str, count: usize) {
        self.write("target.json", json);
        self.write(name, self.posigram(&format!("generate target.json -n {count}")).exits(0).out);
    }

    /// Runs `examples/firmware/run`.
    pub fn run(&self, arguments: &str) -> Outcome {
        self.start(Path::new(RUN), arguments)
    }

    /// Runs the command.
    pub fn posigram(&self, arguments: &str) -> Outcome {
        self.start(&Path::new(RUN).with_file_name("posigram"), arguments)
    }

    fn start(&self, program: &Path, arguments: &str) -> Outcome {
        let output = Command::new(program).args(arguments.split(' ')).current_dir(&self.0).output();
        let output = output.unwrap_or_else(|error| panic!("{}: {error}", program.display()));
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let err = format!("{arguments}\n{}", text(output.stderr));
        Outcome { status: output.status.code(), out: text(output.stdout), err }
    }
}

impl Outcome {
    #[track_caller]
    pub fn exits(self, status: i32) -> Self {
        assert_eq!(self.status, Some(status), "{}", self.err);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Self {
        assert!(self.err.contains(text), "no `{text}` in: {}", self.err);
        self
    }

    pub fn rejections(&self) -> Vec<&str> {
        self.err.lines().filter(|line| line.contains(": rejected at ")).collect()
    }
}

/// A ring of `states` states, each with a way on and `loops` loops. No symbol is used twice.
pub fn ring(states: usize, loops: usize) -> String {
    let edges = (0..states).flat_map(|state| {
        let on = format!(r#"[{state}, "on{state}", {}]"#, (state + 1) % states);
        (0..loops).map(move |n| format!(r#"[{state}, "loop{state}.{n}", {state}]"#)).chain([on])
    });
    format!(r#"{{"start": 0, "accept": [0], "edges": [{}]}}"#, edges.collect::<Vec<_>>().join(","))
}
