//! What a board sends to the host: lines of a word and hexadecimal numbers.

use std::collections::BTreeMap;
use std::ffi::CStr;

use anyhow::{Context, Result, bail, ensure};
use bytemuck::Contiguous;
use posigram::ffi::{Status, posigram_status_message};
use posigram::live::Kind;
use posigram_files::model::{Edge, Row};

use crate::board::Board;

/// All that a board said in a run that ended well.
#[derive(Debug, Default)]
pub struct Report {
    /// The states of the model.
    pub rows: Vec<Row>,
    /// What the default learner says of itself.
    pub learned: Option<Learned>,
    pub snapshot: Vec<u8>,
    /// The bytes in the monitor's index, or zero.
    pub index: usize,
    /// The number of each rejected trace, and how many of its symbols were good.
    pub rejected: Vec<(usize, usize)>,
    /// The calls of each function of the library. Only the C firmware has meters.
    pub meters: BTreeMap<String, Meter>,
    /// The most steps that it took in a row.
    pub burst: u32,
    /// The stack that the whole firmware used. The Rust firmware tells this instead.
    pub stack: Option<u32>,
    /// Lines that are meant for people.
    pub notes: Vec<String>,
    pub live: Live,
}

/// What a firmware for a live bus says.
#[derive(Debug, Default)]
pub struct Live {
    /// The bytes in its block, and those of them that are the learner's.
    pub block: usize,
    pub learner: usize,
    /// The events before it began to watch, and those of them that the learner skipped.
    pub learned: u32,
    pub skipped: u32,
    pub is_crowded: bool,
    /// The events that its finished model has checked.
    pub watched: u32,
    /// The frames that the bus's buffer had no room for.
    pub missed: u32,
    pub alarms: Vec<Alarm>,
    /// A `.dfa` file.
    pub model: Vec<u8>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Alarm {
    /// The latest frame when it was raised, counted from 0.
    pub frame: usize,
    pub kind: Kind,
    pub key: Option<u32>,
    /// The alarms in the incident that it opens, once that has been closed.
    pub count: u32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Learned {
    /// The traces that it took in this run.
    pub traces: usize,
    pub rejection_chance: f32,
    pub has_forgotten: bool,
    pub is_crowded: bool,
}

/// The cost of some calls: bytes of stack, and instructions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Meter {
    pub calls: u64,
    pub stack: u32,
    pub worst: f64,
    pub total: f64,
}

impl Meter {
    pub fn mean(self) -> f64 {
        self.total / self.calls as f64
    }

    /// The calls of both.
    pub fn and(self, other: Self) -> Self {
        Self {
            calls: self.calls + other.calls,
            stack: self.stack.max(other.stack),
            worst: self.worst.max(other.worst),
            total: self.total + other.total,
        }
    }
}

impl Report {
    /// Reads the lines of a run, or gives the reason for which `board` stopped.
    pub fn parse(text: &str, board: Board) -> Result<Self> {
        let text = text.trim_end();
        let (lines, last) = text.rsplit_once('\n').unwrap_or(("", text));
        ensure!(last == "done", "{board} stopped: {}", reason(last));
        let mut report = Self::default();
        for line in lines.lines() {
            report.take(line, board).with_context(|| format!("{board} said `{line}`"))?;
        }
        report.discount_the_meter();
        Ok(report)
    }

    /// The calls of all functions whose names contain `part`, if there were any.
    pub fn meter(&self, part: &str) -> Option<Meter> {
        let meters = self.meters.iter().filter(|(name, _)| name.contains(part));
        meters.map(|(_, &meter)| meter).reduce(Meter::and)
    }

    /// The function that used the most stack.
    pub fn deepest(&self) -> Option<(&String, &Meter)> {
        self.meters.iter().max_by_key(|(_, meter)| meter.stack)
    }

