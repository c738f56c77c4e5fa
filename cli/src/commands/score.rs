//! `posigram score`.

use std::io::{IsTerminal, Write};
use std::path::PathBuf;

use anyhow::{Result, ensure};
use posigram::Symbol;
use posigram::live::Outcome;
use posigram::model::{Prediction, Score, Scorer};
use posigram_files::checking::{self, Judged, Report, Settings};
use posigram_files::traces::Traces;
use posigram_files::{files, memory};
use serde_json::{Value, json};

use crate::console::{self, count};

const EXAMPLES: &str = "\
Examples:
  posigram score model.json today.txt | sort -g | head   the least likely traces
  posigram score model.json today.txt --steps            where each was surprising
  echo HELO | posigram score model.json - --next 3       what is likely to follow

Each line has ln of the trace's probability, the verdict and the trace's place, between tabs.";

/// How a line shows the end of a trace.
const END: &str = "(end)";

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    /// An automaton with its counts, as .json or .dfa
    model: PathBuf,

    #[command(flatten)]
    shown: Shown,

    #[command(flatten)]
    traces: Traces,
}

/// What each line has.
#[derive(clap::Args, Clone, Copy)]
#[group(skip)]
struct Shown {
    /// Add the surprise, which is -ln of the probability, of each symbol and of the end
    #[arg(long)]
    steps: bool,

    /// Add the N likeliest symbols to follow the trace, with their probabilities
    #[arg(long, value_name = "N")]
    next: Option<usize>,

    /// Print one JSON object a line
    #[arg(long)]
    json: bool,
}

pub fn run(mut args: Args) -> Result<()> {
    files::read_standard_once(args.traces.paths.iter().chain([&args.model]))?;
    args.traces.progress = (!std::io::stdout().is_terminal()).then_some(console::progress);
    let is_live = args.traces.paths.iter().any(|path| !path.is_file());
    let model = crate::models::load(&args.model)?;
    let mut out = console::stdout();
    let (mut traces, mut rejected, mut steps, mut loss) = (0u64, 0u64, 0, 0.0);
    let view = model.view();
    if !view.has_counts() {
        console::note(
            "note: the model has no counts, so all that a state allows is taken as equally likely",
        );
    }
    let mut block = memory::block(Scorer::memory_for(view))?;
    let (scorer, shown) = (Scorer::new(view, &mut block)?, args.shown);
    let settings = Settings { keeps_traces: true, ..Settings::default() };
    checking::check(&model, &mut args.traces, &settings, &mut |report| {
        let Report::Trace(trace) = report else { return Ok(()) };
        // The monitor has seen its times and payloads too.
        let score =
            Score { accepted: trace.outcome == Outcome::Accepted, ..scorer.score(trace.symbols) };
        for _ in 0..trace.count {
            (traces, rejected) = (traces + 1, rejected + u64::from(!score.accepted));
            steps += scorer.steps_in(trace.symbols);
            loss -= score.log_probability;
            if shown.json {
                writeln!(out, "{}", console::json(&as_json(&shown, &scorer, &trace, score)))?;
            } else {
                write_line(&shown, &scorer, &trace, score, &mut out)?;
            }
        }
        Ok(if is_live { out.flush() } else { Ok(()) }?)
    })?;
    ensure!(traces > 0, "there is no trace to score");
    out.flush()?;
    let (traces, mean) = (count(traces, "trace"), loss / steps.max(1) as f64);
    console::note(format_args!("{traces}, {rejected} rejected. Log-loss: {mean:.4} nats a step."));
    Ok(())
}

fn surprises(scorer: &Scorer, trace: &Judged) -> Vec<f32> {
    let mut surprises = vec![0.; scorer.steps_in(trace.symbols)];
    scorer.write_surprises(trace.symbols, &mut surprises);
    surprises
}

fn write_line(
    args: &Shown,
    scorer: &Scorer,
    trace: &Judged,
    score: Score,
    out: &mut impl Write,
) -> Result<()> {
    let verdict = if score.accepted { "accepted" } else { "rejected" };
    write!(out, "{:.6}\t{verdict}\t{}", score.log_probability, trace.place)?;
    let item = |symbol: Option<Symbol>, value: f32| {
        format!("{}={value:.3}", symbol.map_or(END.into(), |symbol| trace.names.word(symbol)))
    };
    if args.steps {
        let steps = surprises(scorer, trace).into_iter().enumerate();
        let steps: Vec<_> =
            steps.map(|(at, surprise)| item(trace.symbols.get(at).copied(), surprise)).collect();
        write!(out, "\t{}", steps.join(" "))?;
    }
    if let Some(most) = args.next {
        let best = scorer.predict(trace.symbols).take(most);
        let best: Vec<_> = best.map(|next| item(next.symbol, next.probability)).collect();
        write!(out, "\t{}", best.join(" "))?;
    }
    Ok(writeln!(out)?)
}

fn as_json(args: &Shown, scorer: &Scorer, trace: &Judged, score: Score) -> Value {
    let mut line = json!({
        "log_probability": score.log_probability,
        "accepted": score.accepted,
        "file": trace.place.file,
        "line": trace.place.line,
        "trace": trace.place.trace,
        "case": trace.place.case,
    });
    if args.steps {
        line["surprises"] = surprises(scorer, trace).into();
    }
    if let Some(most) = args.next {
        let pair = |next: Prediction| {
            json!([next.symbol.map(|symbol| trace.names.name(symbol)), next.probability])
        };
        line["next"] = scorer.predict(trace.symbols).take(most).map(pair).collect();
    }
    line
}
