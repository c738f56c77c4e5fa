//! `posigram respond`.

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use posigram_files::files;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::traces::Traces;

use crate::console;

const EXAMPLES: &str = "\
Example:
  echo HELO MAIL QUIT | posigram respond model.json -

Exit status: 0 if every request has a response, 1 if not, 2 for any error.";

/// How a line shows an empty response.
const NO_TEXT: &str = "(none)";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// A Mealy machine as .json, .dfa, .dot or .att
    model: PathBuf,

    #[command(flatten)]
    traces: Traces,
}

/// Prints a line of responses for each trace of requests, up to the first request that the model
/// never saw in its state. Says whether there was none such.
pub fn run(args: Args) -> Result<bool> {
    files::read_standard_once(args.traces.paths.iter().chain([&args.model]))?;
    let is_live = args.traces.paths.iter().any(|path| !path.is_file());
    let model = crate::models::load(&args.model)?;
    ensure!(
        model.view().separator().is_some(),
        "{} is no Mealy machine; learn or convert it with --mealy",
        files::input_name(&args.model)
    );
    let (mut out, mut knew_all) = (console::stdout(), true);
    let (mut responses, mut answers) = (Symbols::default(), Vec::new());
    let view = model.view();
    args.traces.for_each(&mut Symbols::default(), |trace| {
        let mut state = 0;
        answers.clear();
        for (position, &request) in trace.symbols.iter().enumerate() {
            let request = trace.names.name(request);
            let Some(response) = view.response(state, request)? else {
                let (place, request) = (trace.place_of(position), excerpt(request));
                console::note(format_args!("{place}: `{request}` has no known response here"));
                knew_all = false;
                break;
            };
            let text = if response.text.is_empty() { NO_TEXT } else { response.text };
            answers.push(responses.intern(text)?);
            state = response.target;
        }
        writeln!(out, "{}", responses.line(&answers))?;
        Ok(if is_live { out.flush() } else { Ok(()) }?)
    })?;
    out.flush()?;
    Ok(knew_all)
}
