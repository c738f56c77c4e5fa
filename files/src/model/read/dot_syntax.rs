//! The DOT language, as far as automata use it. What a graph means is left to [`super::dot`].
//!
//! No crate serves: dot-parser is under the GPL, and graphviz-rust and layout-rs keep no line
//! numbers, without which a refused edge cannot be found.

use std::rc::Rc;

use anyhow::{Context, Result, bail, ensure};
use foldhash::HashMap;

use crate::symbols::excerpt;

/// The attributes that can matter to an automaton. No other is kept.
const KEYS: [&str; 9] =
    ["label", "shape", "style", "peripheries", "traces", "mealy", "per", "sender", "identifier"];

/// A directed graph, with its subgraphs flattened and its defaults applied.
#[derive(Default)]
pub struct Graph<'a> {
    pub attributes: Attributes<'a>,
    /// In the order of their first mention.
    pub nodes: Vec<(&'a str, Attributes<'a>)>,
    pub edges: Vec<Link<'a>>,
    /// Whether edges between the same two nodes count as one.
    pub is_strict: bool,
}

pub struct Link<'a> {
    /// The ranks of its two nodes.
    pub ends: [usize; 2],
    pub label: Option<Id<'a>>,
    /// Those that we write on an edge.
    pub sender: Option<&'a str>,
    pub key: Option<&'a str>,
    pub line: usize,
}

/// A name or a value, as it stands between its quotes or brackets.
#[derive(Clone, Copy)]
pub struct Id<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Word,
    Quoted,
    Html,
}

/// A value for each of [`KEYS`]. Most nodes share their defaults.
#[derive(Clone, Default)]
pub struct Attributes<'a>(Rc<[Option<Id<'a>>; KEYS.len()]>);

impl<'a> Attributes<'a> {
    pub fn id(&self, key: &str) -> Option<Id<'a>> {
        self.0[KEYS.iter().position(|known| *known == key)?]
    }

    pub fn get(&self, key: &str) -> Option<&'a str> {
        self.id(key).map(|id| id.text)
    }

    fn set(&mut self, key: &str, value: Id<'a>) {
        if let Some(at) = KEYS.iter().position(|known| *known == key) {
            Rc::make_mut(&mut self.0)[at] = Some(value);
        }
    }
}

pub fn parse(text: &str) -> Result<Graph<'_>> {
    let mut parser = Parser { rest: text, line: 1, ..Parser::default() };
    parser.graph().with_context(|| format!("line {}", parser.line))?;
    Ok(parser.graph)
}

#[derive(Default)]
struct Parser<'a> {
    rest: &'a str,
    line: usize,
    graph: Graph<'a>,
    ranks: HashMap<&'a str, usize>,
    defaults: Defaults<'a>,
    /// The defaults of the graphs around the subgraph that is being read.
    outer: Vec<Defaults<'a>>,
}

#[derive(Clone, Default)]
struct Defaults<'a> {
    node: Attributes<'a>,
    edge: Attributes<'a>,
}

impl<'a> Parser<'a> {
    fn graph(&mut self) -> Result<()> {
        self.graph.is_strict = self.keyword("strict");
        ensure!(self.keyword("digraph"), "`digraph` must come first");
        self.open_body()?;
        loop {
            if self.take("}") {
                let Some(defaults) = self.outer.pop() else { break };
                self.defaults = defaults;
                ensure!(!self.take("->"), "an edge from a subgraph is not read");
            } else if self.keyword("subgraph") || self.rest.starts_with('{') {
                self.open_body()?;
                self.outer.push(self.defaults.clone());
            } else if !self.take(";") {
                self.statement()?;
            }
        }
        self.take(";");
        self.skip();
        ensure!(self.rest.is_empty(), "something follows the graph");
        Ok(())
    }

    fn open_body(&mut self) -> Result<()> {
        if !self.take("{") {
            self.id()?;
            ensure!(self.take("{"), "`{{` must follow the graph's name");
        }
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        if self.keyword("node") {
            self.defaults.node = self.attributes(self.defaults.node.clone())?;
        } else if self.keyword("edge") {
            self.defaults.edge = self.attributes(self.defaults.edge.clone())?;
        } else if self.keyword("graph") {
            self.graph.attributes = self.attributes(self.graph.attributes.clone())?;
        } else {
            let first = self.id()?.text;
            if self.take("=") {
                let value = self.id()?;
                self.graph.attributes.set(first, value);
            } else {
                self.nodes_or_edges(first)?;
            }
        }
        Ok(())
    }

