//! Writing the stretches of a trace that are retained.
//!
//! A stretch is a *lead-in*, the passage that is wanted, and the symbols after it. The lead-in lets
//! a later graph find the state in which the passage is made. It is paused, since it was kept for
//! what follows it. The symbols after the passage are kept whatever they are, so they are fair.

use crate::State;
use crate::learner::store::graph::ORIGIN;
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::{Text, Token, Writer};
use crate::learner::work::Checked;

/// The most symbols in a lead-in.
pub(super) const LONGEST_LEAD_IN: usize = 24;

/// The most bytes that one passage adds: a cut, a header, a state, the lead-in and two marks.
pub(super) const LONGEST_PIECE: usize =
    Header::LONGEST + (LONGEST_LEAD_IN + 2) * Token::LONGEST + 3;

/// Bytes on their way to the new text.
pub(super) struct Piece {
    bytes: [u8; LONGEST_PIECE],
    len: usize,
}

impl Piece {
    pub fn new() -> Self {
        Self { bytes: [0; LONGEST_PIECE], len: 0 }
    }

    pub fn bytes(&self) -> &[u8] {
        self.bytes.get(..self.len).unwrap_or_default()
    }

    pub fn clear(&mut self) {
        self.len = 0;
    }

    #[inline(never)]
    pub fn token(&mut self, token: Token) -> Checked {
        token.write(&mut Writer { bytes: &mut self.bytes, len: &mut self.len })
    }

    #[inline(never)]
    pub fn header(&mut self, header: &Header) -> Checked {
        header.write(&mut Writer { bytes: &mut self.bytes, len: &mut self.len })
    }
}

/// A place in a trace, with the state there. `ORIGIN` is the start of the trace.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Checkpoint {
    pub place: u32,
    pub state: State,
}

/// A record of the new text that has been begun.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stretch {
    /// It has the old text up to this place.
    pub copied: u32,
    /// So many more symbols are owed to a passage in it.
    pub owed: u8,
    is_paused: bool,
}

impl Stretch {
    pub fn begin(from: Checkpoint, header: Header, piece: &mut Piece) -> Checked<Self> {
        let is_fragment = from.state != ORIGIN;
        let kind = if is_fragment { Kind::Fragment } else { Kind::Trace };
        let header = Header { kind, is_paused: header.is_paused || is_fragment, ..header };
        piece.header(&header)?;
        if is_fragment {
            piece.token(Token::Symbol(from.state))?;
        }
        Ok(Self { copied: from.place, owed: 0, is_paused: header.is_paused })
    }

    /// Copies the old text up to `place`, and says whether a trace ended there.
    pub fn copy(&mut self, text: &Text, place: u32, piece: &mut Piece) -> Checked<bool> {
        if self.owed == 0 && self.copied < place && !core::mem::replace(&mut self.is_paused, true) {
            piece.token(Token::Pause)?;
        }
        let (mut reader, mut token) = (text.reader(self.copied), Token::Cut);
        while reader.place() < place {
            token = reader.token()?;
            if let Token::Symbol(_) | Token::End = token {
                piece.token(token)?;
                self.owed = self.owed.saturating_sub(1);
            }
        }
        self.copied = place;
        Ok(token == Token::End)
    }

    /// Makes the passage that was copied last a sample of its edge, with `owed` symbols after it.
    pub fn resume(&mut self, owed: u8, piece: &mut Piece) -> Checked {
        self.owed = owed;
        if core::mem::take(&mut self.is_paused) { piece.token(Token::Resume) } else { Ok(()) }
    }
}
