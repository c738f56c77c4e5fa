//! An automaton as a C99 header that monitors traces by itself.

use foldhash::HashSet;

use super::{Edge, Model};

/// The header, with a `@key@` for each part that depends on the model.
const TEMPLATE: &str = include_str!("monitor.h.in");

/// Every identifier begins with `stem`, the name of the file, so that headers can be combined.
pub fn write(model: &Model, stem: &str) -> String {
    let mut name = identifier(stem).to_lowercase();
    if !name.starts_with(|letter: char| letter.is_ascii_alphabetic()) || name == "posigram" {
        name = identifier(&format!("model_{name}"));
    }
    let ends = model.rows.iter().scan(0, |end, row| {
        *end += row.edges.len();
        Some(*end)
    });
    let edge = |(_, edge): (usize, &Edge)| format!("{{{}, {}}}", edge.symbol, edge.target);
    let fill = |key| match key {
        "name" => name.clone(),
        "NAME" => name.to_uppercase(),
        "size" => model.size(),
        "states" => model.rows.len().to_string(),
        "symbols" => model.symbols.len().to_string(),
        "index" if model.edges().count() <= u16::MAX.into() => "uint16_t".into(),
        "index" => "uint32_t".into(),
        "constants" => constants(model, &name.to_uppercase()),
        "names" => items(model.symbols.names().map(string).chain(["0".into()])),
        "accepting" => items(model.rows.iter().map(|row| u8::from(row.accepting)).chain([0])),
        "rows" => items([0].into_iter().chain(ends.clone())),
        "edges" => items(model.edges().map(edge).chain(["{0, 0}".into()])),
        _ => unreachable!("the template has no other key"),
    };
    // In one pass, so that a symbol's name is never taken for a key.
    let parts = TEMPLATE.split('@').enumerate();
    parts.map(|(at, part)| if at % 2 == 0 { part.to_owned() } else { fill(part) }).collect()
}

/// A macro for each symbol. Names that come out alike are told apart by the symbol's number.
fn constants(model: &Model, prefix: &str) -> String {
    let mut taken = HashSet::from_iter([String::new()]);
    let mut text = String::from("\n");
    for (symbol, name) in model.symbols.names().enumerate() {
        let mut name = identifier(name).to_uppercase();
        while !taken.insert(name.clone()) {
            name = identifier(&format!("{name}_{symbol}"));
        }
        text += &format!("#define {prefix}_SYMBOL_{name} {symbol}u\n");
    }
    text
}

/// The ASCII letters and digits of `text`, with one `_` for each gap between them.
fn identifier(text: &str) -> String {
    let words = text.split(|letter: char| !letter.is_ascii_alphanumeric());
    words.filter(|word| !word.is_empty()).collect::<Vec<_>>().join("_")
}

/// A string literal in ASCII, without trigraphs.
fn string(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b'"' | b'\\' | b'?' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).to_string(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", text.bytes().map(escape).collect::<String>())
}

/// The items of an array, on lines of a readable length.
fn items(items: impl Iterator<Item = impl ToString>) -> String {
    let (mut text, mut room) = (String::new(), 0);
    for item in items.map(|item| item.to_string()) {
        if item.len() + 2 > room {
            text += "\n   ";
            room = 96;
        }
        text += &format!(" {item},");
        room = room.saturating_sub(item.len() + 2);
    }
    text
}
