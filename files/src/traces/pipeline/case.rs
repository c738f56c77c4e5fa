//! A case that waits for the end of its file.

use anyhow::{Result, ensure};
use bytemuck::{Pod, Zeroable};
use posigram::Symbol;

use crate::symbols::excerpt;
use crate::traces::notation::{Digits, Stamp};
use crate::traces::piece::{Label, Nanos, Payload};

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct Kept {
    nanos: Nanos,
    pub line: u64,
    digits: Digits,
    pub name: Symbol,
    pub sender: Symbol,
}

impl Kept {
    pub fn new(line: u64, Stamp { nanos, digits }: Stamp, name: Symbol, sender: Symbol) -> Self {
        Self { nanos, line, digits, name, sender }
    }

    pub fn stamp(&self) -> Stamp {
        Stamp { nanos: self.nanos, digits: self.digits }
    }
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub struct KeptFrame {
    pub line: u64,
    /// How many gaps the file has had before it.
    pub gaps: u64,
    pub payload: Payload,
}

/// What a row says of its whole case, and the line that first said so.
pub type Claim<T> = Option<(T, u64)>;

/// A case, or the part of one that was in one batch.
#[derive(Default)]
pub struct Case {
    /// A tab stands between the fields that it is made of.
    pub name: String,
    /// Rises with the place of its first event.
    pub rank: u64,
    pub label: Claim<Label>,
    pub count: Claim<u64>,
    pub events: Vec<Kept>,
    /// The frames of those events, if they are asked for, in the order of their lines.
    pub frames: Vec<KeptFrame>,
}

impl Case {
    /// One row's label or count is enough, but all that have one must agree.
    pub fn claim(&mut self, label: Claim<Label>, count: Claim<u64>) -> Result<()> {
        agree(&self.name, &mut self.label, label, "label")?;
        agree(&self.name, &mut self.count, count, "count")
    }

    pub fn bytes(&self) -> usize {
        size_of::<Self>()
            + self.name.len()
            + size_of_val(&self.events[..])
            + size_of_val(&self.frames[..])
    }
}

fn agree<T: Copy + PartialEq>(
    case: &str,
    old: &mut Claim<T>,
    new: Claim<T>,
    what: &str,
) -> Result<()> {
    let Some((value, line)) = new else { return Ok(()) };
    let (first, first_line) = *old.get_or_insert((value, line));
    ensure!(
        first == value,
        "case {} has one {what} on line {first_line} and another on line {line}; if that field is \
         not about whole cases, name another with --{what}{}",
        excerpt(&case.replace('\t', "/")),
        if what == "label" { ", or pass --no-label" } else { "" }
    );
    Ok(())
}
