//! What the default learner has learned, as a whole model.

use crate::model::Trust;
use crate::{Model, learner};

impl<'a> From<learner::Model<'a>> for Model<'a> {
    fn from(learned: learner::Model<'a>) -> Self {
        let trust = Trust::new(learned.rejection_chance(), learned.is_per_event());
        Self::counted(learned.dfa(), learned.counts()).with_trust(Some(trust))
    }
}
