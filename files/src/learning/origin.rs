//! What learning goes on from: the file of `--state`, and those of `--from`.
//!
//! A state is a snapshot of traffic. If models were merged into what it has learned, their union follows
//! it as a `.dfa` file. The library ignores that, so a device can resume from the file too.

use std::io::ErrorKind;
use std::path::Path;

use anyhow::{Context, Result};
use posigram::learner::Learner;
use posigram::model::Mode;
use posigram::traffic::{self, Room, Traffic};

use super::settings::Settings;
use crate::files;
use crate::memory::{self, advise};
use crate::model::{Document, Model};
use crate::remembered;

/// What a state remembers besides the options of the readers: the field of its senders, and that it was
/// told to be a stream.
pub const PER: &str = "per";
pub const STREAM: &str = "stream";

/// A snapshot, and what it says of itself.
pub struct State {
    pub name: String,
    pub bytes: Vec<u8>,
    pub settings: traffic::Settings,
    /// Whether it is of a learner alone, and so cannot tell a stream from open-ended traces.
    pub is_bare: bool,
    pub reading: String,
    merged: Option<Model>,
}

impl State {
    fn new(path: &Path, bytes: Vec<u8>, memory: usize) -> Result<Self> {
        let saved = traffic::Settings::saved(&bytes)?;
        let settings = match saved {
            Some(settings) => settings,
            None => {
                let own = Learner::restore(&mut memory::block(memory)?, &bytes)
                    .map_err(advise)?
                    .settings();
                let mode = if own.open_ended { Mode::OpenEnded } else { Mode::Sessions };
                traffic::Settings { mode, risk: own.risk, ..Default::default() }
            }
        };
        let rest = &bytes[Traffic::snapshot_length(&bytes)?..];
        let merged = (saved.is_some() && rest.starts_with(b"PDFA"))
            .then(|| Model::parse(rest))
            .transpose()?;
        let (name, reading) = (files::input_name(path), Traffic::saved_reading(&bytes)?.to_owned());
        Ok(Self { name, bytes, settings, is_bare: saved.is_none(), reading, merged })
    }

    /// The value that it remembers under this name.
    pub fn recall(&self, name: &str) -> Option<&str> {
        remembered::pairs(&self.reading).find(|pair| pair.0 == name).map(|pair| pair.1)
    }

    fn model(&self, memory: usize) -> Result<Model> {
        let room = &Room::ample(memory);
        let mut block = memory::block(Traffic::memory_for(&self.settings, room))?;
        let mut traffic =
            Traffic::restore(&mut block, &self.settings, room, &self.bytes).map_err(advise)?;
        let mut block = memory::block(traffic.memory_for_model().map_err(advise)?)?;
        Model::copy(
            traffic.model(&mut block)?.with_sender_field(self.recall(PER).unwrap_or_default()),
        )
    }
}

/// The first state is resumed. All else is merged into one model.
#[derive(Default)]
pub struct Origin {
    pub state: Option<State>,
    pub model: Option<Model>,
}

impl Origin {
    pub fn load(settings: &Settings, memory: usize) -> Result<Self> {
        let mut origin = Self::default();
        if let Some(path) = &settings.state {
            let resumed = match std::fs::read(path) {
                Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
                bytes => bytes
                    .map_err(Into::into)
                    .and_then(|bytes| origin.add_state(path, bytes, memory)),
            };
            resumed.with_context(|| format!("cannot resume from {}", files::input_name(path)))?;
        }
        for path in &settings.from {
            let added = files::read(path).map_err(Into::into).and_then(|bytes| {
                match bytes.starts_with(b"PGSN") {
                    true => origin.add_state(path, bytes, memory),
                    false => origin.add_model(Document::parse(&bytes, path)?.automaton()?),
                }
            });
            added.with_context(|| format!("cannot go on from {}", files::input_name(path)))?;
        }
        Ok(origin)
    }

    fn add_state(&mut self, path: &Path, bytes: Vec<u8>, memory: usize) -> Result<()> {
        let mut state = State::new(path, bytes, memory)?;
        state.merged.take().map(|model| self.add_model(model)).transpose()?;
        match self.state {
            Some(_) => self.add_model(state.model(memory)?)?,
            None => self.state = Some(state),
        }
        Ok(())
    }

    fn add_model(&mut self, model: Model) -> Result<()> {
        self.model = Some(match self.model.take() {
            Some(earlier) => earlier.merge(&model)?,
            None => model,
        });
        Ok(())
    }

    /// How the input of either was read.
    pub fn reading(&self) -> &str {
        let of_model = || self.model.as_ref().map_or("", |model| model.view().reading_text());
        self.state.as_ref().map_or_else(of_model, |state| &state.reading)
    }
}
