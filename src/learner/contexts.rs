//! The job that fits the contexts of a finished model, by reading a sample of the log through it.
//!
//! A short pilot comes first, so that traffic which the states alone predict costs little.
//!
//! ```text
//! | table and counts | contexts | their tally |
//! ```

use super::store::record::{Header, Kind};
use super::store::text::Text;
use super::store::token::Token;
use super::tuning::{CONTEXT_PILOT, CONTEXT_TEXT};
use super::work::{Meter, scatter};
use crate::model::Cursor;
use crate::model::contexts::tally::{Tally, TallyRoom};
use crate::{Dfa, State, Symbol};

/// A sample has at least about so many records, however long they are.
const FEWEST_RECORDS: u64 = 64;

/// What contexts are fitted to.
pub(super) struct Sample<'a> {
    pub dfa: Dfa<'a>,
    pub text: Text<'a>,
    pub traces: u64,
    /// So many copies of a trace count as one.
    pub unit: u32,
    pub open_ended: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Step {
    #[default]
    Header,
    Skip,
    Read,
    /// The state is lost. Each is tried in turn, until one allows this symbol.
    Search(Symbol, State),
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Fit {
    step: Step,
    /// A pilot on the front of the log has shown that contexts pay.
    is_in_earnest: bool,
    /// What is being read is no fair sample of the traffic.
    is_paused: bool,
    cursor: Cursor,
    weight: u32,
    place: u32,
    /// The tokens that have been read, and the states that have been tried.
    effort: u32,
    tally: Tally,
}

impl Fit {
    /// Works until the meter runs out. Once the contexts lie at the front of `words`, it gives
    /// their length.
    pub fn run(&mut self, sample: &Sample, words: &mut [u32], meter: &mut Meter) -> Option<usize> {
        let length = sample.text.len();
        let most = if self.is_in_earnest { &CONTEXT_TEXT } else { &CONTEXT_PILOT }.count() << 10;
        let stride = u64::from(length / most).min(sample.traces / FEWEST_RECORDS) as u32 + 1;
        let room = &mut TallyRoom::new(words, (length / stride).min(most) as usize);
        while meter.is_running() {
            if let Some(written) = self.tally.written() {
                if written == 0 || length <= most || self.is_in_earnest {
                    return Some(written);
                }
                *self = Self { is_in_earnest: true, ..Self::default() };
                break;
            } else if !self.tally.is_counting() {
                meter.charge(self.tally.step(room));
            } else if self.place >= length || self.effort > most {
                self.tally.finish();
            } else {
                sample.text.charge(4, meter);
                self.step = self.read(sample, stride, room);
            }
        }
        None
    }

    /// Reads a header or a token. One trace in `stride` is counted.
    fn read(&mut self, sample: &Sample, stride: u32, room: &mut TallyRoom) -> Step {
        let (text, place) = (&sample.text, &mut self.place);
        let symbol = match self.step {
            Step::Header => return self.begin(sample, stride),
            Step::Skip => return if text.skip(place) { Step::Header } else { Step::Skip },
            Step::Search(symbol, state) => {
                self.effort += 1;
                return match sample.dfa.next(state, symbol) {
                    None if usize::from(state) + 1 < sample.dfa.states() => {
                        Step::Search(symbol, state + 1)
                    }
                    target => {
                        self.cursor = target.map_or(Cursor::UNKNOWN, Cursor::at);
                        Step::Read
                    }
                };
            }
            Step::Read => match text.token(place) {
                Token::END if sample.open_ended => return Step::Header,
                Token::Symbol(symbol) => symbol,
                Token::Cut => return Step::Header,
                token => {
                    self.is_paused = token == Token::Pause;
                    return Step::Read;
                }
            },
        };
        self.effort += 1;
        let weight = if self.is_paused { 0 } else { self.weight };
        match self.tally.count(room, (sample.dfa, &mut self.cursor), symbol, weight) {
            _ if Token::Symbol(symbol).is_last() => Step::Header,
            true => Step::Read,
            false => Step::Search(symbol, 0),
        }
    }

    fn begin(&mut self, sample: &Sample, stride: u32) -> Step {
        let luck = (scatter(self.place) >> 8) % stride;
        let header = Header::at(&sample.text, &mut self.place);
        let copies = (header.count / sample.unit.max(1)).max(1);
        // The pilot takes every record that it comes to, with its share of the later copies.
        let sure = u32::from(!self.is_in_earnest);
        (self.weight, self.is_paused) = (sure + (copies - sure + luck) / stride, header.is_paused);
        if !header.kind.is_good() || self.weight == 0 {
            return Step::Skip;
        } else if header.kind == Kind::Fragment {
            // It names a state of the graph, which the model numbers otherwise.
            sample.text.token(&mut self.place);
        }
        self.cursor = if header.kind == Kind::Trace { Cursor::START } else { Cursor::UNKNOWN };
        Step::Read
    }
}
