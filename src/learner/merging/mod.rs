//! Merging: a search for a better automaton than the constructed graph, where labels or responses
//! refute wrong merges outright.
//!
//! It is red-blue state merging on the prefix tree of the whole log, so each automaton that it finds
//! agrees with every label and response. The first pass is guided by the graph, which it scores,
//! and repairs where need be. The others are beam searches of growing width. The automaton with the
//! best score becomes the graph. `docs/labels.md` says more.

mod adopt;
mod beam;
mod expand;
mod plant;
mod room;
mod score;
mod tree;

use self::adopt::Adopt;
use self::beam::{Beam, Event};
use self::expand::Rules;
use self::plant::{Plant, Sample};
use self::room::Room;
use self::score::{Score, UNIT, score_of};
use self::tree::Sizes;
use super::construction::brief::Outcome;
use super::construction::weights::Weights;
use super::construction::workspace::Workspace;
use super::statistics::nats::ln;
use super::store::graph::{Graph, mark};
use super::tuning::*;
use super::work::Meter;

/// The width of the first beam and of the last. Each is four times as wide as the one before.
const WIDTHS: [u32; 2] = [8, 512];

/// The effort of the search stops growing at this length of the text.
const LONG: u32 = 1 << 17;

/// What the search is told.
pub(super) struct Terms<'a> {
    pub weights: &'a Weights,
    pub open_ended: bool,
    pub most_states: u16,
    /// What construction found. It is changed to suit a new graph.
    pub outcome: &'a mut Outcome,
}

#[derive(Clone, Copy, Debug)]
enum Step {
    Plant(Plant),
    Search(Beam, Option<Adopt>),
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Merge {
    step: Step,
    sizes: Sizes,
    passes: Passes,
}

/// What the passes so far have found.
#[derive(Clone, Copy, Debug)]
struct Passes {
    rules: Rules,
    /// The width with which this pass began.
    width: u32,
    /// The work at which the search narrows to one hypothesis, and that at which it stops.
    deadlines: [u32; 2],
    start: u32,
    /// The best score of all, that before this pass, and the best of this pass.
    best: Score,
    before: Score,
    latest: Score,
    /// The two parts of the [`plant::Summary`].
    labels: Score,
    at_random: Score,
    /// The constructed graph agrees with all labels and responses.
    is_consistent: bool,
    /// The states of the guided pass.
    states: u32,
}

impl Default for Merge {
    fn default() -> Self {
        let passes = Passes {
            rules: Rules { is_guided: true, heeds_rates: true, is_mealy: false, most_states: 0 },
            width: 1,
            deadlines: [0; 2],
            start: 0,
            best: Score::MIN,
            before: Score::MIN,
            latest: Score::MIN,
            labels: 0,
            at_random: 0,
            is_consistent: false,
            states: 0,
        };
        Self { step: Step::Plant(Plant::default()), sizes: Sizes::default(), passes }
    }
}

impl Merge {
    /// Nothing has been forgotten. If the tree does not fit, the graph stays as it is.
    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, terms: &mut Terms, meter: &mut Meter) -> bool {
        let Workspace { text, graph, passages, requests, .. } = work;
        let Some(room) = &mut Room::new(&mut passages.pool, &mut self.sizes) else { return true };
        let passes = &mut self.passes;
        while meter.is_running() {
            match &mut self.step {
                Step::Plant(plant) => {
                    let sample = Sample {
                        text,
                        graph,
                        requests,
                        weights: terms.weights,
                        open_ended: terms.open_ended,
                    };
                    match plant.run(&sample, room, meter) {
                        None => break,
                        Some(false) => return true,
                        Some(true) => {}
                    }
                    (passes.labels, passes.at_random) =
                        (score_of(plant.summary.labels), score_of(plant.summary.at_random));
                    let room_for_states = room.tree.reds.len().min(graph.nodes.len() - 1);
                    passes.rules.most_states = room_for_states.min(terms.most_states.into());
                    passes.rules.is_mealy = requests.are_given();
                    passes.start = meter.spent() as u32;
                    passes.allow(text.len());
                    self.step = Step::Search(Beam::new(1, room), None);
                }
                Step::Search(_, adoption @ Some(_)) => {
                    if adoption.as_mut().is_none_or(|adopt| adopt.run(&room.tree, graph, meter)) {
                        *adoption = None;
                    }
                }
                Step::Search(beam, adoption) => {
                    let goes_on = match beam.run(room, &passes.rules, meter) {
                        None => break,
                        Some(Event::Deeper) => {
                            passes.steer(beam, room.tree.sizes.states, graph, meter)
                        }
                        Some(Event::Complete(score)) => {
                            *adoption =
                                passes.judge(score, (beam, room.tree.sizes.states), graph, terms);
                            true
                        }
                        Some(Event::Over) => false,
                    };
                    if !goes_on {
                        if !passes.begin_next(text.len(), graph, meter) {
                            return true;
                        }
                        *beam = Beam::new(passes.width, room);
                    }
                }
            }
        }
        false
    }
}

