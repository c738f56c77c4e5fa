//! Checking that a learner could have written what a snapshot holds.

use super::frame::{Item, decode};
use crate::learner::knowledge::Position;
use crate::learner::store::graph::{BEGIN, END, NOWHERE, ORIGIN};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::{Repeat, Text, Token, Writer};
use crate::learner::work::{Checked, Fault};
use crate::limits::MAX_SYMBOL;

/// One more than the highest state that the edges name. None if an edge makes no sense.
pub(super) fn edges(saved: &[Item], open_ended: bool) -> Option<usize> {
    saved.iter().map(decode).try_fold(0, |states: usize, edge| {
        let leads_rightly = match edge.symbol {
            END => edge.target == NOWHERE && !open_ended,
            _ => (1..=MAX_SYMBOL).contains(&edge.target),
        };
        let is_sound = leads_rightly
            && edge.past > 0
            && edge.source <= MAX_SYMBOL
            && (edge.source == ORIGIN) == (edge.symbol == BEGIN);
        is_sound.then(|| {
            states.max(usize::from(edge.source) + 1).max(edge.target.wrapping_add(1).into())
        })
    })
}

/// The length of the text. None unless the repeats are in order, and each follows its source.
pub(super) fn repeats(repeats: impl Iterator<Item = Repeat>, literals: usize) -> Option<u32> {
    let (mut end, mut saved) = (0, 0);
    for repeat in repeats {
        (repeat.source < repeat.place && repeat.place >= end && repeat.saved > saved)
            .then_some(())?;
        (end, saved) = (repeat.place.checked_add(repeat.saved - saved)?, repeat.saved);
    }
    saved.checked_add(literals.try_into().ok()?).filter(|&length| (end..1 << 31).contains(&length))
}

/// What a text holds.
#[derive(Default)]
pub(super) struct Contents {
    pub records: u32,
    pub bad_traces: u32,
    /// One more than the highest symbol that has a request.
    pub requests: u16,
    pub permanent_bytes: u32,
    pub position: Position,
}

#[inline(never)]
pub(super) fn text(text: &Text, open_ended: bool) -> Checked<Contents> {
    let require = |is_so: bool| is_so.then_some(()).ok_or(Fault);
    let is_literal = |place: u32, bytes: u32| {
        text.locate(place).and_then(|run| require(run.depth == 0 && run.len >= bytes as usize))
    };
    let (mut contents, mut reader) = (Contents::default(), text.reader(0));
    while reader.place() < text.len() {
        let (start, header) = (reader.place(), Header::read(&mut reader)?);
        let (mut bytes, mut len, mut stored) = ([0; Header::LONGEST], 0, text.reader(start));
        header.write(&mut Writer { bytes: &mut bytes, len: &mut len })?;
        bytes.iter().take(len).try_for_each(|&byte| require(stored.byte()? == byte))?;
        let written = len as u32;
        is_literal(start, written)?;
        let is_good = header.kind.is_good();
        require(
            reader.place() == start + written
                && header.count > 0
                && (is_good || header.is_retained && !header.is_paused),
        )?;

        let (mut symbols, mut pauses) = (0, 0);
        let is_open = loop {
            let (place, token) = (reader.place(), reader.token()?);
            if place == text.len() {
                break true;
            }
            require(reader.place() == place + token.len() as u32)?;
            match token {
                Token::Symbol(symbol) => {
                    require(symbol <= MAX_SYMBOL)?;
                    if header.kind == Kind::Request && symbols == 0 {
                        contents.requests = contents.requests.max(symbol + 1);
                    }
                    (symbols, pauses) = (symbols + 1, 0);
                    continue;
                }
                Token::End => require(!open_ended)?,
                Token::Cut => require(is_good || open_ended && symbols > 0)?,
                Token::Pause | Token::Resume => require(is_good && pauses < 2)?,
            }
            is_literal(place, 1)?;
            require(symbols > 0 || header.kind != Kind::Fragment)?;
            pauses += 1;
            if let Token::End | Token::Cut = token {
                break false;
            }
        };
        require(header.kind != Kind::Request || symbols == 2)?;
        if is_open {
            require(!header.is_retained && (symbols > 0 || header.kind != Kind::Fragment))?;
            contents.position = Position::Inside;
        }
        contents.records += u32::from(!header.is_retained && !is_open);
        contents.bad_traces += u32::from(header.kind == Kind::Bad);
        contents.permanent_bytes += if is_good { 0 } else { reader.place() - start };
    }
    Ok(contents)
}
