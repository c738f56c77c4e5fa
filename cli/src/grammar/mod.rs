//! `posigram grammar`, and grammars as models.

use anyhow::{Result, bail};
use serde_json::Value;

use crate::language::Language;
use crate::traces::Traces;

/// The arguments of `posigram grammar`.
#[derive(clap::Args, Debug)]
pub struct Args {
    #[command(flatten)]
    examples: Traces,
}

/// Runs `posigram grammar`.
pub fn run(args: Args) -> Result<()> {
    bail!("no grammar can be learned from {:?} in this build", args.examples.paths)
}

/// The grammar in a JSON document that has the key `rules`.
pub fn load(_document: &Value) -> Result<Box<dyn Language>> {
    bail!("grammars are not in this build")
}
