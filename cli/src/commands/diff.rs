//! `posigram diff`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use posigram::{Error, Symbol};
use posigram_files::model::Document;
use posigram_files::{files, memory};
use serde_json::json;

use crate::console;
use crate::{grammar, language};

const EXAMPLES: &str = "\
Examples:
  posigram diff firmware-1.json firmware-2.json
  posigram diff monday.dfa friday.dfa --json | jq '.changes[].text'

Exit status: 0 if nothing has changed, 1 if something has, 2 for any error. Where one is a grammar,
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

    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// Says whether nothing has changed.
pub fn run(args: &Args) -> Result<bool> {
    files::read_standard_once([&args.first, &args.second])?;
    let models = match [crate::models::open(&args.first)?, crate::models::open(&args.second)?] {
        [Document::Automaton(first), Document::Automaton(second)] => [first, second],
        [first, second] => {
            ensure!(!args.json, "--json compares only automata");
            return language::lend(first, &args.first, |first| {
                language::lend(second, &args.second, |second| {
                    grammar::diff([&args.first, &args.second], [first, second])
                })
            });
        }
    };
    let progress = console::spinner("comparing");
    let (changes, extras) =
        (models[0].changes(&models[1])?, compare(models.each_ref().map(|it| it.view()))?);
    drop(progress);
    ensure!(
        !changes.list.is_empty() || !matches!(extras, Some([Extra::Unknown, Extra::Unknown])),
        "these streams can be joined in too many ways to be compared"
    );
    let is_same = changes.list.is_empty() && extras.is_none();
    if args.json {
        let only = [0, 1].map(|at| match &extras.as_ref()?[at] {
            Extra::Trace(trace) => {
                Some(Vec::from_iter(trace.iter().map(|&it| models[at].symbols.name(it))))
            }
            _ => None,
        });
        let all = json!({
            "same": is_same,
            "only_first": only[0],
            "only_second": only[1],
            "changes": changes.list,
            "complete": !changes.is_cut,
        });
        console::print(console::json(&all) + "\n")?;
        return Ok(is_same);
    }
    for ((path, model), extra) in
        [&args.first, &args.second].into_iter().zip(&models).zip(extras.into_iter().flatten())
    {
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
    let lines = changes.list.iter().filter_map(|change| change["text"].as_str());
    console::print(String::from_iter(lines.flat_map(|line| [line, "\n"])))?;
    if changes.is_cut {
        console::note("There may be more changes: the search met too many pairs of states.");
    } else if is_same {
        let has_limits = models[0].view().tick_nanos().is_some() || models[0].view().has_payloads();
        let limits = if has_limits {
            ", and their limits are as close as those from two recordings"
        } else {
            ""
        };
        console::note(format_args!("Both accept the same traces{limits}."));
    }
    Ok(is_same)
}

/// What one model accepts and the other does not.
enum Extra {
    /// A shortest such trace.
    Trace(Vec<Symbol>),
    Nothing,
    Unknown,
}

/// What only each accepts, unless there is no such trace.
///
/// A first difference is found in about linear time. One in the other direction has no such bound.
fn compare(models: [posigram::Model; 2]) -> Result<Option<[Extra; 2]>> {
    let least =
        models[0].memory_to_compare(&models[1]).max(models[1].memory_to_compare(&models[0]));
    let mut block = memory::block(least + SEARCH_BYTES)?;
    let found = match models[0].difference(&models[1], &mut block) {
        Ok(None) | Err(Error::DifferentSenders) => return Ok(None),
        Ok(Some(found)) => found,
        Err(Error::BlockTooSmall { .. }) => return Ok(Some([Extra::Unknown, Extra::Unknown])),
        Err(error) => return Err(error.into()),
    };
    let (known, rest) = if found.first_accepts { (0, 1) } else { (1, 0) };
    let mut extras = [Extra::Unknown, Extra::Unknown];
    extras[known] = Extra::Trace(found.word.into());
    match models[rest].word_outside(&models[known], &mut block) {
        Err(Error::BlockTooSmall { .. }) => {}
        Err(Error::DifferentSenders) => {}
        found => extras[rest] = found?.map_or(Extra::Nothing, |word| Extra::Trace(word.into())),
    }
    Ok(Some(extras))
}
