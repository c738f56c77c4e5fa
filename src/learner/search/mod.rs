//! The search for a better automaton than the constructed graph, where labels or responses say more
//! than the traffic alone.
//!
//! One score judges all candidates, and the graph always holds the best so far. [`Stage`] lists where
//! they come from. `docs/labels.md` says more.

mod sample;

mod table;

mod tree;

mod expand;
mod plant;

mod adopt;
mod count;
mod room;

mod anneal;
mod beam;

use bytemuck::Zeroable;

use self::adopt::{Adopt, symbol_of};
use self::anneal::{Anneal, Pause, Plan};
use self::beam::{Beam, Event};
use self::count::Count;
use self::plant::Plant;
use self::room::Room;
use self::sample::{Read, START, Shape};
use self::table::{BAD, GOOD, Score, Terms};
use super::construction::brief::Outcome;
use super::construction::workspace::{Requests, Workspace};
use super::statistics::nats::{NAT, ln};
use super::store::graph::{Graph, NOWHERE, ORIGIN, mark};
use super::store::text::Text;
use super::tuning::*;
use super::work::{Meter, proportion, scatter};
use crate::State;

/// Where candidates come from, in their order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Stage {
    #[default]
    Begin,
    /// The graph, scored as if the lengths were drawn first, and then as walks that end by themselves.
    Lengths,
    Walks,
    /// The automaton with one state, and the graph once more. Now both are scored as the sample asks.
    Trivial,
    Graph,
    /// For classified words, in rounds: a small automaton that is annealed on a part of the sample,
    /// and its score on all of it.
    Small,
    Whole,
    /// For other traces, annealing from a graph that has conflicts.
    Mend,
    /// Red-blue merging, by beams of growing width.
    Beam,
    /// Annealing from the best so far.
    Anneal,
    Done,
}

/// What a stage is doing.
#[derive(Clone, Copy, Debug)]
enum Task {
    /// Begin the next stage.
    Next,
    Read(Read),
    Plant(Plant),
    Anneal(Anneal),
    Beam(Beam),
}

/// What interrupts a task, when that has come to another automaton.
#[derive(Clone, Copy, Debug)]
enum Aside {
    None,
    Count(Source, Count),
    Adopt(Adopt),
}

/// Where the automaton that is being counted comes from.
#[derive(Clone, Copy, Debug)]
enum Source {
    Table,
    Graph,
    Tree,
    Chance,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Search {
    task: Task,
    aside: Aside,
    course: Course,
    shape: Shape,
    sizes: tree::Sizes,
}

#[derive(Clone, Copy, Debug, Zeroable)]
struct Course {
    stage: Stage,
    /// The words were drawn by their lengths and then classified, so only the labels tell of the states.
    is_classified: bool,
    /// The constructed graph agreed with all labels and responses, and had so many states.
    was_consistent: bool,
    first_states: u32,
    /// The weights of the rates and of the conflict in the worth of an automaton, in tenths.
    weights: (i32, i32),
    /// The small automata that have been tried, the width of the beam, and the effort of this stage.
    round: u32,
    width: u32,
    effort: u32,
    /// The scores of the best automaton, and of the trivial one. The conflict of that is all the
    /// information in the labels and responses.
    best: Score,
    trivial: Score,
    /// The log likelihood of the graph's traces if their lengths were drawn first.
    by_lengths: i64,
    /// The present round or beam has found a better automaton.
    has_gained: bool,
    /// The table's conflict with the bad traces, and the graph's good traces that are exceptions.
    labels: i64,
    exceptions: u32,
    terms: Terms,
}

/// What the search works on.
struct Work<'w, 'r, 'a> {
    room: &'w mut Room<'r>,
    graph: &'w mut Graph<'a>,
    log: (&'w Text<'a>, &'w Requests<'a>),
    outcome: &'w mut Outcome,
    most_states: u32,
}

impl Search {
    pub fn new(open_ended: bool) -> Self {
        let (course, shape) = (Course::zeroed(), Shape { open_ended, ..Shape::zeroed() });
        Self { task: Task::Next, aside: Aside::None, course, shape, sizes: Zeroable::zeroed() }
    }

    /// Whether the block has enough room to be of use.
    pub fn fits(work: &Workspace) -> bool {
        Room::fits(size_of_val(work.passages.pool.items()))
    }

