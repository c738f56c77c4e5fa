//! Grammars in the paper's normal form as text: BNF to read, and JSON to load again.

use std::collections::{HashMap, HashSet};

use anyhow::{Context, Result, bail, ensure};
use posigram::grammar::{Grammar, NONE, Nonterminal, Rule, START};
use posigram_files::memory;
use posigram_files::symbols::{Symbols, excerpt};
use serde_json::Value;

use super::model::{BLANK, Model};

/// One nonterminal a line. Symbols are quoted as in JSON, so none can pass for anything else.
pub fn bnf(grammar: Grammar, symbols: &Symbols) -> String {
    let body = |rule: &Rule| {
        let tail = rule.tail().map(|name| format!(" <{}>", title(name)));
        Value::from(symbols.name(rule.symbol)).to_string() + &tail.collect::<String>()
    };
    let line = |rules: &[Rule]| {
        let bodies: Vec<_> = rules.iter().map(body).collect();
        format!("<{}> ::= {}\n", title(rules[0].head), bodies.join(" | "))
    };
    let preamble = match (grammar.has_empty_word(), grammar.rules()) {
        (false, _) => "",
        (true, []) => "<start> ::= \"\"\n",
        (true, _) => "<start> ::= <S> | \"\"\n",
    };
    let lines = grammar.rules().chunk_by(|a, b| a.head == b.head).map(line);
    preamble.to_owned() + &lines.collect::<String>()
}

/// One rule a line, so that two grammars can be compared as text.
pub fn json(grammar: Grammar, symbols: &Symbols, separator: &str) -> String {
    let line = |rule: &Rule| {
        let start = [title(rule.head), symbols.name(rule.symbol).to_owned()];
        let items = start.into_iter().chain(rule.tail().map(title));
        let items: Vec<_> = items.map(|item| Value::from(item).to_string()).collect();
        format!("\n    [{}]", items.join(", "))
    };
    let rules: Vec<_> = grammar.rules().iter().map(line).collect();
    let separator = match separator {
        BLANK => String::new(),
        other => format!("\n  \"separator\": {},", Value::from(other)),
    };
    format!(
        "{{\n  \"start\": \"{}\",\n  \"empty\": {},{separator}\n  \"rules\": [{}\n  ]\n}}\n",
        title(START),
        grammar.has_empty_word(),
        rules.join(",")
    )
}

/// S, A, B and so on to Z, and then S1, A1, B1.
pub fn title(name: Nonterminal) -> String {
    let letter = char::from(b"SABCDEFGHIJKLMNOPQRTUVWXYZ"[usize::from(name % 26)]);
    match name / 26 {
        0 => letter.into(),
        lap => format!("{letter}{lap}"),
    }
}

/// The grammar in a JSON document that has the key `rules`.
pub fn read(document: &Value) -> Result<Model> {
    let items = document["rules"].as_array().context("\"rules\" is not a list")?;
    let start = document["start"].as_str().context("\"start\" is not the name of a nonterminal")?;
    let empty_word = document.get("empty").map_or(Some(false), Value::as_bool);
    let empty_word = empty_word.context("\"empty\" is neither true nor false")?;

    let separator = document.get("separator").map_or(Some(BLANK), Value::as_str);
    let separator = separator.context("\"separator\" is not a string")?;

    let heads: HashSet<_> = items.iter().filter_map(|item| item[0].as_str()).collect();
    ensure!(heads.len() < NONE.into(), "there are more than {} nonterminals", NONE - 1);
    ensure!(
        items.is_empty() || heads.contains(start),
        "the start `{}` has no rule",
        excerpt(start)
    );
    let (mut numbers, mut symbols) = (HashMap::from([(start, START)]), Symbols::default());
    let mut rules = Vec::new();
    for (rank, item) in (1..).zip(items) {
        let rule = read_rule(item, &heads, &mut numbers, &mut symbols);
        rules.push(rule.with_context(|| format!("rule {rank}, {}", excerpt(&item.to_string())))?);
    }

    // Without its useless rules, a grammar rejects at the first symbol that is wrong.
    let grammar = Grammar::new(&mut rules)?.with_empty_word(empty_word);
    let mut block = memory::block(grammar.memory_to_tidy())?;
    Ok(Model::new(grammar.trim(&mut block)?, symbols, separator))
}

/// Reads `[HEAD, SYMBOL, NONTERMINAL...]`, and numbers the names that are new.
fn read_rule<'a>(
    item: &'a Value,
    heads: &HashSet<&str>,
    numbers: &mut HashMap<&'a str, Nonterminal>,
    symbols: &mut Symbols,
) -> Result<Rule> {
    let names: Option<Vec<_>> =
        item.as_array().and_then(|all| all.iter().map(Value::as_str).collect());
    let Some([head, symbol, tail @ ..]) = names.as_deref().filter(|names| names.len() <= 4) else {
        bail!("it is not a list of a nonterminal, a symbol and up to two nonterminals, as strings");
    };
    let mut number = |name: Option<&&'a str>| {
        let Some(&name) = name else { return Ok(NONE) };
        ensure!(heads.contains(name), "the nonterminal `{}` has no rule", excerpt(name));
        let next = numbers.len() as Nonterminal;
        Ok(*numbers.entry(name).or_insert(next))
    };
    Ok(Rule {
        head: number(Some(head))?,
        symbol: symbols.intern(symbol)?,
        first: number(tail.first())?,
        second: number(tail.get(1))?,
    })
}
