//! `posigram check`.

mod live;
mod silence;

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use indicatif::HumanCount;
use posigram::Symbol;
use posigram::model::Mode;
use posigram_files::files;
use posigram_files::model::Document;
use posigram_files::symbols::Symbols;
use posigram_files::traces::{Label, Place, Reading, Trace, Traces};
use serde_json::{Value, json};

use crate::console::{self, count};
use crate::language::{self, Rejection};

const EXAMPLES: &str = "\
Examples:
  posigram check model.json today.txt
  posigram check model.json events.csv --json | jq '.findings[].case'
  tail -f live.txt | posigram check model.dfa - --format lines
  candump -L can0 | posigram check bus.dfa -

Exit status: 0 if every trace is accepted or, where there are labels, if the model agrees with
every label; 1 if not; 2 for any error.";

/// How many expected symbols a line names. JSON has them all.
const NAMED: usize = 12;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton as .json, .dfa, .dot or .att, or a grammar as .json
    model: PathBuf,

    /// Print the findings and the totals as one JSON object
    #[arg(long)]
    json: bool,

    /// Join the traffic anywhere, and go on after each alarm [default: if the model is of a stream]
    #[arg(long)]
    stream: bool,

    #[command(flatten)]
    traces: Traces,
}

/// Says whether the model agrees with every label.
pub fn run(Args { model: path, json, stream, mut traces }: Args) -> Result<bool> {
    files::read_standard_once(traces.paths.iter().chain([&path]))?;
    traces.progress = (!std::io::stdout().is_terminal()).then_some(console::progress);
    let is_live = traces.paths.iter().any(|path| !path.is_file());
    let mut findings = Findings { out: Box::new(console::stdout()), json, is_live, count: 0 };
    let document = match crate::models::open(&path)? {
        Document::Automaton(model) if model.view().is_live() && !stream => {
            return live::run(model, traces, findings);
        }
        document if stream => {
            let model = document.automaton().with_context(|| files::input_name(&path))?;
            return live::run(model.with(model.view().with_mode(Mode::Stream))?, traces, findings);
        }
        document => document,
    };
    let mut tally = Tally::default();
    let readings = language::lend(document, &path, |language| {
        traces.for_each_counted(&mut language.symbols().clone(), |trace| {
            let rejection = language.rejection(trace.symbols)?;
            let rejection = rejection.as_ref();
            tally.add(trace.label, trace.count, rejection.is_none());
            if rejection.is_some() == (trace.label == Label::Bad) {
                return Ok(());
            }
            findings.add(|| as_text(&trace, rejection), || as_json(&trace, rejection))
        })
    })?;
    findings.finish(&tally, &tally.as_json(), &readings, &tally.as_text())
}

/// Where findings go, as lines or as the items of one JSON object.
struct Findings {
    out: Box<dyn Write + Send>,
    json: bool,
    /// Whether an input is a pipe, so that each finding must go out at once.
    is_live: bool,
    count: u64,
}

impl Findings {
    fn add(&mut self, text: impl FnOnce() -> String, json: impl FnOnce() -> Value) -> Result<()> {
        if self.json {
            let opening = if self.count == 0 { "{\"findings\":[" } else { "," };
            write!(self.out, "{opening}\n{}", console::json(&json()))?;
        } else {
            writeln!(self.out, "{}", text())?;
        }
        self.count += 1;
        Ok(if self.is_live { self.out.flush() } else { Ok(()) }?)
    }

    /// Says whether the model agrees with every label.
    fn finish(
        mut self,
        tally: &Tally,
        totals: &Value,
        readings: &[Reading],
        summary: &str,
    ) -> Result<bool> {
        ensure!(tally.accepted + tally.rejected > 0, "there is no trace to check");
        if self.json {
            let opening = if self.count == 0 { "{\"findings\":[" } else { "\n" };
            writeln!(self.out, "{opening}],\n{}", &totals.to_string()[1..])?;
        }
        self.out.flush()?;
        for reading in readings {
            reading
                .skipped()
                .for_each(|why| console::note(format_args!("{}: {why}", reading.file())));
        }
        console::note(summary);
        Ok(tally.disagreements() == 0)
    }
}

