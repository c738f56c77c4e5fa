//! `posigram learn`.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use posigram::learner::{self, Learner};
use posigram_files::files::OutputFile;
use posigram_files::learning::{self, News, Per, Settings};
use posigram_files::memory;
use posigram_files::traces::Traces;

use crate::models::OutputArgs;
use crate::{console, denis};

const EXAMPLES: &str = "\
Examples:
  posigram learn sessions.txt                        print the machine as a table
  posigram learn sessions.txt -o m.json -o m.svg     save it and draw it
  posigram learn events.csv --case user --event action
  posigram learn drive.log -o bus.dfa                a CAN bus, with its periods and counters
  posigram learn odd.log --from bus.dfa -o bus2.dfa  this was normal too
  posigram learn mail.pcap --event smtp.req.command  a capture, through tshark
  posigram learn bus.txt --noise                     a logger that loses some events
  posigram learn dialogues.txt --mealy               symbols are request/response
  posigram learn sessions.txt --memory 12KiB         what a device with 12 KiB would learn
  posigram learn today.txt --state so-far.state      go on where yesterday's run stopped";

const SHORT_HELP: &str = "\
Examples:
  posigram learn sessions.txt -o m.json -o m.svg
  posigram learn events.csv --case user --event action
  posigram learn drive.log -o bus.dfa

`posigram learn --help` has all flags, and more examples.";

/// The flags that most people need. They come first, and `-h` shows no others.
const FIRST: [&str; 8] = ["paths", "outputs", "case", "event", "format", "from", "noise", "help"];

const TRAFFIC: &str = "What the traffic is like";
const LEARNER: &str = "The learner";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Statistical state merging, which needs no settings
    Default,
    /// Denis's algorithms T and A, as published
    Denis,
}

#[derive(clap::Args)]
#[command(after_help = SHORT_HELP, after_long_help = EXAMPLES, mut_args = arrange)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,

    #[command(flatten)]
    default: DefaultArgs,

    /// Learn in a block of this size, such as 16KiB, as a device would [default: what it takes to
    /// forget nothing, up to 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = memory::parse_size, help_heading = LEARNER)]
    memory: Option<usize>,

    /// The learning method
    #[arg(long, default_value = "default", help_heading = LEARNER)]
    method: Method,

    #[command(flatten)]
    traces: Traces,

    #[command(flatten)]
    denis: denis::LearnArgs,
}

/// The flags of the default method alone.
#[derive(clap::Args, Default, PartialEq)]
#[group(skip)]
struct DefaultArgs {
    /// Go on from a model or a state, without its traces; repeat it to merge several
    #[arg(long, value_name = "FILE")]
    from: Vec<PathBuf>,

    /// Some events are lost, repeated, swapped or stray: leave out what they explain. SHARE is
    /// their share of all events, such as 0.001 [default: estimated]
    #[arg(long, value_name = "SHARE", require_equals = true, value_parser = parse_share)]
    noise: Option<Option<f32>>,

    /// Where a trace stops says nothing: accept every start of an accepted trace
    #[arg(long, help_heading = TRAFFIC)]
    open_ended: bool,

    /// The traffic has no start and no end, and a monitor may join it anywhere [default: if each file is
    /// one long trace, or a capture with no cases]
    #[arg(long, help_heading = TRAFFIC)]
    stream: bool,

    /// Take every trace as a whole session
    #[arg(long, conflicts_with = "stream", help_heading = TRAFFIC)]
    no_stream: bool,

    /// Learn a machine for each value of FIELD, such as `source`, all in one model [default: `id` for a
    /// CAN log with no cases]
    #[arg(long, value_name = "FIELD", help_heading = TRAFFIC)]
    per: Option<String>,

    /// Learn one machine of all traffic
    #[arg(long, conflicts_with = "per", help_heading = TRAFFIC)]
    no_per: bool,

    /// Also learn how long each step takes, and how often a loop runs [default: for a CAN log with no
    /// cases]
    #[arg(long, help_heading = TRAFFIC)]
    timing: bool,

    /// Learn no timing
    #[arg(long, conflicts_with = "timing", help_heading = TRAFFIC)]
    no_timing: bool,

