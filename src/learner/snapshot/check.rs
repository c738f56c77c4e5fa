//! Checking that a learner could have written what a snapshot holds.

use super::frame::{Item, decode};
use crate::learner::knowledge::Position;
use crate::learner::store::graph::{BEGIN, END, NOWHERE, ORIGIN};
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::Text;
use crate::learner::store::token::{Token, Writer};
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

/// What a text holds.
#[derive(Default)]
pub(super) struct Contents {
    pub position: Position,
    /// One more than the highest symbol that has a request.
    pub requests: u16,
    /// The place after the last record that has ended.
    pub ended: u32,
    pub bad_traces: u32,
    pub permanent_bytes: u32,
}

fn require(is_so: bool) -> Option<()> {
    is_so.then_some(())
}

impl Contents {
    /// Adds the record at `ended`. None if it makes no sense.
    pub fn add_record(&mut self, text: &Text, open_ended: bool) -> Option<()> {
        let mut place = self.ended;
        let header = Header::at(text, &mut place);
        let (mut bytes, mut len) = ([0; Header::LONGEST], 0);
        header.write(&mut Writer { bytes: &mut bytes, len: &mut len });
        let stored = text.run(self.ended);
        require(
            text.depth() == 0
                && stored.iter().zip(&bytes).take_while(|(one, other)| one == other).count()
                    >= len as usize,
        )?;
        let is_good = header.kind.is_good();
        require(header.count > 0 && (is_good || header.is_retained && !header.is_paused))?;

        let (mut symbols, mut pauses) = (0, 0);
        loop {
            let before = place;
            if place == text.len() {
                self.position = Position::Inside;
                return require(
                    !header.is_retained && (symbols > 0 || header.kind != Kind::Fragment),
                );
            }
            let token = text.token(&mut place);
            // It is the shortest spelling, and no other byte passes for a cut.
            (len, bytes) = (0, [0; Header::LONGEST]);
            Writer { bytes: &mut bytes, len: &mut len }.token(token);
            require(place == before + len && text.run(before).first() == bytes.first())?;
            if let Token::Symbol(symbol) = token
                && symbol != END
            {
                require(symbol <= MAX_SYMBOL)?;
                if header.kind == Kind::Request && symbols == 0 {
                    self.requests = self.requests.max(symbol + 1);
                }
                (symbols, pauses) = (symbols + 1, 0);
                continue;
            }
            require(match token {
                Token::Symbol(_) => !open_ended,
                Token::Cut => is_good || open_ended && symbols > 0,
                Token::Pause | Token::Resume => is_good && pauses < 2,
            })?;
            require(text.depth() == 0 && (symbols > 0 || header.kind != Kind::Fragment))?;
            pauses += 1;
            if token.is_last() {
                break;
            }
        }
        self.bad_traces += u32::from(header.kind == Kind::Bad);
        self.permanent_bytes += if is_good { 0 } else { place - self.ended };
        self.ended = place;
        require(header.kind != Kind::Request || symbols == 2)
    }
}
