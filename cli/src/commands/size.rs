//! `posigram size`.

use anyhow::Result;
use posigram::live::{Link, Monitor, Settings, Watcher};
use posigram::model::Mode;
use posigram::traffic::{self, Room, Traffic};
use posigram::{Model, Symbol};
use posigram_files::learning;
use posigram_files::text::count;
use posigram_files::traces::Traces;

use crate::{console, models};

const EXAMPLES: &str = "\
Examples:
  posigram size drive.log  what it takes to learn and to watch such traffic
  posigram size bus.dfa    the same for a model";

// What a 32-bit core takes besides the tables, rounded up: the bytes of each C handle, and the KiB of
// code on a Cortex-M0. The tests of the boards hold these to what they measure.

const PLAIN_MONITOR: usize = 32;
const LIVE_MONITOR: usize = 544;
const TRAFFIC: usize = 1504;
const WATCHER: usize = 2208;
const LINK: usize = 2304;

const PLAIN_MONITOR_CODE: usize = 2;
const LIVE_MONITOR_CODE: usize = 26;
const LEARNER_CODE: usize = 46;
const TRAFFIC_CODE: usize = 78;
const WATCHER_CODE: usize = 100;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("paths", |arg| arg.value_name("FILE").help(
    "A model as .dfa, .json, .dot or .att, or else traces, which are learned with the defaults"
)))]
pub struct Args {
    #[command(flatten)]
    traces: Traces,
}

pub fn run(Args { mut traces }: Args) -> Result<()> {
    let is_model = |path: &std::path::Path| {
        let ending = path.extension().unwrap_or_default();
        ["dfa", "json", "dot", "att"].iter().any(|it| ending.eq_ignore_ascii_case(it))
    };
    let model = match &*traces.paths {
        [path] if is_model(path) => models::load(path)?,
        _ => learning::learn(&mut traces, &Default::default(), &mut |_| Ok(()))?.model,
    };
    let (view, file) = (&model.view(), model.as_bytes().len());
    let mut text = format!("{:<28}{:>11}{:>11}\n", "On a 32-bit core", "RAM, bytes", "Flash, KiB");
    let mut row = |task: &str, ram: usize, code: usize, stored: usize| {
        text += &format!("{task:<28}{ram:>11}{:>11}\n", code + stored.div_ceil(1024));
    };

    let settings = settings_for(view);
    let learner = format!("with a learner's block of {} KiB", settings.learner >> 10);
    let remark = if !view.is_live() {
        row("Watch with this model", PLAIN_MONITOR, PLAIN_MONITOR_CODE, file);
        row("Learn such traces", settings.learner, LEARNER_CODE, 0);
        format!("That is {learner}; `learn --memory` shows what any size learns.")
    } else {
        row(
            "Watch with this model",
            LIVE_MONITOR + Monitor::memory_in_place(view, 1),
            LIVE_MONITOR_CODE,
            file,
        );
        let is_bus = settings.mode == Mode::Stream && settings.sender_mask == u32::MAX;
        if is_bus && settings.payload > 0 {
            let bus = traffic::Settings {
                timing: settings.timing,
                ..traffic::Settings::bus(settings.payload)
            };
            let tables =
                Traffic::memory_for(&bus, &Room { symbols: settings.keys, ..Room::default() });
            row("Only learn such traffic", TRAFFIC + tables, TRAFFIC_CODE, 0);
        }
        let whole = WATCHER + Watcher::memory_for(settings);
        row("Learn while watching", whole, WATCHER_CODE, 0);
        row(
            "The same from an interrupt",
            whole + LINK + Link::memory_for(settings),
            WATCHER_CODE,
            0,
        );
        let (keys, edges) = (count(settings.keys, "key"), count(settings.edges, "edge"));
        match is_bus {
            true => {
                format!("That is for {keys}, and payloads of {}.", count(settings.payload, "byte"))
            }
            false => format!("That is for {keys} and {edges}, {learner}."),
        }
    };
    Ok(console::print(format!("{text}{remark} Add 1.5 KiB of stack.\n"))?)
}

/// Those with which a watcher has room for `model`, and for twice its edges on the way there.
fn settings_for(model: &Model) -> Settings {
    let keys = model.alphabet().max(model.keys().len()).max(1);
    let longest =
        |symbol| (0..64).rfind(|&length| model.payload(symbol as Symbol).allows_length(length));
    let payload = (0..keys).filter(|_| model.has_payloads()).filter_map(longest).max();
    let sender_mask = match model.senders() {
        _ if !model.has_senders() => 0,
        senders if senders == keys => u32::MAX,
        _ => 1,
    };
    Settings {
        mode: model.mode(),
        sender_mask,
        timing: model.tick_nanos().is_some(),
        // The last length stands for the longer ones too.
        payload: payload.map_or(0, |length| if length == 63 { 64 } else { length.max(1) }),
        keys,
        senders: model.senders(),
        edges: (2 * model.dfa().edge_count()).clamp(16, posigram::limits::MAX_LEARNED_EDGES),
        ..Settings::DEFAULT
    }
}
