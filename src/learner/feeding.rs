//! Feeding: how traces get into the log.

use super::Learner;
use super::block::Block;
use super::construction::brief::Goal;
use super::jobs::Job;
use super::knowledge::{Position, RESERVE};
use super::layout::Layout;
use super::store::record::{Header, Kind};
use super::store::token::{Token, Writer};
use super::work::Meter;
use crate::limits::check_symbol;
use crate::{Error, Result, Symbol};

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
        while let Some(&first) = rest.split_off_first() {
            self.insist_on_room(0)?;
            self.append(Token::Symbol(first), count);
            // This many more symbols would each have found room.
            let room = self.known.layout.log().saturating_sub(self.known.fill.bytes() + RESERVE);
            let now = rest.split_off(..rest.len().min(room / Token::LONGEST)).unwrap_or_default();
            self.writer().symbols(now);
            self.count(1 + now.len(), count);
        }
        self.finish_and_file(count)
    }

    /// Takes the next symbol of a good trace.
    #[inline]
    pub fn push(&mut self, symbol: Symbol) -> Result<()> {
        self.insist(|learner| learner.try_push(symbol))
    }

    /// Ends a good trace.
    pub fn end(&mut self) -> Result<()> {
        self.finish_and_file(1)
    }

    /// As [`push`](Self::push), but at once. While work is pending it fails with [`Error::Busy`]
    /// and does not take the symbol: call [`step`](Self::step), and offer the symbol again.
    #[inline]
    pub fn try_push(&mut self, symbol: Symbol) -> Result<()> {
        check_symbol(symbol)?;
        self.make_room(0)?;
        self.append(Token::Symbol(symbol), 1);
        self.count(1, 1);
        Ok(())
    }

    /// As [`end`](Self::end), but at once, like [`try_push`](Self::try_push).
    pub fn try_end(&mut self) -> Result<()> {
        self.make_room(0).map(|()| self.finish(1))
    }

    /// Says that events were lost here. What comes next is learned from once the learner has found
    /// the state again, so the gap makes no edge.
    ///
    /// An open-ended learner whose traces are never ended learns a *stream*, and the gaps part its
    /// recordings. Each is learned whole: the model reads it from some state, which need not be the start.
    ///
    /// Like [`try_push`](Self::try_push), it fails with
    /// [`Error::Busy`] while work is pending.
    pub fn try_gap(&mut self) -> Result<()> {
        // A stream begins anywhere.
        if self.known.settings.open_ended && self.known.totals.symbols == 0 {
            return Ok(());
        } else if self.known.position == Position::Inside {
            self.make_room(0)?;
            self.close(Token::Cut, 1);
        }
        self.known.position = Position::AfterGap;
        Ok(())
    }

    /// As [`try_gap`](Self::try_gap), but it first does whatever work is due.
    pub fn gap(&mut self) -> Result<()> {
        self.insist(Self::try_gap)
    }

    /// Takes back the trace that has not ended, as far as it has come since the last gap and has
    /// not been forgotten. Like [`try_push`](Self::try_push), it fails with [`Error::Busy`] while
    /// work is pending.
    pub fn try_abandon(&mut self) -> Result<()> {
        if self.known.position == Position::Inside {
            self.make_room(0)?;
            let known = &mut self.known;
            Block::new(self.block).text(known).truncate(self.agenda.index.ended);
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

    /// Whether a trace has begun and not ended.
    pub(crate) fn is_inside_trace(&self) -> bool {
        self.known.position == Position::Inside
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
        self.agenda.heed_constraints();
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
        self.agenda.heed_constraints();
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
        self.insist_on_room(bytes)?;
        self.write_permanent(kind, &mut symbols.iter().copied());
        Ok(())
    }

    /// Appends a permanent record, which has been counted and has room.
    pub(super) fn write_permanent(
        &mut self,
        kind: Kind,
        symbols: &mut dyn Iterator<Item = Symbol>,
    ) {
        let last = self.last_token();
        let writer = &mut self.writer();
        Header { kind, is_retained: true, count: 1, ..Header::default() }.write(writer);
        symbols.for_each(|symbol| writer.token(Token::Symbol(symbol)));
        writer.token(last);
        self.agenda.index.ended = self.known.fill.len();
    }

    /// Repeats a call until pending work no longer stands in its way.
    pub(super) fn insist(&mut self, mut call: impl FnMut(&mut Self) -> Result<()>) -> Result<()> {
        loop {
            match call(self) {
                Err(Error::Busy) => self.settle()?,
                outcome => return outcome,
            }
        }
    }

    /// Does all pending work. A model that cannot be made is no reason to refuse a trace.
    fn settle(&mut self) -> Result<()> {
        while self.agenda.is_pending() {
            if let Err(Error::Internal) = self.step(u32::MAX) {
                return Err(Error::Internal);
            }
        }
        Ok(())
    }

    /// Fails if work is pending, which it is from now on if the log lacks `bytes`.
    #[inline(always)]
    pub(super) fn make_room(&mut self, bytes: usize) -> Result<()> {
        if self.agenda.is_pending() {
            return Err(Error::Busy);
        } else if !self.known.has_room(bytes) {
            self.agenda.begin(Goal::Room);
            return Err(Error::Busy);
        }
        self.agenda.job = Job::Idle;
        Ok(())
    }

    /// The same, but it does the work.
    pub(super) fn insist_on_room(&mut self, bytes: usize) -> Result<()> {
        while self.make_room(bytes).is_err() {
            self.settle()?;
            if !self.known.has_room(bytes) && self.agenda.index.is_complete() {
                self.agenda.free(&mut self.known, bytes);
            }
        }
        Ok(())
    }

    /// Appends to the log. If it had no room after all, the next job fails.
    pub(super) fn writer(&mut self) -> Writer<'_> {
        let words = self.block.get_mut(self.known.layout.log_start as usize..).unwrap_or_default();
        Writer { bytes: bytemuck::must_cast_slice_mut(words), len: &mut self.known.fill.literals }
    }

    /// Appends a token to the record of a trace that occurred `count` times, which it may begin.
    #[inline]
    pub(super) fn append(&mut self, token: Token, count: u32) {
        match self.known.position {
            Position::Inside => {}
            Position::Between => self.begin_record(Kind::Trace, count),
            Position::AfterGap => self.begin_record(Kind::AfterGap, count),
        }
        self.writer().token(token);
    }

    pub(super) fn begin_record(&mut self, kind: Kind, count: u32) {
        (self.known.position, self.known.symbols_in_record) = (Position::Inside, 0);
        Header { kind, count, ..Header::default() }.write(&mut self.writer());
    }

    #[inline(always)]
    fn count(&mut self, symbols: usize, copies: u32) {
        self.known.totals.symbols += symbols as u64 * u64::from(copies);
        self.known.symbols_in_record = self.known.symbols_in_record.wrapping_add(symbols as u32);
    }

    /// Ends a trace that occurred `count` times. The log has room.
    pub(super) fn finish(&mut self, count: u32) {
        self.known.totals.traces += u64::from(count);
        self.close(self.last_token(), count);
    }

    /// Ends the open record with `token`.
    pub(super) fn close(&mut self, token: Token, count: u32) {
        self.append(token, count);
        (self.agenda.index.ended, self.known.position) = (self.known.fill.len(), Position::Between);
    }

    fn last_token(&self) -> Token {
        if self.known.settings.open_ended { Token::Cut } else { Token::END }
    }

    /// Ends a trace and files it at once, so that copies never fill a large log.
    fn finish_and_file(&mut self, count: u32) -> Result<()> {
        self.insist_on_room(0)?;
        self.finish(count);
        let block = &mut Block::new(self.block);
        let (text, meter) = (&mut block.text(&mut self.known), &mut Meter::default());
        while !self.agenda.index.step(text, meter) {
            text.guard.check()?;
        }
        block.guard.check()
    }
}
