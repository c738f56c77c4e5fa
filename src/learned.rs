//! What the default learner has learned, as a whole model.

use crate::model::Trust;
use crate::{Model, learner};

impl<'a> From<learner::Model<'a>> for Model<'a> {
    fn from(learned: learner::Model<'a>) -> Self {
        let chance = learned.rejection_chance();
        let trust =
            if learned.is_per_event() { Trust::PerEvent(chance) } else { Trust::PerTrace(chance) };
        Self::counted(learned.dfa(), learned.counts()).with_trust(Some(trust))
    }
}
