//! Making a model while events keep coming, as a watcher does.

use super::state::Traffic;
use crate::model::Mode;

impl Traffic<'_> {
    /// Lets the learner have all that has come of a stream so far. Sessions wait for their ends.
    pub(crate) fn hand_on(&mut self) {
        if self.settings.mode == Mode::Stream {
            self.queue.flush();
        }
    }

    /// Asks for the automaton if the learner has taken all that it may, and says whether it has.
    pub(crate) fn ask_learner(&mut self) -> bool {
        self.settings.is_unordered()
            || self.queue.ready() == 0 && self.learner.request_model().is_ok()
    }

    pub(crate) fn is_learner_busy(&self) -> bool {
        self.learner.is_busy()
    }
}
