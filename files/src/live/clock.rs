//! The times of a file as the ticks of a 32-bit clock, and both in words.

use posigram::model::Mode;

use crate::traces::Nanos;

/// A longer step counts as this long, which is past every limit and does not wrap the clock.
const LONGEST_STEP: Nanos = i32::MAX as Nanos;

/// Turns times into ticks.
#[derive(Clone, Copy, Debug)]
pub struct Clock {
    tick_nanos: u32,
    /// A step back means something only to a stream.
    may_step_back: bool,
    ticks: u32,
    /// The latest time, in ticks from the file's origin.
    latest: Option<Nanos>,
}

impl Clock {
    /// A clock whose tick has so many nanoseconds, for a model of this mode.
    pub fn new(tick_nanos: u32, mode: Mode) -> Self {
        Self {
            tick_nanos: tick_nanos.max(1),
            may_step_back: mode == Mode::Stream,
            ticks: 0,
            latest: None,
        }
    }

    /// Says that the next time has nothing to do with those before.
    pub fn restart(&mut self) {
        self.latest = None;
    }

    /// What the clock shows at `time`. Without one, it stands still.
    #[inline]
    pub fn ticks(&mut self, time: Option<Nanos>) -> u32 {
        let now = match time.map(|time| (u64::try_from(time), time)) {
            None => return self.ticks,
            // This is the usual case, in which the division is far quicker.
            Some((Ok(time), _)) if self.tick_nanos == 1000 => Nanos::from(time / 1000),
            Some((_, time)) => time.div_euclid(self.tick_nanos.into()),
        };
        let step = now - self.latest.unwrap_or(now);
        if step >= 0 || self.may_step_back {
            (self.ticks, self.latest) = (Self::after(self.ticks, step), Some(now));
        }
        self.ticks
    }

    /// What a clock that shows `ticks` does after a step of so many more.
    pub fn after(ticks: u32, step: Nanos) -> u32 {
        ticks.wrapping_add(step.clamp(-LONGEST_STEP, LONGEST_STEP) as u32)
    }
}

/// A time in seconds, to the microsecond, or to the nanosecond if it needs that.
pub fn seconds(time: Nanos) -> String {
    let (sign, nanos) = (if time < 0 { "-" } else { "" }, time.unsigned_abs());
    let text = format!("{sign}{}.{:09}", nanos / 1_000_000_000, nanos % 1_000_000_000);
    text.strip_suffix("000").unwrap_or(&text).to_owned()
}

/// A length of time, in the unit that suits it: "12.5 ms".
pub fn duration(nanos: Nanos) -> String {
    let nanos = nanos as f64;
    let units = [(1e9, "s"), (1e6, "ms"), (1e3, "µs")];
    let (size, unit) = units.into_iter().find(|&(size, _)| nanos >= size).unwrap_or((1.0, "ns"));
    format!("{} {unit}", (nanos / size * 1000.0).round() / 1000.0)
}
