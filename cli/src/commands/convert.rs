//! `posigram convert`.

use std::path::PathBuf;

use anyhow::Result;

use crate::model::{Model, OutputArgs};

const EXAMPLES: &str = "\
Examples:
  posigram convert model.json -o model.svg                 draw it
  posigram convert model.json --min-count 50 -o model.svg  draw only its busy paths
  posigram convert model.json -o monitor.h                 a monitor for any C compiler
  posigram convert model.json --complete -o model.dot      for AALpy or LearnLib
  posigram convert model.dfa                               print its table";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton as .json, .dfa or .dot; `-` is standard input
    model: PathBuf,

    #[command(flatten)]
    output: OutputArgs,

    /// Give every state an edge for every symbol, by adding a state that rejects for good
    #[arg(long)]
    complete: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let outputs = args.output.prepare(std::slice::from_ref(&args.model))?;
    let model = Model::load(&args.model)?;
    outputs.write(&if args.complete { model.completed()? } else { model })
}
