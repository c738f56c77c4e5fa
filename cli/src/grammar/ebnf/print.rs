//! Expressions as text, for people, for Lark and for ANTLR.

use std::collections::BTreeSet;

use posigram::Symbol;

use super::expression::{EMPTY, Expression};
use crate::grammar::file::title;
use crate::grammar::model::{Model, spell};

/// A rule that is longer than this gets a line for each alternative.
const WIDTH: usize = 80;

/// Fewer characters than this are not worth a class, nor a range.
const MANY: usize = 3;

#[derive(Clone, PartialEq)]
pub enum Dialect {
    Plain,
    Lark,
    Antlr { name: String },
}

/// A line of plain EBNF that is a comment.
pub fn comment(text: &str) -> String {
    format!("/* {} */\n", text.replace("*/", "*\\/"))
}

/// The text of `rules`, of which the first is the start.
pub fn grammar(rules: &[Expression], model: &Model, dialect: &Dialect) -> String {
    let symbols = 0..model.symbols.len() as Symbol;
    let names = Vec::from_iter(symbols.map(|it| spell(&model.symbols, it, &model.separator)));
    let are_characters = names.iter().all(|name| character(name).is_some());
    let printer = Printer {
        // The tokens of a lexer must not overlap.
        has_classes: *dialect == Dialect::Plain || *dialect == Dialect::Lark && are_characters,
        joins: model.separator.is_empty() && are_characters && *dialect == Dialect::Plain,
        names,
        dialect,
    };
    let rules: String = rules.iter().enumerate().map(|(name, it)| printer.rule(name, it)).collect();
    let separator = (!model.separator.is_empty()).then(|| printer.literal(&model.separator));
    match dialect {
        Dialect::Plain => rules,
        Dialect::Lark => {
            let ignored = separator.map(|it| format!("\n%ignore {it}\n")).unwrap_or_default();
            format!("start: s\n{rules}{ignored}")
        }
        Dialect::Antlr { name } => {
            let skipped = separator.map(|it| format!("\nSEPARATOR : {it} -> skip ;\n"));
            let skipped = skipped.unwrap_or_default();
            // Without the last rule, the lexer would drop what it does not know, and go on.
            format!("grammar {name};\n\nstart : s EOF ;\n{rules}{skipped}\nUNKNOWN : . ;\n")
        }
    }
}

struct Printer<'a> {
    dialect: &'a Dialect,
    /// The text of each symbol.
    names: Vec<String>,
    has_classes: bool,
    /// Whether characters that follow one another are written as one string.
    joins: bool,
}

