//! Events that bring the names of their fields along, as in JSON and XES.

use anyhow::{Result, bail};

use crate::symbols::excerpt;
use crate::traces::fields::{Row, append_tidy, called};
use crate::traces::options::Options;

/// How many other keys are remembered, for a message.
const LISTED: usize = 40;

/// The fields of one event.
pub struct Keyed {
    pub names: Vec<String>,
    values: Vec<String>,
    is_set: Vec<bool>,
    /// Whether each has occurred, or need not.
    is_known: Vec<bool>,
    others: Vec<String>,
}

impl Keyed {
    /// Has the fields `known`, and those that flags speak of.
    pub fn new(known: Vec<String>, options: &Options) -> Self {
        let (mut is_known, mut names) = (vec![true; known.len()], known);
        for name in options.field_names() {
            if called(&names, name).is_empty() {
                names.push(name.to_owned());
                is_known.push(false);
            }
        }
        Self {
            is_set: vec![false; names.len()],
            values: vec![String::new(); names.len()],
            names,
            is_known,
            others: Vec::new(),
        }
    }

    /// The field for `key`, which is about to get a value, if there is one.
    pub fn find(&mut self, key: &str) -> Option<usize> {
        let field = self.names.iter().position(|name| name == key);
        match field {
            Some(field) => self.is_known[field] = true,
            None if self.others.len() == LISTED || self.others.iter().any(|it| it == key) => {}
            None => self.others.push(key.to_owned()),
        }
        field
    }

    pub fn set(&mut self, field: usize, value: &str) {
        self.is_set[field] = true;
        self.values[field].clear();
        append_tidy(value, &mut self.values[field]);
    }

    /// Empties the fields whose names pass `test`.
    pub fn clear(&mut self, test: impl Fn(&str) -> bool) {
        let fields = self.names.iter().zip(&mut self.is_set);
        fields.filter(|(name, _)| test(name)).for_each(|(_, is_set)| *is_set = false);
    }

    /// A field that a flag names and no event has is a mistake.
    pub fn check_all_occurred(&self) -> Result<()> {
        let Some(missing) = self.is_known.iter().position(|&known| !known) else { return Ok(()) };
        let known = self.names.iter().zip(&self.is_known).filter(|(_, known)| **known);
        let names = known.map(|(name, _)| name).take(LISTED).chain(&self.others);
        let quoted: Vec<_> = names.map(|name| format!("`{}`", excerpt(name))).collect();
        let missing = excerpt(&self.names[missing]);
        bail!("no event has a field `{missing}`; there are {}", quoted.join(", "))
    }
}

impl Row for Keyed {
    fn append(&self, field: usize, out: &mut String) -> Result<()> {
        if self.is_set[field] {
            out.push_str(&self.values[field]);
        }
        Ok(())
    }

    fn lacks(&self, field: usize) -> bool {
        !self.is_set[field]
    }
}
