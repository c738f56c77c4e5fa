//! The sample: the distinct traces of the log as one row of events, the good ones first.

use bytemuck::{Pod, Zeroable};

use crate::learner::array::{Array, items};
use crate::learner::construction::workspace::Requests;
use crate::learner::statistics::nats::ln;
use crate::learner::store::record::{Header, Kind};
use crate::learner::store::text::Text;
use crate::learner::store::token::Token;
use crate::learner::tuning::COPIES;
use crate::learner::work::{Meter, scatter};
use crate::{State, Symbol};

/// The letters. Every trace begins with `START` and ends with `STOP`, and the symbols lie between.
pub(super) const STOP: u16 = 0;
pub(super) const START: u16 = 1;
pub(super) const FIRST_SYMBOL: u16 = 2;

/// Lengths are counted up to this one.
pub(super) const LENGTHS: usize = 64;

/// With more passages than this, a score could overflow.
const MOST_PASSAGES: u32 = 1 << 22;

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Event {
    pub letter: u16,
    /// The evidence that its trace is. The `STOP` of a good trace that has not ended has none.
    pub weight: u16,
    /// The state of the table in which it is read.
    pub state: State,
    /// For a `START`, the events of its trace, or as many of them as this can say.
    pub length: u16,
    /// The next event with the same state and letter.
    pub next: u32,
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(super) struct Letter {
    /// The responses to one request are *rivals*. It is the first of those, or else zero.
    pub request: u16,
    /// The states of the table that have it.
    pub states: u16,
    /// The nodes of the prefix tree that it surely leads to, and how surprising it is among its rivals.
    pub nodes: u32,
    pub surprise: i32,
    /// Its weight in the urn of a node.
    pub weight: u32,
}

items!(Event, Letter);

/// What is known of the sample as a whole.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Shape {
    pub open_ended: bool,
    pub is_mealy: bool,
    /// How often the good traces do a thing tells of the state.
    pub heeds_rates: bool,
    /// One more than the highest letter.
    pub letters: u32,
    /// The events of the good traces, and of all.
    pub good: u32,
    pub events: u32,
    /// The good traces and the bad ones.
    pub traces: [u32; 2],
    /// The log likelihood of the lengths of the good traces, if those were drawn first.
    pub lengths: i64,
}

pub(super) struct Sample<'a> {
    pub events: Array<'a, Event>,
    pub letters: Array<'a, Letter>,
    /// The weight of the good traces of each length.
    pub lengths: Array<'a, u32>,
    pub shape: &'a mut Shape,
}

impl Sample<'_> {
    /// Whether no state may have both letters of the prefix tree, whose first two are the labels.
    pub fn are_rivals(&self, one: u16, other: u16) -> bool {
        let (request, are_labels) = (self.letters[one].request, one.max(other) < FIRST_SYMBOL);
        are_labels || request > 0 && request == self.letters[other].request
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Step {
    #[default]
    Begin,
    Header,
    Skip,
    Copy,
    Letters,
    /// The sample does not fit, or has a gap.
    Failed,
}

/// Copies the traces from the log. It passes over that twice, for the good ones and for the bad.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(super) struct Read {
    step: Step,
    is_bad: bool,
    weight: u16,
    /// One trace in so many is taken.
    stride: u32,
    seed: u32,
    place: u32,
    /// The first event of the present trace, and later the next letter.
    first: u32,
    passages: u32,
    ends: u32,
}

impl Read {
    pub fn new(stride: u32, seed: u32) -> Self {
        Self { stride: stride.max(1), seed, ..Self::zeroed() }
    }

