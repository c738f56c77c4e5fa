//! What time it is while a pipe is silent.
//!
//! Events carry their own times, and a pipe may replay a recording at any speed, or hold events back
//! in a buffer. So its silence counts only if its times have been keeping pace with the computer's clock.

use std::collections::VecDeque;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::Result;

use crate::traces::Nanos;

const MILLISECOND: Nanos = 1_000_000;
const SECOND: Nanos = 1000 * MILLISECOND;

/// How often the pipe is looked at.
const INTERVAL: Duration = Duration::from_millis(100);

/// The pace is judged by at least so much traffic, and by the latest only.
const SHORTEST_HISTORY: Nanos = 2 * SECOND;
const LONGEST_HISTORY: Nanos = 10 * SECOND;

/// Any event may be this much later than the others in coming through the pipe.
const GRACE: Nanos = SECOND;

/// Runs `work`, and meanwhile calls `look` at each interval with the time since the start.
pub fn while_looking<T>(
    mut look: impl FnMut(Nanos) -> Result<()> + Send,
    work: impl FnOnce() -> Result<T>,
) -> Result<T> {
    thread::scope(|scope| {
        let (start, (working, done)) = (Instant::now(), mpsc::channel::<()>());
        let looker = scope.spawn(move || -> Result<()> {
            while done.recv_timeout(INTERVAL) == Err(RecvTimeoutError::Timeout) {
                look(start.elapsed().as_nanos() as Nanos)?;
            }
            Ok(())
        });
        let outcome = work();
        drop(working);
        looker.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        outcome
    })
}

/// The times of the events that came between two looks.
#[derive(Clone, Copy, Debug)]
struct Batch {
    earliest: Nanos,
    latest: Nanos,
}

/// Compares the times in a pipe with those at which they come.
#[derive(Debug, Default)]
pub struct Pace {
    news: Option<Batch>,
    /// The latest batches, each with the time at which it was seen.
    history: VecDeque<(Nanos, Batch)>,
    /// It is counted in looks, so a time for which the process was stopped adds next to nothing.
    silence: Nanos,
}

impl Pace {
    /// Takes the time of an event.
    pub fn hear(&mut self, time: Nanos) {
        let batch = self.news.get_or_insert(Batch { earliest: time, latest: time });
        *batch = Batch { earliest: batch.earliest.min(time), latest: batch.latest.max(time) };
    }

    /// For how long after the last event the source has surely been silent, if it has.
    pub fn look(&mut self, now: Nanos) -> Option<Nanos> {
        if let Some(batch) = self.news.take() {
            self.history.push_back((now, batch));
            while self.history.get(1).is_some_and(|(seen, _)| now - seen >= LONGEST_HISTORY) {
                self.history.pop_front();
            }
            self.silence = 0;
            return None;
        }
        self.silence += INTERVAL.as_nanos() as Nanos;
        let longest = self.history.iter().map(|(seen, batch)| seen - batch.earliest).max()?;
        let shortest = self.history.iter().map(|(seen, batch)| seen - batch.latest).min()?;
        // How much the delay of events has varied, and over what time.
        let (jitter, span) = (longest - shortest, self.history.back()?.0 - self.history.front()?.0);
        let keeps_pace = span >= SHORTEST_HISTORY && jitter <= span / 4;
        let sure = (self.silence - GRACE - 2 * jitter) / MILLISECOND * MILLISECOND;
        (keeps_pace && sure > 0).then_some(sure)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const TENTH: Nanos = SECOND / 10;

    /// The silence that is claimed after each look, where `times` are what comes before it, in tenths.
    fn silences(looks: Nanos, times: impl Fn(Nanos) -> Vec<Nanos>) -> Vec<Option<Nanos>> {
        let mut pace = Pace::default();
        let look = |rank| {
            times(rank).into_iter().for_each(|time| pace.hear(1000 * SECOND + time * TENTH));
            pace.look(rank * TENTH).map(|silence| silence / TENTH)
        };
        (0..looks).map(look).collect()
    }

    #[test]
    fn a_live_source_is_silent_from_a_second_after_its_last_event() {
        let steady = silences(50, |look| Vec::from_iter((look < 30).then_some(look)));
        assert_eq!(steady[..40], [None; 40]);
        assert_eq!([steady[40], steady[49]], [Some(1), Some(10)]);
    }

    #[test]
    fn sparse_events_coarse_times_and_a_backlog_keep_pace_too() {
        let sparse = |look| Vec::from_iter((look % 50 == 0 && look < 150).then_some(look));
        let coarse = |look| Vec::from_iter((look < 150).then_some(look / 10 * 10));
        let backlog = |look| match look {
            0 => vec![-36_000, 0],
            _ => Vec::from_iter((look < 150).then_some(look)),
        };
        assert_eq!(silences(200, sparse)[199], Some(89));
        assert_eq!(silences(200, coarse)[199], Some(22));
        assert_eq!(silences(200, backlog)[199], Some(40));
    }

    #[test]
    fn the_pauses_of_a_replay_or_a_buffer_are_no_silence() {
        let at_once = |look| if look == 0 { vec![0, 5] } else { vec![] };
        let fast = |look| Vec::from_iter((look < 50).then_some(3 * look));
        let slow = |look| Vec::from_iter((look % 30 == 0).then_some(look / 3));
        let buffered = |look| if look % 20 == 0 { vec![look - 19, look] } else { vec![] };
        assert_eq!(silences(300, at_once), [None; 300]);
        assert_eq!(silences(300, fast), [None; 300]);
        assert_eq!(silences(300, slow), [None; 300]);
        assert_eq!(silences(300, buffered), [None; 300]);
    }
}
