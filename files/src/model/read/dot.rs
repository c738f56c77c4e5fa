//! A DFA or a Mealy machine in DOT, as AALpy, LearnLib, this library and people write them.

use anyhow::{Context, Result, bail, ensure};
use foldhash::{HashMap, HashSet};
use posigram::model::{DOT_START, Mode};

use super::dot_syntax::{self, Attributes, Graph, Id, Kind, Link};
use super::draft::{Draft, SEPARATOR, mode};
use crate::model::owned::Model;
use crate::symbols::excerpt;

/// The shapes of a node in which a trace may end.
const ACCEPTING: [&str; 3] = ["doublecircle", "doubleoctagon", "tripleoctagon"];
/// The shapes of a node that only marks the start.
const UNSEEN: [&str; 4] = ["point", "none", "plain", "plaintext"];
/// What drawings write on an edge that reads nothing.
const EPSILONS: [&str; 3] = ["ε", "ϵ", "λ"];

/// How the labels of a graph are to be read.
struct Dialect {
    /// Whether the graph says what it is, as ours do. Then no label is suspect.
    is_declared: bool,
    /// AALpy and LearnLib give each symbol an edge. Other drawings list symbols with commas.
    lists_symbols: bool,
    /// What joins request and response, if it is a Mealy machine.
    separator: Option<String>,
}

pub fn read(text: &str) -> Result<Model> {
    let graph = dot_syntax::parse(text)?;
    let (marks, edges): (Vec<&Link>, Vec<_>) =
        graph.edges.iter().partition(|link| marks_start(&graph, link));
    let [marker, start] = marks
        .first()
        .with_context(|| {
            format!("no edge from {DOT_START}, or from a node of shape=point, marks the start")
        })?
        .ends;
    ensure!(marks.iter().all(|link| link.ends[1] == start), "there are two start states");
    let mut pairs = HashSet::default();
    ensure!(
        !graph.is_strict || edges.iter().all(|link| pairs.insert(link.ends)),
        "`strict` joins the edges between two states, so it is not clear which label counts"
    );

    let has_accepting = graph.nodes.iter().any(|(_, attributes)| is_accepting(attributes));
    let dialect = Dialect::of(&graph, &edges, graph.nodes[marker].0, has_accepting)?;
    let is_unmarked_mealy = dialect.separator.is_some() && !dialect.is_declared;
    let mut draft = Draft::default();
    for (name, attributes) in &graph.nodes {
        if is_unmarked_mealy && !name.starts_with("__start") || is_accepting(attributes) {
            draft.row(name)?.accepting = true;
        }
    }
    let mut has_lists = false;
    for link in &edges {
        let [from, to] = link.ends.map(|rank| graph.nodes[rank].0);
        let mut add = || {
            let names = dialect.symbols(link.label)?;
            has_lists |= names.len() > 1;
            names.iter().try_for_each(|name| draft.edge(from, name, to).map(drop))
        };
        add().with_context(|| format!("line {}", link.line))?;
    }
    ensure!(
        has_accepting || is_unmarked_mealy || dialect.is_declared || edges.is_empty(),
        "no state has shape=doublecircle and not every label is `request/response`, \
         so this is neither a DFA nor a Mealy machine"
    );

    let unmarked = if is_unmarked_mealy { Mode::OpenEnded } else { Mode::Sessions };
    let mode = graph.attributes.get("traces").map(mode).transpose()?.unwrap_or(unmarked);
    let mut model = draft.finish(graph.nodes[start].0, mode)?;
    if dialect.is_declared {
        model = with_senders_and_keys(&model, &graph, &edges, &dialect)?;
    }
    if let Some(separator) = dialect.separator {
        model = model.into_mealy(&separator)?;
    }
    let note = "note: a label with commas is read as a list of symbols";
    model.notes.extend(has_lists.then(|| note.into()));
    Ok(model)
}

/// If one edge of our own files has a sender or an identifier, all do.
fn with_senders_and_keys(
    model: &Model,
    graph: &Graph,
    edges: &[&Link],
    dialect: &Dialect,
) -> Result<Model> {
    let by_symbol = |name: &str,
                     of: for<'a> fn(&Link<'a>) -> Option<&'a str>|
     -> Result<Vec<u32>> {
        let mut all = vec![None; model.symbols.len()];
        for link in
            edges.iter().take(if edges.iter().any(|it| of(it).is_some()) { edges.len() } else { 0 })
        {
            let number = of(link).and_then(|text| text.parse().ok());
            let number = number.with_context(|| {
                format!("line {}: the edge has no number as its `{name}`", link.line)
            })?;
            for symbol in dialect.symbols(link.label)?.iter().filter_map(|it| model.symbols.get(it))
            {
                let first = *all[usize::from(symbol)].get_or_insert(number);
                ensure!(
                    first == number,
                    "line {}: this symbol has another `{name}` above",
                    link.line
                );
            }
        }
        Ok(all.into_iter().flatten().collect())
    };
    let (keys, senders) =
        (by_symbol("identifier", |it| it.key)?, by_symbol("sender", |it| it.sender)?);
    let mut ranks = HashMap::default();
    let rank = |sender| {
        let next = ranks.len() as u32;
        *ranks.entry(sender).or_insert(next)
    };
    let senders = Vec::from_iter(senders.into_iter().map(rank));
    let field = unescape(graph.attributes.get("per").unwrap_or_default(), Kind::Quoted)?;
    model.with(model.view().with_keys(&keys)?.with_senders(&senders, &field)?)
}

