//! `--where`: which events are kept.

use std::str::FromStr;

use anyhow::{Result, ensure};
use regex::Regex;

use super::fields::{self, Field, Row, Schema, called, hexadecimal_digits, integer, plain_name};
use crate::symbols::{canonical, excerpt};

/// The name under which any source's symbol can be tested.
const SYMBOL: &str = "event";

/// One `--where`, as given.
#[derive(Clone, Debug)]
pub struct Filter {
    field: String,
    is_negated: bool,
    wanted: Wanted,
}

#[derive(Clone, Debug)]
enum Wanted {
    Value(String),
    Match(Regex),
}

impl FromStr for Filter {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let at = text.find(['=', '~']).filter(|&at| at > 0);
        let at = at.ok_or("write FIELD=VALUE, FIELD!=VALUE, FIELD~REGEX or FIELD!~REGEX")?;
        let (field, value) = (&text[..at], &text[at + 1..]);
        let wanted = match text.as_bytes()[at] {
            b'~' => Wanted::Match(Regex::new(value).map_err(|error| error.to_string())?),
            _ => Wanted::Value(canonical(value.strip_prefix('=').unwrap_or(value).trim())),
        };
        let is_negated = field.ends_with('!');
        Ok(Self { field: field.trim_end_matches('!').trim().to_owned(), is_negated, wanted })
    }
}

impl Filter {
    /// The field that it tests, as written.
    pub(in crate::traces) fn field(&self) -> &str {
        &self.field
    }

    pub(in crate::traces) fn is_on_symbol(&self) -> bool {
        plain_name(&self.field) == SYMBOL
    }

    fn matches(&self, text: &str, is_hexadecimal: bool) -> bool {
        match &self.wanted {
            Wanted::Match(pattern) => pattern.is_match(text),
            Wanted::Value(value) if value == text => true,
            Wanted::Value(value) if !text.is_ascii() => *value == canonical(text),
            Wanted::Value(value) => {
                let as_number = |text| integer(text, is_hexadecimal);
                let is_marked = |text| hexadecimal_digits(text).is_some();
                (is_hexadecimal || is_marked(value) || is_marked(text))
                    && as_number(value).is_some_and(|number| as_number(text) == Some(number))
            }
        }
    }
}

/// The filters on one field. An event must match one that is plain, and none that is negated.
struct Test {
    fields: Vec<Field>,
    filters: Vec<Filter>,
    /// Why an event that fails is skipped.
    reason: String,
}

/// All filters, tied to the fields of one file.
#[derive(Default)]
pub struct Tests {
    tests: Vec<Test>,
    is_compact: bool,
    text: String,
}

impl Tests {
    /// Where no field is called `event`, that name stands for the fields of the `symbol`.
    pub fn new(filters: &[Filter], schema: &Schema, symbol: &[Field]) -> Result<Self> {
        let mut tests: Vec<Test> = Vec::new();
        for filter in filters {
            if let Some(test) = tests.iter_mut().find(|test| test.filters[0].field == filter.field)
            {
                test.filters.push(filter.clone());
                continue;
            }
            let fields = match filter.field == SYMBOL && called(&schema.names, SYMBOL).is_empty() {
                true => symbol.to_vec(),
                false => vec![schema.field("where", &filter.field)?],
            };
            let reason = format!("that --where leaves out by `{}`", excerpt(&filter.field));
            tests.push(Test { fields, filters: vec![filter.clone()], reason });
        }
        Ok(Self { tests, is_compact: schema.preset.is_some(), text: String::new() })
    }

    /// The tests for a format that has nothing but symbols.
    pub fn of_symbols(filters: &[Filter]) -> Result<Self> {
        for filter in filters {
            ensure!(
                filter.is_on_symbol(),
                "--where: this file has no field `{}`, only its symbols, which are called `{SYMBOL}`",
                excerpt(&filter.field)
            );
        }
        Self::new(filters, &Schema { names: vec![SYMBOL.into()], ..Schema::default() }, &[])
    }

    pub fn uses(&self, column: usize) -> bool {
        self.fields().any(|field| field.column == column)
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field> {
        self.tests.iter().flat_map(|test| &test.fields)
    }

    /// Why `row` is left out, if it is.
    #[inline]
    pub fn failed_by(&mut self, row: &(impl Row + ?Sized)) -> Result<Option<&str>> {
        for Test { fields, filters, reason } in &self.tests {
            fields::join(fields, row, '/', self.is_compact, &mut self.text)?;
            let is_hexadecimal = fields.len() == 1 && fields[0].is_hexadecimal;
            let matches = |filter: &Filter| filter.matches(&self.text, is_hexadecimal);
            let mut plain = filters.iter().filter(|filter| !filter.is_negated).peekable();
            let is_wanted = plain.peek().is_none() || plain.any(matches);
            if !is_wanted || filters.iter().any(|filter| filter.is_negated && matches(filter)) {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }

    /// The same for tests that come from [`Self::of_symbols`].
    pub fn failed_by_symbol(&mut self, name: &str) -> Result<Option<&str>> {
        self.failed_by(&[name.to_owned()][..])
    }
}
