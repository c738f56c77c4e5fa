//! Reading a DFA from DOT, as AALpy, LearnLib and this command write it.

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashSet;

use super::Model;
use super::dot::{START, entity};
use super::draft::Draft;
use crate::symbols::excerpt;

/// Accepting states are double circles, and an edge from [`START`] marks the start.
pub fn read(text: &str) -> Result<Model> {
    let mut reader = Reader { rest: text, ..Reader::default() };
    reader.graph().with_context(|| {
        let done = text[..text.len() - reader.rest.len()].trim_end();
        format!("line {}", done.lines().count().max(1))
    })?;
    let start = reader.start.with_context(|| format!("no edge from {START} marks the start"))?;
    let model = reader.draft.finish(&start)?;
    ensure!(
        model.rows.iter().any(|row| row.accepting)
            || model.edges().all(|(_, edge)| edge.target == 0),
        "no state has shape=doublecircle, so this is no DFA; Mealy and Moore machines are not read"
    );
    Ok(model)
}

#[derive(Default)]
struct Reader<'a> {
    rest: &'a str,
    draft: Draft,
    start: Option<String>,
    nodes: HashSet<String>,
    /// Whether a `node [...]` statement has made new nodes accept.
    accepting_by_default: bool,
}

/// The attributes that matter.
#[derive(Default)]
struct Attributes {
    label: Option<String>,
    accepting: Option<bool>,
}

impl Reader<'_> {
    fn graph(&mut self) -> Result<()> {
        let mut keyword = self.name()?;
        if keyword == "strict" {
            keyword = self.name()?;
        }
        ensure!(keyword == "digraph", "`digraph` must come first");
        if !self.take("{") {
            self.name()?;
            ensure!(self.take("{"), "`{{` must follow the graph's name");
        }
        while !self.take("}") {
            if !self.take(";") {
                self.statement()?;
            }
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        let mut names = vec![self.name()?];
        if self.take("=") {
            return self.name().map(drop);
        }
        while self.take("->") {
            names.push(self.name()?);
        }
        let Attributes { label, accepting } = self.attributes()?;
        match &names[..] {
            [name] if name == "node" => {
                self.accepting_by_default = accepting.unwrap_or(self.accepting_by_default);
            }
            [name] if name == "edge" || name == "graph" => {}
            [name] => self.node(name, accepting)?,
            [from, to] if from == START => {
                self.node(to, None)?;
                ensure!(self.start.get_or_insert(to.clone()) == to, "there are two start states");
            }
            _ => {
                let label =
                    label.filter(|label| !label.is_empty()).context("an edge has no label")?;
                names.iter().try_for_each(|name| self.node(name, None))?;
                for pair in names.windows(2) {
                    self.draft.edge(&pair[0], &unescape(&label)?, &pair[1])?;
                }
            }
        }
        Ok(())
    }

    fn node(&mut self, name: &str, accepting: Option<bool>) -> Result<()> {
        let default = self.nodes.insert(name.to_owned()).then_some(self.accepting_by_default);
        if let Some(accepting) = accepting.or(default).filter(|_| name != START) {
            self.draft.row(name)?.accepting = accepting;
        }
        Ok(())
    }

    fn attributes(&mut self) -> Result<Attributes> {
        let mut attributes = Attributes::default();
        while self.take("[") {
            while !self.take("]") {
                let key = self.name()?;
                ensure!(self.take("="), "`=` must follow `{}`", excerpt(&key));
                match (&*key, self.name()?) {
                    ("label", label) => attributes.label = Some(label),
                    ("shape", shape) => attributes.accepting = Some(shape == "doublecircle"),
                    _ => {}
                }
                let _ = self.take(",") || self.take(";");
            }
        }
        Ok(attributes)
    }

    /// A word, a number, or what stands between quotes.
    fn name(&mut self) -> Result<String> {
        let (name, rest) = if self.take("\"") {
            let mut is_escaped = false;
            let is_end = |letter| {
                let was_escaped = is_escaped;
                is_escaped = !was_escaped && letter == '\\';
                !was_escaped && letter == '"'
            };
            self.rest.split_once(is_end).context("a quote is never closed")?
        } else {
            let body = self.rest.strip_prefix('-').unwrap_or(self.rest);
            let rest = body.trim_start_matches(|c: char| c.is_alphanumeric() || "_.".contains(c));
            ensure!(!self.rest.is_empty(), "the graph is cut off");
            let here = || excerpt(self.rest.lines().next().unwrap_or_default());
            ensure!(
                rest.len() < body.len(),
                "cannot read `{}`; subgraphs, ports and HTML are not read",
                here()
            );
            self.rest.split_at(self.rest.len() - rest.len())
        };
        self.rest = rest;
        Ok(name.to_owned())
    }

    /// Skips blanks and comments, and then `token` if that is next.
    fn take(&mut self, token: &str) -> bool {
        loop {
            self.rest = self.rest.trim_start();
            let comments = [("//", "\n"), ("#", "\n"), ("/*", "*/")];
            let opened = |&(open, close)| Some((self.rest.strip_prefix(open)?, close));
            let Some((comment, close)) = comments.iter().find_map(opened) else { break };
            self.rest = comment.split_once(close).map_or("", |(_, rest)| rest);
        }
        self.rest.strip_prefix(token).map(|rest| self.rest = rest).is_some()
    }
}

/// The text that Graphviz would show.
fn unescape(label: &str) -> Result<String> {
    let (mut text, mut rest) = (String::new(), label);
    while let Some(letter) = rest.chars().next() {
        let named = entity(rest).and_then(|name| Some((character(name)?, name.len() + 2)));
        let (meant, length) = match (letter, named, rest.as_bytes().get(1)) {
            ('\\', _, Some(&next @ (b'\\' | b'"'))) => (Some(next.into()), 2),
            ('\\', _, Some(b'\n')) => (None, 2),
            ('\\', _, Some(b'n' | b'l' | b'r')) => {
                bail!("the label `{}` has several lines; give each symbol an edge", excerpt(label))
            }
            (_, Some((meant, length)), _) => (Some(meant), length),
            _ => (Some(letter), letter.len_utf8()),
        };
        text.extend(meant);
        rest = &rest[length..];
    }
    Ok(text)
}

fn character(entity: &str) -> Option<char> {
    let named = [("quot", '"'), ("amp", '&'), ("lt", '<'), ("gt", '>')];
    let by_name = named.iter().find(|(name, _)| *name == entity).map(|&(_, letter)| letter);
    by_name.or_else(|| char::from_u32(entity.strip_prefix('#')?.parse().ok()?))
}
