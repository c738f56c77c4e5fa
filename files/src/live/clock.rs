//! The times of a file as the ticks of a 32-bit clock, and both in words.

use crate::traces::Nanos;

/// A longer pause counts as this long, which is past every limit and does not wrap the clock.
const LONGEST_PAUSE: Nanos = i32::MAX as Nanos;

/// Turns times into ticks that never run backwards.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    tick_nanos: u32,
    ticks: u32,
    /// The latest time so far, in ticks from the file's origin.
    latest: Option<Nanos>,
}

impl Clock {
    /// A clock whose tick has so many nanoseconds.
    pub fn new(tick_nanos: u32) -> Self {
        Self { tick_nanos: tick_nanos.max(1), ticks: 0, latest: None }
    }

    /// Says that the next time has nothing to do with those before.
    pub fn restart(&mut self) {
        self.latest = None;
    }

    /// What the clock shows at `time`. Without one, it stands still.
    pub fn ticks(&mut self, time: Option<Nanos>) -> u32 {
        if let Some(now) = time.map(|time| time.div_euclid(self.tick_nanos.into())) {
            let latest = self.latest.unwrap_or(now);
            self.ticks = Self::after(self.ticks, now - latest);
            self.latest = Some(latest.max(now));
        }
        self.ticks
    }

    /// What a clock that shows `ticks` does after a pause of so many more.
    pub fn after(ticks: u32, pause: Nanos) -> u32 {
        ticks.wrapping_add(pause.clamp(0, LONGEST_PAUSE) as u32)
    }
}

/// A time in seconds, to the microsecond, or to the nanosecond if it needs that.
pub fn seconds(time: Nanos) -> String {
    let (sign, nanos) = (if time < 0 { "-" } else { "" }, time.unsigned_abs());
    let text = format!("{sign}{}.{:09}", nanos / 1_000_000_000, nanos % 1_000_000_000);
    text.strip_suffix("000").unwrap_or(&text).to_owned()
}

/// So many ticks, in the unit that suits them: "12.5 ms".
pub fn duration(ticks: u32, tick_nanos: u32) -> String {
    let nanos = f64::from(ticks) * f64::from(tick_nanos);
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| nanos >= size).unwrap_or((1.0, "ns"));
    format!("{} {unit}", (nanos / size * 1000.0).round() / 1000.0)
}