fn marks_start(graph: &Graph, link: &Link) -> bool {
    let (name, attributes) = &graph.nodes[link.ends[0]];
    let is_unseen = attributes.get("shape").is_some_and(|shape| UNSEEN.contains(&shape))
        || attributes.get("style").is_some_and(|style| style.contains("invis"));
    name.starts_with("__start")
        || is_unseen && link.label.is_none_or(|label| label.text.trim().is_empty())
}

fn is_accepting(node: &Attributes) -> bool {
    match node.get("peripheries").and_then(|rings| rings.parse::<u32>().ok()) {
        Some(rings) => rings > 1,
        None => node.get("shape").is_some_and(|shape| ACCEPTING.contains(&shape)),
    }
}

impl Dialect {
    fn of(graph: &Graph, edges: &[&Link], marker: &str, has_accepting: bool) -> Result<Self> {
        let is_declared = graph.attributes.get("traces").is_some();
        let is_pair = |link: &&Link| link.label.is_some_and(|label| label.text.contains('/'));
        let looks_mealy =
            !is_declared && !has_accepting && !edges.is_empty() && edges.iter().all(is_pair);
        let separator =
            graph.attributes.get("mealy").map(|text| unescape(text, Kind::Quoted)).transpose()?;
        Ok(Self {
            is_declared,
            lists_symbols: !is_declared && !marker.starts_with("__start"),
            separator: separator.or(looks_mealy.then(|| SEPARATOR.into())),
        })
    }

    /// The names of the symbols on an edge.
    fn symbols(&self, label: Option<Id>) -> Result<Vec<String>> {
        let Id { text, kind } =
            label.filter(|label| !label.text.is_empty()).context("an edge has no label")?;
        let shown = excerpt(text);
        ensure!(kind != Kind::Html || !text.contains('<'), "the label `{shown}` has HTML markup");
        if !self.is_declared {
            let action = text.rsplit_once('/').map_or("", |(_, action)| action.trim_start());
            let uses_stack = action.starts_with("push(") || action.starts_with("pop(");
            ensure!(
                !uses_stack,
                "the label `{shown}` uses a stack, and pushdown automata are not read"
            );
        }
        if let Some(separator) = &self.separator {
            let (request, response) = text
                .split_once('/')
                .with_context(|| format!("the label `{shown}` is not `request/response`"))?;
            let (request, response) =
                (unescape(request.trim(), kind)?, unescape(response.trim(), kind)?);
            ensure!(!request.contains(separator), "the request in `{shown}` holds the separator");
            return Ok(vec![format!("{request}{separator}{response}")]);
        }
        let items: Vec<_> = text.split(',').map(str::trim).collect();
        let items = if self.lists_symbols && !items.contains(&"") { items } else { vec![text] };
        let names =
            items.into_iter().map(|item| unescape(item, kind)).collect::<Result<Vec<_>>>()?;
        ensure!(
            !self.lists_symbols || !names.iter().any(|name| EPSILONS.contains(&&**name)),
            "the edge `{shown}` reads nothing, so this is no deterministic automaton"
        );
        Ok(names)
    }
}

/// The text that Graphviz would show. It undoes entities first, and then backslashes.
fn unescape(label: &str, kind: Kind) -> Result<String> {
    let mut parts = label.split('&');
    let mut plain = parts.next().unwrap_or_default().to_owned();
    for part in parts {
        let is_name = |name: &str| {
            !name.is_empty() && name.chars().all(|c| c.is_ascii_alphanumeric() || c == '#')
        };
        match part.split_once(';').filter(|(name, _)| is_name(name)) {
            Some((name, rest)) => {
                plain.push(character(name).with_context(|| {
                    format!("write the character itself in place of `&{};`", excerpt(name))
                })?);
                plain += rest;
            }
            None => plain += &format!("&{part}"),
        }
    }
    if kind == Kind::Html {
        return Ok(plain);
    }
    let (mut text, mut letters) = (String::new(), plain.chars().peekable());
    while let Some(letter) = letters.next() {
        match letters.next_if(|next| letter == '\\' && "\\\"\nnlr".contains(*next)) {
            None => text.push(letter),
            Some('\n') => {}
            Some(escaped @ ('\\' | '"')) => text.push(escaped),
            Some(_) => {
                bail!("the label `{}` has several lines; give each symbol an edge", excerpt(label))
            }
        }
    }
    Ok(text)
}

fn character(entity: &str) -> Option<char> {
    let named = [("quot", '"'), ("amp", '&'), ("lt", '<'), ("gt", '>'), ("apos", '\'')];
    let by_name = named.iter().find(|(name, _)| *name == entity).map(|&(_, letter)| letter);
    by_name.or_else(|| {
        let code = entity.strip_prefix('#')?;
        let (digits, radix) = code.strip_prefix(['x', 'X']).map_or((code, 10), |hex| (hex, 16));
        char::from_u32(u32::from_str_radix(digits, radix).ok()?)
    })
}
