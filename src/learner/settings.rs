//! The settings of the default learner.

use crate::{Error, Result};

/// What can be chosen. The defaults suit nearly everyone.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Settings {
    /// Where a trace stops says nothing, so the model accepts every prefix of what it accepts.
    pub open_ended: bool,
    /// δ, the risk that is taken of telling a state from itself. A lower value merges more.
    /// It is from [`Self::LEAST_RISK`] to [`Self::MOST_RISK`], and 0.05 by default.
    pub risk: f32,
}

impl Settings {
    /// The lowest risk that can be set.
    pub const LEAST_RISK: f32 = 1e-12;
    /// The highest risk that can be set.
    pub const MOST_RISK: f32 = 0.5;

    pub(super) fn checked(self) -> Result<Self> {
        // Positive floats are ordered as their bits are.
        let range = Self::LEAST_RISK.to_bits()..=Self::MOST_RISK.to_bits();
        if range.contains(&self.risk.to_bits()) { Ok(self) } else { Err(Error::InvalidSetting) }
    }
}

impl Default for Settings {
    fn default() -> Self {
        Self { open_ended: false, risk: 0.05 }
    }
}
