//! The end of the pipeline: events in their final order, cut at pauses.

use std::hash::BuildHasher;
use std::mem;

use anyhow::{Error, Result};
use foldhash::HashMap;
use foldhash::quality::FixedState;

use super::times::Times;
use crate::traces::assembler::{Assembler, Event, Open};
use crate::traces::notation::{Gap, Stamp};

pub struct Outlet<'a, 'b> {
    pub traces: &'a mut Assembler<'b>,
    /// The pause at which cases are cut.
    pub pause: Option<Gap>,
    /// The case that the assembler has open, and the time of its last event.
    case: Option<String>,
    latest: Option<Stamp>,
    /// Where cases interleave and are cut at pauses, the time of the last event of each other one.
    others: HashMap<String, Stamp>,
    /// How many of those there may be before the silent ones are ended.
    room: usize,
    has_lacked_time: bool,
}

impl<'a, 'b> Outlet<'a, 'b> {
    pub fn new(traces: &'a mut Assembler<'b>, pause: Option<Gap>) -> Self {
        Self {
            traces,
            pause,
            case: None,
            latest: None,
            others: HashMap::default(),
            room: 0,
            has_lacked_time: false,
        }
    }

    /// Makes `case` the one that events go to. Unless cases interleave, the one before it ends.
    #[inline]
    pub fn turn_to(&mut self, case: &str) -> Result<()> {
        if self.case.as_deref() == Some(case) {
            return Ok(());
        }
        self.traces.end_if_begun()?;
        self.traces.open = open(case);
        let before = self.case.replace(case.to_owned());
        if self.pause.is_some() && self.traces.source.interleaves {
            self.others.extend(before.zip(self.latest));
        }
        self.latest = self.others.remove(case);
        Ok(())
    }

    /// Hands on `event`, which gets its time from `stamp`.
    #[inline(always)]
    pub fn push(&mut self, mut event: Event, stamp: Option<Stamp>, times: &Times) -> Result<()> {
        if let (Some(pause), Some(now)) = (self.pause, stamp) {
            if let Some(earlier) = self.latest.replace(now)
                && times.are_apart(earlier, now, pause)?
            {
                self.traces.cut()?;
            }
            if self.others.len() > self.room {
                self.end_silent(|latest| times.are_apart(latest, now, pause).is_ok_and(|it| it))?;
            }
        }
        let extras = &self.traces.options.extras;
        let time = stamp.filter(|_| extras.times).map(|it| times.nanos(it));
        match time {
            Some(Err(error)) if extras.times_are_optional => self.do_without_time(&error),
            time => event.time = time.transpose()?,
        }
        self.traces.push_event(event)
    }

    /// Says once why a frame has no time, since a bus is learned worse without.
    #[cold]
    pub fn do_without_time(&mut self, why: &Error) {
        if self.traces.source.has_frames && !mem::replace(&mut self.has_lacked_time, true) {
            self.traces.remarks.notes.push(format!("left times out: {why}"));
        }
    }

    /// Cuts and forgets the other cases that have paused, so that a pipe needs no more memory.
    fn end_silent(&mut self, has_paused: impl Fn(Stamp) -> bool) -> Result<()> {
        let mut silent: Vec<_> = self.others.extract_if(|_, latest| has_paused(*latest)).collect();
        silent.sort_by(|a, b| (a.1.nanos, &a.0).cmp(&(b.1.nanos, &b.0)));
        for (case, _) in silent {
            let current = mem::replace(&mut self.traces.open, open(&case));
            self.traces.cut()?;
            self.traces.open = current;
        }
        self.room = 2 * self.others.len();
        Ok(())
    }

    /// Ends the open case.
    pub fn close(&mut self) -> Result<()> {
        (self.case, self.latest) = (None, None);
        self.traces.end_if_begun()
    }
}

fn open(case: &str) -> Open {
    let mut open = Open::new((!case.is_empty()).then(|| case.replace('\t', "/")));
    open.number = FixedState::default().hash_one(case);
    open
}
