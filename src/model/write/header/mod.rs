//! A C99 header that monitors traces by itself.

mod live;

use super::out::Out;
use crate::memory::{Arena, Cells};
use crate::model::tree::{self, Node};
use crate::model::view::Model;
use crate::text::Digits;
use crate::{Result, Symbol};

/// The header, with a `@key@` for each part that depends on the model. The lines between `@if part@`, or
/// `@if !part@`, and its `@end@` are left out unless the model has that part, or lacks it.
const TEMPLATE: &[u8] = include_bytes!("monitor.h.in");

/// What it has besides, for a model of live traffic. These decide as `live::Monitor` does.
const LIVE_TEMPLATES: [&[u8]; 6] = [
    include_bytes!("state.h.in"),
    include_bytes!("incidents.h.in"),
    include_bytes!("order.h.in"),
    include_bytes!("beats.h.in"),
    include_bytes!("clock.h.in"),
    include_bytes!("watch.h.in"),
];

/// How many numbers, or pairs of them, stand on a line.
const ROW: usize = 10;

pub fn memory_for(model: &Model) -> usize {
    Arena::bytes_for::<Node>(model.alphabet())
}

/// Every identifier begins with `stem`, so that headers can be combined.
pub fn write(macros: &Macros, stem: &str, out: &mut Out) {
    fill(TEMPLATE, macros, stem, out);
    if macros.model.is_live() || macros.model.keys().len() > 0 {
        LIVE_TEMPLATES.iter().for_each(|template| fill(template, macros, stem, out));
    }
    out.text("\n#endif\n");
}

fn fill(template: &[u8], macros: &Macros, stem: &str, out: &mut Out) {
    // How many conditions are open from the first that has failed.
    let mut hidden = 0u32;
    for line in template.split_inclusive(|&byte| byte == b'\n') {
        match line {
            b"@end@\n" => hidden = hidden.saturating_sub(1),
            [b'@', b'i', b'f', b' ', part @ .., b'@', b'\n'] => {
                hidden += u32::from(hidden > 0 || !live::has(macros.model, part));
            }
            _ if hidden == 0 => fill_line(line, macros, stem, out),
            _ => {}
        }
    }
}

fn fill_line(line: &[u8], macros: &Macros, stem: &str, out: &mut Out) {
    let (model, dfa) = (macros.model, macros.model.dfa);
    for (rank, part) in line.split(|&byte| byte == b'@').enumerate() {
        match part {
            _ if rank % 2 == 0 => _ = out.bytes(part),
            b"name" => prefix(stem).for_each(|byte| _ = out.byte(byte.to_ascii_lowercase())),
            b"NAME" => prefix(stem).for_each(|byte| _ = out.byte(byte)),
            b"size" => {
                _ = out.count(dfa.states(), "state").text(", ").count(dfa.edge_count(), "edge")
            }
            b"states" => _ = out.number(dfa.states() as u32),
            b"symbols" => _ = out.number(model.alphabet() as u32),
            b"index" if dfa.edge_count() <= u16::MAX.into() => _ = out.text("uint16_t"),
            b"index" => _ = out.text("uint32_t"),
            b"constants" => {
                for symbol in model.symbols() {
                    out.text("\n#define ");
                    prefix(stem).for_each(|byte| _ = out.byte(byte));
                    macros.write(symbol, out.text("_SYMBOL_"));
                    out.text(" ").number(symbol).text("u");
                }
                out.text("\n");
            }
            b"names" => {
                model.symbols().for_each(|symbol| string(model.name(symbol).as_bytes(), out));
                out.text("\n    0,");
            }
            b"accepting" => {
                let flags = model.states().map(|state| dfa.is_accepting(state)).chain([false]);
                items(flags, out, |out, flag| _ = out.number(flag));
            }
            b"rows" => {
                let starts = model.states().map(|state| dfa.edges_before(state));
                items(starts.chain([dfa.edge_count()]), out, |out, at| _ = out.number(at as u32));
            }
            b"edges" => {
                let edges = model.transitions().map(|edge| (edge.symbol, edge.target));
                items(edges.chain([(0, 0)]), out, |out, (symbol, target)| {
                    out.text("{").number(symbol).text(", ").number(target).text("}");
                });
            }
            b"senders" => {
                let senders = (0..=live::watched(model)).map(|symbol| model.sender(symbol));
                items(senders, out, |out, sender| _ = out.number(sender));
            }
            _ => live::fill(part, model, out),
        }
    }
}

