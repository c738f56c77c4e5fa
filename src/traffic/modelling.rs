//! From what traffic keeps to a model, and from a model to traffic that goes on from it.

use super::margins::Margins;
use super::profile::Profile;
use super::settings::{Senders, Settings};
use super::state::Traffic;
use crate::dfa::Builder;
use crate::memory::{Arena, Cells};
use crate::model::{Mode, Payload, Period, Rhythm};
use crate::{Error, Model, Result, Symbol};

impl Settings {
    /// Those that give a model of the same kind as this one.
    pub fn of(model: &Model) -> Self {
        let senders = match model.has_senders() {
            false => Senders::One,
            true if model.senders() == model.alphabet().max(model.keys().len()) => Senders::Each,
            true => Senders::Named,
        };
        let payload = if model.has_payloads() { Payload::MOST_BYTES } else { 0 };
        let (timing, tick_nanos) =
            (model.tick_nanos().is_some(), model.tick_nanos().unwrap_or(1000));
        Self { mode: model.mode(), senders, timing, tick_nanos, payload, ..Self::default() }
    }
}

impl Traffic<'_> {
    /// Gives new traffic the symbols, bursts and fields of `model`, so that even a short recording can
    /// add to it. [`Self::model_after`] then has limits that cover both, and [`Model::merge`] joins the two.
    pub fn teach(&mut self, model: &Model) -> Result<()> {
        if self.alphabet.len > 0 {
            return Err(Error::WrongOrder);
        }
        let mut keys = model.keys();
        for symbol in 0..model.alphabet().max(keys.len()) as Symbol {
            self.add_symbol(model.given_name(symbol), keys.next())?;
            self.beats.teach(symbol.into(), model.period(symbol), model.payload(symbol));
        }
        self.is_taught = true;
        Ok(())
    }

    /// Asks [`step`](Self::step) to make the automaton, so that [`model`](Self::model) then has little
    /// left to do. Until `step` has given the learner all that waits, it fails with [`Error::Busy`].
    pub fn request_model(&mut self) -> Result<()> {
        if self.settings.is_unordered() {
            return Ok(());
        } else if self.settings.mode == Mode::Stream {
            self.queue.flush();
        }
        if self.queue.ready() > 0 {
            return Err(Error::Busy);
        }
        self.learner.request_model()
    }

    /// Does the work that is due before a model can be asked for. Cases that are open count as far as
    /// they go.
    pub fn prepare_model(&mut self) -> Result<()> {
        self.queue.flush();
        self.settle()?;
        if !self.tell_requests()? {
            if self.settings.mode != Mode::Stream && !self.cases.are_all_closed() {
                return Err(Error::WrongOrder);
            }
            self.queue.leave_trace();
            self.settle()?;
            self.tell_requests()?;
        }
        Ok(())
    }

    /// The bytes that [`Self::model`] needs. It makes the automaton, and may fail as that does.
    pub fn memory_for_model(&mut self) -> Result<usize> {
        let symbols = self.alphabet.len;
        let automaton = if self.settings.is_unordered() {
            2 * Builder::memory_for(1, symbols)
        } else {
            self.prepare_model()?;
            self.pairs.memory_for(self.learner.model()?.dfa())
        };
        let (timed, searched) = self.listed();
        let timing = Arena::bytes_for::<Period>(timed) + Arena::bytes_for::<Rhythm>(timed);
        Ok(automaton + timing + Arena::bytes_for::<Payload>(searched))
    }

    /// For how many symbols a model has periods, and rules for payloads.
    fn listed(&self) -> (usize, usize) {
        let all_if = |has| if has { self.alphabet.len } else { 0 };
        (
            all_if(self.settings.timing && self.settings.mode == Mode::Stream),
            all_if(self.settings.payload > 0),
        )
    }

    /// The model of all that it has been given, part of which is written in `block`. Learning can go on
    /// afterwards. It fails as [`Learner::model`](crate::learner::Learner::model) does.
    pub fn model<'m>(&'m mut self, block: &'m mut [u32]) -> Result<Model<'m>> {
        self.assemble(None, Arena::new(block))
    }

    /// The same for traffic that has been [taught](Self::teach) this model.
    pub fn model_after<'m>(
        &'m mut self,
        taught: &Model,
        block: &'m mut [u32],
    ) -> Result<Model<'m>> {
        self.assemble(Some(taught), Arena::new(block))
    }

    pub(crate) fn assemble<'m>(
        &'m mut self,
        taught: Option<&Model>,
        arena: Arena<'m>,
    ) -> Result<Model<'m>> {
        if taught.is_some() != self.is_taught {
            return Err(Error::WrongOrder);
        }
        arena.require(self.memory_for_model()?)?;
        self.put_together(taught, arena)
    }

    /// The model with the automaton that the learner has ready, whatever has been offered since.
    #[inline(always)]
    pub(crate) fn ready_model<'m>(&'m mut self, arena: Arena<'m>) -> Result<Model<'m>> {
        self.put_together(None, arena)
    }

    /// Hands the model of a bus to `write`, as a `.dfa` file, and is of no more use. It needs no block, since
    /// it makes the model where it has searched the payloads, so a small device can learn a larger bus.
    ///
    /// Unless there are payloads and [no order](Settings::is_unordered), it fails with
    /// [`Error::InvalidSetting`] and stays as it is.
    pub fn finish(&mut self, write: impl FnMut(&[u8]) -> Result<()>) -> Result<()> {
        if !self.settings.is_unordered() || self.settings.payload == 0 || self.is_taught {
            return Err(Error::InvalidSetting);
        }
        let (payloads, rest) = self.beats.end_search(self.alphabet.len);
        let outcome =
            self.put_together_with(None, payloads, Arena::new(rest)).and_then(|it| it.save(write));
        self.make_blank();
        outcome
    }

    #[inline(never)]
    fn make_blank(&mut self) {
        *self = Self::blank();
    }

    #[inline(always)]
    fn put_together<'m>(
        &'m mut self,
        taught: Option<&Model>,
        mut arena: Arena<'m>,
    ) -> Result<Model<'m>> {
        let payloads: &mut [Payload] = arena.take(self.listed().1)?;
        payloads.iter_mut().enumerate().for_each(|(symbol, it)| *it = self.beats.payload(symbol));
        self.put_together_with(taught, payloads, arena)
    }

    fn put_together_with<'m>(
        &'m mut self,
        taught: Option<&Model>,
        payloads: &'m [Payload],
        mut arena: Arena<'m>,
    ) -> Result<Model<'m>> {
        self.note_open_silences();
        let margins = &Margins { grain: self.grain, is_taught: self.is_taught };
        let timed = self.listed().0;
        let (periods, rhythms) = (arena.take(timed)?, arena.take(timed)?);
        let profiles = self.beats.profiles.get(..self.alphabet.len).unwrap_or_default();
        fit(profiles, margins, taught, periods, rhythms);

        let Self { settings, alphabet, learner, pairs, pauses, .. } = self;
        let mut model =
            if settings.is_unordered() { loops(profiles, &mut arena)? } else { learner.model()? };
        model.mode = settings.mode;
        if settings.timing {
            let steps = pairs.steps(model.dfa(), margins, &mut arena)?;
            model.set_timing(settings.tick_nanos, steps, periods);
            model.set_rhythms(rhythms, *pauses);
        }
        model.set_payloads(payloads);
        model.set_senders(alphabet.senders.get(..alphabet.len).unwrap_or_default());
        // A learner that was restored may know numbers that have not come since.
        let covers = alphabet.len >= model.dfa().alphabet();
        if alphabet.has_keys() && covers {
            model.set_keys(alphabet.keys.as_slice());
        }
        if alphabet.has_names() && covers {
            model.set_names(&alphabet.names);
        }
        model.set_separator(&alphabet.separator);
        model.check_live().map(|()| model)
    }

    pub(super) fn note_open_silences(&mut self) {
        for slot in 0..self.cases.used() {
            if self.cases.is_open(slot) {
                self.note_silences(slot);
            }
        }
    }
}

