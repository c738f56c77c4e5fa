//! What a run cost, as text.

use anyhow::Result;

use crate::firmware::{Firmware, Program};
use crate::report::{Meter, Report};

/// What the functions for each kind of call have in their names.
pub const FEED: &str = "learner_try_";
pub const STEP: &str = "learner_step";
pub const MONITOR: &str = "monitor_push";
pub const WATCHER_PUSH: &str = "watcher_push";
pub const WATCHER_STEP: &str = "watcher_step";

/// The calls that a main loop makes, with their labels.
const CALLS: [(&str, &str); 9] = [
    ("Feed", FEED),
    ("Step", STEP),
    ("Feed", "denis_try_"),
    ("Step", "denis_step"),
    ("Monitor", MONITOR),
    ("Feed", "traffic_offer"),
    ("Push", WATCHER_PUSH),
    ("Step", WATCHER_STEP),
    ("Tick", "_tick"),
];

/// Flash, RAM, stack and instructions, a line each. `block` is the learner's, in bytes.
pub fn summary(firmware: &Firmware, report: &Report, block: usize) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut add = |label: &str, text: String| lines.push(format!("{label:<8} {text}"));

    let (flash, variables) = (firmware.flash()?, firmware.variables()?);
    if let Some(library) = firmware.library_flash()? {
        add("Flash", format!("{library} bytes of Posigram, {flash} in the whole firmware"));
        if firmware.program == Program::Learn {
            let least = Firmware::build(Program::Essentials, firmware.board)?.flash()?;
            add("", format!("{least} without snapshots, trust, counts and the monitor's index"));
        }
        let tables = report.live.block.saturating_sub(block);
        let lent = [
            (block, "the learner"),
            (report.index, "the monitor's index"),
            (tables, "live traffic"),
        ];
        let lent = lent.iter().filter(|(bytes, _)| *bytes > 0);
        let lent: String = lent.map(|(bytes, to)| format!("{bytes} bytes for {to}, ")).collect();
        add("RAM", format!("{lent}{variables} bytes for the firmware and its meters"));
    } else {
        add("Flash", format!("{flash} bytes in the whole firmware"));
        add("RAM", format!("{variables} bytes of variables, of which the learner had {block}"));
    }

    if let Some((name, meter)) = report.deepest() {
        add("Stack", format!("{} bytes, in {name}", meter.stack));
    } else if let Some(stack) = report.stack {
        add("Stack", format!("{stack} bytes in the whole firmware"));
    }
    for (label, part) in CALLS {
        if let Some(meter @ Meter { calls, worst, .. }) = report.meter(part) {
            let mean = meter.mean();
            add(label, format!("instructions: mean {mean:.0}, worst {worst:.0}; calls: {calls}"));
        }
    }
    if let (Some(feed), Some(step)) = (report.meter(FEED), report.meter(STEP)) {
        let (each, burst) = (step.total / feed.calls as f64, report.burst);
        add(
            "Work",
            format!("instructions for each symbol: {each:.0}; most steps in a row: {burst}"),
        );
    }
    Ok(lines)
}

/// The same for each function.
pub fn details(firmware: &Firmware, report: &Report) -> Result<Vec<String>> {
    let mut lines = vec![String::new(), "    Calls      Mean     Worst  Stack".to_owned()];
    for (name, meter @ Meter { calls, stack, worst, .. }) in &report.meters {
        lines.push(format!("{calls:9} {:9.0} {worst:9.0} {stack:6}  {name}", meter.mean()));
    }
    lines.extend([String::new(), "    Flash".to_owned()]);
    lines.extend(firmware.library_parts()?.iter().map(|(size, name)| format!("{size:9}  {name}")));
    Ok(lines)
}
