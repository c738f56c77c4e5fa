//! Telling a file's format from its name and its start.
//!
//! A flag decides first, then what only one format has, then the extension. Any other text is lines
//! of symbols if it has their `shape`, and otherwise gets a question.

mod foreign;
mod shape;

use std::io::{Cursor, Read};
use std::path::Path;

use anyhow::{Context, Result, bail};
use encoding_rs::Encoding;
use flate2::read::MultiGzDecoder;

use self::shape::Sample;
use super::format::Format;
use super::head::Head;
use super::options::Options;
use super::sources::can::candump;
use super::sources::header::Header;
use super::sources::{self, Input, capture, header, log, saleae, xes};
use super::text_lines::as_shown;
use crate::files;
use crate::symbols::Symbols;
use crate::text::{self, Bytes};

const GZIP: &[u8] = b"\x1f\x8b";

/// Unpacks and decodes `bytes`, and finds their format. `known` holds the symbols to be expected.
pub fn open<'a>(
    bytes: Bytes<'a>,
    path: &Path,
    options: &Options,
    known: &Symbols,
) -> Result<Input<'a>> {
    let (mut start, mut bytes) = text::peek(bytes, 8)?;
    if start.starts_with(GZIP) {
        (start, bytes) = text::peek(Box::new(MultiGzDecoder::new(bytes)), 8)?;
    }
    let extension = match files::extension(path) {
        packed if packed == "gz" => files::extension(&path.with_extension("")),
        extension => extension,
    };
    foreign::refuse_binary(&start, path)?;
    let given = options.given();
    let is_capture = capture::is_pcap(&start) || matches!(&*extension, "pcap" | "pcapng" | "blf");
    let stated = match (given.format, &given.pattern) {
        (None | Some(Format::Log), Some(_)) => Some(Format::Log),
        (Some(format), Some(_)) => bail!("--pattern cannot be used with --format {format}"),
        (format, None) => format.or(is_capture.then_some(Format::Pcap)),
    };
    let (encoding, is_empty) = (encoding(&start, options)?, start.is_empty());
    if stated == Some(Format::Pcap) || stated.is_none() && encoding.is_none() && is_binary(&start) {
        return Ok(Input { format: Format::Pcap, head: Head::default(), bytes, is_empty });
    }

    let mut text = text::decode(bytes, encoding)?;
    let (head, start) = Head::read(&mut text, |head| match stated {
        _ if candump::is_unsettled(head) => false,
        None => plainly(head, options, known).is_some() || is_surely_made_of(head, known),
        Some(Format::Csv) => options.no_header || header::find(head, options).is_sure,
        Some(format) => format != Format::Rows,
    })?;
    let format = match stated.or_else(|| plainly(&head, options, known)) {
        Some(format) => format,
        None => by_name_or_shape(&head, &extension, options, known)?,
    };
    // Saleae's cells hold bytes as they were sent, so a carriage return in one is no line end.
    let is_verbatim = format == Format::Csv && saleae::begins(&head) && start.contains(&b'\n');
    let text = Box::new(Cursor::new(start).chain(text));
    let bytes = if is_verbatim { text } else { text::with_plain_line_ends(text) };
    Ok(Input { format, head, bytes, is_empty })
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

/// The encoding that is given, or else one that the file declares or that was inherited.
fn encoding(start: &[u8], options: &Options) -> Result<Option<&'static Encoding>> {
    let named = |name: &String| {
        Encoding::for_label_no_replacement(name.as_bytes())
            .context("--encoding: try utf-8, utf-16le, windows-1252 or shift_jis")
    };
    let named = options.encoding.as_ref().map(named).transpose()?;
    if named.is_some() && !options.inherits("encoding") {
        return Ok(named);
    }
    // UTF-16 has a zero in each line end.
    let fits = |it: &&'static Encoding| it.is_ascii_compatible() != start.contains(&0);
    Ok(xes::declared_encoding(start)
        .or(named)
        .filter(fits)
        .filter(|_| !text::is_plainly_utf8(start)))
}

/// Whether it has zeros, and neither mostly letters nor a zero in every other byte, as UTF-16 has.
fn is_binary(start: &[u8]) -> bool {
    let start = &start[..start.len().min(256)];
    let is_odd = |byte: &&u8| **byte < b' ' && !byte.is_ascii_whitespace();
    let odd_ones = |first: usize| start.iter().skip(first).step_by(2).filter(is_odd).count();
    Encoding::for_bom(start).is_none()
        && start.contains(&0)
        && 16 * odd_ones(0).min(odd_ones(1)) > start.len()
}

/// The format that the start of a text leaves no doubt about.
fn plainly(head: &Head, options: &Options, known: &Symbols) -> Option<Format> {
    let sample = Sample::new(head);
    let is_traces = sample.has_long_line() && sample.is_made_of(known);
    let matches = |(pattern, _): (regex::Regex, _)| {
        head.lines().any(|line| pattern.is_match(&as_shown(line.as_bytes())))
    };
    if !is_traces && log::pattern(options).is_ok_and(matches) {
        return Some(Format::Log);
    }
    let signature = sources::SIGNATURES.iter().find(|(_, fits)| fits(head)).map(|it| it.0);
    // Where blanks divide the cells, further rows may yet show that it is no table.
    let is_table = |header: Header| header.is_sure && !header.separator.is_ascii_whitespace();
    signature.or_else(|| is_table(header::find(head, options)).then_some(Format::Csv))
}

/// Whether these are `known` symbols, and cannot be the labels or the header of another format.
fn is_surely_made_of(head: &Head, known: &Symbols) -> bool {
    head.text.trim_start().starts_with(char::is_alphabetic) && Sample::new(head).is_made_of(known)
}

fn by_name_or_shape(
    head: &Head,
    extension: &str,
    options: &Options,
    known: &Symbols,
) -> Result<Format> {
    let (sample, given) = (Sample::new(head), options.given());
    let is_known = sample.is_made_of(known);
    let is_traces = is_known && sample.has_long_line();
    Ok(match (extension, options.format) {
        _ if !is_traces && header::find(head, options).is_sure => Format::Csv,
        (_, Some(format @ (Format::Recording | Format::Blocks))) => format,
        (_, Some(format @ (Format::Chars | Format::Rows))) if !is_traces => format,
        ("csv" | "tsv", _) => Format::Csv,
        ("jsonl" | "ndjson", _) => Format::Jsonl,
        ("xes", _) => Format::Xes,
        ("trc", _) if head.text.starts_with(';') => Format::Trc,
        ("stamina", _) => Format::Stamina,
        _ if given.no_header || options.no_header && !is_known => Format::Csv,
        _ if sample.is_stamina() => Format::Stamina,
        ("abbadingo" | "dat" | "pautomac", _) => sample.counted().format,
        _ if given.count.is_some() && !given.need_fields() => Format::Lines,
        _ if sample.counted().is_sure() => sample.counted().format,
        _ if options.markers().next().is_some() && sample.is_one_a_line() => Format::Recording,
        // With a zero, the reader names the line and the encoding.
        _ if is_known || head.text.chars().take(2).any(|it| it == '\0') => Format::Lines,
        (_, inherited) => match (foreign::question(head, extension), sample.question()) {
            (None, None) => Format::Lines,
            (None, Some(_)) if given.need_fields() => Format::Csv,
            (Some(question), _) | (_, Some(question)) => inherited.context(question)?,
        },
    })
}
