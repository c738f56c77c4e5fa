//! Telling a file's format from its name and its start.
//!
//! A flag decides first, then what only one format begins with, then the extension. Any other text
//! is lines of symbols, unless `doubts` finds that it would be learned as nonsense.

mod doubts;

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;

use self::doubts::Sample;
use super::format::Format;
use super::head::Head;
use super::options::Options;
use super::sources::{self, Input, header};
use super::text_lines::as_shown;
use crate::files;
use crate::symbols::Symbols;
use crate::text::{self, Bytes};

const GZIP: &[u8] = b"\x1f\x8b";
const ZIP: &[u8] = b"PK\x03\x04";
/// pcap with microseconds and with nanoseconds, and pcapng, in either byte order.
const CAPTURES: [u32; 3] = [0xa1b2_c3d4, 0xa1b2_3c4d, 0x0a0d_0d0a];

/// Unpacks and decodes `bytes`, and finds their format. `known` holds the symbols to be expected.
pub fn open<'a>(
    bytes: Bytes<'a>,
    path: &Path,
    stored: &Options,
    known: &Symbols,
) -> Result<Input<'a>> {
    let options = &stored.given();
    let (mut start, mut bytes) = text::peek(bytes, 4)?;
    let mut extension = files::extension(path);
    if start.starts_with(GZIP) {
        (start, bytes) = text::peek(Box::new(MultiGzDecoder::new(bytes)), 4)?;
    }
    if extension == "gz" {
        extension = files::extension(&path.with_extension(""));
    }
    let magic = &start[..start.len().min(4)];
    ensure!(extension != "sr", sources::sigrok::command(path));
    ensure!(magic != ZIP, "this is a ZIP archive or a workbook; unpack it, or save it as CSV");

    let is_capture =
        CAPTURES.iter().any(|it| magic == it.to_be_bytes() || magic == it.to_le_bytes())
            || matches!(&*extension, "pcap" | "pcapng");
    let stated = match (options.format, &options.pattern) {
        (None | Some(Format::Log), Some(_)) => Some(Format::Log),
        (Some(format), Some(_)) => bail!("--pattern cannot be used with --format {format}"),
        (format, None) => format.or(is_capture.then_some(Format::Pcap)),
    };
    if stated == Some(Format::Pcap) {
        return Ok(Input { format: Format::Pcap, head: Head::default(), bytes });
    }

    let label = |name: &String| {
        Encoding::for_label_no_replacement(name.as_bytes())
            .context("--encoding: try utf-8, utf-16le, windows-1252 or shift_jis")
    };
    let mut encoding = options.encoding.as_ref().map(label).transpose()?;
    if stored.inherits("encoding") && !text::is_plainly_utf8(&start) {
        encoding = stored.encoding.as_ref().map(label).transpose()?;
        // UTF-16 has a zero in each line end.
        encoding = encoding.filter(|it| it.is_ascii_compatible() || start.contains(&0));
    }
    let stored_pattern = sources::log::pattern(stored).ok().filter(|_| stated.is_none());
    let matches = |head: &Head| {
        let pattern = stored_pattern.as_ref();
        pattern
            .is_some_and(|(it, _)| head.lines().any(|line| it.is_match(&as_shown(line.as_bytes()))))
    };
    let mut text = text::decode(bytes, encoding)?;
    let (head, start) = Head::read(&mut text, |head| match stated {
        None => signature(head).is_some() || header::is_settled(head, stored) || matches(head),
        Some(Format::Csv) => header::is_settled(head, options),
        Some(Format::Rows) => false,
        Some(_) => true,
    })?;
    let is_known = !known.is_empty() && Sample::new(&head).is_traces_of(known);
    let format = match stated.or((!is_known && matches(&head)).then_some(Format::Log)) {
        Some(format) => format,
        None => match (signature(&head), stored.format) {
            (Some(format), _) => format,
            _ if header::find(&head, stored).is_sure && !is_known => Format::Csv,
            (_, Some(format @ (Format::Recording | Format::Blocks))) => format,
            (_, Some(format @ (Format::Chars | Format::Rows | Format::Lines))) if !is_known => {
                format
            }
            _ if stored.no_header && !is_known => Format::Csv,
            (_, format) => {
                let options = &Options {
                    no_header: options.no_header,
                    ..stored.fit(Format::Lines, Some(&[]))
                };
                by_name_or_shape(&head, &extension, options, known)
                    .or_else(|it| format.ok_or(it))?
            }
        },
    };
    Ok(Input { format, head, bytes: Box::new(Cursor::new(start).chain(text).chain(&b"\n"[..])) })
}

/// What else a file may be that is read as one-word traces.
pub fn hint(input: &Input, options: &Options) -> Option<String> {
    let is_by_default = input.format == Format::Lines && options.format.is_none();
    (is_by_default && Sample::new(&input.head).is_one_a_line()).then(|| {
        "each line has one word, which is a whole trace; if the file is one recording, \
         pass --split-on SYMBOL or --format recording"
            .to_owned()
    })
}

/// The format that alone begins like this.
fn signature(head: &Head) -> Option<Format> {
    sources::SIGNATURES.iter().find(|(_, fits)| fits(head)).map(|&(format, _)| format)
}

fn by_name_or_shape(
    head: &Head,
    extension: &str,
    options: &Options,
    known: &Symbols,
) -> Result<Format> {
    let sample = Sample::new(head);
    Ok(match extension {
        "csv" | "tsv" => Format::Csv,
        "jsonl" | "ndjson" => Format::Jsonl,
        "xes" => Format::Xes,
        "trc" if head.text.starts_with(';') => Format::Trc,
        "stamina" => Format::Stamina,
        "json" | "dot" | "dfa" | "xml" | "xls" | "xlsx" | "zip" | "blf" | "sal" => bail!(
            "a .{extension} file is not read as traces; `--help` lists what --format takes{}",
            if extension == "json" { doubts::JSON_ADVICE } else { "" }
        ),
        _ if options.no_header => Format::Csv,
        _ if sample.is_stamina() => Format::Stamina,
        "abbadingo" | "dat" | "pautomac" => sample.counted().format,
        _ if header::find(head, options).is_sure => Format::Csv,
        _ if options.count.is_some() && !options.need_fields() => Format::Lines,
        _ if sample.counted().is_sure() => sample.counted().format,
        _ if options.markers().next().is_some() && sample.is_one_a_line() => Format::Recording,
        _ => match sample.doubt() {
            Some(_) if options.need_fields() => Format::Csv,
            Some(doubt) if !sample.is_made_of(known) => {
                bail!("{doubt}; if it is plain lines of symbols, pass --format lines")
            }
            _ => Format::Lines,
        },
    })
}
