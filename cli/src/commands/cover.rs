//! `posigram generate --cover`.

use std::io::Write;

use anyhow::{Context, Result, bail};
use posigram::limits::MAX_SUITE_SYMBOLS;
use posigram::suite::{Size, Suite, Test};
use posigram::{Error, Model, Symbol};
use posigram_files::memory;
use posigram_files::symbols::Symbols;
use posigram_files::text::count;

use crate::console;

/// Prints a model's conformance suite in STAMINA's format.
pub fn print(model: &Model, extra_states: u8, out: &mut impl Write) -> Result<()> {
    let mut block = memory::block(Suite::memory_for(model, extra_states))?;
    let mut suite = Suite::new(model, extra_states, &mut block).context("cannot make a suite")?;
    let Size { tests, symbols, states, .. } = suite.size();
    let size = format!("{} of {}", count(tests, "test"), count(symbols, "symbol"));

    let words = spelled(model, |symbol| model.name(symbol).to_string())?;
    let requests = spelled(model, |symbol| {
        model.pair(symbol).map_or_else(
            || model.name(symbol).to_string(),
            |pair| format!("{}{}?", pair.0, model.separator().unwrap_or_default()),
        )
    })?;
    loop {
        let Test { symbols, is_good } = match suite.next_test() {
            Ok(Some(test)) => test,
            Ok(None) => break,
            Err(Error::SuiteTooLarge) => {
                let advice = if extra_states > 0 { "pass a smaller K" } else { "prune the model" };
                bail!(
                    "the suite would have at least {size}, and the limit is {}; {advice}",
                    count(MAX_SUITE_SYMBOLS, "symbol")
                )
            }
            Err(error) => return Err(error.into()),
        };
        out.write_all(if is_good { b"+" } else { b"-" })?;
        for (at, &symbol) in symbols.iter().enumerate() {
            let words = if !is_good && at + 1 == symbols.len() { &requests } else { &words };
            out.write_all(words[usize::from(symbol)].as_bytes())?;
        }
        out.write_all(b"\n")?;
    }
    out.flush()?;
    console::note(format_args!(
        "{size}. They find every fault of an implementation with up to {}.",
        count(states, "state")
    ));
    if model.tick_nanos().is_some() {
        console::note(
            "They test the order of events, and not the model's limits on times and loops.",
        );
    }
    Ok(())
}

/// For each symbol, a blank and then its `name` as a line of symbols has it.
fn spelled(model: &Model, name: impl Fn(Symbol) -> String) -> Result<Vec<String>> {
    let spell = |symbol| Ok(format!(" {}", Symbols::from_names([name(symbol)])?.line(&[0])));
    model.symbols().map(spell).collect()
}
