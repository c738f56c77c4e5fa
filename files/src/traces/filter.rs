//! `--where`: which events are kept.

use anyhow::{Context, Result, ensure};
use regex::Regex;

use super::fields::{self, Field, Row, Schema, called, hexadecimal_digits, integer, plain_name};
use crate::symbols::{canonical, excerpt};

/// The name under which any source's symbol can be tested.
pub const SYMBOL: &str = "event";

/// One `--where`, as given.
struct Filter {
    field: String,
    is_negated: bool,
    wanted: Wanted,
}

enum Wanted {
    Value(String),
    Match(Regex),
}

/// The field that the text of a `--where` tests.
pub fn tested_field(test: &str) -> &str {
    test.split(['=', '~']).next().unwrap_or_default().trim_end_matches('!').trim()
}

impl Filter {
    fn parse(text: &str) -> Result<Self> {
        let at = text.find(['=', '~']).filter(|&at| at > 0).with_context(|| {
            format!(
                "--where `{}`: write FIELD=VALUE, FIELD!=VALUE, FIELD~REGEX or FIELD!~REGEX",
                excerpt(text)
            )
        })?;
        let value = &text[at + 1..];
        let wanted = match text.as_bytes()[at] {
            b'~' => Wanted::Match(Regex::new(value).context("--where")?),
            _ => Wanted::Value(canonical(value.strip_prefix('=').unwrap_or(value).trim())),
        };
        let is_negated = text[..at].ends_with('!');
        Ok(Self { field: tested_field(text).to_owned(), is_negated, wanted })
    }

    fn is_inequality(&self) -> bool {
        self.is_negated && matches!(self.wanted, Wanted::Value(_))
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
    pub fn new(filters: &[String], schema: &Schema, symbol: &[Field]) -> Result<Self> {
        let mut tests: Vec<Test> = Vec::new();
        for filter in filters {
            let filter = Filter::parse(filter)?;
            if let Some(test) = tests.iter_mut().find(|test| test.filters[0].field == filter.field)
            {
                test.filters.push(filter);
                continue;
            }
            let fields = match filter.field == SYMBOL && called(&schema.names, SYMBOL).is_empty() {
                true => symbol.to_vec(),
                false => vec![schema.field("where", &filter.field)?],
            };
            let reason = format!("that --where leaves out by `{}`", excerpt(&filter.field));
            tests.push(Test { fields, filters: vec![filter], reason });
        }
        Ok(Self { tests, is_compact: schema.preset.is_some(), text: String::new() })
    }

    /// The tests for a format that has nothing but symbols.
    pub fn of_symbols(filters: &[String]) -> Result<Self> {
        for field in filters.iter().map(|test| tested_field(test)) {
            ensure!(
                plain_name(field) == SYMBOL,
                "--where: this file has no field `{}`, only its symbols, which are called `{SYMBOL}`",
                excerpt(field)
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
            let is_hexadecimal = fields.len() == 1 && fields[0].is_hexadecimal;
            let (mut is_wanted, mut is_refused) = (filters.iter().all(|it| it.is_negated), false);
            let mut test = |text: &str| {
                for filter in filters.iter().filter(|it| it.matches(text, is_hexadecimal)) {
                    *if filter.is_negated { &mut is_refused } else { &mut is_wanted } = true;
                }
            };
            // As in Wireshark, `=` needs one value to be equal, and `!=` all of one or more to differ.
            let values = row.values(fields[0].column).filter(|_| fields.len() == 1);
            for &value in values.unwrap_or_default() {
                fields::join(fields, value, '/', false, &mut self.text)?;
                test(&self.text);
            }
            if values.is_none_or(<[_]>::is_empty) {
                fields::join(fields, row, '/', self.is_compact, &mut self.text)?;
                test(&self.text);
                is_refused |= values.is_some() && filters.iter().any(Filter::is_inequality);
            }
            if !is_wanted || is_refused {
                return Ok(Some(reason));
            }
        }
        Ok(None)
    }

    /// The same for tests that come from [`Self::of_symbols`].
    pub fn failed_by_symbol(&mut self, name: &str) -> Result<Option<&str>> {
        self.failed_by(name)
    }
}
