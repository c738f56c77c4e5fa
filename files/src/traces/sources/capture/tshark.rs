//! Running `tshark`, which prints the fields of each packet on a line.

use std::io::{self, ErrorKind, Seek};
use std::process::{ChildStdout, Command, Stdio};
use std::thread;

use anyhow::{Context, Result, anyhow, bail};

use crate::text::Bytes;
use crate::traces::options::Options;

/// Stands between the values of a field that occurs several times in a packet.
pub const BETWEEN_VALUES: char = '\x1e';

const MISSING: &str = "captures are read through Wireshark's `tshark`, which is not on the PATH; \
    install it with `apt install tshark`, `dnf install wireshark-cli` or `brew install wireshark`, \
    or from https://www.wireshark.org/download.html";

/// Has `read` take what `tshark` prints of `capture`: `fields`, with tabs between them.
pub fn run<T>(
    mut capture: Bytes,
    fields: &[&str],
    options: &Options,
    read: impl FnOnce(ChildStdout) -> Result<T>,
) -> Result<T> {
    let mut complaints = tempfile::tempfile().context("cannot make a temporary file")?;
    let mut command = Command::new("tshark");
    // `-n` keeps it from asking the network for names.
    command.args(["-n", "-r", "-", "-T", "fields", "-E", &format!("aggregator={BETWEEN_VALUES}")]);
    command.args(options.extras.at_once.then_some("-l"));
    command.args(options.decode_as.iter().flat_map(|rule| ["-d", rule]));
    command.args(fields.iter().flat_map(|field| ["-e", field]));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(complaints.try_clone()?);
    let mut child = command.spawn().map_err(|error| match error.kind() {
        ErrorKind::NotFound => anyhow!(MISSING),
        _ => anyhow!("cannot run tshark: {error}"),
    })?;
    let (mut input, output) = child.stdin.take().zip(child.stdout.take()).context("no pipe")?;

    let (outcome, status, fed) = thread::scope(|scope| {
        let feeder = scope.spawn(move || io::copy(&mut capture, &mut input));
        let outcome = read(output);
        if outcome.is_err() {
            // It may have ended already.
            let _ = child.kill();
        }
        (outcome, child.wait(), feeder.join())
    });
    let value = outcome?;
    if let Ok(Err(error)) = fed
        && error.kind() != ErrorKind::BrokenPipe
    {
        return Err(error.into());
    }
    let status = status?;
    if !status.success() {
        complaints.rewind()?;
        let text = io::read_to_string(complaints).unwrap_or_default();
        let lines = text.lines().map(str::trim).filter(|line| !line.is_empty());
        let causes = lines.filter(|line| !line.starts_with("Running as user")).take(5);
        let causes: Vec<_> = causes.map(|line| line.trim_start_matches("tshark: ")).collect();
        bail!("tshark failed ({status}): {}", causes.join(" "));
    }
    Ok(value)
}
