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

use bytemuck::Zeroable;

use self::adopt::Adopt;
use self::beam::{Beam, Event};
use self::expand::Rules;
use self::plant::{Plant, Sample};
use self::room::Room;
use self::score::{Score, UNIT, times};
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

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    #[default]
    Plant,
    /// Begin a pass.
    Pass,
    Search,
    Adopt,
    Done,
}

/// It begins zeroed.
#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C)]
pub(super) struct Merge {
    passes: Passes,
    adopt: Adopt,
    beam: Beam,
    plant: Plant,
    sizes: Sizes,
}

/// What the passes so far have found.
#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(C)]
struct Passes {
    step: Step,
    /// The constructed graph agrees with all labels and responses.
    is_consistent: bool,
    rules: Rules,
    /// The width with which this pass began.
    width: u32,
    /// When the search narrows to one hypothesis, and when it stops, by the meter's clock.
    deadlines: [u32; 2],
    /// The best score of all, that before this pass, and the best of this pass.
    best: Score,
    before: Score,
    latest: Score,
    /// An automaton explains the labels if it saves this much, half of their description.
    convincing: Score,
    /// [`Plant::at_random`].
    at_random: Score,
    /// The states of the guided pass.
    states: u32,
    /// The length of the text.
    length: u32,
}

impl Merge {
    /// Works until the meter runs out, and says whether the search is over. Nothing has been forgotten.
    /// If the tree does not fit, the graph stays as it is.
    #[inline(never)]
    pub fn run(&mut self, work: &mut Workspace, terms: &mut Terms, meter: &mut Meter) -> bool {
        let Workspace { text, graph, passages, requests, .. } = work;
        if !Room::fits(&passages.pool) {
            return true;
        }
        let (room, passes) =
            (&mut Room::new(&mut passages.pool, &mut self.sizes), &mut self.passes);
        while meter.is_running() {
            match passes.step {
                Step::Plant => {
                    let sample = Sample {
                        text,
                        graph,
                        requests,
                        weights: terms.weights,
                        open_ended: terms.open_ended,
                    };
                    match self.plant.step(&sample, room, meter) {
                        None => {}
                        Some(false) => return true,
                        Some(true) => {
                            let states = room.tree.reds.len().min(graph.nodes.len() - 1);
                            passes.rules.most_states = states.min(terms.most_states.into());
                            (passes.rules.is_mealy, passes.length) =
                                (requests.are_given(), text.len());
                            passes.begin_first(&self.plant, meter);
                        }
                    }
                }
                Step::Pass => {
                    passes.step = Step::Search;
                    self.beam.start(passes.width, room);
                }
                Step::Search => match self.beam.step(room, &passes.rules, meter) {
                    Event::Nothing => {}
                    Event::Complete => {
                        let states = room.tree.sizes.states;
                        if passes.is_best(&self.beam, states, terms.outcome) {
                            let is_bounded = states == u32::from(terms.most_states);
                            self.adopt.start(u8::from(is_bounded) * mark::FORCED, graph);
                            passes.step = Step::Adopt;
                        }
                    }
                    Event::Deeper
                        if passes.steer(&mut self.beam, room.tree.sizes.states, graph, meter) => {}
                    Event::Deeper | Event::Over => passes.begin_next(graph, meter),
                },
                Step::Adopt if self.adopt.step(&room.tree, graph, meter) => {
                    passes.step = Step::Search
                }
                Step::Adopt => {}
                Step::Done => return true,
            }
        }
        false
    }
}

impl Passes {
    #[inline(never)]
    fn begin_first(&mut self, plant: &Plant, meter: &Meter) {
        (self.rules.is_guided, self.rules.heeds_rates) = (true, true);
        (self.convincing, self.at_random) = (-(plant.labels / 2), plant.at_random);
        (self.best, self.before, self.latest) = (Score::MIN, Score::MIN, Score::MIN);
        self.allow(1, meter.clock());
    }

