//! `posigram check`.

use std::collections::BTreeMap;
use std::io::{IsTerminal, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use posigram::live::Outcome;
use posigram::model::Mode;
use posigram_files::checking::{self, Fault, Finding, Report, Settings, Totals};
use posigram_files::files;
use posigram_files::model::{Document, Model};
use posigram_files::traces::{Label, Traces};
use serde_json::Value;

use crate::console;
use crate::language::{self, Rejection};

const EXAMPLES: &str = "\
Examples:
  posigram check model.json today.txt
  posigram check model.json events.csv --json | jq '.findings[].case'
  tail -f live.txt | posigram check model.dfa - --format lines
  candump -L can0 | posigram check bus.dfa -

The traces are read as those were that the model was learned from, unless a flag says otherwise.

Exit status: 0 if every trace is accepted or, where there are labels, if the model agrees with
every label; 1 if not; 2 for any error.";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton as .json, .dfa, .dot or .att, or a grammar as .json
    model: PathBuf,

    /// Print the findings and the totals as one JSON object
    #[arg(long)]
    json: bool,

    /// Print every alarm of a stream [default: the first of each incident, and a line when that ends]
    #[arg(long)]
    each_alarm: bool,

    /// Join the traffic anywhere, and go on after each alarm [default: if the model is of a stream]
    #[arg(long)]
    stream: bool,

    #[command(flatten)]
    traces: Traces,
}

/// Says whether the model agrees with every label.
pub fn run(Args { model: path, json, each_alarm, stream, mut traces }: Args) -> Result<bool> {
    files::read_standard_once(traces.paths.iter().chain([&path]))?;
    traces.progress = (!std::io::stdout().is_terminal()).then_some(console::progress);
    let at_once = traces.paths.iter().any(|path| files::is_pipe(path));
    let mut printer =
        Printer { out: console::stdout(), json, at_once, printed: 0, waiting: BTreeMap::new() };
    let (totals, live) = match crate::models::open(&path)? {
        grammar @ Document::Grammar(_) if !stream => {
            (check_grammar(grammar, &path, &traces, &mut printer)?, None)
        }
        document => {
            let mut model = document.automaton().with_context(|| files::input_name(&path))?;
            if stream {
                model = model.with(model.view().with_mode(Mode::Stream))?;
            }
            let settings = Settings { each_alarm, at_once, keeps_traces: false };
            let totals = checking::check(&model, &mut traces, &settings, &mut |report| {
                printer.take(report, &model)
            })?;
            (totals, Some(model.view()).filter(|view| view.is_live()).map(|view| view.mode()))
        }
    };
    ensure!(totals.traces() > 0, "there is no trace to check");
    printer.finish(&totals.json(live.is_some()))?;
    for reading in &totals.readings {
        reading.skipped().for_each(|why| console::note(format_args!("{}: {why}", reading.file())));
    }
    console::note(totals.text(live));
    Ok(totals.agrees())
}

fn check_grammar(
    grammar: Document,
    path: &Path,
    traces: &Traces,
    printer: &mut Printer<impl Write>,
) -> Result<Totals> {
    let mut totals = Totals::default();
    totals.readings = language::lend(grammar, path, |language| {
        traces.for_each_counted(&mut language.symbols().clone(), |trace| {
            let rejection = language.rejection(trace.symbols)?;
            let outcome = if rejection.is_some() { Outcome::Rejected } else { Outcome::Accepted };
            totals.add(trace.label, outcome, trace.count.try_into()?);
            let finding = match (rejection, trace.label) {
                (None, Label::Bad) => Finding::new(Fault::Accepted, trace.place, trace.label),
                (None, _) | (_, Label::Bad) => return Ok(()),
                (Some(Rejection { position, expected, may_end }), label) => Finding {
                    position: position as u64 + 1,
                    found: trace.symbols.get(position).map(|&it| trace.names.name(it).into()),
                    ..Finding::new(
                        Fault::Rejected(expected, may_end),
                        trace.place_of(position),
                        label,
                    )
                },
            };
            match printer.json {
                true => printer.item(&finding.json(trace.names, None)),
                false => printer.line(&finding.text_with(trace.names, None)),
            }
        })
    })?;
    Ok(totals)
}

/// Prints findings as lines, or as the items of one JSON object.
struct Printer<W> {
    out: W,
    json: bool,
    /// Whether an input is a pipe, so that each finding must go out at once.
    at_once: bool,
    printed: u64,
    /// An item is complete when its incident has ended. From files, it also waits for earlier ones.
    waiting: BTreeMap<u32, Option<Value>>,
}

impl<W: Write> Printer<W> {
    fn take(&mut self, report: Report, model: &Model) -> Result<()> {
        let json = |finding: &Finding| finding.json(&model.symbols, Some(model));
        match report {
            Report::Finding(finding) if !self.json => self.line(&finding.text(model))?,
            Report::Closed(finding) if !self.json => {
                _ = finding.closing_text(model).map(|it| self.line(&it)).transpose()?
            }
            Report::Finding(finding) if finding.incident() == 0 => self.item(&json(finding))?,
            Report::Finding(finding) if !self.at_once => {
                _ = self.waiting.insert(finding.incident(), None)
            }
            Report::Closed(finding) => {
                self.waiting.insert(finding.incident(), Some(json(finding)));
                while let Some(first) = self.waiting.first_entry().filter(|it| it.get().is_some()) {
                    let item = first.remove().unwrap_or_default();
                    self.item(&item)?;
                }
            }
            Report::Finding(_) | Report::Trace(_) => {}
        }
        Ok(())
    }

    fn line(&mut self, line: &str) -> Result<()> {
        writeln!(self.out, "{line}")?;
        Ok(if self.at_once { self.out.flush() } else { Ok(()) }?)
    }

    fn item(&mut self, item: &Value) -> Result<()> {
        let opening = if self.printed == 0 { "{\"findings\":[" } else { "," };
        self.printed += 1;
        write!(self.out, "{opening}\n{}", console::json(item))?;
        Ok(if self.at_once { self.out.flush() } else { Ok(()) }?)
    }

    fn finish(&mut self, totals: &Value) -> Result<()> {
        if self.json {
            let opening = if self.printed == 0 { "{\"findings\":[" } else { "\n" };
            writeln!(self.out, "{opening}],\n{}", &totals.to_string()[1..])?;
        }
        Ok(self.out.flush()?)
    }
}
