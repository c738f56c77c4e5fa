//! What is to be learned: from the flags, from what learning goes on from, and else from the files.

use anyhow::{Context, Result, ensure};
use posigram::model::{Mode, Payload};
use posigram::traffic::{self, Senders};

use super::origin::{Origin, PER, STREAM};
use super::settings::{Per, Settings};
use super::survey::{self, Survey};
use crate::live::has_senders_in_names;
use crate::remembered;
use crate::traces::Traces;

/// The field of a CAN log that has the identifier.
const ID: &str = "id";

pub struct Plan {
    pub settings: traffic::Settings,
    /// The field that tells senders apart, or nothing.
    pub per: String,
    pub has_frames: bool,
    /// Whether it is a stream only because it looks like one.
    pub is_guess: bool,
}

impl Plan {
    /// It also sets `traces` up to be read as the plan needs.
    pub fn new(flags: &Settings, origin: &Origin, traces: &mut Traces) -> Result<Self> {
        traces.options = remembered::apply(&traces.options, origin.reading(), &[PER, STREAM])?;
        let survey = Survey::of(traces);
        let plan = match (&origin.state, &origin.model) {
            (Some(state), _) => {
                let per = state.recall(PER).unwrap_or_default().to_owned();
                let mut plan = Self::given(state.settings, per, survey);
                plan.is_guess = state.recall(STREAM).is_none();
                if state.is_bare
                    && plan.settings.mode == Mode::OpenEnded
                    && flags.stream.unwrap_or(survey.is_stream)
                {
                    plan.settings.mode = Mode::Stream;
                }
                plan.agree(flags, survey)
                    .with_context(|| format!("cannot resume from {}", state.name))?
            }
            (None, Some(model)) => {
                let mut settings = traffic::Settings::of(&model.view());
                settings.risk = flags.risk.unwrap_or(settings.risk);
                if settings.senders != Senders::One && has_senders_in_names(model.symbols.names()) {
                    settings.senders = Senders::Named;
                }
                let plan = Self::given(
                    settings,
                    model.view().sender_field().unwrap_or_default().into(),
                    survey,
                );
                plan.agree(flags, survey).context("cannot go on from the model")?
            }
            (None, None) => return Self::fresh(flags, survey, traces),
        };
        plan.prepare(traces);
        Ok(plan)
    }

    fn given(settings: traffic::Settings, per: String, survey: Survey) -> Self {
        Self { settings, per, has_frames: survey.has_frames, is_guess: false }
    }

    fn fresh(flags: &Settings, survey: Survey, traces: &mut Traces) -> Result<Self> {
        let is_stream = flags.stream.unwrap_or(survey.is_stream);
        let are_identifiers =
            survey.has_frames && traces.options.event.iter().all(|field| field == ID);
        let is_bus = is_stream && are_identifiers;
        let per = match &flags.per {
            Per::Field(field) => field.as_str(),
            Per::Usual if is_bus => ID,
            _ => "",
        };
        let senders = match per {
            "" => Senders::One,
            ID if are_identifiers => Senders::Each,
            _ => Senders::Named,
        };
        let timing = flags.timing.unwrap_or(is_bus);
        let settings = traffic::Settings {
            mode: if is_stream {
                Mode::Stream
            } else if flags.open_ended {
                Mode::OpenEnded
            } else {
                Mode::Sessions
            },
            senders,
            timing,
            tick_nanos: survey::MICROSECOND,
            payload: if is_bus && (timing || senders == Senders::Each) {
                Payload::MOST_BYTES
            } else {
                0
            },
            risk: flags.risk.unwrap_or(traffic::Settings::default().risk),
        };
        let mut plan =
            Self { is_guess: flags.stream.is_none(), ..Self::given(settings, per.into(), survey) };
        plan.prepare(traces);
        // A bus may sleep for any time, and its frames are far more than a microsecond apart.
        if timing && !(is_stream && survey.has_frames) {
            plan.settings.tick_nanos = survey::tick_nanos(traces, is_stream)?;
        }
        Ok(plan)
    }

    /// Refuses flags and files with which one run would have learned something else.
    fn agree(self, flags: &Settings, survey: Survey) -> Result<Self> {
        let traffic::Settings { mode, senders, timing, risk, .. } = self.settings;
        let begun = |has: bool, flag: &str| {
            format!("it was begun {} {flag}", if has { "with" } else { "without" })
        };
        let is_stream = mode == Mode::Stream;
        ensure!(flags.stream.is_none_or(|it| it == is_stream), begun(is_stream, "--stream"));
        ensure!(!flags.open_ended || mode != Mode::Sessions, begun(false, "--open-ended"));
        ensure!(flags.timing.is_none_or(|it| it == timing), begun(timing, "--timing"));
        ensure!(flags.risk.is_none_or(|it| it == risk), begun(true, &format!("--risk {risk}")));
        let is_same = match &flags.per {
            Per::Usual => true,
            Per::Nothing => senders == Senders::One,
            Per::Field(field) => {
                *field == self.per || self.per.is_empty() && senders != Senders::One
            }
        };
        ensure!(is_same, begun(senders != Senders::One, format!("--per {}", self.per).trim_end()));
        ensure!(
            !(is_stream && self.is_guess) || flags.stream.is_some() || survey.is_stream,
            "it was begun with a stream, and these files look like sessions; \
             pass --stream if they are more of that stream, or begin again with --no-stream"
        );
        Ok(Self { is_guess: self.is_guess && flags.stream.is_none(), ..self })
    }

    /// Asks `traces` for the fields that it needs.
    fn prepare(&self, traces: &mut Traces) {
        let extras = &mut traces.options.extras;
        (extras.times, extras.frames) = (self.settings.timing, self.settings.payload > 0);
        extras.sender = (self.settings.senders == Senders::Named).then(|| self.per.clone());
    }
}