    /// Begins the passes from `width` on, and sets their deadlines. Where only the labels tell of the
    /// automaton, the search is all there is, and gets more time.
    #[inline(never)]
    fn allow(&mut self, width: u32, now: u32) {
        let effort = SEARCH.count() / if self.rules.heeds_rates { 8 } else { 1 };
        let long = if self.rules.is_mealy && !self.rules.heeds_rates { LONG / 4 } else { LONG };
        let search = (self.length.min(long).max(LONG / 16) >> 8) * effort;
        let last_pass = self.length.min(1 << 23) / 2 + search / 2;
        (self.step, self.width) = (Step::Pass, width);
        self.deadlines = [now + search, now + search + last_pass];
    }

    /// Narrows the beam when time or hope runs out, and says whether the pass goes on.
    #[inline(never)]
    fn steer(&self, beam: &mut Beam, states: u32, graph: &Graph, meter: &Meter) -> bool {
        let (size, now) = (times(beam.depth, ln(states)), meter.clock());
        if now > self.deadlines[0]
            || !self.rules.heeds_rates && !self.rules.is_mealy && size > self.convincing
        {
            beam.width = 1;
        }
        // Each decision makes an edge, and each state may have an end.
        now <= self.deadlines[1] && 2 * beam.depth + 2 <= graph.edges.len()
    }

    /// Whether the beam's automaton is the best so far, and the graph is another. Then the `outcome` is
    /// changed to suit it.
    #[inline(never)]
    fn is_best(&mut self, beam: &Beam, states: u32, outcome: &mut Outcome) -> bool {
        let mut score = beam.score;
        if self.rules.is_guided {
            self.is_consistent = !beam.has_strayed && !outcome.has_overflowed;
            self.states = states;
            // The counts tell nothing if words at random explain the good traces as well. Nor are
            // they heeded where they have just led to wrong responses.
            if self.at_random >= beam.rates || self.rules.is_mealy && !self.is_consistent {
                (self.rules.heeds_rates, score) = (false, score.wrapping_sub(beam.rates));
            }
        } else if self.rules.heeds_rates && self.is_consistent && states > self.states {
            // Counts differ with habits too. Construction has allowed for that, and this score does not.
            return false;
        }
        self.latest = self.latest.max(score);
        if score.wrapping_sub(UNIT / 2) <= self.best {
            return false;
        }
        self.best = score;
        if self.rules.is_guided && self.is_consistent {
            return false;
        }
        (outcome.lost, outcome.has_overflowed) = (0, false);
        if !self.rules.heeds_rates && score > self.convincing {
            // The trial was of a graph that had missed the structure.
            outcome.score = Default::default();
        }
        true
    }

    /// Begins another pass, if that is worth its time.
    #[inline(never)]
    fn begin_next(&mut self, graph: &Graph, meter: &Meter) {
        let (has_gained, now) = (self.best > self.before, meter.clock());
        let is_confirmed = self.latest.wrapping_add(UNIT) >= self.best
            || self.is_consistent && self.rules.heeds_rates;
        self.step = Step::Done;
        if self.rules.is_guided {
            if self.latest == Score::MIN {
                // The graph is too large to be scored. It gives way only to an automaton that
                // explains the labels, and only if they say more than a nat for each of its edges.
                self.best = self.convincing.max(graph.sizes.edges as Score * UNIT);
                self.rules.heeds_rates = false;
                if self.best / 2 > self.convincing {
                    return;
                }
            }
            self.rules.is_guided = false;
            self.allow(WIDTHS[0], now);
        } else if (has_gained || !is_confirmed)
            && self.width < WIDTHS[1]
            && now <= self.deadlines[0]
        {
            (self.step, self.width) = (Step::Pass, 4 * self.width);
        }
        (self.before, self.latest) = (self.best, Score::MIN);
    }
}
