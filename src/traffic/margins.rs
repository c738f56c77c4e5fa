//! From the extremes that good traffic has shown to limits.

/// Fewer observations than this set no limit.
pub(super) const ENOUGH: u32 = 8;

/// What all limits of a model depend on.
#[derive(Clone, Copy, Debug)]
pub(super) struct Margins {
    /// The shortest gap above zero, or the highest value if there was none. The clock may be no finer.
    pub grain: u32,
    /// Whether the limits are to widen those of another model, so that one observation counts.
    pub is_taught: bool,
}

impl Margins {
    /// From half the shortest of `count` gaps to one and a half times the longest, and wider the
    /// more they vary and the fewer they are.
    pub fn widen(&self, shortest: u32, longest: u32, count: u32) -> (u32, u32) {
        if count < ENOUGH && !self.is_taught {
            return (0, u32::MAX);
        } else if count == 0 {
            return (u32::MAX, 0);
        }
        let (spread, longest) = (longest.saturating_sub(shortest), longest.max(self.grain));
        let most =
            longest.saturating_add(longest / 2 + 1).saturating_add(spread / count.max(ENOUGH) * 4);
        ((shortest / 2).saturating_sub(spread / 8), most)
    }

    /// How often a loop may run, of whose `runs` the longest had this length.
    pub fn loops(&self, longest: u32, runs: u32) -> u32 {
        let loops = longest + longest / 2 + 16 * longest / runs.max(ENOUGH) + 2;
        if (runs >= ENOUGH || self.is_taught) && loops < u16::MAX.into() { loops } else { u32::MAX }
    }
}

/// An upper limit that also allows `silence`. Past half of its range, a clock that wraps has none.
pub(super) fn outlasting(most: u32, silence: u32) -> u32 {
    let most = if silence > most { silence.saturating_add(silence / 2) } else { most };
    if most > u32::MAX / 2 { u32::MAX } else { most }
}
