//! The flags of `examples/firmware/run`.

use std::path::PathBuf;

use clap::{Parser, ValueEnum};
use posigram_board::board::Board;
use posigram_cli::denis;
use posigram_cli::models::OutputArgs;
use posigram_files::memory;
use posigram_files::traces::Traces;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Method {
    /// Statistical state merging
    Default,
    /// Denis's algorithms T and A
    Denis,
}

/// Sends traces to an emulated board, and prints the model that it learns as JSON
///
/// Flash, RAM, stack and instruction counts go to standard error. The exit status is 1 if the
/// board rejects a trace that it watches, and 2 after an error.
#[derive(Parser)]
#[command(name = "examples/firmware/run", bin_name = "examples/firmware/run")]
#[command(mut_arg("outputs", |arg| arg.default_value("-").help(
    "Write the model to OUT, in a format of `posigram convert`; `-` prints JSON"
)))]
pub struct Args {
    pub board: Board,

    #[command(flatten)]
    pub output: OutputArgs,

    /// The size of the learner's block [default: 12KiB, or for a live bus all the RAM that is left]
    #[arg(long, value_name = "SIZE", value_parser = memory::parse_size)]
    pub memory: Option<usize>,

    /// After learning, watch these traces
    #[arg(long, value_name = "FILE")]
    pub watch: Vec<PathBuf>,

    /// Watch the rest of TRACES once the chance of rejecting a good trace, or event, is down to this
    #[arg(long, value_name = "CHANCE", value_parser = parse_chance, allow_negative_numbers = true)]
    pub trust: Option<f32>,

    /// Where a trace stops says nothing: accept every start of an accepted trace
    #[arg(long)]
    pub open_ended: bool,

    /// Resume from FILE if it exists, and save the board's snapshot there, as `posigram learn` does
    #[arg(long, value_name = "FILE")]
    pub state: Option<PathBuf>,

    /// Run the firmware that is written in Rust
    #[arg(long)]
    pub rust: bool,

    /// Learn nothing: put MODEL in the flash of a firmware that only watches, and watch TRACES
    #[arg(long, conflicts_with_all =
        ["memory", "watch", "trust", "open_ended", "state", "rust", "method", "outputs", "print"])]
    pub model: Option<PathBuf>,

    /// The learning method
    #[arg(long, default_value = "default")]
    pub method: Method,

    /// Also list each function's instructions, stack and flash
    #[arg(short, long)]
    pub verbose: bool,

    #[command(flatten)]
    pub traces: Traces,

    #[command(flatten)]
    pub denis: denis::LearnArgs,

    #[command(flatten)]
    pub live: Live,
}

impl Args {
    pub fn memory(&self) -> usize {
        self.memory.unwrap_or(12 << 10)
    }
}

fn parse_chance(text: &str) -> Result<f32, &'static str> {
    let chance = text.parse().ok().filter(|&chance| chance > 0.0 && chance < 1.0);
    chance.ok_or("it must be a number between 0 and 1, such as 0.001")
}

#[derive(clap::Args)]
#[command(next_help_heading = "A live bus")]
pub struct Live {
    /// Send events at their times, with no flow control [default: for a CAN log with no cases]
    #[arg(long)]
    pub stream: bool,

    /// Learn a machine for each `id`, `source` or `pgn` of a CAN log [default: id]
    #[arg(long, value_name = "FIELD", conflicts_with = "model")]
    pub per: Option<String>,

    /// Learn a CAN log as one stream
    #[arg(long, conflicts_with_all = ["model", "per"])]
    pub no_per: bool,

    /// Also learn timing [default: for a CAN log]
    #[arg(long, conflicts_with = "model")]
    pub timing: bool,

    /// Learn no timing
    #[arg(long, conflicts_with_all = ["model", "timing"])]
    pub no_timing: bool,

    /// The events in a second, where the file has no times
    #[arg(long, default_value_t = 1000, value_parser = clap::value_parser!(u32).range(1..))]
    pub rate: u32,

    /// The most edges that the board's monitor has room for [default: 128, or 48 on the microbit with timing]
    #[arg(long)]
    pub edges: Option<u32>,
}