    /// Learn a Mealy machine: each symbol is a request, SEPARATOR and its response, and a state has
    /// one response to each request [default separator: /]
    #[arg(long, value_name = "SEPARATOR", num_args = 0..=1, require_equals = true, default_missing_value = "/")]
    #[arg(help_heading = TRAFFIC)]
    mealy: Option<String>,

    /// Resume from FILE if it exists, and afterwards save there all that the learner knows
    #[arg(long, value_name = "FILE", help_heading = LEARNER)]
    state: Option<PathBuf>,

    /// About the chance that a test splits a state by mistake; a lower one merges more [default:
    /// 0.05]
    #[arg(long, value_parser = parse_risk, allow_negative_numbers = true, help_heading = LEARNER)]
    risk: Option<f32>,
}

/// Puts a flag under its heading in the help.
fn arrange(flag: clap::Arg) -> clap::Arg {
    let is_first = FIRST.contains(&flag.get_id().as_str());
    let flag = match flag.get_id().as_str() {
        "paths" => return flag.required(false).required_unless_present("from"),
        _ if is_first => flag.help_heading(None),
        "max_states" => flag.help_heading(LEARNER),
        _ if flag.get_help_heading().is_none() => flag.help_heading("Printing and drawing"),
        _ => flag,
    };
    flag.hide_short_help(!is_first).hide_possible_values(is_first)
}

/// Reads a share such as `0.001` or `0.1%`.
fn parse_share(text: &str) -> Result<f32, String> {
    let (number, whole) = text.strip_suffix('%').map_or((text, 1.0), |number| (number, 100.0));
    let (least, most) = (Learner::LEAST_NOISE, Learner::MOST_NOISE);
    let share = number.parse().map(|number: f32| number / whole).ok();
    share.filter(|share| (least..=most).contains(share)).ok_or_else(|| {
        format!("it must be a share from {least:e} to {most}, such as 0.001 or 0.1%")
    })
}

fn parse_risk(text: &str) -> Result<f32, String> {
    let (least, most) = (learner::Settings::LEAST_RISK, learner::Settings::MOST_RISK);
    let risk = text.parse().ok().filter(|risk| (least..=most).contains(risk));
    risk.ok_or_else(|| format!("it must be a number from {least:e} to {most}"))
}

pub fn run(Args { output, default, memory, method, mut traces, denis }: Args) -> Result<()> {
    traces.progress = Some(console::progress);
    let outputs = output.prepare(&traces.paths)?;
    for path in default.state.iter().chain(&denis.teaching_set) {
        outputs.keep_apart_from(&OutputFile::new(path, &traces.paths)?)?;
    }
    if method == Method::Denis {
        ensure!(
            DefaultArgs { no_stream: false, no_per: false, no_timing: false, ..default }
                == DefaultArgs::default(),
            "--method denis has no --open-ended, --mealy, --noise, --risk, --state, --from, --stream, --per or --timing"
        );
        traces.make_rereadable()?;
        let model = denis::learn(&denis, &traces, memory)?;
        console::note(format_args!("Learned {}.", model.size()));
        return outputs.write(&model);
    }
    ensure!(!denis.any_given(), "the flags of Denis's method need --method denis");
    let DefaultArgs { from, noise, open_ended, mealy, state, risk, .. } = default;
    let choice = |yes: bool, no: bool| (yes || no).then_some(yes);
    let (stream, timing) =
        (choice(default.stream, default.no_stream), choice(default.timing, default.no_timing));
    let per =
        default.per.map_or(if default.no_per { Per::Nothing } else { Per::Usual }, Per::Field);
    let (max_states, bad) = (denis.max_states, Vec::new());
    let settings = Settings {
        open_ended,
        stream,
        per,
        timing,
        noise,
        mealy,
        max_states,
        risk,
        memory,
        state,
        from,
        bad,
    };

    let mut bar = None;
    let learned = learning::learn(&mut traces, &settings, &mut |news| {
        match news {
            News::Progress(done) => {
                bar.get_or_insert_with(|| console::bar("learning", 1000)).set_position(done.into())
            }
            News::Note(note) => {
                bar = None;
                console::note(note);
            }
        }
        Ok(())
    })?;
    // A closed pipe is no failure, and loses nothing.
    let written = outputs.write(&learned.model);
    if written.as_ref().err().is_none_or(console::is_closed_pipe) {
        learned.save_state()?;
    }
    written
}
