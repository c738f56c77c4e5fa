//! What can be chosen in learning from files.

use std::path::PathBuf;

/// What tells senders apart.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Per {
    /// The identifier in a CAN log with no cases, and otherwise nothing.
    #[default]
    Usual,
    /// Nothing.
    Nothing,
    /// This field.
    Field(String),
}

/// The flags of `posigram learn`. What is left open follows from the state or the model that learning
/// goes on from, or else from the files.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// Where a trace stops says nothing.
    pub open_ended: bool,
    /// Whether the traffic has no start and no end.
    pub stream: Option<bool>,
    /// What tells senders apart.
    pub per: Per,
    /// Whether to learn limits on times and loops.
    pub timing: Option<bool>,
    /// Whether to leave noise out, and its share of the events if that is known.
    pub noise: Option<Option<f32>>,
    /// What stands between request and response, for a Mealy machine.
    pub mealy: Option<String>,
    /// The most states of the model.
    pub max_states: Option<usize>,
    /// The learner's risk.
    pub risk: Option<f32>,
    /// The bytes in the learner's block.
    pub memory: Option<usize>,
    /// A file to resume from if it exists, and to save all that is known in.
    pub state: Option<PathBuf>,
    /// Models and states to go on from.
    pub from: Vec<PathBuf>,
    /// Traces that the model must reject, besides those that the files label bad.
    pub bad: Vec<Vec<String>>,
}

/// What learning has to tell while it runs.
#[derive(Clone, Copy, Debug)]
pub enum News<'a> {
    /// A line of its summary, or a warning.
    Note(&'a str),
    /// How far the making of the model has come, in thousandths.
    Progress(u32),
}
