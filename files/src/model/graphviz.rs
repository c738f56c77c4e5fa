//! Having Graphviz draw a picture.

use std::env;
use std::io::{Read, Seek, Write};
use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use wait_timeout::ChildExt;

/// How long Graphviz may take. A few dense graphs would keep it busy for many minutes.
const PATIENCE: Duration = Duration::from_secs(20);

/// Fails unless `dot` is there to draw as `format`.
pub fn require(format: &str) -> Result<()> {
    let name = format!("dot{}", env::consts::EXE_SUFFIX);
    ensure!(
        env::split_paths(&env::var_os("PATH").unwrap_or_default())
            .any(|folder| folder.join(&name).is_file()),
        "a .{format} picture needs `dot` from Graphviz (https://graphviz.org/download/) \
         on the PATH; .dot and .mmd files need nothing"
    );
    Ok(())
}

/// Draws `source` as `format`, such as `svg`.
pub fn draw(source: &[u8], format: &str) -> Result<Vec<u8>> {
    require(format)?;
    // Files never fill up as pipes do, so nothing has to be read while Graphviz runs.
    let file = || tempfile::tempfile().context("cannot make a temporary file for Graphviz");
    let (mut input, picture, complaint) = (file()?, file()?, file()?);
    input.write_all(source)?;
    input.rewind()?;
    let mut dot = Command::new("dot");
    dot.arg(format!("-T{format}"))
        .stdin(input)
        .stdout(picture.try_clone()?)
        .stderr(complaint.try_clone()?);
    let mut dot = dot.spawn().context("cannot run Graphviz's `dot`")?;
    let Some(status) = dot.wait_timeout(PATIENCE)? else {
        dot.kill().and_then(|()| dot.wait())?;
        bail!(
            "Graphviz found no layout in {} seconds; leave rare edges out with --min-count N",
            PATIENCE.as_secs()
        );
    };
    let contents = |mut file: std::fs::File| -> Result<Vec<u8>> {
        let mut bytes = Vec::new();
        file.rewind().and_then(|()| file.read_to_end(&mut bytes))?;
        Ok(bytes)
    };
    ensure!(
        status.success(),
        "Graphviz failed ({status}): {}",
        String::from_utf8_lossy(&contents(complaint)?).trim()
    );
    contents(picture)
}
