//! A shell command that runs, and that ends with everything it started when it is dropped.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::Duration;

use anyhow::{Context, Result};
use wait_timeout::ChildExt;

use crate::symbols::excerpt;

/// How much of the end of a program's standard error is searched for its last line.
const TAIL_BYTES: u64 = 4096;

pub struct Program {
    pub child: Child,
    /// Its standard error, which is shown only when something goes wrong.
    log: File,
}

impl Program {
    /// Starts `script` with pipes for its standard input and output.
    pub fn piped(script: &str) -> Result<Self> {
        Self::start(platform::shell(script, None).stdin(Stdio::piped()).stdout(Stdio::piped()))
    }

    /// Starts `script` with the file at `path` as its standard input and as `$1`.
    pub fn on_file(script: &str, path: &Path) -> Result<Self> {
        Self::start(
            platform::shell(script, Some(path)).stdin(File::open(path)?).stdout(Stdio::null()),
        )
    }

    fn start(command: &mut Command) -> Result<Self> {
        let log = tempfile::tempfile().context("cannot make a temporary file")?;
        let child = platform::spawn(command.stderr(log.try_clone()?));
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
        platform::stop(&mut self.child);
        let _ = self.child.wait();
    }
}

/// A program gets a process group of its own, so that its children can be stopped with it.
#[cfg(unix)]
mod platform {
    use std::os::unix::process::CommandExt;
    use std::sync::{Mutex, MutexGuard, Once, PoisonError};

    use rustix::process::{Pid, Signal, kill_process_group};

    use super::{Child, Command, Path};

    /// What a shell reports for a program that was interrupted.
    const INTERRUPTED: i32 = 130;

    /// The group of the program that runs now. A Ctrl-C at the terminal does not reach it.
    fn running() -> MutexGuard<'static, Option<Pid>> {
        static GROUP: Mutex<Option<Pid>> = Mutex::new(None);
        GROUP.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn kill(group: Option<Pid>) {
        // It fails when the whole group has ended already.
        let _ = group.map(|group| kill_process_group(group, Signal::KILL));
    }

    pub fn shell(script: &str, argument: Option<&Path>) -> Command {
        let mut command = Command::new("sh");
        command.args(["-c", script, "sh"]).args(argument).process_group(0);
        command
    }

    pub fn spawn(command: &mut Command) -> std::io::Result<Child> {
        static HANDLER: Once = Once::new();
        HANDLER.call_once(|| {
            // It fails where signals are ignored, as under `nohup`, and they should stay so.
            let _ = ctrlc::try_set_handler(|| {
                let group = running();
                kill(*group);
                std::process::exit(INTERRUPTED);
            });
        });
        let mut group = running();
        command.spawn().inspect(|child| *group = Some(Pid::from_child(child)))
    }

    pub fn stop(_: &mut Child) {
        kill(running().take());
    }
}

#[cfg(windows)]
mod platform {
    use std::os::windows::process::CommandExt;

    use super::{Child, Command, Path};

    pub fn shell(script: &str, _: Option<&Path>) -> Command {
        let mut command = Command::new("cmd");
        command.arg("/C").raw_arg(script);
        command
    }

    pub fn spawn(command: &mut Command) -> std::io::Result<Child> {
        command.spawn()
    }

    pub fn stop(child: &mut Child) {
        let _ = child.kill();
    }
}
