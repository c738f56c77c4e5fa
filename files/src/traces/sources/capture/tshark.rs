//! Running `tshark`, perhaps several times side by side on one capture.

use std::fs::File;
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::Path;
use std::process::{Child, ChildStdout, Command, Stdio};
use std::sync::mpsc::{self, SyncSender};
use std::thread;

use anyhow::{Context, Result, anyhow, bail};

use crate::traces::text_lines::TextLines;

const MISSING: &str = "captures are read through Wireshark's `tshark`, which is not on the PATH; \
    install it with `apt install tshark`, `dnf install wireshark-cli` or `brew install wireshark`, \
    or from https://www.wireshark.org/download.html";

/// How many reads of a stream one run may lag behind another.
const BACKLOG: usize = 256;

/// A run of `tshark`, which is ended when this is dropped.
pub struct Tshark {
    child: Child,
    pub lines: TextLines<ChildStdout>,
    complaints: File,
}

impl Tshark {
    /// Begins to read `file`, or else what [`Self::inlet`] is given.
    pub fn start(file: Option<&Path>, arguments: &[String]) -> Result<Self> {
        let complaints = tempfile::tempfile().context("cannot make a temporary file")?;
        let mut command = Command::new("tshark");
        // `-n` keeps it from asking the network for names.
        command.args(["-n", "-r"]).arg(file.unwrap_or(Path::new("-"))).args(arguments);
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(complaints.try_clone()?);
        let mut child = command.spawn().map_err(|error| match error.kind() {
            ErrorKind::NotFound => anyhow!(MISSING),
            _ => anyhow!("cannot run tshark: {error}"),
        })?;
        let lines = TextLines::new(child.stdout.take().context("tshark has no output")?);
        Ok(Self { child, lines, complaints })
    }

    /// A queue for its input. The thread behind that ends with the queue, or with `tshark`.
    pub fn inlet(&mut self) -> Result<SyncSender<Vec<u8>>> {
        let mut input = self.child.stdin.take().context("tshark has no input")?;
        let (inlet, parts) = mpsc::sync_channel::<Vec<u8>>(BACKLOG);
        thread::spawn(move || parts.iter().try_for_each(|part| input.write_all(&part)));
        Ok(inlet)
    }

    /// Waits for its end, and says whether the last packet was cut off.
    pub fn finish(&mut self) -> Result<bool> {
        let status = self.child.wait()?;
        self.complaints.rewind()?;
        let text = io::read_to_string(&self.complaints).unwrap_or_default();
        if status.success() || text.contains("cut short in the middle of a packet") {
            return Ok(!status.success());
        }
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let causes = lines.filter(|line| !line.starts_with("Running as user")).take(5);
        let causes: Vec<_> = causes.map(|line| line.trim_start_matches("tshark: ")).collect();
        bail!("tshark failed ({status}): {}", causes.join(" "))
    }
}

impl Drop for Tshark {
    fn drop(&mut self) {
        // It may have ended already.
        let _ = self.child.kill().and_then(|()| self.child.wait());
    }
}

/// Copies `capture` to each inlet, until it ends or one is closed.
pub fn feed(mut capture: impl Read, inlets: &[SyncSender<Vec<u8>>]) -> io::Result<()> {
    let mut buffer = vec![0; 1 << 14];
    loop {
        let part = match capture.read(&mut buffer) {
            Err(error) if error.kind() == ErrorKind::Interrupted => continue,
            read => &buffer[..read?],
        };
        if part.is_empty() || inlets.iter().any(|inlet| inlet.send(part.to_vec()).is_err()) {
            return Ok(());
        }
    }
}

/// A further run, which tells more about some packets. On a file it starts only when it is needed.
pub struct Companion<'a> {
    file: Option<&'a Path>,
    arguments: Vec<String>,
    /// The line with which it ends a packet. Without one, each line is a packet.
    packet_end: Option<&'static str>,
    run: Option<Tshark>,
    /// How many packets it has told of, and what of the last.
    packets: u64,
    text: String,
}

impl<'a> Companion<'a> {
    pub fn new(file: Option<&'a Path>, arguments: Vec<String>, end: Option<&'static str>) -> Self {
        Self { file, arguments, packet_end: end, run: None, packets: 0, text: String::new() }
    }

    /// Starts it on a stream.
    pub fn inlet(&mut self) -> Result<SyncSender<Vec<u8>>> {
        self.run.insert(Tshark::start(None, &self.arguments)?).inlet()
    }

    /// What it says of the packet with this `number`, from 1.
    pub fn about(&mut self, number: u64) -> Result<&str> {
        let run = match &mut self.run {
            Some(run) => run,
            none => none.insert(Tshark::start(self.file, &self.arguments)?),
        };
        while self.packets < number {
            self.text.clear();
            loop {
                let line = run.lines.next(&mut 0)?.context("a second tshark has ended early")?;
                let line = String::from_utf8_lossy(line);
                self.text += &line;
                if self.packet_end.is_none_or(|end| line.trim_end() == end) {
                    break;
                }
            }
            self.packets += 1;
        }
        Ok(&self.text)
    }

    /// Lets a run that has started go on, so that it does not hold up a stream.
    pub fn keep_up(&mut self, number: u64) -> Result<()> {
        if self.run.is_some() { self.about(number).map(drop) } else { Ok(()) }
    }
}
