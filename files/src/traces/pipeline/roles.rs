//! The part that each field plays: as flags say, else as the format does, else by its name.

use std::fmt;

use anyhow::{Result, bail, ensure};

use crate::traces::fields::{Field, Schema, called, fold, matching, plain_name, title};
use crate::traces::options::Options;

/// A part that a field can play.
struct Role {
    /// What it is called, and so its flag.
    name: &'static str,
    /// FlexFringe's word for it, as in `symb:method`.
    kind: &'static str,
    /// Its usual names, in lower case without punctuation. An earlier group wins over a later one.
    /// `a+b` is `a`, where there is also a field `b`.
    usual: &'static [&'static str],
}

const CASE: Role = Role {
    name: "case",
    kind: "id",
    usual: &[
        "caseconceptname ffid",
        "case caseid casename casenumber",
        "session sessionid trace traceid",
        "connection connectionid flow flowid stream streamid tcpstream run runid",
        "id",
    ],
};

const EVENT: Role = Role {
    name: "event",
    kind: "symb",
    usual: &[
        "conceptname ffsymb symb",
        "activity activityname event eventname eventtype symbol",
        "eventid+lineid eventid+eventtemplate",
        "action operation command message messagetype",
    ],
};

const LABEL: Role = Role {
    name: "label",
    kind: "type",
    usual: &["ffttype fftype ttype", "label caselabel verdict", "type+symb"],
};

const TIME: Role = Role {
    name: "time",
    kind: "",
    usual: &[
        "timetimestamp",
        "timestamp datetime eventtime eventtimestamp",
        "time ts",
        "starttime starttimestamp endtime endtimestamp completetime completetimestamp",
        "date eventdate createdat",
    ],
};

/// These two play their parts by name only together, and only where no field is the event.
const TRACE: Role = Role { name: "trace", kind: "", usual: &["variant trace sequence"] };
const COUNT: Role = Role { name: "count", kind: "", usual: &["count frequency occurrences"] };

/// In an XES log, whether an activity starts or completes.
pub const LIFECYCLE: &str = "lifecycle:transition";

impl Role {
    /// The fields that FlexFringe would join: `symb:method`, with a bare `symb` if there is one.
    fn of_kind(&self, names: &[String]) -> Vec<usize> {
        let is_kind = |word: &str| fold(word).trim_start_matches("ff") == self.kind;
        let is_marked = |name: &str| name.split_once(':').is_some_and(|(kind, _)| is_kind(kind));
        if self.kind.is_empty() || !names.iter().any(|name| is_marked(name)) {
            return Vec::new();
        }
        matching(names, |name| is_marked(name) || is_kind(name))
    }

    /// The fields with the best of the usual names.
    fn candidates(&self, names: &[String]) -> Vec<usize> {
        let folded: Vec<_> = names.iter().map(|name| fold(name)).collect();
        let is = |usual: &str, name: &str| match usual.split_once('+') {
            Some((usual, beside)) => usual == name && folded.iter().any(|other| other == beside),
            None => usual == name,
        };
        let in_group =
            |group: &&str| matching(&folded, |name| group.split(' ').any(|it| is(it, name)));
        let mut groups = [self.of_kind(names)].into_iter().chain(self.usual.iter().map(in_group));
        groups.find(|columns| !columns.is_empty()).unwrap_or_default()
    }

    fn is_among(&self, names: &[String], flags: &[String]) -> bool {
        let is_there =
            |flag: &String| names.contains(flag) || !called(names, plain_name(flag)).is_empty();
        if flags.is_empty() {
            !self.candidates(names).is_empty()
        } else {
            flags.iter().all(is_there)
        }
    }

    /// The fields that play this part, which may be none.
    fn choose(
        &self,
        schema: &Schema,
        flags: &[String],
        preset: Option<&[usize]>,
    ) -> Result<Vec<Field>> {
        let (role, names) = (self.name, &schema.names);
        if !flags.is_empty() {
            return flags.iter().map(|flag| schema.field(role, flag)).collect();
        }
        let columns = preset.map_or_else(|| self.candidates(names), <[usize]>::to_vec);
        let fields: Vec<_> = columns.into_iter().map(|column| schema.whole(column)).collect();
        if let [a, b, ..] = &fields[..]
            && preset.is_none()
            && self.of_kind(names).is_empty()
        {
            let (a, b) = (&a.title, &b.title);
            bail!("either `{a}` or `{b}` could be the {role}; choose with --{role} FIELD");
        }
        Ok(fields)
    }
}

/// Whether `names` has what it takes to read traces with these flags.
pub fn are_named(names: &[String], options: &Options) -> bool {
    let has_case = options.no_case || CASE.is_among(names, &options.case);
    holds_traces(names, options) && TRACE.is_among(names, options.trace.as_slice())
        || has_case && EVENT.is_among(names, &options.event)
}