/// What may come next, in words: "`a`, `b` or the end".
fn options(symbols: &[Symbol], may_end: bool, names: &Symbols) -> String {
    let quoted = |&symbol| format!("`{}`", names.label(symbol));
    let mut options: Vec<_> = symbols.iter().take(NAMED).map(quoted).collect();
    options.extend((symbols.len() > NAMED).then(|| count(symbols.len() - NAMED, "other")));
    options.extend(may_end.then(|| "the end".to_owned()));
    match options.split_last() {
        None => "nothing".to_owned(),
        Some((only, [])) => only.clone(),
        Some((last, others)) => format!("{} or {last}", others.join(", ")),
    }
}

/// The keys that every finding has.
fn about(place: Place, label: Label, is_accepted: bool) -> Value {
    let label = match label {
        Label::Good => "good",
        Label::Bad => "bad",
        Label::Unknown => "unknown",
    };
    json!({
        "file": place.file,
        "line": place.line,
        "trace": place.trace,
        "case": place.case,
        "label": label,
        "accepted": is_accepted,
    })
}

fn as_text(trace: &Trace, rejection: Option<&Rejection>) -> String {
    let Some(Rejection { position, expected, may_end }) = rejection else {
        return format!("{}: accepted, but labelled bad", trace.place);
    };
    let quoted = |&symbol| format!("`{}`", trace.names.label(symbol));
    let expected = options(expected, *may_end, trace.names);
    let found = trace.symbols.get(*position).map_or("the end".to_owned(), quoted);
    let place = trace.place_of(*position);
    let rank = if place.is_cut { format!("trace {}, ", place.trace) } else { String::new() };
    let label = if trace.label == Label::Unknown { " (label unknown)" } else { "" };
    format!("{place}: {rank}position {}: found {found}, expected {expected}{label}", position + 1)
}

fn as_json(trace: &Trace, rejection: Option<&Rejection>) -> Value {
    let place = rejection.map_or(trace.place, |rejection| trace.place_of(rejection.position));
    let mut finding = about(place, trace.label, rejection.is_none());
    if let Some(Rejection { position, expected, may_end }) = rejection {
        let name = |&symbol| trace.names.name(symbol);
        finding["position"] = json!(position + 1);
        finding["found"] = json!(trace.symbols.get(*position).map(name));
        finding["expected"] = expected.iter().map(name).collect();
        finding["may_end"] = json!(may_end);
    }
    finding
}

#[derive(Default)]
struct Tally {
    accepted: u64,
    rejected: u64,
    bad: u64,
    unknown: u64,
    good_rejected: u64,
    bad_accepted: u64,
}

impl Tally {
    fn add(&mut self, label: Label, count: u64, is_accepted: bool) {
        *if is_accepted { &mut self.accepted } else { &mut self.rejected } += count;
        match label {
            Label::Good => self.good_rejected += count * u64::from(!is_accepted),
            Label::Bad => {
                self.bad += count;
                self.bad_accepted += count * u64::from(is_accepted);
            }
            Label::Unknown => self.unknown += count,
        }
    }

    fn disagreements(&self) -> u64 {
        self.good_rejected + self.bad_accepted
    }

    fn as_text(&self) -> String {
        let (accepted, rejected) = (HumanCount(self.accepted), HumanCount(self.rejected));
        let traces = self.accepted + self.rejected;
        let share = 100.0 * self.rejected as f64 / traces as f64;
        let traces = count(traces, "trace");
        let mut text = format!("{traces}: {accepted} accepted, {rejected} rejected ({share:.2}%).");
        if self.disagreements() > 0 && self.bad + self.unknown > 0 {
            let (good, bad) = (HumanCount(self.good_rejected), HumanCount(self.bad_accepted));
            text += &format!(" Against their labels: {good} good rejected, {bad} bad accepted.");
        } else if self.bad > 0 {
            text += " The model agrees with every label.";
        }
        if self.unknown > 0 {
            text += &format!(" {} labelled unknown.", count(self.unknown, "trace"));
        }
        text
    }

    fn as_json(&self) -> Value {
        json!({
            "traces": self.accepted + self.rejected,
            "accepted": self.accepted,
            "rejected": self.rejected,
            "unknown": self.unknown,
            "good_rejected": self.good_rejected,
            "bad_accepted": self.bad_accepted,
            "agrees": self.disagreements() == 0,
        })
    }
}
