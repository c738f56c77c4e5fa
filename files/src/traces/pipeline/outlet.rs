//! The end of the pipeline: events in their final order, cut at pauses.

use std::mem;

use anyhow::Result;
use foldhash::HashMap;

use super::notation::Stamp;
use super::times::Times;
use crate::traces::assembler::{Assembler, Open};

pub struct Outlet<'a, 'b> {
    pub traces: &'a mut Assembler<'b>,
    /// The case that the assembler has open, and the time of its last event.
    case: Option<String>,
    latest: Option<Stamp>,
    /// The cases that are under way besides, when events are handed on as they come.
    waiting: HashMap<String, (Open, Option<Stamp>, u64)>,
    switches: u64,
}

impl<'a, 'b> Outlet<'a, 'b> {
    pub fn new(traces: &'a mut Assembler<'b>) -> Self {
        Self { traces, case: None, latest: None, waiting: HashMap::default(), switches: 0 }
    }

    /// Makes `case` the one that events go to. The one before it, if still open, waits.
    pub fn turn_to(&mut self, case: &str) {
        if self.case.as_deref() == Some(case) {
            return;
        }
        let fresh = || (Open::new((!case.is_empty()).then(|| case.replace('\t', "/"))), None, 0);
        let (open, latest, _) = self.waiting.remove(case).unwrap_or_else(fresh);
        let open = mem::replace(&mut self.traces.open, open);
        let latest = mem::replace(&mut self.latest, latest);
        if let Some(name) = self.case.replace(case.to_owned()).filter(|_| open.is_under_way()) {
            self.switches += 1;
            self.waiting.insert(name, (open, latest, self.switches));
        }
    }

    pub fn push(
        &mut self,
        name: &str,
        stamp: Option<Stamp>,
        key: &str,
        times: &Times,
    ) -> Result<()> {
        let options = self.traces.options;
        let earlier = mem::replace(&mut self.latest, stamp);
        if let (Some(gap), Some(earlier), Some(later)) = (options.split_gap, earlier, stamp)
            && times.are_apart(earlier, later, gap)?
        {
            self.traces.cut()?;
        }
        let time = stamp.filter(|_| options.extras.times).map(|it| times.nanos(it));
        let time =
            time.filter(|time| time.is_ok() || !options.extras.times_are_optional).transpose()?;
        self.traces.push_event(name, time, key)
    }

    /// Ends every open case, the one that has been silent longest first.
    pub fn close(&mut self) -> Result<()> {
        if !self.waiting.is_empty() {
            let mut waiting: Vec<_> = self.waiting.drain().map(|(_, case)| case).collect();
            waiting.sort_by_key(|&(.., switch)| switch);
            for (mut open, ..) in waiting {
                mem::swap(&mut self.traces.open, &mut open);
                self.traces.end_if_begun()?;
                self.traces.open = open;
            }
        }
        (self.case, self.latest) = (None, None);
        self.traces.end_if_begun()
    }
}