/// Whether a field has one of the usual names of an event.
pub fn has_event(names: &[String]) -> bool {
    EVENT.is_among(names, &[])
}

/// Whether each row is a whole trace.
fn holds_traces(names: &[String], options: &Options) -> bool {
    options.trace.is_some()
        || options.event.is_empty()
            && !has_event(names)
            && TRACE.is_among(names, &[])
            && COUNT.is_among(names, options.count.as_slice())
}

/// The fields that play each part.
#[derive(Default)]
pub struct Roles {
    pub case: Vec<Field>,
    /// The symbol or, with `holds_traces`, the whole trace.
    pub event: Vec<Field>,
    pub holds_traces: bool,
    pub time: Vec<Field>,
    pub label: Vec<Field>,
    pub count: Vec<Field>,
    pub sender: Vec<Field>,
}

impl Roles {
    pub fn choose(schema: &Schema, options: &Options) -> Result<Self> {
        let (preset, none) = (schema.preset.as_ref(), Some(&[][..]));
        let holds_traces = holds_traces(&schema.names, options);
        let mut roles = Self { holds_traces, ..Self::default() };
        roles.count =
            COUNT.choose(schema, options.count.as_slice(), none.filter(|_| !holds_traces))?;
        roles
            .sender
            .extend(options.extras.sender.as_ref().map(|it| schema.field("per", it)).transpose()?);
        if holds_traces {
            roles.event = TRACE.choose(schema, options.trace.as_slice(), None)?;
        } else {
            roles.event = EVENT.choose(schema, &options.event, preset.map(|it| &it.event[..]))?;
            ensure!(
                !roles.event.is_empty(),
                "cannot tell which field holds the event; {}. Name it with --event FIELD, or with \
                 --trace FIELD if it holds a whole trace",
                schema.list()
            );
        }
        if !holds_traces && !options.no_case {
            roles.case = CASE.choose(schema, &options.case, preset.map(|it| it.case.as_slice()))?;
            ensure!(
                !roles.case.is_empty() || preset.is_some() || schema.may_lack_case,
                "cannot tell which field holds the case; {}. Name it with --case FIELD, \
                 or pass --no-case if the file is one recording",
                schema.list()
            );
        }
        if !holds_traces && !options.no_time {
            roles.time = TIME.choose(schema, &options.time, preset.map(|it| it.time.as_slice()))?;
            if let ([time], []) = (&roles.time[..], &options.time[..]) {
                let date = date_of(&schema.names, time.column).filter(|_| preset.is_none());
                roles.time.splice(..0, date.map(|column| schema.whole(column)));
            }
        }
        if !options.no_label {
            let found = LABEL.choose(schema, options.label.as_slice(), preset.and(none))?;
            let is_event = |label: &Field| roles.event.iter().any(|it| it.column == label.column);
            let is_free = |label: &Field| options.label.is_some() || !is_event(label);
            roles.label = found.into_iter().filter(is_free).take(1).collect();
        }
        Ok(roles)
    }

    pub fn all(&self) -> impl Iterator<Item = &Field> {
        self.named().into_iter().flat_map(|(_, fields)| fields).chain(&self.sender)
    }

    /// A field that plays no part, and whose name ends in one of `words`.
    pub fn unused(&self, schema: &Schema, words: &[&str]) -> Option<String> {
        let fits = matching(&schema.names, |name| words.iter().any(|it| fold(name).ends_with(it)));
        let unused = fits.into_iter().find(|&at| self.all().all(|field| field.column != at));
        unused.map(|column| schema.whole(column).title)
    }

    fn named(&self) -> [(&str, &[Field]); 5] {
        let event = if self.holds_traces { TRACE.name } else { EVENT.name };
        [
            (CASE.name, &self.case),
            (event, &self.event),
            (TIME.name, &self.time),
            (LABEL.name, &self.label),
            (COUNT.name, &self.count),
        ]
    }
}

/// The date that goes with a time: `Date` or `Day` with `Time`, `Start Date` with `Start Time`.
fn date_of(names: &[String], time: usize) -> Option<usize> {
    let folded = fold(&names[time]);
    let stem = folded.strip_suffix("time")?;
    ["date", "day"].iter().find_map(|word| called(names, &format!("{stem}{word}")).pop())
}

impl fmt::Display for Roles {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let parts = self.named().into_iter().filter(|(_, fields)| !fields.is_empty());
        let parts: Vec<_> = parts.map(|(role, it)| format!("{role} `{}`", title(it))).collect();
        f.write_str(&parts.join(", "))
    }
}