    /// Does a little, and says whether there is a sample, once that is known.
    #[cfg_attr(target_os = "none", inline(never))]
    pub fn step(
        &mut self,
        (text, requests): (&Text, &Requests),
        sample: &mut Sample,
        meter: &mut Meter,
    ) -> Option<bool> {
        text.charge(2, meter);
        let shape = &mut *sample.shape;
        self.step = match self.step {
            Step::Begin => {
                (shape.events, shape.traces, shape.lengths) = (0, [0; 2], 0);
                (shape.letters, shape.is_mealy) = (FIRST_SYMBOL.into(), requests.are_given());
                sample.lengths.clear();
                Step::Header
            }
            Step::Header if self.place < text.len() => self.begin(text, sample),
            Step::Header if self.is_bad => {
                self.first = 0;
                Step::Letters
            }
            Step::Header => {
                (self.is_bad, self.place, shape.good) = (true, 0, shape.events);
                Step::Header
            }
            Step::Skip if text.skip(&mut self.place) => Step::Header,
            Step::Skip => Step::Skip,
            Step::Copy => self.copy(text, sample),
            Step::Letters if self.first == shape.letters => return Some(true),
            Step::Letters => {
                meter.charge(self.first / 4);
                let request = first_rival(self.first as u16, requests);
                sample.letters[self.first] = Letter { request, ..Letter::zeroed() };
                self.first += 1;
                Step::Letters
            }
            Step::Failed => return Some(false),
        };
        None
    }

    fn begin(&mut self, text: &Text, sample: &mut Sample) -> Step {
        let is_taken = (scatter(self.place ^ scatter(self.seed)) >> 8).is_multiple_of(self.stride);
        let header = Header::at(text, &mut self.place);
        let kind = if self.is_bad { Kind::Bad } else { Kind::Trace };
        if matches!(header.kind, Kind::Fragment | Kind::AfterGap) {
            return Step::Failed;
        } else if header.kind != kind || !is_taken {
            return Step::Skip;
        }
        // Copies mostly show what is popular, and not what is allowed.
        self.weight = 1 + (header.count.max(1).ilog2() * COPIES.count() / 4) as u16;
        self.first = sample.shape.events;
        sample.shape.traces[usize::from(self.is_bad)] += 1;
        self.push(START, sample)
    }

    fn copy(&mut self, text: &Text, sample: &mut Sample) -> Step {
        match text.token(&mut self.place) {
            Token::END => self.count_length(sample),
            Token::Cut => self.weight = 0,
            Token::Symbol(symbol) => return self.push(symbol.saturating_add(FIRST_SYMBOL), sample),
            Token::Pause | Token::Resume => return Step::Failed,
        }
        let step = self.push(STOP, sample);
        sample.events[self.first].length =
            (sample.shape.events - self.first).try_into().unwrap_or(u16::MAX);
        step
    }

    fn push(&mut self, letter: u16, sample: &mut Sample) -> Step {
        let shape = &mut *sample.shape;
        self.passages += u32::from(self.weight);
        shape.letters = shape.letters.max(u32::from(letter) + 1);
        if shape.events == sample.events.len()
            || shape.letters > sample.letters.len()
            || self.passages > MOST_PASSAGES
        {
            return Step::Failed;
        }
        sample.events[shape.events] = Event { letter, weight: self.weight, ..Event::zeroed() };
        shape.events += 1;
        if letter == STOP { Step::Header } else { Step::Copy }
    }

    /// Draws the length of a good trace from an urn of the earlier ones.
    fn count_length(&mut self, sample: &mut Sample) {
        let (length, last) = (sample.shape.events - self.first, sample.lengths.len() - 1);
        let weight = if self.is_bad { 0 } else { self.weight.into() };
        let seen = &mut sample.lengths[length.min(last)];
        let among_long = if length < last { 0 } else { ln(length) };
        let each = ln(*seen + 1) - ln(self.ends + LENGTHS as u32) - among_long;
        sample.shape.lengths += i64::from(weight) * i64::from(each);
        (*seen, self.ends) = (*seen + weight, self.ends + weight);
    }
}

/// The first letter that is a response to the same request, or else zero.
fn first_rival(letter: u16, requests: &Requests) -> u16 {
    let Some(symbol) = letter.checked_sub(FIRST_SYMBOL) else { return 0 };
    let request = requests.of(symbol);
    let is_rival = |&other: &Symbol| request > 0 && requests.of(other) == request;
    (0..symbol + 1).find(is_rival).map_or(0, |first| first + FIRST_SYMBOL)
}