    /// Works until the meter runs out, and says whether the search is over. Nothing has been forgotten.
    /// If the sample or the graph does not fit, that stays as it is. The `outcome` is changed to suit a
    /// new graph.
    #[inline(never)]
    pub fn run(
        &mut self,
        Workspace { text, graph, passages, requests, .. }: &mut Workspace,
        (outcome, most_states): (&mut Outcome, u16),
        meter: &mut Meter,
    ) -> bool {
        let (cutter, course) = (&mut passages.pool.cutter(), &mut self.course);
        let room = &mut Room::new(cutter, &mut self.shape, &mut self.sizes);
        let log = (&*text, &*requests);
        let work = &mut Work { room, graph, log, outcome, most_states: most_states.into() };
        meter.repeat(|meter| {
            course.step(&mut self.task, &mut self.aside, work, meter);
            course.stage == Stage::Done
        })
    }
}

impl Course {
    fn step(&mut self, task: &mut Task, aside: &mut Aside, work: &mut Work, meter: &mut Meter) {
        let (Room { sample, table, tree, .. }, terms) = (&mut *work.room, &mut self.terms);
        match (&mut *aside, &mut *task) {
            (Aside::Count(source, count), _) => {
                if self.count(*source, count, work, meter) {
                    self.labels = count.labels();
                    *aside = self.judge(count.score, work);
                }
            }
            (Aside::Adopt(adopt), _) => {
                if adopt.step((table, terms, sample.shape), work.graph, meter) {
                    (self.exceptions, *aside) = (adopt.exceptions, Aside::None);
                }
            }
            (_, Task::Next) => self.begin(task, aside, work),
            (_, Task::Read(read)) => match read.step(work.log, sample, meter) {
                Some(true) => self.start(task, aside, work),
                Some(false) => self.stage = Stage::Done,
                None => {}
            },
            (_, Task::Anneal(anneal)) => {
                match anneal.run((table, terms, sample), self.labels, meter) {
                    Some(Pause::Moved) => {
                        anneal.effort += sample.shape.events / 2 + terms.rows * terms.width;
                        *aside = Aside::Count(Source::Table, Count::again(terms, table));
                    }
                    Some(Pause::Over) => {
                        (self.effort, *task) = (self.effort + anneal.effort, Task::Next)
                    }
                    None => {}
                }
            }
            (_, Task::Plant(plant)) => match plant.step(sample, tree, meter) {
                Some(true) => self.widen(task, work),
                Some(false) => *task = Task::Next,
                None => {}
            },
            (_, Task::Beam(beam)) => match beam.step(work.room, meter) {
                Event::Nothing => {}
                Event::Complete => *aside = self.load(work).unwrap_or(Aside::None),
                Event::Deeper if self.steer(beam, work) => {}
                Event::Deeper | Event::Over => {
                    self.effort += beam.effort();
                    self.widen(task, work);
                }
            },
        }
    }

    #[cfg_attr(target_os = "none", inline(never))]
    fn count(
        &mut self,
        source: Source,
        count: &mut Count,
        work: &mut Work,
        meter: &mut Meter,
    ) -> bool {
        let (Room { sample, table, tree, .. }, graph) = (&mut *work.room, &*work.graph);
        // Where bad traces make edges, those that the graph lacks lead to one more state.
        let sink = if self.terms.is_total { graph.sizes.states as State } else { NOWHERE };
        let states = self.terms.rows.saturating_sub(2);
        let lookup = |state: State, letter, meter: &mut Meter| match source {
            Source::Table => NOWHERE,
            Source::Graph => graph.target(state, symbol_of(letter)).min(sink),
            Source::Tree if letter == START => ORIGIN + 1,
            Source::Tree => tree.target(state - 1, letter, meter).saturating_add(1),
            Source::Chance => {
                let edge = u32::from(state) << 16 | u32::from(letter);
                // Half of the edges are loops.
                1 + ((scatter(edge ^ scatter(self.round)) >> 8) % (2 * states).max(1)) as State
            }
        };
        count.run((table, &mut self.terms, sample), &lookup, meter)
    }

    /// Whether the best automaton agrees with the labels, and is far shorter than they are.
    fn is_solved(&self) -> bool {
        self.best.conflict == 0 && self.bulk() < CONVINCING.count()
    }

