//! Writing the stretches of a trace that are retained.
//!
//! A stretch is a *lead-in*, the passage that is wanted, and the symbols after it. The lead-in lets
//! a later graph find the state in which the passage is made. It is paused, since it was kept for
//! what follows it. The symbols after the passage are kept whatever they are, so they are fair.

use bytemuck::Zeroable;

use crate::State;
use crate::learner::store::graph::ORIGIN;
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::Text;
use crate::learner::store::token::{Token, Writer};

/// The most symbols in a lead-in.
pub(super) const LONGEST_LEAD_IN: u32 = 24;

/// The most bytes that one passage adds: a cut, a header, a state, the lead-in and two marks.
pub(super) const LONGEST_PIECE: u32 =
    Header::LONGEST as u32 + (LONGEST_LEAD_IN + 2) * Token::LONGEST as u32 + 3;

/// A place in a trace, with the state there. `ORIGIN` is the start of the trace.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Checkpoint {
    pub place: u32,
    pub state: State,
}

/// The new text. It is written from the front of the scratch, and goes on over the part of the log
/// that has been read.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Output {
    /// A stretch has been begun, and it is paused.
    pub is_begun: bool,
    is_paused: bool,
    /// So many more symbols are owed to a passage in it.
    pub owed: u8,
    /// It has the old text up to this place.
    pub copied: u32,
    /// The bytes so far. From `writable` on they are only counted.
    pub bytes: u32,
    pub writable: u32,
}

impl Output {
    fn writer<'w>(&'w mut self, text: &'w mut Text) -> Writer<'w> {
        let Writer { bytes, len } = text.writer(&mut self.bytes);
        Writer { bytes: bytes.get_mut(..self.writable as usize).unwrap_or_default(), len }
    }

    pub fn token(&mut self, token: Token, text: &mut Text) {
        self.writer(text).token(token);
    }

    pub fn header(&mut self, header: &Header, text: &mut Text) {
        header.write(&mut self.writer(text));
    }

    /// Begins a stretch, whose header is made to suit where it starts.
    pub fn begin(&mut self, from: &Checkpoint, header: &mut Header, text: &mut Text) {
        let is_fragment = from.state != ORIGIN;
        header.kind = if is_fragment { Kind::Fragment } else { Kind::Trace };
        header.is_paused |= is_fragment;
        (self.is_begun, self.is_paused, self.copied) = (true, header.is_paused, from.place);
        self.header(header, text);
        if is_fragment {
            self.token(Token::Symbol(from.state), text);
        }
    }

    /// Copies the old text up to `place`, and says whether a trace ended there.
    pub fn copy(&mut self, place: u32, text: &mut Text) -> bool {
        let mut has_ended = false;
        while self.copied < place {
            if self.owed == 0 && !core::mem::replace(&mut self.is_paused, true) {
                self.token(Token::Pause, text);
            }
            let token = text.token(&mut self.copied);
            has_ended = token.is_last();
            if let Token::Symbol(_) = token {
                self.token(token, text);
                self.owed = self.owed.saturating_sub(1);
            } else if has_ended {
                break;
            }
        }
        has_ended
    }

    /// Makes the passage that was copied last a sample of its edge.
    pub fn resume(&mut self, text: &mut Text) {
        if core::mem::take(&mut self.is_paused) {
            self.token(Token::Resume, text);
        }
    }

    /// Ends the stretch, if there is one.
    pub fn close(&mut self, text: &mut Text) {
        self.owed = 0;
        if core::mem::take(&mut self.is_begun) {
            self.token(Token::Cut, text);
        }
    }
}