    fn take(&mut self, line: &str, board: Board) -> Result<()> {
        if let Some(note) = line.strip_prefix("# ") {
            self.notes.push(note.to_owned());
            return Ok(());
        }
        let (word, numbers) = split(line)?;
        match (word, &*numbers) {
            ("snapshot", bytes) => self.snapshot.extend(bytes.iter().map(|&byte| byte as u8)),
            ("learned", &[traces, chance, forgotten, crowded]) => {
                self.learned = Some(Learned {
                    traces: traces as usize,
                    rejection_chance: f32::from_bits(chance),
                    has_forgotten: forgotten != 0,
                    is_crowded: crowded != 0,
                });
            }
            ("state", &[accepting, ends]) => {
                self.rows.push(Row { accepting: accepting != 0, ends, edges: vec![] });
            }
            ("edge", &[symbol, target, passages]) => {
                let (symbol, target) = (symbol.try_into()?, target.try_into()?);
                let row = self.rows.last_mut().context("there is no state yet")?;
                row.edges.push(Edge { count: passages, ..Edge::new(symbol, target) });
            }
            ("model", bytes) => self.live.model.extend(bytes.iter().map(|&byte| byte as u8)),
            ("blocks", &[all, learner]) => {
                (self.live.block, self.live.learner) = (all as usize, learner as usize);
            }
            ("watching", &[events, skipped, is_crowded]) => {
                (self.live.learned, self.live.skipped, self.live.is_crowded) =
                    (events, skipped, is_crowded != 0)
            }
            ("watched", &[events]) => self.live.watched = events,
            ("missed", &[frames]) => self.live.missed = frames,
            ("alarm", &[frame, kind, has_key, key]) => self.live.alarms.push(Alarm {
                frame: frame as usize,
                kind: Kind::from_integer(kind).context("that is no kind of alarm")?,
                key: (has_key != 0).then_some(key),
                count: 1,
            }),
            ("closed", &[number, count]) => {
                let alarm = self.live.alarms.get_mut((number as usize).wrapping_sub(1));
                alarm.context("there is no such incident")?.count = count;
            }
            ("burst", &[steps]) => self.burst = steps,
            ("stack", &[size]) => self.stack = Some(size),
            ("index", &[size]) => self.index = size as usize,
            ("rejected", &[trace, good]) => self.rejected.push((trace as usize, good as usize)),
            (function, &[calls, stack, worst, high, low]) => {
                let instructions = |ticks: u64| ticks as f64 / board.ticks_per_instruction();
                let worst = instructions(worst.into());
                let total = instructions(u64::from(high) << 32 | u64::from(low));
                let meter = self.meters.entry(function.to_owned()).or_default();
                *meter = meter.and(Meter { calls: calls.into(), stack, worst, total });
            }
            _ => bail!("that is no known message"),
        }
        Ok(())
    }

    /// Takes off each call what it costs to time nothing.
    fn discount_the_meter(&mut self) {
        let overhead = self.meters.remove("nothing").map_or(0.0, Meter::mean);
        for meter in self.meters.values_mut() {
            meter.worst -= overhead;
            meter.total -= overhead * meter.calls as f64;
        }
    }
}

/// The word and the numbers of a line. Those of a slice come from defmt as `[1, 2]`.
fn split(line: &str) -> Result<(&str, Vec<u32>)> {
    let mut parts = line.split([' ', '[', ',', ']']).filter(|part| !part.is_empty());
    let word = parts.next().unwrap_or_default();
    Ok((word, parts.map(|number| u32::from_str_radix(number, 16)).collect::<Result<_, _>>()?))
}

/// The last line of a run that failed, in words.
fn reason(line: &str) -> String {
    match split(line).as_ref().map(|(word, numbers)| (*word, &**numbers)) {
        Ok(("status", &[status])) => explain(status as i32),
        Ok(("room", &[bytes])) => format!("its RAM has room for a --memory of {bytes} at most"),
        Ok(("needs", &[bytes, spare])) => {
            format!("that takes {bytes} bytes of RAM, and it has {spare} to spare")
        }
        Ok(("watchdog", [])) => "its watchdog was not fed in time".to_owned(),
        Ok(("fault", [])) => "its processor met a fault".to_owned(),
        _ => line.strip_prefix("error ").map_or(format!("it last said `{line}`"), str::to_owned),
    }
}

fn explain(status: i32) -> String {
    // SAFETY: the message is static and terminated.
    let message = unsafe { CStr::from_ptr(posigram_status_message(status)) }.to_string_lossy();
    let is_among = |statuses: &[Status]| statuses.iter().any(|&known| known as i32 == status);
    if is_among(&[Status::BlockTooSmall, Status::AutomatonDoesNotFit]) {
        format!("{message}; pass a larger --memory")
    } else if is_among(&[Status::BufferTooSmall]) {
        "too little RAM is left to send the model; pass a smaller --memory".to_owned()
    } else {
        message.into_owned()
    }
}
