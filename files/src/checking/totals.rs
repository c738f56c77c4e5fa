//! What a check has found, in numbers.

use std::collections::BTreeMap;

use posigram::live::Outcome;
use posigram::model::Mode;
use serde_json::{Value, json};

use crate::text::{count, grouped};
use crate::traces::{Label, Reading};

/// What a check has found. Each trace counts as often as its file says.
#[derive(Debug, Default)]
pub struct Totals {
    /// The traces that the model accepts.
    pub accepted: u64,
    /// Those that it rejects.
    pub rejected: u64,
    /// Those that raised no alarm, but were not seen whole.
    pub unjudged: u64,
    /// The traces labelled bad.
    pub bad: u64,
    /// Those labelled unknown.
    pub unknown: u64,
    /// The good traces that were rejected.
    pub good_rejected: u64,
    /// The bad ones that were accepted.
    pub bad_accepted: u64,
    /// The events.
    pub events: u64,
    /// Every alarm, but for those in traces labelled bad.
    pub alarms: u64,
    /// The findings that are alarms, by kind.
    pub kinds: BTreeMap<&'static str, u64>,
    /// How each file was understood.
    pub readings: Vec<Reading>,
}

impl Totals {
    /// Counts a trace so many times or, with a number below zero, takes it back.
    pub fn add(&mut self, label: Label, outcome: Outcome, times: i64) {
        let add = |total: &mut u64| *total = total.saturating_add_signed(times);
        add(match outcome {
            Outcome::Accepted => &mut self.accepted,
            Outcome::Rejected => &mut self.rejected,
            Outcome::Unknown => &mut self.unjudged,
        });
        match (label, outcome) {
            (Label::Good, Outcome::Rejected) => add(&mut self.good_rejected),
            (Label::Good, _) => {}
            (Label::Bad, Outcome::Accepted) => {
                [&mut self.bad, &mut self.bad_accepted].into_iter().for_each(add)
            }
            (Label::Bad, _) => add(&mut self.bad),
            (Label::Unknown, _) => add(&mut self.unknown),
        }
    }

    /// All the traces.
    pub fn traces(&self) -> u64 {
        self.accepted + self.rejected + self.unjudged
    }

    /// Whether the model is known to agree with every label.
    pub fn agrees(&self) -> bool {
        self.good_rejected + self.bad_accepted + self.unjudged == 0
    }

    /// In words. `live` is the mode of a model of live traffic, which has kinds of alarm.
    pub fn text(&self, live: Option<Mode>) -> String {
        let findings: u64 = self.kinds.values().sum();
        let mut text = if live == Some(Mode::Stream) {
            let share = 1000.0 * self.alarms as f64 / self.events.max(1) as f64;
            let incidents = if findings < self.alarms {
                format!(", in {}", count(findings, "incident"))
            } else {
                String::new()
            };
            let (events, alarms) = (count(self.events, "event"), count(self.alarms, "alarm"));
            format!("A stream of {events}: {alarms} ({share:.2} in 1,000){incidents}.")
        } else {
            self.of_traces()
        };
        if live.is_some() && findings > 0 {
            let kinds =
                self.kinds.iter().map(|(kind, &times)| format!("{} {kind}", grouped(times)));
            text += &format!(" By kind: {}.", Vec::from_iter(kinds).join(", "));
        }
        text
    }

    fn of_traces(&self) -> String {
        let (accepted, rejected) = (grouped(self.accepted), grouped(self.rejected));
        let (traces, share) =
            (count(self.traces(), "trace"), 100.0 * self.rejected as f64 / self.traces() as f64);
        let mut text = format!("{traces}: {accepted} accepted, {rejected} rejected ({share:.2}%).");
        if self.good_rejected + self.bad_accepted > 0 && self.bad + self.unknown > 0 {
            let (good, bad) = (grouped(self.good_rejected), grouped(self.bad_accepted));
            text += &format!(" Against their labels: {good} good rejected, {bad} bad accepted.");
        } else if self.bad > 0 && self.agrees() {
            text += " The model agrees with every label.";
        }
        if self.unknown > 0 {
            text += &format!(" {} labelled unknown.", count(self.unknown, "trace"));
        }
        if self.unjudged > 0 {
            let traces = count(self.unjudged, "trace");
            text += &format!(
                " {traces} could not be judged, for a gap or because too many cases were open."
            );
        }
        text
    }

    /// As an object. That for a model of live traffic also has the events and the alarms.
    pub fn json(&self, is_live: bool) -> Value {
        let mut totals = json!({
            "traces": self.traces(),
            "accepted": self.accepted,
            "rejected": self.rejected,
            "unknown": self.unknown,
            "good_rejected": self.good_rejected,
            "bad_accepted": self.bad_accepted,
            "agrees": self.agrees(),
        });
        if self.unjudged > 0 {
            totals["unjudged"] = json!(self.unjudged);
        }
        if is_live {
            (totals["events"], totals["alarms"]) = (json!(self.events), json!(self.alarms));
        }
        totals
    }
}
