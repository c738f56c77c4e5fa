//! `posigram grammar`.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, Result, anyhow, ensure};
use clap::{ArgGroup, ValueEnum};
use posigram::Error;
use posigram::grammar::{Accuracy, Budget, Grammar, Learner, Mode, Report, Settings};
use posigram_files::memory;
use posigram_files::symbols::{Symbols, excerpt};
use posigram_files::traces::{Label, Traces};

use super::ebnf;
use super::model::{BLANK, Model};
use super::oracle::{OnePerTrace, Oracle, Resident};
use super::output::Outputs;
use super::teacher::{Example, Teacher};
use crate::console::{self, count};
use crate::denis::two_digits;
use crate::language::set::Language;

const EXAMPLES: &str = "\
Examples:
  posigram grammar valid.txt --oracle 'python3 oracle.py' -o format.json
  posigram grammar valid.txt --oracle-each 'python3 -m json.tool'
  posigram grammar valid.txt --format chars --separator '' --oracle-each './validate \"$1\"'";

/// The arguments of `posigram grammar`.
#[derive(clap::Args, Debug)]
#[command(after_help = EXAMPLES, group(ArgGroup::new("judge").required(true)))]
pub struct Args {
    /// A shell command that keeps running: it reads a trace a line, and answers each with 1 or 0
    #[arg(long, value_name = "COMMAND", group = "judge")]
    oracle: Option<String>,

    /// A shell command that is run for each trace, and exits with 0 if it is valid. The trace is
    /// on its standard input, and in the file "$1"
    #[arg(long, value_name = "COMMAND", group = "judge")]
    oracle_each: Option<String>,

    /// Write the grammar to OUT: .ebnf, .json, .lark, .g4 or .bnf; may be repeated [default: print
    /// EBNF]
    #[arg(short, long, value_name = "OUT")]
    output: Vec<PathBuf>,

    /// Print the grammar in this format; `-o -` is short for `--print json`
    #[arg(long, value_name = "FORMAT")]
    print: Option<String>,

    /// What the oracle gets between two symbols
    #[arg(long, value_name = "TEXT", default_value = BLANK)]
    separator: String,

    /// How long to wait for one answer
    #[arg(long, value_name = "SECONDS", default_value = "30", value_parser = seconds)]
    timeout: Duration,

    /// The share of valid traces that the grammar may reject, and of its own that may be invalid
    #[arg(long, default_value_t = Accuracy::default().epsilon, value_parser = share)]
    epsilon: f64,

    /// The chance that it is worse than that
    #[arg(long, default_value_t = Accuracy::default().delta, value_parser = share)]
    delta: f64,

    /// Seeds the traces on which the grammar is tested
    #[arg(long, default_value_t = 0)]
    seed: u64,

    /// The class of languages to search
    #[arg(long, value_enum, default_value_t = Class::Auto)]
    mode: Class,

    /// Give up after so many questions to the oracle, besides the examples
    #[arg(long, value_name = "N", default_value_t = Budget::default().queries)]
    max_queries: u64,

    /// Give up after so many attempts at a grammar
    #[arg(long, value_name = "N", default_value_t = Budget::default().rounds)]
    max_rounds: u64,

    /// Give up after so many steps of the learner's own work
    #[arg(long, value_name = "N", default_value_t = Budget::default().steps)]
    max_steps: u64,

    /// The learner's block, such as 16KiB. It holds the examples too
    #[arg(long, value_name = "SIZE", value_parser = memory::parse_size)]
    memory: Option<usize>,

    #[command(flatten)]
    examples: Traces,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
enum Class {
    /// Try the others in turn
    Auto,
    /// The next symbol always decides the rule
    Simple,
    /// The same, given a mark at the end, as in infix expressions
    Terminated,
    /// Unique-path grammars, which may be non-deterministic
    General,
}

fn share(text: &str) -> Result<f64, &'static str> {
    text.parse()
        .ok()
        .filter(|&share| share > 0.0 && share < 1.0)
        .ok_or("write a number between 0 and 1")
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds.map(Duration::from_secs_f64).ok_or("write a number of seconds, from 0.001 to 1000000")
}

/// Runs `posigram grammar`.
pub fn run(args: Args) -> Result<()> {
    let outputs = Outputs::prepare(&args.output, args.print.as_deref(), &args.examples.paths)?;
    let mut symbols = Symbols::default();
    let examples = args.read_examples(&mut symbols)?;

    let mut block = memory::block(args.block_size())?;
    let mut learner = Learner::new(&mut block, symbols.len()).map_err(memory::advise)?;
    for example in &examples {
        learner.add_example(&example.trace).map_err(|_| {
            anyhow!(
                "{}: the examples do not fit in the learner's memory; raise --memory",
                example.place
            )
        })?;
    }

    let mut teacher = Teacher::new(args.start_oracle()?, &symbols, &args.separator);
    teacher.verify(&examples)?;
    let outcome =
        learner.learn_from_examples(&mut teacher, args.accuracy(), &args.settings()).err();
    let tally = teacher.finish()?;
    if let Some(error) = outcome {
        let explanation = args.explain(error, &learner, &symbols);
        return Err(anyhow!(explanation + &args.show_best(error, &learner, &symbols)?));
    }

    let grammar = learner.grammar()?;
    outputs.write(&Model::new(grammar, symbols.clone(), &args.separator))?;
    args.summarise(grammar, learner.report(), examples.len(), tally.questions);
    if tally.rejections == 0 {
        console::note("warning: the oracle called every trace valid; does it read them?");
    }
    Ok(())
}