impl Printer<'_> {
    fn rule(&self, name: usize, body: &Expression) -> String {
        let (sign, end) = match self.dialect {
            Dialect::Plain => (" ::=", ""),
            Dialect::Lark => (":", ""),
            Dialect::Antlr { .. } => (" :", " ;"),
        };
        let (head, alternatives) = (self.name(name) + sign, self.alternatives(body));
        let line = format!("{head} {}{end}\n", alternatives.join(" | "));
        if line.chars().count() <= WIDTH {
            return line;
        }
        let bar = format!("\n{:>1$} ", "|", head.len());
        format!("{head} {}{end}\n", alternatives.join(&bar))
    }

    fn name(&self, name: usize) -> String {
        let name = title(name as u16);
        if *self.dialect == Dialect::Plain { name } else { name.to_lowercase() }
    }

    /// The text of each alternative, which needs no brackets between two bars.
    fn alternatives(&self, expression: &Expression) -> Vec<String> {
        match expression {
            Expression::Class(symbols) => self.class(symbols),
            Expression::Choice(parts) if parts.first() != Some(&EMPTY) => {
                parts.iter().flat_map(|part| self.alternatives(part)).collect()
            }
            _ if *expression == EMPTY && *self.dialect == Dialect::Plain => vec![self.literal("")],
            _ => vec![self.factors(expression.parts()).join(" ")],
        }
    }

    /// The text of each part of a sequence.
    fn factors(&self, mut parts: &[Expression]) -> Vec<String> {
        let mut factors = Vec::new();
        while !parts.is_empty() {
            let letters =
                |at: usize| self.letter(&parts[at]).filter(|_| repeated(&parts[at..]).is_none());
            let word = Vec::from_iter((0..parts.len()).map_while(letters));
            let (text, length) = match (repeated(parts), &parts[0]) {
                (Some(body), _) => (self.operand(body) + "+", body.parts().len() + 1),
                _ if !word.is_empty() => (self.literal(&word.concat()), word.len()),
                (_, Expression::Name(name)) => (self.name(*name), 1),
                (_, Expression::Loop(body)) => (self.operand(body) + "*", 1),
                (_, Expression::Choice(all)) if all.first() == Some(&EMPTY) => {
                    (self.operand(&Expression::choice(all[1..].to_vec())) + "?", 1)
                }
                (_, part) => (self.operand(part), 1),
            };
            factors.push(text);
            parts = &parts[length..];
        }
        factors
    }

    /// The text of an expression that a `*` can follow.
    fn operand(&self, expression: &Expression) -> String {
        let alternatives = self.alternatives(expression);
        let is_word = expression.parts().iter().all(|part| self.letter(part).is_some());
        match (&alternatives[..], expression) {
            ([only], Expression::Name(_) | Expression::Class(_)) => only.clone(),
            ([only], _) if is_word => only.clone(),
            _ => format!("({})", alternatives.join(" | ")),
        }
    }

    /// The one character that `part` is, if it can join its neighbours.
    fn letter(&self, part: &Expression) -> Option<&str> {
        let Expression::Class(symbols) = part else { return None };
        let only = symbols.first().filter(|_| self.joins && symbols.len() == 1)?;
        Some(&self.names[usize::from(*only)])
    }

    fn class(&self, symbols: &BTreeSet<Symbol>) -> Vec<String> {
        let names = symbols.iter().map(|&symbol| &*self.names[usize::from(symbol)]);
        let mut characters = Vec::from_iter(names.clone().filter_map(character));
        if !self.has_classes || characters.len() < MANY {
            return names.map(|name| self.literal(name)).collect();
        }
        characters.sort_unstable();
        let follows = |&a: &char, &b: &char| {
            u32::from(a) + 1 == u32::from(b) && a.is_alphanumeric() && b.is_alphanumeric()
        };
        let one = |&character: &char| self.escape(character, "[]^-/");
        let range = |run: &[char]| match run {
            [first, .., last] if run.len() >= MANY => format!("{}-{}", one(first), one(last)),
            _ => run.iter().map(one).collect(),
        };
        let class: String = characters.chunk_by(follows).map(range).collect();
        let slash = if *self.dialect == Dialect::Lark { "/" } else { "" };
        let words = names.filter(|name| character(name).is_none()).map(|name| self.literal(name));
        [format!("{slash}[{class}]{slash}")].into_iter().chain(words).collect()
    }

    fn literal(&self, text: &str) -> String {
        let quote = match self.dialect {
            Dialect::Plain if text.contains('"') => "'",
            Dialect::Antlr { .. } => "'",
            _ => "\"",
        };
        let inside: String = text.chars().map(|character| self.escape(character, quote)).collect();
        format!("{quote}{inside}{quote}")
    }

    /// A character as it is written where the `special` ones need a backslash.
    fn escape(&self, character: char, special: &str) -> String {
        let is_visible = character.is_ascii_graphic() || character.escape_debug().len() == 1;
        match (u32::from(character), self.dialect) {
            _ if character == '\\' || special.contains(character) => format!("\\{character}"),
            _ if is_visible => character.into(),
            _ if "\t\n\r".contains(character) => character.escape_debug().collect(),
            (code @ ..=0xFFFF, _) => format!("\\u{code:04X}"),
            (code, Dialect::Antlr { .. }) => format!("\\u{{{code:X}}}"),
            (code, _) => format!("\\U{code:08X}"),
        }
    }
}

/// The x for which `parts` start with x x*.
fn repeated(parts: &[Expression]) -> Option<&Expression> {
    parts.iter().enumerate().find_map(|(at, part)| match part {
        Expression::Loop(body) if body.parts() == &parts[..at] => Some(&**body),
        _ => None,
    })
}

fn character(name: &str) -> Option<char> {
    name.parse().ok()
}
