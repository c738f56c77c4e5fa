//! Whether a model accepts a trace: as a session or a stream, and for each sender.

use super::view::{Mode, Model};
use crate::{State, Symbol};

/// What a model says of a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Verdict {
    /// Whether the model accepts it.
    pub accepted: bool,
    /// How many of its symbols are good: the index of the first wrong one, or else its length.
    pub position: usize,
    /// The state in which it went wrong or ended. In a stream, it is one of those that it may be in.
    pub state: State,
}

impl Model<'_> {
    /// Whether it accepts the trace. See [`Self::check`].
    pub fn accepts(&self, trace: &[Symbol]) -> bool {
        self.check(trace).accepted
    }

    /// Judges a trace as the model's mode and senders say. A session must also keep to the limits on
    /// its loops. It needs no memory, and reads the trace once for each sender.
    ///
    /// Times and payloads are not in a trace. A [`live::Monitor`](crate::live::Monitor) takes those
    /// too, and otherwise gives the same verdicts.
    pub fn check(&self, trace: &[Symbol]) -> Verdict {
        if !self.has_senders() {
            return self.check_sender(trace, None);
        }
        let stranger =
            trace.iter().position(|&symbol| usize::from(symbol) >= self.listed_symbols());
        let position = stranger.unwrap_or(trace.len());
        let mut worst = Verdict { accepted: stranger.is_none(), position, state: 0 };
        let known = trace.get(..position).unwrap_or_default();
        for sender in self.senders_in(known) {
            let verdict = self.check_sender(known, Some(sender));
            if !verdict.accepted && (worst.accepted || verdict.position < worst.position) {
                worst = verdict;
            }
        }
        worst
    }

    /// How much of a word that its table accepts is a trace of the model, if that can be had by cutting the
    /// word short. A walk through the table heeds neither senders that share states nor limits on loops.
    pub fn accepted_length(&self, word: &[Symbol]) -> Option<usize> {
        if !self.has_senders() && !self.has_steps() {
            return Some(word.len());
        }
        let Verdict { accepted, position, .. } = self.check(word);
        (accepted || self.accepts(word.get(..position)?)).then_some(position)
    }

    /// The senders that have an event in `trace`, in rising order. Each takes one pass over it.
    pub fn senders_in(&self, trace: &[Symbol]) -> impl Iterator<Item = u32> {
        let all = trace.iter().map(|&symbol| self.sender(symbol));
        let after = move |last: Option<u32>| all.clone().filter(|&it| Some(it) > last).min();
        core::iter::successors(after(None), move |&last| after(Some(last)))
    }

    /// A stream may stop anywhere.
    pub(super) fn may_end_in(&self, state: State) -> bool {
        self.mode == Mode::Stream || self.dfa.is_accepting(state)
    }

    fn check_sender(&self, trace: &[Symbol], sender: Option<u32>) -> Verdict {
        let events = trace.iter().copied().enumerate();
        let events =
            events.filter(|&(_, symbol)| sender.is_none_or(|it| self.sender(symbol) == it));
        let walk = |mut state: State| {
            for (position, symbol) in events.clone() {
                match self.dfa.next(state, symbol) {
                    Some(target) => state = target,
                    None => return Verdict { accepted: false, position, state },
                }
            }
            Verdict { accepted: self.may_end_in(state), position: trace.len(), state }
        };
        let mut best = walk(0);
        if self.mode != Mode::Stream {
            return self.check_loops(events, best);
        }
        for start in self.states().skip(1) {
            if best.accepted {
                break;
            }
            best = Some(walk(start)).filter(|it| it.position > best.position).unwrap_or(best);
        }
        best
    }

    /// `verdict`, unless a loop has run too often before it. Only a limit that the trace is long enough
    /// to break costs a pass over it.
    fn check_loops(
        &self,
        events: impl Iterator<Item = (usize, Symbol)> + Clone,
        mut verdict: Verdict,
    ) -> Verdict {
        for (rank, edge) in self.transitions().enumerate().take_while(|_| self.has_steps()) {
            let (limit, mut state, mut run) = (self.step_at(rank).loops as usize, 0, 0);
            let end = if limit < verdict.position { verdict.position } else { 0 };
            for (position, symbol) in events.clone().take_while(|&(at, _)| at < end) {
                if state == edge.source {
                    run = if symbol == edge.symbol { run + 1 } else { 0 };
                }
                if run > limit {
                    verdict = Verdict { accepted: false, position, state };
                    break;
                }
                state = self.dfa.next(state, symbol).unwrap_or(state);
            }
        }
        verdict
    }
}
