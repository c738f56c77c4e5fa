//! `posigram diff`.

use std::path::PathBuf;

use anyhow::Result;
use posigram::{Error, Symbol};
use posigram_files::model::Document;
use posigram_files::{files, memory};

use crate::console;
use crate::{grammar, language};

const EXAMPLES: &str = "\
Example:
  posigram diff firmware-1.json firmware-2.json

Exit status: 0 if both accept the same traces, 1 if not, 2 for any error. Where one is a grammar,
0 only means that no difference was found.";

/// The memory for the search in the second direction. It has room for three million pairs of
/// states, and two large models can have thousands of times as many.
const SEARCH_BYTES: usize = 64 << 20;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton as .json, .dfa, .dot or .att, or a grammar as .json; `-` is standard input
    #[arg(value_name = "MODEL")]
    first: PathBuf,

    /// Another. Symbols are matched by name
    #[arg(value_name = "MODEL")]
    second: PathBuf,
}

/// Says whether the languages are the same.
pub fn run(args: &Args) -> Result<bool> {
    files::read_standard_once([&args.first, &args.second])?;
    let models = match [crate::models::open(&args.first)?, crate::models::open(&args.second)?] {
        [Document::Automaton(first), Document::Automaton(second)] => [first, second],
        [first, second] => {
            return language::lend(first, &args.first, |first| {
                language::lend(second, &args.second, |second| {
                    grammar::diff([&args.first, &args.second], [first, second])
                })
            });
        }
    };
    let progress = console::spinner("comparing");
    let extras =
        models[0].with_view(|first| models[1].with_view(|second| compare([first, second])))?;
    drop(progress);
    let Some(extras) = extras else {
        console::note("Both accept the same traces.");
        return Ok(true);
    };
    for ((path, model), extra) in [&args.first, &args.second].into_iter().zip(&models).zip(extras) {
        let name = files::input_name(path);
        match extra {
            Extra::Trace(trace) => {
                console::print(format!("only {name} accepts: {}\n", model.symbols.line(&trace)))?
            }
            Extra::Nothing => {
                console::note(format!("{name} accepts nothing that the other rejects"))
            }
            Extra::Unknown => console::note(format!(
                "the search for a trace that only {name} accepts was given up, since it met too many pairs of states"
            )),
        }
    }
    Ok(false)
}

/// What one model accepts and the other does not.
enum Extra {
    /// A shortest such trace.
    Trace(Vec<Symbol>),
    Nothing,
    Unknown,
}

/// What only each accepts, unless their languages are the same.
///
/// A first difference is found in about linear time. One in the other direction has no such bound.
fn compare(models: [posigram::Model; 2]) -> Result<Option<[Extra; 2]>> {
    let least =
        models[0].memory_to_compare(&models[1]).max(models[1].memory_to_compare(&models[0]));
    let mut block = memory::block(least + SEARCH_BYTES)?;
    let Some(found) = models[0].difference(&models[1], &mut block)? else { return Ok(None) };
    let (known, rest) = if found.first_accepts { (0, 1) } else { (1, 0) };
    let mut extras = [Extra::Unknown, Extra::Unknown];
    extras[known] = Extra::Trace(found.word.into());
    match models[rest].word_outside(&models[known], &mut block) {
        Err(Error::BlockTooSmall { .. }) => {}
        found => extras[rest] = found?.map_or(Extra::Nothing, |word| Extra::Trace(word.into())),
    }
    Ok(Some(extras))
}
