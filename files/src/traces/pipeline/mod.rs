//! From events with fields to traces, for every source alike.
//!
//! An event is filtered, gets its symbol, and joins its case. Cases that may interleave or need
//! sorting are held in `cases` until the file ends; all others go straight to the `outlet`.

mod case;
mod cases;
mod outlet;
pub mod roles;
mod spill;
mod times;

use std::mem;

use anyhow::{Context, Result, bail, ensure};

use self::case::{Case, Claim, Kept, KeptFrame};
use self::cases::Cases;
use self::outlet::Outlet;
use self::roles::{LIFECYCLE, Roles};
use self::times::Times;
use super::assembler::{Assembler, Event, Open};
use super::fields::{Field, Row, Schema, called, join, title};
use super::filter::Tests;
use super::labels::{self, occurrences};
use super::notation::Stamp;
use super::options::Options;
use super::piece::Label;
use super::words::{Word, is_blank};
use crate::symbols::{EMPTY_TRACE, Symbols, canonical, excerpt};

pub struct Pipeline<'a, 'b> {
    options: &'b Options,
    roles: Roles,
    tests: Tests,
    times: Times<'b>,
    outlet: Outlet<'a, 'b>,
    /// The cases so far, unless events go straight on.
    held: Option<Held>,
    /// Whether the format decides what flags do not.
    is_preset: bool,
    is_sorted: bool,
    is_timed: bool,
    /// Whether the events are frames, of which no field but the identifier and the time is used.
    is_plain_bus: bool,
    /// How many gaps the source has told of, and how many of them before the last event.
    gaps: u64,
    told_gaps: u64,
    /// A field that plays no part but perhaps should, and its first value.
    telling: Option<(Field, Option<String>)>,
    no_event: String,
    no_case: String,
    /// The texts of the event at hand.
    name: String,
    case: String,
    text: String,
}

#[derive(Default)]
struct Held {
    cases: Cases,
    /// Numbered by row. The assembler numbers them anew, by trace.
    names: Symbols,
    /// Each after a mark, since a sender may be empty and a name may not.
    senders: Symbols,
}

impl<'a, 'b> Pipeline<'a, 'b> {
    /// `unit` is what the source is made of, such as "row".
    pub fn new(schema: &Schema, unit: &'static str, traces: &'a mut Assembler<'b>) -> Result<Self> {
        let (options, preset) = (traces.options, schema.preset.as_ref());
        let mut roles = Roles::choose(schema, options)?;
        let tests = Tests::new(&options.filters, schema, &roles.event)?;
        let has_use = !roles.time.is_empty() || !options.inherits("split_gap");
        let pause = options.split_gap.as_deref().filter(|_| has_use).map(str::parse).transpose()?;
        ensure!(
            pause.is_none() || !roles.time.is_empty(),
            "--split-gap needs times; name their field with --time, {}",
            schema.list()
        );
        let is_in_order = schema.keeps_order || preset.is_some() && options.time.is_empty();
        let is_sorted = !(roles.time.is_empty() || is_in_order || options.extras.at_once);
        let is_timed = is_sorted || pause.is_some() || options.extras.times;
        roles.time.retain(|_| is_timed);

        let is_grouped = preset.is_some_and(|it| it.is_grouped) && options.case.is_empty();
        let may_interleave = !roles.case.is_empty() && !is_grouped;
        let has_claims = !roles.label.is_empty() || !roles.count.is_empty();
        let is_held = is_sorted || has_claims || may_interleave && !options.extras.at_once;
        let identifier = preset.and_then(|preset| preset.identifier);
        let is_identifier = |field: &Field| Some(field.column) == identifier && field.is_whole();
        let is_plain_bus = matches!(&roles.event[..], [field] if is_identifier(field))
            && roles.sender.iter().all(is_identifier)
            && !(is_held || may_interleave || roles.holds_traces)
            && options.filters.is_empty();
        traces.source.has_frames = identifier.is_some();
        traces.source.has_cases = !roles.case.is_empty();
        traces.source.interleaves = may_interleave && !is_held;
        let is_used = |&at: &usize| tests.uses(at) || roles.all().any(|field| field.column == at);
        let telling = preset.map_or(called(&schema.names, LIFECYCLE).pop(), |it| it.telling);
        (traces.remarks.unit, traces.remarks.roles) = (unit, roles.to_string());
        Ok(Self {
            options,
            times: Times::new(schema, &roles, options)?,
            outlet: Outlet::new(traces, pause),
            held: is_held.then(Held::default),
            is_preset: preset.is_some(),
            is_sorted,
            is_timed: !roles.time.is_empty(),
            is_plain_bus,
            gaps: 0,
            told_gaps: 0,
            telling: telling.filter(|at| !is_used(at)).map(|at| (schema.whole(at), None)),
            no_event: format!("with no `{}`", title(&roles.event)),
            no_case: format!("with no `{}`", title(&roles.case)),
            name: String::new(),
            case: String::new(),
            text: String::new(),
            roles,
            tests,
        })
    }