    fn next_stage(&self) -> Stage {
        let is_solved = self.is_solved();
        let may_try = self.round < SMALL_ROUNDS.count() && self.effort < (5 * SEARCH.count()) << 20;
        match self.stage {
            Stage::Begin => Stage::Lengths,
            Stage::Lengths => Stage::Walks,
            Stage::Walks => Stage::Trivial,
            Stage::Trivial => Stage::Graph,
            Stage::Graph if self.is_classified => Stage::Small,
            Stage::Graph if !self.was_consistent => Stage::Mend,
            Stage::Mend => Stage::Beam,
            Stage::Small => Stage::Whole,
            Stage::Whole if !is_solved && may_try => Stage::Small,
            Stage::Whole if !is_solved => Stage::Beam,
            Stage::Graph | Stage::Whole | Stage::Beam => Stage::Anneal,
            Stage::Anneal | Stage::Done => Stage::Done,
        }
    }

    /// Begins the next stage.
    #[cfg_attr(target_os = "none", inline(never))]
    fn begin(&mut self, task: &mut Task, aside: &mut Aside, work: &mut Work) {
        let stage = self.next_stage();
        (self.stage, self.terms.is_total) = (stage, stage == Stage::Small);
        self.terms.draws_ends = stage != Stage::Lengths && !self.is_classified;
        match stage {
            Stage::Lengths | Stage::Whole => *task = Task::Read(Read::new(1, 0)),
            Stage::Small => {
                let stride = work.room.sample.shape.events / (SMALL_SAMPLE.count() << 10) + 1;
                self.round += 1;
                *task = Task::Read(Read::new(stride, self.round));
            }
            Stage::Beam => (*task, self.effort) = (Task::Plant(Plant::zeroed()), 0),
            Stage::Done => self.report(work),
            _ => self.start(task, aside, work),
        }
    }

    /// Has the stage's first automaton counted, and then annealed if that is due.
    fn start(&mut self, task: &mut Task, aside: &mut Aside, work: &mut Work) {
        *task = match self.stage {
            Stage::Small | Stage::Mend | Stage::Anneal => {
                Task::Anneal(Anneal::new(self.plan(work), self.round + self.width))
            }
            _ => Task::Next,
        };
        match self.load(work) {
            Some(count) => *aside = count,
            None => self.stage = Stage::Done,
        }
    }

    /// How the present stage anneals.
    fn plan(&self, work: &Work) -> Plan {
        let most_states = work.most_states.min(work.graph.nodes.len().saturating_sub(2));
        let (heat, sweeps, effort) = (HEAT.get(), SWEEPS.count(), SEARCH.count() << 20);
        let plan = Plan { rates: self.weights.0, conflict: 10, heat, most_states, sweeps, effort };
        let hotter = MEALY_HEAT.get();
        if self.stage == Stage::Small {
            Plan { rates: RATES.get(), most_states: most_states.min(SMALL_STATES.count()), ..plan }
        } else if self.is_classified || self.was_consistent {
            Plan { conflict: HARDENING.get(), heat: heat / 3, sweeps: sweeps / 3, ..plan }
        } else if plan.rates == 0 {
            Plan {
                conflict: 10 * hotter,
                heat: heat * hotter,
                sweeps: sweeps * hotter as u32,
                ..plan
            }
        } else {
            plan
        }
    }

    /// Begins to count the automaton that the stage starts from, or that the beam has found, if it fits.
    fn load(&mut self, work: &mut Work) -> Option<Aside> {
        let (Room { sample, table, tree, .. }, terms) = (&*work.room, &mut self.terms);
        let (letters, graph) = (sample.shape.letters, &work.graph.sizes);
        if self.stage == Stage::Lengths {
            terms.width = if sample.shape.is_mealy { 2 * letters } else { letters + 1 };
        }
        let mut goes_on = self.round.is_multiple_of(8) && graph.taken <= SMALL_STATES.count();
        if self.stage == Stage::Small {
            goes_on |= core::mem::take(&mut self.has_gained);
        }
        let (source, states) = match self.stage {
            Stage::Trivial => (Source::Chance, 2),
            Stage::Small if goes_on => (Source::Graph, graph.states + 1),
            Stage::Small => (Source::Chance, 1 + (self.round % 8 + 1).min(work.most_states)),
            Stage::Whole => (Source::Table, 0),
            Stage::Beam => (Source::Tree, tree.sizes.states + 1),
            _ => (Source::Graph, graph.states),
        };
        let count = match source {
            Source::Table => Some(Count::again(terms, table)),
            _ => Count::load(terms, table, states),
        };
        count.map(|count| Aside::Count(source, count))
    }

