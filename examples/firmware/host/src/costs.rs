//! What a run cost, as text.

use anyhow::Result;

use crate::firmware::Firmware;
use crate::report::{Meter, Report};

/// The kinds of call that a main loop makes, and what their functions have in their names.
const CALLS: [(&str, &str); 5] = [
    ("Feed", "learner_try_"),
    ("Step", "learner_step"),
    ("T", "denis_end_word"),
    ("A", "denis_model"),
    ("Monitor", "monitor_push"),
];

/// Flash, RAM, stack and instructions, a line each. `block` is the learner's, in bytes.
pub fn summary(firmware: &Firmware, report: &Report, block: usize) -> Result<Vec<String>> {
    let mut lines = Vec::new();
    let mut add = |label: &str, text: String| lines.push(format!("{label:<8} {text}"));

    let flash = format!("{} bytes in the firmware", firmware.flash()?);
    match firmware.library_flash()? {
        Some(library) => add("Flash", format!("{library} bytes of Posigram, {flash}")),
        None => add("Flash", flash),
    }

    let parts = [
        (block, "for the learner"),
        (report.index, "for the monitor's index"),
        (firmware.variables()? as usize, "for variables"),
    ];
    let parts = parts.iter().filter(|(bytes, _)| *bytes > 0);
    let parts: Vec<_> = parts.map(|(bytes, purpose)| format!("{bytes} bytes {purpose}")).collect();
    add("RAM", parts.join(", "));

    if let Some((name, meter)) = report.meters.iter().max_by_key(|(_, meter)| meter.stack) {
        add("Stack", format!("{} bytes, in {name}", meter.stack));
    }
    for (label, part) in CALLS {
        if let Some(meter @ Meter { calls, worst, .. }) = report.meter(part) {
            let mean = meter.mean();
            add(label, format!("instructions: mean {mean:.0}, worst {worst:.0}; calls: {calls}"));
        }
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