/// Sets the limits of each symbol.
#[inline(never)]
fn fit(
    profiles: &[Profile],
    margins: &Margins,
    taught: Option<&Model>,
    periods: &mut [Period],
    rhythms: &mut [Rhythm],
) {
    let fastest = profiles.iter().filter_map(Profile::every).min().unwrap_or(margins.grain);
    let fastest = if fastest == u32::MAX { 0 } else { fastest };
    for (symbol, ((profile, period), rhythm)) in
        profiles.iter().zip(periods).zip(rhythms).enumerate()
    {
        if let Some(model) = taught.filter(|_| profile.is_taught != 0) {
            (*period, *rhythm) = profile.widened(
                margins,
                model.period(symbol as Symbol),
                model.rhythm(symbol as Symbol),
            );
        } else {
            *period = profile.period(&Margins { is_taught: false, ..*margins });
            *rhythm = profile.rhythm(period, fastest);
        }
    }
}

/// The automaton of symbols that may come in any order: one state, with a loop for each.
#[inline(never)]
fn loops<'m>(profiles: &[Profile], arena: &mut Arena<'m>) -> Result<Model<'m>> {
    let words = Builder::memory_for(1, profiles.len()) / 4;
    let (mut builder, counts) = (Builder::new(arena.take(words)?, 1)?, arena.take(words)?);
    builder.state(true)?;
    counts.fill(0);
    let seen = (0..=Symbol::MAX).zip(profiles).filter(|(_, it)| it.events > 0 || it.is_taught == 0);
    for (edge, (symbol, profile)) in seen.enumerate() {
        builder.edge(symbol, 0)?;
        counts.put(edge, profile.events);
    }
    let dfa = builder.finish()?;
    Ok(Model::counted(dfa, counts.get(..=dfa.edge_count()).unwrap_or_default()))
}