    /// The assembler, for its line and its remarks.
    pub fn traces(&mut self) -> &mut Assembler<'b> {
        self.outlet.traces
    }

    /// Counts something in the file that is no event. `why` goes on from "skipped 3 rows".
    pub fn skip(&mut self, why: &str) {
        self.traces().remarks.skip(why);
    }

    /// Says that the recorder has lost events here.
    pub fn gap(&mut self) {
        self.gaps += 1;
    }

    /// How many fields a row needs to have all that are in use.
    pub fn reach(&self) -> usize {
        self.roles.all().chain(self.tests.fields()).map(|it| it.column + 1).max().unwrap_or(0)
    }

    /// Whether a row will be asked for this field.
    pub fn uses(&self, column: usize) -> bool {
        let telling = self.telling.iter().map(|(field, _)| field);
        self.roles.all().chain(self.tests.fields()).chain(telling).any(|it| it.column == column)
    }

    /// Takes the event on the assembler's line.
    #[inline]
    pub fn take(&mut self, row: &(impl Row + ?Sized)) -> Result<()> {
        if !self.is_plain_bus {
            return self.sift(row);
        }
        self.watch_telling(row)?;
        let (stamp, payload) = (self.stamp(row)?, row.payload());
        let after_gap = mem::replace(&mut self.told_gaps, self.gaps) != self.gaps;
        let event = Event { name: None, sender: None, payload, time: None, after_gap };
        self.outlet.push(event, stamp, &self.times)
    }

    fn sift(&mut self, row: &(impl Row + ?Sized)) -> Result<()> {
        let (roles, remarks) = (&self.roles, &mut self.outlet.traces.remarks);
        let needs_case =
            !if self.is_preset { self.options.case.is_empty() } else { roles.case.is_empty() };
        let why = if let Some(why) = self.tests.failed_by(row)? {
            why
        } else if !join(&roles.event, row, '/', self.is_preset, &mut self.name)?
            || !self.is_preset && roles.event.iter().any(|field| row.lacks(field.column))
        {
            &self.no_event
        // No field holds a tab, so no two cases can be joined to the same name.
        } else if !join(&roles.case, row, '\t', false, &mut self.case)? && needs_case {
            &self.no_case
        } else {
            return self.keep(row);
        };
        remarks.skip(why);
        Ok(())
    }

    fn keep(&mut self, row: &(impl Row + ?Sized)) -> Result<()> {
        self.watch_telling(row)?;
        let (label, count) = self.claims(row)?;
        if self.roles.holds_traces {
            return self.whole_trace(label, count);
        }
        if !self.case.is_ascii() {
            self.case = canonical(&self.case);
        }
        let stamp = self.stamp(row)?;
        join(&self.roles.sender, row, '/', false, &mut self.text)?;
        let Some(Held { cases, names, senders }) = &mut self.held else {
            let (name, sender, payload) = (Some(&*self.name), Some(&*self.text), row.payload());
            let after_gap = mem::replace(&mut self.told_gaps, self.gaps) != self.gaps;
            let event = Event { name, sender, payload, time: None, after_gap };
            self.outlet.turn_to(&self.case)?;
            return self.outlet.push(event, stamp, &self.times);
        };
        let sender = match self.roles.sender.is_empty() {
            true => 0,
            false => senders.intern(&format!("={}", self.text))?,
        };
        let (line, gaps) = (self.outlet.traces.line, self.gaps);
        let event =
            Kept::new(line, stamp.unwrap_or(Stamp::MISSING), names.intern(&self.name)?, sender);
        let payload = row.payload().filter(|_| self.options.extras.frames);
        let frame = payload.map(|&payload| KeptFrame { line, gaps, payload });
        cases.add(&self.case, event, frame.as_ref())?.claim(label, count)
    }

    #[inline]
    fn stamp(&mut self, row: &(impl Row + ?Sized)) -> Result<Option<Stamp>> {
        if !self.is_timed {
            return Ok(None);
        }
        if let [field] = &self.roles.time[..]
            && field.is_whole()
            && let Some(stamp) = row.seconds(field.column).and_then(|it| self.times.read_number(it))
        {
            return Ok(Some(stamp));
        }
        let is_needed = self.is_sorted || self.outlet.pause.is_some();
        if !join(&self.roles.time, row, '\t', false, &mut self.text)? {
            let advice = match self.is_sorted {
                true => "; --no-time keeps the order of the file",
                false if !is_needed => return Ok(None),
                false => ", and times are needed",
            };
            bail!("`{}` is empty{advice}", title(&self.roles.time));
        }
        match self.times.read(&self.text) {
            Err(error) if !is_needed && self.options.extras.times_are_optional => {
                self.outlet.do_without_time(&error);
                Ok(None)
            }
            stamp => stamp.map(Some),
        }
    }

    fn claims(&mut self, row: &(impl Row + ?Sized)) -> Result<(Claim<Label>, Claim<u64>)> {
        let (mut label, mut count) = (None, None);
        let traces = &mut *self.outlet.traces;
        if join(&self.roles.label, row, '/', false, &mut self.text)? {
            label = Some((traces.labels.read(self.text.as_bytes(), &labels::TABLE)?, traces.line));
        }
        if join(&self.roles.count, row, '/', false, &mut self.text)? {
            count = Some((occurrences(&self.text)?, traces.line));
        }
        Ok((label, count))
    }

    /// Suggests the telling field once it has a second value.
    fn watch_telling(&mut self, row: &(impl Row + ?Sized)) -> Result<()> {
        let Some((field, first)) = &mut self.telling else { return Ok(()) };
        self.text.clear();
        field.append(row, &mut self.text)?;
        if !self.text.is_empty() && *first.get_or_insert_with(|| self.text.clone()) != self.text {
            let (name, first) = (&field.title, excerpt(first.as_deref().unwrap_or_default()));
            self.outlet.traces.remarks.notes.push(format!(
                "`{name}` is both `{first}` and `{}`, and plays no part: keep one with --where \
                 {name}=VALUE, or add --event {name} to the event's field",
                excerpt(&self.text)
            ));
            self.telling = None;
        }
        Ok(())
    }

    /// Passes on the trace that the field of `--trace` holds.
    fn whole_trace(&mut self, label: Claim<Label>, count: Claim<u64>) -> Result<()> {
        let (text, traces) = (&self.name, &mut *self.outlet.traces);
        traces.open = Open::new(None);
        settle(&self.roles, &mut traces.open, label, count)?;
        let mut push = |name: &str| match name.trim() {
            "" => Ok(()),
            name => traces.push(Word::new(name.as_bytes())),
        };
        match &self.options.between {
            _ if text == EMPTY_TRACE => {}
            Some(between) => text.split(between).try_for_each(&mut push)?,
            None => {
                if let Some(sign) = [",", ";", "->"].into_iter().find(|&it| text.contains(it)) {
                    bail!(
                        "the trace `{}` has `{sign}` in it; say what stands between its symbols, \
                         with --between '{sign}' or --between ' '",
                        excerpt(text)
                    );
                }
                text.split(is_blank).try_for_each(&mut push)?;
            }
        }
        traces.end()
    }

    /// Ends every case so far. Call it at the end of the file, and where its format ends a trace.
    pub fn close(&mut self) -> Result<()> {
        let Self { roles, times, outlet, options, .. } = self;
        let Some(Held { cases, names, senders }) = &mut self.held else { return outlet.close() };
        let line = mem::take(&mut outlet.traces.line);
        cases.gather()?;
        let is_guessed = !self.is_preset && options.case.is_empty() && !roles.case.is_empty();
        ensure!(
            !is_guessed || cases.events < 4 || cases.cases < cases.events,
            "no two events have the same `{}`, so that is not the case; \
             name the right field with --case, or pass --no-case if the file is one recording",
            title(&roles.case)
        );
        let needs_sorting = self.is_sorted && !times.rise();
        let whole = needs_sorting || !roles.label.is_empty() || !roles.count.is_empty();
        let mut gaps = None;
        cases.drain(whole, |Case { name, label, count, mut events, frames, .. }, is_last| {
            outlet.traces.line = events[0].line;
            outlet.turn_to(&name)?;
            let case = || format!("case {}", excerpt(&name.replace('\t', "/")));
            let sorted = if needs_sorting { times.sort(&mut events) } else { Ok(()) };
            let settled =
                sorted.and_then(|()| settle(roles, &mut outlet.traces.open, label, count));
            if name.is_empty() { settled } else { settled.with_context(case) }?;
            for event in events {
                outlet.traces.line = event.line;
                let frame = frames.get(frames.partition_point(|frame| frame.line < event.line));
                let now = frame.map(|frame| frame.gaps);
                let whole = Event {
                    name: Some(names.name(event.name)),
                    sender: (!senders.is_empty()).then(|| &senders.name(event.sender)[1..]),
                    payload: frame.map(|frame| &frame.payload),
                    time: None,
                    after_gap: mem::replace(&mut gaps, now).is_some_and(|it| Some(it) != now),
                };
                outlet.push(
                    whole,
                    Some(event.stamp()).filter(|it| *it != Stamp::MISSING),
                    times,
                )?;
            }
            gaps = gaps.filter(|_| !is_last);
            if is_last { outlet.close() } else { Ok(()) }
        })?;
        outlet.traces.line = line;
        Ok(())
    }
}

/// Gives `open` the label and the count that its rows have claimed.
fn settle(roles: &Roles, open: &mut Open, label: Claim<Label>, count: Claim<u64>) -> Result<()> {
    let unlabelled = if roles.label.is_empty() { Label::Good } else { Label::Unknown };
    open.label = label.map_or(unlabelled, |(label, _)| label);
    ensure!(count.is_some() || roles.count.is_empty(), "`{}` is empty", title(&roles.count));
    open.count = count.map_or(1, |(count, _)| count);
    Ok(())
}
