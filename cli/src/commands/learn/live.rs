//! The flags for live traffic, and how a stream is told from sessions and fed.

use anyhow::{Result, anyhow, ensure};
use posigram::Symbol;
use posigram::learner::Learner;
use posigram::model::Mode;
use posigram_files::live::keys_of;
use posigram_files::memory::advise;
use posigram_files::model::Model;
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Label, Piece, Reading, Traces};

use crate::console;

/// A lone trace with so many events is a stream.
const LONG: usize = 100;

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// The traffic has no start and no end, and a monitor may join it anywhere [default: for one long
    /// trace, or a capture with no cases]
    #[arg(long, help_heading = HEADING)]
    stream: bool,

    /// Take every trace as a whole session, even one long trace or a capture with no cases
    #[arg(long, conflicts_with = "stream", help_heading = HEADING)]
    no_stream: bool,

    /// Learn a machine for each value of FIELD, such as `source` or `id`, all in one model
    #[arg(long, value_name = "FIELD", conflicts_with_all = ["state", "mealy"], help_heading = HEADING)]
    pub per: Option<String>,

    /// Also learn how long each step takes, and how often a loop runs
    #[arg(long, conflicts_with = "state", help_heading = HEADING)]
    pub timing: bool,
}

const HEADING: &str = "Live traffic";

impl Args {
    pub fn any_given(&self) -> bool {
        self.stream || self.per.is_some() || self.timing
    }

    /// Whether a new learner is to learn a stream.
    pub fn is_stream(&self, traces: &Traces) -> bool {
        self.stream || !self.no_stream && looks_like_a_stream(traces)
    }

    /// The same for `learner`, which may have been resumed. One that began with sessions goes on so.
    pub fn confirm(&self, is_stream: bool, learner: &Learner) -> Result<bool> {
        let can_be = learner.settings().open_ended;
        ensure!(can_be || !self.stream, "the file of --state was begun without --stream");
        Ok(is_stream && can_be)
    }

    /// Tells `model` what it was learned from, and the user too.
    pub fn complete(&self, model: &mut Model, is_stream: bool, traces: &Traces) -> Result<()> {
        if is_stream {
            *model = model.with(model.view().with_mode(Mode::Stream))?;
            let guess = if self.stream { "" } else { "; --no-stream takes it as whole sessions" };
            console::note(format_args!("This is a stream, with no start and no end{guess}."));
        }
        if (is_stream || self.any_given()) && traces.are_frames() {
            let keys = keys_of(&model.symbols).unwrap_or_default();
            *model = model.with(model.view().with_keys(&keys)?)?;
        }
        Ok(())
    }
}

/// Reads no further than it takes to tell. An error is left for the real reading to report.
fn looks_like_a_stream(traces: &Traces) -> bool {
    let (are_frames, mut events, mut verdict) = (traces.are_frames(), 0, None);
    let readings = traces.for_each_event(&mut Symbols::default(), |piece| {
        let Piece { place, label, count, .. } = piece;
        let is_one = place.trace == 1 && !place.is_cut && label == Label::Good && count == 1;
        if !is_one || are_frames || traces.paths.len() > 1 && place.case.is_some() {
            verdict = Some(is_one && are_frames && place.case.is_none());
            return Err(anyhow!("that is enough to tell"));
        }
        events += piece.symbols.len();
        Ok(())
    });
    let is_capture = |reading: &Reading| reading.is_capture() && !reading.has_cases();
    let is_long = traces.paths.len() == 1 && events >= LONG;
    verdict.unwrap_or(readings.is_ok_and(|readings| is_long || readings.iter().all(is_capture)))
}

/// Feeds the recordings of a stream, each after a gap. One that follows only short ones, or shares
/// no symbol with those before, might never be placed among them, so it begins at the start.
pub struct Feeder {
    /// The symbols below this were in earlier recordings.
    known: usize,
    /// The recording so far, while it has had none of those.
    held: Option<Vec<Symbol>>,
    /// Its events so far, and whether some recording has been long.
    events: usize,
    has_long: bool,
}

impl Feeder {
    /// The learner has been fed the symbols below `known`.
    pub fn new(known: usize) -> Self {
        Self { known, held: None, events: 0, has_long: known > 0 }
    }

    /// `symbols` are those of `piece`, as the learner numbers them.
    pub fn take(&mut self, learner: &mut Learner, piece: Piece, symbols: &[Symbol]) -> Result<()> {
        ensure!(piece.label == Label::Good, "--stream takes only traces that are labelled good");
        if piece.first {
            learner.gap().map_err(advise)?;
            if !self.has_long {
                learner.abandon().map_err(advise)?;
            }
            (self.held, self.events) = (self.has_long.then(Vec::new), 0);
        }
        self.events += symbols.len();
        self.has_long |= self.events >= LONG;
        let is_apart = symbols.iter().all(|&symbol| usize::from(symbol) >= self.known);
        if piece.last {
            self.known = self.known.max(piece.names.len());
        }
        match &mut self.held {
            Some(held) if is_apart && !piece.last => {
                held.extend(symbols);
                return Ok(());
            }
            Some(_) if is_apart => learner.abandon().map_err(advise)?,
            _ => {}
        }
        let held = self.held.take().unwrap_or_default();
        held.iter().chain(symbols).try_for_each(|&symbol| learner.push(symbol)).map_err(advise)
    }
}