impl Passes {
    /// Sets the deadlines for a text of this length. Where only the labels tell of the automaton,
    /// the search is all there is, and gets more time.
    fn allow(&mut self, length: u32) {
        let effort = SEARCH.count() / if self.rules.heeds_rates { 8 } else { 1 };
        let long = if self.rules.is_mealy && !self.rules.heeds_rates { LONG / 4 } else { LONG };
        let search = length.min(long).max(LONG / 16).saturating_mul(effort);
        let last_pass = length.min(1 << 23) * 128 + search / 2;
        self.deadlines = [search, search.saturating_add(last_pass)];
    }

    /// An automaton explains the labels if it saves this much, half of their description.
    fn convincing(&self) -> Score {
        -self.labels / 2
    }

    fn spent(&self, meter: &Meter) -> u32 {
        (meter.spent() as u32).wrapping_sub(self.start)
    }

    /// Narrows the beam when time or hope runs out, and says whether the pass goes on.
    fn steer(&self, beam: &mut Beam, states: u32, graph: &Graph, meter: &Meter) -> bool {
        let size = score_of(i64::from(beam.depth) * i64::from(ln(states)));
        if self.spent(meter) > self.deadlines[0]
            || !self.rules.heeds_rates && !self.rules.is_mealy && size > self.convincing()
        {
            beam.width = 1;
        }
        // Each decision makes an edge, and each state may have an end.
        self.spent(meter) <= self.deadlines[1] && 2 * beam.depth + 2 <= graph.edges.len()
    }

    /// Begins to adopt an automaton, if it is the best so far and the graph is another.
    fn judge(
        &mut self,
        mut score: Score,
        (beam, states): (&Beam, u32),
        graph: &mut Graph,
        terms: &mut Terms,
    ) -> Option<Adopt> {
        if self.rules.is_guided {
            self.is_consistent = !beam.has_strayed && !terms.outcome.has_overflowed;
            self.states = states;
            // The counts tell nothing if words at random explain the good traces as well. Nor are
            // they heeded where they have just led to wrong responses.
            if self.at_random >= beam.rates || self.rules.is_mealy && !self.is_consistent {
                (self.rules.heeds_rates, score) = (false, score.saturating_sub(beam.rates));
            }
        } else if self.rules.heeds_rates && self.is_consistent && states > self.states {
            // Counts differ with habits too. Construction has allowed for that, and this score does not.
            return None;
        }
        self.latest = self.latest.max(score);
        if score <= self.best.saturating_add(UNIT / 2) {
            return None;
        }
        self.best = score;
        if self.rules.is_guided && self.is_consistent {
            return None;
        }
        (terms.outcome.lost, terms.outcome.has_overflowed) = (0, false);
        if !self.rules.heeds_rates && score > self.convincing() {
            // The trial was of a graph that had missed the structure.
            terms.outcome.score = Default::default();
        }
        let is_bounded = states == u32::from(terms.most_states);
        Some(Adopt::new(u8::from(is_bounded) * mark::FORCED, graph))
    }

    /// Says whether another pass is worth its time.
    fn begin_next(&mut self, length: u32, graph: &Graph, meter: &Meter) -> bool {
        let has_gained = self.best > self.before;
        let is_confirmed = self.latest >= self.best.saturating_sub(UNIT)
            || self.is_consistent && self.rules.heeds_rates;
        let is_over = !has_gained && is_confirmed
            || self.width == WIDTHS[1]
            || self.spent(meter) > self.deadlines[0];
        if self.rules.is_guided {
            if self.latest == Score::MIN {
                // The graph is too large to be scored. It gives way only to an automaton that
                // explains the labels, and only if they say more than a nat for each of its edges.
                self.best =
                    self.convincing().max((graph.sizes.edges as Score).saturating_mul(UNIT));
                self.rules.heeds_rates = false;
                if self.best > -self.labels {
                    return false;
                }
            }
            (self.rules.is_guided, self.width, self.start) =
                (false, WIDTHS[0], meter.spent() as u32);
            self.allow(length);
        } else if is_over {
            return false;
        } else {
            self.width *= 4;
        }
        (self.before, self.latest) = (self.best, Score::MIN);
        true
    }
}
