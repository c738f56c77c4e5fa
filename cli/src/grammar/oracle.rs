//! The user's program that says whether a trace is valid.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::process::{ChildStdin, ChildStdout};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, bail, ensure};
use posigram_files::symbols::excerpt;

use super::program::{Group, Program};

/// The most of an answer that is read. A right one has a single digit.
const ANSWER_BYTES: u64 = 1024;

/// How long an oracle that has closed its output, or whose input is closed, gets to exit.
const GRACE: Duration = Duration::from_secs(1);

/// The statuses by which a shell says that it could not run a program, or that a signal ended it.
const NOT_RUN: [i32; 2] = [126, 127];
const SIGNALLED: std::ops::RangeInclusive<i32> = 129..=159;

/// Judges a trace, written as text without a line end.
pub trait Oracle {
    fn ask(&mut self, trace: &str) -> Result<bool>;

    /// The last line that it wrote to standard error, as a sentence to append to a message.
    fn last_words(&mut self) -> String;

    /// Ends it, and fails if that shows its answers to be unreliable.
    fn finish(self: Box<Self>) -> Result<()> {
        Ok(())
    }
}

/// One process that answers line after line.
pub struct Resident {
    _group: Group,
    program: Program,
    questions: Sender<String>,
    answers: Receiver<io::Result<String>>,
    timeout: Duration,
}

impl Resident {
    pub fn start(script: &str, timeout: Duration) -> Result<Self> {
        let group = Group::new()?;
        let mut program = group.start_piped(script)?;
        let pipes = program.child.stdin.take().zip(program.child.stdout.take());
        let (input, output) = pipes.context("the oracle has no pipes")?;
        let ((questions, inbox), (outbox, answers)) = (mpsc::channel(), mpsc::channel());
        thread::spawn(move || converse(input, output, &inbox, &outbox));
        Ok(Self { _group: group, program, questions, answers, timeout })
    }

    /// What went wrong, given what came in place of an answer.
    fn fault(&mut self, reply: Result<io::Result<String>, RecvTimeoutError>) -> Result<String> {
        Ok(match reply {
            Ok(Ok(line)) if !line.is_empty() => {
                format!("it printed `{}`, not 1 or 0", excerpt(line.trim_end()))
            }
            Err(RecvTimeoutError::Timeout) => format!(
                "no answer came within {:?}. It must print 1 or 0 and a line end, and flush them, \
                 before it reads on; if it is just slow, raise --timeout",
                self.timeout
            ),
            _ => match self.program.wait(GRACE)? {
                Some(status) if status.code().is_some_and(|code| NOT_RUN.contains(&code)) => {
                    "the command cannot be run".to_owned()
                }
                Some(status) => format!(
                    "it ended ({status}). For a program that judges one trace and exits, use \
                     --oracle-each"
                ),
                None => "it closed its input or its output".to_owned(),
            },
        })
    }
}

/// Writes each question and reads a line back, on a thread of its own, since either can block.
/// After the last question it closes the input, and reads one line more.
fn converse(
    mut input: ChildStdin,
    output: ChildStdout,
    questions: &Receiver<String>,
    answers: &Sender<io::Result<String>>,
) {
    let mut output = BufReader::new(output);
    let mut read_line = || {
        let mut line = Vec::new();
        output.by_ref().take(ANSWER_BYTES).read_until(b'\n', &mut line)?;
        Ok(String::from_utf8_lossy(&line).into_owned())
    };
    for question in questions {
        let _ = answers.send(input.write_all(question.as_bytes()).and_then(|()| read_line()));
    }
    drop(input);
    let _ = answers.send(read_line());
}

impl Oracle for Resident {
    fn ask(&mut self, trace: &str) -> Result<bool> {
        ensure!(!trace.contains('\n'), "a symbol holds a line end; use --oracle-each");
        self.questions.send(format!("{trace}\n"))?;
        match self.answers.recv_timeout(self.timeout) {
            Ok(Ok(line)) if matches!(line.trim(), "0" | "1") => Ok(line.trim() == "1"),
            reply => Err(anyhow!(self.fault(reply)? + &self.last_words())),
        }
    }

    fn last_words(&mut self) -> String {
        self.program.last_words()
    }

    fn finish(self: Box<Self>) -> Result<()> {
        let Self { _group, mut program, questions, answers, .. } = *self;
        drop(questions);
        if let Ok(Ok(line)) = answers.recv_timeout(GRACE) {
            ensure!(
                !matches!(line.trim(), "0" | "1"),
                "the oracle gave more answers than it got questions, so they were out of step"
            );
        }
        program.wait(GRACE).map(drop)
    }
}

/// A new process for each trace, whose exit status is the answer.
pub struct OnePerTrace {
    script: String,
    group: Group,
    timeout: Duration,
    last_words: String,
}

impl OnePerTrace {
    pub fn new(script: &str, timeout: Duration) -> Result<Self> {
        let group = Group::new()?;
        Ok(Self { script: script.to_owned(), group, timeout, last_words: String::new() })
    }
}

impl Oracle for OnePerTrace {
    fn ask(&mut self, trace: &str) -> Result<bool> {
        let mut program = self.group.start_on_text(&self.script, &format!("{trace}\n"))?;
        let status = program.wait(self.timeout)?;
        self.last_words = program.last_words();
        let (timeout, last_words) = (self.timeout, &self.last_words);
        let Some(status) = status else {
            bail!(
                "it did not exit within {timeout:?}; if it is just slow, raise --timeout{last_words}"
            );
        };
        match status.code().filter(|code| !SIGNALLED.contains(code)) {
            None => bail!("it crashed ({status}){last_words}"),
            Some(code) if NOT_RUN.contains(&code) => bail!("the command cannot be run{last_words}"),
            Some(code) => Ok(code == 0),
        }
    }

    fn last_words(&mut self) -> String {
        self.last_words.clone()
    }
}
