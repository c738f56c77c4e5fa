//! `posigram learn`.

mod contradictions;
mod default;
mod live;
mod mealy;
mod noise;
mod per;
mod timing;
mod values;

use anyhow::{Result, ensure};
use clap::ValueEnum;
use posigram_files::files::OutputFile;
use posigram_files::memory;
use posigram_files::traces::Traces;

use crate::console;
use crate::denis;
use crate::models::OutputArgs;

const EXAMPLES: &str = "\
Examples:
  posigram learn sessions.txt                        print the machine as a table
  posigram learn sessions.txt -o m.json -o m.svg     save it and draw it
  posigram learn events.csv --case user --event action
  posigram learn mail.pcap --event smtp.req.command  a capture, through tshark
  posigram learn bus.txt --open-ended                recordings that stop anywhere
  posigram learn can.log --per id --timing           a live bus, with its periods and bursts
  posigram learn bus.txt --noise                     a logger that loses some events
  posigram learn dialogues.txt --mealy               symbols are request/response
  posigram learn sessions.txt --memory 12KiB         what a device with 12 KiB would learn
  posigram learn today.txt --state so-far.state      go on where yesterday's run stopped";

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Method {
    /// Statistical state merging, which needs no settings
    Default,
    /// Denis's algorithms T and A, as published
    Denis,
}

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub struct Args {
    #[command(flatten)]
    output: OutputArgs,

    /// Learn in a block of this size, such as 16KiB, as a device would [default: what it takes to
    /// forget nothing, up to 256MiB]
    #[arg(long, value_name = "SIZE", value_parser = memory::parse_size)]
    memory: Option<usize>,

    #[command(flatten)]
    default: default::Args,

    /// The learning method
    #[arg(long, default_value = "default")]
    method: Method,

    #[command(flatten)]
    traces: Traces,

    #[command(flatten)]
    denis: denis::LearnArgs,
}

pub fn run(mut args: Args) -> Result<()> {
    args.traces.progress = Some(crate::console::progress);
    let outputs = args.output.prepare(&args.traces.paths)?;
    for path in args.default.state.iter().chain(&args.denis.teaching_set) {
        outputs.keep_apart_from(&OutputFile::new(path, &args.traces.paths)?)?;
    }
    match args.method {
        Method::Default => {
            ensure!(!args.denis.any_given(), "the flags of Denis's method need --method denis");
            args.traces.make_rereadable()?;
            args.default.max_states = args.denis.max_states;
            default::run(&args.default, &mut args.traces, args.memory, &outputs)
        }
        Method::Denis => {
            ensure!(
                !args.default.any_given(),
                "--method denis has no --open-ended, --mealy, --noise, --risk, --state, --stream, --per or --timing"
            );
            args.traces.make_rereadable()?;
            let model = denis::learn(&args.denis, &args.traces, args.memory)?;
            console::note(format_args!("Learned {}.", model.size()));
            outputs.write(&model)
        }
    }
}
