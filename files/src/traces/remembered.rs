//! Options as JSON, and those that a model or a state remembers.

use anyhow::{Context, Result, bail, ensure};
use serde_json::{Map, Value};

use super::fields::{called, plain_name};
use super::filter::{SYMBOL, tested_field};
use super::format::Format;
use super::options::Options;

/// Options that exclude each other.
const RIVALS: [(&str, &str); 7] = [
    ("no_case", "case"),
    ("trace", "event"),
    ("no_label", "label"),
    ("no_label", "good_label"),
    ("no_time", "time"),
    ("no_time", "time_format"),
    ("no_time", "split_gap"),
];

impl Options {
    /// Reads an object such as `{"case": "user", "event": ["method", "status"], "no_time": true}`.
    ///
    /// The keys are the flags with `_` for `-`. One value may stand for a list of one, a number for
    /// its text, and `null` for a flag that is not given.
    pub fn from_json(json: &Value) -> Result<Self> {
        let mut all = Self::default().all();
        for (key, value) in json.as_object().context("the options are no JSON object")? {
            let text = |value: &Value| match value {
                Value::String(name) if key == "format" => name.to_lowercase().into(),
                Value::Number(_) | Value::Bool(_) => value.to_string().into(),
                _ => value.clone(),
            };
            let Some(slot) = all.get_mut(key) else { bail!("there is no option `{key}`") };
            *slot = match (&*slot, value) {
                (_, Value::Null) => continue,
                (Value::Bool(_), _) => value.clone(),
                (Value::Array(_), Value::Array(values)) => values.iter().map(text).collect(),
                (Value::Array(_), _) => [text(value)].into(),
                _ => text(value),
            };
            Self::of(all.clone()).with_context(|| format!("the option `{key}` is wrong"))?;
        }
        Self::of(all)
    }

    /// The options that are set, as an object for [`Self::from_json`].
    pub fn to_json(&self) -> Value {
        self.set().into()
    }

    /// The options that make symbols, cases and cuts, and so belong to what is learned with them.
    /// Labels and counts belong to one file.
    #[must_use]
    pub fn worth_remembering(&self) -> Self {
        self.without(&["label", "good_label", "no_label", "count"].map(String::from))
    }

    /// These options, and those `stored` ones that they neither give nor contradict.
    ///
    /// A stored option is only a fallback: a file where it has no use is read without it.
    #[must_use]
    pub fn or(&self, stored: &Self) -> Self {
        let (given, mut merged) = (self.set(), self.set());
        let mut inherited = self.inherited.clone();
        for (key, value) in stored.set() {
            let rivals = RIVALS.iter().chain(&[("format", "pattern")]);
            let mut rivals = rivals.flat_map(|&(a, b)| [(a, b), (b, a)]).filter(|it| it.0 == key);
            if !given.contains_key(&key) && !rivals.any(|(_, rival)| given.contains_key(rival)) {
                inherited.push(key.clone());
                merged.insert(key, value);
            }
        }
        Self { inherited, ..self.with(merged) }
    }

    /// Refuses options that contradict each other.
    pub(super) fn check(&self) -> Result<()> {
        let set = self.set();
        for (a, b) in RIVALS {
            let message = format!("--{a} cannot be used with --{b}").replace('_', "-");
            ensure!(!set.contains_key(a) || !set.contains_key(b), message);
        }
        ensure!(self.between.as_deref() != Some(""), "--between needs some text");
        Ok(())
    }

    /// The options that were given, and not inherited.
    pub(super) fn given(&self) -> Self {
        self.without(&self.inherited)
    }

    pub(super) fn inherits(&self, key: &str) -> bool {
        self.inherited.iter().any(|it| it == key)
    }

    /// Leaves out the inherited options that have no use in a file of `format`. `fields` has the
    /// names of its fields, if those are known before it is read.
    pub(super) fn fit(&self, format: Format, fields: Option<&[String]>) -> Self {
        let has = |field: &str| {
            let is_among = |names: &[String]| {
                names.iter().any(|it| it == field) || !called(names, plain_name(field)).is_empty()
            };
            fields.is_none_or(is_among)
        };
        let has_all = |fields: &[String]| fields.iter().all(|field| has(field));
        // The other formats say themselves how they write times.
        let has_free_times = matches!(format, Format::Csv | Format::Jsonl | Format::Log);
        let has_use = |key: &str| match key {
            "event" => has_all(&self.event),
            "case" => has_all(&self.case),
            "id" | "data" => {
                fields.is_some() && has_all(self.id.as_slice()) && has_all(self.data.as_slice())
            }
            "trace" => has_all(self.trace.as_slice()),
            "label" => has_all(self.label.as_slice()),
            "count" => has_all(self.count.as_slice()),
            "time" => has_all(&self.time),
            "time_format" => has_free_times && has_all(&self.time),
            "time_unit" => has_free_times && has_all(&self.time) || format == Format::Sigrok,
            "no_case" | "split_gap" => fields.is_none_or(|names| !names.is_empty()),
            "no_header" => format == Format::Csv,
            _ => true,
        };
        let useless: Vec<_> = self.inherited.iter().filter(|key| !has_use(key)).cloned().collect();
        let mut options = self.without(&useless);
        if self.inherits("where") {
            let fits = |field: &str| plain_name(field) == SYMBOL || has(field);
            options.filters.retain(|test| fits(tested_field(test)));
        }
        options
    }

    fn without(&self, keys: &[String]) -> Self {
        match keys {
            [] => self.clone(),
            _ => self.with(self.set().into_iter().filter(|(key, _)| !keys.contains(key)).collect()),
        }
    }

    /// Other values, with the same extras.
    fn with(&self, values: Map<String, Value>) -> Self {
        let (extras, inherited) = (self.extras.clone(), self.inherited.clone());
        Self { extras, inherited, ..Self::of(values).expect("they come from options") }
    }

    fn of(values: Map<String, Value>) -> Result<Self> {
        Ok(serde_json::from_value(values.into())?)
    }

    fn all(&self) -> Map<String, Value> {
        serde_json::to_value(self).and_then(serde_json::from_value).expect("they are plain data")
    }

    fn set(&self) -> Map<String, Value> {
        let unset = Self::default().all();
        self.all().into_iter().filter(|(key, value)| unset[key] != *value).collect()
    }
}
