//! Checking an event: its order and its step here, and its period and payload in `beats`.

use super::state::{Breach, Monitor, Run};
use crate::live::alarm::{Alarm, Event, Kind};
use crate::live::edges::Link;
use crate::live::order::{Cursor, IN_STEP, SPOILED, UNSURE};
use crate::memory::Cells;
use crate::model::{Mode, Step};
use crate::tables::part;
use crate::{State, Symbol};

/// The symbol of a key that has none.
const NO_SYMBOL: usize = Symbol::MAX as usize;

/// What is wrong with an event, and in which state.
type Fault = Option<(Breach, State)>;

impl Monitor<'_> {
    /// Takes an event, and checks no payload. It has at most one alarm, which is for its order before
    /// anything else.
    #[inline(always)]
    pub fn push(&mut self, event: Event) -> Option<Alarm> {
        self.check_key(event.key, event.time, event.case, None);
        self.take_alarm()
    }

    /// The same with the bytes that came with it.
    #[inline(always)]
    pub fn push_frame(&mut self, event: Event, payload: &[u8]) -> Option<Alarm> {
        self.check_key(event.key, event.time, event.case, Some(payload));
        self.take_alarm()
    }

    /// The same as [`Self::push`] for an event that is known by its symbol, even if the model has keys.
    pub fn push_symbol(&mut self, symbol: Symbol, time: u32, case: u32) -> Option<Alarm> {
        self.take(symbol, time, case.into(), None)
    }

    /// The same for a case of 64 bits, and perhaps with a payload.
    #[inline]
    pub fn take(
        &mut self,
        symbol: Symbol,
        time: u32,
        case: u64,
        payload: Option<&[u8]>,
    ) -> Option<Alarm> {
        self.check_symbol(symbol, time, case, payload);
        self.take_alarm()
    }

    #[inline(always)]
    pub(crate) fn check_symbol(
        &mut self,
        symbol: Symbol,
        time: u32,
        case: u64,
        payload: Option<&[u8]>,
    ) {
        self.stranger = symbol.into();
        self.check(symbol.into(), time, case, payload);
    }

    #[inline(always)]
    pub(crate) fn check_key(&mut self, key: u32, time: u32, case: u32, payload: Option<&[u8]>) {
        self.stranger = key;
        let symbol = if self.room.has_keys {
            self.lookup.search(&self.lists.keys, key).unwrap_or(NO_SYMBOL)
        } else {
            key as usize
        };
        self.check(symbol, time, case.into(), payload);
    }

    #[cfg_attr(target_os = "none", inline(never))]
    pub(crate) fn check(&mut self, symbol: usize, time: u32, case: u64, payload: Option<&[u8]>) {
        if self.case != case || !self.is_entered {
            self.turn_to(case);
        }
        (self.symbol, self.time) = (symbol, time);
        let is_untold = self.room.mode == Mode::Stream && self.pass_time(time);
        let fault = if self.room.states > 0 {
            self.follow()
        } else if symbol < self.room.symbols {
            None
        } else {
            Some((Breach::of_order(Kind::Unknown), UNSURE))
        };
        let is_out_of_order =
            matches!(fault, Some((Breach { kind: Kind::Unknown | Kind::Unexpected, .. }, _)));
        // A period or a payload says more than one step does, but less than the order.
        match (self.check_beat(payload), fault) {
            (Some(breach), _) if !is_out_of_order => self.raise_of_beat(breach),
            (_, Some((breach, state))) if self.alarm.is_none() => self.raise(breach, state),
            _ => {}
        }
        if is_untold {
            self.tell_pause();
        }
    }

    /// Moves the sender's lane on.
    #[inline(always)]
    fn follow(&mut self) -> Fault {
        let Self { symbol, time, .. } = *self;
        let Some(sender) = self.order.edges.sender(symbol) else { return self.unknown() };
        let lane = self.slot * self.room.senders + sender;
        let cursor = self.order.cursors.get_mut(lane)?;
        let before = *cursor;
        let link = match self.order.edges.guess(before.place as usize, symbol) {
            Some(link) => *link,
            None => match self.order.edges.find(before.state(), symbol) {
                Some(link) => link,
                None => return self.search(lane),
            },
        };
        *cursor = Cursor::new(time, link.target, IN_STEP);
        let step = *self.lists.steps.get(link.edge.rank())?;
        let gap = time.wrapping_sub(before.time);
        if link.edge.is_counted() || gap < step.least || gap > step.most {
            return self.check_step(
                link,
                step,
                (before.standing() == IN_STEP && self.is_timed).then_some(gap),
            );
        }
        None
    }

    /// The same where the lane's state is not known, or has no such edge.
    #[inline(never)]
    fn search(&mut self, lane: usize) -> Fault {
        let cursor = self.order.cursors.at(lane);
        if cursor.state() == UNSURE
            && (cursor.standing() == SPOILED || self.order.narrow(lane, self.symbol, self.time))
        {
            return None;
        }
        let is_known = !self.order.edges.of(self.symbol).is_empty();
        self.go_wrong(lane, cursor.state(), if is_known { Kind::Unexpected } else { Kind::Unknown })
    }

    /// Takes a symbol that the model lacks. Among several senders, nothing says whose it is.
    #[cold]
    fn unknown(&mut self) -> Fault {
        if self.room.senders > 1 {
            return Some((Breach::of_order(Kind::Unknown), UNSURE));
        }
        let cursor =
            Some(self.order.cursors.at(self.slot)).filter(|it| it.standing() != SPOILED)?;
        self.go_wrong(self.slot, cursor.state(), Kind::Unknown)
    }

    fn go_wrong(&mut self, lane: usize, state: State, kind: Kind) -> Fault {
        if self.room.mode == Mode::Stream {
            self.order.cursors.put(lane, Cursor::ANYWHERE);
            part(self.runs, self.slot, self.patience.len()).fill(Run::NONE);
        } else {
            self.order.cursors.put(lane, Cursor::SPOILED);
        }
        Some((Breach::of_order(kind), state))
    }

    /// Takes a step that is out of its times, or out of a state whose loops are counted.
    #[inline(never)]
    fn check_step(
        &mut self,
        link: Link,
        Step { least, most, loops }: Step,
        gap: Option<u32>,
    ) -> Fault {
        let (runs, symbol) =
            (part(self.runs, self.slot, self.patience.len()), self.symbol as Symbol);
        let run = runs.get_mut(usize::from(link.source))?;
        let before = if run.symbol == symbol { run.length } else { 0 };
        *run = Run { symbol, length: before.saturating_add(1) };
        if u32::from(before) == loops {
            // Else each edge of the loop would raise its alarm.
            runs.iter_mut().for_each(|run| run.length = u16::MAX);
            return Some((
                Breach { kind: Kind::TooOften, found: loops + 1, limit: loops },
                link.source,
            ));
        }
        let gap = gap.filter(|gap| !(least..=most).contains(gap))?;
        Some((Breach::of_time(gap, least, most), link.source))
    }
}
