//! Limits in the coarser tick of two models. Each is rounded so that it allows no less.

use crate::model::limits::{Pauses, Period, Rhythm, Step};
use crate::model::pairing::{Pairing, Side};

/// A period or a pause between bursts of fewer ticks than this is blurred by them.
const FEWEST: u32 = 16;

/// From one model's ticks to the joint ones.
#[derive(Clone, Copy)]
pub(super) struct Ticks {
    from: u32,
    pub to: u32,
}

impl Ticks {
    pub fn of(pairing: &Pairing, side: Side) -> Self {
        let ticks @ [first, second] = pairing.models.map(|model| model.live.tick_nanos);
        Self { from: side.of(ticks), to: first.max(second) }
    }

    /// The highest value stands for no limit in any tick.
    fn scale(self, ticks: u32, spare: u32) -> u32 {
        let nanos = u64::from(ticks) * u64::from(self.from) + u64::from(spare);
        if ticks == u32::MAX { ticks } else { (nanos / u64::from(self.to).max(1)) as u32 }
    }

    fn down(self, ticks: u32) -> u32 {
        self.scale(ticks, 0)
    }

    fn up(self, ticks: u32) -> u32 {
        self.scale(ticks, self.to.saturating_sub(1))
    }

    fn blurs(self, ticks: u32) -> bool {
        self.from != self.to && self.down(ticks) < FEWEST
    }

    pub fn step(self, step: Step) -> Step {
        Step { least: self.down(step.least), most: self.up(step.most), ..step }
    }

    pub fn period(self, Period { least, most, pause, bursts }: Period) -> Period {
        let (pause, bursts) = if self.blurs(pause) { (0, 0) } else { (self.down(pause), bursts) };
        Period { least: self.down(least), most: self.up(most), pause, bursts }
    }

    pub fn rhythm(self, rhythm: Rhythm) -> Rhythm {
        let drift = self.up(rhythm.drift).saturating_add((self.from != self.to).into());
        let timed = Rhythm { every: self.down(rhythm.every), drift, ..rhythm };
        Rhythm {
            least_on_change: rhythm.least_on_change,
            flood: self.down(rhythm.flood),
            is_required: rhythm.is_required,
            ..if self.blurs(rhythm.every) { Rhythm::FREE } else { timed }
        }
    }

    pub fn pauses(self, pauses: Pauses) -> Pauses {
        let bounds = (0..31).map(|bit| 1u32 << bit).filter(|&least| pauses.allows(least));
        let ends = bounds.flat_map(|least| [self.down(least), self.up(2 * least - 1)]);
        let bits =
            ends.fold(0, |bits, ticks| bits | 1 << ticks.checked_ilog2().unwrap_or(0).min(30));
        let scaled = Pauses::from_bits(bits);
        if pauses.allows_clock_steps() { scaled.with_clock_steps() } else { scaled }
    }
}