/// Which symbol has the macro of each identifier.
pub struct Macros<'a> {
    model: &'a Model<'a>,
    /// A node for each identifier, whose value is that symbol.
    owners: &'a [Node],
}

impl<'a> Macros<'a> {
    /// Of the names that give one identifier, the one that is most like it has its macro.
    pub fn new(model: &'a Model<'a>, mut arena: Arena<'a>) -> Result<Self> {
        let (nodes, mut len): (&mut [Node], _) = (arena.take(model.alphabet())?, 0);
        let likeness = |symbol| {
            let name = model.name(symbol);
            let name = name.as_bytes();
            let in_capitals = name.iter().map(u8::to_ascii_uppercase);
            [identifier(name).eq(name.iter().copied()), identifier(name).eq(in_capitals)]
        };
        for symbol in model.symbols() {
            let name = model.name(symbol);
            let key = identifier(name.as_bytes());
            match find(model, nodes.get(..len).unwrap_or_default(), key.clone()) {
                Some(at) if likeness(symbol) > likeness(nodes.at(at).value as Symbol) => {
                    nodes.get_mut(at).into_iter().for_each(|node| node.value = symbol.into());
                }
                Some(_) => {}
                None => {
                    len += 1;
                    let grown = nodes.get_mut(..len).unwrap_or_default();
                    tree::insert(grown, tree::hash(key), symbol.into());
                }
            }
        }
        Ok(Self { model, owners: nodes.get(..len).unwrap_or_default() })
    }

    /// The others have their number appended, until that is no name's identifier. One with no
    /// letter or digit is called `NUMBER` first.
    fn write(&self, symbol: Symbol, out: &mut Out) {
        let (name, digits) = (self.model.name(symbol), Digits::of(symbol.into()));
        let is_blank = identifier(name.as_bytes()).next().is_none();
        let base = identifier(if is_blank { b"NUMBER" } else { name.as_bytes() });
        let suffix = b"_".iter().chain(digits.as_bytes()).copied();
        for times in usize::from(is_blank).. {
            let key = base.clone().chain((0..times).flat_map(|_| suffix.clone()));
            let owner = find(self.model, self.owners, key.clone());
            if owner.is_none_or(|at| self.owners.at(at).value == symbol.into()) {
                return key.for_each(|byte| _ = out.byte(byte));
            }
        }
    }
}

fn find(model: &Model, owners: &[Node], key: impl Iterator<Item = u8> + Clone) -> Option<usize> {
    let is_it = |_, owner| identifier(model.name(owner as Symbol).as_bytes()).eq(key.clone());
    tree::find(owners, tree::hash(key.clone()), is_it)
}

/// The ASCII letters and digits of `text` in upper case, with one `_` for each gap between them.
fn identifier(text: &[u8]) -> impl Iterator<Item = u8> + Clone {
    let words = text.split(|byte| !byte.is_ascii_alphanumeric()).filter(|word| !word.is_empty());
    words.flat_map(|word| b"_".iter().chain(word)).skip(1).map(u8::to_ascii_uppercase)
}

/// The identifier of `stem`, made to begin with a letter and to differ from the library's own.
fn prefix(stem: &str) -> impl Iterator<Item = u8> {
    let own = identifier(stem.as_bytes());
    let lead: &[u8] = match own.clone().next() {
        None => b"MODEL",
        Some(first) if first.is_ascii_digit() || own.clone().eq(*b"POSIGRAM") => b"MODEL_",
        Some(_) => b"",
    };
    lead.iter().copied().chain(own)
}

/// A line with a string literal in ASCII, without trigraphs.
fn string(text: &[u8], out: &mut Out) {
    out.text("\n    \"");
    for &byte in text {
        match byte {
            b'"' | b'\\' | b'?' => out.text("\\").byte(byte),
            b' '..=b'~' => out.byte(byte),
            _ => out.text("\\").bytes(&[6, 3, 0].map(|shift| b'0' + (byte >> shift & 7))),
        };
    }
    out.text("\",");
}

fn items<T>(items: impl Iterator<Item = T>, out: &mut Out, item: impl Fn(&mut Out, T)) {
    for (rank, value) in items.enumerate() {
        item(out.text_if(rank % ROW == 0, "\n   ").text(" "), value);
        out.text(",");
    }
}