    /// Heeds the score of the automaton that has just been counted.
    #[cfg_attr(target_os = "none", inline(never))]
    fn judge(&mut self, score: Score, work: &mut Work) -> Aside {
        let (terms, shape) = (self.terms, &mut *work.room.sample.shape);
        let worth = |score: Score| score.weighed(self.weights.0, self.weights.1);
        let is_better =
            work.outcome.has_overflowed || worth(score) > worth(self.best) + i64::from(NAT / 2);
        // Counts differ with habits too. Construction has allowed for that, and the score does not.
        let is_allowed = match self.was_consistent {
            true => terms.states <= self.first_states && score.conflict == 0,
            false => terms.states <= work.most_states,
        };
        let fits = terms.edges <= work.graph.edges.len() && terms.rows <= work.graph.nodes.len();
        match self.stage {
            Stage::Lengths => self.by_lengths = score.rates + shape.lengths,
            Stage::Walks => {
                self.is_classified =
                    is_labelled(shape) && !shape.open_ended && self.by_lengths > score.rates;
                self.was_consistent = score.conflict == 0 && !work.outcome.has_overflowed;
                // Nor are the rates heeded where they have just led to wrong responses.
                shape.heeds_rates = !self.is_classified && (self.was_consistent || !shape.is_mealy);
                let conflict = if self.is_classified { &EXCEPTION } else { &CONFLICT }.get();
                self.weights = (if shape.heeds_rates { RATES.get() } else { 0 }, conflict);
                self.first_states = terms.states;
            }
            Stage::Trivial => self.trivial = score,
            Stage::Graph => self.best = score,
            Stage::Whole | Stage::Mend | Stage::Beam | Stage::Anneal
                if is_better && is_allowed && fits =>
            {
                (self.best, self.has_gained) = (score, true);
                (work.outcome.lost, work.outcome.has_overflowed) = (0, false);
                let marks = u8::from(terms.states == work.most_states) * mark::FORCED;
                return Aside::Adopt(Adopt::new(marks, work.graph));
            }
            _ => {}
        }
        Aside::None
    }

    /// Begins the next beam, if that is worth its time.
    #[cfg_attr(target_os = "none", inline(never))]
    fn widen(&mut self, task: &mut Task, work: &mut Work) {
        let is_confirmed = self.width > 0 && !self.has_gained && self.is_solved();
        if is_confirmed
            || self.width >= WIDEST_BEAM.count()
            || self.effort > BEAM_EFFORT.count() << 20
        {
            return *task = Task::Next;
        }
        (self.width, self.has_gained) = (4 * self.width.max(2), false);
        *task = Task::Beam(Beam::new(self.width, work.most_states, work.room));
    }

    /// Narrows the beam when time or hope runs out, and says whether it goes on.
    fn steer(&self, beam: &mut Beam, work: &Work) -> bool {
        let (effort, budget) = (self.effort + beam.effort(), BEAM_EFFORT.count() << 20);
        let size = i64::from(beam.depth) * i64::from(ln(work.room.tree.sizes.states));
        if effort > budget || self.is_classified && size > self.trivial.conflict / 2 {
            beam.width = 1;
        }
        // Each decision makes an edge, and each state may have an end.
        effort < 2 * budget && 2 * beam.depth + 2 <= work.graph.edges.len()
    }

    /// What it takes to describe the best automaton and its exceptions, beyond what the rates pay for,
    /// in percent of the information in the labels and responses.
    fn bulk(&self) -> u32 {
        let cost = self.trivial.weighed(self.weights.0, 0) - self.best.weighed(self.weights.0, 10);
        ((100 * cost).checked_div(self.trivial.conflict.max(NAT.into())).unwrap_or(0))
            .clamp(0, 1000) as u32
    }

    /// Says how far to trust the best automaton. The trial that construction made was of another.
    fn report(&self, work: &mut Work) {
        let (shape, outcome) = (&*work.room.sample.shape, &mut *work.outcome);
        if self.is_classified {
            let doubts = (self.best.size / i64::from(DOUBT.nats().max(1))) as u32;
            outcome.score.traces = [shape.traces[GOOD], self.exceptions + doubts];
        } else if self.was_consistent || !is_labelled(shape) {
            return;
        }
        // An automaton that is as long as its labels is about as good as a coin.
        let ([tried, rejected], bulk) = (&mut outcome.score.traces, self.bulk().min(100));
        *rejected = proportion(*tried, bulk * bulk, 2 * 100 * 100).max(*rejected);
        outcome.is_memorised = bulk >= CONVINCING.count();
    }
}

/// Whether the bad traces are more than a few hints.
fn is_labelled(shape: &Shape) -> bool {
    shape.traces[BAD] > shape.traces[GOOD] / 16
}
