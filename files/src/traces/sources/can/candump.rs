//! What `candump` logs and prints.
//!
//! ```text
//! (1700000000.000100) can0 123#00FF      with -l or -L
//! (000.000100)  can0  123   [2]  00 FF   the time only with -t
//! <0x123> [2] 00 ff                      old versions
//! ```

use super::{Dialect, ERROR_FRAME, Frame, Line, NO_FRAME, Time};
use crate::traces::head::Head;
use crate::traces::pipeline::number;
use crate::traces::sources::text_lines::as_shown;
use crate::traces::{Nanos, Options};

/// SocketCAN's mark on the identifier of an error frame.
const ERROR_FLAG: u32 = 0x2000_0000;

#[derive(Default)]
pub struct Candump {
    /// Whether times are measured, so that the pauses which `-td` prints must not pass for them.
    needs_times: bool,
    latest: Nanos,
    has_pauses: bool,
}

pub fn begins(head: &Head) -> bool {
    let is_frame = |line: &str| match Candump::default().parse(&as_shown(line.as_bytes())) {
        Some(Line::Remark) => None,
        None | Some(Line::Skipped(NO_FRAME)) => Some(false),
        Some(_) => Some(true),
    };
    head.lines().find_map(is_frame).unwrap_or(false)
}

impl Candump {
    pub fn new(options: &Options) -> Self {
        let needs_times = options.split_gap.is_some()
            || options.extras.times && !options.extras.times_are_optional;
        Self { needs_times, ..Self::default() }
    }

    /// `-tz` and `-td` both print three digits of seconds, but only the second lets them fall.
    fn watch(&mut self, time: &str) {
        if time.find('.') == Some(3) {
            let nanos = number(time).unwrap_or_default();
            self.has_pauses |= nanos < std::mem::replace(&mut self.latest, nanos);
        }
    }
}

impl Dialect for Candump {
    const EXAMPLE: &str = "(1.000100) can0 123#00FF";

    fn parse<'a>(&mut self, line: &'a str) -> Option<Line<'a>> {
        let text = line.trim_ascii_start();
        if text.starts_with('#') || text.starts_with("interface = ") {
            return Some(Line::Remark);
        }
        let (time, rest) = match text.strip_prefix('(') {
            Some(rest) => rest.split_once(')')?,
            None => ("", text),
        };
        if self.needs_times {
            self.watch(time);
        }
        let Some(mut parsed) = frame(rest) else {
            // `-e` explains an error frame on indented lines, and `-d` counts lost frames.
            let is_note = line.starts_with('\t') || text.starts_with("DROPCOUNT");
            return is_note.then_some(Line::Skipped(NO_FRAME));
        };
        if let Line::Frame(frame) = &mut parsed {
            frame.time = Time::Text(time);
        }
        Some(parsed)
    }

    fn objection(&self) -> Option<&'static str> {
        self.has_pauses
            .then_some("the times fall, as those of `candump -td` do; record with -ta or -l")
    }
}

/// Reads what follows the time.
fn frame(text: &str) -> Option<Line<'_>> {
    let mut words = text.split_ascii_whitespace();
    let first = words.next()?;
    let old = first.strip_prefix("<0x").and_then(|id| id.strip_suffix('>'));
    let (bus, mut word) = match old {
        Some(id) => ("", id),
        None => (first, words.next()?),
    };
    if matches!(word, "RX" | "TX") {
        // `-x` adds the direction and two flags.
        word = words.nth(2)?;
    }
    let (digits, packed) = word.split_once('#').map_or((word, None), |(id, data)| (id, Some(data)));
    let id = u32::from_str_radix(digits, 16).ok()?;
    if packed.is_some_and(|data| data.contains(':')) {
        return Some(Line::Skipped("with a CAN XL frame"));
    }
    if old.is_none() && !matches!(digits.len(), 3 | 8) {
        return None;
    }
    let mut frame = Frame::new(id & !ERROR_FLAG, digits.len() > 3)?;
    frame.bus = bus;
    match packed {
        Some(data) if data.starts_with(['R', 'r']) => frame.is_remote = true,
        // CAN FD has a digit of flags after a second `#`.
        Some(data) if data.starts_with('#') => frame.fill_packed(data.get(2..)?)?,
        Some(data) => frame.fill_packed(data.split('_').next()?)?,
        None => {
            let length = words.next()?.strip_prefix(['[', '{'])?;
            let length = match length.strip_suffix(']') {
                Some(length) => length.parse().ok()?,
                None => usize::from_str_radix(length.strip_suffix('}')?, 16).ok()?.min(8),
            };
            match words.clone().next() {
                Some("remote") => frame.is_remote = true,
                // `-i` prints bits.
                Some(byte) if byte.len() == 8 => frame.fill(words, length, 2)?,
                _ => frame.fill(words, length, 16)?,
            }
        }
    }
    Some(if id & ERROR_FLAG == 0 { Line::Frame(frame) } else { Line::Skipped(ERROR_FRAME) })
}
