//! Arranging: a copy of the text that is the same in whichever order its records came.
//!
//! Hosts number the symbols as they come, so their numbers depend on that order too. Therefore each
//! symbol is given a *colour*, which sums up where it occurs. The records are sorted by a hash of their
//! colours, and copied with the symbols numbered anew as they then come.
//!
//! ```text
//! | colours | buckets | entries |   | literals | the symbols' own numbers | the copy |  | repeats |
//!            scratch                                      log
//! ```

use bytemuck::Zeroable;

use super::graph::{BEGIN, Graph};
use super::record::{Header, Kind};
use super::text::{Fill, Text};
use super::token::{Token, Writer};
use crate::Symbol;
use crate::learner::work::{Meter, scatter};

/// In the place of a colour, this marks the symbol's new number.
const NUMBERED: u32 = 1 << 31;

/// The symbols that are read in one step.
const BATCH: usize = 16;

/// The words of an entry: the record's key, its place, and the next entry of its bucket.
const KEY: u32 = 0;
const PLACE: u32 = 1;
const NEXT: u32 = 2;

/// Where the copy lies in the log.
#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Arranged {
    /// In words from the start of the log: the symbols' own numbers, and the copy.
    numbers: u32,
    pub start: u32,
    pub fill: Fill,
}

impl Arranged {
    /// Gives an edge the symbol's own number back. The graph's index is of no use from then on.
    pub fn restore_symbol(&self, index: u32, text: &Text, graph: &mut Graph) {
        let symbol = &mut graph.edge_mut(index).symbol;
        if *symbol < BEGIN {
            match text.words.get((text.scratch / 4 + self.numbers + u32::from(*symbol)) as usize) {
                Some(&own) => *symbol = own as Symbol,
                None => text.guard.trip(),
            }
        }
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Zeroable)]
#[repr(u8)]
enum Pass {
    #[default]
    Colour,
    Sort,
    Copy,
}

#[derive(Clone, Copy, Debug, Zeroable)]
pub(in crate::learner) struct Arrange {
    pass: Pass,
    /// A record is being read: its header and place, how far it has been read, and its hash so far.
    is_inside: bool,
    header: Header,
    record: u32,
    place: u32,
    tokens: u32,
    hash: u64,
    /// The words of the scratch that are in use, and those that are to be cleared first.
    used: u32,
    wanted: u32,
    /// One more than the highest symbol, and the symbols that have a new number.
    symbols: u32,
    numbered: u32,
    records: u32,
    /// The word that holds the link to the next entry, or zero for none. And the next bucket to copy.
    link: u32,
    bucket: u32,
    arranged: Arranged,
}

impl Arrange {
    /// Does a little. At the end it gives the copy, unless that has no room.
    #[inline(never)]
    pub fn step(
        &mut self,
        text: &mut Text,
        is_stream: bool,
        meter: &mut Meter,
    ) -> Option<Option<Arranged>> {
        text.charge(4, meter);
        let free =
            (size_of_val(text.words) - text.scratch as usize).saturating_sub(text.fill.bytes());
        if self.wanted + 3 * self.records > text.scratch / 4 || text.len() as usize > free {
            return Some(None);
        } else if self.used < self.wanted {
            text.clear_slots(&mut self.used, self.wanted);
        } else if self.is_inside {
            self.read(text, is_stream, meter);
        } else if self.pass == Pass::Sort && self.link != 0 {
            self.insert(text);
        } else if self.pass == Pass::Copy {
            let next = *text.slot(self.link);
            if next != 0 {
                (self.place, self.link) = (*text.slot(next + PLACE), next + NEXT);
                self.begin(text, is_stream);
            } else if self.bucket + 1 < self.wanted {
                (self.bucket, self.link) = (self.bucket + 1, self.bucket + 1);
            } else {
                let Arranged { start, fill, .. } = self.arranged;
                let end = 4 * start as usize + fill.bytes();
                return Some((end <= text.fill.literals as usize + free).then_some(self.arranged));
            }
        } else if self.place < text.len() {
            self.begin(text, is_stream);
        } else if self.pass == Pass::Colour {
            (self.pass, self.place) = (Pass::Sort, 0);
            self.wanted = self.symbols + 2 + 32 * self.width();
        } else {
            let numbers = text.fill.literals.div_ceil(4);
            self.arranged =
                Arranged { numbers, start: numbers + self.symbols, fill: Fill::default() };
            (self.pass, self.bucket, self.link) = (Pass::Copy, self.symbols + 1, self.symbols + 1);
        }
        None
    }

    /// The buckets come in 32 classes of so many, after one for the requests.
    fn width(&self) -> u32 {
        self.records / 32 + 1
    }

