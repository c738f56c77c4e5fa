//! Screening a merge: it is ruled out if a bad trace that takes the edge would then be accepted.

use super::compare::Evidence;
use crate::State;
use crate::learner::store::graph::{END, NOWHERE};
use crate::learner::store::text::Token;
use crate::learner::work::{Checked, Meter};

#[derive(Clone, Copy, Debug)]
pub(in crate::learner) struct Screen {
    edge: usize,
    candidate: State,
    next: Option<usize>,
    /// The place and the state of the bad trace that is being run.
    running: Option<(u32, State)>,
}

impl Screen {
    pub fn new(edge: usize, candidate: State, evidence: Evidence) -> Checked<Self> {
        Ok(Self { edge, candidate, next: evidence.passages.heads.get(edge)?, running: None })
    }

    /// Says whether a bad trace gets through, once that is known.
    pub fn run(&mut self, evidence: Evidence, meter: &mut Meter) -> Checked<Option<bool>> {
        let Evidence { text, graph, passages } = evidence;
        while meter.tick() {
            let Some((place, state)) = self.running.take() else {
                let Some(passage) = passages.read(&mut self.next)? else { return Ok(Some(false)) };
                self.running = Some((passage.place, self.candidate)).filter(|_| passage.is_bad());
                continue;
            };
            meter.charge(text.toll());
            let mut reader = text.reader(place);
            match reader.token()? {
                Token::Symbol(symbol) => {
                    let is_merged = graph.find(state, symbol)? == Some(self.edge);
                    let target =
                        if is_merged { self.candidate } else { graph.target(state, symbol)? };
                    self.running = Some((reader.place(), target)).filter(|_| target != NOWHERE);
                }
                Token::End if graph.live(state, END)?.is_none() => {}
                _ => return Ok(Some(true)),
            }
        }
        Ok(None)
    }
}
