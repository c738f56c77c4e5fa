//! The log: the part of the block that holds the text. Literals fill it from the front, and the
//! table of repeats from the back.

use super::record::Header;
use super::text::{Repeat, Text, Token, Writer};
use crate::learner::work::{Checked, Fault};

/// How much of the log is in use.
#[derive(Clone, Copy, Debug, Default)]
pub(in crate::learner) struct Fill {
    pub literals: usize,
    pub repeats: usize,
}

impl Fill {
    /// That of the text before `place`, where a record begins.
    #[inline(always)]
    pub fn before(place: u32, text: &Text) -> Checked<Self> {
        let later = text.repeats.partition_point(|repeat| repeat.place > place);
        Ok(Self { literals: text.offset(place)?, repeats: text.repeats.len() - later })
    }

    pub fn bytes(&self) -> usize {
        self.literals + self.repeats * size_of::<Repeat>()
    }
}

pub(in crate::learner) struct Log<'a> {
    pub words: &'a mut [u32],
    pub fill: &'a mut Fill,
}

/// The text in the log `words`.
pub(in crate::learner) fn text<'a>(words: &'a [u32], fill: &Fill) -> Checked<Text<'a>> {
    let front = words.len().wrapping_sub(fill.repeats * (size_of::<Repeat>() / 4));
    let (literals, repeats) = words.split_at_checked(front).ok_or(Fault)?;
    Ok(Text {
        literals: bytemuck::must_cast_slice(literals).get(..fill.literals).ok_or(Fault)?,
        repeats: bytemuck::try_cast_slice(repeats).or(Err(Fault))?,
        gap: [0; 2],
    })
}

impl Log<'_> {
    #[inline(always)]
    pub fn text(&self) -> Checked<Text<'_>> {
        text(self.words, self.fill)
    }

    #[inline(always)]
    pub fn bytes(&mut self) -> &mut [u8] {
        bytemuck::must_cast_slice_mut(self.words)
    }

    /// Appends to the literals.
    #[inline(always)]
    pub fn writer(&mut self) -> Writer<'_> {
        Writer { bytes: bytemuck::must_cast_slice_mut(self.words), len: &mut self.fill.literals }
    }

    #[inline(always)]
    pub fn append(&mut self, token: Token) -> Checked {
        token.write(&mut self.writer())
    }

    /// The place after the last byte.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn len(&self) -> u32 {
        let latest = self.words.len().wrapping_sub(self.fill.repeats * (size_of::<Repeat>() / 4));
        let words = self.words.get(latest..).and_then(<[_]>::first_chunk::<3>);
        let saved = words.map_or(0, |words| bytemuck::must_cast_ref::<_, Repeat>(words).saved);
        self.fill.literals as u32 + saved
    }

    /// Replaces the header at `place` with one of the same length.
    pub fn amend(&mut self, place: u32, header: &Header) -> Checked {
        let Ok(text) = &self.text() else { return Err(Fault) };
        let len = &mut text.offset(place)?;
        header.write(&mut Writer { bytes: self.bytes(), len })
    }

    /// Removes the text from `place` on, where a record begins.
    pub fn truncate(&mut self, place: u32) -> Checked {
        let Ok(text) = &self.text() else { return Err(Fault) };
        *self.fill = Fill::before(place, text)?;
        Ok(())
    }

    /// The latest repeat. If `is_new`, the table grows by it.
    pub fn latest_repeat(&mut self, is_new: bool) -> Checked<&mut Repeat> {
        self.fill.repeats += usize::from(is_new);
        let front = self.words.len().wrapping_sub(self.fill.repeats * (size_of::<Repeat>() / 4));
        let words = self.words.get_mut(front..).and_then(<[_]>::first_chunk_mut::<3>);
        words.map(bytemuck::must_cast_mut).ok_or(Fault)
    }
}
