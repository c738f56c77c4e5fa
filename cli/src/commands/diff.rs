//! `posigram diff`.

use std::path::PathBuf;

use anyhow::Result;
use posigram::Symbol;

use crate::model::Model;
use crate::{console, files, memory};

const EXAMPLES: &str = "\
Example:
  posigram diff firmware-1.json firmware-2.json

Exit status: 0 if both accept the same traces, 1 if not, 2 for any error.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton as .json, .dfa or .dot; `-` is standard input
    #[arg(value_name = "MODEL")]
    first: PathBuf,

    /// Another. Symbols are matched by name
    #[arg(value_name = "MODEL")]
    second: PathBuf,
}

/// Says whether the languages are the same.
pub fn run(args: &Args) -> Result<bool> {
    files::read_standard_once([&args.first, &args.second])?;
    let first = Model::load(&args.first)?;
    let second = Model::load(&args.second)?.renumbered(first.symbols.clone())?;
    let extras = [only_in(&first, &second)?, only_in(&second, &first)?];
    let is_same = extras.iter().all(Option::is_none);
    if is_same {
        console::note("Both accept the same traces.");
        return Ok(true);
    }
    for (path, extra) in [&args.first, &args.second].into_iter().zip(extras) {
        let trace = extra.map(|trace| second.symbols.line(&trace));
        match (files::input_name(path), trace) {
            (name, Some(trace)) => console::print(format!("only {name} accepts: {trace}\n"))?,
            (name, None) => console::note(format!("{name} accepts nothing that the other rejects")),
        }
    }
    Ok(false)
}

/// A shortest trace that `one` accepts and `other` does not.
fn only_in(one: &Model, other: &Model) -> Result<Option<Vec<Symbol>>> {
    let _progress = console::spinner("comparing");
    one.with_dfa(|one| {
        other.with_dfa(|other| {
            memory::with_block(|block| Ok(one.word_outside(&other, block)?.map(<[_]>::to_vec)))
        })
    })
}
