//! `posigram convert`.

use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use posigram_files::model::{Document, Kept, Model};

use crate::console;
use crate::grammar;
use crate::models::OutputArgs;

const EXAMPLES: &str = "\
Examples:
  posigram convert model.json -o model.svg                 draw it
  posigram convert model.json --min-count 50 -o model.svg  draw only its busy paths
  posigram convert model.json --prune 50 -o busy.json      keep only its busy paths
  posigram convert model.json -o m.att -o m.syms           for OpenFst
  posigram convert model.json -o monitor.h                 a monitor for any C compiler
  posigram convert model.json --complete -o model.dot      for AALpy or LearnLib
  posigram convert model.dfa                               print its table
  posigram convert grammar.json -o g.lark -o G.g4          a grammar, for Lark and ANTLR";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton as .json, .dfa, .dot or .att, FlexFringe's .json, or a grammar as .json; `-` is
    /// standard input
    model: PathBuf,

    #[command(flatten)]
    output: OutputArgs,

    /// Give every state an edge for every symbol, by adding a state that rejects for good
    #[arg(long)]
    complete: bool,

    /// Drop the edges and ends that were taken fewer than N times, and minimise what is left
    #[arg(long, value_name = "N")]
    prune: Option<u32>,

    /// Mark it as a Mealy machine: each symbol is a request, SEPARATOR and its response
    #[arg(long, value_name = "SEPARATOR", num_args = 0..=1, require_equals = true, default_missing_value = "/")]
    mealy: Option<String>,

    /// Keep only the table and the names. As .dfa, that is version 1 of the format
    #[arg(long, conflicts_with = "mealy")]
    bare: bool,
}

pub fn run(args: &Args) -> Result<()> {
    let mut model = match crate::models::open(&args.model)? {
        Document::Automaton(model) => model,
        Document::Grammar(document) => {
            ensure!(
                !(args.complete || args.bare || args.prune.is_some() || args.mealy.is_some()),
                "a grammar has no --complete, --prune, --mealy or --bare"
            );
            let (paths, print) = (args.output.paths(), args.output.print.as_deref());
            return grammar::convert(&document, &args.model, paths, print);
        }
    };
    let outputs = args.output.prepare(std::slice::from_ref(&args.model))?;
    if let Some(min_count) = args.prune {
        let before = model.size();
        model = model.pruned(min_count).context("cannot prune")?;
        console::note(format_args!("Pruned {before} to {}.", model.size()));
    }
    if let Some(separator) = &args.mealy {
        model = model.into_mealy(separator)?;
    }
    if args.bare {
        Kept::Automaton.warning("--bare", model.view()).into_iter().for_each(console::note);
        model = Model::new(model.view().dfa(), model.symbols.clone())?;
    }
    if args.complete {
        let mode = model.view().mode();
        model = model.completed()?;
        if model.view().mode() != mode {
            console::note("warning: with --complete, the stream is joined only in state 0");
        }
    }
    outputs.write(&model)
}