impl Args {
    /// The good traces. A file with labels may have others, of which the oracle is the judge.
    fn read_examples(&self, symbols: &mut Symbols) -> Result<Vec<Example>> {
        let mut examples = Vec::new();
        self.examples.for_each_counted(symbols, |trace| {
            if trace.label == Label::Good {
                examples.push(Example {
                    trace: trace.symbols.to_vec(),
                    place: trace.place.to_string(),
                });
            }
            Ok(())
        })?;
        ensure!(!examples.is_empty(), "there is no good trace to learn from");
        Ok(examples)
    }

    fn start_oracle(&self) -> Result<Box<dyn Oracle>> {
        Ok(match &self.oracle_each {
            Some(script) => Box::new(OnePerTrace::new(script, self.timeout)?),
            None => Box::new(Resident::start(
                self.oracle.as_ref().context("there is no oracle")?,
                self.timeout,
            )?),
        })
    }

    fn block_size(&self) -> usize {
        self.memory.unwrap_or(memory::CEILING)
    }

    fn accuracy(&self) -> Accuracy {
        Accuracy { epsilon: self.epsilon, delta: self.delta, seed: self.seed }
    }

    fn settings(&self) -> Settings<'static> {
        let mode = match self.mode {
            Class::Auto => Mode::Auto,
            Class::Simple => Mode::Simple,
            Class::Terminated => Mode::Terminated,
            Class::General => Mode::General,
        };
        let budget =
            Budget { queries: self.max_queries, rounds: self.max_rounds, steps: self.max_steps };
        Settings { mode, budget, ..Settings::default() }
    }

    /// Why no grammar was learned, and what to do about it.
    fn explain(&self, error: Error, learner: &Learner, symbols: &Symbols) -> String {
        const BEYOND: &str = "The language may be beyond this learner; shorter examples and \
                              fewer distinct symbols make it easier";
        let report = learner.report();
        match error {
            Error::BudgetSpent => {
                let (spent, flag) = if report.membership_queries == self.max_queries {
                    (count(self.max_queries, "question"), "--max-queries")
                } else if report.steps == self.max_steps {
                    (count(self.max_steps, "step"), "--max-steps")
                } else {
                    (count(self.max_rounds, "round"), "--max-rounds")
                };
                format!("no grammar was found within the budget of {spent} ({flag}). {BEYOND}")
            }
            Error::TablesDoNotFit => {
                let size = memory::show_size(self.block_size());
                format!("no grammar was found within {size} of memory (--memory). {BEYOND}")
            }
            Error::IncompleteSample => format!("no grammar of this mode fits the oracle. {BEYOND}"),
            Error::NotSimple => format!("{error}; leave out --mode"),
            Error::TeacherContradicts => {
                let trace = symbols.line(learner.disputed_word().unwrap_or_default());
                format!(
                    "the oracle has changed an answer, about `{}` or a part of it",
                    excerpt(&trace)
                )
            }
            _ => error.to_string(),
        }
    }

    /// Prints the best hypothesis of a run that gave up, and gives a line that says so.
    fn show_best(&self, error: Error, learner: &Learner, symbols: &Symbols) -> Result<String> {
        let gave_up =
            matches!(error, Error::BudgetSpent | Error::TablesDoNotFit | Error::IncompleteSample);
        let best = learner.best_hypothesis().filter(|(it, _)| gave_up && !it.rules().is_empty());
        let Some((grammar, trace)) = best else { return Ok(String::new()) };
        let mut best = Model::new(grammar, symbols.clone(), &self.separator);
        let verb = if best.rejection(trace)?.is_some() { "rejects" } else { "accepts" };
        let trace = symbols.line(trace);
        let warning = format!("UNFINISHED: the best grammar so far. It wrongly {verb}: {trace}");
        console::print(ebnf::comment(&warning) + &ebnf::write(&best, ebnf::Dialect::Plain)?)?;
        Ok(format!(
            "\nThe best grammar so far is on standard output only, since it wrongly {verb} `{}`",
            excerpt(&trace)
        ))
    }

    fn summarise(&self, grammar: Grammar, report: Report, examples: usize, questions: u64) {
        let (examples, confidence) = (count(examples, "example"), 1. - self.delta);
        console::note(format_args!(
            "Learned {} and {} in normal form, from {examples} and {} to the oracle.",
            count(grammar.nonterminals(), "nonterminal"),
            count(grammar.rules().len(), "rule"),
            count(questions, "question"),
        ));
        console::note(format_args!(
            "Tested: it accepts the {examples}, and agrees with the oracle on {} of its own and \
             on {}.",
            count(report.own_words, "random trace"),
            count(report.near_misses, "variant"),
        ));
        let own = format!(
            "With {} confidence, at most {} of its own traces are invalid",
            percent(confidence),
            percent(self.epsilon)
        );
        // A bound of a half or more says nothing of use.
        if report.epsilon < 0.5 {
            let share = percent(two_digits(report.epsilon, f64::ceil));
            console::note(format_args!(
                "{own}, and it rejects at most {share} of traces like the examples."
            ));
        } else {
            console::note(format_args!("{own}. The examples are too few to bound what it lacks."));
        }
    }
}

fn percent(share: f64) -> String {
    format!("{}%", (100. * share) as f32)
}
