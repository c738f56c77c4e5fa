//! Stages: a large log is first learned from a small share of it, and last with the part that was
//! held out for the trial.

use bytemuck::Zeroable;

use super::weights::Weights;
use super::workspace::Workspace;
use crate::learner::tuning::*;

/// A whole share of the traffic.
pub(super) const ALL: u32 = 1 << 16;

/// The share of the traffic that is not held out.
const TRAINING: u32 = ALL / 8 * 7;

/// So many shares of a number.
pub(super) fn part(whole: u32, share: u32) -> u32 {
    ((u64::from(whole) * u64::from(share)) / u64::from(ALL)) as u32
}

/// The traffic that is replayed. When it is zeroed, a replay makes no edges, and counts each passage
/// that has come since the last compaction.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Stage {
    /// The traces are few and long, so that a share is a front part. Otherwise it is some of them.
    pub is_long: bool,
    pub share: u32,
    /// The share that the next replay puts to the trial.
    pub untried: u32,
    /// The bytes of all the text.
    length: u32,
}

impl Stage {
    /// All the traffic, with no trial.
    pub fn whole(work: &Workspace, weights: &Weights) -> Self {
        let (length, records) = (work.text.len(), weights.records.max(1));
        let is_long = (length - weights.first) / records > records.max(STRETCH.count());
        Self { is_long: is_long || work.graph.sizes.is_stream, share: ALL, untried: 0, length }
    }

    pub fn first(work: &Workspace, weights: &Weights) -> Self {
        let mut stage = Self::whole(work, weights);
        if work.graph.sizes.kept > 0 {
            stage.untried = ALL;
        } else if weights.are_all_common() {
        } else if stage.is_long {
            // However long a stream goes on, its first stage is the same.
            let share = (u64::from(LONG_TEXT.count()) << 10) * u64::from(ALL)
                / u64::from(stage.length.max(1));
            stage.share = share.clamp(1, TRAINING.into()) as u32;
        } else {
            stage.share = TRAINING;
            while stage.share >= stage.growth() && stage.bytes() >> 10 > SMALL_TEXT.count() {
                stage.share /= stage.growth();
            }
        }
        stage
    }

    /// Each stage has so many times the traffic of the one before.
    fn growth(&self) -> u32 {
        GROWTH.count() >> u32::from(self.is_long)
    }

    pub fn bytes(&self) -> u32 {
        part(self.length, self.share)
    }

    /// 0 for a small share, 1 for all that is not held out, and 2 for all.
    pub fn number(&self) -> u32 {
        u32::from(self.share >= TRAINING) + u32::from(self.share == ALL)
    }

    /// How much of a recording of this length a share has. A short one is not cut down to a small share.
    pub fn front(length: u32, share: u32) -> u32 {
        let least = if share > 0 { part(length, TRAINING).min(SHORT_TRACE.count()) } else { 0 };
        part(length, share).max(least)
    }

    /// Whether it is a small share that brings too few passages of so many edges to be a good start.
    pub fn is_too_thin_for(&self, edges: u32) -> bool {
        !self.is_long && self.share < TRAINING && self.bytes() / THICK.count().max(1) < edges
    }

    /// Moves on to the next stage, and gives about how many times the traffic that has. If even the
    /// rarest edge is common, there is no need of a stage just before the last.
    pub fn advance(&mut self, are_all_common: bool) -> u32 {
        let share = self.share;
        self.share = match share * self.growth() {
            next if next <= TRAINING / 2 => next,
            _ if share < TRAINING && !are_all_common => TRAINING,
            _ => ALL,
        };
        self.untried = if self.share == ALL { ALL - share } else { 0 };
        self.share / share.max(1)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_stage_is_a_trial_and_it_tries_what_the_others_lacked() {
        for (are_all_common, shares) in
            [(false, &[TRAINING / 8, TRAINING, ALL][..]), (true, &[TRAINING / 8, ALL])]
        {
            let mut stage =
                Stage { is_long: false, share: TRAINING / 64, untried: 0, length: 1 << 20 };
            for &share in shares {
                let before = stage.share;
                stage.advance(are_all_common);
                assert_eq!(
                    (stage.share, stage.untried),
                    (share, if share == ALL { ALL - before } else { 0 })
                );
            }
        }
    }
}
