//! The subcommands, and the exit status.

mod check;
mod convert;
mod cover;
mod diff;
mod generate;
mod learn;
mod respond;
mod score;
mod size;
mod traces;

use std::ffi::OsString;
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::console;
use crate::grammar;

const AFTER_HELP: &str = "\
Examples:
  posigram learn sessions.txt -o model.json -o model.svg
  posigram check model.json today.txt
  posigram diff old.json new.json

Exit status: 0 for success, 1 when `check`, `respond` or `diff` finds something, 2 for any error.";

/// What a shell reports for a program that a closed pipe has stopped.
const STOPPED_BY_PIPE: u8 = 141;

/// Learn the state machine behind good traces, then check, compare and draw it
#[derive(Parser)]
#[command(name = "posigram", version, max_term_width = 100, after_help = AFTER_HELP)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Learn a state machine from traces
    Learn(Box<learn::Args>),
    /// Say which traces a model rejects, where and why
    Check(Box<check::Args>),
    /// Say how likely each trace is, to rank anomalies
    Score(Box<score::Args>),
    /// Say what a Mealy machine answers to requests
    Respond(Box<respond::Args>),
    /// Print what the reading flags make of files, one trace a line
    Traces(Box<traces::Args>),
    /// Compare two models, and show a shortest trace that only each accepts
    Diff(diff::Args),
    /// Print random traces of a model, or near misses
    Generate(generate::Args),
    /// Write a model in another format, or draw it
    Convert(convert::Args),
    /// Say what RAM and flash a device needs for a model or a recording
    Size(Box<size::Args>),
    /// Learn a context-free grammar from examples and a program that judges traces
    Grammar(Box<grammar::Args>),
    /// Print a script that completes commands and flags in a shell
    #[command(after_help = "Example:\n  source <(posigram completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// Runs the command that the process was started with.
pub fn main() -> ExitCode {
    run_with(std::env::args_os()).into()
}

/// Runs a command line, whose first word is the program's name, and returns its exit status.
pub fn run_with(args: impl IntoIterator<Item = OsString>) -> u8 {
    let command = match Cli::try_parse_from(args) {
        Ok(cli) => cli.command,
        Err(message) => {
            // Nobody is left to tell if the help itself cannot be printed.
            let _ = message.print();
            return if message.use_stderr() { 2 } else { 0 };
        }
    };
    // A verdict that was cut short must not pass for a good one.
    let gives_verdict =
        matches!(command, Command::Check(_) | Command::Respond(_) | Command::Diff(_));
    match run(command) {
        Ok(all_is_well) => u8::from(!all_is_well),
        Err(error) if console::is_closed_pipe(&error) && gives_verdict => STOPPED_BY_PIPE,
        Err(error) if console::is_closed_pipe(&error) => 0,
        Err(error) => {
            console::note(format_args!("error: {error:#}"));
            2
        }
    }
}

/// Says whether nothing was found amiss.
fn run(command: Command) -> Result<bool> {
    match command {
        Command::Check(args) => return check::run(*args),
        Command::Respond(args) => return respond::run(*args),
        Command::Diff(args) => return diff::run(&args),
        Command::Learn(args) => learn::run(*args)?,
        Command::Score(args) => score::run(*args)?,
        Command::Generate(args) => generate::run(&args)?,
        Command::Traces(args) => traces::run(*args)?,
        Command::Convert(args) => convert::run(&args)?,
        Command::Size(args) => size::run(*args)?,
        Command::Grammar(args) => grammar::run(*args)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Cli::command(), "posigram", &mut script);
            console::print(script)?;
        }
    }
    Ok(true)
}
