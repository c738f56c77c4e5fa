//! Files that are known by their start and are not read, with what to do about each.

use std::path::Path;

use anyhow::{Result, bail, ensure};

use crate::files;
use crate::traces::head::Head;
use crate::traces::sources::can::asc::Asc;
use crate::traces::sources::can::log::has_frame;

const JSON: &str =
    "this is a JSON document; `jq -c '.[]'` turns an array of events into JSON Lines";

/// Refuses what no flag can make readable.
pub fn refuse_binary(start: &[u8], path: &Path) -> Result<()> {
    let file = format!("'{}'", path.display().to_string().replace('\'', r"'\''"));
    if files::extension(path) == "sr" {
        bail!(
            "this is a recording of signals, which must be decoded first. For I2C:\n  \
             sigrok-cli -i {file} -P i2c:scl=SCL:sda=SDA -A i2c=addr-data \
             --protocol-decoder-samplenum | posigram learn -\n\
             `sigrok-cli -i {file} --show` names its channels, and `sigrok-cli -L` the other decoders"
        );
    }
    ensure!(
        !start.starts_with(b"MDF     ") && !start.starts_with(b"UnFinMF "),
        "this is an ASAM MDF file (MF4), which must be converted first:\n  \
         pip install 'python-can[mf4]' && python -m can.logconvert {file} bus.log"
    );
    ensure!(
        ![b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"7z\xbc\xaf"]
            .iter()
            .any(|it| start.starts_with(*it)),
        "this is an archive or a workbook; unpack it, or save it as CSV"
    );
    Ok(())
}

/// What a text is that holds no lines of traces, and what to do.
pub fn question(head: &Head, extension: &str) -> Option<String> {
    let begins =
        |openings: &[&str]| openings.iter().any(|it| head.text.trim_start().starts_with(it));
    let advice = if begins(&["@ TEXT @"]) {
        r"this is a log of CAN Hacker; pass --pattern '^(?<time>[\d,]+)\t\d+\t\w+\t(?<id>\w+)\t(?<dlc>\d+)\t(?<data>[^\t]*)'"
    } else if begins(&["***BUSMASTER"]) {
        r"this is a log of BUSMASTER; pass --pattern '^(?<time>\S+) [RT]x \d+ (?<id>\w+) \w+ (?<dlc>\d+)(?<data>.*)'"
    } else if has_frame(head, Asc::default()) {
        "this looks like Vector's ASC without its header; pass --format asc if its numbers are \
         hexadecimal and its times absolute"
    } else if extension == "json" || begins(&["{\n \"", "{\n  ", "{\n\t", "[{\"", "[\n  {", "[[\""])
    {
        JSON
    } else if matches!(extension, "xml" | "dot" | "dfa" | "dbc") || begins(&["<?xml", "digraph "]) {
        "this is XML, a model or a database, which is not read as traces"
    } else {
        return None;
    };
    Some(format!("{advice}. If it is plain lines of symbols, pass --format lines"))
}
