//! What `candump` logs and prints.
//!
//! ```text
//! (1700000000.000100) can0 123#00FF      with -l or -L
//! (000.000100)  can0  123   [2]  00 FF   the time only with -t
//! <0x123> [2] 00 ff                      old versions
//! ```

use super::log::{Dialect, ERROR_FRAME, Line, NO_FRAME, XL_FRAME, has_frame};
use crate::traces::frame::{Logged, Time, digit};
use crate::traces::head::Head;
use crate::traces::notation::number;
use crate::traces::piece::Nanos;
use crate::traces::words::split_at_byte;

/// SocketCAN's mark on the identifier of an error frame.
const ERROR_FLAG: u32 = 0x2000_0000;

/// How many lines tell the pauses of `-td` from the times of `-tz`.
const TELLING_LINES: usize = 20;

#[derive(Default)]
pub struct Candump {
    /// The time so far, in a log that has pauses in its place.
    sum: Option<Nanos>,
    /// Whether the log has times, so that a first line without one was cut off.
    awaits_time: bool,
}

pub fn begins(head: &Head) -> bool {
    has_frame(head, Candump::default())
}

/// Whether further lines are needed to tell what the times mean.
pub fn is_unsettled(head: &Head) -> bool {
    (1..TELLING_LINES).contains(&short_times(head).count())
}

/// The times with three digits of seconds, which `-td` and `-tz` print, each with its bus.
fn short_times(head: &Head) -> impl Iterator<Item = (Nanos, &str)> {
    head.lines().filter_map(|line| {
        let (time, rest) = line.strip_prefix('(')?.split_once(')')?;
        let nanos = number(time).filter(|_| time.find('.') == Some(3))?;
        Some((nanos, rest.split_whitespace().next()?))
    })
}

impl Candump {
    pub fn new(head: &Head) -> Self {
        // On one bus, times fall only where a clock is set. Pauses fall about every other time.
        let times: Vec<_> = short_times(head).collect();
        let steps = times.windows(2).filter(|pair| pair[0].1 == pair[1].1);
        let has_pauses =
            4 * steps.clone().filter(|pair| pair[1].0 < pair[0].0).count() > steps.count();
        let awaits_time = head.lines().take(3).any(|line| line.starts_with('('));
        Self { sum: has_pauses.then_some(0), awaits_time }
    }
}

impl Dialect for Candump {
    const EXAMPLE: &str = "(1.000100) can0 123#00FF";

    #[inline]
    fn parse<'a>(&mut self, line: &'a str) -> Option<Line<'a>> {
        let text = line.trim_ascii_start();
        let (time, rest) = match text.strip_prefix('(') {
            Some(rest) => split_at_byte(rest, b')')?,
            None if text.starts_with("interface = ") => return Some(Line::Remark),
            // With only digits after it, `#` is where a line was cut.
            None if text.starts_with('#') => {
                let is_cut = self.awaits_time && text.bytes().skip(1).all(|it| digit(it) < 16);
                return (!is_cut).then_some(Line::Remark);
            }
            None if text.starts_with("DROPCOUNT") => return Some(Line::Gap),
            None if self.awaits_time => return None,
            None => ("", text),
        };
        self.awaits_time = false;
        // `-e` explains an error frame on indented lines.
        let mut parsed = logged(rest)
            .or_else(|| printed(rest))
            .or_else(|| line.starts_with('\t').then_some(Line::Skipped(NO_FRAME)));
        if let Some(Line::Frame(frame)) = &mut parsed {
            frame.time = Time::Text(time);
            if let Some(sum) = &mut self.sum {
                *sum = sum.checked_add(number(time)?)?;
                frame.time = Time::Nanos(*sum);
            }
        }
        parsed
    }
}

/// Reads `can0 123#00FF`.
#[inline]
fn logged(text: &str) -> Option<Line<'_>> {
    let text = text.trim_ascii_start();
    let (bus, rest) = text.split_at(text.bytes().position(|byte| byte <= b' ')?);
    let (digits, data) = split_at_byte(rest.trim_ascii_start(), b'#')?;
    if data.as_bytes().get(2) == Some(&b':') {
        return Some(Line::Skipped(XL_FRAME));
    }
    let (mut frame, is_error) =
        identified(digits, bus).filter(|_| matches!(digits.len(), 3 | 8))?;
    // CAN FD has a digit of flags after a second `#`.
    let data = if data.starts_with('#') { data.get(2..)? } else { data };
    match frame.fill_packed(data)?.bytes().next() {
        _ if is_error => return Some(Line::Skipped(ERROR_FRAME)),
        // A code for the length may follow, and then a direction.
        None | Some(b'_' | b' ' | b'\t') => {}
        Some(b'R' | b'r') if frame.payload.length == 0 => frame.is_remote = true,
        _ => return None,
    }
    Some(Line::Frame(frame))
}

/// Reads `can0 123 [2] 00 FF`.
fn printed(text: &str) -> Option<Line<'_>> {
    let mut words = text.split_ascii_whitespace();
    let first = words.next()?;
    let old = first.strip_prefix("<0x").and_then(|id| id.strip_suffix('>'));
    let (bus, mut digits) = match old {
        Some(id) => ("", id),
        None => (first, words.next()?),
    };
    if matches!(digits, "RX" | "TX") {
        // `-x` adds the direction and two flags.
        digits = words.nth(2)?;
    }
    let (mut frame, is_error) = identified(digits, bus)?;
    let length = words.next()?.strip_prefix(['[', '{'])?;
    let length = match length.strip_suffix(']') {
        Some(length) => length.parse().ok()?,
        None => usize::from_str_radix(length.strip_suffix('}')?, 16).ok()?.min(8),
    };
    match words.clone().next() {
        Some("remote") => frame.is_remote = true,
        // `-S` prints the bytes from the last to the first.
        Some(bytes) if bytes.contains('`') => {
            let radix = if bytes.find('`') == Some(8) { 2 } else { 16 };
            frame.fill(bytes.rsplit('`'), length, radix)?;
        }
        // `-i` prints bits.
        Some(byte) if byte.len() == 8 => frame.fill(words, length, 2)?,
        _ => frame.fill(words, length, 16)?,
    }
    Some(if is_error { Line::Skipped(ERROR_FRAME) } else { Line::Frame(frame) })
}

/// A frame with this identifier, and whether it tells of an error.
#[inline]
fn identified<'a>(digits: &str, bus: &'a str) -> Option<(Logged<'a>, bool)> {
    let add = |id: u32, byte| (digit(byte) < 16).then(|| id << 4 | u32::from(digit(byte)));
    let id = digits.bytes().try_fold(0, add).filter(|_| (1..=8).contains(&digits.len()))?;
    let frame = Logged { bus, ..Logged::new(id & !ERROR_FLAG, digits.len() > 3)? };
    Some((frame, id & ERROR_FLAG != 0))
}