    fn begin(&mut self, text: &mut Text, is_stream: bool) {
        (self.record, self.is_inside, self.tokens) = (self.place, true, 0);
        self.header.read(text, &mut self.place);
        if is_stream && self.header.kind == Kind::Trace {
            self.header.kind = Kind::AfterGap;
        }
        self.hash = self.header.kind as u64;
        self.records += u32::from(self.pass == Pass::Colour);
        if self.pass == Pass::Copy {
            Header { level: 0, ..self.header }.write(&mut Self::writer(&mut self.arranged, text));
        }
    }

    /// Reads a few symbols, or else the record's last token.
    fn read(&mut self, text: &mut Text, is_stream: bool, meter: &mut Meter) {
        // The second number of a request is no symbol, so it comes by itself.
        let is_request = self.header.kind == Kind::Request;
        let (batch, mut place) = (&mut [0; BATCH], self.place);
        let symbols = text.symbols(&mut place, if is_request { &mut batch[..1] } else { batch });
        meter.charge(symbols.len() as u32);
        let Some(&highest) = symbols.iter().max() else { return self.end(text, is_stream) };
        if is_request && self.tokens == 1 {
        } else if u32::from(highest) >= self.symbols {
            (self.symbols, self.wanted) = (u32::from(highest) + 1, u32::from(highest) + 1);
            return;
        } else if self.pass == Pass::Colour {
            for (&symbol, position) in
                symbols.iter().zip(self.tokens ^ (self.header.kind as u32) << 28..)
            {
                let colour = text.slot(symbol.into());
                *colour = colour.wrapping_add(scatter(position)) & !NUMBERED;
            }
        } else if self.pass == Pass::Sort {
            self.hash =
                symbols.iter().fold(self.hash, |hash, &it| mix(hash, *text.slot(it.into())));
        } else {
            symbols.iter_mut().for_each(|symbol| *symbol = self.number(*symbol, text));
        }
        if self.pass == Pass::Copy {
            Self::writer(&mut self.arranged, text).symbols(symbols);
        }
        (self.place, self.tokens) = (place, self.tokens + symbols.len() as u32);
    }

    /// The new number of a symbol, which is given one if it has none.
    fn number(&mut self, symbol: Symbol, text: &mut Text) -> Symbol {
        if *text.slot(symbol.into()) & NUMBERED == 0 {
            *text.slot(symbol.into()) = NUMBERED | self.numbered;
            let word = self.arranged.numbers + self.numbered;
            if let Some(own) = text.room_for_literals().get_mut(word as usize) {
                *own = symbol.into();
            }
            self.numbered += 1;
        }
        *text.slot(symbol.into()) as Symbol
    }

    /// Reads the last token of a record.
    fn end(&mut self, text: &mut Text, is_stream: bool) {
        let token = text.token(&mut self.place);
        self.is_inside = !token.is_last();
        if self.pass == Pass::Copy {
            Self::writer(&mut self.arranged, text).token(token);
        } else if self.pass == Pass::Sort && token.is_last() {
            self.hash = mix(self.hash, u32::from(token == Token::Cut));
            // The longest recordings come first, since the others are placed among their states. The
            // symbols that have requests get the lowest numbers, since the table has room for no others.
            let class = if is_stream {
                (self.tokens | 1).leading_zeros()
            } else {
                (self.hash >> 59) as u32
            };
            let bucket = 1 + class * self.width() + (self.hash >> 32) as u32 % self.width();
            self.link =
                self.symbols + 1 + if self.header.kind == Kind::Request { 0 } else { bucket };
        }
    }

    /// Puts the record that has been read into its bucket, or passes one entry with a lower key.
    fn insert(&mut self, text: &mut Text) {
        let (next, key) = (*text.slot(self.link), self.hash as u32);
        if next != 0 && *text.slot(next + KEY) < key {
            self.link = next + NEXT;
            return;
        }
        for (field, value) in [(KEY, key), (PLACE, self.record), (NEXT, next)] {
            *text.slot(self.used + field) = value;
        }
        *text.slot(self.link) = self.used;
        (self.used, self.link) = (self.used + 3, 0);
    }

    /// Appends to the copy. What would reach the table of repeats is only counted.
    fn writer<'w>(arranged: &'w mut Arranged, text: &'w mut Text) -> Writer<'w> {
        let words = text.room_for_literals().get_mut(arranged.start as usize..);
        let bytes = bytemuck::must_cast_slice_mut(words.unwrap_or_default());
        Writer { bytes, len: &mut arranged.fill.literals }
    }
}

fn mix(hash: u64, word: u32) -> u64 {
    (hash.rotate_left(29) ^ u64::from(word)).wrapping_mul(0x9E37_79B9_7F4A_7C15)
}