    fn nodes_or_edges(&mut self, first: &'a str) -> Result<()> {
        let (line, mut ranks) = (self.line, vec![self.node(first)?]);
        let joint = if self.rest.starts_with(',') { "," } else { "->" };
        while self.take(joint) {
            ensure!(
                !self.keyword("subgraph") && !self.take("{"),
                "an edge to a subgraph is not read"
            );
            let name = self.id()?.text;
            ranks.push(self.node(name)?);
        }
        if joint == "->" && ranks.len() > 1 {
            let given = self.attributes(self.defaults.edge.clone())?;
            let (label, sender, key) =
                (given.id("label"), given.get("sender"), given.get("identifier"));
            let link = |pair: &[usize]| Link { ends: [pair[0], pair[1]], label, sender, key, line };
            self.graph.edges.extend(ranks.windows(2).map(link));
            return Ok(());
        }
        let given = self.attributes(Attributes::default())?;
        for (rank, key) in ranks.into_iter().flat_map(|rank| KEYS.map(|key| (rank, key))) {
            given.id(key).into_iter().for_each(|value| self.graph.nodes[rank].1.set(key, value));
        }
        Ok(())
    }

    /// The rank of a node. Its port, which only says where an arrow meets it, is skipped.
    fn node(&mut self, name: &'a str) -> Result<usize> {
        while self.take(":") {
            self.id()?;
        }
        Ok(*self.ranks.entry(name).or_insert_with(|| {
            self.graph.nodes.push((name, self.defaults.node.clone()));
            self.graph.nodes.len() - 1
        }))
    }

    fn attributes(&mut self, mut attributes: Attributes<'a>) -> Result<Attributes<'a>> {
        while self.take("[") {
            while !self.take("]") {
                let key = self.id()?.text;
                ensure!(self.take("="), "`=` must follow `{}`", excerpt(key));
                attributes.set(key, self.id()?);
                let _ = self.take(",") || self.take(";");
            }
        }
        Ok(attributes)
    }

    fn id(&mut self) -> Result<Id<'a>> {
        let (kind, length) = if self.take("\"") {
            let mut is_escaped = false;
            let is_end = |letter| {
                let was_escaped = is_escaped;
                is_escaped = !was_escaped && letter == '\\';
                !was_escaped && letter == '"'
            };
            (Kind::Quoted, self.rest.find(is_end).context("a quote is never closed")?)
        } else if self.take("<") {
            let mut depth = 1;
            let is_end = |letter| {
                depth += i64::from(letter == '<') - i64::from(letter == '>');
                depth == 0
            };
            (Kind::Html, self.rest.find(is_end).context("a `<` is never closed")?)
        } else {
            (Kind::Word, self.word_length())
        };
        match self.rest.lines().next() {
            None => bail!("the graph is cut off"),
            Some(here) if kind == Kind::Word && length == 0 => {
                bail!("cannot read `{}`", excerpt(here))
            }
            Some(_) => {}
        }
        let text = &self.rest[..length];
        self.advance(length + usize::from(kind != Kind::Word));
        Ok(Id { text, kind })
    }

    fn word_length(&self) -> usize {
        let body = self.rest.strip_prefix('-').unwrap_or(self.rest);
        let is_word = |c: char| c.is_ascii_alphanumeric() || "_.".contains(c) || !c.is_ascii();
        let rest = body.trim_start_matches(is_word);
        if rest.len() == body.len() { 0 } else { self.rest.len() - rest.len() }
    }

    /// Takes `word` if it is next, in any letter case and without quotes.
    fn keyword(&mut self, word: &str) -> bool {
        self.skip();
        let is_next = self.rest[..self.word_length()].eq_ignore_ascii_case(word);
        is_next.then(|| self.advance(word.len())).is_some()
    }

    fn take(&mut self, token: &str) -> bool {
        self.skip();
        self.rest.starts_with(token).then(|| self.advance(token.len())).is_some()
    }

    /// Skips blanks and comments.
    fn skip(&mut self) {
        loop {
            self.advance(self.rest.len() - self.rest.trim_start().len());
            let comments = [("//", "\n"), ("#", "\n"), ("/*", "*/")];
            let opened = |&(open, close)| Some((self.rest.strip_prefix(open)?, close));
            let Some((comment, close)) = comments.iter().find_map(opened) else { break };
            self.advance(
                self.rest.len() - comment.split_once(close).map_or(0, |(_, rest)| rest.len()),
            );
        }
    }

    fn advance(&mut self, bytes: usize) {
        let (passed, rest) = self.rest.split_at(bytes);
        self.line += passed.bytes().filter(|&byte| byte == b'\n').count();
        self.rest = rest;
    }
}
