//! Feeding: how traces get into the log.

use super::Learner;
use super::construction::brief::Goal;
use super::jobs::Job;
use super::knowledge::{Knowledge, Position};
use super::layout::Layout;
use super::store::index::{Build, File, extend};
use super::store::record::{Header, Kind};
use super::store::text::{Token, Writer};
use super::work::{Checked, Fault, Meter, Table};
use crate::limits::check_symbol;
use crate::{Error, Result, Symbol};

/// The work that ending a trace may do at once. It is enough to file a trace of some thirty symbols.
const AT_ONCE: i32 = 10;

impl Learner<'_> {
    /// Takes a good trace, or the rest of one. If a symbol is out of range, none is taken.
    pub fn feed(&mut self, trace: &[Symbol]) -> Result<()> {
        self.take(trace, 1)
    }

    /// Takes a good trace that occurred `count` times. Inside a trace it fails with
    /// [`Error::WrongOrder`].
    pub fn feed_counted(&mut self, trace: &[Symbol], mut count: u32) -> Result<()> {
        if self.known.position != Position::Between {
            return Err(Error::WrongOrder);
        }
        trace.iter().try_for_each(|&symbol| check_symbol(symbol))?;
        while count > 0 {
            let copies = count.min(Header::MOST_COUNT);
            self.take(trace, copies)?;
            count -= copies;
        }
        Ok(())
    }

    fn take(&mut self, trace: &[Symbol], count: u32) -> Result<()> {
        check_symbol(trace.iter().copied().max().unwrap_or(0))?;
        let mut rest = trace;
        while !rest.is_empty() {
            self.insist(|learner| learner.make_room(0))?;
            self.open(count)?;
            // This many symbols would each have found room.
            let room = self
                .known
                .layout
                .log()
                .saturating_sub(self.known.fill.bytes() + super::knowledge::RESERVE);
            let (now, later) =
                rest.split_at_checked(room / Token::LONGEST + 1).unwrap_or((rest, &[]));
            self.append(now)?;
            self.count(now.len(), count);
            rest = later;
        }
        self.insist(|learner| learner.finish(count))?;
        self.settle()
    }

    /// Takes the next symbol of a good trace.
    #[inline]
    pub fn push(&mut self, symbol: Symbol) -> Result<()> {
        self.insist(|learner| learner.try_push(symbol))
    }

    /// Ends a good trace.
    pub fn end(&mut self) -> Result<()> {
        self.insist(Self::try_end)?;
        self.settle()
    }

    /// As [`push`](Self::push), but at once. While work is pending it fails with [`Error::Busy`]
    /// and does not take the symbol: call [`step`](Self::step), and offer the symbol again.
    #[inline(always)]
    pub fn try_push(&mut self, symbol: Symbol) -> Result<()> {
        check_symbol(symbol)?;
        self.make_room(0)?;
        self.open(1)?;
        match Token::short(symbol) {
            Some(byte) => self.append_byte(byte)?,
            None => self.append(&[symbol])?,
        }
        self.count(1, 1);
        Ok(())
    }

    /// As [`end`](Self::end), but at once, like [`try_push`](Self::try_push). It may leave work.
    pub fn try_end(&mut self) -> Result<()> {
        self.finish(1)
    }

    /// Says that events were lost here. What comes next is learned from once the learner has found
    /// the state again, so the gap makes no edge. Like [`try_push`](Self::try_push), it fails with
    /// [`Error::Busy`] while work is pending.
    pub fn try_gap(&mut self) -> Result<()> {
        // A stream begins anywhere.
        if self.known.settings.open_ended && self.known.totals.symbols == 0 {
            return Ok(());
        } else if self.known.position == Position::Inside {
            self.make_room(0)?;
            self.close(Token::Cut)?;
        }
        self.known.position = Position::AfterGap;
        Ok(())
    }

    /// As [`try_gap`](Self::try_gap), but it first does whatever work is due.
    pub fn gap(&mut self) -> Result<()> {
        self.insist(Self::try_gap)?;
        self.settle()
    }

    /// Takes back the trace that has not ended, as far as it has come since the last gap and has
    /// not been forgotten. Like [`try_push`](Self::try_push), it fails with [`Error::Busy`] while
    /// work is pending.
    pub fn try_abandon(&mut self) -> Result<()> {
        if self.known.position == Position::Inside {
            self.make_room(0)?;
            let known = &mut self.known;
            known
                .layout
                .log_and_table(self.block, &mut known.fill)?
                .0
                .truncate(known.index.last)?;
            known.totals.symbols =
                known.totals.symbols.saturating_sub(known.symbols_in_record.into());
        }
        self.known.position = Position::Between;
        Ok(())
    }

    /// As [`try_abandon`](Self::try_abandon), but it first does whatever work is due.
    pub fn abandon(&mut self) -> Result<()> {
        self.insist(Self::try_abandon)
    }

    /// Takes a trace that the model must reject. It also helps to keep states apart.
    ///
    /// Bad traces are never forgotten, so when they would fill their share of the block this fails
    /// with [`Error::BlockTooSmall`]. Inside a good trace it fails with [`Error::WrongOrder`]. If
    /// the trace is also good, [`model`](Self::model) fails with [`Error::ConflictingLabels`].
    pub fn feed_bad(&mut self, trace: &[Symbol]) -> Result<()> {
        trace.iter().try_for_each(|&symbol| check_symbol(symbol))?;
        if self.known.position != Position::Between {
            return Err(Error::WrongOrder);
        } else if trace.is_empty() && self.known.settings.open_ended {
            // The empty trace is a prefix of every good one.
            return Err(Error::ConflictingLabels);
        }
        self.keep_for_ever(Kind::Bad, trace)?;
        self.known.totals.bad_traces += 1;
        self.agenda.heed_constraints(&mut self.known);
        Ok(())
    }

    /// Says that `symbol` stands for a response to the request with this number, which makes the
    /// model a Mealy machine: no state has two symbols of one request. Do it once for each symbol,
    /// best before it is fed.
    ///
    /// It fails as [`feed_bad`](Self::feed_bad) does. The room that it needs grows with the highest
    /// symbol, so number them densely. If two good traces have the same requests and different
    /// responses, [`model`](Self::model) fails with [`Error::ConflictingResponses`].
    ///
    /// ```
    /// # use posigram::learner::{Learner, Settings};
    /// let (login, read) = (0, 1);
    /// let (login_ok, read_denied, read_data) = (0, 1, 2);
    /// let mut block = [0; 1024];
    /// let mut learner = Learner::new(&mut block, Settings::default())?;
    /// for (symbol, request) in [(login_ok, login), (read_denied, read), (read_data, read)] {
    ///     learner.set_request(symbol, request)?;
    /// }
    /// learner.feed(&[read_denied, read_denied, login_ok, read_data, read_data])?;
    /// assert!(!learner.model()?.dfa().accepts(&[read_data]));
    /// # Ok::<(), posigram::Error>(())
    /// ```
    pub fn set_request(&mut self, symbol: Symbol, request: Symbol) -> Result<()> {
        check_symbol(symbol.max(request))?;
        let fits = |layout: Layout| layout.room_for_requests() > symbol.into();
        if self.known.position == Position::Inside {
            return Err(Error::WrongOrder);
        } else if !fits(self.known.layout) {
            return Err(Error::BlockTooSmall { needed: Layout::smallest(&fits) });
        }
        self.keep_for_ever(Kind::Request, &[symbol, request])?;
        self.known.requests = self.known.requests.max(symbol + 1);
        self.agenda.heed_constraints(&mut self.known);
        Ok(())
    }

    /// Appends a record that is never forgotten.
    fn keep_for_ever(&mut self, kind: Kind, symbols: &[Symbol]) -> Result<()> {
        let bytes = symbols
            .iter()
            .fold(Header::SHORTEST + 1, |bytes, &s| bytes.saturating_add(Token::Symbol(s).len()));
        let all = bytes.saturating_add(self.known.totals.permanent_bytes as usize);
        if all > self.known.layout.room_for_permanent() {
            return Err(Error::BlockTooSmall {
                needed: Layout::smallest(&|layout| layout.room_for_permanent() >= all),
            });
        }
        // Compaction leaves room for all permanent records, so it is told of this one first.
        self.settle()?;
        self.known.totals.permanent_bytes = all as u32;
        self.insist(|learner| learner.make_room(bytes))?;
        self.write_permanent(kind, &mut symbols.iter().copied())
    }

    /// Appends a permanent record, which has been counted and has room.
    #[inline(never)]
    pub(super) fn write_permanent(
        &mut self,
        kind: Kind,
        symbols: &mut dyn Iterator<Item = Symbol>,
    ) -> Result<()> {
        let header = Header { kind, is_retained: true, count: 1, ..Header::default() };
        let known = &mut self.known;
        let (log, _) = &mut known.layout.log_and_table(self.block, &mut known.fill)?;
        header.write(&mut log.writer())?;
        for symbol in symbols {
            log.append(Token::Symbol(symbol))?;
        }
        Ok(log.append(if known.settings.open_ended { Token::Cut } else { Token::End })?)
    }

    /// Repeats a call until pending work no longer stands in its way.
    #[inline]
    pub(super) fn insist(&mut self, mut call: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            match call(self) {
                Err(Error::Busy) => self.settle()?,
                outcome => return outcome,
            }
        }
    }

    /// Does all pending work. A model that cannot be made is no reason to refuse a trace.
    #[inline]
    fn settle(&mut self) -> Result<()> {
        while self.agenda.is_pending() {
            if let Err(Error::Internal) = self.step(u32::MAX) {
                return Err(Error::Internal);
            }
        }
        Ok(())
    }

    /// Fails if work is pending, which it is from now on if the log lacks `bytes` or its index.
    #[inline(always)]
    pub(super) fn make_room(&mut self, bytes: usize) -> Result<()> {
        if matches!(self.agenda.job, Job::Idle)
            && self.known.index.is_built()
            && self.known.has_room(bytes)
        {
            return Ok(());
        }
        self.begin_making_room(bytes)
    }

    #[inline(never)]
    fn begin_making_room(&mut self, bytes: usize) -> Result<()> {
        let known = &mut self.known;
        if self.agenda.is_pending() {
        } else if known.has_room(bytes) {
            self.agenda.job = Job::Index(Build::default());
        } else {
            let length = known.layout.log_and_table(self.block, &mut known.fill)?.0.len();
            let is_compressible =
                length as usize <= known.layout.longest_text() && bytes < known.layout.log() / 16;
            self.agenda.begin(Goal::Room, known, is_compressible);
        }
        Err(Error::Busy)
    }

    /// Begins a record, unless one is open.
    #[inline(always)]
    fn open(&mut self, count: u32) -> Checked {
        match self.known.position {
            Position::Inside => Ok(()),
            Position::Between => self.begin_record(Kind::Trace, count),
            Position::AfterGap => self.begin_record(Kind::AfterGap, count),
        }
    }

    pub(super) fn begin_record(&mut self, kind: Kind, count: u32) -> Checked {
        let known = &mut self.known;
        let (log, _) = &mut known.layout.log_and_table(self.block, &mut known.fill)?;
        (known.index.last, known.index.hash) = (log.len(), 0);
        (known.position, known.symbols_in_record) = (Position::Inside, 0);
        Header { kind, count, ..Header::default() }.write(&mut log.writer())
    }

    /// Appends a symbol of one byte, in the fewest instructions.
    #[inline(always)]
    fn append_byte(&mut self, byte: u8) -> Checked {
        let Knowledge { layout, fill, index, .. } = &mut self.known;
        let bytes: &mut [u8] = bytemuck::must_cast_slice_mut(self.block);
        *bytes.item_mut(layout.starts()[1] + fill.literals)? = byte;
        fill.literals += 1;
        index.hash = extend(index.hash, Token::Symbol(byte.into()));
        Ok(())
    }

    #[inline(never)]
    pub(super) fn append(&mut self, symbols: &[Symbol]) -> Checked {
        let known = &mut self.known;
        let (mut len, mut hash) = (known.fill.literals, known.index.hash);
        let words = self.block.get_mut(known.layout.starts()[1] / 4..).ok_or(Fault)?;
        let writer = &mut Writer { bytes: bytemuck::must_cast_slice_mut(words), len: &mut len };
        for &symbol in symbols {
            hash = extend(hash, Token::Symbol(symbol));
            Token::Symbol(symbol).write(writer)?;
        }
        (known.fill.literals, known.index.hash) = (len, hash);
        Ok(())
    }

    #[inline(always)]
    fn count(&mut self, symbols: usize, copies: u32) {
        self.known.totals.symbols += symbols as u64 * u64::from(copies);
        self.known.symbols_in_record = self.known.symbols_in_record.wrapping_add(symbols as u32);
    }

    #[inline(always)]
    fn finish(&mut self, count: u32) -> Result<()> {
        self.make_room(0)?;
        self.open(count)?;
        self.close(if self.known.settings.open_ended { Token::Cut } else { Token::End })?;
        self.known.totals.traces += u64::from(count);
        Ok(())
    }

    /// Ends the open record, and begins to file it.
    fn close(&mut self, token: Token) -> Checked {
        let known = &mut self.known;
        let (log, table) = &mut known.layout.log_and_table(self.block, &mut known.fill)?;
        log.append(token)?;
        (known.index.hash, known.position) = (extend(known.index.hash, token), Position::Between);
        let mut file = File::default();
        let meter = &mut Meter::default();
        meter.allow(AT_ONCE);
        if !file.run(&mut known.index, (log, table, known.layout.places()), meter)? {
            (self.agenda.job, self.agenda.goal) = (Job::File(file), Goal::Room);
        }
        Ok(())
    }
}
