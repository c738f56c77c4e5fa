//! Checking an event of a stream against its symbol's period, rhythm and payload.

use super::state::{Breach, Monitor};
use crate::events::beat::{Beat, Gap, SETTLED};
use crate::live::alarm::Kind;
use crate::live::incidents::Subject;
use crate::live::order::UNSURE;
use crate::model::{Payload, Period, Rhythm};

impl Monitor<'_> {
    #[inline(always)]
    pub(super) fn check_beat(&mut self, payload: Option<&[u8]>) -> Option<Breach> {
        let symbol = Some(self.symbol).filter(|&symbol| symbol < self.room.symbols)?;
        let beat = self.beats.get_mut(self.first_beat + symbol)?;
        if beat.is_told() {
            self.incidents.resume(Subject::Known(symbol));
        }
        let wrong = match (self.lists.payloads.get(symbol), payload) {
            (Some(rules), Some(payload)) => check_payload(beat, rules, payload),
            _ => None,
        };
        let gap = beat.take(self.time);
        let Some(period) = self.lists.periods.get(symbol).filter(|_| self.is_timed) else {
            return wrong;
        };
        let rhythm = self.lists.rhythms.get(symbol).unwrap_or(&Rhythm::FREE);
        let late = match gap {
            Gap::Steady(gap) => check_gap(beat, gap, period, rhythm, payload.is_some()),
            Gap::AfterLoss(_) if self.lull.doubted > 0 && rhythm.every > 0 => {
                (self.lull.untold, self.lull.doubted) = (self.lull.doubted, 0);
                None
            }
            Gap::AfterLoss(gap) | Gap::Disturbed(gap) if gap > period.most => {
                Some(Breach::of_time(gap, 0, period.most))
            }
            _ => None,
        };
        if late.is_some() { late } else { wrong }
    }

    #[cold]
    pub(super) fn raise_of_beat(&mut self, breach: Breach) {
        if self.alarm.is_none() {
            self.raise(breach, UNSURE);
        }
    }
}

#[inline(always)]
fn check_payload(beat: &mut Beat, rules: &Payload, payload: &[u8]) -> Option<Breach> {
    let (count, place) =
        (beat.follow_counter(&rules.counter, payload), beat.follow_cycle(&rules.cycle, payload));
    let repeats = beat.take_payload(payload);
    if !rules.allows_length(payload.len()) {
        return Some(Breach { kind: Kind::WrongLength, found: payload.len() as u32, limit: 0 });
    } else if beat.is_frozen(rules.repeats) {
        return Some(Breach {
            kind: Kind::Frozen,
            found: repeats.into(),
            limit: rules.repeats.into(),
        });
    }
    let kind = if count.is_some() { Kind::WrongCount } else { Kind::OutOfCycle };
    count.or(place).map(|[found, due]| Breach { kind, found: found.into(), limit: due.into() })
}

#[inline(always)]
fn check_gap(
    beat: &mut Beat,
    gap: u32,
    period: &Period,
    rhythm: &Rhythm,
    has_payload: bool,
) -> Option<Breach> {
    let burst = if period.bursts == 0 { None } else { check_burst(&mut beat.burst, gap, period) };
    let is_amiss = gap < period.least
        || gap > period.most
        || rhythm.least_on_change < period.least
        || u32::from(beat.slip.unsigned_abs()) > rhythm.slip
        || beat.recent < rhythm.flood
        || beat.period.abs_diff(rhythm.every) > rhythm.drift;
    if is_amiss { explain(beat, gap, period, rhythm, has_payload).or(burst) } else { burst }
}

/// What is wrong with an event that may have broken a limit.
#[inline(never)]
fn explain(
    beat: &mut Beat,
    gap: u32,
    period: &Period,
    rhythm: &Rhythm,
    has_payload: bool,
) -> Option<Breach> {
    let may_have_changed = match has_payload {
        true => beat.is_fresh() && rhythm.least_on_change <= Rhythm::PERHAPS_ON_CHANGE,
        false => rhythm.least_on_change == Rhythm::SENT_ON_CHANGE,
    };
    let slip = u32::from(beat.slip.unsigned_abs());
    let breach = if beat.recent < rhythm.flood {
        Some(Breach { kind: Kind::Flood, found: beat.recent, limit: rhythm.flood })
    } else if may_have_changed && gap < rhythm.every - rhythm.every / 8 {
        None
    } else if gap > period.most
        || gap < period.least && !may_have_changed && (rhythm.every == 0 || beat.is_ahead())
    {
        Some(Breach::of_time(gap, period.least, period.most))
    } else if slip > rhythm.slip {
        let kind = if beat.slip > 0 { Kind::Lost } else { Kind::Extra };
        beat.rephase();
        return Some(Breach { kind, found: slip, limit: rhythm.slip });
    } else if beat.gaps >= SETTLED && beat.period.abs_diff(rhythm.every) > rhythm.drift {
        return Some(Breach { kind: Kind::Drifted, found: beat.period, limit: rhythm.every });
    } else {
        return None;
    };
    // Such an event says nothing of the sender's clock.
    beat.burst = 0;
    if rhythm.every > 0 {
        beat.period = rhythm.every;
        beat.rephase();
    }
    breach
}

/// Counts an event towards its burst, whose length is zero if it is not known.
#[inline(never)]
fn check_burst(burst: &mut u8, gap: u32, period: &Period) -> Option<Breach> {
    let length = u32::from(core::mem::replace(burst, (gap > period.pause).into()));
    // The lengths that are allowed, from this one on.
    let allowed = period.bursts.unbounded_shr(length.checked_sub(1)?);
    if gap > period.pause {
        let limit = length + allowed.trailing_zeros();
        (allowed & 1 == 0).then_some(Breach { kind: Kind::TooSeldom, found: length, limit })
    } else if allowed <= 1 {
        Some(Breach { kind: Kind::TooOften, found: length + 1, limit: length })
    } else {
        *burst = length as u8 + 1;
        None
    }
}
