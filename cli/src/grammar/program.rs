//! Shell commands, none of which outlives the command that started it.

use std::fs::{self, File};
use std::io::{Read, Seek, SeekFrom};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use posigram_files::symbols::excerpt;
use tempfile::TempDir;
use wait_timeout::ChildExt;

/// How much of the end of a program's standard error is searched for its last line.
const TAIL_BYTES: u64 = 4096;

/// The script of a group's keeper. Its input closes when the command ends, be that by `kill -9`.
/// It then removes the temporary folder, and ends its own process group.
const KEEPER: &str = r#"trap '' HUP INT TERM; read -r _; rm -rf -- "$1"; kill -s KILL 0"#;

/// A process group, which ends with all that its programs started.
pub struct Group {
    keeper: Child,
    folder: TempDir,
}

impl Group {
    pub fn new() -> Result<Self> {
        ensure!(cfg!(unix), "an oracle needs a Unix shell; on Windows, run the command in WSL");
        let folder = TempDir::new().context("cannot make a temporary folder")?;
        let mut command = shell(KEEPER, 0);
        command.arg(folder.path()).stdin(Stdio::piped()).stdout(Stdio::null());
        let keeper = command.stderr(Stdio::null()).spawn().context("cannot start a shell")?;
        Ok(Self { keeper, folder })
    }

    /// Starts `script` with pipes for its standard input and output.
    pub fn start_piped(&self, script: &str) -> Result<Program> {
        Program::start(shell(script, self.keeper.id()).stdin(Stdio::piped()).stdout(Stdio::piped()))
    }

    /// Starts `script` with a file that holds `text` as its standard input and as `$1`.
    pub fn start_on_text(&self, script: &str, text: &str) -> Result<Program> {
        let path = self.folder.path().join("trace");
        fs::write(&path, text).context("cannot write a temporary file")?;
        let mut command = shell(script, self.keeper.id());
        Program::start(command.arg(&path).stdin(File::open(&path)?).stdout(Stdio::null()))
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        // Waiting closes the keeper's input.
        let _ = self.keeper.wait();
    }
}

/// A shell that runs `script` in the process group of `leader`, or for 0 in a new one.
fn shell(script: &str, leader: u32) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", script, "sh"]);
    #[cfg(unix)]
    std::os::unix::process::CommandExt::process_group(&mut command, leader.cast_signed());
    command
}

pub struct Program {
    pub child: Child,
    /// Its standard error, which is shown only when something goes wrong.
    log: File,
}

impl Program {
    fn start(command: &mut Command) -> Result<Self> {
        let log = tempfile::tempfile().context("cannot make a temporary file")?;
        let child = command.stderr(log.try_clone()?).spawn();
        Ok(Self { child: child.context("cannot start a shell for the oracle")?, log })
    }

    /// How it ended, if it does so within `patience`.
    pub fn wait(&mut self, patience: Duration) -> Result<Option<ExitStatus>> {
        Ok(self.child.wait_timeout(patience)?)
    }

    /// The last line of its standard error, as a sentence to append to a message.
    pub fn last_words(&mut self) -> String {
        let mut tail = Vec::new();
        let size = self.log.metadata().map_or(0, |log| log.len());
        let start = SeekFrom::Start(size.saturating_sub(TAIL_BYTES));
        // Without its log, the message that this is added to is still true.
        let _ = self.log.seek(start).and_then(|_| self.log.read_to_end(&mut tail));
        let tail = String::from_utf8_lossy(&tail);
        let last = tail.lines().rfind(|line| !line.trim().is_empty());
        last.map_or(String::new(), |line| format!("\nits last message was: {}", excerpt(line)))
    }
}

impl Drop for Program {
    fn drop(&mut self) {
        // Either fails only if it has ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}
