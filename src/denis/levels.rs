//! The thresholds that a search tries, and the evidence on the table of each.
//!
//! A word's *level* says how rare it was in phase one: two levels down, words are half as frequent.
//! The table of a level has the words of that level and of those above. A pair has the level of its
//! rarer word.

use bytemuck::{Pod, Zeroable};

/// Enough for any count of 32 bits.
pub(super) const LEVELS: usize = 64;

/// The evidence against an automaton, in bits, that refutes it.
const REFUTING: u32 = 12;

/// ⌊2·log₂ count⌋, which is 0 for 0.
pub(super) fn magnitude(count: u64) -> u8 {
    let excess = count.checked_ilog2().unwrap_or(0).saturating_sub(15);
    let head = (count >> excess) as u32;
    (2 * excess + (head * head).checked_ilog2().unwrap_or(0)) as u8
}

/// The level of a word that `count` of the `draws` of phase one have.
pub(super) fn level_of(count: u32, draws: u64) -> u8 {
    magnitude(draws).saturating_sub(magnitude(count.into()))
}

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Levels {
    /// The [`magnitude`] of the draw of phase two that brought each level's newest pair.
    pub(super) newest: [u8; LEVELS],
    /// The pairs that each level lacks, though the automaton at hand accepts their words.
    pub(super) missing: [u8; LEVELS],
}

impl Levels {
    /// Notes a new pair, which came after `draws` others of phase two.
    pub(super) fn note_pair(&mut self, level: u8, draws: u64) {
        self.newest[usize::from(level) % LEVELS] = magnitude(draws.saturating_add(1));
    }

    pub(super) fn note_missing(&mut self, level: u8) {
        let missing = &mut self.missing[usize::from(level) % LEVELS];
        *missing = missing.saturating_add(1);
    }

    /// How many times phase two has doubled in length, to `draws`, since the table of `level` last
    /// gained a pair.
    pub(super) fn quiet(&self, level: u8, draws: u64) -> u8 {
        let newest = self.newest.iter().take(usize::from(level) + 1).fold(0, |a, &b| a.max(b));
        magnitude(draws).saturating_sub(newest) / 2
    }

    /// Whether too many pairs are missing for chance to explain it.
    ///
    /// A pair that is merely rare is about as likely to come in one doubling of the draws as in the
    /// next. So each that is missing counts for a bit for each doubling that its table was quiet.
    pub(super) fn refutes(&self, draws: u64) -> bool {
        let (mut missing, mut newest, now) = (0, 0, magnitude(draws));
        self.missing.iter().zip(&self.newest).any(|(&more, &latest)| {
            (missing, newest) = (missing + u32::from(more), newest.max(latest));
            missing * u32::from(now.saturating_sub(newest) / 2) >= REFUTING
        })
    }
}
